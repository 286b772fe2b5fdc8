import shutil

import numpy as np
import pytest
import torch
import transformers as hf

import anyshot
from anyshot.encoders import class_vectors, embed_words, encode, pin, word_scores
from anyshot.encoders.question import is_worth_asking_again, options_for, question
from anyshot.errors import AnyshotError

CLASSES = {"Bad_news": "", "good": "glad"}


def named(*names):
    return dict.fromkeys(names, "")


def test_the_options_are_what_fits_a_short_question():
    assert options_for(CLASSES) == ("bad news", "good: glad")
    assert options_for({"b": "long " * 20, "a": "short"}) == ("a: short", "b")
    assert options_for(dict.fromkeys("abcdefgh", "x" * 70)) == tuple("abcdefgh")
    for classes in (named(), named("a"), named(*map(str, range(13))), named("a" * 400, "b")):
        assert options_for(classes) == ()


def test_reading_again_is_suggested_once_a_third_of_the_options_differ():
    assert is_worth_asking_again((), named(*"ab"))
    assert is_worth_asking_again(tuple("ab"), named(*"abc"))
    assert not is_worth_asking_again(tuple("abcd"), named(*"abcde"))
    assert not is_worth_asking_again(tuple("ab"), named(*"abcdefghijklm"))


@torch.inference_mode()
def test_features_and_scores_are_those_of_the_models_first_step(models, texts):
    spec = pin(f"{models / 'flan'}:exact", "texts", classes=CLASSES)
    samples = ["a fine day", "no", "this one is rather longer"]
    features = encode(texts(samples), spec, folder=None).features
    assert list(features) == ["flan", "flan@decoder5", "flan@encoder"]
    tokenizer = hf.AutoTokenizer.from_pretrained(models / "flan")
    model = hf.AutoModelForSeq2SeqLM.from_pretrained(models / "flan")
    # The last class was not in the question, and the one before is in an unknown script.
    vectors = class_vectors(spec, CLASSES | named("天气", "new"))
    scores = (
        word_scores(features["flan"], vectors)
        * np.linalg.norm(features["flan"].astype(float), axis=1)[:, None]
    )
    assert np.isnan(scores[:, 2]).all()
    for row, text in enumerate(samples):
        inputs = tokenizer(f"{text}\n{question(spec.options)}", return_tensors="pt")
        result = model(**inputs, decoder_input_ids=torch.tensor([[0]]), output_hidden_states=True)
        logits = [
            result.logits[0, 0, tokenizer.convert_tokens_to_ids([*name])].mean().item()
            for name in ("badnews", "good", "new")
        ]
        assert scores[row, [0, 1, 3]] == pytest.approx(logits, abs=3e-3)
        inner = torch.nn.functional.normalize(result.decoder_hidden_states[5][0])[0]
        assert features["flan@decoder5"][row] == pytest.approx(inner, abs=1e-3)
        mean = result.encoder_last_hidden_state[0].mean(0)
        assert features["flan@encoder"][row] == pytest.approx(mean, abs=2e-3)


def test_the_question_follows_each_window_of_a_long_text(models, texts):
    spec = pin(f"{models / 'flan'}:exact", "texts", classes=CLASSES)
    first, second = "a" * 50, "b" * 50
    rows = encode(texts([first, second, f"{first} {second}"]), spec, folder=None).features["flan"]
    assert rows[2] == pytest.approx((rows[0] + rows[1]) / 2, abs=5e-3)


@pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="int8 is for x86")
def test_a_reader_runs_in_int8(models, texts, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True})
    source = texts(["a fine day", "no"])
    fast, exact = (
        encode(source, pin(f"{models / 'flan'}:{precision}", "texts"), folder=None).features["flan"]
        for precision in ("fast", "exact")
    )
    assert 0 < np.abs(fast - exact).max() < 0.2


def test_a_project_reads_again_only_when_asked_and_can_undo_that(models, tmp_path):
    reader, samples = str(models / "flan"), ["aa b", "aa c", "zz y", "zz x", "q r s"]
    project = anyshot.create(samples, tmp_path / "p", labels={0: "a", 2: "z"}, encoder=reader)

    def options():
        workspace = project.workspace
        return [spec.options for spec in workspace.loader.encoders(workspace.decisions())]

    def is_noted():
        return any("read the texts" in note for note in project.info().notes)

    with pytest.raises(AnyshotError, match="already has"):
        project.learners.add_encoder(reader)
    assert not is_noted()
    project.label({4: "q"})
    assert (options(), is_noted()) == ([("a", "z")], True)
    assert "again" in project.learners.add_encoder(reader).summary
    assert (options(), is_noted()) == ([("a", "q", "z")], False)
    project.export(tmp_path / "c")
    exported = anyshot.load_classifier(tmp_path / "c").predict(samples)
    assert exported.equals(project.predict(samples))
    project.undo()
    assert options() == [("a", "z")]


def test_search_takes_the_mean_of_the_sentence_encoders_and_no_reader(models, tmp_path):
    samples = ["a b", "c d e", "f", "g h", "i j k", "l m"]
    project = anyshot.create(samples, tmp_path / "p", encoder=str(models / "flan"))
    with pytest.raises(AnyshotError, match="takes an image-text or a sentence encoder"):
        project.samples.find(words="c d")
    sentences = shutil.copytree(models / "bert", tmp_path / "bert")
    (sentences / "modules.json").write_text("[]")
    expected = 0
    for encoder in (f"{sentences}:exact", f"{models / 'clip'}:exact"):
        project.learners.add_encoder(encoder)
        spec = pin(encoder, "texts")
        features = encode(project.workspace.loader.source, spec, folder=None).features
        expected += word_scores(features[spec.word_learner], embed_words(spec, ["c d"]))[:, 0]
    assert project.samples.find(words="c d")["row"].to_list() == np.argsort(-expected).tolist()
