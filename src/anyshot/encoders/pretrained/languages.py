"""Which languages some texts are written in."""

from collections import Counter

import polars as pl

SAMPLE = 300
SURE = 0.9
"""A text that is too short or odd to reach this probability is not counted."""
LEAST_SHARE = 0.1


def languages(texts: pl.Series) -> list[str]:
    """The ISO 639 codes of those that a tenth or more are in, the commonest first.

    It is empty if no text can be told.
    """
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    guesses = (
        identifier.classify(text[:500]) for text in texts.gather_every(1 + len(texts) // SAMPLE)
    )
    counts = Counter(code for code, probability in guesses if probability > SURE)
    common = [code for code, n in counts.most_common() if n >= LEAST_SHARE * counts.total()]
    # Texts in very many languages have none that is common.
    return common or list(counts)
