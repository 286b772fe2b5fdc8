"""`anyshot serve` on loopback: one client, 32 at once, and memory over many requests.

Each request holds one text that no other has. The clients share one thread and speak plain HTTP, so
that they leave the processor to the server.
"""

import asyncio
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import count, islice
from math import inf
from statistics import median
from urllib.parse import SplitResult, urlsplit

import psutil

from benchmarks.deploy.projects import taught
from benchmarks.field.tasks import opened
from benchmarks.report import publish

TASKS = ("news", "questions")
"""The cascade answers most of the first task's texts early, and few of the second's."""
SMALL = "`serve`, MiniLM and `tfidf`"
SMALL_ENCODERS = ("sentence-transformers/all-MiniLM-L6-v2", "tfidf")
CLIENTS = 32
SECONDS = 5
MANY_REQUESTS, CHECKS = 100_000, 4
HEADER = (
    "Task",
    "Server",
    "One client, median",
    "90th percentile",
    f"Requests a second, {CLIENTS} clients",
    "Memory",
)
SERVE = [sys.executable, "-m", "anyshot", "serve"]
PLAIN = [sys.executable, "-m", "benchmarks.deploy.plain"]


@dataclass
class Running:
    process: psutil.Process
    url: SplitResult
    texts: Sequence[str]
    numbers: Iterator[int] = field(default_factory=count)

    def load(
        self, clients: int, requests: int | None = None, seconds: float = inf
    ) -> tuple[list[float], float]:
        """Each request's seconds, and the requests a second, up to a count or a time."""
        start, times, numbers = time.perf_counter(), [], islice(self.numbers, requests)

        async def client() -> None:
            reader, writer = await asyncio.open_connection("127.0.0.1", self.url.port)
            with closing(writer):
                for number in numbers:
                    if (sent := time.perf_counter()) > start + seconds:
                        break
                    writer.write(self._request(number))
                    head = await reader.readuntil(b"\r\n\r\n")
                    body = await reader.readexactly(int(re.search(rb"length: (\d+)", head)[1]))
                    assert head.startswith(b"HTTP/1.1 200"), body
                    times.append(time.perf_counter() - sent)

        async def together() -> None:
            await asyncio.gather(*(client() for _ in range(clients)))

        asyncio.run(together())
        return times, len(times) / (time.perf_counter() - start)

    def megabytes(self) -> str:
        return f"{self.process.memory_info().rss / 1e6:,.0f} MB"

    def _request(self, number: int) -> bytes:
        turn, place = divmod(number, len(self.texts))
        body = json.dumps({"texts": [self.texts[place] + (f" {turn}" if turn else "")]})
        return (
            f"POST /predict?{self.url.query} HTTP/1.1\r\nHost: {self.url.netloc}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}"
        ).encode()


@contextmanager
def running(command: Sequence[object], texts: Sequence[str]) -> Iterator[Running]:
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        try:
            url = urlsplit(process.stdout.readline().strip())
            assert url.hostname == "127.0.0.1", "The server did not start."
            yield Running(psutil.Process(process.pid), url, texts)
        finally:
            process.kill()


def speed(server: Running) -> list[str]:
    server.load(1, 5)
    times, _ = server.load(1, 300, SECONDS)
    _, rate = server.load(CLIENTS, 5000, SECONDS)
    slow = sorted(times)[int(0.9 * len(times))]
    milliseconds = (f"{1000 * each:,.0f} ms" for each in (median(times), slow))
    return [*milliseconds, f"{rate:,.1f}", server.megabytes()]


def memory(server: Running) -> None:
    sizes, step = [server.megabytes()], MANY_REQUESTS // CHECKS
    for _ in range(CHECKS):
        server.load(CLIENTS, step)
        sizes.append(server.megabytes())
    header = ["Further requests", *(f"{n * step:,}" for n in range(CHECKS + 1))]
    publish("deploy-serve-memory", header, [["Memory", *sizes]])


def main() -> None:
    rows = []
    for name in TASKS:
        with opened(name) as task:
            texts, folder = task.samples["text"].gather(task.new).to_list(), task.folder
            taught(task).export(folder / "default")
            servers = {
                "Plain FastAPI": [*PLAIN, folder / "default"],
                "`serve`": [*SERVE, folder / "default"],
            }
            if name == TASKS[-1]:
                taught(task, SMALL_ENCODERS).export(folder / "small")
                servers["`serve --full`"] = [*SERVE, folder / "default", "--full"]
                servers[SMALL] = [*SERVE, folder / "small"]
            for title, command in servers.items():
                with running(command, texts) as server:
                    rows.append([f"`{name}`", title, *speed(server)])
                    if title == SMALL:
                        publish("deploy-serve", HEADER, rows)
                        memory(server)
