import sqlite3

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import anyshot
from anyshot import AnyshotError, AnyshotWarning
from tests.generated import blobs, image, photos


@pytest.fixture(params=["auto", "paper"])
def project(request, tmp_path):
    return anyshot.create(blobs(tmp_path / "s.npz"), tmp_path / "p", method=request.param)


def test_every_sample_gets_a_row_and_shots_keep_their_labels(project):
    project.label({"3": "b"})
    table = project.predictions(probabilities=True)
    assert table["id"].to_list() == [str(row) for row in range(60)]
    assert table.filter(labelled_by="person")["label"].to_list() == ["a", "b", "c", "b"]
    shares = table.select("p_a", "p_b", "p_c").to_numpy()
    assert np.allclose(shares.sum(axis=1), 1, atol=1e-3)
    assert all(row[f"p_{row['label']}"] == row["probability"] for row in table.rows(named=True))
    assert np.array_equal(table["probability"], shares.max(axis=1))
    ordered = np.sort(shares, axis=1)
    assert np.allclose(table["confidence"], ordered[:, -1] - ordered[:, -2], atol=2e-4)


def test_an_edit_counts_the_predictions_it_changed(project):
    before = project.predictions()
    outcome = project.label({"3": "d", "6": "d"})
    after = project.predictions()
    differ = (before["label"] != after["label"]) & (after["labelled_by"] == "model")
    assert outcome.effect.changed == differ.sum() > 0
    assert project.history()[-1].effect == outcome.effect
    assert outcome.effect.accuracy == pytest.approx(project.evaluate().accuracy)


def test_undo_and_redo_survive_a_restart(project):
    before = project.predictions()
    project.label({"3": "d"})
    after = project.predictions()
    anyshot.open(project.path).undo()
    assert_frame_equal(project.predictions(), before)
    anyshot.open(project.path).redo()
    assert_frame_equal(anyshot.open(project.path).predictions(), after)


def test_an_outcome_counts_only_the_labels_that_changed(project):
    outcome = project.label({"0": "a", "1": "b", "5": "c"})
    assert repr(outcome).startswith("Labelled sample 5 as c;")


def test_a_bad_label_changes_nothing(project):
    with pytest.raises(AnyshotError, match='no sample has the id "600"'):
        project.label({"4": "b", "600": "a"})
    assert project.info().shots == 3
    with pytest.raises(AnyshotError, match="nothing to undo"):
        project.undo()


def test_suggestions_leave_out_shots_skipped_samples_and_junk(project):
    first = project.suggest(4)["id"].to_list()
    project.skip(first[:2])
    project.set_aside(first[2:])
    rest = project.suggest(100)["id"].to_list()
    assert sorted(rest) == sorted({str(row) for row in range(3, 60)} - set(first))
    assert project.predictions().filter(pl.col("id").is_in(first[2:]))["label"].is_null().all()


def test_ground_truth_does_not_reach_the_model(project, tmp_path):
    wrong = {str(row): "c" for row in range(60)}
    method = project.info().method
    misled = anyshot.create(tmp_path / "s.npz", tmp_path / "q", truth=wrong, method=method)
    assert_frame_equal(misled.predictions(), project.predictions())
    assert_frame_equal(misled.suggest(5), project.suggest(5))


def test_evaluation_matches_a_direct_count(project):
    project.unlabel(["2"])
    table = project.predictions().with_columns(truth=pl.Series(["a", "b", "c"] * 20))
    right = (
        table.filter(labelled_by="model")
        .group_by("truth")
        .agg(right=(pl.col("label") == pl.col("truth")).mean())
    )
    expected = dict(right.iter_rows())
    result = project.evaluate()
    assert result.samples == 58 == sum(pair.samples for pair in result.confusions)
    assert {score.name: score.accuracy for score in result.classes} == pytest.approx(expected)
    assert result.seen == pytest.approx((expected["a"] + expected["b"]) / 2)
    assert result.unseen == result.harmonic == 0


def test_among_limits_the_candidates(project):
    with pytest.warns(AnyshotWarning, match='"z"'):
        table = project.predictions(among=["A", "c", "z"]).filter(labelled_by="model")
    assert set(table["label"]) == {"a", "c"}


def test_renamed_and_merged_classes_still_match_the_truth(project):
    accuracy = project.evaluate().accuracy
    project.rename_class("a", "ant")
    assert project.evaluate().accuracy == accuracy
    project.merge_classes("b", "c")
    assert project.classes == ["ant", "c"]
    assert project.evaluate().accuracy > 0.8
    project.assign(["3"], "a")
    assert project.classes == ["ant", "c"]


