"""The files that the attributes guide starts from."""

import re
from pathlib import Path
from zipfile import ZipFile

import polars as pl

from anyshot.sources import match_classes

GUIDE = Path(__file__).parents[1] / "docs" / "guides" / "attributes.md"


def birds(data, per_class=3):
    """Writes the guide's own table, unlabelled photos of its species, and their ground truth."""
    table = re.search(r"```csv\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL)[1]
    Path("traits.csv").write_text(table, encoding="utf-8")
    Path("birds").mkdir()
    truth = []
    with ZipFile(data / "cub-images.zip") as archive:
        members = sorted(name for name in archive.namelist() if name.endswith(".jpg"))
        folders = [name.split("/")[0] for name in members]
        for folder, species in match_classes(folders, pl.read_csv("traits.csv")["class"]).items():
            first = folders.index(folder)
            for number, member in enumerate(members[first : first + per_class]):
                truth.append((f"{folder[:3]}-{number}.jpg", species))
                Path("birds", truth[-1][0]).write_bytes(archive.read(member))
    pl.DataFrame(truth, ["id", "label"], orient="row").write_csv("truth.csv")
