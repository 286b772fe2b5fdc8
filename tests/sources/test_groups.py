import numpy as np
import pytest

from anyshot.errors import AnyshotError
from anyshot.sources import SourceOptions, read_source


def by(column):
    return SourceOptions(group_column=column)


def test_rows_with_one_value_are_a_group_and_a_blank_is_alone(file):
    path = file("text,Patient\na,p2\nb,\nc,p1\nd,p2 \ne,\n")
    assert read_source(path).groups is None
    source = read_source(path, by("patient"))
    assert source.groups.tolist() == [0, 1, 2, 0, 3]
    assert source.take([3, 2, 0]).groups.tolist() == [0, 1, 0]


def test_the_group_is_no_feature_text_or_label(file):
    numbers = read_source(file("site,a,b\n7,1,2\n8,3,4\n"), by("site"))
    assert numbers.features["features"].tolist() == [[1, 2], [3, 4]]
    texts = read_source(file("message,said\nThe thread on cards,Hi you\n"), by("message"))
    assert texts.chosen.texts == ("said",)
    assert read_source(file("text,category\nHi you,a\n"), by("category")).classes == ()


def test_a_folder_level_or_an_array_gives_groups(tree, tmp_path):
    root = tree("north/a/1.png", "north/b/2.png", "south/a/3.png")
    assert read_source(root, by("folder_1")).groups.tolist() == [0, 0, 1]
    with pytest.raises(AnyshotError, match='Its columns are "folder_1", "folder_2"'):
        read_source(root, by("site"))
    np.savez(tmp_path / "a.npz", features=np.eye(3), groups=[5, 9, 5])
    assert read_source(tmp_path / "a.npz", by("groups")).groups.tolist() == [0, 1, 0]
