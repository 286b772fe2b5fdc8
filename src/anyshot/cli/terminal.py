"""What goes to the terminal: notes and progress on standard error, results on standard output."""

import json
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from anyshot.messages import reworded
from anyshot.progress import Progress, silent


def say(text: str) -> None:
    print(plain(text), file=sys.stderr, flush=True)


def plain(text: str) -> str:
    """The text with options as flags, and with control characters spelled out, not obeyed."""
    text = reworded(text, _flag)
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def _flag(name: str, value: str) -> str:
    name = {"multilabel": "multi-label"}.get(name, name.replace("_", "-"))
    return {"": f"--{name}", "True": f"--{name}", "False": f"--no-{name}"}.get(
        value, f"--{name} {shlex.quote(value)}"
    )


def print_json(result: Any) -> None:
    print(json.dumps(result, default=asdict, indent=2))


@contextmanager
def progress() -> Iterator[Progress]:
    """A bar with the time left, on a terminal only."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
    )
    console = Console(stderr=True, soft_wrap=True)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        tasks: dict[str, bars.TaskID] = {}

        def report(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                for earlier in tasks.values():
                    bar.remove_task(earlier)
                tasks.clear()
                tasks[stage] = bar.add_task(plain(stage), completed=done)
            bar.update(tasks[stage], completed=done, total=total, visible=done < total)

        yield report
