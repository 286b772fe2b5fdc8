"""Export small classifiers of invented data, with new samples and the answers for them.

Run `python tests/classifier/freeze.py tests/classifier/formats/N` once, when format N is released.
Together the cases take every branch of the predictors.
"""

import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
import polars.selectors as cs
from PIL import Image

import anyshot
from anyshot.classifier.scorers import NameScorer
from anyshot.methods.contracts import Prior
from anyshot.project.fitting.priors import PriorLearner

CLASSES = ["ash", "birch", "cedar", "elm", "fir"]
TRAITS = np.array([[1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 1, 0], [1, 1, 0, 0], [1, 0, 1, 0]], float)
WORDS = {"card": "card lost pin", "money": "send money bank", "post": "letter box late"}
rng = np.random.default_rng(0)
MIXING = rng.normal(size=(4, 12))


def vectors(n, noise, names=False):
    """Two learners, one in double precision. Sample i is of class i modulo 5."""
    classes = np.arange(n) % 5
    values = TRAITS[classes] @ MIXING + noise * rng.normal(size=(n, 12))
    arrays = {"features/a": values[:, :7].astype(np.float32), "features/b": values[:, 7:] + 1e9}
    if names:
        scores = np.eye(5)[classes] + 0.3 * rng.normal(size=(n, 5))
        arrays |= {"name_scores": scores.astype(np.float32), "classes": np.array(CLASSES)}
    return arrays


def shots(*counts):
    return {str(5 * k + c): CLASSES[c] for c, n in enumerate(counts) for k in range(n)}


def texts(n):
    topics = [words.split() for words in WORDS.values()]
    chosen = ([*rng.choice(topics[k % 3], 3), rng.choice(topics[k // 3 % 3])] for k in range(n))
    return pl.DataFrame({"remark": list(map(" ".join, chosen))})


def measurements(n):
    values = (np.arange(n)[:, None] % 5 + rng.normal(size=(n, 3)) / 3) * [1, 50, 0.1] + [5, 900, 0]
    return pl.DataFrame(values.round(3), schema=["length", "weight", "depth"])


def images(n):
    pixels = rng.integers(0, 160, (n, 8, 8, 3), dtype=np.uint8)
    pixels[np.arange(n), :, np.arange(n) % 3, np.arange(n) % 3] = 255
    return [Image.fromarray(image) for image in pixels]


def names_by_cosine(*_):
    """What a pretrained encoder's class names give, without the encoder."""
    centres = (TRAITS @ MIXING)[:, :7].astype(np.float32)
    scorer = NameScorer([0], centres / np.linalg.norm(centres, axis=1, keepdims=True))
    scores = scorer.scores({0: POOL["features/a"]}, None)
    return PriorLearner("names", "names", Prior(scores), scorer)


def freeze(folder, source, new, weights=(), **choices):
    with tempfile.TemporaryDirectory() as scratch:
        project = anyshot.create(source, Path(scratch, "project"), **choices)
        for learner, weight in weights:
            project.learners.set_weight(learner, weight)
        project.export(folder / "classifier")
    if isinstance(new, dict):
        np.savez(path := folder / "new.npz", **new)
    elif isinstance(new, list):
        (path := folder / "new").mkdir()
        for number, image in enumerate(new):
            image.save(path / f"{number}.png")
    else:
        new.write_csv(path := folder / "new.csv")
    answers = anyshot.load_classifier(folder / "classifier").predict(path, probabilities=True)
    # CSV has no lists, so with several labels the probabilities stand alone.
    answers.select("id", "label", "^p_.*$").drop(cs.list()).write_csv(folder / "answers.csv")


POOL, NAMED = vectors(120, 0.5), vectors(120, 0.9, names=True)
TABLE = pl.DataFrame({"class": CLASSES}).hstack(pl.DataFrame(TRAITS, schema=list("wxyz")))


def main(root):
    for method in ("auto", "paper"):

        def case(name, *given, method=method, **choices):
            freeze(root / f"{method}-{name}", *given, method=method, **choices)

        labels = dict(enumerate([*WORDS] * 2))
        case("tfidf", texts(36), texts(9), labels=labels, encoder="tfidf", text_column="remark")
        case("table", measurements(100), measurements(15), labels=shots(10, 10, 10, 10, 1))
        encoders = ["pixels", "hog", "colour"]
        # The principal axes of wide learners would make large files.
        with patch("anyshot.numerics.features.MOST_ROTATED", 0):
            case("images", images(9), images(4), labels=dict(enumerate(WORDS)), encoder=encoders)
        case("names", NAMED, vectors(15, 2, names=True), labels=shots(2, 1), classes=CLASSES)
        both = {"labels": shots(8, 8, 8, 2), "attributes": TABLE}
        case("names-attributes", NAMED, vectors(15, 2, names=True), [("names", 4)], **both)
        # Learners are narrowed past 512 columns, which would make large files.
        with (
            patch("anyshot.numerics.features.MAX_WIDTH", 6),
            patch("anyshot.project.fitting.snapshot.name_learner", names_by_cosine),
        ):
            chosen = {"labels": shots(2, 2, 2), "classes": CLASSES, "among": CLASSES[1:]}
            case("narrowed", POOL, vectors(15, 2), **chosen)
    freeze(root / "auto-self-trained", POOL, vectors(15, 2), labels=shots(1, 1, 1, 1, 1))
    unseen = {"labels": shots(8, 8, 8), "attributes": TABLE}
    with (
        patch("anyshot.methods.zeroshot.attribute_model.MAX_WIDTH", 8),
        patch("anyshot.methods.zeroshot.projection.MAX_WIDTH", 8),
    ):
        freeze(root / "auto-attributes", POOL, vectors(15, 2), **unseen)
    untaught = {"labels": shots(6, 3, 3), "classes": CLASSES}
    freeze(root / "auto-scattered", vectors(120, 9), vectors(15, 9), **untaught)
    several = {"labels": {k: [name] for k, name in shots(3, 3, 3).items()}, "multilabel": True}
    for method in ("auto", "paper"):
        freeze(root / f"{method}-multilabel", POOL, vectors(15, 2), method=method, **several)
    # Only an encoder that costs something is worth a cascade.
    with (
        patch("anyshot.project.fitting.cascade.relative_cost", lambda spec: spec.name != "colour"),
        patch("anyshot.methods.cascade.regression.QUADRATIC_AXES", 4),
        patch("anyshot.numerics.features.MAX_WIDTH", 6),
        patch("anyshot.numerics.features.MOST_ROTATED", 0),
    ):
        chosen = {"labels": dict(enumerate([*WORDS] * 3)), "encoder": ["colour", "hog"]}
        freeze(root / "paper-cascade", images(420), images(24), method="paper", **chosen)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
