import numpy as np
import polars as pl
import pytest

import anyshot
from anyshot.errors import AnyshotError
from anyshot.views import shots
from anyshot.views.search import ColumnFilter, SourceColumn

N, SHOTS = 120, 6
ROWS = np.arange(N)


@pytest.fixture(scope="module", params=["auto", "paper"])
def project(request, tmp_path_factory):
    random = np.random.default_rng(0)
    table = pl.DataFrame(
        {
            "id": [f"S.{row}" for row in ROWS],
            "a": random.normal(size=(N, 5)) + 2 * np.eye(5)[ROWS % 3],
            "b": random.normal(size=(N, 4)) + np.eye(4)[ROWS % 3],
            "label": ["xyz"[row % 3] if row < SHOTS else None for row in ROWS],
            "site": np.where(ROWS % 2, "north", "south"),
            "depth": [None, *(ROWS[1:] / 2)],
            "time": [f"{np.datetime64('2024-01-01') + row} 18:30" for row in ROWS],
            "note": [f"Note [{row}]" for row in ROWS],
        }
    )
    folder = tmp_path_factory.mktemp("samples") / "p"
    return anyshot.create(table, project=folder, method=request.param)


def similarities(project):
    """Every pair's cosine, averaged over the learners by their shares."""
    model = project.workspace.snapshot().model
    vectors = [model.features.of(k, ROWS) for k in range(2)]
    return sum(share * v @ v.T for share, v in zip(model.fit.weights, vectors, strict=True))


def found(project, **criteria):
    return project.samples.find(**criteria)["row"].to_list()


def test_find_agrees_with_the_table_of_predictions(project):
    table = project.predictions().with_row_index()
    levels = table["confidence"].unique().sort()
    # Between two rounded values, so that no sample lies on an edge.
    low, high = (levels[i : i + 2].mean() for i in (0, len(levels) - 2))
    wanted = table.filter(
        pl.col("label").is_in(["x", "z"]), pl.col("confidence").is_between(low, high)
    )
    criteria = {"classes": ["x", "z"], "min_confidence": low, "max_confidence": high}
    assert found(project, **criteria) == wanted["index"].to_list() != []
    assert found(project, role="shot") == list(range(SHOTS))
    assert found(project, text="s.11", n=3) == [11, 110, 111]
    assert found(project, text=".*") == found(project, role="junk") == []
    with pytest.raises(AnyshotError, match="by meaning"):
        project.samples.find(words="a fox")


def test_junk_is_of_no_class(project):
    project.set_aside(["S.40"])
    in_a_class = found(project, classes=project.classes)
    project.undo()
    assert in_a_class == [row for row in range(N) if row != 40]


def test_columns_are_filtered_by_their_kind(project):
    summaries = {column.name: column for column in project.samples.columns()}
    assert [summaries[name] for name in ("site", "depth", "time", "note")] == [
        SourceColumn("site", "choice", ("north", "south")),
        SourceColumn("depth", "number", ("0.5", "59.5")),
        SourceColumn("time", "time", ("2024-01-01", "2024-04-29")),
        SourceColumn("note", "text", ()),
    ]
    shallow = [ColumnFilter("site", among=["south"]), ColumnFilter("depth", high=3)]
    assert found(project, columns=shallow) == [2, 4, 6]
    days = ColumnFilter("time", low="2024-01-02", high="2024-01-03")
    assert found(project, columns=[days]) == [1, 2]
    assert found(project, columns=[ColumnFilter("note", contains="note [7]")]) == [7]
    with pytest.raises(AnyshotError, match='closest is "site"'):
        project.samples.find(columns=[ColumnFilter("sight")])


def test_similar_samples_and_evidence(project):
    cosines = similarities(project)[50]
    assert project.samples.similar("S.50", 5)["row"].to_list() == np.argsort(-cosines)[1:6].tolist()
    alike = project.samples.similar("S.50", among=["S.50", "S.3", "S.9"])["row"].to_list()
    assert alike == sorted([3, 9], key=lambda row: -cosines[row])
    evidence = project.samples.evidence("S.50")
    order = np.argsort(-cosines[:SHOTS])
    assert [near.sample.row for near in evidence.nearest_shots] == order.tolist()
    assert [near.similarity for near in evidence.nearest_shots] == pytest.approx(
        cosines[order].clip(0), abs=1e-5
    )
    fit = project.workspace.snapshot().model.fit
    for vote in evidence.votes:
        own = fit.learner_distributions("ab".index(vote.learner))[50]
        assert vote.likeliest[0].label == "xyz"[own.argmax()]
        assert vote.likeliest[0].probability == pytest.approx(own.max(), abs=1e-5)
    assert sum(vote.share for vote in evidence.votes) == pytest.approx(1)
    assert evidence.columns["note"] == "Note [50]"


def test_coverage_is_the_samples_whose_nearest_shot_it_is(project):
    cosines = similarities(project)[SHOTS:, :SHOTS]
    owners = cosines.argmax(axis=1)
    listed = project.shots.by_coverage()
    assert listed["covers"].is_sorted(descending=True)
    assert listed.sort("row")["covers"].to_list() == np.bincount(owners, minlength=SHOTS).tolist()
    own = np.flatnonzero(owners == 2)
    closest_first = SHOTS + own[np.argsort(-cosines[own, 2])]
    assert project.shots.coverage("S.2")["row"].to_list() == closest_first.tolist()


def test_a_recommendation_that_covers_nothing_gives_no_count(project):
    alone = [change for change in project.shots.recommend(60).add if not change.covers]
    assert alone
    assert all(change.reason.endswith("Few others are like it.") for change in alone)


def test_recommendations_give_the_coverage_that_would_follow(project, monkeypatch):
    region = [f"S.{row}" for row in range(40, 100)]
    advice = project.shots.recommend(4, region)
    assert len(advice.add) == 4
    assert {change.id for change in advice.add} <= set(region)
    after = np.array([*range(SHOTS), *(change.row for change in advice.add)])
    pool = np.setdiff1d(ROWS, after)
    owners = after[similarities(project)[np.ix_(pool, after)].argmax(axis=1)]
    unsure = project.predictions()["confidence"].to_numpy()[pool] < 0.2
    for change in advice.add + advice.remove:
        own = owners == change.row
        assert (change.covers, change.unsure) == (own.sum(), (own & unsure).sum())
        assert f" {change.covers} sample" in change.reason

    monkeypatch.setattr(shots, "WITNESSES", 55)
    for estimate, exact in zip(project.shots.recommend(4, region).add, advice.add, strict=True):
        assert "about" in estimate.reason
        assert estimate.covers == pytest.approx(exact.covers, abs=10)
