import numpy as np
import polars as pl
import pytest

import anyshot
from anyshot import AnyshotError, AnyshotWarning

N = 900
TRUTH = np.array(list("abc"))[np.arange(N) % 3]


def vectors(seed=0, n=N):
    rng = np.random.default_rng(seed)
    return 2.3 * np.eye(3, 20)[np.arange(n) % 3] + rng.normal(size=(n, 20))


def audit(project, n, keep=True, truth=TRUTH):
    project.audits.start(n, keep=keep)
    answers = {question.id: truth[question.row] for question in project.audits.questions()}
    project.audits.answer_table(answers)
    project.audits.finish()
    return answers


def shots(rows):
    return {row: TRUTH[row] for row in rows}


@pytest.fixture
def project(tmp_path):
    return anyshot.create(vectors(), tmp_path / "p", labels=shots(range(24)))


def test_a_test_set_never_teaches_and_is_never_suggested(project):
    before = project.predictions()
    answers = audit(project, 300)
    after = project.predictions()
    assert after["probability"].equals(before["probability"])
    assert (
        dict(after.filter(pl.col("id").is_in([*answers])).select("id", "label").rows()) == answers
    )
    assert not {*project.suggest(N)["id"], *project.suggest(N, find="a")["id"]} & {*answers}

    one, two, *_ = answers
    with pytest.raises(AnyshotError, match="never teaches"):
        project.label({one: "new"})
    with pytest.raises(AnyshotError, match="never teaches"):
        project.set_aside([one])
    with pytest.warns(AnyshotWarning, match="that the model gave"):
        assert not project.label(after).saved
    with pytest.warns(AnyshotWarning, match="Left out 2 samples of the test set"):
        assert project.assign([one, two, project.suggest(1)["id"][0]], "a").added == 1
    assert (project.info().shots, project.classes) == (25, ["a", "b", "c"])

    assert not {*audit(project, 50, keep=False)} & {*answers}
    project.audits.release()
    assert (project.info().shots, project.audits.test_score()) == (375, None)
    project.undo()
    assert anyshot.open(project.path).audits.test_score().accuracy.of == 300


def test_a_gap_in_the_answers_is_refused_and_nothing_is_lost(project):
    project.audits.start(5, keep=True)
    ids = [question.id for question in project.audits.questions()]
    project.audits.answer([ids[0], ids[2]], ["a", "unheard of"])
    with pytest.raises(AnyshotError, match=f'"{ids[1]}" has no answer'):
        project.audits.finish()
    project.audits.answer([ids[1]], ["none of these"])
    project.label({ids[0]: "b"})
    project.audits.finish()
    assert (project.info().shots, project.info().junk, len(project.classes)) == (24, 0, 3)
    assert "Corrected 1 answer" in project.audits.answer([ids[2]], ["c"]).summary
    assert [c.recall.of for c in project.audits.test_score().classes] == [1, 0, 1]


def test_every_later_state_is_scored_and_can_be_compared(project, tmp_path):
    answers = audit(project, 300)
    rows = [int(sample) for sample in answers]

    def right():
        return project.predictions()["predicted"].to_numpy()[rows] == TRUTH[rows]

    good, first = right(), project.history()[-1].id
    project.export(tmp_path / "v1")
    project.assign(range(1, 24, 3), "c")
    bad = right()
    project.rename_class("a", "z")
    scores = [edit.effect.test_accuracy for edit in project.history()[-4:]]
    assert scores == [None, good.mean(), bad.mean(), bad.mean()]
    assert project.evaluate().accuracy == project.audits.test_score().headline[0] == bad.mean()

    found = project.audits.compare(first)
    assert (found.change.gained, found.change.lost) == ((bad & ~good).sum(), (good & ~bad).sum())
    assert found.change.high < 0
    assert "worse" in repr(found)
    assert project.audits.compare(tmp_path / "v1") == found == project.audits.steps()[0].to_now
    with pytest.raises(AnyshotError, match="was not scored"):
        project.audits.compare(1)


def test_states_that_were_undone_still_count_against_the_promise(project):
    audit(project, 300)
    first = project.audits.thresholds(0.9)
    for n in (1, 2, 3):
        project.assign(range(3 * n), "a")
        project.undo()
    project.rename_class("a", "z")
    later = project.audits.thresholds(0.9)
    assert (first.states, later.states) == (1, 4)
    assert later.share <= first.share
    project.audits.release()
    audit(project, 20)
    assert project.audits.thresholds(0.9).states == 1


def test_near_duplicates_of_shots_do_not_count(tmp_path):
    twice = np.tile(vectors(n=150), (2, 1)) + np.repeat([0, 1e-3], 150)[:, None]
    project = anyshot.create(twice, tmp_path / "p", labels=shots(range(30)))
    audit(project, 270)
    score = project.audits.test_score()
    assert (score.accuracy.of, score.left_out) == (240, 30)
    assert project.audits.thresholds(0.8).answers == 240


