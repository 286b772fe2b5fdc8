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

TASK = "questions"
SMALL_ENCODERS = ("sentence-transformers/all-MiniLM-L6-v2", "tfidf")
CLIENTS = 32
SECONDS = 6
MANY_REQUESTS, CHECKS = 100_000, 4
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
        body = json.dumps({"texts": [f"{self.texts[number % len(self.texts)]} {number}"]})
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
    with opened(TASK) as task:
        texts, folder = task.samples["text"].gather(task.new).to_list(), task.folder
        taught(task).export(folder / "default")
        (small := taught(task, SMALL_ENCODERS)).export(folder / "small")
        small.export(folder / "onnx", "onnx")
        taught(task, ["tfidf"]).export(folder / "tfidf")
        servers = {
            ("Plain FastAPI", "The defaults"): [*PLAIN, folder / "default"],
            ("`serve`", "The defaults"): [*SERVE, folder / "default"],
            ("`serve`", "MiniLM and `tfidf`"): [*SERVE, folder / "small"],
            ("`serve`, ONNX", "MiniLM and `tfidf`"): [*SERVE, folder / "onnx"],
            ("`serve`", "`tfidf`"): [*SERVE, folder / "tfidf"],
        }
        rows = []
        for names, command in servers.items():
            with running(command, texts) as server:
                rows.append([*names, *speed(server)])
                if len(rows) == len(servers):
                    memory(server)
    latency = ["One client, median", "90th percentile"]
    header = ["Server", "Encoders", *latency, f"Requests a second, {CLIENTS} clients", "Memory"]
    publish("deploy-serve", header, rows)
