"""What an exported classifier tells of itself."""

from dataclasses import dataclass
from datetime import datetime

import polars as pl
from pydantic import NonNegativeInt

from anyshot.cache.keys import digest
from anyshot.classifier.promises import Assurance
from anyshot.messages import counted, listed
from anyshot.methods.statistics.intervals import LEVEL, Share

_HASH_LENGTH = 10
"""Hexadecimal digits. Of a million new samples, about none matches one of 1,000 shots by chance."""


@dataclass(frozen=True)
class MeasuredAccuracy:
    on: str
    """What the predictions were checked against, such as "audit" or "ground truth"."""
    share: Share
    current: bool
    """False if the project's predictions changed between the measurement and the export."""

    def __repr__(self) -> str:
        found = self.share
        return (
            f"Accuracy ({self.on}): {found.right / found.of:.1%} of {counted(found.of, 'sample')}, "
            f"with a {LEVEL:.0%} interval from {found.low:.1%} to {found.high:.1%}."
            + ("" if self.current else " It was measured on an earlier state of the project.")
        )


@dataclass(frozen=True)
class Provenance:
    """When and from what state of its project a classifier was made."""

    made: str
    """In ISO 8601, with the time zone."""
    anyshot_version: str
    project: str
    """The name of the project's folder."""
    step: NonNegativeInt
    """The id of the last edit that it includes, as `Project.restore` takes it."""
    samples: NonNegativeInt
    shots: NonNegativeInt
    shots_by_class: dict[str, NonNegativeInt]
    pool_used: bool
    accuracy: tuple[MeasuredAccuracy, ...]

    def __post_init__(self) -> None:
        datetime.fromisoformat(self.made)
        if any(measured.share.of < 1 for measured in self.accuracy):
            raise ValueError("an accuracy is of no samples")

    def __repr__(self) -> str:
        made = (
            f"Made on {datetime.fromisoformat(self.made):%Y-%m-%d at %H:%M %Z} by Anyshot "
            f"{self.anyshot_version}, from step {self.step} of {self.project}: "
            f"{counted(self.shots, 'shot')} among {counted(self.samples, 'sample')}."
        )
        unknown = "Its accuracy was not measured: the project had no audit or ground truth."
        return "\n".join([made, *(map(repr, self.accuracy) if self.accuracy else [unknown])])


@dataclass(frozen=True)
class ClassInfo:
    name: str
    shots: int | None
    """None if the classifier records only that it had some."""
    candidate: bool


@dataclass(frozen=True)
class StageInfo:
    encoders: tuple[str, ...]
    share: float
    """Of the project's held-out samples, how many it was the first to be sure of."""


@dataclass(frozen=True)
class CascadeInfo:
    stages: tuple[StageInfo, ...]
    agreement: float
    """The macro-F1 of its labels against the full model's, on those samples."""

    def __repr__(self) -> str:
        stages = (f"{each.share:.0%} from {' + '.join(each.encoders)}" for each in self.stages)
        return (
            f"A cascade answers samples like the project's, up to {' and '.join(stages)}, and the "
            f"full model the rest. Its macro-F1 against the full model is {self.agreement:.1%}."
        )


@dataclass(frozen=True)
class ClassifierInfo:
    reads: str
    """The kind of sample: "texts", "images" or "vectors"."""
    classes: tuple[ClassInfo, ...]
    encoders: tuple[str, ...]
    needs: str | None
    """The extra that it takes to run: "models", "onnx" or none."""
    provenance: Provenance | None
    """None for a classifier of format 1, and for one that has not been exported."""
    assurance: Assurance | None = None
    """The precision or recall that it was exported with."""
    multilabel: bool = False
    cascade: CascadeInfo | None = None

    def __repr__(self) -> str:
        width = max(len(name) for name in ("Class", *(c.name for c in self.classes)))
        return "\n".join(
            [
                f"A classifier of {self.reads} into {counted(len(self.classes), 'class')}"
                + (", any number a sample." if self.multilabel else "."),
                f"Encoders: {listed(self.encoders, len(self.encoders)) or 'none'}."
                + (f" They need the extra [{self.needs}]." if self.needs else ""),
                str(self.provenance or "It does not record when or from what it was made."),
                *(str(part) for part in (self.cascade, self.assurance) if part),
                f"\n{'Class':{width}}  {'Shots':>7}",
                *(
                    f"{c.name:{width}}  {'some' if c.shots is None else f'{c.shots:,}':>7}"
                    + ("" if c.candidate else "  not predicted by default")
                    for c in self.classes
                ),
            ]
        )


def short_hashes(fingerprints: pl.Series) -> pl.Series:
    """Enough of each sample's fingerprint to know a shot again."""
    return fingerprints.str.head(_HASH_LENGTH)


def group_hashes(cells: pl.Series) -> pl.Series:
    """Enough of each cell of a group column to know a shot's group again; null for a blank."""
    names = cells.cast(pl.String).str.strip_chars().replace("", None)
    hashes = {name: digest("group", name)[:_HASH_LENGTH] for name in names.drop_nulls().unique()}
    return names.replace(hashes)
