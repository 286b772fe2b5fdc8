"""Each kind of action in FSLDiagnotor's case studies (section 7.2), with ground truth as the user.

`benchmarks/workbench/bench_case_studies.py` follows the whole sequences over many seeds.
"""

import re
from itertools import product

import numpy as np
from playwright.sync_api import expect

import anyshot
from tests.page.learners_page import cell, heading, panel
from tests.page.samples_page import lasso, last_edit, on_screen, strip
from tests.page.waiting import PATIENCE_MS, expect_selection, settle, until


class Expert:
    """Acts through the page. Python tells it only where to click, and what a sample really is."""

    def __init__(self, page, project):
        self.page, self.project, self.view = page, project, project.learners
        self.truth = project.workspace.snapshot().true_names

    def edit(self, control):
        """Click something that makes an edit, and wait until the page has shown it."""
        steps = len(self.project.history())
        control.click()
        until(self.page, lambda: len(self.project.history()) > steps)
        expect(last_edit(self.page)).to_contain_text(self.project.history()[-1].summary)
        settle(self.page)

    def button(self, name, **options):
        return self.page.get_by_role("button", name=name, **options)

    def card(self, sample):
        return strip(self.page).get_by_role("group", name=f"Sample {sample}", exact=True)

    def label(self, sample):
        self.card(sample).hover()
        self.card(sample).get_by_role("button", name="Label as").click()
        name = self.truth[int(sample)]
        self.edit(self.page.get_by_role("listbox").get_by_role("option", name=name, exact=True))
        assert self.project.samples.get([sample])[0].label == name

    def remove(self, shot):
        self.card(shot).hover()
        self.edit(self.card(shot).get_by_label("Remove shot"))
        assert self.project.samples.get([shot])[0].label is None

    def recommend_shots(self, n, region=None):
        self.button("Suggest shots", exact=True).click()
        self.page.get_by_label("How many shots to add").fill(str(n))
        self.page.keyboard.press("Enter")
        advice = self.project.shots.recommend(n, region)
        settle(self.page)
        expect(self.button("Accept all")).to_contain_text(f"+{n} ")
        return advice

    def recommend_learners(self):
        proposed = self.view.recommend().proposed.names
        self.button("Suggest learners").click()
        self.edit(self.button("Apply"))
        assert self.view.table().filter("on")["learner"].to_list() == proposed

    def click_bar(self, learner, classes, part, name=None):
        cell(self.page, learner, name or classes[0]).press("Enter")
        words = part.replace("_", " ").capitalize()
        self.page.get_by_role("group", name="Who predicts it").get_by_text(words).click()
        samples = self.view.find(learner, classes, part)
        expect_selection(self.page, self.project, samples)
        return samples

    def over_predicted(self, learner):
        matrix = self.view.matrix()
        row = [row.name for row in matrix.learners].index(learner)
        return matrix.classes[np.argmax(matrix.tally.learner_only[row])].name

    def gain(self, learner, name):
        """Right less wrong samples among those that only the learner gives this class."""
        bar = self.view.find(learner, name, "learner_only")
        return sum(1 if self.truth[int(sample)] == name else -1 for sample in bar)


