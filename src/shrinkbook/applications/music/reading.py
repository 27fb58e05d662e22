"""Read a log of plays from a file, and work out which column is which."""

import os
import re
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from shrinkbook.applications.music.plays import Plays
from shrinkbook.tables.reader import as_list, read_table

# What a column's name says that it holds. The first match decides: "user_plays" is
# a count, and "played_at" a time.
ROLES = {
    "time": r"\b(time|timestamp|date|datetime|day|year|ts|at)\b",
    "count": r"\b(n|(play|listen)?counts?|plays|listens|streams|weight|ratings?)\b",
    "user": r"\b(user|listener|customer|member|u(?=id))(s|id|name)?\b",
    "item": r"\b(item|song|track|title|artist|album|movie|film)(s|id|name)?\b",
}
MOST_PLAYS = 1e7  # a "count" this large in every row is a time, or an id


def read_plays(
    path: str | os.PathLike[str],
    *,
    columns: Sequence[str | int] | None = None,
    **options: Any,
) -> Plays:
    """Read a log whose rows hold a user, an item and perhaps a count (chapter 10).

    Million Song triplets and Last.fm's ``user_artists.dat`` are read as they come.
    Ids are text, as written: ``007`` and ``NA`` stay. Only a column that was saved
    as floats throughout (``7.0``, ``12.0``) loses its ``.0``. Repeated pairs add up.

    Parameters
    ----------
    path : str or path
        Any file that `read_table` reads.
    columns : names or positions from 0, optional
        The columns of the user, the item and the count; leave the last out if each row
        is one play. By default they are found by name (such as user_id, song, plays),
        or in a file with no header taken in that order.
    **options
        Any option of `read_table`, such as `sep`, `skip` or `encoding`.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "log.csv")
    ...     _ = path.write_bytes(b"song,user,plays\\nNA,007,2\\nNA,007,3\\nx,7,1\\n")
    ...     plays = sb.read_plays(path)
    >>> plays.history("007").to_dict()
    {'NA': 5.0}
    """
    if columns is not None and (isinstance(columns, str) or len(columns) not in (2, 3)):
        raise ValueError(
            "columns must list the user's column, the item's and, if there is one, "
            f"the count's, not {columns!r}."
        )
    text = as_list(options.pop("text", ()))
    first = [0, 1] if columns is None else columns[:2]
    table = read_table(path, text=[*first, *text], **options)
    chosen = _guess(table, path) if columns is None else _find(table, columns)
    if columns is None and set(chosen[:2]) != {0, 1}:  # the ids are elsewhere
        table = read_table(path, text=[*chosen[:2], *text], **options)
    users, items, *counts = (table.iloc[:, j] for j in chosen)
    try:
        if counts and (is_missing := counts[0].isna()).any():
            raise ValueError(
                f"Data row {is_missing.argmax() + 1} has no count. Fill it in, leave "
                "its line out with skip=, or name two columns= to count each row as "
                "one play."
            )
        return Plays.from_triplets(_as_ids(users), _as_ids(items), *counts)
    except ValueError as error:
        raise ValueError(f"{Path(path).name}: {error}") from None


def _role(name: Hashable) -> str | None:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", str(name)).lower()
    return next((role for role in ROLES if re.search(ROLES[role], spaced)), None)


def _guess(table: pd.DataFrame, path: str | os.PathLike[str]) -> list[int]:
    """The positions of the user, the item and any count, if they are beyond doubt."""
    names = list(table.columns)
    roles = [_role(name) for name in names]
    if names in ([0, 1], [0, 1, 2]):
        if len(names) == 2 or not _holds_times(table[2]):
            return names
    elif roles.count("user") == roles.count("item") == 1 >= roles.count("count"):
        ids = [roles.index("user"), roles.index("item")]
        if "count" in roles:
            return [*ids, roles.index("count")]
        others = [j for j in range(len(names)) if j not in ids]
        if all(roles[j] == "time" and _holds_times(table.iloc[:, j]) for j in others):
            return ids  # any other column might be the count
    shown = ", ".join(map(repr, names[:10]))
    raise ValueError(
        f"{Path(path).name}: It is not clear which of the columns {shown} hold the "
        "user, the item and the count. Name them in that order with columns=[...], and "
        "leave out the count if each row is one play."
    )


def _holds_times(column: pd.Series) -> bool:
    """Tell dates, as text, 20240131, seconds since 1970 or years, from counts."""
    if column.dtype.kind not in "if":
        return True
    return bool(column.min() >= MOST_PLAYS or column.between(1900, 2100).all())


def _find(table: pd.DataFrame, columns: Sequence[str | int]) -> list[int]:
    names = list(table.columns)
    for column in columns:
        if column not in names and column not in range(len(names)):
            raise ValueError(f"columns asks for {column!r}, but the file has {names}.")
    chosen = [names.index(c) if isinstance(c, str) else c for c in columns]
    if len(set(chosen)) < len(chosen):
        raise ValueError(f"columns={columns!r} names one column twice.")
    return chosen


def _as_ids(column: pd.Series) -> pd.Series:
    """Turn ids saved as 7.0 back into 7, and refuse those rounded to 1.23457E+11."""
    first = column.head(1000).dropna().astype(str)
    rounded = first[first.str.fullmatch(r"\d[.,]\d+E\+\d\d")]
    if len(rounded):
        raise ValueError(
            f"The id {rounded.iloc[0]!r} looks rounded by a spreadsheet, which merges "
            "ids. Export that column as text."
        )
    whole = r"\d{1,15}\.0"
    if len(first) and all(c.str.fullmatch(whole).all() for c in (first, column)):
        return column.str.removesuffix(".0")
    return column
