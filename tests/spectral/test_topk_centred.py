"""The SVD of centred columns, against LAPACK on a matrix centred by hand."""

import tracemalloc

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import shrinkbook as sb
from shrinkbook.spectral.topk import costs, products
from shrinkbook.spectral.topk.centred import centred, centred_like

KINDS = [np.asarray, sparse.csr_array, lambda X: da.from_array(X, (250, 200))]


def table(m, n):
    """Mostly zeros, in eighths so that an offset is exact, and the offsets to add."""
    rng = np.random.default_rng(0)
    X = rng.integers(1, 40, (m, n)) / 8 * (rng.random((m, n)) < 0.3)
    X[0], X[-3:], X[:, 2] = 1, 0, 0
    return X, np.pad([1e12, -1e8, 0.1], (0, n - 3))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize(("m", "n", "k"), [(12, 5, 5), (400, 40, 40), (40, 400, 9)])
def test_large_offsets_cost_no_digits(kind, standardize, m, n, k):
    X, offsets = table(m, n)
    scale = np.where(X.any(axis=0) & standardize, X.std(axis=0), 1)
    by_hand = (X - X.mean(axis=0)) / scale
    s = np.linalg.svd(by_hand, compute_uv=False)
    Z, scaling = centred(kind(X + offsets), standardize)
    low = sb.truncated_svd(Z, k)
    assert_allclose(low.s, s[:k], rtol=0, atol=1e-10 * s[0])
    assert_allclose(low.shares, s[:k] ** 2 / (s @ s), atol=1e-10)
    assert_allclose(scaling.x_mean, X.mean(axis=0) + offsets, rtol=1e-14)
    assert_allclose(scaling.scale, scale)
    assert np.flatnonzero(~scaling.varies).tolist() == [2]
    for scores in (low.U * low.s, centred_like(kind(X + offsets), scaling) @ low.Vt.T):
        assert_allclose(scores, by_hand @ low.Vt.T, atol=1e-9 * s[0])
    assert sb.truncated_svd(Z, energy=1).k == np.linalg.matrix_rank(by_hand)


@pytest.mark.parametrize("kind", KINDS[:2])
@pytest.mark.parametrize("shape", [(500, 300), (300, 500)])
def test_lanczos_on_centred_columns(monkeypatch, kind, shape):
    monkeypatch.setattr(costs, "by_gram", lambda A, k: np.inf)
    monkeypatch.setattr(products, "PIECE_ENTRIES", 0)
    X, _ = table(*shape)
    s = np.linalg.svd(X - X.mean(axis=0), compute_uv=False)
    assert_allclose(sb.truncated_svd(centred(kind(X))[0], 4).s, s[:4], rtol=1e-10)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("size", [{"k": 1}, {"energy": 0.5}])
def test_constant_columns_leave_nothing(kind, size):
    Z, _ = centred(kind(np.full((300, 30), 0.1)), True)
    assert sb.truncated_svd(Z, **size).s.tolist() == [0]


def test_a_large_sparse_matrix_is_never_filled_in():
    sizes = 1 / np.arange(1.0, 20_001)
    X = sparse.vstack([sparse.diags_array(sizes), sparse.diags_array(-sizes)])
    X = sparse.hstack([X, np.full((40_000, 1), 1e8)], format="csr")
    tracemalloc.start()
    low = sb.truncated_svd(centred(X)[0], 3)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 60e6  # dense, it is 6,400 MB
    assert_allclose(low.s, np.sqrt(2) * sizes[:3])


@pytest.mark.parametrize("scale", [1e-170, 1e170])
def test_columns_that_cannot_be_squared_are_refused(scale):
    with pytest.raises(ValueError, match="Rescale"):
        centred(np.eye(3) * scale)
