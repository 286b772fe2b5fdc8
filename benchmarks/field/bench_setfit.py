"""Random labels, as SetFit's authors used them, beside the figures that they published."""

import numpy as np
from sklearn.metrics import accuracy_score, matthews_corrcoef

from benchmarks.field.bench_protocol import WITHOUT_READER
from benchmarks.field.protocol import probabilities
from benchmarks.field.tasks import Task, opened
from benchmarks.report import publish

SHOTS = (8, 64)
DRAWS = 5
# With paraphrase-MPNet, on other splits of the same sets.
PUBLISHED = {
    "reviews": (88.5, 90.4),
    "stars": (43.6, 51.9),
    "news": (82.9, 88.0),
    "wishes": (40.3, 61.9),
}


def scores(task: Task, encoders: tuple[str, ...] | None) -> str:
    """Accuracy, or for `wishes` Matthews correlation, at each number of `SHOTS` a class."""
    project = task.project(task.pool, encoders)
    metric = matthews_corrcoef if task.name == "wishes" else accuracy_score
    found = np.empty((DRAWS, len(SHOTS)))
    for seed, column in np.ndindex(found.shape):
        rows = np.random.default_rng(seed).permutation(task.pool)
        members = (rows[task.truth[rows] == c] for c in range(len(task.classes)))
        project.label(task.answers([str(row) for own in members for row in own[: SHOTS[column]]]))
        predicted = probabilities(project, task, task.new).argmax(axis=1)
        found[seed, column] = 100 * metric(task.truth[task.new], predicted)
        project.undo()
    return " / ".join(f"{mean:.1f}" for mean in found.mean(axis=0))


def main() -> None:
    rows = []
    for name, theirs in PUBLISHED.items():
        with opened(name) as task:
            ours = (scores(task, encoders) for encoders in (None, WITHOUT_READER))
            rows.append([name, *ours, " / ".join(map(str, theirs))])
    publish("field-setfit", ["Task", "Anyshot", "Without Flan-T5", "SetFit"], rows)
