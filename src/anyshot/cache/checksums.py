"""The checksums of large files, without reading gigabytes for each command.

A large file that has been read in full gets a note, `NAME.sum`. The note stands for a day, while
the file's size, times and a spread of its bytes are the same. So any write or replacement is
found at once, and a bit that the disk itself has changed is found within a day.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from anyshot.cache.atomic import atomic_write
from anyshot.cache.keys import checksum, digest

LARGE_BYTES = 64_000_000
TRUSTED_SECONDS = 24 * 3600
SETTLED_SECONDS = 2
"""Some file systems count time this coarsely, so a newer file could change and keep its times."""
PROBES, PROBE_BYTES = 64, 4_096


def remembered_checksum(file: Path) -> str:
    """`checksum(file)`."""
    status = file.stat()
    if status.st_size < LARGE_BYTES or time.time() - status.st_mtime < SETTLED_SECONDS:
        return checksum(file)
    note, state = file.with_suffix(".sum"), _state(file)
    with suppress(OSError, ValueError, TypeError):
        noted, then, found = json.loads(note.read_bytes())
        if noted == digest(state, found) and 0 <= time.time() - then < TRUSTED_SECONDS:
            return str(found)
    found = checksum(file)
    with suppress(OSError):
        # Otherwise the note could outlast a power cut that the file's content did not.
        with file.open("r+b") as stream:
            os.fsync(stream.fileno())
        with atomic_write(note, sync=False) as stream:
            stream.write(json.dumps([digest(state, found), time.time(), found]).encode())
    return found


def _state(file: Path) -> str:
    status, probes = file.stat(), []
    with file.open("rb", buffering=0) as stream:
        for number in range(PROBES):
            stream.seek(number * status.st_size // PROBES)
            probes.append(stream.read(PROBE_BYTES))
    return digest(status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino, *probes)
