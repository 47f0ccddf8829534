"""Which readings were taken on the same spot, whether a name or a position says so."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from vibcore.arrays import Floats, Integers, texts
from vibcore.models.places import nearest, squared_gaps
from vibcore.readings import station_keys
from vibcore.readings.keys import spoken
from vibcore.readings.measured import SAME_SPOT_M

SAME_NAME_M = 60.0
"""A house may stand this far from the station that it names. Farther off, the name is a seismograph's that moved."""
MOST_STATIONS = 400
"""Only the most used get a term of their own, which keeps the cost linear in the readings."""


@dataclass(frozen=True, eq=False)
class Stations:
    names: NDArray[np.str_]
    places: Floats

    @classmethod
    def of(cls, readings: pd.DataFrame, places: Floats) -> Stations:
        spots = pd.DataFrame({"name": texts(readings, "station"), "east": places[:, 0], "north": places[:, 1]})
        keys = station_keys(readings)
        named = spots[keys >= 0].groupby(keys[keys >= 0])
        unnamed = spots[keys < 0].value_counts().reset_index().sort_values(["count", "east"], ascending=False)
        found = named.agg(
            name=("name", "first"), east=("east", "median"), north=("north", "median"), count=("name", "size")
        )
        found = pd.concat([found.nlargest(MOST_STATIONS, "count"), unnamed.head(2 * MOST_STATIONS)])
        names, places = found["name"].to_numpy(dtype=str), found[["east", "north"]].to_numpy(dtype=float)
        # An unnamed spot beside one that comes before it is that station.
        repeats = np.tril(squared_gaps(places, places) <= SAME_SPOT_M**2, -1).any(axis=1) & (names == "")
        kept = np.flatnonzero(~repeats)[:MOST_STATIONS]
        return cls(names[kept], places[kept])

    def __len__(self) -> int:
        return len(self.names)

    def find(self, names: NDArray[np.str_], places: Floats) -> Integers:
        """Each point's station, or −1."""
        placed = np.flatnonzero(np.isfinite(self.places[:, 0]))
        gaps, which = nearest(places, self.places[placed])
        found = np.where(gaps <= SAME_SPOT_M, placed[which] if len(placed) else -1, -1)
        own, names = spoken(self.names), spoken(names)
        for name in np.intersect1d(own[own != ""], names):
            rows, namesakes = np.flatnonzero(names == name), np.flatnonzero(own == name)
            gaps, which = nearest(places[rows], self.places[namesakes])
            matched = (gaps <= SAME_NAME_M) | (np.isnan(gaps) & (len(namesakes) == 1))
            found[rows[matched]] = namesakes[which[matched]]
        return found
