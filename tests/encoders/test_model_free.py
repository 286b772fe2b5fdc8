from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import anyshot
from anyshot.encoders import encode, pin
from anyshot.encoders.builtin import descriptors, tfidf
from anyshot.encoders.runtime import Runtime
from anyshot.numerics.features import unit


def test_pixels_are_block_means():
    images = np.random.default_rng(0).random((2, 64, 64, 3))
    assert descriptors.pixels(images).reshape(2, 16, 16, 3)[1, 2, 3, 1] == pytest.approx(
        images[1, 8:12, 12:16, 1].mean()
    )


@pytest.mark.parametrize("direction", [0, 2, 7])
@pytest.mark.parametrize("sign", [1, -1])
def test_hog_puts_a_ramp_in_the_bin_of_its_direction(direction, sign):
    down, right = np.mgrid[:64, :64] / 200
    angle = direction * np.pi / 9
    ramp = 0.5 + sign * (np.sin(angle) * down + np.cos(angle) * right)
    shares = descriptors.hog(np.dstack([ramp] * 3)[None]).reshape(9, 9, 4) ** 2
    assert shares.sum(2) == pytest.approx(np.eye(9)[[direction] * 9], abs=1e-3)


def test_colour_is_a_distribution_whose_mean_is_the_colour():
    image = Image.new("RGB", (5, 9), (255, 0, 77))
    shares = descriptors.colour(descriptors.thumbnails([image]))[0] ** 2
    corners = np.array([corner[::-1] for corner in np.ndindex(6, 6, 6)]) * 51
    assert shares.sum() == pytest.approx(1, abs=1e-5)
    assert shares @ corners == pytest.approx([255, 0, 77], abs=0.1)


def chatter(n, words):
    rng = np.random.default_rng(0)
    return [" ".join(rng.choice(words, 8)) for _ in range(n)]


WORDS = ["my", "card", "is", "lost", "what", "exchange", "rate", "refund", "pin", "please", "help"]


def test_tfidf_is_scikit_learns_with_the_weaker_axes_damped():
    from sklearn.feature_extraction.text import TfidfVectorizer

    corpus = chatter(100, WORDS[:3])
    words = tfidf.transform(corpus, tfidf.fit(corpus, 2), 2)["words"]
    exact = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit_transform(corpus).toarray()
    left, strengths, _ = np.linalg.svd(exact, full_matrices=False)
    assert words @ words.T == pytest.approx(left * strengths**3 @ left.T / strengths[0], abs=3e-3)


@pytest.mark.parametrize(
    ("first", "second", "filler"),
    [
        ("天气", "银行", "的了是我在有他这"),
        ("カード", "カート", "のはをにがで"),
        ("cafe", "bank", " "),
    ],
)
def test_tfidf_finds_words_with_or_without_spaces(texts, first, second, filler):
    rng, spec = np.random.default_rng(0), pin("tfidf", "texts")
    around = [*filler] if filler.strip() else [f" {word} " for word in WORDS]
    corpus = [
        "".join([*rng.choice(around, 3), word, *rng.choice(around, 3)])
        for word in [first, second] * 30
    ]
    fitted = encode(texts(corpus), spec, folder=None)
    asked = texts([first.replace("cafe", "CAFÉ"), second])
    new = encode(asked, spec, folder=None, state=fitted.state)
    for layer, rows in fitted.features.items():
        nearest = (new.features[layer] @ unit(rows.astype(np.float32)).T).argmax(1)
        assert (nearest % 2).tolist() == [0, 1]


COPIES = [
    "my pin is 482913 please help",
    "Hello, my pin is 482913 please help",
    "my pin is 482913. Thanks",
    "My PIN is 482913",
    "what? > my pin is 482913 please help",
    "pin: 482913 please help",
    "我的密码是482913请帮忙",
    "你好我的密码是482913请帮忙",
]


@pytest.mark.parametrize("copies", [COPIES[:1], COPIES])
def test_tfidf_holds_nothing_of_a_pin_in_one_ticket_or_its_copies(copies):
    state = tfidf.fit([*chatter(60, WORDS), *copies], 2)
    for rows in tfidf.transform(["482913", "密码", "refund"], state, 2).values():
        assert rows.any(axis=1).tolist() == [False, False, True]


def test_a_first_version_fit_can_be_rid_of_its_rare_terms(monkeypatch):
    corpus = [*chatter(60, WORDS), *COPIES[:6]]
    with monkeypatch.context() as patch:
        patch.setattr(tfidf, "_MIN_TEXTS", 1)
        state = tfidf.fit(corpus, 1)
    before = tfidf.transform(["482913", "refund"], state, 1)
    after = tfidf.transform(["482913", "refund"], tfidf.without_rare_terms(state, corpus), 1)
    for layer in tfidf.LAYERS:
        assert before[layer][0].any()
        assert not after[layer][0].any()
        assert after[layer][1] == pytest.approx(before[layer][1])


def test_tfidf_keeps_the_words_of_a_template_that_many_texts_follow():
    state = tfidf.fit([f"the disk is full on host {n}" for n in range(30)], 2)
    assert tfidf.transform(["disk"], state, 2)["words"].any()


def test_tfidf_copes_with_a_corpus_without_common_terms(texts):
    features = encode(texts(["?! ?!", "... ?"]), pin("tfidf", "texts"), folder=None).features
    assert [rows.tolist() for rows in features.values()] == [[[0], [0]]] * 2


def test_an_older_project_exports_no_rare_term_and_can_renew_its_tfidf(tmp_path, monkeypatch):
    corpus, first = [*chatter(60, WORDS), COPIES[0]], replace(pin("tfidf", "texts"), version=1)
    with monkeypatch.context() as patch:
        patch.setattr(tfidf, "_MIN_TEXTS", 1)
        patch.setattr(Runtime, "pin", lambda *_: first)
        project = anyshot.create(corpus, tmp_path / "p", labels={0: "a", 1: "b"}, encoder="tfidf")
    project.export(tmp_path / "c")
    exported = anyshot.load_classifier(tmp_path / "c")
    for classifier, knows_pin in [(project.classifier(), True), (exported, False)]:
        ((_, state),) = classifier.encoders
        assert tfidf.transform(["482913"], state, 1)["words"].any() == knows_pin
    assert "tfidf" in project.learners.encoders()
    project.learners.add_encoder("tfidf")
    assert [spec.version for spec, _ in project.classifier().encoders] == [2]
    assert "tfidf" not in project.learners.encoders()
