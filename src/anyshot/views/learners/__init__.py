"""The Learners view: each learner beside the ensemble (FSLDiagnotor, sections 6.1 and 6.3)."""

from anyshot.views.learners.clusters import Cluster
from anyshot.views.learners.view import LearnersView

__all__ = ["Cluster", "LearnersView"]
