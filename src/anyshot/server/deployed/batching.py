"""Requests that arrive while the models are busy go through them together."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import polars as pl
from fastapi import HTTPException

MAX_SAMPLES = 256
"""In a request, and in a batch."""
MAX_WAITING_SAMPLES = 2048
MAX_WAITING_BYTES = 256 << 20

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class _Request:
    samples: Sequence[Any]
    size: int
    answer: asyncio.Future[Rows]


class RequestBatcher:
    """There is no timer: a request that finds the models idle starts at once."""

    def __init__(self, predict: Callable[[Sequence[Any]], pl.DataFrame]) -> None:
        self._predict = predict
        self._waiting: deque[_Request] = deque()
        self._working: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1)

    async def rows(self, samples: Sequence[str] | Sequence[bytes]) -> Rows:
        request = _Request(samples, sum(map(len, samples)), asyncio.Future())
        queue = [*self._waiting, request]
        if (
            sum(len(each.samples) for each in queue) > MAX_WAITING_SAMPLES
            or sum(each.size for each in queue) > MAX_WAITING_BYTES
        ):
            raise HTTPException(503, "Too many samples are waiting.", {"Retry-After": "1"})
        self._waiting.append(request)
        if self._working is None or self._working.done():
            self._working = asyncio.create_task(self._work())
        return await request.answer

    def _predicted_rows(self, samples: Sequence[Any]) -> Rows:
        return self._predict(samples).to_dicts()

    async def _work(self) -> None:
        while self._waiting:
            batch: list[_Request] = []
            samples: list[Any] = []
            while self._waiting and len(samples) + len(self._waiting[0].samples) <= MAX_SAMPLES:
                batch.append(self._waiting.popleft())
                samples += batch[-1].samples
            work = asyncio.wrap_future(self._thread.submit(self._predicted_rows, samples))
            await asyncio.wait([work])
            start = 0
            for request in batch:
                if request.answer.cancelled():
                    pass
                elif error := work.exception():
                    request.answer.set_exception(error)
                else:
                    request.answer.set_result(work.result()[start : start + len(request.samples)])
                start += len(request.samples)
