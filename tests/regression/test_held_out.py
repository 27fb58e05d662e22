"""Any splits, a λ for each target, and the held-out predictions."""

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import model_selection

import shrinkbook as sb
from shrinkbook.regression import k_fold, leave_one_out
from shrinkbook.spectral.systems import folds

pytestmark = pytest.mark.usefixtures("every_route")

LAMS = [30, 0, 0.5]
SPLITTERS = {
    "forward": model_selection.TimeSeriesSplit(2, gap=1),
    "repeated": model_selection.RepeatedKFold(n_splits=2, n_repeats=3, random_state=0),
    "shuffled": model_selection.ShuffleSplit(3, train_size=4, random_state=0),
    "dealt": model_selection.KFold(3, shuffle=True, random_state=0),
}


def refit(exact, X, y, w, lam, pairs):
    """The predictions for the test rows of all splits, end to end."""
    fits = [exact.fit(X[train], y[train], lam, w[train]) for train, _ in pairs]
    return np.hstack([X[p[1]] @ c + b0 for p, (c, b0) in zip(pairs, fits, strict=True)])


@pytest.mark.parametrize("splitter", SPLITTERS.values(), ids=SPLITTERS)
@pytest.mark.parametrize("shape", [(14, 3), (9, 11)])
@pytest.mark.parametrize("room", [0, 1e6])
def test_any_splits_equal_refitting(
    make_data, exact, monkeypatch, splitter, shape, room
):
    monkeypatch.setattr(k_fold, "MAX_FLOATS", room)
    X, y, w = make_data(*shape)
    pairs = list(splitter.split(X))
    found = np.array([refit(exact, X, y, w, lam, pairs) for lam in LAMS])
    tested = np.concatenate([test for _, test in pairs])
    mse = np.average((found - y[tested]) ** 2, axis=1, weights=w[tested])
    by_row = [found[mse.argmin(), tested == row] for row in range(len(y))]
    predictions = [each.mean() if each.size else np.nan for each in by_row]
    masks = [[np.isin(range(len(y)), rows) for rows in pair] for pair in pairs]
    for matrix, how in [
        (X, splitter),
        (X, iter(pairs)),
        (sparse.csr_array(X), masks),
        (da.from_array(X, 5), pairs),
    ]:
        cv = sb.ridge_cv(matrix, y, LAMS, folds=how, weights=w)
        assert_allclose(cv.mse, mse, rtol=1e-8)
        assert_allclose(cv.predictions, predictions, rtol=1e-8)


def test_repeating_the_same_folds_does_not_shrink_the_standard_error(make_data):
    X, y, _ = make_data(40, 3)
    pairs = list(model_selection.KFold(10).split(X))
    once, often = (sb.ridge_cv(X, y, LAMS, folds=pairs * n) for n in (1, 9))
    assert (once.method, often.method) == ("10-fold", "90-split")
    assert_allclose(often.mse, once.mse)
    assert_allclose(often.se, once.se * np.sqrt(9 * 9 / 89))  # from ddof=1 alone


@pytest.mark.parametrize("how", ["loo", "gcv", "twice", "labels", "turns"])
def test_predictions_come_from_fits_without_the_row(data, exact, monkeypatch, how):
    X, y, w = data
    X[:, 0] = np.eye(len(y))[2]  # this row has leverage 1
    if how == "twice":
        how = "loo"
        monkeypatch.setattr(leave_one_out, "MAX_FLOATS", 0)
    labels = None if how in ("loo", "gcv") else np.arange(len(y)) % 3
    if how == "turns":
        monkeypatch.setattr(folds, "MAX_STORED_ENTRIES", 0)
    cv = sb.ridge_cv(X, y, LAMS, folds=how if labels is None else labels, weights=w)
    errors = exact.held_out(X, y, cv.best.lam, labels, w)
    assert_allclose(cv.predictions, y - errors, rtol=1e-8)


@pytest.mark.parametrize("how", ["loo", model_selection.KFold(3), SPLITTERS["forward"]])
def test_a_row_of_weight_zero_keeps_its_place(make_data, how):
    X, y, w = make_data(15, 3)
    w[12], y[12] = 0, 1e9
    predictions = sb.ridge_cv(X, y, folds=how, weights=w).predictions
    assert np.isnan(predictions[12])
    assert np.abs(predictions - y)[[11, 13, 14]].max() < 5


@pytest.mark.parametrize("how", ["loo", "gcv", 3, SPLITTERS["forward"]])
@pytest.mark.parametrize("shape", [(30, 4), (12, 15)])
def test_per_target_equals_one_call_for_each(make_data, shape, how):
    X, y, w = make_data(*shape)
    noise = np.random.default_rng(1).normal(size=(len(y), 5))
    Y, lams = y[:, None] + noise * [0, 5, 50, 500, 500], np.geomspace(1e3, 1e-3, 13)
    together = sb.ridge_cv(X, Y, lams, folds=how, weights=w, per_target=True)
    assert len(set(together.best.lam)) > 1
    for target, column in enumerate(Y.T):
        alone = sb.ridge_cv(X, column, lams, folds=how, weights=w)
        for name in "mse", "se", "predictions":
            assert_allclose(getattr(together, name)[:, target], getattr(alone, name))
        for many, one in (together.best, alone.best), (together.one_se, alone.one_se):
            assert many.lam[target] == one.lam
            assert many.df[target] == pytest.approx(one.df)
            assert_allclose(many.predict(X)[:, target], one.predict(X))
    assert f"best lam={min(together.best.lam):.4g} to " in repr(together)


def test_an_outlier_in_one_fold_costs_the_others_no_digits(make_data, exact):
    X, y, _ = make_data(20, 3)
    X[0, 0], y[1], labels = 1e7, 1e7, np.arange(20) % 4
    cv = sb.ridge_cv(X, y, [0.5], folds=labels)
    errors = exact.held_out(X, y, 0.5, labels)
    assert_allclose(cv.mse, np.mean(errors**2), rtol=1e-9)
    assert_allclose(cv.predictions, y - errors, rtol=1e-8)


def test_one_hot_columns_in_every_fold(make_data, exact):
    X, y, w = make_data(36, 2)
    X, labels = np.column_stack([X, np.eye(4)[np.arange(36) % 4]]), np.arange(36) % 3
    cv = sb.ridge_cv(X, y, LAMS, folds=labels, weights=w)
    assert_allclose(cv.mse, exact.mse(X, y, LAMS, labels, w), rtol=1e-10)


def test_one_sparse_training_row():
    X = sparse.csr_array([[1.0, 2], [3, 1], [2, 5]])
    options = {"folds": [([0], [1, 2])], "intercept": False, "standardize": False}
    cv = sb.ridge_cv(X, [1, 2, 3], [1], **options)  # β = (1, 2)/(5 + 1)
    assert_allclose(cv.predictions, [np.nan, 5 / 6, 12 / 6])


@pytest.mark.parametrize("how", [model_selection.GroupKFold(2), model_selection.KFold])
def test_a_splitter_that_fails_gets_a_way_out(make_data, how):
    X, y, _ = make_data(9, 2)
    with pytest.raises(ValueError, match=r"folds=splitter.split\(X, y, groups\)"):
        sb.ridge_cv(X, y, folds=how)
