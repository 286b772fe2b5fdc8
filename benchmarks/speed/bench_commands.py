"""Every command, from the start of its process to the end, on pools mixed from EuroSAT."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.report import apart, publish
from benchmarks.speed.pools import batch_file, pool_file

CASES = ((2_000, 24), (100_000, 24), (1_000_000, 4))
"""Samples and learners."""
MAIN_JOB = (
    "create SOURCE --project P",
    "suggest P -n 10",
    "label P labels.csv",
    "predict P -o predictions.csv",
    "open P --no-browser",
)
OTHERS = (
    "info P",
    "undo P",
    "redo P",
    "evaluate P",
    "suspects P",
    "strangers P",
    "duplicates P",
    "suggest P --find Forest",
    "suggest P -n 100 --by ann -o ann.csv",
    "hand-outs P",
    "conflicts P",
    "history P",
    "audit P --keep -o questions.csv",
    "audit P --answers answers.csv",
    "export P -o classifier",
    "info classifier",
    "evaluate classifier SOURCE",
    "compare P classifier",
    "count P",
    "predict P --precision 0.9 -o assured.csv",
    "predict classifier SOURCE -o new.csv",
    "report P -o report.html",
    "add P batch.npz",
)
SIZELESS = ("--help", "demo --no-browser")


def run(line: str, source: Path) -> str:
    """Seconds and peak resident memory, mapped files included. It needs Linux's `wait4`.

    A command that serves the page is stopped once every sample is ready in it.
    """
    if "answers.csv" in line:
        apart(answer, source)
    command = [sys.executable, "-m", "anyshot", *line.replace("SOURCE", source.name).split()]
    start = time.perf_counter()
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=source.parent, **pipes) as process:
        notes = []
        for note in process.stderr:
            notes.append(note)
            if note.startswith("Press Ctrl-C"):
                process.terminate()
        _, status, usage = os.wait4(process.pid, 0)
    if status not in (0, signal.SIGTERM):
        raise SystemExit(f"`anyshot {line}` failed: {''.join(notes)}")
    return f"{time.perf_counter() - start:.1f} s, {usage.ru_maxrss / 1e6:.1f} GB"


def prepare(folder: Path, n_samples: int, n_learners: int) -> Path:
    (folder / "labels.csv").write_text("id,label\n101,Forest\n", encoding="utf-8")
    batch_file(folder, n_learners, "eurosat")
    return pool_file(folder, n_samples, n_learners, "eurosat")


def answer(source: Path) -> None:
    """Fill in the audit's questions with the truth."""
    with np.load(source) as pool:
        truth = pool["classes"][pool["truth"]]
    asked = pl.read_csv(source.with_name("questions.csv"))
    asked.with_columns(label=truth[asked["id"]]).write_csv(source.with_name("answers.csv"))


def main(cases: tuple[tuple[int, int], ...] = CASES) -> None:
    columns = []
    for n_samples, n_learners in cases:
        # A child starts with its parent's peak, so the pool is made in a process of its own.
        with tempfile.TemporaryDirectory() as folder:
            source = apart(prepare, Path(folder), n_samples, n_learners)
            lines = MAIN_JOB if n_samples > 100_000 else MAIN_JOB + OTHERS
            lines += () if columns else SIZELESS
            columns.append({line: run(line, source) for line in lines})
    header = ["`anyshot`", *(f"{n:,} samples, {learners} learners" for n, learners in cases)]
    rows = [[f"`{line}`", *(column.get(line, "") for column in columns)] for line in columns[0]]
    publish("speed-commands", header, rows)
