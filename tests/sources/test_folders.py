import os
import pickle
import shutil
import unicodedata
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from io import BytesIO

import pytest
from PIL import Image

from anyshot.errors import AnyshotError
from anyshot.sources import SourceOptions, limits, read_source

posix_only = pytest.mark.skipif(os.name != "posix", reason="Needs links or special files.")


def column(source, name):
    return dict(source.samples.select("id", name).rows())


def test_subfolders_are_classes_and_the_rest_is_the_pool(tree):
    source = read_source(
        tree("cat/1.png", "cat/old/2.png", "dog/1.png", "owl/", "Unlabelled/x/3.png", "4.png")
    )
    assert column(source, "label") == {
        "4.png": None,
        "Unlabelled/x/3.png": None,
        "cat/1.png": "cat",
        "cat/old/2.png": "cat",
        "dog/1.png": "dog",
    }
    assert (source.kind, source.classes, source.numbered) == (
        "images",
        ("cat", "dog", "owl"),
        False,
    )


def test_folders_can_be_ignored(tree):
    source = read_source(tree("cat/1.png", "dog/2.png"), SourceOptions(use_labels=False))
    assert (source.classes, source.notes, source.samples["label"].count()) == ((), (), 0)


def test_train_gives_shots_and_the_other_splits_truth(tree):
    source = read_source(tree("train/cat/1.png", "val/cat/2.png", "test/dog/3.png", "test/4.png"))
    assert source.samples.select("id", "label", "truth").rows() == [
        ("test/4.png", None, None),
        ("test/dog/3.png", None, "dog"),
        ("train/cat/1.png", "cat", None),
        ("val/cat/2.png", None, "cat"),
    ]


def test_train_beside_other_vehicles_is_a_class(tree):
    assert read_source(tree("bus/1.png", "train/2.png")).classes == ("bus", "train")


def test_a_deep_tree_is_a_pool_with_columns_to_filter_by(tree):
    root = tree("north/cam1/may/1.png", "south/cam2/june/2.png")
    exif = Image.Exif()
    exif.get_ifd(0x8769)[0x9003] = "2024:05:06 07:08:09"
    Image.new("RGB", (4, 4)).save(root / "north/cam1/0.jpg", exif=exif)
    source = read_source(root)
    assert source.classes == ()
    assert source.columns.rows() == [
        ("north", "cam1", None, datetime(2024, 5, 6, 7, 8, 9)),
        ("north", "cam1", "may", None),
        ("south", "cam2", "june", None),
    ]


def test_a_wrapping_folder_is_not_a_class(tree):
    assert read_source(tree("set/cat/1.png", "set/dog/2.png")).classes == ("cat", "dog")


def test_folders_that_differ_in_case_and_padding_are_one_class(tree):
    source = read_source(tree("train/cat/1.png", "train/cat/2.png", "test/ cat/3.png"))
    assert source.classes == ("cat",)
    assert any("one class" in note for note in source.notes)


def test_any_name_and_any_extension_will_do(tree, png):
    decomposed = unicodedata.normalize("NFD", "é/café.png")
    names = ["a b #1 100%,x.PNG", "猫.jpg", "noextension", "scan.dat", decomposed]
    source = read_source(tree(*names))
    rows = {name: row for row, name in enumerate(source.samples["id"])}
    assert set(rows) == {*names[:4], "é/café.png"}
    assert source.classes == ("é",)
    expected = Image.open(BytesIO(png(decomposed)))
    assert source.images.load(rows["é/café.png"]).tobytes() == expected.tobytes()


def test_clutter_is_neither_sample_nor_class_nor_skipped(tree):
    clutter = ["cat/._1.png", "__MACOSX/cat/1.png", ".ipynb_checkpoints/1.png", "cat/1.THM"]
    root = tree("cat/1.png", "photos.anyshot/thumb.png", "notes/", *clutter)
    for name in (".DS_Store", "cat/Thumbs.db", "cat/1.xmp", "notes/BMW.txt"):
        (root / name).write_text("BM, but no image")
    source = read_source(root)
    assert (source.samples["id"].to_list(), source.classes) == (["cat/1.png"], ("cat",))
    assert source.skipped == ()


