"""A GeoTIFF of ground heights, cut to the site and put on a grid of degrees."""

import warnings
from typing import Any

import numpy as np

from vibcore.arrays import Floats
from vibcore.errors import InputError
from vibcore.files import grids, sizes
from vibcore.files.choices import Choices, Question
from vibcore.files.headers import UNITS, unit_named
from vibcore.geometry import Bounds, ElevationModel, Grid, bounds_around, offsets
from vibcore.readings.positions import positions
from vibcore.site import Site

MARGIN_M = 2000
MOST_CELLS_A_SIDE = 1000
_ON_EARTH_M = (-1000, 9000)
"""Heights beyond these are a "no data" value that the file does not declare."""


def read_elevation(name: str, data: bytes, choices: Choices, site: Site) -> tuple[ElevationModel, str]:
    """The heights within 2 km of everything on the site, and the file's grid in words."""
    import rasterio
    from pyproj import Transformer
    from scipy.ndimage import map_coordinates

    # One driver, no neighbouring files, and a read at full size: a smaller one would open any overview it names.
    alone = rasterio.Env(GDAL_DISABLE_READDIR_ON_OPEN="EMPTY_DIR", GDAL_PAM_ENABLED="NO", GTIFF_REPORT_COMPD_CS="YES")
    with (
        alone,
        warnings.catch_warnings(action="ignore"),
        rasterio.MemoryFile(data) as file,
        file.open("GTiff") as image,
    ):
        _check_image(name, image)
        grid = grids.declared_grid(name, image.crs and image.crs.to_wkt()) or _named_grid(name, choices)
        factor = _metres_per_unit(name, image.units[0], grid, choices)
        raw = image.read(1)
        heights = ((raw.astype(np.float32) * image.scales[0] + image.offsets[0]) * factor).astype(np.float32)
        heights[(raw == image.nodata) | (heights < _ON_EARTH_M[0]) | (heights > _ON_EARTH_M[1])] = np.nan
        to_grid = np.reshape(tuple(image.transform), (3, 3))
    rows, columns = heights.shape
    projection = Transformer.from_crs(4326, grid.to_2d(), always_xy=True)
    corners = to_grid @ [[0, columns, columns, 0], [0, 0, rows, rows], [1, 1, 1, 1]]
    longitudes, latitudes = projection.transform(corners[0], corners[1], direction="INVERSE")
    if not (np.abs(latitudes) <= 90).all():
        raise Question(f"{name} lies outside {grid.name}.", "crs")
    bounds = _near_the_site(name, bounds_around(longitudes, latitudes, 0), site)
    cell_m = np.hypot(*offsets(longitudes[0], latitudes[0], longitudes[1], latitudes[1])) / columns
    across, up = np.clip(np.round(np.abs(offsets(*bounds)) / cell_m), 2, MOST_CELLS_A_SIDE).astype(int).tolist()
    cells = Grid(bounds, up, across)
    column, row, _ = np.linalg.inv(to_grid) @ [*projection.transform(*cells.centres()), np.ones(up * across)]
    sampled = map_coordinates(heights, [row - 0.5, column - 0.5], order=1, mode="nearest")
    sampled[~((row >= 0) & (row <= rows) & (column >= 0) & (column <= columns))] = np.nan
    if np.isnan(sampled).all():
        raise InputError(f"{name} holds no heights near this site.")
    return ElevationModel(cells, sampled.reshape(up, across)), grid.name


def _check_image(name: str, image: Any) -> None:
    cells = max(image.width * image.height, int(np.prod(image.block_shapes[0], dtype=float)))
    sizes.check_bytes(f"{name}, once unpacked,", cells * image.count * max(4, np.dtype(image.dtypes[0]).itemsize))
    if image.count > 2 or image.colorinterp[0].name == "palette":
        raise InputError(f"{name} is a picture, not ground heights. Export the elevation model (DEM or DTM).")
    if image.transform.is_identity or image.transform.is_degenerate:
        raise InputError(f"{name} does not say where it lies. Export it as a GeoTIFF.")


def _named_grid(name: str, choices: Choices) -> Any:
    if not choices.crs:
        raise Question(f"{name} does not say in which grid it lies.", "crs", "Name its EPSG grid with --crs.")
    return grids.epsg_grid(choices.crs)


def _metres_per_unit(name: str, stated: str | None, grid: Any, choices: Choices) -> float:
    """On a grid in feet, heights are as often in feet as in metres."""
    if (unit := unit_named(stated or "")) in UNITS["length"]:
        return UNITS["length"][unit]
    if len(grid.axis_info) > 2:
        return grid.axis_info[2].unit_conversion_factor
    if (unit := unit_named(choices.units.get("elevation", ""))) in UNITS["length"]:
        return UNITS["length"][unit]
    if grid.is_geographic or grid.axis_info[0].unit_name == "metre":
        return 1.0
    remedy = "Name it, as in --unit elevation=ft."
    raise Question(f"{name} does not say in which unit it gives heights.", "units", remedy, ["elevation"])


def _near_the_site(name: str, bounds: Bounds, site: Site) -> Bounds:
    points: Floats = positions(site)
    if not len(points):
        return bounds
    near = bounds_around(points[:, 0], points[:, 1], MARGIN_M)
    west, south = np.maximum(bounds, near)[:2].tolist()
    east, north = np.minimum(bounds, near)[2:].tolist()
    if west >= east or south >= north:
        raise InputError(f"{name} does not cover this site. Check that it is the right tile.")
    return west, south, east, north
