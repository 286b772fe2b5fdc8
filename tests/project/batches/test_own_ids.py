"""Label tables that name samples as their batch did, before it joined the project."""

import warnings

import polars as pl
import pytest

import anyshot
from anyshot import AnyshotError, AnyshotWarning
from tests.project.batches.conftest import WORDS, day, shots

pytestmark = pytest.mark.filterwarnings("ignore::anyshot.AnyshotWarning")

FIRST = {"0": "refund", "1": "card", "2": "login"}


@pytest.fixture
def desk(desk, saved):
    desk.add(saved("today.csv", day("tuesday", 14)))
    return desk


def test_a_batch_can_be_named_by_option_or_column_or_a_text_tells(desk):
    desk.label({"4": "a", "today/5": "a"}, batch="today")
    desk.label(pl.DataFrame({"id": [6, 6], "label": ["b", "c"], "Batch": ["today", "monday"]}))
    desk.label(day("tuesday").with_row_index("id")[7].with_columns(intent=pl.lit("d")))
    given = {"today/4": "a", "today/5": "a", "today/6": "b", "6": "c", "today/7": "d"}
    assert shots(desk) == FIRST | given


def test_a_row_never_labels_a_sample_of_another_batch_than_it_names(desk):
    def label(sample, batch):
        desk.label(pl.DataFrame({"id": [sample], "label": ["a"], "batch": [batch]}))

    label("4", "Today")
    label("today/5", "today")
    with pytest.raises(AnyshotError, match='No batch has the name "toady"'):
        label("6", "toady")
    with pytest.raises(AnyshotError, match='no sample has the id "monday/13"'):
        label("13", "monday")
    assert shots(desk) == FIRST | {"today/4": "a", "today/5": "a"}


def test_a_named_batch_takes_labels_in_row_order_and_no_id_that_it_lacks(desk):
    with pytest.raises(AnyshotError, match=r'no sample has the id "monday/13"'):
        desk.label({"13": "a"}, batch="monday")
    with pytest.raises(
        AnyshotError, match=r'No batch has the name "toady". The closest is "today"'
    ):
        desk.label({"3": "a"}, batch="toady")
    desk.label([None] * 13 + ["a"], batch="today")
    assert shots(desk) == FIRST | {"today/13": "a"}


def test_an_id_that_a_batch_had_too_stays_the_earlier_samples_with_a_warning(desk):
    with pytest.warns(AnyshotWarning, match='the batch "today" came with the same ones'):
        desk.label({"4": "a"})
    with warnings.catch_warnings(action="error", category=AnyshotWarning):
        desk.label({"5": "a", "today/5": "a"})
        desk.label({"6": "a"}, batch="monday")
        desk.label({"13": "a"})
    assert shots(desk) == FIRST | dict.fromkeys(["4", "5", "today/5", "6", "today/13"], "a")


def test_a_table_that_shows_itself_to_be_a_batchs_is_refused(desk, saved):
    desk.add(saved("short.csv", day("wednesday", 5)))
    for ids in (["4", "13"], [*map(str, range(5))]):
        with pytest.raises(AnyshotError, match=r"seems to use the ids that the batch .*`batch=`"):
            desk.label(dict.fromkeys(ids, "a"))
    assert shots(desk) == FIRST


def test_labels_that_fit_a_batchs_predictions_are_refused(tmp_path):
    project = anyshot.create(day("a", 30, labelled=6), tmp_path / "p", encoder="tfidf")
    project.add(day("b", 31)[1:])
    right = {str(row): list(WORDS)[row % 3] for row in range(10, 22)}
    with pytest.raises(AnyshotError, match="seems to use the ids"):
        project.label({str(int(row) - 1): label for row, label in right.items()})
    assert project.label(right).added == 12
