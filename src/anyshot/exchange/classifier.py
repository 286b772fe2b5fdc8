"""A project's classifier, with only what it needs to label new samples."""

from dataclasses import replace

from anyshot.classifier.classifier import Classifier, Input
from anyshot.encoders import EncoderSpec
from anyshot.encoders.builtin import tfidf
from anyshot.encoders.encoding import fit_texts
from anyshot.errors import AnyshotError
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.samples.loading import Loader
from anyshot.project.storage.origin import Origin
from anyshot.sources.samples import Source


def classifier_of(snapshot: Snapshot, loader: Loader) -> Classifier:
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
        encoders=[(spec, loader.state(spec)) for spec in specs],
        columns=replace(Origin.of(snapshot.decisions).columns, usual=loader.source.chosen),
        runtime=loader.runtime,
    )


def without_rare_terms(classifier: Classifier, source: Source) -> Classifier:
    """For export: TF-IDF of version 1 kept every term, even a PIN that one text of `source` had."""
    encoders = list(classifier.encoders)
    for place, (spec, state) in enumerate(encoders):
        if state and spec.backend == "builtin" and spec.version == 1:
            encoders[place] = spec, tfidf.without_rare_terms(state, fit_texts(source))
    return replace(classifier, encoders=encoders)
