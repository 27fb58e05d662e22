"""A ridge problem, and the decomposition that every route returns for it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from shrinkbook.checks import Array, Matrix, Names
from shrinkbook.spectral.centring import Scaling

MAX_CONDITION = 1e5  # of ZᵀZ + λI, for ten correct digits from a Gram matrix


@dataclass(frozen=True)
class Problem:
    X: Matrix  # (n, p)
    Y: Matrix  # (n, t)
    weights: Array | None  # (n,), all positive; None means all 1
    standardize: bool
    intercept: bool
    columns: Names = None

    @property
    def arrays(self) -> tuple[Matrix, Matrix, Array | None]:
        return self.X, self.Y, self.weights

    def take(self, rows: np.ndarray) -> "Problem":
        """The same problem on the rows with these numbers."""
        X, Y, weights = take_rows(rows, *self.arrays)
        return replace(self, X=X, Y=Y, weights=weights)


def take_rows(rows: np.ndarray, *arrays: Any) -> list[Any]:
    def take(array: Any) -> Any:
        if isinstance(array, np.ndarray) and array.flags.c_contiguous:
            return array.take(rows, axis=0)  # several times as fast on short rows
        return None if array is None else array[rows]

    return [take(array) for array in arrays]


@dataclass(frozen=True)
class Decomposition:
    """Z = UΣVᵀ without its null directions, and the targets in its terms."""

    s: Array  # (r,), positive and descending
    Uty: Array  # (t, r)
    Vt: Matrix  # (r, p); for wide data, a product that is never written out
    scaling: Scaling
    rounding: Array  # (r,), how far rounding may have moved each column of U
    U: Array | None = None  # (n, r), kept only for wide data
