import polars as pl
import pytest
from fastapi.testclient import TestClient

import anyshot
from anyshot.server.app import create_app
from anyshot.server.guard import Access
from anyshot.server.workbench import Workbench

pytestmark = pytest.mark.filterwarnings("ignore::anyshot.AnyshotWarning")


def test_the_page_imports_labels_and_dismisses_changes(tmp_path):
    table = pl.DataFrame({"text": ["late parcel", "money back", "lost parcel", "my money"]})
    table.write_csv(source := tmp_path / "s.csv")
    labels = {0: "delivery", 1: "refund", 3: "refund"}
    anyshot.create(source, tmp_path / "p", labels=labels, encoder="tfidf")
    table[:3].write_csv(source)
    app = create_app(Workbench(anyshot.open(tmp_path / "p")), Access("token"))
    api = TestClient(app, "http://localhost/api/", headers={"Authorization": "Bearer token"})

    def upload(content):
        return api.post("uploads/labels", params={"name": "mine.csv"}, content=content)

    assert "mine.csv, row 2: no sample has the id" in upload("id,label\n9,refund\n").text
    result = upload("id,label\n1,delivery\n2,delivry\n").json()
    assert (result["added"], result["replaced"], result["new_classes"]) == (1, 1, ["delivry"])
    assert "typo" in result["notes"][0]

    assert "lacks 1 labelled sample" in api.get("overview").json()["changes"][0]
    api.post("changes/dismiss").raise_for_status()
    assert api.get("overview").json()["changes"] == []
