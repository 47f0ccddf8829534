"""What shakes the ground: a charge or a falling mass, each with its scaled distance."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from vibcore.arrays import Floats, numbers

GRAVITY_M_S2 = 9.81
DELAY_WINDOW_MS = 8.0


@dataclass(frozen=True)
class Source:
    """Scaled distance = distance / (factor · product of the size columns) ^ root."""

    name: str
    columns: tuple[str, ...]
    root: float
    factor: float
    scaled_unit: str
    typical: tuple[float, ...]
    """Sizes to start from where there are no readings; and likewise a distance."""
    typical_distance_m: float

    def sizes(self, table: pd.DataFrame) -> Floats:
        """A row per reading, a column per size."""
        return np.column_stack([numbers(table, column) for column in self.columns])

    def scaled_distance(self, table: pd.DataFrame, root: float | None = None) -> Floats:
        """In m/√kg for a blast; in m/∛J for a fall (Eq. 13 of the collapse paper, inverted).

        >>> BLAST.scaled_distance(pd.DataFrame({"charge_kg": [25], "distance_m": [300]}))
        array([60.])
        """
        return numbers(table, "distance_m") / (self.factor * self.sizes(table).prod(axis=1)) ** (root or self.root)


BLAST = Source("blast", ("charge_kg",), 1 / 2, 1.0, "m/√kg", (50.0,), 250.0)
COLLAPSE = Source("collapse", ("mass_kg", "drop_height_m"), 1 / 3, GRAVITY_M_S2, "m/∛J", (1e6, 20.0), 80.0)


def source_of(table: pd.DataFrame) -> Source:
    """The source that a table's values describe or, if it has none, its columns."""
    if np.isfinite(numbers(table, "charge_kg")).any():
        return BLAST
    has_falls = np.isfinite(numbers(table, "mass_kg")).any()
    return COLLAPSE if has_falls or ("mass_kg" in table and "charge_kg" not in table) else BLAST


def window_charges(times_ms: ArrayLike, charges_kg: ArrayLike) -> Floats:
    """For each hole, the charge fired from its own time until just under 8 ms later.

    The largest is the charge per delay.

    >>> window_charges([0, 6, 9, 12], [50, 50, 50, 50])
    array([100., 150., 100.,  50.])
    """
    # Whole nanoseconds, or 8.2 − 0.2 would come out under 8.
    times = np.rint(np.asarray(times_ms, dtype=float) * 1e6)
    order = np.argsort(times)
    fired = np.append(0, np.cumsum(np.asarray(charges_kg, dtype=float)[order]))
    ends = np.searchsorted(times[order], times + DELAY_WINDOW_MS * 1e6)
    return np.round(fired[ends] - fired[np.searchsorted(times[order], times)], 9)
