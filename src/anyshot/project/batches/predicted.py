"""New samples whose predictions a person has corrected, and which then join the project.

A table of predictions holds no images or vectors, and its source may be overwritten by the time
that it comes back. So a project keeps the samples that it predicted lately in its cache.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

import polars as pl

from anyshot.cache.disk import Entry
from anyshot.cache.keys import digest
from anyshot.errors import AnyshotError
from anyshot.project.batches import copies
from anyshot.project.batches.reading import of_the_kind
from anyshot.project.label_tables.matching import match
from anyshot.project.label_tables.reading import LabelRows
from anyshot.sources.batches.joining import as_batch, join
from anyshot.sources.fingerprints import text_fingerprints
from anyshot.sources.labels import CONTENT_LENGTH, KEY, Cell, key_parts
from anyshot.sources.samples import Columns, Source, sample_frame
from anyshot.sources.tables.number_forms import fitting, typed

MOST_BYTES = 500_000_000
MOST_PARTS = 300
"""The oldest are dropped beyond either. A part is one prediction, or some thousand rows of it."""


class Predicted:
    """Keeps the parts of one source as they are predicted, as far as there is room."""

    def __init__(self, project: Path, name: str) -> None:
        self._folder, self._name, self._bytes = _folder(project), name, 0

    def keep(self, part: Source) -> None:
        if self._bytes > MOST_BYTES / 2:
            return
        entry = Entry(self._folder, digest(self._name, part.samples.write_csv().encode()))
        # Predicting needs no room, nor any right to write.
        with suppress(OSError, AnyshotError, UnicodeError):
            copies.write_light(entry, as_batch(replace(part, skipped=()), self._name))
            self._bytes += self._make_room()[entry.key]

    def _make_room(self) -> dict[str, int]:
        files = {path: path.stat() for path in self._folder.glob("[0-9a-f]*")}
        sizes: dict[str, int] = {}
        total = 0
        for path in sorted(files, key=lambda path: -files[path].st_mtime_ns):
            key = path.stem.partition("-")[0]
            sizes[key] = sizes.get(key, 0) + files[path].st_size
            total += files[path].st_size
            if total > MOST_BYTES or len(sizes) > MOST_PARTS:
                path.unlink(missing_ok=True)
        return sizes


def corrected(rows: LabelRows, ours: Source, project: Path, given: Source | None) -> Source | None:
    """The samples that a person labelled in a table and the project lacks, if any are found.

    They are sought in the source that is `given`, among those kept, and in the table's own texts.
    """
    filled = (pl.col("cell") == Cell.NEW.value) & pl.col("label").is_not_null()
    frame = rows.frame.filter(filled, pl.col("content").is_not_null())
    wanted = match(replace(rows, frame=frame), ours).unknown.select("line", "id", "content")
    if wanted.is_empty():
        return None
    places = chain([] if given is None else [given], _kept(project), _in_table(rows, ours))
    parts = [of_the_kind(ours, part, "The predicted source") for part in _found(wanted, places)]
    if not parts:
        return None
    found = parts[0] if len(parts) == 1 else join(parts)
    blank = pl.lit(None, pl.String)
    return replace(found, samples=found.samples.with_columns(label=blank, truth=blank), skipped=())


def _found(wanted: pl.DataFrame, places: Iterable[Source]) -> list[Source]:
    """For each wanted row, the first sample with its content and id, or else with its content."""
    parts: list[Source] = []
    hits = []
    # Some programs save the id 17 as 17.0.
    is_own = (pl.col("id") == pl.col("own")) | (pl.col("id") == pl.col("own") + ".0")
    for place in places:
        content = pl.col("fingerprint").str.head(CONTENT_LENGTH)
        own = place.samples.select(own="id", content=content).with_row_index("row")
        hit = wanted.join(own, "content").with_columns(exact=is_own.fill_null(False))
        hit = hit.sort("exact", descending=True).unique("line", keep="first").sort("row")
        if len(hit):
            rows = hit["row"].unique().sort()
            hits.append(hit.with_columns(part=len(parts), row=pl.col("row").rank("dense") - 1))
            parts.append(place.take(rows.to_numpy()))
            wanted = wanted.join(hit.filter("exact"), "line", "anti")
        if wanted.is_empty():
            break
    if not hits:
        return []
    best = pl.concat(hits).sort("exact", "part", descending=[True, False])
    chosen = best.unique("line", keep="first").group_by("part").agg(pl.col("row").unique().sort())
    oldest_first = chosen.sort("part", descending=True)
    return [parts[part].take(rows) for part, rows in oldest_first.iter_rows()]


def _folder(project: Path) -> Path:
    return project / "cache" / "predicted"


def _kept(project: Path) -> Iterator[Source]:
    """The latest first."""
    with suppress(OSError):
        for index in sorted(_folder(project).glob("*.json"), key=lambda p: -p.stat().st_mtime_ns):
            if (part := copies.read(Entry(index.parent, index.stem))) is not None:
                yield part


def _in_table(rows: LabelRows, ours: Source) -> Iterator[Source]:
    """The table's texts as samples, unless it is about the project's own samples."""
    table, known = rows.table, ours.samples["fingerprint"].str.head(CONTENT_LENGTH)
    contents = key_parts(table)["content"].drop_nulls()
    if ours.kind != "texts" or 2 * contents.is_in(known.implode()).sum() >= len(contents):
        return
    if not table.find("predicted", "probability"):
        return
    frame = rows.frame.drop_nulls(["text", "id"])
    lines = table.rows.to_frame("line").with_row_index("place")
    cells = table.frame[frame.join(lines, "line", maintain_order="left")["place"]]
    written = table.frame.columns[: table.frame.columns.index(table.require(KEY))]
    columns = []
    for name in ours.columns.columns:
        column = table.find(f"source_{name}", name)
        if column and column not in written and name not in (ours.chosen.label, ours.batch_column):
            forms = () if name in ours.chosen.texts else fitting(cells[column])
            columns.append(typed(cells[column], forms).alias(name))
    fingerprints = text_fingerprints(frame["text"]).to_series()
    yield as_batch(
        Source(
            "texts",
            sample_frame(fingerprints, frame["id"], texts=frame["text"]),
            pl.DataFrame(columns or {"text": frame["text"]}),
            numbered=frame["id"].str.contains("^[0-9]+$").all() and ours.numbered,
            chosen=Columns(ours.chosen.texts),
        ),
        Path(table.name).stem if Path(table.name).suffix else "corrections",
    )
