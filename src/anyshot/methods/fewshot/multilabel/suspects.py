"""Answers that look wrong."""

import numpy as np

from anyshot.methods.fewshot.multilabel.auto import AutoMultiLabelFit
from anyshot.methods.fewshot.multilabel.calibration import sigmoid
from anyshot.numerics.arrays import FloatArray

ERROR_RATE = 0.05
"""How often a class is taken to be missed before looking. As many are given wrongly."""


def suspicions(fit: AutoMultiLabelFit) -> FloatArray:
    """(n_answered, n_classes) the chance that each answer is wrong, judged by the other samples.

    It is 0 for an open question, and for a class's only yes, which is what defines the class.
    """
    evidence, lines = fit.evidence, fit.posterior.calibration
    answers = evidence.answers
    chances = sigmoid(lines.slopes * fit.posterior.left_out + lines.intercepts).astype(np.float64)
    members = np.count_nonzero(answers == 1, axis=0)
    slips = ERROR_RATE * members / np.count_nonzero(answers == 0, axis=0).clip(members + 1)
    missed = ERROR_RATE * chances / (ERROR_RATE * chances + (1 - slips) * (1 - chances))
    wrong = slips * (1 - chances) / (slips * (1 - chances) + (1 - ERROR_RATE) * chances)
    judged = np.select([answers == 0, (answers == 1) & (members > 1)], [missed, wrong], 0)
    _, first, group = np.unique(fit.repeats, return_index=True, return_inverse=True)
    return judged[np.searchsorted(evidence.rows, fit.supervision.answered[first[group]])]
