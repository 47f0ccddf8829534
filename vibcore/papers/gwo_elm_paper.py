"""The experiments of "Forecasting the Collapse-Induced Ground Vibration Using a GWO-ELM Model", section 5."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from vibcore.arrays import Flags, Floats, Progress, texts
from vibcore.errors import InputError
from vibcore.models.model import Model
from vibcore.models.published import HIDDEN_SIZES, Data, choose_size, guarded
from vibcore.papers.protocol import EMPIRICAL, FEWEST_ROWS, REPEATS, Record, empirical, run_trials, scores
from vibcore.solvers.elm import fit_elm, fit_gwo_elm
from vibcore.sources import Source

TEST_SHARE = 0.2
QUANTITIES = ("ppv_mm_s", "frequency_hz")
VERTICAL = ("ppv_vertical_mm_s", "frequency_vertical_hz")
"""The paper's own choice, for tables that hold the axes."""


def run(
    readings: pd.DataFrame,
    repeats: int = REPEATS,
    seed: int = 0,
    progress: Progress | None = None,
    *,
    activation: str = "sigmoid",
    vertical: bool = False,
    surface: str = "",
) -> pd.DataFrame:
    """A row per model and size tried. The experiment is the quantity's column: PPV, or frequency."""
    if vertical and VERTICAL[0] not in readings:
        raise InputError("The readings have no vertical PPV. Load the three axes, or use the largest component.")
    if surface and (readings := readings[texts(readings, "surface") == surface]).empty:
        raise InputError(f'No reading has the surface "{surface}".')
    model, report = Model("law", readings), progress or (lambda _: None)
    tables = {name: Data.of(model, name, positions=False) for name in (VERTICAL if vertical else QUANTITIES)}
    tables = {name: data for name, data in tables.items() if name.startswith("ppv") or len(data) >= FEWEST_ROWS}
    trial = partial(_trial, source=model.source, activation=activation)
    results: list[pd.DataFrame] = []

    def overall(share: float) -> object:
        return report((len(results) + share) / len(tables))

    for name, data in tables.items():
        trials = run_trials(data, trial, lambda rows: round(TEST_SHARE * rows), repeats, seed, overall)
        results.append(trials.assign(experiment=name))
    return pd.concat(results, ignore_index=True)


def _trial(data: Data, test: Flags, hindsight: bool, seed: int, source: Source, activation: str) -> Iterator[Record]:
    training = data[~test]

    def scored(predicted: Floats) -> Record:
        predicted = guarded(predicted, training.y)
        parts = {"training_": ~test, "": test, "total_": np.ones_like(test)}
        figures = {
            part + name: value
            for part, rows in parts.items()
            for name, value in scores(data.y[rows], predicted[rows]).items()
        }
        return {**figures, "measured": data.y, "predicted": predicted, "test": test}

    yield {"case": EMPIRICAL, "option": np.nan, "blind": True, **scored(empirical(data, ~test, source))}
    hunt = partial(fit_gwo_elm, seed=seed, activation=activation)
    blind, hunted = choose_size(training, hunt, lambda _: None), {}
    for hidden in HIDDEN_SIZES:
        elm = hunt(training.x, training.y, hidden)
        hunted[hidden] = {
            "option": hidden,
            "blind": hidden == blind,
            "history": elm.history,
            **scored(elm.predict(data.x)),
        }
    # As in the paper, the plain ELM is given the size that was picked for GWO-ELM.
    picked = min(hunted, key=lambda hidden: hunted[hidden]["rmse"]) if hindsight else blind
    for hidden in sorted({picked, blind}):
        elm = fit_elm(training.x, training.y, hidden, seed, activation=activation)
        setting = {"option": hidden, "blind": hidden == blind, "offered": hidden == picked}
        yield {"case": "ELM", **setting, **scored(elm.predict(data.x))}
    for record in hunted.values():
        yield {"case": "GWO-ELM", **record}
