"""The law plus learned terms for station, place, direction, elevation, drift and blast design.

Each term is a fixed number of basis functions, so the cost is linear in the readings. A term that the readings do
not support has its scale learned down to nothing.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from vibcore.arrays import Floats
from vibcore.models import places
from vibcore.models.regression import Regression, Scatter, Term
from vibcore.models.samples import Sample
from vibcore.models.survey import Paths

_DRIFT_DAYS, _SHORTEST_DRIFT_DAYS, _NEXT_BLAST_DAYS = 365.0, 45.0, 7.0


def fit_terrain(sample: Sample, like: Regression | None = None, *, designed: bool = False) -> Regression:
    return Regression(sample, Scatter(near=0.03), like.terms if like else list(_terms(sample, designed)), like)


def _terms(sample: Sample, designed: bool) -> Iterator[Term]:
    paths, survey = sample.paths, sample.survey
    if not len(sample):
        yield Term("station", lambda paths: np.empty((len(paths), 0)), 0.3)
        return
    stations = np.unique(paths.station[paths.station >= 0])
    if len(stations):
        yield Term("station", lambda paths: paths.station[:, None] == stations, 0.13, 0.55, kinship=0.4, heavy=True)
    yield Term("bend", _smooth(lambda paths: paths.log_distance[:, None], paths, 1.0, 8), 0.15)
    ground, reach = partial(Term, doubt=0.5, kinship=0.9), survey.reach_m
    if len(places.known(paths.place)):
        yield ground("near ground", _smooth(lambda paths: paths.place, paths, 0.5 * reach, 64), 0.17)
        yield ground("wide ground", _smooth(lambda paths: paths.place, paths, 1.5 * reach, 24), 0.17)
    if paths.heading.any():
        yield ground("direction", lambda paths: _harmonics(paths, (1, 2)), 0.17)
        yield ground("fine direction", lambda paths: _harmonics(paths, (3, 4, 5)), 0.035)
        # A station may be loud for blasts in one part of the pit alone.
        yield ground("path", _smooth(lambda paths: np.hstack([3 * paths.origin, paths.place]), paths, reach, 40), 0.08)
    if np.isfinite(paths.rise_m).any() and (spread := np.nanstd(paths.rise_m)) > 0.01 * reach:
        middle = np.nanmean(paths.rise_m)
        yield Term("elevation", lambda paths: _capped((paths.rise_m[:, None] - middle) / spread), 0.05, bounded=False)
        slopes = _slope(paths).min(), _slope(paths).max()
        yield Term("slope", lambda paths: np.clip(_slope(paths), *slopes), 0.5, bounded=False)
    if np.isfinite(paths.day).any() and np.nanmax(paths.day) - np.nanmin(paths.day) > _SHORTEST_DRIFT_DAYS:
        # The marginal likelihood is the product of the forecasts in date order, so those decide this term's scale.
        yield Term("drift", _smooth(_day, paths, _DRIFT_DAYS, 24, rough=True), 0.06)
    for column in range(paths.design.shape[1] if designed else 0):
        yield Term("design", _design(column), 0.04, bounded=False)


def _slope(paths: Paths) -> Floats:
    """Rise over distance: the form in which height enters the trade's elevation-corrected laws."""
    return np.clip(np.nan_to_num(paths.rise_m) / np.exp(paths.log_distance), -0.5, 0.5)[:, None]


def _day(paths: Paths) -> Floats:
    return np.nan_to_num(paths.day, nan=_NEXT_BLAST_DAYS)[:, None]


def _design(column: int) -> Callable[[Paths], Floats]:
    return lambda paths: _capped(paths.design[:, [column]])


def _capped(scores: Floats) -> Floats:
    """A straight line is not trusted far outside its data."""
    return np.clip(np.nan_to_num(scores), -3, 3)


def _harmonics(paths: Paths, orders: tuple[int, ...]) -> Floats:
    turn = paths.heading[:, 1] + 1j * paths.heading[:, 0]
    waves = np.column_stack([turn**order for order in orders])
    return np.hstack([waves.real, waves.imag]) / np.sqrt(len(orders))


def _smooth(
    where: Callable[[Paths], Floats], measured: Paths, length: float, most: int, *, rough: bool = False
) -> Callable[[Paths], Floats]:
    """A Matérn field (3/2, or 1/2 if rough) through a few of the measured points: Nyström's approximation."""
    knots = places.spread_out(where(measured) / length, most, spacing=0.02 if rough else 0.15)

    def likeness(points: Floats) -> Floats:
        gaps = np.sqrt(places.squared_gaps(points, knots))
        if rough:
            return np.exp(-gaps)
        gaps = np.minimum(gaps * np.float32(np.sqrt(3)), 30)
        return (1 + gaps) * np.exp(-gaps)

    whiten = np.linalg.inv(np.linalg.cholesky(likeness(knots) + 1e-4 * np.eye(len(knots)))).T
    return lambda paths: likeness(np.nan_to_num(where(paths) / length, nan=1e6)) @ whiten
