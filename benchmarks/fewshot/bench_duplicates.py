"""Near-duplicates: altered copies of real photos and tickets, hidden among their originals."""

import io
import tempfile
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import polars as pl
from PIL import Image, ImageEnhance

from anyshot.methods.fewshot import Features
from anyshot.methods.fewshot.duplicates import near_duplicates
from anyshot.sources import read_source
from benchmarks.data import DATA, FEW_SHOT_SETS, load
from benchmarks.fewshot.encoding import encoded
from benchmarks.report import publish

ORIGINALS = 300
COPIED = 40
COPIES = 3


def write_photos(folder: Path) -> Path:
    """As in a burst, each copy is shifted by up to 2%, lit up to 5% otherwise and saved again."""
    rng = np.random.default_rng(0)
    with ZipFile(DATA / "cub-images.zip") as archive:
        names = rng.permutation([name for name in archive.namelist() if name.endswith(".jpg")])
        for number, name in enumerate(names[:ORIGINALS]):
            photo = Image.open(io.BytesIO(archive.read(name))).convert("RGB")
            for copy in range(1 + COPIES * (number < COPIED)):
                corner = rng.uniform(0, 0.02, 2) * photo.size
                frame = photo.crop((*corner, *(corner + 0.98 * np.array(photo.size))))
                frame = ImageEnhance.Brightness(frame).enhance(rng.uniform(0.975, 1.025))
                frame.save(folder / f"{number}-{copy}.jpg", quality=80)
    return folder


def write_tickets(folder: Path) -> Path:
    """Copies differ in case, in punctuation, or by a greeting."""
    texts = pl.read_csv(DATA / "banking77-train.csv")["text"].sample(ORIGINALS, seed=0)
    rows = [
        (f"{number}-{copy}", version)
        for number, text in enumerate(texts)
        for copy, version in enumerate([text, text.lower(), text.rstrip("?.") + "!", f"Hi, {text}"])
        if not copy or number < COPIED
    ]
    pl.DataFrame(rows, ["id", "text"], orient="row").write_csv(folder / "tickets.csv")
    return folder / "tickets.csv"


def planted(path: Path, encoders: list[str]) -> list[str]:
    source = read_source(path)
    first = near_duplicates(Features(list(encoded(source, encoders).values())))
    origin = source.samples["id"].str.split("-").list.first().cast(int).to_numpy()
    later = first != np.arange(len(first))
    right = np.count_nonzero(later & (origin[first] == origin))
    return [f"{100 * right / (COPIED * COPIES):.0f}", str(np.count_nonzero(later) - right)]


def natural(name: str) -> list[object]:
    data = load(name)
    first = near_duplicates(Features(list(data.features.values())))
    later = first != np.arange(len(first))
    return [name, len(first), later.sum(), np.count_nonzero(data.truth[first] != data.truth)]


def main() -> None:
    rows = []
    for kind, write, choices in [
        ("Photos", write_photos, (["facebook/dinov2-small"], ["pixels", "hog", "colour"])),
        ("Tickets", write_tickets, (["sentence-transformers/all-MiniLM-L6-v2"], ["tfidf"])),
    ]:
        with tempfile.TemporaryDirectory() as folder:
            path = write(Path(folder))
            rows += [[kind, ", ".join(names), *planted(path, names)] for names in choices]
    header = ["Samples", "Encoders", "Percent of copies grouped", "Samples wrongly grouped"]
    publish("fewshot-duplicates", header, rows)
    header = ["Set", "Samples", "Grouped under another", "Of those, of another class"]
    publish("fewshot-duplicates-natural", header, map(natural, FEW_SHOT_SETS))
