"""Every public Python call and every route, in an order in which each is possible."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from anyshot import Project


@dataclass(frozen=True)
class Call:
    route: str = ""
    """A method and a path under api/, with its query."""
    body: Any = None
    python: str = ""
    """A path from `anyshot`, from the last result of a class, or else from the project."""
    arguments: Sequence[Any] = ()
    keywords: dict[str, Any] = field(default_factory=dict)

    def like(self, python: str, *arguments: Any, **keywords: Any) -> "Call":
        """This route, with the Python call that does the same."""
        return Call(self.route, self.body, python, arguments, keywords)


def route(line: str, **body: Any) -> Call:
    return Call(line, body or None)


python = Call().like

ROWS = list(range(100, 600))
IDS = [str(row) for row in ROWS]
LEARNER = "resnet18"


def on_features(project: Project, folder: Path) -> Iterator[Call]:
    """For a `pool_file` of EuroSAT's features. `folder` holds a `batch_file`."""
    classes = project.classes
    a, b = classes[:2]
    yield from (*_labelling(a), *_samples(), *_learners(a), *_finding(a))
    yield from _colleagues(project, folder)
    yield from _trust(project)
    yield from _decisions(project, folder)
    batch = folder / "batch.npz"
    yield Call("POST uploads/batch?name=batch.npz", batch.read_bytes()).like("add", batch)
    vectors = np.random.default_rng(0).standard_normal((project.info().samples, 16), np.float32)
    np.save(npy := io.BytesIO(), vectors)
    yield from [
        route("POST classes/add", name="new").like("add_classes", ["new"]),
        route("POST classes/describe", name="new", description="x").like(
            "describe_class", "new", "x"
        ),
        route("POST classes/rename", name="new", to="old").like("rename_class", "new", "old"),
        route("POST classes/merge", name="old", to=b).like("merge_classes", "old", b),
        python("evaluate"),
        route("GET export/predictions").like("predictions"),
        *_attributes(classes),
        route("POST classes/delete", name="kin").like("delete_class", "kin"),
        route("POST method", method="paper").like("set_method", "paper"),
        Call("POST uploads/features?name=f.npy", npy.getvalue()).like(
            "learners.add_features", vectors
        ),
        route("GET map").like("map.layout"),
    ]


def on_several_labels(project: Project, folder: Path) -> Iterator[Call]:
    """For the same source as a multi-label project."""
    a, b = project.classes[:2]
    yield from [
        route("GET overview").like("info"),
        route("POST queue", n=10).like("samples.queue", 10),
        route("POST labels", rows=[100], labels=[[a, b]]).like("assign", ["100"], [[a, b]]),
        route("POST undo").like("undo"),
        route("POST answers/queue", name=a, n=24, likeliest=True).like("samples.unanswered", a, 24),
        route("POST answers", rows=ROWS[:24], name=a, answers=True).like(
            "answer", IDS[:24], a, True
        ),
        route("POST learners/weight", learner=LEARNER, weight=3).like(
            "learners.set_weight", LEARNER, 3
        ),
        route("GET doubts/suspects").like("doubts.suspects"),
        *_finding(a),
        python("evaluate"),
        route("GET export/predictions").like("predictions"),
    ]
    yield from _decisions(project, folder)


def on_images(source: Path, folder: Path) -> list[Call]:
    """The calls that read, encode, write or lay out every sample."""
    exports = ("folders", "fiftyone", "label-studio")
    return [
        route("GET samples/7/image").like("samples.picture", "7.jpg", 128),
        route("GET learners/encoders").like("learners.encoders"),
        route("POST learners/encoders", encoder="pixels").like("learners.add_encoder", "pixels"),
        route("POST encode"),
        route("DELETE jobs/0"),
        python("predict", source),
        python("classifier"),
        python("export", folder / "classifier"),
        python("anyshot.load_classifier", folder / "classifier"),
        python("Classifier.predict", source),
        python("Classifier.stream", source),
        *(route(f"GET export/folder?format={f}").like("export", folder / f, f) for f in exports),
        python("map.sketch"),
        route("GET export/report").like("report", folder / "report.html"),
        python("map.refine"),
        python("map.table"),
        python("show", browser=False),
        python("close"),
    ]


