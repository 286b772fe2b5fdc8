"""A table of texts, images or vectors as samples, by the same rules whole or in parts."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import listed, option, quoted
from anyshot.numerics.arrays import FloatArray
from anyshot.progress import Progress
from anyshot.sources.cache import Cache
from anyshot.sources.fingerprints import row_fingerprints, text_fingerprints
from anyshot.sources.images.paths import ImagePlaces, MemoryImages, holds_bytes, scan_rows
from anyshot.sources.labels import given_labels
from anyshot.sources.roles import columns_note, infer_columns
from anyshot.sources.samples import Columns, Skipped, Source, SourceOptions, sample_frame
from anyshot.sources.tables.cells import as_numbers, as_text, as_type, check_ids, common_type
from anyshot.sources.tables.label_cells import label_cells, one_hot_labels, with_blank_truths
from anyshot.sources.tables.number_forms import ANY_FORM, Forms, fitting, typed
from anyshot.sources.tables.table import HEAD_ROWS, Table

_NO_CACHE = Cache(None)


@dataclass
class TableSamples:
    """Iterating gives a source for each part of a table, with the count of all its rows."""

    tables: Callable[[], Iterable[Table]]
    options: SourceOptions
    places: ImagePlaces
    progress: Progress
    cache: Cache = _NO_CACHE
    """For a table in one part, until it changes."""
    image_cache: Cache = _NO_CACHE
    rows: int = 0

    def __iter__(self) -> Iterator[tuple[Source, int]]:
        whole = self._survey()
        start = usable = 0
        for table in whole or self.tables():
            if not whole:
                cells = [as_type(table.frame, name, kind) for name, kind in self._schema.items()]
                table = replace(table, frame=pl.DataFrame(cells))
            if not table.frame.height:
                continue
            part = self._samples(table, start)
            start += table.frame.height
            usable += table.frame.height - len(part.skipped)
            if start == self.rows and not usable:
                hint = f" Name the images' folder with {option('image_folder')}."
                raise AnyshotError(
                    f"No row of {table.name} can be used. {quoted(part.skipped[0].id)} is skipped "
                    f"because {part.skipped[0].reason}." + hint * (part.kind == "images")
                )
            yield part, self.rows

    def _survey(self) -> list[Table]:
        """Settle all that spans the parts, before any work. Gives the table if it is one part."""
        types: dict[str, set[pl.DataType]] = defaultdict(set)
        forms: dict[str, Forms] = defaultdict(lambda: ANY_FORM)
        hashes, whole, self.rows = [], [], 0
        for number, table in enumerate(self.tables()):
            whole = [] if number else [table]
            if not number:
                if table.frame.is_empty():
                    raise AnyshotError(f"{table.name} has a header but no samples.")
                self._head = table.head(HEAD_ROWS)
                self.columns = found = infer_columns(self._head, self.options, self.places)
                roles = {found.id, found.label, found.truth, found.image, *found.texts}
                roles |= {*found.lists, *found.numbers}
            else:
                self.progress("Checking the table", self.rows, self.rows + table.frame.height)
            self.rows += table.frame.height
            for column in table.frame:
                types[column.name] |= {column.dtype} if column.count() else set()
                if table.from_text and column.name not in roles:
                    forms[column.name] = fitting(column, forms[column.name])
            if (ids := self._ids(table)) is not None:
                hashes.append(ids.drop_nulls().hash().to_numpy())
        self._schema = {name: common_type(kinds) for name, kinds in types.items()}
        self._forms = dict(forms)
        ordered = np.sort(np.concatenate(hashes)) if hashes else np.empty(0, np.uint64)
        repeated = pl.Series(ordered[1:][ordered[1:] == ordered[:-1]]).implode()
        has_ids = self.columns.id not in (None, self.columns.image)
        # Rows may share an image, and are then numbered.
        self._numbered = not has_ids and (not hashes or repeated.list.len().item() > 0)
        if has_ids and (repeated.list.len().item() or len(ordered) < self.rows):
            wrong = pl.col("id").is_null() | pl.col("id").hash().is_in(repeated)
            found_in = (pl.DataFrame({"id": self._ids(t), "row": t.rows}) for t in self.tables())
            suspects = pl.concat(part.filter(wrong) for part in found_in)
            check_ids(suspects["id"], replace(self._head, rows=suspects["row"]).place)
        return whole

    def _ids(self, table: Table) -> pl.Series | None:
        """The id column, or else the images' paths."""
        name = self.columns.id or self.columns.image
        if name is None or holds_bytes(self._head.frame[name]):
            return None
        ids = as_text(as_type(table.frame, name, None))
        if name != self.columns.image:
            return ids
        return (
            ids.str.replace_all("\\", "/", literal=True).str.normalize("NFC").str.strip_prefix("./")
        )

    @cached_property
    def _image_folder(self) -> Path | None:
        cells = self._head.frame[str(self.columns.image)]
        return None if holds_bytes(cells) else self.places.folder(as_text(cells))

    def _samples(self, table: Table, start: int) -> Source:
        found, options, cache = self.columns, self.options, self.cache
        texts = images = None
        if found.texts:
            texts = cache.frame(f"texts {found.texts}", partial(_texts, table, found)).to_series()
        if found.image:
            cells = table.frame[found.image]
            cells = cells if holds_bytes(cells) else as_text(cells)
            images = self.places.images(cells, self._image_folder)
        features = self._features(table, start)

        compute: Callable[[], pl.DataFrame]
        if features:
            compute = partial(row_fingerprints, features, table.place, self.progress)
            scan = cache.frame(f"fingerprints {found}", compute).with_columns(problem=None)
            # Beside vectors, images are only for show, and need not be there.
            if images and not any(map(images.store.stamp, images.names[:100])):
                images = None
        elif images is not None:
            in_table = isinstance(images, MemoryImages)
            scan = scan_rows(images, cache if in_table else self.image_cache, self.progress)
        else:
            assert texts is not None
            compute = partial(text_fingerprints, texts.fill_null(""))
            problem = pl.when(texts.is_null()).then(pl.lit("the text is empty"))
            scan = cache.frame(f"fingerprints {found}", compute).with_columns(problem=problem)

        label = found.label if options.use_labels else None
        labels = None
        notes: list[str] = []
        if found.classes:
            labels = one_hot_labels(table, found.classes, options.multilabel)
        if label:
            cells, notes = label_cells(table, label, options)
            labels, more = given_labels(
                replace(table, frame=table.frame.with_columns(cells)), label
            )
            notes += more
        truth = None
        if found.truth and not options.every_row:
            truth, more = label_cells(table, found.truth, options)
            notes += [note for note in more if note not in notes]
            if options.multilabel:
                truth, more = with_blank_truths(truth)
                notes += more
        ids = (pl.int_range(table.frame.height, eager=True) + start).cast(pl.String)
        # A row with no path is skipped, but needs an id to be listed under.
        ids = ids if self._numbered or (own := self._ids(table)) is None else own.fill_null(ids)
        usable = scan["problem"].is_null()
        samples = sample_frame(scan["fingerprint"].set(~usable, None), ids, labels, truth, texts)
        problems = samples.select("id", scan["problem"]).drop_nulls()
        declared = table.frame.schema[label] if label else None
        # The other columns are numbers where they can be, so that an export can be summed.
        others = table.frame.drop(*found.lists, *found.numbers)
        source = Source(
            kind=found.kind,
            samples=samples,
            columns=pl.DataFrame(
                [typed(c, self._forms.get(c.name, ())) for c in others if not holds_bytes(c)]
            ),
            numbered=self._numbered,
            classes=tuple(declared.categories) if isinstance(declared, pl.Enum) else found.classes,
            images=images,
            features=features,
            chosen=found,
            skipped=tuple(Skipped(*row) for row in problems.rows()),
            notes=(*table.notes, *self._choices(), *notes),
        )
        if options.every_row or usable.all():
            return source
        return source.take(usable.arg_true().to_numpy())

    def _choices(self) -> list[str]:
        """With a single column beside the ids, as a list from Python has, there were none."""
        found, head = self.columns, self._head.frame.head(200)
        if self.options.every_row or head.width <= 1 + (found.id not in (None, found.image)):
            return []
        notes = [columns_note(found, self.options.use_labels)]
        others = head.drop(*found.texts, *found.numbers, *found.lists)
        left = [c for c in others.columns if c not in (found.id, found.label, *found.classes)]
        if found.kind == "images" and self._image_folder:
            notes.append(f"The images are in {quoted(self._image_folder.name)}.")
        elif found.numbers and left:
            notes.append(f"The vectors leave out {listed(left)}.")
        for column in others:
            codes = column.dtype == pl.String and column.str.contains(r"^\p{L}\S*[0-9]$").all()
            if self._numbered and codes and column.count() == column.n_unique() == len(column) > 2:
                hint = f"To use {quoted(column.name)} instead, give {option('id_column')}."
                return [*notes, f"Ids are row numbers. {hint}"]
        return notes

    def _features(self, table: Table, start: int) -> dict[str, FloatArray]:
        found = self.columns
        if not found.numbers:
            return {n: self.cache.array(f"list {n}", partial(_list, table, n)) for n in found.lists}
        # In a later part, the first rows help to settle whether a comma is a decimal mark.
        parts = [table.frame, self._head.frame.head(200 if start else 0)]
        cells = pl.concat((part[list(found.numbers)] for part in parts), how="vertical_relaxed")
        numbers = partial(_numbers, replace(table, frame=cells))
        return {"features": self.cache.array(f"numbers {found.numbers}", numbers)}


