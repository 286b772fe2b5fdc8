import polars as pl
import pytest
from polars.testing import assert_frame_equal

import anyshot
from anyshot import AnyshotError
from anyshot.encoders.runtime import Runtime
from anyshot.project import creation
from anyshot.project.edits import labels as edits
from anyshot.project.edits.options import Options
from anyshot.project.samples.dataset import Rows
from anyshot.sources import SourceOptions
from tests.generated import image, photos


def shots(folder):
    table = anyshot.open(folder).predictions().filter(labelled_by="person")
    return {
        sample: label
        for sample, label in table.select("id", "label").rows()
        if "shot" not in sample
    }


@pytest.fixture
def source(tmp_path):
    return photos(tmp_path / "work" / "photos")


@pytest.fixture
def folder(source):
    project = anyshot.create(source, source.parent / "p.anyshot", encoder="colour")
    project.label({"red1.png": "red", "blue1.png": "blue"})
    return project.path


def test_labels_follow_renamed_and_swapped_files(source, folder):
    (source / "red1.png").rename(source / "a.png")
    (source / "blue1.png").rename(source / "red1.png")
    assert shots(folder) == {"a.png": "red", "red1.png": "blue"}


def test_the_label_of_a_missing_sample_is_kept_for_its_return(source, folder, tmp_path):
    (source / "red1.png").rename(tmp_path / "away.png")
    assert shots(folder) == {"blue1.png": "blue"}
    assert any("red1.png" in note for note in anyshot.open(folder).info().notes)
    (tmp_path / "away.png").rename(source / "back.png")
    assert shots(folder) == {"back.png": "red", "blue1.png": "blue"}


def test_another_sample_does_not_inherit_a_label_with_the_name(source, folder):
    (source / "green1.png").replace(source / "red1.png")
    assert shots(folder) == {"blue1.png": "blue"}


def test_a_changed_file_keeps_its_label_and_is_encoded_again(source, folder):
    image(source / "red1.png", "red", 5000)
    image(source / "red2.png", "green", 5001)
    (note,) = (note for note in anyshot.open(folder).info().notes if "has changed" in note)
    assert '1 labelled sample has changed ("red1.png")' in note
    assert shots(folder) == {"red1.png": "red", "blue1.png": "blue"}
    assert anyshot.open(folder).predictions().filter(id="red2.png")["label"][0] == "green"


def test_files_moved_into_class_folders_teach_but_do_not_undo_corrections(source, folder):
    anyshot.open(folder).unlabel(["green/shot.png"])
    (source / "green2.png").rename(source / "green" / "new.png")
    table = anyshot.open(folder).predictions().filter(labelled_by="person", label="green")
    assert table["id"].to_list() == ["green/new.png"]


def test_a_project_moves_together_with_its_source(source, folder, tmp_path):
    moved = source.parent.rename(tmp_path / "elsewhere")
    assert shots(moved / folder.name) == {"red1.png": "red", "blue1.png": "blue"}


def test_a_source_that_is_gone_is_named_and_can_be_given_at_its_new_place(source, folder, tmp_path):
    moved = source.rename(tmp_path / "elsewhere")
    with pytest.raises(AnyshotError, match=r"no longer at.*`project=`"):
        anyshot.open(folder)
    anyshot.open(moved, project=folder)
    assert shots(folder) == {"red1.png": "red", "blue1.png": "blue"}


def test_labels_follow_rows_that_have_only_numbers(tmp_path):
    texts = ["red fox", "blue jay", "red hen", "blue tit"]
    pl.DataFrame({"text": texts}).write_csv(tmp_path / "s.csv")
    labels = {0: "r", 1: "b"}
    anyshot.create(tmp_path / "s.csv", tmp_path / "p", labels=labels, encoder="tfidf")
    pl.DataFrame({"text": ["red ant", "blue whale", "blue tit", "red fox"]}).write_csv(
        tmp_path / "s.csv"
    )
    assert shots(tmp_path / "p") == {"3": "r"}


