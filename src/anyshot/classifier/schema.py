"""What the files of an exported classifier hold. docs/reference/classifier.md explains each key.

To change it, raise `FORMAT` and add a step to `migrations.py`.
"""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from anyshot.classifier.info import Provenance
from anyshot.classifier.promises import Promise
from anyshot.errors import AnyshotError
from anyshot.messages import quoted
from anyshot.methods.statistics.thresholds import STEPS
from anyshot.numerics.arrays import Arrays

FORMAT = 3

Schema = Mapping[str, str]
"""{key: "kind[dimension, ...]"} for a file of arrays, where `{k}` is any learner's number.

A dimension has one size throughout a file. The kind is bool, float (finite), float? (or NaN),
int (0 or more), or int<dimension for positions along that dimension.
"""

TRANSFORM: Schema = {
    "mean{k}": "float[raw{k}]",
    "axes{k}": "float[raw{k}, width{k}]",
    "spreads{k}": "float[raw{k}]",
    "max_angle{k}": "float[]",
}
AUTO: Schema = {
    **TRANSFORM,
    "embedding{k}": "float[width{k}, embedded{k}]",
    "embedding_widths": "int[learners]",
    "embedding_scales": "float[learners]",
    "feature_widths": "int[learners]",
    "feature_scales": "float[learners]",
    "priors": "int[priors]",
    "prior_classes{k}": "bool[classes]",
    "prior_offsets{k}": "float[classes]",
    "prior_scale{k}": "float[]",
    "prior_weight{k}": "float[]",
    "has_shots": "bool[classes]",
    "known": "bool[classes]",
    "base_rates": "float[classes]",
    "prior_factors": "float[classes]",
    "cluster_directions": "float[clustered, classes]",
    "cluster_biases": "float[classes]",
    "cluster_factors": "float[classes]",
    "kernel_centres": "float[centres, joined]",
    "kernel_gamma": "float[]",
    "kernel_coefficients": "float[centres, classes]",
    "logit_blur": "float[]",
    "logit_power": "float[]",
    "logit_power_slope": "float[]",
    "uniform_share": "float[]",
    "prior_reliance": "float?[classes]",
    "prior_mix": "float[]",
}
PAPER: Schema = {
    **TRANSFORM,
    "shots{k}": "float[shots, width{k}]",
    "labels": "int<classes[shots]",
    "has_shots": "bool[classes]",
    "temperature": "float[]",
    "weights": "float[learners]",
    "prior_classes{k}": "bool[classes]",
    "prior_scale{k}": "float[]",
}
STANDARDISER: Schema = {
    "prior_classes{k}": "bool[classes]",
    "prior_offsets{k}": "float[classes]",
    "prior_centring{k}": "float[]",
    "prior_scale{k}": "float[]",
}
MULTILABEL_AUTO: Schema = {
    **TRANSFORM,
    **STANDARDISER,
    "coefficients{k}": "float[width{k}, classes]",
    "frequencies{k}": "float[width{k}, waves]",
    "phases": "float[waves]",
    "wave_coefficients": "float[waves, classes]",
    "prior_slopes{k}": "float[classes]",
    "intercepts": "float[classes]",
    "ceilings": "float[classes]",
}
MULTILABEL_PAPER: Schema = {
    **TRANSFORM,
    **STANDARDISER,
    "shots{k}": "float[shots, width{k}]",
    "yes": "bool[shots, classes]",
    "no": "bool[shots, classes]",
    "prior_ceiling": "float[]",
    "prior_intercept": "float[]",
    "temperature": "float[]",
    "weights": "float[learners]",
}
NAMES: Schema = {
    "learners": "int[inputs]",
    "vectors": "float[classes, raw]",
}
ATTRIBUTES: Schema = {
    **TRANSFORM,
    "learners": "int[inputs]",
    "n_learners": "int[one]",
    "joint_axes": "float[joined, narrowed]",
    "hidden_matrix": "float[narrowed, last]",
    "hidden_bias": "float[last]",
    "mapping_matrix": "float[last, attributes]",
    "mapping_bias": "float[attributes]",
    "vectors": "float[classes, attributes]",
    "intercept": "float[classes]",
    "shots_matrix": "float[last, classes]",
    "shots_bias": "float[classes]",
    "pool_matrix": "float[last, classes]",
    "pool_bias": "float[classes]",
    "described": "bool[classes]",
}
TFIDF: Schema = {
    "_terms": "int<hashes[letter_runs]",
    "_idf": "float[letter_runs]",
    "_axes": "float[letter_runs, letter_axes]",
    "words_terms": "int<hashes[words]",
    "words_idf": "float[words]",
    "words_axes": "float[words, word_axes]",
}
FAMILIARITY: Schema = {
    **TRANSFORM,
    "learners": "int[inputs]",
    "centre{k}": "float[width{k}]",
    "components{k}": "float[width{k}, kept{k}]",
    "variances{k}": "float[kept_and_one{k}]",
    "medians": "float[inputs]",
    "deviations": "float[inputs]",
    "strangeness": "float[references]",
    "length_weight": "float[]",
    "stranger_slopes{k}": "float[kept{k}]",
    "stranger_offset": "float[]",
    "stranger_share": "float[]",
}
STUDENT: Schema = {
    "learners": "int[inputs]",
    "mean{k}": "float[raw{k}]",
    "intercepts": "float[classes]",
    "linear": "float[joined, classes]",
    "axes": "float[joined, turned]",
    "quadratic": "float[classes, turned, turned]",
    "given": "bool[classes]",
    "probability_slopes": "float[classes]",
    "probability_biases": "float[classes]",
    "agreement_slopes": "float[classes]",
    "agreement_biases": "float[classes]",
    "doubt_weights": "float[classes]",
}
PATCH_BANK: Schema = {"unusual{k}": "float[bank_images, patch_values]"}
TEST_SET: Schema = {
    "answers": "int[rows]",
    "predicted": "int<classes[rows]",
    "probability": "float[rows]",
    "answer_probability": "float[rows]",
    "groups": "int[answers]",
    "steps": "float[curves, steps]",
    "shares": "float[curves, steps]",
    "unanswered": "int[]",
    "states": "int[]",
    "stand_in_weight": "float[]",
    "uncovered": "int[]",
}
MULTILABEL_TEST_SET: Schema = {**TEST_SET, "samples": "int[rows]", "most": "float[steps]"}
FIXED_SIZES = {"one": 1, "steps": STEPS, "hashes": 2**20}


