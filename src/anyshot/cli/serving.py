"""The command that serves a classifier."""

import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from anyshot.cli import arguments as arg
from anyshot.cli.groups import Promised, with_groups
from anyshot.cli.opening import running
from anyshot.cli.terminal import say

app = typer.Typer()


@app.command(epilog=arg.examples("serve classifier/ --port 8000"))
@with_groups
def serve(
    classifier: Annotated[
        Path, typer.Argument(metavar="CLASSIFIER", help="A folder from `export`.")
    ],
    among: arg.Among = None,
    probabilities: arg.Probabilities = False,
    min_probability: arg.MinProbability = 0,
    full: arg.Full = False,
    *,
    promised: Promised,
    device: arg.Device = "auto",
    host: arg.Host = "127.0.0.1",
    allow_host: arg.AllowHosts = None,
    port: arg.Port = 0,
) -> None:
    """Answer texts or images with predictions, over HTTP."""
    from anyshot.classifier.folder import load
    from anyshot.server import deployed

    with running(device) as runtime:
        server = deployed.serve(
            load(classifier, runtime),
            host=host,
            port=port,
            allow_hosts=allow_host or (),
            among=among,
            probabilities=probabilities,
            min_probability=min_probability,
            full=full,
            **promised.keywords(),
        )
    try:
        # This is how a container or a service manager asks a program to stop.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        print(server.url, flush=True)
        say("POST to /predict with that token; /openapi.json describes it. Press Ctrl-C to stop.")
        server.wait()
    finally:
        server.stop()
