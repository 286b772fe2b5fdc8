"""The page in JupyterLab and through a forwarded port, and the report in a browser."""

import json
import os
import secrets
import select
import socket
import socketserver
import subprocess
import sys
import threading
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.page.samples_page import lasso, last_edit, strip

START_MS = 120_000


@pytest.fixture
def jupyterlab(tmp_path):
    """The address of a JupyterLab on `tmp_path`, which reads no settings and contacts nobody."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    token = secrets.token_hex(16)
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    options = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.port": port,
        "ServerApp.port_retries": 0,
        "ServerApp.allow_root": True,
        "ServerApp.jpserver_extensions": "jupyter_lsp=False",
        "IdentityProvider.token": token,
        "LabApp.news_url": None,
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "LabApp.extension_manager": "readonly",
    }
    command = [sys.executable, "-m", "jupyterlab", "--no-browser"]
    with subprocess.Popen(
        [*command, *(f"--{name}={value}" for name, value in options.items())],
        cwd=tmp_path,
        env=os.environ | dict.fromkeys(homes, str(tmp_path / ".jupyter")),
        stderr=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        try:
            assert any("is running at" in line for line in process.stderr)
            threading.Thread(target=process.stderr.read, daemon=True).start()
            yield f"http://127.0.0.1:{port}/lab/tree/{{}}?token={token}"
        finally:
            process.terminate()
            process.wait()


def test_a_notebook_shows_the_page_and_reads_its_selection(
    blobs, jupyterlab, browser, refine, tmp_path
):
    refine(blobs.map)
    cells = [
        "import anyshot\nproject = anyshot.open('blobs.anyshot')\nproject.show(height=640)",
        "print(' '.join(['Selected:', *project.selection]))",
        "print(project.assign(project.selection, 'eel'))",
    ]
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    notebook = {
        "cells": [blank | {"source": source} for source in cells],
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3"}},
        "nbformat": 4,
        "nbformat_minor": 4,
    }
    (tmp_path / "work.ipynb").write_text(json.dumps(notebook), encoding="utf-8")

    with browser.new_context(viewport={"width": 1680, "height": 1200}) as context:
        context.set_default_timeout(START_MS)
        page = context.new_page()
        page.goto(jupyterlab.format("work.ipynb"))
        page.get_by_text("| Idle").wait_for()

        def run(cell):
            page.locator(".jp-Notebook .cm-content").nth(cell).click()
            page.keyboard.press("Control+Enter")

        def holds_selection(answer):
            return answer.url.endswith("/api/selection") and answer.request.post_data_json["rows"]

        run(0)
        frame = page.frame_locator("iframe[title=Anyshot]")
        area = frame.get_by_role("application", name="Map")
        area.get_by_text("ant").first.wait_for()
        area.hover()
        box = area.bounding_box()
        corner, size = np.array([box["x"], box["y"]]), np.array([box["width"], box["height"]])
        with page.expect_response(holds_selection):
            lasso(page, corner + size * [(0.15, 0.1), (0.6, 0.1), (0.6, 0.9), (0.15, 0.9)], frame)

        run(1)
        ids = page.locator(".jp-OutputArea-output", has_text="Selected:").inner_text().split()[1:]
        assert 0 < len(ids) < 240
        expect(strip(frame)).to_contain_text(f"{len(ids)} selected")
        run(2)
        expect(frame.get_by_label("Counts")).to_contain_text("5 classes")
        assert blobs.predictions().filter(label="eel", labelled_by="person")[
            "id"
        ].to_list() == sorted(ids, key=int)


class Forwarder(socketserver.BaseRequestHandler):
    """Passes bytes both ways untouched, as `ssh -L` does."""

    def handle(self):
        with socket.create_connection(("127.0.0.1", self.server.upstream)) as upstream:
            other = {self.request: upstream, upstream: self.request}
            while data := (end := select.select(list(other), [], [])[0][0]).recv(1 << 16):
                other[end].sendall(data)


def test_the_page_works_through_a_forwarded_port(blobs, visit):
    address = urlsplit(blobs.show(browser=False).url)
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Forwarder) as tunnel:
        tunnel.upstream, tunnel.daemon_threads = address.port, True
        threading.Thread(target=tunnel.serve_forever, daemon=True).start()
        page = visit(f"http://localhost:{tunnel.server_address[1]}/?{address.query}", "label")
        image = page.get_by_role("figure").get_by_role("img")
        expect(image).to_have_js_property("naturalWidth", 8)
        page.keyboard.press("Enter")
        expect(last_edit(page)).to_contain_text("Labelled sample")
        assert blobs.info().shots == 9
        page.close()
        tunnel.shutdown()
        blobs.close()


def test_the_export_menu_gives_a_report_that_stands_alone(blobs, show, visit, violations, tmp_path):
    page = show(blobs)
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Report").click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    requests = []
    page.context.on("request", lambda request: requests.append(request))
    report = visit(file.as_uri())
    expect(report.get_by_role("heading", level=1)).to_have_text("blobs")
    assert report.evaluate("[...document.images].every(image => image.naturalWidth === 8)")
    assert [request.url for request in requests if request.frame.page is report] == [file.as_uri()]
    assert violations(report) == []
