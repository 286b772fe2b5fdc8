"""Timing, and the tables that the docs include."""

import time
import tracemalloc
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from statistics import mean, median, stdev
from typing import TypeVar

RESULTS = Path(__file__).parents[1] / "docs" / "results"

T = TypeVar("T")


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The median wall time of `work`."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    """The most that Python and NumPy held at once, beyond what they held before."""


def cost(work: Callable[[], object], repeats: int = 3) -> Cost:
    """One run traces memory, which slows short work. It gives the time only with no `repeats`."""
    tracemalloc.start()
    traced = seconds(work, 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Cost(seconds(work, repeats) if repeats else traced, peak / 1e6)


def apart(work: Callable[..., T], *arguments: object) -> T:
    """In a process of its own, whose memory is then given back."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def mean_and_error(values: Sequence[float]) -> str:
    floats = [*map(float, values)]
    return f"{mean(floats):.3f} ± {stdev(floats) / len(floats) ** 0.5:.3f}"


def publish(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table and keep it as `docs/results/NAME.md`, the one place it stands."""
    lines = [header, ["---"] * len(header), *rows]
    table = "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{name}.md").write_text(table, encoding="utf-8")
    print(f"\n{name}\n{table}", flush=True)
