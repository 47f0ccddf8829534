"""Measured readings against one limit: like with like, and each axis at its own frequency."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from vibcore.arrays import Flags, Floats, Integers, texts
from vibcore.limits import QUANTITIES, UNKNOWN_FREQUENCY_HZ, Limit
from vibcore.readings import judgeable
from vibcore.readings.check import FEW_AXES
from vibcore.readings.columns import AXES, FREQUENCIES, PEAKS
from vibcore.readings.measured import measured

EXCEEDS, CANNOT_ASSESS, COMPLIES, NOT_MONITORED = VERDICTS = ("exceeds", "cannot assess", "complies", "not monitored")

# Exactly on the limit complies, whatever a change of units did to the last digit.
_OVER = 1 + 1e-9


@dataclass(frozen=True, eq=False)
class Peaks:
    """What readings say of a limit's quantity: it lay from `low` to `high`. Arrays are [axis, reading], NaN if none."""

    axes: tuple[str, ...]
    low: Floats
    high: Floats
    frequency_hz: Floats


def peaks(readings: pd.DataFrame, quantity: str) -> Peaks:
    """Bounds on the quantity, from whatever was measured.

    The vector sum lies between the largest component and the root of the summed squares of the three, where an
    unmeasured component is at most the largest. A non-trigger has only an upper bound, and an overload only a lower.
    """
    name: tuple[str, ...] = (QUANTITIES[quantity],)
    if quantity == "airblast_db":
        level = measured(readings, quantity)[None]
        return Peaks(name, level, level, np.full_like(level, np.nan))

    quiet, overloaded = (texts(readings, "censored") == side for side in ("below", "above"))
    axes = np.abs([measured(readings, column) for column in PEAKS])
    loudest_axis, vector = np.fmax.reduce(axes), np.abs(measured(readings, "pvs_mm_s"))
    largest = np.fmax(np.abs(measured(readings, "ppv_mm_s")), loudest_axis)
    least = np.where(np.isnan(largest), vector / np.sqrt(3), largest)
    # Without a stated PPV, the largest of one or two axes says nothing of the others.
    derived = (np.char.find(texts(readings, "warning"), FEW_AXES) >= 0) | np.isnan(measured(readings, "ppv_mm_s"))
    lacking = derived & np.isnan(axes).any(axis=0) & np.isfinite(loudest_axis)
    most = np.where(np.isnan(largest) | lacking, np.fmax(least, np.where(np.isnan(vector), np.inf, vector)), largest)

    hertz = np.array([measured(readings, column) for column in (*FREQUENCIES, "frequency_hz")])
    hertz[hertz <= 0] = np.nan
    own, dominant = hertz[:-1], hertz[-1]
    # A reading with one frequency for all its axes is judged at that frequency.
    own = np.where(np.isnan(own) & (np.isnan(own).all(axis=0) | (axes == largest)), dominant, own)
    capped = np.where(np.isnan(axes), most, axes)

    if quantity == "pvs_mm_s":
        ceiling = np.maximum(np.linalg.norm(capped, axis=0), least)
        low, high = np.fmax(vector, largest), np.where(np.isnan(vector), ceiling, np.fmax(vector, largest))
        frequency = dominant
    elif quantity == "ppv_vertical_mm_s":
        low, high, frequency = np.nan_to_num(axes[2]), capped[2], own[2]
    else:
        shown_by_an_axis = (loudest_axis == most) & ~quiet
        axes = np.where(quiet, np.nan, axes)
        # A missing axis is at most the vector sum, at a frequency that nobody knows.
        unseen = lacking & np.isfinite(most)
        name, frequency = (*AXES, *name), np.vstack([own, np.where(unseen, np.nan, dominant)])
        ends = np.where(unseen, 0, least), most
        low, high = (np.vstack([axes, np.where(shown_by_an_axis, np.nan, end)]) for end in ends)

    absent = np.isnan(np.atleast_2d(low)) | np.isnan(least)
    low, high = np.where(quiet, 0, low), np.where(overloaded, np.inf, high)
    return Peaks(name, *(np.where(absent, np.nan, part) for part in (low, high, np.where(quiet, np.nan, frequency))))


def largest_component(readings: pd.DataFrame) -> tuple[Floats, Floats]:
    """The least and the most that each reading's PPV can have been: NaN if it has no measured level."""
    found = peaks(readings, "ppv_mm_s")
    return np.fmax.reduce(found.low), np.fmax.reduce(found.high)


def gravity(rows: pd.DataFrame) -> Integers:
    """Sorts rows by their `verdict`, gravest first."""
    return pd.Index(VERDICTS).get_indexer(pd.Index(rows["verdict"]))


