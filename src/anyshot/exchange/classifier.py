"""A project's classifier, with only what it needs to label new samples."""

from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from anyshot.classifier.classifier import Classifier, Input
from anyshot.classifier.folder import save
from anyshot.classifier.info import MeasuredAccuracy, Provenance, short_hashes
from anyshot.encoders import EncoderSpec
from anyshot.encoders.builtin import tfidf
from anyshot.encoders.encoding import fit_texts
from anyshot.errors import AnyshotError
from anyshot.methods.fewshot.diagnostics.intervals import share
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.samples.loading import Loader
from anyshot.project.storage.origin import Origin
from anyshot.project.workspace import Workspace
from anyshot.sources.samples import Source
from anyshot.views.trust.audits import latest_audit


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
        thresholds=model.thresholds,
    )


def export_classifier(workspace: Workspace, folder: Path, onnx: bool) -> None:
    """Write the classifier as it is now, with a record of what it was made from."""
    snapshot = workspace.snapshot()
    fingerprints = snapshot.dataset.source.samples["fingerprint"]
    shots = short_hashes(fingerprints.gather(snapshot.supervision.shots))
    classifier = replace(
        _without_rare_terms(classifier_of(snapshot, workspace.loader), workspace.loader.source),
        provenance=_provenance(workspace, snapshot),
        shot_hashes=shots.unique().sort().to_list(),
    )
    save(classifier, folder, onnx)


def _provenance(workspace: Workspace, snapshot: Snapshot) -> Provenance:
    with workspace.store.transaction() as transaction:
        step = max(edit.id for edit in transaction.history() if not edit.undone)
    counts = zip(snapshot.decisions.class_names, snapshot.shots_by_class.tolist(), strict=True)
    return Provenance(
        made=datetime.now(UTC).isoformat(timespec="seconds"),
        anyshot_version=version("anyshot"),
        project=workspace.folder.resolve().name,
        step=step,
        samples=len(snapshot.dataset),
        shots=len(snapshot.supervision.shots),
        shots_by_class=dict(counts),
        pool_used=snapshot.model.pool_used,
        accuracy=tuple(_measured(workspace, snapshot)),
    )


def _measured(workspace: Workspace, snapshot: Snapshot) -> list[MeasuredAccuracy]:
    measured = []
    strict = ", every class right" * snapshot.decisions.settings.multilabel
    if audit := latest_audit(workspace, snapshot):
        measured.append(MeasuredAccuracy(f"audit{strict}", audit.accuracy, not audit.out_of_date))
    if len(right := snapshot.right()):
        found = share(int(right.sum()), len(right))
        measured.append(MeasuredAccuracy(f"ground truth{strict}", found, True))
    return measured


def _without_rare_terms(classifier: Classifier, source: Source) -> Classifier:
    """TF-IDF of version 1 kept every term, even a PIN that one text of `source` had."""
    encoders = list(classifier.encoders)
    for place, (spec, state) in enumerate(encoders):
        if state and spec.backend == "builtin" and spec.version == 1:
            encoders[place] = spec, tfidf.without_rare_terms(state, fit_texts(source))
    return replace(classifier, encoders=encoders)
