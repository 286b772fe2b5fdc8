"""From a source and a project's encoders to a dataset."""

import io
import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

import numpy as np

from anyshot.cache.keys import digest
from anyshot.encoders import Encoded, EncoderSpec, encode, missing
from anyshot.encoders.encoding import ENCODING, fit_state
from anyshot.encoders.runtime import Runtime
from anyshot.errors import AnyshotError, AnyshotWarning
from anyshot.numerics.arrays import Arrays, IntArray
from anyshot.project.samples import feature_files
from anyshot.project.samples.dataset import Dataset, FeatureLearner
from anyshot.project.storage.anchors import Reading
from anyshot.project.storage.decisions import DecisionKind, Decisions
from anyshot.project.storage.store import Store
from anyshot.sources.samples import Skipped, Source

EARLY_SIZES = (100, 400, 1_600, 6_400, 25_600)
"""While a long encoding runs, the work can begin on this many samples, then on the next size."""
MODEL_FREE_PACE = 50
"""Roughly how much quicker such encoders are. A wait of seconds needs no partial results."""


class Loader:
    """Makes the datasets of one reading of the source."""

    def __init__(self, folder: Path, store: Store, reading: Reading, runtime: Runtime) -> None:
        self._folder = folder
        self._features = folder / "cache" / "features"
        self._store = store
        self.reading = reading
        self.source = reading.source
        self.runtime = runtime
        self._lost: dict[str, int | None] = {}
        """When each unusable feature file was written, to notice that it has been added again."""

    def made(self, dataset: Dataset, decisions: Decisions) -> bool:
        """Whether `dataset` is of this reading, with the learners that the decisions ask for."""
        same = dataset.reading is self.reading and dataset.recipe == _recipe(decisions)
        return same and all(self._lost[name] == self._stamp(name) for name in dataset.lost)

    def encoders(self, decisions: Decisions) -> list[EncoderSpec]:
        return [self.runtime.encoder(stored) for stored in decisions.ordered(DecisionKind.ENCODER)]

    def dataset(self, decisions: Decisions, rows: IntArray | None = None) -> Dataset:
        """Encode what is not cached: all samples or, for an early start, these rows."""
        complete = rows is None
        part = self.source if rows is None else self.source.take(rows)
        ready = np.arange(len(self.source)) if rows is None else rows
        learners = [FeatureLearner(name, raw, name) for name, raw in part.features.items()]
        failed: dict[int, str] = {}
        for spec in self.encoders(decisions):
            encoded = self.encode(spec, part, complete)
            learners += [
                FeatureLearner(name, raw, name, spec) for name, raw in encoded.features.items()
            ]
            failed |= encoded.failed
        lost = []
        for name in decisions.ordered(DecisionKind.FEATURES):
            stamp, added = self._stamp(name), feature_files.read(self._folder, name, part)
            if not added:
                self._lost[name] = stamp
                lost.append(name)
                warnings.warn(feature_files.lost_note(name), AnyshotWarning, stacklevel=1)
            learners += [FeatureLearner(name, raw, name) for name, raw in added.items()]
        skipped = [Skipped(part.samples["id"][row], reason) for row, reason in failed.items()]
        if len(failed) == len(part):
            raise AnyshotError(f"No sample could be encoded. {skipped[0].id}: {skipped[0].reason}")
        if failed:
            good = np.delete(np.arange(len(part)), list(failed))
            ready = ready[good]
            learners = [replace(learner, raw=learner.raw[good]) for learner in learners]
        return Dataset(
            self.reading,
            ready,
            _named_apart(learners),
            recipe=_recipe(decisions),
            cache=self._folder / "cache" / "models",
            failed=skipped,
            complete=complete,
            lost=lost,
        )

    def early_rows(self, decisions: Decisions) -> Iterator[IntArray]:
        """Growing random parts of the source, the shots among them, while much is to do."""
        device, cluster = self.runtime.device, self.runtime.cluster
        waiting = sum(
            missing(self.source, spec, self.state(spec), self._features, device, cluster)
            / (MODEL_FREE_PACE if spec.backend == "builtin" else 1)
            for spec in self.encoders(decisions)
        )
        order = np.random.default_rng(0).permutation(len(self.source))
        leading = np.isin(order, list(self.reading.anchors(decisions).values()))
        for size in EARLY_SIZES:
            if 2 * size <= waiting:
                yield np.sort(np.concatenate([order[leading][:size], order[~leading][:size]]))

    def encode(self, spec: EncoderSpec, part: Source, keep: bool) -> Encoded:
        def progress(stage: str, done: int, total: int) -> None:
            # An early part is the start of the whole, which the next part finds in the cache.
            early = not keep and stage.startswith(ENCODING)
            self.runtime.progress(stage, done, len(self.source) if early else total)

        return encode(
            part,
            spec,
            folder=self._features if keep else None,
            state=self.state(spec),
            device=self.runtime.device,
            cluster=self.runtime.cluster,
            progress=progress,
        )

    def state(self, spec: EncoderSpec) -> Arrays | None:
        """What an encoder learned from the corpus, which every sample must be encoded with.

        It is fitted to the whole source when it is first asked for, and never again.
        """
        if not spec.fitted:
            return None
        name, runtime = _state_name(spec), self.runtime
        with self._store.transaction() as transaction:
            content = transaction.blob(name)
        if content is None:
            fitted = io.BytesIO()
            state = fit_state(self.source, spec, runtime.device, runtime.cluster, runtime.progress)
            np.savez(fitted, allow_pickle=False, **state)
            with self._store.transaction(write=True) as transaction:
                # Another process may have been quicker.
                content = transaction.blob(name) or fitted.getvalue()
                transaction.put_blob(name, content)
        return dict(np.load(io.BytesIO(content)))

    def _stamp(self, name: str) -> int | None:
        return feature_files.written_at(self._folder, name)


def _recipe(decisions: Decisions) -> list[str]:
    return [*decisions.ordered(DecisionKind.ENCODER), *decisions.ordered(DecisionKind.FEATURES)]


def _state_name(spec: EncoderSpec) -> str:
    return f"state-{digest(spec.to_json())}"


def _named_apart(learners: list[FeatureLearner]) -> list[FeatureLearner]:
    """Weights are stored by name, so a later learner gives way to an earlier one and the priors."""
    taken = {"names", "attributes"}
    named = []
    for learner in learners:
        names = chain([learner.name], (f"{learner.name} ({n})" for n in count(2)))
        named.append(replace(learner, name=next(name for name in names if name not in taken)))
        taken.add(named[-1].name)
    return named
