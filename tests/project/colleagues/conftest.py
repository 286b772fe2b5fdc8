import polars as pl
import pytest

import anyshot

ANIMALS = {"fox": "red bushy tail", "owl": "night wings hoot", "eel": "river slippery long"}


def texts(rows=60):
    """Row % 3 is a text's class."""
    words = list(ANIMALS.values())
    return pl.DataFrame({"text": [f"{words[row % 3]} w{row} x{row}" for row in range(rows)]})


def labels_of(project):
    """Each label that a person gave, with its author."""
    given = project.predictions().filter(labelled_by="person")
    return {sample: rest for sample, *rest in given.select("id", "label", "label_author").rows()}


def conflicts_of(project):
    return dict(project.conflicts.table().select("id", "opinions").rows())


@pytest.fixture(autouse=True)
def login(monkeypatch):
    monkeypatch.setenv("LOGNAME", "login")


@pytest.fixture
def project(tmp_path):
    """60 texts, of which the source labels the first three."""
    labels = pl.Series("label", [*ANIMALS, *[None] * 57])
    texts().with_columns(labels).write_csv(tmp_path / "notes.csv")
    return anyshot.create(tmp_path / "notes.csv", tmp_path / "p", encoder="tfidf")


@pytest.fixture
def several(project):
    project.make_multilabel()
    return project
