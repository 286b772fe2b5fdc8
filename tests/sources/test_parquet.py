import numpy as np
import polars as pl
import pyarrow
import pytest
from pyarrow import parquet

from anyshot.errors import AnyshotError
from anyshot.sources import limits, read_source
from anyshot.sources.tables.parquet import parquet_frames


@pytest.mark.parametrize("size", [None, 100])
@pytest.mark.parametrize(
    ("cell", "rows"),
    [(True, 1_000_000), ("a" * 5_000, 1_000), ([0.0] * 1_000, 1_000)],
    ids=["cells", "texts", "lists"],
)
def test_a_file_that_expands_too_far_is_refused(tmp_path, monkeypatch, cell, rows, size):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 1_000_000)
    monkeypatch.setattr(limits, "MAX_EXPANSION", 20)
    pl.DataFrame({"x": [cell] * rows}).write_parquet(tmp_path / "a.parquet")
    with pytest.raises(AnyshotError, match="would expand"):
        list(parquet_frames(tmp_path / "a.parquet", size))


def test_a_few_huge_rows_are_refused_before_any_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 1_000_000)
    table = pyarrow.table({"text": ["a"] * 999 + ["b" * 3_000_000]})
    parquet.write_table(table, tmp_path / "a.parquet", compression="zstd")
    monkeypatch.setattr(pl, "scan_parquet", pytest.fail)
    with pytest.raises(AnyshotError, match="would expand"):
        read_source(tmp_path / "a.parquet")


def test_slices_and_row_groups_leave_every_row_in_its_place(tmp_path):
    vectors = np.random.default_rng(0).random((2_000, 8), dtype=np.float32)
    labels = pl.Series(["b", "a"] * 1_000, dtype=pl.Categorical)
    table = pl.DataFrame({"vector": vectors, "label": labels})
    table.write_parquet(tmp_path / "a.parquet", row_group_size=300)
    source = read_source(tmp_path / "a.parquet")
    assert np.array_equal(source.features["vector"], vectors)
    assert source.samples["label"].to_list() == labels.to_list()


@pytest.mark.parametrize(
    ("cell", "encoding"),
    [
        ("a" * 100_000, {}),
        (["a" * 100_000], {}),
        ({"bytes": b"a" * 100_000, "path": ""}, {}),
        ("a" * 100_000, {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}),
    ],
    ids=["text", "list", "image", "delta"],
)
def test_one_long_text_in_every_row_is_refused(tmp_path, cell, encoding):
    table = pyarrow.table({"text": [cell] * 600})
    parquet.write_table(table, tmp_path / "a.parquet", compression="zstd", **encoding)
    with pytest.raises(AnyshotError, match="would expand"):
        read_source(tmp_path / "a.parquet")
