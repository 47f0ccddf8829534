"""The solvers beside their peers, in one run and on one core. Figures are medians over seeds; times are CPU times."""

from collections.abc import Callable, Iterator
from functools import partial
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.solver_peers import build_intelelm, minimize_with_mealpy
from data.simulate import Quarry
from vibcore.arrays import Floats
from vibcore.models import Model
from vibcore.papers.wnmf_paper import HIDDEN_VALUES, matrix_of
from vibcore.solvers import fit_gwo_elm
from vibcore.solvers.completion import Scale
from vibcore.solvers.gwo import minimise
from vibcore.solvers.wnmf import factorise_each, loss, multiplicative

PACK = {"wolves": 30, "iterations": 100}
RANKS = range(1, 9)
FUNCTIONS: dict[str, tuple[Callable[[np.ndarray], np.ndarray], float]] = {
    "Sphere": (lambda x: (x**2).sum(axis=-1), 100.0),
    "Rastrigin": (lambda x: (x**2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=-1), 5.12),
    "Ackley": (
        lambda x: (
            20 + np.e - 20 * np.exp(-0.2 * np.sqrt((x**2).mean(axis=-1))) - np.exp(np.cos(2 * np.pi * x).mean(axis=-1))
        ),
        32.0,
    ),
}
"""Each test function, whose least value is 0 at the origin, and the half-width of its usual box."""


def evaluate_shifted(function: str, center: np.ndarray, x: np.ndarray) -> np.ndarray:
    return FUNCTIONS[function][0](x - center)


def timed(work: Callable[..., Any], *arguments: Any, **keywords: Any) -> tuple[float, Any]:
    start = process_time()
    result = work(*arguments, **keywords)
    return process_time() - start, result


def falls(scatter: float, seed: int) -> tuple[Floats, Floats]:
    """92 simulated drops over the collapse paper's ranges of mass, height and distance."""
    random = np.random.default_rng(seed)
    x = random.uniform([2, 1.5, 0.4], [6.5, 2.77, 5], (92, 3))
    return x, 0.5 * (np.cbrt(9.81 * x[:, 0] * x[:, 1]) / x[:, 2]) ** 0.825 * random.lognormal(0, scatter, 92)


def blasts(seed: int) -> tuple[Floats, Floats]:
    readings = Quarry(seed).readings(92)
    return readings[["charge_kg", "distance_m"]].to_numpy(), readings["ppv_mm_s"].to_numpy()


def gwo_elm_speed() -> Iterator[dict[str, Any]]:
    tables: dict[str, Callable[[int], tuple[Floats, Floats]]] = {
        f"Simulated falls, {scatter:.0%} scatter": partial(falls, scatter) for scatter in (0.25, 0.05)
    }
    for title, table in (tables | {"Simulated blasts": blasts}).items():
        for seed in range(20):
            x, y = table(seed)
            x = 2 * (x - x.min(axis=0)) / np.ptp(x, axis=0) - 1  # IntelELM does not scale its inputs.
            peer = build_intelelm(16, seed=seed, **PACK)
            peer_seconds, _ = timed(peer.fit, x, y)
            seconds, elm = timed(fit_gwo_elm, x, y, 16, seed=seed, **PACK)
            error, peer_error = (np.sqrt(np.mean((model.predict(x) - y) ** 2)) for model in (elm, peer))
            yield {"Case": title, **_compared(seconds, peer_seconds), **_errors(error, peer_error)}


def optimiser() -> Iterator[dict[str, Any]]:
    """Grey wolves drift towards the origin, where these functions have their least, so each is also run shifted."""
    for name, (_, reach) in FUNCTIONS.items():
        for shifted in (False, True):
            for seed in range(20):
                shift = shifted * np.random.default_rng([seed, 1]).uniform(-reach / 2, reach / 2, 30)
                fitness = partial(evaluate_shifted, name, shift)
                ours = minimise(fitness, 30, bounds=(-reach, reach), seed=seed, wolves=30, iterations=100).fitness
                theirs = minimize_with_mealpy(fitness, 30, reach, seed=seed, **PACK)
                yield {"Case": name + ", shifted" * shifted, **_errors(ours, theirs)}


def plain_updates(matrix: Floats, weights: Floats, u: Floats, v: Floats, goal: float, most: int) -> tuple[float, int]:
    """The textbook loop's seconds and steps until its loss is down to `goal`. Checking the loss is not timed."""
    weighted, seconds, steps = weights * np.nan_to_num(matrix), 0.0, 0
    while steps < most and loss(matrix, weights, u, v) > goal:
        start = process_time()
        for _ in range(10):
            u = u * (weighted @ v.T) / ((weights * (u @ v)) @ v.T + 1e-24)
            v = v * (u.T @ weighted) / (u.T @ (weights * (u @ v)) + 1e-24)
        seconds, steps = seconds + process_time() - start, steps + 10
        u[u < 1e-100], v[v < 1e-100] = 0, 0  # Subnormal numbers would slow the peer down.
    return seconds, steps


def wnmf_speed() -> Iterator[dict[str, Any]]:
    """From the same start, the plain loop runs until it is within 1 % of our loss, or gives up at 20,000 steps."""
    for title, tops in (("Nor-ANN", [2, 11, 11, 2, 6, 2, 2, 2, 11]), ("Nor-1-11", [11] * 9)):
        for seed in range(10):
            matrix = matrix_of(Model("law", Quarry(seed).readings(100))).matrix
            matrix[np.random.default_rng(seed).permutation(100)[:HIDDEN_VALUES], 0] = np.nan
            matrix, weights = Scale.of(matrix, np.array(tops, float)).normalised(matrix), np.isfinite(matrix) * 1.0
            seconds, ours = timed(factorise_each, matrix, weights, RANKS, iterations=10, warm_up=100, seed=seed)
            starts = multiplicative(matrix, weights, RANKS, iterations=0, seed=seed)
            goals = [1.01 * loss(matrix, weights, *factors) for factors in ours]
            runs = [
                plain_updates(matrix, weights, *start, goal, 20_000) for start, goal in zip(starts, goals, strict=True)
            ]
            theirs, steps = np.array(runs).T
            yield {"Case": title, **_compared(seconds, theirs.sum()), "Ranks given up": (steps == 20_000).sum()}


def _compared(ours: float, theirs: float) -> dict[str, float]:
    return {"Ours (ms)": 1e3 * ours, "Peer (ms)": 1e3 * theirs, "Times faster": theirs / ours}


def _errors(ours: float, theirs: float) -> dict[str, float]:
    return {"Our error": ours, "Peer's error": theirs, "Ours ÷ peer's": ours / theirs, "Seeds no worse": ours <= theirs}


def _print(title: str, rows: Iterator[dict[str, Any]]) -> None:
    table = pd.DataFrame(rows)
    summary = {name: "sum" if name == "Seeds no worse" else "median" for name in table.columns[1:]}
    medians = table.groupby("Case", sort=False).agg(summary)
    print(title, medians.to_string(float_format="{:.4g}".format), "", sep="\n", flush=True)


def main() -> None:
    with threadpool_limits(1):
        _print("WNMF, ranks 1 to 8 on 100 × 9, against plain multiplicative updates (10 simulated sites)", wnmf_speed())
        _print("GWO-ELM on 92 rows against IntelELM: training RMSE (20 seeds)", gwo_elm_speed())
        _print("The optimiser against mealpy's: least value found in 30 dimensions (20 seeds)", optimiser())
