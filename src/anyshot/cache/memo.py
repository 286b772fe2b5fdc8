"""Earlier names."""

from anyshot.cache.disk import DiskCache as DiskMemo
from anyshot.cache.keys import digest
from anyshot.cache.memory import MemoryCache as Recent

__all__ = ["DiskMemo", "Recent", "digest"]
