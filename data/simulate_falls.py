"""Simulated fall tests and collapses with a known truth, for the example sites, the tests and the benchmarks.

Masses, heights and distances follow the collapse paper's Table 2, and the fall with distance its vertical fit, with
velocity taken as cm/s. Its frequencies, all under 1 Hz, are not credible for a 2 kg cube and are not followed.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from vibcore.arrays import Floats, numbers, texts
from vibcore.readings.columns import FREQUENCIES, PEAKS
from vibcore.sources import COLLAPSE

BETA = 0.825
TRUTHS = {"energy": (BETA / 3, BETA / 3), "force": (2 / 3, 3 / 5), "impulse": (1.0, 1 / 2)}
"""Exponents of mass and height, where PPV follows Eq. 1, Hertz's peak force, or the momentum of Eqs. 2 and 3."""
SURFACES = {"concrete": (1.0, 1.0), "sand cushion": (0.4, 0.5)}
"""Factors on PPV and on frequency."""


def with_axes(table: pd.DataFrame, ppv: Floats, frequency: Floats, random: np.random.Generator) -> pd.DataFrame:
    """The table with what a seismograph would read. An impact shakes the ground most in the vertical."""
    count = len(table)
    peaks = ppv[:, None] * np.minimum(random.lognormal(0, [0.25, 0.25, 0], (count, 3)) * [0.45, 0.3, 1], 1)
    hertz = frequency[:, None] * [1.15, 0.85, 1] * random.lognormal(0, [0.2, 0.2, 0], (count, 3))
    values = dict(zip([*PEAKS, *FREQUENCIES], [*peaks.round(3).T, *hertz.round(1).T], strict=True))
    return table.assign(ppv_mm_s=ppv.round(3), frequency_hz=frequency.round(1), **values, simulated=True)


@dataclass(frozen=True)
class FallTests:
    """Blocks dropped on a slab, each recorded by one seismograph.

    >>> FallTests(seed=1).readings()[["mass_kg", "drop_height_m", "distance_m"]].shape
    (92, 3)
    """

    seed: int = 0
    truth: str = "impulse"
    scatter: float = 0.2
    """Of ln PPV between like drops: less than a blast's, since slab, block and sensor stay the same."""
    cushioned: float = 0.0
    """The share of drops that land on sand."""

    def log_median(self, table: pd.DataFrame) -> Floats:
        """The true median ln PPV of each row. All truths agree for 4 kg from 2 m."""
        growth = np.log(COLLAPSE.sizes(table) / [4, 2]) @ TRUTHS[self.truth]
        level = np.log(4.97) + BETA * np.log(np.cbrt(4 * COLLAPSE.factor * 2) / numbers(table, "distance_m"))
        return level + growth + np.log([SURFACES[name][0] for name in texts(table, "surface")])

    def readings(self, count: int = 92, series: int = 0) -> pd.DataFrame:
        """Each `series` is a fresh set of drops."""
        random = np.random.default_rng([self.seed, series])
        table = pd.DataFrame(
            {
                "blast_id": [f"T{series * count + number + 1:03}" for number in range(count)],
                "mass_kg": random.uniform(2, 6.5, count).round(2),
                "drop_height_m": random.uniform(1.5, 2.77, count).round(2),
                "distance_m": random.uniform(0.4, 5, count).round(2),
                "surface": np.where(np.arange(count) < count * (1 - self.cushioned), *SURFACES),
            }
        )
        ppv = np.exp(self.log_median(table) + random.normal(0, self.scatter, count))
        # A contact lasts in proportion to the block's width, and the ground absorbs high frequencies first.
        frequency = 120 * np.cbrt(4 / numbers(table, "mass_kg")) * (numbers(table, "distance_m") / 2) ** -0.25
        softness = np.array([SURFACES[name][1] for name in texts(table, "surface")])
        return with_axes(table, ppv, frequency * softness * random.lognormal(0, 0.18, count), random)


def collapses(table: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """Readings of whole structures, for rows with a blast, a station, a mass, a height and a distance.

    PPV follows Eq. 1 at about the level of the screening formula. Each collapse has its luck, each station its ground.
    """
    count, (fall, station) = len(table), (pd.factorize(table[name])[0] for name in ("blast_id", "station"))
    luck, ground, noise = random.normal(0, [[0.15], [0.15], [0.18]], (3, count))
    ppv = 0.22 * COLLAPSE.scaled_distance(table) ** -1.6 * np.exp(luck[fall] + ground[station] + noise)
    frequency = 7 * (numbers(table, "distance_m") / 100) ** -0.25 * (numbers(table, "mass_kg") / 1e6) ** -0.15
    return with_axes(table, ppv, frequency * random.lognormal(0, 0.2, count), random)
