"""Any number of classes a sample: each class is a yes-or-no question.

`contracts` has what both methods take and give, and `posterior` runs the stages of `auto`.
docs/methods/multilabel.md gives their equations.
"""

from typing import Any

from anyshot.errors import AnyshotError
from anyshot.methods.contracts import MethodName
from anyshot.methods.fewshot.multilabel.auto import AutoMultiLabel
from anyshot.methods.fewshot.multilabel.paper import PaperMultiLabel
from anyshot.methods.fewshot.paper import PaperMethod
from anyshot.numerics.arrays import IntArray, Memo, no_memo
from anyshot.numerics.features import Features


def build_multilabel_method(
    name: MethodName,
    features: Features,
    *,
    seed: int = 0,
    memo: Memo = no_memo,
    use_pool: bool = True,
    groups: IntArray | None = None,
    **paper_options: Any,
) -> AutoMultiLabel | PaperMultiLabel:
    """Like `build_method`. Its `fit` takes a `MultiLabelSupervision`."""
    if name == "paper":
        return PaperMultiLabel(PaperMethod(features, seed, **paper_options), use_pool)
    if name == "auto":
        return AutoMultiLabel(features, seed, memo, use_pool, groups)
    raise AnyshotError(f"method must be 'auto' or 'paper', not {name!r}.")
