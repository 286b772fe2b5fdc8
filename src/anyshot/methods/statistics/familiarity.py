"""How like a project's samples new ones are, one by one and as a batch.

Each learner's unit vectors are modelled by probabilistic PCA (Tipping and Bishop 1999), and a
sample's strangeness comes from its Mahalanobis distances. Its familiarity is a cross-conformal
p-value (Vovk 2015): the share of the project's samples that were at least as strange to a model
that was fitted without them.

Labels play no part in that, so a kind of sample that is in the pool but has no shot would be
familiar. A linear regression learns to tell such strangers, and their familiarity is 0.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from anyshot.methods.fewshot.duplicates import first_connected, first_of_group
from anyshot.methods.statistics.intervals import share
from anyshot.numerics.arrays import Arrays, BoolArray, FloatArray, IntArray
from anyshot.numerics.features import Transform, chunks, principal_axes, unit
from anyshot.numerics.measurements import Angles, are_measurements
from anyshot.numerics.nearest import nearest

MAX_SAMPLES = 1000
MIN_SAMPLES = 20
"""With fewer unrelated samples, more than 5% of usual ones would be stranger than them all."""
LEVEL = 0.01
"""The share of usual samples that are marked as unfamiliar."""
SHIFT = 0.1
"""A batch has drifted if its mean familiarity is this far below the usual, beyond chance."""
RISK = 0.01
"""Of a false alarm, for each of the two tests of a batch."""
LENGTH_WEIGHT = 0.25
"""How much the log of a vector's length adds to its distance. A defect often shows in that."""
_STRANGER_CUT = 0.6
"""A sample is a stranger where the regression of the flags, which are 0 or 1, is above this."""
_NUMBERS = ("length_weight", "stranger_offset", "stranger_share")
_AXES = 64
_FOLDS = 4
_NEIGHBOURS = 12
_SERIES = 0.6
"""Two samples are of a series if they are within this share of the way to their 12th neighbours."""
_FLOOR = 1e-4
"""Of a unit vector's variance, what is always left for the directions in which nothing varied."""


