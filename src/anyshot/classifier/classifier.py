"""A project's classifier on its own: it labels new samples without the project or its source."""

import os
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from anyshot.classifier.candidates import candidate_classes, limited, read_among
from anyshot.classifier.info import ClassifierInfo, ClassInfo, Provenance
from anyshot.classifier.predictions import TableOptions
from anyshot.classifier.promises import MAKE_TEST_SET, Assurance, Promise
from anyshot.classifier.scorers import PriorScorer
from anyshot.classifier.shards import LabelledShard, Labeller
from anyshot.encoders import Encoded, EncoderSpec
from anyshot.encoders.runtime import Runtime
from anyshot.errors import AnyshotError, AnyshotWarning
from anyshot.messages import counted, listed, option, quoted, unknown
from anyshot.methods.contracts import Predictor
from anyshot.methods.statistics.familiarity import Drift, Familiarity
from anyshot.methods.statistics.thresholds import Evidence
from anyshot.numerics.arrays import Arrays, BoolArray, FloatArray
from anyshot.sources import class_key, read_parts
from anyshot.sources.samples import Columns, Skipped, Source, SourceOptions
from anyshot.sources.skipped import skipped_notes
from anyshot.sources.tables.headers import TEXT, header_key


@dataclass(frozen=True)
class Input:
    """Where a feature learner's raw features come from."""

    output: str
    encoder: int | None
    """A place in `Classifier.encoders`, or None if new samples bring the features along."""


