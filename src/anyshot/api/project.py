"""A project, as Python, the command line and the page all use it."""

import sys
import webbrowser
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from anyshot.api import batches, outputs
from anyshot.api import labels as labelling
from anyshot.api.attributes import Attributes
from anyshot.api.audits import Audits
from anyshot.api.batches import Added
from anyshot.api.colleagues import Conflicts, HandOuts, suggested
from anyshot.api.find import Find
from anyshot.api.labels import Labelled
from anyshot.api.learners import Learners
from anyshot.api.one_class import OneClass
from anyshot.classifier.classifier import Classifier
from anyshot.classifier.promises import Promise
from anyshot.errors import AnyshotError
from anyshot.exchange import ExportFormat
from anyshot.exchange.classifier import classifier_of
from anyshot.methods.contracts import MethodName
from anyshot.progress import both
from anyshot.project import growth
from anyshot.project.batches.predicted import Predicted
from anyshot.project.batches.reading import batch_name
from anyshot.project.edits import labels as edits
from anyshot.project.edits import options
from anyshot.project.edits.answers import make_multilabel
from anyshot.project.edits.draft import Draft
from anyshot.project.outcome import Outcome
from anyshot.project.samples.dataset import Samples
from anyshot.project.storage.authors import acting, person_name
from anyshot.project.storage.store import Edit
from anyshot.project.workspace import Workspace
from anyshot.sources import SourceOptions, read_classes
from anyshot.views.evaluation import Evaluation
from anyshot.views.map import MapView
from anyshot.views.overview import Overview, overview
from anyshot.views.samples import SamplesView
from anyshot.views.set_evaluation import MultiLabelEvaluation
from anyshot.views.shots import ShotsView
from anyshot.views.trust import DoubtsView
from anyshot.views.trust.counts import counts

if TYPE_CHECKING:
    from anyshot.server.notebook import Page
    from anyshot.server.serving import Server


