"""Work through a tall matrix one block of rows at a time (chapter 11).

A *step* turns a block into something small, and *merge* joins two such results.
The same pair serves NumPy and sparse arrays, in a loop, and Dask arrays, in a tree.
"""

import operator
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial, reduce
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from scipy.linalg import lapack

from shrinkbook.checks import Array, Matrix, dense, is_dask, is_sparse
from shrinkbook.cores import one_blas_thread

if TYPE_CHECKING:
    from dask.array import Array as DaskArray

Result = TypeVar("Result")

BLOCK_ENTRIES = 2**18  # 2 MB: a block stays in the processor's cache
NARROW = (
    1000  # columns; up to here, waking the threads of a QR costs more than it gains
)


def block_rows(width: int) -> int:
    """Rows in a dense block: enough to outweigh merging width × width results."""
    return max(BLOCK_ENTRIES // max(width, 1), min(8 * width, 8192), 2 * width)


def gram_rows(matrix: Matrix) -> int:
    """Rows in a block whose Gram matrix is wanted; sparse blocks can be longer."""
    n, p = matrix.shape
    if is_sparse(matrix):
        return block_rows(p) * max(n * p // max(matrix.nnz, n), 1)
    return block_rows(p)


def reduce_blocks(
    step: Callable[..., Result],
    merge: Callable[[Result, Result], Result],
    matrix: Matrix,
    *aligned: Any,
    rows: int | None = None,
) -> Result:
    """Merge ``step(block, *aligned_rows)`` over all row blocks of `matrix`, in order.

    Each of `aligned` has one entry per row of `matrix`, or is None.
    """
    rows = rows or block_rows(matrix.shape[1])
    if is_dask(matrix):
        on_chunk = partial(reduce_blocks, step, merge, rows=rows)
        return _reduce_chunks(on_chunk, merge, matrix, aligned)
    if matrix.shape[0] <= rows:
        return step(matrix, *aligned)
    parts = (slice(start, start + rows) for start in range(0, matrix.shape[0], rows))
    arrays = (matrix, *aligned)
    results = (step(*(a if a is None else a[part] for a in arrays)) for part in parts)
    return reduce(merge, results)


def _reduce_chunks(
    step: Callable[..., Result],
    merge: Callable[[Result, Result], Result],
    matrix: "DaskArray",
    aligned: tuple[Any, ...],
) -> Result:
    """Run `step` where each chunk of rows lives, and merge the results in pairs."""
    import dask
    import dask.array as da

    heights = matrix.chunks[0]
    if len(matrix.chunks[1]) > 1:  # whole rows, in chunks no larger than before
        heights = matrix.rechunk(("auto", -1), block_size_limit=2**25).chunks[0]

    def chunks(array: Any) -> list[Any]:
        if array is None:
            return [None] * len(heights)
        shape = (heights, *[-1] * (array.ndim - 1))
        array = array.rechunk(shape) if is_dask(array) else da.from_array(array, shape)
        return list(array.to_delayed(optimize_graph=False).ravel())

    pieces = zip(heights, *map(chunks, (matrix, *aligned)), strict=True)
    tasks = [dask.delayed(step)(*piece) for height, *piece in pieces if height]
    while len(tasks) > 1:
        pairs = [tasks[i : i + 2] for i in range(0, len(tasks), 2)]
        tasks = [dask.delayed(reduce)(merge, pair) for pair in pairs]
    return tasks[0].compute()


def row_numbers(matrix: Matrix) -> Matrix:
    """0, 1, 2, …; for a Dask array, made where each chunk lives and not sent there."""
    if not is_dask(matrix):
        return np.arange(matrix.shape[0])
    import dask.array as da

    return da.arange(matrix.shape[0], chunks=max(matrix.chunks[0]))


def upper_factor(*blocks: Array) -> Array:
    """The R of a QR decomposition of the stacked `blocks`."""
    stacked = np.empty((sum(map(len, blocks)), blocks[0].shape[1]), order="F")
    np.concatenate(blocks, out=stacked)
    side = min(stacked.shape)
    if side == 0:
        return stacked
    # LAPACK's recursive QR, several times as fast as numpy.linalg.qr on tall blocks.
    with one_blas_thread() if side <= NARROW else nullcontext():
        packed, _, _ = lapack.dgeqrt(min(side, 32), stacked, overwrite_a=True)
    return np.triu(packed[:side])


def gram(matrix: Matrix) -> Array:
    """AᵀA. It is quick, but squares the condition number."""
    return reduce_blocks(
        lambda block: dense(block.T @ block),
        operator.add,
        matrix,
        rows=gram_rows(matrix),
    )
