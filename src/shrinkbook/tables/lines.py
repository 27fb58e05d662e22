"""Rule 1: the separator is the one that gives every line the same number of cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from statistics import mode
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from shrinkbook.tables.numbers import is_number

SEPARATORS = ("\t", ";", "|", "::", ",", " ")  # a tie goes to the earlier one
EMPTY, FIRST, LATER = range(3)  # a line holds no data, starts a row, or continues one


class File(NamedTuple):
    """Delimited text in UTF-8, and what the user said about it."""

    content: Path | bytes
    skip: frozenset[int] = frozenset()  # lines to leave out, from 0
    missing: tuple[str, ...] = ()  # further marks for a gap
    is_sheet: bool = False  # it came from a workbook
    roles: Any = None  # once it is parsed, an array of EMPTY, FIRST or LATER by line

    def open(self) -> BinaryIO:
        content = self.content
        return content.open("rb") if isinstance(content, Path) else io.BytesIO(content)

    def lines(self) -> Iterator[str]:
        """Yield every line. Those to leave out come empty, which keeps the count."""
        with io.TextIOWrapper(self.open(), encoding="utf-8-sig") as file:
            for i, line in enumerate(file):
                if "\0" in line and i not in self.skip:
                    raise ValueError(
                        f"Line {i + 1} holds NUL characters. If the file is UTF-16, "
                        f"pass encoding='utf-16-le', and if not, {self.without([i])}."
                    )
                yield "\n" if i in self.skip else line

    def without(self, lines: Iterable[int]) -> str:
        """Return, for a message, the skip= option that leaves out `lines` too."""
        listed = sorted(map(int, {*self.skip, *islice(lines, 100)}))
        return f"skip={listed} (counted from 0)"

    def without_rows(self, rows: ArrayLike) -> str:
        """The same for rows of the parsed table."""
        is_listed = np.isin(np.cumsum(self.roles == FIRST) - 1, rows)
        return self.without(np.flatnonzero(is_listed & (self.roles != EMPTY)))

    def has_gap_above(self, row: int) -> bool:
        """Tell whether an empty line, not a skipped one, sets off a parsed row."""
        lines = range(*np.flatnonzero(self.roles == FIRST)[row - 1 : row + 1])
        return any(self.roles[i] == EMPTY and i not in self.skip for i in lines)


class Row(NamedTuple):
    """The cells of one row, and the lines that it fills."""

    lines: range
    cells: list[str]
    misquoted: bool


def first_lines(file: File, above: int) -> list[str]:
    """Return the first `above` lines and 100 filled ones, or fewer if they are long."""
    head: list[str] = []
    rows = size = 0
    for line in file.lines():
        head.append(line)
        if len(head) > above and (length := len(line.strip(",;| \t\n"))):
            rows, size = rows + 1, size + length
        if rows == 100 or (rows >= 10 and size > 50_000):
            break
    return head


def split(lines: list[str], sep: str, quotes: bool = True) -> list[Row]:
    """Return the rows that are not empty. A space as `sep` means any run of blanks."""
    mark = sep if len(sep) == 1 else "\x1f"  # the csv module takes one character
    if sep == " ":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    elif mark != sep:
        lines = [line.replace(sep, mark) for line in lines]
    gap = re.escape(mark)
    cell = rf'(?> *"(?:[^"]++|"")*+" *?(?={gap}|$)|(?! *")[^{gap}\n]*)'
    well_quoted = re.compile(rf"{cell}(?:{gap}{cell})*\n?").fullmatch
    quoting: Any = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    reader = csv.reader(lines, delimiter=mark, skipinitialspace=True, quoting=quoting)
    rows, start = [], 0
    try:
        for cells in reader:
            raw = "".join(lines[start : reader.line_num])
            cells = cells if mark == sep else [c.replace(mark, sep) for c in cells]
            cells = [*map(str.strip, cells)]
            if any(cells) or raw == '""\n':  # the gap in a table of one column
                bad = quotes and '"' in raw and not well_quoted(raw)
                rows.append(Row(range(start, reader.line_num), cells, bad))
            start = reader.line_num
    except csv.Error:  # a cell that never ends
        rows.append(Row(range(start, start + 1), [""], True))
    if sep == "\t" and quotes and any(row.misquoted for row in rows):
        return split(lines, sep, quotes=False)  # as in "Weird Al" Yankovic
    return rows


def usual_width(rows: list[Row]) -> int:
    """Return the commonest number of cells. Later rows, being data, count more."""
    return mode([len(row.cells) for row in rows + 2 * rows[len(rows) // 2 :]] or [0])


def find_separator(lines: list[str]) -> str:
    """Return the separator that gives the most even rows, then the most numbers."""
    scores: dict[str, tuple[float, float]] = {}
    for sep in SEPARATORS:
        if sep not in "".join(lines) or (sep == " " and scores.keys() - {","}):
            continue
        rows = split(lines, sep)
        width = usual_width(rows)
        even = [row for row in rows if len(row.cells) == width and not row.misquoted]
        sample = [c for row in even[len(even) // 2 :][-3:] for c in row.cells[-20:]]
        numbers = [*filter(is_number, sample)]
        is_prose = sep in (" ", "::") and 5 * len(numbers) <= len(sample)
        if width > 1 and even and not is_prose:
            share = len("".join(numbers)) / (1 + len("".join(sample)))
            scores[sep] = (len(even) / len(rows), share)
    return max(scores, key=scores.__getitem__, default=",")


def check_rows(file: File, rows: list[Row], least: int, most: int) -> None:
    """Refuse rows whose cells may have slipped into the wrong columns."""
    if starts := [row.lines[0] for row in rows if row.misquoted]:
        raise ValueError(
            f"Line {starts[0] + 1} has a quotation mark that is never closed, or is "
            f"closed before its cell ends. Correct it, or pass {file.without(starts)}."
        )
    if uneven := [row for row in rows if not least <= len(row.cells) <= most]:
        option = file.without(line for row in uneven for line in row.lines)
        raise ValueError(
            f"Line {uneven[0].lines[0] + 1} has {len(uneven[0].cells)} cell(s), but "
            f"the table has {least} column(s). Pass {option} if it is a note, put "
            "quotes round text that holds the separator, or name that with sep=."
        )
