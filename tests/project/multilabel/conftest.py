import numpy as np
import polars as pl
import pytest

import anyshot

CLASSES = ["card", "loan", "refund"]
WORDS = "please my the about help today account bank again thanks hello need".split()  # noqa: SIM905


class Tickets:
    """Texts that name each of their classes. Row % 8 gives a text's classes, bit by bit."""

    def __init__(self, folder):
        random = np.random.default_rng(0)
        self.truth = [[c for k, c in enumerate(CLASSES) if row >> k & 1] for row in range(160)]
        self.texts = [" ".join([*random.choice(WORDS, 5), *own * 2]) for own in self.truth]
        self.folder = folder

    def table(self, rows=160, **columns):
        return pl.DataFrame({"id": map(str, range(rows)), "text": self.texts[:rows], **columns})

    def labels(self, ids):
        return {str(sample): self.truth[int(sample)] for sample in ids}

    def create(self, table=None, name="tickets", **choices):
        path = self.folder / f"{name}.csv"
        (self.table() if table is None else table).write_csv(path)
        choices = {"multilabel": True, "encoder": "tfidf"} | choices
        return anyshot.create(path, self.folder / f"{name}.anyshot", **choices)

    def taught(self, **choices):
        project = self.create(classes=CLASSES, truth=self.labels(range(160)), **choices)
        project.label(self.labels(range(32)))
        return project


@pytest.fixture
def tickets(tmp_path):
    return Tickets(tmp_path)
