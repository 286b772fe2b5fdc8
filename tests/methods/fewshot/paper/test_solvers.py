from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from anyshot.methods.contracts import Supervision
from anyshot.methods.fewshot.paper import PaperMethod, admm, shot_selection
from anyshot.methods.fewshot.paper.learner_selection import learner_problem, select_learners
from anyshot.methods.fewshot.paper.search import best_subset
from anyshot.methods.fewshot.paper.shot_selection import Candidates, select_shots
from anyshot.methods.fewshot.paper.subset import Problem, lambda_max
from anyshot.numerics.features import Features, unit
from benchmarks.data import FEW_SHOT_SETS, load


def subsets(items, sizes):
    return [list(subset) for size in sizes for subset in combinations(items, size)]


def optimum(problem):
    n = len(problem.penalties)
    return min(map(problem.cost, subsets(range(n), range(1, n + 1))))


def random_problem(seed, conflicts):
    rng = np.random.default_rng(seed)
    pairs = np.triu(rng.random((7, 7)), 1) / 3
    penalties = rng.random(7) * rng.choice([0.3, 1, 3])
    return Problem(rng.random((12, 7)), penalties, pairs + pairs.T if conflicts else None)


def clustered(seed, n, n_shots, n_clusters=4):
    rng = np.random.default_rng(seed)
    centres = rng.normal(size=(n_clusters, 8))
    vectors = centres[rng.integers(n_clusters, size=n)] + 0.4 * rng.normal(size=(n, 8))
    shots = np.arange(n) < n_shots
    factors = rng.uniform(0.8, 1.2, n) * np.where(shots, 0.1, 1)
    return Candidates(unit(vectors).astype(np.float32), factors, ~shots, shots, np.full(n, 2.0))


def shot_cost(candidates, n, solver):
    n_shots = n + candidates.shots.sum()
    add, remove = select_shots(candidates, n, n_shots, solver, seed=0)
    assert len(set(add)) == n
    assert candidates.allowed[add].all()
    assert candidates.shots[remove].all()
    kept = np.setdiff1d(np.flatnonzero(candidates.shots), remove)
    return candidates.problem(n_shots)[0].cost(np.append(add, kept))


@given(st.integers(0, 1000), st.booleans())
def test_branch_and_bound_is_exact(seed, conflicts):
    problem = random_problem(seed, conflicts)
    assert problem.cost(best_subset(problem)) == pytest.approx(optimum(problem), abs=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_admm_solves_the_relaxation_as_a_linear_program_does(seed):
    problem = random_problem(seed, conflicts=False)
    n, k = problem.distances.shape
    exact = linprog(
        np.append(problem.distances, problem.penalties),
        A_ub=np.hstack([np.eye(n * k), -np.tile(np.eye(k), (n, 1))]),
        b_ub=np.zeros(n * k),
        A_eq=np.hstack([np.kron(np.eye(n), np.ones(k)), np.zeros((n, k))]),
        b_eq=np.ones(n),
    )
    shares = admm.relax(problem)
    reached = (shares * problem.distances).sum() + problem.penalties @ shares.max(axis=0)
    assert reached == pytest.approx(exact.fun, rel=1e-3)


@pytest.mark.parametrize("conflicts", [False, True])
def test_admm_rounds_to_near_the_optimum(conflicts):
    problems = [random_problem(seed, conflicts) for seed in range(12)]
    gaps = [p.cost(admm.chosen(admm.relax(p))) / optimum(p) for p in problems]
    assert np.median(gaps) < 1.01
    assert np.mean(gaps) < 1.1


def test_above_lambda_max_one_candidate_is_enough():
    distances = clustered(0, 9, 0).distances()
    alpha = lambda_max(distances)
    assert len(best_subset(Problem(distances, np.full(9, 1.01 * alpha)))) == 1
    assert len(best_subset(Problem(distances, np.full(9, alpha / 4)))) > 1


@pytest.mark.parametrize(("solver", "slack"), [("fast", 1.001), ("admm", 1.1)])
def test_shot_selection_against_brute_force(solver, slack):
    gaps = []
    for seed in range(12):
        candidates = clustered(seed, 12, 3)
        problem, _ = candidates.problem(5)
        choices = [a + b for a in subsets(range(3, 12), [2]) for b in subsets(range(3), range(4))]
        gaps.append(shot_cost(candidates, 2, solver) / min(map(problem.cost, choices)))
    assert np.mean(gaps) < slack


def test_a_refined_draft_costs_little_more_than_a_search_of_all_pairs(monkeypatch):
    candidates = clustered(0, 1200, 5, n_clusters=30)
    whole = shot_cost(candidates, 20, "fast")
    monkeypatch.setattr(shot_selection, "DENSE_ROWS", 300)
    monkeypatch.setattr(shot_selection, "DRAFT_ROWS", 300)
    assert shot_cost(candidates, 20, "fast") < 1.04 * whole


@pytest.mark.parametrize("solver", ["fast", "admm"])
def test_one_learner_is_kept_where_it_is_the_most_confident_throughout(solver):
    confidences = np.tile([0.2, 0.9, 0.5], (10, 1))
    chosen = select_learners(confidences, np.array([3, 1, 2]), np.zeros((3, 3)), solver)
    assert list(chosen) == [1]


@given(st.integers(0, 1000))
def test_learner_selection_minimises_equation_3_as_printed(seed):
    rng = np.random.default_rng(seed)
    m, fitness, mu = rng.random((15, 5)), rng.random(5) * 3, np.triu(rng.random((5, 5)), 1)
    alpha = 0.5 * (1 - m).max()

    def objective(chosen):
        representation = sum(min(1 - m[i, k] for k in chosen) for i in range(len(m)))
        cooperation = sum(mu[pair] for pair in combinations(chosen, 2))
        return representation + alpha * fitness[chosen].sum() + alpha * cooperation

    best = min(subsets(range(5), range(1, 6)), key=objective)
    assert select_learners(m, fitness, mu + mu.T, "fast").tolist() == best


@pytest.mark.parametrize("name", FEW_SHOT_SETS)
def test_the_fast_solver_is_no_worse_than_admm_on_real_data(data, name):
    dataset = load(name, data)
    supervision = Supervision(dataset.labels, len(dataset.classes), np.ones(len(dataset.features)))
    method = PaperMethod(Features(list(dataset.features.values())), sampling_ratio=0.1)
    fit = method.fit(supervision)

    comparison, losses = fit.learner_terms()
    problem = learner_problem(comparison.confidences, losses, comparison.divergences)
    relaxed = admm.chosen(admm.relax(problem))
    assert problem.cost(best_subset(problem)) <= problem.cost(relaxed) + 1e-4

    shots, pool = supervision.shots[:20], method.sample(supervision.pool, 200)
    candidates = fit.candidates(np.union1d(shots, pool), pool, shots, shots[:0])
    assert shot_cost(candidates, 10, "fast") <= shot_cost(candidates, 10, "admm") + 1e-4
