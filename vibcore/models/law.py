"""The site law that the trade uses: value = K · scaled distance^−b, by least squares in logarithms."""

from dataclasses import replace

import numpy as np

from vibcore.models.regression import Regression, Scatter
from vibcore.models.samples import Sample

_FEWEST = 5
_FLAT, _NONE = 1e3, 1e-5
_LEAST_SQUARES = Scatter(between=_NONE, within=0.4, between_doubt=0, within_doubt=_FLAT, freedom=0, wild=4)
_GUIDED = Scatter(between=0.2, within=0.38, within_doubt=0.4)


def fit_law(sample: Sample) -> Regression:
    """Ordinary least squares with its Student-t prediction bound, where the readings can show a slope.

    Where they cannot, the published law guides the fit. Frequency follows no scaling law, so its exponents are free.
    """
    if not sample.belief.rising:
        return fit_free_law(sample)
    tied = replace(sample.belief, exponent_doubt=_NONE)
    if np.sum(sample.side == 0) >= _FEWEST:
        plain = Regression(replace(sample, belief=replace(tied, level_doubt=_FLAT, slope_doubt=_FLAT)), _LEAST_SQUARES)
        slope = plain.posterior.weights[1] + tied.b
        if slope > 2 * np.sqrt(plain.posterior.covariance[1, 1]) and plain.freedom > 2:
            return plain
    return Regression(replace(sample, belief=tied), _GUIDED)


def fit_free_law(sample: Sample, like: Regression | None = None) -> Regression:
    """The law with an exponent of its own for each size, and each blast's luck set apart."""
    return Regression(sample, _GUIDED, like=like)


def is_least_squares(law: Regression) -> bool:
    return law.scatter is _LEAST_SQUARES