def test_a_broken_file_is_listed_and_shifts_nothing(tree, png):
    root = tree("a/1.png", "a/2.png", "b/3.png", "b/4.png", "c/5.png")
    (root / "a/1.png").write_bytes(b"")
    (root / "b/3.png").write_bytes(png("b/3.png")[:-30])
    source = read_source(root)
    assert [(s.id, s.reason) for s in source.skipped] == [
        ("a/1.png", "the file is empty"),
        ("b/3.png", "it is truncated or damaged"),
    ]
    for row, (name, label) in enumerate(column(source, "label").items()):
        assert label == name[0]
        assert source.images.load(row).tobytes() == Image.open(root / name).tobytes()


def test_duplicates_share_a_fingerprint_and_are_reported(tree):
    root = tree("cat/1.png", "dog/2.png")
    shutil.copy(root / "cat/1.png", root / "dog/copy.png")
    source = read_source(root)
    fingerprints = column(source, "fingerprint")
    assert fingerprints["cat/1.png"] == fingerprints["dog/copy.png"] != fingerprints["dog/2.png"]
    assert 'Found 1 exact duplicate: "cat/1.png", "dog/copy.png" are the same.' in source.notes


@posix_only
def test_links_are_followed_but_loops_are_not(tree, tmp_path, png):
    root = tree("cat/1.png")
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/2.png").write_bytes(png("2"))
    links = {"dog": "../elsewhere", "alias": "cat", "cat/up": "..", "out": "..", "self": "self"}
    for name, target in (links | {"gone.png": "nowhere"}).items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "pipe.png")
    source = read_source(root)
    assert column(source, "label") == {"cat/1.png": "cat", "dog/2.png": "dog"}
    assert source.classes == ("cat", "dog")
    assert [skipped.id for skipped in source.skipped] == ["gone.png", "pipe.png"]


def test_an_empty_or_missing_source_is_a_clear_error(tree, file, tmp_path):
    with pytest.raises(AnyshotError, match="no readable image"):
        read_source(tree("cat/"))
    with pytest.raises(AnyshotError, match="nowhere does not exist"):
        read_source(tmp_path / "nowhere")
    with pytest.raises(AnyshotError, match="Cannot tell what"):
        read_source(file("", "a.docx"))
    with pytest.raises(AnyshotError, match="damaged"):
        read_source(file("not a zip", "a.zip"))


def test_a_file_that_goes_missing_is_a_clear_error(tree):
    root = tree("1.png")
    images = read_source(root).images
    (root / "1.png").unlink()
    with pytest.raises(AnyshotError, match=r'"1\.png": the file is missing'):
        images.load(0)


@pytest.mark.parametrize("prefix", ["", "photos/", "./", "photos\\"])
def test_a_zip_reads_like_its_folder(tree, tmp_path, png, prefix):
    names = ["cat/1.png", "dog/猫.png", "3.png", "owl/"]
    with zipfile.ZipFile(tmp_path / "a.ZIP", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(prefix + name, png(name))
        archive.writestr("__MACOSX/photos/._3.png", b"x")
    zipped, folder = read_source(tmp_path / "a.ZIP"), read_source(tree(*names))
    assert zipped.samples.equals(folder.samples)
    assert zipped.classes == folder.classes

    sent = pickle.loads(pickle.dumps(zipped.take([2, 0]).images))
    with ThreadPoolExecutor(4) as pool:
        loaded = list(pool.map(lambda row: sent.load(row).tobytes(), [0, 1] * 20))
    assert loaded == [folder.images.load(row).tobytes() for row in (2, 0)] * 20


def test_a_zip_member_cannot_escape(tmp_path, png):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in ("../out.png", "/top.png", "in.png"):
            archive.writestr(name, png(name))
    source = read_source(tmp_path / "a.zip", cache=tmp_path / "cache")
    assert source.samples["id"].to_list() == ["in.png", "top.png"]
    assert [skipped.id for skipped in source.skipped] == ["../out.png"]
    assert not list(tmp_path.rglob("*.png"))


def test_a_zip_that_expands_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 1_000_000)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.png", bytes(2_000_000))
    with pytest.raises(AnyshotError, match="would expand"):
        read_source(tmp_path / "a.zip")


def test_the_real_satellite_images(data):
    source = read_source(data / "eurosat-images.zip")
    assert (len(source), len(source.classes), source.skipped) == (1500, 10, ())
    assert source.images.load(1499).size == (64, 64)


