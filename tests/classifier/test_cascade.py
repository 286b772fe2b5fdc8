"""A cheap and a dear encoder, which read a point from a text that names it."""

import json
import shutil
from collections import Counter

import httpx
import numpy as np
import polars as pl
import pytest
from distributed import Client
from polars.testing import assert_frame_equal

import anyshot
from anyshot.errors import AnyshotError

CLASSES = np.array(["ash", "birch", "cedar"])
POOL, NEW, STRANGE = range(900), range(900, 1500), range(1500, 1520)
rng = np.random.default_rng(0)
TRUTH = rng.integers(3, size=1520)
CLEAR, BLURRED = (
    np.pad(gap * rng.normal(size=(3, 24))[TRUTH] + rng.normal(size=(1520, 24)), [(0, 0), (0, 8)])
    for gap in (0.7, 0.65)
)
CLEAR[STRANGE, -1] = BLURRED[STRANGE, -1] = 15
calls = Counter()


def numbers(texts):
    """The server tries a text of its own first."""
    return [int(word) if (word := text.split()[1]).isdigit() else 0 for text in texts]


def cheap(texts):
    calls["cheap"] += len(texts)
    return BLURRED[numbers(texts)]


def dear(texts):
    calls["dear"] += len(texts)
    if "broken 901" in texts:
        return np.where([[text == "broken 901"] for text in texts], np.nan, cheap(texts))
    return CLEAR[numbers(texts)]


def table(rows, word="point"):
    return pl.DataFrame({"id": [*map(str, rows)], "text": [f"{word} {row}" for row in rows]})


def true_labels(rows):
    return {str(row): CLASSES[TRUTH[int(row)]] for row in rows}


def make(folder, rows=POOL, **choices):
    choices = {"labels": true_labels(range(30))} | choices
    return anyshot.create(table(rows), folder / "project", encoder=[cheap, dear], **choices)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return make(tmp_path_factory.mktemp("cascade"))


@pytest.fixture(scope="module")
def exported(project, tmp_path_factory):
    project.export(folder := tmp_path_factory.mktemp("cascade") / "classifier")
    return folder


def load(folder):
    return anyshot.load_classifier(folder, encoder=[cheap, dear])


def encoded(work):
    calls.clear()
    return work(), dict(calls)


def test_most_new_samples_never_reach_the_dear_encoder_and_few_labels_change(project):
    found, used = encoded(lambda: project.predict(table(NEW, "first")))
    assert used["cheap"] == len(NEW)
    assert 0 < used["dear"] < len(NEW) / 3
    full, rest = encoded(lambda: project.predict(table(NEW, "first"), full=True))
    assert rest == {"dear": len(NEW) - used["dear"]}
    assert found.schema == full.schema
    assert 0.96 < (found["label"] == full["label"]).mean() < 1
    assert found["familiarity"].mean() == pytest.approx(0.5, abs=0.06)


def test_an_answer_does_not_depend_on_its_batch_or_on_the_cache(project):
    alone = pl.concat(project.predict(table([row], "second")) for row in NEW[:40])
    project.predict(table(NEW, "second"), full=True)
    assert_frame_equal(project.predict(table(NEW, "second")).head(40), alone)


def test_samples_like_no_other_go_to_the_full_model_and_are_marked(project):
    with pytest.warns(anyshot.AnyshotWarning, match="drifted"):
        found, used = encoded(lambda: project.predict(table(STRANGE)))
    assert used["dear"] == len(STRANGE)
    assert found["unfamiliar"].all()


def test_other_candidates_are_for_the_full_model(project):
    among = {"among": ["ash", "birch"], "probabilities": True}
    full = project.predict(table(NEW), full=True, **among)
    assert_frame_equal(project.predict(table(NEW), **among), full)


def test_a_sample_that_fails_at_a_later_stage_keeps_its_row(project):
    texts = pl.concat([table([900]), table([901], "broken"), table([1500])])
    with pytest.warns(anyshot.AnyshotWarning, match="901"):
        found = project.predict(texts, full=True)
    assert found["label"].is_null().to_list() == [False, True, False]
    assert found["familiarity"].is_null().to_list() == [False, True, False]


