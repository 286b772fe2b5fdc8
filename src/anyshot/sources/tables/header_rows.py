"""Which of the first rows of a grid is its header, and which rows below still belong to it."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from statistics import median

from anyshot.sources.file_trees import IMAGE_SUFFIXES
from anyshot.sources.tables.headers import header_key, is_known_header

Row = Sequence[str]
"""Cells without padding; a blank one is empty."""

SEARCHED_ROWS = 20
_COMPARED_COLUMNS = 40
_NUMBER = re.compile(r"[-+\u2212$€£]?[\d.,' ]*\d[\d.]*([eE][-+]?\d+)?\s?[%$€£]?")
_BLANKS = ("", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "unknown")


def header_position(rows: Sequence[Row], numbers: Sequence[int], named: Collection[str]) -> int:
    """The first row of the table itself, below any title or remarks.

    `numbers` are the rows' own, which show where blank rows were. The user has `named` columns.
    """
    # A survey tool's own rows come straight after the header.
    end = next((k for k, row in enumerate(rows[:SEARCHED_ROWS]) if _from_survey(row)), None)
    if end:
        return max(0, end - (2 if rows[end][0].startswith("{") else 1))
    filled = [{k for k, cell in enumerate(row) if cell} for row in rows[:100]]
    usual = median(map(len, filled))
    first = next(k for k, cells in enumerate(filled) if len(cells) > 1 or len(cells) >= usual)
    for k in range(first + 1, min(SEARCHED_ROWS, len(rows) - 1)):
        after_gap = numbers[k] > numbers[k - 1] + 1 + "".join(rows[k - 1]).count("\n")
        stands_out = all(filled[k] > above for above in filled[:k])
        if stands_out or (after_gap and len(filled[k]) >= max(map(len, filled[:k]))):
            # A row of data may hold a familiar word, so it has to do better than the row above.
            (names, values), above = (_evidence(rows[n], rows[k + 1 :], named) for n in (k, first))
            lead = names - values - above[0] + above[1]
            better = lead >= 0 if stands_out else lead > 0 and not values
            if better and is_header(rows[k], rows[k + 1 :], named):
                first = k
    return first if is_header(rows[first], rows[first + 1 :], named) is not False else 0


def is_header(row: Row, below: Sequence[Row], named: Collection[str]) -> bool | None:
    """Whether a row names the columns or is one of the samples; None if that is not clear."""
    names, values = _evidence(row, below, named)
    # pandas numbers the columns that have no names.
    rest = [cell for cell in row if cell and not is_known_header(cell)]
    counting = any(rest == [str(k + first) for k in range(len(rest))] for first in (0, 1))
    if names > values or (counting and row not in below):
        return True
    if values:
        return None if names else False
    if len(row) > 1:
        return all(c.endswith("?") or (c.count(" ") < 3 and c[-1:] != ".") for c in row) or None
    # One word is a name above cells that are mostly more than one.
    above_more = 2 * sum(not _is_word(other[0]) for other in below) > len(below)
    return (_is_word(row[0]) and above_more) or None


def _is_word(cell: str) -> bool:
    """A sentence in a script without spaces is longer than a name in it."""
    return bool(re.fullmatch(r"[\w.-]*\w", cell)) and len(cell.encode()) <= (
        40 if cell.isascii() else 15
    )


def extra_rows(below: Sequence[Row]) -> int | None:
    """How many rows under the header hold a survey's questions, units or codes; None if unclear."""
    if marked := [k for k, row in enumerate(below[:2], 1) if _from_survey(row)]:
        return marked[-1]
    if len(below) < 4 or len(below[0]) < 2:
        return 0
    names, values = _by_shape(below[0], below[1:])
    if values or not names:
        return 0
    return 1 if names > 1 or sum(map(bool, below[0])) == 1 else None


def _from_survey(row: Row) -> bool:
    """Whether this is the last header row of Qualtrics or of SurveyMonkey."""
    kinds = {"Open-Ended Response", "Response"}
    return row[0].startswith('{"ImportId"') or (not row[0] and not kinds.isdisjoint(row[1:]))


def _evidence(row: Row, below: Sequence[Row], named: Collection[str]) -> tuple[int, int]:
    """How strongly the cells of a row look like names of their columns, and like values."""
    below = [other for other in below if other != row]
    names, values = _by_shape(row, below)
    keys = {*map(header_key, named)}
    for k, cell in enumerate(row):
        known = is_known_header(cell)
        if cell and (known or k < _COMPARED_COLUMNS) and any(o[k] == cell for o in below):
            values += not _NUMBER.fullmatch(cell)
        elif known:
            names += 2
        if keys and header_key(cell) in keys:
            names += len(row)
    return names, values


def _by_shape(row: Row, below: Sequence[Row]) -> tuple[int, int]:
    """Above columns of numbers, dates, codes or paths: the cells that differ, and those alike."""
    differing = alike = 0
    for k, cell in enumerate(row[:_COMPARED_COLUMNS]):
        shapes = Counter(_shape(other[k]) for other in below[:100] if other[k])
        usual, count = shapes.most_common(1)[0] if shapes else (None, 0)
        if usual and count > 0.6 * shapes.total() and cell.lower() not in _BLANKS:
            alike += _shape(cell) == usual
            differing += _shape(cell) != usual and (usual == "number" or not _shape(cell))
    return differing, alike


def _shape(cell: str) -> str | None:
    """What the cells of a column share whatever their digits; None for mere words."""
    if len(cell) < 50 and _NUMBER.fullmatch(cell):
        return "number"
    if cell.lower().endswith(IMAGE_SUFFIXES):
        return "image"
    return re.sub(r"\d+", "0", cell) if re.search(r"\d", cell) else None
