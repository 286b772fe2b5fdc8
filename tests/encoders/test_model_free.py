import numpy as np
import pytest
from PIL import Image

from anyshot.encoders import encode, pin
from anyshot.encoders.builtin import descriptors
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


def test_tfidf_of_a_small_corpus_keeps_its_cosines(texts):
    from sklearn.feature_extraction.text import TfidfVectorizer

    corpus = ["my card is lost", "lost my card my card", "what is the exchange rate", "rate of tax"]
    words = encode(texts(corpus), pin("tfidf", "texts"), folder=None).features["tfidf@words"]
    exact = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit_transform(corpus)
    assert words @ words.T == pytest.approx((exact @ exact.T).toarray(), abs=3e-3)


def test_new_texts_are_encoded_in_the_space_of_the_corpus(texts):
    spec = pin("tfidf", "texts")
    corpus = encode(
        texts(["my card is lost", "the exchange rate", "东京的天气"]), spec, folder=None
    )
    new = encode(texts(["exchange rates?", "东京的雨"]), spec, folder=None, state=corpus.state)
    assert (new.features["tfidf"] @ unit(corpus.features["tfidf"]).T).argmax(1).tolist() == [1, 2]


def test_tfidf_copes_with_a_corpus_without_words(texts):
    features = encode(texts(["?! ?!", "... ?"]), pin("tfidf", "texts"), folder=None).features
    assert not features["tfidf@words"].any()
    assert features["tfidf"].any()
