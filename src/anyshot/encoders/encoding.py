"""From a source to its features, encoding only what no project has encoded before."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from anyshot.encoders.builtin import tfidf
from anyshot.encoders.cache import Excerpt, FeatureCache, TrimmedCache, unpack
from anyshot.encoders.cluster import DaskCluster, executor
from anyshot.encoders.jobs import NOT_FINITE, Contents, EncodingJob
from anyshot.encoders.kinds import KINDS
from anyshot.encoders.spec import EncoderSpec
from anyshot.encoders.stored import Encoded, StoredFeatures
from anyshot.errors import AnyshotError
from anyshot.numerics.arrays import Arrays, FloatArray, IntArray
from anyshot.progress import Progress, silent
from anyshot.sources.samples import Source

ENCODING = "Encoding with"
"""How the name of the stage starts that counts samples."""
_ROWS_AT_ONCE = 8192
_BANK_IMAGES = 128
_USUAL_NUMBERS = {"auto": "float32", "fast": "int8"}


def encode(
    source: Source,
    spec: EncoderSpec,
    *,
    folder: Path | None,
    state: Arrays | None = None,
    device: str = "auto",
    cluster: DaskCluster | None = None,
    progress: Progress = silent,
    cache: FeatureCache | Excerpt | None = None,
) -> Encoded:
    """The features of every sample, as memory maps under `folder`, or in memory without one.

    An encoder that is fitted to a corpus is fitted to this source, unless given its `state`.
    `cache` is by default the one that all projects share.
    """
    if source.kind != spec.kind:
        raise AnyshotError(f"The encoder {spec.name} reads {spec.kind}, not {source.kind}.")
    state = state or fit_state(source, spec, device, cluster, progress)

    def start(samples: Source) -> Encoding:
        records = cache or feature_cache(spec, state, device, cluster)
        return Encoding(
            EncodingJob(spec, state, device), Contents.of(samples), records, cluster, progress
        )

    if folder is None:
        encoding = start(source)
        layers, failed = encoding.in_memory(), encoding.failed
    else:
        stored = _stored(source, spec, state, folder)
        found = stored.read()
        if found and not _is_worth_retrying(source, spec, found[1]):
            layers, failed = found
        else:
            failed = {}
            earlier, rows = stored.earlier()
            new = np.flatnonzero(rows < 0)

            def chunks() -> Iterator[Arrays]:
                if len(new):
                    encoding = start(source if len(new) == len(source) else source.take(new))
                    yield from encoding.chunks()
                    failed.update({int(new[row]): why for row, why in encoding.failed.items()})

            layers = stored.write(_merged(spec, earlier, rows, chunks()), failed)
        stored.list_rows()
    return Encoded({spec.learner(layer): rows for layer, rows in layers.items()}, state, failed)


def fit_state(
    source: Source,
    spec: EncoderSpec,
    device: str = "auto",
    cluster: DaskCluster | None = None,
    progress: Progress = silent,
) -> Arrays:
    """What an encoder learns from a corpus: TF-IDF's terms, a bank of image patches, or nothing."""
    if not spec.fitted:
        return {}
    stage = f"Fitting {spec.short_name}"
    progress(stage, 0, 1)
    if spec.kind == "texts":
        return tfidf.fit(fit_texts(source), spec.version)
    job, some = EncodingJob(spec, {}, device), Contents.of(_sample(source, _BANK_IMAGES))
    cache = feature_cache(spec, None, device, cluster)

    def fitting(name: str, done: int, total: int) -> None:
        progress(stage if name.startswith(ENCODING) else name, done, total)

    encoding = Encoding(job, some, cache, cluster, fitting)
    layers = encoding.in_memory()
    if not layers:
        raise AnyshotError(f"{spec.short_name} could encode no sample. {encoding.failed[0]}")
    return {name: np.delete(layers[name], list(encoding.failed), 0) for name in spec.bank_layers}


def fit_texts(source: Source) -> list[str]:
    """The texts that TF-IDF is fitted to."""
    return _sample(source, tfidf.FIT_TEXTS).samples["text"].fill_null("").to_list()


def missing(
    source: Source,
    spec: EncoderSpec,
    state: Arrays | None = None,
    folder: Path | None = None,
    device: str = "auto",
    cluster: DaskCluster | None = None,
) -> int:
    """How many distinct samples the shared cache lacks; none if `folder` has their features."""
    if folder is not None and _stored(source, spec, state or {}, folder).read():
        return 0
    distinct = source.samples["fingerprint"].unique().to_list()
    return len(feature_cache(spec, state, device, cluster).absent(distinct))


def feature_cache(
    spec: EncoderSpec,
    state: Arrays | None = None,
    device: str = "auto",
    cluster: DaskCluster | None = None,
) -> FeatureCache:
    """The shared cache for the number type that this device, or the cluster, would use."""
    suffix = ""
    if spec.precision != "exact":
        probe = EncodingJob(spec, {}, device)
        with executor(cluster) as workers:
            (numbers,) = workers.run(lambda _: [probe.number_type()], [None])
        suffix = "" if numbers == _USUAL_NUMBERS[spec.precision] else f"-{numbers}"
    key = EncodingJob(spec, state or {}, device).key + suffix
    if spec.depth is None:
        return FeatureCache(key)
    whole = EncodingJob(replace(spec, depth=None), state or {}, device)
    return TrimmedCache(key, whole.key + suffix, spec.outputs)


def _sample(source: Source, n: int) -> Source:
    """At most `n` distinct samples, chosen by content so that their order does not matter."""
    distinct = source.samples.select("fingerprint").with_row_index().unique("fingerprint")
    return source.take(distinct.sort("fingerprint").head(n)["index"].to_numpy())


