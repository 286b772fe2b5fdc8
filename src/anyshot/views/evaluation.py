"""Scoring predictions against ground truth."""

from dataclasses import dataclass, replace
from itertools import compress
from statistics import fmean, harmonic_mean
from typing import Any

import numpy as np
import polars as pl

from anyshot.classifier.candidates import Among
from anyshot.errors import AnyshotError
from anyshot.messages import counted, option
from anyshot.methods.contracts import UNLABELLED
from anyshot.methods.statistics.intervals import Share
from anyshot.numerics.arrays import BoolArray, IntArray
from anyshot.project.fitting.multilabel import MultiLabelSnapshot
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.samples import truth
from anyshot.views.new_groups import in_new_groups, new_group_accuracy
from anyshot.views.set_evaluation import MultiLabelEvaluation

_NOTHING_TO_SCORE = "No sample with ground truth is left to score: shots do not count."


@dataclass(frozen=True)
class ClassScore:
    name: str
    seen: bool
    """Whether the class has shots."""
    samples: int
    accuracy: float


@dataclass(frozen=True)
class Confusion:
    truth: str
    predicted: str | None
    samples: int


@dataclass(frozen=True)
class Evaluation:
    """Accuracies from 0 to 1, on the pool without the exact copies of shots."""

    samples: int
    accuracy: float
    per_class: float
    """The mean of the classes' accuracies, as `seen` and `unseen` are for their classes."""
    seen: float | None
    unseen: float | None
    harmonic: float | None
    pool_used: bool | None
    """Whether unlabelled samples took part in the fit. Published figures are mostly without.

    None for a classifier that does not record it.
    """
    classes: tuple[ClassScore, ...]
    confusions: tuple[Confusion, ...]
    """Every (truth, predicted) pair that occurs, the right ones included."""
    new_groups: Share | None = None
    """With a group column: the accuracy in groups without a shot, which new groups can expect."""

    @classmethod
    def of(
        cls, truth: pl.Series, predicted: pl.Series, seen_names: set[str], pool_used: bool | None
    ) -> "Evaluation":
        """From the true and the predicted class of each sample that counts."""
        right = truth.eq_missing(predicted)
        pairs = pl.DataFrame({"truth": truth, "predicted": predicted, "right": right})
        by_class = pairs.group_by("truth").agg(pl.len(), pl.mean("right")).sort("truth")
        classes = [
            ClassScore(name, name in seen_names, *rest) for name, *rest in by_class.iter_rows()
        ]
        seen, unseen = (_mean([c for c in classes if c.seen == kind]) for kind in (True, False))
        counts = (
            pairs.group_by("truth", "predicted")
            .len()
            .sort("truth", -pl.col("len").cast(int), "predicted")
        )
        return cls(
            samples=len(pairs),
            accuracy=float(pairs["right"].to_numpy().mean()),
            per_class=_mean(classes) or 0.0,
            seen=seen,
            unseen=unseen,
            harmonic=None if seen is None or unseen is None else harmonic_mean([seen, unseen]),
            pool_used=pool_used,
            classes=tuple(classes),
            confusions=tuple(Confusion(*row) for row in counts.iter_rows()),
        )

    def __repr__(self) -> str:
        figures = {"Accuracy": self.accuracy, "mean per class": self.per_class}
        if self.seen is not None and self.unseen is not None and self.harmonic is not None:
            figures |= {"seen": self.seen, "unseen": self.unseen, "harmonic mean": self.harmonic}
        zero_shot = self.pool_used and self.unseen is not None
        published = f" Most published figures are without it ({option('pool', False)})."
        caution = published if zero_shot else ""
        pool = f"The pool was {'used' if self.pool_used else 'not used'} in the fit.{caution}"
        lines = [
            ", ".join(f"{name} {value:.1%}" for name, value in figures.items())
            + f", on {counted(self.samples, 'sample')} whose labels the model was not given.",
            *([in_new_groups(self.new_groups)] if self.new_groups else []),
            *([] if self.pool_used is None else [pool]),
            *(
                f"  {c.truth} taken for {c.predicted or 'nothing'}: {c.samples:,}"
                for c in self.mistakes(5)
            ),
        ]
        return "\n".join(lines)

    def mistakes(self, n: int) -> list[Confusion]:
        """The commonest wrong pairs."""
        wrong = (c for c in self.confusions if c.truth != c.predicted)
        return sorted(wrong, key=lambda c: -c.samples)[:n]

    def table(self) -> pl.DataFrame:
        """The summary figures, then a row for each class."""
        figures = ("accuracy", "per_class", "seen", "unseen", "harmonic")
        rows: list[tuple[Any, ...]] = [(name, None, None, getattr(self, name)) for name in figures]
        if (new := self.new_groups) and new.of:
            rows += [("accuracy_in_new_groups", None, new.of, new.right / new.of)]
        kinds = {True: "seen class", False: "unseen class"}
        by_class = [(kinds[c.seen], c.name, c.samples, c.accuracy) for c in self.classes]
        schema = {
            "measure": pl.String,
            "class": pl.String,
            "samples": pl.Int64,
            "accuracy": pl.Float64,
        }
        table = pl.DataFrame([*rows, *by_class], pl.Schema(schema), orient="row")
        return table.drop_nulls("accuracy").with_columns(pl.col("accuracy").round(4))

    def confusion_table(self) -> pl.DataFrame:
        return pl.DataFrame(self.confusions, infer_schema_length=None)


