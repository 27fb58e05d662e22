"""What every recommender does: weigh the counts, and list the best unplayed items."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from scipy import sparse

from shrinkbook import checks
from shrinkbook.applications.music.plays import Plays, positions, require_plays
from shrinkbook.spectral.topn import Entries, ProductSearch

MAX_ROWS = 200_000_000  # of recommend_all's table, which takes about 50 bytes a row

Weighting = Literal["binary", "unit", "log", "share", "counts"]


def weigh(counts: sparse.csr_array, weighting: Weighting) -> sparse.csr_array:
    """Weight each row of `counts` on its own, so that a new row can be treated alike.

    Examples
    --------
    >>> import numpy as np
    >>> from shrinkbook.applications import music
    >>> music.weigh(np.array([[6.0, 0, 2]]), "share").toarray()
    array([[0.75, 0.  , 0.25]])
    """
    if not (sparse.issparse(counts) or isinstance(counts, np.ndarray)):
        raise ValueError(
            "counts must be an array such as plays.counts. It is a "
            f"{type(counts).__name__}."
        )
    counts = sparse.csr_array(checks.as_floats(counts, "counts"))
    if not checks.non_negative(counts.data, "counts").all():
        counts = counts.copy()
        counts.eliminate_zeros()  # a stored 0 is no play
    return _weighted(counts, weighting)


def _weighted(counts: sparse.csr_array, weighting: Weighting) -> sparse.csr_array:
    """`weigh`, for a table that stores only positive counts, as `Plays` does."""
    sizes = np.diff(counts.indptr)
    if weighting == "binary":
        values = np.ones(counts.nnz)
    elif weighting == "unit":
        values = 1 / np.sqrt(np.repeat(sizes, sizes))
    elif weighting == "log":
        values = np.log1p(counts.data)
    elif weighting == "share":
        values = counts.data / np.repeat(counts.sum(axis=1), sizes)
    elif weighting == "counts":
        values = counts.data
    else:
        known = ", ".join(map(repr, get_args(Weighting)))
        raise ValueError(f"weighting must be one of {known}, not {weighting!r}.")
    return sparse.csr_array((values, counts.indices, counts.indptr), counts.shape)


@dataclass(frozen=True, eq=False, repr=False)
class Recommender(ABC):
    """A fitted recommender (chapter 10). Its scores rank items for one user.

    A score of 0 says that nothing links the item to what the user played. Among such
    items, those that matter most to other users come first.

    Attributes
    ----------
    plays : Plays
        What it was fitted to.
    weighting : str
        How counts become the entries of a row.
    """

    plays: Plays
    weighting: Weighting

    @abstractmethod
    def _top(self, rows: sparse.csr_array, n: int) -> Entries:
        """The n best unplayed items for each of the weighted `rows`."""

    def recommend(self, user: Any, n: int = 10) -> pd.Series:
        """The n best items that `user` has not played: item → score, best first.

        A user who is unknown, or has played nothing, is an error.
        """
        row = self.plays.row(user)
        if row.nnz == 0:
            raise ValueError(f"The user {user!r} has no plays to recommend from.")
        return self._list(row, n)

    def recommend_for(self, history: Any, n: int = 10) -> pd.Series:
        """The same for a new user, with no new fit.

        Parameters
        ----------
        history : list of items, or a dict or Series of item → count
            In a list, each mention is one play. An unknown item is an error.
        n : int
            The length of the list, if that many items are left.
        """
        if isinstance(history, pd.Series) and _may_be_a_column(history):
            raise ValueError(
                "history is a Series that may be a column of items, or map items to "
                "counts. Pass history.tolist() for the first, or history.to_dict()."
            )
        if isinstance(history, Mapping | pd.Series):
            items = history.keys()
            counts = checks.non_negative([c for _, c in history.items()], "history")
        else:
            items, counts = history, None
        columns = positions(self.plays.items, items, "item")
        counts = np.ones(len(columns)) if counts is None else counts
        if not counts.any():
            raise ValueError("history has no plays. Give at least one played item.")
        row = np.bincount(columns, counts, minlength=len(self.plays.items))
        return self._list(sparse.csr_array(row[None]), n)

    def recommend_all(self, n: int = 10, users: Any = None) -> pd.DataFrame:
        """The lists of many users at once, far faster than one by one.

        Parameters
        ----------
        n : int
            The length of each list. All together may have 200 million rows.
        users : list of ids, optional
            By default, everyone. A user who has played nothing gets no rows.

        Returns
        -------
        DataFrame with the columns user, item and score
            Users come in the order given, each with the best item first.
        """
        plays, n = self.plays, checks.whole_number(n, "n", 1)
        if users is None:
            chosen = np.arange(len(plays.users))
        else:
            chosen = positions(plays.users, users, "user")
        chosen = chosen[np.diff(plays.counts.indptr)[chosen] > 0]
        if (size := len(chosen) * min(n, len(plays.items))) > MAX_ROWS:
            raise ValueError(
                f"The lists would have {size:,} rows, and the limit is {MAX_ROWS:,}. "
                "Lower n, or pass the users in batches."
            )
        best = self._top(_weighted(plays.counts[chosen], self.weighting), n)
        table = {
            "user": plays.users.take(chosen[best.rows]),
            "item": plays.items.take(best.columns),
            "score": best.values,
        }
        lists = pd.DataFrame(table, copy=False)
        if n < len(plays.items):
            lists.attrs["n"] = n  # so that they are not scored as longer lists
        return lists

    def _list(self, row: sparse.csr_array, n: int) -> pd.Series:
        n = checks.whole_number(n, "n", 1)
        best = self._top(_weighted(row, self.weighting), n)
        return pd.Series(best.values, self.plays.items[best.columns], name="score")

    def _summary(self, setting: str) -> str:
        m, n = self.plays.counts.shape
        return f"{type(self).__name__}({setting}{m:,} users × {n:,} items)"


def _may_be_a_column(history: pd.Series) -> bool:
    """A column cut from a log is labelled by row numbers, or by one user's id."""
    labels = history.index
    is_numbered = labels.dtype.kind in "iu" and labels.name is None
    return is_numbered or (len(labels) > 1 and labels.nunique() == 1)


class PopularityRecommender(Recommender):
    """Scores each item by the number of users who played it."""

    def _top(self, rows: sparse.csr_array, n: int) -> Entries:
        search = ProductSearch(self.plays.popularity[:, None].astype(np.float64))
        return search.top(np.ones((rows.shape[0], 1)), rows, n)

    def __repr__(self) -> str:
        return self._summary("")


def popularity_recommender(plays: Plays) -> PopularityRecommender:
    """The baseline of chapter 10: offer everyone the items with the most users.

    Examples
    --------
    >>> from shrinkbook.applications import music
    >>> plays = sb.Plays.from_triplets(["al", "bo", "cy", "di"], ["x", "y", "y", "z"])
    >>> music.popularity_recommender(plays).recommend("al").to_dict()
    {'y': 2.0, 'z': 1.0}
    """
    require_plays(plays)
    return PopularityRecommender(plays, "binary")
