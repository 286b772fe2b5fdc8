"""Attributes in words, through a project: with a real sentence encoder, and with answers alone."""

import numpy as np
import polars as pl
import pytest

import anyshot
from anyshot.project.fitting.attribute_table import StoredAttributes
from anyshot.project.fitting.attribute_words import sentences, wordings
from benchmarks.zeroshot.texts import TABLES
from tests.generated import TRAITS, creatures

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
FEE = "complains of an extra fee"


def worded(*names, descriptions=None):
    empty = np.zeros((0, len(names)))
    return wordings(StoredAttributes(names, empty, empty, descriptions or ("",) * len(names)))


def test_names_become_words_and_codes_do_not():
    assert worded("has_wing_color::blue", "hookedBill", "legs::4", "legs::6", "縞") == [
        *("has wing color: blue", "hooked bill", "legs: 4", "legs: 6", "縞")
    ]
    assert not any(worded("a17", "X", "7", "attr3b", "feature_1", "Feature 2", "q1::2", "V1"))
    assert worded("a17", "red", descriptions=("striped", "")) == ["striped", "red"]


def test_a_phrase_gets_captions_and_a_measure_its_two_ends():
    assert "a photo of something with blue wing color." in sentences("has wing color: blue", True)
    for name in ("wingspan (cm)", "wingspan cm", "wingspan in metres"):
        signs = sentences(name, True)
        assert (signs["it has very large wingspan"], signs["it has very small wingspan"]) == (1, -1)
    sentence = "a bird that clings to the trunk of a tree"
    assert (sentences(sentence, True), sentences(FEE, False)) == ({sentence: 1}, {FEE: 1})


@pytest.fixture
def tickets(data, tmp_path):
    """Eight intents under code names, with their attributes and ground truth, and no shot."""
    table = pl.read_csv(TABLES / "banking.csv")[[0, 1, 3, 4, 6, 7, 9, 10]]
    codes = {name: f"k{number}" for number, name in enumerate(table["class"])}
    rows = pl.read_csv(data / "banking77-train.csv").filter(pl.col("category").is_in(list(codes)))
    rows = rows.group_by("category", maintain_order=True).head(12)
    truth = {str(row): codes[name] for row, name in enumerate(rows["category"])}
    table = table.with_columns(pl.col("class").replace(codes))
    project = anyshot.create(
        rows["text"].to_list(), tmp_path / "p", attributes=table, truth=truth, encoder=ENCODER
    )
    return project, truth


def test_from_a_table_and_no_label_to_a_judged_rewording_and_an_export(tickets, tmp_path):
    project, truth = tickets
    view = project.attributes
    assert view.summary().obstacle is None
    assert project.evaluate().per_class > 0.7
    examples = view.examples(FEE, 8)
    assert {truth[each.id] for each in examples.most} <= {"k0", "k4"}
    assert not {truth[each.id] for each in examples.least} & {"k0", "k4"}
    account = view.explain("0")
    total = sum(term.score for term in account.terms) + account.intercept + account.pool
    assert (total, account.shots) == (pytest.approx(account.gap), 0)
    assert view.errors().shots == 0
    assert {reading.reliability for reading in view.readings()} == {None}
    project.report(tmp_path / "report.html")
    assert "no shot to learn from" in (tmp_path / "report.html").read_text(encoding="utf-8")

    assert view.reword(FEE, "the payment is still pending").effect.changed > 5
    verdict = view.verdict()
    assert (verdict.outcome, verdict.stand_ins) == ("cannot be judged", 0)
    assert "attracts" in str(verdict)
    assert view.real_change().after < view.real_change().before

    project.label({id_: name for id_, name in truth.items() if int(id_) % 12 < 6 and name < "k6"})
    readings = {reading.name: reading for reading in view.readings()}
    assert readings["is about a cash withdrawal at an ATM"].reliability == "reliable"
    assert readings[FEE].agreement < 0.2
    assert readings["asks to cancel"].agreement is None
    view.reword(FEE, "")
    verdict = view.verdict()
    assert (verdict.basis, verdict.stand_ins) == ("stand-in shots", 6)
    assert verdict.change > 0

    project.export(tmp_path / "classifier")
    texts = ["Why was I charged a fee at the cash machine?", "My ATM withdrawal is still pending"]
    assert anyshot.load_classifier(tmp_path / "classifier").predict(texts)["label"].to_list() == [
        *("k4", "k7")
    ]


@pytest.fixture
def unlabelled(tmp_path):
    return anyshot.create(
        creatures(tmp_path / "s.npz"), tmp_path / "p", labels="none", attributes=traits(tmp_path)
    )


def traits(tmp_path):
    with np.load(tmp_path / "s.npz") as file:
        table = pl.DataFrame(file["attributes"], TRAITS, orient="row")
        return table.insert_column(0, pl.Series("class", file["classes"]))


def test_answers_alone_make_a_model_and_follow_their_attribute(unlabelled, tmp_path):
    view, trait = unlabelled.attributes, TRAITS[0]
    assert view.summary().obstacle
    assert view.examples(trait).ranked_by == "nothing"
    with np.load(tmp_path / "s.npz") as file:
        values = file["attributes"][file["truth"], 0]
    order = np.random.default_rng(0).permutation(len(values))
    has, lacks = (
        order[side[order]][:8] for side in (values > values.mean(), values < values.mean())
    )
    view.answer(trait, has.tolist(), True)
    assert view.answer(trait, lacks.tolist(), False).summary.endswith(f"no to {trait} on 8 samples")
    assert view.summary().obstacle is None
    examples = view.examples(trait)
    most, least = (values[[each.row for each in side]] for side in (examples.most, examples.least))
    assert (examples.ranked_by, len(examples.answered)) == ("reading", 16)
    assert most.mean() > values.mean() > least.mean()

    view.reword(trait, "  long   fur ")
    view.rename(trait, "shaggy")
    view.answer("shaggy", int(has[0]), None)
    reading = anyshot.open(unlabelled.path).attributes.readings()[0]
    assert (reading.name, reading.description, reading.answers) == ("shaggy", "long fur", 15)
    view.delete("shaggy")
    view.add("shaggy")
    assert (view.readings()[-1].description, view.readings()[-1].answers) == ("", 0)
    unlabelled.undo(), unlabelled.undo()
    assert view.readings()[0] == reading


def test_an_attribute_can_be_looked_at_before_any_class_exists(tmp_path):
    features = np.random.default_rng(0).normal(size=(9, 4))
    view = anyshot.create(features, tmp_path / "p").attributes
    assert view.readings() == []
    view.add("striped")
    view.answer("striped", "3", True)
    assert (view.readings()[0].agreement, view.examples("striped").most[0].answer) == (None, True)


def test_mistakes_are_named_and_the_papers_method_ignores_answers(tmp_path):
    project = anyshot.create(creatures(tmp_path / "s.npz"), tmp_path / "p", method="paper")
    view, trait = project.attributes, TRAITS[0]
    for call, message in [
        (lambda: view.answer(trait, "0", "yes"), "True, False or None"),
        (lambda: view.answer(trait, "nobody", True), "No sample"),
        (lambda: view.answer("nothing", "0", True), "No attribute"),
        (lambda: view.reword(trait, "x" * 501), "at most 500"),
    ]:
        with pytest.raises(anyshot.AnyshotError, match=message):
            call()
    assert view.answer(trait, "0", True).effect.changed == 0
    assert (view.summary().takes_answers, view.examples(trait).ranked_by) == (False, "model")
    assert view.readings()[0].agreement is not None
