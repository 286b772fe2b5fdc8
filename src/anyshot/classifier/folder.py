"""A classifier as a folder, or a zip of one: JSON and plain arrays, so loading runs no code."""

import json
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from os import PathLike
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from anyshot.cache.folders import new_folder
from anyshot.classifier.classifier import Classifier
from anyshot.classifier.migrations import MIGRATIONS, Files
from anyshot.classifier.schema import FORMAT, Manifest
from anyshot.classifier.stored import MANIFEST, faults_of, from_stored, to_stored
from anyshot.encoders.extras import require
from anyshot.encoders.runtime import Runtime, encoder_list
from anyshot.encoders.spec import EncoderFunction
from anyshot.errors import AnyshotError, AnyshotWarning
from anyshot.messages import listed
from anyshot.progress import Progress, silent
from anyshot.sources.file_trees import ARCHIVE_ERRORS, open_archive
from anyshot.sources.limits import check_archive, check_expansion

_ARRAY_FILE = re.compile(
    r"(predictor|(cascade_)?test_set|familiarity\d*|(scorer|encoder|student)\d+)\.npz"
)
_DAMAGE = (ValueError, SyntaxError, TokenError, MemoryError, *ARCHIVE_ERRORS)


def load_classifier(
    path: str | PathLike[str],
    *,
    encoder: EncoderFunction | Sequence[EncoderFunction] | None = None,
    device: str = "auto",
    cluster: Any = None,
    progress: Progress = silent,
) -> Classifier:
    """Load what `Project.export` wrote. `encoder` supplies any function that it was made with."""
    return load(Path(path), Runtime(device, cluster, progress), encoder_list(encoder) or ())


def is_classifier(folder: Path) -> bool:
    """Whether this is a classifier's folder, or a zip of one as the page gives it."""
    with _opened(folder) as root:
        return (root / MANIFEST).is_file()


def save(classifier: Classifier, folder: Path, onnx: bool = False) -> None:
    """With `onnx`, each pretrained encoder goes into the folder as a graph."""
    with new_folder(folder) as draft:
        manifest, files = to_stored(_converted(classifier, draft) if onnx else classifier)
        # What would not load is refused here, and not on the day that it is deployed.
        from_stored(manifest, files, Runtime())
        (draft / MANIFEST).write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
        for name, arrays in files.items():
            np.savez(draft / f"{name}.npz", allow_pickle=False, **arrays)


def _converted(classifier: Classifier, folder: Path) -> Classifier:
    encoders = list(classifier.encoders)
    if functions := [spec.name for spec, _ in encoders if spec.backend == "function"]:
        raise AnyshotError(
            f"A Python function cannot be converted to ONNX: {listed(functions)}."
            "\nSwitch its learners off, or export an ordinary classifier."
        )
    if not any(spec.extra for spec, _ in encoders):
        note = "The classifier uses no pretrained model, so it holds no ONNX graph and needs none."
        warnings.warn(note, AnyshotWarning, stacklevel=1)
    for place, (spec, state) in enumerate(encoders):
        if spec.extra:
            require("models", "An ONNX export", also=("onnxscript", "onnxruntime"))
            from anyshot.encoders.onnx.writing import write_encoder

            progress = classifier.runtime.progress
            written = write_encoder(spec, state or {}, folder / f"encoder{place}", progress)
            encoders[place] = replace(written, name=f"encoder{place}"), None
    return replace(classifier, encoders=encoders)


def _located(classifier: Classifier, folder: Path) -> Classifier:
    """An ONNX encoder's place follows from its number, so a manifest cannot point elsewhere."""
    encoders = list(classifier.encoders)
    for place, (spec, state) in enumerate(encoders):
        if spec.backend == "onnx":
            if not folder.is_dir():
                raise AnyshotError("ONNX Runtime cannot read from a zip. Unpack it first")
            encoders[place] = replace(spec, name=str(folder.resolve() / f"encoder{place}")), state
    return replace(classifier, encoders=encoders)


def load(
    folder: Path, runtime: Runtime, functions: Sequence[Callable[..., Any]] = ()
) -> Classifier:
    if not is_classifier(folder):
        raise AnyshotError(f"{folder} is not an exported classifier: it has no {MANIFEST}.")
    try:
        with _opened(folder) as root:
            content = _read_manifest(root)
            files = _read_arrays(root, folder)
        while content["format"] < FORMAT:
            with faults_of(f"its content in format {content['format']}"):
                content, files = MIGRATIONS[content["format"]](content, files)
        with faults_of(MANIFEST):
            manifest = Manifest.model_validate(content)
        return _located(from_stored(manifest, files, runtime, functions), folder)
    except (AnyshotError, OSError, *ARCHIVE_ERRORS) as error:
        cause = str(error).rstrip(".")
        raise AnyshotError(f"Cannot load the classifier in {folder}: {cause}.") from error


@contextmanager
def _opened(folder: Path) -> Iterator[Path | zipfile.Path]:
    if not (folder.is_file() and zipfile.is_zipfile(folder)):
        yield folder
        return
    with open_archive(folder) as archive:
        names = (name for name in archive.namelist() if name.rpartition("/")[2] == MANIFEST)
        yield zipfile.Path(archive, next(names, "").removesuffix(MANIFEST))


def _read_manifest(root: Path | zipfile.Path) -> dict[str, Any]:
    try:
        content = json.loads((root / MANIFEST).read_bytes())
    except (ValueError, RecursionError) as error:
        raise AnyshotError(f"{MANIFEST} is not valid JSON: {error}") from error
    version = content.get("format") if isinstance(content, dict) else None
    if not isinstance(version, int) or version < 1:
        raise AnyshotError(f'{MANIFEST} has no "format" number')
    if version > FORMAT:
        raise AnyshotError(f"a newer Anyshot wrote it, in format {version}. Upgrade Anyshot")
    return dict(content)


def _read_arrays(root: Path | zipfile.Path, folder: Path) -> Files:
    """The limit on expansion holds for all the files together, through both layers of a zip."""
    names = [path.name for path in root.iterdir() if path.is_file()]
    names = list(filter(_ARRAY_FILE.fullmatch, names))
    # A folder's size is taken to be that of its largest file.
    on_disk = [folder / name for name in names] if folder.is_dir() else []
    packed = max(on_disk, key=lambda path: path.stat().st_size, default=folder)
    files, expanded = {}, 0
    for path in (root / name for name in names):
        try:
            with zipfile.ZipFile(BytesIO(path.read_bytes())) as archive:
                check_archive(archive, packed)
                expanded += sum(member.file_size for member in archive.infolist())
                check_expansion(expanded, packed)
                files[path.stem] = {
                    name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name))
                    for name in archive.namelist()
                }
        except AnyshotError:
            raise
        except _DAMAGE as error:
            raise AnyshotError(f"{path.name} is damaged") from error
    return files
