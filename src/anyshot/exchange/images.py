"""Copies of a project's images, for another tool to load."""

import warnings
from collections.abc import Mapping
from pathlib import Path

import polars as pl

from anyshot.errors import AnyshotError, AnyshotWarning
from anyshot.exchange.class_folders import CHECKSUM
from anyshot.exchange.file_names import FileNames
from anyshot.progress import Progress
from anyshot.project.workspace import Workspace
from anyshot.sources import Skipped, Source
from anyshot.sources.fingerprints import fingerprint
from anyshot.sources.images.collections import Suffixes, image_file
from anyshot.sources.skipped import skipped_notes


def check_outside_source(workspace: Workspace, folder: Path) -> None:
    if workspace.source_path in folder.resolve().parents:
        raise AnyshotError(
            f"{folder} is within the source, which would take the copies for new samples. "
            "Choose another place."
        )


def write_images(
    source: Source,
    places: Mapping[int, str | None],
    suffixes: Suffixes,
    root: Path,
    progress: Progress,
) -> pl.DataFrame:
    """Put each row's image in its folder, if it has one. Gives its `file` and a checksum."""
    assert source.images is not None
    # Names are unique across folders, so that a file can be moved to another class.
    free = FileNames()
    files: list[tuple[str | None, str | None]] = [(None, None)] * len(places)
    skipped, ids = [], source.samples["id"]
    for done, (row, place) in enumerate(places.items()):
        progress("Writing images", done, len(places))
        if place is None:
            continue
        try:
            content, endings = image_file(source.images, row, suffixes)
        except AnyshotError as error:
            skipped.append(Skipped(ids[row], str(error)))
            continue
        file = f"{place}/{free.claim_image(ids[row], endings)}"
        files[done] = file, fingerprint(content)
        (root / place).mkdir(exist_ok=True)
        (root / file).write_bytes(content)
    progress("Writing images", len(places), len(places))
    for line in skipped_notes(skipped):
        warnings.warn(line, AnyshotWarning, stacklevel=1)
    return pl.DataFrame(files, dict.fromkeys(("file", CHECKSUM), pl.String), orient="row")