def on_arrays(X: Any, y: Any, attributes: Any) -> list[Call]:
    """The estimators. `X` holds the learner "first", and `y` has shots of every class."""
    more = np.where(np.arange(len(y)) == 100, 0, y)
    seen = np.where(y < len(attributes) - 2, y, -1)
    few = {name: array[:10] for name, array in X.items()}
    weights = np.where(np.arange(attributes.shape[1]) == 0, 0.5, 1)
    return [
        python("anyshot.FewShotEnsemble"),
        python("FewShotEnsemble.fit", X, y),
        python("FewShotEnsemble.update", more),
        python("FewShotEnsemble.predict", X),
        python("FewShotEnsemble.predict_proba", X),
        python("FewShotEnsemble.score", X, more.clip(0)),
        python("FewShotEnsemble.recommend_shots", 10),
        python("FewShotEnsemble.recommend_learners"),
        python("FewShotEnsemble.adjust_weight", "first", ROWS),
        python("FewShotEnsemble.set_weights", {"first": 2}),
        python("anyshot.AttributeClassifier", attributes),
        python("AttributeClassifier.fit", X, seen),
        python("AttributeClassifier.predict", X),
        python("AttributeClassifier.predict_proba", X),
        python("AttributeClassifier.score", X, more.clip(0)),
        python("AttributeClassifier.explain", few, 0, 1),
        python("AttributeClassifier.diagnose"),
        python("AttributeClassifier.judge", weights),
        python("AttributeClassifier.recommend_weights"),
    ]


def traits(n_classes: int) -> Any:
    return np.random.default_rng(0).random((n_classes, 20))


def _labelling(label: str) -> list[Call]:
    return [
        route("GET status"),
        route("GET overview").like("info"),
        route("GET predictions"),
        route("POST queue", n=10).like("samples.queue", 10),
        python("suggest", 12),
        route("POST labels", rows=[100], labels=label).like("assign", ["100"], label),
        route("POST undo").like("undo"),
        route("POST redo").like("redo"),
        python("label", {"110": label}),
        python("unlabel", ["110"]),
        route("POST skip", rows=[101]).like("skip", ["101"]),
        route("POST unskip").like("unskip"),
        route("POST junk", rows=[102], junk=True).like("set_aside", ["102"]),
        route("GET history").like("history"),
        route("POST restore", step=2).like("restore", 2),
    ]


def _samples() -> list[Call]:
    return [
        route("POST samples", rows=ROWS[:48]).like("samples.get", IDS[:48]),
        route("PUT selection", rows=ROWS).like("samples.select", IDS),
        route("GET samples/200/evidence").like("samples.evidence", "200"),
        Call("POST samples/200/similar", {}).like("samples.similar", "200"),
        route("GET columns").like("samples.columns"),
        route("POST find", text="77").like("samples.find", text="77"),
        route("GET shots").like("shots.by_coverage"),
        route("GET shots/7/coverage").like("shots.coverage", "7"),
        route("POST shots/suggest", n=20).like("shots.recommend", 20),
    ]


def _learners(label: str) -> list[Call]:
    k, other = LEARNER, "dinov2-small"
    pair = {"members": [k, other]}
    return [
        route("GET learners").like("learners.matrix"),
        python("learners.table"),
        python("learners.clusters", "learners"),
        route("POST learners/tally", rows=ROWS).like("learners.tally", IDS),
        route("POST learners/find", learners=[k], classes=[label], part="both").like(
            "learners.find", k, label, "both"
        ),
        route(f"GET learners/influence?learner={k}").like("learners.influence", k),
        route("GET learners/disagreements").like("learners.disagreements"),
        route(f"GET learners/compare?first={k}&second={other}").like("learners.compare", k, other),
        route("GET learners/recommend").like("learners.recommend"),
        route("POST learners/adjust", learner=k, rows=ROWS, increase=True).like(
            "learners.raise_weight", k, IDS
        ),
        python("learners.lower_weight", other, IDS),
        route("POST learners/weight", learner=k, weight=3).like("learners.set_weight", k, 3),
        route("POST learners/reset", learner=None).like("learners.reset_weight"),
        route("POST learners/use", learners=[k, other]).like("learners.use", [k, other]),
        route("POST undo").like("undo"),
        route("POST learners/switch", learners=[k], on=False).like("learners.switch", k, False),
        route("POST learners/arrange", axis="learners", clusters=[pair]).like(
            "learners.arrange", "learners", [k, other]
        ),
        route("POST learners/regroup", axis="learners").like("learners.regroup", "learners"),
    ]


def _finding(name: str) -> list[Call]:
    return [
        route("POST find-more/queue", name=name, n=12).like("find.queue", name, 12),
        route("POST find-more/progress", name=name).like("find.progress", name),
        route("POST find-more/draw", name=name, n=100).like("find.draw", name, 100),
        route("POST find-more/stop-drawing", name=name).like("find.stop_drawing", name),
    ]


