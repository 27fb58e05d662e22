"""Pick films, and compare the lists of the two recommenders (chapter 10)."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import traitlets

from shrinkbook.applications import music
from shrinkbook.applications.music.ridge import RidgeRecommender
from shrinkbook.applications.music.svd import SVDRecommender
from shrinkbook.explorers.bulk import pack
from shrinkbook.explorers.hands_on.widget import HandsOn, script
from shrinkbook.figures import panel
from shrinkbook.spectral.gram import ridge_inverse

LISTED = 10
MAX_USERS = 2000  # the browser gets a table with this many rows and columns


class PickFilms(HandsOn):
    """Serve a newcomer from two recommenders that were fitted to the same plays.

    `names` maps each item to its title. Both recommenders need their default weighting.

    Attributes
    ----------
    liked : list of str
        The titles that the reader has picked.

    Examples
    --------
    >>> from shrinkbook.explorers.hands_on import PickFilms
    >>> plays = sb.Plays.from_triplets(users=[1, 1, 2, 2], items=[1, 2, 2, 3])
    >>> svd, ridge = sb.svd_recommender(plays, 1), sb.ridge_recommender(plays, 1)
    >>> PickFilms(svd, ridge, {1: "Up", 2: "Big", 3: "Jaws"}, liked=["Up"])
    Explorer(hands on: 1 of 3 liked; first Big (0.333) and Big (0.500))
    """

    _esm = script("films.js")
    liked: Any = traitlets.List().tag(sync=True)
    methods: Any = traitlets.List().tag(sync=True)
    first: Any = traitlets.List().tag(sync=True)  # shown until the data have loaded

    def __init__(
        self,
        svd: SVDRecommender,
        ridge: RidgeRecommender,
        names: Any,
        *,
        liked: Sequence[str] = (),
    ) -> None:
        plays = ridge.plays
        usual = (svd.weighting, ridge.weighting) == ("unit", "binary")
        if not (usual and svd.plays.items.equals(plays.items)):
            raise ValueError(
                "Fit svd and ridge to the same plays, each with its default weighting."
            )
        if len(plays.users) > MAX_USERS:
            raise ValueError(
                f"There are {len(plays.users):,} users, and the limit is {MAX_USERS:,}."
                " Use plays.trim, or call recommend_for in Python."
            )
        self._svd, self._ridge = svd, ridge
        self._titles = _distinct_titles(pd.Series(names), plays.items)
        # The n × n weights are too many to send. Theorem 2.5 gets them from m × m.
        A = music.weigh(plays.counts, "binary")
        K = ridge_inverse(A.T.tocsr(), ridge.lam)  # (AAᵀ + λI)⁻¹
        super().__init__(
            methods=[f"SVD, k = {svd.k}", f"Ridge, λ = {ridge.lam:g}"],
            liked=list(liked),
            first=[[], []],
            bulk=pack(
                titles=self._titles,
                byFame=np.argsort(-plays.popularity, kind="stable"),
                V=svd.Vt.T.round(7),
                A=A,
                K=K.round(5 - int(np.log10(K.max()))),
                own=A.multiply(K @ A).sum(axis=0),  # the diagonal of F = AᵀKA
            ),
            alt="Ten films from the SVD and ten from ridge, for the films you like.",
        )

    @traitlets.observe("liked")
    def _keep_first(self, change: Any) -> None:
        self.first = self.lists()

    @traitlets.validate("liked")
    def _check_liked(self, proposal: Any) -> list[str]:
        for title in proposal.value:
            if title not in self._titles:
                raise ValueError(f"No item has the title {title!r}. Give it in full.")
        return list(dict.fromkeys(proposal.value))

    def lists(self) -> list[list[dict[str, Any]]]:
        """The two lists on show, with the liked title that adds most to each score."""
        if not self.liked:
            return [[], []]
        items, Vt = self._ridge.plays.items, self._svd.Vt
        rows = self._titles.get_indexer(self.liked)
        lists = []
        for model, parts in [
            (self._svd, Vt[:, rows].T @ Vt),
            (self._ridge, self._ridge.weights[rows]),
        ]:
            best = model.recommend_for(items[rows], LISTED)
            columns, most = items.get_indexer(best.index), parts.argmax(axis=0)
            lists.append(
                [
                    {
                        "title": self._titles[j],
                        "score": x,
                        "because": self.liked[most[j]],
                    }
                    for j, x in zip(columns, best, strict=True)
                ]
            )
        return lists

    def _describe(self) -> str:
        tops = [films[0] for films in self.lists() if films]
        first = " and ".join(f"{top['title']} ({top['score']:.3f})" for top in tops)
        return f"{len(self.liked)} of {len(self._titles):,} liked; first {first or '–'}"

    def _draw(self) -> None:
        for method, films in zip(self.methods, self.lists(), strict=True):
            ax = panel(title=method, ylim=(LISTED + 0.6, 0.4))
            ax.set_axis_off()
            for place, film in enumerate(films, start=1):
                title = textwrap.shorten(film["title"], 44, placeholder=" …")
                ax.text(0, place, f"{place}. {title}", va="center", parse_math=False)


def _distinct_titles(names: pd.Series, items: pd.Index) -> pd.Index:
    """Each item's title. Its id stands in for a missing one, and marks a shared one."""
    ids = items.to_series().map(str)
    titles = names.reindex(items).fillna(ids).map(str)
    return pd.Index(titles.mask(titles.duplicated(keep=False), titles + " #" + ids))
