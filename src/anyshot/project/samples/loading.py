"""From a source and a project's encoders to a dataset."""

import io
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

import numpy as np

from anyshot.cache.keys import digest
from anyshot.cache.memory import MemoryCache
from anyshot.encoders import Encoded, EncoderSpec, encode, missing
from anyshot.encoders.downloads import at_hand
from anyshot.encoders.drafts import without_drafts
from anyshot.encoders.encoding import ENCODING, fit_state
from anyshot.encoders.runtime import Runtime
from anyshot.errors import AnyshotError, AnyshotWarning
from anyshot.numerics import sets
from anyshot.numerics.arrays import Arrays, FloatArray, IntArray
from anyshot.project.samples import feature_files
from anyshot.project.samples.dataset import Dataset, FeatureLearner
from anyshot.project.samples.waiting import Waiting, steps
from anyshot.project.storage.anchors import Reading
from anyshot.project.storage.decisions import DecisionKind, Decisions
from anyshot.project.storage.store import Store
from anyshot.sources.samples import Skipped, Source

MODEL_FREE_PACE = 50
"""Roughly how much quicker model-free encoders are. A wait of seconds needs no early part."""

_Part = tuple[IntArray, Path | None]
"""Sorted rows of the source, and the folder that keeps their features, if any does."""