@dataclass(frozen=True)
class _Gaussian:
    centre: FloatArray
    axes: FloatArray
    variances: FloatArray
    """Along each axis, and last along any other direction."""

    @classmethod
    def fit(cls, vectors: FloatArray, seed: int) -> Self:
        centre, width = vectors.mean(axis=0), vectors.shape[1]
        centred = vectors - centre
        axes = principal_axes(centred, max(min(_AXES, len(vectors) // 4, width // 2), 1), seed)
        along = np.square(centred @ axes).mean(axis=0)
        left = max(np.square(centred).sum(axis=1).mean() - along.sum(), _FLOOR)
        rest = left / max(width - len(along), 1)
        return cls(centre, axes, np.append(along.clip(rest), rest))

    def coordinates(self, vectors: FloatArray) -> FloatArray:
        return (vectors.astype(np.float64) - self.centre) @ self.axes

    def log_distances(self, vectors: FloatArray) -> FloatArray:
        # In single precision, a sample's result would vary with the size of its batch.
        centred = vectors.astype(np.float64) - self.centre
        along = np.square(centred @ self.axes)
        across = (np.vecdot(centred, centred) - along.sum(axis=1)).clip(0)
        return np.log1p(np.column_stack([along, across]) @ (1 / self.variances))


@dataclass(frozen=True)
class Drift:
    """What a batch's familiarities say of it as a whole."""

    samples: int
    unfamiliar: int
    mean_familiarity: float
    drifted: bool
    usual_familiarity: float = 0.5
    """The mean for samples like the project's. It is lower if strangers are among those."""

    def __repr__(self) -> str:
        verdict = "have drifted from" if self.drifted else "show no drift from"
        return (
            f"The new samples {verdict} the project's: {self.unfamiliar:,} of {self.samples:,} are "
            f"unfamiliar, and their mean familiarity is {self.mean_familiarity:.2f}, where "
            f"{self.usual_familiarity:.2f} is usual."
        )


@dataclass(frozen=True)
class Familiarity:
    learners: Sequence[int]
    transforms: Mapping[int, Transform]
    models: Mapping[int, _Gaussian]
    """Empty, as the transforms are, if the learners go by their vectors' lengths."""
    usual: FloatArray
    """(2, n_learners) the median and the spread of each learner's distances."""
    strangeness: FloatArray
    """Of the project's own samples, except strangers."""
    length_weight: float = 0.0
    stranger_slopes: Mapping[int, FloatArray] = field(default_factory=dict)
    """On each model's coordinates. Empty if the project has no strangers."""
    stranger_offset: float = 0.0
    """A sample is a stranger where this and the slopes' terms add up to more than 0."""
    stranger_share: float = 0.0
    """Of the project's own samples."""

    @classmethod
    def fit(
        cls,
        raw: Mapping[int, FloatArray],
        groups: IntArray | None = None,
        given: Collection[int] = (),
        seed: int = 0,
    ) -> Self | None:
        """From the raw features of a random sample, by learner; None if there are too few.

        Samples of one group or series, and near-duplicates, are left out together, since a new
        sample has no such relative in the project. The `given` learners may be measurements.
        """
        raw = dict(sorted(raw.items()))
        rows = np.arange(min(map(len, raw.values()), default=0))
        if len(rows) < MIN_SAMPLES:
            return None
        transforms = {k: _transform(raw[k], k in given) for k in raw}
        vectors = {k: transforms[k](raw[k]) for k in raw}
        numbers = relatives([*vectors.values()], groups, seed)
        distinct = np.unique(numbers)
        if len(distinct) < MIN_SAMPLES:
            return None
        folds = np.random.default_rng(seed).permutation(len(distinct))[numbers] % _FOLDS
        distances = np.empty((len(rows), len(raw)))
        # One fold's model is kept. One of all the samples would find new ones too familiar.
        models = {}
        for column, (k, x) in enumerate(vectors.items()):
            for out in (folds == fold for fold in range(_FOLDS)):
                models[k] = _Gaussian.fit(x[~out], seed)
                distances[out, column] = models[k].log_distances(x[out])
            distances[:, column] += LENGTH_WEIGHT * _log_lengths(transforms[k], raw[k])
        return cls([*raw], transforms, models, *_calibrated(distances), LENGTH_WEIGHT)

    def with_strangers(self, raw: Mapping[int, FloatArray], flagged: BoolArray) -> Self:
        """Also mark what is like the `flagged` ones among the samples that it was fitted to."""
        if not (self.models and flagged.any()):
            return self
        parts = [model.coordinates(self.transforms[k](raw[k])) for k, model in self.models.items()]
        joined = np.hstack(parts)
        centred, ridge = joined - joined.mean(axis=0), len(parts) * np.eye(joined.shape[1])
        slopes = np.linalg.solve(centred.T @ centred + ridge, centred.T @ flagged)
        offset = float(flagged.mean() - joined.mean(axis=0) @ slopes - _STRANGER_CUT)
        marked = joined @ slopes + offset > 0
        if not marked.any() or (~marked).sum() < MIN_SAMPLES:
            return self
        split = np.split(slopes, np.cumsum([part.shape[1] for part in parts[:-1]]))
        by_learner = dict(zip(self.models, split, strict=True))
        return replace(
            self,
            strangeness=self.strangeness[~marked],
            stranger_slopes=by_learner,
            stranger_offset=offset,
            stranger_share=float(marked.mean()),
        )

    @classmethod
    def of_lengths(cls, held_out: Mapping[int, Sequence[FloatArray]]) -> Self:
        """For features that are a projection, such as TF-IDF's: what it misses is strange.

        `held_out` has, for each of a few like projections, the features of samples new to it.
        """
        columns = [np.concatenate([*map(_shortness, parts)]) for parts in held_out.values()]
        distances = np.column_stack(columns)
        return cls([*held_out], {}, {}, *_calibrated(distances))

    @property
    def level(self) -> float:
        """A familiarity up to this is unfamiliar. In a small project, only the least possible."""
        return max(LEVEL, 1 / (len(self.strangeness) + 1))

    def __call__(self, raw: Mapping[int, FloatArray]) -> FloatArray:
        """(n_new,) from 0 to 1, and spread evenly over that range for usual samples."""
        n_rows, own = len(raw[self.learners[0]]), np.sort(self.strangeness)
        distances = np.empty((n_rows, len(self.learners)))
        stranger = np.full(n_rows, self.stranger_offset)
        for column, k in enumerate(self.learners):
            for chunk in chunks(n_rows, 4 * raw[k].shape[1]):
                if not self.models:
                    distances[chunk, column] = _shortness(raw[k][chunk])
                    continue
                model, vectors = self.models[k], self.transforms[k](raw[k][chunk])
                lengths = self.length_weight * _log_lengths(self.transforms[k], raw[k][chunk])
                distances[chunk, column] = model.log_distances(vectors) + lengths
                if self.stranger_slopes:
                    stranger[chunk] += model.coordinates(vectors) @ self.stranger_slopes[k]
        as_strange = len(own) - np.searchsorted(own, _combined(distances, self.usual))
        return np.where(stranger > 0, 0, (1 + as_strange) / (1 + len(own)))

    def drift(self, n_samples: float, n_unfamiliar: float, total_familiarity: float) -> Drift:
        """A batch has drifted if a part of it is very strange, or all of it somewhat.

        Each test allows for chance in both the batch and the project, and for a margin, so that a
        large batch is not reported for a difference that is sure but slight.
        """
        from scipy.special import bdtrc, ndtri

        own, samples, unfamiliar = len(self.strangeness), int(n_samples), int(n_unfamiliar)
        usual = (1 - self.stranger_share) / 2
        mean = float(total_familiarity / samples) if samples else usual
        marked = self.level + self.stranger_share * (1 - self.level)
        most = min(share(round(marked * own), own).high + LEVEL, 1)
        many = unfamiliar > 0 and bdtrc(unfamiliar - 1, samples, most) < RISK
        # Without strangers the mean is Mann and Whitney's U, scaled to run from 0 to 1.
        error = np.sqrt((2 * usual / 3 - usual**2) * (1 / own + 1 / max(samples, 1)))
        lower = mean < usual - np.hypot(SHIFT, ndtri(RISK) * error)
        return Drift(samples, unfamiliar, mean, bool(many or lower), usual)

    def to_arrays(self) -> Arrays:
        arrays: dict[str, Any] = {
            "learners": np.array(self.learners),
            "medians": self.usual[0],
            "deviations": self.usual[1],
            "strangeness": self.strangeness,
            **{name: np.array(getattr(self, name), dtype=float) for name in _NUMBERS},
            **{f"stranger_slopes{k}": slopes for k, slopes in self.stranger_slopes.items()},
        }
        for k, model in self.models.items():
            arrays |= self.transforms[k].to_arrays(k)
            arrays[f"centre{k}"], arrays[f"components{k}"] = model.centre, model.axes
            arrays[f"variances{k}"] = model.variances
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        learners = arrays["learners"].tolist()
        parts = ("centre", "components", "variances")
        modelled = learners if any(key.startswith(parts) for key in arrays) else []
        if not 0 <= arrays["stranger_share"] <= 1:
            raise ValueError("the share of strangers is not from 0 to 1")
        has_strangers = arrays["stranger_share"] > 0
        return cls(
            learners,
            {k: Transform.from_arrays(arrays, k) for k in modelled},
            {k: _Gaussian(*(arrays[f"{part}{k}"] for part in parts)) for k in modelled},
            np.array([arrays["medians"], arrays["deviations"]]),
            arrays["strangeness"],
            stranger_slopes={k: arrays[f"stranger_slopes{k}"] for k in modelled if has_strangers},
            **{name: arrays[name].item() for name in _NUMBERS},
        )


def relatives(vectors: Sequence[FloatArray], groups: IntArray | None, seed: int) -> IntArray:
    """A number from 0 for each sample, shared by those that must be held out together.

    They are near-duplicates, and the samples of one group or, without enough groups, of one series.
    `vectors` has each learner's unit vectors.
    """
    joined = unit(np.hstack(vectors))
    rows = np.arange(len(joined))
    relations = [first_of_group(joined, seed, joined.shape[1])]
    if groups is not None and len(np.unique(groups)) >= MIN_SAMPLES:
        _, firsts, numbers = np.unique(groups, return_index=True, return_inverse=True)
        relations.append(firsts[numbers])
    else:
        relations.append(_series(joined))
    related = first_connected(np.tile(rows, len(relations)), np.concatenate(relations), len(rows))
    return np.unique(related, return_inverse=True)[1]


def _series(vectors: FloatArray) -> IntArray:
    """Each row's first row among a few that are much nearer to each other than to the rest.

    These are such as the exposures of one object, which differ too much to be near-duplicates.
    """
    rows = np.arange(len(vectors))
    # In a small project, a whole class is only a few samples.
    k = min(_NEIGHBOURS, len(rows) // MIN_SAMPLES)
    others, cosines = nearest(vectors, vectors, k, skip=rows)
    distances = 1 - cosines
    reach = np.minimum(distances[:, -1:], distances[others, -1])
    left, place = np.nonzero(distances < _SERIES * reach)
    firsts = first_connected(left, others[left, place], len(rows))
    # In few dimensions such links chain through a whole class.
    return np.where(np.bincount(firsts)[firsts] <= 2 * k, firsts, rows)


def _transform(raw: FloatArray, given: bool) -> Transform:
    """It keeps every direction, since what is new lies where the project's samples do not vary."""
    mean = raw.mean(axis=0, dtype=np.float64).astype(np.promote_types(raw.dtype, np.float32))
    return Transform(mean, angles=Angles.fit(raw) if given and are_measurements(raw) else None)


def _log_lengths(transform: Transform, raw: FloatArray) -> FloatArray:
    """What scaling to unit length takes away. The angles of measurements keep it."""
    if transform.angles is not None:
        return np.zeros(len(raw))
    return np.log(np.linalg.norm(raw.astype(np.float64) - transform.mean, axis=1).clip(1e-30))


def _shortness(raw: FloatArray) -> FloatArray:
    return -np.linalg.norm(raw.astype(np.float64), axis=1)


def _calibrated(distances: FloatArray) -> tuple[FloatArray, FloatArray]:
    """`Familiarity.usual` and `strangeness`, from the distances of held-out samples."""
    usual = np.array([np.median(distances, axis=0), distances.std(axis=0).clip(_FLOOR)])
    return usual, _combined(distances, usual)


def _combined(distances: FloatArray, usual: FloatArray) -> FloatArray:
    """A new class shows a little in most learners, and a small defect much in one."""
    standard = (distances - usual[0]) / usual[1]
    return standard.mean(axis=1) + standard.max(axis=1)
