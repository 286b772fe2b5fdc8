"""`project.of_class(name)`: one class of a multi-label project, with every two-class view."""

from typing import Any, cast

import numpy as np
import polars as pl

from anyshot.api import labels as labelling
from anyshot.api.labels import Labelled
from anyshot.api.learners import Learners
from anyshot.methods.contracts import UNLABELLED
from anyshot.project.class_workspace import ClassWorkspace
from anyshot.project.edits import given_labels
from anyshot.project.edits.given_labels import LabelChanges
from anyshot.project.samples.dataset import Samples
from anyshot.project.workspace import Workspace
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
        snapshot = self._workspace.snapshot()
        rows = suggestions.deal(self._workspace, snapshot, n)
        return suggestions.listed(snapshot, rows).drop("label")

    def assign(self, samples: Samples, labels: Any) -> Labelled:
        """Answer this class with one of `classes`, for all or for each. None takes it back."""
        snapshot = self._workspace.snapshot()
        dataset, decisions = snapshot.dataset, snapshot.decisions
        given = given_labels.paired(dataset, samples, labels)
        whole_rows = np.array(list(given), dtype=np.int64)
        answers = [name and decisions.class_number(name) == 0 for name in given.values()]
        outcome = labelling.answer_rows(
            self._workspace, snapshot, whole_rows, decisions.classes[0].name, answers
        )
        # A sample that waits has no answer, since an answer would have brought it in.
        before = np.append(snapshot.answers(0), UNLABELLED)[dataset.row_of_whole[whole_rows]]
        after = np.array([UNLABELLED if answer is None else answer for answer in answers])
        was, now = (each[before != after] != UNLABELLED for each in (before, after))
        added, replaced, removed = (int(each.sum()) for each in (~was, was & now, ~now))
        changes = LabelChanges(added, replaced, removed, new_classes=(), notes=())
        return Labelled(**vars(outcome), **vars(changes))
