"""Whether the next-step hint keeps asking for labels while a class is still being missed."""

import numpy as np
from sklearn.metrics import recall_score

from benchmarks.field.protocol import BUDGETS, batch_size, probabilities
from benchmarks.field.tasks import TASKS, opened
from benchmarks.report import publish


def first_hint_to_audit(name: str) -> list[str]:
    """The labels spent by then, and the lowest recall of any class on the new rows."""
    with opened(name) as task:
        project, n_labels = task.project(task.draw(0)), 0
        while project.info().next_step.action == "label" and n_labels < BUDGETS[-1]:
            asked = project.suggest(batch_size(n_labels))["id"].to_list()
            project.label(task.answers(asked))
            n_labels += len(asked)
        predicted = probabilities(project, task, task.new).argmax(axis=1)
        recall = np.min(recall_score(task.truth[task.new], predicted, average=None))
        reached = project.info().next_step.action == "audit"
    return [name, str(n_labels) if reached else f"Not by {n_labels}", f"{recall:.0%}"]


def main() -> None:
    header = ["Task", "Labels when it first says only to audit", "Lowest recall of a class then"]
    publish("field-hints", header, map(first_hint_to_audit, TASKS))
