import numpy as np

import anyshot
from tests.generated import blobs


def test_the_hint_follows_the_evidence_and_never_says_to_stop(tmp_path):
    project = anyshot.create(blobs(tmp_path / "s.npz", per_class=60), tmp_path / "p")
    truth = {str(row): "abc"[row % 3] for row in range(180)}
    assert project.info().unchecked
    assert "test the predictions" in project.info().next_step.text

    project.label({row: name for row, name in list(truth.items())[:60] if name != "c"})
    assert not project.info().unchecked
    assert project.info().next_step.text.startswith('"c" has 1 shot, too few')

    project.label(dict(list(truth.items())[:60]))
    assert project.info().next_step.action == "audit"


def test_a_rare_class_that_is_mostly_missed_is_named(tmp_path):
    rng = np.random.default_rng(0)
    truth = (np.arange(600) % 8 == 0).astype(int)
    features = rng.normal(size=(600, 48)) + 0.2 * truth[:, None]
    labels = np.where(np.arange(600) < 120, truth, -1)
    arrays = {"features/x": features, "labels": labels, "truth": truth}
    np.savez(tmp_path / "s.npz", classes=["good", "crack"], **arrays)
    project = anyshot.create(tmp_path / "s.npz", tmp_path / "p")
    found = project.predictions()["label"].to_numpy()[120:][truth[120:] == 1] == "crack"
    assert found.mean() < 0.6
    assert project.info().next_step.text.startswith('Much of "crack" may still be missed')
