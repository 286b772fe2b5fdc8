"""The default models beside a plain float32 transformers loop: time, and accuracy afterwards."""

import os
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import torch
import transformers

from anyshot import FewShotEnsemble
from anyshot.encoders import EncoderSpec, default_encoders, embed_words, encode, pin
from anyshot.encoders.encoding import fit_state
from anyshot.encoders.pretrained.devices import choose_device
from anyshot.encoders.pretrained.pooling import mean_over_tokens
from anyshot.encoders.question import question
from anyshot.numerics.arrays import Arrays, FloatArray, IntArray
from anyshot.sources import Source, read_source
from benchmarks.data import DATA
from benchmarks.report import publish

SOURCES = {
    "EuroSAT": ("eurosat-images.zip", 10),
    "CUB": ("cub-images.zip", 10),
    "Banking77": ("banking77-train.csv", 20),
}
"""Each with how many of its classes are used. Neighbouring classes are the harder to tell apart."""
BATCH = 32
DRAWS = 20
SHOTS = 2

Features = dict[str, FloatArray]


class PlainLoop:
    """What a user would write: the model's own preprocessing, in batches, in float32."""

    def __init__(self, spec: EncoderSpec) -> None:
        self.spec, self.device = spec, choose_device("auto")
        self.layers = [layer for layer in spec.layers if layer not in spec.bank_layers]
        model = transformers.AutoModel.from_pretrained(
            spec.name, revision=spec.revision, dtype=torch.float32
        )
        self.model = getattr(model, "vision_model", model).to(self.device).eval()
        images = spec.kind == "images"
        reader = transformers.AutoImageProcessor if images else transformers.AutoTokenizer
        self.read = reader.from_pretrained(spec.name, revision=spec.revision)

    @torch.inference_mode()
    def __call__(self, source: Source) -> Features:
        parts = []
        for start in range(0, len(source), BATCH):
            rows = range(start, min(start + BATCH, len(source)))
            if source.kind == "images":
                inputs = self.read([source.images.load(row) for row in rows], return_tensors="pt")
            else:
                texts = source.samples["text"].gather(rows).to_list()
                if self.spec.reads:
                    texts = [f"{text}\n{question(self.spec.options)}" for text in texts]
                inputs = self.read(texts, padding=True, truncation=True, return_tensors="pt")
                if self.spec.reads:
                    inputs["decoder_input_ids"] = torch.zeros(len(texts), 1, dtype=torch.long)
            result = self.model(**inputs.to(self.device), output_hidden_states=True)
            parts.append(self._learners(result, inputs.get("attention_mask")))
        learners = map(self.spec.learner, self.layers)
        return dict(zip(learners, map(np.vstack, zip(*parts, strict=True)), strict=True))

    def _learners(self, result: object, mask: torch.Tensor | None) -> list[FloatArray]:
        def mean(states: torch.Tensor) -> torch.Tensor:
            return states.mean(1) if mask is None else mean_over_tokens(states, mask)

        if self.spec.reads:
            inner = result.decoder_hidden_states[int(self.layers[1].removeprefix("decoder"))]
            read = mean(result.encoder_last_hidden_state)
            pooled = [
                result.last_hidden_state[:, 0],
                torch.nn.functional.normalize(inner[:, 0]),
                read,
            ]
        else:
            blocks = [int(layer.removeprefix("block")) for layer in self.layers[1:]]
            output = result.pooler_output if mask is None else mean(result.last_hidden_state)
            pooled = [output, *(mean(result.hidden_states[block]) for block in blocks)]
        return [rows.cpu().numpy() for rows in pooled]


def subset(name: str, n_classes: int, per_class: int) -> tuple[Source, list[str], IntArray]:
    """The last classes of a source, shuffled, with their names and each sample's class."""
    source = read_source(DATA / name)
    classes, labels = sorted(source.classes)[-n_classes:], source.samples["label"].to_numpy()
    rows = np.concatenate([np.flatnonzero(labels == label)[:per_class] for label in classes])
    rows = np.random.default_rng(0).permutation(rows)
    return source.take(rows.tolist()), classes, np.searchsorted(classes, labels[rows].tolist())


