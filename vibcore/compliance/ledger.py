"""The standing under a share rule, such as "95 % of blasts over six months" or "9 of any 10"."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vibcore.arrays import Flags, Floats, Integers
from vibcore.compliance.judge import CANNOT_ASSESS, COMPLIES, EXCEEDS, NOT_MONITORED, usage
from vibcore.limits import Limit, Share

Days = NDArray[np.datetime64]

RECENT_BLASTS = 20
_DRAWS = 4000
# A short record borrows the scatter that blasts usually show at one place, with the weight of a few readings.
_USUAL_SCATTER, _USUAL_WEIGHT = 0.5, 3
_USUAL_GAP_DAYS = 7


@dataclass(frozen=True, eq=False)
class Ledger:
    """One place's measured blasts in order, up to the day `as_of`. A blast in `doubt` may or may not have been over."""

    limit: Limit
    share: Share
    as_of: np.datetime64
    dated: bool
    days: Days
    over: Flags
    doubt: Flags
    over_ceiling: Flags
    maybe_over_ceiling: Flags
    non_trigger: Flags
    usage: Floats

    @classmethod
    def of(cls, limit: Limit, share: Share, blasts: Mapping[str, NDArray[Any]], as_of: np.datetime64) -> Ledger:
        """From the columns of a place's judged blasts. Without any dates, the whole record is one window."""
        days, verdict = blasts["time"].astype("datetime64[D]"), blasts["verdict"]
        dated = bool(np.isfinite(days).any())
        # Among dated blasts, an undated one fits no window: it can raise a doubt, but cannot help.
        stray = np.isnat(days) & dated
        kept = (verdict != NOT_MONITORED) & ~(stray & (verdict == COMPLIES))
        over = (verdict == EXCEEDS) & ~stray
        columns = {
            "days": np.where(np.isnat(days), as_of, days),
            "over": over,
            "doubt": (verdict != COMPLIES) & ~over,
            "non_trigger": blasts["non_trigger"] & (verdict == COMPLIES),
            **{name: blasts[name] for name in ("over_ceiling", "maybe_over_ceiling", "usage")},
        }
        return cls(limit, share, as_of, dated, **{name: column[kept] for name, column in columns.items()})

    @property
    def window(self) -> slice:
        """The blasts that the rule looks at now."""
        return slice(int(self._first(self.days, self.as_of, np.array(len(self.days)))), len(self.days))

    @property
    def counted(self) -> int:
        return len(self.days[self.window])

    @property
    def left(self) -> int:
        """How many more blasts may be over at this count, with those in doubt taken as over. 0 after a breach."""
        if self.over_ceiling[self.window].any():
            return 0
        return max(0, int(self.share.allowed(self.counted) - (self.over | self.doubt)[self.window].sum()))

    @property
    def standing(self) -> str:
        """The verdict on the window that ends now."""
        return self._verdict(np.array([self.window.start]), np.array([len(self.days)]), self.window.start)

    def verdict_since(self, start: np.datetime64 | None) -> str:
        """The verdict on every window that ended from `start` until now.

        A window of months that reaches back before the record began is judged only as it stands now: two early
        exceedances in a year of forty blasts are no breach, though they were two of the first three.
        """
        since = 0 if start is None else int(np.searchsorted(self.days, start))
        ends = np.arange(since, len(self.days)) + 1
        if self.share.months:
            full = _months_before(self.days[since:], self.share.months) >= self.days[:1]
            ends = np.searchsorted(self.days, self.days[since:][full], side="right")
        firsts = np.append(self._first(self.days, self.days[ends - 1], ends), self.window.start)
        return self._verdict(firsts, np.append(ends, len(self.days)), since)

    def chance_of_breach(self, next_blasts: int, seed: int = 0) -> float:
        """The chance that one of the next blasts breaks the rule, if they come as often and as loud as of late.

        Levels are lognormal, with the mean and scatter of the recent blasts and the uncertainty of both. Non-triggers
        enter at their trigger level, and blasts in doubt as over. NaN with fewer than two levels.
        """
        recent = self.usage[min(self.window.start, max(0, len(self.days) - RECENT_BLASTS)) :]
        levels = np.log(recent[recent > 0])
        if len(levels) < 2:
            return np.nan
        random, freedom = np.random.default_rng(seed), len(levels) - 1 + _USUAL_WEIGHT
        squares = len(levels) * levels.var() + _USUAL_WEIGHT * _USUAL_SCATTER**2
        scatter = np.sqrt(squares / random.chisquare(freedom, (_DRAWS, 1)))
        mean = levels.mean() + scatter * random.standard_normal((_DRAWS, 1)) / np.sqrt(len(levels))
        future = mean + scatter * random.standard_normal((_DRAWS, next_blasts))

        steps = np.arange(1, next_blasts + 1)
        days = np.append(self.days, self.as_of + (steps * self._gap_days).round().astype("timedelta64[D]"))
        ends = len(self.days) + steps
        firsts = self._first(days, days[ends - 1], ends)
        past = _running(self.over | self.doubt)
        coming = _running(future > 0)
        staying = past[-1] - past[np.minimum(firsts, len(self.days))]
        over = staying + coming[:, steps] - coming[:, np.maximum(firsts - len(self.days), 0)]
        highest = max(value for _, value in self.limit.points)
        ceiling = np.log(usage(self.share.ceiling, highest, self.limit.airblast))
        return float(((over > self.share.allowed(ends - firsts)) | (future > ceiling)).any(axis=1).mean())

    @property
    def _gap_days(self) -> float:
        days = self.days[-RECENT_BLASTS:]
        if not self.dated:
            return 0
        return (days[-1] - days[0]).astype(int) / (len(days) - 1) or _USUAL_GAP_DAYS

    def _first(self, days: Days, last_days: Days | np.datetime64, ends: Integers) -> Integers:
        if self.share.blasts:
            return np.maximum(ends - self.share.blasts, 0)
        return np.searchsorted(days, _months_before(last_days, self.share.months), side="right")

    def _verdict(self, firsts: Integers, ends: Integers, since: int) -> str:
        def broken(over: Flags, over_ceiling: Flags) -> bool:
            count = _running(over)
            too_many = count[ends] - count[firsts] > self.share.allowed(ends - firsts)
            return bool(too_many.any() or over_ceiling[since:].any())

        if broken(self.over, self.over_ceiling):
            return EXCEEDS
        if broken(self.over | self.doubt, self.maybe_over_ceiling):
            return CANNOT_ASSESS
        return COMPLIES if since < len(self.days) else NOT_MONITORED


def _running(flags: Flags) -> Integers:
    """Counts along the last axis, from 0 before the first."""
    return np.cumulative_sum(flags, axis=-1, include_initial=True)


def _months_before(days: Days | np.datetime64, months: int) -> Days:
    """The same day of an earlier month, or that month's last day if it is shorter."""
    month = days.astype("datetime64[M]")
    earlier = month - np.timedelta64(months, "M")
    last = (earlier + np.timedelta64(1, "M")).astype("datetime64[D]") - np.timedelta64(1, "D")
    return np.minimum(earlier.astype("datetime64[D]") + (days - month), last)
