"""Which columns of a table hold its samples' ids, labels and content."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import counted, listed, option, quoted
from anyshot.sources.file_trees import IMAGE_PATH
from anyshot.sources.images.paths import ImagePlaces, holds_bytes
from anyshot.sources.names import class_key
from anyshot.sources.samples import Columns, SourceOptions
from anyshot.sources.tables.cells import as_text, is_number
from anyshot.sources.tables.headers import ID, LABEL, PATH, TEXT, header_key, unnamed
from anyshot.sources.tables.label_cells import class_columns
from anyshot.sources.tables.table import Table

_PREVIEW_ROWS = 200
_GAP = r"\S\s+|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{2}"
"""What tells prose from codes: spaces, or a script that is written without them."""
_NUMBERED_RUN = 8
"""So many columns named alike, as e0, e1, e2, are a vector without the table's other numbers."""
_NAMES_IMAGES = re.compile(r"image|img|photo|(?<!pro)file|path", re.IGNORECASE)
_LABEL_STUDIO = ("annotation_id", "annotator", "created_at", "updated_at", "lead_time", "agreement")


def infer_columns(table: Table, options: SourceOptions, places: ImagePlaces) -> Columns:
    """Columns that the user names come first, then the usual ones, familiar names and the cells.

    `table` is the first rows of a source.
    """
    usual, group = options.usual, table.find(options.group_column)

    def find(given: str | None, *names: str | None) -> str | None:
        others = (name for name in names if table.find(name) not in (None, group))
        return table.require(given) if given else table.find(*others)

    texts = options.text_columns or (usual.texts if all(map(table.find, usual.texts)) else ())
    texts = tuple(map(table.require, texts))
    label = table.find(options.label_column, usual.label)
    if options.label_column and options.use_labels:
        label = table.require(options.label_column)
    elif not label:
        # Prodigy lists the options that were chosen under "accept".
        label = find(None, *LABEL, "accept" if table.find("answer") else None)
        label = None if label and (label in texts or _holds_fractions(table, label)) else label
    truth = table.find("truth", "ground truth")
    id_column = find(options.id_column, usual.id, *ID)
    found = Columns(texts, id_column, label, None if truth == label else truth, sheet=table.sheet)

    # A column called "label" is no feature, even where the labels come from another.
    taken = (label, truth, group, table.find("label", "class"))
    free = [c for c in table.frame.columns if c not in taken and not c.endswith("anyshot_key")]
    if not options.text_columns and not (texts and usual.kind == "texts"):
        found = _content(table, found, free, options, places)
    if found.label or options.format_1 or not options.use_labels:
        return found
    left = _without(free, (*found.texts, found.id, found.image, *found.lists))
    if all(map(table.find, _LABEL_STUDIO[:2])):
        # Its export names the column of labels after the project's own control.
        left = _without(left, _LABEL_STUDIO)
        return replace(found, label=left[0]) if len(left) == 1 else found
    if all(map(table.find, usual.classes)) and usual.classes:
        classes = usual.classes
    else:
        numeric = numeric_columns(table, left)
        flags = [name for name in _without(left, numeric) if _holds_booleans(table.frame[name])]
        classes = class_columns(table, numeric + flags, options.multilabel)
        if options.multilabel:
            # Any flag looks like a class, so it takes several of them, or the classes' names.
            given = {*map(class_key, options.classes)}
            named = tuple(name for name in classes if class_key(name) in given)
            classes = named if given or len(classes) < 2 else classes
    numbers = tuple(_without(found.numbers, classes))
    if classes and found.numbers and not numbers:
        # Without them there is nothing to encode, so numbered ones are a vector after all.
        return found if len(longest_run(classes)) > 1 or not found.id else _refuse(table, [])
    return replace(found, classes=classes, numbers=numbers)


