"""Labelling new samples shard by shard, in this process or on a cluster's workers."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from anyshot.classifier.cascade import Answers
from anyshot.classifier.predictions import TableOptions, prediction_table
from anyshot.encoders import DaskCluster, Encoded, EncoderSpec, encode
from anyshot.encoders.cache import Excerpt, FeatureCache, Record
from anyshot.encoders.cluster import Executor, executor
from anyshot.encoders.encoding import ENCODING, feature_cache
from anyshot.numerics.arrays import Arrays, FloatArray, IntArray
from anyshot.progress import Progress, silent
from anyshot.sources.samples import Skipped, Source

_STAGE = "Predicting"

Outputs = Mapping[int, Mapping[str, FloatArray]]
"""By encoder, its features by name."""


@dataclass(frozen=True)
class Step:
    """A stage of a cascade, or the full model."""

    encoders: Sequence[int]
    answer: Callable[[Source, Outputs], Answers]


@dataclass(frozen=True)
class Shard:
    samples: Source
    start: int
    total: int
    """With `start`, its place among all the samples."""
    caches: Sequence[FeatureCache | Excerpt]
    """For each encoder."""
    progress: Progress


@dataclass(frozen=True)
class LabelledShard:
    """What became of a shard."""

    table: pl.DataFrame
    distributions: FloatArray
    """Zeros for a sample that cannot be read."""
    steps: IntArray
    """(n_samples,) the number of the step that answered each, or -1."""
    skipped: Sequence[Skipped]
    end: int
    total: int
    records: dict[int, dict[str, Record]]
    """By encoder, the new features that a worker could not put in the cache itself."""


@dataclass(frozen=True)
class Labeller:
    encoders: Sequence[tuple[EncoderSpec, Arrays | None]]
    device: str
    steps: Sequence[Step]
    """Each is asked about the samples that those before it have left."""
    classes: Sequence[str]
    options: TableOptions
    thresholds: FloatArray | None = None
    unfamiliar: float | None = None
    """The familiarity up to which a sample is marked. With None the table tells of neither."""

    def run(
        self, parts: Iterable[tuple[Source, int]], cluster: DaskCluster | None, progress: Progress
    ) -> Generator[LabelledShard]:
        """Label the parts of a source, in order, and keep their features in the cache."""
        with executor(cluster) as workers:
            caches = [feature_cache(*each, self.device, workers.client) for each in self.encoders]
            shards = _shards(parts, workers, caches, progress)
            with closing(workers.run(self._label, shards)) as results:
                for result in results:
                    for number, records in result.records.items():
                        caches[number].put(records)
                    progress(_STAGE, result.end, result.total)
                    yield result

    def label(self, samples: Source) -> LabelledShard:
        """Label samples in this process. The feature cache is neither read nor written."""
        in_memory = [Excerpt({}) for _ in self.encoders]
        (result,) = self._label(Shard(samples, 0, len(samples), in_memory, silent))
        return result

    def _label(self, shard: Shard) -> Iterator[LabelledShard]:
        samples, end = shard.samples, shard.start + len(shard.samples)
        # A sample that cannot be read keeps its row, with no class and so no label.
        distributions = np.zeros((len(samples), len(self.classes)), dtype=np.float32)
        familiarity, steps = np.full(len(samples), np.nan), np.full(len(samples), -1)
        failed: dict[int, str] = {}
        for number, rows, answers in self._answers(shard, failed):
            distributions[rows], steps[rows] = answers.distributions[answers.final], number
            if answers.familiarity is not None:
                familiarity[rows] = answers.familiarity[answers.final]
        marks = None
        if self.unfamiliar is not None:
            found = pl.Series(familiarity, nan_to_null=True)
            marks = pl.select(familiarity=found.round(4), unfamiliar=found <= self.unfamiliar)
        table = prediction_table(
            samples,
            self.classes,
            distributions.__getitem__,
            self.options,
            thresholds=self.thresholds,
            marks=marks,
        )
        ids = samples.samples["id"]
        skipped = [*samples.skipped, *(Skipped(ids[row], why) for row, why in failed.items())]
        records = {k: c.added for k, c in enumerate(shard.caches) if isinstance(c, Excerpt)}
        yield LabelledShard(table, distributions, steps, skipped, end, shard.total, records)

    def _answers(
        self, shard: Shard, failed: dict[int, str]
    ) -> Iterator[tuple[int, IntArray, Answers]]:
        """Each step's number, the rows that it settles, and its answers. `failed` fills."""
        readable = shard.samples.samples["fingerprint"].is_not_null().arg_true().to_numpy()
        left = _Left(shard.samples, np.arange(len(shard.samples)), {}).at(readable)
        for number, step in enumerate(self.steps):
            for encoder in step.encoders:
                if encoder not in left.outputs and len(left.rows):
                    encoded = self._encode(left, encoder, shard)
                    failed |= {int(left.rows[row]): why for row, why in encoded.failed.items()}
                    left = replace(left, outputs={**left.outputs, encoder: encoded.features})
                    left = left.at(np.delete(np.arange(len(left.rows)), list(encoded.failed)))
            if not len(left.rows):
                return
            answers = step.answer(left.samples, left.outputs)
            yield number, left.rows[answers.final], answers
            left = left.at(np.flatnonzero(~answers.final))

    def _encode(self, left: "_Left", number: int, shard: Shard) -> Encoded:
        spec, state = self.encoders[number]
        n_encoders = len({encoder for step in self.steps for encoder in step.encoders})

        def progress(stage: str, done: int, steps: int) -> None:
            if stage.startswith(ENCODING):
                to_do = len(left.rows) * (1 - (len(left.outputs) + done / steps) / n_encoders)
                stage, steps = _STAGE, shard.total
                done = shard.start + int(len(shard.samples) - to_do)
            shard.progress(stage, done, steps)

        return encode(
            left.samples,
            spec,
            folder=None,
            state=state,
            device=self.device,
            progress=progress,
            cache=shard.caches[number],
        )


@dataclass(frozen=True)
class _Left:
    """The samples of a shard that have no answer yet, with their features so far."""

    samples: Source
    rows: IntArray
    outputs: Outputs

    def at(self, places: IntArray) -> "_Left":
        if len(places) == len(self.rows):
            return self
        if not len(places):
            return replace(self, rows=places)
        outputs = {
            encoder: {name: features[places] for name, features in named.items()}
            for encoder, named in self.outputs.items()
        }
        return _Left(self.samples.take(places), self.rows[places], outputs)


def _shards(
    parts: Iterable[tuple[Source, int]],
    workers: Executor,
    caches: Sequence[FeatureCache],
    progress: Progress,
) -> Iterator[Shard]:
    """A worker can reach neither the cache nor the user, so it gets the records that it needs."""
    start = 0
    for part, total in parts:
        if workers.client is None:
            yield Shard(part, start, total, caches, progress)
        else:
            for rows in workers.shards(len(part), part.kind):
                some = replace(part.take(rows), skipped=() if rows.start else part.skipped)
                keys = some.samples["fingerprint"].drop_nulls().to_list()
                excerpts = [cache.excerpt(keys) for cache in caches]
                yield Shard(some, start + rows.start, total, excerpts, silent)
        start += len(part)
