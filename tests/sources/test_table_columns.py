"""Which columns of other programs' tables are the samples, and which cells are labels."""

import json

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import parquet

from anyshot.errors import AnyshotError
from anyshot.sources import SourceOptions, read_source

THINGS = ["card", "parcel", "password", "invoice", "courier", "login", "charge", "box"]
TEXTS = [f"There is something wrong with the {thing} again" for thing in THINGS]
SHORT = ["Too dear", "Slow delivery", "Nothing", "No login", "Box broke", "Price", "Late", "A fee"]
TEAMS = ["billing", "shipping"] * 4
STEMS = [f"f{n:x}0c" for n in range(8)]


@pytest.fixture
def read(tmp_path):
    def from_columns(columns, name="train.csv", **options):
        frame = pl.DataFrame(columns, strict=False)
        (frame.write_csv if name.endswith(".csv") else frame.write_ndjson)(tmp_path / name)
        return read_source(tmp_path / name, SourceOptions.of(**options))

    return from_columns


def labels(source):
    return source.samples["label"].to_list()


@pytest.mark.parametrize(
    "others",
    [
        {"Timestamp": [f"Monday, March 4, 2024 10:{n:02}:00 AM GMT+1" for n in range(8)]},
        {"Email": [f"{thing}.{thing}@a-long-domain.example" for thing in THINGS]},
        {"Comment": ["Seen it", *[None] * 7]},
        {"Review": [5, 4] * 4},
        {"File": ["screen.png", *[None] * 7]},
        {f"Q{k}": [(n * k) % 5 + 1 for n in range(8)] for k in range(1, 11)},
        {f"Q{k}": [(n * k) % 9 / 2 for n in range(8)] for k in range(1, 11)},
        {"anyshot_key": TEXTS},
    ],
)
@pytest.mark.parametrize("answers", [TEXTS, SHORT])
def test_the_answers_are_the_text(read, others, answers):
    source = read(others | {"What went wrong?": answers})
    assert (source.kind, source.samples["text"].to_list()) == ("texts", answers)


def test_embeddings_beside_a_text_are_used_but_its_tokens_are_not(read):
    vectors = np.random.default_rng(0).random((8, 8))
    run = {f"e{k}": column for k, column in enumerate(vectors)}
    assert read({"text": TEXTS} | run).kind == "vectors"
    tokens = {"text": TEXTS, "input_ids": [[7] * (n + 1) for n in range(8)], "Comments": [[]] * 8}
    assert read(tokens, "a.jsonl").kind == "texts"


@pytest.mark.parametrize(
    "columns",
    [
        {"First": TEXTS, "Second": TEXTS[::-1]},
        {"First": [f"Ann {thing}" for thing in THINGS], "Second": [*TEXTS[:3], *[None] * 5]},
        {"First": STEMS, "Second": ["red fox", "barn owl"] * 4},
    ],
)
def test_a_text_column_that_is_not_clear_is_asked_about(read, columns):
    with pytest.raises(AnyshotError, match=r'(?s)not clear .*"Second".*`text_column=`'):
        read(columns, header_row=1)
    assert read(columns, text_column="First").samples["text"].to_list() == columns["First"]


def test_a_column_left_out_of_the_vectors_is_named(read):
    source = read({"length": ["1.5 mm", "2 mm"], "mass": [1.25, 3]})
    assert 'The vectors leave out "length".' in source.notes


@pytest.mark.parametrize(
    ("folder", "column"),
    [("train", "id"), ("train_images", "code"), ("jpeg/all", "image_name"), (".", "image_id")],
)
@pytest.mark.parametrize("written", ["", ".png"])
def test_a_table_finds_the_images_beside_it(read, file, png, folder, column, written):
    for stem in STEMS:
        file(png(stem), f"{folder}/{stem}.png")
    names = [stem + written for stem in STEMS]
    source = read({column: names, "breed": TEAMS, "age": range(8)}, label_column="breed")
    assert (source.kind, source.samples["id"].to_list(), labels(source)) == ("images", names, TEAMS)
    assert source.images.load(3).size == (12, 8)


