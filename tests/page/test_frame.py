import threading
import zipfile
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import polars as pl
from playwright.sync_api import expect

import anyshot
from tests import generated
from tests.page.samples_page import last_edit
from tests.page.waiting import settle, until


def test_classes_history_and_exports_across_two_tabs(blobs, show, visit, violations, tmp_path):
    page = show(blobs, "label")
    other = visit(page.url)
    anyshot.open(blobs.path).label({"20": "eel"})
    expect(page.get_by_label("Counts")).to_contain_text("5 classes")

    # A tab at the back draws one frame a second, and each click waits for two.
    page.bring_to_front()
    page.get_by_role("button", name="Edit ant").click()
    page.get_by_label("Name", exact=True).fill("bee")
    page.get_by_role("button", name="Save").click()
    alert = page.get_by_role("dialog").get_by_role("alert")
    expect(alert).to_contain_text("There is already a class")
    page.get_by_label("Name", exact=True).fill("x" * 501)
    page.get_by_role("button", name="Save").click()
    expect(alert).to_contain_text("The new name can have at most 500 characters.")
    page.get_by_label("Name", exact=True).fill("emmet")
    page.get_by_label("Description").fill("a small insect")
    page.get_by_role("button", name="Save").click()
    other.bring_to_front()
    other.get_by_role("button", name="Edit emmet").click()
    expect(other.get_by_label("Description")).to_have_value("a small insect")
    other.get_by_role("button", name="Merge into").click()
    other.get_by_role("option", name="bee").click()
    expect(page.get_by_label("Counts")).to_contain_text("4 classes")
    page.bring_to_front()
    page.get_by_role("button", name="Edit dog").click()
    page.get_by_role("button", name="Delete").dblclick()
    expect(other.get_by_label("Counts")).to_contain_text("3 classes")
    for tab in (page, other):
        expect(tab.get_by_role("dialog")).to_have_count(0)
    assert blobs.classes == ["bee", "cat", "eel"]
    settle(page)
    expect(last_edit(page)).to_contain_text("Deleted the class dog")

    page.keyboard.press("Alt+h")
    steps = page.get_by_role("dialog", name="History").locator("tbody tr")
    expect(steps).to_have_count(len(blobs.history()))
    for step, edit in zip(steps.all(), reversed(blobs.history()), strict=True):
        effect = edit.effect
        figures = [effect.changed, effect.shots, f"{effect.mean_confidence:.2f}"]
        cells = step.locator("td").all_inner_texts()
        assert [*cells[:2], *cells[4:8]] == [
            str(edit.id),
            edit.summary,
            *map(str, figures),
            f"{effect.accuracy:.1%}",
        ]
    assert violations(page) == []
    steps.last.get_by_role("button", name="Restore").click()
    page.get_by_role("button", name="Restore anyway").click()
    expect(other.get_by_label("Counts")).to_contain_text("8 shots")
    assert blobs.classes == ["ant", "bee", "cat", "dog"]
    settle(page)
    page.keyboard.press("Escape")

    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keyboard shortcuts")).to_contain_text("Skip")
    page.keyboard.press("Escape")

    page.get_by_role("button", name="Export").click()
    held = []
    page.route("**/api/export/*", lambda route: held.append(route), times=1)
    page.get_by_role("button", name="CSV").dblclick()
    expect(page.get_by_text("Preparing predictions.csv")).to_be_visible()
    until(page, lambda: held)
    with page.expect_download() as table:
        held[0].continue_()
    expect(page.get_by_text("Preparing")).to_have_count(0)
    assert pl.read_csv(table.value.path())["label"].equals(blobs.predictions()["label"])
    with page.expect_download() as archive:
        page.get_by_role("button", name="Classifier").click()
    with zipfile.ZipFile(archive.value.path()) as members:
        members.extractall(tmp_path)
    assert list(anyshot.load_classifier(tmp_path / "classifier").classes) == blobs.classes
    for choice, member in [
        ("ONNX", "onnx/classifier.json"),
        ("Class folders", "folders/ant/0.png"),
        ("FiftyOne", "fiftyone/labels.json"),
    ]:
        page.get_by_role("button", name="Export").click()
        with page.expect_download() as archive:
            page.get_by_role("button", name=choice).click()
        with zipfile.ZipFile(archive.value.path()) as members:
            assert member in members.namelist()

    stranger = visit(page.url.replace("token=", "token=wrong"))
    expect(stranger.get_by_role("alert")).to_contain_text("Open the address that Anyshot printed")


class Proxy(BaseHTTPRequestHandler):
    """Shows a notebook at its root, and passes on what is under /proxy/PORT/, as a hub does."""

    def forward(self):
        if not self.path.startswith("/proxy/"):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            return self.wfile.write(self.server.notebook.encode())
        port, _, path = self.path.removeprefix("/proxy/").partition("/")
        upstream = HTTPConnection("127.0.0.1", int(port))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        upstream.request(self.command, f"/{path}", body, self.headers)
        answer = upstream.getresponse()
        self.send_response_only(answer.status)
        for header in answer.getheaders():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(answer.read())
        return upstream.close()

    do_GET = do_POST = do_PUT = forward


def test_the_page_works_in_a_frame_under_a_path_prefix(blobs, visit):
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        root = f"http://127.0.0.1:{proxy.server_port}"
        proxy.notebook = blobs.show(proxy=f"{root}/proxy/{{port}}/", browser=False)._repr_html_()
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        page = visit(root)
        frame = page.frame_locator("iframe")
        frame.get_by_role("button", name="Label", exact=True).click()
        expect(frame.get_by_role("figure").get_by_role("img")).to_have_js_property(
            "naturalWidth", 8
        )
        page.keyboard.press("Enter")
        expect(last_edit(frame)).to_contain_text("Labelled sample")
        assert blobs.info().shots == 9
        page.close()
        proxy.shutdown()
        blobs.close()


def test_predictions_are_called_unchecked_until_labels_have_tested_them(show, tmp_path):
    project = anyshot.create(generated.blobs(tmp_path / "s.npz"), tmp_path / "p")
    notice = show(project, "label").get_by_text("Predictions are unchecked")
    expect(notice).to_be_visible()
    project.label({str(row): "abc"[row % 3] for row in range(15)})
    expect(notice).to_have_count(0)
