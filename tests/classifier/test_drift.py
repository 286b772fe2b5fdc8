import warnings
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import anyshot
from anyshot.sources import reading

CENTRES = 3 * np.random.default_rng(0).standard_normal((3, 24))


def vectors(classes, seed):
    return CENTRES[classes] + np.random.default_rng(seed).standard_normal((len(classes), 24))


@pytest.fixture(params=[{}, {"method": "paper"}, {"multilabel": True}], ids=str)
def project(request, tmp_path):
    made = anyshot.create(vectors([0, 1] * 100, 0), tmp_path / "p", **request.param)
    made.label({"0": "a", "1": "b", "2": "a", "3": "b"})
    return made


def test_a_new_class_is_marked_and_told_of_by_the_project_and_its_export(
    project, tmp_path, monkeypatch
):
    project.export(tmp_path / "c")
    classifier = anyshot.load_classifier(tmp_path / "c")
    with warnings.catch_warnings(action="error"):
        usual = classifier.predict(vectors([0, 1] * 50, 1))
    assert not classifier.drift(usual).drifted

    mixed = vectors([2] * 20 + [0, 1] * 20, 2)
    with pytest.warns(anyshot.AnyshotWarning, match=r"have drifted.*2\d of 60 are unfamiliar"):
        table = project.predict(mixed)
    assert table["unfamiliar"][:20].all()
    assert table["label"].null_count() == 0
    # A batch is judged whole, though its last parts are usual.
    monkeypatch.setattr(reading, "PART_ROWS", 16)
    with pytest.warns(anyshot.AnyshotWarning, match=r"of 60 are unfamiliar") as caught:
        assert classifier.predict(mixed).equals(table)
    assert str(classifier.drift(table)) in str(caught[0].message)


def test_a_kind_in_the_pool_is_unfamiliar_until_it_has_a_shot_and_is_no_drift(tmp_path):
    project = anyshot.create(vectors([0, 1] * 200 + [2] * 100, 0), tmp_path / "p")
    project.label({row: "ab"[row % 2] for row in range(20)})
    project.export(tmp_path / "c")
    classifier, new = anyshot.load_classifier(tmp_path / "c"), vectors([0, 1] * 80 + [2] * 40, 1)
    with warnings.catch_warnings(action="error"):
        table = classifier.predict(new)
    assert table.equals(project.predict(new))
    assert table["unfamiliar"][:160].sum() <= 5 < 35 <= table["unfamiliar"][160:].sum()
    assert classifier.drift(table).usual_familiarity == pytest.approx(0.4, abs=0.02)
    assert classifier.drift(table[140:]).drifted
    project.label(dict.fromkeys(range(400, 406), "c"))
    assert project.predict(new)["unfamiliar"].sum() <= 6


def test_what_was_set_aside_is_not_familiar(tmp_path):
    project = anyshot.create(vectors([0, 1] * 100 + [2] * 30, 0), tmp_path / "p")
    project.label({"0": "a", "1": "b", "200": "b"})
    new = vectors([2] * 10, 1)
    assert project.predict(new)["unfamiliar"].sum() <= 2
    project.set_aside(range(200, 230))
    with pytest.warns(anyshot.AnyshotWarning, match="10 of 10 are unfamiliar"):
        project.predict(new)


def test_tfidf_marks_unknown_words_and_not_a_blank_text(tmp_path):
    rng = np.random.default_rng(0)
    words = ["card", "lost", "refund", "late", "fee", "bank", "my", "the", "please", "why"]
    texts = [" ".join(rng.choice(words, 6)) for _ in range(100)]
    project = anyshot.create(texts, tmp_path / "p", encoder="tfidf")
    project.label({"0": "a", "1": "b"})
    with pytest.warns(anyshot.AnyshotWarning, match="empty"):
        table = project.predict(pl.DataFrame({"text": ["my card", ""], "unfamiliar": ["x", "y"]}))
    assert table["familiarity"].is_null().to_list() == [False, True]
    assert table["source_unfamiliar"].to_list() == ["x", "y"]
    project.export(tmp_path / "c")
    classifier = anyshot.load_classifier(tmp_path / "c")
    assert classifier.drift(table).samples == 1
    with pytest.warns(anyshot.AnyshotWarning, match="have drifted"):
        assert classifier.predict([f"Größe {n} 東京" for n in range(10)])["unfamiliar"].all()


def test_a_project_of_few_samples_has_no_check_today_or_tomorrow(tmp_path):
    project = anyshot.create(vectors([0, 1] * 9, 0), tmp_path / "p")
    project.label({"0": "a", "1": "b"})
    for opened in (project, anyshot.open(tmp_path / "p")):
        assert "unfamiliar" not in opened.predict(vectors([2], 1)).columns


def test_a_classifier_of_format_1_has_no_check():
    case = Path(__file__).parent / "formats" / "1" / "auto-tfidf"
    classifier = anyshot.load_classifier(case / "classifier")
    table = classifier.predict(case / "new.csv")
    assert "unfamiliar" not in table.columns
    assert classifier.drift(table) is None
