"""Rule 3: a column holds numbers if its own cells are numbers, all written one way.

People write them as 1,234.5 and 1.234,5, (12), $12 and 12 kg, with n/a for a gap.
"""

import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from itertools import islice

import pandas as pd

MISSING = frozenset(
    spelling
    for word in (
        *("", "?", "NA", "N/A", "n.a.", "NaN", "<NA>", "null", "none", "missing"),
        *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
    )
    for spelling in (word, word.lower(), word.upper(), word.capitalize())
)

# These may stand for a gap or for zero, so only the user can say.
DASH = re.compile(r"[-–—−_.…:*/]+").fullmatch

# A list, not any word: 1st, 4WD and 1 Jan are text.
UNITS = (
    r"[kcmµμn]?(?:[gm][²³]?|[lL]|s|Hz|Wh?|V|Pa|J|cal|mol)|[kMGT]B|lbs?|oz|ft|sqft|sqm"
    r"|ha|h|mi|mph|rpm|bpm|hp|ppm|mmHg|min|sec|(?:hr|yr|hour|day|week|month|year)s?|kr"
    r"|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR"
)

# Anything shaped like a number, whichever mark is the decimal one.
NUMBER = re.compile(
    rf"""(?P<open>\()?
    (?P<sign>[-+−–])? (?:(?P<currency>[$€£¥₹])\s?)? (?(sign)|(?P<late_sign>[-−–])?)
    (?P<digits> (?:\d+(?:[.,'’\s]\d+)*[.,]? | [.,]\d+) (?:[eE][-+]?\d+)?
              | (?i:inf(?:inity)?) )
    (?P<last_sign>(?<=[.,]\d\d)-)?  # 610.25-, but 50- is an age group
    (?P<unit> \s?(?:[$€£¥₹%]|°[CF]?) | \s(?:{UNITS}) | [km]?g | [kcm]m | lbs? )?
    (?(open)\))""",
    re.VERBOSE,
)

# The digits of a valid number, for each decimal mark. Groups are of three digits,
# or of two before the last, as in India.
_GROUPED = r"[1-9]\d{{0,2}}(?:(?:{0}\d{{3}})*|(?:{0}\d\d)*){0}\d{{3}}"
DIGITS = {
    mark: re.compile(
        rf"(?:\d*|{_GROUPED.format(group)})(?:[{mark}]\d*)?(?:e[-+]?\d+)?|inf(inity)?",
        re.IGNORECASE,
    )
    for mark, group in {".": r"[,'’\s]", ",": r"[.'’\s]"}.items()
}
CODE = re.compile(r"0\d+|\d{16,}|0\d\.\d{4}")  # 007, a long id, or month and year


def is_number(cell: str) -> bool:
    """Tell whether `cell` is a number under either decimal mark."""
    return cell.replace(".", "", 1).isdecimal() or bool(decimal_marks(cell))


def decimal_marks(cell: str) -> str:
    """Return the decimal marks under which `cell` is a number: "", ".", "," or ".,"."""
    if not (match := NUMBER.fullmatch(cell)):
        return ""
    return "".join(mark for mark in ".," if DIGITS[mark].fullmatch(match["digits"]))


def read_numbers(cells: Iterable[str], decimal: str) -> dict[str, float]:
    """Map those `cells` that are numbers to their values.

    Numbers in different units are not comparable, so only the commonest unit counts.
    """
    values, units = {}, {}
    for cell in cells:
        match = NUMBER.fullmatch(cell)
        if not match or not DIGITS[decimal].fullmatch(match["digits"]):
            continue
        digits = re.sub(rf"(?![{decimal}])[.,'’\s]", "", match["digits"])
        signs = match.group("open", "sign", "late_sign", "last_sign")
        negative = any(sign not in (None, "+") for sign in signs)
        units[cell] = (match["currency"] or "") + (match["unit"] or "").strip()
        value = float(digits.replace(",", ".")) * (-1 if negative else 1)
        if units[cell] == "%":  # in decimal arithmetic, so that 0.7% is just 0.007
            value = float(Decimal(repr(value)) / 100)
        values[cell] = value
    counts = Counter(units.values())
    usual = max(counts, key=lambda unit: (counts[unit], not unit), default="")
    return {cell: value for cell, value in values.items() if units[cell] == usual}


