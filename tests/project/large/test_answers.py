"""Answers about the whole pool cover the samples that wait."""

import numpy as np
import polars as pl
import pytest

from anyshot.errors import AnyshotWarning
from tests.project.large.points import (
    AT_FIRST,
    CLASSES,
    CLEAR,
    TRUTH,
    N,
    calls,
    encoded,
    make,
    reopen,
    table,
    true_labels,
    waiting_ids,
)


def test_the_cascade_predicts_the_waiting_samples(project):
    rest = waiting_ids(project)
    found = project.predictions(probabilities=True)
    assert found["id"].to_list() == [*map(str, range(N))]
    assert calls["cheap"] == N
    assert calls["dear"] < 0.5 * N
    as_new = project.predict(table([*map(int, rest)]), probabilities=True)
    columns = ["id", "label", "confidence", "p_ash"]
    assert found.filter(pl.col("id").is_in(rest))[columns].equals(as_new[columns])
    scores = project.evaluate(true_labels(range(N)))
    assert scores.samples == N - 30
    assert scores.accuracy > 0.95


def test_candidates_limit_the_waiting_samples_too(project):
    found = project.predictions(among=["ash", "birch"]).filter(labelled_by="model")
    assert set(found["label"]) == {"ash", "birch"}


def test_nothing_is_encoded_for_a_project_that_knows_no_class(tmp_path):
    found = make(tmp_path, labels="none").predictions()
    assert (len(found), found["label"].count(), calls["cheap"]) == (N, 0, AT_FIRST)


def test_junk_needs_no_features(project):
    sample = waiting_ids(project)[0]
    project.set_aside(sample)
    assert sample not in encoded(project)
    row = project.predictions().row(int(sample), named=True)
    assert (row["label"], row["labelled_by"]) == (None, "person")


def test_several_labels_a_sample(tmp_path):
    labels = {sample: [name] for sample, name in true_labels(range(60)).items()}
    project = make(tmp_path, labels=labels, multilabel=True)
    sample = waiting_ids(project)[0]
    project.label({sample: ["ash", "birch"]})
    found = project.predictions()["label"].to_list()
    assert found[int(sample)] == ["ash", "birch"]
    assert (
        np.mean([each == [CLASSES[true]] for each, true in zip(found, TRUTH, strict=False)]) > 0.85
    )
    assert len(project.suggest(5)) == len(project.of_class("ash").suggest(5)) == 5
    assert project.of_class("ash").info().encoded == len(encoded(project))
    assert project.of_class("ash").assign(waiting_ids(project)[0], "ash").added == 1


def test_added_features_reach_the_waiting_samples(project):
    project.learners.add_features(CLEAR[:N])
    project.learners.add_features(np.random.default_rng(0).normal(size=(N, 5)))
    project.learners.use("features")
    assert project.evaluate(true_labels(range(N))).accuracy > 0.95
    assert calls["dear"] == AT_FIRST + 30


@pytest.mark.filterwarnings("ignore:Skipped")
def test_an_unreadable_sample_keeps_its_row(tmp_path):
    project = make(tmp_path, table(range(N), broken=range(100, 120)))
    with pytest.warns(AnyshotWarning, match="NaN"):
        before = project.predictions()
    project.encode()
    for found in (before, project.predictions()):
        assert found["label"].is_null().arg_true().to_list() == [*range(100, 120)]


def test_a_search_covers_every_sample_and_encodes_only_when_it_must(project):
    found = project.samples.find(text="point 19")["id"].to_list()
    assert found == [str(row) for row in range(N) if str(row).startswith("19")]
    assert calls["cheap"] == AT_FIRST + 30
    predicted = project.predictions()
    assert project.samples.find(classes=["ash"])["id"].equals(predicted.filter(label="ash")["id"])


def test_any_sample_can_be_looked_at(project):
    sample, part = waiting_ids(project)[0], encoded(project)
    (found,) = project.samples.get(sample)
    assert found.predicted == (project.predictions()["label"][int(sample)],)
    evidence = project.samples.evidence(sample)
    assert evidence.sample.id == sample
    assert evidence.nearest_shots[0].sample.label == CLASSES[TRUTH[int(sample)]]
    project.select([sample])
    assert project.selection == [sample]
    assert encoded(project) == part


def test_an_export_of_the_samples_has_them_all(project, tmp_path):
    project.export(tmp_path / "tasks", "label-studio")
    (written,) = (tmp_path / "tasks").glob("*.csv")
    assert pl.read_csv(written)["label"].count() == N


