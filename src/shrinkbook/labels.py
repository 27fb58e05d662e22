"""Honour the labels of users' tables, whichever library made them.

Columns are matched by name. Rows are paired by position, so inputs whose row labels
disagree are refused: a shuffled y and a y that was numbered afresh look alike, and
only the user knows which it is.
"""

from collections import Counter
from collections.abc import Hashable
from itertools import combinations
from typing import Any

import numpy as np

from shrinkbook.checks import (
    Matrix,
    Names,
    as_matrix,
    column_names,
    is_a,
    require_finite,
)


def as_rows(data: Any, name: str, columns: Names, width: int) -> Matrix:
    """New rows for a result that was fitted to `width` columns, matched by name."""
    data = match_columns(data, columns, name)
    matrix = as_matrix(data, name)
    if matrix.shape[1] != width:
        raise ValueError(
            f"{name} has {matrix.shape[1]} columns but the fit has {width}. "
            "Give the same columns, in the same order."
        )
    require_finite(matrix, name, column_names(data))
    return matrix


def match_columns(data: Any, columns: Names, name: str) -> Any:
    """A table's `columns`, picked by name. Data without names is taken as it is."""
    given = column_names(data)
    if columns is None or given is None or given == tuple(columns):
        return data
    wanted, found = ([_key(each) for each in names] for names in (columns, given))
    places = {key: place for place, key in enumerate(found)}
    times = Counter(wanted) | Counter(found)
    for column, key in zip(columns, wanted, strict=True):
        if key not in places:
            raise ValueError(
                f"{name} has no column {column!r}, which the fitted data had. "
                "Add or rename it."
            )
        if times[key] > 1:
            raise ValueError(
                f"The column name {column!r} repeats, so the columns of {name} "
                "cannot be matched. Make the names unique."
            )
    if hasattr(data, "iloc"):
        return data.iloc[:, [places[key] for key in wanted]]
    return data.select(list(columns))


def _key(column: Hashable) -> Hashable:
    """The name itself, or a stand-in for NaN, which does not equal itself."""
    return "\0NaN" if isinstance(column, float) and np.isnan(column) else column


def row_labels(data: Any) -> Any:
    """The index of a pandas or Dask table or column; otherwise None."""
    if is_a(data, "dask.dataframe", "DataFrame", "Series"):
        return data.index.compute()
    return data.index if hasattr(data, "iloc") else None


def require_same_rows(**inputs: Any) -> None:
    """Refuse `inputs`, such as ``X=X, y=y``, unless they label their rows alike.

    An input without labels agrees with all. Lengths are left for the caller to check.
    """
    labelled = [name for name, data in inputs.items() if hasattr(data, "loc")]
    if len(labelled) < 2:
        return
    indexes = {name: row_labels(inputs[name]) for name in labelled}
    indexes = {name: index for name, index in indexes.items() if index is not None}
    for (first, ours), (second, theirs) in combinations(indexes.items(), 2):
        if len(ours) != len(theirs) or _agree(ours, theirs):
            continue
        pairs = enumerate(zip(ours, theirs, strict=True))
        row, (a, b) = next(
            ((row, pair) for row, pair in pairs if repr(pair[0]) != repr(pair[1])),
            (0, (ours.dtype, theirs.dtype)),
        )
        same = Counter(ours) == Counter(theirs)
        what = "the same index in different orders" if same else "different indexes"
        raise ValueError(
            f"{first} and {second} have {what}: row {row + 1} is labelled {a!r} in "
            f"{first} and {b!r} in {second}. To pair rows by label, pass what "
            f"{first}.align({second}, join='inner', axis=0) returns. To pair them by "
            f"position, pass {second}.to_numpy()."
        )


def require_positions(rows: Any, X: Any, name: str) -> None:
    """Refuse a choice of `rows` of X that reads otherwise by label than by position."""
    if is_a(rows, "pandas", "Series") and rows.dtype.kind == "b":
        require_same_rows(X=X, folds=rows)
    index = row_labels(X) if is_a(rows, "pandas", "Index") else None
    if index is not None and not _are_row_numbers(index):
        raise ValueError(
            f"In {name}, rows are given as an Index, which could mean labels or "
            "positions. Pass X.index.get_indexer(rows) for labels, or rows.to_numpy()."
        )


def _agree(ours: Any, theirs: Any) -> bool:
    """Equal labels agree, and mere row numbers agree with labels of another kind."""
    if ours.equals(theirs) or ours.tolist() == theirs.tolist():
        return True
    return any(
        _are_row_numbers(numbers)
        and (_restarts(other) or set(other).isdisjoint(numbers))
        for numbers, other in ((ours, theirs), (theirs, ours))
    )


def _are_row_numbers(index: Any) -> bool:
    """Whether the labels are 0, 1, 2, …, which pandas gives when it is given none."""
    return index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))


def _restarts(index: Any) -> bool:
    """Whether the labels count rows and start again at 0, as in stacked tables."""
    if index.dtype.kind not in "iu":
        return False
    labels = np.asarray(index)
    return bool(np.all((labels == 0) | (np.diff(labels, prepend=-1) == 1)))
