"""What a multi-label project answers: predictions, scores, audits, and one class's views."""

import numpy as np
import pytest
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

import anyshot
from anyshot import AnyshotError

METHODS = pytest.mark.parametrize("method", ["auto", "paper"])


@METHODS
def test_it_learns_from_nothing_by_its_own_suggestions(tickets, method):
    project = tickets.create(method=method, truth=tickets.labels(range(160)))
    assert project.predictions()["label"].null_count() == 160
    for _ in range(4):
        project.label(tickets.labels(project.suggest(8)["id"]))
    assert project.info().shots == 32

    table = project.predictions(probabilities=True)
    pool = table.filter(labelled_by="model")
    both = [tickets.labels(pool["id"]).values(), pool["label"].to_list()]
    true, predicted = map(MultiLabelBinarizer(classes=project.classes).fit_transform, both)
    scores = project.evaluate()
    assert scores.micro_f1 == pytest.approx(f1_score(true, predicted, average="micro"))
    assert scores.macro_f1 == pytest.approx(f1_score(true, predicted, average="macro"))
    assert scores.micro_f1 == pytest.approx(project.info().accuracy)
    assert scores.micro_f1 > 0.85
    for number, summary in enumerate(project.info().classes):
        above = pool[f"p_{summary.name}"].to_numpy() > summary.threshold
        assert (above == predicted[:, number]).all()

    new = project.predict(tickets.texts[100:], probabilities=True)
    kept = table[100:]["labelled_by"] == "model"
    assert new["label"].filter(kept).equals(table[100:]["label"].filter(kept))
    assert np.allclose(new["p_card"].filter(kept), table[100:]["p_card"].filter(kept), atol=2e-3)
    assert {
        *project.predictions(among=["loan"]).filter(labelled_by="model")["label"].explode()
    } <= {"loan", None}


@METHODS
def test_the_exported_classifier_answers_and_scores_as_the_project_does(tickets, method):
    project = tickets.taught(method=method)
    project.export(folder := tickets.folder / "classifier")
    classifier = anyshot.load_classifier(folder)
    assert classifier.predict(tickets.texts[32:])["label"].equals(
        project.predictions()["label"][32:]
    )
    table = tickets.table(label=["|".join(own) or None for own in tickets.truth])
    with pytest.warns(anyshot.AnyshotWarning):
        assert anyshot.evaluate(classifier, table).micro_f1 == project.evaluate().micro_f1


@METHODS
def test_one_class_is_an_ordinary_two_class_project(tickets, method):
    project = tickets.taught(method=method)
    card = project.of_class("card")
    assert card.classes == ["card", "not card"]
    assert [c.shots for c in card.info().classes] == [16, 16]
    given = [("card" in own) for own in project.predictions()["label"]]
    assert (card.samples.states().classes == 0).tolist() == given
    assert project.samples.find(classes=["card"])["row"].to_list() == np.flatnonzero(given).tolist()

    learner = card.info().learners[0].name
    assert card.learners.matrix().tally.samples == 128
    assert len(card.learners.influence(learner)) == 160
    assert card.learners.recommend().proposed.names
    assert card.learners.lower_weight(learner, range(40, 60)).selected == 20
    assert len(card.shots.recommend(3).add) == len(card.suggest(3)) == 3
    assert len(card.doubts.suspects()) == 32
    assert card.samples.evidence(50).votes
    with pytest.raises(AnyshotError, match="on one class"):
        project.learners.matrix()

    card.assign([50, 51], ["not card", "card"])
    project.rename_class("card", "cards")
    assert [s.answers for s in project.samples.get([50, 51])] == [{"cards": False}, {"cards": True}]
    assert card.classes == ["cards", "not cards"]


@METHODS
def test_a_missed_class_is_the_first_suspect(tickets, method):
    project = tickets.taught(method=method)
    project.label({"39": ["card", "loan"]})
    first = project.doubts.suspects().row(0, named=True)
    assert (first["id"], first["likely"]) == ("39", ["card", "loan", "refund"])
    assert len(project.doubts.strangers()) == 127


def test_an_audit_scores_sets_and_then_teaches_them(tickets):
    project = tickets.taught()
    predicted = dict(project.predictions().select("id", "label").iter_rows())
    project.audits.start(30)
    ids = [question.id for question in project.audits.questions()]
    true = tickets.labels(ids) | {ids[0]: ["fee"]}
    project.audits.answer(ids[0], ["fee"])
    project.audits.answer_table(true)
    project.add_classes(["later"])
    project.audits.finish()

    (audit,) = project.audits.results()
    binarise = MultiLabelBinarizer(classes=["card", "loan", "refund", "fee"]).fit_transform
    pair = binarise(true.values()), binarise(map(predicted.get, ids))
    assert audit.f1.micro == pytest.approx(f1_score(*pair, average="micro"))
    assert audit.f1.low < audit.f1.micro < audit.f1.high
    assert audit.accuracy.right == (pair[0] == pair[1]).all(axis=1).sum()
    assert "micro_f1" in audit.table()["measure"]
    assert project.info().shots == 62
    assert "later" not in project.samples.get(ids[1])[0].answers

    project.report(path := tickets.folder / "report.html")
    assert "Audited micro-F1" in path.read_text(encoding="utf-8")


def test_without_the_pool_no_other_sample_has_a_say(tickets):
    features = np.random.default_rng(0).normal(size=(60, 200))
    labels = {str(row): ["a"] * int(features[row, 0] > 0) + ["b"] * (row % 2) for row in range(20)}
    choices = {"labels": labels, "multilabel": True, "pool": False}
    small, large = (
        anyshot.create(features[:n], tickets.folder / str(n), **choices).predictions(
            probabilities=True
        )
        for n in (30, 60)
    )
    assert small.equals(large[:30])
