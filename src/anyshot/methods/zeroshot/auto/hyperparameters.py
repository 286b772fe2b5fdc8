"""Stage 3's hyperparameters and stage 5, the calibration: both by holding out classes."""

from dataclasses import dataclass, replace

import numpy as np

from anyshot.methods.zeroshot.auto import constants
from anyshot.methods.zeroshot.auto.gaussians import Metric, Moments, mean_variance
from anyshot.methods.zeroshot.auto.prototypes import Hyperparameters, Prototypes, kernel, word_means
from anyshot.methods.zeroshot.auto.words import Start
from anyshot.methods.zeroshot.calibration import calibrate, class_weights
from anyshot.methods.zeroshot.folds import class_folds, ranks, sample_folds
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.softmax import softmax

SCORED_SHOTS = 1_000
"""About how many shots the calibration is fitted on."""


def well_seen(weights: FloatArray) -> BoolArray:
    """The classes that judge a setting: a mean of very few shots is too noisy for that."""
    return (weights > 0) & (weights >= min(0.5, np.sort(weights)[-2]))


def tune(moments: Moments, start: Start, weights: FloatArray) -> Hyperparameters:
    """The ridge and the anchor, from how well each class's mean is predicted from the others."""
    seen = well_seen(weights)
    settings = Hyperparameters(float(np.median(constants.RIDGES)), constants.ANCHOR_RANGE[0])
    if seen.sum() < 2:
        return settings
    first = Prototypes.fit(moments, start, weights * seen, settings)
    metric = Metric(moments.within, mean_variance(first.covariance))
    missed = (moments.means - word_means(start, len(moments.squares)))[seen]
    errors = _left_out_errors(kernel(start, seen)[seen], missed @ metric.directions(missed))
    # Unlike the grid's best value, its mean by likelihood never jumps after a small steer.
    likelihoods = softmax(-constants.RIDGE_SHARPNESS * len(missed) * np.log(errors))
    ridge = np.exp(likelihoods @ np.log(constants.RIDGES))
    anchor = np.trace(metric.directions(moments.within)) / errors.min()
    return Hyperparameters(float(ridge), float(np.clip(anchor, *constants.ANCHOR_RANGE)))


def _left_out_errors(gram: FloatArray, products: FloatArray) -> FloatArray:
    """For each ridge, the mean squared leave-one-out residual of targets with these `products`."""
    values, axes = np.linalg.eigh(gram.astype(float))
    products, errors = axes.T @ products @ axes, []
    for ridge in constants.RIDGES:
        scaled = axes / (values + ridge)
        errors.append(np.mean(((scaled @ products) * scaled).sum(1) / (scaled * axes).sum(1) ** 2))
    return np.maximum(errors, 1e-9)


@dataclass(frozen=True)
class HeldOut:
    """Shots scored among the seen classes, by models that lack them or their whole class."""

    terms: FloatArray
    """(2, n_rows, n_seen) the Gaussian scores, and each prototype's share from attributes."""
    labels: IntArray
    """(n_rows,) counted among the seen classes."""
    lacking: BoolArray
    """(n_rows, n_seen) the classes that each row's model had no shot of."""

    @property
    def unseen(self) -> BoolArray:
        """(n_rows,) the rows that stand in for samples of unseen classes."""
        return self.lacking[np.arange(len(self.labels)), self.labels]


def hold_out(
    settings: Hyperparameters,
    x: FloatArray,
    labels: IntArray,
    moments: Moments,
    start: Start,
    weights: FloatArray,
    seed: int,
) -> HeldOut | None:
    """None with under 3 seen classes. `x` and `labels` are the shots'."""
    seen = well_seen(weights)
    folds = class_folds(seen, seed)
    if not folds:
        return None
    scored = seen[labels] & (ranks(labels, seed) < max(4, SCORED_SHOTS // seen.sum()))
    shot_folds = np.where(scored & (moments.counts[labels] > 1), sample_folds(labels, seed), -1)
    parts = []
    for fold, classes in enumerate(folds):
        out = classes[labels] | (shot_folds == fold)
        rest = moments - Moments.of(x[out], labels[out], len(seen))
        model, rows = Prototypes.fit(rest, start, weights, settings), out & scored
        scores = model.metric.gaussians(model.blended(settings.anchor)[seen])(x[rows])
        shares = np.broadcast_to(model.attribute_shares(settings.anchor)[seen], scores.shape)
        parts.append((scores, shares, labels[rows], np.broadcast_to(classes[seen], scores.shape)))
    scores, shares, truth, lacking = map(np.concatenate, zip(*parts, strict=True))
    return HeldOut(np.stack([scores, shares]), (seen.cumsum() - 1)[truth], lacking)


def calibrated(settings: Hyperparameters, start: Start, held: HeldOut | None) -> Hyperparameters:
    """With the logit scale and the offset that make every class, held out or not, as likely."""
    usual = 1.0
    if start.slopes is not None:
        # Among more classes, each lies further out along its words.
        usual = constants.WORD_SCALE * float(np.log(np.count_nonzero(start.vectors.any(axis=1))))
    if held is None:
        return replace(settings, logit_scale=usual)
    unseen, share = held.unseen, held.lacking.mean()
    weights = np.zeros(len(unseen), np.float32)
    for rows, total in ((unseen, share), (~unseen, 1 - share)):
        weights[rows] = total * class_weights(held.labels[rows])
    # With one shot a class, none is left to score, and nothing shows what an offset would cost.
    terms = held.terms * np.array([1, not unseen.all()], np.float32)[:, None, None]
    scale, offset = calibrate(
        terms, np.zeros(1, np.float32), held.labels, weights / weights.sum(), np.array([usual, 1])
    )[0]
    return replace(settings, logit_scale=max(float(scale), 0.01), unseen_offset=float(offset))


def favouring_unseen(
    settings: Hyperparameters, weights: FloatArray, described: BoolArray, held: HeldOut | None
) -> Hyperparameters:
    """With priors under which the unseen classes together matter as much as the seen.

    Where the evidence is weak, that would give every sample to the unseen classes, so the odds are
    cut until the held-out shots of seen classes are not starved.
    """
    unseen = described - weights
    most = np.log(np.clip(weights.sum() / max(unseen.sum(), 1), 1, constants.MAX_UNSEEN_ODDS))
    log_odds = most
    if held is not None and not held.unseen.all():
        scores = np.tensordot([settings.logit_scale, settings.unseen_offset], held.terms, 1)
        for log_odds in np.linspace(most, 0, 8):
            right = (scores + log_odds * held.lacking).argmax(axis=1) == held.labels
            if right[~held.unseen].mean() >= constants.LEAST_SEEN * right[held.unseen].mean():
                break
    return replace(settings, log_priors=(unseen * log_odds).astype(np.float32))
