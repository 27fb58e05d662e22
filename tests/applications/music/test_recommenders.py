"""One contract, kept by every model, with scores worked out the slow way."""

import subprocess
import sys
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import shrinkbook as sb
from benchmarks.music import lastfm_split
from shrinkbook.applications import music

WEIGHTINGS = {
    "binary": lambda C: np.sign(C),
    "unit": lambda C: np.sign(C) / np.linalg.norm(np.sign(C), axis=1, keepdims=True),
    "log": lambda C: np.log(1 + C),
    "share": lambda C: C / C.sum(axis=1, keepdims=True),
    "counts": lambda C: C,
}


def svd_scores(A):
    U, s, Vt = np.linalg.svd(A)
    return U[:, :3] @ np.diag(s[:3]) @ Vt[:3]


def ridge_scores(A):
    """One regression for each item, as least squares on augmented data."""
    m, n = A.shape
    scores = np.empty((m, n))
    for j in range(n):
        others = np.delete(A, j, axis=1)
        stacked = np.vstack([others, np.sqrt(2) * np.eye(n - 1)])
        target = np.append(A[:, j], np.zeros(n - 1))
        scores[:, j] = others @ np.linalg.lstsq(stacked, target)[0]
    return scores


MODELS = {
    "svd": (partial(sb.svd_recommender, k=3), svd_scores),
    "ridge": (partial(sb.ridge_recommender, lam=2), ridge_scores),
}


@pytest.fixture(params=MODELS)
def fit(request):
    return MODELS[request.param][0]


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("weighting", WEIGHTINGS)
@pytest.mark.parametrize("shape", [(40, 12), (9, 40)], ids=["tall", "wide"])
def test_lists_hold_the_best_unplayed_items(random_plays, name, weighting, shape):
    plays, (fit, slow) = random_plays(*shape), MODELS[name]
    counts = plays.counts.toarray()
    scores = slow(WEIGHTINGS[weighting](counts))
    model = fit(plays, weighting=weighting)
    lists = model.recommend_all(4)
    for i, user in enumerate(plays.users):
        expected = pd.Series(scores[i], plays.items)[counts[i] == 0]
        for got in (
            model.recommend(user, 4),
            model.recommend_for(plays.history(user), 4),
            lists[lists["user"] == user].set_index("item")["score"],
        ):
            assert got.index.is_unique
            np.testing.assert_allclose(got, expected.nlargest(4), atol=1e-8)
            np.testing.assert_allclose(got, expected[got.index], atol=1e-8)
    np.testing.assert_array_equal(plays.counts.toarray(), counts)


def test_default_weightings(random_plays):
    plays = random_plays(30, 20)
    assert sb.svd_recommender(plays).weighting == "unit"
    assert sb.ridge_recommender(plays).weighting == "binary"


def test_a_long_list_stops_when_the_items_run_out(fit, random_plays):
    plays = random_plays(20, 10)
    listed = fit(plays).recommend(100, 10**12).index
    assert set(listed) == set(plays.items) - set(plays.history(100).index)
    assert fit(plays).recommend_for(plays.items).empty


def test_users_come_in_the_order_given(fit, random_plays):
    model = fit(random_plays(20, 15))
    lists = model.recommend_all(2, users=[107, 101])
    assert list(lists.columns) == ["user", "item", "score"]
    assert list(lists["user"]) == [107, 107, 101, 101]
    assert model.recommend_all(users=[]).empty


def test_a_list_of_items_counts_each_mention(fit, random_plays):
    model = fit(random_plays(20, 15), weighting="log")
    pd.testing.assert_series_equal(
        model.recommend_for(["song 0001", "song 0004", "song 0001"]),
        model.recommend_for({"song 0004": 1, "song 0001": 2, "song 0007": 0}),
    )


