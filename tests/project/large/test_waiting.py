"""Which samples are encoded, and that the choice lasts."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import anyshot
from anyshot.errors import AnyshotWarning, CancelledError
from anyshot.progress import silent
from anyshot.project.growth import grow_in_steps
from anyshot.project.samples import waiting
from tests.project.large.points import (
    AT_FIRST,
    N,
    calls,
    encoded,
    make,
    reopen,
    table,
    true_labels,
    waiting_ids,
)


def test_only_a_random_part_and_the_shots_are_encoded(project):
    assert calls == {"cheap": AT_FIRST + 30, "dear": AT_FIRST + 30}
    rows = np.array([*map(int, encoded(project))])
    assert set(range(30)) <= set(rows)
    assert np.bincount(rows[rows >= 30] // (N // 4)).min() > 0.7 * AT_FIRST / 4
    info = project.info()
    assert (info.samples, info.encoded) == (N, AT_FIRST + 30)
    assert "530 of 2,000 samples are encoded" in info.notes[0]
    assert calls["cheap"] == AT_FIRST + 30


def test_the_part_depends_on_the_seed_and_not_on_the_order(project, tmp_path):
    backwards = make(tmp_path / "backwards", table(range(N)[::-1]))
    assert encoded(backwards) == encoded(project)
    assert encoded(make(tmp_path / "other", seed=1)) != encoded(project)


def test_nothing_waits_in_a_small_project_or_when_asked_for_all(tmp_path):
    assert len(encoded(make(tmp_path / "small", table(range(1_000))))) == 1_000
    assert len(encoded(make(tmp_path / "full", full=True))) == N
    copies = pl.DataFrame({"text": [f"point {row % 900}" for row in range(N)]})
    assert len(encoded(make(tmp_path / "copies", copies))) == N


def test_a_label_brings_its_sample_in_and_undo_takes_it_out(project):
    before, sample = project.predictions(probabilities=True), waiting_ids(project)[0]
    assert project.label({sample: "ash"}).effect.shots == 31
    assert sample in encoded(project)
    row = project.predictions().row(by_predicate=pl.col("id") == sample, named=True)
    assert (row["label"], row["labelled_by"]) == ("ash", "person")
    project.undo()
    assert sample not in encoded(project)
    assert_frame_equal(project.predictions(probabilities=True), before)


def test_an_edit_that_brings_samples_in_still_counts_what_it_changed(project):
    birches = [
        sample for sample, name in true_labels(waiting_ids(project)).items() if name == "birch"
    ]
    assert project.assign(birches[:100], "ash").effect.changed > 50


def test_the_next_day_gives_the_same_whatever_the_cache_holds(project, tmp_path, monkeypatch):
    project.label(true_labels(waiting_ids(project)[:5]))
    before = project.predictions(probabilities=True)
    project.suggest(700)
    assert_frame_equal(reopen(project).predictions(probabilities=True), before)
    monkeypatch.setenv("ANYSHOT_CACHE", str(tmp_path / "empty"))
    calls.clear()
    again = reopen(project)
    assert not calls
    assert_frame_equal(again.predictions(probabilities=True), before)


def test_encoding_all_gives_what_a_fully_encoded_project_does(project, tmp_path):
    whole = make(tmp_path / "full", full=True).predictions(probabilities=True)
    history = project.history()
    assert_frame_equal(project.predictions(probabilities=True, full=True), whole)
    assert project.history() == history
    assert reopen(project).info().encoded == N


def test_a_cancelled_encoding_leaves_the_project_as_it_was(project):
    def cancel(stage, done, total):
        if stage == "Encoding with dear" and done > 1_000:
            raise CancelledError

    project.workspace.runtime.progress = cancel
    with pytest.raises(CancelledError):
        project.encode()
    project.workspace.runtime.progress = silent
    assert project.info().encoded == AT_FIRST + 30
    project.encode()
    assert calls == {"cheap": N, "dear": N}


def test_named_samples_can_be_encoded_for_good(project):
    first, second = waiting_ids(project)[:2]
    assert [each.id for each in project.shots.recommend(1, [first]).add] == [first]
    assert first not in encoded(project)
    project.encode([first, second])
    assert {first, second} <= encoded(reopen(project))


def test_a_large_batch_waits_and_the_earlier_samples_stay(tmp_path):
    project = make(tmp_path, table(range(800)))
    project.add(table(range(800, 800 + N)))
    part = encoded(project)
    assert len(part) == 800 + AT_FIRST
    assert {*map(str, range(800))} <= part
    assert project.predictions()["label"].count() == 800 + N
    project.undo()
    assert project.info().samples == 800
    project.redo()
    assert encoded(project) == part
    project.add(table(range(3_000, 3_100)))
    assert len(encoded(project)) == len(part) + 100


def test_a_batch_with_labels_comes_back_with_the_same_part(tmp_path):
    project = make(tmp_path, table(range(800)))
    project.add(table(range(800, 800 + N)), labels=true_labels(range(800, 810)))
    part = encoded(project)
    project.undo()
    project.redo()
    assert encoded(project) == part


def test_a_conflict_keeps_its_sample_in_until_it_is_settled(project):
    sample = waiting_ids(project)[0]
    project.assign(sample, "ash", by="ann")
    project.set_aside(sample, by="bo")
    assert [conflict.id for conflict in project.conflicts.open()] == [sample]
    project.conflicts.settle(side="bo")
    assert sample not in encoded(project)


def test_the_part_is_filled_up_when_it_leaves_the_source(tmp_path):
    table(range(N)).write_csv(source := tmp_path / "points.csv")
    project = make(tmp_path, source)
    table([*range(30), *map(int, waiting_ids(project))]).write_csv(source)
    assert len(encoded(reopen(project))) == pytest.approx(AT_FIRST + 30, abs=2)


def test_a_project_that_an_earlier_release_encoded_stays_so(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(waiting.Waiting, "hold_back", lambda _: None)
        project = make(tmp_path)
    assert len(encoded(reopen(project))) == N


def test_an_added_encoder_reads_only_the_encoded_part(project):
    def third(texts):
        calls["third"] += len(texts)
        return np.array([[len(text), 1] for text in texts])

    project.learners.add_encoder(third)
    assert calls["third"] == AT_FIRST + 30


def test_model_free_encoders_and_functions_leave_nothing_waiting(tmp_path, monkeypatch):
    monkeypatch.undo()
    monkeypatch.setattr(waiting, "LARGE", 100)
    monkeypatch.setattr(waiting, "AT_FIRST", 50)
    assert make(tmp_path / "functions", table(range(300))).info().encoded == 300
    free = anyshot.create(table(range(300)), tmp_path / "free", encoder="tfidf")
    assert free.info().encoded == 300


@pytest.mark.parametrize("view", ["duplicates", "strangers"])
def test_what_reads_every_samples_features_encodes_them(project, tmp_path, view):
    with pytest.warns(AnyshotWarning, match="the 1,470 that wait are now encoded"):
        found = getattr(project.doubts, view)()
    assert_frame_equal(found, getattr(make(tmp_path / "full", full=True).doubts, view)())


def test_figures_of_the_encoded_part_say_what_they_leave_out(project):
    for view in (project.learners.table, project.shots.by_coverage):
        with pytest.warns(AnyshotWarning, match="leaves out 1,470 waiting samples"):
            view()
    assert repr(project.label(true_labels([40]))).endswith("changed among the encoded samples.")


def test_the_page_grows_the_part_in_steps(project, monkeypatch):
    monkeypatch.setattr(waiting, "GROWTH", 1.5)
    sizes, bring_in = [], project.workspace.bring_in
    monkeypatch.setattr(
        project.workspace, "bring_in", lambda c: (bring_in(c), sizes.append(len(encoded(project))))
    )
    grow_in_steps(project.workspace)
    assert sizes == [795, N]
    assert calls == {"cheap": N, "dear": N}
