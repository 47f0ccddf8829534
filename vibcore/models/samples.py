"""One measured quantity in logarithms, and what is believed of it before any reading."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from vibcore.arrays import Flags, Floats, Integers, numbers, texts
from vibcore.models.survey import Paths, Survey
from vibcore.readings.columns import FREQUENCIES, PEAKS
from vibcore.readings.measured import measured
from vibcore.sources import BLAST, Source

QUANTITIES = ("ppv_mm_s", "frequency_hz", "pvs_mm_s", *PEAKS, *FREQUENCIES, "airblast_db")
DB_PER_LN = 20 / np.log(10)


@dataclass(frozen=True)
class Belief:
    """value = k · scaled distance^−b, with the standard deviations of ln k, of b, and of each size's own exponent."""

    k: float
    b: float
    root: float
    level_doubt: float
    slope_doubt: float
    exponent_doubt: float
    rising: bool = True
    """Whether a larger or nearer source must give a larger value."""
    scatter: float = 1.0
    """Relative to PPV's."""


def belief_in(quantity: str, source: Source, constants: tuple[float, float] | None) -> Belief:
    if quantity == "airblast_db":
        # AS 2187.2's air law with Ka = 32 kPa, the middle of its range for confined holes, over 20 µPa.
        return Belief(32e3 / 20e-6, 1.45, 1 / 3, 1.2, 0.35, 0.2, scatter=1.3)
    if quantity.startswith("frequency"):
        return Belief(30, 0.1, source.root, 1.5, 0.3, 0.2, rising=False)
    if quantity == "pvs_mm_s":
        # Fitted as its ratio to the largest component, which lies between 1 and √3.
        return Belief(1.25, 0, source.root, 0.2, 0.03, 0.02, rising=False, scatter=0.3)
    # AS 2187.2's ground law; or Zhou's collapse formula (Kt = 3.37 cm/s, σ = 10 MPa) restated in kg and mm/s.
    published = (
        Belief(1140, 1.6, source.root, 0.9, 0.3, 0.2)
        if source is BLAST
        else Belief(33.7 * 1e4 ** (-1.66 / 3), 1.66, source.root, 1.5, 0.5, 0.3)
    )
    return Belief(*constants, source.root, 0.5, 0.2, 0.12) if constants else published


@dataclass(frozen=True, eq=False)
class Sample:
    """The readings that hold one quantity."""

    survey: Survey
    belief: Belief
    paths: Paths
    value: Floats
    side: Integers
    """0 where measured; −1 where the truth lies below `value`, +1 above."""
    blast: Integers

    def __len__(self) -> int:
        return len(self.value)

    def __getitem__(self, rows: Flags | Integers) -> Sample:
        return replace(
            self, paths=self.paths[rows], value=self.value[rows], side=self.side[rows], blast=self.blast[rows]
        )


def log_values(readings: pd.DataFrame, quantity: str) -> tuple[Floats, Integers]:
    """Each reading's ln value, NaN where it has no measured one, and the side on which it is censored."""
    value, peak = measured(readings, quantity), numbers(readings, "ppv_mm_s")
    censored = texts(readings, "censored")
    side = (censored == "above").astype(int) - (censored == "below")
    if quantity == "pvs_mm_s":
        value = np.where(side == 0, np.clip(value / peak, 1, np.sqrt(3)), np.nan)
    elif quantity in PEAKS and np.isfinite(value).any():
        # A non-trigger bounds every axis; an overload bounds only the axis that reached it.
        value, side = np.where(side < 0, peak, value), np.where((side > 0) & (value < peak), 0, side)
    if not quantity.startswith("ppv_"):
        side = np.zeros_like(side)
    value = np.where(value > 0, value, np.nan)
    return value / DB_PER_LN if quantity == "airblast_db" else np.log(value), side
