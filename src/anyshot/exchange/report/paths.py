"""Keeping absolute paths out of a report: they tell who and where its owner is."""

import re
from collections.abc import Callable, Iterable

_ROOT = r"""(?<![^\s"'(\[=])(?:file:|[A-Za-z]:|~)?[\\/](?!\s)"""
# Up to the last separator. A folder's name may hold spaces and commas, so only a quote or the end
# of the line stops it.
_FOLDERS = rf'{_ROOT}(?:[^"\n]*[\\/])?'
# A quoted path with no file's ending is a folder's, or was shortened, perhaps within a user's name.
_NO_FILE = rf'(?<="){_ROOT}(?![^"\n]*\.\w+")[^"\n]*(?=")'


def without_folders(names: Iterable[str] = ()) -> Callable[[str], str]:
    """A function that cuts each absolute path in a text down to its file's name.

    It leaves the `names` as they are: a class may be called "/m/01g317".
    """
    like_paths = [name for name in names if re.search(_FOLDERS, name)]
    spared = "|".join(map(re.escape, sorted(like_paths, key=len, reverse=True))) or "(?!)"
    pattern = re.compile(rf"({spared})(?![\w\\/])|({_NO_FILE})|{_FOLDERS}")
    return lambda text: pattern.sub(lambda found: found[1] or ("..." if found[2] else ""), text)
