"""Hertz's elastic impact of a sphere on level ground: Eqs. 5 to 10 of the collapse paper.

The paper's Eq. 5 drops the root from the contact radius √(rδ), and Eqs. 9 and 10 a bracket. Both are put right here.
"""

from dataclasses import dataclass

import numpy as np

from vibcore.arrays import Floats
from vibcore.errors import InputError
from vibcore.sources import GRAVITY_M_S2


@dataclass(frozen=True)
class Material:
    modulus_pa: float
    poisson: float
    density_kg_m3: float = 2400.0
    """Gives a falling piece its radius; the ground's is not used."""

    def __post_init__(self) -> None:
        if not (0 < self.modulus_pa < np.inf and 0 < self.density_kg_m3 < np.inf and 0 <= self.poisson <= 0.5):
            raise InputError("A material needs a modulus and a density above 0, and a Poisson ratio from 0 to 0.5.")


# Round, typical values. A soil's modulus varies several-fold with its state.
PIECES = {
    "Concrete": Material(30e9, 0.2),
    "Brickwork": Material(5e9, 0.2, 1800),
    "Steel": Material(210e9, 0.3, 7850),
}
GROUNDS = {
    "Rock": Material(50e9, 0.25),
    "Concrete": PIECES["Concrete"],
    "Asphalt": Material(3e9, 0.35),
    "Compacted gravel": Material(150e6, 0.3),
    "Stiff clay": Material(50e6, 0.4),
    "Sand cushion": Material(20e6, 0.3),
    "Loose earth berm": Material(8e6, 0.3),
    "Tyre cushion": Material(1.5e6, 0.3),
}


@dataclass(frozen=True)
class Impact:
    """At the moment of greatest compression."""

    force_n: float
    compression_m: float
    radius_m: float
    speed_m_s: float

    @property
    def contact_radius_m(self) -> float:
        return float(np.sqrt(self.radius_m * self.compression_m))

    @property
    def peak_pressure_pa(self) -> float:
        return 3 * self.force_n / (2 * np.pi * self.contact_radius_m**2)

    def pressure_pa(self, from_centre_m: Floats) -> Floats:
        """Eq. 5."""
        return self.peak_pressure_pa * np.sqrt(np.maximum(1 - (from_centre_m / self.contact_radius_m) ** 2, 0))

    @property
    def duration_s(self) -> float:
        """Of the whole contact, down and back."""
        return 2.9433 * self.compression_m / self.speed_m_s


def impact(mass_kg: float, height_m: float, piece: Material, ground: Material, radius_m: float | None = None) -> Impact:
    """With no radius, the piece is a solid sphere of its material.

    >>> round(impact(2.4, 2, PIECES["Concrete"], GROUNDS["Concrete"], radius_m=0.062).force_n / 1000, 1)
    134.4
    """
    if radius_m is None:
        radius_m = float(np.cbrt(3 * mass_kg / (4 * np.pi * piece.density_kg_m3)))
    if not all(0 < value < np.inf for value in (mass_kg, height_m, radius_m)):
        raise InputError("An impact needs a mass, a drop height and a radius above 0.")
    modulus = 1 / sum((1 - each.poisson**2) / each.modulus_pa for each in (piece, ground))
    stiffness, speed = 4 / 3 * radius_m**0.5 * modulus, (2 * GRAVITY_M_S2 * height_m) ** 0.5  # Eq. 8
    compression = (5 * mass_kg * speed**2 / (4 * stiffness)) ** (2 / 5)  # Eq. 7
    return Impact(stiffness * compression**1.5, compression, radius_m, speed)  # Eq. 6
