"""A folder or zip of images or of .txt files as samples, with its subfolders as classes."""

import json
import re
import unicodedata
from collections.abc import Collection
from pathlib import Path
from posixpath import basename, dirname

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import counted, listed, option, quoted
from anyshot.progress import Progress
from anyshot.sources.cache import Cache
from anyshot.sources.file_trees import IMAGE_SUFFIXES, Archive, FileTree, Folder, Listing
from anyshot.sources.images.collections import FileImages
from anyshot.sources.images.layout import POOL, is_held_out, is_wrapper, read_layout
from anyshot.sources.images.scanning import scan_files
from anyshot.sources.samples import SampleKind, Skipped, Source, SourceOptions, sample_frame
from anyshot.sources.tables.cells import restore
from anyshot.sources.tables.headers import LABEL
from anyshot.sources.tables.label_cells import label_cells
from anyshot.sources.tables.table import TABLE_SUFFIXES, Table, table_parts

__all__ = ["POOL"]

EXPORTED_TABLE = "anyshot-labels.csv"
"""In a folder that Anyshot wrote, the table that says who labelled each file."""

# Camera previews and raw files open as small copies of the photo beside them.
_PREVIEWS = (".thm", ".cr2", ".nef", ".arw", ".dng", ".orf", ".pef", ".rw2", ".srw")
_METADATA = ("metadata.csv", "metadata.jsonl", "metadata.parquet")
_ABOUT = re.compile(r"(^|/)(readme|licen[sc]e)[^/]*$", re.IGNORECASE)


class Tree:
    """The files of a folder or a zip, or a single image."""

    def __init__(self, path: Path, cache: Cache) -> None:
        self.path, self.cache = path, cache
        self.store: Folder | Archive
        if path.is_dir():
            self.store = Folder(path.absolute())
            self.listing = self.store.listing()
        elif path.suffix.lower() == ".zip":
            self.store = archive = Archive(path.absolute())
            # Parsing a large zip's directory takes seconds, so its listing is kept too.
            kept = cache.frame(
                "listing", lambda: pl.DataFrame([[json.dumps(vars(archive.listing()))]])
            )
            self.listing = Listing(**json.loads(kept.item()))
        else:
            self.store = Folder(path.absolute().parent)
            self.listing = Listing({path.name: self.store.stamp(path.name)})
        names = sorted(self.listing.stamps)
        self.images = sum(name.lower().endswith(IMAGE_SUFFIXES) for name in names)
        named = [n for n in names if n.lower().endswith(TABLE_SUFFIXES) and not _ABOUT.search(n)]
        self.texts = [name for name in named if name.lower().endswith(".txt")]
        self.tables = [n for n in named if not n.lower().endswith((".txt", EXPORTED_TABLE))]

    @property
    def zipped_table(self) -> str | None:
        """The table that a zip holds in place of images or texts."""
        tables = self.tables or self.texts
        alone = isinstance(self.store, Archive) and not self.images and len(self.texts) < 2
        files = sum(not _ABOUT.search(name) for name in self.listing.stamps)
        return tables[0] if alone and len(tables) == 1 and files <= 2 else None


def read_tree(tree: Tree, options: SourceOptions, progress: Progress) -> Source:
    store, listing = tree.store, tree.listing
    # Images often have a .txt file each, of boxes or of a caption.
    are_texts = (
        len(tree.texts) > max(1, 10 * tree.images, len(tree.tables)) and not options.format_1
    )
    kind: SampleKind = "texts" if are_texts else "images"
    names = sorted(name for name in listing.stamps if not name.lower().endswith(_PREVIEWS))
    occupied = {
        folder for name in _folder_of(path_ids(names)).unique() for folder in _ancestors(name)
    }
    empty = [folder for folder in path_ids(listing.folders) if folder not in occupied]
    names = tree.texts if are_texts else names
    files = scan_files(store, {n: listing.stamps[n] for n in names}, tree.cache, progress, kind)
    files = files.with_row_index().with_columns(path=path_ids(names)).with_columns(id="path")
    files = files.filter(pl.col("fingerprint").is_not_null() | pl.col("problem").is_not_null())
    ignored = sum(not name.endswith(EXPORTED_TABLE) for name in listing.stamps) - len(files)

    if isinstance(store, Archive) and (wrapper := _wrapper([*files["id"], *empty], empty)):
        files = files.with_columns(pl.col("id").str.strip_prefix(wrapper))
        empty = [folder.removeprefix(wrapper) for folder in empty]
    files = files.with_columns(folder=_folder_of(files["id"])).sort("id")
    layout = read_layout(dict(files["folder"].value_counts().iter_rows()), empty, options.format_1)
    skipped = [Skipped(*row) for row in files.drop_nulls("problem").select("id", "problem").rows()]
    skipped += map(Skipped, path_ids(listing.unreadable), listing.unreadable.values())
    files = files.drop_nulls("fingerprint")
    if files.is_empty():
        why = f": {quoted(skipped[0].id)} is skipped because {skipped[0].reason}" if skipped else ""
        if not skipped and (tables := tree.tables or tree.texts):
            unpack = "unpack it and " * isinstance(store, Archive)
            why = f". To read a table, {unpack}give its file: {listed(tables)}"
        raise AnyshotError(f"There is no readable {kind[:-1]} in {tree.path}{why}.")

    labels, truth = (
        files["folder"].replace_strict(classes, default=None, return_dtype=pl.String)
        for classes in (layout.labels, layout.truth)
    )
    classes, notes = sorted({*layout.labels.values()}), [layout.note]
    metadata = [] if options.format_1 else [n for n in tree.tables if basename(n) in _METADATA]
    table = Table(
        tree.path.name, _columns(files, store, metadata), pl.int_range(len(files), eager=True)
    )
    # The option may be meant for a table of labels.
    if not options.format_1 and (column := table.find(options.label_column, *LABEL)):
        cells, notes = label_cells(table, column, options)
        held_out = [
            name for name in files["folder"].unique() if any(map(is_held_out, name.split("/")))
        ]
        is_truth = files["folder"].is_in(held_out)
        labels, truth, classes = cells.set(is_truth, None), cells.set(~is_truth, None), []
        notes.append(
            f"Labels come from {quoted(column)}" + f" in {listed(metadata)}" * bool(metadata) + "."
        )
    elif tables := [name for name in tree.tables if name not in metadata]:
        notes.append(f"If {listed(tables, 3)} holds labels, give it as {option('labels')}.")
    if not options.use_labels:
        labels, classes, notes = labels.clear(len(labels)), [], []
    if ignored > len(metadata):
        notes.append(
            f"Ignored {counted(ignored - len(metadata), 'file')} of other kinds than {kind}."
        )
    if encodings := sorted({*files["encoding"].unique()} - {None, "utf-8", "utf-8-sig"}):
        notes.append(f"Some files are not UTF-8, and were read as {listed(encodings)}.")
    guessed = files["path"].is_in(_guessed(store, listing)) & labels.is_not_null()
    if guessed.any():
        notes.append(
            f"By {EXPORTED_TABLE}, a model sorted {counted(int(guessed.sum()), 'image')}, which "
            "stay in the pool. Delete that file to make shots of them."
        )
    labels = labels.set(guessed, None)
    rows = files["index"].to_list()
    return Source(
        kind=kind,
        samples=sample_frame(files["fingerprint"], files["id"], labels, truth, files["text"]),
        columns=table.frame,
        classes=tuple(classes),
        images=None if are_texts else FileImages(store, [names[row] for row in rows]),
        skipped=tuple(skipped),
        notes=tuple(filter(None, notes)),
    )


