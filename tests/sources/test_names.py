import pytest
from hypothesis import given
from hypothesis import strategies as st

from anyshot.sources import class_key, class_name, match_classes, spoken_name
from anyshot.sources.names import typo_notes


def test_case_padding_and_unicode_form_make_no_difference():
    assert (
        len({*map(class_key, ["Café  noir", " CAFE\u0301\u00a0NOIR\u200b", "\uff43afé noir"])}) == 1
    )
    assert class_key("cafe") != class_key("café")


@pytest.mark.parametrize(
    ("name", "other"),
    [("card arrival", "Card_Arrival"), ("top_up", "topup"), ("a _ 1", "A1"), ("1.0", "1")],
)
def test_spaces_underscores_and_a_decimal_zero_make_no_difference(name, other):
    assert class_key(name) == class_key(other)


def test_names_that_only_look_alike_stay_apart():
    names = ["1_2", "12", "007", "7", "1.10", "1.1", "_", "", "a-b", "ab"]
    assert len({*map(class_key, names)}) == len(names)


def test_a_new_class_that_is_nearly_another_is_pointed_out():
    known = ["card_arrival", "grade 1", "cat"]
    (note,) = typo_notes(["card arival", "grade 2", "rat", "refund"], known)
    assert '"card arival" looks like a typo of "card_arrival"' in note


@given(st.text())
def test_tidying_a_name_keeps_its_identity(name):
    assert class_key(class_name(name)) == class_key(name)


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("001.Black_footed_Albatross", "Black-footed albatross"),
        ("killer+whale", "Killer Whale"),
        ("AnnualCrop", "annual_crop"),
        ("Brewer's Blackbird", "009.Brewers_Blackbird"),
        ("élan", "Elan"),
    ],
)
def test_published_and_ordinary_spellings_match(name, other):
    assert match_classes([name, "fox"], ["owl", other]) == {name: other}
    assert match_classes([other], [name]) == {other: name}


@pytest.mark.parametrize(
    ("names", "others"),
    [
        (["crow"], ["001.Crow", "002.Crow"]),
        (["001.Crow", "002.Crow"], ["crow"]),
        (["10_mph"], ["20_mph"]),
        (["C++"], ["C", "C#"]),
        (["1.5", "-1"], ["15", "1"]),
        (["whale"], ["killer+whale"]),
    ],
)
def test_doubtful_matches_are_not_made(names, others):
    assert match_classes(names, others) == {}


def test_an_exact_match_wins():
    assert match_classes(["sea_lion", "Sea lion"], ["sea lion"]) == {"Sea lion": "sea lion"}


@pytest.mark.parametrize(
    ("name", "spoken"),
    [
        ("001.Black_footed_Albatross", "Black footed Albatross"),
        ("killer+whale", "killer whale"),
        ("AnnualCrop", "Annual Crop"),
        ("10_mph", "10 mph"),
        ("iPhone C++ 3.5", "iPhone C++ 3.5"),
    ],
)
def test_spoken_names(name, spoken):
    assert spoken_name(name) == spoken
