"""Let pandas parse the rows, and keep as text whatever it may have misread."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.errors import ParserError

from shrinkbook.tables import lines
from shrinkbook.tables.layout import Layout, tidy
from shrinkbook.tables.lines import EMPTY, FIRST, LATER, File
from shrinkbook.tables.numbers import MISSING

BLOCK = 2**17  # bytes to scan at a time, few enough to stay in the cache
LF, CR, QUOTE, ZERO = b'\n\r"0'
CONVERTIBLE = re.compile(r"true|false|[-+]?[\d.,]+(e.+)?", re.IGNORECASE).fullmatch


def parse(file: File, layout: Layout) -> tuple[pd.DataFrame, dict, NDArray]:
    """Return the table, the set of cells in each column of text, and `File.roles`.

    The set is None if it would be large. pandas gets the file as it is, or failing
    that with its lines written out again, or failing that with its cells.
    """
    is_one_byte, width = len(layout.sep.encode()) == 1, len(layout.samples)
    if is_one_byte and max(file.skip, default=0) <= layout.start:
        with suppress(ParserError):
            return _read(file, layout)
    data = ["\n"] * layout.start + list(file.lines())[layout.start :]
    if is_one_byte:
        with suppress(ParserError):
            return _read(file._replace(content="".join(data).encode()), layout)
    rows = lines.split(data, layout.sep)
    lines.check_rows(file, rows, max(layout.names) + 1, width)
    cells = (row.cells + [""] * (width - len(row.cells)) for row in rows)
    csv.writer(text := io.StringIO(), delimiter="\t").writerows(cells)
    file = file._replace(content=text.getvalue().encode())
    table, texts, _ = _read(file, layout._replace(sep="\t", start=0))
    roles = np.full(len(data), EMPTY)
    roles[[line for row in rows for line in row.lines]] = LATER
    roles[[row.lines[0] for row in rows]] = FIRST
    return table, texts, roles


def _scan(file: File, layout: Layout) -> tuple[NDArray, set[int], bytes | None]:
    """Return each line's role, and the `whole` columns that may hold 007 or 1.000.

    Third come the data without empty rows, if pandas would keep any. ParserError is
    raised unless the quotes are in place and the separators add up. Then a short row,
    which pandas would fill, implies a long one, which it refuses.
    """
    sep, width, whole = ord(layout.sep), len(layout.samples), layout.whole
    roles, with_zeros, edited = [np.full(layout.start, EMPTY, np.int8)], set[int](), {}
    for k, block in enumerate(_blocks(file, layout.start)):
        text = np.frombuffer(block, np.uint8)
        is_sep, is_end = text == sep, text == LF
        role = np.full(np.count_nonzero(is_end) - 1, FIRST, np.int8)
        if QUOTE in block:
            is_outside = _outside_quotes(text, sep)
            role[~is_outside[is_end][:-1]] = LATER
            is_sep, is_end = is_sep & is_outside, is_end & is_outside
        if 0 in block or (CR in block and ((text == CR)[:-1] & ~is_end[1:]).any()):
            raise ParserError("There is a NUL, or a carriage return within a row.")
        is_faint = (text.view(np.int8) <= QUOTE) | is_sep  # may be a blank or a border
        if (is_end[:-1] & is_faint[1:]).any():  # only such a row can be empty
            starts = np.flatnonzero(is_end) + 1
            is_row = _filled_rows(block, is_faint, starts, layout.sep)
            role[role == FIRST] = np.where(is_row, FIRST, EMPTY)
            if not is_row.all():
                kept = np.append(True, is_row.repeat(np.diff(starts)))
                if text[~kept].tobytes().strip(b"\r\n"):
                    edited[k] = text[kept].tobytes()
                text, is_sep, is_end = text[kept], is_sep[kept], is_end[kept]
        if np.count_nonzero(is_sep) != np.count_nonzero(role == FIRST) * (width - 1):
            raise ParserError("The separators do not add up.")
        roles.append(role)
        if whole - with_zeros:
            with_zeros |= whole & _leading_zeros(text, is_sep | is_end, width)
            if sep != ord(",") and layout.mark.encode() + b"000" in block:
                with_zeros |= whole
    blocks = (edited.get(k, b) for k, b in enumerate(_blocks(file, layout.start)))
    return np.concatenate(roles), with_zeros, b"".join(blocks) if edited else None


def _blocks(file: File, start: int) -> Iterator[bytes]:
    """Yield whole rows from line `start` on, with a line break before and after."""
    with file.open() as stream:
        if any(s.count(QUOTE) % 2 or CR in s[:-2] for s in islice(stream, start)):
            raise ParserError("pandas would count the lines above the data otherwise.")
        while chunk := stream.read(BLOCK):
            block = b"".join([b"\n", chunk, stream.readline()])
            while chunk and QUOTE in block and block.count(QUOTE) % 2:  # inside a cell
                block += (chunk := stream.read(len(block)) + stream.readline())
            yield block if block.endswith(b"\n") else block + b"\n"


def _outside_quotes(text: NDArray, sep: int) -> NDArray:
    """Tell for each byte whether it lies outside the quoted cells."""
    quotes = np.flatnonzero(text == QUOTE)
    beside = np.r_[text[quotes[::2] - 1], text[quotes[1::2] + 1]]
    if len(quotes) % 2 or not np.isin(beside, [QUOTE, CR, LF, sep]).all():
        raise ParserError("A quotation mark neither opens nor closes a cell.")
    lengths = np.diff(quotes, prepend=0, append=len(text))
    return np.repeat(np.arange(len(lengths)) % 2 == 0, lengths)


def _filled_rows(block: bytes, is_faint: NDArray, starts: NDArray, sep: str) -> NDArray:
    """Tell which rows have more than blanks, separators and empty quotes."""
    is_empty = re.compile(rf'(?!""\r?\n)([\s{re.escape(sep)}]|"\s*"(?!"))*+').fullmatch
    is_row = np.logical_or.reduceat(~is_faint, starts[:-1])
    for i in np.flatnonzero(~is_row & (np.diff(starts) > 1)):
        is_row[i] = not is_empty(block[starts[i] : starts[i + 1]].decode())
    return is_row


def _leading_zeros(text: NDArray, is_border: NDArray, width: int) -> set[int]:
    """Return the columns in which a word begins with 0 and another digit."""
    opens = (is_border | (text <= QUOTE))[:-2]  # or a blank, or a quotation mark
    digits = text - ZERO
    zeros = np.flatnonzero(opens & (digits[1:-1] == 0) & (digits[2:] < 10))
    borders = np.flatnonzero(is_border[1:]) if len(zeros) else zeros
    return {*np.unique(borders.searchsorted(zeros) % width).tolist()}


def _read(file: File, layout: Layout) -> tuple[pd.DataFrame, dict, NDArray]:
    """Return numbers where pandas cannot have got them wrong, and text elsewhere."""
    roles, with_zeros, data = _scan(file, layout)
    if data is not None:
        file, layout = file._replace(content=data), layout._replace(start=0)
    samples, plain = dict(enumerate(layout.samples)), layout.plain - with_zeros

    def read(**options: object) -> pd.DataFrame:
        source = file.content if isinstance(file.content, Path) else file.open()
        options |= {"names": [*samples], "skiprows": layout.start, "index_col": False}
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(source, sep=layout.sep, keep_default_na=False, **options)

    def is_right(j: int, kind: str) -> bool:
        if j not in plain:
            may_have_lost = is_wide and table[j].hasnans  # a word such as NA
            return pd.api.types.infer_dtype(table[j]) == "string" and not may_have_lost
        if kind not in "if" or j not in layout.whole:
            return kind in "if"
        # Further down there may be a doubtful 1.250, or a long id.
        is_clear = layout.is_mark_sure or not (table[j] % 1).any()
        return is_clear and not table[j].max() >= 1e15

    # Many columns are slow unless they share one set of gaps, and a copy joins them.
    is_wide, others = len(samples) > 100, samples.keys() - plain
    gaps: Any = MISSING.union(file.missing)
    if others and not is_wide:
        gaps = {j: gaps if j in plain else [""] for j in samples}
    # Asking for text is slow, so ask only where pandas might convert it: 007, or TRUE.
    as_text = {j: str for j in others if all(map(CONVERTIBLE, samples[j]))}
    table = read(decimal=layout.mark, na_values=gaps, dtype=as_text or None)
    table = table.copy() if is_wide else table
    if len(table) != np.count_nonzero(roles == FIRST):
        raise ParserError("pandas has found other rows than the scan did.")
    if again := [j for j, t in enumerate(table.dtypes) if not is_right(j, t.kind)]:
        table[again] = read(usecols=again, dtype=str, na_values=[""])
    texts = {j: _tidy_column(table, j, samples[j]) for j in others.union(again)}
    return table, texts, roles


def _tidy_column(table: pd.DataFrame, j: int, sample: list[str]) -> set[str] | None:
    """Tidy a column of text in place. Return the set of its cells, if they are few."""
    are_ids = len({*sample}) == len(sample)
    cells = table[j] if are_ids else pd.Series(table[j].unique())
    if (are_many := len(cells) > 200) and hasattr(cells.str, "isascii"):  # pandas 3
        cells = cells[~cells.str.isascii() | (cells.str.strip() != cells)]
    elif are_many:
        cells = cells[cells.str.contains("[^!-~]", na=False)]
    tidied = {c: tidy(c) for c in cells.unique().tolist() if isinstance(c, str)}
    if changed := {cell: new for cell, new in tidied.items() if new != cell}:
        column = table[j].mask(table[j].isin(changed), table[j].map(changed))
        table[j] = column.mask(column == "")
    return None if are_many else {*tidied.values()}
