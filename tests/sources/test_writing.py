import csv
import io
import zipfile
from datetime import datetime

import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from anyshot.errors import AnyshotError
from anyshot.sources import (
    TABLE_FORMATS,
    atomic_write,
    class_key,
    class_name,
    table_bytes,
    write_table,
)
from tests.labelling import labels_in

AWKWARD = [
    "=1+1",
    "+A1",
    "-2+3",
    "@SUM(A1)",
    "'=x",
    "''-1",
    "-1",
    "{=A1}",
    "007",
    "1.0",
    "NA",
    "true",
]
AWKWARD += ['"a"', "a;b|c", "label", "_x0041_", "a\x1bb", "<b>&", "<r>a</r>", "../x", "mailto:a"]
texts = st.text("=+-@'\",;| 01aé\\_", min_size=1).map(class_name).filter(bool)


@pytest.mark.parametrize("format", TABLE_FORMATS)
@given(names=st.lists(texts, min_size=1, max_size=6, unique_by=class_key))
@example(names=AWKWARD)
def test_ids_and_labels_import_back_unchanged(tmp_path_factory, format, names):
    path = tmp_path_factory.getbasetemp() / f"round-trip.{format}"
    write_table(pl.DataFrame({"id": names, "label": names[::-1]}), path)
    assert labels_in(path, names, classes=tuple(names)) == dict(
        zip(names, names[::-1], strict=True)
    )


def test_no_text_becomes_a_formula():
    frame = pl.DataFrame({"=head": ["=1+1", " @x", "\t=x", "-2+3"], "n": [-1.5, 0, 1, 2]})
    frame = frame.with_columns(kind=pl.col("=head").cast(pl.Categorical))
    rows = list(csv.reader(io.StringIO(table_bytes(frame, "csv").decode())))
    assert rows[0] == ["'=head", "n", "kind"]
    assert rows[1] == ["'=1+1", "-1.5", "'=1+1"]
    assert all(row[0].startswith("'") for row in rows)
    with zipfile.ZipFile(io.BytesIO(table_bytes(frame, "xlsx"))) as book:
        assert b"<f" not in book.read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize("format", TABLE_FORMATS)
def test_any_column_of_a_source_can_be_written(tmp_path, format):
    columns = {
        "taken": [datetime(2024, 5, 6)],
        "tags": [["a"]],
        "more": [{"a": 1}],
        "raw": [b"\xff"],
    }
    frame = pl.DataFrame(
        {"id": [2**60 + 1], "label": ["x"], "none": [None], "p": [float("nan")], **columns}
    )
    write_table(frame, tmp_path / f"a.{format}")
    assert labels_in(tmp_path / f"a.{format}", [str(2**60 + 1)]) == {str(2**60 + 1): "x"}


def test_standard_output_is_utf8_csv(capfdbinary):
    write_table(pl.DataFrame({"id": ["é"], "label": [None]}), None)
    assert capfdbinary.readouterr().out == "id,label\né,\n".encode()


def test_what_cannot_be_written_is_a_clear_error(tmp_path):
    with pytest.raises(AnyshotError, match=r"Use one of \.csv"):
        write_table(pl.DataFrame({"id": ["a"]}), tmp_path / "a.doc")
    with pytest.raises(AnyshotError, match="Row 2 has a text too long"):
        write_table(pl.DataFrame({"text": ["a" * 40_000]}), tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_failed_write_leaves_the_old_file(file):
    path = file("old")

    def fail():
        with atomic_write(path) as stream:
            stream.write(b"new")
            raise OSError("full")

    with pytest.raises(OSError, match="full"):
        fail()
    assert [entry.read_text() for entry in path.parent.iterdir()] == ["old"]


def test_an_emoji_counts_twice_in_a_sheets_cell():
    assert table_bytes(pl.DataFrame({"text": ["é" * 32_767]}), "xlsx")
    with pytest.raises(AnyshotError, match="too long"):
        table_bytes(pl.DataFrame({"text": ["🦊" * 16_384]}), "xlsx")