@dataclass(frozen=True)
class Classifier:
    """Labels new samples. `anyshot.load_classifier` and `Project.classifier` give one."""

    classes: Sequence[str]
    seen: BoolArray
    """(n_classes,) which classes had shots."""
    candidates: BoolArray
    """(n_classes,) which classes are predicted unless `among` says otherwise."""
    predictor: Predictor
    inputs: Mapping[int, Input]
    scorers: Mapping[int, PriorScorer]
    encoders: Sequence[tuple[EncoderSpec, Arrays | None]]
    """Only those that a needed learner comes from, each with what it learned from the corpus."""
    columns: SourceOptions
    runtime: Runtime = field(default_factory=Runtime)
    provenance: Provenance | None = None
    shot_hashes: Sequence[str] = ()
    """With which an evaluation leaves the shots out; see `short_hashes`."""
    thresholds: FloatArray | None = None
    """(n_classes,) for a multi-label project's: each class is given above its threshold."""
    evidence: Evidence | None = None
    """How it did on its project's test set."""
    promise: Promise = field(default_factory=Promise)
    """What its labels keep to, unless another precision or recall is asked for."""
    familiarity: Familiarity | None = None
    """What the project's samples were like. None if it had too few, and in format 1."""

    @property
    def multilabel(self) -> bool:
        return self.thresholds is not None

    def __repr__(self) -> str:
        reads = listed([spec.short_name for spec, _ in self.encoders]) or "features"
        classes = f"{counted(len(self.classes), 'class')} ({listed(self.classes)})"
        return f"<Classifier of {classes}, from {reads}>"

    def predict(self, source: Any, **choices: Any) -> pl.DataFrame:
        """A row for each sample of a source, in one table. The choices are those of `stream`."""
        return pl.concat(self.stream(source, **choices))

    def stream(
        self, source: Any, on_read: Callable[[Source], None] | None = None, **choices: Any
    ) -> Iterator[pl.DataFrame]:
        """A row for each sample, a few thousand at a time, so that a table need not fit in memory.

        A row that cannot be read gets a blank label, and a folder's damaged file is left out, each
        with a warning. The choices are those of `Project.predictions`, and any of
        `anyshot.create`'s `text_column`, `id_column`, `image_column`, `image_folder`, `sheet`,
        `header_row` and `skip_rows`. `on_read` is called with each part of the samples.
        """
        if isinstance(source, str) and not os.path.exists(source):  # noqa: PTH110
            raise AnyshotError(f"{quoted(source)} does not exist. To label texts, give a list.")
        own = (
            "among",
            "probabilities",
            "min_probability",
            *(each.name for each in fields(Promise)),
        )
        labeller = self.labeller(**{name: choices.pop(name) for name in own if name in choices})
        parts, runtime = self._read(source, SourceOptions.of(**choices), on_read), self.runtime
        tally = np.zeros(3)
        with closing(labeller.run(parts, runtime.cluster, runtime.progress)) as results:
            for table in _alike(results):
                tally += _tally(table) if self.familiarity else 0
                yield table
        if self.familiarity and (drift := self.familiarity.drift(*tally)).drifted:
            warnings.warn(
                f"{drift} Their labels may be less accurate.", AnyshotWarning, stacklevel=1
            )

    def drift(self, predictions: pl.DataFrame) -> Drift | None:
        """Whether some rows of `predict`'s table, as a batch, are unlike the project's samples."""
        return self.familiarity.drift(*_tally(predictions)) if self.familiarity else None

    def wanted(self, **promise: Any) -> Promise:
        """The `Promise` with these fields, or with none given its own. `precision=0` is none."""
        asked = Promise(**promise)
        return self.promise if asked == Promise() else asked

    def assurance(self, **promise: Any) -> Assurance:
        """The thresholds for a `precision`, `per_class` or not, or a `recall`; else its own."""
        if self.evidence is None:
            raise AnyshotError(
                "It takes a test set to assure a precision or recall, and the classifier was made "
                f"without one, or without answers from groups that have no shot. {MAKE_TEST_SET}"
            )
        return Assurance.of(self.wanted(**promise), self.evidence, self.classes, self._class_number)

    def labeller(
        self,
        among: Any = None,
        probabilities: bool = False,
        min_probability: float = 0,
        **promise: Any,
    ) -> Labeller:
        """What makes the table of predictions. `promise` holds the fields of a `Promise`."""
        options, candidates = (
            TableOptions(probabilities, min_probability),
            self.candidates_among(among),
        )
        if wanted := self.wanted(**promise):
            wanted.check_alone(among, min_probability)
            options = replace(options, assurance=(assurance := self.assurance(**promise)))
            assurance.warn_if_empty()
        # The runtime holds what cannot go to a worker: a connection, and the user's callback.
        sent = replace(self, runtime=Runtime())
        return Labeller(
            self.encoders,
            self.runtime.device,
            partial(sent._distributions, candidates),
            self.classes,
            options,
            self.thresholds,
            sent._marks if self.familiarity else None,
        )

    def candidates_among(self, among: Any) -> BoolArray:
        if among is None:
            return self.candidates
        return candidate_classes(read_among(among, self.classes), self.seen, self._class_number)

    def info(self) -> ClassifierInfo:
        """Its classes and encoders, when and from what it was made, and its measured accuracy."""
        specs, counts = [spec for spec, _ in self.encoders], {}
        if self.provenance:
            counts = self.provenance.shots_by_class
        classes = zip(self.classes, self.seen.tolist(), self.candidates.tolist(), strict=True)
        return ClassifierInfo(
            reads=specs[0].kind if specs else "vectors",
            classes=tuple(
                ClassInfo(name, counts.get(name) if seen else 0, candidate)
                for name, seen, candidate in classes
            ),
            encoders=tuple(spec.short_name for spec in specs),
            needs=next(filter(None, (spec.extra for spec in specs)), None),
            provenance=self.provenance,
            assurance=self.assurance() if self.promise else None,
            multilabel=self.multilabel,
        )

    def _class_number(self, name: str) -> int:
        keys = [class_key(known) for known in self.classes]
        if class_key(name) not in keys:
            raise unknown("class", "name", name, list(self.classes))
        return keys.index(class_key(name))

    def reading_options(self, given: SourceOptions) -> SourceOptions:
        """How to read new samples as the project read its own, unless `given` says otherwise."""
        own = self.columns
        # Beside vectors, texts were only shown.
        texts = own.usual.texts if self.encoders else ()
        # The label and group columns are named so that they are not taken for features or texts.
        return replace(
            given,
            text_columns=given.text_columns or own.text_columns,
            label_column=own.label_column,
            group_column=own.group_column,
            usual=Columns(texts, own.id_column, numbers=own.usual.numbers),
            use_labels=False,
            multilabel=self.multilabel,
            every_row=True,
        )

    def _read(
        self, source: Any, given: SourceOptions, on_read: Callable[[Source], None] | None
    ) -> Iterator[tuple[Source, int]]:
        options = self.reading_options(given)
        parts = read_parts(source, options, self.runtime.progress)
        for number, (part, total) in enumerate(parts):
            for spec, _ in self.encoders:
                if spec.kind != part.kind:
                    raise AnyshotError(
                        f"The classifier reads {spec.kind}, but the new samples are {part.kind}."
                    )
            if not number and not options.text_columns:
                _warn_of_other_texts(part, options.usual.texts)
            if on_read:
                on_read(part)
            yield part, total

    def _distributions(
        self, candidates: BoolArray, part: Source, encoded: Sequence[Encoded]
    ) -> FloatArray:
        raw = self._features(part, encoded)
        given = {k: scorer.scores(raw, part) for k, scorer in self.scorers.items()}
        distributions = self.predictor.distributions(raw | given)
        if self.thresholds is None:
            return limited(distributions, candidates)
        # A class that nothing has taught has the threshold 1. A row of zeros would mean "unread".
        return distributions.clip(1e-9) * (candidates & (self.thresholds < 1))

    def _marks(self, part: Source, encoded: Sequence[Encoded]) -> pl.DataFrame:
        assert self.familiarity is not None
        found = self.familiarity(self._features(part, encoded))
        marks = {"familiarity": found.round(4), "unfamiliar": found <= self.familiarity.level}
        return pl.DataFrame(marks)

    def _features(self, part: Source, encoded: Sequence[Encoded]) -> dict[int, FloatArray]:
        raw = {}
        for learner, needed in self.inputs.items():
            outputs = part.features if needed.encoder is None else encoded[needed.encoder].features
            if needed.output in outputs:
                raw[learner] = outputs[needed.output]
            elif len(outputs) == len(self.inputs) == 1:
                (raw[learner],) = outputs.values()
            else:
                raise AnyshotError(
                    f'The new samples lack the features "{needed.output}"; '
                    f"they have {listed(list(outputs)) or 'none'}."
                )
        return raw


