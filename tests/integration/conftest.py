"""Exports go through the real tools and back. `python3 dev.py integration` runs these."""

import os
from pathlib import Path

import pytest

import anyshot
from tests.generated import photos


@pytest.fixture(scope="session")
def tools():
    """The folder with an environment for each tool, since their requirements clash with ours."""

    def program(tool, name):
        return Path(
            os.environ["ANYSHOT_TOOLS"], tool, "Scripts" if os.name == "nt" else "bin", name
        )

    return program


@pytest.fixture
def project(tmp_path):
    return anyshot.create(photos(tmp_path / "photos", 2), tmp_path / "p", encoder="colour")


@pytest.fixture
def shots():
    return lambda project: dict(
        project.predictions().filter(labelled_by="person").select("id", "label").rows()
    )
