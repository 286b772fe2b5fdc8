"""What a project's samples are like, for its classifier to compare new ones with."""

from collections.abc import Mapping, Sequence
from math import ceil

import numpy as np

from anyshot.cache.keys import digest
from anyshot.encoders.builtin import tfidf
from anyshot.encoders.encoding import fit_texts
from anyshot.methods.fewshot.auto import AutoFit
from anyshot.methods.fewshot.diagnostics.novelty import are_strangers
from anyshot.methods.statistics.familiarity import MAX_SAMPLES, MIN_SAMPLES, Familiarity
from anyshot.numerics.arrays import Arrays, IntArray
from anyshot.numerics.features import at_most
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.samples.dataset import Dataset, FeatureLearner


def familiarity_of(
    snapshot: Snapshot, learners: Mapping[int, FeatureLearner], among: IntArray | None = None
) -> Familiarity | None:
    """From these learners, on the distinct samples that are not junk, or those `among` them."""
    dataset, junk = snapshot.dataset, snapshot.supervision.junk
    seed, groups = snapshot.decisions.settings.seed, dataset.source.groups
    distinct = dataset.exact_copies == np.arange(len(dataset))
    usable = np.flatnonzero(distinct if junk is None else distinct & ~junk)
    rows = at_most(usable if among is None else among, MAX_SAMPLES, seed)
    groups = None if groups is None else groups[rows]
    specs = {k: learner.encoder for k, learner in learners.items()}
    # TF-IDF is fitted to the project's own texts, so its features of them are unlike any others.
    others = [k for k, spec in specs.items() if spec is None or spec.name != "tfidf"]

    def fit() -> Arrays:
        if others or not learners:
            raw = {k: learners[k].raw[rows] for k in others}
            fitted = Familiarity.fit(raw, groups, [k for k in others if not specs[k]], seed)
        else:
            fitted = _of_tfidf(dataset, [*learners], rows, rows if groups is None else groups, seed)
        return fitted.to_arrays() if fitted else {}

    names = [(k, learners[k].name) for k in others or learners]
    arrays = dataset.memo(key := f"familiarity-{digest(rows, groups, names, seed)}", fit)
    if not arrays:
        return None
    fitted, model = (
        Familiarity.from_arrays({k: np.array(v) for k, v in arrays.items()}),
        snapshot.model,
    )
    # With several labels, a sample of no class is nothing strange. The paper has no strangers.
    if not (isinstance(ensemble := model.fit, AutoFit) and model.pool_used and others):
        return fitted

    def with_strangers() -> Familiarity:
        flagged = model.recent(("strangers", digest(rows)), lambda: are_strangers(ensemble, rows))
        return fitted.with_strangers({k: learners[k].raw[rows] for k in others}, flagged)

    return model.recent(key, with_strangers)


def _of_tfidf(
    dataset: Dataset, learners: Sequence[int], rows: IntArray, groups: IntArray, seed: int
) -> Familiarity | None:
    """Further fits, each without some of the texts, show what new texts will be like."""
    spec, source = dataset.learners[learners[0]].encoder, dataset.source
    names = np.unique(groups)
    names = at_most(names, len(names) // 2, seed)
    # Version 1 loses its rare terms on export, and with them some of every text.
    if spec is None or spec.version < 2 or len(names) < MIN_SAMPLES:
        return None
    # The terms are not fitted again for a batch, so its texts are as new to them as any.
    later = rows[dataset.ready[rows] >= len(dataset.reading.own)]
    if len(later) >= 4 * MIN_SAMPLES:
        return Familiarity.of_lengths({k: [dataset.learners[k].raw[later]] for k in learners})
    related = dataset.exact_copies if source.groups is None else source.groups
    parts = []
    # A fit to far fewer texts has fewer terms, and describes a greater share of those.
    n_fits = min(ceil(12 * np.isin(groups, names).sum() / len(source)), 5)
    for fold in range(n_fits):
        held_out = rows[np.isin(groups, names[fold::n_fits])]
        rest = source.take(np.flatnonzero(~np.isin(related, related[held_out])))
        texts = source.samples["text"].gather(held_out).to_list()
        parts.append(tfidf.transform(texts, tfidf.fit(fit_texts(rest), spec.version), spec.version))
    layers = {spec.learner(layer): [part[layer] for part in parts] for layer in parts[0]}
    return Familiarity.of_lengths({k: layers[dataset.learners[k].output] for k in learners})
