import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import decomposition, linear_model, model_selection
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from shrinkbook.estimators import PCA, Ridge, RidgeClassifier, RidgeCV, TruncatedSVD

rng = np.random.default_rng(0)
X = rng.normal(size=(40, 6)) * np.arange(1, 7)
y = X[:, 0] + X[:, 1] + rng.normal(scale=3, size=40)
LAMS = np.geomspace(0.1, 1000, 9)


@parametrize_with_checks([Ridge(), RidgeCV(), TruncatedSVD(), PCA()])
def test_scikit_learn_accepts_it(estimator, check):
    check(estimator)


def test_ridge_is_scaling_followed_by_plain_ridge():
    Y = np.column_stack([y, y**2])
    theirs = make_pipeline(StandardScaler(), linear_model.Ridge(5)).fit(X, Y)
    ours = Ridge(5).fit(X, Y)
    assert_allclose(ours.predict(X), theirs.predict(X))
    assert_allclose(ours.coef_, theirs[1].coef_ / theirs[0].scale_)


def test_leave_one_out_picks_what_scikit_learn_picks():
    ours = RidgeCV(LAMS, standardize=False).fit(X, y)
    theirs = linear_model.RidgeCV(LAMS).fit(X, y)
    assert ours.lam_ == theirs.alpha_
    assert_allclose(ours.coef_, theirs.coef_)
    assert RidgeCV(LAMS, standardize=False, one_se=True).fit(X, y).lam_ > ours.lam_


def test_a_splitter_gives_the_errors_of_a_grid_search():
    splitter, groups = model_selection.GroupKFold(4), np.arange(40) % 8
    search = model_selection.GridSearchCV(
        Ridge(), {"lam": LAMS}, cv=splitter, scoring="neg_mean_squared_error"
    ).fit(X, y, groups=groups)
    ours = RidgeCV(LAMS, cv=splitter).fit(X, y, groups=groups)
    assert_allclose(ours.result_.mse, -search.cv_results_["mean_test_score"])


@pytest.mark.parametrize(
    "cv",
    [
        model_selection.TimeSeriesSplit(4),
        model_selection.RepeatedKFold(n_splits=4, n_repeats=2, random_state=0),
    ],
)
def test_forward_and_repeated_splits_give_the_errors_of_a_grid_search(cv):
    theirs = make_pipeline(StandardScaler(), linear_model.Ridge())
    search = model_selection.GridSearchCV(
        theirs, {"ridge__alpha": LAMS}, cv=cv, scoring="neg_mean_squared_error"
    ).fit(X, y)
    ours = RidgeCV(LAMS, cv=cv).fit(X, y)
    assert_allclose(ours.result_.mse, -search.cv_results_["mean_test_score"])


@pytest.mark.parametrize("kind", [RidgeCV, RidgeClassifier])
@pytest.mark.parametrize("form", [list, iter])
def test_splits_by_label_are_refused_in_any_form(kind, form):
    table = pd.DataFrame(X)[::-1]
    pairs = form([(table.index[:30], table.index[30:])])
    with pytest.raises(ValueError, match="could mean labels or positions"):
        kind(cv=pairs).fit(table, y > 0)


def test_groups_without_a_splitter_are_refused():
    with pytest.raises(ValueError, match="GroupKFold"):
        RidgeCV(cv=5).fit(X, y, groups=np.arange(40) % 8)


def test_one_lam_for_each_target_is_what_scikit_learn_picks():
    Y = np.column_stack([y, X[:, 2], np.sin(np.arange(40))])
    ours = RidgeCV(LAMS, per_target=True, standardize=False).fit(X, Y)
    theirs = linear_model.RidgeCV(LAMS, alpha_per_target=True).fit(X, Y)
    assert len(set(ours.lam_)) == 3
    assert_allclose(ours.lam_, theirs.alpha_)
    assert_allclose(ours.predict(X), theirs.predict(X))


def test_a_pipeline_on_a_data_frame():
    table = pd.DataFrame(X, columns=list("abcdef"))
    model = make_pipeline(TruncatedSVD(3), Ridge(0, intercept=False))
    model.set_output(transform="pandas").fit(table, y)
    U = np.linalg.svd(X).U[:, :3]
    assert_allclose(model.predict(table), U @ U.T @ y)
    assert list(model[1].feature_names_in_) == [f"truncatedsvd{i}" for i in range(3)]


def test_all_the_energy_loses_nothing():
    svd = TruncatedSVD(energy=1)
    assert_allclose(svd.inverse_transform(svd.fit_transform(X)), X)


def test_pca_agrees_with_scikit_learn():
    ours, theirs = PCA(3).fit(X + 5), decomposition.PCA(3).fit(X + 5)
    for name in "components_", "explained_variance_", "explained_variance_ratio_":
        assert_allclose(getattr(ours, name), getattr(theirs, name))
    scores = ours.set_output(transform="pandas").transform(X)
    assert_allclose(scores, theirs.transform(X))
    rows = theirs.inverse_transform(scores.to_numpy())
    assert_allclose(ours.inverse_transform(scores.iloc[:, ::-1]), rows)
