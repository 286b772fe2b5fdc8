import numpy as np
import polars as pl
import pytest

from tests.project.colleagues.conftest import ANIMALS, conflicts_of, labels_of

pytestmark = pytest.mark.filterwarnings("ignore::anyshot.AnyshotWarning")


def filled(table, **labels):
    """A table with the labels of some samples typed in: `s3="fox"` for the id 3."""
    typed = [labels.get(f"s{sample}", label) for sample, label in table["id", "label"].rows()]
    return table.with_columns(label=pl.Series(typed, dtype=pl.String))


def test_the_later_label_teaches_and_the_earlier_is_kept(project):
    project.assign("3", "fox", by="ann")
    assert project.assign("3", "eel", by="Ann ").conflicts == 0
    told = project.assign("3", "owl", by="bo")
    assert (told.conflicts, told.summary) == (
        1,
        "Labelled sample 3 as owl; 1 conflict with ann to settle",
    )
    assert labels_of(project)["3"] == ["owl", "bo"]
    (conflict,) = project.conflicts.open()
    assert [(side.by, side.yes, side.in_use) for side in conflict.sides] == [
        ("ann", ("eel",), False),
        ("bo", ("owl",), True),
    ]
    assert "1 conflict" in str(project.info())
    project.unlabel("3", by="bo")
    assert conflicts_of(project) == {"3": "ann: eel; bo: owl"}


def test_a_conflict_is_listed_exactly_while_last_words_differ(project):
    random, said, last = np.random.default_rng(0), {}, {}
    for _ in range(60):
        sample, by = str(random.integers(3, 6)), str(random.choice(["ann", "bo", "cy"]))
        last[sample] = str(random.choice(["fox", "owl", "none of these"]))
        said.setdefault(sample, {})[by] = last[sample]
        project.assign(sample, last[sample], by=by)
        listed = {
            each.id: {side.by: next(iter(side.yes), "none of these") for side in each.sides}
            for each in project.conflicts.open()
        }
        assert listed == {key: words for key, words in said.items() if len({*words.values()}) > 1}
    assert {key: labels_of(project)[key][0] or "none of these" for key in last} == last


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ({}, ["owl", "bo"]),
        ({"side": "ANN"}, ["fox", "ann|cy"]),
        ({"samples": "3", "labels": "eel"}, ["eel", "cy"]),
        ({"samples": "3", "labels": "none of these"}, [None, "cy"]),
    ],
)
def test_settling_is_an_edit_that_undo_takes_back(project, how, expected):
    project.assign("3", "fox", by="ann")
    project.assign("3", "owl", by="bo")
    assert project.conflicts.settle(**how, by="cy").summary == "Settled the conflict about sample 3"
    assert (labels_of(project)["3"], conflicts_of(project)) == (expected, {})
    assert not project.conflicts.settle().saved
    project.undo()
    assert labels_of(project)["3"] == ["owl", "bo"]
    assert conflicts_of(project) == {"3": "ann: fox; bo: owl"}


def test_a_table_of_conflicts_settles_its_rows_once(project):
    project.assign(["3", "4"], "fox", by="ann")
    project.assign(["3", "4"], "owl", by="bo")
    table = filled(project.conflicts.table(), s3="fox")
    project.label(table, by="cy")
    assert (labels_of(project)["3"][0], list(conflicts_of(project))) == ("fox", ["4"])
    assert not project.label(table, by="cy").saved


def test_conflicts_follow_their_classes(project):
    project.assign(["3", "4"], "fox", by="ann")
    project.assign(["3", "4"], ["owl", "eel"], by="bo")
    project.rename_class("fox", "vixen")
    assert conflicts_of(project)["3"] == "ann: vixen; bo: owl"
    project.merge_classes("vixen", "owl")
    assert conflicts_of(project) == {"4": "ann: owl; bo: eel"}
    project.delete_class("owl")
    assert project.info().conflicts == 0


def test_a_no_contradicts_only_that_class(project):
    project.answer(["3", "4"], "fox", False, by="ann")
    project.assign(["3", "4"], ["fox", "owl"], by="bo")
    assert conflicts_of(project) == {"3": "ann: not fox; bo: fox"}
    project.conflicts.settle(side="ann")
    assert "3" not in labels_of(project)
    assert project.answer("4", "owl", False, by="cy").summary.endswith("with bo to settle")


