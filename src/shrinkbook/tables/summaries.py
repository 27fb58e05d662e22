"""Rule 4: a row is left out when two independent signs agree. One sign is a question.

For a total or a mean, the signs are its label and its arithmetic. For a note, they are
its wording and an empty line above it.
"""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from shrinkbook.tables.lines import File
from shrinkbook.tables.numbers import MISSING, is_number

TOTALS = {
    spell(word) + colon
    for word in ("total", "totals", "subtotal", "sub-total", "grand total")
    for spell in (str.lower, str.upper, str.title, str.capitalize)
    for colon in ("", ":")
}
# A label is only one of the signs: arithmetic finds a summary in any language. Those
# in the group "name" also name people and places, so one of them alone says nothing.
LABEL = re.compile(
    r"((grand |sub-?)?totals?\b.{0,12}|sum|average|avg|mean|median|std? ?dev|summe"
    r"|gesamt|somme|suma|totale|totaal|итого|合计|合計|합계"
    r"|(?P<name>sd|std|var|variance|sem?|n|count|min|max|minimum|maximum))\.?:?",
    re.IGNORECASE,
)
NOTE = re.compile(r"^[*#†]|[^\W\d] ?:(\s|$)")  # "* estimated", "Source: a survey"
STATISTICS = ["sum", "mean", "std", "median", "var", "sem", "min", "max", "count"]
FOOT = 12  # the last rows, where summaries may stand one under another
COINCIDENCE = 1e-4  # arithmetic that chance gives more often than this is no sign
LAST_COINCIDENCE = 0.05  # the same for a last row, which has only one try at it


def without_notes(table: pd.DataFrame, file: File) -> pd.DataFrame:
    """Leave out the notes under a table, which a spreadsheet pads into full rows."""
    n = end = len(table)
    while end > max(1, n - 100):  # the last rows that hold only a few words
        cells = table.iloc[end - 1].dropna()
        if not 0 < 2 * len(cells) <= table.shape[1] or len(_words(cells)) < len(cells):
            break
        end -= 1
    gap = note = n
    for i in reversed(range(end, n)):
        if file.has_gap_above(i):
            gap = i
        j, cell = next(iter(table.iloc[i].dropna().items()))
        others = table[j].iloc[:end].dropna().unique().tolist()
        is_long = cell.count(" ") > 1 + max((c.count(" ") for c in others), default=0)
        if is_long or (NOTE.search(cell) and not any(map(NOTE.search, others))):
            note = i
    if min(gap, note) < n and not gap <= note < n:
        _ask(table, range(min(gap, note), n), "is doubtful: {!r} could be a note", file)
    return table.iloc[:gap]


def _ask(table: pd.DataFrame, rows: Collection[int], doubt: str, file: File) -> None:
    first = str(table.iloc[min(rows)].dropna().iloc[0])[:40]
    raise ValueError(
        f"Data row {min(rows) + 1} {doubt.format(first)}. Leave such rows out with "
        f"{file.without_rows([*rows])}, or pass all_rows=True."
    )


def _words(cells: Collection[object]) -> list[str]:
    texts = (cell for cell in cells if isinstance(cell, str))
    return [cell for cell in texts if cell not in MISSING and not is_number(cell)]


@np.errstate(all="ignore")
def summaries_start(
    table: pd.DataFrame, texts: dict, converted: dict, text: list, file: File
) -> int:
    """Return the row at which the data end and their totals or means begin.

    `texts` is as from `parse`, and `converted` has those of its columns that are
    numbers. In the columns that the user called `text`, a label alone is no sign.
    """
    n, words = len(table), table[[*texts]]
    foot = max(n - FOOT, min(n, 2))
    numeric = [j for j in table if j in converted or j not in texts][:20]
    numbers = [converted.get(j, table[j]).to_numpy(float) for j in numeric]

    # The first sign is a label. Both dictionaries map its row to its column.
    labels: dict = {}
    for j in (j for j, cells in texts.items() if cells is None or cells & TOTALS):
        labels |= dict.fromkeys(np.flatnonzero(words[j].isin(TOTALS)).tolist(), j)
    hints: dict = {}  # labels that may also be names, such as Max
    unlabelled = set()
    for i, row in enumerate(words.iloc[foot:].to_numpy(object), foot):
        label = _words(row)
        if len(label) == 1 and (match := LABEL.fullmatch(label[0])):
            j = words.columns[list(row).index(label[0])]
            if words[j].eq(label[0]).sum() == 1:  # unlike "average" among grades
                (hints if match["name"] else labels)[i] = j
        elif len(label) < 2:
            empty = [j for j in words.columns[pd.isna(row)] if j not in numeric]
            if any(words[j].iloc[:foot].notna().all() for j in empty):
                unlabelled.add(i)  # it lacks text that every row of data has
    if len(labels | hints) > 1:
        labels |= hints

    # The second sign is the arithmetic.
    chances = _sums_and_means(numbers, words) if numbers else {}
    if any(c[0] == np.fmax.reduce(c) for c in numbers):  # perhaps a total on top
        upwards = _sums_and_means([c[::-1] for c in numbers], words[::-1])
        chances |= {0: upwards[n - 1]} if n - 1 in upwards else {}
    adds_up = set(chances)
    first = min((i for i in {*labels, *adds_up} if i >= foot), default=n)
    for i in range(first, n if numbers else 0):
        if _holds_statistics(np.transpose(numbers), i, first):
            adds_up.add(i)
        elif i not in labels:
            break

    # Two weak signs, such as the name SD beside a likely match, drop no row.
    hinted = {i for i in {*hints, *unlabelled} if chances.get(i, 0) < COINCIDENCE}
    rows = adds_up | {i for i, j in labels.items() if j not in text}
    end = min(rows, default=n)
    if adds_up & {*labels, *hinted} != {*range(end, n)}:
        _ask(table, rows, "looks like a row of totals or means: {!r}", file)
    return end


