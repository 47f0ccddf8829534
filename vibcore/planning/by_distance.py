"""Verdicts and largest charges at bare distances, for a site whose readings have no positions."""

from dataclasses import replace

import pandas as pd
from numpy.typing import ArrayLike

from vibcore.assessment import air_limits_of, assess
from vibcore.limits import receptor_limits
from vibcore.models import Model
from vibcore.planning.allowance import allowed_sizes
from vibcore.site import Site


def by_distance(model: Model, site: Site, charge_kg: float, distances_m: ArrayLike, station: str = "") -> pd.DataFrame:
    """`assess`'s table under the site's own limits, a row per distance, with the `max_charge_kg` that each allows."""
    points = pd.DataFrame({"distance_m": distances_m, "charge_kg": charge_kg, "station": station})
    names = [site.units.text("distance_m", distance) for distance in points["distance_m"]]
    forecast, line = model.predict(points), replace(site, receptors=pd.DataFrame({"name": names}))
    limits = [each for each in (receptor_limits(line), air_limits_of(line, forecast)) if any(each)]
    largest, _ = allowed_sizes(forecast, limits, site.settings.confidence, charge_kg, "charge_kg")
    return assess(forecast, line).assign(max_charge_kg=largest)
