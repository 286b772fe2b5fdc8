import json
import shutil
from dataclasses import replace

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import anyshot
from anyshot.classifier import folder as classifier_folder
from anyshot.sources import reading, write_table
from anyshot.sources.tables.table import read_table

pytestmark = pytest.mark.filterwarnings("ignore::anyshot.AnyshotWarning")

TEXTS = [f'{("my card is lost", "send the money")[n % 2]},\n"case" {n}' for n in range(23)]


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    folder = tmp_path_factory.mktemp("streaming") / "p"
    return anyshot.create(
        TEXTS, folder, labels={0: "card", 1: "money"}, encoder="tfidf"
    ).classifier()


@pytest.fixture
def in_parts(monkeypatch):
    def begin():
        monkeypatch.setattr(reading, "PART_ROWS", 5)
        monkeypatch.setattr(reading, "PART_ROWS", 5)

    return begin


def awkward(path):
    """A part with no text at all, a column that begins late, and one that changes its type."""
    records = [
        {"text": None if 9 <= n < 16 else text, "amount": n if n < 12 else n / 2 + 0.25}
        | ({"late": f"x{n}"} if n > 17 else {})
        | {"mixed": n if n < 20 else "many"}
        for n, text in enumerate(TEXTS)
    ]
    if path.suffix == ".jsonl":
        path.write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    else:
        write_table(pl.DataFrame(records, strict=False), path)
    return path


@pytest.mark.parametrize("format", ["csv", "tsv", "jsonl", "parquet"])
def test_parts_give_what_the_whole_gives(classifier, tmp_path, in_parts, format):
    path = awkward(tmp_path / f"new.{format}")
    whole = classifier.predict(path)
    in_parts()
    with pytest.warns(anyshot.AnyshotWarning, match="the text is empty") as notes:
        tables = list(classifier.stream(path))
    assert len(notes) == 7
    assert whole["label"].is_null().to_list() == [9 <= n < 16 for n in range(23)]
    assert whole["amount"].to_list()[11:13] == [11, 6.25]
    assert max(map(len, tables)) == 5
    assert_frame_equal(pl.concat(tables), whole)


@pytest.mark.parametrize("top", ["", "A title\n\nid,text,note\n"])
def test_the_first_part_settles_the_header(classifier, tmp_path, in_parts, top):
    path = tmp_path / "new.csv"
    lines = (f"k{n},my card number {n} is lost,same\n" for n in range(23))
    path.write_text(top + "".join(lines), encoding="utf-8")
    whole = classifier.predict(path)
    in_parts()
    assert_frame_equal(classifier.predict(path), whole)
    assert len(whole) == 23


def test_late_damage_is_found_before_any_work(classifier, tmp_path, in_parts):
    path = awkward(tmp_path / "new.jsonl")
    path.write_bytes(path.read_bytes() + b"\n{oops")
    in_parts()
    with pytest.raises(anyshot.AnyshotError, match="row 24: this is not valid JSON"):
        next(classifier.stream(path))


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl", "parquet"])
def test_a_table_written_in_parts_is_the_same_table(tmp_path, format):
    table = pl.DataFrame({"id": range(len(TEXTS)), "text": TEXTS})
    write_table(table, whole := tmp_path / f"whole.{format}")
    write_table(table.iter_slices(5), joined := tmp_path / f"joined.{format}")
    assert_frame_equal(read_table(joined).frame, read_table(whole).frame)


def test_standard_output_gets_each_part_before_the_next_is_made(capfd):
    def tables():
        yield pl.DataFrame({"id": [1]})
        assert capfd.readouterr().out == "id\n1\n"
        yield pl.DataFrame({"id": [2]})

    write_table(tables())
    assert capfd.readouterr().out == "2\n"


def test_a_guess_at_the_text_column_is_told(classifier):
    table = pl.DataFrame({"day": ["2024-03-15"], "remark": ["the money is on its way"]})
    with pytest.warns(anyshot.AnyshotWarning, match='lack "text", so texts come from "remark"'):
        classifier.predict(table)


def test_progress_only_moves_forward(classifier, tmp_path, in_parts):
    seen = []
    runtime = replace(classifier.runtime, progress=lambda *report: seen.append(report))
    first, *_ = classifier.inputs
    inputs = {**classifier.inputs, first: replace(classifier.inputs[first], encoder=1)}
    twice = replace(classifier, inputs=inputs, encoders=[*classifier.encoders] * 2, runtime=runtime)
    in_parts()
    twice.predict([f"another text {n}" for n in range(12)])
    counts = [done for stage, done, _ in seen if stage == "Predicting"]
    assert (counts, counts[-1]) == (sorted(counts), 12)
    assert len(set(counts)) > 4


def test_a_classifier_with_an_empty_file_is_a_plain_error(classifier, tmp_path):
    classifier_folder.save(classifier, tmp_path / "c")
    (tmp_path / "c" / "predictor.npz").write_bytes(b"")
    with pytest.raises(anyshot.AnyshotError, match="Cannot load the classifier"):
        anyshot.load_classifier(tmp_path / "c")


def test_a_list_gets_a_row_for_each_text(classifier):
    with pytest.warns(anyshot.AnyshotWarning, match='Skipped "1": the text is empty'):
        labels = classifier.predict(["my card is lost", "", "send the money"])["label"]
    assert labels.to_list() == ["card", None, "money"]
    with pytest.raises(anyshot.AnyshotError, match="To label texts, give a list"):
        classifier.predict("Where is my card? " * 30)
    assert repr(classifier) == '<Classifier of 2 classes ("card", "money"), from "tfidf">'


def test_a_zipped_classifier_loads(classifier, tmp_path):
    classifier_folder.save(classifier, tmp_path / "c")
    zipped = anyshot.load_classifier(shutil.make_archive(tmp_path / "c", "zip", tmp_path, "c"))
    assert_frame_equal(zipped.predict(TEXTS), classifier.predict(TEXTS))