@pytest.mark.parametrize(("method", "wanted"), [("auto", 0.9), ("paper", 0.66)])
def test_a_precision_is_kept_and_travels_with_the_classifier(project, method, wanted, tmp_path):
    project.set_method(method)
    with pytest.raises(AnyshotError, match="takes a test set"):
        project.predictions(precision=wanted)
    audit(project, 400)
    plan = project.audits.thresholds(wanted)
    table = project.predictions(precision=wanted).with_columns(truth=TRUTH)
    assert not table.filter(labelled_by="person")["label"].has_nulls()
    own = table.filter(labelled_by="model")
    assert own["label"].is_not_null().mean() == pytest.approx(plan.share, abs=0.06)
    assert (
        (own["label"] == own["truth"]).mean() >= wanted > (own["predicted"] == own["truth"]).mean()
    )

    project.export(tmp_path / "c", precision=wanted)
    classifier, new = anyshot.load_classifier(tmp_path / "c"), vectors(1)
    labels = classifier.predict(new)["label"]
    assert labels.equals(project.predict(new, precision=wanted)["label"])
    assert (labels == pl.Series(TRUTH)).mean() >= wanted
    assert 0 == classifier.predict(new, precision=0)["label"].null_count() < labels.null_count()
    assert (
        classifier.predict(new, precision=wanted - 0.1)["label"].null_count() < labels.null_count()
    )
    assert "Accuracy (test set)" in (told := repr(classifier.info()))
    assert f"at least {wanted:.0%} of the model's labels are right" in told


def test_hard_samples_that_became_shots_still_count_for_new_samples(tmp_path):
    """Without the shots, whose labels are noise, the pool is flawless."""
    features, labels = vectors() * 0.3 + 3 * np.eye(3, 20)[np.arange(N) % 3], shots(range(30))
    features[600:, :3] = 0
    project = anyshot.create(features, tmp_path / "p", labels=labels | shots(range(600, N)))
    audit(project, 200)
    assert project.audits.thresholds(0.9).share == 1
    labelled = project.predict(features, precision=0.9)["label"]
    assert labelled[:600].is_not_null().mean() > 0.8
    assert labelled[600:].is_not_null().mean() < 0.5


def test_a_recall_labels_more_of_one_class(project):
    audit(project, 400)
    new, members = vectors(1), TRUTH == "b"
    usual, more = (project.predict(new, recall=r)["label"] for r in (None, {"B": 0.95}))
    assert (usual.filter(members) == "b").mean() < 0.95 <= (more.filter(members) == "b").mean()
    assert more.filter(more != usual).unique().to_list() == ["b"]
    plan = project.audits.thresholds(recall={"b": 0.95})
    assert plan.given == pytest.approx((more == "b").mean(), abs=0.06)
    with pytest.raises(AnyshotError, match=r'needs 3\d\d or more samples of "b"'):
        project.predictions(recall={"b": 0.99})


def test_too_few_answers_assure_nothing_and_say_how_many_more_would(project, tmp_path):
    audit(project, 25)
    with pytest.warns(AnyshotWarning, match="cannot assure"):
        table = project.predictions(precision=0.9, per_class=True)
    assert table.filter(labelled_by="model")["label"].is_null().all()
    with pytest.raises(AnyshotError, match="Not exported"):
        project.export(tmp_path / "c", precision=0.9)
    audit(project, 75)
    before = project.audits.thresholds(0.85)
    assert "more answers would likely raise the share" in repr(before)
    audit(project, before.more.answers)
    assert project.audits.thresholds(0.85).share > before.share


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"precision": 95}, "between 0 and 1"),
        ({"precision": 1}, "between 0 and 1"),
        ({"recall": 0.9}, "one class"),
        ({"per_class": True}, "needs"),
        ({"precision": 0.9, "recall": {"a": 0.9}}, "not both"),
        ({"precision": 0.9, "among": ["a", "b"]}, "changes the labels"),
    ],
)
def test_a_promise_that_cannot_be_made_is_refused(project, choices, message):
    with pytest.raises(AnyshotError, match=message):
        project.predictions(**choices)


@pytest.fixture
def sites(tmp_path):
    """Each site is of one class, which nothing but its own shots can tell."""
    site, rng = np.arange(N) % 30, np.random.default_rng(0)
    features = 2 * rng.normal(size=(30, 20))[site] + rng.normal(size=(N, 20))
    table = pl.DataFrame({"vector": features, "site": [f"s{s}" for s in site]})
    table.with_columns(label=TRUTH).write_parquet(tmp_path / "truth.parquet")
    return anyshot.create(
        table, tmp_path / "p", labels=shots(range(21)), truth=shots(range(N)), group_column="site"
    )


