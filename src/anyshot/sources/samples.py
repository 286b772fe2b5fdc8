"""What reading a source gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Protocol

import numpy as np
import polars as pl
from PIL import Image

from anyshot.errors import AnyshotError
from anyshot.numerics.arrays import FloatArray, IntArray

SampleKind = Literal["images", "texts", "vectors"]
Names = str | int | Sequence[str | int] | None


class Images(Protocol):
    """The images of a source, by row. Safe to use from many threads, and to send to a worker."""

    def load(self, row: int, size: int | None = None, expected: str | None = None) -> Image.Image:
        """The image as upright 8-bit RGB; raises `AnyshotError` if it cannot be read.

        With `size`, a large image may come smaller, but no side shrinks below `size`. With the
        fingerprint that is `expected`, an image that has changed since cannot be read.
        """

    def take(self, rows: Sequence[int]) -> "Images":
        """These rows' images, numbered from 0."""


@dataclass(frozen=True)
class Columns:
    """What the columns of a table are for."""

    texts: tuple[str, ...] = ()
    id: str | None = None
    label: str | None = None
    truth: str | None = None
    image: str | None = None
    lists: tuple[str, ...] = ()
    """Columns that hold a vector in each cell."""
    numbers: tuple[str, ...] = ()
    """Columns that together are one vector."""
    classes: tuple[str, ...] = ()
    """In place of `label`, columns that are a class each."""
    sheet: str | None = None

    @property
    def kind(self) -> SampleKind:
        return "vectors" if self.lists or self.numbers else "images" if self.image else "texts"


@dataclass(frozen=True)
class TableFile:
    """One file in a folder of tables."""

    file: str
    name: str
    """Of its batch."""
    prefixed: bool = False
    """Whether its samples' ids begin with that name."""


@dataclass(frozen=True)
class SourceOptions:
    """How to read a source. What is left at its default is inferred; see `anyshot.create`."""

    text_columns: tuple[str, ...] = ()
    label_column: str | None = None
    id_column: str | None = None
    use_labels: bool = True
    """Whether class folders and a label column give labels. If not, they are only columns."""
    multilabel: bool = False
    """Whether a label may hold any number of classes. It is then the text of a `LabelSet`."""
    group_column: str | None = None
    image_column: str | None = None
    image_folder: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    skip_rows: int | None = None
    no_label: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    """Names that are known to be classes, even if they look like "NA"."""
    usual: Columns = Columns()
    """Those of an earlier table, to take again if this one has them. It must have `numbers`."""
    tables: tuple[TableFile, ...] | None = None
    """An earlier reading's `Source.tables`, which keep their order and ids."""
    every_row: bool = False
    """Whether a table's skipped rows keep their place among the samples, with no fingerprint."""
    format_1: bool = False
    """Whether labels are cells and subfolders just as they are, as in a project of format 1."""

    @classmethod
    def of(cls, text_column: Names = (), no_label: Names = (), **others: Any) -> "SourceOptions":
        """From the keywords of `anyshot.create`."""
        if others.get("image_folder"):
            others["image_folder"] = str(others["image_folder"])
        if min(others.get("header_row") or 0, others.get("skip_rows") or 0) < 0:
            raise AnyshotError("Rows are counted from 1, and cannot be negative.")
        return cls(_names(text_column), no_label=_names(no_label), **others)

    def named(self) -> list[str]:
        """The columns that the table is expected to have."""
        given = (self.label_column, self.id_column, self.group_column, self.image_column)
        return [*filter(None, (*self.text_columns, *given, *self.usual.texts, self.usual.image))]


def _names(names: Names) -> tuple[str, ...]:
    return (str(names),) if isinstance(names, str | int) else tuple(map(str, names or ()))


@dataclass(frozen=True)
class Skipped:
    """A file or row that did not become a sample."""

    id: str
    reason: str


@dataclass(frozen=True)
class AttributeTable:
    """(n_classes, n_attributes) values on the file's own scale, NaN where unknown."""

    classes: tuple[str, ...]
    names: tuple[str, ...]
    values: FloatArray
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class ClassList:
    """Class names, and the descriptions of those that have one."""

    names: tuple[str, ...]
    descriptions: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Source:
    """The samples of a source, in a repeatable order, and what it says about their classes."""

    kind: SampleKind
    """What encoders read. A feature file is "vectors", even with images or texts to show."""
    samples: pl.DataFrame
    """String columns: id (unique), fingerprint (of the content), label, truth, text (or null)."""
    columns: pl.DataFrame
    """The source's own columns, or folder levels and EXIF time, for filters and exports.

    It has a row for each sample, unless it has no columns.
    """
    numbered: bool = False
    """Whether ids are row numbers, which say nothing about a sample once rows move."""
    classes: tuple[str, ...] = ()
    """Every class that the source declares, those without shots included, in its own order."""
    images: Images | None = None
    features: Mapping[str, FloatArray] = field(default_factory=dict)
    """(n_samples, dims) for each learner that the source brings itself."""
    name_scores: FloatArray | None = None
    """(n_samples, len(classes)) similarity to each class name."""
    attributes: AttributeTable | None = None
    chosen: Columns = Columns()
    """What was read of a table, so that a later one can be read alike."""
    group_column: str | None = None
    """The one of `columns` that gives `groups`."""
    batches: pl.DataFrame | None = None
    """If the samples came in batches, each one's `batch` and the `id` that it had there."""
    batch_column: str | None = None
    """The one of `columns` that shows the batch."""
    tables: tuple[TableFile, ...] = ()
    """Of a folder of tables, every file that was ever read, in that order."""
    skipped: tuple[Skipped, ...] = ()
    notes: tuple[str, ...] = ()
    """What was inferred, as sentences for the user."""

    def __len__(self) -> int:
        return self.samples.height

    @cached_property
    def groups(self) -> IntArray | None:
        """(n_samples,) numbers from 0, equal for related samples; None with no group column.

        A sample whose cell is blank is a group of its own.
        """
        if self.group_column is None:
            return None
        names = self.columns[self.group_column].cast(pl.String).str.strip_chars().replace("", None)
        row = pl.int_range(pl.len())
        first = pl.when(pl.col("name").is_null()).then("row").otherwise(pl.min("row").over("name"))
        ranks = names.to_frame("name").with_columns(row=row).select(first.rank("dense"))
        return ranks.to_series().to_numpy().astype(np.int64) - 1

    def take(self, rows: Sequence[int] | IntArray) -> "Source":
        """The same source with only these rows, in this order."""
        index = np.asarray(rows, dtype=np.int64)
        return replace(
            self,
            samples=self.samples[index],
            columns=self.columns[index] if self.columns.width else self.columns,
            batches=None if self.batches is None else self.batches[index],
            images=None if self.images is None else self.images.take(index.tolist()),
            features={name: values[index] for name, values in self.features.items()},
            name_scores=None if self.name_scores is None else self.name_scores[index],
        )


def sample_frame(
    fingerprints: pl.Series,
    ids: pl.Series | None = None,
    labels: pl.Series | None = None,
    truth: pl.Series | None = None,
    texts: pl.Series | None = None,
) -> pl.DataFrame:
    """`Source.samples` from the columns that a source has. Ids default to row numbers."""
    count = len(fingerprints)
    columns = {
        "id": pl.int_range(count, eager=True) if ids is None else ids,
        "fingerprint": fingerprints,
        "label": labels,
        "truth": truth,
        "text": texts,
    }
    blank = pl.repeat(None, count, dtype=pl.String, eager=True)
    frame = pl.DataFrame({name: blank if col is None else col for name, col in columns.items()})
    return frame.cast(pl.String)
