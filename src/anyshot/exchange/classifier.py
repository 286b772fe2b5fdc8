"""A project's classifier, with only what it needs to label new samples."""

from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from anyshot.classifier.cascade import Cascade
from anyshot.classifier.classifier import Classifier
from anyshot.classifier.folder import save
from anyshot.classifier.info import MeasuredAccuracy, Provenance, group_hashes, short_hashes
from anyshot.classifier.promises import Promise
from anyshot.encoders.builtin import tfidf
from anyshot.encoders.encoding import fit_texts
from anyshot.errors import AnyshotError
from anyshot.methods.statistics.intervals import share
from anyshot.project.fitting.classifier import plain_classifier
from anyshot.project.fitting.familiarity import familiarity_of
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.workspace import Workspace
from anyshot.sources.samples import Source
from anyshot.views.evaluation import evaluate
from anyshot.views.trust import testset
from anyshot.views.trust.audits import latest_audit


def classifier_of(workspace: Workspace, snapshot: Snapshot, full: bool = False) -> Classifier:
    """With `full`, it has no cascade."""
    classifier = plain_classifier(workspace.loader, snapshot, full)
    learners = {k: snapshot.dataset.learners[k] for k in classifier.full_learners}
    if cascade := classifier.cascade:
        cascade = replace(cascade, evidence=testset.evidence(workspace, snapshot, new=True))
    source, shots = snapshot.dataset.source, snapshot.supervision.shots
    hashes = short_hashes(source.samples["fingerprint"].gather(shots))
    if source.group_column is not None:
        hashes.append(group_hashes(source.columns[source.group_column].gather(shots)).drop_nulls())
    return replace(
        classifier,
        familiarity=familiarity_of(snapshot, learners),
        cascade=cascade,
        shot_hashes=hashes.unique().sort().to_list(),
        evidence=testset.evidence(workspace, snapshot, new=True, full=True),
    )


def export_classifier(
    workspace: Workspace, folder: Path, promise: Promise, onnx: bool, full: bool = False
) -> None:
    """Write the classifier as it is now, with a record of what it was made from."""
    snapshot = workspace.snapshot()
    if promise:
        evidence = testset.needed_evidence(workspace, snapshot, new=True, full=full)
        if (planned := testset.plan(snapshot, evidence, promise)).share == 0:
            raise AnyshotError(f"Not exported. {planned}")
    classifier = classifier_of(workspace, snapshot, full)
    classifier = replace(
        _without_rare_terms(classifier, workspace.loader.source),
        provenance=_provenance(workspace, snapshot, classifier.cascade),
        promise=promise,
    )
    save(classifier, folder, onnx)


def _provenance(workspace: Workspace, snapshot: Snapshot, cascade: Cascade | None) -> Provenance:
    with workspace.store.transaction() as transaction:
        step = max(edit.id for edit in transaction.history() if not edit.undone)
    counts = zip(snapshot.decisions.class_names, snapshot.shots_by_class.tolist(), strict=True)
    return Provenance(
        made=datetime.now(UTC).isoformat(timespec="seconds"),
        anyshot_version=version("anyshot"),
        project=workspace.folder.resolve().name,
        step=step,
        samples=len(snapshot.dataset) + snapshot.dataset.waiting,
        shots=len(snapshot.supervision.shots),
        shots_by_class=dict(counts),
        pool_used=snapshot.model.pool_used,
        accuracy=(*_measured(workspace, snapshot), *_measured_as_deployed(snapshot, cascade)),
    )


def _measured(workspace: Workspace, snapshot: Snapshot) -> list[MeasuredAccuracy]:
    """With a group column, only groups without a shot tell how it will do on new samples."""
    measured, groups = [], snapshot.dataset.source.groups
    strict = ", every class right" * snapshot.decisions.settings.multilabel
    strict += ", in groups without a shot" * (groups is not None)
    audit = latest_audit(workspace, snapshot)
    if audit and (found := audit.accuracy if groups is None else audit.new_groups):
        on = "test set" if audit.test_set else "audit"
        measured.append(MeasuredAccuracy(on + strict, found, not audit.out_of_date))
    if len(right := snapshot.right()):
        found = share(int(right.sum()), len(right))
        if groups is not None:
            found = evaluate(snapshot, snapshot.true_names, None).new_groups or found
        measured.append(MeasuredAccuracy(f"ground truth{strict}", found, True))
    return [each for each in measured if each.share.of]


def _measured_as_deployed(snapshot: Snapshot, cascade: Cascade | None) -> list[MeasuredAccuracy]:
    """Only where each answer is one independent label, as the interval assumes."""
    alone = snapshot.dataset.source.groups is None and not snapshot.decisions.settings.multilabel
    if not (alone and cascade and (evidence := cascade.evidence)):
        return []
    right = (evidence.predicted == evidence.answers)[evidence.tested]
    return [MeasuredAccuracy("test set, by the cascade", share(int(right.sum()), len(right)), True)]


def _without_rare_terms(classifier: Classifier, source: Source) -> Classifier:
    """TF-IDF of version 1 kept every term, even a PIN that one text of `source` had."""
    encoders = list(classifier.encoders)
    for place, (spec, state) in enumerate(encoders):
        if state and spec.backend == "builtin" and spec.version == 1:
            encoders[place] = spec, tfidf.without_rare_terms(state, fit_texts(source))
    return replace(classifier, encoders=encoders)
