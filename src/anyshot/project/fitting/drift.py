"""Whether a batch that has joined a project is like the samples that were there before."""

import numpy as np

from anyshot.methods.statistics.familiarity import Drift
from anyshot.numerics.features import at_most
from anyshot.project.fitting.classifier import plain_classifier
from anyshot.project.fitting.familiarity import familiarity_of
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.samples.dataset import Dataset, FeatureLearner
from anyshot.project.samples.loading import Loader

MOST_JUDGED = 5000
"""A random part of this size tells as much of a larger batch as all of it does."""


def drift_of(loader: Loader, before: Snapshot, after: Snapshot) -> Drift | None:
    """The verdict that the earlier classifier's full model would give, from the stored features."""
    rows = np.flatnonzero(after.dataset.ready >= len(before.dataset.whole))
    if not (len(rows) and before.model.taught.any()):
        return None
    now = {each.name: each for each in after.dataset.learners if _can_tell(each, after.dataset)}
    read = plain_classifier(loader, before, full=True).full_learners
    learners = {k: each for k in read if (each := before.dataset.learners[k]).name in now}
    if (familiarity := familiarity_of(before, learners)) is None:
        return None
    some = at_most(rows, MOST_JUDGED, before.decisions.settings.seed)
    scores = familiarity({k: now[learners[k].name].raw[some] for k in familiarity.learners})
    return familiarity.drift(len(some), (scores <= familiarity.level).sum(), scores.sum())


def _can_tell(learner: FeatureLearner, dataset: Dataset) -> bool:
    """An added feature file has no rows for a batch. TF-IDF would have to be fitted again."""
    if learner.encoder is None:
        return learner.output in dataset.whole.features
    return learner.encoder.name != "tfidf"
