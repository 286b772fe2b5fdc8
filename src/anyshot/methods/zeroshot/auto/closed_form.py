"""`method="auto"`: the closed form under its chosen settings, with the pool step."""

from functools import partial

from anyshot.methods.zeroshot.auto.gaussians import Moments
from anyshot.methods.zeroshot.auto.pool import pull
from anyshot.methods.zeroshot.auto.prototypes import Prototypes
from anyshot.methods.zeroshot.auto.settings import choose
from anyshot.methods.zeroshot.compatibility import Compatibility
from anyshot.methods.zeroshot.supervision import AttributeSupervision, auto_vectors
from anyshot.methods.zeroshot.trainer import Recipe
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.progress import Progress

STAGE = "Fitting the attribute model"
QUICK_PULL = 50_000_000
"""Up to this much work, each fold clusters the pool anew, so that no shot seeds its own cluster."""


class ClosedForm:
    """The default method on one set of shots: `x` holds their features."""

    repeats = 4

    def __init__(self, x: FloatArray, labels: IntArray, n_classes: int, seed: int) -> None:
        self._x, self._labels, self._seed = x, labels, seed
        self._moments = Moments.of(x, labels, n_classes)

    def recipe(
        self, supervision: AttributeSupervision, pool: FloatArray, progress: Progress
    ) -> Recipe:
        progress(STAGE, 0, 1)
        settings = choose(supervision, self._x, self._moments, self._seed)

        def fitted(rows: BoolArray | None, supervision: AttributeSupervision) -> Prototypes:
            moments = self._moments
            if rows is not None:
                moments -= Moments.of(self._x[rows], self._labels[rows], len(supervision.table))
            weights = supervision.maturity * supervision.described
            return Prototypes.fit(moments, auto_vectors(supervision), weights, settings.ridge)

        if not len(pool):
            return Recipe(lambda rows, supervision, _: fitted(rows, supervision).scorer(settings))
        report = partial(progress, STAGE)
        shared = pull(fitted(None, supervision), settings, pool, supervision, self._seed, report)

        def pulled(
            rows: BoolArray | None, supervision: AttributeSupervision, progress: Progress
        ) -> Compatibility:
            model = fitted(rows, supervision)
            if rows is None or pool.size * len(supervision.table) > QUICK_PULL:
                return shared.apply(model)
            own = pull(model, settings, pool, supervision, self._seed, partial(progress, STAGE))
            return own.apply(model)

        return Recipe(pulled)
