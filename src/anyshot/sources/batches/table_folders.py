"""A folder or zip of tables, such as one for each day, as one source with a batch for each file."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from posixpath import basename, splitext

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import counted, listed, quoted
from anyshot.progress import Progress
from anyshot.sources.batches.joining import (
    BATCH,
    SharedColumns,
    as_batch,
    batches_of,
    colliding,
    join,
    with_features_of,
    with_prefixes,
)
from anyshot.sources.images.folders import Tree, path_ids
from anyshot.sources.images.layout import is_held_out
from anyshot.sources.labels import KEY
from anyshot.sources.roles import columns_note, infer_columns
from anyshot.sources.samples import Columns, Source, SourceOptions, TableFile
from anyshot.sources.skipped import MOST_LISTED
from anyshot.sources.table_samples import TableSamples
from anyshot.sources.tables.cells import check_ids
from anyshot.sources.tables.headers import header_key
from anyshot.sources.tables.table import HEAD_ROWS, Table


def holds_tables(tree: Tree, options: SourceOptions) -> bool:
    """Whether the samples are the tables' rows, and not the images or texts beside them."""
    if options.tables is not None:
        return bool(options.tables)
    return len(_table_files(tree)) > tree.images and len(tree.texts) <= max(1, len(tree.tables))


class TableFolder:
    """Every table that has the columns of the samples is read by the rules for a single one."""

    def __init__(
        self,
        tree: Tree,
        options: SourceOptions,
        progress: Progress,
        reader: Callable[[str], TableSamples],
    ) -> None:
        self._tree, self._options, self._progress = tree, options, progress
        self._readers: dict[str, TableSamples] = {}
        self._heads: dict[str, Table] = {}
        failures: dict[str, AnyshotError] = {}
        files = _table_files(tree)
        for done, file in enumerate(files):
            progress("Reading tables", done, len(files))
            try:
                self._readers[file] = reader(file)
                self._heads[file] = next(iter(self._readers[file].tables())).head(HEAD_ROWS)
            except AnyshotError as error:
                failures[file] = error
        progress("Reading tables", len(files), len(files))
        if not self._heads:
            raise next(iter(failures.values()), AnyshotError(f"{tree.path} has no table."))
        self._model, self._columns = self._usual_columns()
        for file, failure in failures.items():
            # A day that cannot be read must not pass for a stray file.
            if splitext(file)[1] == splitext(self._model)[1] and tree.store.read(file, 9).strip():
                raise failure
        self._strays = dict.fromkeys(failures, "it cannot be read as a table")
        self._strays |= {file: why for file in self._heads if (why := self._why_stray(file))}
        self._known = _in_order(options.tables or (), [f for f in files if f not in self._strays])
        usable = self._heads.keys() - self._strays.keys()
        self._read = [table for table in self._known if table.file in usable]

    def whole(self) -> Source:
        parts = list(self._parts())
        source = join(parts)
        numbered = {name for p in parts if p.numbered for name in batches_of(p)[BATCH][:1]}
        prefixed = self._prefixed(batches_of(source), numbered)
        source = with_prefixes(source, prefixed)
        check_ids(source.samples["id"], lambda row: f"{self._tree.path.name}, sample {row}")
        return replace(
            source,
            numbered=bool(numbered),
            chosen=_spelled(self._columns, source),
            tables=tuple(
                replace(t, prefixed=t.prefixed or t.name in prefixed) for t in self._known
            ),
            notes=self._notes([note for part in parts for note in part.notes]),
        )

    def in_parts(self) -> Iterator[tuple[Source, int]]:
        """With the count of all rows. Ids and columns span the files, so each is read twice."""
        columns, hashes, numbered = None, [], set()
        notes: list[str] = []
        for part in self._parts():
            columns = columns or SharedColumns(part)
            columns.meet(part)
            hashes.append(batches_of(part).with_columns(pl.col("id").hash()))
            numbered |= {*batches_of(part)[BATCH][:1]} if part.numbered else set()
            notes += part.notes
        assert columns is not None
        prefixed, total = self._prefixed(pl.concat(hashes), numbered), sum(map(len, hashes))
        for number, part in enumerate(self._parts()):
            shared = replace(part, columns=columns.of(part), batch_column=columns.batch_column)
            shared = replace(shared, notes=() if number else self._notes(notes))
            yield with_prefixes(shared, prefixed), total

    def _usual_columns(self) -> tuple[str, Columns]:
        """A file with the commonest header among those that hold samples, and its columns."""
        options, alike = self._options, defaultdict(list)
        for file, head in self._heads.items():
            alike[frozenset(map(header_key, head.frame.columns))].append(file)
        wanted = _content(options.usual)

        def merit(files: list[str]) -> tuple[bool, bool, int, int]:
            head, rows = self._heads[files[0]], sum(len(self._heads[f].rows) for f in files)
            return not head.find(KEY), all(map(head.find, wanted)), len(files), rows

        errors = []
        for files in sorted(alike.values(), key=merit, reverse=True):
            file = max(files, key=lambda each: len(self._heads[each].rows))
            try:
                if self._heads[file].frame.is_empty():
                    raise AnyshotError(f"{file} has a header but no samples.")
                return file, infer_columns(self._heads[file], options, self._readers[file].places)
            except AnyshotError as error:
                errors.append(error)
        raise errors[0]

    def _why_stray(self, file: str) -> str | None:
        head = self._heads[file]
        if lacking := [name for name in _content(self._columns) if not head.find(name)]:
            return f"it has no column {quoted(lacking[0])}"
        if head.find(KEY) and not self._heads[self._model].find(KEY):
            return "Anyshot wrote it"
        return "it has no rows" if head.frame.is_empty() else None

    def _parts(self) -> Iterator[Source]:
        """Each file's samples under their own ids."""
        first, options = None, replace(self._options, usual=self._columns)
        splits = any(not is_held_out(basename(table.name)) for table in self._read)
        for table in self._read:
            head, own = self._heads[table.file], options
            if options.label_column and not head.find(options.label_column):
                own = replace(options, use_labels=False)
            for part, _ in replace(self._readers[table.file], options=own):
                first = first or part
                part = as_batch(with_features_of(first, part, table.file), table.name)
                if splits and is_held_out(basename(table.name)):
                    part = _as_truth(part, table.file)
                usual = columns_note(part.chosen, own.use_labels)
                yield replace(
                    part,
                    notes=tuple(n for n in part.notes if n != usual or table.file == self._model),
                    skipped=tuple(replace(s, id=f"{table.name}/{s.id}") for s in part.skipped),
                )

    def _prefixed(self, batches: pl.DataFrame, numbered: set[str]) -> set[str]:
        return colliding(batches) | numbered | {t.name for t in self._known if t.prefixed}

    def _notes(self, of_files: Sequence[str]) -> tuple[str, ...]:
        names = [table.file for table in self._read]
        notes = [f"Read {counted(len(names), 'table')}, each as a batch: {listed(names, 3)}."]
        by_reason = defaultdict(list)
        for file, reason in self._strays.items():
            by_reason[reason].append(file)
        notes += [f"Left out {listed(files)}: {reason}." for reason, files in by_reason.items()]
        return (*notes, *[*dict.fromkeys(of_files)][:MOST_LISTED])


