"""A wanted precision or recall, and the thresholds with which a test set assures it."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np

from anyshot.errors import AnyshotError, AnyshotWarning
from anyshot.messages import counted, option, quoted
from anyshot.methods.contracts import UNLABELLED
from anyshot.methods.statistics.intervals import LEVEL
from anyshot.methods.statistics.set_thresholds import SetEvidence
from anyshot.methods.statistics.thresholds import Evidence
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray

MAKE_TEST_SET = f"An audit with {option('keep', True)} makes one."


@dataclass(frozen=True)
class Promise:
    """What is wanted of the model's labels. It is false if nothing is."""

    precision: float | None = None
    """The share of the labels that must be right. Labels are left out to reach it. With several
    labels a sample, each class that is given is one label."""
    per_class: bool = False
    """Whether that must hold for every class, and not only for all labels together."""
    recall: dict[str, float] | None = None
    """{class: the share of its members that must get its label}, for one class."""

    def __post_init__(self) -> None:
        if self.recall is not None and not (
            isinstance(self.recall, Mapping) and len(self.recall) == 1
        ):
            raise AnyshotError(f"{option('recall')} takes one class with its share.")
        wanted = {"precision": [self.precision or 0.5], "recall": (self.recall or {}).values()}
        for name, shares in wanted.items():
            for share in shares:
                if not (isinstance(share, Real) and 0 < float(share) < 1):
                    raise AnyshotError(
                        f"{option(name)} takes a share between 0 and 1, such as 0.95, not {share}."
                    )
        if self.precision and self.recall:
            raise AnyshotError(f"Give {option('precision')} or {option('recall')}, not both.")
        if self.per_class and not self.precision:
            raise AnyshotError(f"{option('per_class', True)} needs {option('precision')}.")

    def __bool__(self) -> bool:
        return bool(self.precision or self.recall)

    def check_alone(self, among: object, min_probability: float) -> None:
        """Refuse the choices under which the labels would not be those that were tested."""
        for name, given in (("among", among is not None), ("min_probability", min_probability)):
            if self and given:
                raise AnyshotError(
                    f"{option(name)} changes the labels, so it would not be assured that {self}."
                )

    def __str__(self) -> str:
        for name, share in (self.recall or {}).items():
            return f"at least {100 * share:g}% of the samples of {quoted(name)} get its label"
        whose = "each class's" if self.per_class else "the model's"
        return f"at least {100 * (self.precision or 0):g}% of {whose} labels are right"


@dataclass(frozen=True)
class Assurance:
    """The thresholds that keep a promise."""

    promise: Promise
    thresholds: dict[str, float | None]
    """For each class, in order. For a precision, a prediction becomes a label from this
    probability on, and with None never. For a recall, the one class that has a threshold is given
    from this probability on, even where another is likelier."""
    share: float | None
    """For a precision, the share of the pool's predicted labels that is kept."""
    answers: int
    states: int
    """How many states of the project were scored on those answers. The thresholds allow for it."""
    multilabel: bool
    uncovered: int
    """Samples of the pool that the test set does not stand for. `share` is of the others."""

    @classmethod
    def of(
        cls,
        promise: Promise,
        evidence: Evidence,
        classes: Sequence[str],
        class_number: Callable[[str], int],
    ) -> "Assurance":
        thresholds, share = np.full(len(classes), np.inf), None
        for name, recall in (promise.recall or {}).items():
            number = class_number(name)
            if (threshold := evidence.for_recall(number, recall)) is None:
                raise AnyshotError(_too_few(evidence, number, name, recall))
            thresholds[number] = threshold
        if promise.precision:
            thresholds, share = evidence.for_precision(promise.precision, promise.per_class)
        finite = [None if np.isinf(each) else each for each in thresholds.tolist()]
        named = dict(zip(classes, finite, strict=True))
        several = isinstance(evidence, SetEvidence)
        return cls(
            promise,
            named,
            share,
            len(evidence.groups),
            evidence.states,
            several,
            evidence.uncovered,
        )

    def __repr__(self) -> str:
        return " ".join(filter(None, [self._assured(), self._caveat()]))

    def _assured(self) -> str:
        basis = f"The test set's {counted(self.answers, 'answer')}"
        if self.states > 1:
            basis += f", on which {self.states:,} states were scored,"
        if self.share == 0:
            return f"{basis} cannot assure that {self.promise}, so the model gives no label."
        told = f"{basis} assure with {LEVEL:.0%} confidence that {self.promise}."
        if self.share is None:
            return told
        told += " Where they apply, about" if self.uncovered else " About"
        if self.multilabel:
            return f"{told} {self.share:.0%} of the predicted labels are given."
        return f"{told} {self.share:.0%} of the samples get a label; the rest are left blank."

    def _caveat(self, missing: int = 0) -> str:
        if not self.uncovered:
            return ""
        blank = " In the project they get no label." if self.promise.precision else ""
        return (
            f"Nothing is assured of {counted(self.uncovered, 'sample')} that joined the pool after "
            f"the test set began, or of others like them.{blank} {how_to_top_up(missing)}"
        )

    def warn_if_empty(self) -> None:
        """Warn if it gives no label, or none to some of the project's samples."""
        if self.share == 0 or self.uncovered:
            warnings.warn(repr(self), AnyshotWarning, stacklevel=1)

    def withheld(self, rows: IntArray) -> BoolArray:
        """Which of these rows get no label from the model, whatever their probabilities."""
        return np.zeros(len(rows), dtype=bool)

    def labels(self, distributions: FloatArray, predicted: IntArray) -> IntArray:
        """The class of each row, `UNLABELLED` where it is left to a person."""
        least = self._least()
        if self.promise.recall:
            number = least.argmin()
            found = (distributions[:, number] >= least[number]) & (predicted != UNLABELLED)
            return np.where(found, number, predicted)
        return np.where(distributions.max(axis=1) >= least[predicted], predicted, UNLABELLED)

    def label_sets(self, probabilities: FloatArray, chosen: BoolArray) -> BoolArray:
        """(n_rows, n_classes) for several labels a sample, from the classes that are predicted."""
        reached = (probabilities >= self._least()) & (probabilities > 0)
        return chosen | reached if self.promise.recall else chosen & reached

    def _least(self) -> FloatArray:
        return np.array([np.inf if t is None else t for t in self.thresholds.values()])


def how_to_top_up(missing: int) -> str:
    size = f" of {counted(missing, 'sample')}" if missing else ""
    return f"An audit{size} with {option('keep', True)} tops the test set up."


def _too_few(evidence: Evidence, number: int, name: str, recall: float) -> str:
    groups = evidence.groups_of_members(number)
    apart = "" if len(np.unique(groups)) == len(groups) else ", each of another group"
    # Members that are missed, among the stand-ins too, raise the number.
    needed = max(evidence.fewest_members(recall), len(groups) + 1)
    return (
        f"To assure a recall of {100 * recall:g}%, the test set needs "
        f"{needed:,} or more samples of {quoted(name)}{apart}. It has "
        f"{len(groups):,} among {counted(len(evidence.groups), 'answer')}. Add more, or ask less."
    )
