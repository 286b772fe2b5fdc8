"""A label of a multi-label project, and the text that stands for it wherever labels are texts.

"card|refund" has those classes and no other, and "none of these" has none. An object such as
{"card": true, "loan": false} answers some classes and leaves the rest open.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import option
from anyshot.numerics.arrays import is_missing
from anyshot.sources.names import class_key, merge_spellings

SEPARATOR = "|"
NONE_OF_THESE = "none of these"
"""The label of a sample of no class. A single-label project sets such a sample aside as junk."""
ONE_LABEL = f"A sample has one label, unless the project is made with {option('multilabel', True)}."


@dataclass(frozen=True)
class LabelSet:
    yes: tuple[str, ...]
    no: tuple[str, ...] | None = None
    """None stands for every other class."""

    @classmethod
    def parse(cls, text: str) -> Self:
        if text.startswith("{"):
            with suppress(ValueError, RecursionError):
                if all(isinstance(answer, bool) for answer in json.loads(text).values()):
                    return cls.of_answers(json.loads(text))
        return cls.of(text.split(SEPARATOR))

    @classmethod
    def of(cls, names: Iterable[str]) -> Self:
        blank = ("", class_key(NONE_OF_THESE))
        return cls(tuple(name.strip() for name in names if class_key(name) not in blank))

    @classmethod
    def of_answers(cls, answers: Mapping[str, bool]) -> Self:
        yes = tuple(name for name, answer in answers.items() if answer)
        return cls(yes, tuple(name for name, answer in answers.items() if not answer))

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.yes, *(self.no or ()))

    def renamed(self, rename: Callable[[str], str]) -> Self:
        no = None if self.no is None else tuple(map(rename, self.no))
        return type(self)(tuple(map(rename, self.yes)), no)

    def __str__(self) -> str:
        """The same text for the same classes in any order."""
        if self.no is None:
            return SEPARATOR.join(sorted({*self.yes}, key=class_key)) or NONE_OF_THESE
        answers = {name: name in self.yes for name in sorted(self.names, key=class_key)}
        return json.dumps(answers, ensure_ascii=False)


def label_text(label: Any, multilabel: bool) -> str | None:
    """A label from Python as text: a name, a list of names, {name: yes or no}, or None."""
    if isinstance(label, str) or not isinstance(label, Iterable):
        return None if is_missing(label) else str(label)
    names = [str(name) for name in label]
    if not multilabel:
        if len(names) > 1 or isinstance(label, Mapping):
            raise AnyshotError(f"A sample is given several labels. {ONE_LABEL}")
        return next(iter(names), None)
    if not isinstance(label, Mapping):
        return str(LabelSet.of(names))
    if any(answer not in (True, False) for answer in label.values()):
        raise AnyshotError("The answer for a class is True or False.")
    return str(LabelSet.of_answers({str(name): bool(answer) for name, answer in label.items()}))


def as_texts(labels: pl.Series) -> pl.Series:
    """A column of labels as texts, if it holds lists. Their names keep their order."""
    if not isinstance(labels.dtype, pl.List):
        return labels
    return labels.cast(pl.List(pl.String)).list.join(SEPARATOR).replace("", NONE_OF_THESE)


def respelled(labels: pl.Series, rename: Callable[[str], str]) -> pl.Series:
    """A column of labels' texts, with each of their classes renamed."""
    texts = labels.drop_nulls().unique()
    return labels.replace({text: str(LabelSet.parse(text).renamed(rename)) for text in texts})


def classes_in(label: str, multilabel: bool) -> tuple[str, ...]:
    """The classes that a label gives its sample, in either kind of project."""
    return LabelSet.parse(label).yes if multilabel else (label,)


def merge_labels(
    labels: Iterable[str], origin: str, multilabel: bool
) -> tuple[dict[str, str], list[str]]:
    """`merge_spellings` for either kind of label: each with its classes' commonest spellings."""
    if not multilabel:
        return merge_spellings(labels, origin)
    counts = Counter(labels)
    sets = {label: LabelSet.parse(label) for label in counts}
    names: Counter[str] = Counter()
    for label, found in sets.items():
        names.update(dict.fromkeys(found.names, counts[label]))
    spellings, notes = merge_spellings(names, origin)
    return {
        label: str(found.renamed(lambda name: spellings.get(name, name)))
        for label, found in sets.items()
    }, notes
