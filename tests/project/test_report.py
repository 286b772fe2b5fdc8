import re
from html.parser import HTMLParser

import numpy as np
import polars as pl
import pytest

import anyshot
from tests.generated import blobs, creatures, photos


class Report(HTMLParser):
    def __init__(self, project, folder, by_column=None):
        super().__init__()
        self.tags, self.text = [], ""
        project.report(folder / "report.html", by_column)
        self.html = (folder / "report.html").read_text(encoding="utf-8")
        self.feed(self.html.partition("</style>")[2])
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_without_an_audit_it_claims_no_accuracy_and_shows_names_as_text(tmp_path):
    project = anyshot.create(photos(tmp_path / "photos"), tmp_path / "p", encoder="colour")
    name = '<img src="x"> & {{ 1 + 1 }}'
    project.rename_class("red", name)
    report = Report(project, tmp_path)
    assert "the accuracy is unknown" in report.text
    assert "%" not in report.text.partition("Learners")[0]
    assert name in report.text
    links = [
        value for _, own in report.tags for key, value in own.items() if key in ("src", "href")
    ]
    assert len(links) >= 18
    assert all(link.startswith("data:image/jpeg") for link in links)
    assert not re.search(r"<script|url\(|@import|https?:", report.html)
    assert str(tmp_path) not in report.html


def test_it_gives_the_test_set_its_promises_and_the_counts(tmp_path):
    table = pl.DataFrame(
        {"vector": np.eye(2)[np.arange(200) % 2] + np.linspace(0, 0.3, 200)[:, None]}
    )
    table = table.with_columns(site=pl.Series(["<north>", "south"] * 100))
    project = anyshot.create(table, tmp_path / "p", labels={0: "a", 1: "b"})
    project.audits.start(100, keep=True)
    project.audits.answer_table({q.id: "ab"[q.row % 2] for q in project.audits.questions()})
    project.audits.finish()
    text = Report(project, tmp_path).text
    assert "100 of 100 predictions for the test set were right" in text
    assert re.search("80% 100% 90% 100% 95% .* 99% none", text)
    assert "{}{:,} {:,} to {:,}".format(*project.counts().row(0)) in text
    assert "north" not in text
    assert "<north> a" in Report(project, tmp_path, "site").text


def test_it_gives_the_audit_and_says_when_it_is_out_of_date(tmp_path):
    project = anyshot.create(blobs(tmp_path / "blobs.npz"), tmp_path / "p")
    project.audits.start(10)
    answers = {q.id: "abc"[(q.row + (k < 3)) % 3] for k, q in enumerate(project.audits.questions())}
    project.audits.answer_table(answers)
    project.audits.finish()
    project.label({sample: "abc"[int(sample) % 3] for sample in answers})
    for sample in project.suggest(5)["id"]:
        project.label({sample: "abc"[int(sample) % 3]})
    project.rename_class("a", "undone")
    project.undo()
    text = Report(project, tmp_path).text
    assert "Audited accuracy70.0% 34.8% to 93.3%, at 3 shots" in text
    assert "out of date" not in text
    assert f"{project.evaluate().accuracy:.1%} of 42 predictions are right" in text
    assert "Accuracy as labels were added" in text
    assert "6 edits of labels" in text
    assert "undone" not in text
    project.delete_class("c")
    text = Report(project, tmp_path).text
    assert "Audited accuracy (out of date)70.0%" in text
    assert f"out of date: {project.audits.results()[0].moved} predictions changed" in text


def test_it_diagnoses_attributes(tmp_path):
    project = anyshot.create(creatures(tmp_path / "creatures.npz"), tmp_path / "p")
    project.attributes.steer({"wings": 0.5})
    text = Report(project, tmp_path).text
    bars = project.attributes.errors()
    blame = {
        name: sum(segment.under[k] + segment.over[k] for segment in bars.segments)
        for k, name in enumerate(bars.attributes)
    }
    assert f"gets {bars.errors} of {bars.shots} wrong" in text
    assert f"Sees too much of it {' '.join(sorted(blame, key=blame.get, reverse=True))}" in text
    assert "wings 0.5." in text
    assert f"c11{project.attributes.lookalikes('c11')[0].name}" in text


def test_a_project_with_no_class_has_a_report_and_it_is_only_ever_html(tmp_path):
    project = anyshot.create(["one text", "another text"], tmp_path / "p", encoder="tfidf")
    assert "gives 2 samples: 0 shots" in Report(project, tmp_path).text
    with pytest.raises(anyshot.AnyshotError, match=r"ending \.html"):
        project.report(tmp_path / "report.pdf")
