"""The one evaluator: every limit is a piecewise-linear curve over frequency or distance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from vibcore.arrays import Floats
from vibcore.units import KG_PER_POUND, M_PER_FOOT, Units

UNKNOWN_FREQUENCY_HZ = 4.0
QUANTITIES = {
    "ppv_mm_s": "largest component",
    "pvs_mm_s": "vector sum",
    "ppv_vertical_mm_s": "vertical component",
    "airblast_db": "airblast",
}

Points = tuple[tuple[float, float], ...]

# A step is a ramp this narrow, so that a boundary stays on its side after a change of units (300 ft is 91.44 m).
_STEP_WIDTH = 1e-9


def step(edge: float, before: float, after: float, *, edge_is_before: bool) -> Points:
    """The two points of a step, placed so that the edge itself gets one of its two values."""
    start = edge + _STEP_WIDTH if edge_is_before else edge - 2 * _STEP_WIDTH
    return (start, before), (start + _STEP_WIDTH, after)


def bands(edges: Sequence[str], values: Sequence[float]) -> Points:
    """Stepped bands as a curve. Each edge closes the band before it, as "< 8" or "<= 25"."""
    points: Points = ()
    for edge, before, after in zip(edges, values[:-1], values[1:], strict=True):
        sign, number = edge.split()
        points += step(float(number), before, after, edge_is_before=sign == "<=")
    return points


@dataclass(frozen=True)
class Share:
    """Lets some blasts pass the limit: `percent` must keep it, over `months` or over any run of `blasts`."""

    percent: float
    months: int = 0
    blasts: int = 0
    ceiling: float = math.inf
    """What no blast may pass."""

    def allowed(self, counted: ArrayLike) -> Floats:
        """How many blasts may be over the limit, in a window that holds this many.

        >>> Share(95, months=12).allowed([19, 20, 40]).tolist(), float(Share(90, blasts=10).allowed(3))
        ([0.0, 1.0, 2.0], 1.0)
        """
        size = np.full(np.shape(counted), self.blasts) if self.blasts else np.asarray(counted)
        return np.floor(size * (100 - self.percent) / 100 + 1e-9)

    def __str__(self) -> str:
        if self.blasts:
            return f"{self.blasts - self.allowed(0):g} of any {self.blasts} blasts in a row"
        return f"{self.percent:g} % of blasts over {self.months} month{'s' * (self.months != 1)}"


@dataclass(frozen=True)
class Limit:
    """A limit in mm/s, or in dB for airblast. Its curve is straight between `points`, and level beyond them."""

    id: str
    title: str
    standard: str
    edition: str
    sourcing: str
    quantity: str
    """The column of the readings that it judges."""
    points: Points
    by_distance: bool = False
    """Whether `points` run over metres rather than hertz."""
    lowest_hz: float = 0.0
    """Under this frequency the standard gives no value."""
    share: Share | None = None
    buried: bool = False
    """A pipe or a tunnel, which airblast does not reach."""
    scaled_distances: Points = ()
    """Over metres, the least ft/√lb at which a blast needs no monitoring."""
    note: str = ""

    @property
    def airblast(self) -> bool:
        return self.quantity == "airblast_db"

    @property
    def corners_hz(self) -> tuple[float, ...]:
        """Where the curve bends, steps or starts: empty if frequency does not matter."""
        bends = [] if self.by_distance or len(self.points) == 1 else [round(hertz, 6) for hertz, _ in self.points]
        return tuple(sorted({self.lowest_hz, *bends} - {0.0}))

    def at(self, frequency_hz: ArrayLike | None = None, distance_m: ArrayLike | None = None) -> Floats:
        """The limit, broadcast over both arguments: NaN where the standard gives none.

        An unknown frequency (None or NaN) takes the limit at 4 Hz, and an unknown distance the lowest limit.
        """
        frequency, distance = np.broadcast_arrays(np.asarray(frequency_hz, float), np.asarray(distance_m, float))
        places, values = zip(*self.points, strict=True)
        if self.by_distance:
            return np.where(np.isnan(distance), min(values), np.interp(distance, places, values))
        frequency = np.where(frequency > 0, frequency, UNKNOWN_FREQUENCY_HZ)
        return np.where(frequency < self.lowest_hz, np.nan, np.interp(frequency, places, values))

    def confidence(self, chosen: float) -> float:
        """How sure a forecast must be. A rule that asks for more than 95 % of blasts overrides a lower choice."""
        return max(chosen, self.share.percent / 100) if self.share and self.share.percent > 95 else chosen

    def unmonitored_charge_kg(self, distance_m: float) -> float:
        """The charge per delay that the scaled-distance rule allows: W = (D / Ds)², in lb and ft."""
        places, values = zip(*self.scaled_distances, strict=True)
        scaled = np.interp(distance_m, places, values)
        return float((distance_m / M_PER_FOOT / scaled) ** 2 * KG_PER_POUND)

    def rule(self, units: Units) -> str:
        """The limit in a line, such as "6 mm/s for 95 % of blasts over 6 months, none over 12 mm/s"."""

        def exact(level: float) -> str:  # Three figures would turn 19.05 into a more lenient 19.1.
            return f"{units.shown(self.quantity, level):.4g} {units.symbol(self.quantity)}"

        values = [value for _, value in self.points]
        words = exact(max(values))
        if self.by_distance:
            words = f"{exact(min(values))} to {words} by distance"
        elif min(values) < max(values):
            words = f"{exact(float(self.at()))} at 4 Hz, up to {words} by frequency"
        if self.share:
            words += f" for {self.share}"
            if math.isfinite(self.share.ceiling):
                words += f", none over {exact(self.share.ceiling)}"
        return words

    def label(self, units: Units) -> str:
        """The title, with a permit's figures in the reader's units."""
        if not self.id.startswith("permit:"):
            return self.title
        judged = "" if self.quantity in ("ppv_mm_s", "airblast_db") else f" ({QUANTITIES[self.quantity]})"
        return f"Permit{judged}: {self.rule(units)}"

    def citation(self) -> str:
        """The standard and edition, the quantity judged, and where the figures come from."""
        if not self.edition:
            return f"{self.standard}, as entered. Judges the {QUANTITIES[self.quantity]}."
        return (
            f"{self.standard} ({self.edition}). Judges the {QUANTITIES[self.quantity]}. Figures from {self.sourcing}."
        )
