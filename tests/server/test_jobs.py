import threading
from contextvars import Context

import numpy as np
import pytest

from anyshot.api.project import Project
from anyshot.encoders.runtime import Runtime
from anyshot.errors import AnyshotError
from anyshot.project import creation
from anyshot.project.edits.options import Options
from anyshot.project.provisional import provisional
from anyshot.server.jobs import Jobs
from anyshot.sources import SourceOptions


def test_work_is_listed_while_it_reports_and_stops_when_cancelled():
    jobs, seen = Jobs(), []

    def work():
        for step in range(100):
            jobs.report("Counting", step, 100)
            seen.append(jobs.running()[0])
            if step == 2:
                jobs.cancel(seen[-1].id)

    jobs.start("count", work).join()
    assert [job.done for job in seen] == [0, 1, 2]
    assert seen[-1].seconds_left is not None
    assert jobs.running() == []
    assert jobs.failure is None


def test_a_failure_is_kept_for_the_page():
    def work():
        raise AnyshotError("No luck.")

    jobs = Jobs()
    jobs.start("fail", work).join()
    assert jobs.failure == "No luck."


@pytest.mark.parametrize("later", [0, 20])
def test_labelling_begins_on_the_part_that_is_encoded_and_a_batch_waits(tmp_path, later):
    waiting, proceed, encoded = threading.Event(), threading.Event(), []

    def encoder(texts):
        encoded.extend(texts)
        if workspace.latest is not None:
            waiting.set()
            proceed.wait(60)
        return np.array([[int(text.split()[1]) % 2, len(text) / 100, 1] for text in texts])

    texts = [f"number {n}" for n in range(300)]
    options = Options(encoders=[encoder])
    workspace = creation.create(texts, tmp_path / "p", SourceOptions(), options, Runtime())
    project = Project(workspace)
    preparing = Jobs().start("prepare", lambda: workspace.prepare(early=True))
    assert waiting.wait(60)

    def as_the_page():
        provisional()
        project.label({n: ["even", "odd"][int(n) % 2] for n in project.suggest(4)["id"]})
        return project.info()

    batch = [f"number {300 + n}" for n in range(later)]
    adding = Jobs().start("add", lambda: batch and project.add(batch))
    shown = Context().run(as_the_page)
    assert (shown.encoded, shown.samples) == (100, 300)
    proceed.set()
    adding.join()
    assert project.predictions()["label"].to_list() == ["even", "odd"] * (150 + later // 2)
    assert len(encoded) == 300 + later
    preparing.join()
