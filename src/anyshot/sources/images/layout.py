"""What the folders of a tree say about their files: a class, ground truth, or nothing."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from anyshot.messages import listed, option
from anyshot.sources.limits import MAX_CLASSES

POOL = {"unlabelled", "unlabeled"}

_SPLIT = r"(?:(train|training)|val|valid|validation|dev|test|testing)"
_DECORATED_SPLIT = rf"(?:\w+[_ -])?{_SPLIT}(?:[_ -]?(?:set|data|images?|imgs?|jpg|v?\d+))*"
_CONTAINER = re.compile(r"images?|imgs?|jpe?gs?|jpegimages|data|files|raw", re.IGNORECASE)
_NO_CLASS = re.compile(
    r"[1-9]\d\d(?=.*[A-Z_])[A-Z0-9_]{5}"  # A camera's own folders, such as 100RECNX.
    r"|(19|20)\d\d([-_.]\d\d){1,2}([-_ .].*)?|(19|20)\d\d[01]\d[0-3]\d"
    r"|(?i:dcim|masks|(batch|shard|fold|images?)[-_ ]?\d+)"
)

_Paths = dict[str, tuple[str, ...]]


@dataclass(frozen=True)
class Layout:
    """The class that each folder gives its files, as a label or as ground truth."""

    labels: dict[str, str] = field(default_factory=dict)
    truth: dict[str, str] = field(default_factory=dict)
    note: str = ""


def is_wrapper(name: str) -> bool:
    """Whether a folder of this name that holds all the others says nothing about them."""
    return not re.fullmatch(_SPLIT, name.lower()) and name.lower() not in POOL


def is_held_out(name: str) -> bool:
    found = re.fullmatch(_DECORATED_SPLIT, name.lower())
    return bool(found and not found[1])


def read_layout(counts: Mapping[str, int], empty: Collection[str], format_1: bool) -> Layout:
    """The meaning of a tree, from the number of files directly in each of its folders."""
    paths = {folder: tuple(filter(None, folder.split("/"))) for folder in [*counts, *empty]}
    while (
        len(tops := {parts[:1] for parts in paths.values()}) == 1
        and all(len(parts) > 1 for parts in paths.values())
        and is_wrapper(next(iter(tops))[0])
    ):
        paths = {folder: parts[1:] for folder, parts in paths.items()}
    paths = _outside_pool(paths if format_1 else _without_containers(paths))
    splits = _splits(paths, _SPLIT if format_1 else _DECORATED_SPLIT)
    inner = (
        _outside_pool({f: p[1:] for f, p in paths.items() if p[0] in splits}) if splits else paths
    )

    classes = {folder: parts[0] for folder, parts in inner.items()}
    names, files = sorted({*classes.values()}), sum(counts.get(folder, 0) for folder in inner)
    odd = [] if format_1 else [f for f, name in classes.items() if _NO_CLASS.fullmatch(name)]
    for wrong, why in (
        ([f for f, parts in inner.items() if len(parts) > 1], "are nested too deep to be classes"),
        (odd, f"are not named like classes ({listed(names, 3)})"),
        (inner if len(names) > MAX_CLASSES else (), f"are over {MAX_CLASSES:,}"),
    ):
        if 2 * sum(counts.get(folder, 0) for folder in wrong) > files:
            folder = next(iter(wrong))
            level = option("label_column", f"folder_{folder.split('/').index(classes[folder]) + 1}")
            hint = f"To take them as classes, give {level}."
            return Layout(note=f"The folders {why}, so they give no labels. {hint}")
    if not splits:
        return Layout(classes, {}, "Each subfolder is read as a class." if classes else "")

    labels = {folder: name for folder, name in classes.items() if splits[paths[folder][0]]}
    held: dict[str, set[str]] = defaultdict(set)
    for folder in classes.keys() - labels.keys():
        held[paths[folder][0]].add(classes[folder])
    # Loaders that insist on class folders make people put unlabelled files in one, as test/unknown.
    taught = {name.casefold().strip() for name in labels.values()}
    lone = {
        split
        for split, (name, *more) in held.items()
        if not (more or format_1 or name.casefold().strip() in taught)
        and (len(taught) > 1 or name.lower() == "unknown")
    }
    truth = {f: name for f, name in classes.items() if paths[f][0] in held.keys() - lone}
    note = "Class folders under train/ give shots; those under val/ and test/ give ground truth."
    if lone:
        note += f" {listed(sorted(lone))} has one folder, which is no class, so it is in the pool."
    return Layout(labels, truth, note if classes else "")


def _without_containers(paths: _Paths) -> _Paths:
    """Without each folder that is the only one in its parent, as in train/train or fox/images."""
    starts = {parts[:depth] for parts in paths.values() for depth in range(1, len(parts) + 1)}
    children = Counter(start[:-1] for start in starts if start[-1].lower() not in POOL)
    containers = {
        start
        for start in starts
        if children[start[:-1]] == 1
        and (_CONTAINER.fullmatch(start[-1]) or start[-1] in start[-2:-1])
    }
    return {
        folder: tuple(
            part for depth, part in enumerate(parts, 1) if parts[:depth] not in containers
        )
        for folder, parts in paths.items()
    }


def _outside_pool(paths: _Paths) -> _Paths:
    return {f: parts for f, parts in paths.items() if parts and parts[0].lower() not in POOL}


def _splits(paths: _Paths, pattern: str) -> dict[str, bool]:
    """For each top folder that is a split, whether it trains. Beside bus/, train/ is a class."""
    tops = {parts[0] for parts in paths.values()}
    splits = {top: bool(found[1]) for top in tops if (found := re.fullmatch(pattern, top.lower()))}
    nested = any(len(parts) > 1 and splits.get(parts[0]) for parts in paths.values())
    # By themselves, freight_train/ and night_train/ are classes.
    plain = all(re.match(_SPLIT, top.lower()) for top in splits)
    both = {*splits.values()} == {True, False}
    return splits if (len(splits) == len(tops) and (plain or both)) or (both and nested) else {}