def _stored(source: Source, spec: EncoderSpec, state: Arrays, folder: Path) -> StoredFeatures:
    job = EncodingJob(spec, state, "auto").key
    return StoredFeatures(folder / spec.key, job, source.samples["fingerprint"])


def _merged(
    spec: EncoderSpec, earlier: Arrays, rows: IntArray, new: Iterator[Arrays]
) -> Iterator[Arrays]:
    """These `rows` of the `earlier` features, with the `new` ones in turn where a row is -1."""
    held = {layer: array[:0] for layer, array in earlier.items()}
    for start in range(0, len(rows) if earlier else 0, _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE]
        count = np.count_nonzero(some < 0)
        while min(map(len, held.values())) < count:
            more = next(new)
            if {k: a.shape[1:] for k, a in more.items()} != {
                k: a.shape[1:] for k, a in held.items()
            }:
                raise _other_layers(spec)
            held = {layer: np.concatenate([held[layer], more[layer]]) for layer in held}
        chunk = {layer: np.asarray(array[some]) for layer, array in earlier.items()}
        for layer, array in chunk.items():
            array[some < 0], held[layer] = held[layer][:count], held[layer][count:]
        yield chunk
    yield from new


def _other_layers(spec: EncoderSpec) -> AnyshotError:
    return AnyshotError(
        f"The encoder {spec.name} must give the same layers, of the same widths, for every sample."
    )


def _is_worth_retrying(source: Source, spec: EncoderSpec, failed: dict[int, str]) -> bool:
    """Whether an image that could not be read can be read now. It loads no model."""
    rows = [row for row, reason in failed.items() if reason != NOT_FINITE]
    if not rows or (spec.backend == "function" and spec.function is None):
        return False
    contents = Contents.of(source)
    return any(not isinstance(contents.load(row, spec.side), AnyshotError) for row in rows)


@dataclass
class Encoding:
    """One pass of some samples into a cache, and out again in their order."""

    job: EncodingJob
    contents: Contents
    cache: FeatureCache | Excerpt
    cluster: DaskCluster | None = None
    progress: Progress = silent
    failed: dict[int, str] = field(default_factory=dict)
    _reasons: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.row_of = {key: row for row, key in enumerate(self.contents.fingerprints)}

    def in_memory(self) -> dict[str, FloatArray]:
        """Every sample's features by layer; no layers if no sample could be encoded."""
        self._encode(self.cache.absent(list(self.row_of)))
        if len(self._reasons) == len(self.row_of):
            self.failed |= enumerate(map(self._reason, self.contents.fingerprints))
            return {}
        chunks = list(self._read())
        return {layer: np.vstack([chunk[layer] for chunk in chunks]) for layer in chunks[0]}

    def chunks(self) -> Iterator[Arrays]:
        """Encode what the cache lacks. Every sample's features follow, and `failed` fills."""
        self._encode(self.cache.absent(list(self.row_of)))
        return self._read()

    def _encode(self, fingerprints: Sequence[str]) -> None:
        """Each batch is kept at once. Progress counts the samples that need no work as done."""
        if not fingerprints:
            return
        rows = [self.row_of[key] for key in fingerprints]
        rows = _by_length(rows, partial(KINDS[self.job.spec.kind].length, self.contents.items))
        if self.cluster is None:
            self.job.runner(self.progress)
        stage, total = f"{ENCODING} {self.job.spec.short_name}", len(self.contents.fingerprints)
        done = total - len(rows)
        self.progress(stage, done, total)
        with executor(self.cluster) as workers:
            parts = workers.shards(len(rows), self.job.spec.kind)
            shards = (self.contents.take(rows[part.start : part.stop]) for part in parts)
            with closing(workers.run(self.job.batches, shards)) as batches:
                for batch in batches:
                    self.cache.put(batch.records)
                    self._reasons |= batch.failed
                    done += len(batch.records) + len(batch.failed)
                    self.progress(stage, done, total)

    def _read(self) -> Iterator[Arrays]:
        layout, fingerprints = None, self.contents.fingerprints
        for start in range(0, len(fingerprints) or 1, _ROWS_AT_ONCE):
            keys = fingerprints[start : start + _ROWS_AT_ONCE]
            records = self.cache.get(keys)
            damaged = [
                k for k in dict.fromkeys(keys) if k not in records and k not in self._reasons
            ]
            if damaged:
                self._encode(damaged)
                records = self.cache.get(keys)
            for row, key in enumerate(keys, start):
                if key not in records:
                    self.failed[row] = self._reason(key)
            layout = layout or next((own for own, _ in records.values()), "") or self._layout()
            if any(other != layout for other, _ in records.values()):
                raise _other_layers(self.job.spec)
            yield unpack(layout, [records[key][1] if key in records else None for key in keys])

    def _reason(self, fingerprint: str) -> str:
        if fingerprint not in self._reasons:
            raise AnyshotError("The feature cache was emptied while in use. Run this again.")
        return self._reasons[fingerprint]

    def _layout(self) -> str:
        layout = self.cache.layout()
        if layout is None:
            reason = next(iter(self._reasons.values()), "There are none.")
            raise AnyshotError(f"{self.job.spec.short_name} could encode no sample. {reason}")
        return layout


def _by_length(rows: list[int], length: Callable[[int], int]) -> list[int]:
    """Sorted within stretches, which keeps batches even and the estimate of time left fair."""
    stretches = (rows[i : i + _ROWS_AT_ONCE] for i in range(0, len(rows), _ROWS_AT_ONCE))
    return [row for some in stretches for row in sorted(some, key=length, reverse=True)]
