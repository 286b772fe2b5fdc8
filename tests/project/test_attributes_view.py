"""The answers behind the Attributes view."""

from collections import Counter

import numpy as np
import polars as pl
import pytest

import anyshot
from anyshot.api.project import Project
from anyshot.encoders.runtime import Runtime
from anyshot.methods.zeroshot.diagnostics.steering import Verdict
from anyshot.project import demo
from anyshot.project.edits.options import Options
from tests.generated import TRAITS, creatures


@pytest.fixture
def project(tmp_path):
    return anyshot.create(creatures(tmp_path / "s.npz"), tmp_path / "p")


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_bars_and_breakdowns_are_eq_4_summed_from_each_shots_own_account(tmp_path, method):
    project = anyshot.create(creatures(tmp_path / "s.npz", noise=2), tmp_path / "p", method=method)
    view, seen = project.attributes, [f"c{number}" for number in range(9)]
    shots = project.predictions().filter(labelled_by="person", label="c4")["id"]
    sums, by_class, wrong = {False: {}, True: {}}, {}, 0
    for shot in shots:
        accounts = [view.explain(shot, other, "c4") for other in seen if other != "c4"]
        account = max(accounts, key=lambda account: account.gap)
        parts = [t.score for t in account.terms] + [account.intercept, account.shots, account.pool]
        assert sum(parts) == pytest.approx(account.gap, abs=1e-4)
        wrong += account.gap > 0
        for term in account.terms:
            if account.gap > 0 and term.score > 0:
                side, part = sums[term.activation > 0], term.score / len(shots)
                side[term.attribute] = side.get(term.attribute, 0) + part
                if term.activation > 0:
                    by_class[account.label] = by_class.get(account.label, 0) + part

    bars = view.errors("c4")
    (segment,) = bars.segments
    assert (bars.shots, bars.errors) == (len(shots), wrong)
    assert wrong > 1
    assert segment.under == pytest.approx([sums[False].get(t, 0) for t in TRAITS], abs=1e-4)
    assert segment.over == pytest.approx([sums[True].get(t, 0) for t in TRAITS], abs=1e-4)
    breakdown = view.breakdown(TRAITS, "c4", over=True)
    assert {c.name: c.score for c in breakdown.predicted} == pytest.approx(by_class, abs=1e-4)
    worst = breakdown.predicted[0]
    behind = view.breakdown(TRAITS, "c4", over=True, predicted=worst.name).samples
    assert [(s.label, s.predicted) for s in behind] == [("c4", worst.name)] * worst.samples


def test_segments_stack_by_total_and_the_others_keep_the_sum(project):
    whole = project.attributes.errors().segments
    totals = [sum(segment.under) + sum(segment.over) for segment in whole]
    assert len(whole) == 9
    assert totals == sorted(totals, reverse=True)
    *first, others = project.attributes.errors(segments=4).segments
    assert tuple(first) == whole[:3]
    assert others.classes == tuple(segment.classes[0] for segment in whole[3:])
    assert others.over == pytest.approx(np.sum([segment.over for segment in whole[3:]], axis=0))
    assert project.attributes.errors("c11").segments == ()


def test_a_class_described_from_another_lies_beside_it_and_is_its_lookalike(project):
    view = project.attributes
    size = view.table()["size"][2]
    view.describe("bigger c2", {"size": size + 15}, like="c2")
    (nearest,) = view.lookalikes("bigger c2", n=1)
    assert (nearest.name, nearest.attributes, nearest.more) == ("c2", ("size",), ("size",))
    points = {point.name: np.array([point.x, point.y]) for point in view.map()}
    new = points.pop("bigger c2")
    assert min(points, key=lambda name: np.linalg.norm(points[name] - new)) == "c2"
    assert view.verdict().unjudged == ("bigger c2",)
    before = view.map()
    view.steer({"size": 0})
    assert view.map() == before


