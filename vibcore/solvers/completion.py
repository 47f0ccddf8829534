"""Prediction by completing a matrix, as the WNMF paper does it. Column 0 is the one predicted, and NaN is a gap."""

from dataclasses import dataclass

import numpy as np

from vibcore.arrays import Floats, Integers
from vibcore.solvers.wnmf import Factors, fold_in, multiplicative

HEATS = ((250, 4), (250, 2), (500, 1))
"""Multiplicative updates in each heat of the race of ranks, and how many ranks go on."""


@dataclass(frozen=True, eq=False)
class Scale:
    """Eq. 8: each column's measured range maps to [1, top]."""

    low: Floats
    span: Floats
    tops: Floats

    @classmethod
    def of(cls, matrix: Floats, tops: Floats) -> Scale:
        """
        >>> matrix = np.array([[2.0, 10], [np.nan, 20], [4, 30]])
        >>> Scale.of(matrix, np.array([2, 11])).normalised(matrix).tolist()
        [[1.0, 1.0], [nan, 6.0], [2.0, 11.0]]
        """
        low = np.fmin.reduce(matrix)
        return cls(low, np.fmax.reduce(matrix) - low, tops)

    def normalised(self, matrix: Floats) -> Floats:
        return 1 + (matrix - self.low) / np.where(self.span > 0, self.span, np.inf) * (self.tops - 1)

    def restored(self, first_column: Floats) -> Floats:
        return self.low[0] + (first_column - 1) / (self.tops[0] - 1) * self.span[0]


@dataclass(frozen=True, eq=False)
class Completion:
    """A factorisation that predicts column 0 of new rows, each on its own."""

    scale: Scale
    v: Floats

    def predict(self, x: Floats) -> Floats:
        rows = self.scale.normalised(np.column_stack([np.full(len(x), np.nan), x]))
        return self.scale.restored(_first_column(rows, self.v))


def ranked_tops(influence: Floats) -> Floats:
    """Nor-ANN: 11 for the three parameters of most influence, 6 for the fourth, and 2 for the rest and for column 0.

    >>> ranked_tops(np.array([1, 9, 8, 2, 7])).tolist()
    [2.0, 2.0, 11.0, 11.0, 6.0, 11.0]
    """
    place = np.argsort(np.argsort(-influence, kind="stable"))
    return np.append(2.0, np.select([place < 3, place == 3], [11, 6], 2))


def fit_completion(matrix: Floats, tops: Floats, seed: int) -> Completion:
    scale = Scale.of(matrix, tops)
    rank, factors = race(scale.normalised(matrix), seed)
    return Completion(scale, factors[rank][1])


def race(matrix: Floats, seed: int, *, every_rank: bool = False) -> tuple[int, dict[int, Factors]]:
    """The automatic rank, and each rank's factors as far as it ran.

    All ranks start together, and after each of `HEATS` only those go on that best predict the measured cells of
    column 0 from the rest of their rows. `every_rank` runs the losers to the end too, and does not change the winner.
    """
    known, ranks = np.isfinite(matrix), list(range(1, matrix.shape[1]))
    judges = matrix[known[:, 0]]
    runners, factors = (
        ranks,
        dict(zip(ranks, multiplicative(matrix, known, ranks, iterations=0, seed=seed), strict=True)),
    )
    for iterations, places in HEATS:
        running = ranks if every_rank else runners
        start = [factors[rank] for rank in running]
        factors |= zip(running, multiplicative(matrix, known, running, iterations=iterations, start=start), strict=True)
        runners = sorted(runners, key=lambda rank: _expected_error(judges, factors[rank][1]))[:places]
    return runners[0], factors


def _expected_error(rows: Floats, v: Floats) -> float:
    """V has seen these rows, so their error is raised by the factor of generalised cross-validation."""
    predicted = np.maximum(_first_column(rows, v), rows[:, 0].min())
    return float(np.sqrt(np.mean((predicted - rows[:, 0]) ** 2)) / max(1 - len(v) / len(rows), 0.02))


def _first_column(rows: Floats, v: Floats) -> Floats:
    given = np.isfinite(rows) & (np.arange(rows.shape[1]) > 0)
    return fold_in(rows, given.astype(float), v) @ v[:, 0]


def folds(groups: Integers, count: int) -> Integers:
    """Each row's fold. Groups stay whole, unless there is only one."""
    names, group = np.unique(groups, return_inverse=True)
    return (group if len(names) > 1 else np.arange(len(groups))) % count


def with_means(matrix: Floats) -> Floats:
    """The matrix with each gap holding its column's mean, for the steps that cannot mask."""
    known = np.isfinite(matrix)
    return np.where(known, matrix, np.nansum(matrix, axis=0) / np.maximum(known.sum(axis=0), 1))
