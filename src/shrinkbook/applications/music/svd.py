"""Recommend by projecting a user's row onto the top k patterns (chapter 10)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from shrinkbook.applications.music.plays import Plays, require_plays
from shrinkbook.applications.music.recommender import Recommender, Weighting, weigh
from shrinkbook.applications.ties import truncate_at_gap
from shrinkbook.checks import Array, whole_number
from shrinkbook.spectral.topn import Entries, ProductSearch

ROUND_OFF = 1e-10  # an entry of a unit vector below this is really 0


@dataclass(frozen=True, eq=False, repr=False)
class SVDRecommender(Recommender):
    """Scores the weighted row a by VVᵀa. See `Recommender` for the methods.

    Attributes
    ----------
    s : array of shape (k,)
        The singular values of the weighted table, largest first.
    Vt : array of shape (k, n)
        Its right singular vectors, with a column for each of ``plays.items``.
    """

    s: Array
    Vt: Array

    @property
    def k(self) -> int:
        """The number of patterns."""
        return len(self.s)

    @cached_property
    def _search(self) -> ProductSearch:
        return ProductSearch(self.Vt.T)

    def _top(self, rows: sparse.csr_array, n: int) -> Entries:
        return self._search.top(rows @ self.Vt.T, rows, n)  # (10.1)

    def __repr__(self) -> str:
        return self._summary(f"k={self.k}, weighting={self.weighting!r}, ")


def svd_recommender(
    plays: Plays, k: int = 15, *, weighting: Weighting = "unit", seed: int = 0
) -> SVDRecommender:
    """Fit a recommender that keeps k layers of the table of plays (chapter 10).

    Parameters
    ----------
    plays : Plays
        The counts of m users on n items.
    k : int
        The number of layers, from 1 to min(m, n). Choose it on held-out plays: as k
        nears the rank, every unplayed item's score goes to 0. Layers with equal σ
        are kept or dropped together, as in `lsi`.
    weighting : {"unit", "binary", "log", "share", "counts"}
        The entry for a played item. "binary" is 1, and "unit" then scales each row to
        length 1. "log" is log(1 + count), and "share" the count over the user's total.
    seed : int
        As in `truncated_svd`.

    Returns
    -------
    SVDRecommender
        With the methods ``recommend``, ``recommend_for`` and ``recommend_all``.

    Examples
    --------
    >>> users = ["al", "al", "bo", "bo", "cy", "di"]
    >>> plays = sb.Plays.from_triplets(users, ["x", "y", "x", "y", "x", "z"])
    >>> model = sb.svd_recommender(plays, k=1)
    >>> model
    SVDRecommender(k=1, weighting='unit', 4 users × 3 items)
    >>> model.recommend("cy", n=1).round(3).to_dict()
    {'y': 0.447}
    """
    require_plays(plays)
    k = whole_number(k, "k", 1, min(plays.counts.shape))
    s, Vt = truncate_at_gap(weigh(plays.counts, weighting), k, "users", seed)
    Vt = np.where(abs(Vt) > ROUND_OFF, Vt, 0)  # or rounding would order the zeros
    Vt = np.asfortranarray(Vt)  # so that rows @ Vt.T makes no copy of it
    return SVDRecommender(plays, weighting, s, Vt)
