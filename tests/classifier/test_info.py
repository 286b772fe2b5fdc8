import json
import sys
import warnings
from datetime import UTC, datetime
from pathlib import Path

import polars as pl
import pytest

import anyshot
from anyshot.cli import main
from tests.generated import COLOURS, blobs, image, photos

FORMAT_1 = Path(__file__).parent / "formats" / "1" / "auto-tfidf"


@pytest.fixture
def run(monkeypatch, capfd):
    def run(*words, status=0):
        monkeypatch.setattr(sys, "argv", ["anyshot", *map(str, words)])
        with warnings.catch_warnings(), pytest.raises(SystemExit) as stop:
            main()
        out, err = capfd.readouterr()
        assert stop.value.code == status, err
        return out, err

    return run


def test_a_classifier_records_its_state_and_what_was_measured(tmp_path, run):
    project = anyshot.create(blobs(tmp_path / "blobs.npz"), tmp_path / "p.anyshot")
    project.audits.start(12)
    project.audits.answer_table({q.id: "abc"[q.row % 3] for q in project.audits.questions()})
    project.audits.finish()
    project.label({"3": "b", "6": "b", "9": "b"})
    step, evaluation = project.history()[-1].id, project.evaluate()
    project.label({"12": "c"})
    project.undo()
    started = datetime.now(UTC).replace(microsecond=0)
    project.export(tmp_path / "c")

    info = anyshot.load_classifier(tmp_path / "c").info()
    record, (audit, truth) = info.provenance, info.provenance.accuracy
    assert started <= datetime.fromisoformat(record.made) <= datetime.now(UTC)
    assert (record.project, record.step, record.samples) == ("p.anyshot", step, 60)
    assert [c.shots for c in info.classes] == [c.shots for c in project.info().classes]
    (audited,) = project.audits.results()
    assert (audit.share, audit.current) == (audited.accuracy, not audited.out_of_date)
    assert truth.share.right / truth.share.of == pytest.approx(evaluation.accuracy)
    assert f"from step {step} of p.anyshot" in run("info", tmp_path / "c")[0]
    assert json.loads(run("info", tmp_path / "c", "--json")[0])["provenance"]["step"] == step

    with pytest.warns(anyshot.AnyshotWarning, match=f"Left out {record.shots} samples"):
        again = anyshot.evaluate(tmp_path / "c", tmp_path / "blobs.npz")
    assert again.samples == evaluation.samples


def test_a_classifier_is_scored_on_folders_or_a_table_of_truth(tmp_path, run):
    project = anyshot.create(photos(tmp_path / "photos"), tmp_path / "p", encoder="colour")
    classifier, new = tmp_path / "c", tmp_path / "new"
    project.export(classifier)
    assert "accuracy was not measured" in run("info", classifier)[0]
    for seed, colour in enumerate(COLOURS, 500):
        image(new / colour.upper() / "a.png", colour, seed)
    image(new / "RED" / "shot.png", "red", 0)
    image(new / "violet" / "b.png", "blue", 600)

    out, err = run("evaluate", classifier, new, "--json")
    assert (json.loads(out)["samples"], json.loads(out)["accuracy"]) == (4, 0.75)
    assert "Left out 1 sample" in err
    assert 'no class "violet"' in err
    assert json.loads(run("evaluate", classifier, new, "--among", "red,blue", "--json")[0])[
        "accuracy"
    ] == pytest.approx(1)

    truth = pl.DataFrame({"id": ["violet/b.png", "RED/a.png"], "label": ["blue", "green"]})
    truth.write_csv(tmp_path / "truth.csv")
    out, _ = run("evaluate", classifier, new, "--truth", tmp_path / "truth.csv", "--json")
    assert (json.loads(out)["samples"], json.loads(out)["accuracy"]) == (2, 0.5)

    assert "Name a labelled SOURCE" in run("evaluate", classifier, status=1)[1]
    assert "no true labels" in run("evaluate", classifier, new / "violet", status=1)[1]
    assert "No sample is left" in run("evaluate", classifier, tmp_path / "photos", status=1)[1]
    assert "export" in run("evaluate", tmp_path / "p", new, status=1)[1]


def test_a_classifier_of_format_1_says_what_it_lacks():
    classifier = anyshot.load_classifier(FORMAT_1 / "classifier")
    assert "does not record when" in str(classifier.info())
    texts = pl.read_csv(FORMAT_1 / "new.csv")
    labelled = texts.with_columns(verdict=classifier.predict(texts)["label"])
    with pytest.warns(anyshot.AnyshotWarning, match="does not record its shots"):
        evaluation = anyshot.evaluate(classifier, labelled, label_column="verdict")
    assert (evaluation.accuracy, evaluation.samples) == (1, len(texts))
    assert "pool" not in str(evaluation)
