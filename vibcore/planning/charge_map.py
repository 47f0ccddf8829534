"""The largest allowed charge, cell by cell over the pit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from vibcore.arrays import Flags, Floats, Integers, Progress, numbers, texts
from vibcore.errors import InputError
from vibcore.geometry import Grid, bounds_around
from vibcore.limits import receptor_limits
from vibcore.models import Model
from vibcore.planning.allowance import allowed_sizes
from vibcore.scenario import path_table
from vibcore.site import Site

_CANDIDATES = 24
_BLOCKS = 3


@dataclass(frozen=True, eq=False)
class ChargeMap:
    """[row, column] arrays over a box round the pit, with row 0 in the south."""

    grid: Grid
    charge_kg: Floats
    limited_by: np.ndarray
    """A receptor's name; empty where the data runs out first."""
    in_pit: Flags
    extrapolated: Flags


def charge_map(model: Model, site: Site, cells: int = 30, progress: Progress | None = None) -> ChargeMap:
    """Over the pit outline or, with none, round the past blasts.

    Where receptors are many, all are ranked at the middle of each of nine blocks, and each cell is then worked out
    in full for the 24 that come out tightest from there.
    """
    if not len(site.receptors):
        raise InputError("Add receptors first: they set the allowed charge.")
    grid, in_pit = _pit(site, cells)
    places = pd.DataFrame(dict(zip(("longitude", "latitude"), grid.centres(), strict=True))).assign(charge_kg=1.0)
    limits = [each for each in (receptor_limits(site), receptor_limits(site, airblast=True)) if any(each)]

    def allowed(sources: pd.DataFrame, receptors: Integers) -> tuple[Floats, Floats, Flags]:
        """`receptors` has a row for each source."""
        pairs = sources.iloc[np.arange(len(sources)).repeat(receptors.shape[1])], site.receptors.iloc[receptors.ravel()]
        forecast = model.predict(path_table(site, *pairs))
        own = [[each[row] for row in receptors.ravel()] for each in limits]
        sizes, most = allowed_sizes(forecast, own, site.settings.confidence, 1.0, "charge_kg")
        outside = forecast.scaled(np.maximum(sizes, 1e-3)).extrapolated
        return sizes.reshape(receptors.shape), np.array(most), outside.reshape(receptors.shape)

    everyone = np.arange(len(site.receptors))
    charge, binding, outside = np.empty(len(places)), np.empty(len(places), int), np.empty(len(places), bool)
    band = np.arange(cells) * _BLOCKS // cells
    blocks = (band[:, None] * _BLOCKS + band).ravel()
    for block in np.unique(blocks):
        rows = np.flatnonzero(blocks == block)
        tried = np.tile(everyone, (len(rows), 1))
        if len(everyone) > _CANDIDATES:
            middle = places.iloc[rows].mean().to_frame().T
            gaps = [_squared_gaps(site, sources) for sources in (places.iloc[rows], middle)]
            guess = (allowed(middle, everyone[None])[0] + 1e-9) * gaps[0] / gaps[1]
            tried = np.argpartition(guess, _CANDIDATES, axis=1)[:, :_CANDIDATES]
        sizes, most, beyond = allowed(places.iloc[rows], tried)
        least = np.arange(len(rows)), sizes.argmin(axis=1)
        charge[rows], outside[rows] = sizes[least], beyond[least]
        binding[rows] = np.where(sizes[least] > 0.999 * most, -1, tried[least])
        if progress:
            progress((block + 1) / _BLOCKS**2)
    names = np.append(texts(site.receptors, "name"), "")[binding]
    layers: list[np.ndarray] = [charge, names, in_pit, outside]
    return ChargeMap(grid, *(layer.reshape(cells, cells) for layer in layers))


def _squared_gaps(site: Site, sources: pd.DataFrame) -> Floats:
    """From each source to each receptor's nearest point, in any one unit."""
    import shapely

    squeeze = np.array([np.cos(np.radians(sources["latitude"].iloc[0])), 1])
    spots = site.receptors[["longitude", "latitude"]].to_numpy(dtype=float) * squeeze
    origins = sources[["longitude", "latitude"]].to_numpy() * squeeze
    squares = np.square(origins[:, :1] - spots[:, 0]) + np.square(origins[:, 1:] - spots[:, 1])
    if "geometry" in site.receptors and (shaped := site.receptors["geometry"].notna().to_numpy()).any():
        shapes = shapely.transform(site.receptors["geometry"].to_numpy()[shaped], lambda points: points * squeeze)
        squares[:, shaped] = shapely.distance(shapely.points(origins)[:, None], shapes) ** 2
    return squares + 1e-12


def _pit(site: Site, cells: int) -> tuple[Grid, Flags]:
    import shapely

    if len(pits := site.outlines["geometry"][site.outlines["kind"] == "pit"]):
        # A drawing often has the pit as a bare line.
        pit = shapely.union_all(
            [shape if shape.area else shape.convex_hull for shape in shapely.make_valid(pits.to_numpy())]
        )
        grid = Grid(bounds_around(pit.bounds[::2], pit.bounds[1::2], 5), cells, cells)
        return grid, shapely.intersects_xy(pit, *grid.centres())
    past = pd.concat([site.readings, site.blasts])
    longitudes, latitudes = numbers(past, "blast_longitude"), numbers(past, "blast_latitude")
    if np.isnan(longitudes + latitudes).all():
        raise InputError("Add a pit outline on the Data page, or readings with the blasts' positions.")
    return Grid(bounds_around(longitudes, latitudes, 100), cells, cells), np.ones(cells**2, bool)
