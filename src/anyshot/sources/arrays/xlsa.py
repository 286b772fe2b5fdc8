"""A folder of the xlsa17 benchmark (Xian et al. 2018) as samples."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anyshot.errors import AnyshotError
from anyshot.numerics.arrays import Arrays, IntArray
from anyshot.progress import Progress
from anyshot.sources.arrays.features import from_arrays
from anyshot.sources.cache import Cache
from anyshot.sources.classes.published import XLSA_FEATURES, XLSA_SPLITS, read_published
from anyshot.sources.matlab import read_matlab
from anyshot.sources.samples import Source


def read_xlsa(folder: Path, cache_folder: Path | None, progress: Progress) -> Source:
    """The samples of `trainval_loc` are shots, and the others have ground truth.

    `train_loc` and `val_loc` are not used: in several sets they hold the test samples too.
    """
    features_file, splits_file = folder / XLSA_FEATURES, folder / XLSA_SPLITS
    kept = Cache(cache_folder, features_file, splits_file)
    variables = cache(partial(read_matlab, features_file, ("features", "labels")))
    features = kept.array(
        "features",
        lambda: _variable(variables(), "features", XLSA_FEATURES).T.astype(np.float32, order="C"),
    )
    numbers = kept.array("labels", lambda: _variable(variables(), "labels", XLSA_FEATURES))

    attributes = read_published(splits_file)
    classes = _from_one(numbers, len(attributes.classes), f'{XLSA_FEATURES}: "labels"')
    trainval = _variable(read_matlab(splits_file, ["trainval_loc"]), "trainval_loc", XLSA_SPLITS)
    is_shot = np.zeros(len(classes), dtype=bool)
    is_shot[_from_one(trainval, len(classes), f'{XLSA_SPLITS}: "trainval_loc"')] = True
    arrays = {
        "features/res101": features,
        "classes": np.array(attributes.classes),
        "labels": np.where(is_shot, classes, -1),
        "truth": np.where(is_shot, -1, classes),
    }
    note = "The trainval split gives the shots; the test splits give ground truth."
    source = from_arrays(arrays, XLSA_FEATURES, kept, progress)
    return replace(source, attributes=attributes, notes=(note,))


def _variable(variables: Arrays, name: str, origin: str) -> NDArray[Any]:
    if name not in variables or variables[name].dtype.kind not in "fiu":
        raise AnyshotError(f'{origin} has no numbers named "{name}".')
    return variables[name]


def _from_one(numbers: NDArray[Any], count: int, origin: str) -> IntArray:
    """MATLAB's positions among `count` things, counted from 0 instead."""
    if not np.isin(numbers, np.arange(1, count + 1)).all():
        raise AnyshotError(
            f"{origin} must hold whole numbers from 1 to {count:,}. "
            f"Are {XLSA_FEATURES} and {XLSA_SPLITS} from the same data set?"
        )
    return numbers.ravel().astype(np.int64) - 1