def _texts(table: Table, columns: Columns) -> pl.DataFrame:
    joined = pl.concat_str(map(table.text, columns.texts), separator="\n", ignore_nulls=True)
    return pl.select(joined.str.normalize("NFC").replace("", None))


def _numbers(table: Table) -> FloatArray:
    values = as_numbers(table.frame, table.place)[: len(table.rows)]
    if np.isnan(values).any():
        row, column = np.argwhere(np.isnan(values))[0]
        raise AnyshotError(
            f"{table.place(int(row))}: the column {quoted(table.frame.columns[column])} has no "
            "number. Fill it in or remove the row."
        )
    with np.errstate(over="ignore"):
        return values.astype(np.float32)


def _list(table: Table, name: str) -> FloatArray:
    cells = table.frame[name]
    if cells.dtype == pl.String:
        cells = cells.str.extract_all(r"[^\s,\[\]]+")
    cells = cells.cast(pl.List(pl.Float32), strict=False)
    lengths = cells.list.len().fill_null(0)
    usual = lengths.filter(lengths > 0).mode().max()
    if len(wrong := lengths.ne_missing(usual).arg_true()):
        raise AnyshotError(
            f"{table.place(wrong[0])}: {quoted(name)} has {lengths[wrong[0]]} numbers. "
            f"Every row needs as many as the others ({usual or 'at least 1'!s})."
        )
    return cells.list.to_array(lengths[0]).to_numpy()