def _content(
    table: Table, found: Columns, free: list[str], options: SourceOptions, places: ImagePlaces
) -> Columns:
    """Embeddings come before images, images before prose, and prose before other numbers."""
    usual = options.usual
    filled = [name for name in free if name != found.id and table.frame[name].count()]
    numbers = numeric_columns(table, filled)
    if table.frame.columns[0] in numbers[:1] and _is_row_index(table):
        numbers.pop(0)
    others = [table.frame[name].drop_nulls() for name in _without(filled, numbers)]
    lists = tuple(cells.name for cells in others if _holds_vectors(cells))
    images = [name for name in _without(free, numbers) if _holds_images(table, name)]
    words = _without([c.name for c in others if c.dtype == pl.String], (*lists, *images))
    # A column that is called "text" and is blank is a fault to report, not one to read around.
    named = table.find("text")
    text, rivals = (
        (named, []) if named in free and named != found.id else _text_column(table, words)
    )
    # Images in a few rows of a table of texts are attachments.
    least = table.frame[text].count() / 2 if text else 0
    image = table.find(usual.image, *(name for name in images if table.frame[name].count() > least))
    image = table.require(options.image_column) if options.image_column else image
    found = replace(found, texts=(text,) if text else (), image=image)
    if usual.numbers:
        return replace(found, numbers=tuple(map(table.require, usual.numbers)))
    if not image and not lists:
        # File names may lack their extension, and are then known by the files that are there.
        names = [
            name
            for name in _without(free, numbers)
            if _NAMES_IMAGES.search(name) and name not in (text, *images)
        ]
        if options.image_folder or not text:
            names += [name for name in (found.id, *words) if name]
        # Row numbers could be any folder's file names.
        names = [
            name
            for name in names
            if options.image_folder or not (numbers and _counts_rows(table, name))
        ]
        image = next((name for name in names if places.folder(table.text(name))), None)

    run = longest_run(numbers)
    vectors = lists or (run if len(run) >= _NUMBERED_RUN else ())
    # Beside a text or an image, whole numbers are ratings, counts or tokens.
    embedded = not (text or image) or any(_has_decimals(table, name) for name in vectors)
    if vectors and (usual.lists or (embedded and not (image and usual.kind == "images"))):
        return replace(found, image=image, lists=lists, numbers=() if lists else run)
    if image:
        return replace(found, texts=(), image=image)
    # Beside measurements, a word or two are each sample's name.
    is_name = text and _gaps(table.text(text)) < 2 and header_key(text) not in TEXT
    if text and not (is_name and any(_has_decimals(table, name) for name in numbers)):
        return found
    # A few whole numbers beside the names of images that are not there only describe those.
    codes = any(map(_NAMES_IMAGES.search, _without(free, numbers))) or (
        rivals and len(numbers) == 1
    )
    describing = codes and not any(_has_decimals(table, name) for name in numbers)
    prose = any(_gaps(table.text(name)) >= 2 for name in rivals)
    if numbers and not (options.image_folder or describing or prose):
        return replace(found, texts=(), numbers=tuple(numbers))
    return _refuse(table, rivals)


def _without(names: Sequence[str], others: Iterable[str | None]) -> list[str]:
    unwanted = {*others}
    return [name for name in names if name not in unwanted]


def _refuse(table: Table, candidates: Sequence[str]) -> Columns:
    what = f"It is not clear which column of {table.name} holds the texts: {listed(candidates)}."
    if not candidates:
        what = f"{table.name} has no column of texts, images or numbers. {table.column_list()}"
    raise AnyshotError(
        f"{what}\nName the texts with {option('text_column')}, or if a column names images, "
        f"their folder with {option('image_folder')}."
    )


def _text_column(table: Table, words: list[str]) -> tuple[str | None, list[str]]:
    """The column of prose if one stands out, and the candidates with the most to read first."""
    if table.frame.columns == words == [unnamed(0)]:
        return words[0], words
    cells = {name: table.text(name).drop_nulls() for name in words}
    # Dates, codes and categories repeat themselves once their digits are gone.
    letters = {
        name: int(column.str.replace_all(r"[^\p{L}]", "").unique().str.len_chars().sum())
        for name, column in cells.items()
    }
    ranked = sorted((name for name in words if letters[name]), key=lambda name: -letters[name])
    prose = [name for name in ranked if _is_prose(cells[name])]
    fullest = max((len(cells[name]) for name in prose), default=0)
    for name in filter(None, map(table.find, (*TEXT, "description", "summary"))):
        enough = name in ranked and 3 * letters[name] >= letters[(prose or [name])[0]]
        if enough and 2 * len(cells[name]) > fullest:
            return name, ranked
    clear = len(prose) == 1 or (prose and letters[prose[0]] >= 2 * letters[prose[1]])
    return prose[0] if clear and 2 * len(cells[prose[0]]) > fullest else None, prose or ranked


def _is_prose(cells: pl.Series) -> bool:
    digits, letters = (cells.str.count_matches(kind).sum() for kind in (r"\d", r"\p{L}"))
    categories = 4 * cells.n_unique() <= len(cells) and _gaps(cells) < 2
    is_json = cells.str.starts_with("{").all()
    return _gaps(cells) >= 0.5 and letters > 2 * digits and not (categories or is_json)


