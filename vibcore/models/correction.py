"""What the two papers' methods share when they forecast: each learns only what the law leaves over."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from vibcore.arrays import Flags, Floats
from vibcore.models.regression import Regression
from vibcore.models.response import Trend
from vibcore.models.survey import Paths

_MOST_FLAGS = 48

Correction = Callable[[Paths], Floats]
"""An addition to the law's ln value. It never sees the source's size."""


@dataclass(frozen=True)
class Learner:
    setting: str
    sizes: tuple[int, ...]
    """The values of that setting from which left-out blasts choose."""
    learn: Callable[[Regression, Sequence[int], int], list[Correction]]
    """From a fitted law, sizes and a seed: a correction for each size."""


def left_over(law: Regression) -> Floats:
    """The law's ln residuals, less each blast's luck, with wild ones pulled in."""
    reach = 3 * law.posterior.scales[-1]
    return np.clip(law.posterior.residual, -reach, reach)


def station_flags(measured: Paths) -> Callable[[Paths], Flags]:
    """A column for each of the most used stations."""
    counts = np.bincount(measured.station[measured.station >= 0])
    stations = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _MOST_FLAGS)]
    return lambda paths: paths.station[:, None] == stations


def familiarity(paths: Paths) -> Floats:
    """1 among the stations, falling to 0 at twice the data's reach, where only the law is left."""
    return np.clip(2 - paths.remoteness, 0, 1)


@dataclass(frozen=True, eq=False)
class Corrected:
    law: Regression
    correction: Correction

    def trend(self, paths: Paths) -> Trend:
        plain = self.law.trend(paths)
        return Trend(plain.level + familiarity(paths) * self.correction(paths), plain.exponents)
