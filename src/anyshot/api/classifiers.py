"""Scoring an exported classifier on labelled samples."""

import warnings
from dataclasses import replace
from itertools import compress
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from anyshot.classifier.classifier import Classifier
from anyshot.classifier.folder import load_classifier
from anyshot.classifier.info import group_hashes, short_hashes
from anyshot.errors import AnyshotError, AnyshotWarning
from anyshot.exchange.importing import read_export
from anyshot.messages import counted, listed, option
from anyshot.methods.statistics.intervals import Share
from anyshot.project.edits.given_labels import by_row
from anyshot.project.label_tables.reading import read_labels
from anyshot.sources import (
    Source,
    SourceOptions,
    class_key,
    keep_source,
    match_classes,
    read_source,
)
from anyshot.sources.skipped import skipped_notes
from anyshot.sources.tables.label_cells import with_blank_truths
from anyshot.sources.tables.label_sets import classes_in, respelled
from anyshot.views.evaluation import Evaluation
from anyshot.views.new_groups import new_group_accuracy
from anyshot.views.set_evaluation import MultiLabelEvaluation


def evaluate(
    classifier: Classifier | str | PathLike[str],
    source: Any,
    truth: Any = None,
    *,
    among: Any = None,
    label_column: str | None = None,
    full: bool = False,
    **reading: Any,
) -> Evaluation | MultiLabelEvaluation:
    """Score a classifier, or its folder, on a source's samples. Its own shots are left out.

    True labels come from `truth`, a table of id and label, or else from the source's label column
    or class folders. `full` and `reading` are as for `Classifier.stream`.
    """
    if not isinstance(classifier, Classifier):
        classifier = load_classifier(classifier)
    options = classifier.reading_options(SourceOptions.of(**reading))
    options = replace(
        options,
        label_column=label_column,
        # It is looked for, and not demanded.
        usual=replace(options.usual, label=options.label_column),
        group_column=None,
        classes=tuple(classifier.classes),
        use_labels=truth is None,
        every_row=False,
    )
    notes: list[str] = []
    with TemporaryDirectory() as scratch:
        path = keep_source(source, Path(scratch))
        samples = read_source(path, options, classifier.runtime.progress)
        notes += skipped_notes(samples.skipped)
        names = _true_names(classifier, samples, truth, options, notes)
        rows = _scored_rows(classifier, samples, names, among, notes)
        samples, names = samples.take(rows.to_numpy()), names.gather(rows)
        predicted = classifier.predict(samples, among=among, precision=0, full=full)["predicted"]
    for note in notes:
        warnings.warn(note, AnyshotWarning, stacklevel=2)
    seen = {name for name, has in zip(classifier.classes, classifier.seen, strict=True) if has}
    pool_used = classifier.provenance.pool_used if classifier.provenance else None
    new_groups = _new_groups(classifier, samples, names, predicted)
    if classifier.multilabel:
        allowed = classifier.candidates_among(among)
        kept = None if allowed.all() else set(compress(classifier.classes, allowed))
        sets = MultiLabelEvaluation.of(names, predicted, dict.fromkeys(seen, True), kept, pool_used)
        return replace(sets, new_groups=new_groups)
    return replace(Evaluation.of(names, predicted, seen, pool_used), new_groups=new_groups)


def _new_groups(
    classifier: Classifier, samples: Source, names: pl.Series, predicted: pl.Series
) -> Share | None:
    """None unless the samples have the group column of the classifier's project."""
    column = classifier.columns.group_column
    if column is None or column not in samples.columns.columns:
        return None
    has_shots = group_hashes(samples.columns[column]).is_in(classifier.shot_hashes).fill_null(False)
    groups = replace(samples, group_column=column).groups
    assert groups is not None
    return new_group_accuracy(names, predicted, groups, ~has_shots.to_numpy())


def _true_names(
    classifier: Classifier, source: Source, truth: Any, options: SourceOptions, notes: list[str]
) -> pl.Series:
    """Each sample's true class, spelled as the classifier spells it; null if it is not given."""
    if truth is None:
        # Beside train/ folders or a column of truth, the labels are there to learn from.
        names = source.samples["truth" if source.samples["truth"].count() else "label"]
        if classifier.multilabel:
            names, blank_notes = with_blank_truths(names)
            notes += blank_notes
    else:
        table = read_labels(
            read_export(truth, classifier.multilabel),
            source,
            options,
            classifier.classes,
            truth=True,
        )
        given = by_row(table, source, notes)
        names = pl.Series([given.get(row) for row in range(len(source))], dtype=pl.String)
    if not names.count():
        raise AnyshotError(
            "The samples have no true labels. Give class folders, a table with a label column, "
            f"or a table of id and label as {option('truth')}."
        )
    if classifier.multilabel:
        known = {class_key(name): name for name in classifier.classes}
        return respelled(names, lambda name: known.get(class_key(name), name))
    return names.replace(match_classes(names.drop_nulls().unique(), classifier.classes))


def _scored_rows(
    classifier: Classifier, source: Source, names: pl.Series, among: Any, notes: list[str]
) -> pl.Series:
    """As in a project: no shot, and if the candidates are limited, only samples of those."""
    candidates, scored = classifier.candidates_among(among), names.is_not_null()
    labels = names.drop_nulls().unique()
    true = {name for label in labels for name in classes_in(label, classifier.multilabel)}
    if not (candidates.all() or classifier.multilabel):
        scored &= names.is_in(pl.Series(classifier.classes).filter(candidates).to_list())
    elif candidates.all() and (unknown := sorted(true - set(classifier.classes))):
        notes.append(
            f"The classifier has no class {listed(unknown)}: those samples count as wrong."
        )
    shots = scored & short_hashes(source.samples["fingerprint"]).is_in(classifier.shot_hashes)
    if shots.any():
        notes.append(f"Left out {counted(int(shots.sum()), 'sample')} that it had as shots.")
    if classifier.provenance is None:
        notes.append("The classifier does not record its shots. Any among these samples count.")
    if not (scored & ~shots).any():
        raise AnyshotError("No sample is left to score: only those that were not shots count.")
    return (scored & ~shots).arg_true()
