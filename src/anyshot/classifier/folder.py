"""A classifier as a folder: `classifier.json` and plain arrays, so that loading runs no code."""

import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from anyshot.cache.folders import new_folder
from anyshot.classifier.classifier import Classifier, Input
from anyshot.classifier.scorers import AttributeScorer, NameScorer, PriorScorer
from anyshot.encoders.runtime import Runtime, encoder_list
from anyshot.encoders.spec import EncoderFunction
from anyshot.errors import AnyshotError
from anyshot.methods.fewshot import load_predictor
from anyshot.numerics.arrays import Arrays
from anyshot.progress import Progress, silent
from anyshot.sources.file_trees import ARCHIVE_ERRORS, open_archive
from anyshot.sources.samples import SourceOptions

FILE = "classifier.json"
FORMAT = 1
SCORERS: dict[str, Callable[[Arrays], PriorScorer]] = {
    "NameScorer": NameScorer.from_arrays,
    "AttributeScorer": AttributeScorer.from_arrays,
}


class _Format(BaseModel):
    format: int


class _Manifest(_Format):
    classes: list[str]
    seen: list[bool]
    candidates: list[bool]
    inputs: dict[int, Input]
    scorers: dict[int, str]
    encoders: list[str]
    columns: SourceOptions


def is_classifier(folder: Path) -> bool:
    """Whether this is a classifier's folder, or a zip of one as the page gives it."""
    with _files(folder) as files:
        return (files / FILE).is_file()


@contextmanager
def _files(folder: Path) -> Iterator[Path | zipfile.Path]:
    if not (folder.is_file() and zipfile.is_zipfile(folder)):
        yield folder
        return
    with open_archive(folder) as archive:
        names = (name for name in archive.namelist() if name.rpartition("/")[2] == FILE)
        yield zipfile.Path(archive, next(names, "").removesuffix(FILE))


def save(classifier: Classifier, folder: Path) -> None:
    manifest = _Manifest(
        format=FORMAT,
        classes=list(classifier.classes),
        seen=classifier.seen.tolist(),
        candidates=classifier.candidates.tolist(),
        inputs=dict(classifier.inputs),
        scorers={k: type(scorer).__name__ for k, scorer in classifier.scorers.items()},
        encoders=[spec.to_json() for spec, _ in classifier.encoders],
        columns=classifier.columns,
    )
    files = {
        "predictor": classifier.predictor.to_arrays(),
        **{f"scorer{k}": scorer.to_arrays() for k, scorer in classifier.scorers.items()},
        **{f"encoder{k}": state or {} for k, (_, state) in enumerate(classifier.encoders)},
    }
    with new_folder(folder) as draft:
        (draft / FILE).write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
        for name, arrays in files.items():
            np.savez(draft / f"{name}.npz", allow_pickle=False, **arrays)


def load_classifier(
    path: str | PathLike[str],
    *,
    encoder: EncoderFunction | Sequence[EncoderFunction] | None = None,
    device: str = "auto",
    cluster: Any = None,
    progress: Progress = silent,
) -> Classifier:
    """Load what `Project.export` wrote. `encoder` supplies any function that it was made with."""
    runtime = Runtime(device, cluster, progress)
    return load(Path(path), runtime, encoder_list(encoder) or ())


def load(
    folder: Path, runtime: Runtime, functions: Sequence[Callable[..., Any]] = ()
) -> Classifier:
    def arrays(name: str) -> Arrays:
        with (
            _files(folder) as files,
            np.load(BytesIO((files / f"{name}.npz").read_bytes())) as file,
        ):
            return dict(file)

    if not is_classifier(folder):
        raise AnyshotError(f"{folder} is not an exported classifier: it has no {FILE}.")
    try:
        with _files(folder) as files:
            text = (files / FILE).read_bytes()
        if _Format.model_validate_json(text).format > FORMAT:
            raise AnyshotError("a newer Anyshot wrote it")
        manifest = _Manifest.model_validate_json(text)
        runtime.supply(functions, manifest.encoders)
        return Classifier(
            classes=manifest.classes,
            seen=np.array(manifest.seen),
            candidates=np.array(manifest.candidates),
            predictor=load_predictor(arrays("predictor")),
            inputs=manifest.inputs,
            scorers={
                k: SCORERS[kind](arrays(f"scorer{k}")) for k, kind in manifest.scorers.items()
            },
            encoders=[
                (runtime.encoder(spec), arrays(f"encoder{k}") or None)
                for k, spec in enumerate(manifest.encoders)
            ],
            columns=manifest.columns,
            runtime=runtime,
        )
    except (ValueError, KeyError, TypeError, OSError, *ARCHIVE_ERRORS) as error:
        cause = str(error).partition("\n")[0]
        raise AnyshotError(f"Cannot load the classifier in {folder}: {cause}.") from error
