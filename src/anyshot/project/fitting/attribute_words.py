"""The attributes' names and descriptions as vectors beside the samples' features."""

import re
from collections.abc import Sequence

import numpy as np

from anyshot.cache.keys import digest
from anyshot.encoders import EncoderSpec, embed_words
from anyshot.encoders.runtime import Runtime
from anyshot.numerics.arrays import Arrays, FloatArray
from anyshot.numerics.features import unit
from anyshot.project.fitting.attribute_table import StoredAttributes
from anyshot.project.samples.dataset import Dataset
from anyshot.sources import spoken_name
from anyshot.sources.names import are_codes

CAPTIONS = ("a photo of a {}.", "a photo of something with {}.", "it has {}")
"""No one sentence suits "striped", "hooked bill" and "flies", so their vectors are averaged."""
LONGEST_PHRASE = 6
"""In words. Anything longer is a sentence already."""
_VERB = re.compile(r"^(has|have|is) ")
_MEASURE = re.compile(
    r"^(.*(?:length|size|weight|mass|height|width|depth|span|diameter))( [(\[].*| in \w+| \w\w?)?$"
)


def word_encoders(dataset: Dataset) -> dict[int, EncoderSpec]:
    """By learner, the encoders whose features can be compared with any words."""
    return {
        number: encoder
        for number, learner in enumerate(dataset.learners)
        if (encoder := learner.encoder)
        and not encoder.reads
        and learner.output == encoder.word_learner
    }


def wordings(table: StoredAttributes) -> list[str]:
    """Each attribute's description, or else its name as words; "" if that is only a code."""
    names = (": ".join(map(spoken_name, name.split("::", 1))).lower() for name in table.names)
    triples = zip(table.descriptions, names, are_codes(table.names), strict=True)
    return [description or ("" if code else name) for description, name, code in triples]


def attribute_words(
    dataset: Dataset, table: StoredAttributes, runtime: Runtime
) -> dict[int, FloatArray]:
    """By learner, (n_attributes, raw width) unit vectors; 0 for an attribute without words."""
    encoders, texts = word_encoders(dataset), wordings(table)
    if not encoders or not any(texts):
        return {}

    def embed() -> Arrays:
        return {str(k): _embedded(encoder, texts, runtime) for k, encoder in encoders.items()}

    key = digest("attribute words", texts)
    kept = dataset.recent(key, lambda: dataset.memo(key, embed))
    return {learner: np.asarray(kept[str(learner)]) for learner in encoders}


def sentences(wording: str, images: bool) -> dict[str, int]:
    """The sentences that stand for an attribute, each with the sign that its vector is given."""
    if not wording:
        return {}
    if not images or len(wording.split()) > LONGEST_PHRASE:
        return {wording: 1}
    wording = _VERB.sub("", wording)
    column, _, value = wording.partition(": ")
    phrases = {f"{value} {column}".strip(): 1}
    # "Length" alone is true of anything. What matters is whether there is much of it.
    if not value and (measure := _MEASURE.match(column)):
        phrases = {measure[1]: 1, f"very large {measure[1]}": 1, f"very small {measure[1]}": -1}
    captions = {form.format(text): sign for text, sign in phrases.items() for form in CAPTIONS}
    return {wording: 1, **captions}


def _embedded(encoder: EncoderSpec, texts: Sequence[str], runtime: Runtime) -> FloatArray:
    images = encoder.kind == "images"
    parts = [(k, *pair) for k, text in enumerate(texts) for pair in sentences(text, images).items()]
    attributes, all_sentences, signs = zip(*parts, strict=True)

    def progress(stage: str, done: int, total: int) -> None:
        runtime.progress("Reading the attributes", done, total)

    vectors = embed_words(
        encoder, all_sentences, role="sentence", device=runtime.device, progress=progress
    )
    sums = np.zeros((len(texts), vectors.shape[1]), np.float32)
    np.add.at(sums, list(attributes), vectors * np.array(signs, np.float32)[:, None])
    return unit(sums)
