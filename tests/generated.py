"""Small sources for tests, with classes that are easy to tell apart."""

import numpy as np
from PIL import Image

COLOURS = {"red": (220, 40, 30), "green": (30, 180, 60), "blue": (40, 60, 220)}


def blobs(path, per_class=20, shots=1, seed=0):
    """A feature file with two learners and the classes a, b and c; row % 3 is a sample's class."""
    rng = np.random.default_rng(seed)
    truth = np.tile(np.arange(3), per_class)
    features = {
        f"features/{name}": 4 * np.eye(3, 6)[truth] + noise * rng.standard_normal((len(truth), 6))
        for name, noise in (("sharp", 0.5), ("blurred", 2))
    }
    labels = np.where(np.arange(len(truth)) < 3 * shots, truth, -1)
    np.savez(path, classes=["a", "b", "c"], truth=truth, labels=labels, **features)
    return path


def image(path, colour, seed):
    noise = np.random.default_rng(seed).integers(-25, 25, (16, 16, 3))
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((noise + COLOURS[colour]).astype(np.uint8)).save(path)
    return path


def photos(folder, per_class=5):
    """One shot in each class's folder, and loose images named after their class."""
    for k, colour in enumerate(COLOURS):
        image(folder / colour / "shot.png", colour, k)
        for n in range(per_class):
            image(folder / f"{colour}{n}.png", colour, 100 * k + n + 10)
    return folder


TRAITS = ("size", "colour::red", "colour::blue", "stripes", "wings", "tail", "horns", "fur")


def creatures(path, n_classes=12, n_unseen=3, noise=1.2, with_table=True, per_class=30):
    """A feature file whose features follow from its classes' attributes.

    The classes are c0, c1 and so on, the last few without shots; row % n_classes is the class.
    """
    rng = np.random.default_rng(0)
    table = rng.integers(0, 100, (n_classes, len(TRAITS))).astype(float)
    truth = np.tile(np.arange(n_classes), per_class)
    means = table / 100 @ rng.standard_normal((len(TRAITS), 16))
    # Classes differ in their number of shots, which Eq. 4 has to scale away.
    shots = np.arange(len(truth)) // n_classes < per_class // 2 + truth % 5
    np.savez(
        path,
        **{"features/only": means[truth] + noise * rng.standard_normal((len(truth), 16))},
        classes=[f"c{number}" for number in range(n_classes)],
        truth=truth,
        labels=np.where(shots & (truth < n_classes - n_unseen), truth, -1),
        **({"attributes": table, "attribute_names": TRAITS} if with_table else {}),
    )
    return path


def tickets(n, phrase, rows):
    """Texts of random words, of which those in the `rows` begin with the phrase."""
    words = np.random.default_rng(0).integers(0, 60, (n, 8))
    return [
        " ".join([phrase] * (row in rows) + [f"w{word}" for word in text])
        for row, text in enumerate(words)
    ]
