"""New samples and a large project from the command line, beside Anyshot 0.1, with empty caches."""

import io
import os
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from zipfile import ZipFile

import polars as pl
from PIL import Image
from sklearn.metrics import f1_score

from benchmarks.data import DATA
from benchmarks.report import publish

ROOT = Path(__file__).parents[2]
FIRST_RELEASE = "dd1318c"
SHOTS = 5
"""For each class."""
SCORED = 1_000
"""The first samples give the macro-F1, since the later images are only other views of them."""

View = Callable[[Image.Image], Image.Image]
TURNS: list[View] = [partial(Image.Image.transpose, method=turn) for turn in Image.Transpose]
MIRRORS: list[View] = [Image.Image.copy, TURNS[0], lambda image: TURNS[0](image.rotate(5))]


@dataclass(frozen=True)
class Release:
    source: Path
    folder: Path

    def seconds(self, *lines: str) -> float:
        """Of these commands together, from an empty feature cache. The models are on disk."""
        own = {"PYTHONPATH": str(self.source), "ANYSHOT_CACHE": mkdtemp(dir=self.folder)}
        start = time.perf_counter()
        for line in lines:
            command = [sys.executable, "-m", "anyshot", *line.split()]
            done = subprocess.run(
                command, cwd=self.folder, env=os.environ | own, capture_output=True, text=True
            )
            if done.returncode:
                raise SystemExit(f"`anyshot {line}` failed: {done.stderr}")
        return time.perf_counter() - start

    def timed(self, truth: pl.Series, *lines: str) -> tuple[float, float]:
        """The seconds and the macro-F1. The last command predicts."""
        (output := self.folder / "predictions.csv").unlink(missing_ok=True)
        seconds = self.seconds(*lines[:-1], f"{lines[-1]} -o {output.name}")
        labels = pl.read_csv(output)["label"]
        return seconds, 100 * f1_score(truth[:SCORED], labels[:SCORED], average="macro")


def images(name: str) -> pl.DataFrame:
    with ZipFile(DATA / name) as archive:
        files = sorted(file for file in archive.namelist() if file.endswith(".jpg"))
    classes = [Path(file).parent.name for file in files]
    return shuffled(pl.DataFrame({"file": files, "truth": classes, "archive": name}))


def shuffled(table: pl.DataFrame) -> pl.DataFrame:
    return table.sample(fraction=1, shuffle=True, seed=0)


def viewed(table: pl.DataFrame, views: list[View], folder: Path) -> pl.DataFrame:
    """Each image as a file for each view, since no data set here has enough images."""
    rows, own = [], Path(mkdtemp(dir=folder))
    with ZipFile(DATA / table["archive"][0]) as archive:
        for view in views:
            for file, truth in table.select("file", "truth").rows():
                path = own / f"{len(rows)}.jpg"
                view(Image.open(archive.open(file)).convert("RGB")).save(path, quality=92)
                rows.append((str(path), truth))
    return pl.DataFrame(rows, ["image", "truth"], orient="row")


def written(table: pl.DataFrame, path: Path, shots: int) -> Path:
    first = pl.int_range(pl.len()).over("truth") < shots
    table.with_columns(label=pl.when(first).then("truth")).drop("truth").write_csv(path)
    return path


def compared(
    name: str, releases: list[Release], pool: pl.DataFrame, new: pl.DataFrame | None
) -> list[str]:
    """Of `predict` on the new samples or, without any, from `create` to the pool's predictions."""
    project, folder = f"project-{len([*releases[0].folder.glob('project-*')])}", releases[0].folder
    create = f"create {written(pool, folder / f'{project}.csv', SHOTS)} --project {project}-own"
    if new is None:
        runs = [each.timed(pool["truth"], create, f"predict {project}-own") for each in releases]
    else:
        predict = f"predict {project}-own {folder / 'new.csv'}"
        written(new, folder / "new.csv", 0)
        for each in releases:
            each.seconds(create)
        runs = [each.timed(new["truth"], predict) for each in releases]
        written(new[:SCORED], folder / "new.csv", 0)
        runs.append(releases[1].timed(new["truth"], f"{predict} --full"))
    seconds, scores = zip(*runs, strict=True)
    row = [
        name,
        f"{len(pool):,}" + ("" if new is None else f" / {len(new):,}"),
        f"{seconds[0]:.0f} / {seconds[1]:.0f}",
        f"{seconds[0] / seconds[1]:.2f}",
        " / ".join(f"{each:.1f}" for each in scores),
    ]
    print(row, flush=True)
    return row


def main() -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        command = ["git", "-C", str(ROOT), "archive", FIRST_RELEASE, "src"]
        with tarfile.open(fileobj=io.BytesIO(subprocess.check_output(command))) as archive:
            archive.extractall(folder, filter="data")
        # The first release's one requirement that this one lacks.
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "pi-heif"]
        subprocess.run([*install, "--target", folder / "src"], check=True)
        releases = [Release(root / "src", Path(mkdtemp(dir=folder))) for root in (folder, ROOT)]
        land, birds = images("eurosat-images.zip"), images("cub-images.zip")
        questions = shuffled(pl.read_csv(DATA / "banking77-train.csv"))
        questions.columns = ["text", "truth"]
        common = pl.len().over("truth").rank("dense", descending=True) <= 10
        few, show = questions.filter(common), partial(viewed, folder=folder)
        cases = {
            "EuroSAT": (show(land[:1000], MIRRORS[:1]), show(land[1000:], TURNS[:6])),
            "CUB": (show(birds[:1000], MIRRORS[:1]), show(birds[1000:], MIRRORS)),
            "Banking77": (questions[:3000], questions[3000:]),
            f"Banking77, {few['truth'].n_unique()} intents": (few[:800], few[800:]),
            "EuroSAT, `create` too": (show(land, TURNS)[:10_000], None),
        }
        rows = [compared(name, releases, *case) for name, case in cases.items()]
    header = ["Samples", "In the project / new", "Seconds: 0.1 / now", "Times as fast"]
    publish("speed-cascade", [*header, "Macro-F1: 0.1 / now / `--full`"], rows)
