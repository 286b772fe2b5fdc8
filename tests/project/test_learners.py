"""The numbers behind each encoding of the Learners view, against direct computations."""

from itertools import combinations, product

import numpy as np
import pytest

import anyshot
from anyshot import AnyshotError
from anyshot.views.learners import votes
from anyshot.views.learners.bars import Bar, BarCount
from tests.generated import blobs

NOISE = {"good": 1.2, "fair": 1.8, "poor": 3, "bad": 6}
CLASSES = ["a", "b", "c", "named"]


@pytest.fixture(scope="module", params=["auto", "paper"])
def shared(request, tmp_path_factory):
    """Four learners of falling quality, and names, which alone teach the last class."""
    folder, rng = tmp_path_factory.mktemp("learners"), np.random.default_rng(0)
    truth = np.tile(np.arange(4), 50)
    features = {
        f"features/{name}": 3 * np.eye(4, 8)[truth] + noise * rng.standard_normal((200, 8))
        for name, noise in NOISE.items()
    }
    np.savez(
        folder / "s.npz",
        classes=CLASSES,
        truth=truth,
        labels=np.where((np.arange(200) < 12) & (truth < 3), truth, -1),
        name_scores=np.eye(4)[truth] + 0.4 * rng.standard_normal((200, 4)),
        **features,
    )
    project = anyshot.create(folder / "s.npz", folder / "p", method=request.param)
    project.set_aside(["20", "21"])
    return project


@pytest.fixture
def project(shared):
    step = shared.history()[-1].id
    yield shared
    shared.restore(step)


class Direct:
    """Each pool sample's class and confidence, from the fit's distributions."""

    def __init__(self, project):
        snapshot = project.workspace.snapshot()
        self.fit, self.pool, self.names = (
            snapshot.model.fit,
            snapshot.supervision.pool,
            [*NOISE, "names"],
        )
        self.each = [self.fit.learner_distributions(k, self.pool) for k in range(5)]
        self.learners = [self.read(distributions) for distributions in self.each]
        self.ensemble = self.read(self.fit.distributions(self.pool))

    @staticmethod
    def read(distributions):
        ordered = np.sort(distributions, axis=1)
        return distributions.argmax(axis=1), ordered[:, -1] - ordered[:, -2]

    def ids(self, mask):
        return [str(row) for row in self.pool[mask]]


def in_bin(confidence, number):
    return np.digitize(confidence, [0.25, 0.5, 0.75]) == number


def test_bars_and_bins_count_and_find_their_samples(project):
    direct, view = Direct(project), project.learners
    assert len(direct.pool) == 189
    tally, (ensemble, sureness) = view.matrix().tally, direct.ensemble
    for k, (name, (own, confidence)) in enumerate(zip(direct.names, direct.learners, strict=True)):
        assert tally.different[k] == (own != ensemble).sum() > 0
        assert view.find(name) == direct.ids(own != ensemble)
        for c, label in enumerate(CLASSES):
            parts = {
                "learner_only": (own == c) & (ensemble != c),
                "both": (own == c) & (ensemble == c),
                "ensemble_only": (own != c) & (ensemble == c),
            }
            for part, mask in parts.items():
                assert getattr(tally, part)[k][c] == mask.sum()
                assert view.find(name, label, part) == direct.ids(mask)
            for b in range(4):
                mask = (own == c) & in_bin(confidence, b)
                assert tally.learner_bins[k][c][b] == mask.sum()
                assert view.find(name, label, "learner", b) == direct.ids(mask)
    for (c, label), b in product(enumerate(CLASSES), range(4)):
        mask = (ensemble == c) & in_bin(sureness, b)
        assert tally.ensemble_bins[c][b] == mask.sum()
        assert view.find([], label, "ensemble", b) == direct.ids(mask)
    assert view.table()["different"].to_list() == tally.different


def test_classes_show_their_mean_confidence_and_learners_where_they_abstain(project):
    matrix, (predicted, confidence) = project.learners.matrix(), Direct(project).ensemble
    for c, column in enumerate(matrix.classes):
        assert column.predicted == (predicted == c).sum()
        assert column.confidence == pytest.approx(confidence[predicted == c].mean(), abs=1e-5)
    assert [row.abstains for row in matrix.learners] == [[3]] * 4 + [[]]


def test_a_selection_and_the_rest_add_up_to_every_bar(project):
    view, chosen = project.learners, all_ids(project)[::3]
    rest = sorted(set(all_ids(project)) - set(chosen))
    whole, one, other = view.matrix().tally, view.tally(chosen * 2), view.tally(rest)
    for field in ("different", "learner_only", "both", "ensemble_only", "learner_bins"):
        assert np.array_equal(
            np.add(getattr(one, field), getattr(other, field)), getattr(whole, field)
        )
    bar = view.find("poor", "b", "learner_only")
    assert view.tally(bar).learner_only[2] == [0, len(bar), 0, 0]


