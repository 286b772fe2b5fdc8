import json
import re
import shutil
from pathlib import Path, PureWindowsPath
from urllib.parse import parse_qs, urlsplit
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import anyshot
from anyshot.exchange.file_names import FileNames
from tests.generated import blobs, image, photos

pytestmark = pytest.mark.filterwarnings("ignore::anyshot.AnyshotWarning")

TABLE = "anyshot-labels.csv"
AWKWARD = {"red": "../test tube", "green": "CON", "blue": "$5 <b>[a]</b> & #1 100%"}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Awkward classes and files, a class with no sample, and junk."""
    folder = photos(tmp_path_factory.mktemp("exports") / "photos", per_class=2)
    names = ("test_1.jpg", "moving.gif", "odd.jfif", "scan.tif", "red/RED0.png", "-1 #?.avif")
    for seed, name in enumerate(names):
        image(folder / name.replace("?", ""), "red", 1000 + seed)
    deep = np.random.default_rng(0).integers(0, 4096, (16, 16), dtype=np.uint16)
    Image.fromarray(deep).save(folder / "deep.png")
    project = anyshot.create(folder, folder.with_suffix(".anyshot"), encoder="colour")
    for name, awkward in AWKWARD.items():
        project.rename_class(name, awkward)
    project.add_classes(["nothing yet"])
    project.set_aside(["blue1.png"])
    return project


def exported(project, folder, format, **choices):
    project.export(folder, format, **choices)
    return pl.read_csv(folder / TABLE, infer_schema=False).with_columns(
        pl.col("id", "^file$").str.strip_prefix("'")
    )


def test_class_folders_load_in_torchvision_and_datasets(project, tmp_path, monkeypatch):
    folder = tmp_path / "sorted"
    with pytest.warns(anyshot.AnyshotWarning, match="differ from their classes|Left out 1 sample"):
        table = exported(project, folder, "folders").drop_nulls("file")
    assert table["id"].equals(project.predictions().drop_nulls("label")["id"])
    places = table.select("label", pl.col("file").str.extract("(.*)/")).unique()
    assert places["label"].n_unique() == places["file"].n_unique() == len(places) == 3
    assert [path.name for path in tmp_path.iterdir()] == ["sorted"]
    expected = sorted((folder / file, file.partition("/")[0]) for file in table["file"])

    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    import datasets

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    splits = datasets.load_dataset("imagefolder", data_dir=folder, cache_dir=tmp_path / "cache")
    assert list(splits) == ["train"]
    names = splits["train"].features["label"].names
    found = [(Path(row["image"].filename), names[row["label"]]) for row in splits["train"]]
    assert sorted(found) == expected

    loaded = pytest.importorskip("torchvision").datasets.ImageFolder(folder)
    assert sorted((Path(path), loaded.classes[k]) for path, k in loaded.samples) == expected
    assert all(image.size == (16, 16) for image, _ in loaded)


@pytest.mark.parametrize(
    ("format", "converted"), [("folders", set()), ("fiftyone", {"scan.tif"})], ids=str
)
def test_originals_are_kept_where_the_tool_reads_them(project, tmp_path, format, converted):
    table = exported(project, tmp_path / "out", format).drop_nulls("file")
    files = {sample: tmp_path / "out" / file for file, sample in table["file", "id"].rows()}
    source = project.workspace.source_path
    changed = {s for s, file in files.items() if file.read_bytes() != (source / s).read_bytes()}
    assert changed == {"moving.gif", "deep.png", "-1 #.avif", *converted}
    assert files["odd.jfif"].name == "odd.jpg"
    assert np.asarray(Image.open(files["deep.png"])).mean() == pytest.approx(128, abs=15)


@pytest.mark.parametrize("format", ["folders", "fiftyone", "label-studio"])
def test_the_table_imports_back_without_making_shots_of_predictions(project, tmp_path, format):
    project.export(tmp_path / "out", format)
    assert not project.label(tmp_path / "out" / TABLE).saved
    again = anyshot.create(tmp_path / "out" / TABLE, tmp_path / "again", encoder="colour")
    shots = [p.predictions().filter(labelled_by="person")["id", "label"] for p in (project, again)]
    assert shots[1].equals(shots[0].drop_nulls())


@pytest.mark.parametrize("zipped", [False, True])
def test_reopened_class_folders_teach_only_what_a_person_sorted(project, tmp_path, zipped):
    source = tmp_path / "out"
    files = dict(exported(project, source, "folders")["id", "file"].rows())
    (source / files["red1.png"]).rename((source / files["green0.png"]).with_name("red1.png"))
    if zipped:
        source = shutil.make_archive(source, "zip", tmp_path, "out")
    again = anyshot.create(source, tmp_path / "again", encoder="colour")
    assert again.info().shots == project.info().shots + 1
    assert again.predictions().filter(id="CON_/red1.png")["labelled_by"].item() == "person"


def test_images_moved_between_class_folders_become_shots(project, tmp_path):
    out = tmp_path / "out"
    files = dict(exported(project, out, "folders")["id", "file"].rows())
    assert not project.label(out).saved
    homes = {"red1.png": Path(files["green0.png"]).parent, "test_1.jpg": "new"}
    for sample, home in (homes | {"green1.png": "unlabelled"}).items():
        (out / home).mkdir(exist_ok=True)
        (out / files[sample]).rename(out / home / Path(files[sample]).name)

    before = by_author(project.predictions())[0]
    project.label(out)
    after = by_author(project.predictions())[0]
    project.undo()
    assert after == before | {"red1.png": AWKWARD["green"], "test_1.jpg": "new"}
    with pytest.raises(anyshot.AnyshotError, match=f"has no {TABLE}"):
        project.label(out / "new")


def by_author(table):
    labelled = table.drop_nulls("label")
    return [
        dict(labelled.filter(labelled_by=who)["id", "label"].rows()) for who in ("person", "model")
    ]


def test_fiftyone_gets_labels_apart_from_predictions(project, tmp_path):
    table = exported(project, tmp_path, "fiftyone")
    ids = {Path(file).stem: sample for file, sample in table["file", "id"].rows()}
    labels, guesses = (
        json.loads((tmp_path / f"{name}.json").read_bytes()) for name in ("labels", "predictions")
    )
    assert set(labels["labels"]) == {path.stem for path in (tmp_path / "data").iterdir()}
    classes = labels["classes"]
    assert classes == guesses["classes"] == project.classes
    assert by_author(table) == [
        {ids[name]: classes[k] for name, k in labels["labels"].items() if k is not None},
        {ids[name]: classes[guess["label"]] for name, guess in guesses["labels"].items()},
    ]


def read_tasks(folder, table):
    """Label Studio's tasks, once their results are known to fit the configuration and the table."""
    tasks = json.loads((folder / "tasks.json").read_bytes())
    shown, choices = ElementTree.parse(folder / "config.xml").getroot()
    assert not any("$" in choice.get("value") for choice in choices)
    offered = [choice.get("alias", choice.get("value")) for choice in choices]
    found = {"annotations": {}, "predictions": {}}
    for task in tasks:
        assert shown.get("value").removeprefix("$") in task["data"]
        for kind in found.keys() & task:
            (result,) = task[kind][0]["result"]
            assert result["from_name"] == choices.get("name")
            assert result["to_name"] == choices.get("toName") == shown.get("name")
            (label,) = result["value"]["choices"]
            assert label in offered
            found[kind][task["data"]["sample_id"]] = label
    assert list(found.values()) == by_author(table)
    return [task["data"] for task in tasks]


