"""What commands do around their own work: open the project, guard the output, tell the result."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from anyshot.cli.terminal import print_json, progress, say
from anyshot.errors import AnyshotError

if TYPE_CHECKING:
    import polars as pl

    from anyshot.api.project import Project
    from anyshot.encoders.runtime import Runtime
    from anyshot.project.outcome import Outcome
    from anyshot.project.samples.following import MatchBy
    from anyshot.views.evaluation import Evaluation
    from anyshot.views.set_evaluation import MultiLabelEvaluation
    from anyshot.views.trust.audits import Audit
    from anyshot.views.trust.testset import Comparison


@contextmanager
def running(
    device: str = "auto", cluster: str | None = None, no_pool: bool = False
) -> Iterator["Runtime"]:
    """A runtime that shows its progress in the terminal. Enter it after a command's imports."""
    from anyshot.encoders.runtime import Runtime

    # What imports make is never garbage, and searching it would be a tenth of a short command.
    gc.freeze()
    gc.enable()
    with progress() as report:
        yield Runtime(device, cluster, report, use_pool=not no_pool)


@contextmanager
def opened(
    folder: Path,
    output: Path | None = None,
    no_pool: bool = False,
    device: str = "auto",
    cluster: str | None = None,
    prepared: bool = True,
    match_by: "MatchBy | None" = None,
    by: str | None = None,
) -> Iterator["Project"]:
    from anyshot.api.labels import keep_answers
    from anyshot.api.project import Project
    from anyshot.project.creation import default_folder, is_project
    from anyshot.project.workspace import Workspace
    from anyshot.views.notes import source_changes

    if not is_project(folder) and is_project(likely := default_folder(folder)):
        raise AnyshotError(f"{folder} is not a project. Did you mean {likely}?")
    with running(device, cluster, no_pool) as runtime:
        project = Project(Workspace(folder, runtime, match_by=match_by))
        project.by = by
        for note in (*project.workspace.notes, *source_changes(project.workspace.decisions())):
            say(note)
        check_output(output, project=project)
        if output:
            keep_answers(project.workspace, output)
        if prepared:
            project.workspace.prepare()
        yield project


def check_output(output: Path | None, *given: Any, project: "Project | None" = None) -> None:
    """Refuse to replace what the command was `given`, or the project, its source or its tables."""
    from anyshot.project.storage import inputs

    if project is None:
        return inputs.check_output(output, *given)
    return project.workspace.check_output(output, *given)


def write(
    table: "pl.DataFrame | Iterator[pl.DataFrame]", output: Path | None, json: bool = False
) -> None:
    from anyshot.sources import write_table

    write_table(table, output, json=json)
    if output:
        say(f"Wrote {output}.")


def tell(outcome: "Outcome", json: bool) -> None:
    if json:
        print_json(outcome)
    else:
        say(str(outcome))


def tell_scores(
    scores: "Evaluation | MultiLabelEvaluation | Audit | Comparison",
    output: Path | None,
    json: bool,
) -> None:
    say(str(scores))
    if json:
        print_json(scores)
    if output or not json:
        write(scores.table(), output)