def evaluate(
    snapshot: Snapshot, true_names: pl.Series, among: Among | None
) -> Evaluation | MultiLabelEvaluation:
    if true_names.is_null().all():
        raise AnyshotError(f"The project has no ground truth. Give a table as {option('truth')}.")
    candidates = snapshot.candidates(among)
    if isinstance(snapshot, MultiLabelSnapshot):
        return _evaluate_sets(snapshot, true_names, candidates)
    numbers = truth.numbers(true_names, snapshot.decisions)
    rows, _ = snapshot.score(numbers, candidates)
    if not len(rows):
        raise AnyshotError(_NOTHING_TO_SCORE)
    known = snapshot.class_names(np.maximum(numbers[rows], UNLABELLED))
    predicted = snapshot.class_names(snapshot.model.predictions_of(rows, candidates).predicted)
    seen = set(snapshot.class_names(np.flatnonzero(snapshot.shots_by_class)))
    names = known.fill_null(true_names.gather(rows))
    return replace(
        Evaluation.of(names, predicted, seen, snapshot.model.pool_used),
        new_groups=_new_groups(snapshot, rows, names, predicted),
    )


def _new_groups(
    snapshot: Snapshot, rows: IntArray, true_names: pl.Series, predicted: pl.Series
) -> Share | None:
    if (groups := snapshot.dataset.source.groups) is None:
        return None
    return new_group_accuracy(true_names, predicted, groups[rows], snapshot.in_new_group(rows))


def _evaluate_sets(
    snapshot: MultiLabelSnapshot, true_names: pl.Series, candidates: BoolArray
) -> MultiLabelEvaluation:
    rows, decisions = snapshot.scored_rows(true_names), snapshot.decisions
    if not len(rows):
        raise AnyshotError(_NOTHING_TO_SCORE)
    names = decisions.class_names
    true, predicted = snapshot.names_now(true_names[rows]), snapshot.predicted(rows, candidates)
    found = MultiLabelEvaluation.of(
        true,
        predicted,
        dict(zip(names, (snapshot.shots_by_class > 0).tolist(), strict=True)),
        None if candidates.all() else set(compress(names, candidates)),
        snapshot.model.pool_used,
    )
    return replace(found, new_groups=_new_groups(snapshot, rows, true, predicted))


def _mean(classes: list[ClassScore]) -> float | None:
    return fmean(score.accuracy for score in classes) if classes else None
