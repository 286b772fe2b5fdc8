"""Samples to features, cached and resumable. Importing this package does not import PyTorch."""

from anyshot.encoders.cluster import DaskCluster
from anyshot.encoders.encoding import encode, missing
from anyshot.encoders.pinning import default_encoders, is_outdated, pin, usual_encoders
from anyshot.encoders.spec import EncoderFunction, EncoderSpec
from anyshot.encoders.stored import Encoded
from anyshot.encoders.words import class_vectors, embed_words, word_scores

__all__ = [
    "DaskCluster",
    "Encoded",
    "EncoderFunction",
    "EncoderSpec",
    "class_vectors",
    "default_encoders",
    "embed_words",
    "encode",
    "is_outdated",
    "missing",
    "pin",
    "usual_encoders",
    "word_scores",
]