Fraction = Annotated[float, Field(ge=0, le=1)]


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")


class ClassEntry(_Entry):
    name: str
    has_shots: bool
    candidate: bool
    threshold: Annotated[float, Field(gt=0, le=1)] | None = None


class InputEntry(_Entry):
    output: str
    encoder: NonNegativeInt | None


class ColumnsEntry(_Entry):
    text: tuple[str, ...]
    usual_text: tuple[str, ...]
    vector: tuple[str, ...]
    id: str | None
    label: str | None
    group: str | None


class CascadeEntry(_Entry):
    shares: Annotated[list[Fraction], Field(min_length=1)]
    """One for each stage."""
    agreement: Fraction


class Manifest(_Entry):
    """classifier.json."""

    format: int
    method: Literal["auto", "paper"]
    multilabel: bool = False
    classes: Annotated[list[ClassEntry], Field(min_length=1)]
    inputs: dict[NonNegativeInt, InputEntry]
    priors: dict[NonNegativeInt, Literal["names", "attributes"]]
    encoders: list[dict[str, Any]]
    columns: ColumnsEntry
    provenance: Provenance | None = None
    shot_hashes: list[str] = []
    promise: Promise | None = None
    thresholds: dict[str, float | None] | None = None
    """Those of the `promise`, for programs that run the full model without Anyshot."""
    cascade: CascadeEntry | None = None


def check_arrays(arrays: Arrays, schema: Schema, n_classes: int) -> dict[str, int]:
    """Refuse arrays that the schema does not allow. Gives the size of each dimension."""
    sizes = {**FIXED_SIZES, "classes": n_classes}
    for key, array in arrays.items():
        stem = key.rstrip("0123456789")
        number = key.removeprefix(stem)
        form = schema.get(stem + "{k}" if number else key)
        if form is None:
            raise AnyshotError(f"it has the unknown array {quoted(key)}")
        kind, _, shape = form.format(k=number).partition("[")
        dimensions = re.findall(r"\w+", shape)
        if array.ndim != len(dimensions) or not _is_of_kind(array, kind, sizes):
            raise AnyshotError(f"{quoted(key)} is not {form.format(k=number)}")
        for dimension, size in zip(dimensions, array.shape, strict=True):
            if sizes.setdefault(dimension, size) != size:
                raise AnyshotError(
                    f"{quoted(key)} is for {size} {dimension}, but there are {sizes[dimension]}"
                )
    return sizes


def _is_of_kind(array: Any, kind: str, sizes: Mapping[str, int]) -> bool:
    if kind == "bool":
        return bool(array.dtype == bool)
    if kind.startswith("int"):
        limit = sizes.get(kind.partition("<")[2], np.inf)
        return array.dtype.kind in "iu" and bool(((array >= 0) & (array < limit)).all())
    if array.dtype.kind != "f":
        return False
    return not np.isinf(array).any() if kind == "float?" else bool(np.isfinite(array).all())
