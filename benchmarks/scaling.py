"""The field against scikit-learn's Gaussian process, and how fitting and the charge map grow with the site."""

import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from statistics import median
from time import perf_counter

import numpy as np
import pandas as pd

import vibcore
from benchmarks.accuracy import forecaster
from benchmarks.sites import simulated_site
from data.simulate import CENTRE
from vibcore.field import compute_field
from vibcore.geometry import Grid, bounds_around
from vibcore.planning import charge_map
from vibcore.scenario import Shot, path_table

ROUNDS = 3


def seconds(work: Callable[[int], object]) -> float:
    """The median over rounds, after one that is not counted. `work` is told the round, so that no cache answers."""
    taken = []
    for turn in range(ROUNDS + 1):
        start = perf_counter()
        work(turn)
        taken.append(perf_counter() - start)
    return median(taken[1:])


def field() -> str:
    site = simulated_site(1000, 20)
    model, process = vibcore.fit(site.readings), forecaster("Gaussian process", site.readings)
    grid = Grid(bounds_around(np.array(CENTRE[:1]), np.array(CENTRE[1:]), 600), 256, 256)
    shots = [Shot(CENTRE[0] + 1e-5 * turn, CENTRE[1], 27) for turn in range(ROUNDS + 1)]
    cells = pd.DataFrame(dict(zip(("longitude", "latitude"), grid.centres(), strict=True)))
    blast = pd.DataFrame({"longitude": CENTRE[0], "latitude": CENTRE[1], "charge_kg": 27}, cells.index)
    ours = seconds(lambda turn: compute_field(model, site, [shots[turn]], grid).values("bound"))
    theirs = seconds(lambda _: process(path_table(site, blast, cells)))
    return f"A 256 × 256 field with bounds: {ours:.2f} s, against {theirs:.2f} s: {theirs / ours:.1f} times faster"


def _fit(count: int) -> tuple[float, float]:
    readings = simulated_site(count, 20).readings
    taken = seconds(lambda _: vibcore.fit(readings))
    return taken, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)


def fitting() -> str:
    """Each size has a process of its own, whose peak memory is then that fit's."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        (small, _), (middle, _), (large, peak_mib) = pool.map(_fit, (100, 1000, 10_000))
    return (
        f"Fitting auto to 100, 1,000 and 10,000 readings: {small:.2f}, {middle:.2f} and {large:.2f} s; "
        f"the last is {large / middle:.1f} times the second, and peaks at {peak_mib:.0f} MiB"
    )


def allowed_charge() -> str:
    site = simulated_site(1000, 5000)
    model, fewer = vibcore.fit(site.readings), replace(site, receptors=site.receptors.head(500))
    small, large = seconds(lambda _: charge_map(model, fewer)), seconds(lambda _: charge_map(model, site))
    return (
        f"The allowed-charge map for 500 and 5,000 receptors: {small:.2f} and {large:.2f} s, {large / small:.1f} times"
    )


def main() -> None:
    for measure in (fitting, field, allowed_charge):  # A child process starts with its parent's peak memory.
        print(measure(), flush=True)
