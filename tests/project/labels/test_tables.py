import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from anyshot.errors import AnyshotError
from tests.labelling import labels_in

IDS = ["cats/é.jpg", "cats/1.jpg", "dogs/1.jpg", "IMG_0204.jpg", "007"]


def test_labels_however_they_are_saved(saved):
    path = saved("id¦label\ncats\\é.jpg¦NA\n007¦1.10\ndogs/1.jpg¦\n")
    assert labels_in(path, IDS) == {"cats/é.jpg": "NA", "007": "1.10"}


@pytest.mark.parametrize(
    "text",
    [
        "cats/1.jpg,cat\nIMG_0204.jpg,dog\n",
        "animal,snap\ncat,cats/1.jpg\ndog,IMG_0204.jpg\n",
        "id,file,label\n1,cats/1.jpg,cat\n2,IMG_0204.jpg,dog\n",
        ",filename,class\n0,cats/1.jpg,cat\n1,IMG_0204.jpg,dog\n",
        "id,label\ncats/1.jpg,cat\ncats/1.jpg,CAT\n007\ndogs/1.jpg\nIMG_0204.jpg,dog\n",
        "id,label\nC:\\photos\\cats\\1.jpg,cat\nIMG_0204,dog\n",
        "File,RelativePath,Species\n1.jpg,cats,cat\nIMG_0204.jpg,,dog\n",
        "annotation_id,id,image,choice\n1,7,/data/local-files/?d=cats%2F1.jpg,cat\n"
        "2,8,/data/upload/1/0a1b2c3d-IMG_0204.jpg,dog\n",
        "id,label,predicted,confidence\ncats/1.jpg,cat,dog,0.1\n007,,dog,0.2\nIMG_0204.jpg,dog,dog,1\n",
    ],
)
def test_other_layouts_and_spellings_of_ids(file, text):
    assert labels_in(file(text), IDS) == {"cats/1.jpg": "cat", "IMG_0204.jpg": "dog"}


@pytest.mark.parametrize(
    "data",
    [
        {0: 5, "1": None, 2: "x"},
        pd.Series([5, float("nan"), "x"]),
        pd.DataFrame({"id": [0, 1, 2], "label": [5.0, None, "x"]}),
        pl.DataFrame({"id": [0, 1, 2], "label": ["5", " ", "x"]}),
        {"id": [0, 2], "label": [5, "x"]},
    ],
)
def test_labels_in_memory(data):
    assert labels_in(data, ["0", "1", "2"]) == {"0": "5", "2": "x"}


def test_an_export_gives_back_only_what_a_person_said(file):
    export = "id,label,predicted,labelled_by\na,cat,dog,person\nb,Dog,dog,model\nc,owl,dog,model\n"
    assert labels_in(file(export), "abc") == {"a": "cat", "c": "owl"}
    path, notes = file("id,label,labelled_by\na,cat,person\nb,dog,model\n"), []
    assert labels_in(path, "ab", notes=notes) == {"a": "cat"}
    assert "1 label that the model gave" in notes[0]


def test_a_label_merged_down_a_sheet_is_in_each_of_its_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["id", "a", "b", "c"])
        sheet.write("B1", "label")
        sheet.merge_range("B2:B3", "cat")
    assert labels_in(tmp_path / "a.xlsx", pl.Series(list("abc"))) == {
        "a": "cat",
        "b": "cat",
    }


def test_options_name_columns_where_the_table_has_them(file):
    options = {"id_column": "ref", "label_column": "team"}
    assert labels_in(file("ref,team,label\na,x,y\n"), "a", **options) == {"a": "x"}
    assert labels_in(file("id,label\na,y\n"), "a", **options) == {"a": "y"}


def test_a_table_without_ids_follows_a_numbered_sources_rows(file):
    path = file("text,label\nhello,1\n,0\nbye,0\n")
    assert labels_in(path, ["0", "2"], skipped=["1"]) == {"0": "1", "2": "0"}
    with pytest.raises(AnyshotError, match='no column "id"'):
        labels_in(path, ["0", "1", "2", "3"])


def test_the_label_of_a_skipped_file_is_a_note_not_an_error():
    notes = []
    assert labels_in({"a": "x", "broken": "y"}, ["a"], skipped=["broken"], notes=notes) == {
        "a": "x"
    }
    assert '"broken"' in notes[0]


