"""Which readings belong to one blast, which were taken at one place, and names that tell things apart."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from vibcore.arrays import Floats, Integers, numbers, texts
from vibcore.geometry import offsets

DAY_S = 86400
SAME_BLAST_S = 60
SAME_PLACE_M = 25.0


def seconds(table: pd.DataFrame) -> Floats:
    """Each row's time as seconds on the site's clock: NaN where it has none."""
    if "time" not in table:
        return np.full(len(table), np.nan)
    return (table["time"].to_numpy(dtype="datetime64[ms]") - np.datetime64(0, "ms")) / np.timedelta64(1, "s")


def blast_keys(readings: pd.DataFrame) -> Integers:
    """A number from 0 for each reading's blast, which does not depend on the order of the rows.

    Rows are one blast if they share a `blast_id` (unless days lie between them: logs restart their numbers). Without
    one: if their clock times are within a minute, or they share a size and a date or a position. Others stand alone.

    >>> blast_keys(pd.DataFrame({"blast_id": ["b", "a", "b"]})).tolist()
    [1, 0, 1]
    """
    name, when = texts(readings, "blast_id"), seconds(readings)
    named = name != ""
    clocked = ~named & (when % DAY_S > 0)
    placed = np.isfinite(when) | np.isfinite(numbers(readings, "blast_longitude"))
    order = np.lexsort((when, name))
    spell = np.zeros(len(readings))
    spell[order[1:]] = np.cumsum(np.diff(when[order]) > np.where(named, DAY_S, SAME_BLAST_S)[order[1:]])
    parts = {"name": name, "clocked": clocked, "spell": np.where(named | np.isfinite(when), spell, -1)}
    for column in ("charge_kg", "mass_kg", "drop_height_m", "blast_longitude", "blast_latitude"):
        parts[column] = np.where(named | clocked, 0, numbers(readings, column))
    rank = np.argsort(np.lexsort((numbers(readings, "ppv_mm_s"), numbers(readings, "distance_m"))))
    parts["alone"] = np.where(named | placed, -1, rank)
    return pd.DataFrame(parts).groupby(list(parts), dropna=False).ngroup().to_numpy()


def spoken(names: NDArray[np.str_]) -> NDArray[np.str_]:
    """Names without their case and spacing, which differ between a log, a monitor and a list of houses.

    >>> spoken(np.array(["Mill  House", "MILL HOUSE"])).tolist()
    ['mill house', 'mill house']
    """
    codes, distinct = pd.factorize(names)
    return np.array([" ".join(name.casefold().split()) for name in distinct], str)[codes]


def station_keys(readings: pd.DataFrame) -> Integers:
    """A number from 0 for each named station, or -1. A monitor that moved over 25 m under one name is a new station."""
    name = spoken(texts(readings, "station"))
    longitude, latitude = numbers(readings, "station_longitude"), numbers(readings, "station_latitude")
    place = np.zeros(len(readings), dtype=int)
    waiting = np.lexsort((latitude, longitude))
    waiting = waiting[(name != "")[waiting] & np.isfinite(longitude + latitude)[waiting]]
    codes = pd.factorize(name, sort=True)[0]
    while len(waiting):  # Each round settles one place of every station.
        _, first, group = np.unique(codes[waiting], return_index=True, return_inverse=True)
        anchor = waiting[first][group]
        apart = np.hypot(*offsets(longitude[anchor], latitude[anchor], longitude[waiting], latitude[waiting]))
        waiting = waiting[apart > SAME_PLACE_M]
        place[waiting] += 1
    keys = np.full(len(readings), -1)
    keys[name != ""] = np.unique((codes * len(readings) + place)[name != ""], return_inverse=True)[1]
    return keys


def unique(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """The names, numbered where they repeat in any case.

    >>> unique(["Farm", "farm", "Mill"], taken=["Mill"])
    ['Farm', 'farm (2)', 'Mill (2)']
    """
    counts, result = dict.fromkeys(map(str.casefold, taken), 1), []
    for name in names:
        free = name
        while free.casefold() in counts:
            counts[name.casefold()] += 1
            free = f"{name} ({counts[name.casefold()]})"
        counts[free.casefold()] = 1
        result.append(free)
    return result
