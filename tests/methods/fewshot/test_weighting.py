import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from anyshot.methods.fewshot.weighting import MAX_WEIGHT, search_weight, solve_weight


def equation_5(rest, own, current, selected, increase, weights):
    classes = (rest + np.reshape(weights, (-1, 1, 1)) * own).argmax(axis=2)
    followed = classes == (own if increase else rest).argmax(axis=1)
    unchanged = classes == (rest + current * own).argmax(axis=1)
    return followed[:, selected].mean(axis=1) + unchanged[:, ~selected].mean(axis=1)


def ensemble(seed):
    rng = np.random.default_rng(seed)
    rest, own = rng.dirichlet(np.full(4, 0.6), (2, 30))
    return 2 * rest, own, np.arange(30) < rng.integers(1, 15)


@given(st.integers(0, 1000), st.sampled_from([0.0, 0.5, 1.0, 3.0]), st.booleans())
def test_no_weight_on_a_fine_grid_beats_the_exact_one(seed, current, increase):
    rest, own, selected = ensemble(seed)
    problem = (rest, own, current, selected, increase)
    weight = solve_weight(*problem)
    if increase:
        grid = np.geomspace(current or 1e-3, MAX_WEIGHT, 4000)
    else:
        grid = np.linspace(0, current, 4000)
    now, reached = equation_5(*problem, [current, current if weight is None else weight])
    assert reached >= equation_5(*problem, grid).max() - 1e-9
    if weight is not None:
        assert reached > now
        assert (weight > current) == increase


@pytest.mark.parametrize("increase", [True, False])
def test_the_search_comes_close_to_the_exact_weight(increase):
    rest, own, _ = ensemble(1)
    wanted = (own if increase else rest).argmax(axis=1)

    def predict(weight):
        return (rest + weight * own).argmax(axis=1)

    problem = (rest, own, 1.0, predict(1.0) != wanted, increase)
    found = search_weight(predict, wanted, *problem[2:])
    searched, exact = equation_5(*problem, [found, solve_weight(*problem)])
    assert exact - 0.1 < searched <= exact


@given(st.integers(0, 1000), st.booleans())
def test_the_search_finds_the_grid_s_nearest_best_where_samples_change_once(seed, increase):
    rng = np.random.default_rng(seed)
    grid = np.geomspace(1, MAX_WEIGHT, 25) if increase else np.r_[np.geomspace(1, 0.01, 24), 0]
    turns, selected = rng.integers(1, 35, 12), np.arange(12) < 4

    def predict(weight):
        return (np.abs(grid - weight).argmin() >= turns).astype(int)

    scores = [2 * predict(w)[selected].sum() - predict(w)[~selected].sum() for w in grid]
    found = search_weight(predict, np.ones(12, int), 1.0, selected, increase)
    assert found == (grid[np.argmax(scores)] if max(scores) > 0 else None)


def test_the_search_tries_few_weights():
    tried = []

    def predict(weight):
        tried.append(weight)
        return np.array([weight > 5, weight > 50], dtype=int)

    found = search_weight(predict, np.ones(2, int), 1.0, np.array([True, False]), True, steps=6)
    assert found == pytest.approx(10)
    assert len(tried) == 1 + 3


def test_a_learner_that_already_agrees_needs_no_new_weight():
    rest, _, selected = ensemble(0)
    assert solve_weight(rest, rest, 1.0, selected, True) is None
    classes = rest.argmax(axis=1)
    assert search_weight(lambda _: classes, classes, 1.0, selected, False) is None
