"""Which sample each row of a label table means. Content outranks a row number or a file's name."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import closest, counted, listed, option, quoted
from anyshot.project.label_tables.reading import LabelRows
from anyshot.project.storage.anchors import plain_text
from anyshot.sources.batches.joining import batches_of
from anyshot.sources.labels import CONTENT_LENGTH
from anyshot.sources.samples import Source

_EVIDENCE = (
    (pl.col("content"), pl.col("fingerprint").str.head(CONTENT_LENGTH)),
    (pl.col("text"), pl.col("text")),
    (plain_text(pl.col("text")), plain_text(pl.col("text"))),
)
"""What a table's row and its sample have in common, the strictest first."""


@dataclass(frozen=True)
class Matches:
    found: pl.DataFrame
    """The table's rows that mean a sample, each with that sample's `row` in the source."""
    unknown: pl.DataFrame
    """Those that mean none, or one of several `copies` without telling which."""
    notes: list[str]


def match(rows: LabelRows, source: Source) -> Matches:
    """A row goes to the sample with its id, unless its content is not that sample's."""
    samples = source.samples.with_columns(own=batches_of(source)["id"]).with_row_index("row")
    frame = rows.frame.with_columns(sample=rows.ids.find(rows.frame["id"]))
    named = samples.select("row", sample="id").join(frame, "sample", "semi")
    frame = frame.join(named, "sample", "left", maintain_order="left").with_columns(
        copies=pl.lit(None, pl.List(pl.UInt32))
    )
    by_id_alone = pl.col("content").is_null() & pl.col("text").is_null()
    settled, seeking = [frame.filter(by_id_alone)], frame.filter(~by_id_alone)
    notes = _inexact_notes(settled[0])
    for theirs, ours in _EVIDENCE:
        if seeking.select(theirs).to_series().count():
            done, seeking = _by_content(seeking.with_columns(value=theirs), samples, ours)
            settled.append(done)
    frame = pl.concat([*settled, seeking.with_columns(row=pl.lit(None, pl.UInt32))]).sort(
        "line", maintain_order=True
    )

    found, unknown = frame.drop_nulls("row"), frame.filter(pl.col("row").is_null())
    moved = found["sample"].is_not_null() & (
        source.samples["id"].gather(found["row"]) != found["sample"]
    )
    moved &= samples["own"].gather(found["row"]).ne_missing(found["id"])
    if moved.any():
        notes.append(
            f"Matched {counted(int(moved.sum()), 'row')} by content, as the id is another sample's."
        )
    unread = unknown["sample"].is_in([sample.id for sample in source.skipped]).fill_null(False)
    if source.numbered:
        # A row number does not vouch for a row whose text is no sample's.
        unread &= unknown["text"].is_null()
    if lost := unknown["sample"].filter(unread).to_list():
        notes.append(
            f"Left out the labels of {counted(len(lost), 'skipped sample')}: {listed(lost)}."
        )
    return Matches(found, unknown.filter(~unread), notes)


