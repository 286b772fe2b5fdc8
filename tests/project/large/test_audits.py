"""Audits draw from the samples that wait too, and what they promise is for all of them."""

import warnings

import polars as pl
import pytest

from anyshot.errors import AnyshotWarning
from tests.project.large.points import (
    CLASSES,
    TRUTH,
    N,
    calls,
    make,
    reopen,
    table,
    true_labels,
    waiting_ids,
)


def audit(project, n, keep=True):
    project.audits.start(n, keep=keep)
    asked = [question.id for question in project.audits.questions()]
    project.audits.answer_table(true_labels(asked))
    project.audits.finish()
    return asked


def counts_hold(project, n):
    true = [(TRUTH[:n] == number).sum() for number in range(len(CLASSES))]
    found = project.counts().sort("class")
    return all(
        low <= true[k] <= high < low + n / 10 for k, (*_, low, high) in enumerate(found.rows())
    )


@pytest.mark.parametrize("keep", [True, False])
def test_an_audit_is_of_the_whole_pool_and_corrects_its_counts(project, keep):
    waiting = set(waiting_ids(project))
    asked = audit(project, 200, keep)
    assert 0.65 < len(waiting.intersection(asked)) / 200 < 0.85
    assert calls["dear"] < 0.6 * N
    project = reopen(project)
    assert project.audits.results()[0].pool == N - 30
    with warnings.catch_warnings(action="error"):
        assert counts_hold(project, N)
        project.encode()
        assert counts_hold(project, N)


@pytest.mark.parametrize("multilabel", [False, True])
def test_a_precision_is_assured_of_the_waiting_samples(tmp_path, multilabel):
    project = make(tmp_path, multilabel=multilabel)
    audit(project, 200)
    assert not project.audits.test_score().other_samples
    with warnings.catch_warnings(action="error"):
        plans = [project.audits.thresholds(0.9, new=new) for new in (False, True)]
        found = project.predictions(precision=0.9).filter(labelled_by="model").drop_nulls("label")
    assert [(plan.answers, plan.uncovered) for plan in plans] == [(200, 0)] * 2
    assert len(found) / (N - 230) == pytest.approx(plans[0].share, abs=0.1)
    given = found.explode("label") if multilabel else found
    assert (given["label"] == pl.Series(CLASSES[TRUTH[given["id"].cast(int)]])).mean() > 0.9


def test_a_batch_that_waits_is_topped_up(project):
    audit(project, 197)
    project.add(table(range(N, 2 * N)))
    with pytest.warns(AnyshotWarning, match="Nothing is assured of 2,000 samples"):
        assert project.predictions(precision=0.9)["label"][N:].null_count() == N
    assert min(map(int, audit(project, 197))) >= N
    with warnings.catch_warnings(action="error"):
        assert project.predictions(precision=0.9)["label"][N:].null_count() < N / 4
        assert counts_hold(project, 2 * N)


@pytest.mark.filterwarnings("ignore:Skipped")
def test_an_unreadable_sample_is_not_asked_about(tmp_path):
    project = make(tmp_path, table(range(N), broken=range(100, 300)))
    asked = audit(project, 100)
    assert len(asked) == project.audits.test_score().accuracy.of == 100
    assert project.audits.thresholds(0.8).uncovered == 0