class Loader:
    """Makes the datasets of one reading of the source."""

    def __init__(self, folder: Path, store: Store, reading: Reading, runtime: Runtime) -> None:
        self._folder = folder
        self.cache = folder / "cache"
        self._features = self.cache / "features"
        self._store = store
        self.reading = reading
        self.source = reading.source
        self.runtime = runtime
        self.waiting = Waiting(store, reading)
        self.screens = MemoryCache(2)
        self._lost: dict[str, int | None] = {}
        """When each unusable feature file was written, to notice that it has been added again."""

    def made(self, dataset: Dataset, decisions: Decisions) -> bool:
        """Whether `dataset` has the reading, learners and samples that the decisions ask for."""
        same = dataset.reading is self.reading and dataset.recipe == _recipe(decisions)
        same = same and (dataset.early or dataset.choice == self._choice(decisions))
        return same and all(self._lost[name] == self._stamp(name) for name in dataset.lost)

    def encoders(self, decisions: Decisions) -> list[EncoderSpec]:
        return [self.runtime.encoder(stored) for stored in decisions.ordered(DecisionKind.ENCODER)]

    def dataset(self, decisions: Decisions, candidates: IntArray | None = None) -> Dataset:
        """Encode what is not cached of the samples that do not wait.

        `candidates` are waiting rows to have too, in a dataset that serves for one answer.
        """
        parts = self._parts(decisions)
        if candidates is not None:
            parts.append((sets.difference(candidates, self.wanted(decisions)), None))
        group = "models" if candidates is None else "candidates"
        return self._dataset(decisions, parts, group, early=False)

    def early_dataset(self, decisions: Decisions, rows: IntArray) -> Dataset:
        """Only these rows, and only the encoders that are `at_hand`, to begin with."""
        return self._dataset(decisions, [(rows, None)], "models", early=True)

    def wanted(self, decisions: Decisions) -> IntArray:
        """The source's rows that the project is fitted on, unless they cannot be read."""
        return np.sort(np.concatenate([rows for rows, _ in self._parts(decisions)]))

    def early_rows(self, decisions: Decisions) -> Iterator[IntArray]:
        """Growing random parts of the wanted rows, the shots among them, while much is to do.

        The last is all of them, if some models are then still to be downloaded.
        """
        specs = self.encoders(decisions)
        device, cluster = self.runtime.device, self.runtime.cluster
        to_do = sum(
            missing(self.take(rows), spec, self.state(spec), folder, device, cluster)
            / (MODEL_FREE_PACE if spec.backend == "builtin" else 1)
            for rows, folder in self._parts(decisions)
            for spec in without_drafts(at_hand(specs))
        )
        order = np.random.default_rng(0).permutation(self.wanted(decisions))
        leading = np.isin(order, list(self.reading.anchors(decisions).values()))
        for size in steps(0, min(int(to_do), len(order))):
            yield np.sort(np.concatenate([order[leading][:size], order[~leading][:size]]))
        if at_hand(specs) != specs:
            yield np.sort(order)

    def take(self, rows: IntArray) -> Source:
        return self.source if len(rows) == len(self.source) else self.source.take(rows)

    def encode_wanted(self, spec: EncoderSpec, decisions: Decisions) -> Encoded:
        """One encoder's features of the `wanted` rows."""
        return self._encode_parts(spec, self._parts(decisions))

    def encode(
        self, spec: EncoderSpec, part: Source, folder: Path | None = None, total: int | None = None
    ) -> Encoded:
        """Progress counts towards `total`, where the part is the start of more."""

        def progress(stage: str, done: int, own: int) -> None:
            self.runtime.progress(
                stage, done, total if total and stage.startswith(ENCODING) else own
            )

        return encode(
            part,
            spec,
            folder=folder,
            state=self.state(spec),
            device=self.runtime.device,
            cluster=self.runtime.cluster,
            progress=progress,
        )

    def added_features(self, decisions: Decisions, part: Source) -> list[FloatArray]:
        """Some samples' features from the files that were added, in the order of their learners."""
        names = decisions.ordered(DecisionKind.FEATURES)
        files = (feature_files.read(self._folder, name, part) for name in names)
        return [raw for file in files for raw in file.values()]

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

    def _choice(self, decisions: Decisions) -> str:
        return digest(dict(decisions[DecisionKind.WAITING]), self.waiting.brought_in(decisions))

    def _parts(self, decisions: Decisions) -> list[_Part]:
        """The few rows that are brought in are kept apart, so that one more rewrites little."""
        brought = self.waiting.brought_in(decisions)
        parts: list[_Part] = [(np.flatnonzero(~self.waiting.mask(decisions)), self._features)]
        return [*parts, (brought, self._features / "brought-in")] if len(brought) else parts

    def _encode_parts(
        self, spec: EncoderSpec, parts: Sequence[_Part], total: int | None = None
    ) -> Encoded:
        """The features of all the parts' rows, in the source's order."""
        parts = [part for part in parts if len(part[0])]
        each = [self.encode(spec, self.take(rows), folder, total) for rows, folder in parts]
        if len(each) == 1:
            return each[0]
        ready = np.sort(np.concatenate([rows for rows, _ in parts]))
        features = {
            name: np.zeros((len(ready), raw.shape[1]), raw.dtype)
            for name, raw in each[0].features.items()
        }
        failed: dict[int, str] = {}
        for (rows, _), encoded in zip(parts, each, strict=True):
            places = np.searchsorted(ready, rows)
            failed |= {int(places[row]): reason for row, reason in encoded.failed.items()}
            for name, raw in encoded.features.items():
                features[name][places] = raw
        return Encoded(features, each[0].state, failed)

    def _dataset(
        self, decisions: Decisions, parts: Sequence[_Part], group: str, early: bool
    ) -> Dataset:
        ready = np.sort(np.concatenate([rows for rows, _ in parts]))
        part = self.take(ready)
        # An early part is the start of the whole, which the next part finds in the cache.
        total = len(self.wanted(decisions)) if early else None
        learners = [FeatureLearner(name, raw, name) for name, raw in part.features.items()]
        failed: dict[int, str] = {}
        specs = self.encoders(decisions)
        for spec in without_drafts(at_hand(specs) if early else specs):
            encoded = self._encode_parts(spec, parts, total)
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
        skipped = [
            Skipped(part.samples["id"][row], reason) for row, reason in sorted(failed.items())
        ]
        if len(failed) == len(part):
            raise AnyshotError(f"No sample could be encoded. {skipped[0].id}: {skipped[0].reason}")
        unreadable = ready[sorted(failed)]
        if failed:
            good = np.delete(np.arange(len(part)), list(failed))
            ready = ready[good]
            learners = [replace(learner, raw=learner.raw[good]) for learner in learners]
        return Dataset(
            self.reading,
            ready,
            _named_apart(learners),
            recipe=_recipe(decisions),
            cache=self.cache / group,
            failed=dict(zip(unreadable.tolist(), skipped, strict=True)),
            early=early,
            choice=self._choice(decisions),
            lost=lost,
        )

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
