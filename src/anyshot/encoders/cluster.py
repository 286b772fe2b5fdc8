"""Running jobs here, or on the workers of a Dask cluster."""

import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from anyshot.encoders.extras import require
from anyshot.encoders.kinds import KINDS
from anyshot.errors import AnyshotError
from anyshot.sources.samples import SampleKind

DaskCluster = Any
"""A scheduler's address, a `distributed.Client`, or a cluster such as `LocalCluster`."""

T = TypeVar("T")
R = TypeVar("R")

_CONNECT_SECONDS = 10
_VECTOR_SHARD = 4096
_SHARDS_A_THREAD = 3
"""Enough that workers stay busy while the results wait their turn behind a slow one."""


@dataclass(frozen=True)
class Executor:
    """Runs work on `client`'s workers, or in this process without one."""

    client: Any = None

    def shards(self, count: int, kind: SampleKind) -> list[range]:
        """How to divide so many samples. One process does best with them all at once."""
        shard = KINDS[kind].shard if kind in KINDS else _VECTOR_SHARD
        size = max(count, 1) if self.client is None else shard
        return [range(start, min(start + size, count)) for start in range(0, count, size)]

    def run(self, work: Callable[[T], Iterable[R]], shards: Iterable[T]) -> Generator[R]:
        """All that `work` yields for each shard, in order.

        `work` goes to each worker once, with all that it refers to. Shards are drawn only as
        workers can take them, so neither they nor their results pile up. The scheduler runs a lost
        worker's shards again.
        """
        if self.client is None:
            for shard in shards:
                yield from work(shard)
        else:
            yield from self._run_on_workers(work, shards)

    def _run_on_workers(self, work: Callable[[T], Iterable[R]], shards: Iterable[T]) -> Iterator[R]:
        import distributed

        name, numbered = f"anyshot-{uuid.uuid4().hex}", enumerate(shards)
        running: deque[Any] = deque()
        # A task's result, since Dask cannot make scattered data again if its holders are lost.
        sent = self._submit(f"work-{name}", lambda: work)
        try:
            while True:
                room = _SHARDS_A_THREAD * max(sum(self.client.nthreads().values()), 1)
                for number, shard in islice(numbered, max(room - len(running), 0)):
                    # In a closure, so that Dask does not search the shard for tasks of its own.
                    running.append(
                        self._submit((name, number), lambda work, s=shard: list(work(s)), sent)
                    )
                if not running:
                    return
                yield from running[0].result()
                running.popleft().release()
        except (distributed.KilledWorker, distributed.CancelledError, OSError) as error:
            raise AnyshotError(
                f"The cluster could not finish its work ({type(error).__name__}).\n"
                "See its logs, then run this again; what was done is kept."
            ) from error
        finally:
            for future in (*running, sent):
                future.release()

    def _submit(self, key: Any, task: Callable[..., Any], *inputs: Any) -> Any:
        import dask.config

        # Samples travel in their task by design, and only a few tasks wait at a time.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            return self.client.submit(task, *inputs, key=key)


@contextmanager
def executor(cluster: DaskCluster | None) -> Iterator[Executor]:
    """Connect to `cluster` for the length of the block. A caller's own client stays open."""
    if cluster is None or hasattr(cluster, "submit"):
        yield Executor(cluster)
        return
    require("dask", "A cluster")
    import distributed

    try:
        client = distributed.Client(cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError, AttributeError) as error:
        raise AnyshotError(
            f"No Dask scheduler answers at {cluster}: {error}\n"
            "Give the address that `dask scheduler` prints."
        ) from error
    with client:
        yield Executor(client)