def test_a_user_with_no_plays_gets_no_made_up_list(fit):
    model = fit(sb.Plays.from_triplets(list("abcd"), list("wxyz"), [1, 2, 3, 0]))
    assert set(model.recommend_all()["user"]) == {"a", "b", "c"}
    with pytest.raises(ValueError, match="'d' has no plays"):
        model.recommend("d")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.recommend("q"), "user 'q' is unknown.*recommend_for"),
        (lambda model: model.recommend("100"), "'100' is unknown.*write 100"),
        (lambda model: model.recommend_all(users=[100, 5]), "user 5 is unknown"),
        (lambda model: model.recommend_all(users=100), "flat list"),
        (lambda model: model.recommend([100, 101]), "one id.*recommend_all"),
        (lambda model: model.recommend(100, 0), "n must be a whole number"),
        (lambda model: model.recommend_for(["hum"]), "item 'hum' is unknown"),
        (lambda model: model.recommend_for([]), "history has no plays"),
        (lambda model: model.recommend_for({"song 0001": -1}), "not negative"),
    ],
)
def test_bad_requests(fit, random_plays, call, message):
    with pytest.raises(ValueError, match=message):
        call(fit(random_plays(8, 6)))


def test_a_column_of_item_ids_is_not_taken_for_counts(fit):
    log = pd.DataFrame({"user": [0, 0, 1, 1, 2, 2], "item": [2, 3, 0, 1, 1, 2]})
    model = fit(sb.Plays.from_triplets(log["user"], log["item"]))
    for column in (log["item"][:2], log.set_index("user")["item"][0]):
        with pytest.raises(ValueError, match=r"history\.tolist"):
            model.recommend_for(column)
    assert set(model.recommend_for(log["item"][:2].value_counts()).index) == {0, 1}


def test_a_loner_is_offered_the_best_known_items_at_score_zero(fit):
    pairs = [(user, item) for user in range(40) for item in range(user % 4, 4)]
    plays = sb.Plays.from_triplets(*zip(*pairs, (99, 99), strict=True))
    listed = fit(plays, **({"k": 1} if "k" in fit.keywords else {})).recommend(99)
    assert list(listed.items()) == [(3, 0), (2, 0), (1, 0), (0, 0)]


