"""Telling the user which files or rows did not become samples."""

from collections.abc import Sequence

from anyshot.messages import quoted
from anyshot.sources.samples import Skipped

MOST_LISTED = 20


def skipped_notes(skipped: Sequence[Skipped]) -> list[str]:
    lines = [f"Skipped {quoted(sample.id)}: {sample.reason}" for sample in skipped[:MOST_LISTED]]
    if len(skipped) > MOST_LISTED:
        lines.append(f"Skipped {len(skipped) - MOST_LISTED:,} more.")
    return lines
