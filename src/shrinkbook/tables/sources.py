"""Open a file, whatever its kind, as delimited text in UTF-8."""

import codecs
import csv
import datetime
import importlib
import io
import re
import warnings
from contextlib import closing
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from shrinkbook.extras import require
from shrinkbook.tables.numbers import is_number

UNSUPPORTED = (".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".json", ".zip")
UNPACKERS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}  # a Python may lack one
MAX_SHEET_CELLS = 50_000_000
# Control bytes, which no text has unless a byte-order mark says that it is UTF-16.
BINARY = re.compile(rb"%PDF|(?!\xff\xfe|\xfe\xff).*?[\x02-\x06\x0e-\x19]", re.DOTALL)
# Private characters that carry through CSV what only a workbook knows of a cell.
IS_TEXT, IS_FORMULA, LINE_BREAK = "\ue000\ue001\ue002"
UNMARK = str.maketrans(LINE_BREAK, "\n", IS_TEXT + IS_FORMULA)
WOULD_CHANGE = re.compile(r"\d+[.,]\d+0|\d+[eE]\d+|\+\d+")  # as numbers: 1.10, 1e5, +41

Cells = dict[tuple[int, int], Any]  # by row and column, both from 0


def text_file(path: Path, encoding: str) -> Path | bytes:
    """Return a text file's content, or its path if it can be read as it is."""
    suffix = path.suffix.lower()
    if suffix in UNSUPPORTED:
        raise ValueError(f"{suffix} files are not read. Save the table as CSV or xlsx.")
    try:
        codec = codecs.lookup(encoding).name
    except LookupError:
        raise ValueError(f"encoding={encoding!r} is not a known encoding.") from None
    is_ready = codec == "utf-8" and suffix not in UNPACKERS
    with path.open("rb") as file:
        content = file.read(1024 if is_ready else -1)
    if suffix in UNPACKERS:
        unpacker = importlib.import_module(UNPACKERS[suffix])
        try:
            content = unpacker.decompress(content)
        except Exception as error:  # each unpacker has errors of its own
            raise ValueError(f"It cannot be unpacked ({error}).") from error
    if BINARY.match(content[:1024]) and not codec.startswith(("utf-16", "utf-32")):
        raise ValueError(
            "This is not a table: it holds binary data, as a picture or a PDF does. "
            "Give a CSV, TSV or xlsx file."
        )
    return path if is_ready else content.decode(encoding).encode()


def worksheet(path: Path, name: str | None, decimal: str | None) -> bytes:
    """Return one sheet of a workbook as CSV, with a line for each of its rows."""
    openpyxl = require("openpyxl", "data")
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and charts
        try:
            with closing(openpyxl.load_workbook(file, True, data_only=True)) as book:
                sheet = _choose_sheet(book.worksheets, name)
                cells = _stored_values(sheet)
            with ZipFile(file) as zipped:
                parts = (zipped.read(n) for n in zipped.namelist() if "sheet" in n)
                if any(re.search(rb"<(\w+:)?(f|mergeCell)[ >]", p) for p in parts):
                    _fill_in(cells, openpyxl.load_workbook(file)[sheet.title])
        except (BadZipFile, LookupError, SyntaxError, OSError) as error:
            raise ValueError(
                "This is not an xlsx workbook, or it is damaged or locked with a "
                "password. Save it again as xlsx or CSV."
            ) from error
    if decimal is None:  # text such as 1.10 makes all the text in its column stay text
        texts = [p for p, v in cells.items() if isinstance(v, str) and is_number(v)]
        codes = {j for i, j in texts if WOULD_CHANGE.fullmatch(cells[i, j].strip())}
        cells |= {(i, j): IS_TEXT + cells[i, j] for i, j in texts if j in codes}
    height, width = (1 + max((p[k] for p in cells), default=0) for k in (0, 1))
    text = io.StringIO()
    csv.writer(text).writerows(
        [_as_text(cells.get((i, j), ""), decimal or ".") for j in range(width)]
        for i in range(height)
    )
    return text.getvalue().encode()


def _choose_sheet(sheets: list[Any], name: str | None) -> Any:
    """Return the sheet called `name`, or else the only one that holds a table."""
    chosen = []
    for sheet in sheets:
        sheet.reset_dimensions()  # the size that a file declares is often wrong
        rows = sheet.iter_rows(max_row=100, values_only=True)
        is_table = sum(len(row) - row.count(None) > 1 for row in rows) > 1
        if sheet.title == name or (name is None and (is_table or len(sheets) == 1)):
            chosen.append(sheet)
    if len(chosen) != 1:
        titles = ", ".join(repr(sheet.title) for sheet in sheets)
        raise ValueError(f"The workbook's sheets are {titles}. Choose one with sheet=.")
    return chosen[0]


def _stored_values(sheet: Any) -> Cells:
    cells: Cells = {}
    width = 1
    for i, row in enumerate(sheet.iter_rows()):
        for j, cell in enumerate(row):
            value = cell.value
            if type(value) is int and re.fullmatch("00+", cell.number_format):
                value = str(value).zfill(len(cell.number_format))  # 7, shown as 007
            if value is not None or cell.data_type == "str":  # a formula that gives ""
                cells[i, j], width = "" if value is None else value, max(width, j + 1)
        if (i + 1) * width > MAX_SHEET_CELLS:
            raise ValueError(
                f"The sheet spans more than {MAX_SHEET_CELLS:,} cells. Clear any stray "
                "cells far from the table, or save it as CSV."
            )
    return cells


def _fill_in(cells: Cells, as_typed: Any) -> None:
    """Add what a quick load misses: formulas with no stored value, and merged cells."""
    for i, row in enumerate(as_typed.iter_rows()):
        for j, cell in enumerate(row):
            if cell.data_type == "f" and (i, j) not in cells:
                cells[i, j] = f"{IS_FORMULA}{getattr(cell.value, 'text', cell.value)}"
    height = 1 + max((i for i, _ in cells), default=0)
    for merged in as_typed.merged_cells.ranges:
        top, left = merged.min_row - 1, merged.min_col - 1
        value = cells.get((top, left), "")
        right = left + 1 if isinstance(value, str) else merged.max_col  # one heading
        for i in range(top, min(merged.max_row, height)):
            cells |= {(i, j): value for j in range(left, right)}


def _as_text(value: Any, decimal: str) -> str:
    if isinstance(value, float):
        return repr(value).replace(".", decimal)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return LINE_BREAK.join(str(value).strip().splitlines())
