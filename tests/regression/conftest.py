"""Answers to compare with: textbook formulas in 100-digit arithmetic, and refitting."""

import mpmath
import numpy as np
import pytest

from shrinkbook.spectral.systems import routes, tall

TINY = mpmath.mpf("1e-45")  # stands in for the limit λ → 0 from above
precise = np.vectorize(mpmath.mpf, otypes=[object])


class Exact:
    """Ridge by its definition. It shares no code with the package."""

    @staticmethod
    def scales(X, w, intercept=True):
        X, w = precise(np.asarray(X, float)), precise(np.asarray(w, float))
        centred = X - w @ X / w.sum() if intercept else X
        sd = [mpmath.sqrt(v) for v in w @ centred**2 / w.sum()]
        return np.array([v if v > 1e-80 else mpmath.mpf(1) for v in sd])

    @classmethod
    def _fit(cls, X, y, lam, weights, standardize, intercept, scales=None):
        w = np.ones(len(y)) if weights is None else np.asarray(weights, float)
        if scales is None:
            scales = cls.scales(X, w, intercept) if standardize else 1
        X, y, w = (precise(np.asarray(a, float)) for a in (X, y, w))
        x_mean, y_mean = intercept * (w @ X) / w.sum(), intercept * (w @ y) / w.sum()
        Z = (X - x_mean) / scales
        system = (Z.T * w) @ Z + np.eye(Z.shape[1], dtype=int) * (lam or TINY)
        right = (Z.T * w) @ (y - y_mean)
        solution = mpmath.lu_solve(mpmath.matrix(system.tolist()), list(right))
        coef = np.array(list(solution)) / scales
        return coef, y_mean - x_mean @ coef

    @classmethod
    def fit(cls, X, y, lam, weights=None, standardize=True, intercept=True):
        coef, b0 = cls._fit(X, y, float(lam), weights, standardize, intercept)
        return coef.astype(float), float(b0)

    @classmethod
    def held_out(
        cls, X, y, lam, labels, weights=None, standardize=True, intercept=True
    ):
        """Each row's error when its fold is left out. `labels` None: leave-one-out."""
        X, y = np.asarray(X, float), np.asarray(y, float)
        w = np.ones(len(y)) if weights is None else np.asarray(weights, float)
        scales = None
        if labels is None:
            labels = np.arange(len(y))
            scales = cls.scales(X, w, intercept) if standardize else None
        errors = np.zeros(len(y))
        for label in set(labels):
            out = labels == label
            coef, b0 = cls._fit(
                X[~out], y[~out], float(lam), w[~out], standardize, intercept, scales
            )
            errors[out] = precise(y[out]) - precise(X[out]) @ coef - b0
        return errors

    @classmethod
    def mse(cls, X, y, lams, labels=None, weights=None, **options):
        errors = [cls.held_out(X, y, lam, labels, weights, **options) for lam in lams]
        return np.average(np.square(errors), axis=1, weights=weights)


@pytest.fixture(scope="session")
def exact():
    with mpmath.workdps(100):
        yield Exact


@pytest.fixture(scope="session")
def make_data():
    def make(n, p, seed=0, noise=0.5):
        """Columns with their own means and units, a target, and weights."""
        rng = np.random.default_rng(seed)
        X = (rng.normal(size=(n, p)) + rng.normal(size=p)) * rng.uniform(0.3, 3, p)
        y = 2 + X @ rng.normal(size=p) + noise * rng.normal(size=n)
        return X, y, rng.uniform(0.2, 3, n)

    return make


@pytest.fixture(params=[(14, 4), (6, 9), (7, 6)], ids=["tall", "wide", "saturated"])
def data(request, make_data):
    return make_data(*request.param)


@pytest.fixture(
    params=[(True, True), (False, True), (True, False), (False, False)],
    ids=["default", "unscaled", "no-intercept", "plain"],
)
def options(request):
    return dict(zip(("standardize", "intercept"), request.param, strict=True))


@pytest.fixture(params=["plain", "detours"], scope="module")
def every_route(request):
    """Run a small test as it is, and again by the routes meant for large data."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "detours":
            patch.setattr(routes, "SMALL_WORK", 0)
            patch.setattr(routes, "SMALL_SPARSE_SIDE", 0)
            patch.setattr(tall, "FEW_ROWS", 0)
        yield
