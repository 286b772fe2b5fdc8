"""Encoding a list of samples in batches, decoding ahead. This is what a cluster's worker runs."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from anyshot.cache.keys import digest
from anyshot.cache.memory import MemoryCache
from anyshot.encoders.cache import Record, pack
from anyshot.encoders.extras import require, uncollected
from anyshot.encoders.kinds import KINDS, Items
from anyshot.encoders.runners import Runner, builtin_runner, function_runner
from anyshot.encoders.spec import EncoderSpec
from anyshot.errors import AnyshotError
from anyshot.numerics.arrays import Arrays
from anyshot.progress import Progress, silent
from anyshot.sources.samples import Source

NOT_FINITE = "The encoder gave NaN or infinite features."
_THREADS = min(os.cpu_count() or 1, 8)
_loaded = MemoryCache(8)


@dataclass(frozen=True)
class Batch:
    """What became of some samples, by fingerprint."""

    records: dict[str, Record]
    failed: dict[str, str]


@dataclass(frozen=True)
class Contents:
    """Samples as an encoder reads them."""

    fingerprints: Sequence[str]
    items: Items

    @classmethod
    def of(cls, source: Source) -> "Contents":
        return cls(source.samples["fingerprint"].to_list(), KINDS[source.kind].items(source))

    def take(self, rows: Sequence[int]) -> "Contents":
        return Contents([self.fingerprints[row] for row in rows], self.items.take(rows))

    def load(self, row: int, side: int | None) -> Any:
        """The text or image, or the error that says why there is none."""
        try:
            return self.items.load(row, side, self.fingerprints[row])
        except AnyshotError as error:
            return error


@dataclass(frozen=True)
class EncodingJob:
    """How to encode samples."""

    spec: EncoderSpec
    state: Arrays
    device: str

    @property
    def key(self) -> str:
        """Equal for jobs that give the same features, but for rounding."""
        state = self.state
        return digest(self.spec.key, *map(state.get, sorted(state))) if state else self.spec.key

    def number_type(self) -> str:
        """What this machine would run the model in, such as "int8". It loads no model."""
        require("models", f"The encoder {self.spec.name}")
        with uncollected():
            from anyshot.encoders.pretrained.devices import choose_device, choose_numbers

        return str(choose_numbers(choose_device(self.device), self.spec)).removeprefix("torch.")

    def batches(self, contents: Contents) -> Iterator[Batch]:
        runner = self.runner()
        parts = self._parts(runner, contents)
        # Images at full size take much memory, and texts take little time.
        threads = _THREADS if self.spec.side else 2
        pool = ThreadPoolExecutor(threads)
        started = (pool.submit(self._prepare, runner, contents.take(part)) for part in parts)
        try:
            ahead = deque(islice(started, threads))
            while ahead:
                fingerprints, prepared, failed = ahead.popleft().result()
                ahead.extend(islice(started, 1))
                layers = runner.run(prepared) if fingerprints else {}
                yield self._pack(fingerprints, layers, failed)
        finally:
            pool.shutdown(cancel_futures=True)

    def runner(self, progress: Progress = silent) -> Runner:
        """A pretrained model is loaded once a process."""
        spec = self.spec
        if spec.backend == "function":
            return function_runner(spec)
        if spec.backend == "builtin":
            return builtin_runner(spec, self.state)

        def load() -> Runner:
            require(str(spec.extra), f"The encoder {spec.short_name}")
            progress(f"Loading {spec.short_name}", 0, 1)
            if spec.backend == "onnx":
                from anyshot.encoders.onnx import running

                return running.load_runner(spec, self.device)
            with uncollected():
                from anyshot.encoders.pretrained.loading import load_runner

            return load_runner(spec, self.state, self.device, progress)

        return _loaded((spec.name, self.key, self.device), load)

    def _parts(self, runner: Runner, contents: Contents) -> Iterator[range]:
        start, length, count = 0, 0, len(contents.fingerprints)
        for end in range(1, count + 1):
            length += KINDS[self.spec.kind].length(contents.items, end - 1)
            if end in (start + runner.batch, count) or length >= runner.characters:
                yield range(start, end)
                start, length = end, 0

    def _prepare(self, runner: Runner, some: Contents) -> tuple[list[str], Any, dict[str, str]]:
        loaded = {key: some.load(row, self.spec.side) for row, key in enumerate(some.fingerprints)}
        failed = {key: str(item) for key, item in loaded.items() if isinstance(item, AnyshotError)}
        items = {key: item for key, item in loaded.items() if key not in failed}
        return list(items), runner.prepare(list(items.values())) if items else None, failed

    def _pack(self, fingerprints: list[str], layers: Arrays, failed: dict[str, str]) -> Batch:
        if not fingerprints:
            return Batch({}, failed)
        # A function's values may be on any scale.
        dtype = "<f4" if self.spec.backend == "function" else "<f2"
        with np.errstate(over="ignore"):
            layers = {layer: rows.astype(dtype) for layer, rows in layers.items()}
        finite = np.all([np.isfinite(rows).all(1) for rows in layers.values()], axis=0)
        records = {}
        for key, record, is_finite in zip(fingerprints, pack(layers), finite, strict=True):
            if is_finite:
                records[key] = record
            else:
                failed[key] = NOT_FINITE
        return Batch(records, failed)
