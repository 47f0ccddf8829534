"""From a forecast and a limit to a chance of exceeding it, and a verdict. Written once for every model and source."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from vibcore.arrays import Floats, Integers, numbers, texts
from vibcore.limits import UNKNOWN_FREQUENCY_HZ, Limit, receptor_limits
from vibcore.models import Estimate, Forecast
from vibcore.models.forecast import LONGEST_LEAP
from vibcore.readings.measured import measured
from vibcore.site import Site
from vibcore.sources import COLLAPSE
from vibcore.units import figure

COMPLIES, MAY_EXCEED, CANNOT_ASSESS = "complies", "may exceed", "cannot assess"
LIKE_SCALE = 3.0
"""Frequencies measured on collapses hold for one with up to this many times their energy."""
_BLIND_LEAP = 1000.0
_UNCOVERED = 1e-30
"""Stands for the limit at a frequency that the standard does not cover, where nothing may pass."""


@dataclass(frozen=True, eq=False)
class Exposure:
    """An estimate at some points, and the limit that each may meet: a row per frequency band, with its probability."""

    estimate: Estimate
    limits: Floats
    shares: Floats

    def chance(self, shift: Any = 0.0) -> Floats:
        """Of exceeding the limit, were the ln forecast higher by `shift`."""
        estimate = replace(self.estimate, mean=self.estimate.mean + shift)
        return (self.shares * estimate.chance_above(self.limits)).sum(axis=0)

    def usage(self, confidence: float) -> Floats:
        """ln of bound over limit. A curve counts as the flat limit that would be exceeded as often."""
        gaps = self.estimate.logarithm(self.estimate.bound(confidence)) - self.estimate.logarithm(self.limits)
        if len(gaps) == 1:
            return gaps[0]
        return -last_under(lambda shift: self.chance(shift) - 1 + confidence, -gaps.max(axis=0), -gaps.min(axis=0))

    @property
    def uncovered(self) -> Floats:
        return (self.shares * (self.limits == _UNCOVERED)).sum(axis=0)


def last_under(excess: Callable[[Floats], Floats], low: Floats, high: Floats, within: float = 5e-4) -> Floats:
    """For each element, the highest argument at which a rising function is not yet above 0: bisection's safe end."""
    width = high - low
    while (width := width / 2).max(initial=0) > within / 2:
        low = np.where(excess(low + width) <= 0, low + width, low)
    return low


@cache
def _bands(limit: Limit) -> tuple[Floats, Floats]:
    """The edges of frequency bands, in ln Hz, within which the curve is nearly level; and its value in each."""
    edges = np.union1d(np.geomspace(1, 256, 41), limit.corners_hz)
    values = limit.at(np.sqrt(np.append(0.25, edges) * np.append(edges, 1024)))
    values = np.nan_to_num(values, nan=_UNCOVERED)
    changes = np.diff(values) != 0
    return edges[changes], values[np.append(True, changes)]


def frequency_known(forecast: Forecast) -> np.ndarray:
    """Where the forecast frequency may pick the limit. Elsewhere the limit at 4 Hz applies."""
    survey = forecast.survey
    if forecast.estimate("frequency_hz") is None or survey.source is not COLLAPSE:
        return np.full(len(forecast), forecast.estimate("frequency_hz") is not None)
    return forecast.leap * np.exp(survey.log_strongest - survey.log_strongest_with_frequency) <= LIKE_SCALE


def _frequency_for(forecast: Forecast, limit: Limit) -> Estimate | None:
    """That of the axis which the limit judges."""
    frequency = forecast.estimate("frequency_hz")
    if frequency and limit.quantity == "ppv_vertical_mm_s":
        return forecast.estimate("frequency_vertical_hz") or frequency
    return frequency


def exposure(forecast: Forecast, limit: Limit, rows: Integers | slice = slice(None)) -> Exposure | None:
    """None where nothing is known of the quantity that the limit judges."""
    if (estimate := forecast.estimate(limit.quantity)) is None:
        return None
    if not limit.corners_hz or (frequency := _frequency_for(forecast, limit)) is None:
        return Exposure(estimate[rows], limit.at(None, forecast.distance_m[rows])[None], np.ones((1, 1)))
    edges, values = _bands(limit)
    above = frequency[rows].chance_above(edges[:, None])
    shares = -np.diff(above, axis=0, prepend=1, append=0)
    limits = values[:, None]
    if not (known := frequency_known(forecast)[rows]).all():
        # A frequency from another scale may lower the limit, never raise it.
        limits = np.where(known, limits, np.minimum(limits, limit.at()))
    return Exposure(estimate[rows], limits, shares)


