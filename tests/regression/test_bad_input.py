import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import shrinkbook as sb

pytestmark = pytest.mark.usefixtures("every_route")

X = np.array([[1.0, 4], [2, 1], [3, 5], [5, 2]])
y = np.array([3.0, 2, 6, 5])
TABLE = pd.DataFrame(X, columns=["a", "b"])

FITS = {
    "ridge": lambda X, y, **options: sb.ridge(X, y, 1, **options),
    "path": sb.ridge_path,
    "loo": sb.ridge_cv,
    "2-fold": lambda X, y, **options: sb.ridge_cv(X, y, folds=2, **options),
    "pcr": lambda X, y, **options: sb.pcr(X, y, 1, **options),
}


def spoil(array, place, value):
    array = np.array(array, dtype=float if isinstance(value, float) else object)
    array[place] = value
    return array


@pytest.mark.parametrize("fit", FITS.values(), ids=FITS)
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": spoil(X, (2, 1), np.nan)}, "X has a missing value.*row 3, column 2"),
        ({"X": spoil(X, (2, 1), None)}, "X has a missing value.*row 3, column 2"),
        ({"X": spoil(X, (0, 0), -np.inf)}, "X has an infinite value.*row 1, column 1"),
        ({"X": spoil(np.eye(4, 7), (1, 5), np.nan)}, "row 2, column 6"),
        ({"X": sparse.csc_array(spoil(X, (3, 0), np.inf))}, "row 4, column 1"),
        ({"X": np.ma.masked_equal(X, 3)}, "missing value.*row 3, column 1"),
        ({"X": spoil(X, (2, 1), np.nan), "weights": [0, 1, 1, 1]}, "row 3, column 2"),
        ({"X": spoil(X, (1, 1), "tall")}, "'tall' in row 2, column 2"),
        ({"X": TABLE.assign(b=list("wxyz"))}, "'w' in row 1, column b"),
        ({"X": TABLE.assign(b=pd.Timestamp("2020-01-01"))}, "row 1, column b"),
        ({"X": X * 1j}, "X has type complex"),
        ({"X": X * [1, 1e200]}, "column 2 of X are too large"),
        ({"X": X * [1e-200, 1]}, "column 1 of X are too small"),
        ({"X": X[:, 0]}, "X must have 2 dimensions"),
        ({"X": [[1, 2], [3]]}, "rows of X differ in length"),
        ({"X": X[:0], "y": y[:0]}, "X is empty"),
        ({"X": X[:, :0]}, "X is empty"),
        ({"y": y[:3]}, "X has 4 rows but y has 3"),
        ({"y": y * 1e80}, "largest value of y has size 6e.80. Change its units"),
        ({"y": 1.0}, "y must have shape"),
        ({"y": spoil(y, 3, np.nan)}, "y has a missing value.*row 4"),
        ({"X": TABLE, "y": pd.Series(y)[::-1]}, "same index in different orders"),
        ({"weights": [1, -1, 1, 1]}, "weights must be .* not negative.*entry 2"),
        ({"weights": [1, 1]}, "one weight for each row"),
        ({"weights": [0, 0, 0, 0]}, "weights are all zero"),
        ({"weights": [1e-170] * 4}, "largest value of weights has size 1e-170"),
        ({"X": TABLE["a"]}, r"Use to_frame\(\) for one column"),
        ({"intercept": np.ones(2)}, "intercept must be True or False"),
        ({"standardize": "no"}, "standardize must be True or False"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_bad_data_is_named(fit, change, message):
    with pytest.raises(ValueError, match=message):
        fit(**{"X": X, "y": y} | change)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sb.ridge(X, y, -1), "lam must be finite and not negative, but is -1"),
        (lambda: sb.ridge(X, y, np.inf), "lam must be finite"),
        (lambda: sb.ridge(X, y, None), "exactly one of lam, the penalty, and df"),
        (lambda: sb.ridge(X, y, 1, df=1), "exactly one of lam"),
        (lambda: sb.ridge(X, y, df=2.5), "df must be above 0 and at most 2, the rank"),
        (lambda: sb.ridge(X, y, df=0), "df must be above 0"),
        (lambda: sb.ridge_cv(X, y, per_target="no"), "per_target must be True or"),
        (lambda: sb.ridge_cv(X, y, folds=[]), "folds must be"),
        (lambda: sb.ridge_cv(X, y, folds=[([0, 1], [1])]), "1 is in both train and"),
        (lambda: sb.ridge_cv(X, y, folds=[([0], [4])]), "split 1 .* from 0 to 3"),
        (lambda: sb.ridge_cv(X, y, folds=[([0], [-1])]), "from 0 to 3"),
        (lambda: sb.ridge_cv(X, y, folds=[([0.5], [1])]), "whole numbers"),
        (lambda: sb.ridge_cv(X, y, folds=[([], [1])]), "a training row"),
        (lambda: sb.ridge_cv(X, y, folds=[([0], [])]), "holds out no row"),
        (lambda: sb.ridge_cv(X, y, folds=[([0], [1]), [2]]), "split 2 .* a pair"),
        (
            lambda: sb.ridge_cv(X, y, folds=np.ma.masked_equal([0, 1, 9, 1], 9)),
            "no label in row 3",
        ),
        (lambda: sb.ridge(X, y, [1, 2]), "lam must be one number"),
        (lambda: sb.ridge_path(X, y, [1, np.nan]), "lams .*entry 2"),
        (lambda: sb.ridge_path(X, y, []), "lams must be a list"),
        (lambda: sb.pcr(X, y, 3), "k must be a whole number from 1 to 2"),
        (lambda: sb.pcr(X, y, 1.5), "k must be a whole number"),
        (
            lambda: sb.ridge_cv(X, y, folds=5),
            "folds must be a whole number from 2 to 4",
        ),
        (lambda: sb.ridge_cv(X, y, folds="kfold"), "folds must be .* but is 'kfold'"),
        (lambda: sb.ridge_cv(X, y, folds=[0, 1]), "a label for each of the 4 rows"),
        (lambda: sb.ridge_cv(X, y, folds=[7] * 4), "at least two labels"),
        (lambda: sb.ridge_cv(X, y, folds=[0, 1, None, 1]), "no label in row 3"),
        (lambda: sb.ridge_cv(X, y, folds=[0, np.nan, 0, 1]), "no label in row 2"),
        (lambda: sb.ridge_cv(X, y, folds=["a", np.nan] * 2), "no label in row 2"),
        (lambda: sb.ridge_cv(X, y, folds=pd.array(["a", None] * 2)), "label in row 2"),
        (lambda: sb.ridge(TABLE[["a", "a"]], y, 1).predict(TABLE), "'a' repeats"),
        (lambda: sb.ridge(TABLE, y, 1).predict(TABLE[["b", "a", "b"]]), "'b' repeats"),
        (lambda: sb.ridge_cv(X[:1], y[:1]), "Cross-validation needs 2"),
        (lambda: sb.ridge(X, y, 1).predict([[1, 2, 3]]), "3 columns but the fit has 2"),
        (lambda: sb.ridge(X, y, 1).predict([[1, np.nan]]), "row 1, column 2"),
        (lambda: sb.ridge(TABLE, y, 1).predict(TABLE[["a"]]), "no column 'b'"),
        (lambda: sb.filter_factors([1, -2]), "s must be .*entry 2"),
        (lambda: sb.filter_factors([1], lam=1, k=1), "not both"),
        (lambda: sb.filter_factors([1], k=2), "k must be a whole number from 0 to 1"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
