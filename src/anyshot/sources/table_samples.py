"""A table of texts, image paths or vectors as samples."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import quoted
from anyshot.numerics.arrays import FloatArray
from anyshot.progress import Progress, silent
from anyshot.sources.cache import Cache
from anyshot.sources.fingerprints import row_fingerprints, text_fingerprints
from anyshot.sources.images.decoding import IMAGE_SUFFIXES
from anyshot.sources.images.paths import FindImages, scan_rows, table_images
from anyshot.sources.labels import given_labels
from anyshot.sources.roles import Roles, infer_roles
from anyshot.sources.samples import Skipped, Source, SourceOptions, sample_frame
from anyshot.sources.tables.cells import as_numbers, as_text, check_ids, is_number
from anyshot.sources.tables.headers import is_known_header
from anyshot.sources.tables.number_forms import Forms, fitting, typed
from anyshot.sources.tables.parts import TableParts
from anyshot.sources.tables.table import Table, is_grid, parse_table, to_table


def read_sample_table(
    path: Path, options: SourceOptions, cache: Cache, image_cache: Cache, progress: Progress
) -> Source:
    """`cache` lasts until the table changes; `image_cache` outlives it."""
    parse = partial(parse_table, path)
    table = to_table(path, parse() if path.suffix == ".parquet" else cache.frame("cells", parse))
    images = partial(table_images, path)
    return table_samples(table, options, images, cache, image_cache, progress, is_grid(path))


def table_samples(
    table: Table,
    options: SourceOptions,
    find_images: FindImages,
    cache: Cache,
    image_cache: Cache,
    progress: Progress,
    all_text: bool = False,
) -> Source:
    """The samples of a whole table. With `all_text`, its numbers are still text, as in a CSV."""
    table, roles = _understood(table, options)
    source = _samples(find_images, table, roles, options, cache, image_cache, progress)
    if len(source.skipped) == table.frame.height:
        sample = f", at {quoted(table.text(roles.image)[0] or '')}," if roles.image else ""
        raise AnyshotError(
            f"No row of {table.name} can be used. The first{sample} is skipped because "
            f"{source.skipped[0].reason}."
        )
    forms = {c.name: fitting(table.frame[c.name]) for c in source.columns} if all_text else {}
    return _with_numbers(source, roles, forms)


def read_sample_parts(parts: TableParts, options: SourceOptions) -> Iterator[Source]:
    """A source for each part. The first decides what the columns are for."""
    start, no_cache, images = 0, Cache(None), partial(table_images, parts.path)
    for table in parts:
        if not start:
            table, roles = _understood(table, options)
            # Again on the first part, whose first row may have turned out to be no header.
            forms = {c.name: fitting(c, f) for c, f in zip(table.frame, parts.forms, strict=True)}
        table = replace(table, frame=pl.DataFrame(dict(zip(forms, table.frame, strict=True))))
        if table.frame.height:
            part = _samples(images, table, roles, options, no_cache, no_cache, silent, start)
            yield _with_numbers(part, roles, forms)
        start += table.frame.height


def _with_numbers(source: Source, roles: Roles, forms: Mapping[str, Forms]) -> Source:
    """The table's other columns as numbers where they are, so that an export can be summed."""
    texts = {roles.id, roles.label, roles.truth, roles.image, *roles.texts}
    columns = [c if c.name in texts else typed(c, forms.get(c.name, ())) for c in source.columns]
    return replace(source, columns=pl.DataFrame(columns))


def _understood(table: Table, options: SourceOptions) -> tuple[Table, Roles]:
    if not table.find(*options.text_columns) and _starts_with_sample(table):
        table = table.headless()
    if table.frame.is_empty():
        raise AnyshotError(f"{table.name} has a header but no samples.")
    return table, infer_roles(table, options)


