"""Opening, cancelling and reporting destroy nothing and give nothing away."""

import numpy as np
import polars as pl
import pytest

import anyshot
from anyshot import AnyshotError
from anyshot.errors import CancelledError
from anyshot.exchange.report.paths import without_folders
from anyshot.project import workspace
from anyshot.project.edits.options import set_method
from tests.generated import blobs, image, photos

LIKE_A_KEY = "0123456789abcdef01234567"


@pytest.fixture
def project(tmp_path):
    return anyshot.create(blobs(tmp_path / "s.npz"), tmp_path / "p")


@pytest.fixture
def stop_next_fit(monkeypatch):
    def arrange(error, first=lambda: None):
        def stop(*_):
            monkeypatch.undo()
            first()
            raise error

        monkeypatch.setattr(workspace, "fit_model", stop)

    return arrange


def test_a_cache_on_a_users_own_disk_loses_only_what_anyshot_made(tmp_path):
    source = photos(tmp_path / "photos")
    cache = anyshot.create(source, tmp_path / "p", encoder="colour").path / "cache"
    scratch = cache.rename(tmp_path / "scratch")
    cache.symlink_to(scratch)
    (old,), (features,) = scratch.glob("models/*"), scratch.glob("features/*/")
    made = {file: file.read_bytes() for file in (*old.iterdir(), *features.iterdir())}
    folders = [old, features, *scratch.glob("source/*"), scratch / "models", tmp_path / "far"]
    own = [place / name for place in folders for name in ("a.npy", f"{LIKE_A_KEY}/0.npy", "b/c")]
    own.append(tmp_path / "far" / f"{LIKE_A_KEY}.json")
    for file in own:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    for link in (scratch / "models" / LIKE_A_KEY[::-1], old / "link"):
        link.symlink_to(tmp_path / "far")
    image(source / "new.png", "red", 999)
    anyshot.open(tmp_path / "p")
    assert [file for file in own if not file.exists()] == []
    # The list of the stored rows is written again under the same name.
    assert [file for file in made if file.exists() and file.read_bytes() == made[file]] == []


@pytest.mark.parametrize("error", [CancelledError, KeyboardInterrupt, MemoryError])
def test_an_edit_that_is_stopped_leaves_the_history_as_it_was(project, stop_next_fit, error):
    project.label({"9": "a"})
    project.label({"10": "b"})
    project.undo()
    project.undo()
    history = project.history()
    stop_next_fit(error)
    with pytest.raises(error):
        project.set_method("paper")
    assert project.history() == history
    project.redo()
    project.redo()
    assert (project.info().shots, project.info().method, project.info().redo) == (5, "auto", None)


@pytest.mark.parametrize("step", ["undo", "redo"])
def test_a_cancelled_undo_or_redo_changes_nothing(project, stop_next_fit, step):
    project.label({"9": "a"})
    project.label({"10": "b"})
    project.undo()
    history = project.history()
    stop_next_fit(CancelledError)
    with pytest.raises(CancelledError):
        getattr(project, step)()
    assert (project.history(), project.info().shots) == (history, 4)


def test_an_edit_that_another_has_followed_is_not_called_cancelled(project, stop_next_fit):
    project.info()
    stop_next_fit(CancelledError, lambda: project.workspace.save(lambda d: set_method(d, "paper")))
    with pytest.raises(AnyshotError, match="too late to cancel"):
        project.label({"9": "a"})
    assert (project.info().shots, project.info().method) == (4, "paper")


def test_a_report_holds_no_absolute_path(tmp_path):
    home = tmp_path / "Doe, Jane" / "survey"
    files = [*map(str, sorted(photos(home / "photos").rglob("*.png"))), str(home / "gone.png")]
    pl.DataFrame({"id": files, "image": files}).write_csv(home / "list.csv")
    project = anyshot.create(home / "list.csv", home / "p", encoder="colour")
    project.label({files[0]: "/m/01"})
    project.label({files[-2]: "red"})
    project.learners.add_features(np.eye(len(project.workspace.loader.source)), str(home / "x"))
    project.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert [part for part in ("Jane", tmp_path.name) if part in page] == []
    assert 'alt="shot.png"' in page


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (
            'Skipped "C:\\Users\\Jo Doe\\a.jpg" and "//nas/jo/b.jpg".',
            'Skipped "a.jpg" and "b.jpg".',
        ),
        ('In "/home/jo", not "/home/jo.do..."', 'In "...", not "..."'),
        ("file:///home/jo/a.jpg", "a.jpg"),
        ("fox/a.jpg, yes / no, https://example.org/a", None),
        ("Labelled 2 samples as /m/01", None),
    ],
)
def test_only_absolute_paths_lose_their_folders(text, shown):
    assert without_folders(["/m/01"])(text) == (shown or text)
