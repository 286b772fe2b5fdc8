"""Store small projects of invented data in the present format, for `test_formats.py`.

Run `python tests/project/freeze.py tests/project/formats/N` once, when format N is released.
"""

import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl

import anyshot
from anyshot.project.storage.decisions import DecisionKind

CLASSES = {"a": "apple", "l": "lemon", "c": "carrot"}
"""By the first letter of a sample's id."""
SETS = {"a": ["fruit"], "l": ["fruit", "sour"], "c": []}
LATER = {"id": ["a0", "l0"], "text": ["red round fruit bruised", "yellow sour fruit bruised"]}


def keep_audit(project, truth):
    project.audits.start(3, keep=True)
    asked = [question.id for question in project.audits.questions()]
    project.audits.answer(asked, [truth[sample[0]] for sample in asked], by="cy")
    project.audits.finish()


def one_label(project):
    project.label({"a0": "apple", "l0": "lemon", "c0": "root"})
    project.rename_class("root", "carrot")
    project.label({"a0": "apple", "l0": "carrot"}, by="bo")
    project.set_aside("a1", by="bo")
    project.learners.add_features(
        np.tile(np.eye(3), (5, 1)) + np.arange(15)[:, None] / 100, "extra"
    )
    project.learners.set_weight("tfidf", 2)
    keep_audit(project, CLASSES)
    project.add(pl.DataFrame(LATER), name="monday", labels={"l0": "lemon"}, by="bo")
    project.set_method("paper")
    project.undo()


def several_labels(project):
    project.label({"a0": ["fruit"], "l0": ["fruit", "sour"], "c0": []})
    project.answer("l0", "sour", False, by="bo")
    keep_audit(project, SETS)
    project.add(pl.DataFrame(LATER), name="monday", labels={"l0": ["fruit", "sour"]}, by="bo")


def freeze(project, folder):
    """Copy what a person decided, without the place where it was made."""
    with project.workspace.store.transaction(write=True) as transaction:
        transaction.note({(DecisionKind.ORIGIN, "path"): "source.csv"})
    with closing(sqlite3.connect(project.path / "project.sqlite")) as sql:
        sql.executescript("PRAGMA page_size = 1024; VACUUM")
    unneeded = shutil.ignore_patterns("cache", "backups", "*.lock")
    shutil.copytree(project.path, folder, ignore=unneeded)
    place = project.path.parent.name.encode()
    assert not any(place in file.read_bytes() for file in folder.rglob("*") if file.is_file())


def main(folder):
    source = Path(__file__).parent / "formats" / "1" / "source.csv"
    folder.mkdir(parents=True)
    shutil.copy(source, folder)
    with tempfile.TemporaryDirectory() as scratch:
        for name, edit in {"project": one_label, "several": several_labels}.items():
            choices = {"encoder": "tfidf", "multilabel": edit is several_labels, "by": "ann"}
            project = anyshot.create(shutil.copy(source, scratch), Path(scratch, name), **choices)
            edit(project)
            freeze(project, folder / name)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