def exported_files(store: FileTree, name: str) -> pl.DataFrame:
    """An export's table as text, with at least `file`, `id`, `label` and `labelled_by`."""
    try:
        table = pl.read_csv(store.read(name), infer_schema=False)
        needed = ("file", "id", "label", "labelled_by")
        return table.select(restore(pl.col(*needed)), pl.exclude(*needed)).drop_nulls("file")
    except (pl.exceptions.PolarsError, AnyshotError):
        raise AnyshotError(
            f"{quoted(name)} no longer says which images a model sorted. Export it again, or "
            "delete it and open the folder to make shots of them all."
        ) from None


def _guessed(store: FileTree, listing: Listing) -> list[str]:
    """The files that an export put in a predicted class. One that was moved since is not listed."""
    return [
        name.removesuffix(EXPORTED_TABLE) + file
        for name in listing.stamps
        if name.endswith(EXPORTED_TABLE)
        for file in exported_files(store, name).filter(labelled_by="model")["file"]
    ]


def path_ids(names: Collection[str]) -> pl.Series:
    """Paths as composed Unicode, the same on every system, unless two would then be equal."""
    legible = [name.encode(errors="backslashreplace").decode() for name in names]
    composed = [unicodedata.normalize("NFC", name) for name in legible]
    ids = pl.Series(composed, dtype=pl.String).str.replace(r"^(\.?/)+", "")
    return ids.zip_with(ids.is_unique(), pl.Series(legible, dtype=pl.String))


def _folder_of(ids: pl.Series) -> pl.Series:
    return ids.str.replace(r"/?[^/]*$", "")


def _ancestors(folder: str) -> list[str]:
    parts = folder.split("/")
    return ["/".join(parts[:depth]) for depth in range(len(parts) + 1)]


def _wrapper(paths: list[str], empty: list[str]) -> str:
    """The one folder that holds everything in a zip, as a prefix; empty if there is none."""
    top = paths[0].partition("/")[0] if paths else ""
    wraps = all(path.startswith(top + "/") for path in paths) and top not in empty
    return top + "/" if wraps and is_wrapper(top) else ""


def _columns(files: pl.DataFrame, store: Folder | Archive, metadata: list[str]) -> pl.DataFrame:
    """Each level of folders, the time taken or the text, and Hugging Face's `metadata` tables."""
    levels = files["folder"].replace("", None).str.split("/")
    depth = max(levels.list.len().fill_null(0).unique())
    columns = [levels.list.get(k, null_on_oob=True).alias(f"folder_{k + 1}") for k in range(depth)]
    columns += [files[name] for name in ("taken", "text") if files[name].count()]
    described = []
    for name in metadata:
        table = next(table_parts(store.file(name)))
        if file := table.find("file_name"):
            paths = table.text(file).str.replace_all("\\", "/", literal=True).str.strip_prefix("./")
            keys = path_ids([f"{dirname(name)}/{path}" for path in paths]).alias("path")
            described.append(table.frame.drop(file, "path", strict=False).with_columns(keys))
    if described:
        rows = pl.concat(described, how="diagonal_relaxed").unique("path", keep="last")
        joined = files.select("path").join(rows, on="path", how="left", maintain_order="left")
        columns += joined.drop("path", *(c.name for c in columns), strict=False).get_columns()
    return pl.DataFrame(columns)
