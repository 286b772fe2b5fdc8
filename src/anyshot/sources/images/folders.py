"""A folder or zip of images as samples, with its subfolders as classes."""

import json
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import counted, quoted
from anyshot.progress import Progress
from anyshot.sources.cache import Cache
from anyshot.sources.file_trees import Archive, FileTree, Folder, Listing
from anyshot.sources.images.collections import FileImages
from anyshot.sources.images.scanning import scan_images
from anyshot.sources.limits import MAX_CLASSES
from anyshot.sources.samples import Skipped, Source, SourceOptions, sample_frame
from anyshot.sources.tables.cells import restore

EXPORTED_TABLE = "anyshot-labels.csv"
"""In a folder that Anyshot wrote, the table that says who labelled each file."""

POOL = {"unlabelled", "unlabeled"}
_TRAINING = {"train", "training"}
_SPLITS = _TRAINING | {"val", "valid", "validation", "dev", "test", "testing"}

# Camera previews and raw files open as small copies of the photo beside them.
_PREVIEWS = (".thm", ".cr2", ".nef", ".arw", ".dng", ".orf", ".pef", ".rw2", ".srw")

_Parts = tuple[str, ...]


@dataclass(frozen=True)
class _Layout:
    """What each folder says about its images."""

    labels: dict[str, str]
    truth: dict[str, str]
    note: str


def _open(path: Path, cache: Cache) -> tuple[FileTree, Listing]:
    if path.is_dir():
        return Folder(path), Folder(path).listing()
    if path.suffix.lower() != ".zip":
        folder = Folder(path.parent)
        return folder, Listing({path.name: folder.stamp(path.name)})
    archive = Archive(path)
    # Parsing a large zip's directory takes seconds, so its listing is kept too.
    kept = cache.frame("listing", lambda: pl.DataFrame([[json.dumps(vars(archive.listing()))]]))
    return archive, Listing(**json.loads(kept.item()))