def test_a_steer_is_judged_measured_and_undone(tmp_path):
    source = creatures(tmp_path / "s.npz", n_classes=30, n_unseen=6, noise=0.6)
    project = anyshot.create(source, tmp_path / "p")
    view, before = project.attributes, project.predictions()
    accuracy = project.evaluate(among="unseen").per_class
    assert view.verdict() is None
    assert view.real_change() is None

    view.steer(dict.fromkeys(TRAITS[:6], 0))
    verdict, real = view.verdict(), view.real_change()
    assert (verdict.outcome, verdict.stand_ins) == ("worse", 24)
    assert verdict.low < verdict.change < verdict.high < 0
    assert len(verdict.lost) > len(verdict.gained)
    assert (real.among, real.before) == ("unseen", accuracy)
    assert real.after == project.evaluate(among="unseen").per_class < accuracy

    view.steer(dict.fromkeys(TRAITS[:5], 1))
    project.skip(["29"])
    assert view.verdict().outcome == "better"
    assert view.verdict("start").change < 0
    for _ in range(3):
        project.undo()
    assert project.predictions().equals(before)
    assert view.verdict() is None


def test_an_unseen_classs_row_cannot_be_judged_but_what_moved_is_told(tmp_path):
    project = anyshot.create(creatures(tmp_path / "s.npz", noise=0.4), tmp_path / "p")
    view, before = project.attributes, project.predictions()["label"]
    view.describe("c9", {}, like="c10")
    verdict, after = view.verdict(), project.predictions()["label"]
    assert (verdict.outcome, verdict.unjudged) == ("cannot be judged", ("c9",))
    (moved,) = verdict.moved
    was, now = before == "c9", after == "c9"
    assert (moved.before, moved.after) == (was.sum(), now.sum())
    assert {c.name: c.samples for c in moved.lost} == Counter(after.filter(was & ~now)) != {}
    assert {c.name: c.samples for c in moved.attracted} == Counter(before.filter(now & ~was))
    assert f'cannot be judged. "c9" is predicted for {moved.after} sample' in str(verdict)


def test_a_change_that_shows_as_zero_is_not_called_better():
    outcomes = [Verdict(c, c / 2, 2 * c, [], []).outcome for c in (0.0004, -0.0002, 0.002)]
    assert outcomes == ["no measurable change", "no measurable change", "better"]


def test_the_class_map_does_not_depend_on_an_attributes_unit(tmp_path):
    project = anyshot.create(creatures(tmp_path / "s.npz"), tmp_path / "p")
    view = project.attributes
    view.load(view.table().with_columns(pl.col("size") * 1000))
    points = {point.name: np.array([point.x, point.y]) for point in view.map()}
    agreeing = [
        view.lookalikes(name, 1)[0].name
        in sorted(points, key=lambda other: np.linalg.norm(points[other] - place))[:4]
        for name, place in points.items()
    ]
    assert all(agreeing)


def test_ground_truth_never_reaches_a_verdict(tmp_path):
    source = creatures(tmp_path / "s.npz")
    verdicts = []
    for name, truth in [("right", None), ("wrong", {str(row): "c9" for row in range(360)})]:
        view = anyshot.create(source, tmp_path / name, truth=truth).attributes
        view.steer({"size": 0.2})
        verdicts.append(view.verdict())
    assert verdicts[0] == verdicts[1]


def test_only_attributes_that_the_evidence_condemns_are_suggested(tmp_path):
    source = creatures(tmp_path / "s.npz", n_classes=40, n_unseen=4, noise=0.6)
    view = anyshot.create(source, tmp_path / "p").attributes
    assert view.suggest() is None
    noise = np.random.default_rng(1).integers(0, 2, (12, 40)) * 100
    view.load(view.table().with_columns(**{f"noise {k}": row for k, row in enumerate(noise)}))
    advice = view.suggest()
    assert advice.verdict.outcome == "better"
    assert all(name.startswith("noise") for name in advice.weights)


def test_the_demo_has_unseen_classes_that_it_recognises_and_errors_to_diagnose(tmp_path):
    project = Project(demo.open_demo(tmp_path / "demo", Options(), Runtime()))
    assert project.evaluate().unseen > 0.5
    assert project.attributes.errors().errors >= 3
