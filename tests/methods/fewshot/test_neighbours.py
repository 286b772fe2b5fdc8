import numpy as np

from anyshot.methods.fewshot.diagnostics.neighbours import coverage, similar

WEIGHTS = np.array([2.0, 0, 1, 1])


def cosines(features):
    each = [features.of(k) @ features.of(k).T for k in range(4)]
    return np.average(each, axis=0, weights=WEIGHTS)


def test_a_shot_covers_the_pool_samples_most_like_it(four_blobs):
    supervision = four_blobs.supervision(junk=np.arange(160) >= 150)
    result = coverage(four_blobs.features, supervision, WEIGHTS)
    to_shots = cosines(four_blobs.features)[:, :12]
    for shot in range(12):
        rows = [row for row in range(12, 150) if to_shots[row].argmax() == shot]
        rows.sort(key=lambda row: -to_shots[row, shot])
        assert result.of(shot).rows.tolist() == rows
        assert result.counts[shot] == len(rows)
        np.testing.assert_allclose(result.of(shot).similarity, to_shots[rows, shot], atol=1e-5)


def test_without_shots_nothing_is_covered(four_blobs):
    result = coverage(four_blobs.features, four_blobs.supervision(shots=[]))
    assert not len(result.counts)
    assert not len(result.of(0).rows)


def test_similar_samples_and_nearest_shots(four_blobs):
    order = np.argsort(-cosines(four_blobs.features)[3])[1:]
    assert similar(four_blobs.features, 3, 5, WEIGHTS).rows.tolist() == order[:5].tolist()
    shots = similar(four_blobs.features, 3, 4, WEIGHTS, among=np.arange(12))
    assert shots.rows.tolist() == order[order < 12][:4].tolist()
