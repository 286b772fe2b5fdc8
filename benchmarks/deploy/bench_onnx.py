"""ONNX exports of the default encoders, run in a fresh environment that has no PyTorch."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import anyshot
from benchmarks.deploy.projects import taught
from benchmarks.field.tasks import Task, opened
from benchmarks.report import publish

ROOT = Path(__file__).parents[2]
NEW_SAMPLES = {"questions": 400, "tiles": 200}
HEADER = ["Task", "New samples", "Same label", "Project's accuracy", "ONNX accuracy", "Folder"]


def megabytes(folder: Path) -> str:
    files = (file for file in folder.rglob("*") if file.is_file() and not file.is_symlink())
    return f"{sum(file.lstat().st_size for file in files) / 1e6:,.0f} MB"


def light_environment(folder: Path) -> Path:
    """The Python of an environment with what `anyshot[onnx]` requires, and nothing else."""
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
    requirements = ["--requirements", ROOT / "pyproject.toml", "--extra", "onnx"]
    subprocess.run([*uv, "pip", "install", "--python", folder, *requirements], check=True)
    assert not list(folder.rglob("site-packages/torch"))
    return folder / ("Scripts" if os.name == "nt" else "bin") / "python"


def compared(task: Task, project: anyshot.Project, folder: Path, python: Path) -> list[object]:
    rows = np.random.default_rng(0).permutation(task.new)[: NEW_SAMPLES[task.name]]
    new, answers = task.table(rows), task.folder / "answers.parquet"
    with TemporaryDirectory() as empty:
        # No model and no feature can come from a cache.
        places = {"HF_HOME": empty, "ANYSHOT_CACHE": empty, "PYTHONPATH": str(ROOT / "src")}
        command = [python, "-m", "anyshot", "predict", folder, new, "-o", answers]
        subprocess.run(command, env=os.environ | places | {"HF_HUB_OFFLINE": "1"}, check=True)
    own, exported = project.predict(new)["label"], pl.read_parquet(answers)["label"]
    truth = pl.Series(task.classes).gather(task.truth[rows])
    shares = ((a == b).mean() for a, b in ((own, exported), (own, truth), (exported, truth)))
    return [f"`{task.name}`", len(rows), *(f"{share:.1%}" for share in shares), megabytes(folder)]


def main() -> None:
    rows = []
    with TemporaryDirectory() as environment:
        python = light_environment(Path(environment))
        size = megabytes(Path(environment))
        for name in NEW_SAMPLES:
            with opened(name) as task:
                project = taught(task)
                project.export(task.folder / "classifier", "onnx")
                rows.append([*compared(task, project, task.folder / "classifier", python), size])
    publish("deploy-onnx", [*HEADER, "Environment"], rows)
