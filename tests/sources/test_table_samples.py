import json

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from anyshot.errors import AnyshotError
from anyshot.sources import TABLE_FORMATS, SourceOptions, read_source, table_bytes, write_table

TEXTS = """id¦text¦label
007¦"Hello, you; there"¦NA
1.0¦"Two
lines"¦None
NA¦"A ""quote"" here"¦
x¦Café¦true
"""
EXPECTED = [
    ("007", "Hello, you; there", "NA"),
    ("1.0", "Two\nlines", "None"),
    ("NA", 'A "quote" here', None),
    ("x", "Café", "true"),
]


def rows(source):
    return source.samples.select("id", "text", "label").rows()


def test_texts_however_they_are_saved(saved):
    assert rows(read_source(saved(TEXTS))) == EXPECTED


@pytest.mark.parametrize("format", TABLE_FORMATS)
def test_texts_in_every_format(tmp_path, format):
    frame = pl.DataFrame(EXPECTED, ["id", "text", "label"], orient="row")
    write_table(frame, tmp_path / f"a [1].{format}")
    source = read_source(tmp_path / f"a [1].{format}")
    assert (rows(source), source.kind) == (EXPECTED, "texts")
    assert source.columns.equals(frame)


def test_vectors_however_they_are_saved(saved):
    source = read_source(saved("id¦a¦b¦label\nx¦1.5¦-2¦7\ny¦0¦1e3¦\n"))
    assert source.features["features"].tolist() == [[1.5, -2], [0, 1000]]
    assert source.samples["label"].to_list() == ["7", None]


@pytest.mark.parametrize(
    "text",
    [
        "a;b\n1,5;1234,5\n-2;0,125\n",
        'a,b\n"1,5","1.234,5"\n\u22122,"0,125"\n',
        'a,b\n1.5,"1,234.5"\n-2,12.5%\n',
        "1.5,1234.5\n-2,0.125\n",
        ",0,1\n0,1.5,1234.5\n1,-2,0.125\n",
        "a,y\n1.5,1234.5\n-2,0.125\n",
        "a,b\n1.5,1234.5\n-2,0.125\nTotal,1234.625\n",
        'embedding\n"[1.5, 1234.5]"\n[-2. 0.125]\n',
    ],
)
def test_numbers_in_every_spelling(file, text):
    (values,) = read_source(file(text)).features.values()
    assert values.tolist() == [[1.5, 1234.5], [-2, 0.125]]


def test_columns_are_found_by_content_when_names_say_nothing(file):
    source = read_source(
        file("ref,words,stars\nA1,This was rather good,5\nA2,Not so good at all,1\n")
    )
    assert rows(source) == [("0", "This was rather good", None), ("1", "Not so good at all", None)]
    assert source.numbered
    assert "`label_column=`" in source.notes[0]


def test_prose_without_spaces_is_text(file):
    assert read_source(file("内容,星\n我的卡还没有到,1\n")).kind == "texts"


def test_named_columns_come_first(file):
    path = file("Ref,Subject,Body,label,Team\nA1,Hi,Help me,x,cards\nA2,,Thanks,y,\n")
    source = read_source(path, SourceOptions(("subject", "body"), "team", "ref"))
    assert rows(source) == [("A1", "Hi\nHelp me", "cards"), ("A2", "Thanks", None)]


def test_a_single_column_keeps_its_commas_and_raw_tabs_their_quotes(file):
    assert read_source(file("text\nYes, please\nNo, thanks\n")).samples["text"][1] == "No, thanks"
    raw = file('text\tlabel\n"Hi" she said\ta\n"Unclosed\tb\n', "a.tsv")
    assert read_source(raw).samples["text"].to_list() == ['"Hi" she said', '"Unclosed']


def test_texts_without_a_header_lose_no_row(file):
    lines = read_source(file("Yes, please\nNo, thanks\nYes, please\n", "a.txt"))
    assert lines.samples["text"].to_list() == ["Yes, please", "No, thanks", "Yes, please"]
    pairs = read_source(
        file("Hi you,greet\nHello you,greet\n"), SourceOptions(label_column="column 2")
    )
    assert rows(pairs) == [("0", "Hi you", "greet"), ("1", "Hello you", "greet")]


