"""What people answered in a task of Label Studio's JSON, read as a source or as labels."""

from collections.abc import Sequence
from typing import Any

from anyshot.sources.tables.cells import cell_text


def task_answers(task: Any, control: str | None = None) -> list[list[str]]:
    """Each annotation's choices in one control, or in all. The weightiest annotation is last."""
    return [
        sorted(
            cell_text(choice)
            for result in results
            if control in (None, result.get("from_name"))
            for choice in result["value"]["choices"]
        )
        for results in _choice_results(task)
    ]


def deciding(answers: Sequence[list[str]]) -> list[str]:
    """The last of a task's answers that chose anything."""
    return next(filter(None, reversed(answers)), [])


def choice_controls(task: Any) -> set[str]:
    return {result["from_name"] for results in _choice_results(task) for result in results}


def _choice_results(task: Any) -> list[list[Any]]:
    """For each annotation. One that is marked as ground truth is last, or else the latest."""
    annotations = sorted(
        (found for found in task.get("annotations") or () if not found.get("was_cancelled")),
        key=lambda found: (bool(found.get("ground_truth")), found.get("updated_at") or ""),
    )
    return [
        [result for result in found["result"] or () if "choices" in result.get("value", ())]
        for found in annotations
    ]
