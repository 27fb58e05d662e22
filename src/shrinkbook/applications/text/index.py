"""Weigh the terms, truncate, and compare by cosine (chapter 9)."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from shrinkbook import checks
from shrinkbook.applications.text.terms import split_terms
from shrinkbook.applications.text.vocabulary import Tokenizer, Vocabulary, count_terms
from shrinkbook.applications.ties import truncate_at_gap
from shrinkbook.checks import Array
from shrinkbook.extras import require
from shrinkbook.spectral.topn import largest

if TYPE_CHECKING:
    import pandas as pd
else:
    pd = require("pandas", "data")

USUAL_K = 50
NEGLIGIBLE = 1e-7  # beside a length of 1, anything smaller may really be 0


class Matches(pd.Series):
    """What a search found: a pandas Series from label to cosine, best first."""

    @property
    def unknown(self) -> list[str]:
        """The words of the query that no document holds. They print under the list."""
        return self.attrs.get("unknown", [])

    def __repr__(self) -> str:
        note = f"\nUnknown words: {', '.join(self.unknown)}" if self.unknown else ""
        return super().__repr__() + note


@dataclass(frozen=True, eq=False, repr=False)
class Index:
    """m documents with n terms, each placed by k coordinates.

    Attributes
    ----------
    X : sparse array of shape (m, n)
        The tf-idf weights. Each row has length 1, or 0 if it has no terms.
    terms : array of str, shape (n,)
        The term of each column.
    s : array of shape (k,)
        The singular values of X, largest first.
    Vt : array of shape (k, n)
        The patterns of terms: the right singular vectors, as rows.
    coordinates : array of shape (m, k)
        XV, one row for each document.
    labels : pandas.Index
        The documents' positions from 0, or their labels if they had any.
    idf : array of shape (n,)
        The inverse document frequency of each term, (9.3).
    vocabulary : Vocabulary
        The tokenizer, the stop words and the spellings by which a query is read.
    """

    X: sparse.csr_array
    terms: NDArray[Any]
    s: Array
    Vt: Array
    coordinates: Array
    labels: pd.Index
    idf: Array
    vocabulary: Vocabulary
    _directions: Array  # the coordinates, scaled to length 1

    @property
    def k(self) -> int:
        """The number of layers kept."""
        return len(self.s)

    def weigh(self, texts: Iterable[str]) -> sparse.csr_array:
        """New documents as sparse rows like those of X. Unknown terms are ignored."""
        counts = self.vocabulary.counts(_checked(texts, "texts")[0])
        return _tf_idf_rows(counts, self.idf)

    def scores(self, query: str) -> Array:
        """The cosine between the query and each document, of shape (m,).

        It is 0 if either has no known terms, or none that the k patterns see.
        """
        columns, q = self.weigh_query(query)
        z = self.Vt[:, columns] @ q  # folding in
        cosines = self._directions @ unit_rows(z, np.linalg.norm(q))  # (9.2)
        return cosines.clip(-1, 1)

    def search(self, query: str, n: int = 10) -> Matches:
        """The n best matches, and the words of the query that are unknown.

        Only a positive cosine is a match, so there may be fewer than n, or none.
        Documents that tie keep their order.
        """
        scores = self.scores(query)
        best = largest(scores.round(9), checks.whole_number(n, "n", 1), NEGLIGIBLE)
        matches = Matches(scores[best], self.labels.take(best), name="score")
        words = dict.fromkeys(self.vocabulary.split(query))
        matches.attrs["unknown"] = [w for w in words if not self.vocabulary.meanings(w)]
        return matches

    def weigh_query(self, query: str) -> tuple[list[int], Array]:
        """The columns in which the query's row q is not 0, and its weights there."""
        if not isinstance(query, str):
            raise ValueError(f"query must be one str, not a {type(query).__name__}.")
        q: dict[int, Any] = {}
        for word, count in Counter(self.vocabulary.split(query)).items():
            for term, share in self.vocabulary.meanings(word).items():
                j = self.vocabulary.columns[term]
                q[j] = q.get(j, 0) + share * _tf_idf(count, self.idf[j])
        return list(q), np.array(list(q.values()))

    def __repr__(self) -> str:
        m, n = self.X.shape
        return f"Index(k={self.k} of {m:,} documents × {n:,} terms)"


