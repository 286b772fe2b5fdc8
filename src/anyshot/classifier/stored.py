"""A classifier to and from the manifest and arrays that `schema.py` describes."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from anyshot.classifier import schema
from anyshot.classifier.cascade import Cascade, Stage
from anyshot.classifier.classifier import Classifier, Input
from anyshot.classifier.promises import Promise
from anyshot.classifier.schema import ClassEntry, ColumnsEntry, InputEntry, Manifest, check_arrays
from anyshot.classifier.scorers import AttributeScorer, NameScorer, PriorScorer
from anyshot.encoders.runtime import Runtime
from anyshot.encoders.spec import EncoderSpec
from anyshot.errors import AnyshotError
from anyshot.messages import listed, quoted
from anyshot.methods.cascade.student import Student
from anyshot.methods.contracts import MethodName, Predictor
from anyshot.methods.fewshot.auto.predictor import AutoPredictor
from anyshot.methods.fewshot.multilabel.paper import PaperMultiLabelPredictor
from anyshot.methods.fewshot.multilabel.predictor import AutoMultiLabelPredictor
from anyshot.methods.fewshot.paper.ensemble import PaperPredictor
from anyshot.methods.statistics.familiarity import Familiarity
from anyshot.methods.statistics.set_thresholds import SetEvidence
from anyshot.methods.statistics.thresholds import Evidence
from anyshot.numerics.arrays import Arrays, FloatArray
from anyshot.sources.samples import Columns, SourceOptions

MANIFEST = "classifier.json"
_PREDICTORS: dict[tuple[MethodName, bool], tuple[Any, schema.Schema]] = {
    ("auto", False): (AutoPredictor, schema.AUTO),
    ("paper", False): (PaperPredictor, schema.PAPER),
    ("auto", True): (AutoMultiLabelPredictor, schema.MULTILABEL_AUTO),
    ("paper", True): (PaperMultiLabelPredictor, schema.MULTILABEL_PAPER),
}
"""By method, and whether a sample may have several labels."""


def to_stored(classifier: Classifier) -> tuple[Manifest, dict[str, Arrays]]:
    """The manifest, and the arrays of each file by its name without the ending."""
    columns, cascade = classifier.columns, classifier.cascade
    names, thresholds = classifier.classes, classifier.thresholds
    cuts = [None] * len(names) if thresholds is None else thresholds.tolist()
    classes = zip(names, classifier.seen, classifier.candidates, cuts, strict=True)
    ((method, multilabel),) = (
        key for key, (kind, _) in _PREDICTORS.items() if isinstance(classifier.predictor, kind)
    )
    manifest = Manifest(
        format=schema.FORMAT,
        method=method,
        multilabel=multilabel,
        classes=[
            ClassEntry(
                name=name, has_shots=bool(seen), candidate=bool(candidate), threshold=threshold
            )
            for name, seen, candidate, threshold in classes
        ],
        inputs={
            k: InputEntry(output=given.output, encoder=given.encoder)
            for k, given in classifier.inputs.items()
        },
        priors={
            k: "names" if isinstance(scorer, NameScorer) else "attributes"
            for k, scorer in classifier.scorers.items()
        },
        encoders=[json.loads(spec.to_json()) for spec, _ in classifier.encoders],
        columns=ColumnsEntry(
            text=columns.text_columns,
            usual_text=columns.usual.texts,
            vector=columns.usual.numbers,
            id=columns.id_column,
            label=columns.label_column,
            group=columns.group_column,
        ),
        provenance=classifier.provenance,
        shot_hashes=list(classifier.shot_hashes),
        promise=classifier.promise or None,
        thresholds=classifier.assurance(full=True).thresholds if classifier.promise else None,
        cascade=schema.CascadeEntry(
            shares=[stage.share for stage in cascade.stages], agreement=cascade.agreement
        )
        if cascade
        else None,
    )
    return manifest, {
        **(_cascade_files(cascade) if cascade else {}),
        **({"test_set": _evidence_arrays(classifier.evidence)} if classifier.evidence else {}),
        **({"familiarity": usual.to_arrays()} if (usual := classifier.familiarity) else {}),
        "predictor": classifier.predictor.to_arrays(),
        **{f"scorer{k}": scorer.to_arrays() for k, scorer in classifier.scorers.items()},
        **{f"encoder{k}": state or {} for k, (_, state) in enumerate(classifier.encoders)},
    }


def from_stored(
    manifest: Manifest,
    files: Mapping[str, Arrays],
    runtime: Runtime,
    functions: Sequence[Callable[..., Any]] = (),
) -> Classifier:
    """The classifier, once its parts are known to fit together."""
    n_classes, columns = len(manifest.classes), manifest.columns

    def read(name: str, reader: Callable[..., Any], *given: Any) -> Any:
        if name not in files:
            raise AnyshotError(f"it has no {name}.npz")
        with faults_of(f"{name}.npz"):
            return reader(files[name], n_classes, *given)

    with faults_of(MANIFEST):
        specs = [_encoder(entry).to_json() for entry in manifest.encoders]
        thresholds = [entry.threshold for entry in manifest.classes]
        if any((threshold is None) == manifest.multilabel for threshold in thresholds):
            raise AnyshotError("every class of a multi-label one has a threshold, and no other")
    runtime.supply(functions, specs)
    cuts = np.array(thresholds, dtype=np.float32) if manifest.multilabel else None

    def evidence(name: str) -> Evidence | None:
        needed = manifest.promise or "test_set" in files
        return read(name, _evidence, manifest.multilabel) if needed else None

    cascade = None
    if manifest.cascade:
        stages = [
            Stage(read(f"student{k}", _student, cuts), read(f"familiarity{k}", _familiarity), share)
            for k, share in enumerate(manifest.cascade.shares)
        ]
        cascade = Cascade(stages, manifest.cascade.agreement, evidence("cascade_test_set"))
    classifier = Classifier(
        classes=[entry.name for entry in manifest.classes],
        seen=np.array([entry.has_shots for entry in manifest.classes]),
        candidates=np.array([entry.candidate for entry in manifest.classes]),
        predictor=read("predictor", _predictor, manifest),
        inputs={k: Input(entry.output, entry.encoder) for k, entry in manifest.inputs.items()},
        scorers={k: read(f"scorer{k}", _scorer, kind) for k, kind in manifest.priors.items()},
        encoders=[
            (spec, read(f"encoder{k}", _encoder_state, spec))
            for k, spec in enumerate(map(runtime.encoder, specs))
        ],
        columns=SourceOptions(
            text_columns=columns.text,
            usual=Columns(columns.usual_text, numbers=columns.vector),
            id_column=columns.id,
            label_column=columns.label,
            group_column=columns.group,
        ),
        runtime=runtime,
        provenance=manifest.provenance,
        shot_hashes=manifest.shot_hashes,
        familiarity=read("familiarity", _familiarity) if "familiarity" in files else None,
        thresholds=cuts,
        evidence=evidence("test_set"),
        cascade=cascade,
        promise=manifest.promise or Promise(),
    )
    with faults_of(MANIFEST):
        _check_references(classifier)
    return classifier


@contextmanager
def faults_of(file: str) -> Iterator[None]:
    """Whatever goes wrong in making sense of a file's content, as an error that names the file."""
    try:
        with np.errstate(all="ignore"):
            yield
    except ValidationError as error:
        fault = error.errors()[0]
        place = quoted(".".join(map(str, fault["loc"])))
        raise AnyshotError(f"{file} is wrong at {place}: {fault['msg']}") from error
    except KeyError as error:
        raise AnyshotError(f"{file} lacks {quoted(str(error.args[0]))}") from error
    except (ValueError, TypeError, IndexError, AttributeError, ArithmeticError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise AnyshotError(f"{file} is inconsistent: {cause}") from error


def _encoder(entry: dict[str, Any]) -> EncoderSpec:
    spec = EncoderSpec.from_json(json.dumps(entry))
    return TypeAdapter(EncoderSpec).validate_python(vars(spec))


def _cascade_files(cascade: Cascade) -> dict[str, Arrays]:
    files = {"cascade_test_set": _evidence_arrays(cascade.evidence)} if cascade.evidence else {}
    for k, stage in enumerate(cascade.stages):
        files[f"student{k}"] = stage.student.to_arrays()
        files[f"familiarity{k}"] = stage.familiarity.to_arrays()
    return files


def _student(arrays: Arrays, n_classes: int, thresholds: FloatArray | None) -> Student:
    sizes = check_arrays(arrays, schema.STUDENT, n_classes)
    student = Student.from_arrays(arrays, thresholds)
    _check_all_read(arrays, student)
    if sizes["joined"] != sum(sizes[f"raw{k}"] for k in student.learners):
        raise ValueError("its coefficients are not for its learners' features")
    if not (student.learners and student.task.classes.any()) or (student.weights < 0).any():
        raise ValueError("it needs a learner, a class, and doubt weights of 0 or more")
    return student


def _evidence_arrays(evidence: Evidence) -> Arrays:
    return {each.name: np.asarray(getattr(evidence, each.name)) for each in fields(evidence)}


def _evidence(arrays: Arrays, n_classes: int, multilabel: bool) -> Evidence:
    keys = schema.MULTILABEL_TEST_SET if multilabel else schema.TEST_SET
    sizes = check_arrays(arrays, keys, n_classes)
    enough = arrays["most"].min() >= 1 if multilabel else sizes["answers"] <= sizes["rows"]
    if not (enough and sizes["answers"] and arrays["states"] and sizes["curves"] == n_classes + 1):
        raise ValueError("it needs answers, a state, and thresholds for each class and for all")
    given: dict[str, Any] = {key: arrays[key] for key in keys}
    given |= {key: array.item() for key, array in given.items() if not array.ndim}
    given["groups"] = np.unique(given["groups"], return_inverse=True)[1]
    return (SetEvidence if multilabel else Evidence)(**given)


def _predictor(arrays: Arrays, n_classes: int, manifest: Manifest) -> Predictor:
    kind, keys = _PREDICTORS[manifest.method, manifest.multilabel]
    sizes = check_arrays(arrays, keys, n_classes)
    predictor: Predictor = kind.from_arrays(arrays)
    _check_all_read(arrays, predictor)
    # A trial finds what the schema cannot state, such as widths that do not add up.
    sample = {k: np.ones((1, sizes.get(f"raw{k}", n_classes))) for k in predictor.learners}
    tried = predictor.distributions(sample)
    if not (
        0 <= tried.min() <= tried.max() <= 1 if manifest.multilabel else 0 < tried.sum() < 1.001
    ):
        raise AnyshotError("it does not give probabilities")
    return predictor


def _scorer(arrays: Arrays, n_classes: int, kind: str) -> PriorScorer:
    if kind == "names":
        check_arrays(arrays, schema.NAMES, n_classes)
        return NameScorer.from_arrays(arrays)
    sizes = check_arrays(arrays, schema.ATTRIBUTES, n_classes)
    scorer = AttributeScorer.from_arrays(arrays)
    _check_all_read(arrays, scorer)
    scorer.predictor.log_probabilities(
        [np.ones((1, sizes[f"raw{k}"])) for k in range(len(scorer.learners))]
    )
    return scorer


def _familiarity(arrays: Arrays, n_classes: int) -> Familiarity:
    sizes = check_arrays(arrays, schema.FAMILIARITY, n_classes)
    familiarity = Familiarity.from_arrays(arrays)
    _check_all_read(arrays, familiarity)
    familiarity({k: np.ones((1, sizes.get(f"raw{k}", 1))) for k in familiarity.learners})
    if not sizes["references"]:
        raise ValueError("it is of no samples")
    return familiarity


def _encoder_state(arrays: Arrays, n_classes: int, spec: EncoderSpec) -> Arrays | None:
    if not spec.fitted:
        check_arrays(arrays, {}, n_classes)
        return None
    check_arrays(arrays, schema.TFIDF if spec.kind == "texts" else schema.PATCH_BANK, n_classes)
    return {
        key: arrays[key] for key in (schema.TFIDF if spec.kind == "texts" else spec.bank_layers)
    }


def _check_all_read(arrays: Arrays, part: Predictor | PriorScorer | Familiarity | Student) -> None:
    """An array that is left over belongs with an optional one that is missing."""
    if unread := arrays.keys() - part.to_arrays().keys():
        raise AnyshotError(f"nothing uses {listed(sorted(unread))}")


def _check_references(classifier: Classifier) -> None:
    inputs, scorers = classifier.inputs, classifier.scorers
    if len(set(classifier.classes)) < len(classifier.classes):
        raise AnyshotError("two classes have the same name")
    if not classifier.candidates.any():
        raise AnyshotError("no class is a candidate")
    readers = {"familiarity.npz": (classifier.familiarity, classifier.full_learners)}
    for k, stage in enumerate(classifier.cascade.stages if classifier.cascade else ()):
        readers[f"familiarity{k}.npz"] = stage.familiarity, list(stage.student.learners)
    needed = {k for _, learners in readers.values() for k in learners}
    if needed != inputs.keys() or needed & scorers.keys():
        raise AnyshotError(f"the arrays need the inputs {sorted(needed)}, not {sorted(inputs)}")
    for file, (familiarity, learners) in readers.items():
        if familiarity and set(familiarity.learners) - set(learners):
            raise AnyshotError(f"{file} needs an input that is not listed")
    if any(
        given.encoder not in (None, *range(len(classifier.encoders))) for given in inputs.values()
    ):
        raise AnyshotError("an input names an encoder that is not listed")
