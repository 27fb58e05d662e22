import json

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import shrinkbook as sb

SMALL = np.array([[3.0, 0, 1], [0, 2, 0], [1, 0, 5], [0, 4, 1]])
KINDS = [np.asarray, sparse.csr_array, da.from_array]


@st.composite
def problems(draw):
    """A random matrix, a k and a generator."""
    m, n = draw(st.integers(1, 90)), draw(st.integers(1, 90))
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    return rng.normal(size=(m, n)), draw(st.integers(1, min(m, n))), rng


def test_ratings_match_the_reference(reference_dir):
    text = (reference_dir / "reference.json").read_text(encoding="utf-8")
    reference = json.loads(text)["ratings_6x4"]
    A = np.array(reference["matrix"])
    assert_allclose(sb.truncated_svd(A, 4).s, reference["singular_values"], rtol=1e-9)
    assert sb.truncated_svd(A, energy=0.9).k == reference["k_energy_0_9"]
    for k in (1, 2, 3):
        low = sb.truncated_svd(A, k)
        error = np.linalg.norm(A - low.reconstruct())
        assert_allclose(low.reconstruct(), reference["reconstruction"][str(k)], 1e-9)
        assert_allclose(error, reference["frobenius_error"][str(k)], 1e-9)
        assert_allclose(low.energy, reference["cumulative_energy"][k - 1], 1e-9)


@pytest.mark.parametrize("kind", [*KINDS, sparse.coo_matrix, pd.DataFrame, list])
def test_order_and_signs_are_the_same_for_every_kind_of_input(kind):
    low = sb.truncated_svd(kind(SMALL), 2)
    assert_allclose(low.s, [5.603157881532, 4.352896907108], rtol=1e-11)
    assert_allclose(low.Vt[0], [0.332708578097, 0.312338288409, 0.889803234234], 1e-10)
    assert_allclose(
        low.Vt[1], [-0.221802962514, 0.943006069397, -0.248078614357], 1e-10
    )


def test_a_tie_in_size_makes_the_first_entry_positive():
    assert sb.truncated_svd([[-1, 1 + 1e-10]], 1).Vt[0, 0] > 0


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("size", [{"k": 1}, {"energy": 0.5}])
def test_a_matrix_of_zeros(kind, size):
    low = sb.truncated_svd(kind(np.zeros((4, 3))), **size)
    assert (low.s.tolist(), low.energy) == ([0], 1)
    assert low.shares.tolist() == [0]
    assert_array_equal(low.reconstruct(), np.zeros((4, 3)))


def test_copies_of_the_top_value_are_not_skipped():
    A = sparse.diags_array([10] * 4 + list(9.9 - 0.15 * np.arange(36)))
    assert_allclose(sb.truncated_svd(A, 4).s, 10, rtol=1e-12)


def test_energy_is_the_uncentred_share_of_squares():
    low = sb.truncated_svd(
        [[10, 11, 9], [11, 9, 10], [9, 10, 12], [10, 10, 9]], energy=0.95
    )
    assert low.k == 1
    assert low.energy == pytest.approx(0.992288500535, rel=1e-11)


@pytest.mark.parametrize("n", [10, 100])
def test_an_energy_that_is_met_exactly_takes_no_extra_layer(n):
    Q = np.linalg.qr(np.random.default_rng(0).normal(size=(n, n))).Q
    for tenths in range(1, 11):
        assert sb.truncated_svd(Q, energy=tenths / 10).k == tenths * n // 10


@pytest.mark.parametrize("n", [30, 200, 1500])
@pytest.mark.parametrize("rank", [2, 16, 20])
def test_all_the_energy_means_the_rank(n, rank):
    rng = np.random.default_rng(0)
    left, right = np.linalg.qr(rng.normal(size=(2, n, rank))).Q
    A = left * np.geomspace(1, 1e-10, rank) @ right.T
    assert sb.truncated_svd(A, energy=1).k == rank


@pytest.mark.parametrize("seed", [11, 12, 19, 23])
def test_errors_of_the_iteration_do_not_add_to_the_rank(seed):
    rng = np.random.default_rng(seed)
    rank, n = rng.integers(1, 45), rng.choice([1500, 1700])
    left = rng.normal(size=(n, rank)) * rng.choice([1, 0.8, 0.6]) ** np.arange(rank)
    assert sb.truncated_svd(left @ rng.normal(size=(rank, n)), energy=1).k == rank


@pytest.mark.parametrize("energy", [0.3, 0.97, 0.995])
def test_energy_on_a_matrix_too_large_for_the_whole_spectrum(energy):
    s = 1 / np.arange(1.0, 6001)
    expected = 1 + np.searchsorted(np.cumsum(s**2), energy * (s @ s))
    assert sb.truncated_svd(sparse.diags_array(s), energy=energy).k == expected


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("scale", [1e-310, 1e-170, 1e-41, 1e38, 1e160, 1e306])
def test_huge_and_tiny_scales(kind, scale):
    A = np.random.default_rng(0).normal(size=(60, 40))
    s = np.linalg.svd(A, compute_uv=False)
    low = sb.truncated_svd(kind(A * scale), 5)
    assert_allclose(low.s / scale, s[:5], rtol=1e-10)
    assert low.energy == pytest.approx(s[:5] @ s[:5] / (s @ s))
    assert_allclose(low.shares, s[:5] ** 2 / (s @ s))


