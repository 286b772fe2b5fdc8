"""When two spellings name the same class."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice

from anyshot.messages import listed, quoted
from anyshot.sources.limits import MAX_CLASSES, check_count

_MOST_CHECKED = 20
_TYPO_LIKENESS = 0.75
"""One wrong letter in four, or two letters swapped in a word of four or more."""
_INVISIBLE = re.compile("[\x00\u200b\u2060\ufeff]")
_CONTROL = re.compile("[\\x00-\\x1f\\ufffe\\uffff]")
_WORD_BREAK = re.compile(r"(?<![\d ]) | (?!\d)")
_WHOLE_NUMBER = re.compile(r"^(-?(?:0|[1-9][0-9]*))\.0+$")
_SERIAL_NUMBER = re.compile(r"^(\d+\.\s*|0\d+[_ -]+)(?=[^\W\d_])")
_JOINER = re.compile(r"_|(?<=\w)\+(?=\w)")
_NUMBERED = re.compile(r"^([^:\d]*?)[ .#-]*\d+$")
_WORD = re.compile(r"(?<!\w)[^\W\d]{3,}(?!\w)|[^\x00-\u024f]")
"""Three Latin letters or more on their own, or any letter of another script."""
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_PUNCTUATION = re.compile(r"[\s.,'\u2019/()\u2010-\u2014]|(?<!^)-|[\u0300-\u036f]")


def class_name(label: str) -> str:
    """A label without its padding, with its letters composed."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", label)).split())


def folded(name: str) -> str:
    """A name in lower case, without padding, and in one Unicode form."""
    return class_name(unicodedata.normalize("NFKC", name).casefold())


def printable(name: str) -> str:
    """A name without control characters, which XML cannot hold."""
    return _CONTROL.sub("", name)


@lru_cache(maxsize=2 * MAX_CLASSES)
def class_key(name: str) -> str:
    """What is equal for two spellings of one class. Every lookup of a class by name uses it.

    Case, spaces and underscores do not matter, except that "1_2" is not "12". "1.0" is "1".
    """
    words = " ".join(printable(folded(name)).replace("_", " ").split())
    return _WHOLE_NUMBER.sub(r"\1", _WORD_BREAK.sub("", words)) or folded(name)


def typo_notes(new: Iterable[str], known: Iterable[str]) -> list[str]:
    """A sentence for each of the first few `new` classes that is nearly one of the `known`."""
    keys, notes = {class_key(name): name for name in known}, []
    for name in islice(new, _MOST_CHECKED):
        key = class_key(name)
        # "grade 1" and "grade 2" are as close as a typo, and are meant to differ.
        others = [other for other in keys if _digits(other) == _digits(key) and other != key]
        if close := get_close_matches(key, others, n=1, cutoff=_TYPO_LIKENESS):
            notes.append(f"The class {quoted(name)} looks like a typo of {quoted(keys[close[0]])}.")
        keys[key] = name
    return notes


def spoken_name(name: str) -> str:
    """A class name as words: "001.Black_footed_Albatross" gives "Black footed Albatross"."""
    words = _JOINER.sub(" ", _SERIAL_NUMBER.sub("", class_name(name)))
    return class_name(_CAMEL_HUMP.sub(" ", words)) or name


def are_codes(names: Sequence[str]) -> list[bool]:
    """Which names say nothing to an encoder: "a17", "X", or "class 3" beside "class 4"."""
    spoken = [spoken_name(name).casefold() for name in names]
    stems = [_NUMBERED.sub(r"\1", name) for name in spoken]
    series = Counter(stem for stem, name in zip(stems, spoken, strict=True) if stem != name)
    return [not _WORD.search(stem) or series[stem] > 1 for stem in stems]


def merge_spellings(labels: Iterable[str], origin: str) -> tuple[dict[str, str], list[str]]:
    """The class of each label that is not blank, and notes on labels that are alike.

    A class takes its commonest spelling. `labels` may be a mapping from label to count.
    """
    counts = Counter(labels)
    spellings: dict[str, list[str]] = defaultdict(list)
    for label in counts:
        if key := class_key(label):
            spellings[key].append(label)
    check_count(len(spellings), MAX_CLASSES, "classes", origin)
    classes: dict[str, str] = {}
    for group in spellings.values():
        classes |= dict.fromkeys(group, class_name(max(group, key=counts.__getitem__)))

    notes = []
    for groups, note in (
        (spellings, "Labels that differ only in case or padding are one class"),
        (_grouped(dict.fromkeys(classes.values()), _letters), "Similar labels are kept apart"),
    ):
        if alike := [listed(group) for group in groups.values() if len(group) > 1]:
            notes.append(f"{note}: {'; '.join(alike[:3])}.")
    return classes, notes


def match_classes(names: Iterable[str], others: Iterable[str]) -> dict[str, str]:
    """For each of `names`, the one of `others` that means the same class, if exactly one does.

    Stricter comparisons go first, and none of `others` is used twice.
    """
    names, others = list(dict.fromkeys(names)), list(dict.fromkeys(others))
    matches: dict[str, str] = {}
    # A serial number is dropped from one side at a time, so "01_mm" never matches "02_mm".
    for own_key, other_key in (
        (str, str),
        (folded, folded),
        (class_key, class_key),
        (_letters, _letters),
        (_unnumbered, _letters),
        (_letters, _unnumbered),
    ):
        taken = set(matches.values())
        own = _unambiguous((name for name in names if name not in matches), own_key)
        theirs = _unambiguous((other for other in others if other not in taken), other_key)
        matches |= {name: theirs[key] for key, name in own.items() if key in theirs}
    return {name: matches[name] for name in names if name in matches}


def _letters(name: str) -> str:
    """The name without accents, and without punctuation except that between digits."""
    text = _JOINER.sub(" ", unicodedata.normalize("NFD", folded(name)))
    return _PUNCTUATION.sub("", re.sub(r"(?<=\d)\W+(?=\d)", ":", text))


def _digits(name: str) -> list[str]:
    return re.findall(r"\d+", name)


def _unnumbered(name: str) -> str:
    return _letters(re.sub(r"^\d+[._-]\s*(?=[^\W\d_])", "", class_name(name)))


def _grouped(names: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[key(name)].append(name)
    return groups


def _unambiguous(names: Iterable[str], key: Callable[[str], str]) -> dict[str, str]:
    groups = _grouped(names, key).items()
    return {shared: group[0] for shared, group in groups if shared and len(group) == 1}
