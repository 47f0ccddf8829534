"""A planned blast or collapse, and its forecast at receptors or any other places."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from vibcore.arrays import Flags, Floats, Integers, numbers, texts
from vibcore.errors import InputError
from vibcore.geometry import moved, offsets
from vibcore.models import Estimate, Forecast, Model
from vibcore.models.places import nearest
from vibcore.site import Site
from vibcore.sources import BLAST, COLLAPSE, Source, source_of, window_charges

TOGETHER_S = 1.0
"""Impacts with no longer than this between them shake the ground as one."""


@dataclass(frozen=True)
class Shot:
    """One blast, or one falling piece."""

    longitude: float
    latitude: float
    charge_kg: float | None = None
    mass_kg: float | None = None
    drop_height_m: float | None = None
    elevation_m: float | None = None
    time_s: float = 0.0
    surface: str = ""
    holes: tuple[tuple[float, float, float, float], ...] = ()
    """Longitude, latitude, charge in kg and firing time in ms. Distances are then from the nearest hole."""

    def __post_init__(self) -> None:
        if not (abs(self.longitude) <= 360 and abs(self.latitude) < 90):
            raise InputError(f"{self.longitude:g}, {self.latitude:g} is not a longitude and a latitude in degrees.")
        for column in self.source.columns:
            if not 0 < (getattr(self, column) or 0) < np.inf:
                raise InputError(f"The planned {self.source.name} needs a {column} above 0.")
        object.__setattr__(self, "holes", tuple(map(tuple, self.holes)))  # JSON gives lists, which do not hash.

    @classmethod
    def from_holes(cls, holes: pd.DataFrame) -> Shot:
        """From columns longitude, latitude, charge_kg and time_ms."""
        rows = holes[["longitude", "latitude", "charge_kg", "time_ms"]].to_numpy(dtype=float)
        if not len(rows) or not np.isfinite(rows).all() or rows[:, 2].min() <= 0:
            raise InputError("Every hole needs a position, a charge above 0 and a firing time.")
        longitude, latitude = rows[:, :2].mean(axis=0).tolist()
        return cls(longitude, latitude, float(window_charges(rows[:, 3], rows[:, 2]).max()), holes=rows.tolist())

    @property
    def source(self) -> Source:
        return BLAST if self.mass_kg is None else COLLAPSE

    def size(self, column: str | None = None) -> float:
        """The charge or the mass, or another size column."""
        return float(getattr(self, column or self.source.columns[0]))


def as_plain(shots: Sequence[Shot]) -> list[dict[str, Any]]:
    """As JSON values, which `Shot(**values)` reads back."""
    return [{name: value for name, value in asdict(shot).items() if value not in (None, "", ())} for shot in shots]


def opening_shots(site: Site) -> tuple[Shot, ...]:
    """The site's own scenario; else its last blast again; else a typical one in the pit. Empty with no position."""
    if saved := site.settings.scenario.get("shots"):
        return tuple(Shot(**values) for values in saved)
    source, used = source_of(site.readings), site.readings[texts(site.readings, "excluded") == ""]
    for past in (used, site.blasts):
        sizes, places = source.sizes(past), np.column_stack([numbers(past, f"blast_{axis}") for axis in _AXES])
        if (whole := np.flatnonzero((sizes > 0).all(axis=1) & np.isfinite(places).all(axis=1))).size:
            last = whole[np.lexsort((*places[whole].T, *sizes[whole].T, texts(past, "time")[whole]))[-1]]
            values: dict[str, Any] = dict(
                zip((*_AXES, *source.columns), [*places[last].tolist(), *sizes[last].tolist()], strict=True)
            )
            return (Shot(**values),)
    if len(site.outlines):
        spot = site.outlines.sort_values("kind", ascending=False)["geometry"].iloc[0].representative_point()
        return (typical_shot(site, spot.x, spot.y),)
    return ()


def typical_shot(site: Site, longitude: float, latitude: float) -> Shot:
    """Of the readings' median size."""
    source = source_of(site.readings)
    sizes = source.sizes(site.readings)
    sizes = sizes[(sizes > 0).all(axis=1)]
    typical = np.median(sizes, axis=0).tolist() if len(sizes) else source.typical
    return Shot(longitude, latitude, **dict[str, Any](zip(source.columns, typical, strict=True)))


_AXES = ("longitude", "latitude")


def path_table(site: Site, sources: pd.DataFrame, targets: pd.DataFrame) -> pd.DataFrame:
    """Row-for-row pairs of sources and targets, as points to forecast at.

    Both have longitude, latitude and perhaps elevation_m. A target with a shape is taken at its nearest point.
    """
    ends = {"blast": [numbers(sources, axis) for axis in _AXES], "station": [numbers(targets, axis) for axis in _AXES]}
    if "geometry" in targets and (shaped := targets["geometry"].notna().to_numpy()).any():
        ends["station"] = [values.copy() for values in ends["station"]]
        ends["station"][0][shaped], ends["station"][1][shaped] = _nearest_points(
            targets["geometry"].to_numpy()[shaped], *(values[shaped] for values in ends["blast"])
        )
    columns: dict[str, Any] = {
        name: sources[name].to_numpy() for name in sources if name not in (*_AXES, "elevation_m")
    }
    for (end, position), table in zip(ends.items(), (sources, targets), strict=True):
        height = numbers(table, "elevation_m")
        if site.elevation is not None:
            height = np.where(np.isnan(height), site.elevation.at(*position), height)
        columns |= {f"{end}_longitude": position[0], f"{end}_latitude": position[1], f"{end}_elevation_m": height}
    if "name" in targets:  # A receptor stands at the station that it names, or else at one of its own name.
        columns["station"] = np.where((stated := texts(targets, "station")) == "", texts(targets, "name"), stated)
    return pd.DataFrame(columns)


