"""The models, all behind `fit`."""

import pandas as pd

from vibcore.arrays import Progress
from vibcore.errors import InputError
from vibcore.models.forecast import Estimate, Forecast
from vibcore.models.model import Model

__all__ = ["MODELS", "PUBLISHED", "Estimate", "Forecast", "Model", "fit"]

MODELS = {
    "auto": "Best blend",
    "law": "Site law",
    "law-cube-root": "Site law, cube root",
    "terrain": "Terrain",
    "wnmf": "WNMF",
    "gwo-elm": "GWO-ELM",
}
"""The models that may decide a verdict, with their titles."""
PUBLISHED = {"wnmf-paper": "WNMF as published", "gwo-elm-paper": "GWO-ELM as published", "elm": "ELM as published"}
"""For comparison only."""


def fit(
    readings: pd.DataFrame,
    model: str = "auto",
    seed: int = 0,
    constants: tuple[float, float] | None = None,
    progress: Progress | None = None,
) -> Model:
    """Fit a model to a table of readings, which may be empty.

    `constants` are the user's own K (mm/s) and b, which stand in for the published law until readings outweigh them.

    >>> points = pd.DataFrame({"charge_kg": [100], "distance_m": [500]})
    >>> fit(pd.DataFrame()).predict(points).to_frame()["ppv_mm_s"].round(2).tolist()
    [2.18]
    """
    if model in PUBLISHED:
        from vibcore.models.published import fit_published

        return fit_published(model, readings, seed, progress)
    if model not in MODELS:
        raise InputError(f"There is no model '{model}'. Choose from {', '.join(MODELS | PUBLISHED)}.")
    fitted = Model(model, readings, seed, constants)
    fitted.fitted(progress=progress)
    return fitted
