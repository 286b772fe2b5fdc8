"""The commands that make a project and serve it."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from anyshot.cli import arguments as arg
from anyshot.cli.groups import ProjectChoices, Serving, TableChoices, with_groups
from anyshot.cli.opening import opened, running, tell
from anyshot.cli.terminal import print_json, say
from anyshot.errors import AnyshotError
from anyshot.messages import counted
from anyshot.progress import both

if TYPE_CHECKING:
    from anyshot.api.project import Project
    from anyshot.encoders.runtime import Runtime
    from anyshot.project.samples.following import MatchBy
    from anyshot.project.workspace import Workspace

app = typer.Typer()
BROWSER_PATIENCE = 5
"""Seconds to wait for the source to be read, so that a mistake ends before a tab opens."""


@app.command(epilog=arg.examples("demo"))
@with_groups
def demo(
    *,
    project: arg.Folder = None,
    method: arg.Method = None,
    seed: arg.Seed = None,
    serving: Serving,
) -> None:
    """Try Anyshot on handwritten digits, with nothing to download."""
    from anyshot.project.demo import open_demo
    from anyshot.project.edits.options import Options

    options = Options(method=method, seed=seed)
    _serve(partial(open_demo, project or Path("demo.anyshot"), options), serving)


@app.command(
    "open",
    epilog=arg.examples(
        "open photos/", "open tickets.csv --text-column body", "open photos.anyshot --no-browser"
    ),
)
@with_groups
def open_(
    choices: ProjectChoices, table: TableChoices, serving: Serving, match_by: arg.MatchBy = None
) -> None:
    """Open a source or a project in the browser. A new source gets a project."""
    _serve(
        partial(_load, choices, table, reopen=True, match_by=match_by),
        serving,
        choices.device,
        choices.cluster,
    )


@app.command(
    epilog=arg.examples(
        "create photos.zip --labels labels.csv", "create birds/ --attributes traits.xlsx"
    )
)
@with_groups
def create(
    choices: ProjectChoices, table: TableChoices, full: arg.Full = False, json: arg.Json = False
) -> None:
    """Create a project and encode its samples. Run it again to resume after Ctrl-C."""
    from anyshot.api.project import Project

    with running(choices.device, choices.cluster) as runtime:
        created = Project(_load(choices, table, runtime, reopen=False))
        if full:
            created.encode()
        created.workspace.prepare()
    _introduce(created)
    if json:
        print_json(created.info())


@app.command(epilog=arg.examples("encode photos.anyshot"))
def encode(
    project: arg.ProjectFolder, device: arg.Device = "auto", cluster: arg.Cluster = None
) -> None:
    """Encode the samples of a large project that still wait. Run it again to resume."""
    with opened(project, device=device, cluster=cluster, prepared=False) as found:
        found.encode()
        found.workspace.prepare()
        say(f"All {counted(found.info().samples, 'sample')} are encoded.")


@app.command(
    epilog=arg.examples("add tickets.anyshot today.csv", "add photos.anyshot card/ --name week-12")
)
@with_groups
def add(
    project: arg.ProjectFolder,
    source: arg.Source,
    *,
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="The batch's name. [default: the source's]"),
    ] = None,
    labels: arg.Labels = None,
    truth: arg.Truth = None,
    label_column: arg.LabelColumn = None,
    no_label: arg.NoLabel = None,
    table: TableChoices,
    by: arg.By = None,
    device: arg.Device = "auto",
    cluster: arg.Cluster = None,
    json: arg.Json = False,
) -> None:
    """Add a batch of samples to a project, which keeps a copy."""
    reading: dict[str, Any] = vars(table) | {"label_column": label_column, "no_label": no_label}
    with opened(project, device=device, cluster=cluster) as found:
        outcome = found.add(source, name=name, labels=labels, truth=truth, by=by, **reading)
    tell(outcome, json)


def _load(
    given: ProjectChoices,
    table: TableChoices,
    runtime: "Runtime",
    reopen: bool,
    match_by: "MatchBy | None" = None,
) -> "Workspace":
    from anyshot.exchange.importing import read_export
    from anyshot.project import creation
    from anyshot.project.edits.options import Options
    from anyshot.project.storage.authors import acting
    from anyshot.sources.samples import SourceOptions

    source, folder = given.source, given.project or creation.default_folder(given.source)
    columns = SourceOptions.of(
        label_column=given.label_column,
        no_label=given.no_label,
        group_column=given.group_column,
        multilabel=given.multilabel,
        **vars(table),
    )
    options = Options(
        labels=read_export(given.labels, given.multilabel),
        truth=read_export(given.truth, given.multilabel),
        classes=given.classes,
        attributes=given.attributes,
        encoders=given.encoder or None,
        method=given.method,
        seed=given.seed,
        among=given.among,
        use_pool=False if given.no_pool else None,
    )
    with acting(given.by):
        if reopen and creation.is_project(source):
            workspace = creation.resume(source, None, columns, options, runtime, match_by)
        elif reopen and creation.is_project(folder):
            workspace = creation.resume(folder, source, columns, options, runtime, match_by)
        else:
            workspace = creation.create(source, folder, columns, options, runtime)
        workspace.by = given.by and workspace.author.name
    return workspace


def _introduce(project: "Project") -> None:
    info = project.info()
    say("\n".join([*info.notes, str(info), f"The project is in {project.path}"]))


def _serve(
    load: Callable[["Runtime"], "Workspace"],
    serving: Serving,
    device: str = "auto",
    cluster: str | None = None,
) -> None:
    """Show the page first, so that reading and encoding can be watched in it."""
    import webbrowser

    from anyshot.server.serving import Server
    from anyshot.server.workbench import Workbench

    loaded = threading.Event()

    def load_and_show() -> "Workspace":
        workspace = load(runtime)
        loaded.set()
        return workspace

    def open_browser() -> None:
        loaded.wait(BROWSER_PATIENCE)
        webbrowser.open(server.url)

    workbench = Workbench(load=load_and_show)
    server = Server(workbench, serving.host, serving.port, serving.allow_host or ())
    print(server.url, flush=True)
    if not serving.no_browser:
        threading.Thread(target=open_browser, daemon=True).start()
    try:
        with running(device, cluster) as runtime, workbench.jobs.tracking():
            runtime.progress = both(runtime.progress, workbench.jobs.report)
            try:
                workbench.prepare()
            except AnyshotError as error:
                # Such as a download that failed, while someone labels with the first model.
                if workbench.project is None or workbench.project.workspace.latest is None:
                    raise
                say(f"Error: {error}")
        runtime.progress = workbench.jobs.report
        if workbench.project is None or workbench.paused:
            say("Stopped. What is done is kept: go on from the page.")
        else:
            _introduce(workbench.project)
            workbench.jobs.start("prepare", workbench.encode)
        say("Press Ctrl-C to stop. Every edit is saved as it is made.")
        server.wait()
    finally:
        server.stop()
