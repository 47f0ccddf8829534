"""The experiments of "Urban Quarry Ground Vibration Forecasting: A Matrix Factorization Approach", section 6."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from vibcore.arrays import Flags, Floats, Progress
from vibcore.models.model import Model
from vibcore.models.published import POSITIONS, Data, guarded
from vibcore.papers.protocol import EMPIRICAL, REPEATS, Record, empirical, run_trials, scores
from vibcore.solvers.completion import Scale, folds, race, ranked_tops
from vibcore.solvers.influence import best_network, fit_networks
from vibcore.sources import Source

HIDDEN_VALUES = 10
VOLUMES = (100, 80, 60, 40, 20)


def run(
    readings: pd.DataFrame, repeats: int = REPEATS, seed: int = 0, progress: Progress | None = None
) -> pd.DataFrame:
    """A row per setting tried, in the experiments "network", "normalisation" and "volume"."""
    model = Model("law", readings)
    trial = partial(_trial, source=model.source)
    return run_trials(matrix_of(model), trial, lambda _: HIDDEN_VALUES, repeats, seed, progress)


def matrix_of(model: Model) -> Data:
    """PPV beside those of the paper's eight parameters that the readings hold, with positions in degrees."""
    data = Data.of(model, "ppv_mm_s", positions=True)
    measured = model.readings[model.readings["censored"] == ""]
    columns = zip(data.columns, data.x.T, strict=True)
    return replace(data, x=np.column_stack([measured[name] if name in POSITIONS else own for name, own in columns]))


def _trial(data: Data, test: Flags, hindsight: bool, seed: int, source: Source) -> Iterator[Record]:
    validation = np.zeros(len(data), bool)
    validation[~test] = folds(np.arange((~test).sum()) if hindsight else data.blasts[~test], 9) == 0
    networks = fit_networks(data.matrix, ~test & ~validation, validation, seed)
    tested = [scores(data.y[test], network.predicted[test]) for network in networks]
    for network, score in zip(networks, tested, strict=True):
        influence = dict(zip(data.columns, network.influence / (network.influence.sum() or 1), strict=True))
        setting = {"option": network.hidden, "blind": network is best_network(networks), "influence": influence}
        yield {"experiment": "network", "case": "Network", **setting, **score}

    chosen = networks[np.argmin([score["rmse"] for score in tested])] if hindsight else best_network(networks)
    tops = ranked_tops(chosen.influence)
    for case, own_tops in {"Nor-ANN": tops, "Nor-1-11": np.full(len(tops), 11.0), "Nor-None": None}.items():
        for record in _every_rank(data, test, own_tops, seed):
            yield {"experiment": "normalisation", "case": case, **record}
    law = scores(data.y[test], empirical(data, ~test, source)[test])
    yield {"experiment": "normalisation", "case": EMPIRICAL, "option": np.nan, "blind": True, **law}

    for rows in (np.arange(volume) for volume in VOLUMES if volume <= len(data)):
        for record in _every_rank(data[rows], test[rows], tops, seed):
            yield {"experiment": "volume", "case": f"{len(rows)} rows", **record}


def _every_rank(data: Data, test: Flags, tops: Floats | None, seed: int) -> Iterator[Record]:
    matrix = data.matrix
    matrix[test, 0] = np.nan
    scale = None if tops is None else Scale.of(matrix, tops)
    # Unnormalised, degrees south or west lose their sign: the matrix may hold nothing negative.
    normalised = scale.normalised(matrix) if scale else np.abs(matrix)
    automatic, factors = race(normalised, seed, every_rank=True)
    for rank, (u, v) in factors.items():
        column = u @ v[:, 0]
        predicted = guarded(scale.restored(column) if scale else column, matrix[:, 0])
        yield {"option": rank, "blind": rank == automatic, **scores(data.y[test], predicted[test])}
