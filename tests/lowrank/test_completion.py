"""`complete` finds the minimum that it states, on every kind of input."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.datasets import load_wine

import shrinkbook as sb
from shrinkbook.lowrank.completion import alternating, choosing


def low_rank(m, n, r, noise=0.0, seed=0):
    rng = np.random.default_rng(seed)
    layers = rng.normal(size=(m, r)) @ rng.normal(size=(r, n))
    return layers + rng.normal(0, noise, (m, n))


def with_gaps(A, share):
    return np.where(np.random.default_rng(1).random(A.shape) < share, A, np.nan)


def rms(values):
    return np.sqrt(np.mean(values**2))


def soft_impute(A, lam, nu=None):
    """The convex problem by dense SVDs, with offsets by a dense ridge regression."""
    (m, n), seen = A.shape, ~np.isnan(A)
    indicators = [np.eye(m).repeat(n, axis=0), np.tile(np.eye(n), (m, 1))]
    X = np.column_stack([np.ones(m * n), *indicators])
    known = X[seen.ravel()]
    B, offsets = np.zeros((m, n)), np.zeros((m, n))
    if nu is not None:
        solver = np.linalg.solve(
            known.T @ known + np.diag([0] + [nu] * (m + n)), known.T
        )
    for _ in range(1500):
        if nu is not None:
            offsets = (X @ (solver @ (A - B)[seen])).reshape(m, n)
        U, s, Vt = np.linalg.svd(np.where(seen, A - offsets, B), full_matrices=False)
        s = np.maximum(s - lam, 0)
        B = (U * s) @ Vt
    return offsets + B, s[s > 0]


SMALL = with_gaps(low_rank(14, 9, 2, noise=0.5) + 3, 0.7)


@pytest.mark.parametrize("A", [SMALL, SMALL.T], ids=["tall", "wide"])
@pytest.mark.parametrize("lam", [0.3, 2, 100])
def test_agrees_with_an_independent_convex_solver(A, lam):
    expected, s = soft_impute(A, lam)
    filled = sb.complete(A, lam, offsets=False, tol=1e-13)
    assert_allclose(filled.reconstruct(), expected, atol=1e-4)
    assert_allclose(filled.s, s, atol=1e-4)
    by_default = sb.complete(A, lam, offsets=False)
    assert_allclose(by_default.reconstruct(), expected, atol=0.02)


@pytest.mark.parametrize("lam", [1, 4, 100])
def test_offsets_are_fitted_with_the_factors_at_the_stated_price(lam):
    known = SMALL[~np.isnan(SMALL)]
    edge = known.std() * (np.sqrt(known.size / 14) + np.sqrt(known.size / 9))
    expected, _ = soft_impute(SMALL, lam, nu=5 * min(1, lam / edge) ** 2)
    assert_allclose(
        sb.complete(SMALL, lam, tol=1e-13).reconstruct(), expected, atol=1e-4
    )


def test_with_no_gaps_lambda_comes_off_each_singular_value_whatever_the_rank():
    A = low_rank(150, 120, 120)
    s = np.linalg.svd(A, compute_uv=False)
    lam = (s[99] + s[100]) / 2
    assert_allclose(
        sb.complete(A, lam, offsets=False).s, s[:100] - lam, atol=1e-3 * lam
    )


def test_a_large_sparse_answer_passes_the_certificate():
    A = with_gaps(low_rank(500, 400, 4, noise=1), 0.03)
    filled = sb.complete(A, 5, offsets=False, tol=1e-7)
    E = np.nan_to_num(A - filled.reconstruct())
    assert np.linalg.norm(E, 2) == pytest.approx(5, rel=3e-3)
    assert rms(E @ filled.Q - 5 * filled.P) < 1e-3 * rms(5 * filled.P)
    assert_allclose(filled.P.T @ filled.P, np.diag(filled.s), atol=1e-8)


def test_k_limits_the_rank():
    assert sb.complete(SMALL, 0.1).k > 2
    assert [sb.complete(SMALL, 0.1, k=k).k for k in (0, 2)] == [0, 2]


def test_defaults_beat_the_offsets_on_movielens():
    ratings = sb.datasets.movielens().plays.counts.tocoo()
    i, j, stars = ratings.row, ratings.col, ratings.data
    test = np.arange(len(stars)) % 5 == 4
    known = sparse.coo_array((stars[~test], (i[~test], j[~test])), ratings.shape)
    guesses = sb.complete(known).predict(i[test], j[test])
    assert rms(guesses.clip(0.5, 5) - stars[test]) <= 0.868


def test_defaults_recover_a_noiseless_table():
    truth = low_rank(70, 60, 4) + 100 + np.arange(60)
    assert_allclose(sb.complete(with_gaps(truth, 0.6)).reconstruct(), truth, atol=1e-3)


def test_defaults_find_no_structure_in_noise():
    filled = sb.complete(with_gaps(low_rank(200, 150, 0, noise=1), 0.5))
    assert filled.reconstruct().std() < 0.2
    assert filled.error == pytest.approx(1, abs=0.05)


def test_defaults_are_near_the_best_lambda_on_a_photo():
    photo = sb.datasets.photo().pixels[::6, ::6].astype(float)
    A = with_gaps(photo, 0.4)
    default, *others = (
        rms((sb.complete(A, lam).reconstruct() - photo)[np.isnan(A)])
        for lam in (None, 10, 50, 150, 400)
    )
    assert default < 1.03 * min(others)


def test_columns_in_different_units_are_standardised_by_default():
    X = load_wine().data
    A, units = with_gaps(X, 0.8), 10.0 ** np.arange(-6, 7)
    filled = sb.complete(A)
    assert "standardized" in repr(filled)
    assert rms(((filled.reconstruct() - X) / X.std(axis=0))[np.isnan(A)]) < 0.85
    again = sb.complete(A * units, filled.lam, standardize=True)
    assert_allclose(again.reconstruct(), filled.reconstruct() * units, rtol=1e-6)


@pytest.mark.parametrize(("unit", "origin"), [(1e-200, 0), (1e200, 0), (1.8, 1e6)])
def test_the_answer_follows_the_units(unit, origin):
    plain, changed = sb.complete(SMALL), sb.complete(SMALL * unit + origin)
    assert changed.lam / unit == pytest.approx(plain.lam)
    back = (changed.reconstruct() - origin) / unit
    assert_allclose(back, plain.reconstruct(), atol=1e-6)


@pytest.mark.parametrize(
    "kind", [sparse.coo_array, sparse.csr_array, sparse.csc_array, sparse.csr_matrix]
)
def test_stored_zeros_are_known_and_stored_nans_are_not(kind):
    A = SMALL.round() - 3
    assert (A == 0).sum() > 5
    rows, columns = np.nonzero(~np.isnan(A) | (np.arange(9) == 0))
    stored = kind(
        sparse.coo_array((A[rows, columns][::-1], (rows[::-1], columns[::-1])))
    )
    before = stored.data.copy()
    assert_allclose(
        sb.complete(stored, 1).reconstruct(), sb.complete(A, 1).reconstruct()
    )
    assert_allclose(stored.data, before)


def test_masks_none_and_na_are_gaps():
    expected = sb.complete(SMALL, 1).reconstruct()
    for A in (
        np.ma.masked_equal(np.nan_to_num(SMALL, nan=-99), -99),
        np.where(np.isnan(SMALL), None, SMALL).tolist(),
        pd.DataFrame(SMALL).convert_dtypes(),
    ):
        assert_allclose(sb.complete(A, 1).reconstruct(), expected)


def test_labels_are_honoured_even_when_they_look_like_positions():
    table = pd.DataFrame(SMALL, index=range(13, -1, -1), columns=[*"abcdefghi"])
    filled, expected = sb.complete(table, 1), sb.complete(SMALL, 1).reconstruct()
    labelled = pd.DataFrame(expected, table.index, table.columns)
    pd.testing.assert_frame_equal(filled.reconstruct(), labelled)
    assert filled.predict(13, "b") == pytest.approx(expected[0, 1])
    found = filled.predict(pd.Series([0, 12]), ["i", "a"])
    assert_allclose(found, expected[[13, 1], [8, 0]])
    with pytest.raises(ValueError, match="'z' is not a label of the columns"):
        filled.predict(0, ["a", "z"])


def test_labels_may_be_dates_or_tuples():
    days = pd.date_range("2020-01-01", periods=14)
    pairs = pd.MultiIndex.from_product([[*"abc"], [1, 2, 3]])
    filled = sb.complete(pd.DataFrame(SMALL, days, pairs), 1)
    expected = sb.complete(SMALL, 1).reconstruct()
    assert_allclose(filled.predict(days, ("b", 1)), expected[:, 3])
    assert_allclose(filled.predict("2020-01-02", pairs), expected[1])


def test_predict_broadcasts_positions():
    filled = sb.complete(SMALL, 1, standardize=True)
    whole = filled.reconstruct()
    assert_allclose(filled.predict(np.arange(14)[:, None], range(9)), whole)
    assert filled.predict(-1, 2) == pytest.approx(whole[-1, 2])
    assert filled.predict([], []).shape == (0,)


def test_a_row_or_column_with_nothing_known_gets_the_offsets():
    means = 10.0 * np.arange(20)
    A = with_gaps(low_rank(200, 20, 2) + means, 0.8)
    A[0] = A[:, 7] = np.nan
    filled = sb.complete(A)
    assert_allclose(filled.predict(0, range(20)), filled.column_offsets, atol=1e-9)
    assert_allclose(np.delete(filled.column_offsets - means, 7), 0, atol=0.5)
    expected = filled.column_offsets[7] + filled.scales[7] * filled.row_offsets
    assert_allclose(filled.predict(range(200), 7), expected)


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("value", [0, 0.1])
@pytest.mark.parametrize("shape", [(1, 3), (3, 1), (9, 8)])
def test_a_constant_table_is_filled_with_its_value(shape, value, standardize):
    A = np.full(shape, float(value))
    A[0, 0] = np.nan
    assert_allclose(sb.complete(A, standardize=standardize).reconstruct(), value)


def test_the_whole_matrix_is_never_formed():
    places = np.arange(0, 100_000, 2000)
    rows, columns = places.repeat(50), np.tile(places, 50)
    A = sparse.coo_array((np.ones(2500), (rows, columns)), (100_000, 100_000))
    assert sb.complete(A, 25, k=1, offsets=False).predict(0, 2000) == pytest.approx(
        0.5, 0.01
    )


@pytest.mark.parametrize(
    ("A", "options", "message"),
    [
        ([[np.nan]], {}, "no known entry"),
        ([[1, np.nan]], {}, "too few to choose"),
        ([[1, np.inf]], {}, "infinite value in row 1, column 2"),
        ([[1, "?"]], {}, "not a number"),
        ([1, 2], {}, "2 dimensions"),
        (
            sparse.coo_array(([1, 2], ([1, 1], [0, 0]))),
            {},
            "more than one entry in row 2",
        ),
        (sparse.eye_array(3), {}, "DIA format"),
        (SMALL, {"lam": 0}, "above 0"),
        (SMALL, {"lam": -1}, "not negative"),
        (SMALL, {"offsets": "no"}, "True or False"),
        (SMALL, {"standardize": "no"}, "True or False"),
        (SMALL, {"k": 1.5}, "whole number"),
    ],
)
def test_bad_input_is_refused_with_its_cause(A, options, message):
    with pytest.raises(ValueError, match=message):
        sb.complete(A, **options)


@pytest.mark.parametrize(
    ("rows", "columns", "message"),
    [(14, 0, "has 14 rows"), (0, "a", "whole numbers"), ([0, 1], [0, 1, 2], "shape")],
)
def test_bad_cells_are_refused_with_their_cause(rows, columns, message):
    with pytest.raises(ValueError, match=message):
        sb.complete(SMALL, 5).predict(rows, columns)


def test_limits_are_never_met_in_silence(monkeypatch):
    monkeypatch.setattr(alternating, "MAX_ROUNDS", 1)
    with pytest.warns(RuntimeWarning, match="still falling"):
        sb.complete(SMALL, 1)
    monkeypatch.setattr(alternating, "MAX_NUMBERS", 2 * (14 + 9))
    with pytest.raises(ValueError, match="k=2"):
        sb.complete(SMALL, 0.1)


def test_a_search_cut_short_by_memory_says_so_and_k_lifts_it(monkeypatch):
    monkeypatch.setattr(choosing, "SEARCH_NUMBERS", 0)
    A = with_gaps(low_rank(100, 100, 25, noise=1), 0.9)
    with pytest.warns(RuntimeWarning, match="give a larger k"):
        short = sb.complete(A)
    assert sb.complete(A, k=25).error < short.error / 2


TEN_MILLION = """
import tracemalloc, numpy as np, shrinkbook as sb
from scipy import sparse

