import numpy as np
import pytest

from anyshot.errors import AnyshotError
from anyshot.sources import read_source

VALUES = np.random.default_rng(0).random((4, 3)).astype(np.float16)


@pytest.fixture
def npz(tmp_path):
    def read(save=np.savez, **arrays):
        save(tmp_path / "a.npz", **{key.replace("__", "/"): array for key, array in arrays.items()})
        return read_source(tmp_path / "a.npz", cache=tmp_path / "cache")

    return read


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_every_key_of_a_feature_file(npz, save):
    source = npz(
        save,
        features__a=VALUES,
        features__b=np.asfortranarray(VALUES * 2),
        classes=["owl", "cat", "bat"],
        labels=[1, -1, 0, -1],
        truth=np.array([1, 1, 0, 2], np.uint8),
        texts=list("wxyz"),
        images=np.arange(16, dtype=np.uint8).reshape(4, 2, 2),
        name_scores=VALUES,
        attributes=[[1, np.nan], [0, 1], [1, 1]],
        attribute_names=["flies", "fur"],
    )
    assert (source.kind, source.numbered, source.classes) == (
        "vectors",
        True,
        ("owl", "cat", "bat"),
    )
    assert source.features["a"].dtype == np.float16
    assert isinstance(source.features["a"].base, np.memmap)
    assert source.attributes.names == ("flies", "fur")

    taken = source.take([3, 0])
    assert taken.samples.drop("fingerprint").rows() == [
        ("3", None, "bat", "z"),
        ("0", "cat", "cat", "w"),
    ]
    assert np.array_equal(taken.features["b"], VALUES[[3, 0]] * 2)
    assert np.array_equal(taken.name_scores, VALUES[[3, 0]])
    assert taken.images.load(0).getpixel((0, 0)) == (12, 12, 12)


def test_a_fingerprint_follows_its_row_and_not_its_label(npz):
    before = npz(features__a=VALUES, labels=[0, 0, 1, 1]).samples["fingerprint"]
    after = npz(features__a=VALUES[::-1], labels=[5, 6, 7, -1]).samples["fingerprint"]
    assert before.n_unique() == 4
    assert after.to_list() == before.reverse().to_list()


def test_labels_need_not_count_from_zero(npz):
    source = npz(X=VALUES, y=[10.0, 2.0, -1.0, np.nan], ids=["007", "b", "c", "d"])
    assert source.samples.select("id", "label").rows() == [
        ("007", "10"),
        ("b", "2"),
        ("c", None),
        ("d", None),
    ]
    assert (source.classes, list(source.features)) == (("2", "10"), ["X"])


@pytest.mark.parametrize(
    ("array", "kind"),
    [
        (np.ones((2, 3), np.int64), "vectors"),
        (VALUES.astype(">f4"), "vectors"),
        (np.zeros((2, 3, 5, 6), np.float32), "images"),
        (np.array(["a", "b"]), "texts"),
    ],
)
def test_an_npy_file_is_read_by_its_shape(tmp_path, array, kind):
    np.save(tmp_path / "a.npy", array)
    source = read_source(tmp_path / "a.npy")
    assert (source.kind, len(source)) == (kind, len(array))


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"features": np.array([[1, 2], [3, np.nan]])}, "row 1: .* nan"),
        ({"features": np.array([[1e300, 2]])}, "row 0: .* finite"),
        ({"features": VALUES, "labels": [0, 1]}, '"labels" has 2 rows'),
        ({"features": VALUES, "labels": [0, 1, 2, 0], "classes": ["a", "b"]}, "row 2: .* holds 2"),
        ({"features": VALUES, "labels": np.eye(4)}, "list of numbers or texts"),
        ({"features": VALUES, "classes": ["a", "A "]}, "repeated"),
        ({"features": VALUES, "ids": [1, 2, 3, 2]}, "row 3: .* already in row 1"),
        ({"features": VALUES, "classes": ["a"], "name_scores": VALUES}, "name_scores"),
        ({"features": VALUES, "classes": ["a"], "attributes": VALUES}, "4 by 3 attribute values"),
        ({"features": np.ones(4)}, "samples, dims"),
        ({"features": np.ones((0, 4))}, "no samples"),
        ({"labels": [1]}, "no features"),
    ],
)
def test_bad_arrays_are_named(npz, arrays, message):
    with pytest.raises(AnyshotError, match=message):
        npz(**arrays)


@pytest.mark.parametrize(("save", "name"), [(np.save, "a.npy"), (np.savez, "a.npz")])
def test_pickled_objects_are_never_loaded(tmp_path, save, name):
    class Marker:
        def __reduce__(self):
            return (tmp_path / "loaded").touch, ()

    save(tmp_path / name, np.array([Marker()], dtype=object))
    with pytest.raises(AnyshotError, match="Python objects"):
        read_source(tmp_path / name)
    assert not (tmp_path / "loaded").exists()


@pytest.mark.parametrize(("save", "name"), [(np.save, "a.npy"), (np.savez, "a.npz")])
@pytest.mark.parametrize("kept", [0, 140])
def test_a_truncated_file_is_a_clear_error(tmp_path, file, save, name, kept):
    save(tmp_path / name, VALUES)
    with pytest.raises(AnyshotError, match="damaged"):
        read_source(file((tmp_path / name).read_bytes()[:kept], name))


def test_compressed_arrays_are_mapped_and_not_held(tmp_path):
    values = np.asfortranarray(np.arange(600_000, dtype=np.float32).reshape(300, -1))
    np.savez_compressed(tmp_path / "a.npz", features=values)
    features = read_source(tmp_path / "a.npz").features["features"]
    assert isinstance(features.base, np.memmap)
    assert np.array_equal(features, values)


def test_bytes_that_are_not_utf8_are_refused(tmp_path):
    np.savez(tmp_path / "a.npz", features=np.eye(2), labels=[b"caf\xe9", b"caf\xe8"])
    with pytest.raises(AnyshotError, match='"labels" is not UTF-8'):
        read_source(tmp_path / "a.npz")
