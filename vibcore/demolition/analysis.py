"""The collapse paper's look at its fall tests (section 3.3): Pearson coefficients and kernel densities."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from vibcore.arrays import Floats, numbers, texts
from vibcore.readings import check_readings
from vibcore.readings.columns import AXES, FREQUENCIES, PEAKS
from vibcore.readings.measured import measured

FACTORS = ("mass_kg", "drop_height_m", "distance_m")
LARGEST = "largest"
COLUMNS = {
    "ppv": dict(zip((*AXES, LARGEST), (*PEAKS, "ppv_mm_s"), strict=True)),
    "frequency": dict(zip((*AXES, LARGEST), (*FREQUENCIES, "frequency_hz"), strict=True)),
}
"""The readings' column for each measure and axis."""
_CELLS = 60


def measurements(readings: pd.DataFrame) -> pd.DataFrame:
    """A row for each measured `value`, with its `surface`, `measure`, `axis` and the three factors.

    Excluded rows, filled values, non-triggers and overloads are not measurements.
    """
    table = check_readings(readings)
    falls = pd.DataFrame({name: numbers(table, name) for name in FACTORS})
    usable = (falls > 0).all(axis=1) & (texts(table, "excluded") == "") & (texts(table, "censored") == "")
    falls["surface"] = texts(table, "surface")
    parts = [
        falls.assign(measure=measure, axis=axis, value=values)[usable & (values > 0)]
        for measure, columns in COLUMNS.items()
        for axis, column in columns.items()
        for values in [measured(table, column)]
    ]
    return pd.concat(parts, ignore_index=True)


def pearson(first: Floats, second: Floats) -> float:
    """NaN where either never varies, or two points would give ±1 whatever they were."""
    if len(first) < 3 or not (np.ptp(first) and np.ptp(second)):
        return float("nan")
    return float(np.corrcoef(first, second)[0, 1])


def pearson_table(found: pd.DataFrame) -> pd.DataFrame:
    """From `measurements`: a row for each surface, measure and axis, with its coefficient against each of `FACTORS`."""
    keys = ["surface", "measure", "axis"]
    rows = [
        (*key, *(pearson(numbers(part, name), numbers(part, "value")) for name in FACTORS), len(part))
        for key, part in found.groupby(keys, sort=False)
    ]
    return pd.DataFrame(rows, columns=[*keys, *FACTORS, "readings"])


@dataclass(frozen=True, eq=False)
class Density:
    across: Floats
    up: Floats
    values: Floats
    """[up, across], per unit of both."""


def density(across: Floats, up: Floats) -> Density | None:
    """A Gaussian kernel on each axis, as wide as Scott's rule says. None where there is no cloud to smooth."""
    if np.isnan(pearson(across, up)):
        return None
    grids, kernels = [], []
    for values in (across, up):
        width = values.std(ddof=1) * len(values) ** (-1 / 6)
        grids.append(np.linspace(values.min() - 3 * width, values.max() + 3 * width, _CELLS))
        kernels.append(np.exp(-(((grids[-1][:, None] - values) / width) ** 2) / 2) / (width * np.sqrt(2 * np.pi)))
    return Density(grids[0], grids[1], kernels[1] @ kernels[0].T / len(up))
