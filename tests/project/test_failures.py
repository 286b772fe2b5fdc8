"""Edits that cannot be fitted, and arguments of the wrong shape."""

import pytest

import anyshot
from anyshot import AnyshotError, ColumnFilter
from anyshot.project import workspace
from anyshot.project.edits.options import set_method
from tests.generated import blobs


@pytest.fixture
def project(tmp_path):
    return anyshot.create(blobs(tmp_path / "s.npz"), tmp_path / "p")


@pytest.fixture
def paper_fails(monkeypatch):
    fit_model = workspace.fit_model

    def fit(dataset, decisions, *others):
        if decisions.settings.method == "paper":
            raise MemoryError
        return fit_model(dataset, decisions, *others)

    monkeypatch.setattr(workspace, "fit_model", fit)


def test_an_edit_that_cannot_be_fitted_is_taken_back(project, paper_fails):
    with pytest.raises(MemoryError):
        project.set_method("paper")
    assert anyshot.open(project.path).info().method == "auto"


def test_undo_leads_out_of_a_state_that_cannot_be_fitted(project, paper_fails):
    project.workspace.save(lambda draft: set_method(draft, "paper"))
    with pytest.raises(MemoryError):
        project.info()
    project.undo()
    assert project.info().method == "auto"


def test_one_sample_or_name_stands_for_a_list_of_one(tmp_path):
    columns = {"text": ["red fox", "blue jay", "red hen"], "site": ["north", "south", "north"]}
    project = anyshot.create(columns, tmp_path / "p", text_column="text", encoder="tfidf")
    project.assign(0, "red")
    project.assign(1, 7)
    assert project.classes == ["red", "7"]
    assert project.samples.evidence(2).sample.id == "2"
    for criteria in ({"classes": "red"}, {"columns": [ColumnFilter("site", "north")]}):
        assert project.samples.find(**criteria)["id"].to_list() == ["0", "2"]
    with pytest.raises(AnyshotError, match="one sample, not 2"):
        project.samples.similar([0, 1])
    with pytest.raises(AnyshotError, match='closest is "shot"'):
        project.samples.find(role="shots")


def test_a_new_folder_may_be_a_link_but_not_the_current_folder(project, tmp_path, monkeypatch):
    (tmp_path / "empty").mkdir()
    with monkeypatch.context() as patch:
        patch.chdir(tmp_path / "empty")
        with pytest.raises(AnyshotError, match="current folder"):
            project.export(".")
    (tmp_path / "link").symlink_to(tmp_path / "empty")
    project.export(tmp_path / "link")
    assert anyshot.load_classifier(tmp_path / "empty").classes == project.classes


def test_a_projects_path_may_hold_what_an_address_reserves(tmp_path):
    folder = tmp_path / "50% #1 é&mode=ro"
    anyshot.create(blobs(tmp_path / "s.npz"), folder).label({5: "c"})
    assert anyshot.open(folder).info().shots == 4
