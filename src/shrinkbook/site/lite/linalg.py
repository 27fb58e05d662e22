"""Make NumPy's linear algebra in a browser right, or else loud.

When LAPACK fails, NumPy fills the result with NaN and sets the processor's "invalid"
flag, which np.linalg turns into a LinAlgError. WebAssembly has no such flag, so there
the NaN come back as if they were the answer. Worse, the browser's NumPy has an old
LAPACK, whose SVD fails on some ordinary matrices.

Every function of np.linalg reaches LAPACK through one private module, which we wrap.
"""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import numpy as np
from numpy.linalg import _umath_linalg
from numpy.typing import NDArray

Matrices = NDArray[Any]  # one, or a stack
Routine = Callable[..., Any]


def _svd(A: Matrices, **options: bool) -> Any:
    from scipy.linalg import svd

    return svd(A, lapack_driver="gesvd", **options)


def _eigh(A: Matrices, **options: bool) -> Any:
    from scipy.linalg import eigh

    return eigh(A, **options)


def _lstsq(A: Matrices, B: Matrices, rcond: float) -> tuple[Any, ...]:
    from scipy.linalg import lstsq

    X, _, rank, s = lstsq(A, B, cond=rcond, lapack_driver="gelss")
    return X, np.sum(np.abs(B - A @ X) ** 2, axis=0), rank, s


# For each routine that can fail, what SciPy can try in its place.
SECOND_TRIES: dict[str, Routine | None] = {
    **dict.fromkeys(["svd_m", "svd_n"], partial(_svd, compute_uv=False)),
    **dict.fromkeys(["svd_m_s", "svd_n_s"], partial(_svd, full_matrices=False)),
    **dict.fromkeys(["svd_m_f", "svd_n_f"], _svd),
    **dict.fromkeys(["lstsq_m", "lstsq_n"], _lstsq),
    "eigh_lo": _eigh,
    "eigh_up": partial(_eigh, lower=False),
    "eigvalsh_lo": partial(_eigh, eigvals_only=True),
    "eigvalsh_up": partial(_eigh, eigvals_only=True, lower=False),
    **dict.fromkeys(["solve", "solve1", "inv", "cholesky_lo", "cholesky_up"]),
    **dict.fromkeys(["eig", "eigvals"]),
}


def _parts(result: Any) -> tuple[Any, ...]:
    return result if isinstance(result, tuple) else (result,)


def _checked(routine: Routine, second_try: Routine | None) -> Routine:
    """`routine`, for one matrix or a stack, with each failure mended or reported."""

    @wraps(routine, assigned=(), updated=())
    def run(A: Matrices, *others: Any, **options: Any) -> Any:
        result = routine(A, *others, **options)
        first = _parts(result)[0]
        if not np.isnan(first).any():
            return result
        is_finite = all(np.isfinite(given).all() for given in (A, *others))
        if is_finite and second_try:
            for i in np.ndindex(A.shape[:-2]):
                if np.isnan(first[i]).any():
                    mended = _parts(second_try(A[i], *others))
                    if A.ndim == 2:
                        return mended if len(mended) > 1 else mended[0]
                    for part, value in zip(_parts(result), mended, strict=True):
                        part[i] = value
        elif (is_finite or second_try) and np.geterr()["invalid"] == "call":
            np.geterrcall()("invalid value", 8)  # type: ignore[misc, operator]
        return result

    return run


def mend() -> None:
    """Wrap each routine that can fail."""
    for name, second_try in SECOND_TRIES.items():
        setattr(_umath_linalg, name, _checked(getattr(_umath_linalg, name), second_try))
