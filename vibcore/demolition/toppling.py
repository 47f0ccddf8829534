"""A chimney or tower felled along a bearing, as pieces that land along its length."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import shapely

from vibcore.arrays import Floats
from vibcore.errors import InputError
from vibcore.geometry import bearing, moved, offsets
from vibcore.scenario import Shot
from vibcore.sources import COLLAPSE

MOST_PIECES = 30
TALLEST_M = 500.0


@dataclass(frozen=True)
class Tower:
    """Each segment falls from the height of its own centre of mass, and lands that far from the base. All land at once.

    >>> pieces = Tower(0, 0, mass_kg=900e3, height_m=60, bearing=90, segments=3, taper=1).pieces()
    >>> [(round(piece.mass_kg), round(piece.drop_height_m)) for piece in pieces]
    [(300000, 10), (300000, 30), (300000, 50)]
    """

    longitude: float
    latitude: float
    mass_kg: float
    height_m: float
    bearing: float
    """Of the fall, in degrees clockwise from north."""
    segments: int = 10
    taper: float = 0.5
    """A metre's mass at the top over a metre's mass at the base."""
    surface: str = ""

    def __post_init__(self) -> None:
        needs = {
            "a mass above 0": 0 < self.mass_kg < np.inf,
            f"a height above 0 and up to {TALLEST_M:g} m": 0 < self.height_m <= TALLEST_M,
            "a bearing from 0 to 360 degrees": 0 <= self.bearing <= 360,
            f"2 to {MOST_PIECES} segments": self.segments in range(2, MOST_PIECES + 1),
            "a taper above 0": 0 < self.taper < np.inf,
        }
        if unmet := [need for need, met in needs.items() if not met]:
            raise InputError(f"A toppled structure needs {unmet[0]}.")

    def along(self, ahead_m: Floats, right_m: Floats | float = 0.0) -> tuple[Floats, Floats]:
        """Longitudes and latitudes on the line of fall, or beside it."""
        step = (ahead_m + 1j * right_m) * np.exp(1j * np.radians(self.bearing))
        return moved(self.longitude, self.latitude, step.imag, step.real)

    def strip(self) -> shapely.Polygon:
        """The ground that it falls on, with a tenth of its height to spare all round."""
        ahead, right = self.height_m * np.array([[-0.1, 1.1, 1.1, -0.1], [-0.1, -0.1, 0.1, 0.1]])
        return shapely.Polygon(np.column_stack(self.along(ahead, right)))

    def _mass_under(self, share: Floats | float) -> Floats | float:
        return self.mass_kg * share * (2 + (self.taper - 1) * share) / (1 + self.taper)

    def pieces(self) -> tuple[Shot, ...]:
        """From the base up. Together they have the structure's mass and its potential energy."""
        cuts = np.linspace(0, 1, self.segments + 1)
        masses = np.diff(self._mass_under(cuts))
        moments = np.diff(self.mass_kg * cuts**2 * (1 + 2 / 3 * (self.taper - 1) * cuts) / (1 + self.taper))
        heights = self.height_m * moments / masses
        return tuple(
            Shot(longitude, latitude, mass_kg=mass, drop_height_m=height, surface=self.surface)
            for longitude, latitude, mass, height in np.column_stack([*self.along(heights), masses, heights]).tolist()
        )

    def lowered_to(self, height_m: float) -> Tower:
        """What is left to fell once the top has been taken down to this height."""
        share = height_m / self.height_m
        mass_kg = float(self._mass_under(share))
        return replace(self, mass_kg=mass_kg, height_m=height_m, taper=1 + (self.taper - 1) * share)


Fall = Tower | tuple[Shot, ...]
"""A planned collapse."""


def pieces_of(fall: Tower | Sequence[Shot]) -> tuple[Shot, ...]:
    return fall.pieces() if isinstance(fall, Tower) else tuple(fall)


def overall_size(shots: Sequence[Shot], column: str) -> float:
    """A tower's whole mass or height; of any other shots, the greatest one's size."""
    if isinstance(tower := fall_of(shots), Tower):
        return tower.mass_kg if column == "mass_kg" else tower.height_m
    return max(shot.size(column) for shot in shots)


def fall_of(pieces: Sequence[Shot]) -> Fall:
    """The tower that these are the segments of, or else the pieces. So sites, plans and commands keep only pieces.

    >>> tower = Tower(8.5, 47.4, 3e6, 120, bearing=215)
    >>> fall_of(tower.pieces()) == tower, len(fall_of(tower.pieces()[::2]))
    (True, 5)
    """
    if len(pieces) < 2 or any(piece.source is not COLLAPSE for piece in pieces):
        return tuple(pieces)
    first, last, half = pieces[0], pieces[-1], 0.5 / len(pieces)
    towards = float(bearing(*offsets(first.longitude, first.latitude, last.longitude, last.latitude)))
    with suppress(InputError, ZeroDivisionError):
        taper = 1 + (last.size() - first.size()) / (first.size() * (1 - half) - last.size() * half)
        mass_kg = float(f"{sum(piece.size() for piece in pieces):.9g}")
        unit = Tower(first.longitude, first.latitude, mass_kg, 1, round(towards, 2) % 360, len(pieces), round(taper, 9))
        height_m = float(f"{last.size('drop_height_m') / unit.pieces()[-1].size('drop_height_m'):.9g}")
        longitude, latitude = np.round(unit.along(np.array(-first.size("drop_height_m"))), 7).tolist()
        tower = replace(unit, longitude=longitude, latitude=latitude, height_m=height_m, surface=first.surface)
        if all(map(_alike, tower.pieces(), pieces, strict=True)):
            return tower
    return tuple(pieces)


def as_one_piece(tower: Tower) -> Shot:
    """The whole mass, falling from its centre."""
    height_m = tower.height_m * (1 + 2 * tower.taper) / (3 + 3 * tower.taper)
    longitude, latitude = np.array(tower.along(np.array(height_m))).tolist()
    return Shot(longitude, latitude, mass_kg=tower.mass_kg, drop_height_m=height_m, surface=tower.surface)


def tower_like(pieces: Sequence[Shot]) -> Tower:
    """A tower to start from: of their mass, twice as tall as they fall, and standing where the first one lands."""
    mass_kg, height_m = sum(each.size() for each in pieces), max(each.size("drop_height_m") for each in pieces)
    return Tower(pieces[0].longitude, pieces[0].latitude, mass_kg, min(2 * height_m, TALLEST_M), bearing=0)


def _alike(one: Shot, other: Shot) -> bool:
    return bool(
        np.hypot(*offsets(one.longitude, one.latitude, other.longitude, other.latitude)) < 0.1
        and all(abs(one.size(column) / other.size(column) - 1) < 1e-6 for column in COLLAPSE.columns)
        and (one.time_s, one.surface, one.elevation_m) == (other.time_s, other.surface, other.elevation_m)
    )
