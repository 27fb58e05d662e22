"""The package's functions as scikit-learn estimators, for pipelines and searches.

They follow scikit-learn's conventions, so `coef_` has one row per target. The full
result of the function behind each one is kept in `result_`.
"""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from scipy import sparse

from shrinkbook import checks, labels
from shrinkbook.checks import Array, unmasked
from shrinkbook.extras import require
from shrinkbook.lowrank.pca import pca
from shrinkbook.lowrank.truncation import truncated_svd
from shrinkbook.regression.classes import ridge_classifier
from shrinkbook.regression.cv import ridge_cv
from shrinkbook.regression.fit import Fit, ridge

require("sklearn", "data")

from sklearn import base  # noqa: E402
from sklearn.utils import validation  # noqa: E402

# The functions look for NaN themselves, and say where it is.
_ACCEPTED = {"accept_sparse": True, "dtype": np.float64, "ensure_all_finite": False}


def _by_position(cv: Any, X: Any) -> Any:
    """`cv`, refusing as it is read any (train, test) pair that may mean X's labels."""

    def checked(pair: Any) -> Any:
        for rows in pair if isinstance(pair, list | tuple) else ():
            labels.require_positions(rows, X, "cv")
        return pair

    return map(checked, cv) if isinstance(cv, Iterator | list | tuple) else cv


class _Estimator(base.BaseEstimator):
    """scikit-learn's own checks drop labels and masks, so ours come first."""

    def _fitted_rows(self, X: Any, *y: Any, **options: Any) -> Any:
        self._columns = checks.column_names(X)
        given = map(unmasked, (X, *y))
        return validation.validate_data(self, *given, **options, **_ACCEPTED)

    def _new_rows(self, X: Any) -> Any:
        validation.check_is_fitted(self)
        X = unmasked(labels.match_columns(X, self._columns, "X"))
        return validation.validate_data(self, X, reset=False, **_ACCEPTED)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class _Regressor(base.MultiOutputMixin, base.RegressorMixin, _Estimator):
    def _training_rows(self, X: Any, y: Any, weights: Any, **checks: Any) -> tuple:
        """X and y as arrays, and the options that every ridge function takes."""
        labels.require_same_rows(X=X, y=y, sample_weight=weights)
        X, y = self._fitted_rows(X, y, multi_output=True, **checks)
        options = {"standardize": self.standardize, "intercept": self.intercept}
        return X, y, options | {"weights": weights}

    def _keep(self, fit: Fit) -> Self:
        self._fit, self.coef_, self.intercept_ = fit, fit.coef.T, fit.intercept
        return self

    def predict(self, X: Any) -> Array:
        """Predictions of shape (n,), or (n, t) for t targets."""
        X = self._new_rows(X)
        return self._fit.predict(X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R², the share of the variance of y that the predictions explain."""
        labels.require_same_rows(X=X, y=y, sample_weight=sample_weight)
        return super().score(X, unmasked(y), unmasked(sample_weight))


class Ridge(_Regressor):
    """`shrinkbook.ridge` as an estimator; chapter 2 derives it.

    Unlike scikit-learn's own ``Ridge``, it standardises the columns by default.

    Attributes
    ----------
    coef_ : array of shape (p,), or (t, p) for t targets
    intercept_ : float, or array of shape (t,)
    result_ : Fit

    Examples
    --------
    >>> model = sb.estimators.Ridge(lam=3).fit([[0], [1], [2]], [0, 2, 4])
    >>> model.predict([[3]]).round(6)
    array([4.])
    """

    def __init__(
        self, lam: float = 1.0, *, standardize: bool = True, intercept: bool = True
    ) -> None:
        self.lam = lam
        self.standardize = standardize
        self.intercept = intercept

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit to X of shape (n, p) and y of shape (n,) or (n, t)."""
        X, y, options = self._training_rows(X, y, sample_weight)
        self.result_ = ridge(X, y, self.lam, **options)
        return self._keep(self.result_)


class RidgeCV(_Regressor):
    """`shrinkbook.ridge_cv` as an estimator; chapter 4 explains it.

    Parameters
    ----------
    lams, seed, per_target, standardize, intercept
        As for `ridge_cv`.
    cv : "loo", "gcv", int, a splitter or a list of (train, test) rows
        The `folds` of `ridge_cv`, under scikit-learn's name for it.
    one_se : bool
        Take the largest λ within one standard error of the best.

    Attributes
    ----------
    lam_ : float
        The chosen λ; with `per_target`, an array of shape (t,).
    coef_, intercept_
        As for `Ridge`.
    result_ : CrossValidation

    Examples
    --------
    >>> X = [[1, 4], [2, 1], [3, 5], [5, 2], [6, 7], [8, 3]]
    >>> sb.estimators.RidgeCV([0.01, 1, 100]).fit(X, [3, 5, 4, 4, 9, 8]).lam_
    1.0
    """

    def __init__(
        self,
        lams: Any = None,
        *,
        cv: Any = "loo",
        one_se: bool = False,
        seed: int = 0,
        per_target: bool = False,
        standardize: bool = True,
        intercept: bool = True,
    ) -> None:
        self.lams = lams
        self.cv = cv
        self.one_se = one_se
        self.seed = seed
        self.per_target = per_target
        self.standardize = standardize
        self.intercept = intercept

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None
    ) -> Self:
        """Choose λ and refit on all rows. `groups` goes to a splitter in `cv`."""
        labels.require_same_rows(X=X, y=y, groups=groups, cv=self.cv)
        folds = _by_position(self.cv, X)
        X, y, options = self._training_rows(X, y, sample_weight, ensure_min_samples=2)
        if hasattr(folds, "get_n_splits"):
            folds = folds.split(X, y, groups)
        elif groups is not None:
            raise ValueError("groups needs a splitter: set cv=GroupKFold().")
        options |= {"folds": folds, "seed": self.seed, "per_target": self.per_target}
        self.result_ = ridge_cv(X, y, self.lams, **options)
        chosen = self.result_.one_se if self.one_se else self.result_.best
        self.lam_ = chosen.lam
        return self._keep(chosen)


