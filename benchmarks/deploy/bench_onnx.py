"""ONNX exports of the default encoders, run in a fresh environment that has no PyTorch."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import anyshot
from benchmarks.deploy.projects import SHOTS, answers
from benchmarks.field.tasks import Task, opened
from benchmarks.report import publish

ROOT = Path(__file__).parents[2]
NEW_SAMPLES = {"questions": 800, "tiles": 300, "waste": 300}
HEADER = [
    "Task",
    "New samples",
    "Students' share",
    "Same label",
    "Project's accuracy",
    "ONNX accuracy",
]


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


def compared(task: Task, python: Path) -> list[object]:
    """A project and its export, each by its cascade, on the task's new samples."""
    project, folder = task.project(pool := task.draw(0)), task.folder / "classifier"
    project.label(answers(task, pool, SHOTS))
    project.export(folder, "onnx")
    rows = task.new[: NEW_SAMPLES[task.name]]
    new, table = task.table(rows), task.folder / "answers.parquet"
    with TemporaryDirectory() as empty:
        # No model and no feature can come from a cache.
        places = {"HF_HOME": empty, "ANYSHOT_CACHE": empty, "PYTHONPATH": str(ROOT / "src")}
        command = [python, "-m", "anyshot", "predict", folder, new, "-o", table]
        subprocess.run(command, env=os.environ | places | {"HF_HUB_OFFLINE": "1"}, check=True)
    own, exported = project.predict(new)["label"], pl.read_parquet(table)["label"]
    truth = pl.Series(task.classes).gather(task.truth[rows])
    cascade = anyshot.load_classifier(folder).cascade
    early = sum(stage.share for stage in cascade.stages) if cascade else 0
    shares = ((a == b).mean() for a, b in ((own, exported), (own, truth), (exported, truth)))
    row = [f"`{task.name}`", len(rows), f"{early:.0%}", *(f"{x:.1%}" for x in shares)]
    return [*row, megabytes(folder)]


def main() -> None:
    rows = []
    with TemporaryDirectory() as environment:
        python = light_environment(Path(environment))
        size = megabytes(Path(environment))
        for name in NEW_SAMPLES:
            with opened(name) as task:
                rows.append([*compared(task, python), size])
    publish("deploy-onnx", [*HEADER, "Folder", "Environment"], rows)
