"""The commands that ask a project something, or teach it."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from anyshot.cli import arguments as arg
from anyshot.cli.groups import Promised, TableChoices, with_groups
from anyshot.cli.opening import check_output, opened, running, tell, tell_scores, write
from anyshot.cli.terminal import plain, print_json, say
from anyshot.errors import AnyshotError

app = typer.Typer()

ProjectOrClassifier = Annotated[
    Path, typer.Argument(metavar="PROJECT", help="A project, or a classifier from `export`.")
]


@app.command(epilog=arg.examples("info photos.anyshot --json", "info classifier/"))
def info(project: ProjectOrClassifier, json: arg.Json = False) -> None:
    """Describe a project, or a classifier and how it was made."""
    from anyshot.classifier.folder import is_classifier, load_classifier
    from anyshot.views.overview import Unfinished

    if is_classifier(project):
        described = load_classifier(project).info()
        return print_json(described) if json else print(plain(str(described)))
    with opened(project, prepared=False) as found:
        overview = found.info() if found.workspace.encoded else Unfinished.of(found.workspace)
    if json:
        return print_json(overview)
    if isinstance(overview, Unfinished):
        return print(plain(f"{overview}\nNext: `anyshot open {project}` encodes the rest."))
    width = max(map(len, ["Learner", *found.classes, *(k.name for k in overview.learners)]))
    lines = [str(overview), f"Source: {overview.source}", *overview.notes]
    lines += ["", f"{'Class':{width}}  {'Shots':>7}  {'Predicted':>9}  Taught by"]
    lines += [
        f"{c.name:{width}}  {c.shots:7,}  {c.predicted:9,}  {', '.join(c.taught_by) or 'nothing'}"
        for c in overview.classes
    ]
    if overview.multilabel:
        lines += ["", f"{'Class':{width}}  Threshold"]
        lines += [f"{c.name:{width}}  {c.threshold:9.2f}" for c in overview.classes if c.taught_by]
    lines += ["", f"{'Learner':{width}}  {'Share':>7}"]
    lines += [
        f"{k.name:{width}}  {f'{k.share:.0%}' if k.on else 'off':>7}" for k in overview.learners
    ]
    return print(plain("\n".join([*lines, "", f"Next: {overview.next_step.text}"])))


@app.command(
    epilog=arg.examples(
        "suggest photos.anyshot -n 20 -o next.csv",
        "suggest photos.anyshot --find lynx -o next.csv",
        "suggest photos.anyshot -n 100 --by ann -o ann.xlsx",
        "suggest photos.anyshot -n 100 --by bo --format label-studio -o bo/",
    )
)
def suggest(
    project: arg.ProjectFolder,
    n: Annotated[int, typer.Option("-n", metavar="N", min=1, help="How many.")] = 10,
    find: Annotated[
        str | None,
        typer.Option(metavar="CLASS", help="List its likeliest members, to answer yes or no."),
    ] = None,
    words: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="Search by these words from now on. Adds a new CLASS."),
    ] = None,
    random: Annotated[
        bool | None,
        typer.Option(
            "--random/--no-random",
            help="Draw N at random, to estimate how many of CLASS remain. Or stop that.",
            show_default=False,
        ),
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Hand these out to one person, and to nobody else."),
    ] = None,
    format: Annotated[
        Literal["table", "label-studio"],
        typer.Option(help="An .xlsx table shows the images. For Label Studio, -o is a new folder."),
    ] = "table",
    output: arg.Output = None,
    json: arg.JsonLines = False,
) -> None:
    """List the samples most worth labelling. Fill in the label column and give it to `label`."""
    if find is None and (words is not None or random is not None):
        raise AnyshotError("--words and --random go with --find CLASS.")
    if format != "table" and output is None:
        raise AnyshotError("--format label-studio writes a folder. Name it with -o.")
    with opened(project, output, by=by) as found:
        if find is not None:
            if words is not None:
                found.find.start(find, words)
            if random is not None:
                found.find.draw(find, n) if random else found.find.stop_drawing(find)
            say(str(found.find.progress(find)))
        if output:
            table = found.hand_outs.export(output, n, format, find=find)
        else:
            table = found.suggest(n, find=find)
    if len(table) < n:
        say(f"Only {len(table):,} left to suggest{' that nobody else has' * bool(by)}.")
    if output:
        say(f"Wrote {output}.")
    else:
        write(table, None, json)


@app.command(epilog=arg.examples("label photos.anyshot next.csv", "label photos.anyshot sorted/"))
def label(
    project: arg.ProjectFolder,
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="A table (id,label), or an export: folder, zip or JSON."
        ),
    ],
    by: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Who labelled. [default: whom it was handed out to, or the login name]",
        ),
    ] = None,
    batch: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The ids are those that this batch came with."),
    ] = None,
    source: Annotated[
        Path | None,
        typer.Option("--source", metavar="SOURCE", help="The new samples that FILE corrects."),
    ] = None,
    json: arg.Json = False,
) -> None:
    """Add labels from a table or an export. Class folders, Label Studio and FiftyOne all do."""
    with opened(project) as found:
        outcome = found.label(file, by=by, batch=batch, source=source)
    tell(outcome, json)


@app.command(
    epilog=arg.examples("changes photos.anyshot --dismiss", "changes tickets.anyshot --match-by id")
)
def changes(
    project: arg.ProjectFolder,
    match_by: arg.MatchBy = None,
    dismiss: Annotated[bool, typer.Option("--dismiss", help="Stop telling of them.")] = False,
) -> None:
    """Tell what has changed in the source. It lists labelled samples that differ or are gone."""
    from anyshot.views.notes import source_changes

    with opened(project, prepared=False, match_by=match_by) as found:
        if not source_changes(found.workspace.decisions()):
            say("No change in the source needs your attention.")
        elif dismiss:
            found.dismiss_changes()
            say("Dismissed.")


@app.command(epilog=arg.examples("undo photos.anyshot"))
def undo(
    project: arg.ProjectFolder,
    by: arg.By = None,
    confirm: arg.Confirm = None,
    json: arg.Json = False,
) -> None:
    """Take back the last edit. With --by, that person's last edit."""
    with opened(project, prepared=False) as found:
        outcome = found.undo(by=by, confirm=confirm)
    tell(outcome, json)


