"""Every route to the top k, on matrices that are built from known singular values."""

import tracemalloc
from threading import Thread
from types import SimpleNamespace

import dask.array as da
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, sparse

import shrinkbook as sb
from shrinkbook import cores
from shrinkbook.spectral.topk import costs, lanczos, products, routes

SPECTRA = {
    "slow": lambda i: 1 / (1 + i),
    "flat": lambda i: 2 - i / len(i),
    "steep": lambda i: 0.2**i,
    "down to the limit of the Gram matrix": lambda i: np.maximum(
        0.3**i, 4e-5 - i * 1e-9
    ),
    "one huge": lambda i: np.where(i == 0, 1e8, 1 / (1 + i)),
    "three tiers": lambda i: 1e-4 ** np.minimum(i // 6, 2) * (2 - i / len(i)),
    "repeated first": lambda i: np.where(i < 19, 1, 0.99 - i / len(i) / 2),
    "repeated inside": lambda i: np.where((i > 1) & (i < 20), 0.97, 1 - i / len(i)),
    "nearly repeated": lambda i: np.where(i < 19, 1 - i * 2e-11, 0.9 / (1 + i / 99)),
    "all equal": lambda i: np.ones(len(i)),
    "two values": lambda i: np.where(i < 20, 2.0, 1),
    "rank 3": lambda i: np.where(i < 3, 3.0 - i, 0),
    "zero": lambda i: np.zeros(len(i)),
}


def spectrum(name, n):
    return np.sort(SPECTRA[name](np.arange(n)))[::-1]


def rotated(s, m):
    """An m × len(s) matrix with singular values s, hidden by a few reflections."""
    rng = np.random.default_rng(1)
    A = np.eye(m, len(s)) * s
    for _ in range(2):
        w = np.linalg.qr(rng.normal(size=(len(A), min(len(s), 30)))).Q
        A = (A - 2 * w @ (w.T @ A)).T
    return A


def scattered(s, m):
    """A sparse m × len(s) matrix with singular values s."""
    rng = np.random.default_rng(2)
    places = rng.permutation(m)[: len(s)], rng.permutation(len(s))
    return sparse.csr_array((s, places), shape=(m, len(s)))


def assert_is_svd(A, s, k):
    low = sb.truncated_svd(A, k)
    A = A.compute() if isinstance(A, da.Array) else A
    U, V, allowed = np.asarray(low.U), low.Vt.T, 1e-10 * s[0]
    assert np.abs(low.s - s[:k]).max() <= allowed
    assert np.all(np.diff(low.s) <= 0)
    assert np.abs(U.T @ U - np.eye(k)).max() < 1e-11
    assert np.abs(V.T @ V - np.eye(k)).max() < 1e-11
    assert np.linalg.norm(A @ V - U * low.s, axis=0).max() <= 2 * allowed
    assert np.linalg.norm(A.T @ U - V * low.s, axis=0).max() <= 2 * allowed


@pytest.fixture
def only_lanczos(monkeypatch):
    monkeypatch.setattr(costs, "by_gram", lambda A, k: np.inf)
    monkeypatch.setattr(routes, "_gram", lambda *_: pytest.fail("Lanczos gave up"))


@pytest.mark.parametrize("name", SPECTRA)
@pytest.mark.parametrize(
    ("m", "n", "k"), [(30, 25, 22), (900, 40, 22), (60, 60, 60), (150, 140, 24)]
)
def test_direct_routes(name, m, n, k):
    s = spectrum(name, n)
    assert_is_svd(rotated(s, m), s, k)
    assert_is_svd(rotated(s, m).T, s, k)
    assert_is_svd(scattered(s, m).T, s, k)


@pytest.mark.parametrize("name", SPECTRA)
@pytest.mark.parametrize("k", [1, 5, 22])
@pytest.mark.parametrize("build", [rotated, scattered])
def test_lanczos(only_lanczos, name, k, build):
    s = spectrum(name, 600)
    assert_is_svd(build(s, 620), s, k)


@pytest.mark.parametrize("name", SPECTRA)
def test_lanczos_on_the_gram_matrix(monkeypatch, name):
    monkeypatch.setattr(costs, "by_gram", lambda A, k: 0)
    monkeypatch.setattr(costs, "eigenvectors", lambda n: 1e12 * (n == 400))
    s = spectrum(name, 400)
    assert_is_svd(rotated(s, 420), s, 12)


@given(st.lists(st.integers(1, 12), min_size=1, max_size=4), st.integers(1, 20))
def test_every_copy_of_a_repeated_value_is_found(copies, k):
    top = np.repeat(1 - 0.01 * np.arange(len(copies)), copies)
    s = np.concatenate([top, np.linspace(0.95, 0, 600) ** 3 / 0.95**2])
    none = np.empty(0), np.empty((0, len(s)))
    found, _ = lanczos.lanczos(lambda X: X * s**2, none, k, 2, 0, np.inf)
    assert np.abs(found - s[:k]).max() < 1e-10


def test_a_slow_iteration_hands_over_to_the_gram_matrix():
    s = 1 - np.linspace(0, 1, 700) ** 2
    assert_is_svd(scattered(s, 700), s, 3)


def test_an_iteration_that_cannot_finish_says_so(only_lanczos, monkeypatch):
    monkeypatch.setattr(lanczos, "MAX_STEPS", 5)
    with pytest.raises(np.linalg.LinAlgError, match="did not converge"):
        sb.truncated_svd(scattered(spectrum("flat", 600), 600), 3)


@pytest.mark.parametrize(("kind", "m"), [(sparse.csr_array, 4000), (np.asarray, 9000)])
def test_rows_shared_among_threads(only_lanczos, monkeypatch, kind, m):
    rng = np.random.default_rng(0)
    A = rng.normal(size=(m, 300)) / np.arange(1, 301) * (rng.random((m, 300)) < 0.5)
    A[:50] = A[-50:] = 0
    answers = []
    for threads in "13":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        answers.append(sb.truncated_svd(kind(A), 5).Vt)
    np.testing.assert_array_equal(*answers)
    monkeypatch.setattr(cores, "sys", SimpleNamespace(platform="emscripten"))
    monkeypatch.setattr(Thread, "start", lambda _: pytest.fail("a browser has none"))
    assert_is_svd(kind(A), np.linalg.svd(A, compute_uv=False), 5)


@pytest.mark.parametrize("size", [{"k": 5}, {"energy": 0.9}])
def test_a_large_sparse_matrix_is_never_made_dense(size):
    s = 1 / np.arange(1.0, 20_001)  # the first k hold 0.89 for k = 5, 0.907 for k = 6
    A = scattered(s, 40_000)
    tracemalloc.start()
    low = sb.truncated_svd(A, **size)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 60e6  # dense, it is 6,400 MB
    np.testing.assert_allclose(low.s, s[: size.get("k", 6)], atol=1e-10)


@pytest.mark.parametrize("size", [{"k": 50_000}, {"energy": 0.9}])
def test_factors_too_large_for_memory_are_refused(size):
    with pytest.raises(ValueError, match=r"100,000.* GB.*smaller k"):
        sb.truncated_svd(sparse.eye_array(100_000), **size)


@pytest.mark.parametrize("name", ["slow", "steep", "one huge", "rank 3", "zero"])
@pytest.mark.parametrize(
    "chunks", [(100, 24), (70, 9), (-1, 5), ((3, 0, 290, 1, 6), (24,))]
)
def test_dask_with_any_chunks(name, chunks):
    s = spectrum(name, 24)
    assert_is_svd(da.from_array(rotated(s, 300), chunks), s, 22)


@pytest.mark.parametrize("m", [300, 11_000, 24_003])
def test_dask_of_low_rank_in_several_blocks(m):
    s = spectrum("rank 3", 24)
    assert_is_svd(da.from_array(rotated(s, m), (5000, 24)), s, 24)


def test_a_wide_dask_array():
    s = spectrum("slow", 24)
    assert_is_svd(da.from_array(rotated(s, 300).T, (10, 100)), s, 4)


def test_dask_leaves_the_long_factor_lazy():
    A = da.random.default_rng(0).normal(size=(400_000, 20), chunks=(10_000, 20))
    tracemalloc.start()
    with da.core.config.set(scheduler="synchronous"):
        low = sb.truncated_svd(A, 20)
        error = abs(low.reconstruct() - A).max().compute()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert error < 1e-10
    assert peak < A.nbytes / 3


@pytest.mark.parametrize("order", "CF")
def test_a_dense_matrix_too_large_for_the_cache(only_lanczos, monkeypatch, order):
    monkeypatch.setattr(products, "PIECE_ENTRIES", 100_000)
    s = spectrum("slow", 400)
    assert_is_svd(np.asarray(rotated(s, 9001), order=order), s, 5)


@pytest.mark.parametrize("k", [10, 14])
def test_copies_are_found_when_tiny_values_need_a_second_round(only_lanczos, k):
    s = np.concatenate([np.ones(9), [0.7, 0.5], 1e-7 / np.arange(1, 490)])
    assert_is_svd(rotated(s, 500), s, k)


@pytest.mark.parametrize("name", SPECTRA)
def test_more_layers_go_on_from_those_already_found(only_lanczos, name):
    s = spectrum(name, 600)
    A = rotated(s, 620)
    svd = routes.LazySVD(A)
    for k in (5, 22):
        U, found, Vt = svd.first(k)
        assert np.abs(found - s[:k]).max() <= 1e-10 * s[0]
        assert (
            np.linalg.norm(U.T @ A - found[:, None] * Vt, axis=1).max() <= 2e-10 * s[0]
        )


@pytest.mark.parametrize(
    ("module", "name", "n"), [(linalg, "svd", 5), (np.linalg, "eigh", 80)]
)
def test_a_decomposition_that_is_not_finite_is_refused(monkeypatch, module, name, n):
    real = getattr(module, name)
    monkeypatch.setattr(module, name, lambda M, **_: [np.nan * x for x in real(M)])
    with pytest.raises(np.linalg.LinAlgError, match="not finite"):
        sb.truncated_svd(rotated(spectrum("slow", n), 90), 2)
