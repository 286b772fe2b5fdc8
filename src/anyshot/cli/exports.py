"""The commands that take a project's result away."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from anyshot.cli import arguments as arg
from anyshot.cli.groups import Promised, with_groups
from anyshot.cli.opening import check_output, opened
from anyshot.cli.terminal import say

app = typer.Typer()

_HOW_TO_USE = {
    "classifier": "the classifier. Use it with `anyshot predict {folder} SOURCE`",
    "onnx": "the classifier with its encoders. `anyshot predict {folder} SOURCE` and `anyshot "
    "serve {folder}` need only the extra [onnx]",
    "folders": "a folder for each class in {folder}, as ImageFolder and imagefolder load them",
    "fiftyone": "a FiftyOneImageClassificationDataset in {folder}: labels.json has the labels "
    "that a person gave, and predictions.json the model's",
    "label-studio": "{folder}: give Label Studio config.xml as the labelling setup, then import "
    "tasks.json",
}


@app.command(
    epilog=arg.examples(
        "export photos.anyshot -o classifier/",
        "export photos.anyshot --precision 0.95 -o classifier/",
        "export tickets.anyshot --format onnx -o classifier/",
        "export photos.anyshot --format folders --min-probability 0.9 -o sorted/",
        "export tickets.anyshot --format label-studio -o tasks/",
    )
)
@with_groups
def export(
    project: arg.ProjectFolder,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="A new folder.")],
    format: Annotated[
        Literal["classifier", "onnx", "folders", "fiftyone", "label-studio"],
        typer.Option(help="A classifier, one that runs without PyTorch, or samples for a tool."),
    ] = "classifier",
    min_probability: arg.MinProbability = 0,
    full: arg.Full = False,
    *,
    promised: Promised,
) -> None:
    """Write a classifier, or the samples for another tool."""
    with opened(project) as found:
        check_output(output, project=found)
        found.export(
            output, format, min_probability=min_probability, full=full, **promised.keywords()
        )
        promised.tell(found, new=format in ("classifier", "onnx"), full=full)
    say(f"Wrote {_HOW_TO_USE[format].format(folder=output)}.")


@app.command(epilog=arg.examples("report photos.anyshot -o report.html"))
def report(
    project: arg.ProjectFolder,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="An .html file.")],
    by_column: arg.ByColumn = None,
) -> None:
    """Write a report for a colleague, as one HTML file."""
    with opened(project, output) as found:
        found.report(output, by_column)
    say(f"Wrote {output}.")