@pytest.mark.parametrize("k", [1, 5, 20])
def test_a_cut_between_equal_values_does_not_link_strangers(k):
    plays = sb.Plays.from_triplets(np.arange(300) // 3, np.arange(300))
    scores = sb.svd_recommender(plays, k).recommend_all()["score"]
    np.testing.assert_allclose(scores, 0, atol=1e-9)


def test_lists_are_not_scored_past_their_end(fit, random_plays):
    kept, held_out = music.hold_out(random_plays(20, 30))
    for measure in (music.recall, music.ndcg):
        with pytest.raises(ValueError, match="stop at 5 items"):
            measure(fit(kept).recommend_all(5), held_out)


@pytest.mark.parametrize("form", [np.array, sparse.csc_array, sparse.coo_array])
def test_weigh_goes_by_rows_in_any_format(form):
    counts = np.array([[1.0, 3], [0, 2]])
    shares = music.weigh(form(counts), "share").toarray()
    np.testing.assert_array_equal(shares, [[0.25, 0.75], [0, 1]])


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_weigh_takes_stored_zeros_and_repeats_as_the_dense_table_does(weighting):
    counts = sparse.csr_array(([0.0, 1, 2, 4, 0], [0, 1, 1, 2, 0], [0, 4, 5]))
    expected = [*WEIGHTINGS[weighting](np.array([[0.0, 3, 4]])), [0, 0, 0]]
    weighted = music.weigh(counts, weighting)
    np.testing.assert_allclose(weighted.toarray(), expected)
    assert counts.data.tolist() == [0, 1, 2, 4, 0]


@pytest.mark.parametrize("count", [-1, np.nan])
def test_weigh_refuses_what_is_no_count(count):
    with pytest.raises(ValueError, match="finite and not negative"):
        music.weigh(np.array([[count, 2]]), "binary")


def test_bad_fits(fit, random_plays):
    plays = random_plays(8, 6)
    with pytest.raises(ValueError, match="must be a Plays"):
        fit(plays.counts)
    with pytest.raises(ValueError, match="weighting must be one of"):
        fit(plays, weighting="tfidf")
    with pytest.raises(ValueError, match="k must be a whole number from 1 to 6"):
        sb.svd_recommender(plays, 7)
    with pytest.raises(ValueError, match="lam must be above"):
        sb.ridge_recommender(plays, 0)


def test_patterns_beyond_the_rank_are_left_out():
    plays = sb.Plays.from_triplets(list("aaabbbccc"), list("xyz") * 3)
    scores = sb.svd_recommender(plays, 2).recommend_for(["x"])
    np.testing.assert_allclose(scores, [1 / 3, 1 / 3])


def test_ridge_weights_span_several_blocks(random_plays):
    plays = random_plays(400, 1100, density=0.02)
    A, weights = np.sign(plays.counts.toarray()), sb.ridge_recommender(plays).weights
    gradient = A.T @ (A @ weights - A) + 100 * weights  # zero, off the diagonal
    assert np.abs(gradient - np.diag(gradient.diagonal())).max() < 1e-9
    assert not weights.diagonal().any()


def test_ridge_refuses_a_huge_catalogue_before_allocating():
    plays = sb.Plays.from_triplets(np.arange(100_000) % 7, np.arange(100_000))
    tracemalloc.start()
    with pytest.raises(ValueError, match=r"100,000 items need 80\.0 GB.*trim"):
        sb.ridge_recommender(plays)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e7


def test_too_many_lists_are_refused():
    plays = sb.Plays.from_triplets(np.arange(20_000), np.arange(20_000))
    with pytest.raises(ValueError, match="400,000,000 rows"):
        music.popularity_recommender(plays).recommend_all(20_000)


def test_lastfm_targets(reference_dir):
    fitted, held_out = lastfm_split(reference_dir / "lastfm")

    def scores(fit):
        lists = fit(fitted).recommend_all()
        return music.recall(lists, held_out).mean(), music.ndcg(lists, held_out).mean()

    popular = scores(music.popularity_recommender)
    assert popular == pytest.approx((0.084, 0.088), abs=1e-3)
    assert scores(sb.svd_recommender) == pytest.approx((0.206, 0.230), abs=1e-3)
    assert scores(sb.ridge_recommender) == pytest.approx((0.241, 0.264), abs=1e-3)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_ten_million_plays_fit_in_four_gigabytes(pytestconfig):
    code = """
import shrinkbook as sb
from benchmarks.music import generated_log
plays = generated_log(500_000, 100_000, 10_000_000)
lists = sb.svd_recommender(plays, 50).recommend_all(250, plays.users[:10_000])
# The peak in KiB. That of getrusage would include the parent's.
peak = open("/proc/self/status").read().split("VmHWM:")[1].split()[0]
print(*plays.counts.shape, len(lists), peak)
"""
    command = [sys.executable, "-c", code]
    output = subprocess.check_output(command, cwd=pytestconfig.rootpath)
    *sizes, peak = map(int, output.split())
    assert sizes == [500_000, 100_000, 2_500_000]
    assert 1024 * peak < 4e9


@pytest.mark.parametrize("shuffled", ["items", "counts"])
def test_columns_of_a_log_in_different_orders_are_refused(shuffled):
    log = pd.DataFrame(
        {"users": list("abc"), "items": list("xyz"), "counts": [1, 2, 3]}
    )
    columns = {name: log[name] for name in log} | {shuffled: log[shuffled][::-1]}
    with pytest.raises(ValueError, match=f"users and {shuffled} have the same index"):
        sb.Plays.from_triplets(**columns)
    columns[shuffled] = log[shuffled].to_numpy()
    assert sb.Plays.from_triplets(**columns).history("c").to_dict() == {"z": 3}
