"""The models against the collapse paper's Eq. 1, on simulated fall tests."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

import vibcore
from data.simulate_falls import FallTests
from vibcore.arrays import numbers
from vibcore.demolition.equations import EQUATIONS, fit_equation

MODELS = ("auto", "terrain", "gwo-elm", "wnmf", "law")
SEEDS = range(100)
TRAINING, LATER = 74, 200
CASES = {
    "Impulse, M·√H": FallTests(truth="impulse"),
    "Eq. 1": FallTests(truth="energy"),
    "Impulse, scatter 0.26": FallTests(truth="impulse", scatter=0.26),
    "Hertz force, M^⅔·H^⅗": FallTests(truth="force"),
    "Impulse, a third on sand": FallTests(truth="impulse", cushioned=1 / 3),
}
LEAPS = (1, 3, 10)


def accuracy(case: FallTests, seeds: Sequence[int], models: Sequence[str] = MODELS) -> pd.DataFrame:
    """Pooled over seeds: each model's `ln_rmse` on later drops, that over Eq. 1's, and how often its bound `held`."""
    rows: list[tuple[object, ...]] = []
    for seed in seeds:
        tests = replace(case, seed=seed)
        seen, later = tests.readings(TRAINING), tests.readings(LATER, series=1)
        value, equation = (
            np.log(numbers(later, "ppv_mm_s")),
            fit_equation(EQUATIONS["Eq. 1"], seen, numbers(seen, "ppv_mm_s")),
        )
        rows.append(("Eq. 1", np.mean((value - np.log(equation.predict(later))) ** 2), np.nan))
        rows.append(("truth", np.mean((value - tests.log_median(later)) ** 2), np.nan))
        for name in models:
            forecast = vibcore.fit(seen, name).predict(later).ppv
            rows.append((name, np.mean((value - forecast.mean) ** 2), np.mean(value <= np.log(forecast.bound()))))
    scores = pd.DataFrame(rows, columns=["model", "square", "held"]).groupby("model").mean()
    error = scores.pop("square") ** 0.5
    return scores.assign(ln_rmse=error, of_equation=error / error["Eq. 1"])


def held_beyond(case: FallTests, seeds: Sequence[int], leaps: Sequence[float] = LEAPS) -> list[float]:
    """How often `auto`'s bound holds for a block so many times the heaviest tested, if the truth stays the same."""
    held = np.zeros(len(leaps))
    for seed in seeds:
        tests = replace(case, seed=seed)
        seen, later = tests.readings(TRAINING), tests.readings(LATER, series=1)
        model, luck = vibcore.fit(seen), np.log(numbers(later, "ppv_mm_s")) - tests.log_median(later)
        for place, leap in enumerate(leaps):
            heavier = later.assign(mass_kg=leap * seen["mass_kg"].max())
            held[place] += np.mean(tests.log_median(heavier) + luck <= np.log(model.predict(heavier).ppv.bound()))
    return (held / len(seeds)).tolist()


def main() -> None:
    print(f"| Truth | Eq. 1, ln RMSE | {' | '.join(MODELS)} | noise floor |\n|{'---|' * (len(MODELS) + 3)}")
    for title, case in CASES.items():
        scores = accuracy(case, SEEDS)
        error, ratio, held = (scores[name] for name in ("ln_rmse", "of_equation", "held"))
        cells = " | ".join(f"{ratio[name]:.3f} ({100 * held[name]:.1f})" for name in MODELS)
        print(f"| {title} | {error['Eq. 1']:.3f} | {cells} | {ratio['truth']:.3f} |", flush=True)
    print(f"\n| Truth | {' | '.join(f'{leap} × the heaviest' for leap in LEAPS)} |\n|{'---|' * (len(LEAPS) + 1)}")
    for title, case in list(CASES.items())[:2]:
        print(f"| {title} | {' | '.join(f'{100 * share:.1f}' for share in held_beyond(case, SEEDS))} |")
