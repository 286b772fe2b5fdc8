"""The attribute files of AwA, CUB and the xlsa17 benchmark, as published."""

from pathlib import Path

import numpy as np

from anyshot.errors import AnyshotError
from anyshot.numerics.arrays import FloatArray
from anyshot.sources.classes.attribute_values import attribute_table
from anyshot.sources.classes.lists import read_names
from anyshot.sources.matlab import read_matlab
from anyshot.sources.samples import AttributeTable
from anyshot.sources.tables.text_files import TextFile

XLSA_SPLITS = "att_splits.mat"
XLSA_FEATURES = "res101.mat"

_CUB_MATRIX = "class_attribute_labels_continuous.txt"
_MATRICES = ("predicate-matrix-continuous.txt", "predicate-matrix-binary.txt", _CUB_MATRIX)


def is_published(path: Path) -> bool:
    return path.is_dir() or path.name in _MATRICES or path.suffix.lower() == ".mat"


def read_published(path: Path) -> AttributeTable:
    """The attributes in a published folder, or in the matrix file of one."""
    if path.is_dir():
        places = [path, path / "attributes", path / "CUB_200_2011" / "attributes"]
        found = _first(places, *_MATRICES, XLSA_SPLITS)
        if found is None:
            raise AnyshotError(
                f"{path} is not an AwA, CUB or xlsa17 folder: it has no {_MATRICES[0]}, "
                f"{_CUB_MATRIX} or {XLSA_SPLITS}. For a table, name the file."
            )
        path = found
    if path.suffix.lower() == ".mat":
        return _read_splits(path.with_name(XLSA_SPLITS) if path.name == XLSA_FEATURES else path)

    try:
        values = np.loadtxt([*TextFile(path)], ndmin=2)
    except ValueError as error:
        raise AnyshotError(f"{path.name} is not a matrix of numbers: {error}") from None
    # CUB keeps its classes one folder above the matrix, and its attribute names two above.
    places = list(path.absolute().parents)[: 3 if path.name == _CUB_MATRIX else 1]
    classes = read_names(_first(places, "classes.txt") or path.with_name("classes.txt"))
    names = _attribute_names(places)
    return attribute_table(classes, names, _with_unknowns(values), path.name)


def _read_splits(path: Path) -> AttributeTable:
    variables = read_matlab(path, ("original_att", "att", "allclasses_names"))
    # `att` is `original_att` with each class scaled to unit length, unknown values and all.
    values = variables.get("original_att", variables.get("att"))
    if values is None or values.ndim != 2 or values.dtype.kind not in "fiub":
        raise AnyshotError(f'{path.name} has no matrix "att", so it is not an xlsa17 split file.')
    numbers = np.arange(1, values.shape[1] + 1)
    classes = [str(name).strip() for name in variables.get("allclasses_names", numbers)]
    names = _attribute_names([path.parent])
    return attribute_table(classes, names, _with_unknowns(values.T), path.name)


def _attribute_names(folders: list[Path]) -> list[str] | None:
    path = _first(folders, "predicates.txt", "attributes.txt")
    return None if path is None else read_names(path)


def _with_unknowns(values: FloatArray) -> FloatArray:
    """AwA marks what is unknown with -1, on a scale that has no other negative value."""
    negative = values < 0
    return np.where(negative, np.nan, values) if (values[negative] == -1).all() else values


def _first(folders: list[Path], *names: str) -> Path | None:
    paths = (folder / name for folder in folders for name in names)
    return next((path for path in paths if path.is_file()), None)
