"""The report: one HTML file with no scripts, which asks the network for nothing."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import PurePath

from jinja2 import Environment, PackageLoader, StrictUndefined

from anyshot.errors import AnyshotError
from anyshot.exchange.report import decisions, examples, findings, plots
from anyshot.exchange.report.paths import without_folders
from anyshot.messages import counted, in_words
from anyshot.methods.statistics.intervals import LEVEL
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.workspace import Workspace
from anyshot.views.attributes import AttributesView
from anyshot.views.evaluation import Evaluation, evaluate
from anyshot.views.map import MapView
from anyshot.views.new_groups import in_new_groups
from anyshot.views.overview import UNSURE
from anyshot.views.overview import overview as overview_of
from anyshot.views.set_evaluation import MultiLabelEvaluation
from anyshot.views.trust import AuditsView


def render(workspace: Workspace, maps: MapView, by_column: str | None = None) -> bytes:
    """`maps` is the page's own, so that the report shows the map that the user knows."""
    with workspace.pinned() as snapshot:
        return _render(workspace, maps, snapshot, by_column)


def _render(
    workspace: Workspace, maps: MapView, snapshot: Snapshot, by_column: str | None
) -> bytes:
    points, audits = maps.sketch(), [a for a in AuditsView(workspace).results() if not a.top_up]
    tested = AuditsView(workspace).test_score()
    private = without_folders(snapshot.decisions.class_names)
    overview, whole = overview_of(workspace, whole=True), workspace.whole(snapshot)
    overview = replace(
        overview,
        notes=tuple(private(in_words(note)) for note in overview.notes),
        learners=tuple(replace(k, name=private(k.name)) for k in overview.learners),
    )
    workspace.effects.settle()
    with workspace.store.transaction() as transaction:
        edits = transaction.history()
    history = [replace(edit, summary=private(edit.summary)) for edit in edits if not edit.undone]
    evaluation = None
    with suppress(AnyshotError):  # There may be no ground truth to score against.
        evaluation = evaluate(whole, whole.true_names, None)

    templates = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "count": "{:,}".format,
        "counted": counted,
        "percent": _percent,
        "in_new_groups": in_new_groups,
    }
    page = templates.get_template("report.html").render(
        overview=overview,
        source=PurePath(overview.source).name,
        today=datetime.now(UTC).date(),
        level=LEVEL,
        unsure=UNSURE,
        colours={summary.name: summary.colour for summary in overview.classes},
        audits=audits,
        tested=tested,
        plans=decisions.plans(workspace, snapshot),
        counts=decisions.count_tables(workspace, snapshot, by_column),
        evaluation=evaluation,
        true_shares=_true_shares(evaluation),
        mistakes=evaluation.mistakes(8) if isinstance(evaluation, Evaluation) else [],
        curve=plots.accuracy_curve(history, audits),
        map=plots.sample_map(snapshot, points),
        examples=examples.by_class(whole, workspace.runtime.progress),
        torn=[] if overview.multilabel else findings.torn_pairs(whole),
        attributes=findings.diagnosis(AttributesView(workspace)),
        changes=findings.changes(history),
    )
    return page.encode(errors="replace")


def _true_shares(evaluation: Evaluation | MultiLabelEvaluation | None) -> list[dict[str, float]]:
    """Each class's precision, then its recall."""
    if not isinstance(evaluation, MultiLabelEvaluation):
        return list(findings.precision_and_recall(evaluation)) if evaluation else []
    return [
        {c.name: value for c in evaluation.classes if (value := getattr(c, measure)) is not None}
        for measure in ("precision", "recall")
    ]


def _percent(share: float, digits: int = 0) -> str:
    return f"{share:.{digits}%}"
