import numpy as np
import pandas as pd
import pytest

from anyshot.errors import AnyshotError
from anyshot.sources import read_attributes

TABLE = "class¦mass¦flies¦colour\nfox¦6.5¦No¦red\ncrow¦¦yes¦Black\nbat¦-1¦?¦\n"


def check(table):
    assert [name.lower() for name in table.classes] == ["fox", "crow", "bat"]
    assert [name.lower() for name in table.names] == [
        "mass",
        "flies",
        "colour::black",
        "colour::red",
    ]
    expected = [[6.5, 0, 0, 1], [np.nan, 1, 1, 0], [-1, np.nan, np.nan, np.nan]]
    np.testing.assert_array_equal(table.values, expected)


def test_numbers_yes_no_blanks_and_words_however_they_are_saved(saved):
    check(read_attributes(saved(TABLE)))


@pytest.mark.parametrize(
    "text",
    [
        "animal;mass;flies;colour\nfox;6,5;FALSE;red\ncrow;n/a;TRUE;black\nbat;-1;;\n",
        "attribute,fox,crow,bat\nmass,6.5,,-1\nflies,no,yes,\ncolour,red,black,\n",
        ",fox,crow,bat\nmass,6.5,,-1\nflies,no,yes,\ncolour,red,black,\n",
        ",animal,mass,flies,colour,notes\n0,fox,6.5,0,red,shy\n1,crow,,1,black,\n2,bat,-1,,,\n",
        "class,attribute,value\nfox,mass,6.5\nfox,flies,no\nfox,colour,red\ncrow,flies,yes\n"
        "crow,colour,black\nbat,mass,-1\n",
    ],
)
def test_other_layouts(file, text):
    check(read_attributes(file(text)))


def test_a_data_frame_indexed_by_class():
    columns = {
        "mass": [6.5, None, -1],
        "flies": [False, True, None],
        "colour": ["red", "black", None],
    }
    check(read_attributes(pd.DataFrame(columns, index=["fox", "crow", "bat"])))


def test_known_classes_settle_the_orientation_and_the_spelling(file):
    path = file(",killer+whale,horse\nbig,9,5\nwet,9,0\n")
    table = read_attributes(path, ["Killer Whale", "hoarse"])
    assert (table.classes, table.names) == (("Killer Whale", "horse"), ("big", "wet"))


def test_ticks_and_lists_of_words(file):
    table = read_attributes(file('class,stripes,colour\nzebra,x,"black, white"\ncrow,,black\n'))
    assert table.names == ("stripes", "colour::black", "colour::white")
    assert table.values.tolist() == [[1, 1, 1], [0, 1, 0]]


@pytest.mark.parametrize(
    ("cells", "values", "note"),
    [
        ("✓¦x¦✔️¦X", [1, 0, 1, 0], None),
        ("yes¦x¦✗¦Y", [1, 0, 0, 1], None),
        ("yes¦¦-¦?", [1, 0, 0, np.nan], "a blank there is read as no"),
        ("1¦¦1¦", [1, np.nan, 1, np.nan], None),
        ("yes¦yse¦no¦yes", [1, 1, 0, 1], 'Read "yse" in "a" as yes'),
        ("80¦yes¦no¦20", [80, 80, 0, 20], "the largest of them"),
        ("6.5 kg¦2kg¦¦3", [6.5, 2, np.nan, 3], 'are in "kg"'),
        ("6,5 kg¦500 g¦2 kgs¦1 Kg", [6.5, 0.5, 2, 1], 'are in "kg"'),
        ("5-7 cm¦2 to 3 cm¦-4 cm¦1 m", [6, 2.5, -4, 100], "its middle"),
    ],
)
def test_a_column_as_people_type_it(cells, values, note):
    table = read_attributes({"class": list("pqrs"), "a": cells.split("¦")})
    assert table.names == ("a",)
    np.testing.assert_allclose(table.values[:, 0], values)
    assert note in " ".join(table.notes) if note else not table.notes


def test_words_stay_words_and_a_likely_misspelling_is_named():
    columns = {
        "colour": ["black", "balck", "black", "red"],
        "rank": ["1st", "2nd", "1st", "2nd"],
        "flies": ["yes", "no", "rarely", "no"],
    }
    table = read_attributes({"class": list("pqrs"), **columns})
    assert table.names == tuple(f"{c}::{w}" for c in columns for w in sorted({*columns[c]}))
    assert table.notes[0] == '"balck" in "colour" may be a misspelling of "black".'


def test_a_column_is_a_remark_by_its_cells_as_well_as_its_name(file):
    path = file("class,id,index,notes,comment,claws\nox,1,0.5,yes,,\ncat,2,3,no,,\n")
    assert read_attributes(path).names == ("index", "notes", "claws")
    assert len(read_attributes(path, names=["id", "comment"]).names) == 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("class,a\nox,1\nOx,2\n", 'row 3: "Ox" is listed twice'),
        ("class,a\nox,1\n,2\n", "row 3: .* blank"),
        ("class,a\nox,1\ncat,2\ncow,about 3\n", 'row 4: "about 3" .* not a number'),
        ("class,a\nox,1\ncat,2\ncow,inf\n", '"cow" is infinite'),
        ("class,a\nox,1 kg\ncat,2 kg\ncow,3 m\n", 'row 4: "3 m" .* not in "kg"'),
        ("class,a\nox,1 kg\ncat,2 kg\ncow,heavy\n", 'row 4: "heavy" .* not a number'),
        ("class,a\nox,\n", "no attribute values"),
        ("class\nox\n", "a column for each attribute"),
        ("class," + ",".join(f"a{i}" for i in range(10_001)) + "\nox" + ",1" * 10_001, "limit"),
    ],
    ids=range(9),
)
def test_a_bad_table_names_its_fault(file, text, message):
    with pytest.raises(AnyshotError, match=message):
        read_attributes(file(text))


@pytest.mark.parametrize("name", ["awa", "cub"])
def test_the_published_folders(data, name):
    table = read_attributes(data / f"{name}-attributes")
    with np.load(data / f"{name}.npz") as expected:
        assert list(table.classes) == expected["classes"].tolist()
        assert list(table.names) == expected["attribute_names"].tolist()
        np.testing.assert_allclose(table.values, expected["attributes"], rtol=1e-5)


def test_cubs_own_arrangement_of_folders(file):
    file("1 has_wing\n2 has_bill\n", "attributes.txt")
    classes = file("1 001.Crow\n", "CUB_200_2011/classes.txt")
    file("0.0 50.0\n", "CUB_200_2011/attributes/class_attribute_labels_continuous.txt")
    table = read_attributes(classes.parent)
    assert (table.classes, table.names) == (("001.Crow",), ("has_wing", "has_bill"))


def test_another_folder_is_a_clear_error(tmp_path):
    with pytest.raises(AnyshotError, match="not an AwA, CUB or xlsa17 folder"):
        read_attributes(tmp_path)


def test_remarks_and_a_closing_full_stop_make_no_attributes(file):
    table = read_attributes(file("class,colour,Remarks\nfox,red.,checked\nant,red,\nbat,brown,\n"))
    assert table.names == ("colour::brown", "colour::red")
