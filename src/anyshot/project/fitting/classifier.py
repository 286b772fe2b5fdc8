"""The part of a project's classifier that decides a sample's classes."""

from collections.abc import Sequence
from dataclasses import replace

from anyshot.classifier.classifier import Classifier, Input
from anyshot.encoders import EncoderSpec
from anyshot.encoders.drafts import trimmed
from anyshot.errors import AnyshotError
from anyshot.numerics.arrays import Arrays, FloatArray
from anyshot.project.fitting.cascade import with_cascade
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.samples.dataset import FeatureLearner
from anyshot.project.samples.loading import Loader
from anyshot.project.storage.origin import Origin


def plain_classifier(loader: Loader, snapshot: Snapshot, full: bool = False) -> Classifier:
    """It predicts as the exported one does, but knows nothing of drift, shots or the test set.

    With `full`, it has no cascade.
    """
    classifier = _full_classifier(loader, snapshot)
    return classifier if full else with_cascade(classifier, loader, snapshot).classifier


def cascade_on_test_set(loader: Loader, snapshot: Snapshot) -> FloatArray | None:
    """What the classifier's cascade gives the `test_rows`; None if it has no cascade."""
    return with_cascade(_full_classifier(loader, snapshot), loader, snapshot).test_distributions


def _full_classifier(loader: Loader, snapshot: Snapshot) -> Classifier:
    model, learners = snapshot.model, snapshot.dataset.learners
    if not model.taught.any():
        raise AnyshotError("The project has taught no class yet. Label a few samples first.")
    predictor = model.fit.predictor()
    n = len(learners)
    scorers = {k: model.priors[k - n].scorer for k in predictor.learners if k >= n}
    needed = {k for k in predictor.learners if k < n}
    needed.update(k for scorer in scorers.values() for k in scorer.learners)
    specs = list(dict.fromkeys(s for k in sorted(needed) if (s := learners[k].encoder)))
    places: dict[EncoderSpec | None, int] = {spec: place for place, spec in enumerate(specs)}
    return Classifier(
        classes=snapshot.decisions.class_names,
        seen=snapshot.shots_by_class > 0,
        candidates=snapshot.candidates(),
        predictor=predictor,
        inputs={k: Input(learners[k].output, places.get(learners[k].encoder)) for k in needed},
        scorers=scorers,
        encoders=[_as_far_as_read(spec, loader, [learners[k] for k in needed]) for spec in specs],
        columns=replace(Origin.of(snapshot.decisions).columns, usual=loader.source.chosen),
        runtime=loader.runtime,
        thresholds=model.thresholds,
    )


def _as_far_as_read(
    spec: EncoderSpec, loader: Loader, learners: Sequence[FeatureLearner]
) -> tuple[EncoderSpec, Arrays | None]:
    read = [learner.output for learner in learners if learner.encoder == spec]
    return trimmed(spec, read), loader.state(spec)
