import numpy as np
import pytest

from anyshot.methods.zeroshot.diagnostics.steering import paired_interval


@pytest.fixture(scope="module")
def world(make_world):
    return make_world(n_classes=28, noise=4, shots=25)


@pytest.fixture(scope="module")
def corrupted(world):
    """The table with 15 more attributes, which the features know nothing of."""
    return world.supervision(table=np.c_[world.table, np.random.default_rng(1).random((28, 15))])


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_turning_down_noise_is_better(world, corrupted, method):
    mended = world.supervision(table=corrupted.table, weights=1.0 * (np.arange(25) < 10))
    verdict = world.model(method).verdict(corrupted, mended)
    assert verdict.outcome == "better"
    assert verdict.low < verdict.change < verdict.high
    np.testing.assert_array_equal(np.isnan(verdict.by_class), corrupted.unseen)
    assert verdict.by_class[verdict.gained[0]] == np.nanmax(verdict.by_class)
    assert (verdict.by_class[verdict.lost] < 0).all()


def test_a_verdict_is_reversed_with_its_steer_and_nothing_is_no_change(world, corrupted):
    model = world.model()
    forth, back = (
        model.verdict(world.supervision(), corrupted),
        model.verdict(corrupted, world.supervision()),
    )
    assert (forth.outcome, back.outcome) == ("worse", "better")
    np.testing.assert_array_equal(forth.by_class, -back.by_class)
    same = model.verdict(corrupted, corrupted)
    assert (same.outcome, same.low, same.high) == ("no measurable change", 0, 0)


def test_stand_ins_near_the_focus_count_most(world, corrupted):
    model = world.model()
    verdict = model.verdict(corrupted, world.supervision())
    best, worst = np.argsort(-verdict.by_class)[:8], np.argsort(verdict.by_class)[:8]
    near = [model.verdict(corrupted, world.supervision(), focus).change for focus in (best, worst)]
    assert near[0] > near[1]


def test_an_edited_or_added_unseen_class_is_named_as_unjudged(world):
    table = np.vstack([world.table, world.table[5] * 0.9])
    table[1, 0] += 0.1
    assert list(
        world.model().verdict(world.supervision(), world.supervision(table=table)).unjudged
    ) == [
        1,
        28,
    ]


@pytest.mark.parametrize("method", ["auto", "paper"])
@pytest.mark.parametrize(
    ("n_classes", "n_unseen", "basis"),
    [(4, 2, "shots"), (10, 4, "stand-in shots"), (12, 0, "shots"), (12, 4, "classes")],
)
def test_a_verdict_holds_out_what_there_is(make_world, method, n_classes, n_unseen, basis):
    world = make_world(n_classes, n_unseen, shots=5)
    verdict = world.model(method).verdict(world.supervision(), world.supervision())
    assert (verdict.basis, verdict.change, verdict.outcome) == (basis, 0, "no measurable change")
    np.testing.assert_array_equal(np.isnan(verdict.by_class), world.supervision().unseen)
    # A few shots that did not change are no proof that none would.
    assert basis == "classes" or verdict.low < -0.01 < 0.01 < verdict.high


def test_the_interval_over_shots_holds_the_true_change_as_often_as_it_says():
    rng = np.random.default_rng(0)
    for n, chances in [(15, [0.05, 0.75, 0.2]), (40, [0.02, 0.96, 0.02]), (100, [0.3, 0.6, 0.1])]:
        intervals = np.array(
            [paired_interval(rng.choice([-1, 0, 1], n, p=chances)) for _ in range(500)]
        )
        true = chances[2] - chances[0]
        assert np.mean((intervals[:, 1] <= true) & (true <= intervals[:, 2])) > 0.87


def test_only_supported_attributes_are_suggested(world, corrupted):
    model = world.model()
    assert model.suggest(world.supervision()) is None
    advice = model.suggest(corrupted)
    assert advice.verdict.outcome == "better"
    assert len(advice.attributes) >= 10
    assert advice.attributes.min() >= 10
    weights = np.where(np.isin(range(25), advice.attributes), advice.weight, 1)
    assert model.suggest(world.supervision(table=corrupted.table, weights=weights)) is None
