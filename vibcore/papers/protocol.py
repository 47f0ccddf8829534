"""How an experiment is scored: as its paper does it, and honestly."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from vibcore.arrays import Flags, Floats, Progress
from vibcore.errors import InputError
from vibcore.models.published import Data
from vibcore.solvers.completion import folds
from vibcore.sources import Source

FEWEST_ROWS, MOST_ROWS = 20, 500
REPEATS, MOST_REPEATS = 10, 100
EMPIRICAL = "Empirical equation"
PAPER, BLIND, HONEST = "Paper's protocol", "Same rows, picked blind", "Honest"
PROTOCOLS = {
    PAPER: "random readings are hidden, and the setting that predicts them best is picked afterwards",
    BLIND: "the same readings, with the setting picked before seeing them",
    HONEST: "whole blasts or drops are left out, and everything is picked without them",
}

Record = dict[str, Any]
Trial = Callable[[Data, Flags, bool, int], Iterable[Record]]
"""From the data, its test rows, whether hindsight is allowed, and a seed, to a record per setting tried."""


def run_trials(
    data: Data, trial: Trial, test_rows: Callable[[int], int], repeats: int, seed: int, progress: Progress | None
) -> pd.DataFrame:
    """Each repeat runs the trial twice: on random test rows with hindsight, and on whole blasts without."""
    if len(data) < FEWEST_ROWS:
        raise InputError(f"The experiments need {FEWEST_ROWS} measured readings or more, and there are {len(data)}.")
    if not 1 <= repeats <= MOST_REPEATS or seed < 0:
        raise InputError(f"Give 1 to {MOST_REPEATS} repeats, and a seed of 0 or more.")
    records = []
    for done, (repeat, hindsight) in enumerate((repeat, flag) for repeat in range(repeats) for flag in (True, False)):
        own_seed = seed * MOST_REPEATS + repeat
        sample = data.sample(MOST_ROWS, own_seed)
        rows, test = split(sample, test_rows(len(sample)), not hindsight, own_seed)
        for record in trial(rows, test, hindsight, own_seed):
            records.append({"repeat": repeat, "hindsight": hindsight, "offered": True, **record})
            if progress:
                progress(done / (2 * repeats))
    return pd.DataFrame(records)


def split(data: Data, count: int, by_blast: bool, seed: int) -> tuple[Data, Flags]:
    """The rows shuffled, with `count` test rows first. By blast, no other row of a test row's blast remains."""
    random = np.random.default_rng(seed)
    data = data[random.permutation(len(data))]
    blast = folds(data.blasts if by_blast else np.arange(len(data)), len(data))
    turn = random.permutation(blast.max() + 1)[blast]
    taken = np.cumsum(np.bincount(turn))
    held = turn <= min(int(np.searchsorted(taken, count)), len(taken) - 2)
    if held.mean() > 0.75:  # One blast holds most of the rows: test on the others.
        held = ~held
    test = np.flatnonzero(held)[:count]
    kept = np.append(test, np.flatnonzero(~held))
    return data[kept], np.arange(len(kept)) < len(test)


def scores(measured: Floats, predicted: Floats) -> Record:
    """RMSE, R², and the least and greatest of measured − predicted.

    >>> scores(np.array([1.0, 3.0]), np.array([1.5, 2.5]))
    {'rmse': 0.5, 'r2': 0.75, 'least': -0.5, 'greatest': 0.5}
    """
    errors = measured - predicted
    square, variance = float(np.mean(errors**2)), float(measured.var())
    r2 = 1 - square / variance if variance > 1e-12 * measured.max() ** 2 else np.nan
    return {"rmse": square**0.5, "r2": r2, "least": float(errors.min()), "greatest": float(errors.max())}


def empirical(data: Data, training: Flags, source: Source) -> Floats:
    """Every row's value by K · scaled distance^−b, fitted by non-linear least squares as in the collapse paper."""
    from scipy.optimize import least_squares

    scaled = np.log(source.scaled_distance(pd.DataFrame(data.x, columns=list(data.columns))))
    design = np.column_stack([np.ones(len(data)), scaled - scaled[training].mean()])
    start = np.linalg.lstsq(design[training], np.log(data.y[training]), rcond=1e-6)[0]
    return np.exp(design @ least_squares(lambda law: np.exp(design[training] @ law) - data.y[training], start).x)


def trial_table(trials: pd.DataFrame) -> pd.DataFrame:
    """The trials with one plain value in each cell, in metric units, for a file."""
    table = trials.drop(columns=["measured", "predicted", "test", "history", "influence", "offered"], errors="ignore")
    if "influence" not in trials:
        return table
    shares = trials["influence"].dropna()
    return table.join(pd.DataFrame(list(shares), shares.index).add_prefix("influence_of_"))


def rank_errors(trials: pd.DataFrame) -> pd.DataFrame:
    """Each case's mean RMSE at the rank picked with hindsight, at the best fixed rank and at the automatic one."""
    errors = {
        case: {
            "hindsight": own.groupby("repeat")["rmse"].min().mean(),
            "fixed": own.groupby("option")["rmse"].mean().min(),
            "automatic": own.loc[own["blind"], "rmse"].mean(),
        }
        for case, own in trials.groupby("case", sort=False)
    }
    return pd.DataFrame(errors).T


def picks(trials: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """For each protocol, the record that it picks of each case in each repeat.

    A record's `option` is the setting tried, `blind` says whether it was picked without the test rows, and `offered`
    whether hindsight may pick it.
    """
    random_rows = trials[trials["hindsight"]]
    offered = random_rows[random_rows["offered"]]
    yield PAPER, offered.loc[offered.groupby(["case", "repeat"], sort=False)["rmse"].idxmin()]
    yield BLIND, random_rows[random_rows["blind"]]
    yield HONEST, trials[~trials["hindsight"] & trials["blind"]]