class RidgeClassifier(base.ClassifierMixin, _Estimator):
    """`shrinkbook.ridge_classifier` as an estimator; chapter 15 explains it.

    Like scikit-learn's ``RidgeClassifierCV`` it chooses λ, but it standardises the
    columns by default.

    Parameters
    ----------
    lams, seed, standardize
        As for `ridge_classifier`.
    cv : "loo", "gcv", int, a splitter or a list of (train, test) rows
        Its `folds`, under scikit-learn's name.

    Attributes
    ----------
    classes_ : array of shape (c,)
    lam_ : float
    coef_ : array of shape (c, p), or (1, p) for two classes
    intercept_ : array of shape (c,), or (1,)
        These give `decision_function`.
    result_ : Classifier

    Examples
    --------
    >>> X, labels = [[0], [1], [4], [5]], ["low", "low", "high", "high"]
    >>> sb.estimators.RidgeClassifier().fit(X, labels).predict([[6]]).tolist()
    ['high']
    """

    def __init__(
        self,
        lams: Any = None,
        *,
        cv: Any = "loo",
        seed: int = 0,
        standardize: bool = True,
    ) -> None:
        self.lams = lams
        self.cv = cv
        self.seed = seed
        self.standardize = standardize

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Choose λ, and fit to X of shape (n, p) and labels y of shape (n,)."""
        labels.require_same_rows(X=X, y=y, sample_weight=sample_weight, cv=self.cv)
        folds = _by_position(self.cv, X)
        # scikit-learn checks the shape of y. Its values go to our function as given.
        blank = None if y is None else np.zeros(np.asarray(y).shape)
        X, _ = self._fitted_rows(X, blank)
        options = {"folds": folds, "seed": self.seed, "standardize": self.standardize}
        result = ridge_classifier(X, y, self.lams, weights=sample_weight, **options)
        self.result_, self.classes_, self.lam_ = result, result.classes, result.lam
        B, b = result.cv.best.coef.T, result.cv.best.intercept
        if len(b) == 2:  # scikit-learn wants one score: the second less the first
            B, b = np.diff(B, axis=0), np.diff(b)
        self.coef_, self.intercept_ = B, b
        return self

    def decision_function(self, X: Any) -> Array:
        """Scores of shape (n, c). With two classes, (n,): positive for the second."""
        X = self._new_rows(X)
        scores = self.result_.scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> np.ndarray:
        """A label for each row of X."""
        X = self._new_rows(X)
        return self.result_.predict(X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the rows that are put in the right class."""
        labels.require_same_rows(X=X, y=y, sample_weight=sample_weight)
        return super().score(X, unmasked(y), unmasked(sample_weight))


