"""Every example in the manual runs, on slices of the real data."""

import re
import shlex
import sys
import warnings
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import polars as pl
import pytest
import typer

import anyshot
from anyshot.cli import app, main
from anyshot.encoders import pinning
from benchmarks.field.tasks import TASKS
from tests.field_guide import birds

DOCS = Path(__file__).parents[1] / "docs"
SMALL_TEXT_ENCODERS = ("sentence-transformers/all-MiniLM-L6-v2", "google/flan-t5-small", "tfidf")
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
BY_FILE_NAME = pl.col("id").str.extract(r"^\w+", 0)


def unpack(archive, classes, per_class, place):
    """Writes a zip's first images of each class to `place(class, number)`."""
    with ZipFile(archive) as images:
        for name in classes:
            members = [m for m in images.namelist() if m.startswith(name) and m.endswith(".jpg")]
            for number, member in enumerate(members[:per_class]):
                path = Path(place(name, number))
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(images.read(member))


def photos(data):
    def place(name, number):
        return f"{'photos' if number else 'new-photos'}/{name}-{number}.jpg"

    unpack(data / "eurosat-images.zip", ["Forest", "River", "Highway"], 5, place)


def tickets(data):
    table = (
        pl.read_csv(data / "banking77-train.csv").group_by("category", maintain_order=True).head(20)
    )
    given = pl.when(pl.int_range(pl.len()) % 10 == 0).then("category")
    table.head(80).select("text", given).write_csv("tickets.csv")


def exported_tickets(data):
    tickets(data)
    # ONNX graphs take long to make, and have tests of their own.
    anyshot.create("tickets.csv", encoder="tfidf")


def week(data):
    """Three days' files, and a person who knows each ticket's class."""
    classes = ["card_arrival", "exchange_rate", "terminate_account", "change_pin"]
    table = pl.read_csv(data / "banking77-train.csv")
    new_kind = table.filter(category="age_limit").head(2)
    table = table.filter(pl.col("category").is_in(classes))
    table = table.unique("text", maintain_order=True).sample(fraction=1, shuffle=True, seed=0)
    table = pl.concat([new_kind, table])
    for name, rows in (
        ("tuesday", table[:20]),
        ("wednesday", table[20:120]),
        ("friday", table[120:130]),
    ):
        rows.select("text").write_csv(f"{name}.csv")
    given = pl.when(pl.int_range(pl.len()) < 40).then("category")
    table[130:].select("text", given).write_csv("tickets.csv")
    anyshot.create("tickets.csv", encoder="tfidf")
    return {"person": pl.col("text").replace(dict(table.select("text", "category").rows()))}


def project_of(name):
    return lambda data: {"project": anyshot.create(data / f"{name}.npz")}


def attributes(data):
    birds(data)
    Path("birds").rename("photos")
    return project_of("awa")(data)


SETTINGS = {
    "guides/photos.md": photos,
    "guides/texts.md": tickets,
    "guides/week.md": week,
    "guides/find.md": tickets,
    "guides/several-labels.md": tickets,
    "guides/attributes.md": birds,
    "guides/colleagues.md": exported_tickets,
    "encoders.md": photos,
    "exports.md": photos,
    "deploying.md": exported_tickets,
    "views/attributes.md": attributes,
}


def commands(block):
    lines = (shlex.split(line, comments=True) for line in block.splitlines())
    return [words for words in lines if words[:1] == ["anyshot"] and words[1] != "demo"]


def examples(page):
    found = EXAMPLE.findall((DOCS / page).read_text(encoding="utf-8"))
    return [
        (language, block) for language, block in found if language == "python" or commands(block)
    ]


def run(words, person, monkeypatch):
    if words[1] == "label" or "--answers" in words:
        file = words[words.index("--answers") + 1 if "--answers" in words else 3]
        pl.read_csv(file, infer_schema=False).with_columns(label=person).write_csv(file)
    # `create` takes the options of `open`, and returns. The page has tests of its own.
    monkeypatch.setattr(sys, "argv", ["create" if word == "open" else word for word in words])
    with warnings.catch_warnings(), pytest.raises(SystemExit) as stop:
        main()
    assert stop.value.code == 0, words


PAGES = sorted(page.relative_to(DOCS).as_posix() for page in DOCS.rglob("*.md"))


def run_page(page, names, monkeypatch):
    for language, block in examples(page):
        if language == "python":
            exec(compile(block, page, "exec"), names)
        else:
            for words in commands(block):
                run(words, names.get("person", BY_FILE_NAME), monkeypatch)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)))
def test_the_examples_run(page, data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(pinning._DEFAULTS, "texts", SMALL_TEXT_ENCODERS)
    names = SETTINGS.get(page, project_of("cifar-fs"))(data) or {}
    run_page(page, {"anyshot": anyshot, "np": np} | names, monkeypatch)


def test_the_readmes_examples_run(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The guides run the default models.
    monkeypatch.setattr(pinning, "_DEFAULTS", pinning._MODEL_FREE)
    monkeypatch.setattr("webbrowser.open", lambda url: None)
    photos(data)
    tickets(data)
    names = {}
    run_page("../README.md", names, monkeypatch)
    names["project"].close()
    assert len(pl.read_csv("predictions.csv")) == 12
    assert "refund" in names["project"].classes


def test_the_reference_names_every_command_and_every_option_of_open():
    text = (DOCS / "reference" / "cli.md").read_text(encoding="utf-8")
    known = typer.main.get_command(app).commands
    options = [name for p in known["open"].params for name in p.opts if name.startswith("--")]
    assert [name for name in (*known, *options) if f"`{name}" not in text] == []


def result(table, row, column):
    """A cell of a benchmark's table, by the start of its row and its column's number."""
    lines = (DOCS / "results" / f"{table}.md").read_text(encoding="utf-8").splitlines()
    (line,) = (line for line in lines if line.startswith(f"| {row}"))
    return line.split("|")[1 + column].strip(" *")


def test_the_readmes_figures_are_the_benchmarks():
    readme = (DOCS.parent / "README.md").read_text(encoding="utf-8")
    claims = readme.partition("## What you get")[2].partition("| If you need")[0]
    assert re.findall(r"\d+\.\d+", claims) == [
        result("field-protocol", "Geometric mean", 4),
        result("field-protocol", "solar", 4),
        result("field-protocol", "Geometric mean", 5),
        result("field-calibration", "Mean", 2),
        result("fewshot-protocol", "Geometric mean", 5),
        result("fewshot-protocol", "Geometric mean", 6),
        result("zeroshot-words-birds", "Words, with the pool", 1),
        result("zeroshot-words-birds", "Words, no pool", 1),
        result("speed-loop", "`auto`: one new label", 2),
        *(result("speed-cascade", f"{name} |", 3) for name in ("EuroSAT", "CUB", "Banking77")),
    ]
    ratios = {task: float(result("field-protocol", task, 4)) for task in TASKS}
    assert max(ratios, key=ratios.get) == "solar"
