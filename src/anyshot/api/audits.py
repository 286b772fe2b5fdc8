"""`project.audits`: the Trust view's audits, with the edits that carry one out."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from anyshot.api.labels import by_row
from anyshot.errors import AnyshotError
from anyshot.project.edits import audits as edits
from anyshot.project.edits import given_labels
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.samples.dataset import Samples
from anyshot.project.workspace import Outcome
from anyshot.views.trust.audits import AuditsView, predicted_names


class Audits(AuditsView):
    """Label a random sample, to learn how often the predictions are right."""

    def start(self, n: int = 100) -> Outcome:
        """Draw `n` pool samples at random, and put aside what is predicted for them."""
        snapshot = self._workspace.snapshot(wait=True)
        pool, dataset, decisions = snapshot.supervision.pool, snapshot.dataset, snapshot.decisions
        if n < 1:
            raise AnyshotError(f"An audit takes 1 sample or more, not {n}.")
        if not (len(pool) and snapshot.model.taught.any() and dataset.complete):
            raise AnyshotError("An audit needs predictions to check, for all of the pool.")
        random = np.random.default_rng([decisions.settings.seed, decisions.revision])
        rows = random.choice(pool, min(n, len(pool)), replace=False)
        predicted = predicted_names(snapshot)
        asked = dict(zip(dataset.ready[rows].tolist(), predicted.gather(rows), strict=True))
        shots = len(snapshot.supervision.shots)
        return self._workspace.edit(
            lambda draft: edits.start(
                draft, asked, predicted, shots=shots, pool=len(pool), order=dataset.order
            ),
            snapshot,
        )

    def answer(self, samples: Samples, labels: Sequence[Any]) -> Outcome:
        """Give audited samples a class or list each, or "none of these". They teach nothing yet."""
        before = self._workspace.snapshot()
        multilabel = before.decisions.settings.multilabel
        return self._answer(
            given_labels.paired(before.dataset, samples, labels, multilabel), before
        )

    def answer_table(self, labels: Any) -> Outcome:
        """Answer from {id: class}, or from a table or file with `id` and `label` columns."""
        before = self._workspace.snapshot()
        return self._answer(by_row(before, labels, only_new=True), before)

    def finish(self) -> Outcome:
        """Score the answers, and only then make shots of them.

        Answers after the first unanswered question are not scored: passing over the hard samples
        would flatter the result. An answer whose class was deleted is scored, but makes no shot.
        """
        return self._workspace.edit(edits.finish)

    def discard(self) -> Outcome:
        """Drop the audit under way, with its answers."""
        return self._workspace.edit(edits.discard)

    def _answer(self, answers: Mapping[int, str | None], before: Snapshot) -> Outcome:
        return self._workspace.edit(lambda draft: edits.answer(draft, answers), before)
