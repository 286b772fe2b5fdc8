"""The variables of a MATLAB file, v5 or v7.3."""

import math
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anyshot.errors import AnyshotError
from anyshot.sources.limits import check_expansion


def read_matlab(path: Path, names: Collection[str]) -> dict[str, NDArray[Any]]:
    """Those of the named variables that the file has. A cell array of text becomes a flat list."""
    from scipy.io.matlab import MatReadError, loadmat, matfile_version, whosmat

    with path.open("rb") as stream:
        try:
            if matfile_version(stream)[0] == 2:
                return _read_hdf5(path, names)
            shapes = [shape for name, shape, _ in whosmat(stream) if name in names]
            check_expansion(8 * sum(map(math.prod, shapes)), path)
            variables = loadmat(stream, variable_names=list(names))
            return {name: _flat_text(variables[name]) for name in names if name in variables}
        except AnyshotError:
            raise
        except (MatReadError, OSError, ValueError, TypeError, IndexError, zlib.error):
            raise AnyshotError(f"{path.name} is damaged, or not a MATLAB file.") from None


def _flat_text(array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype != object:
        return array
    return np.array(["".join(np.ravel(cell)) for cell in array.ravel()])


def _read_hdf5(path: Path, names: Collection[str]) -> dict[str, NDArray[Any]]:
    import h5py

    variables = {}
    with h5py.File(path, "r") as file:
        for name in names:
            # Links and external storage would read other files than the one that was given.
            if not isinstance(file.get(name, getlink=True), h5py.HardLink):
                continue
            dataset = file[name]
            if not isinstance(dataset, h5py.Dataset) or dataset.external or dataset.is_virtual:
                raise ValueError(name)
            check_expansion(dataset.nbytes, path)
            # MATLAB stores its axes in reverse, and text as references to UTF-16 code units.
            array = dataset[()].T
            if array.dtype == object:
                cells = (file[reference][()].ravel() for reference in array.ravel())
                array = np.array(["".join(map(chr, cell)) for cell in cells])
            variables[name] = array
    return variables
