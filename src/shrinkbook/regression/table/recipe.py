"""Learn how each column becomes columns of X, and follow that recipe (chapter 13).

A recipe never sees the target.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from shrinkbook.checks import ROUNDING, Array, Matrix
from shrinkbook.regression.table.columns import EMPTY, NO_VALUE, Column, Name, Table
from shrinkbook.regression.table.kinds import Choices, kind_of

MAX_VALUES = 300  # indicators for one column of text
MAX_INDICATORS = 4_000  # for the whole table
MAX_DENSE = 2**20  # entries; a larger X that is mostly zeros is kept sparse


@dataclass(frozen=True)
class Step:
    """What becomes of one column."""

    name: Name
    kind: str  # "number", "date", "text", "id" or "left out"
    note: str
    values: tuple[str, ...] = ()  # the values of text that get an indicator
    fill: float = 0.0  # the number or day that stands in for a gap
    marks_gaps: bool = False  # whether the gaps get an indicator
    date_format: str | None = None

    @property
    def is_measured(self) -> bool:
        return self.kind in ("number", "date")

    @property
    def features(self) -> list[str]:
        """The names of this column's columns of X."""
        if self.is_measured:
            return [str(self.name)] + [f"{self.name} is empty"] * self.marks_gaps
        return [f"{self.name} = {value}" for value in self.values]

    def measure(self, column: Column) -> Array:
        """Every row's number or day, with NaN for a gap."""
        return column.days(self.date_format) if self.kind == "date" else column.numbers

    def indicator(self, column: Column) -> np.ndarray:
        """Which of the indicators is 1 in each row, or −1 for a rare or new value."""
        places, values = column.text
        known = {value: i for i, value in enumerate(self.values)}
        if EMPTY in known:  # pandas reads NA as a gap, and a file spells it out
            known = dict.fromkeys(NO_VALUE, known[EMPTY]) | known
        return np.array([known.get(value, -1) for value in values])[places]


def learn(column: Column, rows: np.ndarray, choices: Choices) -> Step:
    """The step for one column, from these rows alone."""
    name = column.name
    if name in choices.left_out:
        return Step(name, "left out", choices.left_out[name])
    kind = kind_of(column, rows, choices)
    if kind == "id":
        return Step(name, kind, "left out; numbers= or text= would keep it")
    if kind == "text":
        return _learn_text(column, rows)
    date_format = (
        (choices.date_format or column.date_format) if kind == "date" else None
    )
    numbers = (column.days(date_format) if kind == "date" else column.numbers)[rows]
    filled = np.sort(numbers[~np.isnan(numbers)])
    n, gaps = len(filled), len(rows) - len(filled)
    if not n:
        return Step(name, "left out", "always empty")
    if not gaps and filled[-1] - filled[0] <= ROUNDING * abs(filled[0]):
        return Step(name, "left out", "never varies")
    median = float(filled[(n - 1) // 2] + filled[n // 2]) / 2
    notes = ["counted in days"] * (kind == "date")
    notes += [f"{_count(gaps, 'gap')} filled with the median, and marked"] * bool(gaps)
    return Step(name, kind, "; ".join(notes), (), median, gaps > 0, date_format)


def _learn_text(column: Column, rows: np.ndarray) -> Step:
    places, values = column.text
    counts = np.bincount(places[rows], minlength=len(values))
    if counts.max() == len(rows):
        return Step(column.name, "left out", "never varies")
    if 5 * counts[counts > 1].sum() < len(rows):
        note = "nearly every row has its own value"
        if values[counts.argmax()].isdecimal():
            note += "; numbers= would read these digits as numbers"
        return Step(column.name, "left out", note)
    common = sorted(np.flatnonzero(counts), key=lambda i: (-counts[i], values[i]))
    kept = sorted(values[i] for i in common[:MAX_VALUES])
    note = _count(len(kept), "indicator")
    if rare := len(common) - len(kept):
        note += f"; none for {_count(rare, 'rare value')}"
    return Step(column.name, "text", note, tuple(kept))


def _count(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def encode(
    recipe: list[Step], columns: list[Column], rows: np.ndarray
) -> tuple[Matrix, Array]:
    """The matrix Z that ridge sees, and what each column of X was divided by.

    Numbers are divided by their standard deviation. Indicators stay 0 or 1, so that
    the rarer a value is, the more its coefficient is shrunk (13.1).
    """
    _require_room(recipe)
    scales: list[float] = []
    entries, places = [], []  # each holds one entry of every row, and its column
    for step, column in zip(recipe, columns, strict=True):
        first = len(scales)
        if step.is_measured:
            numbers = step.measure(column)[rows]
            is_gap = np.isnan(numbers)
            numbers[is_gap] = step.fill
            sd = float(numbers.std())
            scales += [sd if sd > ROUNDING * abs(step.fill) else 1.0]
            entries += [numbers / scales[-1]]
            places += [first]
            if step.marks_gaps:
                scales += [1.0]
                entries += [is_gap]
                places += [first + 1]
        elif step.kind == "text":
            which = step.indicator(column)[rows]
            scales += [1.0] * len(step.values)
            entries += [which >= 0]
            places += [first + np.maximum(which, 0)]
    return _assemble(entries, places, len(scales)), np.array(scales)


def _assemble(entries: list[np.ndarray], places: list, width: int) -> Matrix:
    n, each = len(entries[0]), len(entries)
    indices = np.empty((each, n), np.int32)
    for i, place in enumerate(places):
        indices[i] = place
    data = np.array(entries, float).T.ravel()
    starts = np.arange(n + 1) * each
    Z = sparse.csr_array((data, indices.T.ravel(), starts), shape=(n, width))
    return Z if n * width > MAX_DENSE and 8 * each < width else Z.toarray()


def _require_room(recipe: list[Step]) -> None:
    if (count := sum(len(step.values) for step in recipe)) > MAX_INDICATORS:
        widest = sorted(recipe, key=lambda step: -len(step.values))[:3]
        raise ValueError(
            f"The text would need {count:,} indicators, and the limit is "
            f"{MAX_INDICATORS:,}. Leave out some columns with many values, as in "
            f"ignore={[step.name for step in widest]}."
        )


@dataclass(frozen=True)
class Rule:
    """A recipe with coefficients in the table's units: all that a prediction needs."""

    recipe: list[Step]
    coefs: list[Array]  # for each step, those of its features
    intercept: float

    @property
    def needs(self) -> list[Name]:
        return [step.name for step in self.recipe if step.features]

    def predict(self, table: Table) -> Array:
        """b₀ + Xβ for every row, added up one column of the table at a time."""
        total = np.full(len(table.frame), self.intercept)
        for step, coef in zip(self.recipe, self.coefs, strict=True):
            if step.is_measured:
                numbers = step.measure(table[step.name])
                for_gap = step.fill * coef[0] + (coef[1] if step.marks_gaps else 0)
                total += np.where(np.isnan(numbers), for_gap, numbers * coef[0])
            elif step.kind == "text":
                total += np.append(coef, 0)[step.indicator(table[step.name])]
        return total