def test_mnist(data, tmp_path, show, refine):
    # The paper has no learner that reads the classes' names.
    arrays = {
        key: array for key, array in np.load(data / "mnist.npz").items() if key != "name_scores"
    }
    project = anyshot.create(arrays, tmp_path / "p", method="paper")
    page = show(project, "samples")
    expert, view = Expert(page, project), project.learners
    expert.recommend_learners()

    # The learner that differs most lowers the confidence in some regions.
    on = view.table().filter("on").sort("different", descending=True)["learner"].to_list()
    suspect = on[0]
    expert.button(re.compile(f"^{suspect.replace('@', ' ?@')}$")).click()
    measured = view.measure_influence(suspect)
    lowered = np.flatnonzero(measured.change <= -measured.threshold)
    influence = page.get_by_role("group", name="Influence")
    expect(influence).to_contain_text(f"less sure of {len(lowered):,}")

    with page.expect_response(
        lambda answer: "refined" in answer.headers.get("x-anyshot-map", ""), timeout=4 * PATIENCE_MS
    ):
        refine(project.map)
    places = on_screen(page, project)[lowered]
    densest = (np.abs(places[:, None] - places).max(axis=2) < 25).sum(axis=1).argmax()
    lasso(page, places[densest] + 25 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]))
    until(page, lambda: len(project.selection) > 2)
    region = project.selection
    expect(panel(page).locator(".solid:not([d=''])").first).to_be_attached()
    for change in expert.recommend_shots(2, region).add:
        assert change.id in region
        expert.label(change.id)

    # Its longest bar holds mistakes: one gets a label, and the learner goes.
    expert.label(expert.click_bar(suspect, [expert.over_predicted(suspect)], "learner_only")[0])
    expert.edit(page.get_by_role("switch", name=f"Use {suspect}", exact=True))

    # The page offers shots for the changed learners: some to add, some to remove.
    page.keyboard.press("Escape")
    expect(expert.button("Next step")).to_contain_text("See which shots suit them")
    expert.button("Show a grid").click()
    advice = expert.recommend_shots(2)
    for change in advice.add:
        expert.label(change.id)
    expert.remove(advice.remove[0].id)
    expect(panel(page)).to_contain_text("The shots changed")

    # A learner that is right where the ensemble is wrong joins it, and is raised.
    off = view.table().filter(on=False)["learner"]
    ally, digit = max(product(off, project.classes), key=lambda bar: expert.gain(*bar))
    expert.edit(page.get_by_role("switch", name=f"Use {ally}", exact=True))
    expert.click_bar(ally, [digit], "learner_only")
    expect(page.get_by_role("group", name="Confidence histogram")).to_be_visible()
    expert.edit(expert.button("Raise"))
    assert view.table().filter(learner=ally)["weight"].item() > 1
    first, *_, last = project.history()
    assert last.effect.accuracy > first.effect.accuracy


def test_cifar_fs(data, tmp_path, show):
    project = anyshot.create(data / "cifar-fs.npz", tmp_path / "p")
    page = show(project, "samples")
    expert, view = Expert(page, project), project.learners

    def cluster_of(name):
        return next(c.members for c in view.clusters("classes") if name in c.members)

    # One class is dragged into the furniture, and another taken out of its cluster.
    assert {"baby", "man", "woman"} <= set(cluster_of("man"))
    assert len(cluster_of("plain")) > 1
    expert.button(re.compile("^Expand .*plain")).click()
    settle(page)
    expert.button("Arrange plain").click()
    expert.edit(expert.button("Take out of the cluster"))
    assert cluster_of("plain") == ("plain",)
    heading(page, "columnheader", "telephone").drag_to(heading(page, "columnheader", "wardrobe"))
    until(page, lambda: {"telephone", "wardrobe"} <= set(cluster_of("bed")))
    settle(page)

    # The class with the lowest mean confidence gets a shot from its least sure samples.
    worst = min(view.matrix().classes, key=lambda column: column.confidence)
    expert.button("More for all learners and classes").click()
    expert.button("Expand all classes").click()
    settle(page)
    cell(page, "resnet18", worst.name).press("Enter")
    expect(panel(page)).to_contain_text(f"mean confidence {worst.confidence:.2f}")
    page.get_by_role("group", name="Confidence histogram").get_by_role("button").nth(1).click()
    unsure = view.find([], worst.name, "ensemble", 0)
    expect_selection(page, project, unsure)
    expert.label(unsure[0])

    # A learner's own bar shows samples unlike the shots, and the region gets more shots.
    expert.label(expert.click_bar("resnet18", ["snail"], "learner_only")[0])
    region = expert.click_bar("resnet18", ["snail"], "ensemble_only")
    for change in expert.recommend_shots(2, region).add:
        expert.label(change.id)

    # The shot that covers least is an outlier.
    outlier = project.shots.by_coverage().row(-1, named=True)
    expert.button("Shots", exact=True).click()
    page.get_by_label("Order of the shots").select_option("least")
    settle(page)
    expert.card(outlier["id"]).get_by_role("button").first.click()
    coverage = page.get_by_role("group", name="Coverage")
    expect(coverage).to_contain_text(f"covers {outlier['covers']} sample")
    expert.button("1 selected", exact=True).click()
    expert.remove(outlier["id"])

    # Learners adapt to the shots, and shots to the learners.
    page.keyboard.press("Escape")
    expect(panel(page)).to_contain_text("The shots changed")
    expert.recommend_learners()
    expert.button("Next step").click()
    expert.label(expert.recommend_shots(1).add[0].id)
    assert project.info().shots == 60 + 5 - 1
