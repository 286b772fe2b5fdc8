"""The learners that need no shots, as a project uses them."""

from dataclasses import dataclass

from anyshot.classifier.scorers import PriorScorer
from anyshot.methods.contracts import Prior


@dataclass(frozen=True)
class PriorLearner:
    name: str
    key: str
    """Differs wherever the scores do."""
    prior: Prior
    scorer: PriorScorer
