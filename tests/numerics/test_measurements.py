import numpy as np
import polars as pl
import pytest
from sklearn import datasets

import anyshot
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
    raw = normal(50, 3) * [1, 10, 100]
    other = np.c_[raw * [1e-9, 1, 1e9] + [0, 1e12, 0], np.full(50, 0.1)]
    np.testing.assert_allclose(
        vectors(other) @ vectors(other).T, vectors(raw) @ vectors(raw).T, atol=1e-3
    )


def test_a_narrow_embedding_is_not_lost_among_its_quiet_columns():
    classes = np.arange(180) % 3
    assert accuracies(4 * np.eye(3, 16)[classes] + normal(180, 16), classes, 1, 8)[0] > 0.93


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


@pytest.mark.parametrize("pool", [True, False])
def test_a_project_from_a_table_and_its_export(pool, tmp_path):
    """By direction alone, about 73% of these are right."""
    X, y = datasets.load_wine(return_X_y=True)
    shots, table = np.arange(0, len(y), 10), pl.DataFrame(X, [f"{c}_mg" for c in "abcdefghijklm"])
    labels = {str(row): str(y[row]) for row in shots}
    project = anyshot.create(table, tmp_path / "p", labels=labels, pool=pool)
    project.export(tmp_path / "c")
    answers = anyshot.load_classifier(tmp_path / "c").predict(table)
    assert (answers["label"].cast(int).to_numpy() == y).mean() > 0.9
    own, exported = (np.delete(t["probability"], shots) for t in (project.predictions(), answers))
    np.testing.assert_allclose(exported, own, atol=1e-3)