@pytest.mark.parametrize("others", [0, 20_000])
def test_an_unknown_id_names_its_row_and_the_closest(file, others):
    known = IDS + [f"IMG_{number}a.jpg" for number in range(30_000, 30_000 + others)]
    with pytest.raises(AnyshotError) as error:
        labels_in(file("id,label\n007,a\n\nIMG_204.jpg,b\n", "labels.csv"), known)
    assert str(error.value) == (
        'labels.csv, row 4: no sample has the id "IMG_204.jpg". The closest is "IMG_0204.jpg".'
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,label\n007,a\n007,b\n", 'row 3: "007" is labelled "b", but "a" in row 2'),
        ("id,label\n1.jpg,a\n", "no sample has the id"),
        ("id,label\nbirds/1.jpg,a\n", "no sample has the id"),
        ("id,label\n07,a\n", 'The closest is "007"'),
        ("id,label,anyshot_key\n007,a,m-12\n", "not an anyshot_key as Anyshot wrote it"),
        ("annotation_id,id,label\n1,1,a\n", 'no column "id"'),
        ("id,label\n007,a\n,b\n", "row 3: .* has no id"),
        ("id,predicted\n007,a\n", 'no column "label"'),
        ("id,label\n\x1b[2J,a\n", r'"\\x1b\[2J"'),
    ],
)
def test_a_bad_table_names_its_fault(file, text, message):
    with pytest.raises(AnyshotError, match=message):
        labels_in(file(text), IDS)


@pytest.mark.parametrize(
    "column", [[7, None, 3], np.array([7, -1, 3]), np.array([7, np.nan, 3]), pl.Series([7, -1, 3])]
)
def test_bare_labels_go_by_row(column):
    assert labels_in(column, ["0", "2"], skipped=["1"]) == {"0": "7", "2": "3"}
    with pytest.raises(AnyshotError, match="Give a mapping from id to class"):
        labels_in(column, ["a.png", "b.png", "c.png"])


def test_a_list_of_paths_and_classes(file):
    path = file("cats/1.jpg 0\nIMG_0204.jpg 1\n", "train.txt")
    assert labels_in(path, IDS) == {"cats/1.jpg": "0", "IMG_0204.jpg": "1"}


def test_a_number_that_lost_its_zeros_is_found():
    assert labels_in({0: "a", 7: "b"}, ["000", "007", "070"]) == {"000": "a", "007": "b"}


def test_a_path_outranks_a_number_that_is_another_images_stem(file):
    path = file("id,image,label\n1,0.jpg,a\n2,1.jpg,b\n")
    assert labels_in(path, ["0.jpg", "1.jpg", "2.jpg"]) == {"0.jpg": "a", "1.jpg": "b"}


TEXTS = ["late parcel", "money back", "Thanks", "thanks", "money back"]


@pytest.mark.parametrize(
    "text",
    [
        "text,label\nthanks,b\nlate parcel,a\nmoney back,\nmoney back,\nThanks,\n",
        "thanks,b\nlate parcel,a\n",
        "sentence,team\nthanks,b\nlate parcel,a\n",
        "id,text,label\n0,thanks,b\n7,Late  parcel,a\n",
        "annotation_id,annotator,id,sentiment,text\n1,1,1,a,late parcel\n2,1,2,b,thanks\n",
        "id,text,label,answer\n1,thanks,b,accept\n2,late parcel,a,accept\n3,Thanks,c,reject\n",
    ],
)
def test_a_text_outranks_a_rows_place_and_number(file, text):
    assert labels_in(file(text), "01234", texts=TEXTS) == {"0": "a", "3": "b"}


def test_exact_copies_take_a_label_that_is_given_to_their_text(file):
    assert labels_in(file("text,label\nmoney back,a\n"), "01234", texts=TEXTS) == {
        "1": "a",
        "4": "a",
    }
    in_order = pl.DataFrame({"text": TEXTS, "label": [None, "a", None, None, "b"]})
    assert labels_in(in_order, "01234", texts=TEXTS) == {"1": "a", "4": "b"}
    with pytest.raises(AnyshotError, match="one of the exact copies"):
        labels_in(in_order.reverse(), "01234", texts=TEXTS)


def test_a_text_that_no_sample_has_is_refused_whatever_its_id(file):
    with pytest.raises(AnyshotError, match='row 3: no sample has the text "other"'):
        labels_in(file("id,text,label\n0,late parcel,a\n1,other,b\n"), "01234", texts=TEXTS)


def test_a_column_for_each_class(file):
    path = file("image_id,fox,owl\n0,1,0\n1,0,1\n")
    assert labels_in(path, ["0.jpg", "1.jpg"]) == {"0.jpg": "fox", "1.jpg": "owl"}