def test_an_exported_classifier_gives_the_projects_answers(project, tmp_path):
    new = blobs(tmp_path / "new.npz", seed=1)
    expected = project.predict(new)
    assert (expected["label"] == pl.Series(["a", "b", "c"] * 20)).mean() > 0.8
    project.export(tmp_path / "classifier")
    project.path.rename(tmp_path / "gone")
    (tmp_path / "s.npz").unlink()
    assert_frame_equal(anyshot.load_classifier(tmp_path / "classifier").predict(new), expected)


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_without_the_pool_a_prediction_depends_on_the_shots_alone(method, tmp_path):
    whole = dict(np.load(blobs(tmp_path / "s.npz", shots=3)))
    part = {key: array if key == "classes" else array[:20] for key, array in whole.items()}
    tables = [
        anyshot.create(data, tmp_path / name, pool=False, method=method).predictions().head(20)
        for name, data in (("whole", whole), ("part", part))
    ]
    assert_frame_equal(*tables, abs_tol=2e-3)


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_a_project_can_start_with_no_labels_and_no_classes(method, tmp_path):
    project = anyshot.create(
        blobs(tmp_path / "s.npz"), tmp_path / "p", labels="none", method=method
    )
    assert project.classes == []
    assert project.predictions()["label"].is_null().all()
    first = project.suggest(3)["id"]
    assert {int(sample) % 3 for sample in first} == {0, 1, 2}
    project.label({first[0]: "only"})
    assert set(project.predictions()["label"]) == {"only"}


def test_class_folders_teach_and_copies_are_suggested_once(tmp_path):
    source = photos(tmp_path / "photos")
    (source / "copy.png").write_bytes((source / "red0.png").read_bytes())
    (source / "of shot.png").write_bytes((source / "red" / "shot.png").read_bytes())
    (source / "broken.png").write_bytes(b"")
    project = anyshot.create(source, tmp_path / "p", encoder="hog")
    assert [sample.id for sample in project.info().skipped] == ["broken.png"]
    suggested = set(project.suggest(50)["id"])
    assert len(suggested & {"copy.png", "red0.png"}) == 1
    assert "of shot.png" not in suggested
    project.label({"of shot.png": "blue"})
    assert any("different labels" in note for note in project.info().notes)


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_near_duplicates_of_shots_are_suggested_when_nothing_else_is_left(method, tmp_path):
    rng = np.random.default_rng(0)
    bursts = np.tile(rng.standard_normal((31, 32)), (2, 1)) + 1e-3 * rng.standard_normal((62, 32))
    labels = {row: "ab"[row % 2] for row in range(30)}
    project = anyshot.create(bursts, tmp_path / "p", labels=labels, method=method)
    assert len(project.doubts.duplicates()) == 62
    suggested = project.suggest(5)["id"]
    assert suggested[0] == "30"
    assert suggested.n_unique() == 5


def test_samples_from_a_list_bring_no_note_about_columns(tmp_path):
    images = [np.full((8, 8, 3), shade, dtype=np.uint8) for shade in (0, 100, 200)]
    assert anyshot.create(images, tmp_path / "p", encoder="colour").info().notes == ()


def test_the_learners_votes_follow_samples_that_are_set_aside(tmp_path):
    project = anyshot.create(blobs(tmp_path / "s.npz", per_class=60), tmp_path / "p")
    project.learners.matrix()
    project.set_aside([row for row in range(3, 180) if row % 3])
    assert project.learners.matrix().tally == anyshot.open(project.path).learners.matrix().tally


def test_new_images_are_predicted_and_unreadable_ones_reported(tmp_path):
    project = anyshot.create(photos(tmp_path / "photos"), tmp_path / "p", encoder="colour")
    image(tmp_path / "new" / "x.png", "green", 999)
    (tmp_path / "new" / "y.png").write_bytes(b"")
    with pytest.warns(AnyshotWarning, match="y.png"):
        table = project.predict(tmp_path / "new")
    assert table.select("id", "label").rows() == [("x.png", "green")]


def test_a_function_encodes_and_its_project_reopens_without_it(tmp_path):
    def lengths(texts):
        return np.array([[text.count("a"), text.count("b")] for text in texts], dtype=float)

    texts = ["aaa", "bbb", "aab a", "bb ab"]
    anyshot.create(texts, tmp_path / "p", labels={0: "A", 1: "B"}, encoder=lengths)
    assert anyshot.open(tmp_path / "p").predictions()["label"].to_list() == ["A", "B", "A", "B"]
    assert anyshot.open(tmp_path / "p", encoder=lengths).predict(["b bb"])["label"][0] == "B"
    anyshot.open(tmp_path / "p").export(tmp_path / "classifier")
    assert (
        anyshot.load_classifier(tmp_path / "classifier", encoder=lengths).predict(["aa"])["label"][
            0
        ]
        == "A"
    )