def test_a_stale_table_gives_way_to_a_colleagues_newer_label(project):
    project.assign(["5", "6", "7"], "eel", by="ann")
    table = project.predictions()
    project.assign(["3", "4", "5", "6"], "fox", by="ann")
    project.assign("8", "fox", by="bo")
    table = filled(table, s3="bat", s5="owl", s6=None, s7="owl", s8="owl", s9="owl")
    told = project.label(table, by="bo")
    assert "Kept a colleague's label on 3 samples" in " ".join(told.notes)
    given = labels_of(project)
    assert [given[sample] for sample in "356789"] == [["fox", "ann"]] * 3 + [["owl", "bo"]] * 3
    assert conflicts_of(project) == {
        "3": "ann: fox; bo: bat",
        "5": "ann: fox; bo: owl",
        "7": "ann: eel; bo: owl",
    }
    project.conflicts.settle()
    project.label(table, by="bo")
    assert (labels_of(project), conflicts_of(project)) == (given, {})


def test_with_several_labels_people_conflict_class_by_class(several):
    several.answer("3", "fox", True, by="ann")
    several.answer("3", "owl", True, by="bo")
    several.answer("3", "eel", False, by="cy")
    assert conflicts_of(several) == {}
    assert labels_of(several)["3"] == [["fox", "owl"], "ann|bo|cy"]
    several.answer("3", "fox", False, by="bo")
    assert conflicts_of(several) == {"3": "ann: fox; bo: not fox"}
    assert labels_of(several)["3"][0] == ["owl"]
    several.conflicts.settle(side="ann", by="ann")
    assert (labels_of(several)["3"][0], conflicts_of(several)) == (["fox", "owl"], {})
    several.assign("3", ["owl", "eel"], by="bo")
    assert conflicts_of(several) == {"3": "ann: fox; cy: not eel; bo: eel, not fox"}


def test_a_class_added_later_is_not_disputed(several):
    several.assign("3", ["fox"], by="ann")
    assert several.assign("3", ["fox", "bat"], by="bo").conflicts == 0


@pytest.mark.parametrize("multilabel", [False, True])
@pytest.mark.parametrize("keep", [False, True])
def test_audit_answers_have_authors_and_conflicts(project, keep, multilabel):
    if multilabel:
        project.make_multilabel()
    as_label = (lambda name: [name]) if multilabel else str
    project.audits.start(3, keep=keep)
    first, second, third = (question.id for question in project.audits.questions())
    project.assign(third, as_label("eel"), by="cy")
    with project.acting_as("ann"):
        project.audits.answer([first, second, third], [as_label("fox")] * 3)
    with project.acting_as("bo"):
        told = project.audits.answer([first, second], [as_label("owl"), as_label("fox")])
    assert told.summary.endswith("1 conflict with ann to settle")
    assert project.conflicts.open()[0].audit
    project.audits.finish()
    given = labels_of(project)
    # With several labels, both have said that the first is no eel.
    assert given[first] == [as_label("owl"), "ann|bo" if multilabel and not keep else "bo"]
    assert given[second] == [as_label("fox"), "ann"]
    assert conflicts_of(project).keys() == {first, third}
    project.conflicts.settle(first, side="ann")
    project.conflicts.settle(third, side="cy")
    given = labels_of(project)
    assert [given[first][0], given[third][0]] == [as_label("fox"), as_label("eel")]
    assert (project.info().shots, conflicts_of(project)) == (len(ANIMALS) + 3 * (not keep), {})


def test_settling_an_open_audits_conflict_teaches_nothing_and_discarding_ends_it(project):
    project.audits.start(2)
    asked = [question.id for question in project.audits.questions()]
    for by, label in ("ann", "fox"), ("bo", "bat"):
        with project.acting_as(by):
            project.audits.answer(asked, [label] * 2)
    project.conflicts.settle(asked[0], side="ann")
    assert [question.answer for question in project.audits.questions()] == ["fox", "bat"]
    assert project.info().shots == len(ANIMALS)
    project.audits.discard()
    assert conflicts_of(project) == {}
