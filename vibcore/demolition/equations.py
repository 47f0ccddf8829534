"""The collapse paper's empirical equations, fitted by least squares in logarithms.

Constants that only ever appear as a product are fitted as one, K: the bracket of Eq. 2 but for M, H and R; η, K and
M_d in Eq. 3; K and σ in Eq. 4.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from vibcore.arrays import Floats, numbers
from vibcore.demolition.analysis import COLUMNS, FACTORS, LARGEST
from vibcore.errors import InputError
from vibcore.sources import GRAVITY_M_S2
from vibcore.units import Units

METRIC = Units()
FEWEST_READINGS = 4
_LEAST_SPREAD = 0.01
"""A term that varies by less than this, once the terms before it are allowed for, tells nothing of its constant."""

Term = Callable[[Floats, Floats, Floats], Floats]
"""Of the mass M, the energy of a unit of mass gH, and the distance R."""


@dataclass(frozen=True, eq=False)
class Equation:
    """ln value = ln K + known + Σ constant · term."""

    name: str
    formula: str
    measure: str
    terms: dict[str, Term]
    known: Term = lambda mass, gh, distance: np.zeros_like(mass)


def _log_speed(gh: Floats) -> Floats:
    return np.log(2 * gh) / 2


def _log_scaled_energy(mass: Floats, gh: Floats, distance: Floats) -> Floats:
    """Eq. 13."""
    return np.log(np.cbrt(mass * gh) / distance)


EQUATIONS = {
    equation.name: equation
    for equation in (
        Equation("Eq. 1", "V = K·(∛(MgH)/R)^β", "ppv", {"β": _log_scaled_energy}),
        Equation(
            "Eq. 2",
            "V = K·(M·√(2gH)/R)^β",
            "ppv",
            {"β": lambda mass, gh, distance: np.log(mass / distance) + _log_speed(gh)},
        ),
        Equation(
            "Eq. 3",
            "V = K·M^λ·√(2gH)·e^(−αR)",
            "ppv",
            {"α": lambda mass, gh, distance: -distance, "λ": lambda mass, gh, distance: np.log(mass)},
            known=lambda mass, gh, distance: _log_speed(gh),
        ),
        Equation(
            "Eq. 4",
            "f = K/R·(2MgH/R³)^β",
            "frequency",
            {"β": lambda *fall: np.log(2) + 3 * _log_scaled_energy(*fall)},
            known=lambda mass, gh, distance: -np.log(distance),
        ),
        # The paper's Table 3 says that it fits Eq. 4, and fits this.
        Equation("Eq. 1 for f", "f = K·(∛(MgH)/R)^β", "frequency", {"β": _log_scaled_energy}),
    )
}
CONSTANTS = ("K", "β", "λ", "α")


@dataclass(frozen=True, eq=False)
class Fit:
    equation: Equation
    constants: dict[str, float]
    """K, and those others that the readings can tell apart from it."""
    r_squared: float
    """Of the values themselves, as in the paper's Eq. 26."""
    ln_rmse: float
    units: Units

    def predict(self, table: pd.DataFrame) -> Floats:
        """The median, for a table of masses, heights and distances. Both are in stored units."""
        fall, terms = _fall(table, self.units), self.equation.terms
        fitted = sum(value * terms[name](*fall) for name, value in self.constants.items() if name != "K")
        shown = self.constants["K"] * np.exp(self.equation.known(*fall) + fitted)
        return self.units.stored(COLUMNS[self.equation.measure][LARGEST], shown)


def _fall(table: pd.DataFrame, units: Units) -> tuple[Floats, Floats, Floats]:
    mass, height, distance = (units.shown(name, numbers(table, name)) for name in FACTORS)
    return mass, units.shown("gravity_m", GRAVITY_M_S2) * height, distance


def scaled_energy(table: pd.DataFrame, units: Units = METRIC) -> Floats:
    return np.exp(_log_scaled_energy(*_fall(table, units)))


def fit_equation(equation: Equation, table: pd.DataFrame, values: Floats, units: Units = METRIC) -> Fit:
    """Fits positive values, one for each row of masses, heights and distances. The constants are for `units`."""
    if len(table) < FEWEST_READINGS:
        raise InputError(f"{equation.name} needs at least {FEWEST_READINGS} readings.")
    fall, names, columns = _fall(table, units), ["K"], np.ones((len(table), 1))
    for name, term in equation.terms.items():
        column = term(*fall)
        if np.std(column - columns @ np.linalg.lstsq(columns, column)[0]) > _LEAST_SPREAD:
            names, columns = [*names, name], np.column_stack([columns, column])
    left = np.log(units.shown(COLUMNS[equation.measure][LARGEST], values)) - equation.known(*fall)
    weights = np.linalg.lstsq(columns, left)[0]
    misses = left - columns @ weights
    r_squared = 1 - np.mean((values * np.expm1(-misses)) ** 2) / np.var(values) if np.ptp(values) else np.nan
    constants = dict(zip(names, [float(np.exp(weights[0])), *weights[1:].tolist()], strict=True))
    return Fit(equation, constants, float(r_squared), float(np.sqrt(np.mean(misses**2))), units)


def equation_table(found: pd.DataFrame, units: Units = METRIC) -> pd.DataFrame:
    """From `measurements`: a row for each surface, equation and axis. A constant that is merged into K is NaN."""
    rows = []
    for equation in EQUATIONS.values():
        for (surface, axis), part in found[found["measure"] == equation.measure].groupby(
            ["surface", "axis"], sort=False
        ):
            if len(part) >= FEWEST_READINGS:
                fit = fit_equation(equation, part, numbers(part, "value"), units)
                constants = (fit.constants.get(name, np.nan) for name in CONSTANTS)
                rows.append((surface, equation.name, axis, *constants, fit.r_squared, fit.ln_rmse, len(part)))
    return pd.DataFrame(rows, columns=["surface", "equation", "axis", *CONSTANTS, "r_squared", "ln_rmse", "readings"])


def from_collapse_formula(kt_cm_s: float, beta: float, strength_mpa: float) -> tuple[float, float]:
    """Eq. 1's K and β, from the constants of V = Kt·(R/∛(MgH/σ))^β, which takes tonnes and MPa and gives cm/s.

    >>> k, b = from_collapse_formula(3.37, -1.66, 10)
    >>> round(k * ((3e6 * 9.81 * 60) ** (1 / 3) / 100) ** b, 1)
    12.9
    """
    if not (0 < kt_cm_s < np.inf and 0 < abs(beta) <= 5 and 0 < strength_mpa < np.inf):
        raise InputError("Give Kt and σ above 0, and β from 0 to −5, such as −1.7.")
    return 10 * kt_cm_s * (1e3 * strength_mpa) ** (-abs(beta) / 3), abs(beta)
