"""`project.audits`: the Trust view's audits, with the edits that carry one out."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from anyshot.api.labels import matched
from anyshot.classifier.classifier import Classifier
from anyshot.classifier.folder import load
from anyshot.classifier.promises import MAKE_TEST_SET, Promise
from anyshot.errors import AnyshotError
from anyshot.messages import option
from anyshot.project.edits import audits as edits
from anyshot.project.edits import given_labels
from anyshot.project.edits.draft import Draft
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.fitting.testset import Marks
from anyshot.project.outcome import Outcome
from anyshot.project.samples.dataset import Samples
from anyshot.project.storage.authors import acting
from anyshot.views.trust import testset
from anyshot.views.trust.audits import HAS_SHOTS, AuditsView, predicted_names
from anyshot.views.trust.counts import class_chances
from anyshot.views.trust.frames import design, sample_keys
from anyshot.views.trust.testset import Comparison, Plan, ScoredStep, TradeOff

State = int | Classifier | str | PathLike[str]


class Audits(AuditsView):
    """Label a random sample, to learn how often the predictions are right."""

    def start(self, n: int = 100, *, keep: bool = False) -> Outcome:
        """Draw `n` pool samples at random, and put aside what is predicted for them.

        With `keep`, the answers will join the test set, which never teaches. Samples that joined
        after earlier audits are drawn first, until they have their due share of the answers.
        """
        snapshot = self._workspace.whole(self._workspace.snapshot(wait=True))
        dataset, decisions = snapshot.dataset, snapshot.decisions
        drawn = design(self._workspace, snapshot, kept=bool(keep))
        if n < 1:
            raise AnyshotError(f"An audit takes 1 sample or more, not {n}.")
        if not (snapshot.model.taught.any() and drawn.unasked.any()) or dataset.early:
            raise AnyshotError("An audit needs predictions to check, for all of the pool.")
        random = np.random.default_rng([decisions.settings.seed, decisions.revision])
        predicted, left, parts = predicted_names(snapshot), drawn.unasked.copy(), []
        # A sample that waited may turn out to be unreadable, and cannot be asked about.
        readable = replace(drawn, unasked=left & predicted.is_not_null().to_numpy())
        if not (draws := readable.draw(n, random)):
            raise AnyshotError("No sample that is left in the pool has a prediction to check.")
        for scope, rows in draws:
            asked = pl.DataFrame({"row": rows, "predicted": predicted.gather(rows)})
            if (groups := dataset.source.groups) is not None:
                own = np.where(snapshot.in_new_group(rows), groups[rows], HAS_SHOTS)
                asked = asked.with_columns(group=own)
            questions = dict(zip(dataset.ready[rows].tolist(), asked.to_dicts(), strict=True))
            parts.append(
                edits.Part(questions, pl.DataFrame({"scope": scope, "pool": scope & left}))
            )
            left[rows] = False
        start = partial(
            edits.start,
            parts=parts,
            tables={
                "predictions": predicted.to_frame("predicted"),
                "chances": class_chances(snapshot),
                "samples": sample_keys(dataset),
            },
            shots=len(snapshot.supervision.shots),
            order=dataset.order,
            keep=bool(keep),
        )
        return self._workspace.edit(start, snapshot)

    def answer(self, samples: Samples, labels: Sequence[Any], *, by: str | None = None) -> Outcome:
        """Give audited samples a class or list each, or "none of these". They teach nothing yet.

        This also corrects answers of the test set.
        """
        before = self._workspace.snapshot()
        multilabel = before.decisions.settings.multilabel
        answers = given_labels.paired(before.dataset, samples, labels, multilabel)
        with acting(by):
            return self._workspace.edit(lambda draft: edits.answer(draft, answers), before)

    def answer_table(self, labels: Any, *, by: str | None = None) -> Outcome:
        """Answer from {id: class}, or from a table or file with `id` and `label` columns."""
        before = self._workspace.snapshot()
        found = matched(before, labels, only_new=True)

        def change(draft: Draft) -> str:
            if by is None:
                draft.row_authors |= dict(found.select("row", "author").drop_nulls().iter_rows())
            return edits.answer(draft, dict(found.select("row", "label").iter_rows()))

        with acting(by):
            return self._workspace.edit(change, before)

    def finish(self, *, keep: bool = False) -> Outcome:
        """Score the answers, and only then make shots of them, or `keep` them in the test set.

        Answers after the first unanswered question are not scored: passing over the hard samples
        would flatter the result. An answer whose class was deleted is scored, but makes no shot.
        """
        return self._workspace.edit(partial(edits.finish, keep=keep))

    def discard(self) -> Outcome:
        """Drop the audit under way, with its answers."""
        return self._workspace.edit(edits.discard)

    def release(self) -> Outcome:
        """End the test set, and make shots of its answers."""
        return self._workspace.edit(edits.release)

    def steps(self) -> list[ScoredStep]:
        """The steps of the history that were scored on the test set, each compared with now."""
        return testset.scored_steps(self._workspace, self._workspace.snapshot())

    def compare(self, before: State, after: State | None = None) -> Comparison:
        """Two states on the test set, with a paired interval. By default `after` is now.

        A state is the id of a step of the history, or a classifier or its folder.
        """
        snapshot = self._workspace.snapshot()
        if not len(snapshot.test_set):
            raise AnyshotError(f"It takes a test set to compare two states. {MAKE_TEST_SET}")
        marks = (self._marks(snapshot, state) for state in (before, after))
        if (found := testset.comparison(snapshot, *marks)) is None:
            raise AnyshotError("No answer of the present test set counts for both of these states.")
        return found

    def thresholds(
        self,
        precision: float | None = None,
        *,
        per_class: bool = False,
        recall: dict[str, float] | None = None,
        new: bool = False,
        full: bool = False,
    ) -> Plan:
        """What it takes to assure a precision or recall, and how much is then labelled.

        It is for the pool, or for `new` samples. Those also hold samples as hard as the shots,
        are of other groups, and are answered by the cascade, unless by the `full` model.
        """
        if not (promise := Promise(precision, per_class, recall)):
            raise AnyshotError(f"Give {option('precision')} or {option('recall')}.")
        snapshot = self._workspace.snapshot()
        evidence = testset.needed_evidence(self._workspace, snapshot, new, full)
        missing = design(self._workspace, snapshot, kept=True).missing()
        return testset.plan(snapshot, evidence, promise, missing)

    def trade_off(self, *, per_class: bool = False, new: bool = False) -> TradeOff:
        """Precision against the share that is labelled, as seen and as assured."""
        snapshot = self._workspace.snapshot()
        return testset.trade_off(testset.needed_evidence(self._workspace, snapshot, new), per_class)

    def _marks(self, snapshot: Snapshot, state: State | None) -> Marks:
        test = snapshot.test_set
        if state is None:
            return test.marks
        if isinstance(state, int | np.integer):
            return testset.step_marks(self._workspace, int(state))
        if not isinstance(state, Classifier):
            state = load(Path(state), self._workspace.runtime)
        return testset.classifier_marks(snapshot, state)
