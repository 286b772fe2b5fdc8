"""Zero-shot accuracy through a whole project, from feature files and from raw photos."""

import tempfile
from collections import defaultdict
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import ZipFile

import numpy as np

import anyshot
from anyshot.api.project import Project
from benchmarks.data import DATA
from benchmarks.report import publish
from benchmarks.zeroshot.tasks import SETS

SHARE_OF_SHOTS = 0.8


def photo_options() -> dict[str, Any]:
    """The zip's classes alone, with the test classes unlabelled and most of the others as shots."""
    with ZipFile(DATA / "cub-images.zip") as archive:
        paths = [PurePosixPath(name) for name in archive.namelist() if name.endswith(".jpg")]
    by_class = defaultdict(list)
    for path in sorted(paths):
        by_class[path.parent.name].append(str(path))
    unseen = (DATA / "cub-attributes" / "testclasses.txt").read_text(encoding="utf-8").split()
    rng = np.random.default_rng(0)
    labels = {
        sample: name
        for name, samples in by_class.items()
        if name not in unseen
        for sample in rng.permutation(samples)[: round(SHARE_OF_SHOTS * len(samples))].tolist()
    }
    return {
        "labels": labels,
        "truth": {sample: name for name, samples in by_class.items() for sample in samples},
        "classes": list(by_class),
        "attributes": DATA / "cub-attributes",
    }


def accuracies(source: str, folder: Path, **options: Any) -> list[str]:
    alone = anyshot.create(DATA / source, folder / f"{source}-alone", pool=False, **options)
    project = anyshot.create(DATA / source, folder / source, **options)
    among_all, whole_pool = project.evaluate(), project.evaluate(among="unseen")
    keep_only_unseen_in_pool(project)
    figures = [
        alone.evaluate(among="unseen").per_class,
        project.evaluate(among="unseen").per_class,
        whole_pool.per_class,
        *(among_all.seen, among_all.unseen, among_all.harmonic),
    ]
    return [f"`{source}`", *(f"{100 * figure:.1f}" for figure in figures)]


def keep_only_unseen_in_pool(project: Project) -> None:
    """The usual transductive protocol, which takes ground truth to set up."""
    snapshot = project.workspace.snapshot()
    pool = snapshot.supervision.pool
    project.set_aside(
        snapshot.dataset.ids.gather(pool[snapshot.shots_by_class[snapshot.truth[pool]] > 0])
    )


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        rows = [accuracies(f"{name}.npz", Path(scratch)) for name in SETS]
        rows.append(accuracies("cub-images.zip", Path(scratch), **photo_options()))
    among_unseen = [f"Among unseen, {pool}" for pool in ("no pool", "unseen pool", "whole pool")]
    publish("zeroshot-project", ["Source", *among_unseen, "Seen", "Unseen", "Harmonic"], rows)
