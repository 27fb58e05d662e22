"""Choose the λ of a completion on held-out entries (chapter 14)."""

import warnings
from typing import NamedTuple

import numpy as np

from shrinkbook.lowrank.completion.alternating import ROUGH, SMALLEST, Factors
from shrinkbook.lowrank.completion.inputs import Rescaled, rms

FOLDS = 10
ENOUGH_HELD_OUT = 2000  # entries; a large matrix reaches this with its first fold
SEARCH_NUMBERS = 15_000_000  # in P and Q, while λ is being chosen and k is not given


class Choice(NamedTuple):
    table: Rescaled
    lam: float
    error: float  # the RMSE on held-out entries
    relative_error: float  # the same, with each miss in its column's spreads


def choose_lam(table: Rescaled, k: int | None, seed: int) -> Choice:
    """Lower λ until the held-out entries stop gaining, and take the best."""
    cells, values = table.cells, table.values
    if len(values) < 2:
        raise ValueError("One known entry is too few to choose λ from. Give lam.")
    in_turn = np.resize(np.arange(FOLDS, dtype=np.int8), len(values))
    fold = np.random.default_rng(seed).permutation(in_turn)
    count = min(FOLDS // 2, len(values), -(-ENOUGH_HELD_OUT * FOLDS // len(values)))
    held_out = [np.flatnonzero(fold == f) for f in range(count)]
    tested = np.concatenate(held_out)
    parts = [table.learn_from(fold != f) for f in range(count)]
    room = max(SEARCH_NUMBERS // sum(cells.shape), 20) if k is None else k
    is_bounded = k is None and room < min(cells.shape)
    fits = [Factors(part, room, seed) for part in parts]

    lam, edge = max(fit.lam for fit in fits), fits[0].edge
    least, idle = np.inf, 0
    while idle < 2 and lam > SMALLEST * edge:
        guesses = []
        for fit, part, held in zip(fits, parts, held_out, strict=True):
            fit.minimise(lam / part.unit, ROUGH)
            guesses.append(part.restore(fit.predict(cells[held]), cells.columns[held]))
        error = rms(misses := values[tested] - np.concatenate(guesses))
        gain = 1 - error / least if least else 0
        is_full = is_bounded and any(len(fit.s) > 0.9 * room for fit in fits)
        if is_full and least < np.inf:
            if gain > 0.02:
                message = (
                    f"A smaller λ would predict better, but needs over {room} layers. "
                    "To allow that much memory, give a larger k."
                )
                warnings.warn(message, RuntimeWarning, stacklevel=3)
            break
        if error < least:
            best, least, best_misses = lam, error, misses
        # Above the noise edge, a layer worth having may be still to come.
        if gain >= 1e-3 or lam >= error * edge:
            idle = 0
        else:
            idle += 1 if gain > -1e-3 else 2  # a clear loss ends the search at once
        lam *= 0.4 if 0.2 < gain < 1 else 0.75

    best *= np.sqrt(FOLDS / (FOLDS - 1))  # the edge grows as the root of the entries
    spreads = table.spreads[cells.columns[tested]]
    relative = rms(best_misses / np.where(spreads > 0, spreads, np.inf))
    return Choice(table, float(best * table.unit), least * table.unit, relative)