def test_similar_samples_are_found_among_the_waiting(project, tmp_path):
    yew = next(sample for sample in waiting_ids(project) if TRUTH[int(sample)] == 3)
    found = project.samples.similar(yew, 20)["id"]
    assert calls["dear"] <= AT_FIRST + 30 + 41
    best = make(tmp_path / "full", full=True).samples.similar(yew, 20)["id"]
    assert len({*found} & {*best}) >= 18


def test_a_weight_is_chosen_for_samples_that_wait(project):
    samples = waiting_ids(project)[:40]
    assert project.learners.raise_weight("dear", samples).selected == 40


def test_a_weight_is_chosen_within_one_class_for_samples_that_wait(tmp_path):
    labels = {sample: [name] for sample, name in true_labels(range(60)).items()}
    project = make(tmp_path, labels=labels, multilabel=True, method="paper")
    samples, birch = waiting_ids(project)[:300], project.of_class("birch")
    project.learners.set_weight("dear", 0.01)
    found = birch.learners.raise_weight("dear", samples)
    project.encode(samples)
    after = [each.predicted for each in birch.samples.get(samples)]
    project.undo()
    before = [each.predicted for each in birch.samples.get(samples)]
    assert found.selected_changed == sum(map(tuple.__ne__, before, after)) > 0


def test_the_report_is_of_every_sample(tmp_path):
    project = make(tmp_path, truth=true_labels(range(N)))
    project.report(tmp_path / "report.html")
    text = " ".join((tmp_path / "report.html").read_text().split())
    assert "gives 2,000 samples: 30 shots, and a pool of 1,970" in text
    assert f"<b>{project.evaluate().accuracy:.1%}</b> of 1,970 predictions" in text
    assert "Every encoder has read 530 of the samples" in text


@pytest.mark.filterwarnings("ignore:Skipped")
def test_an_unreadable_sample_is_not_taken_to_have_no_class(tmp_path):
    labels = {sample: [name] for sample, name in true_labels(range(60)).items()}
    project = make(tmp_path, table(range(N), range(100, 120)), labels=labels, multilabel=True)
    unknown = project.workspace.whole().predicted(np.arange(N)).is_null()
    assert unknown.arg_true().to_list() == [*range(100, 120)]


TRAITS = pl.DataFrame(
    {"class": CLASSES, "a": [1, 0, 0, 1], "b": [0, 1, 0, 1], "c": [0, 0, 1, 0], "d": [1, 1, 0, 0]}
)


@pytest.mark.parametrize("choices", [{"method": "paper"}, {"pool": False}, {"attributes": TRAITS}])
def test_every_kind_of_model_predicts_and_suggests(tmp_path, choices):
    project = make(tmp_path, truth=true_labels(range(N)), **choices)
    project.label(true_labels([*project.suggest(5)["id"], waiting_ids(project)[0]]))
    assert project.predictions()["label"].count() == N
    assert project.evaluate().accuracy > 0.93
    if "attributes" in choices:
        assert project.attributes.explain(waiting_ids(project)[0]).gap >= 0


def test_no_prediction_is_stale_after_another_process_edits(project):
    before, other = project.predictions()["label"], reopen(project)
    other.merge_classes("birch", "ash")
    other.label({waiting_ids(other)[0]: "cedar"})
    assert project.predictions(probabilities=True).equals(other.predictions(probabilities=True))
    assert project.predictions()["label"].filter(before == "birch").eq("ash").mean() > 0.97
    other.encode()
    assert project.info().encoded == N


def test_a_corrected_table_brings_in_only_what_was_corrected(project, tmp_path):
    sample, part = waiting_ids(project)[0], encoded(project)
    corrected = pl.when(id=sample).then(pl.lit("oak")).otherwise("label").alias("label")
    project.predictions().with_columns(corrected).write_csv(tmp_path / "corrected.csv")
    assert project.label(tmp_path / "corrected.csv").added == 1
    assert encoded(project) - part == {sample}


def test_a_changed_source_is_predicted_afresh(tmp_path):
    table(range(N)).write_csv(source := tmp_path / "points.csv")
    project = make(tmp_path, source)
    project.predictions()
    rows = [*range(N + 100)][::-1]
    table(rows).write_csv(source)
    found = reopen(project).predictions()
    assert (found["label"].to_numpy() == CLASSES[TRUTH[rows]]).mean() > 0.95
    assert project.predictions().equals(found)