@pytest.mark.parametrize(
    "folders",
    [
        ["DCIM/100RECNX", "DCIM/101RECNX"],
        ["100CANON", "101_PANA"],
        ["2024-03-01", "2024-03-02"],
        ["train_images", "test_images"],
        ["train/train", "test1/test1"],
        ["images/train", "images/val"],
        ["batch_1", "batch_2"],
        ["images"],
    ],
)
def test_folders_that_are_no_classes(tree, folders):
    source = read_source(tree(*(f"{folder}/1.png" for folder in folders)))
    assert (source.classes, source.samples["truth"].count()) == ((), 0)


@pytest.mark.parametrize(
    "classes", [("freight_train", "night_train"), ("images", "texts"), ("100_dogs", "101_cats")]
)
def test_classes_that_only_look_like_other_folders(tree, classes):
    assert read_source(tree(*(f"{name}/1.png" for name in classes))).classes == classes


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("train/{}", "test/{}"),
        ("train/train/{}", "test/test/{}"),
        ("seg_train/seg_train/{}", "seg_test/seg_test/{}"),
        ("training_set/{}", "test_set/{}"),
        ("train/{}/images", "val/{}/images"),
    ],
)
def test_splits_under_their_usual_names(tree, train, test):
    root = tree(*(f"{path.format(c)}/1.png" for path in (train, test) for c in ("cat", "dog")))
    samples = read_source(root).samples
    assert samples["label"].drop_nulls().to_list() == ["cat", "dog"]
    assert samples["truth"].drop_nulls().to_list() == ["cat", "dog"]


@pytest.mark.parametrize("lone", ["unknown", "all", "0"])
def test_a_lone_folder_under_test_is_no_ground_truth(tree, lone):
    source = read_source(tree("train/cat/1.png", "train/dog/2.png", f"test/{lone}/3.png"))
    assert (source.classes, source.samples["truth"].count()) == (("cat", "dog"), 0)


def test_any_level_of_folders_can_be_named_as_the_classes(tree):
    root = tree("north/2024-03/1.png", "south/2024-04/2.png")
    assert read_source(root, SourceOptions(label_column="folder_1")).classes == ("north", "south")


def test_a_table_in_the_folder_is_pointed_out(tree, file):
    file("id,label\n1.png,a\n", "photos/train.csv")
    assert 'If "train.csv" holds labels, give it as `labels=`.' in read_source(tree("1.png")).notes


@pytest.mark.parametrize("zipped", [False, True])
def test_a_hugging_face_image_folder(tree, file, tmp_path, zipped):
    root = tree("train/1.png", "train/sub/2.png", "train/3.png", "test/1.png")
    file("file_name,label,site\n1.png,cat,x\nsub/2.png,dog,x\n", "photos/train/metadata.csv")
    file('{"file_name": "1.png", "label": "dog"}', "photos/test/metadata.jsonl")
    path = shutil.make_archive(tmp_path / "a", "zip", tmp_path, "photos") if zipped else root
    source = read_source(path, SourceOptions(group_column="site"))
    assert source.samples.select("id", "label", "truth").rows() == [
        ("test/1.png", None, "dog"),
        ("train/1.png", "cat", None),
        ("train/3.png", None, None),
        ("train/sub/2.png", "dog", None),
    ]
    assert source.groups.tolist() == [0, 1, 2, 1]


def test_a_folder_of_texts(file, tmp_path):
    french = "Le colis est arrivé abîmé,\r\ndéjà payé"
    contents = {"spam/1": b"Win now\n", "ham/2": french.encode("cp1252"), "3": b"", "README": b"a"}
    for name, content in contents.items():
        file(content, f"mail/{name}.txt")
    for _ in range(2):
        source = read_source(tmp_path / "mail", cache=tmp_path / "cache")
        assert source.samples.select("id", "text", "label").rows() == [
            ("ham/2.txt", french.replace("\r", ""), "ham"),
            ("spam/1.txt", "Win now", "spam"),
        ]
    assert (source.kind, source.skipped[0].reason) == ("texts", "the text is empty")
    assert any("cp1252" in note for note in source.notes)


def test_names_that_windows_zipped(tmp_path, png):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("VXgel/1.png", png("1"))
        archive.writestr("fox/2.png", png("2"))
    content = (tmp_path / "a.zip").read_bytes().replace(b"VXgel", "Vögel".encode("cp437"))
    (tmp_path / "a.zip").write_bytes(content)
    source = read_source(tmp_path / "a.zip")
    assert (source.classes, len(source)) == (("Vögel", "fox"), 2)
