"""Text tasks with short attribute tables. The tables are model-labelled, from the class names."""

from pathlib import Path

import polars as pl

from benchmarks.data import DATA

TABLES = Path(__file__).parent / "tables"
SAMPLES = 600


def load(name: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The samples, with `text` and `truth`, and the table of their classes."""
    table = pl.read_csv(TABLES / f"{name}.csv")
    if name == "banking":
        rows = pl.read_csv(DATA / "banking77-train.csv").rename({"category": "truth"})
    else:
        rows = pl.read_csv(DATA / "field" / f"{name}.csv")
    rows = rows.filter(pl.col("truth").is_in(table["class"].to_list()))
    return rows.sample(SAMPLES, seed=0).select("text", "truth"), table