def test_narrow_integers_do_not_wrap():
    twice = sparse.coo_array((np.uint8([200, 100]), ([0, 0], [0, 0])), shape=(2, 2))
    assert sb.truncated_svd(twice, 1).s == pytest.approx([300])
    assert sb.truncated_svd(np.full((50, 50), 255, np.uint8), 1).s == pytest.approx(
        [12750]
    )


@given(problems())
def test_the_error_is_what_eckart_and_young_promise(problem):
    A, k, _ = problem
    s = np.append(np.linalg.svd(A, compute_uv=False), 0)
    error = A - sb.truncated_svd(A, k).reconstruct()
    assert np.linalg.norm(error, 2) == pytest.approx(s[k], abs=1e-10 * s[0])
    assert np.linalg.norm(error) == pytest.approx(
        np.linalg.norm(s[k:]), abs=1e-10 * s[0]
    )


@given(problems())
def test_row_order_transposing_and_storage_change_nothing(problem):
    A, k, rng = problem
    low, order = sb.truncated_svd(A, k), rng.permutation(len(A))
    shuffled = sb.truncated_svd(A[order], k)
    assert_allclose(shuffled.U, low.U[order], atol=1e-8)
    assert_allclose(shuffled.Vt, low.Vt, atol=1e-8)
    assert_allclose(sb.truncated_svd(sparse.csc_array(A), k).Vt, low.Vt, atol=1e-8)
    assert_allclose(
        sb.truncated_svd(A.T, k).reconstruct().T, low.reconstruct(), atol=1e-8
    )


@given(problems(), st.floats(0.01, 0.999))
def test_energy_picks_the_fewest_layers(problem, energy):
    A, _, _ = problem
    shares = np.cumsum(np.linalg.svd(A, compute_uv=False) ** 2) / np.sum(A**2)
    low = sb.truncated_svd(A, energy=energy)
    assert low.k == 1 + np.count_nonzero(shares < energy)
    assert low.energy == pytest.approx(shares[low.k - 1])


def test_the_seed_fixes_the_answer_and_the_input_is_untouched():
    A = sparse.diags_array(np.repeat(1 / np.arange(1.0, 3001), 2), format="csr")
    A.data.flags.writeable = False
    assert_array_equal(
        sb.truncated_svd(A, 4, seed=3).Vt, sb.truncated_svd(A, 4, seed=3).Vt
    )


@pytest.mark.parametrize("kind", KINDS)
def test_transform_gives_u_times_s(kind):
    low = sb.truncated_svd(SMALL, 2)
    assert_allclose(low.transform(kind(SMALL)), low.U * low.s)
    assert_allclose(low.transform(SMALL[1]), low.U[1] * low.s)


def test_transform_matches_names():
    table = pd.DataFrame(SMALL, columns=list("abc"))
    low, reordered = sb.truncated_svd(table, 2), table[list("cab")]
    assert_allclose(low.transform(reordered), low.U * low.s)
    assert_allclose(low.transform(reordered.iloc[2]), low.U[2] * low.s)
    with pytest.raises(ValueError, match="no column 'c'"):
        low.transform(table[list("ab")])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([1, 2], "2 columns but the fit has 3"),
        ([[1, np.nan, 3]], "missing.*row 1, column 2"),
    ],
)
def test_transform_refuses_bad_rows(rows, message):
    with pytest.raises(ValueError, match=message):
        sb.truncated_svd(SMALL, 2).transform(rows)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("value", "word"), [(np.inf, "infinite"), (np.nan, "missing")])
def test_a_bad_entry_is_named(kind, value, word):
    A = SMALL.T.copy()
    A[0, 2] = value
    with pytest.raises(ValueError, match=f"{word}.*row 1, column 3"):
        sb.truncated_svd(kind(A), 1)


@pytest.mark.parametrize(
    ("A", "options", "message"),
    [
        (SMALL, {}, "exactly one of k"),
        (SMALL, {"k": 1, "energy": 0.5}, "exactly one of k"),
        *[(SMALL, {"k": k}, "k must .* 1 to 3") for k in (0, 4, 0.9, True, "2")],
        *[(SMALL, {"energy": e}, "energy must") for e in (0, 90, np.nan, True, "1")],
        (SMALL, {"k": 1, "seed": -1}, "seed must"),
        (np.empty((0, 3)), {"k": 1}, "empty"),
        ([1, 2, 3], {"k": 1}, "2 dimensions"),
        (SMALL * 1j, {"k": 1}, "real numbers"),
        (np.full((3, 3), 1e308), {"k": 1}, "too large"),
    ],
)
def test_bad_input_is_refused(A, options, message):
    with pytest.raises(ValueError, match=message):
        sb.truncated_svd(A, **options)
