import shutil
from datetime import date

import numpy as np
import polars as pl
import pytest
from PIL import Image

import anyshot
from anyshot import AnyshotError, AnyshotWarning
from tests.project.batches.conftest import day, shots

pytestmark = pytest.mark.filterwarnings("ignore::anyshot.AnyshotWarning")

FIRST = {"0": "refund", "1": "card", "2": "login"}


def test_a_batch_joins_as_one_step_with_its_labels_and_earlier_ids_stay(desk, saved):
    before = desk.predictions()
    table = day("tuesday", labelled=1).with_columns(pl.col("intent").replace("refund", "fraud"))
    file = saved("today.csv", table)
    content = file.read_bytes()
    added = desk.add(file)
    assert (added.samples, added.added, added.new_classes) == (9, 1, ("fraud",))
    assert str(added).startswith('Added 9 samples as the batch "today", with 1 label.')
    after = desk.predictions()
    assert after["id"].to_list() == [*before["id"], *(f"today/{row}" for row in range(9))]
    assert after["body"].to_list() == [*before["body"], *table["body"]]
    assert after["batch"].to_list() == ["monday"] * 12 + ["today"] * 9
    assert shots(desk) == FIRST | {"today/0": "fraud"}
    assert (len(desk.history()), file.read_bytes()) == (2, content)
    found = desk.samples.find(columns=[anyshot.ColumnFilter("batch", among=["today"])], n=50)
    assert sorted(found["id"]) == after["id"][12:].to_list()

    desk.undo()
    assert desk.predictions().equals(before)
    assert "fraud" not in desk.classes
    desk.redo()
    assert anyshot.open(desk.path).predictions().equals(after)


def test_a_daily_file_may_be_overwritten_or_deleted_and_the_project_moved(desk, saved, tmp_path):
    for name in ("tuesday", "wednesday", "thursday"):
        desk.add(saved("today.csv", day(name, 4)))
    desk.label({"today/1": "card"})
    (tmp_path / "today.csv").unlink()
    shutil.rmtree(desk.path / "cache")
    moved = anyshot.open(shutil.move(desk.path, tmp_path / "moved"))
    table = moved.predictions()
    dated = f"today-{date.today()}"
    assert table["batch"].unique(maintain_order=True).to_list() == [
        *("monday", "today", dated, f"{dated}-2")
    ]
    assert table.filter(id="today/1")["body"].item().endswith("tuesday no 1")
    assert shots(moved) == FIRST | {"today/1": "card"}


def test_samples_that_the_project_has_are_not_added_again(desk, saved, tmp_path):
    desk.add(saved("today.csv", day("tuesday")))
    again = [tmp_path / "today.csv", saved("copy.xlsx", day("tuesday").reverse())]
    for file in (*again, tmp_path / "monday.csv"):
        added = desk.add(file)
        assert (added.saved, added.samples) == (False, 0)
    assert str(added) == "Nothing to add: the project has the 12 samples already."
    grown = desk.add(saved("today.csv", day("tuesday", 11, labelled=1)))
    assert (grown.samples, grown.repeated, desk.info().samples) == (2, 9, 23)
    assert shots(desk) == FIRST | {"today/0": "refund"}
    desk.label({"today/0": "card"})
    with pytest.warns(AnyshotWarning, match="Kept the project's own labels of 1 earlier sample"):
        assert not desk.add(tmp_path / "today.csv").saved


def test_the_same_words_on_another_day_are_another_sample(desk):
    texts = day("tuesday")["body"].scatter(4, day("monday")["body"][4])
    assert desk.add(texts.to_list()).samples == 9
    desk.label({"added/4": "card"})
    desk.undo()
    desk.undo()
    # The label of the batch's copy does not pass to the first one, nor the other way round.
    desk.label({"4": "login"})
    desk.add(texts.to_list())
    assert shots(desk) == FIRST | {"4": "login"}
    assert desk.predictions()["body"].null_count() == 0