def test_names_of_images_come_before_a_caption_and_never_give_way_to_an_age(read, file, png):
    table = {"image_id": STEMS, "age": range(8), "label": TEAMS}
    with pytest.raises(AnyshotError, match="image_folder="):
        read(table)
    file(png("1"), f"train/{STEMS[0]}.png")
    assert read(table | {"title": TEXTS}).kind == "images"


def test_folders_that_hold_the_same_names(read, file, png):
    for folder in ("test_images", "train_images"):
        file(png(folder), f"{folder}/1.png")
    table = {"image": ["1.png"]}
    assert 'The images are in "train_images".' in read(table | {"label": ["a"]}).notes
    with pytest.raises(AnyshotError, match=r"Several folders .* `image_folder=`"):
        read(table, "all.csv")
    assert (
        read(table, "all.csv", image_folder="test_images").images.store.root.name == "test_images"
    )


def test_a_folder_that_is_given_may_have_subfolders_and_mixed_extensions(read, file, png):
    for name in ("a/1.png", "b/2.JPG", "a/3.png", "b/3.png"):
        root = file(png(name), f"far/off/here/{name}").parents[1]
    table = {"ref": [1, 2, 3], "note": TEXTS[:3]}
    source = read(table, id_column="ref", image_folder=root)
    assert (source.images.names, source.skipped[0].id) == (["a/1.png", "b/2.JPG"], "3")
    assert read(table, image_column="ref", image_folder=root).kind == "images"
    with pytest.raises(AnyshotError, match="nowhere does not exist"):
        read(table, image_folder="nowhere")


@pytest.mark.parametrize("marks", [(1, 0), (1.0, 0.0), (True, False), ("x", None)])
def test_one_column_a_class(read, marks):
    given = ["fox", "owl", "bat", "fox", None, None, "owl", "bat"]
    hot = {c: [name and marks[name != c] for name in given] for c in ("fox", "owl", "bat")}
    assert labels(read({"text": TEXTS} | hot)) == given
    measured = read({"mass": np.linspace(1, 2, 8)} | hot)
    assert (labels(measured), measured.features["features"].shape) == (given, (8, 1))
    with pytest.raises(AnyshotError, match="image_folder="):
        read({"image_id": STEMS} | hot)


def test_flags_are_not_classes(read):
    assert read({"text": TEXTS, "urgent": [1, 1, 0, 0] * 2, "open": [1, 0] * 4}).classes == ()


@pytest.mark.parametrize("word", ["#N/A", "#REF!", "<NA>", "[]"])
def test_an_error_or_an_empty_list_is_no_label(read, word):
    assert labels(read({"text": TEXTS[:2], "label": ["a", word]})) == ["a", None]


@pytest.mark.parametrize("word", ["NA", "nan", "None", "-1", "NULL"])
def test_a_word_that_may_mean_no_label_has_to_be_settled(read, word):
    table = {"text": TEXTS[:3], "label": ["0", word, word]}
    with pytest.raises(AnyshotError, match=f'row 3: .* `classes="{word}"` or `no_label="{word}"`'):
        read(table)
    assert labels(read(table, no_label=word)) == ["0", None, None]
    assert labels(read(table, classes=("0", "2"))) == ["0", None, None]
    assert labels(read(table, classes=(word,))) == table["label"]
    with_blank = read({"text": TEXTS[:3], "label": ["0", word, None]})
    assert labels(with_blank) == ["0", word, None]
    assert any("is read as a class" in note for note in with_blank.notes)


def test_the_file_itself_may_settle_it(read, file):
    assert read({"text": TEXTS[:2], "label": [-1, 1]}).classes == ("1", "-1")
    from_r = '"","text","label"\n"1","Hi","a"\n"2","Bye",NA\n"3","Yo","NA"\n'
    assert labels(read_source(file(from_r))) == ["a", None, "NA"]


