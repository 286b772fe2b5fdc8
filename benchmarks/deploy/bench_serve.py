"""`anyshot serve` on loopback: one client, 32 at once, and memory over many requests.

Each request holds one text that no other has. Every loop ends at a count or at a time.
"""

import json
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection
from itertools import count
from statistics import median
from urllib.parse import SplitResult, urlsplit

import psutil

from benchmarks.deploy.projects import taught
from benchmarks.field.tasks import opened
from benchmarks.report import publish

TASK = "questions"
SMALL_ENCODERS = ("sentence-transformers/all-MiniLM-L6-v2", "tfidf")
CLIENTS = 32
SECONDS = 20
MANY_REQUESTS, MANY_SECONDS = 100_000, 90
SERVE = [sys.executable, "-m", "anyshot", "serve"]
PLAIN = [sys.executable, "-m", "benchmarks.deploy.plain"]


@dataclass
class Running:
    process: psutil.Process
    url: SplitResult
    texts: Sequence[str]
    numbers: Iterator[int] = field(default_factory=count)

    def load(self, clients: int, requests: int, seconds: float) -> tuple[list[float], float]:
        """Each request's seconds, and the requests a second."""
        start = time.perf_counter()

        def client(_: int) -> list[float]:
            times: list[float] = []
            with closing(HTTPConnection("127.0.0.1", self.url.port, timeout=300)) as connection:
                while len(times) < requests // clients and time.perf_counter() < start + seconds:
                    times.append(self._request(connection))
            return times

        with ThreadPoolExecutor(clients) as pool:
            times = [each for some in pool.map(client, range(clients)) for each in some]
        return times, len(times) / (time.perf_counter() - start)

    def megabytes(self) -> str:
        return f"{self.process.memory_info().rss / 1e6:,.0f} MB"

    def _request(self, connection: HTTPConnection) -> float:
        number, start = next(self.numbers), time.perf_counter()
        body = json.dumps({"texts": [f"{self.texts[number % len(self.texts)]} {number}"]})
        headers = {"Content-Type": "application/json"}
        connection.request("POST", f"/predict?{self.url.query}", body.encode(), headers)
        answer = connection.getresponse()
        content = answer.read()
        assert answer.status == 200, content
        return time.perf_counter() - start


@contextmanager
def running(command: Sequence[object], texts: Sequence[str]) -> Iterator[Running]:
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        try:
            url = urlsplit(process.stdout.readline().strip())
            assert url.hostname == "127.0.0.1", "The server did not start."
            yield Running(psutil.Process(process.pid), url, texts)
        finally:
            process.kill()


def measured(server: Running, many_seconds: float) -> list[str]:
    server.load(1, 10, SECONDS)
    latency = median(server.load(1, 200, SECONDS)[0])
    rate = server.load(CLIENTS, 6400, SECONDS)[1]
    figures = [f"{1000 * latency:,.0f} ms", f"{rate:,.1f}", server.megabytes()]
    if not many_seconds:
        return [*figures, "", ""]
    further = len(server.load(CLIENTS, MANY_REQUESTS, many_seconds)[0])
    return [*figures, f"{further:,}", server.megabytes()]


def main() -> None:
    with opened(TASK) as task:
        texts, folder, project = task.samples["text"].gather(task.new), task.folder, taught(task)
        project.export(folder / "ordinary")
        project.export(folder / "onnx", "onnx")
        taught(task, SMALL_ENCODERS).export(folder / "small")
        servers = {
            "Plain FastAPI": ([*PLAIN, folder / "ordinary"], 0),
            "`serve`": ([*SERVE, folder / "ordinary"], MANY_SECONDS),
            "`serve`, ONNX": ([*SERVE, folder / "onnx"], MANY_SECONDS),
            "`serve`, MiniLM and `tfidf`": ([*SERVE, folder / "small"], 4 * MANY_SECONDS),
        }
        rows = []
        for name, (command, many_seconds) in servers.items():
            with running(command, texts.to_list()) as server:
                rows.append([name, *measured(server, many_seconds)])
    header = ["Server", "One client, median", f"Requests a second, {CLIENTS} clients", "Memory"]
    publish("deploy-serve", [*header, "Further requests", "Memory after them"], rows)
