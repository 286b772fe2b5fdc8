"""`project.of_class(name)`: one class of a multi-label project, with every two-class view."""

from typing import Any, cast

import polars as pl

from anyshot.api import labels as labelling
from anyshot.api.learners import Learners
from anyshot.project.class_workspace import ClassWorkspace
from anyshot.project.edits import given_labels
from anyshot.project.samples.dataset import Rows, Samples
from anyshot.project.workspace import Outcome, Workspace
from anyshot.views import suggestions
from anyshot.views.overview import Overview, overview
from anyshot.views.samples import SamplesView
from anyshot.views.shots import ShotsView
from anyshot.views.trust import DoubtsView


class OneClass:
    """The views of a project with two classes, NAME and "not NAME". It follows the project's edits.

    The learners and their weights are the whole project's.
    """

    def __init__(self, whole: Workspace, class_id: int) -> None:
        self._whole = whole
        self._workspace = workspace = cast(Workspace, ClassWorkspace(whole, class_id))
        self.samples = SamplesView(workspace)
        self.learners = Learners(workspace)
        self.shots = ShotsView(workspace)
        self.doubts = DoubtsView(workspace)

    @property
    def classes(self) -> list[str]:
        return self._workspace.snapshot().decisions.class_names

    def info(self) -> Overview:
        return overview(self._workspace)

    def suggest(self, n: int = 10) -> pl.DataFrame:
        """The `n` samples most worth an answer for this class: row, id, predicted, confidence."""
        return suggestions.listed(self._workspace.snapshot(), n).drop("label")

    def assign(self, samples: Samples, labels: Any) -> Outcome:
        """Answer this class with one of `classes`, for all or for each. None takes it back."""
        snapshot = self._workspace.snapshot()
        dataset, decisions = snapshot.dataset, snapshot.decisions
        given = given_labels.paired(dataset, samples, labels)
        rows = Rows(dataset.row_of_whole[list(given)], dataset.order)
        answers = [name and decisions.class_number(name) == 0 for name in given.values()]
        return labelling.answer(self._whole, rows, decisions.classes[0].name, answers)