def usage(level: Floats | float, limit: Floats | float, airblast: bool) -> Floats:
    """A level as a multiple of its limit. Decibels are compared as pressures."""
    return np.power(10, np.subtract(level, limit) / 20) if airblast else np.divide(level, limit)


def is_over(level: Floats, limit: Floats | float) -> Flags:
    return level > limit * _OVER


def judge(readings: pd.DataFrame, limit: Limit) -> pd.DataFrame:
    """A row per reading: its `verdict`, the `note` that explains it, and the peak that decides it.

    That peak has an `axis`, a `frequency_hz`, a level from `low` to `high`, the limit's value as `allowed`, and
    `usage`, the level over that value. An excluded reading is "not monitored", unless it is over the limit: then it is
    `excluded_over` and "cannot assess", so that excluding an exceedance never makes a pass.

    >>> from vibcore.limits import get_limit
    >>> readings = pd.DataFrame({"ppv_mm_s": [2.5, 4.0, 5.5]})
    >>> judge(readings, get_limit("permit:5:pvs"))["verdict"].tolist()
    ['complies', 'cannot assess', 'exceeds']
    """
    found, distance = peaks(readings, limit.quantity), measured(readings, "distance_m")
    allowed = limit.at(found.frequency_hz, np.where(distance > 0, distance, np.nan))
    present = ~np.isnan(found.low)
    least = np.where(present, np.nan_to_num(usage(found.low, allowed, limit.airblast)), -1)
    most = np.where(present, usage(found.high, allowed, limit.airblast), -1)
    most[np.isnan(most)] = np.inf  # The standard gives no value at that frequency.
    over, doubt, blank = least.max(axis=0) > _OVER, most.max(axis=0) > _OVER, ~present.any(axis=0)
    deciding = np.where(over, least.argmax(axis=0), most.argmax(axis=0)), np.arange(len(readings))
    low, high, frequency, allowed = (part[deciding] for part in (found.low, found.high, found.frequency_hz, allowed))

    excluded, censored = ~judgeable(readings), texts(readings, "censored")
    quiet = (censored == "below") & (not limit.airblast)
    verdict = np.select(
        [excluded & over, excluded, blank & quiet, blank, over, doubt],
        [CANNOT_ASSESS, NOT_MONITORED, CANNOT_ASSESS, NOT_MONITORED, EXCEEDS, CANNOT_ASSESS],
        COMPLIES,
    )
    ceiling = limit.share.ceiling if limit.share else np.inf
    over_ceiling = is_over(found.low, ceiling).any(axis=0) & ~excluded
    no_frequency = np.isnan(frequency) & ~(blank | quiet | excluded) & (len(limit.points) > 1 and not limit.by_distance)
    reason = texts(readings, "excluded").astype(object)
    notes = [
        (excluded & over, "Over the limit, but excluded: " + reason),
        (excluded, "Excluded: " + reason),
        (blank & quiet, "Did not trigger, and the trigger level is not known"),
        (blank, "No measured value"),
        (quiet & doubt, "Did not trigger, but the trigger level does not rule out an exceedance"),
        (quiet, "Did not trigger"),
        (over_ceiling, "Over the level that no blast may pass"),
        ((censored == "above") & (not limit.airblast), "Beyond the instrument's range"),
        (np.isnan(allowed), f"The standard gives no value under {limit.lowest_hz:g} Hz"),
        (np.isinf(high), "An axis was not measured"),
        (low < high, f"The {QUANTITIES[limit.quantity]} was not measured, only bounded"),
        (no_frequency, f"No frequency: judged at {UNKNOWN_FREQUENCY_HZ:g} Hz"),
        (~(distance > 0) & limit.by_distance, "No distance: judged at the lowest step"),
        (over & bool(limit.share), "Counts against the share rule"),
    ]
    return pd.DataFrame(
        {
            "verdict": verdict,
            "note": np.select([rows for rows, _ in notes], [np.asarray(words, object) for _, words in notes], ""),
            "axis": np.where(blank, "", np.array(found.axes)[deciding[0]]),
            "frequency_hz": frequency,
            "low": low,
            "high": high,
            "allowed": allowed,
            "usage": usage(np.where(np.isinf(high), low, high), allowed, limit.airblast),
            "no_frequency": no_frequency,
            "non_trigger": quiet,
            "excluded": excluded,
            "excluded_over": excluded & over,
            "over_ceiling": over_ceiling,
            "maybe_over_ceiling": is_over(found.high, ceiling).any(axis=0) | (blank & quiet & np.isfinite(ceiling)),
        },
        index=readings.index,
    )
