"""Labelling new samples shard by shard, in this process or on a cluster's workers."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from anyshot.classifier.predictions import TableOptions, prediction_table
from anyshot.encoders import DaskCluster, Encoded, EncoderSpec, encode
from anyshot.encoders.cache import Excerpt, FeatureCache, Record
from anyshot.encoders.cluster import Executor, executor
from anyshot.encoders.encoding import ENCODING, feature_cache
from anyshot.numerics.arrays import Arrays, FloatArray
from anyshot.progress import Progress, silent
from anyshot.sources.samples import Skipped, Source

_STAGE = "Predicting"
MARKS = {"familiarity": pl.Float64, "unfamiliar": pl.Boolean}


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
    skipped: Sequence[Skipped]
    end: int
    total: int
    records: dict[int, dict[str, Record]]
    """By encoder, the new features that a worker could not put in the cache itself."""


@dataclass(frozen=True)
class Labeller:
    encoders: Sequence[tuple[EncoderSpec, Arrays | None]]
    device: str
    distributions: Callable[[Source, Sequence[Encoded]], FloatArray]
    """(n_samples, n_classes), from what the encoders made of them."""
    classes: Sequence[str]
    options: TableOptions
    thresholds: FloatArray | None = None
    marks: Callable[[Source, Sequence[Encoded]], pl.DataFrame] | None = None
    """The columns of `MARKS`, from the same."""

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
        rows = samples.samples["fingerprint"].is_not_null().arg_true().to_numpy()
        usable = samples if len(rows) == len(samples) else samples.take(rows)
        encoded = [self._encode(usable, k, shard) for k in range(len(self.encoders)) if len(rows)]
        failed = {row: reason for result in encoded for row, reason in result.failed.items()}
        skipped = [Skipped(usable.samples["id"][row], reason) for row, reason in failed.items()]
        # A sample that cannot be read keeps its row, with no class and so no label.
        distributions = np.zeros((len(samples), len(self.classes)), dtype=np.float32)
        marks = pl.DataFrame(schema=MARKS).clear(len(samples)) if self.marks else None
        if len(failed) < len(rows):
            distributions[rows] = self.distributions(usable, encoded)
            distributions[rows[list(failed)]] = 0
            if self.marks:
                # Each sample's place among the usable ones, or null.
                places = pl.repeat(None, len(samples), dtype=pl.Int64, eager=True)
                read = np.delete(np.arange(len(rows)), list(failed))
                marks = self.marks(usable, encoded).select(
                    pl.all().gather(places.scatter(rows[read], read))
                )
        table = prediction_table(
            samples,
            self.classes,
            distributions.__getitem__,
            self.options,
            thresholds=self.thresholds,
            marks=marks,
        )
        records = {k: c.added for k, c in enumerate(shard.caches) if isinstance(c, Excerpt)}
        yield LabelledShard(table, [*samples.skipped, *skipped], end, shard.total, records)

    def _encode(self, samples: Source, number: int, shard: Shard) -> Encoded:
        spec, state = self.encoders[number]

        def progress(stage: str, done: int, steps: int) -> None:
            if stage.startswith(ENCODING):
                share = (number + done / steps) / len(self.encoders)
                stage, done, steps = (
                    _STAGE,
                    shard.start + int(share * len(shard.samples)),
                    shard.total,
                )
            shard.progress(stage, done, steps)

        return encode(
            samples,
            spec,
            folder=None,
            state=state,
            device=self.device,
            progress=progress,
            cache=shard.caches[number],
        )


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
