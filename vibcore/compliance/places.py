"""Which readings speak for which receptor."""

import numpy as np
import pandas as pd

from vibcore.arrays import Integers, numbers, texts
from vibcore.geometry import offsets
from vibcore.limits import receptor_limits
from vibcore.readings.keys import spoken
from vibcore.readings.measured import SAME_SPOT_M
from vibcore.site import Site

POSITION = ("longitude", "latitude", "elevation_m")
UNNAMED = "Unnamed monitor"


def link_places(site: Site, readings: pd.DataFrame, airblast: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The places to judge, and the (`post`, `row`) pairs that tie readings to them.

    A receptor takes the readings of the station that it names or that has its name, or else those taken within 10 m
    of it. Other monitors follow the receptors as places of their own, under the site's limit. Places that have the
    same readings and the same limit share a `post`, which is judged once.
    """
    receptors, station = site.receptors, texts(readings, "station")
    stations = pd.Index(np.unique(spoken(station[station != ""])))
    stated, name = texts(receptors, "station"), texts(receptors, "name")
    named = stations.get_indexer(pd.Index(spoken(np.where(stated == "", name, stated))))
    places = pd.DataFrame(
        {
            "name": name,
            "receptor": True,
            "station": np.where(named >= 0, np.where(stated == "", name, stated), ""),
            **{column: numbers(receptors, column) for column in POSITION},
            "geometry": receptors["geometry"].to_numpy() if "geometry" in receptors else None,
            "limit": [limit.id if limit else "" for limit in receptor_limits(site, airblast)],
            "key": np.where(named >= 0, named, len(stations) + np.arange(len(receptors))),
        }
    )
    by_name = stations.get_indexer(pd.Index(spoken(station)))
    links = [
        pd.DataFrame({"key": key, "row": np.arange(len(readings))})[np.isin(key, places["key"])]
        for key in (by_name, _nearest_key(readings, places[named < 0]))
    ]

    rest = np.setdiff1d(np.arange(len(readings)), pd.concat(links)["row"])
    monitors = pd.DataFrame(
        {
            "name": station_names(readings)[rest],
            "station": station[rest],
            **{part: numbers(readings, f"station_{part}")[rest] for part in POSITION},
        }
    ).groupby("name", as_index=False)
    first_key = len(stations) + len(receptors)
    links.append(pd.DataFrame({"key": first_key + monitors.ngroup().to_numpy(), "row": rest}))
    limit = site.settings.airblast_limit if airblast else site.settings.limit
    others = monitors.last().assign(receptor=False, limit=limit, key=first_key + np.arange(monitors.ngroups))

    places = pd.concat([places, others], ignore_index=True).astype({"name": "str", "station": "str", "limit": "str"})
    places["post"] = places.groupby(["key", "limit"]).ngroup()
    pairs = pd.concat(links).merge(places[["key", "post", "limit"]].drop_duplicates("post"))
    return places.drop(columns="key"), pairs.drop(columns="key")


def station_names(readings: pd.DataFrame) -> np.ndarray:
    """Each reading's station: its name, or else its position."""
    written = texts(readings, "station")
    names = pd.Series(written).groupby(spoken(written)).transform("first").to_numpy(dtype=object, copy=True)
    longitude, latitude = numbers(readings, "station_longitude"), numbers(readings, "station_latitude")
    for row in np.flatnonzero(names == ""):
        placed = np.isfinite(longitude[row] + latitude[row])
        names[row] = f"Monitor at {latitude[row]:.4f}, {longitude[row]:.4f}" if placed else UNNAMED
    return names


def _nearest_key(readings: pd.DataFrame, places: pd.DataFrame) -> Integers:
    keys = np.full(len(readings), -1)
    places = places.dropna(subset=["longitude", "latitude"])
    longitude, latitude = numbers(readings, "station_longitude"), numbers(readings, "station_latitude")
    placed = np.isfinite(longitude + latitude)
    if len(places) and placed.any():
        from scipy.spatial import KDTree

        origin = places["longitude"].iloc[0], places["latitude"].iloc[0]
        tree = KDTree(np.column_stack(offsets(*origin, numbers(places, "longitude"), numbers(places, "latitude"))))
        apart, nearest = tree.query(np.column_stack(offsets(*origin, longitude[placed], latitude[placed])))
        keys[placed] = np.where(apart <= SAME_SPOT_M, places["key"].to_numpy()[nearest], -1)
    return keys
