import os
import socket
import time
from dataclasses import replace

import cloudpickle
import numpy as np
import polars as pl
import psutil
import pytest
from distributed import Client, LocalCluster
from polars.testing import assert_frame_equal

import anyshot
from anyshot.encoders import cluster, encode, missing, pin
from anyshot.encoders.cluster import executor
from anyshot.encoders.kinds import KINDS
from anyshot.errors import AnyshotError, AnyshotWarning, CancelledError
from anyshot.sources import reading
from tests.generated import blobs


@pytest.fixture(scope="module")
def client():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": True}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as own, Client(own) as client:
        yield client
        # The cluster's own closing gives a worker five seconds, which a busy machine can miss.
        client.wait_for_workers(2, timeout=120)
        for nanny in own.workers.values():
            own.sync(nanny.close, timeout=120)


@pytest.mark.parametrize("remote", [False, True])
def test_results_come_in_order_and_shards_are_drawn_lazily(client, remote):
    def work(shard):
        time.sleep(0.1 * (shard == 0))
        return [shard, -shard]

    shards = iter(range(20))
    with executor(client if remote else None) as workers:
        results = workers.run(work, shards)
        first = next(results)
        assert shards.__length_hint__() >= 14
        assert [first, *results] == [sign * shard for shard in range(20) for sign in (1, -1)]


def test_the_work_is_not_sent_with_each_shard(client, monkeypatch):
    weights, sizes, submit = np.ones(100_000), [], client.submit

    def measured(task, *inputs, **options):
        sizes.append(len(cloudpickle.dumps(task)))
        return submit(task, *inputs, **options)

    monkeypatch.setattr(client, "submit", measured)
    with executor(client) as workers:
        assert list(workers.run(lambda shard: [weights[:shard].sum()], range(9))) == [*range(9)]
    assert sum(sizes) < 2 * weights.nbytes


def test_a_cluster_object_is_connected_to_and_left_running(client):
    with executor(client.cluster) as workers:
        assert list(workers.run(lambda shard: [shard], range(2))) == [0, 1]
    assert client.submit(abs, -1).result() == 1
    with pytest.raises(AnyshotError, match="No Dask scheduler"), executor(8786):
        pass


def test_a_workers_error_reaches_the_user_as_it_is(client, texts):
    with pytest.raises(AnyshotError, match="must return an array"):
        encode(texts(["a b"]), pin(lambda batch: 1, "texts"), folder=None, cluster=client)


def test_vectors_and_skipped_rows_come_back_as_they_do_here(client, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_VECTOR_SHARD", 7)
    monkeypatch.setitem(KINDS, "texts", replace(KINDS["texts"], shard=2))
    monkeypatch.setattr(reading, "PART_ROWS", 5)
    vectors = blobs(tmp_path / "blobs.npz")
    texts = [None if 5 <= n < 11 else "ab"[n % 2] * n + "a" for n in range(17)]
    pl.DataFrame({"text": texts, "n": range(17)}).write_parquet(table := tmp_path / "a.parquet")

    def letters(batch):
        return [[text.count("a"), text.count("b"), 1] for text in batch]

    def both(source, **options):
        folder = tmp_path / source.stem
        here = anyshot.create(source, folder, **options)
        there = anyshot.open(folder, cluster=client, encoder=options.get("encoder"))
        return there.predict(source, probabilities=True), here.predict(source, probabilities=True)

    assert_frame_equal(*both(vectors), abs_tol=2e-4)
    with pytest.warns(AnyshotWarning, match="the text is empty") as notes:
        assert_frame_equal(*both(table, encoder=letters, labels={2: "a", 3: "b"}), abs_tol=2e-4)
    assert sum("the text is empty" in str(note.message) for note in notes) == 2 * 6


def test_an_interruption_and_a_killed_worker_lose_nothing(client, images, tmp_path, monkeypatch):
    monkeypatch.setitem(KINDS, "images", replace(KINDS["images"], shard=4))
    source, spec, photos = images(80), pin("hog", "images"), tmp_path / "images"
    victim = psutil.Process(next(iter(client.run(os.getpid).values())))
    monkeypatch.setenv("ANYSHOT_CACHE", str(tmp_path / "local"))
    labels = {"000.png": "a", "001.png": "b", "002.png": "c"}
    project = anyshot.create(photos, tmp_path / "p", labels=labels, encoder="hog")
    project.export(tmp_path / "classifier")
    local, predictions = encode(source, spec, folder=None), project.predict(photos)
    monkeypatch.setenv("ANYSHOT_CACHE", str(tmp_path / "remote"))

    def interrupt(stage, done, total):
        if done >= 8:
            raise CancelledError

    def kill(stage, done, total):
        if (stage, done) == ("Predicting", 12):
            victim.kill()

    with pytest.raises(CancelledError):
        encode(source, spec, folder=None, cluster=client, progress=interrupt)
    assert missing(source, spec) == 72
    address = client.scheduler.address
    classifier = anyshot.load_classifier(tmp_path / "classifier", cluster=address, progress=kill)
    tables = list(classifier.stream(photos))
    victim.wait(60)
    assert len(tables) == 20
    assert_frame_equal(pl.concat(tables), predictions, abs_tol=2e-4)
    assert missing(source, spec) == 0
    remote = encode(source, spec, folder=None)
    np.testing.assert_array_equal(remote.features["hog"], local.features["hog"])


def test_an_address_where_nothing_answers_is_a_plain_error(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(AnyshotError, match="No Dask scheduler answers"), executor(address):
            pass
