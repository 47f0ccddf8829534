"""From errors on left-out readings to a blend's weights and the factor on its spread."""

from itertools import combinations

import numpy as np
from scipy.special import ndtri, stdtrit

from vibcore.arrays import Floats, Integers
from vibcore.models.mixed import censored_moments

_CONVICTION = 12.0
"""The precision of each prior weight."""
_UNTESTED, _UNTESTED_WORTH = 1.07, 15.0
"""The factor before any test, and how many readings that belief is worth."""
_OPTIMISM = 1.04
"""Weights and scales are chosen on the very errors that measure them, which flatters them by about this much."""
_MEDIAN_SQUARE = 0.455
"""Of a standard normal."""


def standard_scores(value: Floats, side: Integers, mean: Floats, spread: Floats) -> tuple[Floats, Floats]:
    """Standard scores and their squares: the expected ones, where a reading is censored."""
    scores = (value - mean) / spread
    shift, variance = censored_moments(scores, side)
    return np.where(side == 0, scores, shift), np.where(side == 0, scores**2, shift**2 + variance)


def stacked(gaps: Floats, misses: Floats, prior: Floats, worth: float) -> Floats:
    """The weights, none negative and summing to 1, that best close the misses without straying far from the prior.

    `gaps` holds each member's forecast less the prior blend's. `worth` is how many independent readings the rows equal.
    """
    share = worth / len(misses) / max(float(np.mean(misses**2)), 1e-3)
    gram = share * gaps.T @ gaps + _CONVICTION * np.eye(len(prior))
    moment = share * gaps.T @ misses + _CONVICTION * prior
    candidates = []
    # With four members at most, trying every face of the simplex is exact and quick.
    for count in range(1, len(prior) + 1):
        for used in map(list, combinations(range(len(prior)), count)):
            free, pull = np.linalg.solve(gram[np.ix_(used, used)], np.column_stack([moment[used], np.ones(count)])).T
            weights = np.zeros(len(prior))
            weights[used] = free + pull * (1 - free.sum()) / pull.sum()
            if weights.min() >= 0:
                candidates.append(weights)
    return min(candidates, key=lambda weights: weights @ gram @ weights - 2 * weights @ moment)


def calibration(scores: Floats, squares: Floats, worth: float, freedom: float) -> float:
    """The factor on the spread: from the errors' size and, as they grow in number, from their upper tail itself."""
    usual = np.sqrt(np.minimum(squares, 3.5**2 * max(float(np.median(squares)) / _MEDIAN_SQUARE, 1)).mean())
    tail = np.quantile(scores, 0.955, method="median_unbiased") / min(stdtrit(freedom, 0.955), 1.1 * ndtri(0.955))
    seen = usual + (np.clip(tail, usual / 1.5, usual * 1.5) - usual) * worth / (worth + 150)
    if seen < 1:  # A few lucky readings must not narrow the bound.
        worth = max(worth - _UNTESTED_WORTH, 0)
    return float(np.sqrt(np.average(np.square([_OPTIMISM * seen, _UNTESTED]), weights=[worth, _UNTESTED_WORTH])))
