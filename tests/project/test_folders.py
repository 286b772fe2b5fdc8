"""Folders that appear whole or not at all."""

import subprocess
import sys

import pytest

import anyshot
from anyshot.cache.folders import new_folder
from tests.generated import blobs

DYING = """
import os, pathlib, sys
from anyshot.cache.folders import new_folder
with new_folder(pathlib.Path(sys.argv[1])) as draft:
    (draft / "half").touch()
    os._exit(0)
"""


def test_create_clears_what_a_killed_one_left(tmp_path):
    folder = tmp_path / "projects" / "p[1].anyshot"
    subprocess.run([sys.executable, "-c", DYING, folder], check=True)
    assert len(list(folder.parent.glob(".*/half"))) == 1
    anyshot.create(blobs(tmp_path / "s.npz"), folder)
    assert list(folder.parent.iterdir()) == [folder]


def test_of_two_at_once_the_first_to_finish_stays(tmp_path):
    folder = tmp_path / "out"
    with pytest.raises(anyshot.AnyshotError, match="exists"), new_folder(folder) as slow:  # noqa: PT012
        (slow / "slow").touch()
        with new_folder(folder) as quick:
            (quick / "quick").touch()
        assert (slow / "slow").exists()
    assert sorted(tmp_path.rglob("*")) == [folder, folder / "quick"]
