"""How a fitted model's answer at fixed points varies with the source's size, inside the data and beyond it."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from vibcore.arrays import Floats
from vibcore.models.forecast import LONGEST_LEAP, Estimate
from vibcore.models.survey import Paths, Survey

_FITTED_REACH = np.log(2)
"""This far past the measured sizes a fitted exponent gives way to the scaling law's, if that is the more cautious."""
_LONGEST_REACH = np.log(LONGEST_LEAP)
"""And this far past them in any case."""
_SIZE_DOUBT, _DISTANCE_DOUBT, _PLACE_DOUBT = 0.2, 0.25, 0.15
"""Standard deviations added per unit of ln outside the data."""


@dataclass(frozen=True, eq=False)
class Trend:
    """ln value = level + exponents · (ln sizes − their middle). Size enters here alone, so PPV rises with it."""

    level: Floats
    exponents: Floats
    """A row per point, or one row for all."""

    def at(self, survey: Survey, log_size: Floats) -> Floats:
        return self.level + ((log_size - survey.middle[:-1]) * self.exponents).sum(axis=1)


@dataclass(frozen=True, eq=False)
class Doubt:
    """variance = middle + 2 · cross · step + step · exponents · step, for a step from the middle ln sizes."""

    middle: Floats
    cross: Floats
    exponents: Floats
    freedom: float
    shared: float

    def at(self, survey: Survey, log_size: Floats) -> Floats:
        step = log_size - survey.middle[:-1]
        return np.maximum(self.middle + (step * (2 * self.cross + step @ self.exponents)).sum(axis=1), 1e-6)


class Member(Protocol):
    def trend(self, paths: Paths) -> Trend: ...


@dataclass(frozen=True, eq=False)
class Response:
    survey: Survey
    paths: Paths
    trend: Trend
    doubt: Doubt
    scaling_exponent: float
    calibration: Floats | float = 1.0
    """A factor on the spread inside the data."""
    restraint: float = 1.0
    """A factor on the widening outside it."""

    def __call__(self, log_size: Floats) -> Estimate:
        survey = self.survey
        lowest, highest = survey.lowest[:-1], survey.highest[:-1]
        steeper = (self.trend.exponents > self.scaling_exponent) & (self.scaling_exponent > 0)
        under, over = np.where(steeper, _FITTED_REACH, _LONGEST_REACH), np.where(steeper, _LONGEST_REACH, _FITTED_REACH)
        fitted = np.clip(log_size, lowest - (under if self.scaling_exponent else _FITTED_REACH), highest + over)
        mean = self.trend.at(survey, fitted) + self.scaling_exponent * (log_size - fitted).sum(axis=1)
        beyond = survey.beyond(log_size, self.paths.log_distance)
        # Under the data the bound widens more slowly than the median falls: less charge is never the greater risk.
        downward = np.minimum(np.minimum(np.abs(self.trend.exponents), abs(self.scaling_exponent)) / 4, _SIZE_DOUBT)
        widening = (
            np.square(beyond[:, :-1] * np.where(beyond[:, :-1] > 0, _SIZE_DOUBT, downward)).sum(axis=1)
            + np.square(_DISTANCE_DOUBT * beyond[:, -1])
            + np.square(_PLACE_DOUBT * np.log(np.clip(self.paths.remoteness, 1, 10)))
        )
        least = lowest if len(survey.measured) else survey.middle[:-1]
        variance = self.calibration**2 * self.doubt.at(survey, np.maximum(log_size, least))
        return Estimate(mean, np.sqrt(variance + self.restraint**2 * widening), self.doubt.freedom, self.doubt.shared)