def test_ids_that_are_free_are_kept_also_when_the_source_gains_them_later(saved, tmp_path):
    first, second = day("a", 6, 3, id=[*"abcdef"]), day("b", 3, id=[*"ghi"])
    project = anyshot.create(saved("all.csv", first), tmp_path / "p", encoder="tfidf")
    project.add(second.rename({"body": "Body ", "id": "ID"}).select("ID", "Body "))
    project.add(day("c", 2, id=[*"az"]), name="late")
    project.label({"h": "card", "i": "login"})
    assert project.predictions()["id"].to_list() == [*"abcdefghi", "late/a", "late/z"]
    saved("all.csv", pl.concat([first, second[:2], day("d", 1, id=["i"])]))
    table = anyshot.open(project.path).predictions()
    assert table["id"].to_list() == [*"abcdef", "all/i", *"ghi", "late/a", "late/z"]
    assert table.filter(labelled_by="person")["id"].to_list() == [*"abchi"]


def test_the_first_source_is_still_followed(desk, saved):
    desk.add(day("tuesday", labelled=2))
    saved("monday.csv", day("monday", 12, labelled=3).reverse())
    project = anyshot.open(desk.path)
    labels = {"9": "login", "10": "card", "11": "refund", "added/0": "refund", "added/1": "card"}
    assert (shots(project), project.info().changes) == (labels, ())
    assert shots(desk) == labels


def test_a_lost_copy_costs_no_label_and_comes_back_with_its_file(desk, saved):
    file = saved("today.csv", day("tuesday"))
    desk.add(file)
    desk.label({"today/4": "card"})
    next((desk.path / "batches").glob("*-0.npy")).write_bytes(b"")
    project = anyshot.open(desk.path)
    assert project.info().samples == 12
    assert any('batch "today" is missing or damaged' in note for note in project.info().notes)
    assert project.add(file).summary == "Restored 9 samples"
    assert shots(project) == FIRST | {"today/4": "card"}


def test_only_the_new_samples_are_encoded_even_with_no_shared_cache(tmp_path, monkeypatch):
    seen = []

    def lengths(texts):
        seen.extend(texts)
        return np.array([[len(text), text.count("e"), 1] for text in texts], dtype=float)

    project = anyshot.create(day("a", labelled=3), tmp_path / "p", encoder=lengths)
    for number, name in enumerate("bc"):
        monkeypatch.setenv("ANYSHOT_CACHE", str(tmp_path / f"cache-{number}"))
        seen.clear()
        project.add(day(name, 4))
        assert sorted(seen) == sorted(day(name, 4)["body"])
    monkeypatch.setenv("ANYSHOT_CACHE", str(tmp_path / "empty"))
    project.undo()
    assert len(seen) == 4
    (learner,) = project.workspace.snapshot().dataset.learners
    assert np.array_equal(learner.raw, lengths(project.predictions()["body"]))


def test_a_fitted_encoder_keeps_its_state(desk):
    before = [np.array(each.raw) for each in desk.workspace.snapshot().dataset.learners]
    desk.add(["Entirely other words, never seen before", "And still more of those"])
    after = desk.workspace.snapshot().dataset.learners
    assert all(np.array_equal(a, b.raw[:12]) for a, b in zip(before, after, strict=True))


@pytest.mark.parametrize(
    ("batch", "message"),
    [
        (np.eye(3), "holds vectors, and the project texts"),
        (day("b").select("intent", subject="body"), 'no column "body", where the project'),
        ("a text", "To add texts, give a list"),
        ([], "no samples"),
    ],
)
def test_a_batch_of_another_kind_changes_nothing(desk, batch, message):
    with pytest.raises(AnyshotError, match=message):
        desk.add(batch)
    assert (len(desk.history()), (desk.path / "batches").exists()) == (1, False)


def test_another_text_column_can_be_named_and_another_label_column_is_not_trusted(desk):
    batch = day("b", labelled=9).rename({"body": "subject", "intent": "category"})
    with pytest.warns(AnyshotWarning, match='Took no labels.*`label_column="category"`'):
        desk.add(batch, text_column="subject")
    assert shots(desk) == FIRST
    assert desk.predictions()["body"].null_count() == 0