def test_groups_with_a_shot_do_not_vouch_for_new_groups(sites, tmp_path):
    evaluation = sites.evaluate()
    assert (evaluation.new_groups.of, evaluation.samples) == (270, 879)
    assert evaluation.new_groups.low < 1 / 3 < evaluation.new_groups.high
    assert evaluation.new_groups.right / 270 < evaluation.accuracy - 0.2
    audit(sites, 300)
    for found in (sites.audits.test_score(), sites.audits.results()[0]):
        assert found.new_groups.low < 1 / 3 < found.new_groups.high
        assert found.new_groups.high - found.new_groups.low > 0.4
        assert "For new groups" in repr(found)
    assert sites.audits.thresholds(0.55).share > 0 == sites.audits.thresholds(0.55, new=True).share

    sites.export(tmp_path / "c")
    classifier = anyshot.load_classifier(tmp_path / "c")
    recorded = [each.share for each in classifier.provenance.accuracy]
    assert recorded == [sites.audits.test_score().new_groups, evaluation.new_groups]
    with pytest.warns(AnyshotWarning, match="Left out 21"):
        again = anyshot.evaluate(classifier, tmp_path / "truth.parquet")
    assert again.new_groups == evaluation.new_groups


@pytest.mark.parametrize("keep", [True, False])
def test_counts_are_corrected_by_the_audit(tmp_path, keep):
    month = [f"2026-0{1 + (row >= 600)}-{1 + row % 28:02}" for row in range(N)]
    table = pl.DataFrame({"vector": vectors(), "day": month})
    project = anyshot.create(table, tmp_path / "p", labels=shots([1, 2, *range(0, 60, 3)]))
    with pytest.warns(AnyshotWarning, match="no audit"):
        blind = project.counts()
    assert blind.select("class", "low", "high").row(-1) == ("a", 20, N - 2)
    audit(project, 200, keep)
    project.label(shots(project.suggest(10)["id"].cast(int)))
    found = project.counts()
    assert found.columns == ["class", "estimate", "low", "high"]
    assert found.select(((pl.col("low") <= 300) & (pl.col("high") >= 300)).all()).item()
    assert (found["high"] - found["low"]).max() < 110

    monthly = project.counts("Day")
    assert monthly["day"].to_list() == ["2026-01"] * 3 + ["2026-02"] * 3
    true = pl.Series([200] * 3 + [100] * 3)
    assert ((monthly["low"] <= true) & (true <= monthly["high"])).sum() >= 5
    project.merge_classes("b", "a")
    merged = project.counts().row(by_predicate=pl.col("class") == "a", named=True)
    assert merged["low"] <= 600 <= merged["high"] < merged["low"] + 110
    project.add_classes(["later"])
    with pytest.warns(AnyshotWarning, match='"later", which came later'):
        assert project.counts()["high"][-1] > 600


def test_a_test_set_follows_its_samples_when_the_source_changes(tmp_path):
    words = {"a": "card lost stolen", "b": "loan rate interest", "c": "refund money back"}
    table = pl.DataFrame({"text": [f"{words[TRUTH[row]]} {row * 7919}" for row in range(120)]})
    table[:90].write_csv(source := tmp_path / "s.csv")
    project = anyshot.create(source, tmp_path / "p", labels=shots(range(6)), encoder="tfidf")
    audit(project, 40)
    step, before = project.history()[-1].id, project.audits.test_score()
    table.reverse().write_csv(source)
    project = anyshot.open(project.path)
    after = project.audits.test_score()
    assert (after.accuracy, after.other_samples) == (before.accuracy, True)
    assert project.audits.compare(step).change.of == before.accuracy.of
    with pytest.warns(AnyshotWarning, match="No audit covers 30 samples"):
        assert (project.counts()["high"] - project.counts()["low"]).min() >= 30


def test_counts_are_exact_once_the_whole_pool_is_audited(tmp_path):
    project = anyshot.create(vectors(n=60), tmp_path / "p", labels=shots(range(3)))
    audit(project, 100)
    assert project.counts().rows() == [(name, 20, 20, 20) for name in "abc"]


def test_several_labels_have_a_test_set_and_counts(tmp_path):
    truth = [["a"], ["b"], ["a", "b"]] * (N // 3)
    labels = {row: truth[row] for row in range(30)}
    project = anyshot.create(vectors(), tmp_path / "p", labels=labels, multilabel=True)
    answers = audit(project, 200, truth=truth)
    table = project.predictions().filter(pl.col("id").is_in([*answers]))
    assert dict(table.select("id", "label").rows()) == answers
    right = sum(
        label == predicted for label, predicted in table.select("label", "predicted").rows()
    )
    assert (project.audits.test_score().accuracy.right, project.info().shots) == (right, 30)
    assert all(low <= 600 <= high < low + 120 for _, _, low, high in project.counts().rows())