def all_ids(project):
    return project.predictions()["id"].to_list()


def test_counts_follow_the_shots_and_the_weights(project):
    project.learners.matrix()
    for edit in (
        lambda: project.label({"30": "a", "35": "named"}),
        lambda: project.learners.set_weight("bad", 50),
    ):
        edit()
        direct = Direct(project)
        expected = [(own != direct.ensemble[0]).sum() for own, _ in direct.learners]
        assert project.learners.matrix().tally.different == expected


def test_a_very_large_pool_is_estimated_and_still_found_exactly(project, monkeypatch):
    view, direct = project.learners, Direct(project)
    exact = view.matrix().tally
    monkeypatch.setattr(votes, "COUNTED_VALUES", 0)
    monkeypatch.setattr(votes, "LEAST_COUNTED", 120)
    estimate = view.tally(all_ids(project))
    assert exact.exact
    assert not estimate.exact
    assert estimate.ensemble_bins == exact.ensemble_bins
    assert np.allclose(estimate.different, exact.different, atol=15)
    assert view.find("bad") == direct.ids(direct.learners[3][0] != direct.ensemble[0])


def test_two_learners_are_compared_by_class(project):
    view, direct = project.learners, Direct(project)
    one, other = direct.learners[0][0], direct.learners[2][0]
    found = view.compare("good", "poor")
    assert found.different == (one != other).sum()
    assert found.first_only == [((one == c) & (other != c)).sum() for c in range(4)]
    assert found.both == [((one == c) & (other == c)).sum() for c in range(4)]
    assert found.second_only == [((one != c) & (other == c)).sum() for c in range(4)]
    only = view.find("good", "b", "ensemble_only", against="poor")
    assert only == direct.ids((one != 1) & (other == 1))
    pairs = [[(a != b).sum() for b, _ in direct.learners] for a, _ in direct.learners]
    assert view.disagreements().tolist() == pairs


def test_a_large_weight_is_written_without_an_exponent(project):
    assert project.learners.set_weight("fair", 1000).summary == "Set the weight of fair to 1000"


def test_the_count_of_a_bar_of_several_learners_is_what_it_selects(project):
    view, bar = project.learners, Bar(["poor", "bad"], ["a", "b"], "learner_only", None, None)
    found = view.find(bar.learners, bar.classes, bar.part)
    assert view.count([bar], [*found[:5], "0"]) == [BarCount(len(found), 5)]


@pytest.mark.parametrize("learner", ["good", "names"])
def test_influence_names_the_predictions_that_a_learner_decides(project, learner):
    before, decided = project.predictions(), project.learners.measure_influence(learner).decided
    assert project.learners.switch(learner, on=False).effect.changed == len(decided) > 0
    after, rows = project.predictions(), decided["row"]
    assert decided["with_learner"].to_list() == before["label"].gather(rows).to_list()
    assert decided["without_learner"].to_list() == after["label"].gather(rows).to_list()
    assert project.learners.measure_influence(learner).decided.equals(decided)


def test_influence_is_among_the_projects_candidates(tmp_path):
    project = anyshot.create(blobs(tmp_path / "s.npz"), tmp_path / "p", among=["a", "b"])
    decided = project.learners.measure_influence("sharp").decided
    assert project.learners.switch("sharp", on=False).effect.changed == len(decided) > 0
    assert set(decided["without_learner"]) <= {"a", "b"}


def test_one_of_many_learners_has_an_influence_to_show(tmp_path):
    rng, truth = np.random.default_rng(0), np.arange(300) % 20
    features = {
        f"features/{k}": 2 * np.eye(20)[truth] + rng.normal(size=(300, 20)) for k in "abcdefghij"
    }
    labels = np.where(np.arange(300) < 40, truth, -1)
    np.savez(tmp_path / "s.npz", classes=np.arange(20).astype(str), labels=labels, **features)
    view = anyshot.create(tmp_path / "s.npz", tmp_path / "p", method="paper").learners
    influence = view.measure_influence("a")
    size = np.abs(influence.change[40:])
    assert influence.threshold < size.max() < 0.2
    assert 0.05 <= (size >= influence.threshold).mean() < 0.5


def test_influence_is_what_switching_the_learner_off_undoes(project):
    before = project.predictions()["confidence"].to_numpy()
    change = project.learners.influence("good")["change"].to_numpy()
    project.learners.switch("good", on=False)
    pool = Direct(project).pool
    after = project.predictions()["confidence"].to_numpy()
    assert np.allclose(change[pool], before[pool] - after[pool], atol=1e-3)
    assert np.allclose(project.learners.influence("good")["change"], change, atol=1e-3)
    assert np.abs(change).max() > 0.2
    assert not np.delete(change, pool).any()