@app.command(epilog=arg.examples("redo photos.anyshot"))
def redo(
    project: arg.ProjectFolder,
    by: arg.By = None,
    confirm: arg.Confirm = None,
    json: arg.Json = False,
) -> None:
    """Make an undone edit again."""
    with opened(project) as found:
        outcome = found.redo(by=by, confirm=confirm)
    tell(outcome, json)


@app.command(
    epilog=arg.examples(
        "predict photos.anyshot -o predictions.xlsx",
        "predict classifier/ new-photos/",
        "predict tickets.anyshot --precision 0.95",
    )
)
@with_groups
def predict(
    project: ProjectOrClassifier,
    source: Annotated[
        Path | None,
        typer.Argument(metavar="SOURCE", help="New samples. [default: the project's]"),
    ] = None,
    output: arg.Output = None,
    json: arg.JsonLines = False,
    among: arg.Among = None,
    no_pool: arg.NoPool = False,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Add a column for each class.")
    ] = False,
    min_probability: arg.MinProbability = 0,
    full: arg.Full = False,
    *,
    promised: Promised,
    table: TableChoices,
    device: arg.Device = "auto",
    cluster: arg.Cluster = None,
) -> None:
    """Give every sample a label and a confidence."""
    from anyshot.classifier import folder as classifier_folder

    choices: dict[str, Any] = {
        "among": among,
        "probabilities": probabilities,
        "min_probability": min_probability,
        **(promise := promised.keywords()),
    }
    check_output(output, project, source, among)
    if classifier_folder.is_classifier(project):
        if source is None:
            raise AnyshotError(
                f"{project} is a classifier, with no samples of its own. Name a SOURCE."
            )
        with running(device, cluster) as runtime:
            classifier = classifier_folder.load(project, runtime)
            if (
                classifier.wanted(**promise)
                and (assured := classifier.assurance(full, **promise)).share != 0
            ):
                say(str(assured))
            write(classifier.stream(source, full=full, **choices | vars(table)), output, json)
    else:
        with opened(project, output, no_pool, device, cluster) as found:
            if full and not source:
                found.encode()
            promised.tell(found, new=bool(source), full=full)
            if source:
                write(found.stream(source, full=full, **choices | vars(table)), output, json)
            else:
                write(found.predictions(**choices), output, json)


@app.command(
    epilog=arg.examples(
        "evaluate birds.anyshot --truth truth.csv --among unseen",
        "evaluate classifier/ labelled-tickets.csv",
    )
)
@with_groups
def evaluate(
    project: ProjectOrClassifier,
    source: Annotated[
        Path | None,
        typer.Argument(metavar="SOURCE", help="For a classifier, the samples to score it on."),
    ] = None,
    truth: arg.Truth = None,
    among: arg.Among = None,
    no_pool: arg.NoPool = False,
    output: arg.Output = None,
    confusion: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write how often each class is taken for each."),
    ] = None,
    json: arg.Json = False,
    label_column: arg.LabelColumn = None,
    full: arg.Full = False,
    *,
    table: TableChoices,
    device: arg.Device = "auto",
) -> None:
    """Score the predictions against true labels. Shots are left out."""
    from anyshot.api import classifiers
    from anyshot.classifier.folder import is_classifier, load
    from anyshot.project.storage import inputs

    for file in (output, confusion):
        check_output(file, project, source, truth, among)
    if output and confusion and output.resolve() == confusion.resolve():
        raise AnyshotError("-o and --confusion name the same file. Choose another for one.")
    if is_classifier(project):
        # A table of truth that holds its texts or images is a source too.
        source, truth = (source, truth) if source else (truth, None)
        if source is None:
            raise AnyshotError(
                f"{project} is a classifier, with no samples of its own. Name a labelled SOURCE."
                " `anyshot info` shows the accuracy that its project measured."
            )
        choices: dict[str, Any] = {"among": among, "label_column": label_column, "full": full}
        choices |= vars(table)
        with running(device) as runtime:
            result = classifiers.evaluate(load(project, runtime), source, truth, **choices)
    elif source or label_column or table != TableChoices():
        raise AnyshotError(
            "A project is scored on its own samples, against --truth. "
            "To score it on others, `export` it and evaluate the classifier."
        )
    else:
        with opened(project, output, no_pool, device) as found:
            check_output(confusion, project=found)
            if full:
                found.encode()
            result = found.evaluate(truth, among=among)
            inputs.remember(found.workspace.store, truth)
    if confusion:
        write(result.confusion_table(), confusion)
    tell_scores(result, output, json)
