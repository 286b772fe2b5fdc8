"""Scoring a multi-label project's predictions against ground truth."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import counted
from anyshot.methods.statistics.intervals import Share
from anyshot.project.fitting.multilabel import f1
from anyshot.sources.tables.label_sets import LabelSet, as_texts
from anyshot.views.new_groups import in_new_groups


@dataclass(frozen=True)
class ClassF1:
    name: str
    seen: bool
    """Whether the class has a yes among the answers."""
    samples: int
    """The scored samples that are truly of it."""
    predicted: int
    right: int
    precision: float | None
    recall: float | None
    f1: float


@dataclass(frozen=True)
class MultiLabelEvaluation:
    """Figures from 0 to 1, on the samples with no answer, without copies of those with one."""

    samples: int
    micro_f1: float
    macro_f1: float
    """The mean over `classes`."""
    exact_match: float
    """The share of samples with every class right."""
    pool_used: bool | None
    classes: tuple[ClassF1, ...]
    """Those that some scored sample has, or is predicted to have."""
    new_groups: Share | None = None
    """With a group column: `exact_match` in groups without a shot."""

    @classmethod
    def of(
        cls,
        truth: pl.Series,
        predicted: pl.Series,
        classes: Mapping[str, bool],
        candidates: Collection[str] | None,
        pool_used: bool | None,
    ) -> "MultiLabelEvaluation":
        """From the true label's text and the predicted list of each sample that counts.

        `classes` tells which have shots. Unless there are `candidates` to keep to, a true class
        that is not among them is missed every time. A class that the truth leaves open is left out.
        """
        counts: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
        pairs = pl.DataFrame({"truth": truth, "predicted": as_texts(predicted).fill_null("")})
        exact = 0
        for text, guess, n in pairs.group_by("truth", "predicted").len().iter_rows():
            label = LabelSet.parse(text)
            true, given = {*label.yes}, {*LabelSet.parse(guess).yes}
            for kept in (candidates, None if label.no is None else label.names):
                if kept is not None:
                    true, given = true.intersection(kept), given.intersection(kept)
            exact += n * (true == given)
            for place, names in enumerate((true, given, true & given)):
                for name in names:
                    counts[name][place] += n
        if not counts:
            raise AnyshotError("No scored sample has a class or is given one, so there is no F1.")
        scores = [_scored(name, classes.get(name, False), *counts[name]) for name in sorted(counts)]
        totals = np.sum([(c.right, c.predicted, c.samples) for c in scores], axis=0).tolist()
        micro, macro = f1(*totals) or 0.0, fmean(c.f1 for c in scores)
        return cls(len(truth), micro, macro, exact / len(truth), pool_used, tuple(scores))

    def __repr__(self) -> str:
        weakest = sorted(self.classes, key=lambda c: (c.f1, -c.samples))[:5]
        lines = [
            f"Micro-F1 {self.micro_f1:.1%}, macro-F1 {self.macro_f1:.1%}, every class right "
            f"{self.exact_match:.1%}, on {counted(self.samples, 'sample')} whose labels the model "
            "was not given.",
            *([in_new_groups(self.new_groups)] if self.new_groups else []),
            *(
                f"  {c.name}: F1 {c.f1:.1%}, {c.samples - c.right:,} missed, "
                f"{c.predicted - c.right:,} wrongly given"
                for c in weakest
                if c.f1 < 1
            ),
        ]
        return "\n".join(lines)

    def table(self) -> pl.DataFrame:
        """The summary figures, then each class's precision, recall and F1."""
        rows: list[tuple[str, str | None, int, float | None]] = [
            (name, None, self.samples, getattr(self, name))
            for name in ("micro_f1", "macro_f1", "exact_match")
        ]
        for c in self.classes:
            rows += [(m, c.name, c.samples, getattr(c, m)) for m in ("precision", "recall", "f1")]
        schema = pl.Schema({"measure": str, "class": str, "samples": int, "score": float})
        return pl.DataFrame(rows, schema, orient="row").with_columns(pl.col("score").round(4))

    def confusion_table(self) -> pl.DataFrame:
        """For each class, the samples that it was given rightly, given wrongly, and missed in."""
        rows = [(c.name, c.right, c.predicted - c.right, c.samples - c.right) for c in self.classes]
        return pl.DataFrame(rows, ["class", "right", "wrongly_given", "missed"], orient="row")


def _scored(name: str, seen: bool, true: int, predicted: int, right: int) -> ClassF1:
    shares = (right / total if total else None for total in (predicted, true))
    precision, recall = shares
    score = f1(right, predicted, true) or 0.0
    return ClassF1(name, seen, true, predicted, right, precision, recall, score)
