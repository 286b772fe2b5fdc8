"""The attribute model over one set of samples."""

from typing import Literal

import numpy as np

from anyshot.errors import AnyshotError
from anyshot.methods.zeroshot.auto.pipeline import Pipeline
from anyshot.methods.zeroshot.calibration import temperature
from anyshot.methods.zeroshot.compatibility import Compatibility
from anyshot.methods.zeroshot.diagnostics import steering
from anyshot.methods.zeroshot.diagnostics.readings import Readings
from anyshot.methods.zeroshot.fit import AttributeFit
from anyshot.methods.zeroshot.folds import N_FOLDS, sample_folds
from anyshot.methods.zeroshot.paper.network import Network
from anyshot.methods.zeroshot.predictor import AttributePredictor
from anyshot.methods.zeroshot.projection import MAX_WIDTH, Projection
from anyshot.methods.zeroshot.supervision import AttributeSupervision
from anyshot.methods.zeroshot.trainer import Trainer
from anyshot.numerics import sets
from anyshot.numerics.arrays import Arrays, FloatArray, IntArray, Memo, no_memo
from anyshot.numerics.features import Features, at_most
from anyshot.progress import Progress, silent

POOL_ROWS = 20_000
"""The pool step needs only class means, which a sample of this size gives well enough."""


