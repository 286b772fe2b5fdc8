"""The commands that tell how far to trust a project."""

from pathlib import Path
from typing import Annotated

import typer

from anyshot.cli import arguments as arg
from anyshot.cli.opening import check_output, opened, tell_scores, write
from anyshot.cli.terminal import say
from anyshot.errors import AnyshotError

app = typer.Typer()

TEST_SET = 300
"""Answers enough to assure a precision of 90 to 95% for much of a pool."""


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
        "audit photos.anyshot -n 100 -o audit.csv",
        "audit photos.anyshot --answers audit.csv",
        "audit photos.anyshot --keep -o test-set.csv",
        "audit photos.anyshot --take 50 --by ann -o ann.csv",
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
    keep: Annotated[
        bool,
        typer.Option(
            "--keep", help=f"Keep the answers as a test set that never teaches. [N: {TEST_SET}]"
        ),
    ] = False,
    release: Annotated[
        bool, typer.Option("--release", help="End the test set, and make shots of its answers.")
    ] = False,
    discard: Annotated[bool, typer.Option("--discard", help="Drop the audit under way.")] = False,
    take: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="List N open questions that nobody else is given."),
    ] = None,
    finish: Annotated[
        bool, typer.Option("--finish", help="Score a shared audit before every answer is in.")
    ] = False,
    by: arg.By = None,
    output: arg.Output = None,
    json: arg.Json = False,
) -> None:
    """Measure accuracy on a random sample. Alone, shows the open questions or the last result."""
    check_output(output, answers)
    with opened(project, output, by=by) as found:
        if discard:
            say(str(found.audits.discard()))
        if release:
            say(str(found.audits.release()))
        under_way = found.audits.questions()
        if answers:
            say(str(found.audits.answer_table(answers, by=by)))
            waiting = sum(question.answer is None for question in found.audits.questions())
            if waiting and not (finish or take) and found.hand_outs.shares_audit():
                say(f"The audit is shared, and waits for {waiting:,} more. --finish scores it now.")
                return
        finish = finish or bool(answers and under_way and not (take and waiting))
        if finish:
            earlier = len(found.audits.results())
            say(str(found.audits.finish(keep=keep)))
            for top_up in found.audits.results()[earlier:-1]:
                say(str(top_up))
        # An audit that was begun for the test set is only shown again.
        if n or (keep and not (answers or finish) and not (under_way and under_way[0].keep)):
            say(found.audits.start(n or TEST_SET, keep=keep).summary + ".")
        questions, results = found.audits.table(), found.audits.results()
        if take and (len(questions) or not finish):
            questions = found.hand_outs.audit(take)
            if questions.is_empty():
                say("Every question is answered, or is out with someone else.")
                return
        if not finish and (on_test_set := found.audits.test_score()):
            results.append(on_test_set)
    if len(questions):
        say('Fill in every label, or "none of these", and give the table to --answers.')
        write(questions, output, json)
    elif results:
        tell_scores(results[-1], output, json)
    elif not discard:
        raise AnyshotError("The project has had no audit. Begin one with -n 100.")


@app.command(
    epilog=arg.examples(
        "compare photos.anyshot", "compare photos.anyshot 12", "compare photos.anyshot v1/ v2/"
    )
)
def compare(
    project: arg.ProjectFolder,
    before: Annotated[
        str | None,
        typer.Argument(metavar="BEFORE", help="A step's number, or a classifier from `export`."),
    ] = None,
    after: Annotated[
        str | None, typer.Argument(metavar="AFTER", help="Another. [default: the project now]")
    ] = None,
    output: arg.Output = None,
    json: arg.Json = False,
) -> None:
    """Compare two states on the test set. Alone, compares every step with now."""
    from anyshot.views.trust.testset import steps_table

    states = [int(each) if each.isdecimal() else Path(each) for each in (before, after) if each]
    check_output(output, *(state for state in states if isinstance(state, Path)))
    with opened(project, output) as found:
        if states:
            return tell_scores(found.audits.compare(*states), output, json)
        if not (steps := found.audits.steps()):
            raise AnyshotError("No step has been scored on a test set. `audit --keep` makes one.")
    return write(steps_table(steps), output, json)


@app.command(epilog=arg.examples("count photos.anyshot", "count photos.anyshot --by-column site"))
def count(
    project: arg.ProjectFolder,
    by_column: arg.ByColumn = None,
    output: arg.Output = None,
    json: arg.JsonLines = False,
) -> None:
    """Estimate how many samples each class has. Audits correct the predictions."""
    with opened(project, output) as found:
        table = found.counts(by_column)
    write(table, output, json)
