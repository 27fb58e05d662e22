"""Small inputs modelled on other libraries' bug reports, with answers from mpmath."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import shrinkbook as sb

pytestmark = pytest.mark.usefixtures("every_route")

X = np.array([[1, 4], [2, 1], [3, 5], [5, 2], [6, 7], [8, 3]])
y = [3.1, 2.4, 6.2, 5.9, 10.3, 9.1]


def unscaled_cv(X, lams, y=y, **options):
    return sb.ridge_cv(X, y, lams, standardize=False, **options)


def test_weights_do_not_turn_a_constant_column_into_a_predictor():
    constant = np.column_stack([X[:, 0], np.full(6, 0.7)])
    fit = sb.ridge(constant, y, 1, weights=[0.3, 1.1, 0.7, 2.3, 0.9, 1.7])
    assert_allclose(fit.coef, [0.9009951672389673, 0], rtol=1e-10)
    assert_allclose(fit.intercept, 2.085009947130321, rtol=1e-10)


def test_leave_one_out_with_a_zero_weight():
    cv = unscaled_cv(X, [1], weights=[1, 2, 0, 1, 3, 0.5])
    assert_allclose(cv.mse, [0.7676111448812215], rtol=1e-10)


def test_leave_one_out_on_wide_data_near_zero():
    wide = [
        [2, 7, 1, 8, 2, 8],
        [3, 1, 4, 1, 5, 9],
        [1, 6, 1, 8, 0, 3],
        [5, 7, 7, 2, 1, 5],
    ]
    cv = unscaled_cv(wide, [1e-14, 1e-8, 100], y=[1.5, -2, 4, 0.5])
    expected = [1.9121055076781157, 1.9121055087827816, 5.8038248291593995]
    assert_allclose(cv.mse, expected, rtol=1e-10)
    assert cv.best.lam == 1e-14


def test_a_grid_may_hold_zero():
    cv = unscaled_cv(X, [0, 1, 10])
    expected = [0.16629783214263708, 0.18828224329118215, 1.6208365439627712]
    assert_allclose(cv.mse, expected, rtol=1e-10)
    assert cv.best.lam == 0


def test_the_only_member_of_a_category():
    cv = unscaled_cv(np.column_stack([X, [0, 0, 0, 1, 0, 0]]), [1e-14, 1])
    assert_allclose(cv.mse, [0.28611465006743775, 0.19077546559039865], rtol=1e-10)
    assert cv.best.lam == 1


def test_gcv_is_not_leave_one_out():
    uneven, lams = np.vstack([X[:5], [30, 3]]), [0.1, 10, 100]
    gcv = [6.625593728322254, 6.560365347720325, 9.700297923106536]
    loo = [89.70162597536739, 37.946091296531115, 7.8918601181443275]
    assert_allclose(unscaled_cv(uneven, lams, folds="gcv").mse, gcv, rtol=1e-10)
    assert_allclose(unscaled_cv(uneven, lams).mse, loo, rtol=1e-10)


def test_k_fold_weighs_both_training_and_scoring():
    cv = unscaled_cv(
        X, [0.1, 10], folds=[0, 0, 1, 1, 2, 2], weights=[1, 5, 1, 0.2, 3, 1]
    )
    assert_allclose(cv.mse, [0.15614610679893395, 10.193318076800228], rtol=1e-10)
    assert cv.best.lam == 0.1


def test_dependent_columns_get_the_minimum_norm():
    fit = sb.ridge(np.column_stack([X, X.sum(axis=1)]), y, 0, standardize=False)
    expected = [0.3926335174953959, 0.15353449497095914, 0.546168012466355]
    assert_allclose(fit.coef, expected, rtol=1e-10)
    assert_allclose(fit.intercept, -0.31058223544411406, rtol=1e-10)


def test_sparse_input_has_an_exact_intercept():
    columns = [range(2019, 2025), [0, 1, 0, 0, 1, 1], [150e3, 0, 98e3, 0, 210e3, 0]]
    S = sparse.csr_matrix(np.column_stack(columns))
    fit = sb.ridge(S, y, 1, standardize=False, weights=[1, 2, 1, 3, 1, 2])
    expected = [1.5845292441719463, -0.15427330908661177, 1.4282448875090797e-05]
    assert_allclose(fit.coef, expected, rtol=1e-10)
    assert_allclose(fit.intercept, -3197.9897724463594, rtol=1e-10)


def test_named_columns_in_another_order():
    fit = sb.ridge(pd.DataFrame(X, columns=["a", "b"]), y, 1, standardize=False)
    assert_allclose(
        fit.predict(pd.DataFrame({"b": [9], "a": [2]})), [7.786563920173879]
    )


def test_a_missing_value_in_a_nullable_column():
    table = pd.DataFrame(X, columns=["a", "b"], dtype="Int64")
    table.loc[2, "b"] = pd.NA
    with pytest.raises(ValueError, match=r"missing value.*row 3, column b"):
        sb.ridge(table, y, 1)