def test_the_sources_columns_are_kept_without_shadowing_ours(tmp_path):
    frame = pl.DataFrame(
        {
            "text": ["red fox", "blue jay", "red hen"],
            "label": ["r", "b", None],
            "Confidence": [7, 8, 9],
        }
    )
    table = anyshot.create(frame, tmp_path / "p", encoder="tfidf").predictions()
    assert table["label"].to_list() == ["r", "b", "r"]
    assert table["source_Confidence"].cast(int).to_list() == [7, 8, 9]
    assert table["text"].equals(frame["text"])
    assert anyshot.open(tmp_path / "p").doubts.strangers()["text"].to_list() == ["red hen"]


def test_create_replaces_nothing_and_a_failure_leaves_nothing(tmp_path):
    source = blobs(tmp_path / "s.npz")
    with pytest.raises(AnyshotError):
        anyshot.create(source, tmp_path / "p", labels={"nobody": "a"})
    assert list(tmp_path.iterdir()) == [source]
    anyshot.create(source, tmp_path / "p").label({"5": "c"})
    with pytest.raises(AnyshotError, match="already exists"):
        anyshot.create(source, tmp_path / "p")
    assert anyshot.open(tmp_path / "p").info().shots == 4


def test_a_newer_format_is_refused(project):
    with sqlite3.connect(project.path / "project.sqlite") as sql:
        sql.execute("PRAGMA user_version = 99")
    with pytest.raises(AnyshotError, match=r"format 99.*Upgrade"):
        anyshot.open(project.path)


def test_corrected_predictions_teach_though_the_source_has_a_label_column_of_its_own(tmp_path):
    source = pl.DataFrame({"vector": np.eye(8), "team": ["a", "b", *[None] * 6]})
    project = anyshot.create(source, tmp_path / "p", label_column="team")
    table = project.predictions()
    table[0, "label"], table[5, "label"] = "b", "c"
    with pytest.warns(AnyshotWarning, match="that the model gave"):
        project.label(table)
    shots = project.predictions().filter(labelled_by="person").select("id", "label")
    assert shots.rows() == [("0", "b"), ("1", "b"), ("5", "c")]


@pytest.mark.parametrize("dropped", [[], ["ward"]])
def test_new_samples_may_have_the_label_column_or_not(tmp_path, dropped):
    x, y = np.repeat([[0.5, 4.5], [4.5, 0.5]], 4, axis=1) + np.arange(8) / 100
    source = pl.DataFrame({"x": x, "y": y, "ward": [1, None, None, None, 2, None, None, None]})
    project = anyshot.create(source, tmp_path / "p", label_column="ward")
    assert project.predict(source.drop(dropped))["label"].to_list() == ["1"] * 4 + ["2"] * 4


def test_new_tables_are_read_by_the_names_of_the_projects_columns(tmp_path):
    frame = pl.DataFrame({"u": [9.5, 0.1, 8.5, 0.2], "v": [0.1, 9.5, 0.3, 8.5]})
    project = anyshot.create(frame, tmp_path / "p", labels={0: "wide", 1: "tall"})
    new = pl.DataFrame({"V": [0.2], "age": [70.5], "U": [9.1]})
    assert project.predict(new)["label"].to_list() == ["wide"]
    with pytest.raises(AnyshotError, match='"u"'):
        project.predict(new.drop("U"))

    texts = pl.DataFrame({"gist": ["a red fox", "a blue jay", "a red hen"]})
    project = anyshot.create(texts, tmp_path / "q", labels={0: "r", 1: "b"}, encoder="tfidf")
    new = pl.DataFrame({"gist": ["red fox"], "remark": ["a blue jay is the longer text"]})
    assert project.predict(new)["label"].to_list() == ["r"]


def test_no_answer_reaches_the_model_as_a_class_name_or_a_feature(tmp_path):
    columns = {"u": [9.5, 0.1, 5.5], "label": [0, 1, 2], "team": ["x", "y", None]}
    frame = pl.DataFrame(columns | {"truth": ["x", "y", "secret"]})
    project = anyshot.create(frame, tmp_path / "p", label_column="team")
    assert project.classes == ["x", "y"]
    assert project.workspace.loader.source.chosen.numbers == ("u",)
