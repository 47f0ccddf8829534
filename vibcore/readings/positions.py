"""Where a site's things are."""

from functools import lru_cache

import numpy as np
import pandas as pd

from vibcore.arrays import Floats, numbers
from vibcore.errors import InputError
from vibcore.geometry import offsets
from vibcore.site import Site

ELSEWHERE_M = 20_000
OWNERS = ("blast_", "station_", "")


def position(table: pd.DataFrame, owner: str) -> tuple[Floats, Floats]:
    return numbers(table, f"{owner}longitude"), numbers(table, f"{owner}latitude")


@lru_cache(maxsize=8)
def positions(site: Site) -> Floats:
    """A row of longitude and latitude for each distinct position on the site."""
    tables = (site.readings, site.blasts, site.receptors, site.outlines)
    return np.unique(np.vstack([table_positions(table) for table in tables]), axis=0)


def table_positions(table: pd.DataFrame) -> Floats:
    found = [np.column_stack(position(table, owner)) for owner in OWNERS]
    if "geometry" in table and "longitude" not in table and len(table):
        import shapely

        found.append(shapely.get_coordinates(list(table["geometry"])))
    points = np.vstack(found)
    return points[np.isfinite(points).all(axis=1)]


def check_near(site: Site, longitude: float, latitude: float) -> None:
    """A mistyped position would put the blast far away, and so pass every house."""
    if not (abs(longitude) <= 180 and abs(latitude) <= 85):
        raise InputError(f"Latitude {latitude:g}, longitude {longitude:g} is not on the map. Are the two swapped?")
    gaps_m = np.hypot(*offsets(longitude, latitude, *positions(site).T))
    if len(gaps_m) and gaps_m.min() > ELSEWHERE_M:
        away = site.units.text("distance_m", float(gaps_m.min()))
        raise InputError(f"That position is {away} from anything on this site. Check its figures, order and signs.")
