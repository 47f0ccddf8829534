"""A demolition site: a new one, and the collapse that is planned on it."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import shapely

from vibcore.arrays import numbers, texts
from vibcore.demolition.toppling import MOST_PIECES, Fall, Tower, fall_of, pieces_of
from vibcore.errors import InputError
from vibcore.geometry import moved, offsets
from vibcore.scenario import Shot, as_plain, opening_shots
from vibcore.site import Settings, Site
from vibcore.sources import COLLAPSE

DEFAULT_LIMIT = "gb6722:civil"
PIECE_COLUMNS = (*COLLAPSE.columns, "latitude", "longitude", "time_s")


def new_site(name: str = "New demolition", units: str = "metric") -> Site:
    """With no readings yet, its columns are what mark it as a site of collapses."""
    readings = pd.DataFrame(columns=[*COLLAPSE.columns, "distance_m", "ppv_mm_s"], dtype=float)
    return Site(readings, settings=Settings(name=name, units=units, limit=DEFAULT_LIMIT))


def with_fall(site: Site, fall: Fall) -> Site:
    return replace(site, settings=replace(site.settings, scenario={"shots": as_plain(pieces_of(fall))}))


def planned_fall(site: Site) -> Fall:
    return fall_of(opening_shots(site))


def pieces_from(table: pd.DataFrame) -> tuple[Shot, ...]:
    """From rows of `PIECE_COLUMNS`, and perhaps a surface. Blank rows are passed over, and a blank time is 0."""
    values, pieces = np.column_stack([numbers(table, column) for column in PIECE_COLUMNS]), []
    for row in np.flatnonzero(~np.isnan(values).all(axis=1)):
        if not (np.isfinite(values[row, :-1]).all() and values[row, :2].min() > 0):
            raise InputError(f"Piece {row + 1} needs a mass and a drop height above 0, a latitude and a longitude.")
        given: dict[str, Any] = dict(zip(PIECE_COLUMNS, np.nan_to_num(values[row]).tolist(), strict=True))
        pieces.append(Shot(**given, surface=str(texts(table, "surface")[row])))
    if not 1 <= len(pieces) <= MOST_PIECES:
        raise InputError(f"Give 1 to {MOST_PIECES} pieces. Those that land together, side by side, can be one.")
    return tuple(pieces)


def in_the_way(site: Site, tower: Tower) -> list[str]:
    """The receptors on or under the ground that the tower falls on. Being struck is beyond any vibration forecast."""
    shapes = shapely.points(numbers(site.receptors, "longitude"), numbers(site.receptors, "latitude"))
    if "geometry" in site.receptors:
        shapes = np.where(site.receptors["geometry"].notna(), site.receptors["geometry"], shapes)
    return texts(site.receptors, "name")[shapely.intersects(tower.strip(), shapes)].tolist()


def changed_pieces(
    site: Site, at: tuple[float, float] | None, mass_kg: float | None, height_m: float | None, bearing: float | None
) -> tuple[Shot, ...]:
    """The site's planned collapse with what is given changed, as a command's options ask.

    With a bearing it is a tower, and with the other three alone a single piece. Otherwise a planned tower takes the
    mass and the height as a whole. Of planned pieces the heaviest takes the mass, the highest the height and the first
    the position, and the rest keep in proportion.
    """
    fall = planned_fall(site)
    given: dict[str, Any] = dict(zip(("longitude", "latitude"), at or (), strict=False))
    one_piece = at and mass_kg is not None and height_m is not None
    if bearing is not None or (isinstance(fall, Tower) and not one_piece):
        sizes = {"mass_kg": mass_kg, "height_m": height_m, "bearing": bearing}
        given |= {name: value for name, value in sizes.items() if value is not None}
        if isinstance(fall, Tower):
            return replace(fall, **given).pieces()
        if not one_piece:
            raise InputError("To topple a structure, give its base, its mass and its height: --at, --mass, --height.")
        return Tower(**given).pieces()
    if at and mass_kg is not None and height_m is not None:
        return (Shot(*at, mass_kg=mass_kg, drop_height_m=height_m),)
    if not (pieces := pieces_of(fall)):
        raise InputError("The site holds no planned collapse: give --at=LON,LAT, --mass and --height.")
    for column, size in zip(COLLAPSE.columns, (mass_kg, height_m), strict=True):
        pieces = pieces if size is None else resized(pieces, column, size)
    return placed(pieces, *at) if at else pieces


def resized(pieces: tuple[Shot, ...], column: str, size: float) -> tuple[Shot, ...]:
    """The greatest mass or height becomes this size, and the others keep their proportion to it."""
    greatest = max(piece.size(column) for piece in pieces)
    return tuple(replace(piece, **dict[str, Any]({column: size * (piece.size(column) / greatest)})) for piece in pieces)


def placed(pieces: tuple[Shot, ...], longitude: float, latitude: float) -> tuple[Shot, ...]:
    """The first piece lands here, and the others keep their places round it."""
    steps = (offsets(pieces[0].longitude, pieces[0].latitude, each.longitude, each.latitude) for each in pieces)
    return tuple(
        replace(piece, longitude=float(place[0]), latitude=float(place[1]), elevation_m=None)
        for piece, place in zip(pieces, (moved(longitude, latitude, *step) for step in steps), strict=True)
    )
