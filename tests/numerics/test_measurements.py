import numpy as np
import pytest

from anyshot.methods.fewshot.duplicates import near_duplicates
from anyshot.numerics.features import Features
from anyshot.numerics.measurements import are_measurements
from benchmarks.fewshot.bench_measurements import TASKS, accuracies


def normal(rows, columns):
    return np.random.default_rng(0).normal(size=(rows, columns))


def vectors(raw):
    return Features([raw], given=[0]).matrix


@pytest.mark.parametrize("name", TASKS)
def test_measurements_do_as_well_as_a_scaled_logistic_regression(name):
    ours, baseline = np.array([accuracies(*TASKS[name](), shots, 4) for shots in (1, 3, 10)]).T
    assert ours.mean() >= baseline.mean()
    assert (ours > baseline - 0.02).all()


def test_units_and_constant_columns_do_not_matter():
    raw = normal(50, 3)
    other = np.c_[raw * [1e-9, 1, 1e9] + [0, 1e12, 0], np.full(50, 0.1)]
    np.testing.assert_allclose(
        vectors(other) @ vectors(other).T, vectors(raw) @ vectors(raw).T, atol=1e-3
    )


def test_similarity_falls_with_distance_and_an_outlier_stays_at_its_end():
    transform = Features([np.linspace(-1, 1, 50)[:, None]], given=[0]).transforms[0]
    line = transform(np.array([[0], [0.2], [0.5], [1], [2], [1e30]]))
    assert (np.diff(line @ line[0]) < 0).all()
    assert (np.diff(line @ line[-1]) > 0).all()


def test_wide_features_are_measurements_only_in_mixed_units():
    wide = normal(200, 100)
    assert are_measurements(wide[:, :32])
    assert are_measurements(wide * np.r_[np.ones(99), 1e4])
    components, dead_units = np.geomspace(1e4, 1, 100), np.tile([1, 1, 1, 1e-5], 25)
    assert not any(are_measurements(wide * scales) for scales in (1, components, dead_units))


def test_no_embedding_of_the_benchmarks_is_taken_for_measurements(data):
    for file in data.glob("*.npz"):
        arrays = np.load(file)
        learners = [name for name in arrays if name.startswith("features/")]
        assert [name for name in learners if are_measurements(arrays[name])] == []


def test_close_measurements_are_no_near_duplicates():
    raw = normal(3000, 8)
    raw[7] = raw[3]
    first = near_duplicates(Features([raw], given=[0]))
    assert np.flatnonzero(first != np.arange(3000)).tolist() == [7]
