"""`project.find`: the search for the members of a rare class."""

import numpy as np
import polars as pl

from anyshot.api.candidates import with_candidates
from anyshot.api.colleagues import suggested
from anyshot.errors import AnyshotError
from anyshot.messages import counted, quoted
from anyshot.project.edits import searches as edits
from anyshot.project.edits.draft import Draft
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.outcome import Outcome
from anyshot.project.storage.searches import RandomSample
from anyshot.project.workspace import Workspace
from anyshot.views.find import ClassSearch, FindProgress, word_prior
from anyshot.views.samples import Sample, describe
from anyshot.views.search import holding


class Find:
    """Ask with `Project.suggest(find=name)`, and say yes or no with `Project.answer`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def start(self, name: str, words: str = "") -> Outcome:
        """Search for a class by these words, in place of its name. A new class is added."""
        snapshot, words = self._workspace.snapshot(), " ".join(words.split())
        device, whole = self._workspace.runtime.device, self._workspace.whole(snapshot)
        if (
            words
            and word_prior(snapshot, words, device) is None
            and not holding(whole, words).any()
        ):
            raise AnyshotError(
                f"The words {quoted(words)} single out no sample's text, and no encoder of this "
                "project can tell their meaning. Try others, or label an example."
            )
        return self._workspace.edit(lambda draft: edits.start(draft, name, words), snapshot)

    def table(self, name: str, n: int) -> pl.DataFrame:
        """What to ask about next: id, find, and an empty label for yes or no."""
        return suggested(self._workspace, n, name)

    def queue(self, name: str, n: int) -> list[Sample]:
        """The same samples, each with its content and prediction."""
        snapshot = with_candidates(self._workspace, n, name)
        return describe(snapshot, self._search(snapshot, name).deal(n))

    def progress(self, name: str) -> FindProgress:
        """The finds against the labels spent, and how many members remain."""
        return self._search(self._workspace.whole(), name).progress()

    def draw(self, name: str, n: int = 100) -> Outcome:
        """Draw `n` unanswered samples at random, to estimate how many members remain.

        They are the next to be suggested. If some are still waiting, nothing changes.
        """
        snapshot = self._workspace.snapshot(wait=True)
        whole = self._workspace.whole(snapshot)
        dataset, decisions, found = whole.dataset, whole.decisions, self._search(whole, name)
        if n < 1:
            raise AnyshotError(f"A random sample takes 1 sample or more, not {n}.")
        if dataset.early:
            raise AnyshotError("A random sample is drawn from all samples. Wait for the encoding.")
        if not len(found.unanswered):
            raise AnyshotError("Every sample is answered, so there is nothing left to estimate.")
        samples, n = found.stored.samples, min(n, len(found.unanswered))
        if not len(found.waiting):
            population = np.zeros(len(dataset), dtype=bool)
            population[found.unanswered] = True
            # Earlier samples count only while each population is part of the one before.
            earlier = [s for s in samples if s.population(len(dataset))[population].all()]
            random = np.random.default_rng([decisions.settings.seed, decisions.revision])
            rows = random.choice(found.unanswered, n, replace=False).tolist()
            samples = (*earlier, RandomSample.of(rows, population))

        def change(draft: Draft) -> str:
            edits.update(draft, name, order=dataset.order, samples=samples)
            return f"Drew {counted(n, 'sample')} at random for {found.name}"

        return self._workspace.edit(change, snapshot)

    def stop_drawing(self, name: str) -> Outcome:
        """Drop a random sample's open questions. The answers before the first of them count."""
        snapshot = self._workspace.snapshot(wait=True)
        found = self._search(snapshot, name).whole

        def change(draft: Draft) -> str:
            edits.update(draft, name, samples=found.answered_samples)
            return f"Stopped the random sample for {found.name}"

        return self._workspace.edit(change, snapshot)

    def _search(self, snapshot: Snapshot, name: str) -> ClassSearch:
        return ClassSearch(self._workspace, snapshot, name)