rng = np.random.default_rng(0)
P, Q = rng.normal(size=(2, 5, 100_000))
rows = np.arange(100_000).repeat(100)
columns = np.tile(np.arange(100) * 100, 100_000) + rng.integers(100, size=10**7)
values = rng.normal(size=10**7) + sum(p[rows] * q[columns] for p, q in zip(P, Q))
A = sparse.csr_array((values, (rows, columns)))
del rows, columns, values
tracemalloc.start()
filled = sb.complete(A)
misses = filled.predict(np.arange(500)[:, None], range(500)) - P[:, :500].T @ Q[:, :500]
print(tracemalloc.get_traced_memory()[1] + 2 * A.data.nbytes, misses.std())
"""


@pytest.mark.slow
def test_ten_million_entries_fit_in_two_gigabytes():
    printed = subprocess.check_output([sys.executable, "-c", TEN_MILLION], text=True)
    peak, error = map(float, printed.split())
    assert peak < 1.8e9  # leaves room for Python itself
    assert error < 0.5  # half the noise in the known entries


def test_a_tiny_lam_goes_on_to_the_minimum_or_says_that_it_did_not(monkeypatch):
    rng = np.random.default_rng(0)
    luck = rng.random((60, 60))
    for r in 2, 6, 12:
        truth = rng.standard_normal((60, r)) @ rng.standard_normal((r, 60)) / r**0.5
    filled = sb.complete(np.where(luck < 0.7, truth, np.nan), 0.001, offsets=False)
    residual = (truth - filled.reconstruct()) * (luck < 0.7)
    assert np.linalg.norm(residual, 2) < 1.031 * 0.001  # Theorem 14.4
    monkeypatch.setattr(alternating, "MAX_ROUNDS", 50)
    with pytest.warns(RuntimeWarning, match="still falling"):  # barely recoverable
        sb.complete(np.where(luck < 0.6, truth, np.nan), 0.001, offsets=False)