def test_an_empty_text_is_skipped_and_a_long_one_kept(file):
    source = read_source(file(f"text,label\n ,a\n{'word ' * 100_000}end,b\n"))
    assert [(skipped.id, skipped.reason) for skipped in source.skipped] == [
        ("0", "the text is empty")
    ]
    assert (source.samples["id"][0], len(source.samples["text"][0])) == ("1", 500_003)
    assert source.columns["label"].to_list() == ["b"]


def test_spellings_of_a_label_are_one_class_and_the_user_is_told(file):
    source = read_source(file("text,label\na,CAT\nb,cat\nc, cat \nd,cat.\n"))
    assert source.samples["label"].to_list() == ["cat", "cat", "cat", "cat."]
    assert source.notes[1:] == (
        'Labels that differ only in case or padding are one class: "CAT", "cat".',
        'Similar labels are kept apart: "cat", "cat.".',
    )


def test_an_ignored_label_column_is_neither_labels_nor_a_feature(file):
    options = SourceOptions(label_column="in another file", use_labels=False)
    source = read_source(file("a,b,label\n1,2,3\n"), options)
    assert (source.classes, source.features["features"].tolist()) == ((), [[1, 2]])


def test_an_export_as_a_source_has_only_the_persons_labels(file):
    source = read_source(file("text,label,labelled_by\na,cat,person\nb,dog,model\n"))
    assert source.samples["label"].to_list() == ["cat", None]


def test_image_paths_start_beside_the_table(tree, file):
    root = tree("a/1.png", "a/2.png")
    source = read_source(
        file("pic,class\nphotos\\a\\2.png,x\nphotos/gone.png,y\n./photos/a/1.png,\n")
    )
    assert source.samples.select("id", "label").rows() == [
        ("photos/a/2.png", "x"),
        ("photos/a/1.png", None),
    ]
    assert [(s.id, s.reason) for s in source.skipped] == [
        ("photos/gone.png", "the file is missing")
    ]
    in_folder = read_source(root).take([1, 0])
    assert source.samples["fingerprint"].equals(in_folder.samples["fingerprint"])
    assert source.images.load(0).tobytes() == in_folder.images.load(0).tobytes()


def test_each_list_column_is_a_learner_with_the_text_to_show(file):
    records = [
        {"id": 7, "text": "a", "e": [1, 2.5], "f": [0]},
        {"id": 8, "text": "b", "e": [3, 4], "f": [1]},
    ]
    source = read_source(file("\n".join(map(json.dumps, records)), "a.jsonl"))
    assert (source.kind, rows(source)) == ("vectors", [("7", "a", None), ("8", "b", None)])
    assert {name: values.tolist() for name, values in source.features.items()} == {
        "e": [[1, 2.5], [3, 4]],
        "f": [[0], [1]],
    }
    assert source.columns.columns == ["id", "text"]


def test_a_run_of_numbered_columns_leaves_other_numbers_out(tmp_path):
    frame = pl.DataFrame(np.eye(8), [f"e{i}" for i in range(8)]).with_columns(year=2020)
    frame.write_parquet(tmp_path / "a.parquet")
    assert np.array_equal(read_source(tmp_path / "a.parquet").features["features"], np.eye(8))


def test_a_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write(0, 0, "About this survey")
        sheet = book.add_worksheet()
        for row, cells in {0: ["Tickets"], 3: ["ID", "Text", "Label"], 4: [7, "Hi", True]}.items():
            sheet.write_row(row, 2, cells)
    assert rows(read_source(tmp_path / "a.xlsx")) == [("7", "Hi", "true")]