def lsi(
    documents: Iterable[str] | Mapping[Any, str],
    k: int | None = None,
    *,
    stop_words: Iterable[str] | None = "auto",
    tokenizer: Tokenizer = split_terms,
) -> Index:
    """Index documents so that a query finds those on its subject (chapter 9).

    Terms are weighted by sublinear tf-idf, and none is dropped for being rare or
    short. Case is ignored, but accents count: "thé" is not "the". A word of a query
    that has no accents also finds its accented spellings, the common ones most.
    Remove any HTML first.

    Parameters
    ----------
    documents : iterable of str
        The texts. The keys of a dict or a pandas Series become their labels.
    k : int, optional
        The number of layers: by default 50, or all if there are fewer. Layers
        with σ = 0 are dropped. Layers with equal σ are kept or dropped together,
        since a cut between them would link unrelated documents at random. The
        index's own `k` says how many were kept.
    stop_words : "auto", "english", a list of words, or None
        Words to ignore. "auto" ignores words of English grammar, such as "of" and
        "or", if over a tenth of the documents hold "the", and otherwise none.
        "english" is scikit-learn's longer list, which takes "fire" and "bill" too.
    tokenizer : function from a str to a list of str
        Splits documents and queries into terms, which are used as it spells them.
        Pass one to stem words, or to split Chinese by a dictionary.

    Returns
    -------
    Index

    Examples
    --------
    >>> index = sb.lsi(["coffee, espresso", "coffee", "espresso", "dog", "dog"], k=2)
    >>> index
    Index(k=2 of 5 documents × 3 terms)
    >>> matches = index.search("iced espresso")
    >>> matches.round(3).to_dict()
    {0: 1.0, 1: 1.0, 2: 1.0}
    >>> matches.unknown
    ['iced']
    """
    texts, labels = _checked(documents, "documents")
    vocabulary, counts = count_terms(texts, tokenizer, stop_words)
    m, n = counts.shape
    k = min(USUAL_K, m, n) if k is None else checks.whole_number(k, "k", 1)
    if k > min(m, n):
        raise ValueError(
            f"k is {k}, but {m:,} documents with {n:,} terms have at most "
            f"{min(m, n):,} layers. Give a smaller k."
        )

    d = np.bincount(counts.indices)  # how many documents hold each term
    idf = 1 + np.log((1 + m) / (1 + d))  # (9.3)
    X = _tf_idf_rows(counts, idf)
    s, Vt = truncate_at_gap(X, k, "documents")
    Z = X @ Vt.T
    terms = np.array(list(vocabulary.columns), dtype=object)
    return Index(X, terms, s, Vt, Z, labels, idf, vocabulary, unit_rows(Z))


def _tf_idf(count: Array | int, idf: Array) -> Array:
    """The weight of a term that a text holds `count` ≥ 1 times."""
    return (1 + np.log(count)) * idf  # (9.4)


def _tf_idf_rows(counts: sparse.csr_array, idf: Array) -> sparse.csr_array:
    """The tf-idf weights of the counts, with each row scaled to length 1."""
    X = counts.copy()
    X.data = _tf_idf(X.data, idf[X.indices])
    X.data /= np.repeat(np.sqrt(X.power(2).sum(axis=1)), np.diff(X.indptr))
    return X


def unit_rows(z: Array, scale: Any = 1) -> Array:
    """Each row of z at length 1, or 0 if it is negligible beside `scale`."""
    length = np.linalg.norm(z, axis=-1, keepdims=True)
    return z / np.where(length > NEGLIGIBLE * scale, length, np.inf)


def _checked(documents: Any, name: str) -> tuple[list[str], pd.Index]:
    """The texts as a list, and their labels."""
    is_many = isinstance(documents, Iterable) and not isinstance(documents, str | bytes)
    if not is_many or getattr(documents, "ndim", 1) != 1:
        raise ValueError(
            f"{name} must be a list of texts, or one column of a table, not a "
            f"{type(documents).__name__}. To index files, read each into a str."
        )
    if isinstance(documents, set | frozenset):
        raise ValueError(f"{name} is a set, which has no order. Pass a list or a dict.")
    if isinstance(documents, Mapping):
        documents = pd.Series(dict(documents), dtype=object)
    texts = list(documents)
    for number, text in enumerate(texts, start=1):
        if not isinstance(text, str):
            raise ValueError(
                f"Entry {number} of {name} is {repr(text)[:40]}, which is not a str. "
                'Decode bytes, and write a missing text as "".'
            )
    if isinstance(documents, pd.Series):
        return texts, documents.index
    return texts, pd.Index(np.arange(len(texts)), name="document")
