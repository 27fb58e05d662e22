"""Fill the gaps of a matrix with offsets and two ridge factors (chapter 14)."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from shrinkbook import checks
from shrinkbook.checks import Array
from shrinkbook.lowrank.completion.alternating import Factors
from shrinkbook.lowrank.completion.choosing import choose_lam
from shrinkbook.lowrank.completion.inputs import known_entries, positions, rescale
from shrinkbook.spectral.gaps import dots

ENOUGH = 1e-4  # the loosest default tolerance; small problems can afford a tighter one


@dataclass(frozen=True, eq=False, repr=False)
class Completion:
    """An m × n matrix with its gaps filled.

    Entry (i, j) is ``column_offsets[j] + scales[j] * (row_offsets[i] + P[i] @ Q[j])``.

    Attributes
    ----------
    lam : float
        The price of the factors, as given or as chosen.
    P, Q : arrays of shape (m, k) and (n, k)
        The factors UΣ^½ and VΣ^½, from the SVD of PQᵀ.
    s : array of shape (k,)
        The singular values in Σ, largest first.
    row_offsets, column_offsets : arrays of shape (m,) and (n,)
        The columns' offsets include the overall level.
    scales : array of shape (n,)
        Each column's standard deviation if `standardized`, and otherwise 1.
    standardized : bool
        If true, `lam`, `s` and `error` are in standard deviations.
    error : float or None
        The RMSE on the held-out entries that chose λ; None if λ was given.
    index, columns : pandas Index or None
        The labels of A, if it was a DataFrame.
    """

    lam: float
    P: Array
    Q: Array
    s: Array
    row_offsets: Array
    column_offsets: Array
    scales: Array
    standardized: bool
    error: float | None
    index: Any
    columns: Any

    @property
    def k(self) -> int:
        """The rank of PQᵀ. The count of very faint layers depends on `tol`."""
        return len(self.s)

    def predict(self, rows: Any, columns: Any) -> Any:
        """The entries (rows[0], columns[0]), (rows[1], columns[1]) and so on.

        The whole matrix is not formed, and nothing is clipped to a scale.

        Parameters
        ----------
        rows, columns : one value or an array of them
            Labels if A was a DataFrame, and otherwise positions from 0. The two are
            broadcast together, so one row goes with any number of columns.

        Returns
        -------
        float, or array of the broadcast shape
        """
        i = positions(rows, self.index, len(self.P), "rows")
        j = positions(columns, self.columns, len(self.Q), "columns")
        try:
            i, j = np.broadcast_arrays(i, j)
        except ValueError:
            raise ValueError(
                f"rows has shape {i.shape} and columns {j.shape}. Give one row for "
                "each column, or a single row or column."
            ) from None
        products = dots(self.P, self.Q, i.ravel(), j.ravel()).reshape(i.shape)
        varying = self.row_offsets[i] + products
        return self.column_offsets[j] + self.scales[j] * varying

    def reconstruct(self) -> Any:
        """The dense m × n matrix of predictions; a DataFrame if A was one.

        Known cells are predicted too. To keep them as they were, use
        ``A.fillna(filled.reconstruct())``, or `numpy.where`.
        """
        table = self.P @ self.Q.T
        table += self.row_offsets[:, None]
        table *= self.scales
        table += self.column_offsets
        if self.index is None:
            return table
        import pandas as pd

        return pd.DataFrame(table, self.index, self.columns)

    def __repr__(self) -> str:
        size = f"{len(self.P)} × {len(self.Q)}"
        note = ", standardized" if self.standardized else ""
        return f"Completion(k={self.k} of a {size} matrix, lam={self.lam:.3g}{note})"


def complete(
    A: Any,
    lam: float | None = None,
    *,
    k: int | None = None,
    offsets: bool = True,
    standardize: bool | None = None,
    tol: float | None = None,
    seed: int = 0,
) -> Completion:
    """Predict the missing entries of a matrix from the known ones.

    Entry (i, j) is predicted by a level, plus offsets bᵢ and cⱼ, plus entry (i, j) of
    PQᵀ. They minimise (14.9): the squared error on the known entries, plus
    λ(‖P‖² + ‖Q‖²), plus ν(‖b‖² + ‖c‖²). The price ν is 5, and falls with λ² once λ is
    below what noise as large as the data would call for. The factors get as many
    columns as the minimum needs. A row with nothing known gets the columns' offsets.

    Parameters
    ----------
    A : array of shape (m, n)
        An array or a DataFrame with NaN in the gaps, or a masked array. Or a SciPy
        sparse matrix whose stored entries, zeros too, are the known ones.
    lam : float, optional
        The price λ > 0, in the units of A. By default it is chosen by holding out a
        tenth of the known entries, or five tenths in turn if they are few. Unless `k`
        is given, the search ends before P and Q would hold 15 million numbers.
    k : int, optional
        A limit on the rank; 0 fits the offsets alone. It saves time and memory, and
        if you know the true rank it often predicts better too.
    offsets : bool
        With False there is no level and no offset, and the objective is (14.2).
    standardize : bool, optional
        Standardise each column first, as columns in different units need. By default
        this is done only if λ is being chosen, the columns' spreads differ widely,
        and it predicts the held-out entries better.
    tol : float, optional
        Stop when a round lowers the objective by less than this share. The default
        is 2e-9 for each known entry, up to 1e-4.
    seed : int
        Seeds the choice of held-out entries, and the search for new layers.

    Returns
    -------
    Completion

    Examples
    --------
    >>> import numpy as np
    >>> times = np.outer(np.arange(1.0, 11), np.arange(1.0, 11))
    >>> times[5, 6] = times[2, 3] = np.nan
    >>> sb.complete(times).predict([5, 2], [6, 3]).round(2)
    array([42., 12.])

    With no gaps, λ comes off each singular value:

    >>> filled = sb.complete([[5, 0], [0, 1]], lam=2, offsets=False)
    >>> filled
    Completion(k=1 of a 2 × 2 matrix, lam=2)
    >>> filled.s.round(3)
    array([3.])
    """
    cells, values = known_entries(A)
    if lam is not None and (lam := checks.one_non_negative(lam, "lam")) == 0:
        raise ValueError(
            "lam must be above 0: with no penalty, every way of filling the gaps is "
            "equally good. Leave it out, and it will be chosen."
        )
    k = None if k is None else checks.whole_number(k, "k", 0)
    must_settle = lam is not None and tol is None
    if tol is None:
        tol, enough = min(ENOUGH, 2e-9 * len(values)), ENOUGH
    else:
        tol = enough = checks.one_non_negative(tol, "tol")
    seed = checks.whole_number(seed, "seed", 0)
    checks.require_switches(offsets=offsets, standardize=standardize or False)

    table, error = rescale(cells, values, bool(offsets), bool(standardize)), None
    if lam is None:
        choice = choose_lam(table, k, seed)
        if standardize is None and table.is_uneven():
            rival = choose_lam(rescale(cells, values, bool(offsets), True), k, seed)
            if rival.relative_error < choice.relative_error - 0.02:  # a clear win
                choice = rival
        table, lam, error = choice.table, choice.lam, choice.error

    unit, fit = table.unit, Factors(table, min(cells.shape) if k is None else k, seed)
    if fit.descend_to(lam / unit, tol) > enough or (must_settle and not fit.settle()):
        message = "The objective was still falling at the last round. Raise lam or tol."
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    has_labels = checks.is_pandas(A)
    return Completion(
        lam=lam,
        P=fit.P * np.sqrt(unit),
        Q=fit.Q * np.sqrt(unit),
        s=fit.s * unit,
        row_offsets=fit.b * unit,
        column_offsets=table.restore(fit.level + fit.c, slice(None)),
        scales=table.scales,
        standardized=table.standardized,
        error=error,
        index=A.index if has_labels else None,
        columns=A.columns if has_labels else None,
    )