def test_whole_numbers_lose_their_point_but_codes_keep_their_zeros(read):
    assert labels(read({"text": TEXTS[:3], "label": ["1.0", "1", "2.0"]})) == ["1", "1", "2"]
    codes = ["007", "7", "1.10", "1.1"]
    assert labels(read({"text": TEXTS[:4], "label": codes})) == codes


@pytest.mark.parametrize(
    "cell", ["a#b", "a|c", '["a", "b"]', "['a', 'b']", '{"choices": ["a", "b"]}', '[[0, 4, "a"]]']
)
def test_several_labels_in_a_cell_are_refused(read, cell):
    with pytest.raises(AnyshotError, match="row 4: there are several labels"):
        read({"text": TEXTS[:3], "label": ["a", "b", cell]})


def test_one_label_in_a_list_and_names_that_only_look_like_lists(read):
    cells = ['["a"]', '{"choices": ["b"]}', "C#", "C", "[urgent]"]
    assert labels(read({"text": TEXTS[:5], "label": cells})) == ["a", "b", *cells[2:]]


@pytest.mark.parametrize("answers", [{"label": ["a"] * 3}, {"accept": [["a"]] * 3}])
def test_only_what_was_accepted_in_prodigy_is_a_label(read, answers):
    table = {"text": TEXTS[:3], "answer": ["accept", "reject", "ignore"]} | answers
    assert labels(read(table, "a.jsonl")) == ["a", None, None]


def test_label_studios_own_exports(read, file, png):
    def task(data, *choices):
        results = ([{"from_name": "any", "value": {"choices": [c]}}] for c in choices)
        return {
            "id": 9,
            "data": data,
            "annotations": [{"result": r} for r in results],
            "drafts": [],
        }

    tasks = [task({"body": TEXTS[0]}, "a", "b"), task({"body": TEXTS[1]})]
    source = read_source(file(json.dumps(tasks), "a.json"))
    assert source.samples.select("text", "label").rows() == [(TEXTS[0], "b"), (TEXTS[1], None)]

    file(png("1"), "photos/my fox.png")
    for address in ("upload/3/0a1b2c3d-my fox.png", "local-files/?d=photos/my%20fox.png"):
        source = read_source(file(json.dumps([task({"image": f"/data/{address}"}, "a")]), "a.json"))
        assert (source.kind, labels(source)) == ("images", ["a"])

    own = {"annotation_id": range(8), "annotator": [1] * 8, "id": range(8), "lead_time": [1.5] * 8}
    assert labels(read(own | {"sentiment": TEAMS, "text": TEXTS})) == TEAMS


def test_lists_for_fasttext_and_caffe(file, png):
    source = read_source(file("__label__a Hi, you\n__label__b Bye\n", "a.txt"))
    assert source.samples.select("text", "label").rows() == [("Hi, you", "a"), ("Bye", "b")]
    file(png("1"), "images/my 1.png")
    source = read_source(file("my 1.png 3\n", "b.txt"))
    assert source.samples.select("id", "label").rows() == [("my 1.png", "3")]


@pytest.mark.parametrize("cell", [lambda b: {"bytes": b, "path": None}, lambda b: b])
def test_hugging_face_parquet_with_images_and_class_names(tmp_path, png, cell):
    images = [cell(png("1")), cell(b"broken"), cell(png("3")), None]
    table = pa.table({"img": images, "idx": [0, 1, 2, 3], "label": [1, 0, -1, 0]})
    about = {"info": {"features": {"label": {"names": ["None", "owl", "bat"]}}}}
    table = table.replace_schema_metadata({"huggingface": json.dumps(about)})
    parquet.write_table(table, tmp_path / "a.parquet")
    source = read_source(tmp_path / "a.parquet", cache=tmp_path / "cache")
    assert source.samples.select("id", "label").rows() == [("0", "owl"), ("2", None)]
    assert (source.classes, source.columns.columns) == (("None", "owl", "bat"), ["idx", "label"])
    assert source.take([1]).images.load(0).size == (12, 8)
