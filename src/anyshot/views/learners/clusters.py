"""How the matrix groups its learners and classes: as the user arranged them, else by likeness."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

import numpy as np

from anyshot.cache.keys import digest
from anyshot.classifier.scorers import NameScorer
from anyshot.errors import AnyshotError
from anyshot.methods.fewshot.diagnostics.comparison import (
    cluster_classes,
    cluster_learners,
    compare_learners,
)
from anyshot.methods.fewshot.diagnostics.divergence import LearnerComparison
from anyshot.numerics.arrays import Arrays, FloatArray, IntArray
from anyshot.numerics.features import unit
from anyshot.project.edits.learners import LOOKS
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.storage.decisions import DecisionKind

Axis = Literal["learners", "classes"]


@dataclass(frozen=True)
class Cluster:
    members: tuple[str, ...]
    """The names of learners, or of classes."""
    expanded: bool = False
    hidden: bool = False


def clusters(snapshot: Snapshot, axis: Axis) -> list[Cluster]:
    """Every learner or class, once. Those that came after the last arrangement follow the rest."""
    waiting = dict(zip(_keys(snapshot, axis), _names(snapshot, axis), strict=True))
    found = []
    for stored in snapshot.decisions[DecisionKind.CLUSTERS].get(axis, []):
        members = tuple(waiting.pop(key) for key in stored["members"] if key in waiting)
        found.append(Cluster(**stored | {"members": members}))
    for keys in _by_likeness(snapshot, axis) if waiting else []:
        members = tuple(waiting[key] for key in keys if key in waiting)
        found.append(Cluster(members, expanded=axis == "learners"))
    return [_as_shown(snapshot, axis, cluster) for cluster in found if cluster.members]


def arranged(present: Sequence[Cluster], cluster: Cluster) -> list[Cluster]:
    """With `cluster`'s members taken out of their clusters, and put beside where its first was."""
    if not cluster.members:
        raise AnyshotError("A cluster needs at least one member.")
    taken, result = set(cluster.members), []
    for other in present:
        if left := tuple(name for name in other.members if name not in taken):
            result.append(replace(other, members=left))
        if cluster.members[0] in other.members:
            result.append(cluster)
    return result


def spelled(snapshot: Snapshot, axis: Axis, cluster: Cluster | Sequence[str]) -> Cluster:
    """The cluster with each member once, under its present name; an unknown one is refused."""
    if not isinstance(cluster, Cluster):
        members = (cluster,) if isinstance(cluster, str) else tuple(cluster)
        cluster = Cluster(members, expanded=axis == "learners")
    number: Callable[[str], int] = (
        snapshot.learner_number if axis == "learners" else snapshot.decisions.class_number
    )
    names = _names(snapshot, axis)
    return replace(cluster, members=tuple(dict.fromkeys(names[number(m)] for m in cluster.members)))


def stored(snapshot: Snapshot, axis: Axis, arrangement: Sequence[Cluster]) -> list[dict[str, Any]]:
    keys = dict(zip(_names(snapshot, axis), _keys(snapshot, axis), strict=True))
    return [
        asdict(cluster) | {"members": [keys[name] for name in cluster.members]}
        for cluster in arrangement
    ]


def changed_looks(
    snapshot: Snapshot, axis: Axis, given: Sequence[Cluster], moving: bool
) -> dict[str, dict[str, bool]]:
    """What to store, by member, to have these clusters expanded and hidden as they say.

    A move stores as little as it can, so that undoing it finds its members as they were.
    """
    keys = dict(zip(_names(snapshot, axis), _keys(snapshot, axis), strict=True))
    if moving:
        given = [c for c in given if len(c.members) > 1 and _as_shown(snapshot, axis, c) != c]
    return {
        str(keys[name]): {"expanded": cluster.expanded, "hidden": cluster.hidden}
        for cluster in given
        for name in cluster.members
    }


def afresh(snapshot: Snapshot, axis: Axis) -> list[Cluster]:
    """The clusters that the present shots give."""
    names = _names(snapshot, axis)
    return [
        Cluster(tuple(names[number] for number in group), expanded=axis == "learners")
        for group in _groups(snapshot, axis)
    ]


def learner_comparison(snapshot: Snapshot) -> LearnerComparison:
    model, seed = snapshot.single_label().model, snapshot.decisions.settings.seed
    return model.recent("learner-comparison", lambda: compare_learners(model.fit, seed=seed))


def _as_shown(snapshot: Snapshot, axis: Axis, cluster: Cluster) -> Cluster:
    """Expanded if the user last expanded its first member, and hidden if they hid all of them."""
    stored = snapshot.decisions[DecisionKind.CLUSTERS].get(LOOKS.format(axis))
    if not stored:
        return cluster
    keys = dict(zip(_names(snapshot, axis), _keys(snapshot, axis), strict=True))
    looks = [stored.get(str(keys[name]), vars(cluster)) for name in cluster.members]
    return Cluster(cluster.members, looks[0]["expanded"], all(look["hidden"] for look in looks))


def _names(snapshot: Snapshot, axis: Axis) -> Sequence[str]:
    if axis not in ("learners", "classes"):
        raise AnyshotError(f'Clusters are of "learners" or "classes", not "{axis}".')
    return snapshot.model.learners if axis == "learners" else snapshot.decisions.class_names


def _keys(snapshot: Snapshot, axis: Axis) -> Sequence[str | int]:
    """What members are stored as, so that a class stays in place when it is renamed."""
    if axis == "classes":
        return [record.id for record in snapshot.decisions.classes]
    return _names(snapshot, axis)


def _by_likeness(snapshot: Snapshot, axis: Axis) -> list[list[str | int]]:
    """Kept on disk while the same classes have shots: no label and no restart moves the rows."""
    dataset, keys = snapshot.dataset, _keys(snapshot, axis)
    subject = digest(
        "clusters", axis, keys, snapshot.shots_by_class > 0, snapshot.decisions.settings.method
    )

    def compute() -> Arrays:
        groups = _groups(snapshot, axis)
        return {"order": np.concatenate(groups), "ends": np.cumsum([*map(len, groups)])}

    kept = dataset.recent(subject, lambda: dataset.memo(subject, compute))
    groups = np.split(kept["order"], kept["ends"][:-1])
    return [[keys[number] for number in group] for group in groups]


def _groups(snapshot: Snapshot, axis: Axis) -> list[IntArray]:
    model = snapshot.single_label().model
    if axis == "classes":
        if (n_classes := snapshot.supervision.n_classes) <= 2:
            return list(np.arange(n_classes)[:, None])
        return _members(cluster_classes(model.features, model.fit, _name_vectors(snapshot)))
    if not model.taught.any():
        return list(np.arange(len(model.learners))[:, None])
    # The learners that matter most come first.
    weights = model.fit.weights
    groups = _members(cluster_learners(learner_comparison(snapshot)))
    groups = [group[np.argsort(-weights[group], kind="stable")] for group in groups]
    return sorted(groups, key=lambda group: -weights[group].sum())


def _members(numbers: IntArray) -> list[IntArray]:
    return [np.flatnonzero(numbers == number) for number in np.unique(numbers)]


def _name_vectors(snapshot: Snapshot) -> FloatArray | None:
    """The classes' names as the first encoder that embeds words has them."""
    for scorer in (prior.scorer for prior in snapshot.model.priors):
        if isinstance(scorer, NameScorer) and scorer.learners:
            width = snapshot.dataset.learners[scorer.learners[0]].raw.shape[1]
            return unit(scorer.vectors[:, :width])
    return None
