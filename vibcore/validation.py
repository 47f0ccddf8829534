"""How well each model forecasts readings that it did not see."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from vibcore.arrays import Flags, Progress, numbers, texts
from vibcore.models import MODELS, Model, fit
from vibcore.models.folds import group_folds
from vibcore.readings.keys import seconds

SPLITS = {"blasts": "Blasts left out", "stations": "Stations left out", "dates": "In date order"}
_FOLDS = 5
_ENOUGH_LEFT_OUT = 1500
_FIRST_SHARE = 0.4


@dataclass(frozen=True, eq=False)
class Validation:
    forecasts: pd.DataFrame
    """A row per split, model and left-out reading: `measured_mm_s` beside the median `ppv_mm_s` and `ppv_p95_mm_s`."""
    scores: pd.DataFrame
    """A row per split and model; see `score`."""


def folds(model: Model, split: str, count: int = _FOLDS) -> Iterator[tuple[Flags, Flags]]:
    """The rows of `model.readings` to fit on and to forecast. Nothing where the table cannot be split that way."""
    if split != "dates":
        groups = model.blasts if split == "blasts" else model.survey.measured.station
        yield from ((~rows, rows) for rows in group_folds(groups, count, model.seed))
        return
    fired = pd.Series(seconds(model.readings)).groupby(model.blasts).transform("min").to_numpy()
    times = np.unique(fired[np.isfinite(fired)])
    if len(times) < 2:
        return
    starts = times[np.unique(np.ceil(np.linspace(_FIRST_SHARE, 1, count + 1)[:-1] * (len(times) - 1)).astype(int))]
    for start, end in zip(starts, [*starts[1:], np.inf], strict=True):
        yield fired < start, (fired >= start) & (fired < end)


def validate(
    readings: pd.DataFrame,
    models: Sequence[str] = tuple(MODELS),
    splits: Sequence[str] = tuple(SPLITS),
    seed: int = 0,
    constants: tuple[float, float] | None = None,
    progress: Progress | None = None,
) -> Validation:
    """Refit each model from nothing on every fold. The law is always scored, as the yardstick."""
    whole, names = Model("law", readings, seed, constants), list(dict.fromkeys(["law", *models]))
    table = whole.readings
    # A large table needs only its last few folds for a steady score.
    most = int(np.ceil(_FOLDS * _ENOUGH_LEFT_OUT / max(len(table), 1)))
    jobs = [(split, name, *fold) for split in splits for fold in list(folds(whole, split))[-most:] for name in names]
    parts = []
    for split, name, seen, unseen in jobs:
        parts.append(left_out(fit(table[seen], name, seed, constants), table[unseen]).assign(split=split, model=name))
        if progress:
            progress(len(parts) / len(jobs))
    forecasts = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=["split", "model"])
    return Validation(forecasts, score(forecasts, whole.site_law.b * whole.source.root))


def left_out(model: Model, unseen: pd.DataFrame) -> pd.DataFrame:
    """A model's forecast beside each reading."""
    estimate = model.predict(unseen).ppv
    return pd.DataFrame(
        {
            "station": texts(unseen, "station"),
            "censored": texts(unseen, "censored"),
            "measured_mm_s": numbers(unseen, "ppv_mm_s"),
            "ppv_mm_s": estimate.median,
            "ppv_p95_mm_s": estimate.bound(),
        }
    )


def score(forecasts: pd.DataFrame, exponent: float) -> pd.DataFrame:
    """Scores by split and model.

    `ln_rmse` is over the measured readings, `typical_miss` the same as a share, and `of_law` its ratio to the law's.
    `coverage` is the share under the 95 % bound; a non-trigger counts as under, and an overload as over.
    `extra_charge` is how much more charge than the law the model allows, on average, once both bounds are moved to
    hold for exactly 95 % of these readings.
    """
    rows = []
    for (split, name), part in forecasts.groupby(["split", "model"], sort=False):
        measured, median, bound = (
            np.log(numbers(part, each)) for each in ("measured_mm_s", "ppv_mm_s", "ppv_p95_mm_s")
        )
        censored = texts(part, "censored")
        if not (exact := censored == "").any():
            continue
        over = np.select(
            [exact, censored == "below"],
            [measured - bound, np.minimum(measured - bound, 0)],
            np.maximum(measured - bound, 1e-9),
        )
        error = float(np.sqrt(np.mean((measured - median)[exact] ** 2)))
        fair_bound = bound.mean() + np.quantile(over, 0.95)
        rows.append((split, name, len(part), error, np.expm1(error), np.mean(over <= 0), fair_bound))
    scores = pd.DataFrame(rows, columns=["split", "model", "readings", "ln_rmse", "typical_miss", "coverage", "bound"])
    law = scores[scores["model"] == "law"].set_index("split").reindex(scores["split"]).reset_index()
    extra = np.expm1(((law["bound"] - scores.pop("bound")) / exponent).astype(float))
    return scores.assign(of_law=scores["ln_rmse"] / law["ln_rmse"], extra_charge=extra)
