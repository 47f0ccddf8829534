"""Where a seismograph would cut the uncertainty that matters most."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from vibcore.assessment import assess
from vibcore.models import Model
from vibcore.models.terrain import fit_terrain
from vibcore.scenario import Shot, forecast_receptors
from vibcore.site import Site

BLASTS_RECORDED = 5
_CANDIDATES = 300
_MATTERS_WITHIN = 0.25
"""A receptor's weight falls by e for each step of this size, in ln, that it lies further inside its limit."""


def monitor_next(model: Model, site: Site, shots: Sequence[Shot], count: int = 3) -> pd.DataFrame:
    """Receptors, best first, each chosen as if those before it had recorded five more blasts.

    `usage` is its bound over its limit now, and `narrowing` the share by which its own bound should come down.
    """
    forecast = forecast_receptors(model, site, shots)
    verdicts = assess(forecast, site).dropna(subset="usage").nlargest(_CANDIDATES, "usage")
    terrain = fit_terrain(model.sample())
    columns, unknown = terrain.columns(forecast.paths[verdicts.index.to_numpy()])
    covariance = columns @ terrain.posterior.covariance @ columns.T + np.diag(unknown)
    scatter = np.square(terrain.posterior.scales[-2:]).sum()
    matters = (verdicts["usage"] / verdicts["usage"].max()).to_numpy() ** (1 / _MATTERS_WITHIN)
    chosen, narrowing = list[int](), []
    for _ in range(min(count, len(verdicts))):
        doubt = covariance.diagonal()
        learned = covariance**2 / (doubt + scatter / BLASTS_RECORDED)[:, None]
        cuts = np.sqrt(doubt + scatter) - np.sqrt(doubt + scatter - learned)
        gains = cuts @ matters
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        narrowing.append(1 - np.exp(-1.645 * cuts[best, best]))
        covariance = covariance - np.outer(covariance[best], covariance[best]) / (
            doubt[best] + scatter / BLASTS_RECORDED
        )
    kept = ["name", "longitude", "latitude", "distance_m", "monitored", "usage"]
    return verdicts.iloc[chosen][kept].assign(narrowing=narrowing).reset_index(drop=True)