def test_vectors_need_the_same_width_and_are_matched_by_column_name(tmp_path, saved):
    values = np.random.default_rng(0).normal(size=(12, 10)).round(3)
    table = pl.DataFrame(values, schema=[f"e{k}" for k in range(10)])
    project = anyshot.create(saved("a.csv", table[:6, :9]), tmp_path / "p")
    for wrong in (values[6:], saved("wide.csv", table[6:])):
        with pytest.raises(AnyshotError, match=r"10 numbers a sample.* have 9"):
            project.add(wrong)
    project.add(saved("b.csv", table[6:9, :9].select(reversed(table.columns[:9]))))
    project.add(values[9:, :9])
    (learner,) = anyshot.open(project.path).workspace.snapshot().dataset.learners
    assert np.allclose(learner.raw, values[:, :9])


def test_images_are_copied_from_folders_zips_and_memory(tmp_path):
    first = tmp_path / "first"
    for shade, name in enumerate(
        ["dark/1.png", "light/1.png", "2.png", "card/dark/1.png", "card/5.png", "zipped/6.png"]
    ):
        path = (tmp_path if name.startswith(("card", "zipped")) else first) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (8, 8), (40 * shade, 0, 9)).save(path)
    project = anyshot.create(first, tmp_path / "p", encoder="pixels")
    with pytest.raises(AnyshotError, match="holds texts, and the project images"):
        project.add(["some words"])
    project.add(tmp_path / "card")
    project.add(shutil.make_archive(tmp_path / "more", "zip", tmp_path / "zipped"))
    project.add([Image.new("RGB", (8, 8), "blue")], name="drawn")
    project.add(np.full((2, 8, 8), [[[7]], [[9]]], dtype=np.uint8), name="array")
    shutil.rmtree(tmp_path / "card")
    (tmp_path / "more.zip").unlink()
    shutil.rmtree(project.path / "cache")
    project = anyshot.open(project.path)
    project.learners.add_encoder("colour")
    ids = project.predictions()["id"].to_list()
    assert ids[3:] == ["card/5.png", "card/dark/1.png", "6.png", "drawn/0", "array/0", "array/1"]
    assert shots(project)["card/dark/1.png"] == "dark"
    images = project.workspace.snapshot().dataset.source.images.take([8, 3, 0, 6])
    corners = [images.load(row).getpixel((0, 0)) for row in range(4)]
    assert corners == [(9, 9, 9), (160, 0, 9), (80, 0, 9), (0, 0, 255)]
    project.export(tmp_path / "sorted", "folders")
    assert len([*(tmp_path / "sorted").rglob("*.png")]) == 9


def test_groups_ground_truth_and_a_sources_own_batch_column_span_the_batches(tmp_path):
    first = day("a", 6, 3, user=[1, 1, 2, 2, 3, 3], batch=[*"xxxyyy"])
    project = anyshot.create(
        first, tmp_path / "p", encoder="tfidf", group_column="user", truth={"3": "refund"}
    )
    with pytest.raises(AnyshotError, match='no column "user"'):
        project.add(day("b"))
    project.add(day("b", 3, User=["3", "u9", None], truth=["refund", "card", None]))
    project.add(day("c", 2, user=[1, 4]), labels={"0": "refund"}, truth={"1": "card"}, name="c")
    snapshot = project.workspace.snapshot()
    assert snapshot.dataset.source.groups.tolist() == [0, 0, 1, 1, 2, 2, 2, 3, 4, 0, 5]
    assert snapshot.true_names.is_not_null().arg_true().to_list() == [3, 6, 7, 10]
    assert [*shots(project)] == ["0", "1", "2", "c/0"]
    table = project.predictions()
    assert (table["batch"].count(), table["added_batch"][-1]) == (6, "c")


def test_labels_that_the_project_ignores_are_ignored_in_a_batch_too(tmp_path):
    project = anyshot.create(day("a", labelled=9), tmp_path / "p", encoder="tfidf", labels="none")
    with pytest.warns(AnyshotWarning, match="ignores its source's labels"):
        project.add(day("b", labelled=9))
    assert project.add(day("c", labelled=2), label_column="intent").added == 2


