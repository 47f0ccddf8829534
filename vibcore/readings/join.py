"""A monitor's events joined to the blast log, and to the places where the monitors stand."""

import numpy as np
import pandas as pd

from vibcore.arrays import Integers, numbers, texts
from vibcore.geometry import bearing, offsets
from vibcore.readings.audit import judgeable
from vibcore.readings.check import typed, warn, without_derived
from vibcore.readings.columns import OF_BLAST
from vibcore.readings.keys import DAY_S, seconds, spoken

CLOCKS_APART_S = 120
"""A log is kept to the minute, and a monitor's clock drifts."""
_STATION = ["station_longitude", "station_latitude", "station_elevation_m"]
_UNJOINED = r"(; )?(no logged blast|\d+ logged blasts|a louder event) [^;]*"


def matches(readings: pd.DataFrame, blasts: pd.DataFrame) -> tuple[Integers, Integers]:
    """For each reading, how many logged blasts fit it, and the position in the log of the first.

    They fit by name where both have one, else within two minutes; or by the day, where either has no time of day.
    """
    logged, when = seconds(blasts), seconds(readings)
    order = np.argsort(logged)
    day = when // DAY_S * DAY_S

    def between(start: np.ndarray, end: np.ndarray) -> tuple[Integers, Integers]:
        first, last = np.searchsorted(logged[order], start), np.searchsorted(logged[order], end, side="right")
        return np.where(np.isnan(when), 0, last - first), order[np.minimum(first, len(order) - 1)]

    count, first = between(when - CLOCKS_APART_S, when + CLOCKS_APART_S)
    that_day, first_that_day = between(day, day + DAY_S - 1)
    by_day = (when == day) | ((count == 0) & (logged[first_that_day] == day))
    count, first = np.where(by_day, that_day, count), np.where(by_day, first_that_day, first)
    names = pd.DataFrame({"blast_id": texts(blasts, "blast_id"), "logged": logged, "at": np.arange(len(blasts))})
    named = pd.DataFrame({"blast_id": texts(readings, "blast_id"), "when": when, "row": np.arange(len(readings))})
    pairs = named[named["blast_id"] != ""].merge(names, on="blast_id")
    pairs = pairs[~((pairs["when"] - pairs["logged"]).abs() > DAY_S)]  # Logs restart their numbers.
    count[pairs["row"]], first[pairs["row"]] = pairs.groupby("row")["at"].transform("size"), pairs["at"]
    return count, first


def join_blasts(readings: pd.DataFrame, blasts: pd.DataFrame) -> pd.DataFrame:
    """The readings with their blanks filled from the log. Those that needed it and could not be joined are warned of.

    Of one station's events at one blast only the loudest is joined: the others are echoes or false triggers.
    """
    if blasts.empty or readings.empty:
        return readings
    readings = readings.assign(
        warning=readings["warning"].str.replace(_UNJOINED, "", regex=True).str.removeprefix("; ")
    )
    count, first = matches(readings, blasts)
    waiting = np.isnan(numbers(readings, "charge_kg")) & np.isnan(numbers(readings, "mass_kg"))
    station = spoken(texts(readings, "station"))
    ppv = pd.Series(np.where((count == 1) & judgeable(readings), numbers(readings, "ppv_mm_s"), np.nan))
    echo = (
        waiting & (station != "") & (ppv.groupby([first, station]).rank(method="first", ascending=False) > 1).to_numpy()
    )
    warn(readings, waiting & (count == 0), "no logged blast at this time")
    for many in np.unique(count[waiting & (count > 1)]):
        warn(readings, waiting & (count == many), f"{many} logged blasts fit this time")
    warn(readings, echo, "a louder event at this station fits the same blast")
    joined = (count == 1) & ~echo
    for column in ("blast_id", "time", *OF_BLAST):
        if column in blasts:
            _fill(readings, column, pd.Series(blasts[column].to_numpy()[first], readings.index).where(joined))
    return typed(readings)


def unjoined(readings: pd.DataFrame, blasts: pd.DataFrame, changed: pd.DataFrame) -> pd.DataFrame:
    """The readings without what they took from those of `blasts` that read or match otherwise in the `changed` log."""
    if blasts.empty or readings.empty:
        return readings
    count, first = matches(readings, blasts)
    columns = [column for column in ("blast_id", *OF_BLAST) if column in blasts and column in readings]
    keys = blasts.columns.intersection([*columns, "time"])
    still = pd.util.hash_pandas_object(typed(changed.reindex(columns=keys)), index=False)
    gone = ~pd.util.hash_pandas_object(typed(blasts[keys]), index=False).isin(still).to_numpy()
    bare = readings.copy()
    for column in columns:
        if column != "blast_id" or "time" in readings:  # Else the name is all that ties a reading to its blast.
            taken = (count == 1) & gone[first] & (readings[column].to_numpy() == blasts[column].to_numpy()[first])
            taken &= (column != "blast_id") | (seconds(readings) % DAY_S > 0)
            bare[column] = bare[column].mask(taken, "" if column == "blast_id" else np.nan)
    return without_derived(readings, bare)


def place_stations(readings: pd.DataFrame, receptors: pd.DataFrame) -> pd.DataFrame:
    """Gives a named station with no position that of its receptor, or the one place where it has stood before."""
    if "station" not in readings:
        return readings
    names = pd.Series(spoken(texts(readings, "station")), readings.index)
    known = (
        readings.reindex(columns=_STATION)
        .assign(station=names)
        .dropna(subset=_STATION[:2])
        .drop_duplicates(["station", *_STATION[:2]])
    )
    houses = receptors.reindex(columns=["longitude", "latitude", "elevation_m"]).set_axis(_STATION, axis="columns")
    places = [houses.assign(station=spoken(texts(receptors, column))) for column in ("station", "name")]
    single = pd.concat([place.drop_duplicates("station", keep=False) for place in (*places, known)])
    single = single[single["station"] != ""].dropna(subset=_STATION[:2]).drop_duplicates("station").set_index("station")
    readings = readings.copy()
    unplaced = np.isnan(numbers(readings, "station_longitude"))
    for column in _STATION:
        _fill(readings, column, names.map(single[column]).astype(float).where(unplaced))
    return readings


def with_bearings(readings: pd.DataFrame) -> pd.DataFrame:
    """Adds each station's bearing from its blast, and its height above it."""
    positions = (
        numbers(readings, f"{owner}_{part}") for owner in ("blast", "station") for part in ("longitude", "latitude")
    )
    return readings.assign(
        bearing_deg=bearing(*offsets(*positions)).round(1),
        elevation_difference_m=numbers(readings, "station_elevation_m") - numbers(readings, "blast_elevation_m"),
    )


def _fill(table: pd.DataFrame, column: str, values: pd.Series) -> None:
    if values.notna().any():
        table[column] = table[column].mask(table[column] == "").fillna(values) if column in table else values
