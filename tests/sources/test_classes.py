import polars as pl
import pytest

from anyshot.errors import AnyshotError
from anyshot.sources import read_classes

NAMES = ("red fox", "007", "NA")


@pytest.mark.parametrize(
    "data", ["red fox, 007,NA,", [" red fox", "007", "NA", "na"], pl.DataFrame({"class": NAMES})]
)
def test_classes_in_memory(data):
    assert read_classes(data).names == NAMES


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "\ufeffred fox\r\n\r\n007\r\nNA"),
        ("a.txt", "  1\tred fox\n  2\t007\n  3\tNA\n"),
        ("a.txt", "red fox, 007, NA\n"),
        ("a.names", "Class\nred fox\n007\nNA\n"),
        ("a.csv", "red fox\n007\nNA\n"),
        ("a.csv", "red fox,007,NA\n"),
        ("a.csv", "id,name\n0,red fox\n1,007\n2,NA\n"),
        ("a.csv", "0,red fox\n1,007\n2,NA\n"),
        ("a.json", '["red fox", "007", "NA"]'),
    ],
)
def test_classes_in_a_file(file, name, text):
    assert read_classes(str(file(text, name))).names == NAMES


def test_descriptions_however_they_are_saved(saved):
    classes = read_classes(saved('class¦description\nfox¦"red, small"\nowl¦\n'))
    assert (classes.names, classes.descriptions) == (("fox", "owl"), {"fox": "red, small"})


def test_descriptions_in_a_text_file_or_a_mapping(file):
    for data in (file("fox: red, small\nowl\n", "a.txt"), {"fox": "red, small", "owl": None}):
        assert read_classes(data).descriptions == {"fox": "red, small"}
    assert read_classes(file("card: lost\ncard: late\n", "a.txt")).names == (
        "card: lost",
        "card: late",
    )


def test_a_missing_file_is_not_a_class_and_no_class_is_an_error():
    with pytest.raises(AnyshotError, match="does not exist"):
        read_classes("no-such-classes.txt")
    with pytest.raises(AnyshotError, match="empty"):
        read_classes(" , ")


@pytest.mark.parametrize("noun", ["star", "bedroom"])
def test_numbers_that_tell_classes_apart_are_kept(file, noun):
    names = (f"1 {noun}", f"2 {noun}s", f"3 {noun}s")
    for count in (2, 3):
        assert read_classes(file("\n".join(names[:count]), "a.txt")).names == names[:count]