def test_a_batch_may_have_several_labels_a_sample(tmp_path):
    project = anyshot.create(day("a", labelled=3), tmp_path / "p", encoder="tfidf", multilabel=True)
    project.add(day("b", 2).with_columns(intent=pl.Series(["card|urgent", None])))
    assert shots(project)["added/0"] == ["card", "urgent"]


def test_a_cancelled_addition_leaves_the_project_as_it_was(desk):
    def cancel(stage, done, total):
        if stage.startswith("Encoding"):
            raise KeyboardInterrupt

    desk.workspace.runtime.progress = cancel
    with pytest.raises(KeyboardInterrupt):
        desk.add(day("a cancelled day"))
    assert (len(desk.history()), desk.info().samples) == (1, 12)


def test_labelling_goes_on_while_a_batch_is_encoded_and_none_sees_it_sooner(tmp_path):
    seen, encoded = [], []

    def lengths(texts):
        encoded.extend(texts)
        if "later" in texts[0]:
            project.label({"5": "login"})
            seen.append((project.info().samples, anyshot.open(project.path).info().samples))
        return np.array([[len(text), text.count("e"), 1] for text in texts], dtype=float)

    project = anyshot.create(day("a", labelled=3), tmp_path / "p", encoder=lengths)
    project.add(day("later", 4, labelled=1))
    assert (seen, len(encoded)) == ([(9, 9)], 13)
    assert shots(project) == FIRST | {"5": "login", "added/0": "refund"}


def test_a_batch_that_has_drifted_says_so_as_its_predictions_do(tmp_path):
    rng = np.random.default_rng(0)
    centres = 2 * rng.normal(size=(3, 40))

    def around(classes):
        return (centres[classes] + rng.normal(size=(len(classes), 40))).astype(np.float32)

    project = anyshot.create(around([0, 1] * 100), tmp_path / "p", labels={"0": "a", "1": "b"})
    assert not project.add(around([0, 1] * 25)).drift.drifted
    strange = around([0, 2] * 25)
    classifier = project.classifier()
    with pytest.warns(AnyshotWarning, match="have drifted"):
        expected = classifier.drift(classifier.predict(strange))
    with pytest.warns(AnyshotWarning, match="have drifted.*label some of them"):
        drift = project.add(strange).drift
    assert (drift.drifted, drift.unfamiliar) == (True, expected.unfamiliar)
    assert drift.mean_familiarity == pytest.approx(expected.mean_familiarity, abs=0.01)


def test_restore_moves_between_states_with_other_batches(desk):
    states = [desk.predictions()]
    for name in "bc":
        desk.add(day(name, 4, labelled=1), name=name)
        desk.label({f"{name}/2": "fraud"})
        states.append(desk.predictions())
    first, _, middle, _, last = (edit.id for edit in desk.history())
    for step, state in ((first, 0), (last, 2), (middle, 1)):
        desk.restore(step)
        assert desk.predictions().equals(states[state])
    # Other samples under the name of a batch that is gone take none of its labels.
    desk.add(day("d", 4), name="c")
    assert shots(desk) == FIRST | {"b/0": "refund", "b/2": "fraud"}
    desk.restore(last)
    assert anyshot.open(desk.path).predictions().equals(states[2])


def test_no_output_replaces_a_batchs_file_or_a_file_of_the_source(desk, saved, tmp_path):
    desk.add(file := saved("today.csv", day("tuesday")))
    (report := tmp_path / "report.html").symlink_to(tmp_path / "monday.csv")
    for write, path in ((desk.hand_outs.export, file), (desk.report, report)):
        with pytest.raises(AnyshotError, match="would overwrite"):
            write(path)


def test_usual_texts_stay_half_familiar_to_tfidf_after_a_batch(data, tmp_path):
    table = pl.read_csv(data / "banking77-train.csv").sample(750, seed=0, shuffle=True)
    project = anyshot.create(table[:150], tmp_path / "p", encoder="tfidf")
    project.add(table[150:550].select("text"))
    familiarity = project.predict(table[550:].select("text"))["familiarity"]
    assert familiarity.mean() == pytest.approx(0.5, abs=0.08)
