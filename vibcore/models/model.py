"""A fitted model: readings in, a `Forecast` out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from threading import RLock

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from vibcore.arrays import Progress, texts
from vibcore.errors import InputError
from vibcore.models.blend import Blend, Recipe
from vibcore.models.forecast import Curve, Estimate, Forecast
from vibcore.models.law import fit_law, is_least_squares
from vibcore.models.regression import Regression
from vibcore.models.samples import QUANTITIES, Sample, belief_in, log_values
from vibcore.models.survey import Paths, Survey
from vibcore.readings import blast_keys, check_readings
from vibcore.readings.check import typed
from vibcore.sources import BLAST, COLLAPSE, source_of

RECIPES = {
    "auto": Recipe({"terrain": (0.55, 0.75), "law": (0.05, 0), "wnmf": (0.15, 0.13), "gwo-elm": (0.25, 0.12)}),
    "terrain": Recipe({"terrain": (1, 1)}),
    "wnmf": Recipe({"free law": (0.2, 0.2), "wnmf": (0.8, 0.8)}),
    "gwo-elm": Recipe({"free law": (0.2, 0.2), "gwo-elm": (0.8, 0.8)}),
}
LAW_ROOTS = {"law": None, "law-cube-root": 1 / 3}
_FEW = 10
_THREADS = ThreadpoolController()
"""NumPy and SciPy each bring a pool of threads. On these small matrices the two only wait for each other."""


@dataclass(frozen=True)
class SiteLaw:
    """PPV = k · scaled distance^−b, in mm/s, with the standard deviation of ln PPV about it."""

    k: float
    b: float
    sigma: float
    root: float


class Model:
    """PPV is fitted at once, and each other quantity when it is first asked for. Threads may share a model."""

    decides = True
    """Whether verdicts may rest on it."""

    def __init__(
        self, name: str, readings: pd.DataFrame, seed: int = 0, constants: tuple[float, float] | None = None
    ) -> None:
        if constants is not None and not (len(constants) == 2 and all(0 < value < np.inf for value in constants)):
            raise InputError("The site constants K and b must both be above 0, in PPV = K · scaled distance^−b.")
        self.name, self.seed, self.constants = name, seed, constants
        self.source = source_of(readings)
        self.readings = fitted_rows(readings)
        """Those in use, in an order of their own, so that the table's order changes nothing."""
        self.survey = Survey(self.readings, self.source)
        self.blasts = blast_keys(self.readings)
        self._fits: dict[tuple[str, bool], Blend | Regression | None] = {}
        self._lock = RLock()

    def sample(self, quantity: str = "ppv_mm_s") -> Sample:
        belief = belief_in(quantity, self.source, self.constants)
        if root := LAW_ROOTS.get(self.name):
            # The same prior level at a typical charge.
            k = belief.k * float(np.exp(belief.b * (belief.root - root) * self.survey.middle[:-1].sum()))
            belief = replace(belief, k=k, root=root) if self.source is BLAST and belief.rising else belief
        value, side = log_values(self.readings, quantity)
        return Sample(self.survey, belief, self.survey.measured, value, side, self.blasts)[np.isfinite(value)]

    @cached_property
    def quantities(self) -> tuple[str, ...]:
        """Those that the readings hold."""
        return tuple(name for name in QUANTITIES if np.isfinite(log_values(self.readings, name)[0]).any())

    def fitted(
        self, quantity: str = "ppv_mm_s", progress: Progress | None = None, *, designed: bool = False
    ) -> Blend | Regression | None:
        """None where there is neither a reading nor a published law to go by."""
        with self._lock:
            if (quantity, designed) not in self._fits:
                with _THREADS.limit(limits=1):
                    self._fits[quantity, designed] = self._fit(quantity, progress or (lambda _: None), designed)
            return self._fits[quantity, designed]

    def _fit(self, quantity: str, progress: Progress, designed: bool) -> Blend | Regression | None:
        published = quantity == "ppv_mm_s" or (quantity == "airblast_db" and self.source is BLAST)
        if quantity not in self.quantities and not published:
            return None
        sample = self.sample(quantity)
        if self.name not in RECIPES:
            return fit_law(sample)
        recipe = RECIPES[self.name]
        if self.name == "auto" and quantity != "ppv_mm_s":
            recipe = Recipe({"terrain": (0.8, 0.95), "law": (0.2, 0.05)})
        return Blend(sample, replace(recipe, designed=designed), self.seed, progress)

    @cached_property
    def uses_design(self) -> bool:
        """Whether blast design columns, or the contact surface, lower the error on left-out blasts."""
        if not self.survey.measured.design.size or self.name not in ("auto", "terrain"):
            return False
        plain, designed = self.fitted(), self.fitted(designed=True)
        return (
            isinstance(plain, Blend)
            and isinstance(designed, Blend)
            and designed.left_out_error < 0.98 * plain.left_out_error
        )

    def curve(self, quantity: str, paths: Paths) -> Curve | None:
        if (fitted := self.fitted(quantity)) is None:
            return None
        plain, given = fitted.respond(paths), np.isfinite(paths.design).sum(axis=1) > 0
        if not (quantity == "ppv_mm_s" and given.any() and self.uses_design and (fitted := self.fitted(designed=True))):
            return plain
        return _either(given, fitted.respond(paths), plain)

    def predict(self, points: pd.DataFrame, *, at_stations: bool = True) -> Forecast:
        """The next blast or fall at each point: a table in the readings' columns, less the measured ones."""
        paths = self.survey.paths(typed(points), at_stations=at_stations)
        curve: Callable[[str], Curve | None] = cache(lambda quantity: self.curve(quantity, paths))
        return Forecast(self.survey, paths, curve, self.screening)

    @property
    def screening(self) -> bool:
        """Whether no pass may rest on it."""
        return not self.decides or (self.source is COLLAPSE and not len(self.readings) and not self.constants)

    @cached_property
    def law(self) -> Regression:
        return fit_law(self.sample())

    @property
    def site_law(self) -> SiteLaw:
        law = self.law
        return SiteLaw(law.k, law.b, float(np.hypot(*law.posterior.scales[-2:])), law.sample.belief.root)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What a reader must know before trusting the forecast, in plain words."""
        count, published = len(self.readings), "AS 2187.2's law for average ground"
        if self.source is COLLAPSE:
            published = "an unverified collapse formula"
        start = "your own site constants" if self.constants else published
        if not count:
            verdicts = "It is a screening estimate, and never gives a pass." if self.screening else "Its bound is wide."
            return (f"No readings yet: the forecast comes from {start}. {verdicts}",)
        notes = []
        if count < _FEW:
            notes.append(
                f"Only {count} reading{'s' * (count > 1)}: the forecast leans on {start}, so its bound is wide."
            )
        if count > 1 and self.survey.highest[-1] - self.survey.lowest[-1] < 0.02:
            notes.append(f"All readings are at one distance, so the fall with distance comes from {start}.")
        elif count >= _FEW and not is_least_squares(self.law):
            notes.append(f"The readings show no clear fall with distance, so the slope leans on {start}.")
        if self.sample().side.all():
            notes.append("Every reading is a non-trigger or an overload, which only bounds the level.")
        return tuple(notes)


def fitted_rows(readings: pd.DataFrame) -> pd.DataFrame:
    """The rows that a model is fitted to, sorted by blast and then by their own values."""
    table = check_readings(readings)
    usable = (texts(table, "excluded") == "") & (source_of(table).sizes(table) > 0).all(axis=1)
    if len(table) and not usable.any():
        reason = table["excluded"].mode().iloc[0]
        raise InputError(f"None of the {len(table)} readings can be fitted. The commonest reason: {reason}.")
    table = table[usable]
    values = [
        name for name in ("distance_m", "ppv_mm_s", "station", "station_longitude", *QUANTITIES[1:]) if name in table
    ]
    order = table[values].assign(blast=blast_keys(table)).reset_index(drop=True).sort_values(["blast", *values]).index
    return table.iloc[order]


def _either(first_applies: np.ndarray, first: Curve, second: Curve) -> Curve:
    def curve(log_size: np.ndarray) -> Estimate:
        one, other = first(log_size), second(log_size)
        mean, spread = np.where(first_applies, [one.mean, one.spread], [other.mean, other.spread])
        return replace(other, mean=mean, spread=spread)

    return curve
