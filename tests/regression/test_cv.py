import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import shrinkbook as sb
from shrinkbook.spectral import blocks
from shrinkbook.spectral.systems import folds, tall

pytestmark = pytest.mark.usefixtures("every_route")

LAMS = [0, 1e-12, 0.7, 300]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("labelled", [False, True], ids=["loo", "3-fold"])
def test_cross_validation_equals_refitting(data, options, weighted, labelled, exact):
    X, y, w = data
    options["weights"] = w if weighted else None
    labels = np.arange(len(y)) % 3 if labelled else None
    expected = exact.mse(X, y, LAMS, labels, **options)
    for matrix in X, sparse.csr_array(X):
        cv = sb.ridge_cv(
            matrix, y, LAMS, folds=labels if labelled else "loo", **options
        )
        assert_allclose(cv.mse, expected, rtol=1e-8)
    assert_allclose(cv.best.coef, exact.fit(X, y, cv.best.lam, **options)[0], rtol=1e-8)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("kind", ["alone", "outlier", "heavy", "repeated"])
def test_leave_one_out_at_leverage_one_or_nearly(make_data, exact, kind, standardize):
    X, y, w = make_data(6, 9) if kind == "repeated" else make_data(12, 4)
    if kind == "alone":  # two rows that are each the only member of a category
        X[:, :2] = np.eye(12)[:, [3, 7]]
    elif kind == "outlier":
        X[5, 1] = 1e7
    elif kind == "heavy":
        w[2] = 1e10
    else:  # wide, and only the twins have leverage below 1
        X[1] = X[4]
    options = {"weights": w, "standardize": standardize}
    cv = sb.ridge_cv(X, y, LAMS, **options)
    assert_allclose(cv.mse, exact.mse(X, y, LAMS, **options), rtol=1e-7)


@pytest.mark.parametrize("labels", [None, np.arange(20) % 4])
def test_nearly_noiseless_errors_keep_their_digits(make_data, exact, labels):
    X, y, _ = make_data(20, 3, noise=1e-9)
    cv = sb.ridge_cv(X, y, [0, 1e-9], folds="loo" if labels is None else labels)
    assert cv.mse.max() < 1e-16
    assert_allclose(cv.mse, exact.mse(X, y, [0, 1e-9], labels), rtol=1e-4)


def test_a_column_that_is_constant_in_one_training_set(make_data, exact):
    X, y, _ = make_data(12, 3)
    labels = np.arange(12) // 4
    X[:, 0] = np.where(labels == 1, X[:, 0] + 50, 0.1)
    cv = sb.ridge_cv(X, y, LAMS, folds=labels)
    assert_allclose(cv.mse, exact.mse(X, y, LAMS, labels), rtol=1e-9)


@pytest.mark.parametrize("limit", [0, 20, 2**27], ids=["singly", "in-pairs", "all"])
def test_folds_spread_over_many_blocks(make_data, exact, monkeypatch, limit):
    X, y, w = make_data(100, 2)
    labels = np.repeat(["north", "south", "west"], [60, 30, 10])
    monkeypatch.setattr(blocks, "BLOCK_ENTRIES", 1)
    monkeypatch.setattr(folds, "MAX_STORED_ENTRIES", limit)
    cv = sb.ridge_cv(X, y, [0, 5], folds=labels, weights=w)
    assert_allclose(cv.mse, exact.mse(X, y, [0, 5], labels, w), rtol=1e-9)


def test_many_labels_do_not_each_cost_a_pass(make_data, monkeypatch):
    X, y, _ = make_data(300, 2)
    rows_read, measure = [], tall.moments_of

    def counted(X, *rest):
        rows_read.append(len(X))
        return measure(X, *rest)

    monkeypatch.setattr(tall, "moments_of", counted)
    monkeypatch.setattr(folds, "MAX_STORED_ENTRIES", 8 * 100)  # 100 folds at a time
    cv = sb.ridge_cv(X, y, [0], folds=300)
    assert sum(rows_read) == (3 + 2) * 300  # two turns again, for the predictions
    A = np.column_stack([np.ones(300), X])
    hat = A @ np.linalg.pinv(A)
    assert_allclose(cv.mse, np.mean(((y - hat @ y) / (1 - hat.diagonal())) ** 2))