def _table_files(tree: Tree) -> list[str]:
    """Without the files that Excel keeps beside a workbook while it is open."""
    return [file for file in tree.tables if not basename(file).startswith("~$")]


def _in_order(known: Sequence[TableFile], files: Sequence[str]) -> list[TableFile]:
    """New files come after the known ones, so that no earlier sample's place or id changes."""
    tables = {table.file: table for table in known}
    taken = {table.name for table in known}
    for file, legible in zip(files, path_ids(files), strict=True):
        if file not in tables:
            stem = splitext(legible)[0]
            tables[file] = TableFile(file, legible if stem in taken else stem)
            taken.add(tables[file].name)
    return [*tables.values()]


def _content(columns: Columns) -> tuple[str, ...]:
    images = (columns.image,) if columns.image else ()
    return columns.lists or columns.numbers or images or columns.texts


def _as_truth(part: Source, file: str) -> Source:
    """As in a folder called test/, the labels of test.csv only score."""
    if not part.samples["label"].count():
        return part
    samples = part.samples.with_columns(
        truth=pl.coalesce("truth", "label"), label=pl.lit(None, pl.String)
    )
    note = f"The labels of {quoted(file)} are ground truth, going by its name."
    return replace(part, samples=samples, notes=(*part.notes, note))


def _spelled(columns: Columns, source: Source) -> Columns:
    """The roles, with each column spelled as the joined source has it."""
    find = Table("", source.columns, pl.Series()).find
    return replace(
        columns,
        texts=tuple(find(name) or name for name in columns.texts),
        id=find(columns.id),
        label=find(columns.label),
    )
