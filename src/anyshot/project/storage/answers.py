"""One sample's answers to the classes' yes-or-no questions, as they are stored."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from anyshot.methods.contracts import AnswerArray


class Answers(NamedTuple):
    """Sets of classes as integers, with a bit for each class id. A class in neither is open.

    Bits keep a project with many shots and many classes quick to read after each edit.
    """

    yes: int = 0
    no: int = 0
    shot: bool = False
    """Whether every class was answered once. It stays a shot when a class is added."""

    @classmethod
    def read(cls, stored: Any) -> "Answers":
        return cls(int(stored[0], 16), int(stored[1], 16), stored[2]) if stored else cls()

    def stored(self) -> list[Any] | None:
        return [f"{self.yes:x}", f"{self.no:x}", self.shot] if any(self) else None

    def of(self, class_id: int) -> bool | None:
        return True if self.yes >> class_id & 1 else False if self.no >> class_id & 1 else None

    def changed(self, class_id: int, answer: bool | None) -> "Answers":
        bit = 1 << class_id
        yes, no = self.yes & ~bit, self.no & ~bit
        return self._replace(yes=yes | bit * (answer is True), no=no | bit * (answer is False))


def bits(class_ids: Iterable[int]) -> int:
    return sum(1 << class_id for class_id in set(class_ids))


def as_array(answers: Sequence[Answers], class_ids: Sequence[int]) -> AnswerArray:
    """(len(answers), len(class_ids)) 1 for yes, 0 for no and -1 for open."""
    size = max(class_ids, default=0) // 8 + 1
    wanted = bits(class_ids)

    def unpacked(sets: Iterable[int]) -> AnswerArray:
        content = b"".join((each & wanted).to_bytes(size, "little") for each in sets)
        packed = np.frombuffer(content, np.uint8)
        flags = np.unpackbits(packed.reshape(-1, size), axis=1, bitorder="little")
        return flags[:, list(class_ids)].astype(np.int8)

    return 2 * unpacked(a.yes for a in answers) + unpacked(a.no for a in answers) - 1
