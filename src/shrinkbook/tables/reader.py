"""`read_table`: find the layout, parse the rows, and settle what they hold."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from shrinkbook.tables import sources
from shrinkbook.tables.header import Header
from shrinkbook.tables.layout import Layout, Name, find_layout, tidy, unnamed
from shrinkbook.tables.lines import File
from shrinkbook.tables.numbers import MISSING, as_numbers, is_number, usual_mark
from shrinkbook.tables.parsing import parse
from shrinkbook.tables.summaries import summaries_start, without_notes


def read_table(
    path: str | os.PathLike[str],
    *,
    sep: str | None = None,
    decimal: str | None = None,
    header: Header = "infer",
    skip: Iterable[int] = (),
    all_rows: bool = False,
    missing: Iterable[str | float] | str | float = (),
    text: Iterable[str | int] | str | int | Callable[[Any], bool] = (),
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV or xlsx file as people save it. Chapter 13 starts here.

    It follows four rules. Where they leave a doubt it stops, and names the option
    that settles it.

    1. The separator is the one that gives every line the same number of cells.
    2. The first full line names the columns, unless it looks like the data below.
       Titles and # comments above it, and empty rows, are passed over.
    3. A column holds numbers if its own cells are numbers, all written one way.
    4. Last rows are left out if two signs agree: the label and the arithmetic of a
       total or a mean, or the wording of a note and an empty line above it.

    Parameters
    ----------
    path : str or path
        A text file, which may be compressed (.gz, .bz2, .xz), or an .xlsx workbook
        whose sheet spans at most 50 million cells.
    sep : str, optional
        What stands between cells; " " means any run of blanks. By default, a tab,
        ";", "|", "::", "," or blanks.
    decimal : {".", ","}, optional
        The decimal mark. The other may set off thousands.
    header : "infer", True, None or int
        True if the table's first row names the columns, and None or False if it is
        data. A number is the line that holds the names, counted from 0.
    skip : lines from 0
        Lines to leave out, such as a row of units. In a workbook, a line is a row.
    all_rows : bool
        True if every row is data, even one that looks like a total or a note.
    missing : cells
        Further marks for a gap, such as "-" or -999, in all columns but `text`.
    text : names, positions from 0, or a function of the name
        Columns to keep as written, such as ids: ``7``, ``007`` and ``NA`` all differ.
    encoding : str
        The encoding of a text file. UTF-8 may have a byte-order mark.
    sheet : str, optional
        The name of the sheet, if several hold a table.

    Returns
    -------
    DataFrame of shape (rows, columns)
        Without a header the columns are 0, 1, 2 and so on. Columns of numbers are
        int64 or float64, with NaN for an empty cell, ``NA``, ``?``, ``#DIV/0!`` and
        the like. A unit that all cells share is dropped: ``$1,200`` is 1200. As in
        a spreadsheet, ``12%`` is 0.12. Everything else is text, in which only an empty
        cell is missing. That includes dates, and a column with ids such as ``007``,
        or ``1.10`` stored as text in a workbook. A merged cell fills all its rows.

    Raises
    ------
    ValueError
        If the file could be read in two ways, or has uneven rows, a word or dash among
        numbers or a formula with no stored value.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> content = "Flats\\n\\nid;area\\n;m²\\n007;82,5\\n012;1.204,0\\nTotal;1.286,5\\n"
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "flats.csv")
    ...     _ = path.write_text(content, encoding="utf-8")
    ...     table = sb.read_table(path, skip=[3])
    >>> table.to_dict("list")
    {'id': ['007', '012'], 'area': [82.5, 1204.0]}
    """
    path = Path(path).expanduser()
    text = text if callable(text) else as_list(text)
    gaps = tuple(tidy(str(mark)) for mark in as_list(missing))
    skipped = frozenset(skip if isinstance(skip, Iterable) else [-1])
    if not all(isinstance(i, int | np.integer) and i >= 0 for i in skipped):
        raise ValueError(f"skip must list lines from 0, such as [1], not {skip!r}.")
    if sep is not None and not re.fullmatch(r'[^"\r\n\\]+', sep):
        raise ValueError(f"sep must be plain text, such as ';' or ' ', not {sep!r}.")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    if header not in ("infer", None) and not (isinstance(header, int) and header >= 0):
        raise ValueError(f"header must be True, None or a line from 0, not {header!r}.")
    try:
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            content = sources.worksheet(path, sheet, decimal)
            file, sep = File(content, skipped, gaps, is_sheet=True), ","
        else:
            file = File(sources.text_file(path, encoding), skipped, gaps)
        layout = find_layout(file, sep, decimal, header, text)
        return _read_rows(file, layout, decimal, all_rows)
    except UnicodeError as error:
        raise ValueError(
            f"{path.name}: The file is not {encoding} text. Save it as 'CSV UTF-8', or "
            "name its encoding. Excel uses encoding='cp1252' in Western Europe and the "
            "Americas, 'cp1250' in Central Europe, 'cp1251' for Cyrillic, 'gbk' or "
            "'big5' for Chinese, 'cp932' for Japanese and 'cp949' for Korean, and "
            "encoding='utf-16' for 'Unicode Text'."
        ) from error
    except ValueError as error:
        message = re.sub(r"\\ue00[0-2]", "", str(error))  # a workbook's marks, quoted
        raise ValueError(f"{path.name}: {message}") from None


