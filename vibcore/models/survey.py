"""What a site's readings cover, and any table of points as arrays in the same terms."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
import pandas as pd

from vibcore import geometry
from vibcore.arrays import Flags, Floats, Integers, numbers, texts
from vibcore.errors import InputError
from vibcore.models import places
from vibcore.models.stations import Stations
from vibcore.readings import distances
from vibcore.readings.columns import DESIGN
from vibcore.readings.keys import DAY_S, seconds
from vibcore.readings.measured import measured
from vibcore.sources import Source

_CLOSEST_M = 0.05
_MOST_PLACES, _MOST_FLOOR_HEIGHTS = 256, 16


@dataclass(frozen=True, eq=False)
class Paths:
    """From a source to a place, one a row. NaN stands for unknown."""

    log_size: Floats
    log_distance: Floats
    origin: Floats
    """The source, in metres east and north of the site's centre; `place` likewise."""
    place: Floats
    rise_m: Floats
    station: Integers
    """−1 where none stands."""
    design: Floats
    """Blast design columns and contact surfaces, standardised."""
    day: Floats
    """Counted from the last reading."""
    remoteness: Floats
    """How far place or source lies from any measured one. The data reaches to 1."""

    def __len__(self) -> int:
        return len(self.log_distance)

    def __getitem__(self, rows: Flags | Integers | slice) -> Paths:
        return Paths(*(getattr(self, column.name)[rows] for column in fields(self)))

    @cached_property
    def heading(self) -> Floats:
        """Unit vectors east and north; zero where a position is unknown."""
        step = np.nan_to_num(self.place - self.origin)
        return step / np.maximum(np.hypot(*step.T), 1e-9)[:, None]


