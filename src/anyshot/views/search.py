"""Finding samples: by class, confidence, column, text or meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import polars as pl

from anyshot.encoders import EncoderSpec, embed_words, word_scores
from anyshot.errors import AnyshotError
from anyshot.messages import unknown
from anyshot.methods.contracts import UNLABELLED
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.project.fitting.screening import Screen
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.workspace import Workspace
from anyshot.views.naming import distinct

MAX_CHOICES = 50
"""A column with more distinct values is filtered by range or by text, not from a list."""
MAX_WORDS = 32

Role = Literal["pool", "shot", "junk"]


@dataclass(frozen=True)
class SourceColumn:
    name: str
    kind: Literal["choice", "number", "time", "text"]
    values: tuple[str, ...]
    """Every value of a choice; the least and greatest of a number or a time."""


@dataclass(frozen=True)
class ColumnFilter:
    """Bounds are inclusive: numbers, or times in ISO form, such as "2024-05-31"."""

    name: str
    among: Sequence[str] | None = None
    low: float | str | None = None
    high: float | str | None = None
    contains: str = ""


@dataclass(frozen=True)
class Criteria:
    """What a sample must meet. Whatever is left out admits every sample."""

    text: str = ""
    """Found in its id or text, in any letter case."""
    classes: Sequence[str] = ()
    """Its label or predicted class is one of these. Junk has neither."""
    min_confidence: float = 0
    max_confidence: float = 1
    role: Role | None = None
    columns: Sequence[ColumnFilter] = ()


def columns(table: pl.DataFrame) -> list[SourceColumn]:
    return [_summary(column.drop_nulls()) for column in table if has_text_form(column)]


def classes_of(snapshot: Snapshot) -> IntArray:
    """The number of each sample's label or predicted class; `UNLABELLED` for junk."""
    predicted, junk = snapshot.model.predictions.predicted, snapshot.supervision.junk
    return predicted if junk is None else np.where(junk, UNLABELLED, predicted)


def matching(snapshot: Snapshot, criteria: Criteria) -> IntArray:
    source = snapshot.dataset.source
    keep = np.ones(len(source), dtype=bool)
    # Predicting every sample is slow in a large project, and a search by text has no need of it.
    if criteria.min_confidence > 0 or criteria.max_confidence < 1:
        confidence = snapshot.model.predictions.confidence
        keep &= (confidence >= criteria.min_confidence) & (confidence <= criteria.max_confidence)
    if criteria.classes:
        numbers = [snapshot.decisions.class_number(name) for name in distinct(criteria.classes)]
        keep &= snapshot.model.predictions.has_any(numbers)
        if snapshot.supervision.junk is not None:
            keep &= ~snapshot.supervision.junk
    if criteria.role:
        if criteria.role not in get_args(Role):
            raise unknown("role", "name", criteria.role, get_args(Role))
        roles = np.full(len(keep), "junk")
        roles[snapshot.supervision.pool], roles[snapshot.supervision.shots] = "pool", "shot"
        keep &= roles == criteria.role
    if criteria.text:
        found = [_contains(source.samples[name], criteria.text) for name in ("id", "text")]
        keep &= (found[0] | found[1]).to_numpy()
    known = [column.name for column in source.columns if has_text_form(column)]
    for wanted in criteria.columns:
        if wanted.name not in known:
            raise unknown("column", "name", wanted.name, known)
        keep &= _admits(wanted, source.columns[wanted.name]).to_numpy()
    return np.flatnonzero(keep)


def by_meaning(snapshot: Snapshot, words: str, rows: IntArray, device: str) -> IntArray:
    """`rows`, those that best fit the words first."""
    return rows[np.argsort(-fit_to(snapshot, words, device)[rows], kind="stable")]


