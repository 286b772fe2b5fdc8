"""Text features that need no model: TF-IDF of words and of letter runs, reduced by SVD."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from anyshot.numerics.arrays import Arrays

LAYERS: dict[str, dict[str, Any]] = {
    "": {"ngram_range": (2, 4), "analyzer": "char_wb"},
    "words": {"ngram_range": (1, 2), "token_pattern": r"\w+"},
}
FIT_TEXTS = 20_000
_TERMS = 16_384
_DIMS = 256


def fit(texts: Sequence[str]) -> Arrays:
    """For each layer: the hashes of the commonest terms, their weights, and the SVD's axes."""
    from sklearn.utils.extmath import randomized_svd

    state: dict[str, Any] = {}
    for layer in LAYERS:
        counts = _count(texts, layer)
        frequency = np.bincount(counts.indices, minlength=1)
        terms = np.sort(np.argsort(-frequency, kind="stable")[:_TERMS]).astype(np.int32)
        terms = terms[frequency[terms] >= min(frequency.max(), 1)]
        idf = np.log((1 + len(texts)) / (1 + frequency[terms]), dtype=np.float32) + 1
        dims = min(_DIMS, len(terms), len(texts))
        axes = randomized_svd(_weigh(counts, terms, idf), dims, n_iter=2, random_state=0)[2]
        state |= {
            f"{layer}_terms": terms,
            f"{layer}_idf": idf,
            f"{layer}_axes": np.ascontiguousarray(axes.T, dtype=np.float16),
        }
    return state


def transform(texts: Sequence[str], state: Arrays) -> Arrays:
    return {
        layer: _weigh(_count(texts, layer), state[f"{layer}_terms"], state[f"{layer}_idf"])
        @ state[f"{layer}_axes"].astype(np.float32)
        for layer in LAYERS
    }


def _count(texts: Sequence[str], layer: str) -> Any:
    from sklearn.feature_extraction.text import HashingVectorizer

    options = {"alternate_sign": False, "norm": None, "dtype": np.float32} | LAYERS[layer]
    return HashingVectorizer(strip_accents="unicode", **options).transform(texts)


def _weigh(counts: Any, terms: Any, idf: Any) -> Any:
    from sklearn.preprocessing import normalize

    kept = counts[:, terms]
    kept.data = (1 + np.log(kept.data)) * idf[kept.indices]
    return normalize(kept)
