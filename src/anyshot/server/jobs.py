"""Long work that the page shows with its progress, and can cancel."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import count

from anyshot.errors import EXPECTED, CancelledError, reason
from anyshot.messages import in_words
from anyshot.project.provisional import provisional

PAUSE_SECONDS = 0.02
LONGEST_YIELD_SECONDS = 1
"""So that work which gives way still ends while someone labels without a break."""


@dataclass(frozen=True)
class Job:
    id: int
    stage: str
    done: int
    total: int
    seconds_left: float | None


@dataclass
class _Running:
    id: int
    job: Job | None = None
    stage_start: tuple[float, int] = (0, 0)
    cancelled: bool = False
    pauses: Callable[[], bool] = bool
    urgent: bool = False


class Jobs:
    """Work becomes a job once it reports progress, whether in a request or in the background."""

    def __init__(self) -> None:
        self._failures: dict[Hashable, str] = {}
        self.stopping = False
        """Whether all work has been cancelled, as it is when the server stops."""
        self._current: ContextVar[_Running | None] = ContextVar("job", default=None)
        self._running: dict[int, _Running] = {}
        self._ids = count(1)
        self._threads: dict[Hashable, threading.Thread] = {}
        self._lock = threading.Lock()

    @property
    def failure(self) -> str | None:
        """Why some background work failed, until work under its key has succeeded."""
        return next(reversed(self._failures.copy().values()), None)

    def running(self) -> list[Job]:
        return [running.job for running in self._running.copy().values() if running.job]

    @contextmanager
    def tracking(self, pauses: Callable[[], bool] = bool, urgent: bool = False) -> Iterator[None]:
        """Work is `urgent` if someone is waiting to see its result."""
        running = _Running(next(self._ids), pauses=pauses, urgent=urgent)
        self._running[running.id] = running
        token = self._current.set(running)
        try:
            yield
        finally:
            self._current.reset(token)
            del self._running[running.id]

    def report(self, stage: str, done: int, total: int) -> None:
        """A `Progress` for whichever tracked work calls it."""
        running = self._current.get()
        if running is None:
            return
        while running.pauses() and not running.cancelled:
            time.sleep(PAUSE_SECONDS)
        if running.cancelled:
            raise CancelledError
        now = time.monotonic()
        if running.job is None or running.job.stage != stage or done < running.job.done:
            running.stage_start = now, done
        since, first = running.stage_start
        left = (now - since) / (done - first) * (total - done) if done > first else None
        running.job = Job(running.id, stage, done, total, left)

    def give_way(self) -> None:
        """Leave the processor to urgent work. Call it between steps, with no lock held."""
        if own := self._current.get():
            own.urgent = False
        deadline = time.monotonic() + LONGEST_YIELD_SECONDS
        while any(running.urgent for running in self._running.copy().values()):
            if time.monotonic() > deadline:
                return
            time.sleep(PAUSE_SECONDS)

    def cancel(self, job: int | None = None) -> None:
        """Stop a job, or all of them, when it next reports."""
        self.stopping |= job is None
        for running in self._running.copy().values():
            running.cancelled |= job in (None, running.id)

    def start(
        self, key: Hashable, work: Callable[[], object], pauses: Callable[[], bool] = bool
    ) -> threading.Thread:
        """Run the page's `work` in the background, unless work under this key is still running.

        Each time that it reports progress, it waits for as long as `pauses` says.
        """
        with self._lock:
            if key not in self._threads or not self._threads[key].is_alive():
                self._threads[key] = threading.Thread(
                    target=self._run, args=[key, work, pauses], daemon=True
                )
                self._threads[key].start()
            return self._threads[key]

    def _run(self, key: Hashable, work: Callable[[], object], pauses: Callable[[], bool]) -> None:
        provisional()
        try:
            with self.tracking(pauses):
                work()
            self._failures.pop(key, None)
        except CancelledError:
            pass
        except EXPECTED as error:
            self._failures[key] = in_words(reason(error))