def shown_mark(cells: Iterable[str], votes: int = 3) -> str | None:
    """Return the decimal mark of the first few `cells` that can be read in one way."""
    marks = (decimal_marks(cell) for cell in cells if "." in cell or "," in cell)
    first = [*islice((mark for mark in marks if len(mark) == 1), votes)]
    return max(first, key=first.count, default=None)


def usual_mark(columns: list[list[str]], sep: str) -> str | None:
    """Return the decimal mark that goes with the separator, if the numbers bear it out.

    A spreadsheet writes ";" where the decimal mark is ",". A column that shows no mark
    takes this one. If the other columns disagree with it, the user is asked instead.
    """
    usual = "," if sep == ";" else "."
    # Between tabs, 1.2 may be a version or a date in any country, but 0.5 is not.
    starts = {cell.lstrip("-")[:2] for cells in columns for cell in cells}
    agree = {*map(shown_mark, columns)} - {None} == {usual}
    return usual if agree and (sep in ",;" or "0." in starts) else None


def as_numbers(
    column: pd.Series,
    cells: set[str] | None,
    decimal: str | None,
    usual: str | None,
    sep: str,
) -> pd.Series | None:
    """Return a column of text as numbers, or None if it is meant as text.

    A few cells that are no such numbers become NaN, for the caller to ask about.
    The decimal mark is `decimal`, or the one that the column shows, or `usual`.
    `cells` is the set of its cells, if that is known.
    """
    sample = column.array[:: 1 + len(column) // 200].dropna().tolist()
    sample = [cell for cell in sample if cell not in MISSING and not DASH(cell)]
    if len({*sample}) > 5 and 4 * sum(map(is_number, sample)) < len(sample):
        return None  # varied words, which are not worth counting
    if sample and cells and not any(map(is_number, cells)):
        return None
    counts = {c: n for c, n in column.value_counts().items() if c not in MISSING}
    words = {cell: n for cell, n in counts.items() if not is_number(cell)}
    # Dashes may mark gaps however often they come. So may one word among numbers,
    # unless these are a few single digits, as in the grades K, 1, 2 and 3.
    strays = [n for cell, n in words.items() if not DASH(cell)]
    numbers = counts.keys() - words
    is_word = len(strays) == 1 and not re.search(r"\d", "".join(words))
    if is_word and len(numbers) > 1 and sum(map(len, numbers)) > 3:
        strays = []
    are_labels = len(strays) > 5 or (len(counts) < 16 and sum(strays) > 2)
    allowed = sum(counts.values()) * (0.1 if are_labels else 0.499)
    if sum(strays) > allowed or (words and not numbers):
        return None  # text, codes of which some are all digits, or 0, 1, 2 and 3+
    if any(map(CODE.fullmatch, counts)) or {cell[0] for cell in counts} == {"("}:
        return None  # 007, or (1), (2), (3)
    mark = decimal or shown_mark(counts) or usual
    if mark == sep != decimal and 2 * "".join(counts).count(",") <= len(counts):
        mark = "."  # in CSV, a rare "4,6" may well be a list
    doubtful = re.compile("," if sep == "," else "[.,]")  # in CSV, 1.234 is as it seems
    if not mark and (found := [*filter(doubtful.search, counts.keys() - words)]):
        raise ValueError(
            f"In {min(found)!r} the mark could set off decimals or thousands, and no "
            f"other number in column {column.name!r} settles it. Name the decimal "
            "mark with decimal='.' or decimal=','."
        )
    return column.map(read_numbers(counts, mark or ".")).astype(float)
