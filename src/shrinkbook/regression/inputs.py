"""Check the arguments of a regression, and remember how to label its results."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from shrinkbook import checks, labels
from shrinkbook.checks import Array, Matrix, Names
from shrinkbook.spectral.systems.problem import Problem

MAX_LAMS = 100_000
LARGEST_TARGET, LARGEST_WEIGHT = 1e60, 1e30  # a standard error squares w·y²


@dataclass(frozen=True)
class Given:
    """The shapes and names in which the user gave the data, and gets the results."""

    columns: Names
    targets: Names
    wants_pandas: bool
    one_target: bool
    n_rows: int
    used: np.ndarray | None  # the numbers of the rows of positive weight, if not all


def read_problem(
    X: Any, y: Any, weights: Any, standardize: bool, intercept: bool, **aligned: Any
) -> tuple[Problem, Given]:
    """The checked problem, without its rows of weight 0.

    `aligned` names any further inputs that have an entry for each row. X is not
    searched for NaN here: the fit's one pass over it will show any.
    """
    inputs = {"X": X, "y": y, "weights": weights, **aligned}
    if not all(isinstance(each, np.ndarray | None) for each in inputs.values()):
        labels.require_same_rows(**inputs)
    checks.require_switches(standardize=standardize, intercept=intercept)
    columns, targets = checks.column_names(X), checks.column_names(y)
    wants_pandas = columns is not None and hasattr(X, "iloc")
    X = checks.as_matrix(X, "X")
    n = X.shape[0]
    y = read_target(y, n, targets, stay_lazy=checks.is_dask(X))
    weights = None if weights is None else read_weights(weights, n)
    Y = y[:, None] if y.ndim == 1 else y
    problem = Problem(X, Y, weights, bool(standardize), bool(intercept), columns)
    used = None
    if weights is not None and not weights.all():
        checks.require_finite(X, "X", columns)  # while rows have the user's numbers
        used = np.flatnonzero(weights)
        problem = problem.take(used)
    return problem, Given(columns, targets, wants_pandas, y.ndim == 1, n, used)


def read_target(y: Any, n: int | None, targets: Names, stay_lazy: bool) -> Matrix:
    y = checks.as_floats(y, "y")
    if y.ndim not in (1, 2) or 0 in y.shape[1:]:
        raise ValueError(f"y must have shape (n,) or (n, targets), not {y.shape}.")
    if n not in (None, y.shape[0]):
        raise ValueError(
            f"X has {n} rows but y has {y.shape[0]}. Give one y for each row."
        )
    if not (isinstance(y, np.ndarray) or (stay_lazy and checks.is_dask(y))):
        y = checks.dense(y)
    _require_size(y, "y", LARGEST_TARGET, targets)
    return y


def _require_size(values: Matrix, name: str, limit: float, columns: Names) -> None:
    size = float(abs(values).max()) if len(values) else 0
    if size != 0 and not 1 / limit < size < limit:
        checks.require_finite(values, name, columns)
        raise ValueError(
            f"The largest value of {name} has size {size:.0e}. Change its units, so "
            f"that this is between {1 / limit:.0e} and {limit:.0e}."
        )


def read_weights(weights: Any, n: int) -> Array:
    weights = checks.non_negative(weights, "weights")
    if weights.shape != (n,):
        raise ValueError(
            f"There are {n} rows but weights has shape {weights.shape}. "
            "Give one weight for each row."
        )
    if not weights.any():
        raise ValueError("weights are all zero. Give one row a positive weight.")
    _require_size(weights, "weights", LARGEST_WEIGHT, None)
    return weights


def read_lams(lams: Any) -> Array:
    """A grid of penalties, in the order given."""
    grid = np.atleast_1d(checks.non_negative(lams, "lams"))
    if grid.ndim != 1 or not 1 <= len(grid) <= MAX_LAMS:
        raise ValueError(
            f"lams must be a list of 1 to {MAX_LAMS:,} numbers, but has shape "
            f"{grid.shape}. Leave it out to get a grid that follows the data."
        )
    return grid


def as_labels(given: Any) -> np.ndarray:
    """Labels of folds or classes as an array, each of the type that it was given in."""
    is_plain = isinstance(given, list | tuple)
    values = np.asarray(checks.unmasked(given), object if is_plain else None)
    if is_plain and all(map(np.isscalar, values.flat)):
        typed = np.array(values.tolist())
        if typed.tolist() == values.tolist():  # NumPy would turn [1, "a"] into text
            return typed
    return values


def number_labels(values: np.ndarray, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The distinct labels, sorted if they can be, and each row's place among them."""
    if values.dtype != object:
        distinct = np.unique(values)
        codes = np.searchsorted(distinct, values)
    else:
        try:
            found = list(dict.fromkeys(values))
        except TypeError:
            raise ValueError("Give each row one label, not a list or a set.") from None
        with suppress(TypeError):  # text and numbers cannot be sorted together
            found = sorted(found)
        places = {label: place for place, label in enumerate(found)}
        distinct = np.fromiter(found, object)
        codes = np.array([places[label] for label in values])
    if (missing := np.array([_is_missing(label) for label in distinct])).any():
        raise ValueError(
            f"{name} has a missing value: no label in row {missing[codes].argmax() + 1}"
            ". Give that row a label, or drop it."
        )
    return distinct, codes


def _is_missing(label: Any) -> bool:
    """None, or what does not plainly equal itself: NaN, NaT and pandas' NA."""
    same = label == label
    return label is None or not (same is True or same is np.True_)
