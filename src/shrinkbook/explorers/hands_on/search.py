"""Type a query, and compare what LSI and keywords find (chapter 9)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import traitlets

from shrinkbook import checks
from shrinkbook.applications.text import Index, split_terms
from shrinkbook.applications.text.index import NEGLIGIBLE, unit_rows
from shrinkbook.checks import Array
from shrinkbook.explorers.bulk import pack
from shrinkbook.explorers.hands_on.widget import HandsOn, script
from shrinkbook.figures import panel
from shrinkbook.figures.search import show_results
from shrinkbook.spectral.topn import largest

LISTED = 10


class TypeQuery(HandsOn):
    """Search `documents` by keywords, and by the first k layers of their `index`.

    `examples` are queries to offer as buttons.

    Attributes
    ----------
    query : str
        What the reader has typed.
    k : int
        The number of layers in use, at most ``index.k``.

    Examples
    --------
    >>> from shrinkbook.explorers.hands_on import TypeQuery
    >>> texts = ["coffee, espresso", "coffee", "espresso", "dog", "dog"]
    >>> TypeQuery(sb.lsi(texts), texts, query="espresso", k=2)
    Explorer(hands on: 'espresso', k = 2; 2 of LSI's 3 have a word; best keywords 1.00)
    """

    _esm = script("terms.js", "search.js")
    query = traitlets.Unicode().tag(sync=True)
    k = traitlets.Int().tag(sync=True)
    ks: Any = traitlets.List().tag(sync=True)  # the slider's stops
    examples: Any = traitlets.List().tag(sync=True)
    first: Any = traitlets.Dict().tag(sync=True)  # shown until the data have loaded

    def __init__(
        self,
        index: Index,
        documents: Sequence[str],
        *,
        query: str,
        k: int,
        examples: Sequence[str] = (),
    ) -> None:
        vocabulary = index.vocabulary
        if vocabulary.tokenizer is not split_terms:
            raise ValueError(
                "The browser cannot run a tokenizer of your own. Build the index with "
                "the default one, or call index.search in Python."
            )
        if len(documents) != index.X.shape[0]:
            raise ValueError(
                f"index has {index.X.shape[0]:,} documents, but {len(documents):,} "
                "were given. Pass those that it was built from."
            )
        self._index, self._texts = index, [" ".join(t.split()) for t in documents]
        X = index.X.copy()
        X.data = X.data.round(7)
        Z = index.coordinates.round(5)
        Z[:, :5] = index.coordinates[:, :5].round(8)  # few layers make many near ties
        stops = [*range(2, 20), *range(20, 50, 2), *range(50, index.k, 10)]
        super().__init__(
            query=query,
            k=checks.whole_number(k, "k", 1, index.k),
            ks=[stop for stop in stops if stop < index.k] + [index.k],
            examples=list(examples),
            bulk=pack(
                texts=self._texts,
                terms=index.terms,
                idf=index.idf.round(6),
                stopWords=sorted(vocabulary.stop_words),
                spellings=[(w, [*s.items()]) for w, s in vocabulary.spellings.items()],
                X=X,
                Z=Z,
                s=index.s,
            ),
            alt="The best documents for a query, by LSI and by keywords.",
        )

    @traitlets.observe("query", "k")
    def _keep_first(self, change: Any) -> None:
        self.first = self.results()

    @traitlets.validate("k")
    def _check_k(self, proposal: Any) -> int:
        return checks.whole_number(proposal.value, "k", 1, self._index.k)

    def results(self) -> dict[str, Any]:
        """What is on show: the query's words, its expansion, and the two lists."""
        index, vocabulary = self._index, self._index.vocabulary
        words: dict[str, list[str]] = {"known": [], "unknown": [], "ignored": []}
        for word in dict.fromkeys(split_terms(self.query)):
            other = "ignored" if word in vocabulary.stop_words else "unknown"
            words["known" if vocabulary.meanings(word) else other].append(word)
        q = np.zeros(len(index.terms))
        columns, weights = index.weigh_query(self.query)
        q[columns] = weights
        keywords = index.X @ unit_rows(q)  # (9.1)
        z = unit_rows(index.Vt[: self.k] @ unit_rows(q))
        lsi = unit_rows(index.coordinates[:, : self.k]) @ z  # (9.2)
        expanded = z @ index.Vt[: self.k]

        def listed(scores: Array) -> list[dict[str, Any]]:
            has_word = (keywords > 0).tolist()
            return [
                {"text": self._texts[i], "score": scores[i], "has_word": has_word[i]}
                for i in largest(scores.round(9), LISTED, NEGLIGIBLE)
            ]

        leading = largest(expanded, 6, NEGLIGIBLE)
        return words | {
            "expanded": [(index.terms[j], expanded[j]) for j in leading],
            "lsi": listed(lsi),
            "keywords": listed(keywords),
        }

    def _describe(self) -> str:
        found = self.results()
        count = sum(each["has_word"] for each in found["lsi"])
        best = max((each["score"] for each in found["keywords"]), default=0)
        return (
            f"{self.query!r}, k = {self.k}; {count} of LSI's {len(found['lsi'])} "
            f"have a word; best keywords {best:.2f}"
        )

    def _draw(self) -> None:
        found = self.results()
        for name, title in [("lsi", f"LSI, k = {self.k}"), ("keywords", "Keywords")]:
            ax = panel(title=f"{title} (filled dot: has a word)", height=3.8)
            texts = [each["text"] for each in found[name]]
            show_results(ax, texts, [each["has_word"] for each in found[name]])
