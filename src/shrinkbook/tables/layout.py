"""What the options and the first lines of a file say about its table."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from itertools import takewhile
from typing import Any, NamedTuple

from shrinkbook.tables import lines, sources
from shrinkbook.tables.header import Header, find_header
from shrinkbook.tables.lines import File, Row
from shrinkbook.tables.numbers import MISSING, is_number, shown_mark

Name = str | int
LATE_MONTHS = re.compile(r"(1[0-2]\.\d{4}\n)+").fullmatch  # 01.2025 may follow 12.2024


class Layout(NamedTuple):
    """How to read the rows. Columns are given by their positions in the file."""

    sep: str
    start: int  # the first line of data
    names: dict[int, Name]  # of the columns that have a heading or an early value
    text: list[Name]  # the names of those to keep as written
    samples: list[list[str]]  # the first cells of every column, without gaps
    mark: str  # the decimal mark for pandas
    is_mark_sure: bool  # it is the user's, or the separator is a comma
    plain: set[int]  # the columns that pandas may read as numbers
    whole: set[int]  # those of them that have shown no decimals yet, and may be codes


def find_layout(
    file: File, sep: str | None, decimal: str | None, header: Header, text: Any
) -> Layout:
    """Apply rules 1 and 2 to the first lines, and see how their numbers are written."""
    above = header if type(header) is int else 0
    head = lines.first_lines(file, above)
    found = sep or lines.find_separator(head[above:])
    if not (rows := lines.split(head, found)):
        raise ValueError("The file is empty.")
    if (sep, found, header) == (None, ",", "infer"):
        _refuse_split_numbers(rows)
    heading, data = find_header(file, rows, header, [] if callable(text) else text)
    if not data:
        raise ValueError("The file has no rows of data, unless you pass header=None.")

    width = lines.usual_width(data)
    columns = list(zip(*(r.cells for r in data if len(r.cells) == width), strict=True))
    names = _name_columns(file, heading, columns, found)
    # The last of these rows may have been cut short.
    lines.check_rows(file, data[:-1] or data, max(names) + 1, width)
    wanted = filter(text, names.values()) if callable(text) else text
    as_text = sorted({_position(column, names) for column in wanted})
    gaps = MISSING.union(file.missing)
    samples = [[cell for cell in column if cell not in gaps] for column in columns]

    # A plain column begins with numbers that pandas reads as rule 3 would.
    sure = decimal or ("." if found == "," else None)
    shown = [sure or shown_mark(cells, votes=1) for cells in samples]
    mark = sure or ("," if "," in shown else ".")
    numbers = re.compile(rf"(?:[-+]?(?!0\d)\d*+[{mark}]?\d*+(?:[eE][-+]?\d+)?\n)*")
    joined = ["\n".join([*cells, ""]) for cells in samples]
    plain = {j for j in range(width) if numbers.fullmatch(joined[j])} - {*as_text}
    whole = {j for j in plain if shown[j] != mark or mark not in joined[j]}
    whole |= {j for j in plain if LATE_MONTHS(joined[j])}
    start, text = data[0].lines[0], [names[j] for j in as_text]
    return Layout(found, start, names, text, samples, mark, bool(sure), plain, whole)


def tidy(cell: str) -> str:
    """Strip padding, and write spaces, line ends and accents in one way each."""
    cell = cell.replace("\xa0", " ").replace("\r\n", "\n")
    return unicodedata.normalize("NFC", cell.strip())


def _refuse_split_numbers(rows: list[Row]) -> None:
    """Refuse a name over lines such as 12,5, which may be one column or two."""
    numbers = [*takewhile(lambda r: is_number(",".join(r.cells)), reversed(rows))]
    above = rows[-len(numbers) - 1 :][0]
    if len(above.cells) == 1 and max((len(r.cells) for r in numbers), default=0) == 2:
        raise ValueError(
            f"Below line {above.lines[0] + 1}, this could be one column of numbers "
            "such as 12,5 or two columns under a title. Pass sep=';' for one column, "
            "or header=None for two."
        )


def _name_columns(
    file: File, heading: Row | None, columns: list[tuple[str, ...]], sep: str
) -> dict[int, Name]:
    """Name the columns that have a heading or a value, or number them from 0."""
    filled = [j for j, column in enumerate(columns) if any(column)] or [0]
    if heading is None:
        return {j: j - filled[0] for j in range(filled[0], filled[-1] + 1)}
    names = [tidy(cell).translate(sources.UNMARK) for cell in heading.cells]
    may_be_split = sep == "," and "".join(columns[-1]).isdecimal()  # 12,5
    are_ids = len({*columns[0]}) == len(columns[0])
    if len(names) == filled[-1] and are_ids and not may_be_split:
        names.insert(0, "")  # R gives its row names no heading
    lines.check_rows(file, [heading._replace(cells=names)], filled[-1] + 1, len(names))
    for name, count in Counter(filter(None, names)).most_common(1):
        if count > 1:
            raise ValueError(
                f"{count} columns are named {name!r}. Pass header=None if that line "
                f"is data, and {file.without(heading.lines)} too if not."
            )
    return {j: c or unnamed(j, names) for j, c in enumerate(names) if c or j in filled}


def unnamed(j: int, taken: Collection[Name]) -> str:
    """Make up a name for column `j`, which no other column has."""
    name = f"unnamed {j + 1}"
    while name in taken:
        name += "+"
    return name


def _position(column: Name, names: dict[int, Name]) -> int:
    """Find in the file a column that the user gave by name or by number."""
    known = list(names.values())
    try:
        k = known.index(tidy(column)) if isinstance(column, str) else column
        return list(names)[k]
    except (ValueError, IndexError):
        raise ValueError(
            f"There is no column {column!r}. There are {len(known)} column(s), counted "
            f"from 0, and they are {', '.join(map(repr, known[:20]))}."
        ) from None
