"""How much work can run side by side."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

_limits: list[Any] = []  # one for each caller inside `one_blas_thread`, oldest first
_changing = Lock()


def core_count() -> int:
    """The cores that this process may use, which can be fewer than the machine has."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def thread_count() -> int:
    """As many threads as BLAS would use: OMP_NUM_THREADS, or else one per core."""
    if sys.platform == "emscripten":  # Python in a browser has no threads
        return 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(limit), 1) if limit.isdecimal() else core_count()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep the threads of BLAS asleep, in the whole process, until the block ends.

    Once woken they spin for a tenth of a second. That takes the cores from threads of
    our own, and from the other copy of BLAS: NumPy and SciPy each bring one.
    """
    if thread_count() == 1:
        yield
        return
    with _changing:
        _limits.append(_blas().limit(limits=1))
    try:
        yield
    finally:
        with _changing:  # whoever leaves last undoes the first limit
            _limits.pop().restore_original_limits()


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
