"""A forecast over a grid: the map's layers, their contours and the limit line."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd
from contourpy import LineType, contour_generator

from vibcore.arrays import Flags, Floats
from vibcore.assessment import exposure
from vibcore.geometry import ElevationModel, Grid
from vibcore.limits import Limit, get_limit
from vibcore.models import Forecast, Model
from vibcore.scenario import Shot, forecast_at
from vibcore.site import Site

LAYERS = {
    "median": "ppv_mm_s",
    "bound": "ppv_mm_s",
    "frequency": "frequency_hz",
    "chance": "chance",
    "airblast": "airblast_db",
}
"""Each layer, and a column name that gives its unit. Airblast is drawn at its bound."""


@dataclass(frozen=True, eq=False)
class Field:
    """Layers are [row, column] arrays, with row 0 in the south."""

    grid: Grid
    forecast: Forecast
    limit: Limit
    confidence: float

    def _shaped(self, values: np.ndarray) -> np.ndarray:
        return values.reshape(self.grid.rows, self.grid.columns)

    def values(self, layer: str) -> Floats | None:
        """None where the readings hold nothing to draw it from."""
        if layer == "chance":
            return self.chance(self.limit)
        if (estimate := self.forecast.estimate(LAYERS[layer])) is None:
            return None
        return self._shaped(estimate.median if layer in ("median", "frequency") else estimate.bound(self.confidence))

    def chance(self, limit: Limit) -> Floats | None:
        exposed = exposure(self.forecast, limit)
        return None if exposed is None else self._shaped(exposed.chance())

    @property
    def extrapolated(self) -> Flags:
        return self._shaped(self.forecast.extrapolated)

    def limit_line(self, limit: Limit | None = None, chance: Floats | None = None) -> list[Floats]:
        """The line inside which the limit may be exceeded, at a place with no station of its own."""
        limit = limit or self.limit
        chance, risk = self.chance(limit) if chance is None else chance, 1 - limit.confidence(self.confidence)
        return [] if chance is None else contours(self.grid, np.log(chance + 1e-12), np.log(risk))


def contours(grid: Grid, values: Floats, level: float) -> list[Floats]:
    """Lines of one level, each as rows of longitude and latitude."""
    generator = contour_generator(grid.longitudes, grid.latitudes, values, line_type=LineType.Separate)
    return [np.asarray(line) for line in generator.lines(level)]


def compute_field(model: Model, site: Site, shots: Sequence[Shot], grid: Grid) -> Field:
    forecast = _first_size_one(model, site.elevation, _relative(shots), grid).scaled(shots[0].size())
    return Field(grid, forecast, get_limit(site.settings.limit), site.settings.confidence)


def _relative(shots: Sequence[Shot]) -> tuple[Shot, ...]:
    return tuple(replace(shot, **{shot.source.columns[0]: shot.size() / shots[0].size()}) for shot in shots)  # type: ignore[arg-type]


@lru_cache(maxsize=12)
def _first_size_one(model: Model, elevation: ElevationModel | None, shots: tuple[Shot, ...], grid: Grid) -> Forecast:
    """Kept, since a change of charge then only rescales it."""
    cells = pd.DataFrame(dict(zip(("longitude", "latitude"), grid.centres(), strict=True)))
    return forecast_at(model, Site(elevation=elevation), shots, cells, at_stations=False)