def by_limit(limits: Sequence[Limit | None]) -> Iterator[tuple[Limit, Integers]]:
    """Each limit with the rows that it applies to."""
    ids = np.array([limit.id if limit else "" for limit in limits])
    for first in np.unique(ids, return_index=True)[1].tolist():
        if limit := limits[first]:
            yield limit, np.flatnonzero(ids == ids[first])


def _judge(forecast: Forecast, limits: Sequence[Limit | None], chosen: float) -> dict[str, Floats]:
    """`risk` is the chance that each row may run, and `uncovered` is 1 where the limit cannot vouch for a pass."""
    judged = {name: np.full(len(forecast), np.nan) for name in ("median", "bound", "limit", "chance", "usage")}
    risk, uncovered = np.full(len(forecast), 1 - chosen), np.zeros(len(forecast))
    for limit, rows in by_limit(limits):
        confidence = limit.confidence(chosen)
        risk[rows] = 1 - confidence
        if (exposed := exposure(forecast, limit, rows)) is None:
            uncovered[rows] = 1
            continue
        uncovered[rows] = beyond = exposed.uncovered > 1 - confidence
        if beyond.any():  # No pass there, but a level over the curve's first value is still a failure.
            first = np.where(beyond & (exposed.limits == _UNCOVERED), limit.at(limit.lowest_hz), exposed.limits)
            exposed = replace(exposed, limits=first)
        chance, usage, estimate = exposed.chance(), exposed.usage(confidence), exposed.estimate
        usage = np.where(chance <= 1 - confidence, np.minimum(usage, 0), usage)  # The search stops on the high side.
        at_limit = replace(estimate, mean=estimate.mean - usage).bound(confidence)
        values = (estimate.median, estimate.bound(confidence), at_limit, chance, np.exp(usage))
        for column, value in zip(judged.values(), values, strict=True):
            column[rows] = value
    for name in ("limit", "chance", "usage"):
        judged[name][(uncovered > 0) & ~(judged["usage"] > 1)] = np.nan
    return judged | {"risk": risk, "uncovered": uncovered}


