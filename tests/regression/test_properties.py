import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse

import shrinkbook as sb

pytestmark = pytest.mark.usefixtures("every_route")

LAMS = [0, 0.01, 5]
switches = st.fixed_dictionaries(
    {"standardize": st.booleans(), "intercept": st.booleans()}
)


@st.composite
def problems(draw):
    """Tall or wide, half zeros, at times with a repeated or a constant column."""
    n, p = draw(st.integers(6, 16)), draw(st.integers(2, 18))
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    X = rng.normal(size=(n, p)) * (rng.random((n, p)) < 0.5)
    X[:, 0] = draw(st.sampled_from([X[:, 0], X[:, 1], 0.3]))
    return X, rng.normal(size=n), rng.uniform(0.5, 2, n), np.arange(n) % 3, rng


def outcome(X, y, weights, labels, shortcuts=("loo", "gcv"), units=1, **options):
    """Every number that the three functions give, in one vector."""
    options["weights"] = weights
    path, fit = sb.ridge_path(X, y, LAMS, **options), sb.ridge(X, y, 1, **options)
    errors = [
        sb.ridge_cv(X, y, LAMS, folds=f, **options).mse for f in (labels, *shortcuts)
    ]
    coefs = np.vstack([path.coefs, fit.coef]) * units
    return np.concatenate([*coefs, path.intercepts, path.df, [fit.df], *errors])


def assert_same(a, b):
    assert_allclose(a, b, rtol=1e-7, atol=1e-9)


@given(problems(), switches)
def test_row_order_does_not_matter(problem, options):
    *arrays, rng = problem
    order = rng.permutation(len(arrays[0]))
    shuffled = [array[order] for array in arrays]
    assert_same(outcome(*shuffled, **options), outcome(*arrays, **options))


@given(problems(), switches)
def test_a_duplicated_row_equals_weight_two(problem, options):
    X, y, _, labels, rng = problem
    counts = rng.integers(1, 3, len(y))
    rows = np.repeat(np.arange(len(y)), counts)
    repeated = outcome(X[rows], y[rows], None, labels[rows], (), **options)
    assert_same(outcome(X, y, counts, labels, (), **options), repeated)


@given(problems(), switches)
def test_weight_zero_equals_deleting_the_row(problem, options):
    X, y, w, labels, _ = problem
    w[0], X[0] = 0, 1e9
    deleted = outcome(X[1:], y[1:], w[1:], labels[1:], ("loo", "gcv", 3), **options)
    assert_same(outcome(X, y, w, labels, ("loo", "gcv", 3), **options), deleted)


@given(problems(), st.booleans())
def test_units_do_not_matter_when_standardising(problem, intercept):
    X, *rest, rng = problem
    units = 10.0 ** rng.uniform(-9, 9, X.shape[1])
    converted = outcome(X * units, *rest, units=units, intercept=intercept)
    assert_same(converted, outcome(X, *rest, intercept=intercept))


@given(problems(), switches, st.sampled_from([sparse.csr_array, sparse.coo_matrix]))
def test_sparse_equals_dense(problem, options, form):
    X, *rest, _ = problem
    assert_same(outcome(form(X), *rest, **options), outcome(X, *rest, **options))