def test_label_studio_finds_the_images(project, tmp_path):
    table = exported(project, tmp_path, "label-studio")
    for data, file in zip(read_tasks(tmp_path, table), table["file"], strict=True):
        assert parse_qs(urlsplit(data["image"]).query) == {"d": [file]}
        assert (tmp_path / file).is_file()


def test_label_studio_gets_texts_and_no_unlikely_prediction(tmp_path):
    texts = ["card lost", "send money", 'my "card"\nis lost', "send my money é", "other words"]
    project = anyshot.create(texts, tmp_path / "p", labels={0: "a", 1: "b"}, encoder="tfidf")
    least = project.predictions()["probability"].min() + 1e-3
    table = exported(project, tmp_path / "out", "label-studio", min_probability=least)
    assert table["label"].has_nulls()
    assert [data["text"] for data in read_tasks(tmp_path / "out", table)] == texts


def test_refusals_leave_nothing_behind(project, tmp_path):
    vectors = anyshot.create(blobs(tmp_path / "blobs.npz"), tmp_path / "blobs.anyshot")
    for which, folder, format, message in [
        (vectors, tmp_path / "out", "folders", "needs images"),
        (project, tmp_path / "out", "fifty-one", 'closest is "fiftyone"'),
        (project, project.workspace.source_path / "out", "folders", "within the source"),
    ]:
        with pytest.raises(anyshot.AnyshotError, match=message):
            which.export(folder, format)
        assert not folder.exists()


PIECES = ["a", "A", ".", " ", "/", "\\", "nul", "é", "e\u0301", "-2", "_", "\n", ":", "語" * 30]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=4).map("".join), max_size=30))
def test_file_names_are_distinct_and_plain_on_every_system(names):
    free = FileNames()
    claimed = [free.claim(name) for name in names]
    assert len({name.casefold() for name in claimed}) == len(names)
    for name in claimed:
        assert PureWindowsPath(name).parts == (name,)
        assert re.fullmatch(r"[^._ ](.*[^. ])?", name)
        assert name.partition(".")[0].strip() != "nul"
        assert len(name.encode()) < 100
