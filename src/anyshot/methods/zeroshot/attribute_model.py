"""The attribute model over one set of samples."""

from typing import Literal

import numpy as np

from anyshot.errors import AnyshotError
from anyshot.methods.zeroshot.auto.closed_form import ClosedForm
from anyshot.methods.zeroshot.calibration import temperature
from anyshot.methods.zeroshot.compatibility import Compatibility
from anyshot.methods.zeroshot.diagnostics import steering
from anyshot.methods.zeroshot.fit import AttributeFit
from anyshot.methods.zeroshot.folds import N_FOLDS, sample_folds
from anyshot.methods.zeroshot.paper.network import Network
from anyshot.methods.zeroshot.predictor import AttributePredictor
from anyshot.methods.zeroshot.projection import MAX_WIDTH, Projection
from anyshot.methods.zeroshot.supervision import AttributeSupervision
from anyshot.methods.zeroshot.trainer import Trainer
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
        self._pool_step = use_pool and method == "auto"
        self._kept: tuple[IntArray, Projection, FloatArray] | None = None

    def fit(
        self,
        supervision: AttributeSupervision,
        progress: Progress = silent,
        *,
        out_of_fold: bool = True,
        memo: Memo = no_memo,
    ) -> AttributeFit:
        """Raises `TooLittleToFitError` until 2 classes with different attributes have shots.

        Without `out_of_fold` it is quicker, but shots are scored by the model that they trained.
        `memo` keeps the trained models, and must be particular to this model and the supervision.
        """
        supervision.check()
        space, x = self._space(supervision.shots)
        pool = at_most(supervision.pool, POOL_ROWS if self._pool_step else 0, self._seed)
        folds = sample_folds(supervision.labels[supervision.shots], self._seed)
        n_folds = N_FOLDS if out_of_fold else 0
        kept = memo(
            f"scorers-{n_folds}",
            lambda: self._train(supervision, x, pool, folds, n_folds, progress),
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
        """Whether `after`'s table and weights beat `before`'s, both with `after`'s shots.

        Seen classes stand in for the classes in `focus`, by default the unseen ones.
        """
        return self._trial(after, focus, progress).compare(before)

    def suggest(
        self,
        supervision: AttributeSupervision,
        focus: IntArray | None = None,
        progress: Progress = silent,
    ) -> steering.Suggestion | None:
        """Attributes to turn down, if held-out classes show that doing so helps."""
        return self._trial(supervision, focus, progress).suggest()

    def _trial(
        self, supervision: AttributeSupervision, focus: IntArray | None, progress: Progress
    ) -> steering.Trial:
        supervision.check()
        x = self._space(supervision.shots)[1][supervision.shots]
        return steering.Trial(
            self._trainer(supervision, x), x, supervision, focus, self._seed, progress
        )

    def _trainer(self, supervision: AttributeSupervision, x: FloatArray) -> Trainer:
        labels = supervision.labels[supervision.shots]
        if self._method == "paper":
            return Network(x, labels, self._seed)
        return ClosedForm(x, labels, len(supervision.table), self._seed)

    def _train(
        self,
        supervision: AttributeSupervision,
        x: FloatArray,
        pool: IntArray,
        folds: IntArray,
        n_folds: int,
        progress: Progress,
    ) -> Arrays:
        """The model on all the shots, then one without each fold."""
        shots, labels = x[supervision.shots], supervision.labels[supervision.shots]
        recipe = self._trainer(supervision, shots).recipe(supervision, x[pool], progress)
        left_out = [None, *(folds == k for k in range(max(n_folds, not recipe.calibrated)))]

        def part(place: int) -> Progress:
            return lambda stage, done, total: progress(
                stage, 100 * place + 100 * done // total, 100 * len(left_out)
            )

        scorers = [recipe.train(rows, supervision, part(k)) for k, rows in enumerate(left_out)]
        if not recipe.calibrated:
            # One fold is enough, and gives the same temperature whether or not the others are run.
            rows = (folds == 0) & supervision.seen[labels]
            factor = temperature(scorers[1].scores(shots[rows]), labels[rows], supervision.seen)
            scorers = [scorer.scaled(factor) for scorer in scorers]
        stored = (scorer.to_arrays(f"fold{k}_") for k, scorer in enumerate(scorers))
        return {name: array for arrays in stored for name, array in arrays.items()}

    def _space(self, shots: IntArray) -> tuple[Projection, FloatArray]:
        """The space, and every sample's coordinates in it."""
        features, seed = self._features, self._seed
        if features.matrix.shape[1] <= MAX_WIDTH:
            return Projection(features.transforms, None), features.matrix
        rows = np.arange(features.n_samples) if self._use_pool else shots

        def compute() -> Arrays:
            space = Projection.fit(features, rows, seed)
            return {**space.to_arrays(), "x": space.narrow(features.matrix)}

        # A verdict may run beside a fit, so what is kept is read once and replaced whole.
        kept = self._kept
        if kept is None or not np.array_equal(kept[0], rows):
            memo = self._memo if self._use_pool else no_memo
            arrays = memo(f"{features.key}-attribute-space-{seed}", compute)
            kept = self._kept = rows, Projection.from_arrays(arrays), np.asarray(arrays["x"])
        return kept[1:]
