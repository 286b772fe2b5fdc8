"""Results kept in memory while the program runs."""

import threading
from collections.abc import Callable, Hashable
from typing import TypeVar

from cachetools import LRUCache, cached

T = TypeVar("T")


class MemoryCache:
    """The last few results by key. Threads that ask for one key at once compute it once.

    A key is made of the values that the result depends on, or of their `digest`.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        keep = cached(LRUCache(size), key=lambda key, _: key, condition=threading.Condition())
        self._get = keep(lambda _, compute: compute())

    def __reduce__(self) -> tuple[type, tuple[int]]:
        """A copy starts empty. Locks cannot be copied, and scikit-learn copies estimators."""
        return MemoryCache, (self._size,)

    def __call__(self, key: Hashable, compute: Callable[[], T]) -> T:
        return self._get(key, compute)