def test_an_export_answers_as_the_project_does_and_tells_of_its_cascade(project, exported):
    classifier = load(exported)
    for full in (False, True):
        choices = {"full": full, "probabilities": True}
        assert_frame_equal(
            classifier.predict(table(NEW), **choices), project.predict(table(NEW), **choices)
        )
    (stage,) = classifier.info().cascade.stages
    assert stage.encoders == ("cheap",)
    assert f"{stage.share:.0%} from cheap" in str(classifier.info())


def test_a_full_export_has_no_cascade(project, tmp_path):
    project.export(tmp_path / "full", full=True)
    found, used = encoded(lambda: load(tmp_path / "full").predict(table(NEW, "third")))
    assert used == {"cheap": len(NEW), "dear": len(NEW)}
    assert_frame_equal(found, project.predict(table(NEW, "third"), full=True))


@pytest.mark.parametrize("file", ["student0.npz", "familiarity0.npz"])
def test_a_classifier_without_a_stages_file_is_refused(exported, tmp_path, file):
    (shutil.copytree(exported, tmp_path / "copy") / file).unlink()
    with pytest.raises(AnyshotError, match=file):
        load(tmp_path / "copy")


@pytest.mark.parametrize("full", [False, True])
def test_the_server_answers_by_the_cascade_with_every_model_ready(exported, full):
    server, used = encoded(lambda: anyshot.serve(load(exported), full=full))
    try:
        texts, headers = table(NEW[:200])["text"], {"Authorization": f"Bearer {server.token}"}
        url = f"http://127.0.0.1:{server.port}/predict"
        reply, later = encoded(lambda: httpx.post(url, json={"texts": [*texts]}, headers=headers))
    finally:
        server.stop()
    assert used["dear"]
    assert (later["dear"] == 200) == full
    expected = load(exported).predict(table(NEW[:200]), full=full)["probability"]
    assert [each["probability"] for each in reply.json()["predictions"]] == expected.to_list()


def test_a_cluster_answers_as_one_process_does(exported):
    options = {"processes": False, "n_workers": 1, "host": "127.0.0.1", "protocol": "tcp://"}
    with Client(dashboard_address="127.0.0.1:0", **options) as client:
        far = anyshot.load_classifier(exported, encoder=[cheap, dear], cluster=client)
        found = far.predict(table(NEW, "fourth"))
    assert_frame_equal(found, load(exported).predict(table(NEW, "fourth")))


def test_a_precision_is_assured_from_the_cascades_own_answers_to_the_test_set(tmp_path):
    project = make(tmp_path)
    project.audits.start(300, keep=True)
    asked = sorted(int(question.id) for question in project.audits.questions())
    project.audits.answer_table(true_labels(asked))
    project.audits.finish()
    project.export(tmp_path / "classifier", precision=0.9)
    classifier = load(tmp_path / "classifier")
    for full, evidence in ((False, classifier.cascade.evidence), (True, classifier.evidence)):
        deployed = classifier.predict(table(asked), full=full, precision=0)["probability"]
        np.testing.assert_allclose(evidence.probability[:300], deployed, atol=1e-3)
        plan = project.audits.thresholds(0.9, new=True, full=full)
        assert classifier.assurance(full).thresholds == plan.thresholds
    stored = json.loads((tmp_path / "classifier" / "classifier.json").read_text())
    assert stored["thresholds"] == classifier.assurance(full=True).thresholds
    given = classifier.predict(table(asked), precision=0)["label"].to_numpy()
    recorded = classifier.provenance.accuracy[-1]
    assert recorded.on == "test set, by the cascade"
    assert (recorded.share.right, recorded.share.of) == (sum(given == CLASSES[TRUTH[asked]]), 300)


def test_several_labels_a_sample_have_a_cascade_too(tmp_path):
    labels = {row: [name] for row, name in true_labels(range(90)).items()}
    project = make(tmp_path, labels=labels, multilabel=True)
    project.export(tmp_path / "classifier")
    found, used = encoded(lambda: load(tmp_path / "classifier").predict(table(NEW, "fifth")))
    assert used["dear"] < 0.6 * len(NEW)
    full = project.predict(table(NEW, "fifth"), full=True)
    assert (found["label"] == full["label"]).mean() > 0.93


@pytest.mark.parametrize("choices", [{"rows": range(300)}, {"pool": False}])
def test_a_small_project_or_one_without_its_pool_has_no_cascade(tmp_path, choices):
    assert make(tmp_path, **choices).classifier().cascade is None
