"""How much ground a map shows, and the limit line at whatever size it turns out to be."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from vibcore.arrays import Floats
from vibcore.field import compute_field
from vibcore.geometry import Bounds, Grid, bounds_around, offsets
from vibcore.limits import Limit, get_limit
from vibcore.models import Model
from vibcore.readings.positions import positions, table_positions
from vibcore.scenario import Shot
from vibcore.site import Site

CELLS = 112
_WIDEST_WINDOW = 2.1


def across_m(bounds: Bounds) -> float:
    return float(np.hypot(*offsets(*bounds)))


def holds(bounds: Bounds, points: Floats) -> np.ndarray:
    """Which rows of longitude and latitude lie in the box."""
    return np.all((points >= bounds[:2]) & (points <= bounds[2:]), axis=-1)


def _box(points: Floats, margin: float, bare_m: float) -> Bounds:
    span_m = float(np.hypot(*offsets(*points.min(axis=0), *points.max(axis=0))))
    return bounds_around(points[:, 0], points[:, 1], margin * span_m if span_m > 10 else bare_m)


def _square(bounds: Bounds, side_m: float) -> Bounds:
    return bounds_around([np.mean(bounds[::2])], [np.mean(bounds[1::2])], side_m / 2)


def shot_points(shots: Sequence[Shot]) -> Floats:
    return np.array([hole[:2] for shot in shots for hole in shot.holes or [(shot.longitude, shot.latitude)]])


def site_bounds(site: Site) -> Bounds | None:
    """The box around all that has a position, with a margin. None if nothing has."""
    return _box(points, 0.08, 500) if len(points := positions(site)) else None


@lru_cache(maxsize=8)
def working_area(site: Site) -> Bounds | None:
    """The box around the pit and the past shots."""
    pits = site.outlines[site.outlines["kind"] == "pit"]
    past = [table.filter(like="blast_") for table in (site.readings, site.blasts)]
    points = np.vstack([table_positions(table) for table in (pits, *past)])
    return _box(points, 0.05, 100) if len(points) else None


def opening_view(model: Model, site: Site, shots: Sequence[Shot]) -> Bounds:
    """The site, the shots and the limit line, unless that line would shrink the receptors to a speck."""
    points = np.vstack([positions(site), shot_points(shots)])
    view = _box(points, 0.05, 300)
    lines = limit_lines(model, site, shots, surroundings(view), get_limit(site.settings.limit))
    whole = _box(np.vstack([points, *lines]), 0.05, 300)
    return view if len(site.receptors) and across_m(whole) > 2.5 * across_m(view) else whole


def surroundings(view: Bounds) -> Bounds:
    """A square that fills a wide or a tall window which is fitted to the view."""
    east_m, north_m = offsets(*view)
    return _square(view, 1.08 * max(1.15 * float(east_m), _WIDEST_WINDOW * float(north_m)))


def limit_lines(model: Model, site: Site, shots: Sequence[Shot], bounds: Bounds, limit: Limit) -> list[Floats]:
    """From a wider grid if the line leaves the box, and from a closer one if it is only a few cells across."""
    side_m, risk = float(offsets(*bounds)[1]), 1 - limit.confidence(site.settings.confidence)
    for wider in (1, 3, 9, 27):
        grid = Grid(bounds if wider == 1 else _square(bounds, side_m * wider), CELLS, CELLS)
        field = compute_field(model, site, shots, grid)
        if (chance := field.chance(limit)) is None:
            return []
        if max(chance[[0, -1]].max(), chance[:, [0, -1]].max()) <= risk:
            break
    lines, side_m, sources = field.limit_line(limit, chance), side_m * wider, shot_points(shots)
    for _ in range(3):
        if across_m(_box(np.vstack([sources, *lines]), 0, 0)) > side_m / 6:
            break
        side_m /= 3
        close = Grid(_square(_box(sources, 0, 0), side_m), CELLS, CELLS)
        lines = compute_field(model, site, shots, close).limit_line(limit)
    return lines
