"""Labels while files go out and come back and the source changes, against a plain record."""

import random
import shutil

import polars as pl
import pytest

import anyshot
from anyshot import AnyshotError
from anyshot.sources import write_table
from tests.generated import image
from tests.labelling import filled

pytestmark = pytest.mark.filterwarnings("ignore::anyshot.AnyshotWarning")

STEPS = 60


class Days:
    """A state machine. Each content is a number, and each label names the content that it was for.

    So a label on other content shows in its own name, and `held` has the labels that must be there.
    """

    def __init__(self, folder, kind, seed):
        self.folder, self.kind, self.random = folder, kind, random.Random(seed)
        self.source = folder / ("photos" if kind == "images" else "texts.csv")
        self.counter = iter(range(10**6))
        self.rows = [(next(self.counter), content) for content in range(8)]
        """Each row's id and content."""
        self.held = {}
        """By content, the last label that was given to it."""
        self.files = []
        """Each exported table, with the content of each id and the labels typed since."""
        self.imported = 0
        self.write()
        encoder = "colour" if kind == "images" else "tfidf"
        self.project = anyshot.create(self.source, folder / "p", encoder=encoder, method="paper")
        self.label()
        self.last = self.shots()

    def write(self):
        if self.kind == "images":
            shutil.rmtree(self.source, ignore_errors=True)
            for sample, content in self.contents().items():
                image(self.source / sample, "red", content)
        else:
            table = pl.DataFrame(
                [(f"t{i}", f"text no {c}") for i, c in self.rows], ["id", "text"], orient="row"
            )
            table.select("text" if self.kind == "numbered texts" else pl.all()).write_csv(
                self.source
            )

    def contents(self):
        """By id. Images are named after their place, as a camera numbers them."""
        forms = {"texts with ids": "t{id}", "numbered texts": "{row}", "images": "{row:03}.png"}
        return {forms[self.kind].format(id=i, row=n): c for n, (i, c) in enumerate(self.rows)}

    def new_label(self, content):
        return f"for {content} take {next(self.counter)}"

    def label(self):
        sample, content = self.random.choice(list(self.contents().items()))
        self.held[content] = self.new_label(content)
        self.project.label({sample: self.held[content]})

    def export(self):
        table = (
            self.project.suggest(4) if self.random.random() < 0.4 else self.project.predictions()
        )
        self.files.append((table, self.contents(), {}))

    def edit_export(self):
        table, contents, typed = self.random.choice(self.files)
        for sample in self.random.sample(table["id"].to_list(), min(2, len(table))):
            typed[sample] = self.new_label(contents[sample])

    def import_export(self):
        place = self.random.randrange(len(self.files))
        table, contents, typed = self.files[place]
        table = filled(table, typed).sample(fraction=1, shuffle=True, seed=next(self.counter))
        write_table(table, self.folder / "returned.csv")
        before, now = self.last, self.contents()
        counts = [sum(c == contents[sample] for c in now.values()) for sample in typed]
        try:
            self.project.label(self.folder / "returned.csv")
        except AnyshotError:
            assert any(count != 1 for count in counts), "Every row's content was unique."
            assert self.shots() == before
            typed.clear()
            return
        after = self.shots()
        assert set(typed.values()) <= set(after.values())
        self.held |= {contents[sample]: label for sample, label in typed.items()}
        assert typed or after == before
        self.imported += len(typed)
        self.files[place] = table, contents, {}

    def sort(self):
        self.random.shuffle(self.rows)

    def insert(self):
        self.add(100 + next(self.counter))

    def duplicate(self):
        self.add(self.random.choice(self.rows)[1])

    def add(self, content):
        self.rows.insert(self.random.randrange(len(self.rows)), (next(self.counter), content))

    def remove(self):
        if len(self.rows) > 5:
            _, content = self.rows.pop(self.random.randrange(len(self.rows)))
            # Of exact copies, the one that went may be the one with the last label.
            self.held.pop(content, None)

    def shots(self):
        return dict(self.project.predictions().filter(labelled_by="person")["id", "label"].rows())

    def step(self):
        changes = (self.sort, self.insert, self.duplicate, self.remove)
        returns = (self.edit_export, self.edit_export, self.import_export, self.import_export)
        action = self.random.choice(
            [self.label, self.export, *changes, *(returns * bool(self.files))]
        )
        before = set(self.last.values())
        action()
        if action in changes:
            self.write()
            self.project = anyshot.open(self.folder / "p")
        contents, shots = self.contents(), self.shots()
        self.last = shots
        assert all(label.startswith(f"for {contents[sample]} ") for sample, label in shots.items())
        assert set(self.held.values()) <= set(shots.values())
        if action in changes and (lost := before - set(shots.values())):
            assert (action, len(lost)) == (self.remove, 1)
            assert "lacks" in " ".join(self.project.info().changes)


@pytest.mark.parametrize("kind", ["numbered texts", "texts with ids", "images"])
def test_no_label_moves_to_other_content_or_is_lost(tmp_path, kind):
    days = Days(tmp_path, kind, seed=1)
    for _ in range(STEPS):
        days.step()
    assert days.imported > 0


def test_three_days_by_the_guide_teach_as_much_as_the_answers_given_directly(data, tmp_path):
    reviews = pl.read_csv(data / "field" / "reviews.csv").unique("text", maintain_order=True)
    pool, test = reviews.filter(split="pool"), reviews.filter(pl.col("split") != "pool")
    truth = dict(reviews["text", "truth"].rows())
    first = pl.when(pl.int_range(pl.len()) < 10).then("truth")
    table, source = pool.select("text", category=first), tmp_path / "reviews.csv"
    table.head(600).write_csv(source)
    project = anyshot.create(source, tmp_path / "p", label_column="category", encoder="tfidf")
    answers = dict(table.drop_nulls().rows())
    for day in (1, 2, 3):
        routed = project.predictions()
        routed = project.predictions(min_probability=routed["probability"].quantile(0.25))
        blanks = {text: truth[text] for text in routed.filter(pl.col("label").is_null())["text"]}
        write_table(filled(routed, blanks, "text"), tmp_path / f"day {day}.xlsx")
        answers |= blanks
        # Overnight the source grows and is sorted anew. In the morning every file is imported.
        table.head(600 + 100 * day).sample(fraction=1, shuffle=True, seed=day).write_csv(source)
        project = anyshot.open(tmp_path / "p")
        for file in sorted(tmp_path.glob("day *.xlsx"), reverse=True):
            project.label(file)

    found = project.predictions()
    assert dict(found.filter(labelled_by="person")["text", "label"].rows()) == answers
    table.head(600).write_csv(again := tmp_path / "again.csv")
    anyshot.create(again, tmp_path / "q", label_column="category", encoder="tfidf")
    shutil.copy(source, again)
    direct = anyshot.open(tmp_path / "q")
    direct.label(
        {sample: answers[text] for sample, text in found["id", "text"].rows() if text in answers}
    )
    looped, given = (
        (p.predict(test["text"].to_list())["label"] == test["truth"]).mean()
        for p in (project, direct)
    )
    assert looped >= given > 0.6