def _holds_statistics(values: NDArray, i: int, first: int) -> bool:
    """Tell whether most of row `i` are statistics of the rows above row `first`."""
    row, above = values[i], pd.DataFrame(values[:first])
    slack = np.tile(_last_digit(row) / 2, (len(STATISTICS), 1))
    slack[0, slack[0] < 0.5] *= len(above) ** 0.5  # rounded cells nearly add up
    equal = (abs(row - above.agg(STATISTICS).to_numpy()) <= slack).any(axis=0)
    is_new = (equal & ~above.eq(row).any()).any()  # data may repeat their own maximum
    return 2 * equal.sum() > np.isfinite(row).sum() and (is_new or i > first)


def _sums_and_means(columns: list[NDArray], words: pd.DataFrame) -> dict[int, float]:
    """Ask less of the arithmetic near the end if the last row has its own label."""
    found = _beyond_chance(columns, LAST_COINCIDENCE)
    is_new = (cells.isin([cells.iloc[-1]]).sum() == 1 for _, cells in words.items())
    return found if not found or any(is_new) else _beyond_chance(columns, COINCIDENCE)


def _beyond_chance(columns: list[NDArray], last_limit: float) -> dict[int, float]:
    """Find the rows that hold the sum, mean or SD of the group of rows above.

    Each comes with the chance of such a match, which is under `COINCIDENCE`, or near
    the end under `last_limit` / k³ for the k-th row from the last.
    """
    found: dict[int, float] = {}
    start, stop = 0, (n := len(columns[0]))
    while stop - start > (least := 2 if found or n == 3 else 3):  # rows above a summary
        group = [column[start:stop] for column in columns]
        # Try the first rows, the last rows, and the row of each column's largest value.
        every = range(stop - start)
        peaks = [np.argmax(column == np.fmax.reduce(column)) for column in group]
        rows = np.setdiff1d([*every[:100], *every[-FOOT:], *peaks], range(least))
        limit = np.fmax(COINCIDENCE, last_limit / (n - start - rows) ** 3)
        chance = _chances(group, rows, limit > COINCIDENCE, least, n)
        if not (chance < limit).any():
            break
        first = np.argmax(chance < limit)
        found[start + int(rows[first])] = chance[first]
        start += int(rows[first]) + 1  # the next group is at most ten times as long
        stop = min(n, start + 100 + 10 * rows[first])
    return found


def _chances(group: list, rows: NDArray, late: NDArray, least: int, n: int) -> NDArray:
    """Return the chance that each of `rows` sums up the rows above it by accident.

    `late` marks those near the end of the table, which has `n` rows.
    """
    values = np.array([column[rows] for column in group])  # shape (columns, rows)
    count, total, mean, sd = np.stack([_above(c, rows) for c in group], axis=1)
    digit, distance = _last_digit(values), abs(values - mean)

    # A cell is evidence, for or against, unless it is 0 or its column is constant.
    varies = distance + sd > digit / 2 + 1e-7 * abs(mean)
    is_evidence = varies & (values != 0) & (count >= least)
    equal = is_evidence & (abs(values - np.array([total, mean, sd])) <= digit / 2)
    is_sum, is_match = equal[0], equal.any(axis=0)
    # A last row of sums may hold a rate too, which is typical of its column.
    is_typical = distance < 2 * sd
    has_sum = (is_sum & ~is_typical).any(axis=0)
    is_rate = late & has_sum & is_evidence & is_typical & ~is_match

    # A match has the chance step / spread, where step is the distance between values
    # that the cell could take. It is long for round numbers, short for an exact mean.
    spread = np.fmin(np.fmax(sd, distance), abs(values))
    grain = _last_digit(np.array([c[:3] for c in group]), -3).min(axis=1)[:, None]
    step = np.fmax(digit, np.fmin(grain, _last_digit(values, -3)))
    is_exact_mean = late & (abs(values / mean - 1) < 1e-9)
    step = np.where(is_exact_mean, np.fmin(step, grain / count), step)

    # The chances multiply. A miss counts fourfold, and r rates only (1 + r)-fold.
    misses = (is_evidence & ~is_match & ~is_rate).sum(axis=0)
    chance = np.fmin(1, step / spread).prod(axis=0, where=is_match)
    chance *= 4.0**misses * (1 + is_rate.sum(axis=0))
    if n > 3 and (is_sum == is_evidence)[:, -1].all():
        chance[-1] = 0  # a last row of nothing but sums is never put down to chance
    return np.where(2 * misses < is_evidence.sum(axis=0), chance, 1)


def _above(column: NDArray, rows: NDArray) -> NDArray:
    """Return the count, sum, mean and SD of the numbers above each of `rows`."""
    gaps = np.flatnonzero(~np.isfinite(column))
    x, cuts = column.copy(), np.append(0, rows)
    x[gaps] = 0
    count = rows - gaps.searchsorted(rows)
    total = np.add.reduceat(x, cuts).cumsum()[:-1]
    squares = np.add.reduceat(np.square(x, out=x), cuts).cumsum()[:-1]
    variance = np.fmax(squares - total * (total / count), 0) / (count - 1)
    return np.array([count, total, total / count, np.sqrt(variance)])


def _last_digit(values: NDArray, places: int = 0) -> NDArray:
    """Return about 0.01 for 3.25, and 1 for 300, or 100 if `places` may be -2."""
    scales, x = 10.0 ** np.arange(places, 10), values[..., None]
    digits = (abs(np.rint(x * scales) / scales - x) <= 1e-15 * abs(x)) / scales
    return digits.max(axis=-1) + 1e-9 * abs(values)  # for rounding errors
