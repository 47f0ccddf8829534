"""From a national, UTM or local mine grid to WGS 84 longitude and latitude."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from vibcore.arrays import Floats
from vibcore.errors import InputError
from vibcore.files.choices import Choices, Question
from vibcore.files.headers import UNITS
from vibcore.geometry import moved, offsets

if TYPE_CHECKING:
    from pyproj import CRS, Transformer

SCALE_TOLERANCE = 0.005
NAMES_A_FILE = r"(?i)\+init=|grids=|\+file=|PARAMETERFILE|PROJ-based|PROJ4_GRIDS|EXTENSION *[\[(] *.PROJ4"
"""The ways in which a grid's definition can make PROJ open a file."""
_AREA_MARGIN_DEGREES = 3


@dataclass(frozen=True)
class LocalGrid:
    """A shift, a turn and a scale: ground = factor · (local − centre), in complex metres from an origin."""

    origin: tuple[float, float]
    centre: complex
    factor: complex
    scale: float
    residuals_m: Floats

    def to_degrees(self, easting: Floats, northing: Floats) -> tuple[Floats, Floats]:
        ground = self.factor * (easting + 1j * northing - self.centre)
        return moved(*self.origin, ground.real, ground.imag)

    def __str__(self) -> str:
        misses = ", ".join(f"{miss:.2f}" for miss in self.residuals_m)
        turn = -np.degrees(np.angle(self.factor))
        return f"local grid with north at {turn:.2f}°, scale {self.scale:.4f}, residuals {misses} m"


def fit_local_grid(choices: Choices) -> LocalGrid:
    """The least-squares similarity transform through the control points."""
    easting, northing, longitude, latitude = np.array(choices.control_points, dtype=float).reshape(-1, 4).T
    local = easting + 1j * northing
    if len(set(local)) < 2 or not np.isfinite(local + longitude + latitude).all():
        raise Question("A local grid needs two or more control points, each with all four coordinates.", "crs")
    east, north = offsets(longitude[0], latitude[0], longitude, latitude)
    ground, centre = east + 1j * north, local.mean()
    factor = np.vdot(local - centre, ground - ground.mean()) / np.vdot(local - centre, local - centre)
    scale = abs(factor) / UNITS["length"][choices.grid_unit]
    if abs(scale - 1) > SCALE_TOLERANCE:
        cause = f"The control points give the local grid a scale of {scale:.4f}, more than 0.5 % from 1."
        raise Question(
            f"{cause} A point is wrong, or the grid is not in {choices.grid_unit}.", "crs", "See --grid-unit."
        )
    origin = moved(longitude[0], latitude[0], ground.mean().real, ground.mean().imag)
    residuals = np.abs(factor * (local - centre) - (ground - ground.mean()))
    return LocalGrid((float(origin[0]), float(origin[1])), centre, factor, scale, residuals)


def epsg_grid(code: Any) -> CRS:
    """Only EPSG codes are taken from users: a PROJ string could name a file."""
    from pyproj import CRS
    from pyproj.exceptions import CRSError

    match = re.fullmatch(r"(?i)\s*(?:epsg\W*)?(\d{4,6})\s*", str(code))
    try:
        grid = CRS.from_epsg(match[1] if match else 0)
    except CRSError as error:
        raise Question(f'"{code}" is not the EPSG code of a grid.', "crs") from error
    if not (grid.is_projected or grid.is_geographic):
        raise Question(f"{grid.name} is not a map grid.", "crs")
    return grid


@lru_cache(maxsize=1)
def known_grids() -> dict[str, str]:
    """Every EPSG grid's name, by its code: those of WGS 84 first."""
    from pyproj.database import query_crs_info
    from pyproj.enums import PJType

    found = query_crs_info("EPSG", [PJType.GEOGRAPHIC_2D_CRS, PJType.PROJECTED_CRS])
    found.sort(key=lambda it: (not it.name.startswith("WGS 84"), "UTM" not in it.name))
    return {f"EPSG:{it.code}": f"{it.name} (EPSG:{it.code})" for it in found}


def declared_grid(name: str, definition: str | None) -> CRS | None:
    """The grid that a GIS file declares, or None if that does not place it on the Earth."""
    from pyproj import CRS
    from pyproj.exceptions import CRSError

    if not definition or "[" not in definition:
        return epsg_grid(definition) if definition else None
    if re.search(NAMES_A_FILE, definition):
        raise InputError(f"{name} has a grid that refers to another file. Export it in a standard EPSG grid.")
    try:
        grid = CRS.from_wkt(definition)
    except CRSError:
        return None
    return grid if grid.is_projected or grid.is_geographic else None


@lru_cache(maxsize=8)
def _transformer(grid: CRS) -> Transformer:
    from pyproj import Transformer

    return Transformer.from_crs(grid, 4326, always_xy=True)


def to_degrees(
    where: str,
    rows: Any,
    easting: Floats,
    northing: Floats,
    choices: Choices,
    grid: CRS | None = None,
    unit: str = "",
) -> tuple[Floats, Floats, str]:
    """Longitude and latitude to the centimetre, and the grid in words. `grid` is the file's own, if it has one."""
    if grid is None and choices.control_points:
        local = fit_local_grid(choices)
        longitude, latitude = local.to_degrees(easting, northing)
        return longitude.round(7), latitude.round(7), str(local)
    if grid is None and not choices.crs:
        raise Question(f"{where} has eastings and northings, but does not say in which grid.", "crs")
    grid = grid or epsg_grid(choices.crs)
    known = np.isfinite(easting + northing)
    if grid.is_geographic:
        check_degrees(where, rows, easting, northing)
    elif known.any() and (np.abs([easting[known], northing[known]]) <= 180).all():
        raise Question(f"{where} holds degrees, but {grid.name} is a projected grid. Degrees are EPSG:4326.", "crs")
    elif unit in UNITS["length"] and abs(UNITS["length"][unit] / grid.axis_info[0].unit_conversion_factor - 1) > 1e-3:
        raise Question(f"{where} has positions in {unit}, but {grid.name} is in another unit.", "crs")
    longitude, latitude = _transformer(grid).transform(easting, northing)
    inside = np.isfinite(longitude + latitude)
    if area := grid.area_of_use:
        margin = _AREA_MARGIN_DEGREES
        width = (area.east - area.west) % 360 or 360
        inside &= (np.where(inside, longitude, 0) - area.west + margin) % 360 <= width + 2 * margin
        inside &= (latitude >= area.south - margin) & (latitude <= area.north + margin)
    if (outside := known & ~inside).any():
        at = int(np.argmax(outside))
        cause = f"{where}, row {rows[at]}: {easting[at]:.10g}, {northing[at]:.10g} lies outside {grid.name}."
        raise Question(f"{cause} The grid is wrong, a figure is mistyped, or easting and northing are swapped.", "crs")
    return np.where(known, longitude, np.nan).round(7), np.where(known, latitude, np.nan).round(7), grid.name


def check_degrees(where: str, rows: Any, longitude: Floats, latitude: Floats) -> None:
    if (wrong := (np.abs(longitude) > 180) | (np.abs(latitude) > 90)).any():
        at = int(np.argmax(wrong))
        found = f"{where}, row {rows[at]}: longitude {longitude[at]:.10g} with latitude {latitude[at]:.10g}"
        if abs(latitude[at]) <= 180 and abs(longitude[at]) <= 90:
            raise Question(f"{found} is impossible. The two look swapped.", "columns")
        raise Question(f"{found} is not in degrees. If these are eastings and northings, they need a grid.", "crs")
