"""The forecast that every model returns: a distribution for each quantity at each point."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from vibcore.arrays import Flags, Floats, Integers
from vibcore.models.samples import DB_PER_LN
from vibcore.models.survey import Paths, Survey

LONGEST_LEAP = 10.0
"""Readings say too little of a source with over this many times their greatest charge or energy."""
_MARGIN = np.log(1.1)
_SCORES = np.sinh(np.linspace(-6, 6, 4001))


@lru_cache(maxsize=64)
def _tail(freedom: float) -> Floats:
    return stdtr(freedom, -_SCORES)


@dataclass(frozen=True, eq=False)
class Estimate:
    """ln value = mean + spread · t, where t is Student's with `freedom` degrees of freedom.

    >>> estimate = Estimate(np.log([2.0]), np.array([0.3]), freedom=30)
    >>> estimate.median, estimate.bound().round(2), estimate.chance_above(estimate.bound()).round(4)
    (array([2.]), array([3.33]), array([0.05]))
    """

    mean: Floats
    spread: Floats
    freedom: float
    shared: float = 0.0
    """The part of the spread that all points share: the blast's luck, and doubt about the site's level."""
    decibels: bool = False

    def __getitem__(self, rows: Any) -> Estimate:
        return replace(self, mean=self.mean[rows], spread=self.spread[rows])

    def _natural(self, logarithm: Floats) -> Floats:
        return logarithm * DB_PER_LN if self.decibels else np.exp(logarithm)

    def logarithm(self, value: Any) -> Floats:
        return np.divide(value, DB_PER_LN) if self.decibels else np.log(value)

    @property
    def median(self) -> Floats:
        return self._natural(self.mean)

    def bound(self, confidence: Any = 0.95) -> Floats:
        """The value that the next blast stays under with this probability."""
        return self._natural(self.mean + self.spread * stdtrit(self.freedom, confidence))

    def chance_above(self, value: Any) -> Floats:
        # A table is twenty times faster than the function, and right to six decimals.
        return np.interp((self.logarithm(value) - self.mean) / self.spread, _SCORES, _tail(self.freedom))


Curve = Callable[[Floats], Estimate]
"""An estimate at fixed points, as a function of their ln sizes."""


@dataclass(frozen=True, eq=False)
class Forecast:
    """A row per point. Each quantity is worked out when it is first asked for."""

    survey: Survey
    paths: Paths
    curve: Callable[[str], Curve | None]
    screening: bool = False
    """Whether the model behind it is unverified, and may give no pass."""
    _estimates: dict[str, Estimate | None] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.distance_m)

    def estimate(self, quantity: str = "ppv_mm_s") -> Estimate | None:
        """One of `samples.QUANTITIES`; None for a frequency that was never measured."""
        if quantity not in self._estimates:
            self._estimates[quantity] = self._work_out(quantity)
        return self._estimates[quantity]

    def _work_out(self, quantity: str) -> Estimate | None:
        own = curve(self.paths.log_size) if (curve := self.curve(quantity)) else None
        if quantity == "ppv_mm_s" or not quantity.endswith("_mm_s"):
            return own and replace(own, decibels=quantity.endswith("_db"))
        # Unmeasured, a vector sum or an axis takes the most that the largest component allows.
        peak, widest = self.ppv, np.log(3) / 2
        if quantity != "pvs_mm_s":
            return replace(own, mean=np.minimum(own.mean, peak.mean)) if own else peak
        if own is None:
            return replace(peak, mean=peak.mean + widest)
        spread = np.hypot(peak.spread, np.minimum(own.spread, widest / 3))
        return replace(peak, mean=peak.mean + np.clip(own.mean, 0, widest), spread=spread)

    @property
    def ppv(self) -> Estimate:
        estimate = self.estimate()
        assert estimate is not None  # Every model has a curve for PPV, from its prior if from nothing else.
        return estimate

    def scaled(self, factor: Any, column: str | None = None) -> Forecast:
        """The same points with the charge or mass (or another size column) multiplied, at almost no cost."""
        log_size = self.paths.log_size.copy()
        log_size[:, self.survey.source.columns.index(column) if column else 0] += np.log(factor)
        return replace(self, paths=replace(self.paths, log_size=log_size))

    @property
    def distance_m(self) -> Floats:
        return np.exp(self.paths.log_distance)

    @property
    def monitored(self) -> Flags:
        return self.paths.station >= 0

    @property
    def leap(self) -> Floats:
        """How many times the greatest measured charge or energy the source has; 0 with no readings."""
        return np.exp(self.paths.log_size.sum(axis=1) - self.survey.log_strongest)

    @cached_property
    def extrapolated(self) -> Flags:
        """Where size or distance is over 10 % outside the measured range, or the place is far from any measured."""
        beyond = np.abs(self.survey.beyond(self.paths.log_size, self.paths.log_distance)) > _MARGIN
        return beyond.any(axis=1) | (self.paths.remoteness > 1) | (len(self.survey.measured) == 0)

    def to_frame(self, also: Sequence[str] = ()) -> pd.DataFrame:
        """Median PPV, its 95 % bound, median frequency and whether extrapolated; `also` adds other quantities."""
        frequency = self.estimate("frequency_hz")
        columns: dict[str, Floats | Flags | Integers] = {
            "ppv_mm_s": self.ppv.median,
            "ppv_p95_mm_s": self.ppv.bound(),
            "frequency_hz": frequency.median if frequency else np.full(len(self), np.nan),
            "extrapolated": self.extrapolated,
        }
        for quantity in also:
            if quantity not in columns and (estimate := self.estimate(quantity)):
                columns[quantity] = estimate.median
                if not quantity.endswith("_hz"):
                    columns[quantity.replace("_mm_s", "_p95_mm_s").replace("_db", "_p95_db")] = estimate.bound()
        return pd.DataFrame(columns)