def read_images(path: Path, options: SourceOptions, cache: Cache, progress: Progress) -> Source:
    """The images of a folder or a zip, or a single image."""
    store, listing = _open(path.absolute(), cache)
    names = sorted(name for name in listing.stamps if not name.lower().endswith(_PREVIEWS))
    files = scan_images(store, {name: listing.stamps[name] for name in names}, cache, progress)
    files = files.with_row_index().with_columns(id=path_ids(names))
    is_image = pl.col("fingerprint").is_not_null() | pl.col("problem").is_not_null()
    occupied = {folder for name in _folder_of(files["id"]).unique() for folder in _ancestors(name)}
    empty = [folder for folder in path_ids(listing.folders) if folder not in occupied]
    files = files.filter(is_image)
    ignored = sum(not name.endswith(EXPORTED_TABLE) for name in listing.stamps) - len(files)

    files = files.with_columns(guessed=pl.col("id").is_in(_guessed(store, listing)))
    if isinstance(store, Archive) and (wrapper := _wrapper([*files["id"], *empty], empty)):
        files = files.with_columns(pl.col("id").str.strip_prefix(wrapper))
        empty = [folder.removeprefix(wrapper) for folder in empty]
    files = files.with_columns(folder=_folder_of(files["id"])).sort("id")
    layout = _layout(dict(files["folder"].value_counts().iter_rows()), empty)
    if not options.use_labels:
        layout = _Layout({}, layout.truth, "")

    skipped = [Skipped(*row) for row in files.drop_nulls("problem").select("id", "problem").rows()]
    skipped += map(Skipped, path_ids(listing.unreadable), listing.unreadable.values())
    files = files.drop_nulls("fingerprint")
    if files.is_empty():
        why = f": {quoted(skipped[0].id)} is skipped because {skipped[0].reason}" if skipped else ""
        raise AnyshotError(f"There is no readable image in {path}{why}.")

    notes = [layout.note] if layout.note else []
    if ignored:
        notes.append(f"Ignored {counted(ignored, 'file')} of other kinds than images.")
    labels, truth = (
        files["folder"].replace_strict(classes, default=None, return_dtype=pl.String)
        for classes in (layout.labels, layout.truth)
    )
    if guessed := int((files["guessed"] & labels.is_not_null()).sum()):
        labels = labels.set(files["guessed"], None)
        notes.append(
            f"By {EXPORTED_TABLE}, a model sorted {counted(guessed, 'image')}, which stay in the "
            "pool. Delete that file to make shots of them."
        )
    return Source(
        kind="images",
        samples=sample_frame(files["fingerprint"], files["id"], labels, truth),
        columns=_columns(files),
        classes=tuple(sorted(set(layout.labels.values()))),
        images=FileImages(store, [names[row] for row in files["index"].to_list()]),
        skipped=tuple(skipped),
        notes=tuple(notes),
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


def _parts(folder: str) -> _Parts:
    return tuple(folder.split("/")) if folder else ()


def _ancestors(folder: str) -> list[str]:
    parts = _parts(folder)
    return ["/".join(parts[:depth]) for depth in range(len(parts) + 1)]


def _wrapper(paths: list[str], empty: list[str]) -> str:
    """The one folder that holds everything in a zip, as a prefix; empty if there is none."""
    top = paths[0].partition("/")[0] if paths else ""
    wraps = all(path.startswith(top + "/") for path in paths) and top not in empty
    return top + "/" if wraps and top.lower() not in _SPLITS | POOL else ""


def _layout(counts: dict[str, int], empty: list[str]) -> _Layout:
    """Read the meaning of a tree from the number of images directly in each of its folders."""
    paths = {folder: _parts(folder) for folder in [*counts, *empty]}
    # A lone folder that holds nothing but folders is a wrapper, not a class.
    while (
        len(tops := {parts[:1] for parts in paths.values()}) == 1
        and all(len(parts) > 1 for parts in paths.values())
        and next(iter(tops))[0].lower() not in _SPLITS | POOL
    ):
        paths = {folder: parts[1:] for folder, parts in paths.items()}
    paths = _outside_pool(paths)

    split = _has_splits(paths.values())
    inner = paths
    if split:
        inner = _outside_pool({f: p[1:] for f, p in paths.items() if p[0].lower() in _SPLITS})
    direct = sum(counts.get(folder, 0) for folder, parts in inner.items() if len(parts) == 1)
    nested = sum(counts.get(folder, 0) for folder, parts in inner.items() if len(parts) > 1)
    if nested > direct:
        note = "The folders are nested too deep to be classes, so they give no labels."
        return _Layout({}, {}, note)

    classes = {folder: parts[0] for folder, parts in inner.items()}
    if len(set(classes.values())) > MAX_CLASSES:
        note = (
            f"The folders are over {MAX_CLASSES:,}, too many for classes, so they give no labels."
        )
        return _Layout({}, {}, note)
    if not split:
        return _Layout(classes, {}, "Each subfolder is read as a class." if classes else "")
    labels = {f: name for f, name in classes.items() if paths[f][0].lower() in _TRAINING}
    truth = {folder: name for folder, name in classes.items() if folder not in labels}
    note = "Class folders under train/ give shots; those under val/ and test/ give ground truth."
    return _Layout(labels, truth, note if classes else "")


def _outside_pool(paths: dict[str, _Parts]) -> dict[str, _Parts]:
    return {f: parts for f, parts in paths.items() if parts and parts[0].lower() not in POOL}


def _has_splits(paths: Collection[_Parts]) -> bool:
    """Whether train/ and its like are splits. Beside bus/ and car/, train/ is a class."""
    tops = {parts[0].lower() for parts in paths}
    with_subfolders = {parts[0].lower() for parts in paths if len(parts) > 1}
    return tops <= _SPLITS or (len(tops & _SPLITS) > 1 and bool(with_subfolders & _TRAINING))


def _columns(files: pl.DataFrame) -> pl.DataFrame:
    """Each level of folders, and the time taken if any image has one."""
    levels = files["folder"].str.split("/")
    depth = max(len(_parts(folder)) for folder in files["folder"].unique())
    columns = [
        levels.list.get(level, null_on_oob=True).replace("", None).alias(f"folder_{level + 1}")
        for level in range(depth)
    ]
    if files["taken"].is_not_null().any():
        columns.append(files["taken"])
    return pl.DataFrame(columns)