def test_a_sheet_with_a_far_off_cell_is_refused_before_it_is_loaded(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("ZZ100000", "stray")
    with pytest.raises(AnyshotError, match="cells in a sheet"):
        read_source(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "text,label\n", "no samples"),
        ("a.csv", "id,label\n1,a\n", "text_column="),
        ("a.csv", 'id,text\na,"x\ny"\n\nb,z\na,w\n', 'row 6: the id "a" is already in row 2'),
        ("a.csv", "id,text\na,x\n,y\n", "row 3: the id is blank"),
        ("a.csv", "text,label\nfine,a\nYes, please,b\n", "row 3: there are more cells"),
        ("a.csv", 'text,label\n"open,a\nnext,b\n', "row 2: a quoted cell"),
        ("a.csv", "a,b\n1,2\n3\n5,6\n", 'row 3: the column "b" has no number'),
        ("a.csv", "a,b\n1,2\n3,oops\n5,6\n", 'row 3: "oops" in the column "b" is not a number'),
        ("a.csv", "a;b\n1,234;2\n", 'row 2: "1,234" .* decimals or thousands'),
        ("a.csv", "path\nnowhere.jpg\n", "file is missing"),
        ("a.jsonl", '{"e": [1, 2]}\n{"e": [1]}\n{"e": [3, 4]}', 'row 2: "e" has 1 number'),
        ("a.jsonl", '{"e": [1, 2]}\n{"e": [1, NaN]}', "row 2: .* nan"),
        ("a.jsonl", '{"text": "a"}\n{"text": ', "row 2: this is not valid JSON"),
        ("a.jsonl", '{"text": "a", "label": [1, 2]}', "row 1: there are several labels"),
        ("a.jsonl", '{"text": "a", "label": ["x", "y"]}', "row 1: there are several labels"),
        ("a.parquet", "not parquet", "damaged"),
        ("a.xlsx", "not a workbook", "damaged"),
    ],
)
def test_a_bad_table_names_its_fault(file, name, content, message):
    with pytest.raises(AnyshotError, match=message):
        read_source(file(content, name))


def test_a_workbook_with_a_damaged_sheet_is_a_clear_error(file):
    content = bytearray(table_bytes(pl.DataFrame({"text": ["a"]}), "xlsx"))
    content[content.index(b"xl/worksheets/sheet1.xml") + 60] ^= 0xFF
    with pytest.raises(AnyshotError, match="damaged"):
        read_source(file(bytes(content), "a.xlsx"))


def test_a_header_is_never_a_pattern(file):
    assert read_source(file("id,*,^a$\nx,1,2\n")).features["features"].tolist() == [[1, 2]]


def test_a_missing_column_lists_the_others(file):
    with pytest.raises(AnyshotError, match=r'no column "team"\. Its columns are "text", "label"'):
        read_source(file("text,label\na,b\n"), SourceOptions(label_column="team"))


def test_too_many_classes_are_refused(file):
    with pytest.raises(AnyshotError, match="10,001 classes"):
        read_source(file("text,label\n" + "".join(f"t,{i}\n" for i in range(10_001))))


def test_the_real_banking_questions(data):
    source = read_source(data / "banking77-train.csv")
    assert (len(source), len(source.classes), source.kind) == (10_003, 77, "texts")


def test_a_blank_text_column_does_not_give_way_to_another(file):
    with pytest.raises(AnyshotError, match="the text is empty"):
        read_source(file("id,text,day\na,,2024-03-15\nb,,2024-03-16\n"))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["3", "", "-12"], [3, None, -12]),
        (["20.10", "5.00"], [20.1, 5.0]),
        (["20.11", "7"], [20.11, 7.0]),
        (["007", "12"], ["007", "12"]),
        (["1.10", "1.1"], ["1.10", "1.1"]),
        (["1234567890123456789", "1"], ["1234567890123456789", "1"]),
    ],
)
def test_other_columns_are_numbers_where_that_loses_nothing(file, cells, expected):
    lines = "".join(f"{n},some words,{n}.0,{cell}\n" for n, cell in enumerate(cells))
    columns = read_source(file("id,text,label,extra\n" + lines)).columns
    assert repr(columns["extra"].to_list()) == repr(expected)
    assert columns.row(0)[:3] == ("0", "some words", "0.0")


def test_a_column_of_codes_is_offered_as_ids(file):
    source = read_source(file("ticket,text\nT-01,a b\nT-02,c d\nT-03,e f\n"))
    assert 'To use "ticket" instead, give `id_column=`' in source.notes[-1]
