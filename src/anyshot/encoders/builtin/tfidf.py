"""Text features that need no model: TF-IDF of letter runs and of words, each reduced by SVD.

The fit is exported with a classifier, and a term's hash gives the term away to anyone who tries
candidates. So the fit holds only terms that are common in the corpus.
"""

from collections.abc import Sequence
from itertools import product
from string import ascii_lowercase
from typing import Any

import numpy as np
import polars as pl

from anyshot.numerics.arrays import Arrays, BoolArray

LAYERS = ("", "words")
FIT_TEXTS = 20_000
_TERMS = 16_384
_DIMS = 256
_MIN_CONTEXTS = 3
_MIN_TEXTS = 20

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = rf"(?:[\w--{_UNSPACED}]+|\S)"
"""A word, or else one character: punctuation, an emoji, or one of a script without spaces."""


def fit(texts: Sequence[str], version: int) -> Arrays:
    """For each layer: the hashes of the commonest terms, their weights, and the SVD's axes."""
    from sklearn.utils.extmath import randomized_svd

    state: dict[str, Any] = {}
    for layer in LAYERS:
        counts = _count(texts, layer, version)
        frequency = _frequency(counts)
        frequency *= _is_common(frequency, texts, layer, version)
        terms = np.sort(np.argsort(-frequency, kind="stable")[:_TERMS]).astype(np.int32)
        # With no common term there is still one column, of zeros.
        terms = terms[frequency[terms] > 0] if frequency.any() else terms[:1]
        idf = np.log((1 + len(texts)) / (1 + frequency[terms]), dtype=np.float32) + 1
        dims = min(_DIMS, len(terms), len(texts))
        weighed = _weigh(counts, terms, idf)
        _, strengths, axes = randomized_svd(weighed, dims, n_iter=2, random_state=0)
        # The weaker axes are mostly noise, and so many that they would drown the first.
        axes *= np.sqrt(strengths / (strengths[0] or 1))[:, None]
        state |= {
            f"{layer}_terms": terms,
            f"{layer}_idf": idf,
            f"{layer}_axes": np.ascontiguousarray(axes.T, dtype=np.float16),
        }
    return state


def transform(texts: Sequence[str], state: Arrays, version: int) -> Arrays:
    features = {}
    for layer in LAYERS:
        terms, idf, axes = (state[f"{layer}_{part}"] for part in ("terms", "idf", "axes"))
        weighed = _weigh(_count(texts, layer, version), terms, idf)
        # Widening every term's axes would take most of the time for a few texts.
        used = np.flatnonzero(_frequency(weighed))
        features[layer] = weighed[:, used] @ axes[used].astype(np.float32)
    return features


def without_rare_terms(state: Arrays, texts: Sequence[str]) -> Arrays:
    """A fit of version 1, which kept every term, with only those that are common in `texts`."""
    kept = {}
    for layer in LAYERS:
        common = _is_common(_frequency(_count(texts, layer, 1)), texts, layer, 1)
        rows = common[state[f"{layer}_terms"]]
        for part in ("terms", "idf", "axes"):
            whole = state[f"{layer}_{part}"]
            kept[f"{layer}_{part}"] = whole[rows] if rows.any() else np.zeros_like(whole[:1])
    return kept


def _is_common(frequency: Any, texts: Sequence[str], layer: str, version: int) -> BoolArray:
    """For each hash, whether its term occurs in several contexts, or in very many texts.

    Runs of one or two Latin letters always count: they tell nothing, and a tiny corpus has little
    else.
    """
    contexts = _frequency(_count(_without_repeats(texts), layer, version))
    pairs = ["".join(pair) for pair in product(ascii_lowercase, repeat=2)]
    short = _frequency(_count(pairs, layer, version)) > 0
    return (np.minimum(contexts, frequency) >= _MIN_CONTEXTS) | (frequency >= _MIN_TEXTS) | short


def _without_repeats(texts: Sequence[str]) -> list[str]:
    """Blanks out each word that was seen before with the same two words before it, or after it.

    What is in a ticket, its edited copies and the replies that quote it then counts once.
    """
    spaced = _normalised(texts).str.extract_all(rf"{_WORD}\s*")
    words = spaced.to_frame("spaced").with_row_index("text").explode("spaced").drop_nulls()
    word = pl.col("spaced").str.strip_chars_end().hash()

    def beside(step: int) -> pl.Expr:
        same_text = pl.col("text").shift(step) == pl.col("text")
        return pl.when(same_text).then(word.shift(step)).alias(str(step))

    before, after = (pl.struct(word, beside(way), beside(2 * way)) for way in (1, -1))
    new = before.is_first_distinct() & after.is_first_distinct()
    words = words.with_columns(pl.when(new).then("spaced").otherwise(pl.lit(" ")))
    return words.group_by("text").agg(pl.col("spaced").str.join())["spaced"].to_list() or [""]


def _normalised(texts: Sequence[str]) -> pl.Series:
    """In lower case and without accents. Marks that other scripts spell with are kept."""
    parted = pl.Series(texts, dtype=pl.String).str.normalize("NFKD").str.to_lowercase()
    return parted.str.replace_all("[\u0300-\u036f]", "").str.normalize("NFC")


def _count(texts: Sequence[str], layer: str, version: int) -> Any:
    """Sparse (n_texts, n_hashes) counts of runs of 2 to 4 characters, or of 1 or 2 words."""
    from sklearn.feature_extraction.text import HashingVectorizer

    options: dict[str, Any] = {"ngram_range": (2, 4), "analyzer": "char_wb"}
    if layer == "words":
        options = {"ngram_range": (1, 2), "token_pattern": r"\w+" if version == 1 else r"\S+"}
    if version == 1:
        options["strip_accents"] = "unicode"
    elif layer == "words":
        texts = _normalised(texts).str.replace_all(_WORD, "$0 ").to_list()
    else:
        texts = _normalised(texts).to_list()
    hasher = HashingVectorizer(alternate_sign=False, norm=None, dtype=np.float32, **options)
    return hasher.transform(texts)


def _frequency(counts: Any) -> Any:
    """How many texts hold each hash."""
    return np.bincount(counts.indices, minlength=counts.shape[1])


def _weigh(counts: Any, terms: Any, idf: Any) -> Any:
    from sklearn.preprocessing import normalize

    kept = counts[:, terms]
    kept.data = (1 + np.log(kept.data)) * idf[kept.indices]
    return normalize(kept)