def _samples(
    find_images: FindImages,
    table: Table,
    roles: Roles,
    options: SourceOptions,
    cache: Cache,
    image_cache: Cache,
    progress: Progress,
    start: int | None = None,
) -> Source:
    """`start` is the number of the first row, if the table is only a part of its file."""
    texts = (
        cache.frame(f"texts {roles.texts}", partial(_texts, table, roles.texts)).to_series()
        if roles.texts
        else None
    )
    paths = (
        table.text(roles.image).str.replace_all("\\", "/", literal=True) if roles.image else None
    )
    ids = _ids(table, roles, paths, start)
    features, images = _features(table, roles, cache), None
    if paths is not None:
        images = find_images(paths.fill_null("").to_list())

    compute: Callable[[], pl.DataFrame]
    if features:
        compute = partial(row_fingerprints, features, table.place, progress)
        found = cache.frame(f"fingerprints {roles}", compute).with_columns(problem=None)
        # Beside vectors, images are only for show, and need not be there.
        if images and not any(map(images.store.stamp, images.names[:100])):
            images = None
    elif images is not None:
        found = scan_rows(images, image_cache, progress)
    else:
        assert texts is not None
        compute = partial(text_fingerprints, texts.fill_null(""))
        problem = pl.when(texts.is_null()).then(pl.lit("the text is empty"))
        found = cache.frame(f"fingerprints {roles}", compute).with_columns(problem=problem)

    label = roles.label if options.use_labels else None
    labels, notes = given_labels(table, label) if label else (None, [])
    truth = table.text(roles.truth) if roles.truth else None
    usable = found["problem"].is_null()
    samples = sample_frame(found["fingerprint"].set(~usable, None), ids, labels, truth, texts)
    problems = samples.select("id", found["problem"]).drop_nulls()
    declared = table.frame.schema[label] if label else None
    # With a single column beside the ids, as a list from Python has, there was no choice to tell.
    chosen = [roles.note(options.use_labels)] if table.frame.width > 1 + bool(roles.id) else []
    if ids is None and (name := _likely_id(table, roles)):
        chosen.append(f"Ids are row numbers. To use {quoted(name)} instead, give --id-column.")
    source = Source(
        kind=roles.kind,
        samples=samples,
        columns=table.frame.drop(*roles.lists, *roles.numbers),
        numbered=ids is None,
        classes=tuple(declared.categories) if isinstance(declared, pl.Enum) else (),
        images=images,
        features=features,
        text_columns=tuple(roles.texts) if roles.kind == "texts" else (),
        vector_columns=roles.numbers,
        skipped=tuple(Skipped(*row) for row in problems.rows()),
        notes=(*table.notes, *chosen, *notes),
    )
    if options.every_row or usable.all():
        return source
    return source.take(usable.arg_true().to_numpy())


def _starts_with_sample(table: Table) -> bool:
    """Whether the first row is not a header but an image path, a vector or a text."""
    if table.header is None:
        return False
    cells = as_text(pl.Series(table.header.frame.row(0), dtype=pl.String)).drop_nulls()
    if any(map(is_known_header, cells)):
        return False
    if any(cell.lower().endswith(IMAGE_SUFFIXES) for cell in cells):
        return True
    if table.frame.width == 1 and table.name.lower().endswith(".txt"):
        return True
    # A label comes again further down its column, and a column's name does not.
    words = [name for name in table.frame.columns[:10] if not is_number(pl.Series([name])).item()]
    if any(name in table.frame[name].head(10_000) for name in words):
        return True
    numbers = cells.filter(is_number(cells)).to_list()
    counting = any(numbers == [str(i + first) for i in range(len(numbers))] for first in (0, 1))
    return len(numbers) > len(cells) / 2 and not counting


def _texts(table: Table, columns: list[str]) -> pl.DataFrame:
    joined = pl.concat_str(map(table.text, columns), separator="\n", ignore_nulls=True)
    return pl.select(joined.str.normalize("NFC").replace("", None))


def _ids(
    table: Table, roles: Roles, paths: pl.Series | None, start: int | None
) -> pl.Series | None:
    if roles.id and roles.id != roles.image:
        check_ids(ids := table.text(roles.id), table.place)
        return ids
    if paths is None and start is None:
        return None
    numbers = (pl.int_range(table.frame.height, eager=True) + (start or 0)).cast(pl.String)
    if paths is None:
        return numbers
    # A row with no path is skipped, but needs an id to be listed under.
    ids = paths.str.normalize("NFC").str.strip_prefix("./").fill_null(numbers)
    return ids if start is not None or ids.is_unique().all() else None


def _likely_id(table: Table, roles: Roles) -> str | None:
    """A column of codes, like T-00017, that differ from row to row."""
    for column in table.frame.head(200).drop(*roles.texts, *roles.numbers, *roles.lists):
        codes = column.dtype == pl.String and column.str.contains(r"^\p{L}\S*[0-9]$").all()
        if codes and not column.has_nulls() and column.n_unique() == len(column) > 2:
            return column.name
    return None


def _features(table: Table, roles: Roles, cache: Cache) -> dict[str, FloatArray]:
    if roles.numbers:
        numbers = partial(_number_columns, table, roles.numbers)
        return {"features": cache.array(f"numbers {roles.numbers}", numbers)}
    return {
        name: cache.array(f"list {name}", partial(_list_column, table, name))
        for name in roles.lists
    }


def _number_columns(table: Table, columns: tuple[str, ...]) -> FloatArray:
    values = as_numbers(table.frame[list(columns)], table.place)
    if np.isnan(values).any():
        row, column = np.argwhere(np.isnan(values))[0]
        raise AnyshotError(
            f"{table.place(int(row))}: the column {quoted(columns[column])} has no number. "
            "Fill it in or remove the row."
        )
    with np.errstate(over="ignore"):
        return values.astype(np.float32)


def _list_column(table: Table, name: str) -> FloatArray:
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