def test_weights_are_typed_kept_while_off_and_reset(project):
    view = project.learners
    share = view.table()["share"][1]
    assert view.set_weight("fair", 2.5).summary == "Set the weight of fair to 2.5"
    assert view.table()["share"][1] > share
    view.set_weight("fair", 0)
    assert view.table().row(1)[:4] == ("fair", False, 2.5, 0)
    view.switch("fair", on=True)
    assert anyshot.open(project.path).learners.table().row(1)[:3] == ("fair", True, 2.5)
    view.reset_weight()
    assert view.table()["share"][1] == pytest.approx(share)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda view: view.set_weight("fair", float("nan")), "from 0 to 1,000"),
        (lambda view: view.set_weight("fair", -1), "from 0 to 1,000"),
        (lambda view: view.set_weight("fare", 2), 'closest is "fair"'),
        (lambda view: view.use([]), "must stay on"),
        (lambda view: view.switch([*NOISE, "names"], on=False), "must stay on"),
        (lambda view: view.raise_weight("fair", ["0", "20"]), "unlabelled samples"),
        (lambda view: view.find("fair", "a", "neither"), "parts are"),
        (lambda view: view.find("fair", "a", "learner", 4), "0 to 3"),
    ],
)
def test_a_bad_request_changes_nothing(shared, edit, message):
    steps = shared.history()
    with pytest.raises(AnyshotError, match=message):
        edit(shared.learners)
    assert shared.history() == steps


@pytest.mark.parametrize("increase", [True, False])
def test_raising_and_lowering_improve_eq_5_and_say_what_changed(project, increase):
    view = project.learners
    view.set_weight("fair", 1 if increase else 60)
    before = Direct(project)
    others = np.where(np.arange(5) == 1, 0, before.fit.supervision.weights)
    wanted = (before.each[1] if increase else before.fit.distributions(before.pool, others)).argmax(
        1
    )
    selected = wanted != before.ensemble[0]
    adjust = view.raise_weight if increase else view.lower_weight
    result = adjust("fair", before.ids(selected))
    after = Direct(project).ensemble[0]
    changed = after != before.ensemble[0]
    assert result.weight > 1 if increase else result.weight < 60
    assert (after == wanted)[selected].mean() + (~changed)[~selected].mean() > 1
    assert result.selected_changed == changed[selected].sum()
    assert result.others_changed == changed[~selected].sum()
    assert f"{result.selected_changed} of {selected.sum()} selected" in str(result)


def test_it_says_why_no_weight_would_help(project):
    view, steps = project.learners, project.history()
    result = view.raise_weight("good", view.find("good", "a", "both"))
    assert result.outcome is None
    assert "already agrees" in result.summary
    assert project.history() == steps
    view.use("good")
    assert "only learner" in view.lower_weight("good", ["50"]).summary
    assert "it is off" in view.lower_weight("bad", ["50"]).summary


def test_a_recommendation_is_measured_before_it_is_applied(project):
    view, direct, steps = project.learners, Direct(project), project.history()
    advice = view.recommend()
    assert project.history() == steps
    assert "names" in advice.proposed.names
    for measured in (advice.proposed, advice.every):
        overlaps, divergences = [], []
        for k, m in combinations(map(direct.names.index, measured.names), 2):
            one, other = direct.learners[k][1] > 0.2, direct.learners[m][1] > 0.2
            overlaps.append((one & other).sum() / (one | other).sum())
            p, q = direct.each[k], direct.each[m]
            logs = np.log(p.clip(1e-8)) - np.log(q.clip(1e-8))
            divergences.append(((p - q) * logs).sum(axis=1).mean() / 2)
        assert measured.diversity == pytest.approx(np.mean(overlaps), rel=1e-4)
        assert measured.cooperation == pytest.approx(np.mean(divergences), rel=1e-3)
    view.use(advice.proposed.names)
    assert view.recommend().present == advice.proposed


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_it_answers_with_no_class_one_class_and_no_pool(tmp_path, method):
    project = anyshot.create(
        blobs(tmp_path / "s.npz", per_class=3), tmp_path / "p", labels="none", method=method
    )
    view = project.learners
    for labels in ({}, {"0": "a"}, {str(row): "abc"[row % 3] for row in range(9)}):
        if labels:
            project.label(labels)
        matrix = view.matrix()
        assert matrix.tally.different == [0, 0]
        assert len(matrix.class_clusters) == len(set(labels.values()))
        assert view.find("sharp") == []
        assert view.compare("sharp", "blurred").different == 0
        assert not view.influence("sharp")["change"].abs().max() > 1e-6
        if len(labels) < 2:
            assert view.raise_weight("sharp", ["4"]).outcome is None
            with pytest.raises(AnyshotError, match="two classes"):
                view.recommend()