class Survey:
    """Built from the readings that are fitted, and from nothing else."""

    def __init__(self, readings: pd.DataFrame, source: Source) -> None:
        self.source = source
        longitudes, latitudes = numbers(readings, "station_longitude"), numbers(readings, "station_latitude")
        placed = np.flatnonzero(np.isfinite(longitudes + latitudes))
        self._centre: tuple[float, float] = (
            (longitudes[placed[0]], latitudes[placed[0]]) if len(placed) else (np.nan, np.nan)
        )
        origin, place = self._plane(readings, "blast"), self._plane(readings, "station")
        self.stations = Stations.of(readings, place)
        self._origins, self._places = (places.spread_out(spots, _MOST_PLACES) for spots in (origin, place))
        floor, ground = (
            places.spread_out(np.column_stack([spots, numbers(readings, f"{end}_elevation_m")]), _MOST_PLACES)
            for end, spots in (("blast", origin), ("station", place))
        )
        # From the stations alone, a spot beside the blast could be put far above or below it, and so too far away.
        self._heights = {"blast": floor, "station": np.vstack([ground, floor[:_MOST_FLOOR_HEIGHTS]])}
        stated, (level, slant) = numbers(readings, "distance_m"), distances(readings)
        self.slant = bool(np.nansum(np.abs(stated - slant) - np.abs(stated - level)) < 0)
        self.reach_m = 0.6 * float(np.median(stated)) if len(readings) else np.nan
        self._last_second = np.fmax.reduce(seconds(readings), initial=np.nan)
        self._surfaces = [name for name in np.unique(texts(readings, "surface")) if name]
        design = pd.DataFrame(self._raw_design(readings))
        self._designed = ((design.count() >= 0.8 * len(design)) & (design.std() > 1e-6)).to_numpy()
        self._design_mean, self._design_spread = design.mean().to_numpy(), design.std().to_numpy()
        self.measured = self.paths(readings)
        extents = np.column_stack([self.measured.log_size, self.measured.log_distance])
        typical = np.log([*source.typical, source.typical_distance_m])
        self.middle: Floats = extents.mean(axis=0) if len(readings) else typical
        """Of ln sizes and, last, ln distance; `lowest` and `highest` likewise."""
        self.lowest: Floats = extents.min(axis=0) if len(readings) else typical - np.inf
        self.highest: Floats = extents.max(axis=0) if len(readings) else typical + np.inf
        strengths = self.measured.log_size.sum(axis=1)
        self.log_strongest = float(strengths.max()) if len(readings) else np.inf
        self.log_strongest_with_frequency = float(
            strengths[measured(readings, "frequency_hz") > 0].max(initial=-np.inf)
        )

    def _plane(self, table: pd.DataFrame, end: str) -> Floats:
        position = numbers(table, f"{end}_longitude"), numbers(table, f"{end}_latitude")
        return np.column_stack(geometry.offsets(*self._centre, *position))

    def _raw_design(self, table: pd.DataFrame) -> Floats:
        values = np.column_stack([numbers(table, column) for column in DESIGN])
        surfaces = texts(table, "surface")[:, None] == np.array(self._surfaces, dtype=str)
        return np.hstack(
            [np.log(np.where(values > 0, values, np.nan)), np.where(surfaces.any(axis=1)[:, None], surfaces, np.nan)]
        )

    def _height(self, table: pd.DataFrame, end: str, spots: Floats) -> Floats:
        heights = numbers(table, f"{end}_elevation_m").copy()
        if len(self._heights[end]) and (blank := np.isnan(heights)).any():
            heights[blank] = _once_if_alike(spots[blank], lambda few: places.interpolate(few, self._heights[end]))
        return heights

    def paths(self, points: pd.DataFrame, *, at_stations: bool = True) -> Paths:
        """With `at_stations` off, as for a map's cells, no point takes a station's own term."""
        origin, place = self._plane(points, "blast"), self._plane(points, "station")
        rise = self._height(points, "station", place) - self._height(points, "blast", origin)
        stated, level = numbers(points, "distance_m"), distances(points)[0]
        slant = np.hypot(level, np.nan_to_num(rise))
        wanted, other = (slant, level) if self.slant else (level, slant)
        # A stated distance stands, unless the positions show it to be of the other kind.
        of_other_kind = (np.abs(stated - other) < 0.01 * other) & (np.abs(stated - other) < np.abs(stated - wanted))
        distance = np.where(np.isnan(stated) | of_other_kind, np.maximum(wanted, _CLOSEST_M), stated)
        sizes = self.source.sizes(points)
        for column, values in zip((*self.source.columns, "distance_m"), (*sizes.T, distance), strict=True):
            if (unfit := ~((values > 0) & np.isfinite(values))).any():
                otherwise = ", or the positions of both source and point" if column == "distance_m" else ""
                raise InputError(f"Point {unfit.argmax() + 1}, column {column}: give a number above 0{otherwise}.")
        origin_gaps = _once_if_alike(origin, lambda few: places.nearest(few, self._origins)[0])
        gaps = np.fmax(places.nearest(place, self._places)[0], origin_gaps)
        design = (self._raw_design(points) - self._design_mean)[:, self._designed] if self._designed.any() else None
        return Paths(
            log_size=np.log(sizes),
            log_distance=np.log(distance),
            origin=origin,
            place=place,
            rise_m=rise,
            station=self.stations.find(texts(points, "station"), place) if at_stations else np.full(len(points), -1),
            design=np.empty((len(points), 0)) if design is None else design / self._design_spread[self._designed],
            day=(seconds(points) - self._last_second) / DAY_S,
            remoteness=np.nan_to_num(gaps / self.reach_m),
        )

    def beyond(self, log_size: Floats, log_distance: Floats) -> Floats:
        """How far each size and the distance lie over (+) or under (−) the measured range, in ln."""
        extents = np.column_stack([log_size, log_distance])
        return extents - np.clip(extents, self.lowest, self.highest)


def _once_if_alike(spots: Floats, work: Callable[[Floats], Floats]) -> Floats:
    """A map's cells all share one source."""
    return np.repeat(work(spots[:1]), len(spots)) if (spots == spots[:1]).all() else work(spots)
