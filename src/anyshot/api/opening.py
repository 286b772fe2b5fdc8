"""Making and opening projects from Python."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from anyshot.api.project import Project
from anyshot.encoders.runtime import Runtime, encoder_list
from anyshot.encoders.spec import EncoderFunction
from anyshot.methods.contracts import MethodName
from anyshot.progress import Progress, silent
from anyshot.project import creation
from anyshot.project.edits.options import Encoder, Options
from anyshot.project.storage.decisions import DecisionKind
from anyshot.project.workspace import Workspace
from anyshot.sources.samples import SourceOptions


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
    encoder: Encoder | Sequence[Encoder] | None = None,
    method: MethodName | None = None,
    seed: int | None = None,
    among: Any = None,
    pool: bool | None = None,
    device: str = "auto",
    cluster: Any = None,
    progress: Progress = silent,
) -> Project:
    """Make a project of some samples, and encode them. An existing project is never replaced.

    Args:
        source: A folder or zip of images, a table, a feature file, a DataFrame, a Hugging Face
            dataset, an array, or a list of paths, images or texts.
        project: The project's folder; by default `NAME.anyshot` here, after the source's name.
        labels: {id: class}, or a table or file with `id` and `label` columns, which then alone
            says what is labelled. "none" ignores the source's class folders or label column.
        truth: Like `labels`, but used only to score.
        classes: Names, {name: description} or a file.
        attributes: A table with a row for each class, or a folder as AwA and CUB publish them.
        text_column: The column or columns of a table that hold its text.
        label_column: The column of a table that holds labels.
        id_column: The column of a table that names its samples.
        encoder: Model names or folders, model-free encoders' names, or functions from a list of
            images or texts to an array with a row for each.
        method: "auto", the default, or "paper".
        seed: For everything random; 0 by default.
        among: The default candidates for predictions: "all", "unseen" or some classes.
        pool: False keeps unlabelled samples out of the fit.
        device: "auto", "cpu", "cuda" or "mps".
        cluster: A Dask scheduler's address or a `Client`, to encode and predict on.
        progress: Called with (stage, done, total) during long work.
    """
    texts = (text_column,) if isinstance(text_column, str) else tuple(text_column)
    workspace = creation.create(
        source,
        creation.default_folder(source) if project is None else Path(project),
        SourceOptions(texts, label_column, id_column),
        Options(
            labels, truth, classes, attributes, encoder_list(encoder), method, seed, among, pool
        ),
        Runtime(device, cluster, progress),
    )
    return _prepared(workspace)


def open(
    path: str | PathLike[str],
    *,
    encoder: EncoderFunction | Sequence[EncoderFunction] | None = None,
    device: str = "auto",
    cluster: Any = None,
    progress: Progress = silent,
) -> Project:
    """Open a project, catching up with any change in its source.

    A function that it was made with is needed again, as `encoder`, only to encode new samples.
    """
    workspace = Workspace(Path(path), Runtime(device, cluster, progress))
    workspace.runtime.supply(
        encoder_list(encoder) or (), workspace.decisions().ordered(DecisionKind.ENCODER)
    )
    return _prepared(workspace)


def _prepared(workspace: Workspace) -> Project:
    workspace.prepare()
    return Project(workspace)
