"""A project's classifier on its own: it labels new samples without the project or its source."""

import os
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from anyshot.classifier.candidates import candidate_classes, limited, read_among
from anyshot.classifier.cascade import Answers, Cascade, Stage
from anyshot.classifier.info import CascadeInfo, ClassifierInfo, ClassInfo, Provenance, StageInfo
from anyshot.classifier.predictions import TableOptions
from anyshot.classifier.promises import MAKE_TEST_SET, Assurance, Promise
from anyshot.classifier.scorers import PriorScorer
from anyshot.classifier.shards import LabelledShard, Labeller, Outputs, Step
from anyshot.encoders import EncoderSpec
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
    cascade: Cascade | None = None
    """Cheap stages, which answer where they are likely to agree with the `predictor`."""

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

        `full=True` has the full model answer for every sample, in place of the cascade. So does
        `among`, since the cascade is taught for the usual candidates.
        """
        if isinstance(source, str) and not os.path.exists(source):  # noqa: PTH110
            raise AnyshotError(f"{quoted(source)} does not exist. To label texts, give a list.")
        own = (
            "among",
            "probabilities",
            "min_probability",
            "full",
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

    def assurance(self, full: bool = False, **promise: Any) -> Assurance:
        """The thresholds for a `precision`, `per_class` or not, or a `recall`; else its own."""
        evidence = self.cascade.evidence if self.cascade and not full else self.evidence
        if evidence is None:
            raise AnyshotError(
                "It takes a test set to assure a precision or recall, and the classifier was made "
                f"without one, or without answers from groups that have no shot. {MAKE_TEST_SET}"
            )
        return Assurance.of(self.wanted(**promise), evidence, self.classes, self._class_number)

    def labeller(
        self,
        among: Any = None,
        probabilities: bool = False,
        min_probability: float = 0,
        full: bool = False,
        **promise: Any,
    ) -> Labeller:
        """What makes the table of predictions. `promise` holds the fields of a `Promise`."""
        options, candidates = (
            TableOptions(probabilities, min_probability),
            self.candidates_among(among),
        )
        if wanted := self.wanted(**promise):
            wanted.check_alone(among, min_probability)
            options = replace(options, assurance=(assurance := self.assurance(full, **promise)))
            assurance.warn_if_empty()
        # The runtime holds what cannot go to a worker: a connection, and the user's callback.
        sent = replace(self, runtime=Runtime())
        cheap = self.cascade and not full and np.array_equal(candidates, self.candidates)
        steps = [
            Step(self.encoders_of(stage.student.learners), partial(sent._by_stage, stage))
            for stage in (self.cascade.stages if self.cascade and cheap else ())
        ]
        last = Step(self.encoders_of(self.full_learners), partial(sent._in_full, candidates))
        return Labeller(
            self.encoders,
            self.runtime.device,
            [*steps, last],
            self.classes,
            options,
            self.thresholds,
            self.familiarity.level if self.familiarity else None,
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
            cascade=self._cascade_info(),
            multilabel=self.multilabel,
        )

    def full_distributions(
        self, raw: Mapping[int, FloatArray], samples: Source, candidates: BoolArray | None = None
    ) -> FloatArray:
        """The full model's probabilities, from each input's raw features."""
        candidates = self.candidates if candidates is None else candidates
        given = {k: scorer.scores(raw, samples) for k, scorer in self.scorers.items()}
        distributions = self.predictor.distributions({**raw, **given})
        if self.thresholds is None:
            return limited(distributions, candidates)
        # A class that nothing has taught has the threshold 1. A row of zeros would mean "unread".
        return distributions.clip(1e-9) * (candidates & (self.thresholds < 1))

    @property
    def full_learners(self) -> list[int]:
        """The inputs that the full model reads."""
        needed = set(self.predictor.learners) - self.scorers.keys()
        return sorted(needed.union(*(scorer.learners for scorer in self.scorers.values())))

    def encoders_of(self, learners: Collection[int]) -> list[int]:
        """The places in `encoders` of those that these inputs come from."""
        places = {self.inputs[k].encoder for k in learners}
        return sorted(place for place in places if place is not None)

    def _cascade_info(self) -> CascadeInfo | None:
        if self.cascade is None:
            return None
        stages = []
        for stage in self.cascade.stages:
            places = self.encoders_of(stage.student.learners)
            names = tuple(self.encoders[place][0].short_name for place in places)
            stages.append(StageInfo(names, stage.share))
        return CascadeInfo(tuple(stages), self.cascade.agreement)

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

    def _by_stage(self, stage: Stage, part: Source, encoded: Outputs) -> Answers:
        return stage(self._features(stage.student.learners, part, encoded))

    def _in_full(self, candidates: BoolArray, part: Source, encoded: Outputs) -> Answers:
        raw = self._features(self.full_learners, part, encoded)
        return Answers(
            self.full_distributions(raw, part, candidates),
            np.ones(len(part), dtype=bool),
            self.familiarity(raw) if self.familiarity else None,
        )

    def _features(
        self, learners: Collection[int], part: Source, encoded: Outputs
    ) -> dict[int, FloatArray]:
        raw = {}
        for learner in learners:
            needed = self.inputs[learner]
            outputs = part.features if needed.encoder is None else encoded[needed.encoder]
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