@pytest.mark.parametrize("damage", ["delete", "truncate", "overwrite"])
def test_damaged_caches_are_rebuilt(folder, damage):
    expected = anyshot.open(folder).predictions()
    for file in [file for file in (folder / "cache").rglob("*") if file.is_file()]:
        content = file.read_bytes()
        half = content[: len(content) // 2]
        file.unlink()
        if damage != "delete":
            file.write_bytes(half if damage == "truncate" else half.ljust(len(content), b"\0"))
    assert_frame_equal(anyshot.open(folder).predictions(), expected)


def test_an_open_project_follows_another_process_that_caught_up(source, folder):
    running = anyshot.open(folder)
    running.skip(["red2.png"])
    image(source / "red2.png", "green", 5001)
    image(source / "a new one.png", "blue", 5002)
    anyshot.open(folder)
    running.label({"red2.png": "green", "a new one.png": "blue"})
    assert shots(folder).items() >= {"red2.png": "green", "a new one.png": "blue"}.items()
    assert not any("lacks" in note for note in running.info().notes)
    assert_frame_equal(running.predictions(), anyshot.open(folder).predictions())


def test_rows_counted_before_the_source_changed_label_nothing(source, folder):
    running = anyshot.open(folder)
    before = running.workspace.snapshot()
    running.map.layout()
    image(source / "a new one.png", "blue", 5002)
    anyshot.open(folder)
    with pytest.raises(AnyshotError, match="samples have changed"):
        running.workspace.edit(lambda draft: edits.label(draft, {0: "green"}), before)
    with pytest.raises(AnyshotError, match="samples have changed"):
        running.assign(Rows([0], before.dataset.order), "green")
    assert shots(folder) == {"red1.png": "red", "blue1.png": "blue"}
    assert len(running.map.layout().points) == 19


def test_ground_truth_follows_a_file_that_is_changed_and_then_renamed(source, tmp_path):
    truth = {"red1.png": "red", "blue1.png": "blue", "green1.png": "green"}
    anyshot.create(source, tmp_path / "p", truth=truth, encoder="colour")
    image(source / "red1.png", "red", 5000)
    (source / "blue2.png").replace(source / "green1.png")
    for _ in range(2):
        scored = anyshot.open(tmp_path / "p").evaluate()
        assert {score.name: score.samples for score in scored.classes} == {"red": 1, "blue": 1}
        next(source.glob("red1*")).rename(source / "red1 again.png")


def test_only_the_changed_rows_of_a_label_file_apply_again(source, tmp_path):
    labels, classes, folder = tmp_path / "labels.csv", tmp_path / "classes.txt", tmp_path / "p"
    labels.write_text("id,label\nred0.png,red\nred1.png,red\nred2.png,red\nblue0.png,red\n")
    classes.write_text("red\nblue\n")
    project = anyshot.create(source, folder, labels=labels, classes=classes, encoder="colour")
    project.assign("red0.png", "pink")
    project.unlabel("red1.png")
    project.rename_class("blue", "navy")
    labels.write_text(
        labels.read_text().replace("blue0.png,red", "blue0.png,blue\ngreen0.png,green")
    )
    classes.write_text("red\nblue\ngrey\n")
    options = Options(labels=labels, classes=classes)
    creation.resume(folder, source, SourceOptions(), options, Runtime())
    expected = {"red0.png": "pink", "red2.png": "red", "blue0.png": "navy", "green0.png": "green"}
    assert shots(folder) == expected
    assert project.classes == ["red", "navy", "pink", "grey", "green"]


def test_a_new_list_of_classes_chooses_among_the_same_attributes(source, tmp_path):
    table = tmp_path / "traits.csv"
    table.write_text("class,warm\nred,9\ngreen,4\nblue,1\npink,8\nteal,2\n")
    project = anyshot.create(source, tmp_path / "p", attributes=table, encoder="colour")
    project.attributes.edit({"red": {"warm": 7}})
    for unseen in (("pink", 8), ("teal", 2)):
        options = Options(attributes=table, classes=unseen[0])
        creation.resume(project.path, source, SourceOptions(), options, Runtime())
        assert project.attributes.table().rows() == [("blue", 1), ("green", 4), ("red", 7), unseen]


def test_a_listed_class_survives_its_renaming_and_a_merge_into_it(source, tmp_path):
    table = tmp_path / "traits.csv"
    table.write_text("class,warm\nred,9\ngreen,4\nblue,1\npink,8\nrose,7\nteal,2\ngrey,3\n")
    project = anyshot.create(source, tmp_path / "p", attributes=table, encoder="colour")
    project.merge_classes("rose", "pink")
    project.rename_class("teal", "cyan")
    options = Options(attributes=table, classes="pink,cyan")
    creation.resume(project.path, source, SourceOptions(), options, Runtime())
    assert project.attributes.table().rows()[3:] == [("pink", 8), ("cyan", 2)]