def assess(forecast: Forecast, site: Site) -> pd.DataFrame:
    """A row per receptor, in order, for a forecast at the site's receptors.

    `median_mm_s` and `bound_mm_s` are of the `quantity` that the receptor's limit judges. `usage` is the bound over the
    limit, for ground vibration or for airblast, whichever is greater. `note` says what a reader should know.
    """
    confidence, limits, air_limits = site.settings.confidence, receptor_limits(site), air_limits_of(site, forecast)
    ground, air = _judge(forecast, limits, confidence), _judge(forecast, air_limits, confidence)
    chance, leap = np.fmax(ground["chance"], air["chance"]), forecast.leap
    uncovered = np.maximum(ground["uncovered"], air["uncovered"]) > 0
    unfounded = forecast.screening | (leap > LONGEST_LEAP)
    exceeds = np.any([each["chance"] > np.where(unfounded, 0.5, each["risk"]) for each in (ground, air)], axis=0)
    exceeds &= leap <= _BLIND_LEAP
    verdict = np.select([exceeds, unfounded | uncovered | np.isnan(chance)], [MAY_EXCEED, CANNOT_ASSESS], COMPLIES)
    curved = np.array([bool(each and each.corners_hz) for each in limits], bool)
    frequency_hz = np.full(len(forecast), np.nan)
    for limit, rows in by_limit(limits):
        if frequency := _frequency_for(forecast, limit):
            frequency_hz[rows] = frequency.median[rows]
    heard = measured(site.readings, "airblast_db")[texts(site.readings, "excluded") == ""]
    measure = "energy" if forecast.survey.source is COLLAPSE else "charge"
    notes = {
        "unverified estimate": np.full(len(forecast), forecast.screening),
        f"{times_text(float(leap.max(initial=0)))} the greatest measured {measure}": leap > LONGEST_LEAP,
        "the limit gives no value at the likely frequency": uncovered,
        "airblast decides": air["usage"] > np.fmax(ground["usage"], 1),
        f"frequency unknown, so the limit at {UNKNOWN_FREQUENCY_HZ:g} Hz": curved & ~frequency_known(forecast),
        "airblast never measured, so from a published law": np.isfinite(air["bound"]) & ~(heard > 0).any(),
        "judged at the share of blasts that its permit asks for": np.fmin(ground["risk"], air["risk"]) < 1 - confidence,
        "outside the data": forecast.extrapolated & ~unfounded,
    }
    table = {
        "name": texts(site.receptors, "name"),
        "longitude": numbers(site.receptors, "longitude"),
        "latitude": numbers(site.receptors, "latitude"),
        "verdict": verdict,
        "distance_m": forecast.distance_m,
        "limit": [limit.id if limit else "" for limit in limits],
        "quantity": [limit.quantity if limit else "" for limit in limits],
        **{f"{name}_mm_s": ground[name] for name in ("median", "bound", "limit")},
        "frequency_hz": frequency_hz,
        "chance": np.where(unfounded, np.nan, chance),
        "usage": np.fmax(ground["usage"], air["usage"]),
        "monitored": forecast.monitored,
        "extrapolated": forecast.extrapolated,
    }
    if any(air_limits):
        table["airblast_limit"] = [limit.id if limit else "" for limit in air_limits]
        table |= {f"airblast_{name}_db": air[name] for name in ("median", "bound", "limit")}
        table["airblast_decides"] = air["usage"] > np.nan_to_num(ground["usage"], nan=1)
    said = np.array(list(notes.values())).T.tolist()
    table["note"] = ["; ".join(words for words, applies in zip(notes, row, strict=True) if applies) for row in said]
    return pd.DataFrame(table)


def times_text(ratio: float) -> str:
    """
    >>> times_text(9464208), times_text(1234), times_text(1.874)
    ('9.5 million times', '1,200 times', '1.9 times')
    """
    rounded = float(f"{ratio:.2g}")
    return f"{figure(rounded / 1e6)} million times" if rounded >= 1e6 else f"{figure(rounded)} times"


def air_limits_of(site: Site, forecast: Forecast) -> list[Limit | None]:
    """A collapse fires no charge, so airblast limits apply to it only where airblast was measured."""
    if forecast.survey.source is COLLAPSE and forecast.estimate("airblast_db") is None:
        return [None] * len(site.receptors)
    return receptor_limits(site, airblast=True)


def headline(verdicts: pd.DataFrame, site: Site, noun: str = "house") -> str:
    """One plain sentence. It holds a receptor's name, which is the user's own text."""
    total, units = len(verdicts), site.units
    if not total:
        return f"Add {noun}s to see whether each stays inside its limit."
    failing, unknown = (int((verdicts["verdict"] == verdict).sum()) for verdict in (MAY_EXCEED, CANNOT_ASSESS))
    of_all = f"of {total:,} {noun}{'s' * (total > 1)}"
    if unknown and not failing:
        why = verdicts["note"][verdicts["verdict"] == CANNOT_ASSESS].iloc[0].split("; ")[0]
        return f"Cannot assess {unknown:,} {of_all}: {why}."
    worst = verdicts.iloc[int(np.nanargmax(verdicts["usage"].where(verdicts["verdict"] != CANNOT_ASSESS)))]
    bound, limit = (
        ("airblast_bound_db", "airblast_limit_db") if worst.get("airblast_decides") else ("bound_mm_s", "limit_mm_s")
    )
    figures = f"{worst['name']}, at up to {units.text(bound, worst[bound])} against {units.text(limit, worst[limit])}"
    if not failing:
        subject = (
            f"All {total:,} {noun}s stay inside their limits" if total > 1 else f"The {noun} stays inside its limit"
        )
        return f"{subject}; the closest is {figures}."
    others = f" {unknown:,} more cannot be assessed." if unknown else ""
    return f"{failing:,} {of_all} may exceed {'their' if failing > 1 else 'its'} limit; the worst is {figures}.{others}"
