"""Promises, comparisons, counts and drift with several labels a sample."""

import numpy as np
import polars as pl
import pytest

import anyshot
from anyshot import AnyshotWarning

N, NAMES = 900, np.array(list("abc"))
TRUE = np.arange(N)[:, None] >> np.arange(3) & 1 > 0
LISTS = [NAMES[row].tolist() for row in TRUE]


def vectors(seed=0):
    return 3 * TRUE @ np.eye(3, 12) + np.random.default_rng(seed).normal(size=(N, 12))


def flags(labels):
    return np.column_stack([labels.list.contains(name).fill_null(False) for name in NAMES])


@pytest.fixture
def project(tmp_path):
    labels = dict(enumerate(LISTS[:48]))
    made = anyshot.create(vectors(), tmp_path / "p", labels=labels, multilabel=True)
    made.audits.start(400, keep=True)
    made.audits.answer_table({each.id: LISTS[each.row] for each in made.audits.questions()})
    made.audits.finish()
    return made


@pytest.mark.parametrize(
    ("method", "wanted", "per_class"),
    [("auto", 0.85, False), ("auto", 0.8, True), ("paper", 0.75, False)],
)
def test_a_precision_keeps_the_surest_classes_and_travels(project, method, wanted, per_class):
    project.set_method(method)
    promise = {"precision": wanted, "per_class": per_class}
    plan, table = project.audits.thresholds(**promise), project.predictions(**promise)
    assert "of the predicted labels are given" in repr(plan)
    own = (table["labelled_by"] == "model").to_numpy()
    assert table.filter(~own)["label"].to_list() == [LISTS[row] for row in np.flatnonzero(~own)]
    given, predicted = flags(table["label"])[own], flags(table["predicted"])[own]
    assert not (given & ~predicted).any()
    assert 0.3 < given.sum() / predicted.sum() == pytest.approx(plan.share, abs=0.06)
    assert TRUE[own][given].mean() >= wanted
    assert table.filter(own)["label"].is_null().to_list() == (~given.any(axis=1)).tolist()
    assured = {each.precision: each.share for each in project.audits.trade_off().assured}
    assert assured[0.5] == 1 > assured[0.99]

    project.export(folder := project.path.parent / "c", **promise)
    classifier, new = anyshot.load_classifier(folder), vectors(1)
    labels = classifier.predict(new)["label"]
    assert labels.equals(project.predict(new, **promise)["label"])
    assert TRUE[flags(labels)].mean() >= wanted
    assert not classifier.predict(new, precision=0)["label"].has_nulls()


def test_a_persons_yes_stays_when_nothing_is_assured(project):
    (sample,) = project.suggest(1)["id"]
    project.answer([sample], "b", True)
    with pytest.warns(AnyshotWarning, match="cannot assure"):
        table = project.predictions(precision=0.999).filter(labelled_by="model")
    assert table.drop_nulls("label").select("id", "label").rows() == [(sample, ["b"])]


def test_a_recall_adds_one_class_and_leaves_the_others(project):
    new = vectors(1)
    usual, more = (flags(project.predict(new, recall=r)["label"]) for r in (None, {"b": 0.97}))
    assert usual[TRUE[:, 1], 1].mean() < 0.97 <= more[TRUE[:, 1], 1].mean()
    assert (usual == more)[:, [0, 2]].all()
    plan = project.audits.thresholds(recall={"b": 0.97})
    assert plan.given == pytest.approx(more[:, 1].mean(), abs=0.06)
    rightly = plan.given_rightly.right / plan.given_rightly.of
    assert rightly == pytest.approx(TRUE[more[:, 1], 1].mean(), abs=0.08)


def test_states_are_compared_and_a_classifier_is_scored_and_tells_drift(project, tmp_path):
    step = project.history()[-1].id
    project.export(tmp_path / "v1")
    project.label({row: ["c"] for row in range(0, 48, 2)})
    found = project.audits.compare(step)
    assert found.change.high < 0
    assert project.audits.compare(tmp_path / "v1") == found
    assert all(low <= 450 <= high for _, _, low, high in project.counts().rows())

    classifier, new = anyshot.load_classifier(tmp_path / "v1"), vectors(1)
    table = classifier.predict(new)
    given = flags(table["label"])
    scores = anyshot.evaluate(classifier, pl.DataFrame({"vector": new, "label": LISTS}))
    assert scores.micro_f1 == pytest.approx(2 * (given & TRUE).sum() / (given.sum() + TRUE.sum()))
    assert not classifier.drift(table).drifted
    with pytest.warns(AnyshotWarning, match="have drifted"):
        classifier.predict(new + 6 * np.eye(12)[7])
