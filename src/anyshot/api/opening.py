"""Making and opening projects from Python."""

import warnings
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from anyshot.api.project import Project
from anyshot.encoders.runtime import Runtime, encoder_list
from anyshot.encoders.spec import EncoderFunction
from anyshot.errors import AnyshotWarning
from anyshot.exchange.importing import read_export
from anyshot.methods.contracts import MethodName
from anyshot.progress import Progress, silent
from anyshot.project import creation
from anyshot.project.edits.options import Encoder, Options
from anyshot.project.samples.following import MatchBy
from anyshot.project.storage.authors import acting
from anyshot.project.storage.decisions import DecisionKind
from anyshot.project.workspace import Workspace
from anyshot.sources.samples import SourceOptions
from anyshot.views.notes import source_changes


def create(
    source: Any,
    project: str | PathLike[str] | None = None,
    *,
    labels: Any = None,
    truth: Any = None,
    classes: Any = None,
    attributes: Any = None,
    text_column: str | Sequence[str] = (),
    label_column: str | None = None,
    id_column: str | None = None,
    group_column: str | None = None,
    image_column: str | None = None,
    image_folder: str | PathLike[str] | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    skip_rows: int | None = None,
    no_label: str | Sequence[str] = (),
    multilabel: bool = False,
    encoder: Encoder | Sequence[Encoder] | None = None,
    method: MethodName | None = None,
    seed: int | None = None,
    among: Any = None,
    pool: bool | None = None,
    full: bool = False,
    by: str | None = None,
    device: str = "auto",
    cluster: Any = None,
    progress: Progress = silent,
) -> Project:
    """Make a project of some samples, and encode them. An existing project is never replaced.

    Args:
        source: A folder or zip of images or texts, a table, a feature file, a DataFrame, a
            Hugging Face dataset, an array, or a list of paths, images or texts.
        project: The project's folder; by default `NAME.anyshot` here, after the source's name.
        labels: {id: class}, or a table or file with `id` and `label` columns, which then alone
            says what is labelled. "none" ignores the source's class folders or label column.
        truth: Like `labels`, but used only to score.
        classes: Names, {name: description} or a file.
        attributes: A table with a row for each class, or a folder as AwA and CUB publish them.
        text_column: The column or columns of a table that hold its text.
        label_column: The column of a table that holds labels.
        id_column: The column of a table that names its samples.
        group_column: The column, or level of folders, that says which samples are related, such
            as those of one patient, site or conversation.
        image_column: The column of a table that names or holds its images.
        image_folder: Where the images that a table names are.
        sheet: The sheet of a workbook that holds the samples.
        header_row: The number of the row that names the columns, from 1; 0 if there is none.
        skip_rows: How many rows under the header are not samples.
        no_label: What a table writes for no label, such as "NA" or "-1".
        multilabel: Whether a sample may have any number of classes. Its label is then a list.
        encoder: Model names or folders, model-free encoders' names, or functions from a list of
            images or texts to an array with a row for each.
        method: "auto", the default, or "paper".
        seed: For everything random; 0 by default.
        among: The default candidates for predictions: "all", "unseen" or some classes.
        pool: False keeps unlabelled samples out of the fit.
        by: The name of whoever labels; by default the login name.
        full: Encode every sample. By default, of many thousands only a random part is encoded,
            and the cascade predicts the others.
        device: "auto", "cpu", "cuda" or "mps".
        cluster: A Dask scheduler's address or a `Client`, to encode and predict on.
        progress: Called with (stage, done, total) during long work.
    """
    reading = SourceOptions.of(
        text_column,
        no_label,
        label_column=label_column,
        id_column=id_column,
        group_column=group_column,
        image_column=image_column,
        image_folder=image_folder,
        sheet=sheet,
        header_row=header_row,
        skip_rows=skip_rows,
        multilabel=multilabel,
    )
    classes = list(classes) if isinstance(classes, Iterator) else classes
    with acting(by):
        workspace = creation.create(
            source,
            creation.default_folder(source) if project is None else Path(project),
            reading,
            Options(
                read_export(labels),
                read_export(truth),
                classes,
                attributes,
                encoder_list(encoder),
                method,
                seed,
                among,
                pool,
            ),
            Runtime(device, cluster, progress),
        )
    return _prepared(workspace, by, full)


def open(
    path: str | PathLike[str],
    *,
    project: str | PathLike[str] | None = None,
    encoder: EncoderFunction | Sequence[EncoderFunction] | None = None,
    match_by: MatchBy | None = None,
    by: str | None = None,
    device: str = "auto",
    cluster: Any = None,
    progress: Progress = silent,
) -> Project:
    """Open a project, catching up with any change in its source.

    If the source has moved, give its new place as `path`, and the project's folder as `project`.
    A function that it was made with is needed again, as `encoder`, only to encode new samples.
    If most labelled samples have changed, `match_by` must say whether they are the same samples
    ("id") or others ("content"). `by` is the name of whoever labels.
    """
    runtime = Runtime(device, cluster, progress)
    if project is None:
        workspace = Workspace(Path(path), runtime, match_by=match_by)
    else:
        unchanged = SourceOptions(), Options()
        workspace = creation.resume(Path(project), Path(path), *unchanged, runtime, match_by)
    for note in source_changes(workspace.decisions()):
        warnings.warn(note, AnyshotWarning, stacklevel=2)
    workspace.runtime.supply(
        encoder_list(encoder) or (), workspace.decisions().ordered(DecisionKind.ENCODER)
    )
    return _prepared(workspace, by)


def _prepared(workspace: Workspace, by: str | None, full: bool = False) -> Project:
    project = Project(workspace)
    project.by = by
    if full:
        project.encode()
    workspace.prepare()
    return project