class Project:
    """Every edit is saved before it returns, can be undone, and tells what it changed."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.samples = SamplesView(workspace)
        self.learners = Learners(workspace)
        self.attributes = Attributes(workspace)
        self.shots = ShotsView(workspace)
        self.doubts = DoubtsView(workspace)
        self.audits = Audits(workspace)
        self.find = Find(workspace)
        self.conflicts = Conflicts(workspace)
        self.hand_outs = HandOuts(workspace)
        self.map = MapView(workspace)
        self._server: Server | None = None
        self._proxy: str | None = None

    def __repr__(self) -> str:
        return f"<Project {self.info()}>"

    @property
    def path(self) -> Path:
        return self.workspace.folder

    @property
    def classes(self) -> list[str]:
        return self.workspace.decisions().class_names

    @property
    def selection(self) -> list[str]:
        """The ids of the samples that are selected in the page."""
        return self.samples.selected.to_list()

    @property
    def multilabel(self) -> bool:
        """Whether a sample may have any number of classes, so that its label is a list."""
        return self.workspace.decisions().settings.multilabel

    @property
    def by(self) -> str:
        """Whose edits these are, where a call gives no `by`. Until it is set, the login name."""
        return self.workspace.author.name

    @by.setter
    def by(self, name: str | None) -> None:
        self.workspace.by = None if name is None else person_name(name)

    def acting_as(self, name: str | None) -> AbstractContextManager[None]:
        """Have all that a `with` block does be this person's."""
        return acting(name)

    def of_class(self, name: str) -> OneClass:
        """The views of a multi-label project for one class against the rest."""
        if not self.multilabel:
            raise AnyshotError("Only a multi-label project is seen one class at a time.")
        decisions = self.workspace.decisions()
        return OneClass(self.workspace, decisions.classes[decisions.class_number(name)].id)

    def select(self, samples: Samples) -> None:
        """Make these samples the `selection`."""
        self.samples.select(samples)

    def encode(self, samples: Samples | None = None) -> None:
        """Encode these samples of a large project, or all that wait, and fit the project to them.

        It is no edit, and cannot be undone. If it is stopped, what was encoded stays in the cache.
        """
        if samples is None:
            growth.grow(self.workspace)
        else:
            snapshot = self.workspace.snapshot()
            growth.bring_in(self.workspace, snapshot, snapshot.dataset.whole_rows(samples))

    def info(self) -> Overview:
        return overview(self.workspace)

    def suggest(
        self, n: int = 10, *, find: str | None = None, by: str | None = None
    ) -> pl.DataFrame:
        """The `n` samples most worth labelling next: id, an empty label, predicted, confidence.

        With `find`, they are the likeliest members of that class, and a label can be yes or no.
        Samples that are suggested to a named person are not suggested to others for a week.
        """
        with acting(by):
            return suggested(self.workspace, n, find)

    def predictions(
        self,
        *,
        among: Any = None,
        probabilities: bool = False,
        min_probability: float = 0,
        precision: float | None = None,
        per_class: bool = False,
        recall: dict[str, float] | None = None,
        full: bool = False,
    ) -> pl.DataFrame:
        """A row for every sample, shots included, with the source's own columns.

        `among` limits the candidates to "unseen" or to some classes. `probabilities` adds a column
        for each class. Below `min_probability` the label is left blank.

        With a test set, `precision` gives a label only where that share is assured to be right,
        overall or `per_class`. `recall={"crack": 0.95}` labels enough to find 95% of that class.

        In a large project, the cascade predicts the samples that wait to be encoded. With `full`,
        they are all encoded first, as by `encode`.
        """
        promise = Promise(precision, per_class, recall)
        return outputs.predictions(
            self.workspace, among, probabilities, min_probability, promise, full
        )

    def counts(self, by_column: str | None = None) -> pl.DataFrame:
        """How many samples each class has: class, estimate, and a 95% interval from low to high.

        The audits correct the predictions. `by_column` counts each value of a column of the
        source apart, and dates by month.
        """
        found = counts(self.workspace, self.workspace.whole(), by_column)
        found.warn()
        return found.table

    def predict(self, source: Any, **choices: Any) -> pl.DataFrame:
        """Label new samples, which do not join the project. See `Classifier.predict`.

        Corrections to the table can be given to `label`, which brings those samples in.
        """
        return pl.concat(self.stream(source, **choices))

    def stream(self, source: Any, **choices: Any) -> Iterator[pl.DataFrame]:
        """As `predict`, a few thousand rows at a time."""
        predicted = Predicted(self.path, batch_name(source))
        classifier = self.classifier(full=choices.get("full", False))
        return classifier.stream(source, predicted.keep, **choices)

    def classifier(self, *, full: bool = False) -> Classifier:
        """The project as it now stands, for new samples. With `full`, it has no cascade."""
        return classifier_of(self.workspace, self.workspace.snapshot(), full)

    def export(
        self,
        folder: str | PathLike[str],
        format: ExportFormat = "classifier",
        *,
        min_probability: float = 0,
        precision: float | None = None,
        per_class: bool = False,
        recall: dict[str, float] | None = None,
        full: bool = False,
    ) -> None:
        """Write a new folder: a "classifier" for `anyshot.load_classifier`, or the samples.

        An "onnx" classifier holds its pretrained models, and runs without PyTorch. Samples go into
        class "folders", or into the forms that "fiftyone" and "label-studio" import. Predictions
        below `min_probability` are left out of those. A `precision` or `recall` is as for
        `predictions`, and a classifier then keeps to it by default. With `full`, it has no cascade.
        """
        promise = Promise(precision, per_class, recall)
        outputs.export(self.workspace, Path(folder), format, min_probability, promise, full)

    def report(self, path: str | PathLike[str], by_column: str | None = None) -> None:
        """Write one self-contained HTML file for a colleague. It can also count `by_column`."""
        outputs.report(self.workspace, self.map, Path(path), by_column)

    def evaluate(
        self, truth: Any = None, *, among: Any = None
    ) -> Evaluation | MultiLabelEvaluation:
        """Score the predictions against a table of true labels, by default the project's own.

        A project without ground truth is scored on its test set.
        """
        return outputs.evaluation(self.workspace, truth, among)

    def add(
        self,
        source: Any,
        *,
        name: str | None = None,
        labels: Any = None,
        truth: Any = None,
        follow_paths: bool = True,
        by: str | None = None,
        **reading: Any,
    ) -> Added:
        """Have a batch of samples join the project, which keeps a copy of them.

        `source` is anything that `anyshot.create` takes, of the project's kind. Its labels become
        shots, and samples that the project has already are left out. If its ids are row numbers or
        are taken, they get the batch's `name` in front, which by default is the file's.

        `labels` and `truth` are as for `create`, by the batch's own ids. So are `text_column`,
        `label_column`, `id_column`, `image_column`, `image_folder`, `sheet`, `header_row`,
        `skip_rows` and `no_label`. For a file from someone else, `follow_paths=False` refuses a
        table that names images on this machine.
        """
        with acting(by):
            given = SourceOptions.of(**reading)
            return batches.add(self.workspace, source, name, labels, truth, given, follow_paths)

    def label(
        self, labels: Any, *, by: str | None = None, batch: str | None = None, source: Any = None
    ) -> Labelled:
        """Make shots from {id: class or list}, or a table or file with `id` and `label` columns.

        A name that no class has makes a new class. Of a table or export that Anyshot wrote, only
        what a person has changed counts. A row's text or image outranks its id. Without `by`, the
        author is the one in the table's `label_author` column, if it has one.

        With `batch`, the ids are those that this batch had before it joined the project.
        Corrections to the table of `predict` bring their samples in. If an exported classifier
        wrote that table of images or vectors, give its `source` too.
        """
        with acting(by):
            return labelling.import_table(self.workspace, labels, by is not None, batch, source)

    def assign(self, samples: Samples, labels: Any, *, by: str | None = None) -> Labelled:
        """Give samples one class, or one class or list each. None returns a shot to the pool."""
        with acting(by):
            return labelling.assign(self.workspace, samples, labels)

    def answer(
        self,
        samples: Samples,
        name: str,
        answers: bool | Sequence[bool | None] | None,
        *,
        by: str | None = None,
    ) -> Outcome:
        """Say whether samples are of one class, for all or for each. None takes an answer back."""
        with acting(by):
            return labelling.answer(self.workspace, samples, name, answers)

    def unlabel(self, samples: Samples, *, by: str | None = None) -> Labelled:
        return self.assign(samples, None, by=by)

    def dismiss_changes(self) -> None:
        """Stop telling of the changes in the source that `info().changes` lists."""
        self.workspace.save(edits.dismiss_changes)

    def skip(self, samples: Samples, *, by: str | None = None) -> Outcome:
        """Stop suggesting these samples."""
        with acting(by):
            return self._edit_samples(samples, edits.skip)

    def unskip(self) -> Outcome:
        return self.workspace.edit(edits.unskip)

    def set_aside(self, samples: Samples, junk: bool = True, *, by: str | None = None) -> Outcome:
        """Mark samples as junk, which teaches nothing and is exported without a label."""
        with acting(by):
            return self._edit_samples(samples, partial(edits.set_aside, junk=junk))

    def add_classes(self, classes: Any) -> Outcome:
        """Add classes from names, {name: description} or a file."""
        read = read_classes(classes)
        return self.workspace.edit(
            lambda draft: edits.add_classes(draft, read.names, read.descriptions)
        )

    def rename_class(self, name: str, new_name: str) -> Outcome:
        return self.workspace.edit(lambda draft: edits.rename_class(draft, name, new_name))

    def describe_class(self, name: str, description: str) -> Outcome:
        """Give the words that an encoder compares samples with, in place of the class's name."""
        return self.workspace.edit(lambda draft: edits.describe_class(draft, name, description))

    def merge_classes(self, name: str, into: str) -> Outcome:
        return self.workspace.edit(lambda draft: edits.merge_classes(draft, name, into))

    def delete_class(self, name: str) -> Outcome:
        """Its shots return to the pool."""
        return self.workspace.edit(lambda draft: edits.delete_class(draft, name))

    def make_multilabel(self) -> Outcome:
        """Allow any number of classes a sample. A shot is yes for its class, no for the rest."""
        return self.workspace.edit(make_multilabel)

    def set_method(self, method: MethodName) -> Outcome:
        return self.workspace.edit(lambda draft: options.set_method(draft, method))

    def undo(self, *, by: str | None = None, confirm: int | None = None) -> Outcome:
        """Take back the last edit. A named person takes back their own last edit.

        If another's edit is in the way, the error gives its step, which `confirm` takes back.
        """
        with acting(by):
            return self.workspace.undo(confirm)

    def redo(self, *, by: str | None = None, confirm: int | None = None) -> Outcome:
        with acting(by):
            return self.workspace.redo(confirm)

    def history(self) -> list[Edit]:
        self.workspace.effects.settle()
        with self.workspace.store.transaction() as transaction:
            return transaction.history()

    def restore(self, step: int, *, by: str | None = None, confirm: int | None = None) -> Outcome:
        """Return to how things stood after the step of the history with this id.

        A named person has to `confirm` the last of the others' steps that this takes back.
        """
        with acting(by):
            return self.workspace.restore(step, confirm)

    def show(
        self,
        *,
        height: int = 760,
        port: int = 0,
        proxy: str | None = None,
        browser: bool | None = None,
    ) -> "Page":
        """Serve the workbench while Python goes on: in a notebook's cell, or else in a browser.

        Where the notebook runs on another machine, `proxy` is the address at which the browser
        reaches a port of it, such as "https://hub.example.org/user/me/proxy/{port}/".
        Colab needs none.
        """
        from anyshot.server.notebook import Page
        from anyshot.server.serving import Server
        from anyshot.server.workbench import Workbench

        if self._server is None or port not in (0, self._server.port) or proxy != self._proxy:
            self.close()
            workbench, runtime = Workbench(self), self.workspace.runtime
            self._server = Server(workbench, port=port, proxy=proxy)
            self._proxy, self._own_progress = proxy, runtime.progress
            runtime.progress = both(runtime.progress, workbench.jobs.report)
        url = self._server.url
        if browser or (browser is None and "ipykernel" not in sys.modules):
            print(url, flush=True)
            webbrowser.open(url)
        return Page(url, height, self._server)

    def close(self) -> None:
        """Stop showing the workbench. Nothing else needs closing: every edit is already saved."""
        if self._server is not None:
            self._server.stop()
            self._server = None
            self.workspace.runtime.progress = self._own_progress

    def _edit_samples(self, samples: Samples, change: Callable[[Draft, list[int]], str]) -> Outcome:
        before = self.workspace.snapshot()
        rows = before.dataset.whole_rows(samples).tolist()
        return self.workspace.edit(lambda draft: change(draft, rows), before)
