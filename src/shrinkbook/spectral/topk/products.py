"""Multiply a few rows by AᵀA without forming it: the step that Lanczos repeats.

AᵀA is the sum of PᵀP over pieces P of A's rows. A dense piece is used twice while it
is in the cache, so a step reads A from memory once. Threads share the pieces.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from operator import iadd

import numpy as np

from shrinkbook.checks import Array, Matrix, is_sparse
from shrinkbook.cores import one_blas_thread, thread_count
from shrinkbook.spectral.topk.centred import stored
from shrinkbook.spectral.topk.factors import transposed

Product = Callable[[Array], Array]  # rows X ↦ X AᵀA
Map = Callable[..., Iterator[Array]]  # `map`, or that of a pool of threads

FEW_ROWS = 2  # up to here, one row at a time beats a matrix product
PIECE_ENTRIES = 300_000  # 2.4 MB
MOST_TASKS = 8


@dataclass(frozen=True)
class Pieces:
    """A matrix A as runs of rows, each with its transpose."""

    pairs: list[tuple[Matrix, Matrix]]
    each: Map = map

    def gram_product(self, X: Array) -> Array:
        """X AᵀA. Any number of threads adds it up in the same order."""

        def task(first: int) -> Array:
            pairs = self.pairs[first::MOST_TASKS]
            return reduce(iadd, (_through(X, *pair) for pair in pairs))

        if len(self.pairs) == 1:
            return _through(X, *self.pairs[0])
        return reduce(iadd, self.each(task, range(min(len(self.pairs), MOST_TASKS))))

    def __matmul__(self, V: Array) -> Array:
        return np.vstack(list(self.each(lambda pair: pair[0] @ V, self.pairs)))

    @contextmanager
    def on_threads(self) -> Iterator["Pieces"]:
        """The same pieces, shared among threads if there are enough to be worth it."""
        fewest = 2 if is_sparse(stored(self.pairs[0][0])) else MOST_TASKS
        if len(self.pairs) < fewest or (count := thread_count()) == 1:
            yield self
            return
        with one_blas_thread(), ThreadPoolExecutor(count) as pool:
            yield Pieces(self.pairs, pool.map)


def in_pieces(A: Matrix, each: Map = map) -> Pieces:
    """Cut up a NumPy, CSR or centred matrix."""
    (m, n), entries = A.shape, stored(A)
    if not is_sparse(entries):
        height = max(PIECE_ENTRIES // n, 32)
        pieces = [A[start : start + height] for start in range(0, max(m, 1), height)]
    elif (worth_it := entries.nnz // max(100_000, 20 * n)) > 1:  # each adds n numbers
        count = 2 ** int(np.log2(min(worth_it, MOST_TASKS)))
        cuts = np.searchsorted(entries.indptr, np.arange(count) * entries.nnz / count)
        pieces = [A[start:stop] for start, stop in pairwise([*cuts, m])]
    else:
        pieces = [transposed(A).T]  # stored by columns, since long runs multiply faster
    return Pieces([(piece, piece.T) for piece in pieces], each)


def _through(X: Array, P: Matrix, Pt: Matrix) -> Array:
    """X PᵀP."""
    if len(X) <= FEW_ROWS:
        return np.array([Pt @ (P @ x) for x in X])
    return (Pt @ (P @ X.T)).T if is_sparse(stored(P)) else X @ Pt @ P