def _colleagues(project: Project, folder: Path) -> Iterator[Call]:
    for by, label in zip(("ann", "bo"), project.classes, strict=False):
        project.assign(range(700, 720), label, by=by)
    yield from [
        route("GET conflicts").like("conflicts.open"),
        route("POST conflicts/settle", side="ann").like("conflicts.settle", side="ann"),
        route("POST export/hand-out", by="ann", n=100, format="csv").like(
            "hand_outs.export", folder / "ann.csv", 100, by="ann"
        ),
        route("GET hand-outs/exported").like("hand_outs.table"),
        route("POST hand-outs/exported/release", by="ann").like("hand_outs.release", "ann"),
    ]
    project.unlabel(range(700, 720))


def _trust(project: Project) -> Iterator[Call]:
    yield from [
        route("GET doubts/suspects").like("doubts.suspects"),
        route("GET doubts/strangers").like("doubts.strangers"),
        route("GET doubts/duplicates").like("doubts.duplicates"),
        route("POST audits/start", n=100).like("audits.start", 100),
        route("GET audits").like("audits.questions"),
    ]
    row, label = project.audits.questions()[0].row, project.classes[0]
    yield from [
        route("POST audits/answer", row=row, label=label).like("audits.answer", row, [label]),
        python("audits.answer_table", {row: label}),
        route("POST audits/finish").like("audits.finish"),
        python("audits.results"),
        route("POST audits/start", n=100).like("audits.start", 100),
        route("POST audits/discard").like("audits.discard"),
    ]


def _decisions(project: Project, folder: Path) -> Iterator[Call]:
    """With a test set of 300 true answers, and one label after it."""
    classes = project.classes
    project.audits.start(300, keep=True)
    rows = [question.row for question in project.audits.questions()]
    project.audits.answer(rows, [classes[row % len(classes)] for row in rows])
    step = project.audits.finish().step
    row = min({*range(800, 1_200)} - {*rows})
    project.label({row: classes[row % len(classes)]})
    yield from [
        route("GET audits/steps").like("audits.steps"),
        python("audits.compare", step),
        route("GET audits/thresholds?precision=0.9").like("audits.thresholds", 0.9),
        route("GET audits/trade-off").like("audits.trade_off"),
        route("GET counts").like("counts"),
        route("GET export/predictions?precision=0.9").like("predictions", precision=0.9),
        route("GET export/folder?format=classifier").like("export", folder / "classifier"),
    ]


def _attributes(classes: list[str]) -> list[Call]:
    a = classes[0]
    columns = {f"t{n}": values for n, values in enumerate(traits(len(classes)).T)}
    table = pl.DataFrame({"class": classes, **columns})
    bar = {"attributes": ["t0"], "classes": [a], "over": True}
    return [
        Call("POST uploads/attributes?name=t.csv", table.write_csv().encode()).like(
            "attributes.load", table
        ),
        route("GET attributes").like("attributes.summary"),
        route("GET attributes/values").like("attributes.values"),
        python("attributes.weights"),
        route("GET attributes/map").like("attributes.map"),
        route("POST attributes/errors", classes=[]).like("attributes.errors"),
        route("POST attributes/breakdown", **bar).like("attributes.breakdown", **bar),
        route("POST attributes/account", row=200).like("attributes.explain", "200"),
        route(f"GET attributes/lookalikes?name={a}").like("attributes.lookalikes", a),
        route("POST attributes/weights", weights={"t0": 0.5}).like("attributes.steer", {"t0": 0.5}),
        route("POST attributes/verdict", since="last").like("attributes.verdict"),
        route("GET attributes/real-change?since=last").like("attributes.real_change"),
        route("DELETE attributes/weights").like("attributes.reset_weights"),
        route("POST attributes/suggestion", focus=[]).like("attributes.suggest"),
        route("POST attributes/add", attributes=["new"]).like("attributes.add", "new"),
        route("POST attributes/rename", attribute="new", new_name="old").like(
            "attributes.rename", "new", "old"
        ),
        route("POST attributes/delete", attribute="old").like("attributes.delete", "old"),
        route("POST attributes/values", values={a: {"t1": 0}}).like(
            "attributes.edit", {a: {"t1": 0}}
        ),
        route("POST attributes/describe", name="kin", values={"t1": 1}, like=a).like(
            "attributes.describe", "kin", {"t1": 1}, a
        ),
        route("GET export/attributes").like("attributes.table"),
    ]
