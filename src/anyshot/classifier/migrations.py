"""Older classifiers, brought to today's format in memory. Their files are left as they are.

A step states every key and number as it was then. It imports none, since the methods move on.
"""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

Json = dict[str, Any]
Files = dict[str, dict[str, Any]]
"""The arrays of each file, by its name without the ending."""


def _from_format_1(manifest: Json, files: Files) -> tuple[Json, Files]:
    """Format 1 named things after the code's fields, and left the methods' constants out."""
    names, seen, candidates = manifest["classes"], manifest["seen"], manifest["candidates"]
    if not len(names) == len(seen) == len(candidates):
        raise ValueError('"classes", "seen" and "candidates" differ in length')
    old, columns = files["predictor"], manifest["columns"]
    method = "paper" if "paper" in old else "auto"
    predictor = _paper_1(old, len(names)) if method == "paper" else _auto_1(old)
    kinds = {"NameScorer": "names", "AttributeScorer": "attributes"}
    return {
        "format": 2,
        "method": method,
        "classes": [
            {"name": name, "has_shots": has_shots, "candidate": candidate}
            for name, has_shots, candidate in zip(names, seen, candidates, strict=True)
        ],
        "inputs": manifest["inputs"],
        "priors": {k: kinds.get(kind, kind) for k, kind in manifest["scorers"].items()},
        "encoders": [json.loads(text) for text in manifest["encoders"]],
        "columns": {
            "text": columns["text_columns"],
            "usual_text": columns["usual_texts"],
            "vector": columns["vector_columns"],
            "id": columns["id_column"],
            "label": columns["label_column"],
            "group": None,
        },
    }, files | {"predictor": predictor}


def _auto_1(old: dict[str, Any]) -> dict[str, Any]:
    boosts, share, scale = old["boosts"], old["pool_share"].item(), old["boldness"].item()
    widths = np.zeros(len(old["plain_scales"]), dtype=int)
    for k in np.flatnonzero(old["plain_scales"]):
        widths[k] = old.get(f"axes{k}", old[f"mean{k}"]).shape[-1]
    new = _starting_with(old, "mean", "axes", "embedding") | {
        "embedding_widths": old["widths"],
        "embedding_scales": old["scales"],
        "feature_widths": widths,
        "feature_scales": old["plain_scales"],
        "priors": old["priors"],
        "has_shots": old["has_shots"],
        "known": old["known"],
        "base_rates": old["base_rates"] * (1 - share) * boosts,
        "prior_factors": old["hint_scales"] * (1 - share) * boosts,
        "cluster_factors": share * boosts,
        "cluster_directions": old["directions"],
        "cluster_biases": np.zeros_like(boosts),
        "kernel_centres": old["centres"],
        "kernel_gamma": old["sharpness"].reshape(()),
        "kernel_coefficients": old["coefficients"] * boosts,
        "logit_blur": np.array(0.025),
        "logit_power": np.array(scale * (0.7 + 0.13 * np.log(max(1, old["known"].sum())))),
        "logit_power_slope": np.array(scale),
        "uniform_share": np.array(0.0),
        "prior_reliance": old["reliance"],
        "prior_mix": old["deference"].reshape(()),
    }
    for k in old["priors"]:
        new[f"prior_classes{k}"], new[f"prior_offsets{k}"] = old[f"taught{k}"], old[f"offsets{k}"]
        new[f"prior_scale{k}"], new[f"prior_weight{k}"] = map(np.array, old[f"prior{k}"])
    return new


def _paper_1(old: dict[str, Any], n_classes: int) -> dict[str, Any]:
    new = _starting_with(old, "mean", "axes", "shots") | {
        "labels": old["labels"],
        "has_shots": np.isin(np.arange(n_classes), old["labels"]),
        "temperature": np.array(0.1),
        "weights": old["weights"],
    }
    for k in (key.removeprefix("taught") for key in _starting_with(old, "taught")):
        new[f"prior_classes{k}"] = old[f"taught{k}"]
        new[f"prior_scale{k}"] = old[f"scale{k}"].reshape(())
    return new


def _starting_with(arrays: dict[str, Any], *stems: str) -> dict[str, Any]:
    return {key: array for key, array in arrays.items() if key.startswith(stems)}


def _from_format_2(manifest: Json, files: Files) -> tuple[Json, Files]:
    """Format 3 only adds keys."""
    numbers = dict.fromkeys(("length_weight", "stranger_offset", "stranger_share"), np.array(0.0))
    added = {"test_set": {"uncovered": np.array(0)}, "familiarity": numbers}
    files = {name: arrays | added.get(name, {}) for name, arrays in files.items()}
    return manifest | {"format": 3}, files


MIGRATIONS: dict[int, Callable[[Json, Files], tuple[Json, Files]]] = {
    1: _from_format_1,
    2: _from_format_2,
}
"""By the format that each step reads. It gives the next."""