def _tally(table: pl.DataFrame) -> FloatArray:
    """How many samples were read, how many of them are unfamiliar, and their total familiarity."""
    if not {"familiarity", "unfamiliar"} <= set(table.columns):
        raise AnyshotError('It takes the columns "familiarity" and "unfamiliar" to tell drift.')
    familiarity = table["familiarity"]
    return np.array(
        [familiarity.count(), table["unfamiliar"].sum(), familiarity.sum()], dtype=float
    )


def _warn_of_other_texts(part: Source, usual: Sequence[str]) -> None:
    """A wrong guess among several columns would still give confident labels."""
    read = {*map(header_key, part.chosen.texts)}
    if (
        usual
        and part.kind == "texts"
        and part.columns.width > 1
        and not read <= {*map(header_key, usual), *TEXT}
    ):
        warnings.warn(
            f"The new samples lack {listed(usual)}, so texts come from "
            f"{listed(part.chosen.texts)}. {option('text_column')} names another.",
            AnyshotWarning,
            stacklevel=1,
        )


def _alike(results: Iterator[LabelledShard]) -> Iterator[pl.DataFrame]:
    """The shards' tables, all with the same columns, and then a warning of what was skipped."""
    skipped: list[Skipped] = []
    layout, labelled = None, False
    for result in results:
        skipped += result.skipped
        labelled |= result.table["predicted"].is_not_null().any()
        # The source's id column is dropped where it repeats ours, which shards may differ in.
        layout = result.table.clear() if layout is None else layout
        yield pl.concat([layout, result.table], how="diagonal").select(layout.columns)
    if layout is None or (skipped and not labelled):
        raise AnyshotError(" ".join(["No sample can be used.", *skipped_notes(skipped[:1])]))
    for line in skipped_notes(skipped):
        warnings.warn(line, AnyshotWarning, stacklevel=1)
