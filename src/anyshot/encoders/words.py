"""Class names, descriptions and search queries as vectors beside the samples'."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from anyshot.encoders.encoding import Encoding, feature_cache
from anyshot.encoders.jobs import Contents, EncodingJob
from anyshot.encoders.kinds import Texts
from anyshot.encoders.question import Classes, answer
from anyshot.encoders.spec import EncoderSpec
from anyshot.errors import AnyshotError
from anyshot.numerics.arrays import FloatArray
from anyshot.numerics.features import chunks, unit
from anyshot.progress import Progress, silent
from anyshot.sources.fingerprints import fingerprint
from anyshot.sources.names import spoken_name

_LONGEST_NAME = 5
"""In words. Anything longer is a description, and needs no sentence around it."""


def embed_words(
    spec: EncoderSpec,
    texts: Sequence[str],
    *,
    role: Literal["class", "query", "sentence"] = "class",
    device: str = "auto",
    progress: Progress = silent,
) -> FloatArray:
    """(len(texts), dims) vectors that `word_scores` compares with `spec.word_learner`'s features.

    They are of unit length, except a reader's. A "sentence" is embedded just as it is written.
    """
    if not spec.embeds_words:
        raise AnyshotError(
            f"{spec.name} cannot compare samples with words. "
            "That takes an image-text or a sentence encoder."
        )
    if spec.reads:
        answer_vectors = EncodingJob(spec, {}, device).runner(progress).answer_vectors
        assert answer_vectors is not None
        return answer_vectors([answer(text) for text in texts])
    if role == "class":
        texts = [spoken_name(text).lower() if _is_name(text) else text for text in texts]
    if spec.kind == "images" and role != "sentence":
        texts = [caption(text) for text in texts]
    job = EncodingJob(replace(spec, kind="texts"), {}, device)
    contents = Contents([fingerprint(text.encode()) for text in texts], Texts(texts))
    cache = feature_cache(job.spec, None, device)
    parts = Encoding(job, contents, cache, progress=progress).chunks()
    return unit(np.vstack([part[""] for part in parts], dtype=np.float32))


def class_vectors(spec: EncoderSpec, classes: Classes, device: str = "auto") -> FloatArray:
    """Each class's vector: from its description if it has one, but for a reader from its name."""
    texts = [
        text if text and not spec.reads else spoken_name(name) for name, text in classes.items()
    ]
    return embed_words(spec, texts, device=device)


def word_scores(features: FloatArray, vectors: FloatArray) -> FloatArray:
    """(n_samples, n_vectors) the features, at unit length, times the vectors.

    A column is NaN where the encoder could not read the words.
    """
    parts = (features[rows].astype(np.float32) for rows in chunks(*features.shape))
    scores = np.concatenate([unit(part) @ vectors.T for part in parts])
    scores[:, ~vectors.any(axis=1)] = np.nan
    return scores


def caption(words: str) -> str:
    """A name as the kind of sentence that image-text models were trained on."""
    if not _is_name(words):
        return words
    if words.isdecimal():
        return f'a photo of the number "{words}".'
    return f"a photo of a {words}."


def _is_name(text: str) -> bool:
    return len(text.split()) <= _LONGEST_NAME
