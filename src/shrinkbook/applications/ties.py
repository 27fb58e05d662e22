"""Truncate a table for search or recommending, where the patterns must be unique."""

import numpy as np

from shrinkbook.checks import Array, Matrix
from shrinkbook.lowrank.truncation import truncated_svd

EQUAL = 1e-7  # singular values closer than this share of σ₁ count as equal
LONGEST_TIE = 200  # how far past k we look for the end of a run of equal σᵢ


def truncate_at_gap(A: Matrix, k: int, rows: str, seed: int = 0) -> tuple[Array, Array]:
    """s and Vt, cut at the first gap in the singular values from k on.

    A cut between equal values would link unrelated rows at random (chapter 9,
    exercise 6). If their run is too long, or they are 0, the cut comes before it.
    `rows` names what the rows of A stand for, for the error message.
    """
    most = min(A.shape)
    for spare in (1, LONGEST_TIE):
        low = truncated_svd(A, min(k + spare, most), seed=seed)
        s = np.append(low.s, 0) if low.k == most else low.s
        gaps = 1 + np.flatnonzero(s[:-1] - s[1:] > EQUAL * s[0])
        if np.any(gaps >= k) or s[k - 1] <= EQUAL * s[0]:
            break
    if gaps.size == 0:
        raise ValueError(
            f"The first {low.k} singular values are equal, so no {k} layers stand "
            f"out: the {rows} have too little in common to learn from."
        )
    kept = gaps[gaps >= k][0] if gaps[-1] >= k else gaps[-1]
    return low.s[:kept], low.Vt[:kept]
