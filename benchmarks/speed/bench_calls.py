"""Each public Python call and each route, once and in turn, on a small and a large input."""

import io
import os
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from pathlib import Path
from typing import Any
from unittest.mock import patch
from urllib.parse import parse_qs, urlsplit

import httpx
import numpy as np
from PIL import Image

import anyshot
from benchmarks.data import DATA
from benchmarks.report import publish, seconds
from benchmarks.speed import calls
from benchmarks.speed.calls import Call, python
from benchmarks.speed.pools import batch_file, mixed_pool, pool_file

Times = dict[tuple[str, str], list[str]]
"""By Python call and route: the milliseconds of each."""
Script = Callable[[anyshot.Project, Path], Iterable[Call]]


class Caller:
    """Makes calls by name. What one returns can be called on later, by the name of its class."""

    def __init__(self) -> None:
        self.made: dict[str, Any] = {"anyshot": anyshot}

    def __call__(self, call: Call) -> None:
        path = call.python.split(".")
        start = self.made[path.pop(0) if path[0] in self.made else "Project"]
        result = reduce(getattr, path, start)(*call.arguments, **call.keywords)
        self.made[type(result).__name__] = list(result) if isinstance(result, Iterator) else result


def request(api: httpx.Client, call: Call) -> None:
    body = {"content" if isinstance(call.body, bytes) else "json": call.body}
    api.request(*call.route.split(), **body).raise_for_status()


def record(times: Times, steps: Iterable[Call], make: Callable[[Call], None], side: int) -> None:
    """A call that a script repeats keeps its first time."""
    for call in steps:
        key = call.python, call.route
        row = times.setdefault(key, ["", ""])
        if key[side]:
            taken = f"{1000 * seconds(partial(make, call), 1):,.0f}"
            row[side] = row[side] or taken


def both_sides(source: Path, script: Script, **options: Any) -> Times:
    """Each side has its own project and feature cache, so that neither warms the other."""
    folder, times, caller = source.parent, Times(), Caller()
    os.environ["ANYSHOT_CACHE"] = str(folder / "python-cache")
    record(times, [python("anyshot.create", source, folder / "python", **options)], caller, 0)
    shutil.copytree(folder / "python", folder / "served")
    record(times, [python("anyshot.open", folder / "python")], caller, 0)
    record(times, script(caller.made["Project"], folder), caller, 0)
    os.environ["ANYSHOT_CACHE"] = str(folder / "served-cache")
    project = anyshot.open(folder / "served")
    url = urlsplit(project.show(browser=False).url)
    headers = {"Authorization": f"Bearer {parse_qs(url.query)['token'][0]}"}
    address = f"http://{url.netloc}/api/"
    with httpx.Client(base_url=address, headers=headers, timeout=None, trust_env=False) as api:
        record(times, script(project, folder), partial(request, api), 1)
    project.close()
    return times


def features(folder: Path, n_samples: int) -> Times:
    batch_file(folder, 24, "eurosat")
    return both_sides(pool_file(folder, n_samples, 24, "eurosat"), calls.on_features)


def several_labels(folder: Path, n_samples: int) -> Times:
    source = pool_file(folder, n_samples, 24, "eurosat")
    return both_sides(source, calls.on_several_labels, multilabel=True)


def images(folder: Path, n_samples: int) -> Times:
    """Random parts of EuroSAT's photos, under encoders that need no model."""
    rng, source, labels = np.random.default_rng(0), folder / "images.zip", {}
    with zipfile.ZipFile(DATA / "eurosat-images.zip") as real, zipfile.ZipFile(source, "w") as made:
        names = [Path(name) for name in real.namelist() if name.endswith(".jpg")]
        for row in range(n_samples):
            name, (x, y) = names[rng.integers(len(names))], rng.integers(16, size=2)
            part = Image.open(real.open(name.as_posix())).crop((x, y, x + 48, y + 48))
            part.save(content := io.BytesIO(), "JPEG")
            made.writestr(f"{row}.jpg", content.getvalue())
            if row < 60:
                labels[f"{row}.jpg"] = name.parent.name
    return both_sides(
        source, lambda _, folder: calls.on_images(source, folder), labels=labels, encoder="colour"
    )


def arrays(folder: Path, n_samples: int) -> Times:
    data, times = mixed_pool(n_samples, 2, name="eurosat"), Times()
    X = dict(zip(("first", "second"), data.features.values(), strict=True))
    record(times, calls.on_arrays(X, data.labels, calls.traits(len(data.classes))), Caller(), 0)
    return times


PARTS = {
    "Features": (features, (2_000, 100_000)),
    "Several labels": (several_labels, (2_000, 100_000)),
    "Images": (images, (500, 5_000)),
    "Arrays": (arrays, (2_000, 100_000)),
}


def main() -> None:
    rows = []
    for name, (measure, sizes) in PARTS.items():
        columns = []
        for n_samples in sizes:
            with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ):
                columns.append(measure(Path(folder), n_samples))
        rows.append([f"**{name}**", "", *(f"**{n:,}**" for n in sizes for _ in range(2))])
        rows += [
            [*(part and f"`{part}`" for part in key), *(ms for c in columns for ms in c[key])]
            for key in columns[0]
        ]
    sides = [f"{side}, {size}" for size in ("small", "large") for side in ("Python", "HTTP")]
    publish("speed-calls", ["Call", "Route", *sides], rows)
