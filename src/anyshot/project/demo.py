"""A project to try Anyshot on: the handwritten digits that ship with scikit-learn, set askew.

They are the test set of "Optical Recognition of Handwritten Digits" (Alpaydin and Kaynak, 1998).
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from anyshot.encoders.runtime import Runtime
from anyshot.project import creation
from anyshot.project.edits.options import Options
from anyshot.project.workspace import Workspace
from anyshot.sources.samples import AttributeTable, SourceOptions

NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
UNSEEN = (0, 7)
"""The digits that have no shots, and are known only by their attributes."""
SEGMENTS = {
    "top bar": "02356789",
    "upper left stroke": "045689",
    "upper right stroke": "01234789",
    "middle bar": "2345689",
    "lower left stroke": "0268",
    "lower right stroke": "013456789",
    "bottom bar": "0235689",
}
"""The digits in which each segment of a seven-segment display is lit."""
SHOTS_A_CLASS = 3
SIDE = 32
MARGIN = 1
MOST_DEGREES = 20


def open_demo(folder: Path, options: Options, runtime: Runtime) -> Workspace:
    if creation.is_project(folder):
        return creation.resume(folder, None, SourceOptions(), options, runtime)
    from sklearn.datasets import load_digits

    digits = load_digits()
    ink = (255 - digits.images * 255 / digits.images.max()).astype(np.uint8)
    random = np.random.default_rng(0)
    images = [_askew(dots, *random.uniform(-1, 1, 3)) for dots in ink]
    truth = {str(row): NAMES[digit] for row, digit in enumerate(digits.target)}
    seen = [digit for digit in range(len(NAMES)) if digit not in UNSEEN]
    shots = [
        random.permutation(np.flatnonzero(digits.target == digit))[:SHOTS_A_CLASS] for digit in seen
    ]
    lit = [[str(digit) in shown for shown in SEGMENTS.values()] for digit in range(len(NAMES))]
    options = replace(
        options,
        classes=NAMES,
        labels={str(row): truth[str(row)] for row in np.concatenate(shots)},
        truth=truth,
        attributes=AttributeTable(NAMES, tuple(SEGMENTS), np.array(lit, dtype=float)),
        encoders=["pixels", "hog", "colour"],
    )
    return creation.create(images, folder, SourceOptions(), options, runtime)


def _askew(dots: NDArray[np.uint8], turn: float, right: float, down: float) -> Image.Image:
    """Upright and centred, the digits are so easy that they would leave no errors to diagnose."""
    smooth = Image.Resampling.BICUBIC
    image = ImageOps.expand(Image.fromarray(dots).resize((SIDE, SIDE), smooth), MARGIN, fill=255)
    shift = round(right * MARGIN), round(down * MARGIN)
    return image.rotate(turn * MOST_DEGREES, smooth, translate=shift, fillcolor=255)
