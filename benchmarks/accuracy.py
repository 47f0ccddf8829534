"""Every model's error and coverage on real and simulated sites."""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

import vibcore
from data.simulate import Quarry
from vibcore.arrays import Floats
from vibcore.models import Model
from vibcore.validation import folds

FIELD_DATA = Path(os.environ.get("VIBCORE_FIELD_DATA", Path(__file__).parents[2] / "shared" / "data"))
OURS = ("law", "auto", "terrain", "wnmf", "gwo-elm")
PEERS = ("extra trees", "Gaussian process")
SEEDS = range(60)
LATER = 150
"""Readings of later blasts, for each simulated site and kind of place."""

Trial = tuple[pd.DataFrame, dict[str, pd.DataFrame]]
"""Readings to fit, and the sets to forecast under their titles."""


def real(file: str, split: str, count: int, title: str, shuffles: int = 1) -> Iterator[Trial]:
    if not (FIELD_DATA / file).exists():
        print(f"Skipped {title}: set VIBCORE_FIELD_DATA to the folder that holds {file}.")
        return
    for seed in range(shuffles):
        whole = Model("law", vibcore.read_table(FIELD_DATA / file), seed)
        for seen, unseen in folds(whole, split, count):
            yield whole.readings[seen], {title: whole.readings[unseen]}


def simulated(ground: str, count: int, seeds: Sequence[int]) -> Iterator[Trial]:
    for seed in seeds:
        quarry = Quarry(seed, ground)
        readings, title = quarry.readings(count), f"Simulated, {ground}, {count} readings"
        yield (
            readings,
            {
                f"{title}: same stations": quarry.later(LATER, monitored=True, among=readings).pipe(
                    _with_truth, quarry
                ),
                f"{title}: new places": quarry.later(LATER, monitored=False).pipe(_with_truth, quarry),
            },
        )


def _with_truth(table: pd.DataFrame, quarry: Quarry) -> pd.DataFrame:
    return table.assign(truth=quarry.log_median(table))


def cases(seeds: Sequence[int] = SEEDS) -> Iterator[Iterator[Trial]]:
    yield real("brazil-iron-mine.csv", "blasts", 10, "Brazil, one blast at a time")
    yield real("brazil-iron-mine.csv", "stations", 10, "Brazil, stations in ten folds", shuffles=5)
    yield real("swiss-tunnel.csv", "blasts", 5, "Swiss tunnel, blasts in five folds", shuffles=5)
    for ground, count in (("uneven", 100), ("uneven", 20), ("uniform", 100), ("uniform", 20)):
        yield simulated(ground, count, seeds)
    for ground in ("fault", "heavy-tails", "absorbing", "drifting"):
        yield simulated(ground, 100, seeds)


def _peer(name: str, readings: pd.DataFrame) -> Callable[[pd.DataFrame], tuple[Floats, Floats]]:
    """scikit-learn on the same facts: ln charge and distance, and positions, direction and rise, or station names."""
    from sklearn.ensemble import ExtraTreesRegressor
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import DotProduct, Matern, WhiteKernel
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    survey = Model("law", readings).survey

    def facts(table: pd.DataFrame) -> Floats:
        paths = survey.paths(table)
        where = (
            [paths.place, paths.heading, paths.rise_m]
            if paths.heading.any()
            else [np.eye(len(survey.stations) + 1)[paths.station]]
        )
        return np.column_stack([paths.log_size, paths.log_distance, *where])

    known, value = facts(readings), np.log(readings["ppv_mm_s"].to_numpy())
    if name == "extra trees":
        trees = ExtraTreesRegressor(200, min_samples_leaf=2, random_state=0).fit(known, value)
        return lambda table: (trees.predict(facts(table)), np.full(len(table), np.nan))
    kernel = 0.1 * DotProduct() + 0.3 * Matern(2.0, nu=1.5) + WhiteKernel(0.2)
    process = make_pipeline(StandardScaler(), GaussianProcessRegressor(kernel, normalize_y=True))
    with warnings.catch_warnings(action="ignore"):  # A scale at its bound is no failure here.
        process.fit(known, value)

    def forecast(table: pd.DataFrame) -> tuple[Floats, Floats]:
        mean, spread = process.predict(facts(table), return_std=True)
        return mean, mean + 1.645 * spread

    return forecast


