import polars as pl
import pytest

import anyshot

WORDS = {"refund": "money back invoice", "card": "parcel courier late", "login": "password reset"}


def day(name, rows=9, labelled=0, **columns):
    """Texts that name their day. Row % 3 is a text's class."""
    classes = [list(WORDS)[row % 3] for row in range(rows)]
    texts = [f"My {WORDS[label]} on {name} no {row}" for row, label in enumerate(classes)]
    labels = pl.Series([*classes[:labelled], *[None] * (rows - labelled)], dtype=pl.String)
    return pl.DataFrame({"body": texts, "intent": labels} | columns)


def shots(project):
    return dict(project.predictions().filter(labelled_by="person").select("id", "label").rows())


@pytest.fixture
def saved(tmp_path):
    def save(name, table):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        table.write_excel(path) if name.endswith(".xlsx") else table.write_csv(path)
        return path

    return save


@pytest.fixture
def desk(saved, tmp_path):
    """A project of twelve texts without ids, the first three labelled."""
    source = saved("monday.csv", day("monday", 12, labelled=3))
    return anyshot.create(source, tmp_path / "desk", encoder="tfidf")