@pytest.mark.parametrize("how", ["loo", "gcv", 3])
@pytest.mark.parametrize("lams", [[1, 3, 2], [2, 1, 3], [3, 2, 1]])
def test_a_tie_goes_to_the_largest_lam(make_data, how, lams):
    X, _, _ = make_data(14, 4)
    assert sb.ridge_cv(X, np.zeros(14), lams, folds=how).best.lam == 3


def test_gcv_matches_its_formula(make_data):
    X, y, w = make_data(14, 4)
    w[3] = 0
    A, W = np.column_stack([np.ones(14), X]), np.diag(w)
    for lam in 0, 2.0:
        hat = A @ np.linalg.solve(A.T @ W @ A + np.diag([0] + [lam] * 4), A.T @ W)
        expected = w @ (y - hat @ y) ** 2 / w.sum() / (1 - np.trace(hat) / 13) ** 2
        cv = sb.ridge_cv(X, y, [lam], folds="gcv", weights=w, standardize=False)
        assert cv.mse[0] == pytest.approx(expected, rel=1e-10)


def test_gcv_is_infinite_where_the_fit_uses_every_row(make_data):
    X, y, _ = make_data(6, 9)
    cv = sb.ridge_cv(X, y, [0, 1e-14, 1e-7], folds="gcv")
    assert cv.mse[0] == cv.se[0] == np.inf
    assert cv.mse[1] == pytest.approx(cv.mse[2], rel=1e-5)
    assert cv.best.lam > 0


@pytest.mark.parametrize("labels", [None, np.arange(14) % 4])
def test_standard_errors_and_the_one_se_rule(make_data, exact, labels):
    X, y, _ = make_data(14, 4, noise=3)
    lams = np.array([30, 0.1, 1000, 3, 10, 1])
    held = np.arange(14) if labels is None else labels
    losses = np.array([exact.held_out(X, y, lam, labels) for lam in lams]) ** 2
    by_fold = np.array([losses[:, held == g].mean(axis=1) for g in set(held)])
    mse, se = losses.mean(axis=1), by_fold.std(axis=0, ddof=1) / len(by_fold) ** 0.5
    cv = sb.ridge_cv(X, y, lams, folds="loo" if labels is None else labels)
    assert_allclose(cv.se, se)
    assert cv.best.lam == lams[mse.argmin()]
    assert (
        cv.one_se.lam == lams[mse <= mse.min() + se[mse.argmin()]].max() > cv.best.lam
    )


@pytest.mark.parametrize("how", ["loo", "gcv", 3])
def test_several_targets_share_one_pooled_error(data, how):
    X, y, w = data
    targets = [y, np.sin(y)]
    each = [sb.ridge_cv(X, t, [0.1, 9], folds=how, weights=w).mse for t in targets]
    both = sb.ridge_cv(X, np.column_stack(targets), [0.1, 9], folds=how, weights=w)
    assert_allclose(both.mse, np.mean(each, axis=0))


def test_random_folds_follow_the_seed_and_cover_each_row_once(make_data, exact):
    X, y, _ = make_data(14, 4)
    first, again, other = (sb.ridge_cv(X, y, folds=4, seed=s).mse for s in (1, 1, 2))
    assert_array_equal(first, again)
    assert not np.allclose(first, other)
    one_each = sb.ridge_cv(X, y, [2], folds=14).mse
    assert_allclose(one_each, exact.mse(X, y, [2], np.arange(14)))


@pytest.mark.parametrize("how", ["loo", "gcv", 2])
def test_two_rows_are_enough(how):
    cv = sb.ridge_cv([[1], [2]], [1, 4], [1e12], folds=how)
    assert_allclose(cv.mse, 9)  # each row is predicted by the other


def test_the_summary_says_when_the_best_is_on_an_edge(make_data):
    X, y, _ = make_data(14, 4, noise=3)
    assert "edge of the grid: its smallest" in repr(sb.ridge_cv(X, y, [1e4, 100, 1e3]))
    assert "edge of the grid: its largest" in repr(sb.ridge_cv(X, y, [1e-6, 1e-3]))
    assert "edge" not in repr(sb.ridge_cv(X, y))


@pytest.mark.parametrize(
    "n", [100_000, pytest.param(1_000_000, marks=pytest.mark.slow)]
)
def test_leave_one_out_needs_little_memory_beyond_its_input(n):
    rng = np.random.default_rng(0)
    X, y = rng.random((n, 100)), rng.random(n)
    tracemalloc.start()
    cv = sb.ridge_cv(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
    assert cv.mse.min() == pytest.approx(1 / 12, rel=0.02)  # y is pure noise