def forecaster(name: str, readings: pd.DataFrame) -> Callable[[pd.DataFrame], tuple[Floats, Floats]]:
    if name in PEERS:
        return _peer(name, readings)
    model = vibcore.fit(readings, name)

    def forecast(table: pd.DataFrame) -> tuple[Floats, Floats]:
        estimate = model.predict(table).ppv
        return estimate.mean, np.log(estimate.bound())

    return forecast


def measure(trials: Iterator[Trial], names: Sequence[str]) -> Iterator[str]:
    """A Markdown row for each set: the law's ln RMSE, then each model's over the law's, with its coverage."""
    parts = []
    for readings, sets in trials:
        for name in names:
            forecast = forecaster(name, readings)
            for title, table in sets.items():
                value, (mean, bound) = np.log(table["ppv_mm_s"].to_numpy()), forecast(table)
                held = np.where(np.isnan(bound), np.nan, value <= bound)
                floor = (value - table.get("truth", np.nan)) ** 2
                parts.append(
                    pd.DataFrame(
                        {"title": title, "name": name, "square": (value - mean) ** 2, "held": held, "floor": floor}
                    )
                )
    for title, part in pd.concat(parts).groupby("title", sort=False) if parts else ():
        means = part.groupby("name")[["square", "held", "floor"]].mean()
        law = np.sqrt(means.loc["law", "square"])
        cells = [
            (f"{law:.3f}" if name == "law" else f"{np.sqrt(square) / law:.3f}")
            + ("" if np.isnan(held) else f" ({100 * held:.1f})")
            for name, square, held, _ in means.loc[list(names)].itertuples()
        ]
        floor = np.sqrt(means.loc["law", "floor"]) / law
        yield f"| {' | '.join([str(title), *cells, '' if np.isnan(floor) else f'{floor:.2f}'])} |"


def censoring_shift(readings: pd.DataFrame, points: pd.DataFrame) -> Floats:
    """The ln change in each forecast when the lowest 40 % of readings become non-triggers."""
    trigger = readings["ppv_mm_s"].quantile(0.4)
    quiet = readings["ppv_mm_s"] < trigger
    table = readings.filter(regex="^(?!ppv_|pvs_)").assign(
        ppv_mm_s=readings["ppv_mm_s"].clip(lower=trigger), censored=np.where(quiet, "below", "")
    )
    return vibcore.fit(table).predict(points).ppv.mean - vibcore.fit(readings).predict(points).ppv.mean


def censoring(seeds: Sequence[int] = SEEDS) -> Iterator[str]:
    for ground in ("uneven", "uniform"):
        quarries = [Quarry(seed, ground) for seed in seeds]
        shifts = np.array([censoring_shift(each.readings(100), each.later(LATER, monitored=True)) for each in quarries])
        sizes = shifts.mean(), np.abs(shifts.mean(axis=1)).mean(), np.abs(shifts).mean()
        yield f"| Simulated, {ground} | {100 * sizes[0]:+.1f} % | {100 * sizes[1]:.1f} % | {100 * sizes[2]:.1f} % |"


def main() -> None:
    names = (*OURS, *PEERS)
    print(f"| Data | {' | '.join(names)} | noise floor |\n|{'---|' * (len(names) + 2)}")
    for trials in cases():
        for row in measure(trials, names):
            print(row, flush=True)
    print("\n| Lowest 40 % censored | Mean shift | Size of a site's mean shift | Size of each forecast's shift |")
    print("|---|---|---|---|", *censoring(), sep="\n")
