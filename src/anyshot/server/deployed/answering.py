"""From the texts or image files of some requests to their rows of the table of predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from typing import Any

import polars as pl
from PIL import Image

from anyshot.classifier.classifier import Classifier
from anyshot.encoders.kinds import KINDS
from anyshot.errors import AnyshotError
from anyshot.sources.fingerprints import fingerprint
from anyshot.sources.images.decoding import decode
from anyshot.sources.samples import Skipped, Source, sample_frame
from anyshot.sources.tables.cells import as_text

_ONLY_FOR_TABLES = ("id", "labelled_by")


class Answerer:
    """Making one loads the models and tries them, so that a fault shows before any request."""

    def __init__(self, classifier: Classifier, choices: Mapping[str, Any]) -> None:
        self.info = classifier.info()
        if self.info.reads == "vectors":
            raise AnyshotError(
                "Only a classifier of texts or images can be served, and this one reads features. "
                "Give it those as a file or an array, with `predict`."
            )
        labeller = classifier.labeller(**choices)
        self._labeller = replace(labeller, options=replace(labeller.options, keys=False))
        self._source = _of_texts if self.info.reads == "texts" else _of_images
        example = KINDS[classifier.encoders[0][0].kind].example()
        if isinstance(example, Image.Image):
            example.save(file := BytesIO(), "PNG")
            example = file.getvalue()
        # The cascade may answer the example alone, and leave the dearer models unloaded.
        classifier.labeller(full=True, precision=0).label(self._source([example]))
        self.columns = self.table([example]).schema

    def table(self, samples: Sequence[Any]) -> pl.DataFrame:
        """A row for each sample. Where one cannot be read, `error` says why."""
        result = self._labeller.label(self._source(samples))
        reasons = {skipped.id: skipped.reason for skipped in result.skipped}
        errors = pl.Series("error", [reasons.get(id) for id in result.table["id"]], pl.String)
        own = (column for column in result.table if column.name not in _ONLY_FOR_TABLES)
        return pl.DataFrame([*own, errors])


def _of_texts(given: Sequence[str]) -> Source:
    texts = as_text(pl.Series(given, dtype=pl.String)).str.normalize("NFC")
    # For a few texts, Python is quicker than a series of operations on columns.
    hashes = [text and fingerprint(text.encode()) for text in texts.to_list()]
    blank = tuple(Skipped(str(row), "the text is empty") for row, h in enumerate(hashes) if not h)
    samples = sample_frame(pl.Series(hashes, dtype=pl.String), texts=texts)
    return Source("texts", samples, pl.DataFrame(), skipped=blank)


def _of_images(files: Sequence[bytes]) -> Source:
    fingerprints = pl.Series([fingerprint(file) for file in files])
    return Source("images", sample_frame(fingerprints), pl.DataFrame(), images=_SentImages(files))


@dataclass(frozen=True)
class _SentImages:
    """`Images` that have no path, so that a request cannot lead to a file of the server's."""

    files: Sequence[bytes]

    def load(self, row: int, size: int | None = None, expected: str | None = None) -> Image.Image:
        return decode(self.files[row], size)

    def take(self, rows: Sequence[int]) -> "_SentImages":
        return _SentImages([self.files[row] for row in rows])
