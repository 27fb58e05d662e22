"""Holding BLAS to one thread must always end with the user's own setting."""

import numpy as np
import pytest
from scipy import sparse
from threadpoolctl import threadpool_info, threadpool_limits

import shrinkbook as sb
from shrinkbook import cores


def blas_threads():
    pools = threadpool_info()
    return {pool["num_threads"] for pool in pools if pool["user_api"] == "blas"}


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    with threadpool_limits(2, "blas"):
        if blas_threads() != {2}:
            pytest.skip("This BLAS has no threads to set.")
        yield


def test_callers_may_leave_in_any_order():
    first, second = cores.one_blas_thread(), cores.one_blas_thread()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    assert blas_threads() == {1}
    second.__exit__(None, None, None)
    assert blas_threads() == {2}


def test_an_interruption_gives_the_threads_back():
    with pytest.raises(KeyboardInterrupt), cores.one_blas_thread():
        raise KeyboardInterrupt
    assert blas_threads() == {2}


def test_a_large_svd_leaves_the_threads_as_they_were():
    s = 1 / np.arange(1.0, 6001)
    A = sparse.vstack([sparse.diags_array(s)] * 49, format="csr")
    np.testing.assert_allclose(sb.truncated_svd(A, 3).s, 7 * s[:3])
    assert blas_threads() == {2}
