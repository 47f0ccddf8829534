"""Where the ground is louder or quieter than the site law says, as a factor on PPV."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from vibcore.arrays import Flags, Floats, numbers
from vibcore.field import compute_field
from vibcore.geometry import Grid
from vibcore.models import Model
from vibcore.scenario import Shot
from vibcore.site import Site


def ground_factors(model: Model, law: Model, site: Site, shots: Sequence[Shot], grid: Grid) -> tuple[Floats, Flags]:
    """Cell by cell for these shots, and which cells lie outside the data."""
    learned, plain = (compute_field(each, site, shots, grid) for each in (model, law))
    return np.exp(learned.forecast.ppv.mean - plain.forecast.ppv.mean).reshape(grid.rows, -1), learned.extrapolated


def station_factors(model: Model, law: Model) -> pd.DataFrame:
    """A row per station, loudest first: `name`, position, `readings` and `factor`, over the blasts that it recorded."""
    readings, station = model.readings, model.survey.measured.station
    table = pd.DataFrame({axis: numbers(readings, f"station_{axis}") for axis in ("longitude", "latitude")})
    table["excess"] = model.predict(readings).ppv.mean - law.predict(readings).ppv.mean
    groups = table[station >= 0].groupby(station[station >= 0])
    found = groups.mean().assign(readings=groups.size())
    found = found.assign(name=model.survey.stations.names[found.index], factor=np.exp(found.pop("excess")))
    return found.sort_values("factor", ascending=False, ignore_index=True)
