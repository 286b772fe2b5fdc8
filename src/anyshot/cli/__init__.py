"""The command line: a thin adapter over `Project`. Commands import what they need when they run."""

import gc
import io
import os
import sys
import warnings
from typing import Annotated

import typer

from anyshot.cli import answers, arguments, colleagues, exports, projects, serving, trust
from anyshot.cli.terminal import say
from anyshot.errors import EXPECTED, AnyshotWarning, reason

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    # Typer loads pydantic for any flag whose default is None, which doubles a command's --help.
    context_settings={
        "default_map": dict.fromkeys(("help", "install_completion", "show_completion"), False)
    },
    epilog=arguments.examples(
        "demo",
        "open photos/ --classes fox,badger,empty",
        "predict photos.anyshot -o predictions.csv",
    ),
)
app.add_typer(projects.app)
app.add_typer(answers.app)
app.add_typer(trust.app)
app.add_typer(colleagues.app)
app.add_typer(exports.app)
app.add_typer(serving.app)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"anyshot {version('anyshot')}")
        raise typer.Exit


@app.callback()
def _anyshot(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Turn images or texts with few labels, or none, into a classifier you can trust."""


def main() -> None:
    # Idle BLAS threads spin for a while by default, just when the browser needs a core to draw.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows takes a code page, which may lack the letters of a class's name.
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.simplefilter("default", AnyshotWarning)
    warnings.showwarning = lambda message, *_, **__: say(str(message))
    gc.disable()  # Until the libraries are loaded: see `opening.running`.
    try:
        app(prog_name="anyshot")
    except EXPECTED as error:
        say(f"Error: {reason(error)}")
        sys.exit(1)
    finally:
        # Or Python would search all of PyTorch's objects as it exits, which takes a second.
        gc.freeze()
        gc.enable()
