"""The commands for several people who share a project."""

from typing import Annotated

import typer

from anyshot.cli import arguments as arg
from anyshot.cli.opening import opened, tell, write
from anyshot.cli.terminal import say
from anyshot.errors import AnyshotError

app = typer.Typer()


@app.command(
    epilog=arg.examples(
        "conflicts photos.anyshot -o conflicts.csv", "conflicts photos.anyshot --side ann"
    )
)
def conflicts(
    project: arg.ProjectFolder,
    side: Annotated[
        str | None, typer.Option(metavar="NAME", help="Settle them with this person's labels.")
    ] = None,
    keep: Annotated[bool, typer.Option("--keep", help="Settle them with those in use.")] = False,
    by: arg.By = None,
    output: arg.Output = None,
    json: arg.JsonLines = False,
) -> None:
    """List the labels that people disagree on, or settle them."""
    if keep and side is not None:
        raise AnyshotError("Give --side or --keep, not both.")
    with opened(project, output, by=by) as found:
        if keep or side is not None:
            return tell(found.conflicts.settle(side=side), json)
        table = found.conflicts.table()
    advice = "To settle a row, fill in its label, and give the table to `anyshot label`."
    say(advice if len(table) else "There is no conflict.")
    return write(table, output, json)


@app.command(
    "hand-outs",
    epilog=arg.examples("hand-outs photos.anyshot", "hand-outs photos.anyshot --release ann"),
)
def hand_outs(
    project: arg.ProjectFolder,
    release: Annotated[
        str | None, typer.Option(metavar="NAME", help="Let others have this person's samples.")
    ] = None,
    output: arg.Output = None,
    json: arg.JsonLines = False,
) -> None:
    """List the samples that are out with someone."""
    with opened(project, output) as found:
        if release is not None:
            found.hand_outs.release(release)
        table = found.hand_outs.table()
    write(table, output, json)


@app.command(epilog=arg.examples("history photos.anyshot"))
def history(
    project: arg.ProjectFolder, output: arg.Output = None, json: arg.JsonLines = False
) -> None:
    """List the edits, with who made each."""
    import polars as pl

    with opened(project, output, prepared=False) as found:
        steps = [(e.id, e.time, e.author, e.summary, e.undone) for e in found.history()]
    write(
        pl.DataFrame(
            steps, ["step", "time", "by", "edit", "undone"], orient="row", infer_schema_length=None
        ),
        output,
        json,
    )
