import threading
import time
from contextlib import suppress

import httpx

import anyshot
from anyshot.views.learners.view import LearnersView
from tests.generated import blobs


def test_stopping_during_a_slow_request_is_quiet(tmp_path, monkeypatch, capfd):
    project = anyshot.create(blobs(tmp_path / "s.npz"), tmp_path / "p")
    begun = threading.Event()
    monkeypatch.setattr(LearnersView, "matrix", lambda _: (begun.set(), time.sleep(2)))
    address, token = project.show(browser=False).url.split("?token=")

    def ask():
        with suppress(httpx.TransportError):
            headers = {"Authorization": f"Bearer {token}"}
            httpx.get(f"{address}api/learners", headers=headers, timeout=60, trust_env=False)

    asking = threading.Thread(target=ask)
    asking.start()
    assert begun.wait(60)
    capfd.readouterr()
    project.close()
    asking.join()
    assert capfd.readouterr().err == ""
