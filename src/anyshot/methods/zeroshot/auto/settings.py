"""Choosing the closed form's settings by holding out classes."""

from dataclasses import dataclass, replace

import numpy as np

from anyshot.methods.zeroshot.auto.gaussians import Metric, Moments
from anyshot.methods.zeroshot.auto.prototypes import Hyperparameters, Prototypes, kernel
from anyshot.methods.zeroshot.calibration import allowing, calibrate, class_weights
from anyshot.methods.zeroshot.folds import class_folds, ranks, sample_folds
from anyshot.methods.zeroshot.supervision import AttributeSupervision, auto_vectors
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.softmax import softmax

RIDGES = np.geomspace(1 / 32, 8, 9)
SHRINKAGES = np.array([0.25, 1, 4])
SCORED_SHOTS = 1_000
"""About how many shots are scored under each setting."""
MOST_LEAN = 4
LEAST_SEEN = 0.75
"""The lean stops where seen classes would be this much as accurate as the held-out ones."""


@dataclass(frozen=True)
class HeldOut:
    """A model that lacks some classes whole and some shots of the rest, and samples of both."""

    model: Prototypes
    held: BoolArray
    x: FloatArray
    labels: IntArray

    def scores(
        self, settings: Hyperparameters, rows: BoolArray | slice, among: BoolArray
    ) -> FloatArray:
        prototypes = self.model.blended(settings.anchor)[among]
        return self.model.metric(settings.shrinkage).gaussians(prototypes)(self.x[rows])


def choose(
    supervision: AttributeSupervision, x: FloatArray, moments: Moments, seed: int
) -> Hyperparameters:
    """`x` and `moments` are the shots'. With under 3 seen classes, none can be held out."""
    vectors, labels = auto_vectors(supervision), supervision.labels[supervision.shots]
    weights = supervision.maturity * supervision.described
    # A mean of very few shots is too noisy to judge a setting by.
    seen = weights >= min(0.5, np.sort(weights)[-2])
    settings = _by_residuals(
        Prototypes.fit(moments, vectors, weights * seen, Hyperparameters.ridge)
    )
    scored = seen[labels] & (ranks(labels, seed) < max(4, SCORED_SHOTS // seen.sum()))
    folds = np.where(scored & (moments.counts[labels] > 1), sample_folds(labels, seed), -1)
    trials = []
    for fold, held in enumerate(class_folds(seen, seed)):
        out = held[labels] | (folds == fold)
        rest = moments - Moments.of(x[out], labels[out], len(seen))
        model = Prototypes.fit(rest, vectors, weights, settings.ridge)
        trials.append(HeldOut(model, held, x[out & scored], labels[out & scored]))
    # As in the harmonic mean, the unseen classes together matter as much as the seen.
    novelty = supervision.described - weights
    lean = float(np.log(np.clip(weights.sum() / max(novelty.sum(), 1), 1, MOST_LEAN)))
    settings = replace(settings, lean=lean)
    if trials:
        losses = [_loss_among_held(trials, replace(settings, shrinkage=s)) for s in SHRINKAGES]
        settings = replace(settings, shrinkage=_blend(SHRINKAGES, seen.sum() * np.array(losses)))
        settings = _calibrated(trials, settings, seen)
    return replace(settings, lean=novelty * np.float32(settings.lean))


def _by_residuals(model: Prototypes) -> Hyperparameters:
    """The ridge and the anchor, from how well each class's mean is predicted from the others."""
    metric, vectors = Metric(model.moments.within, model.variance), model.vectors[model.seen]
    means = model.moments.means[model.seen]
    values, axes = np.linalg.eigh(kernel(vectors, vectors).astype(float))
    products = axes.T @ (means @ metric.directions(means)) @ axes
    errors = []
    for ridge in RIDGES:
        scaled = axes / (values + ridge)
        errors.append(np.mean(((scaled @ products) * scaled).sum(1) / (scaled * axes).sum(1) ** 2))
    missed = np.maximum(errors, 1e-9)
    within = np.trace(metric.directions(model.moments.within))
    return Hyperparameters(
        ridge=_blend(RIDGES, 4 * len(means) * np.log(missed)),
        anchor=float(np.clip(within / missed.min(), 0.5, 100)),
    )


def _loss_among_held(trials: list[HeldOut], settings: Hyperparameters) -> float:
    """The log loss of telling held-out classes apart, at the best temperature."""
    width = max(trial.held.sum() for trial in trials)
    scores, allowed, places, labels = [], [], [], []
    for trial in trials:
        rows, n_held = trial.held[trial.labels], trial.held.sum()
        scores.append(
            np.pad(trial.scores(settings, rows, trial.held), [(0, 0), (0, width - n_held)])
        )
        allowed.append(np.tile(allowing(np.arange(width) < n_held), (rows.sum(), 1)))
        labels.append(trial.labels[rows])
        places.append((trial.held.cumsum() - 1)[labels[-1]])
    terms = np.vstack(scores)[None]
    weights = class_weights(np.concatenate(labels))
    return calibrate(terms, np.vstack(allowed), np.concatenate(places), weights, np.ones(1))[1]


def _calibrated(
    trials: list[HeldOut], settings: Hyperparameters, seen: BoolArray
) -> Hyperparameters:
    """The temperature and the offset under which every class, held out or not, is as likely."""
    scores = np.vstack([trial.scores(settings, slice(None), seen) for trial in trials])
    sizes = [len(trial.labels) for trial in trials]
    doubts = np.repeat(
        [trial.model.doubt(settings.anchor)[seen] for trial in trials], sizes, axis=0
    )
    labels = np.concatenate([trial.labels for trial in trials])
    held = np.concatenate([trial.held[trial.labels] for trial in trials])
    # With one shot a class, none is left to score, and nothing shows what an offset would cost.
    terms = np.stack([scores, doubts * (not held.all())])
    share = np.mean([trial.held.sum() for trial in trials]) / seen.sum()
    weights = np.zeros(len(labels), np.float32)
    for rows, total in ((held, share), (~held, 1 - share)):
        weights[rows] = total * class_weights(labels[rows])
    places = (seen.cumsum() - 1)[labels]
    factor, offset = calibrate(
        terms, allowing(seen[seen]), places, weights / weights.sum(), np.ones(2)
    )[0]
    settings = replace(settings, factor=max(float(factor), 0.01), offset=float(offset))
    # Where the evidence is weak, the whole lean would give every sample to the unseen classes.
    calibrated = np.tensordot([settings.factor, settings.offset], terms, 1)
    out = np.repeat([trial.held[seen] for trial in trials], sizes, axis=0)
    for lean in np.linspace(settings.lean, 0, 8):
        right = (calibrated + lean * out).argmax(axis=1) == places
        if held.all() or right[~held].mean() >= LEAST_SEEN * right[held].mean():
            break
    return replace(settings, lean=float(lean))


def _blend(grid: FloatArray, losses: FloatArray) -> float:
    """The grid's geometric mean, weighted by likelihood. Unlike the best value, it never jumps."""
    return float(np.exp(softmax(-losses) @ np.log(grid)))
