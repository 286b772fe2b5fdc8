"""Adding samples in the page."""

import shutil
import threading

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import anyshot
from tests.generated import image, photos
from tests.project.batches.conftest import day

pytestmark = pytest.mark.filterwarnings("ignore::anyshot.AnyshotWarning")


def opened_dialog(page):
    page.get_by_role("button", name="Add samples").click()
    return page.get_by_role("dialog", name="Add samples")


def test_a_file_is_added_with_progress_filtered_by_and_undone(tmp_path, show, violations):
    encoding = threading.Event()
    encoding.set()

    def lengths(texts):
        encoding.wait(60)
        return np.array([[len(text), text.count("e"), 1] for text in texts], dtype=float)

    project = anyshot.create(day("monday", 30, labelled=3), tmp_path / "p", encoder=lengths)
    day("tuesday", labelled=2).rename({"body": "note"}).write_csv(file := tmp_path / "today.csv")
    page = show(project, "samples")
    dialog = opened_dialog(page)
    assert violations(page) == []
    dialog.locator("input[type=file]").set_input_files(file)
    expect(dialog.get_by_role("alert")).to_contain_text('today.csv has no column "body"')
    dialog.get_by_label("Text column").fill("note")
    encoding.clear()
    dialog.locator("input[type=file]").set_input_files(file)
    expect(dialog).to_contain_text("Encoding with")
    encoding.set()
    expect(dialog).to_contain_text('Added 9 samples as the batch "today", with 2 labels.')
    counts = page.get_by_role("list", name="Counts")
    expect(counts).to_contain_text("39 samples")
    dialog.get_by_role("button", name="Show them").click()

    expect(page.get_by_role("main")).to_contain_text("9 selected")
    page.get_by_role("button", name="Filter (1)").click()
    expect(page.get_by_role("group", name="batch").get_by_label("today")).to_be_checked()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Undo").click()
    expect(counts).to_contain_text("30 samples")
    expect(page.get_by_role("button", name="Filter", exact=True)).to_be_visible()
    expect(page.get_by_text("No column")).to_have_count(0)
    opened_dialog(page)


def test_a_folder_is_added_by_its_path_and_its_images_outlive_it(tmp_path, show):
    project = anyshot.create(photos(tmp_path / "first", 1), tmp_path / "p", encoder="colour")
    image(tmp_path / "card" / "new.png", "blue", 900)
    pixels = Image.open(tmp_path / "card" / "new.png").tobytes()
    page = show(project, "label")
    for told in ('Added 1 sample as the batch "card".', "the project has the 1 sample already"):
        dialog = opened_dialog(page)
        dialog.get_by_label("Path").fill(f'"{tmp_path / "card"}"')
        page.keyboard.press("Enter")
        expect(dialog).to_contain_text(told)
        dialog.get_by_role("button", name="Done").click()
    shutil.rmtree(tmp_path / "card")
    source = anyshot.open(project.path).workspace.snapshot().dataset.source
    assert source.images.load(len(source) - 1).tobytes() == pixels