def _gaps(cells: pl.Series) -> float:
    """One less than the mean number of words in a cell."""
    return _mean(cells.drop_nulls().head(_PREVIEW_ROWS).str.count_matches(_GAP))


def _mean(values: pl.Series) -> float:
    return float(values.sum()) / max(1, len(values))


def numeric_columns(table: Table, names: Sequence[str]) -> list[str]:
    """The columns that are mostly numbers. One pass settles most, as there may be thousands."""
    head = table.frame.head(_PREVIEW_ROWS)
    parsed = head.select(pl.selectors.string().cast(pl.Float64, strict=False))
    plain = {column.name for column in parsed if not column.has_nulls()}
    plain |= {name for name, kind in head.schema.items() if kind.is_numeric()}

    def is_written(name: str) -> bool:
        cells = table.frame[name].drop_nulls().head(_PREVIEW_ROWS)
        return cells.dtype == pl.String and _mean(is_number(as_text(cells))) > 0.5

    return [name for name in names if name in plain or is_written(name)]


def _holds_images(table: Table, name: str) -> bool:
    cells = table.frame[name].drop_nulls().head(_PREVIEW_ROWS)
    if cells.dtype != pl.String:
        return holds_bytes(cells)
    if name == "image" and cells.str.contains(r"[/\\]").all():
        return True
    return _mean(cells.str.contains(IMAGE_PATH + r"\s*$")) > (
        0 if name == table.find(*PATH) else 0.5
    )


def _holds_vectors(cells: pl.Series) -> bool:
    if isinstance(cells.dtype, pl.Array):
        return cells.dtype.inner.is_numeric()
    if isinstance(cells.dtype, pl.List):
        return cells.dtype.inner.is_numeric() and _mean(cells.list.len() > 0) > 0.5
    written = r"^\s*\[\s*[-+0-9.][-+0-9.eE,\s]*\]\s*$"
    return cells.dtype == pl.String and _mean(cells.head(20).str.contains(written)) > 0.5


def _has_decimals(table: Table, column: str) -> bool:
    """Whether numbers were measured or computed. Ratings are whole, or at most halves."""
    cells = as_text(table.frame[column].head(20)).str.replace(r"^[0-9][.,]50*$", "")
    return cells.str.contains(r"[0-9][.,][0-9]*[1-9]|[0-9][eE]-").any()


def _holds_booleans(cells: pl.Series) -> bool:
    is_text = cells.dtype == pl.String
    return (
        cells.str.contains("(?i)^(true|false|x)$").all() if is_text else cells.dtype == pl.Boolean
    )


def _holds_fractions(table: Table, column: str) -> bool:
    """Whether a column is a measurement, like the "y" of x, y, z, and so not labels."""
    cells = as_text(table.frame[column].head(_PREVIEW_ROWS)).drop_nulls()
    return column.lower() in ("y", "target") and cells.str.contains(r"^-?[0-9]*[.,]0*[1-9]").any()


def _counts_rows(table: Table, name: str) -> bool:
    return table.text(name)[:2].to_list() in (["0", "1"], ["1", "2"]) and not _NAMES_IMAGES.search(
        name
    )


def _is_row_index(table: Table) -> bool:
    """Whether the first column is the row numbers that pandas and R write under no name."""
    first, *others = map(table.is_unnamed, table.frame.columns[:2])
    return first and not any(others)


def longest_run(names: Sequence[str]) -> tuple[str, ...]:
    by_stem = defaultdict(list)
    for name in names:
        if (stem := name.rstrip("0123456789")) != name:
            by_stem[stem].append(name)
    return max(map(tuple, by_stem.values()), key=len, default=())


def columns_note(columns: Columns, use_labels: bool) -> str:
    """What was taken from where."""
    if vectors := columns.lists or columns.numbers:
        parts = [f"Vectors come from {counted(len(vectors), 'column')} ({listed(vectors, 3)})"]
    elif columns.image:
        parts = [f"Images come from the column {quoted(columns.image)}"]
    else:
        parts = [f"Texts come from {listed(columns.texts)}"]
    labels = columns.classes or [columns.label] if use_labels else []
    for role, names in (
        ("ids", [columns.id]),
        ("labels", labels),
        ("ground truth", [columns.truth]),
    ):
        if named := [name for name in names if name]:
            parts.append(f"{role} from {listed(named)}")
    hint = f" No column looks like labels; {option('label_column')} names one."
    return ", ".join(parts) + "." + hint * (use_labels and not any(labels))
