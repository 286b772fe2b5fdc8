"""A disk that fills up ends a command with one sentence, and leaves nothing half-written."""

import subprocess
import sys

import pytest

pytest.importorskip("resource")

# A limit on the size of files fails a write just as a full disk does, in every library.
SCRIPT = """
import gc, io, pathlib, resource, sys, contextlib
import numpy as np, polars as pl
import anyshot
from anyshot.cli import main
from anyshot.errors import EXPECTED

def limit(size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.getrlimit(resource.RLIMIT_FSIZE)[1]))

def run(line):
    sys.argv = ["anyshot", *line.split()]
    try:
        main()
    except SystemExit as stop:
        gc.collect()
        return stop.code

rng = np.random.default_rng(0)
texts = [" ".join(rng.choice(list("abcdefgh"), 9)) + rng.bytes(200).hex() for _ in range(150)]
table = pl.DataFrame({"text": texts, "label": ["a", "b", *[None] * 148]})
table.write_csv("s.csv")
assert run("create s.csv --encoder tfidf") == 0
for size in (0, 3_000, 20_000):
    limit(size)
    assert run("create s.csv --encoder tfidf --project new") == 1
    for ending in ("csv", "xlsx", "parquet", "jsonl"):
        assert run(f"predict s.anyshot -o out.{ending}") == 1
    assert run("export s.anyshot -o out") == 1
    assert run("export s.anyshot --format label-studio -o out") == 1
    with contextlib.suppress(*EXPECTED):
        anyshot.create(table, "new", encoder="tfidf")
assert sorted(path.name for path in pathlib.Path().iterdir()) == ["s.anyshot", "s.csv"]
"""


def test_a_full_disk_is_told_in_a_sentence(tmp_path):
    done = subprocess.run(
        [sys.executable, "-B", "-c", SCRIPT],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    assert done.stderr.count("Error: ") == 21
