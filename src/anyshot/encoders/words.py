"""Class names, descriptions and search queries as vectors beside the samples'."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from anyshot.encoders.encoding import Encoding, feature_cache
from anyshot.encoders.jobs import Contents, EncodingJob
from anyshot.encoders.spec import EncoderSpec
from anyshot.errors import AnyshotError
from anyshot.numerics.arrays import FloatArray
from anyshot.numerics.features import unit
from anyshot.progress import Progress, silent
from anyshot.sources.fingerprints import fingerprint
from anyshot.sources.names import spoken_name

_LONGEST_NAME = 5
"""In words. Anything longer is a description, and needs no sentence around it."""


def embed_words(
    spec: EncoderSpec,
    texts: Sequence[str],
    *,
    role: Literal["class", "query"] = "class",
    device: str = "auto",
    progress: Progress = silent,
) -> FloatArray:
    """(len(texts), dims) unit rows, comparable by cosine with `spec.word_learner`'s features."""
    if not spec.embeds_words:
        raise AnyshotError(
            f"{spec.name} cannot compare samples with words. "
            "That takes an image-text or a sentence encoder."
        )
    if role == "class":
        texts = [spoken_name(text).lower() if _is_name(text) else text for text in texts]
    if spec.kind == "images":
        texts = [caption(text) for text in texts]
    job = EncodingJob(replace(spec, kind="texts"), {}, device)
    contents = Contents([fingerprint(text.encode()) for text in texts], texts)
    chunks = Encoding(job, contents, feature_cache(job.spec), progress=progress).chunks()
    return unit(np.vstack([chunk[""] for chunk in chunks], dtype=np.float32))


def caption(words: str) -> str:
    """A name as the kind of sentence that image-text models were trained on."""
    if not _is_name(words):
        return words
    if words.isdecimal():
        return f'a photo of the number "{words}".'
    return f"a photo of a {words}."


def _is_name(text: str) -> bool:
    return len(text.split()) <= _LONGEST_NAME