def cold(spec: EncoderSpec, state: Arrays, source: Source) -> Features:
    """Anyshot with an empty cache, writing a project's features as `create` does."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        mock.patch.dict(os.environ, ANYSHOT_CACHE=scratch),
    ):
        encoded = encode(source, spec, folder=Path(scratch, "project"), state=state)
        return {name: np.array(rows) for name, rows in encoded.features.items()}


def race(source: Source, specs: list[EncoderSpec]) -> tuple[list[float], list[Features]]:
    """Seconds and features of the plain loop and of Anyshot, each loaded and warmed up.

    Each goes first on half of the samples, so that a drift in the machine's speed favours neither.
    """
    halves = [source.take(rows) for rows in np.array_split(np.arange(len(source)), 2)]
    times, features = [0.0, 0.0], [{}, {}]
    for spec in specs:
        runs, parts = [PlainLoop(spec), partial(cold, spec, fit_state(source, spec))], [[], []]
        for run in runs:
            run(source.take([0, 1]))
        for side, half in [(0, 0), (1, 0), (1, 1), (0, 1)]:
            start = time.perf_counter()
            parts[side].append(runs[side](halves[half]))
            times[side] += time.perf_counter() - start
        for joined, (first, second) in zip(features, parts, strict=True):
            joined |= {name: np.vstack([first[name], second[name]]) for name in parts[0][0]}
    return times, features


def right_from_shots(features: Features, truth: IntArray) -> FloatArray:
    """For each sample, the share of the draws that get it right, among those where it is no shot.

    The draws are the same for every call.
    """
    rng, model, right = np.random.default_rng(0), FewShotEnsemble(), []
    for _ in range(DRAWS):
        labels = np.full(len(truth), -1)
        for label in np.unique(truth):
            labels[rng.choice(np.flatnonzero(truth == label), SHOTS, replace=False)] = label
        model = model.update(labels) if right else model.fit(features, labels)
        right.append(np.where(labels < 0, model.transduction_ == truth, np.nan))
    return np.nanmean(right, axis=0)


def compared(plain: FloatArray, ours: FloatArray) -> list[str]:
    """Both accuracies, and their difference with its standard error over the paired samples."""
    gains = 100 * (ours.astype(float) - plain)
    error = gains.std(ddof=1) / len(gains) ** 0.5
    return [
        f"{100 * plain.mean():.1f} / {100 * ours.mean():.1f}",
        f"{gains.mean():+.1f} ± {error:.1f}",
    ]


def main(per_class: int = 20) -> None:
    rows = []
    for title, (name, n_classes) in SOURCES.items():
        source, classes, truth = subset(name, n_classes, per_class)
        pinned = [
            pin(encoder, source.kind, classes=dict.fromkeys(classes, ""))
            for encoder in default_encoders(source)[0]
        ]
        specs = [spec for spec in pinned if spec.backend == "hub"]
        (plain, ours), features = race(source, specs)
        joint = next(spec for spec in specs if spec.embeds_words)
        names = embed_words(joint, classes)
        by_shots = compared(*(right_from_shots(side, truth) for side in features))
        by_name = compared(
            *((f[joint.word_learner] @ names.T).argmax(1) == truth for f in features)
        )
        rates = [f"{len(source) / seconds:.1f}" for seconds in (plain, ours)]
        rows.append([title, len(source), *rates, f"{plain / ours:.2f}", *by_shots, *by_name])
    header = ["Source", "Samples", "Plain loop, a second", "Anyshot, a second", "Times as fast"]
    for lesson in ("shots", "names"):
        header += [f"% right from {lesson}, plain / Anyshot", "Difference"]
    publish("encoding", header, rows)
