"""Settling what people disagree on."""

from collections.abc import Mapping

from anyshot.messages import counted
from anyshot.project.edits import answers, audits, labels, opinions
from anyshot.project.edits.draft import Draft
from anyshot.project.storage.decisions import DecisionKind
from anyshot.project.storage.opinions import Opinion
from anyshot.sources.tables.label_sets import NONE_OF_THESE, LabelSet


def settle(draft: Draft, verdicts: Mapping[int, Opinion | None]) -> str:
    """End the conflicts about rows, each with what is to hold. None keeps what is in use."""
    for (row, verdict), anchor in zip(verdicts.items(), draft.anchors(verdicts), strict=True):
        tested = draft.get(DecisionKind.TEST, anchor)
        question = tested or draft.get(DecisionKind.QUESTION, anchor) or {}
        if verdict is not None and "answer" in question:
            _answer(draft, row, verdict.over(opinions.of_answer(draft, question)))
        # An audit's answer teaches only once the audit is scored.
        if verdict is not None and ("answer" not in question or opinions.held(draft, anchor)):
            _label(draft, row, verdict)
        opinions.end_conflict(draft, anchor)
    if len(verdicts) == 1:
        return f"Settled the conflict about {labels.subject(draft, list(verdicts))}"
    return f"Settled {counted(len(verdicts), 'conflict')}"


def _answer(draft: Draft, row: int, verdict: Opinion) -> None:
    names = tuple(verdict.yes)
    single = names[0] if names else NONE_OF_THESE
    audits.answer(draft, {row: str(LabelSet(names)) if draft.multilabel else single})


def _label(draft: Draft, row: int, verdict: Opinion) -> None:
    yes, no = tuple(verdict.yes), None if verdict.no is None else tuple(verdict.no)
    if verdict == Opinion():
        labels.set_aside(draft, [row], junk=True)
    elif draft.multilabel:
        labels.label(draft, {row: str(LabelSet(yes, no))})
    elif yes:
        labels.label(draft, {row: yes[0]})
    else:
        for name in no or ():
            answers.answer(draft, name, {row: False})
