"""True ground distances, bearings and grids, from WGS 84 longitudes and latitudes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vibcore.arrays import Floats

_EQUATORIAL_RADIUS_M = 6378137.0
_ECCENTRICITY_SQUARED = 0.00669437999014

Bounds = tuple[float, float, float, float]
"""West, south, east, north, in degrees."""


def metres_per_degree(latitude: Any) -> tuple[Any, Any]:
    """The ground length of a degree of longitude and of latitude."""
    angle = np.radians(latitude)
    flattening = 1 - _ECCENTRICITY_SQUARED * np.sin(angle) ** 2
    across = np.radians(_EQUATORIAL_RADIUS_M / np.sqrt(flattening))
    return across * np.cos(angle), across * (1 - _ECCENTRICITY_SQUARED) / flattening


def offsets(from_longitude: Any, from_latitude: Any, to_longitude: Any, to_latitude: Any) -> tuple[Floats, Floats]:
    """Metres east and north, on the ellipsoid's curvature midway: within 1 cm of the geodesic at 10 km.

    >>> east, north = offsets(0, 53, 0.003728, 53)
    >>> round(float(np.hypot(east, north)))
    250
    """
    per_longitude, per_latitude = metres_per_degree(np.add(from_latitude, to_latitude) / 2)
    turn = (np.subtract(to_longitude, from_longitude) + 180) % 360 - 180
    return turn * per_longitude, np.subtract(to_latitude, from_latitude) * per_latitude


def moved(longitude: Any, latitude: Any, east_m: Any, north_m: Any) -> tuple[Floats, Floats]:
    """The position that lies at these `offsets` from a start."""
    midway = latitude + north_m / metres_per_degree(latitude)[1] / 2
    per_longitude, per_latitude = metres_per_degree(midway)
    return longitude + east_m / per_longitude, latitude + north_m / per_latitude


def bearing(east_m: Any, north_m: Any) -> Floats:
    """Degrees clockwise from north."""
    return np.degrees(np.arctan2(east_m, north_m)) % 360


def bounds_around(longitudes: ArrayLike, latitudes: ArrayLike, margin_m: float) -> Bounds:
    """The box that holds these positions, with a margin."""
    longitudes, latitudes = np.asarray(longitudes, dtype=float), np.asarray(latitudes, dtype=float)
    west, south = moved(np.nanmin(longitudes), np.nanmin(latitudes), -margin_m, -margin_m)
    east, north = moved(np.nanmax(longitudes), np.nanmax(latitudes), margin_m, margin_m)
    return float(west), float(south), float(east), float(north)


@dataclass(frozen=True)
class Grid:
    """Cells that fill a box. Row 0 is the southern one, and values belong to cell centres."""

    bounds: Bounds
    rows: int = 128
    columns: int = 128

    @property
    def longitudes(self) -> Floats:
        west, _, east, _ = self.bounds
        return west + (np.arange(self.columns) + 0.5) * (east - west) / self.columns

    @property
    def latitudes(self) -> Floats:
        _, south, _, north = self.bounds
        return south + (np.arange(self.rows) + 0.5) * (north - south) / self.rows

    def centres(self) -> tuple[Floats, Floats]:
        """Every cell's longitude and latitude, row after row."""
        return np.tile(self.longitudes, self.rows), np.repeat(self.latitudes, self.columns)


@dataclass(frozen=True, eq=False)
class ElevationModel:
    """Ground heights on a grid: `heights_m[row, column]`, NaN where unknown."""

    grid: Grid
    heights_m: Floats

    def at(self, longitude: ArrayLike, latitude: ArrayLike) -> Floats:
        """Heights by bilinear interpolation: NaN off the grid."""
        from scipy.ndimage import map_coordinates

        west, south, east, north = self.grid.bounds
        across = (np.atleast_1d(longitude) - west) / (east - west)
        up = (np.atleast_1d(latitude) - south) / (north - south)
        inside = (across >= 0) & (across <= 1) & (up >= 0) & (up <= 1)
        cells = np.where(inside, [up * self.grid.rows - 0.5, across * self.grid.columns - 0.5], 0)
        return np.where(inside, map_coordinates(self.heights_m, cells, output=float, order=1, mode="nearest"), np.nan)
