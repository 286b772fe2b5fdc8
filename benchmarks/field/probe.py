"""The peer: what a capable person would write. Margin sampling with a logistic probe."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression

from anyshot.encoders import encode, pin
from anyshot.methods.contracts import confidence
from anyshot.numerics.arrays import FloatArray
from anyshot.numerics.features import unit
from anyshot.sources import read_source
from benchmarks.field.protocol import BUDGETS, batch_size
from benchmarks.field.tasks import IMAGE_TASKS, Task

MPNET = "sentence-transformers/all-mpnet-base-v2"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2:fast"
IMAGE_ENCODERS = ("facebook/dinov2-small", "google/siglip-base-patch16-224")


def feature_sets(task: Task) -> list[list[FloatArray]]:
    """What the probe may use, of which it gets the best in hindsight: the usual encoder's output,
    every learner of Anyshot 0.1 and, for another language, a multilingual encoder."""
    source = read_source(task.table(np.arange(len(task.truth))))

    def learners(name: str) -> list[FloatArray]:
        spec = pin(name, source.kind)
        if spec.fitted:
            # As 0.1 ran it: DINOv2 on the middle of the image, TF-IDF with every term.
            layers = tuple(layer for layer in spec.layers if layer not in spec.bank_layers)
            spec = replace(spec, version=1, layers=layers)
        return list(encode(source, spec, folder=None).features.values())

    if task.name in IMAGE_TASKS:
        dino, siglip = map(learners, IMAGE_ENCODERS)
        return [[dino[0], siglip[0]], dino + siglip]
    mpnet = learners(MPNET)
    sets = [mpnet[:1], mpnet + learners(MINILM) + learners("tfidf")]
    return [*sets, learners(MULTILINGUAL)[:1]] if task.name == "german" else sets


def probe_run(task: Task, seed: int, arrays: list[FloatArray]) -> Iterator[FloatArray]:
    """The new rows' probabilities at each of the `BUDGETS`."""
    rows, n_classes = task.draw(seed), len(task.classes)
    centred = (array.astype(np.float32) - array[rows].mean(axis=0, dtype="f") for array in arrays)
    features = unit(np.hstack([unit(array) for array in centred]))
    pool, truth = features[rows], task.truth[rows]
    yield np.full((len(task.new), n_classes), 1 / n_classes)
    shots = KMeans(BUDGETS[1], random_state=seed).fit_transform(pool).argmin(axis=0)
    while True:
        distributions = np.zeros((len(features), n_classes))
        distributions[:, truth[shots]] = 1
        if len(set(truth[shots])) > 1:
            probe = LogisticRegression(C=10, class_weight="balanced").fit(pool[shots], truth[shots])
            distributions[:, probe.classes_] = probe.predict_proba(features)
        if len(shots) in BUDGETS:
            yield distributions[task.new]
        if len(shots) >= BUDGETS[-1]:
            return
        margins = confidence(distributions[rows])
        margins[shots] = np.inf
        shots = np.append(shots, np.argsort(margins)[: batch_size(len(shots))])
