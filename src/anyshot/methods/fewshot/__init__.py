"""Few-shot classification by an ensemble of learners: arrays in, arrays out."""

from anyshot.errors import AnyshotError
from anyshot.methods.contracts import Method, MethodName
from anyshot.methods.fewshot.paper import PaperMethod, SolverName
from anyshot.numerics.arrays import IntArray, Memo, no_memo
from anyshot.numerics.features import Features
from anyshot.progress import Progress, silent

__all__ = ["Features", "build_method"]


def build_method(
    name: MethodName,
    features: Features,
    *,
    seed: int = 0,
    memo: Memo = no_memo,
    use_pool: bool = True,
    progress: Progress = silent,
    groups: IntArray | None = None,
    solver: SolverName = "fast",
    sampling_ratio: float = 1.0,
) -> Method:
    """The named method over `features`.

    `solver` and `sampling_ratio` concern `paper` alone. That method classifies from the shots
    only, so it has no work to keep in `memo` and no pool to leave out. It is as published, and
    so ignores `groups`.
    """
    if name == "paper":
        return PaperMethod(features, seed, solver, sampling_ratio)
    if name == "auto":
        from anyshot.methods.fewshot.auto import AutoMethod

        return AutoMethod(features, seed, memo, use_pool, progress, groups)
    raise AnyshotError(f"method must be 'auto' or 'paper', not {name!r}.")
