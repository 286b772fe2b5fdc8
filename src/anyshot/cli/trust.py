"""The commands that tell how far to trust a project."""

from pathlib import Path
from typing import Annotated

import typer

from anyshot.cli import arguments as arg
from anyshot.cli.opening import check_output, opened, tell_scores, write
from anyshot.cli.terminal import say
from anyshot.errors import AnyshotError

app = typer.Typer()


def _ranking(name: str, help: str) -> None:
    """Add the command that lists what the method of `DoubtsView` with this name flags."""

    @app.command(name, help=help, epilog=arg.examples(f"{name} photos.anyshot -o {name}.csv"))
    def command(
        project: arg.ProjectFolder,
        every: Annotated[
            bool, typer.Option("--all", help="Rank them all, flagged or not.")
        ] = False,
        output: arg.Output = None,
        json: arg.JsonLines = False,
    ) -> None:
        with opened(project, output) as found:
            table = getattr(found.doubts, name)().drop("row")
        if not (every or table["flagged"].any()):
            say("None is flagged. --all ranks them anyway.")
        write(table if every else table.filter("flagged"), output, json)


_ranking("suspects", "List the shots that look mislabelled. Each has its likely class.")
_ranking("strangers", "List the samples that look like no class. A group could be a new one.")


@app.command(epilog=arg.examples("duplicates photos.anyshot"))
def duplicates(
    project: arg.ProjectFolder, output: arg.Output = None, json: arg.JsonLines = False
) -> None:
    """List near-duplicates, such as bursts and repeated texts."""
    with opened(project, output) as found:
        table = found.doubts.duplicates().drop("row")
    write(table, output, json)


@app.command(
    epilog=arg.examples(
        "audit photos.anyshot -n 100 -o audit.csv", "audit photos.anyshot --answers audit.csv"
    )
)
def audit(
    project: arg.ProjectFolder,
    n: Annotated[
        int | None, typer.Option("-n", metavar="N", min=1, help="Begin an audit of N samples.")
    ] = None,
    answers: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Score its table, with the labels filled in."),
    ] = None,
    discard: Annotated[bool, typer.Option("--discard", help="Drop the audit under way.")] = False,
    output: arg.Output = None,
    json: arg.Json = False,
) -> None:
    """Measure accuracy on a random sample. Alone, shows the open questions or the last result."""
    check_output(output, answers)
    with opened(project, output) as found:
        if discard:
            say(str(found.audits.discard()))
        if answers:
            found.audits.answer_table(answers)
            say(str(found.audits.finish()))
        if n:
            found.audits.start(n)
        questions, results = found.audits.table(), found.audits.results()
    if len(questions):
        say('Fill in every label, or "none of these", and give the table to --answers.')
        write(questions, output, json)
    elif results:
        tell_scores(results[-1], output, json)
    elif not discard:
        raise AnyshotError("The project has had no audit. Begin one with -n 100.")
