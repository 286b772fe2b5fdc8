"""The protocol on sets that no choice was tuned on, encoded from their raw files."""

import numpy as np

from anyshot.methods.contracts import UNLABELLED
from anyshot.sources import read_source
from benchmarks.data import DATA, Dataset
from benchmarks.fewshot.bench_protocol import run
from benchmarks.fewshot.encoding import encoded

SETS = {
    "cub-images.zip": ["facebook/dinov2-small"],
    "banking77-train.csv": ["sentence-transformers/all-MiniLM-L6-v2", "tfidf"],
    "eurosat-images.zip": ["facebook/dinov2-small", "google/siglip-base-patch16-224"],
}
SAMPLES = 3_000
DRAWS = 3


def from_file(name: str) -> Dataset:
    source = read_source(DATA / name)
    source = source.take(np.random.default_rng(0).permutation(len(source))[:SAMPLES])
    classes, truth = np.unique(source.samples["label"].to_list(), return_inverse=True)
    labels = np.full(len(truth), UNLABELLED)
    return Dataset(name, encoded(source, SETS[name]), classes.tolist(), labels, truth, None, None)


def main() -> None:
    run("fewshot-held-out", map(from_file, SETS), DRAWS)
