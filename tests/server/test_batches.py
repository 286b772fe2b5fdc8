import polars as pl
import pytest

import anyshot
from tests.generated import image, photos
from tests.project.batches.conftest import day, shots
from tests.serving import serving

pytestmark = pytest.mark.filterwarnings("ignore::anyshot.AnyshotWarning")


def test_a_shared_workbench_adds_uploads_and_reads_no_other_file(tmp_path):
    project = anyshot.create(photos(tmp_path / "first", 1), tmp_path / "p", encoder="colour")
    image(private := tmp_path / "private.png", "blue", 900)
    table = pl.DataFrame({"image": [str(private)]}).write_csv()
    with serving("open", project.path, "--allow-host", "proxy.test", cwd=tmp_path) as (_, api):
        by_path = api.post("batch/path", json={"path": str(private)})
        assert "reads no paths" in by_path.json()["detail"]
        naming = api.post("uploads/batch?name=list.csv", content=table)
        assert "names images that are not in it" in naming.json()["detail"]
        sent = api.post("uploads/batch?name=one.png&batch=sent", content=private.read_bytes())
        assert (sent.json()["samples"], sent.json()["batches"]) == (1, ["sent"])


def test_a_running_workbench_takes_up_a_batch_that_another_program_adds(tmp_path):
    project = anyshot.create(day("monday", labelled=3), tmp_path / "p", encoder="tfidf")
    with serving("open", project.path, cwd=tmp_path) as (_, api):
        counted_in = {"X-Anyshot-Samples": api.get("status").json()["samples"]}
        project.add(day("tuesday", 4))
        # A row from before is refused or labels the same sample, whenever the server catches up.
        api.post("labels", json={"rows": [8], "labels": "a"}, headers=counted_in)
        assert api.get("overview").json()["samples"] == 13
        assert api.post("labels", json={"rows": [12], "labels": "b"}).is_success
        assert shots(project)["added/3"] == "b"
        assert {name for name, label in shots(project).items() if label == "a"} <= {"8"}
