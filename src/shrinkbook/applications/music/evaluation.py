"""Hide some plays, and score lists by how many of them they find (chapter 10)."""

import numpy as np
import pandas as pd
from scipy import sparse

from shrinkbook import checks
from shrinkbook.applications.music.plays import Plays, positions, require_plays
from shrinkbook.checks import Array, column_names


def hold_out(plays: Plays, *, share: float = 0.2, seed: int = 0) -> tuple[Plays, Plays]:
    """Split each user's items at random into those to fit and those to find.

    Parameters
    ----------
    plays : Plays
    share : float
        The share of each user's items to hold out, between 0 and 1. The number is
        rounded, and every user keeps at least one item to fit.
    seed : int

    Returns
    -------
    kept, held_out : Plays
        Both have all the users and items of `plays`. A pair is in only one of them.

    Examples
    --------
    >>> from shrinkbook.applications import music
    >>> plays = sb.Plays.from_triplets(["al"] * 5, list("vwxyz"))
    >>> kept, held_out = music.hold_out(plays)
    >>> kept.counts.nnz, held_out.counts.nnz
    (4, 1)
    """
    require_plays(plays)
    if not 0 < checks.one_non_negative(share, "share") < 1:
        raise ValueError(f"share must be between 0 and 1, not {share!r}.")
    rng = np.random.default_rng(checks.whole_number(seed, "seed", 0))
    pairs = plays.counts.tocoo()
    sizes = np.diff(plays.counts.indptr)
    wanted = np.minimum(np.floor(share * sizes + 0.5), sizes - 1)
    shuffled = np.argsort(pairs.row * np.int64(pairs.nnz) + rng.permutation(pairs.nnz))
    is_held = shuffled - plays.counts.indptr[pairs.row] < wanted[pairs.row]
    if not is_held.any():
        raise ValueError(f"No user has enough items to hold out {share} of them.")

    def part(chosen: np.ndarray) -> Plays:
        entries = pairs.data[chosen], (pairs.row[chosen], pairs.col[chosen])
        return Plays(plays.users, plays.items, sparse.csr_array(entries, pairs.shape))

    return part(~is_held), part(is_held)


def recall(lists: pd.DataFrame, held_out: Plays, n: int = 10) -> pd.Series:
    """Recall@n: the share of each user's held-out items that their top n finds.

    Parameters
    ----------
    lists : DataFrame with the columns user and item
        Each user's items, best first, as from ``recommend_all``.
    held_out : Plays
        The plays to find.
    n : int
        How many items of each list count.

    Returns
    -------
    Series, user → score from 0 to 1
        For every user with a held-out item; one who has no list scores 0. Take
        ``.mean()``, and ``.sem()`` for its standard error.

    Examples
    --------
    >>> import pandas as pd
    >>> from shrinkbook.applications import music
    >>> held_out = sb.Plays.from_triplets(["al", "al"], ["x", "y"])
    >>> lists = pd.DataFrame({"user": ["al", "al"], "item": ["z", "x"]})
    >>> music.recall(lists, held_out).to_dict()
    {'al': 0.5}
    """
    users, _ = _hits(lists, held_out, n)
    sizes = np.diff(held_out.counts.indptr)
    return _ratio(np.bincount(users, minlength=len(sizes)), sizes, held_out, "recall")


def ndcg(lists: pd.DataFrame, held_out: Plays, n: int = 10) -> pd.Series:
    """NDCG@n: a hit in place r earns 1/log₂(r + 1), out of what a perfect list earns.

    The arguments and the result are as for `recall`.

    Examples
    --------
    >>> import pandas as pd
    >>> from shrinkbook.applications import music
    >>> held_out = sb.Plays.from_triplets(["al"], ["x"])
    >>> lists = pd.DataFrame({"user": ["al"] * 3, "item": ["z", "y", "x"]})
    >>> music.ndcg(lists, held_out).to_dict()
    {'al': 0.5}
    """
    users, places = _hits(lists, held_out, n)
    sizes = np.diff(held_out.counts.indptr)
    earned = np.bincount(users, 1 / np.log2(places + 1), minlength=len(sizes))
    longest = min(n, sizes.max())
    perfect = np.append(0, np.cumsum(1 / np.log2(np.arange(longest) + 2)))
    return _ratio(earned, perfect[sizes.clip(max=longest)], held_out, "ndcg")


def _hits(lists: pd.DataFrame, held_out: Plays, n: int) -> tuple[np.ndarray, Array]:
    """The user's row and the place in the list, from 1, of every hit."""
    require_plays(held_out, "held_out")
    n = checks.whole_number(n, "n", 1)
    if not {"user", "item"} <= set(column_names(lists) or ()):
        raise ValueError(
            "lists must be a DataFrame with the columns user and item, such as "
            "model.recommend_all() returns."
        )
    if (length := lists.attrs.get("n", n)) < n:
        raise ValueError(
            f"These lists stop at {length} items, so they cannot be scored at n={n}. "
            f"Pass n={length}, or make them with recommend_all({n})."
        )
    places = lists.groupby("user", sort=False, observed=True).cumcount().to_numpy() + 1
    lists, places = lists[places <= n], places[places <= n]
    if (twice := lists.duplicated(["user", "item"])).any():
        user, item = (lists[name][twice].tolist()[0] for name in ("user", "item"))
        raise ValueError(f"The list of {user!r} has {item!r} twice. Drop the repeat.")

    users = held_out.users.get_indexer(lists["user"])
    items = held_out.items.get_indexer(lists["item"])
    if (users < 0).all():  # probably ids of another type, which this call reports
        positions(held_out.users, lists["user"], "user")
    if (items < 0).all() and lists["item"].dtype.kind != held_out.items.dtype.kind:
        positions(held_out.items, lists["item"], "item")
    width, pairs = np.int64(len(held_out.items)), held_out.counts.tocoo()
    is_hit = np.isin(users * width + items, pairs.row * width + pairs.col)
    is_hit &= (users >= 0) & (items >= 0)
    return users[is_hit], places[is_hit]


def _ratio(got: np.ndarray, best: np.ndarray, held_out: Plays, name: str) -> pd.Series:
    scored = best > 0
    return pd.Series(got[scored] / best[scored], held_out.users[scored], name=name)