class _Transformer(
    base.ClassNamePrefixFeaturesOutMixin, base.TransformerMixin, _Estimator
):
    @property
    def _n_features_out(self) -> int:  # scikit-learn numbers the output columns by it
        return self.result_.k

    def transform(self, X: Any) -> Array:
        """The coordinates of the rows of X, of shape (n, k)."""
        X = self._new_rows(X)
        return self.result_.transform(X)

    def _coordinates(self, X: Any) -> Array:
        validation.check_is_fitted(self)
        names = tuple(self.get_feature_names_out())
        if set(checks.column_names(X) or ()) >= set(names):
            X = labels.match_columns(X, names, "X")
        return validation.check_array(unmasked(X))


class TruncatedSVD(_Transformer):
    """`shrinkbook.truncated_svd` as a transformer; chapter 6 has the theory.

    Give `k` or `energy`. With neither, k is 2, or 1 if X has one row or column.

    Attributes
    ----------
    components_ : array of shape (k, p)
    singular_values_ : array of shape (k,)
    result_ : Truncation

    Examples
    --------
    >>> sb.estimators.TruncatedSVD(k=1).fit_transform([[3, 0], [0, 4]])
    array([[0.],
           [4.]])
    """

    def __init__(
        self, k: int | None = None, *, energy: float | None = None, seed: int = 0
    ) -> None:
        self.k = k
        self.energy = energy
        self.seed = seed

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the top right singular vectors of X, of shape (n, p)."""
        X = self._fitted_rows(X)
        k = min(2, *X.shape) if self.k is None and self.energy is None else self.k
        low = self.result_ = truncated_svd(X, k, energy=self.energy, seed=self.seed)
        self.components_, self.singular_values_ = low.Vt, low.s
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        """Fit, and return the coordinates UΣ of the rows of X."""
        return self.fit(X).result_.U * self.singular_values_

    def inverse_transform(self, X: Any) -> Array:
        """The rows, of shape (n, p), that have the coordinates X."""
        return self._coordinates(X) @ self.components_


class PCA(_Transformer):
    """`shrinkbook.pca` as a transformer; chapter 13 uses it.

    Give `k` or `energy`. With neither it keeps every component, or 2 of a sparse X.

    Attributes
    ----------
    components_ : array of shape (k, p)
    explained_variance_ : array of shape (k,)
        σᵢ²/(n − 1), as scikit-learn has it.
    explained_variance_ratio_ : array of shape (k,)
    mean_ : array of shape (p,)
    result_ : Components

    Examples
    --------
    >>> sb.estimators.PCA(k=1).fit_transform([[13, 24], [7, 16]]).round(6)
    array([[ 5.],
           [-5.]])
    """

    def __init__(
        self,
        k: int | None = None,
        *,
        energy: float | None = None,
        standardize: bool = False,
        seed: int = 0,
    ) -> None:
        self.k = k
        self.energy = energy
        self.standardize = standardize
        self.seed = seed

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the principal directions of X, of shape (n, p)."""
        X, k = self._fitted_rows(X, ensure_min_samples=2), self.k
        if k is None and self.energy is None and sparse.issparse(X):
            k = min(2, *X.shape)
        found = self.result_ = pca(
            X, k, energy=self.energy, standardize=self.standardize, seed=self.seed
        )
        self.components_, self.mean_ = found.loadings.T, found.means
        self.explained_variance_ = found.variances * X.shape[0] / (X.shape[0] - 1)
        self.explained_variance_ratio_ = found.shares
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        """Fit, and return the scores of the rows of X."""
        return self.fit(X).result_.scores.copy()

    def inverse_transform(self, X: Any) -> Array:
        """The rows, of shape (n, p), that have the scores X."""
        X = self._coordinates(X)
        return self.result_.inverse_transform(X)
