"""Rule 2: the first full line names the columns, unless it looks like the data."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise, takewhile
from typing import Literal

from shrinkbook.tables.lines import File, Row, usual_width
from shrinkbook.tables.numbers import DASH, MISSING, is_number, read_numbers, shown_mark

Header = Literal["infer"] | bool | int | None

YEAR = re.compile(r"(19|20)\d\d|2100").fullmatch
PROSE = re.compile(r"^#|: |\b(19|20)\d\d\b| .* ").search
FEATURES = [re.compile(feature) for feature in (r"\d", "[A-Z]", " ", r"[^\w ]")]
# Where the columns give no sign, these words still tell names from data.
HEADING = re.compile(
    r"([a-z]+[ _])?(id|name|date|type|category|city|country|text|label|user|listener"
    r"|customer|member|item|song|track|title|artist|album|movie|film)s?[ _]?(id|name)?",
    re.IGNORECASE,
)


def find_header(
    file: File, rows: list[Row], header: Header, text: Sequence[str | int]
) -> tuple[Row | None, list[Row]]:
    """Return the row of names, if there is one, and the rows of data."""
    if type(header) is int:
        for i, row in enumerate(rows):
            if row.lines[0] == header:
                return row, rows[i + 1 :]
        raise ValueError(f"header={header} means line {header + 1}, which is empty.")

    # The lower rows show what data look like: how full they are, and where numbers go.
    given, rows = rows, [_shortened(row, file) for row in rows]
    width, lower = usual_width(rows), rows[len(rows) // 2 :]
    full = max(map(_filled, lower))
    sample = [row.cells for row in lower if len(row.cells) == width][-7:]
    numeric = [j for j, c in enumerate(zip(*sample, strict=True)) if _are_numbers(c)]
    numeric = [j for j in numeric if j not in text] or numeric  # ids say little

    # Pass over the titles.
    start = next((i for i, r in enumerate(rows) if not _is_title(r, full, width)), 0)
    apart, is_below_title = _names_set_apart(file, rows[start:], numeric, full)
    if apart and is_below_title and header:
        start, apart = rows.index(apart), None

    # Of the first rows with words where the data have numbers, the fullest has names.
    wordy = [*takewhile(lambda row: _has_words(row, numeric, width), rows[start:])]
    sizes = [sum(map(bool, row.cells[1:])) for row in wordy]  # an index has no name
    fullest = [row for row, n in zip(wordy, sizes, strict=True) if n == max(sizes)]
    top, *rivals = [rows[start], apart] if apart else fullest or [rows[start]]
    if header == "infer" and rivals:
        first, second = top.lines, rivals[0].lines
        words = sorted({*_over_numbers(rivals[0], numeric, width).values()})[:10]
        as_gaps = f"missing={[*file.missing, *words]} if its words mark gaps"
        as_data = f"header={first[0]} if it is data" if apart else as_gaps
        raise ValueError(
            f"Lines {first[0] + 1} and {second[0] + 1} could both name the columns. "
            f"Pass header={second[0]} if the second does, {as_data}, or "
            f"{file.without(second)} if it holds units."
        )
    at = rows.index(top)
    if header == "infer":
        is_named_by_user = any(column in top.cells for column in text)
        header = is_named_by_user or _holds_names(top, rows[at + 1 :], numeric)
    if header:
        return given[at], given[at + 1 :]

    # With no names, a sparse row that adjoins the data and has their width is data too.
    for row in reversed(rows[:start]):
        if row.lines.stop == rows[start].lines.start and len(row.cells) == width:
            start -= 1
    return None, given[start:]


def _shortened(row: Row, file: File) -> Row:
    """Return the two ends of a long row, with "NA" for any mark of a gap."""
    ends = row.cells[:100] + row.cells[100:][-100:]
    cells = ["NA" if cell in file.missing or DASH(cell) else cell for cell in ends]
    return Row(row.lines, cells, row.misquoted)


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _is_comment(row: Row) -> bool:
    return row.cells[0].startswith("#")


def _is_title(row: Row, full: int, width: int) -> bool:
    """Tell a comment, or a row with at most half of the `full` cells that data fill."""
    if any(row.cells[full - 1 :]):  # it reaches the last column, as names do
        return _is_comment(row) and _filled(row) > width
    return _is_comment(row) or 2 * _filled(row) <= full


def _names_set_apart(
    file: File, rows: list[Row], numeric: list[int], full: int
) -> tuple[Row | None, bool]:
    """Find names that a # or an empty line sets apart from a full line above them.

    Also tell whether that line is surely a title: it has a mark, a year or a phrase.
    """
    width, first = usual_width(rows), rows[0].cells
    is_title = len(first) != width or any(map(PROSE, first))
    for k, (above, row) in enumerate(pairwise(rows[:-1]), 1):
        is_text = _is_title(above, full, width) or _has_words(above, numeric, width)
        if k > 1 and not (is_text or _is_comment(above)):
            break  # the data have begun
        has_gap = {*range(above.lines.stop, row.lines.start)} - file.skip
        is_apart = (has_gap or _is_comment(above)) and not _is_comment(row)
        is_full = _filled(row) >= max(2, full if _filled(above) == width else full - 1)
        try:
            if is_apart and is_full and _holds_names(row, rows[k + 1 :], numeric):
                return row, is_title or any(map(HEADING.fullmatch, row.cells))
        except ValueError:  # it may hold names
            if has_gap and is_title:
                return row, False
    return None, False


def _are_numbers(cells: Collection[str]) -> bool:
    numbers = [is_number(cell) for cell in cells if cell not in MISSING]
    return 2 * sum(numbers) >= len(numbers) > 0


def _over_numbers(row: Row, numeric: list[int], width: int) -> dict[int, str]:
    """Return the filled cells of `row` that stand in columns of numbers."""
    cells = [""] * (len(row.cells) == width - 1) + row.cells + [""] * width  # as in R
    return {j: cells[j] for j in numeric if cells[j] not in MISSING}


def _has_words(row: Row, numeric: list[int], width: int) -> bool:
    cells = _over_numbers(row, numeric, width).values()
    return bool(cells) and not _are_numbers(cells)


def _holds_names(top: Row, below: list[Row], numeric: list[int]) -> bool:
    """Tell whether `top` holds names, from the rows below. In doubt, ask the user."""
    rows = [row.cells for row in below if len(row.cells) == len(top.cells)]
    columns = dict(enumerate(zip(*rows, strict=True)))
    # Over columns of numbers, `top` has numbers or words.
    cells = _over_numbers(top, numeric, usual_width(below or [top]))
    numbers = {j: cell for j, cell in cells.items() if is_number(cell)}
    words = len(cells) - len(numbers)
    # Over columns of text, its cells may fit in, differ, or be well-known headings.
    texts = [(top.cells[j], c) for j, c in columns.items() if j not in numeric]
    fitting = sum(_fits(cell, column) for cell, column in texts if cell not in MISSING)
    differs = any(_differs(cell, column) for cell, column in texts)
    headings = sum(bool(HEADING.fullmatch(cell)) for cell in top.cells)

    if words:
        if words >= fitting and (words > len(numbers) or _is_scale(numbers.values())):
            return True
    elif numbers:  # these are data, unless there is any sign of names
        is_scale = _is_scale(top.cells) and not _is_scale((below or [top])[0].cells)
        odd = sum(_stands_out(cell, columns.get(j, ())) for j, cell in numbers.items())
        # Beside a word that could be a heading, numbers need only be in order.
        is_id = any(_shape(c) != c and _shape(c) in map(_shape, cs) for c, cs in texts)
        is_labelled = (texts and not is_id) or not top.cells[0]
        is_named = is_labelled and (headings or differs or _in_order(numbers.values()))
        is_unlike = is_named or 2 * odd > len(numbers)
        if not is_scale and (fitting or not is_unlike):
            return False
    else:  # there is only text to go by
        is_unlike = differs or 2 * headings > _filled(top)
        if not below or (is_unlike and not fitting):
            return True
        if fitting and not (is_unlike or headings):
            return False
    shown = ", ".join(repr(cell[:40]) for cell in top.cells[:4])
    raise ValueError(
        f"Line {top.lines[0] + 1} could be column names or data: it has {shown}. Pass "
        "header=True if it names the columns, or header=None if it is data."
    )


def _fits(cell: str, column: Sequence[str]) -> bool:
    """Tell whether `cell` comes back in its column, or is a long id like the rest."""
    is_id = len(cell) > 11 and sum(map(str.isdigit, cell)) > 3
    return cell in column or (is_id and {*map(len, column)} == {len(cell)})


def _differs(cell: str, column: Sequence[str]) -> bool:
    """Tell whether `cell` lacks what its column shares, or is new where all repeat."""
    shared = [f for f in FEATURES if all(map(f.search, filter(None, column)))]
    lacks = sum(not feature.search(cell) for feature in shared) * sum(map(bool, column))
    repeats = len(column) > 5 and min(Counter(column).values()) > 1
    return cell not in MISSING and (lacks > 1 or (repeats and cell not in column))


def _shape(cell: str) -> str:
    """Return how `cell` is written: "0.0 kg" for -12.5 kg, and "u0" for u17."""
    return re.sub(r"-?\d+", "0", cell)


def _stands_out(cell: str, column: Sequence[str]) -> bool:
    """Tell whether a number is written unlike its column, or lies far outside it."""
    values = read_numbers({cell, *column}, shown_mark(column) or ".")
    others = [values[other] for other in column if other in values]
    if len(others) < 2:
        return False
    if cell not in values or _shape(cell) not in map(_shape, column):
        return cell != "0"  # where many series start
    low, high = min(others), max(others)
    reach = (1.5 + 20 / len(others) ** 2) * (high - low or abs(high) + 1)
    return abs(values[cell] - (low + high) / 2) > reach  # wider for few rows


def _in_order(cells: Collection[str]) -> list[float]:
    """Return the values of `cells` if all rise, all fall or all are years, else []."""
    values = [*read_numbers(cells, shown_mark(cells) or ".").values()]
    is_ordered = len({a < b for a, b in pairwise(values)}) == 1 or all(map(YEAR, cells))
    return values if is_ordered and len(values) == len(cells) else []


def _is_scale(cells: Collection[str]) -> bool:
    """Tell whether the numbers in `cells` run like names: years, or wavelengths."""
    numbers = [*filter(is_number, cells)]
    if len(values := _in_order(numbers)) < 2:
        return False
    steps = [abs(b - a) for a, b in pairwise(values)]
    even = max(steps) < 1.2 * min(steps) and len(values) > 3
    counts = values in ([0, 1], [0, 1, 2], [1, 2, 3])
    return even or counts or len(values) > 6 or all(map(YEAR, numbers))