def as_list(option: Any) -> list:
    """Return as a list an option that takes one value or several."""
    return [option] if isinstance(option, str) or not np.iterable(option) else [*option]


def _read_rows(
    file: File, layout: Layout, decimal: str | None, all_rows: bool
) -> pd.DataFrame:
    """Apply rules 3 and 4: convert the numbers, and leave out notes and totals."""
    table, texts, roles = parse(file, layout)
    table, texts = _named(table, texts, layout.names)
    file = file._replace(roles=roles)
    length, text = len(table), layout.text
    free = [name for name in texts if name not in text]  # these may become numbers
    marks = decimal, (usual_mark(layout.samples, layout.sep) if free else None)

    def convert() -> dict[Name, pd.Series]:
        found = {c: as_numbers(table[c], texts[c], *marks, layout.sep) for c in free}
        return {name: column for name, column in found.items() if column is not None}

    for name in free:
        if file.is_sheet:
            is_formula = table[name].str.startswith(sources.IS_FORMULA, na=False)
            _refuse_cells(table[name], is_formula, file, text)
        if file.missing:
            table[name] = table[name].mask(table[name].isin(file.missing))
    if not all_rows:
        table = without_notes(table, file)
    converted = convert()
    if not all_rows:
        end = summaries_start(table, texts, converted, text, file)
        if end < len(table):
            table = table.iloc[:end]
            converted = convert()
    for name, column in converted.items():
        is_gap = table[name].isna() | table[name].isin(MISSING)
        _refuse_cells(table[name], column.isna() & ~is_gap, file, text)

    if len(table) < length:  # a gap or a mean may have made floats of whole numbers
        converted |= table.select_dtypes("float").items()
        table = table.copy()
    for name, column in converted.items():
        is_whole = (column == column.round()).all() and column.abs().max() < 2**53
        table[name] = column.to_numpy(np.int64 if is_whole else float)
    if file.is_sheet:
        for name in texts.keys() - converted:
            table[name] = table[name].str.translate(sources.UNMARK)
    return table


def _named(table: pd.DataFrame, texts: dict, known: dict) -> tuple[pd.DataFrame, dict]:
    """Replace positions by names, and drop the columns with neither name nor value."""
    kept = [j for j in table if j in known or table[j].notna().any()]
    table = table if len(kept) == table.shape[1] else table[kept]
    names = [known.get(j) or unnamed(j, known.values()) for j in kept]
    table.columns = range(len(kept)) if 0 in known.values() else names
    return table, {table.columns[k]: texts[j] for k, j in enumerate(kept) if j in texts}


def _refuse_cells(column: pd.Series, is_odd: pd.Series, file: File, text: list) -> None:
    """Name the first odd cell in a column of numbers, if any, and the ways past it."""
    if not is_odd.any():
        return
    cell = column.iloc[row := is_odd.argmax()]
    fault = {
        sources.IS_FORMULA: "is a formula with no stored value, until Excel saves it",
        sources.IS_TEXT: "is stored as text, and needs decimal= to become a number",
    }.get(cell[0], "is not a number, unlike others in the column")
    if is_number(cell):
        fault = "has another unit or decimal mark than the rest (see decimal=)"
    words = [c for c in column[is_odd].unique()[:10] if c.isprintable()]
    gaps = [*file.missing, *(word for word in words if not is_number(word))]
    as_gap = f"missing={gaps} if it marks a gap, " if cell in gaps else ""
    raise ValueError(
        f"In data row {row + 1} of column {column.name!r}, {cell[:40]!r} {fault}. Pass "
        f"text={[*text, column.name]} to keep the column as text, {as_gap}or "
        f"{file.without_rows(column.index[is_odd])} if the row holds units or a note."
    )