class AttributeModel:
    """One method over fixed features. It keeps the work that a supervision does not change.

    With `use_pool` off, only the shots shape a fit; `features` should then be fitted on them too.
    """

    def __init__(
        self,
        features: Features,
        method: Literal["auto", "paper"] = "auto",
        *,
        seed: int = 0,
        use_pool: bool = True,
        memo: Memo = no_memo,
    ) -> None:
        if method not in ("auto", "paper"):
            raise AnyshotError(f'method must be "auto" or "paper", not {method!r}.')
        self._features, self._method, self._seed = features, method, seed
        self._use_pool, self._memo = use_pool, memo
        self._kept: tuple[bytes, Projection, FloatArray] | None = None

    def fit(
        self,
        supervision: AttributeSupervision,
        progress: Progress = silent,
        *,
        out_of_fold: bool = True,
        memo: Memo = no_memo,
    ) -> AttributeFit:
        """Raises `TooLittleToFitError` unless words, answers or shots tie attributes to features.

        Without `out_of_fold` it is quicker, but shots are scored by the model that they trained.
        `memo` keeps the trained models, and must be particular to this model and the supervision.
        """
        supervision.check()
        space, x = self._space(supervision)
        folds = sample_folds(supervision.labels[supervision.shots], self._seed)
        n_folds = N_FOLDS if out_of_fold and len(folds) else 0
        kept = memo(
            f"scorers-{n_folds}", lambda: self._train(supervision, folds, n_folds, progress)
        )
        scorers = [Compatibility.from_arrays(kept, f"fold{k}_") for k in range(1 + n_folds)]
        scored_by = np.zeros(len(x), np.int8)
        scored_by[supervision.shots] = (1 + folds) * out_of_fold
        predictor = AttributePredictor(space, scorers[0], supervision.described)
        return AttributeFit(supervision, predictor, x, scorers, scored_by)

    def verdict(
        self,
        before: AttributeSupervision,
        after: AttributeSupervision,
        focus: IntArray | None = None,
        progress: Progress = silent,
    ) -> steering.Verdict:
        """Whether `after`'s table, weights and words beat `before`'s, both with `after`'s shots.

        Seen classes stand in for the classes in `focus`, by default the unseen ones.
        """
        return self._trial([after, before], focus, progress).compare(before)

    def suggest(
        self,
        supervision: AttributeSupervision,
        focus: IntArray | None = None,
        progress: Progress = silent,
    ) -> steering.Suggestion | None:
        """Attributes to turn down, if held-out classes show that doing so helps."""
        return self._trial([supervision], focus, progress).suggest()

    def readings(self, supervision: AttributeSupervision) -> Readings:
        """What the attributes' words and answers see in the samples. It needs no fit."""
        space, x = self._space(supervision)
        return _readings(self._trainer(space, x, supervision), x, supervision)

    def _trial(
        self, rivals: list[AttributeSupervision], focus: IntArray | None, progress: Progress
    ) -> steering.Trial:
        """On the first rival's shots."""
        rivals[0].check()
        space, x = self._space(*rivals)
        trainer = self._trainer(space, x, rivals[0])
        readings = _readings(trainer, x, rivals[0])
        return steering.Trial(trainer, readings, focus, self._seed, progress)

    def _pool(self, supervision: AttributeSupervision) -> IntArray:
        return at_most(supervision.pool, POOL_ROWS if self._use_pool else 0, self._seed)

    def _trainer(
        self, space: Projection, x: FloatArray, supervision: AttributeSupervision
    ) -> Trainer:
        if self._method == "auto":
            return Pipeline(space, x, supervision, self._pool(supervision), self._seed)
        if supervision.readable.any():
            raise AnyshotError("The paper's method takes neither words nor answers.")
        shots = supervision.shots
        return Network(x[shots], supervision.labels[shots], self._seed)

    def _train(
        self, supervision: AttributeSupervision, folds: IntArray, n_folds: int, progress: Progress
    ) -> Arrays:
        """The model on all the shots, then one without each fold."""
        space, x = self._space(supervision)
        recipe = self._trainer(space, x, supervision).recipe(supervision, progress, pool_step=True)
        left_out = [None, *(folds == k for k in range(max(n_folds, not recipe.calibrated)))]

        def part(place: int) -> Progress:
            return lambda stage, done, total: progress(
                stage, 100 * place + 100 * done // total, 100 * len(left_out)
            )

        scorers = [recipe.train(rows, supervision, part(k)) for k, rows in enumerate(left_out)]
        if not recipe.calibrated:
            # One fold is enough, and gives the same temperature whether or not the others are run.
            rows = supervision.shots[folds == 0]
            rows = rows[supervision.seen[supervision.labels[rows]]]
            scores = scorers[1].scores(x[rows])
            factor = temperature(scores, supervision.labels[rows], supervision.seen)
            scorers = [scorer.scaled(factor) for scorer in scorers]
        stored = (scorer.to_arrays(f"fold{k}_") for k, scorer in enumerate(scorers))
        return {name: array for arrays in stored for name, array in arrays.items()}

    def _space(self, *supervisions: AttributeSupervision) -> tuple[Projection, FloatArray]:
        """A space that suits these supervisions of the same shots, and the samples within it."""
        features, seed = self._features, self._seed
        whole = Projection(features.transforms, None)
        if features.matrix.shape[1] <= MAX_WIDTH:
            return whole, features.matrix
        rows = np.arange(features.n_samples) if self._use_pool else supervisions[0].shots
        # The span of a few samples would leave out most of what the words and answers point to.
        more = [features.matrix[:0]]
        for each in supervisions if len(rows) < MAX_WIDTH else ():
            directions = whole.directions(each.words, each.table.shape[1])
            answered = sets.difference(each.answers[:, 0], rows)
            more += [directions[directions.any(axis=1)], features.matrix[answered]]
        directions = np.vstack(more)

        def compute() -> Arrays:
            space = Projection.fit(features, rows, seed, directions)
            return {**space.to_arrays(), "x": space.narrow(features.matrix)}

        # A verdict may run beside a fit, so what is kept is read once and replaced whole.
        kept, key = self._kept, rows.tobytes() + directions.tobytes()
        if kept is None or kept[0] != key:
            memo = self._memo if self._use_pool and not len(directions) else no_memo
            arrays = memo(f"{features.key}-attribute-space-{seed}", compute)
            kept = self._kept = key, Projection.from_arrays(arrays), np.asarray(arrays["x"])
        return kept[1:]


def _readings(trainer: Trainer, x: FloatArray, supervision: AttributeSupervision) -> Readings:
    directions = np.zeros((supervision.table.shape[1], x.shape[1]), np.float32)
    if isinstance(trainer, Pipeline) and supervision.readable.any():
        directions = trainer.detectors(supervision).directions
    return Readings(supervision, x, directions)
