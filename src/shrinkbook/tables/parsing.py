"""Let pandas parse the rows, and keep as text whatever it may have misread."""

import csv
import io
import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from shrinkbook.tables import lines
from shrinkbook.tables.layout import Layout, tidy, unnamed
from shrinkbook.tables.lines import File
from shrinkbook.tables.numbers import MISSING

BLOCK = 2**17  # bytes to scan at a time, few enough to stay in the cache
CONVERTIBLE = re.compile(r"true|false|[-+\d.,e]+", re.IGNORECASE).fullmatch


def parse(file: File, layout: Layout) -> tuple[pd.DataFrame, dict]:
    """Return the rows of data, indexed by the lines that they fill.

    Also map each column of text to the set of its cells, or to None if they are ids.
    """
    table, texts = _read_directly(file, layout) or _read_line_by_line(file, layout)
    kept = [j for j in table if j in layout.names or table[j].notna().any()]
    table = table if len(kept) == table.shape[1] else table[kept]
    names = [layout.names.get(j) or unnamed(j, layout.names.values()) for j in kept]
    table.columns = range(len(kept)) if 0 in layout.names.values() else names
    return table, {table.columns[k]: texts[j] for k, j in enumerate(kept) if j in texts}


def _read_directly(file: File, layout: Layout) -> tuple[pd.DataFrame, dict] | None:
    """Hand the file to pandas as it is, if each line turns out to be one full row."""
    if len(layout.sep.encode()) > 1 or max(file.skip, default=-1) >= layout.start:
        return None
    count, with_zeros = _scan(file, layout)
    if not count:
        return None
    try:
        table, texts = _read(file, layout, with_zeros)
    except pd.errors.ParserError:  # a line is too long
        return None
    gaps = table[min(layout.names)].isna()
    if len(table) != count or (gaps.any() and table[gaps].isna().all(axis=1).any()):
        return None  # a line is empty, or has only separators
    breaks = np.arange(layout.start, layout.start + count + 1)
    table.index = pd.IntervalIndex.from_breaks(breaks, "left")
    return table, texts


def _read_line_by_line(file: File, layout: Layout) -> tuple[pd.DataFrame, dict]:
    """Split and check every line, and write the rows out again for pandas."""
    rows = lines.split(list(file.lines()), layout.sep)
    rows = [row for row in rows if row.lines[0] >= layout.start]
    lines.check_rows(file, rows, max(layout.names) + 1, len(layout.samples))
    csv.writer(text := io.StringIO(), delimiter="\t").writerows(r.cells for r in rows)
    file = File(text.getvalue().encode(), missing=file.missing)
    layout = layout._replace(sep="\t", start=0)
    table, texts = _read(file, layout, _scan(file, layout)[1])
    spans = [r.lines.start for r in rows], [r.lines.stop for r in rows]
    table.index = pd.IntervalIndex.from_arrays(*spans, "left")
    return table, texts


def _scan(file: File, layout: Layout) -> tuple[int, set[int]]:
    """Count the rows, and find the `whole` columns that may hold 007 or 1.000.

    The count is 0 unless the quotes are in place and the separators add up. Then a
    short line, which pandas would fill, implies a long one, which it refuses.
    """
    sep, width, whole = ord(layout.sep), len(layout.samples), layout.whole
    rows, with_zeros = 0, set[int]()
    with file.open() as stream:
        for _ in range(layout.start):
            stream.readline()
        while chunk := stream.read(BLOCK):
            block = b"".join([b"\n", chunk, stream.readline()])
            if len(chunk) < BLOCK or not block.endswith(b"\n"):  # the last block
                block = b"\n%b\n" % block[1:].rstrip(b"\r\n")
            text = np.frombuffer(block, np.uint8)
            is_sep, is_end = text == sep, text == ord("\n")
            if b'"' in block:
                quotes = np.flatnonzero(text == ord('"'))
                beside = np.r_[text[quotes[::2] - 1], text[quotes[1::2] + 1]]
                if len(quotes) % 2 or not np.isin(beside, [*b'"\r\n', sep]).all():
                    return 0, whole
                lengths = np.diff(quotes, prepend=0, append=len(text))
                is_sep &= np.repeat(np.arange(len(lengths)) % 2 == 0, lengths)
            count = int(np.count_nonzero(is_end)) - 1
            if np.count_nonzero(is_sep) != count * (width - 1) or b"\0" in block:
                return 0, whole
            rows += count
            if whole - with_zeros:
                with_zeros |= whole & _leading_zeros(text, is_sep | is_end, width)
                if sep != ord(",") and layout.mark.encode() + b"000" in block:
                    with_zeros |= whole
    return rows, with_zeros


def _leading_zeros(text: NDArray, is_border: NDArray, width: int) -> set[int]:
    """Return the columns in which a word begins with 0 and another digit."""
    opens = (is_border | (text <= ord('"')))[:-2]  # or a blank, or a quotation mark
    digits = text - ord("0")
    zeros = np.flatnonzero(opens & (digits[1:-1] == 0) & (digits[2:] < 10))
    borders = np.flatnonzero(is_border[1:]) if len(zeros) else zeros
    return {*np.unique(borders.searchsorted(zeros) % width).tolist()}


def _read(file: File, layout: Layout, with_zeros: set) -> tuple[pd.DataFrame, dict]:
    """Return numbers where pandas cannot have got them wrong, and text elsewhere."""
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
    if again := [j for j, t in enumerate(table.dtypes) if not is_right(j, t.kind)]:
        table[again] = read(usecols=again, dtype=str, na_values=[""])
    return table, {j: _tidy_column(table, j, samples[j]) for j in others.union(again)}


def _tidy_column(table: pd.DataFrame, j: int, sample: list[str]) -> set[str] | None:
    """Tidy a column of text in place. Return the set of its cells, unless ids."""
    column, are_ids = table[j], len({*sample}) == len(sample)
    if are_ids and hasattr(column.str, "isascii"):  # since pandas 3
        column = column[~column.str.isascii() | (column.str.strip() != column)]
    elif are_ids:
        column = column[column.str.contains("[^!-~]", na=False)]
    tidied = {c: tidy(c) for c in column.unique().tolist() if isinstance(c, str)}
    if changed := {cell: new for cell, new in tidied.items() if new != cell}:
        column = table[j].mask(table[j].isin(changed), table[j].map(changed))
        table[j] = column.mask(column == "")
    return None if are_ids else {*tidied.values()}