def _nearest_points(shapes: np.ndarray, longitude: Floats, latitude: Floats) -> tuple[Floats, Floats]:
    import shapely

    centre = longitude[0], latitude[0]
    flat = shapely.transform(shapes, lambda points: np.column_stack(offsets(*centre, *points.T)))
    lines = shapely.shortest_line(flat, shapely.points(*offsets(*centre, longitude, latitude)))
    return moved(*centre, *shapely.get_coordinates(lines)[::2].T)


def _shot_table(site: Site, shot: Shot, targets: pd.DataFrame) -> pd.DataFrame:
    values = {name: getattr(shot, name) for name in (*_AXES, *shot.source.columns, "elevation_m", "surface")}
    sources = pd.DataFrame(
        {name: value for name, value in values.items() if value not in (None, "")}, range(len(targets))
    )
    table = path_table(site, sources, targets)
    if shot.holes:
        holes, centre = np.array(shot.holes)[:, :2], (shot.longitude, shot.latitude)
        for _ in range(1 + ("geometry" in targets)):  # A shape's nearest point moves with the hole.
            places = np.column_stack(offsets(*centre, table["station_longitude"], table["station_latitude"]))
            sources[list(_AXES)] = holes[nearest(places, np.column_stack(offsets(*centre, *holes.T)))[1]]
            table = path_table(site, sources, targets)
    return table


def forecast_at(
    model: Model, site: Site, shots: Sequence[Shot], targets: pd.DataFrame, *, at_stations: bool = True
) -> Forecast:
    """A row per target, which has the receptors' columns."""
    if not shots:
        raise InputError(f"Place the planned {model.source.name} first: the site holds no position for it.")
    if any(shot.source is not model.source for shot in shots):
        raise InputError(
            f"These readings are of a {model.source.name}, so they cannot forecast a {shots[0].source.name}."
        )
    table = pd.concat([_shot_table(site, shot, targets) for shot in shots], ignore_index=True)
    pieces = model.predict(table, at_stations=at_stations)
    if len(shots) == 1:
        return pieces
    times = np.array([shot.time_s for shot in shots])
    breaks = np.sort(times)[1:][np.diff(np.sort(times)) > TOGETHER_S]
    return Combined.of(pieces, np.searchsorted(breaks, times, side="right"))


def forecast_receptors(model: Model, site: Site, shots: Sequence[Shot]) -> Forecast:
    return forecast_at(model, site, shots, site.receptors)


@dataclass(frozen=True, eq=False, kw_only=True)
class Combined(Forecast):
    """Several impacts. Those close in time add as V = (Σ Vᵢ^p)^(1/p), and the strongest such group counts.

    p is 1 over the exponent of mass, and at most 2. So pieces that land together never shake the ground less than one
    piece of their total mass, and are as uncertain as one of their mass and energy, however finely they are cut.
    """

    pieces: Forecast
    """Every point for the first piece, then for the second, and so on."""
    wholes: Forecast
    """The same, with each piece given its whole group's mass and energy, which is how a collapse is recorded."""
    groups: Integers
    power: Floats
    loudest: Integers

    @classmethod
    def of(cls, pieces: Forecast, groups: Integers) -> Combined:
        together, shape = groups[:, None] == groups, (len(groups), -1)
        sizes, mean = np.exp(pieces.paths.log_size), pieces.ppv.mean.reshape(shape)
        mass, energy = sizes[:, 0].reshape(shape), sizes.prod(axis=1).reshape(shape)
        factor = together @ mass / mass
        wholes = pieces.scaled(factor.ravel())
        growth = (wholes.ppv.mean.reshape(shape) - mean) / np.maximum(np.log(factor), 1e-9)
        wholes = wholes.scaled((together @ energy / energy / factor).ravel(), pieces.survey.source.columns[-1])
        power = 1 / np.array([growth[members].max(axis=0, initial=0.5) for members in together])
        level = np.log(together @ np.exp(power * mean)) / power
        piece = np.where(groups[:, None] == groups[level.argmax(axis=0)], mean, -np.inf).argmax(axis=0)
        loudest = piece * len(piece) + np.arange(len(piece))
        parts: dict[str, Any] = {"pieces": pieces, "wholes": wholes, "groups": groups, "loudest": loudest}
        return cls(pieces.survey, wholes.paths[loudest], pieces.curve, pieces.screening, power=power, **parts)

    def _work_out(self, quantity: str) -> Estimate | None:
        if (whole := self.wholes.estimate(quantity)) is None or quantity.endswith("_hz"):
            return whole and whole[self.loudest]
        each, shape = self.pieces.estimate(quantity) or whole, self.power.shape
        together, parts = self.groups[:, None] == self.groups, np.exp(self.power * each.mean.reshape(shape))
        total = together @ parts
        mean, spread = np.log(total) / self.power, together @ (parts * whole.spread.reshape(shape)) / total
        # A weaker group may be the less certain, so the median and the 95 % bound each come from their highest.
        spread = (spread + (mean - mean.max(axis=0)) / stdtrit(whole.freedom, 0.95)).max(axis=0)
        return replace(whole, mean=mean.max(axis=0), spread=spread)

    def scaled(self, factor: Any, column: str | None = None) -> Combined:
        return self.of(self.pieces.scaled(np.resize(factor, len(self.pieces)), column), self.groups)

    @property
    def leap(self) -> Floats:
        return self.wholes.leap.reshape(self.power.shape).max(axis=0)

    @cached_property
    def extrapolated(self) -> Flags:
        return self.wholes.extrapolated[self.loudest] | (self.leap > 1.1)
