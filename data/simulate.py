"""Simulated quarries with a known truth, for the example site, the tests and the benchmarks.

Distances, charges and PPV follow the ranges of the WNMF paper's Table 2. Uneven ground adds 0.40 to the scatter of
ln PPV and a blast's own randomness 0.26, which is about how the real iron mine's scatter divides.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from vibcore.arrays import Floats, numbers
from vibcore.geometry import moved, offsets
from vibcore.readings import distances

GROUNDS = ("uniform", "uneven", "fault", "heavy-tails", "absorbing", "drifting")
CENTRE = (140.0802, 39.9862)
LUCK, NOISE = 0.15, 0.21
FIRST_DAY = pd.Timestamp("2026-01-06 12:00")
_WAVES = 200


@dataclass(frozen=True)
class Quarry:
    """One site's ground. The same seed always gives the same ground, stations and readings.

    >>> quarry = Quarry(seed=1)
    >>> quarry.readings(100)["blast_id"].nunique(), len(quarry.later(40, monitored=False))
    (25, 40)
    """

    seed: int = 0
    ground: str = "uneven"
    stations: int = 25
    per_blast: int = 4
    charges_kg: tuple[float, float] = (23.0, 32.5)
    distances_m: tuple[float, float] = (250.0, 440.0)
    """Of stations, from the middle of the pit."""
    pit_m: tuple[float, float] = (45.0, 45.0)
    """How far east and north of the middle blasts are fired."""
    k: float = 540.0
    b: float = 1.6

    def _random(self, purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, purpose])

    def _field(self, purpose: int, east: Floats, north: Floats, length_m: float) -> Floats:
        """A smooth random surface of unit variance, as a sum of waves."""
        random = self._random(purpose)
        waves = random.normal(size=(2, _WAVES)) / length_m
        phases = np.column_stack([east, north]) @ waves + random.uniform(0, 2 * np.pi, _WAVES)
        return np.cos(phases).sum(axis=1) * np.sqrt(2 / _WAVES)

    def elevation_m(self, longitude: Floats, latitude: Floats) -> Floats:
        """A hill with the pit on it."""
        east, north = offsets(*CENTRE, longitude, latitude)
        return 22 + 26 * np.exp(-(east**2 + north**2) / 2 / 190**2) + 5 * self._field(1, east, north, 220)

    def _places(self, count: int, random: np.random.Generator) -> pd.DataFrame:
        turn, distance = random.uniform(0, 2 * np.pi, count), random.uniform(*self.distances_m, count)
        return self.placed("station", *moved(*CENTRE, distance * np.sin(turn), distance * np.cos(turn)))

    def placed(self, end: str, longitude: Floats, latitude: Floats) -> pd.DataFrame:
        position = {"longitude": longitude.round(7), "latitude": latitude.round(7)}
        position["elevation_m"] = self.elevation_m(longitude, latitude).round(1)
        return pd.DataFrame(position).add_prefix(f"{end}_")

    @cached_property
    def monitors(self) -> pd.DataFrame:
        names = [f"M{number + 1:02}" for number in range(self.stations)]
        return self._places(self.stations, self._random(2)).assign(station=names)

    def houses(self, count: int) -> pd.DataFrame:
        """Receptors at places that were never monitored."""
        places = self._places(count, self._random(11)).rename(columns=lambda name: name.removeprefix("station_"))
        return places.assign(name=[f"House {number + 1}" for number in range(count)])

    def log_median(self, table: pd.DataFrame) -> Floats:
        """The true median ln PPV of each row."""
        east, north = offsets(*CENTRE, numbers(table, "station_longitude"), numbers(table, "station_latitude"))
        from_east, from_north = offsets(*CENTRE, numbers(table, "blast_longitude"), numbers(table, "blast_latitude"))
        distance, turn = distances(table)[1], np.arctan2(east - from_east, north - from_north)
        level = np.log(self.k) - self.b * np.log(distance / np.sqrt(numbers(table, "charge_kg")))
        if self.ground == "uniform":
            return level
        strike, lean = self._random(3).uniform(0, 2 * np.pi, 2)
        level += 0.10 * self._field(4, east, north, 2)  # What lies under one house and not under the next.
        if self.ground == "fault":
            behind = east * np.sin(strike) + north * np.cos(strike) > 0.25 * self.distances_m[0]
            return level + 0.35 - 0.8 * behind
        if self.ground == "absorbing":
            absorption = (1 + 0.6 * np.cos(2 * (turn - strike))) * 0.9 / np.mean(self.distances_m)
            return level + 0.9 - absorption * distance
        if self.ground == "drifting":
            years = ((table["time"] - FIRST_DAY) / pd.Timedelta(days=365)).to_numpy(dtype=float)
            level += 0.35 * self._field(5, years, 0 * years, 0.5)
        direction = 0.28 * np.cos(2 * (turn - strike)) + 0.2 * np.cos(turn - lean)
        return level + direction + 0.30 * self._field(6, east, north, 0.45 * np.mean(self.distances_m))

    def fire(self, table: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
        """The table with what a seismograph would read. Rows with one `blast_id` share that blast's luck."""
        blast, count = pd.factorize(table["blast_id"])[0], len(table)
        distance, charge = distances(table)[1], numbers(table, "charge_kg")
        east, north = offsets(*CENTRE, numbers(table, "station_longitude"), numbers(table, "station_latitude"))
        noise = random.standard_t(3, count) / np.sqrt(3) if self.ground == "heavy-tails" else random.normal(size=count)
        ppv = np.exp(self.log_median(table) + LUCK * random.normal(size=count)[blast] + NOISE * noise)
        soil = 0.2 * self._field(7, east, north, 200) * (self.ground != "uniform")
        frequency = 20 * (distance / 350) ** -0.4 * (charge / 26) ** -0.1 * np.exp(soil + random.normal(0, 0.25, count))
        pascals = 14e3 * (distance / np.cbrt(charge)) ** -1.45
        weather = random.normal(0, 2.5, count)[blast] + random.normal(0, 1.5, count)
        return table.assign(
            distance_m=distance.round(1),
            ppv_mm_s=ppv.round(4),
            frequency_hz=frequency.round(1),
            airblast_db=(20 * np.log10(pascals / 20e-6) + weather).round(1),
            simulated=True,
        )

    def blasts(self, count: int, first: int, days_apart: float, random: np.random.Generator) -> pd.DataFrame:
        east, north = random.uniform(-1, 1, (2, count)) * np.array(self.pit_m)[:, None]
        days = np.floor((first + np.arange(count)) * days_apart) + random.uniform(0, 0.15, count)
        return self.placed("blast", *moved(*CENTRE, east, north)).assign(
            blast_id=[f"B{first + number + 1:03}" for number in range(count)],
            time=(FIRST_DAY + pd.to_timedelta(days, unit="D")).round("min"),
            charge_kg=random.uniform(*self.charges_kg, count).round(1),
        )

    def readings(self, count: int = 100) -> pd.DataFrame:
        """A year of blasts, each recorded at a few of the stations."""
        random, blasts = self._random(8), -(-count // self.per_blast)
        where = np.argsort(random.random((blasts, self.stations)), axis=1)[:, : self.per_blast].ravel()
        fired = self.blasts(blasts, 0, 350 / max(blasts, 1), random).loc[np.repeat(np.arange(blasts), self.per_blast)]
        table = fired.reset_index(drop=True).join(self.monitors.iloc[where].reset_index(drop=True))
        return self.fire(table.head(count), random)

    def later(self, count: int, *, monitored: bool, among: pd.DataFrame | None = None) -> pd.DataFrame:
        """One reading each of the next month's blasts: at the stations (of `among`, if given) or at new places."""
        random = self._random(9 + monitored)
        blasts = self.blasts(count, 12 * count, 30 / count, random).assign(
            blast_id=lambda table: "L" + table["blast_id"]
        )
        used = self.monitors if among is None else self.monitors[self.monitors["station"].isin(among["station"])]
        places = used.iloc[random.integers(len(used), size=count)] if monitored else self._places(count, random)
        return self.fire(blasts.join(places.reset_index(drop=True)), random)
