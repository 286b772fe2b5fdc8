"""The t-SNE map of the samples, by the joined features of the learners that are on.

Each counts by its share of the ensemble when the map is laid out. Shares shift with every label,
and a map that followed them would never hold still, so only a switch lays it out again.
"""

import threading
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import polars as pl

from anyshot.cache.keys import digest
from anyshot.numerics.arrays import Arrays, FloatArray
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.growth import fully_encoded
from anyshot.project.samples.dataset import Dataset
from anyshot.project.workspace import Workspace

_LAST = "map-last"
_STAGE = "Laying out the map"


@dataclass(frozen=True)
class Layout:
    points: FloatArray
    """(n_samples, 2), within the unit circle."""
    refined: bool
    """False while it is a stand-in that `MapView.refine` would improve."""
    subject: str
    """The samples and learners that it maps."""
    step: int = 0

    @property
    def version(self) -> str:
        return f"{self.subject}-{'refined' if self.refined else self.step}"


class _StopError(Exception):
    """The layout under way is outdated."""


class MapView:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._shown: tuple[Dataset, Layout] | None = None
        self._lock = threading.Lock()

    @property
    def version(self) -> str:
        """Changes whenever `layout` would give something else. It does no work."""
        snapshot = self._workspace.latest
        subject = _subject(snapshot) if snapshot else ""
        shown = self._shown
        return shown[1].version if shown and shown[1].subject == subject else f"{subject}-0"

    def table(self) -> pl.DataFrame:
        """The finished map: id, x, y."""
        ids = fully_encoded(self._workspace, "The map").dataset.ids
        self.refine()
        x, y = self.layout().points.T
        return pl.DataFrame({"id": ids, "x": x, "y": y})

    def layout(self) -> Layout:
        """The best layout that there is without waiting."""
        return self._layout(self._workspace.snapshot())

    def refine(self) -> None:
        """Run t-SNE, starting again whenever the learners change. `layout` shows each step."""
        while not (start := self._layout(snapshot := self._workspace.snapshot())).refined:
            with suppress(_StopError):
                self._refine(snapshot, start)

    def sketch(self) -> FloatArray:
        """The finished map's points if there are any, else those of a quicker draft."""
        from anyshot.methods.layout import map_samples

        start = self._layout(snapshot := self._workspace.snapshot())

        def draw() -> Arrays:
            points = map_samples(
                snapshot.model.features,
                snapshot.model.fit.weights,
                previous=start.points,
                seed=snapshot.decisions.settings.seed,
                show=lambda _, done, total: self._workspace.runtime.progress(_STAGE, done, total),
                draft=True,
            )
            return {"points": points}

        if start.refined:
            return start.points
        return snapshot.dataset.memo(f"draft-{start.subject}", draw)["points"]

    def _layout(self, snapshot: Snapshot) -> Layout:
        dataset, subject = snapshot.dataset, _subject(snapshot)
        with self._lock:
            if self._shown is None or self._shown[1].subject != subject:
                kept = dataset.memo.get(f"map-{subject}")
                points = kept["points"] if kept else self._stand_in(snapshot)
                self._shown = dataset, Layout(points, kept is not None, subject)
            return self._shown[1]

    def _stand_in(self, snapshot: Snapshot) -> FloatArray:
        """The last map of these samples, so that nothing jumps, or else a rough one."""
        from anyshot.methods.layout import rough_map

        dataset = snapshot.dataset
        previous = None
        if self._shown is not None and self._shown[0].whole is dataset.whole:
            earlier, layout = self._shown
            if earlier.order == dataset.order:
                return layout.points
            whole = np.full((len(dataset.whole), 2), np.nan, dtype=np.float32)
            whole[earlier.ready] = layout.points
            previous = whole[dataset.ready]
        elif kept := dataset.memo.get(_LAST):
            return kept["points"]
        seed = snapshot.decisions.settings.seed
        shares = snapshot.model.fit.weights
        return rough_map(snapshot.model.features, shares, previous=previous, seed=seed)

    def _refine(self, snapshot: Snapshot, start: Layout) -> None:
        self._workspace.runtime.progress(_STAGE, 0, 1)
        from anyshot.methods.layout import map_samples

        def publish(layout: Layout) -> None:
            with self._lock:
                if not self.version.startswith(start.subject):
                    raise _StopError
                self._shown = snapshot.dataset, layout

        def show(points: FloatArray, done: int, total: int) -> None:
            self._workspace.runtime.progress(_STAGE, done, total)
            publish(Layout(points, False, start.subject, done))

        seed = snapshot.decisions.settings.seed
        features, shares = snapshot.model.features, snapshot.model.fit.weights
        points = map_samples(features, shares, previous=start.points, seed=seed, show=show)
        for key in (f"map-{start.subject}", _LAST):
            snapshot.dataset.memo.put(key, {"points": points})
        publish(Layout(points, True, start.subject))


def _on(snapshot: Snapshot) -> FloatArray:
    return (snapshot.supervision.weights[: len(snapshot.dataset.learners)] > 0).astype(float)


def _subject(snapshot: Snapshot) -> str:
    return digest(snapshot.dataset.key, _on(snapshot))