def _by_content(
    rows: pl.DataFrame, samples: pl.DataFrame, value: pl.Expr
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows whose `value` some sample has, each with its sample if that is clear; the rest."""
    agrees = rows["value"] == samples[rows["row"].fill_null(0)].select(value).to_series()
    rows = rows.with_columns(
        agrees=(agrees & rows["row"].is_not_null()).fill_null(False),
        alike=pl.len().over("value"),
        unanimous=pl.col("label").n_unique().over("value") == 1,
    )
    done, rest = rows.filter("agrees"), rows.filter(~pl.col("agrees"))
    if len(rest):
        # A batch's own id tells its sample from exact copies in other batches.
        own = samples.select(value=value, id="own", meant="row").join(rest, ["value", "id"], "semi")
        rest = rest.join(own.group_by("value", "id").agg(pl.max("meant")), ["value", "id"], "left")
        meant = rest.drop_nulls("meant").with_columns(row="meant", copies=None).drop("meant")
        done = pl.concat([done, meant], how="diagonal_relaxed")
        rest = rest.filter(pl.col("meant").is_null()).drop("meant")
        copies = samples.select(value=value, copies="row").join(rest, "value", "semi")
        rest = rest.drop("copies").join(copies.group_by("value").agg("copies"), "value", "left")
        count = pl.col("copies").list.len()
        # Among exact copies the choice does not matter if the table gives them all one label.
        for_all = pl.col("unanimous") & ((pl.col("alike") >= count) | pl.col("id").is_null())
        known = rest.drop_nulls("copies").with_columns(for_all=for_all & (count > 1))
        each = known.filter("for_all").unique(["value", "cell"], keep="first")
        done = pl.concat(
            [
                done,
                each.with_columns(row="copies", copies=None).explode("row"),
                known.filter(~pl.col("for_all")).with_columns(
                    row=pl.when(count == 1).then(pl.col("copies").list.first()),
                    copies=pl.when(count > 1).then("copies"),
                ),
            ],
            how="diagonal_relaxed",
        )
        rest = rest.filter(pl.col("copies").is_null())
    columns = rows.drop("value", "agrees", "alike", "unanimous").columns
    return done.select(columns), rest.select(columns)


def _inexact_notes(rows: pl.DataFrame) -> list[str]:
    depth = pl.col("id", "sample").str.count_matches(r"[/\\]")
    depths = rows.select(depth)
    inexact = rows.filter((depths["id"] != depths["sample"]).fill_null(False))
    if inexact.is_empty():
        return []
    example = f"{quoted(inexact['id'][0])} to {quoted(inexact['sample'][0])}"
    return [f"Matched {counted(len(inexact), 'id')} by the end of the path: {example}."]


def one_label_each(rows: LabelRows, found: pl.DataFrame, source: Source) -> pl.DataFrame:
    """The first of each sample's rows. Two that disagree are an error."""
    first = found.with_columns(pl.col("label", "line").first().over("row").name.prefix("first_"))
    if len(clashes := first.filter(pl.col("label").ne_missing(pl.col("first_label")))):
        row = clashes.row(0, named=True)
        raise AnyshotError(
            f"{rows.place(row)}: {quoted(source.samples['id'][row['row']])} is labelled "
            f"{quoted(row['label'] or '')}, but {quoted(row['first_label'] or '')} in row "
            f"{row['first_line']}. A sample has one label, given in one row."
        )
    return found.unique("row", keep="first", maintain_order=True)


def refuse_unknown(rows: LabelRows, unknown: pl.DataFrame, source: Source) -> None:
    if len(unknown):
        row = unknown.row(0, named=True)
        more = (
            f" {counted(len(unknown), 'row')} match no single sample." if len(unknown) > 1 else ""
        )
        raise AnyshotError(f"{rows.place(row)}: {_why_unknown(row, rows, source)}{more}")


def _why_unknown(row: Mapping[str, Any], rows: LabelRows, source: Source) -> str:
    if row["copies"]:
        ids = source.samples["id"].gather(sorted(row["copies"])).to_list()
        return (
            f"this is one of the exact copies {listed(ids, 3)}, and its id does not tell which. "
            "Give it one of those ids."
        )
    if row["content"]:
        return (
            "this sample is not in the project, whatever its id. It is from another source, or "
            "has been changed or removed since the table was written. To bring it in, give what "
            f"was predicted as {option('source')}. Otherwise delete the row."
        )
    if row["text"]:
        advice = " To go by the ids alone, delete the column of texts." if row["sample"] else ""
        return f"no sample has the text {quoted(row['text'])}.{advice}"
    if row["id"] is None:
        return f"the label {quoted(row['label'])} has no id."
    return f"no sample has the id {quoted(row['id'])}.{closest(row['id'], rows.ids.known)}"
