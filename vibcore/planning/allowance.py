"""The largest charge, mass or height that keeps every receptor inside its limits, and its companions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from vibcore.arrays import Floats, texts
from vibcore.assessment import air_limits_of, by_limit, exposure, last_under
from vibcore.geometry import moved
from vibcore.limits import Limit, get_limit, receptor_limits
from vibcore.models import Forecast, Model
from vibcore.models.forecast import LONGEST_LEAP
from vibcore.scenario import Shot, forecast_at
from vibcore.site import Site
from vibcore.units import Units, figure

_SEARCHED = {"charge_kg": (1e-3, 1e5), "mass_kg": (0.1, 1e9), "drop_height_m": (0.01, 500.0)}


@dataclass(frozen=True)
class Allowance:
    column: str
    size: float
    """Of the largest shot; any others keep their proportion to it. 0 where no size can be vouched for."""
    limited_by: str | None
    """A receptor's name; None where the data runs out before any limit is reached."""
    airblast: bool = False
    """Whether it is that receptor's airblast limit that binds."""

    def text(self, units: Units) -> str:
        """Rounded down, so that the figure shown is itself safe to use."""
        return f"{figure(rounded_down(units.shown(self.column, self.size), 3))} {units.symbol(self.column)}"


def rounded_down(value: float, figures: int) -> float:
    """
    >>> rounded_down(26.99, 3), rounded_down(0.0, 3)
    (26.9, 0.0)
    """
    places = figures - 1 - int(np.floor(np.log10(value))) if value > 0 else 0
    return round(float(np.floor(value * 10.0**places + 1e-9) / 10.0**places), places)


def risk_used(forecast: Forecast, limits: Sequence[Limit | None], confidence: float) -> Floats:
    """Each row's chance of exceeding its own limit, over the chance that it may run: 0 with no limit."""
    chance = np.zeros(len(forecast))
    for limit, rows in by_limit(limits):
        exposed = exposure(forecast, limit, rows)
        chance[rows] = (exposed.chance() if exposed else 1) / (1 - limit.confidence(confidence))
    return chance


def allowed_sizes(
    forecast: Forecast, limits: Sequence[Sequence[Limit | None]], confidence: float, size: float, column: str
) -> tuple[Floats, float]:
    """For each row of a forecast made for `size`, the most that meets all its limits; and the most the data carries."""
    least, most = _SEARCHED[column]
    if (leap := float(forecast.leap.max(initial=0))) > 0:
        most = min(most, size * LONGEST_LEAP / leap)

    def excess(log_size: Floats) -> Floats:
        scaled = forecast.scaled(np.exp(log_size) / size, column)
        return np.max([risk_used(scaled, each, confidence) for each in limits], axis=0) - (1 - 1e-4)

    low = np.full(len(forecast), np.log(least))
    found = last_under(excess, low, np.full(len(forecast), np.log(most)))
    return np.where(found > low, np.exp(found), 0), most


def largest_size(forecast: Forecast, site: Site, shots: Sequence[Shot], column: str | None = None) -> Allowance | None:
    """From the shots' forecast at the site's receptors. None with no receptors, or from an unverified model.

    `column` is the charge or the mass by default, and may be "drop_height_m".
    """
    if not len(forecast) or forecast.screening:
        return None
    column = column or forecast.survey.source.columns[0]
    size = max(shot.size(column) for shot in shots)
    ground, air = receptor_limits(site), air_limits_of(site, forecast)
    sizes, most = allowed_sizes(
        forecast, [ground, air] if any(air) else [ground], site.settings.confidence, size, column
    )
    if most <= _SEARCHED[column][0]:
        return Allowance(column, 0.0, None)
    row = int(sizes.argmin())
    if sizes[row] > 0.999 * most:
        return Allowance(column, rounded_down(0.9999 * most, 4), None)
    scaled = forecast.scaled(max(sizes[row], _SEARCHED[column][0]) / size, column)
    in_air, in_ground = (risk_used(scaled, each, site.settings.confidence)[row] for each in (air, ground))
    return Allowance(
        column, rounded_down(sizes[row], 4), str(texts(site.receptors, "name")[row]), bool(in_air > in_ground)
    )


def chance_of_any(forecast: Forecast, site: Site) -> float:
    """The chance that at least one receptor exceeds a limit.

    All share the blast's luck, and are otherwise taken as independent, which errs high for close neighbours.
    """
    if forecast.leap.max(initial=0) > LONGEST_LEAP:
        return float("nan")
    lucks, weights = np.polynomial.hermite_e.hermegauss(11)
    clear, greatest = 1.0, 0.0
    for limits in (receptor_limits(site), air_limits_of(site, forecast)):
        all_clear = np.ones(len(lucks))
        for limit, rows in by_limit(limits):
            if (exposed := exposure(forecast, limit, rows)) is None:
                return float("nan")
            estimate = exposed.estimate
            shared = np.minimum(estimate.shared, 0.95 * estimate.spread)
            own = replace(exposed, estimate=replace(estimate, spread=np.sqrt(estimate.spread**2 - shared**2)))
            all_clear *= [np.prod(1 - own.chance(shared * luck)) for luck in lucks]
            greatest = max(greatest, float(exposed.chance().max()))
        clear *= weights @ all_clear / weights.sum()
    return float(np.clip(1 - clear, greatest, 1))


def stand_off(model: Model, site: Site, shot: Shot | float, limit: Limit | None = None) -> float:
    """Metres beyond which the limit holds in every direction, at places with no station. Infinite past 30 km.

    A bare charge may stand for the shot where the site has no positions.
    """
    limit, distances = limit or get_limit(site.settings.limit), np.geomspace(0.3, 3e4, 100)
    if isinstance(shot, Shot):
        turns = np.linspace(0, 2 * np.pi, 16, endpoint=False)[:, None]
        east, north = (distances * np.sin(turns)).ravel(), (distances * np.cos(turns)).ravel()
        rings = dict(zip(("longitude", "latitude"), moved(shot.longitude, shot.latitude, east, north), strict=True))
        forecast = forecast_at(model, site, [replace(shot, holes=())], pd.DataFrame(rings), at_stations=False)
    else:
        forecast = model.predict(pd.DataFrame({"charge_kg": shot, "distance_m": distances}))
    used = risk_used(forecast, [limit] * len(forecast), site.settings.confidence)
    worst = np.log(used.reshape(-1, len(distances)).max(axis=0) + 1e-12)
    if not (over := np.flatnonzero(worst > 0)).size:
        return 0.0
    if over[-1] == len(distances) - 1:
        return float("inf")
    crossing = [over[-1] + 1, over[-1]]
    return float(np.exp(np.interp(0, worst[crossing], np.log(distances[crossing]))))
