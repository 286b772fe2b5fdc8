"""Suspect shots, samples of no class and near-duplicates, where the answer is planted."""

import numpy as np
import pytest

from anyshot.methods.contracts import Prior, Supervision
from anyshot.methods.fewshot.auto import AutoMethod
from anyshot.methods.fewshot.diagnostics import strangers, suspect_shots
from anyshot.methods.fewshot.duplicates import near_duplicates
from anyshot.numerics.features import Features

RNG = np.random.default_rng(0)
TRUTH = np.arange(400) % 8
ARRAYS = [RNG.normal(size=(8, 32))[TRUTH] + 0.7 * RNG.normal(size=(400, 32)) for _ in range(2)]


def first(n, truth=TRUTH):
    return np.where(np.arange(len(truth)) < n, truth, -1)


def fit(labels, arrays=ARRAYS, junk=None, priors=()):
    supervision = Supervision(labels, 8, np.ones(2 + len(priors)), priors, junk)
    return AutoMethod(Features(arrays)).fit(supervision)


def test_flipped_shots_come_first_with_their_true_class():
    labels, flipped = first(40), [3, 12, 21]
    assert suspect_shots(fit(labels)).flagged == 0
    labels[flipped] = 0
    suspects = suspect_shots(fit(labels))
    assert sorted(suspects.rows) == list(range(40))
    assert sorted(suspects.rows[: suspects.flagged]) == flipped
    np.testing.assert_array_equal(suspects.likely[:3], TRUTH[suspects.rows[:3]])


def test_near_duplicates_do_not_vouch_for_each_other():
    source = np.append([3] * 5, np.arange(400))
    arrays = [array[source] + 0.01 * RNG.normal(size=(405, 32)) for array in ARRAYS]
    labels = first(45, TRUTH[source])
    labels[source == 3] = 0
    suspects = suspect_shots(fit(labels, arrays))
    assert source[suspects.rows[: suspects.flagged]].tolist() == [3] * 6


@pytest.mark.parametrize("n_shots", [0, 1, 8])
def test_the_only_shot_of_a_class_is_not_suspected(n_shots):
    np.testing.assert_array_equal(suspect_shots(fit(first(n_shots))).suspicion, np.zeros(n_shots))


def test_withheld_classes_are_flagged_and_grouped():
    junk = np.arange(400) == 6
    found = strangers(fit(np.where(TRUTH < 6, first(24), -1), junk=junk))
    assert found.scores[TRUTH >= 6].min() > found.scores[TRUTH < 6].max()
    assert sorted(found.rows) == np.flatnonzero((TRUTH >= 6) & ~junk).tolist()
    assert [TRUTH[group].tolist() for group in found.groups] == [[7] * 50, [6] * 49]


def test_a_class_known_by_name_is_no_stranger():
    names = Prior(np.eye(8)[TRUTH] + 0.1 * RNG.normal(size=(400, 8)))
    assert len(strangers(fit(np.where(TRUTH < 6, first(24), -1), priors=(names,))).rows) < 5


@pytest.mark.parametrize("n_shots", [0, 24, 400])
def test_nothing_is_strange_without_a_reason(n_shots):
    found = strangers(fit(first(n_shots)))
    assert found.scores.shape == (400,)
    assert not len(found.rows)
    assert not found.groups


def test_a_pool_smaller_than_a_neighbourhood():
    found = strangers(fit(first(2, TRUTH[:4]), [array[:4] for array in ARRAYS]))
    assert found.scores[2:].min() > 0.5


def test_bursts_are_grouped_under_their_first_row():
    source = np.append(np.arange(400), [5] * 12 + [9, 300])
    arrays = [array[source] + 0.05 * RNG.normal(size=(414, 32)) for array in ARRAYS]
    np.testing.assert_array_equal(near_duplicates(Features(arrays)), source)


def test_in_few_dimensions_only_copies_are_near_duplicates():
    source = np.append(np.arange(60), 7)
    np.testing.assert_array_equal(near_duplicates(Features([ARRAYS[0][source, :4]])), source)