def by_meaning_of_all(workspace: Workspace, words: str, rows: IntArray, n: int) -> IntArray:
    """`by_meaning` for rows of a large project's source.

    The cheap stage estimates every fit. The best `n` and as many again are encoded, and measured.
    """
    snapshot, device = workspace.snapshot(), workspace.runtime.device
    fits, scores = fit_to(snapshot, words, device), np.full(len(snapshot.dataset.whole), -np.inf)
    if snapshot.dataset.waiting:
        screen = Screen.of(workspace.loader, snapshot)
        scores = np.where(screen.readable, screen.estimate(snapshot, fits), scores)
        snapshot = workspace.with_rows(snapshot, rows[np.argsort(-scores[rows])[: 2 * n]])
    scores[snapshot.dataset.ready] = fit_to(snapshot, words, device)
    return rows[np.argsort(-scores[rows], kind="stable")]


def fit_to(snapshot: Snapshot, words: str, device: str) -> FloatArray:
    """(n_samples,) how well each sample fits the words; 0 for words that no encoder can read.

    Every encoder that takes any words has a say, since only one may know their language.
    """
    if not (encoders := word_encoders(snapshot)):
        raise AnyshotError("Searching by meaning takes an image-text or a sentence encoder.")
    scores = [
        word_scores(raw, embed_words(spec, [words], role="query", device=device))[:, 0]
        for spec, raw in encoders
    ]
    return np.nan_to_num(scores).mean(axis=0)


def holding(snapshot: Snapshot, words: str) -> FloatArray:
    """(n_samples,) the summed inverse document frequencies of those words that a text holds."""
    scores = np.zeros(len(snapshot.dataset))
    if not words:
        return scores
    texts = snapshot.dataset.source.samples["text"].str.to_lowercase().fill_null("")
    for word in distinct(words.lower().split())[:MAX_WORDS]:
        found = texts.str.contains(word, literal=True).to_numpy()
        scores += found * np.log(len(texts) / max(1, found.sum()))
    return scores


def word_encoders(snapshot: Snapshot) -> list[tuple[EncoderSpec, FloatArray]]:
    """The encoders that take any words, each with the features that it compares them with."""
    return [
        (spec, learner.raw)
        for learner in snapshot.dataset.learners
        if (spec := learner.encoder) and not spec.reads and learner.output == spec.word_learner
    ]


def has_text_form(column: pl.Series) -> bool:
    return not column.dtype.is_nested() and column.dtype not in (pl.Binary, pl.Object, pl.Duration)


def _summary(column: pl.Series) -> SourceColumn:
    texts = column.cast(pl.String)
    if texts.n_unique() <= MAX_CHOICES:
        return SourceColumn(column.name, "choice", tuple(texts.unique().sort()))
    if texts.str.contains(r"^\d{4}-\d\d-\d\d").all():
        return SourceColumn(column.name, "time", (str(texts.min())[:10], str(texts.max())[:10]))
    numbers = texts.cast(pl.Float64, strict=False)
    if numbers.has_nulls():
        return SourceColumn(column.name, "text", ())
    return SourceColumn(column.name, "number", tuple(f"{x:.10g}" for x in numbers.sort()[[0, -1]]))


def _contains(texts: pl.Series, part: str) -> pl.Series:
    return texts.str.to_lowercase().str.contains(part.lower(), literal=True).fill_null(False)


def _admits(wanted: ColumnFilter, column: pl.Series) -> pl.Series:
    texts = column.cast(pl.String)

    def comparable(bound: float | str) -> pl.Series:
        # Cut to the bound's length, a time late on the last day is still within it.
        if isinstance(bound, str):
            return texts.str.head(len(bound))
        return texts.cast(pl.Float64, strict=False)

    keep = _contains(texts.fill_null(""), wanted.contains)
    if wanted.among is not None:
        keep &= texts.is_in(distinct(wanted.among))
    if wanted.low is not None:
        keep &= comparable(wanted.low) >= wanted.low
    if wanted.high is not None:
        keep &= comparable(wanted.high) <= wanted.high
    return keep.fill_null(False)
