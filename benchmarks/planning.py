"""Fires the recommended charge on simulated quarries: how often a limit is exceeded, and what the law would allow."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

import vibcore
from data.simulate import Quarry
from vibcore.arrays import Floats
from vibcore.limits import get_limit
from vibcore.planning import largest_size
from vibcore.scenario import Shot, forecast_receptors, path_table
from vibcore.site import Settings, Site

SEEDS = range(100)
PLACES, FIRINGS = 5, 100
"""Blast positions in each pit, and how often each is fired."""
CASES = {
    "Uneven, flat limit": (Quarry(charges_kg=(15, 90)), "permit:4"),
    "Uneven, DIN 4150-3's curve": (Quarry(charges_kg=(15, 90)), "din4150-3:sensitive"),
    "Uneven, flat limit, charges of 23 to 32 kg": (Quarry(), "permit:2.5"),
    "Uneven, DIN 4150-3's curve, charges of 23 to 32 kg": (Quarry(), "din4150-3:sensitive"),
    "Uniform, flat limit": (Quarry(ground="uniform", charges_kg=(15, 90)), "permit:2.5"),
}
_FACTORS = np.geomspace(0.4, 1.6, 7)
"""The law's charge is also fired at these multiples, to find the one that runs the same risk."""


def village(quarry: Quarry, readings: pd.DataFrame, limit: str) -> Site:
    """Seven houses at stations, and seven that were never monitored."""
    watched = quarry.monitors.head(7).rename(columns=lambda name: name.removeprefix("station_"))
    houses = pd.concat([watched.rename(columns={"station": "name"}), quarry.houses(7)], ignore_index=True)
    return Site(readings=readings, receptors=houses, settings=Settings(limit=limit))


def exceeded(quarry: Quarry, site: Site, blast: pd.DataFrame, random: np.random.Generator) -> Floats:
    """[firing, house]: whether the reading is over the limit at its own frequency."""
    houses = len(site.receptors)
    paths = path_table(site, blast.iloc[[0] * houses], site.receptors).iloc[np.tile(np.arange(houses), FIRINGS)]
    read = quarry.fire(paths.assign(blast_id=np.arange(FIRINGS).repeat(houses)), random)
    limits = get_limit(site.settings.limit).at(read["frequency_hz"].to_numpy())
    return (read["ppv_mm_s"].to_numpy() > limits).reshape(FIRINGS, houses)


def trials(case: Quarry, limit: str, seeds: Sequence[int]) -> Iterator[dict[str, object]]:
    for seed in seeds:
        quarry, random = replace(case, seed=seed), np.random.default_rng([seed, 99])
        site = village(quarry, quarry.readings(100), limit)
        blasts = quarry.blasts(PLACES, 0, 1, random).filter(like="blast_l")
        for name, factors in (("auto", [1.0]), ("law", _FACTORS)):
            model = vibcore.fit(site.readings, name)
            for longitude, latitude in blasts[["blast_longitude", "blast_latitude"]].to_numpy():
                shots = [Shot(longitude, latitude, 27)]
                allowed = largest_size(forecast_receptors(model, site, shots), site, shots)
                assert allowed is not None
                place = quarry.placed("blast", np.array([longitude]), np.array([latitude]))
                place = place.rename(columns=lambda column: column.removeprefix("blast_"))
                for factor in factors:
                    over = exceeded(quarry, site, place.assign(charge_kg=factor * allowed.size), random)
                    yield {
                        "model": name,
                        "factor": factor,
                        "log_charge": np.log(factor * allowed.size),
                        "binding": over[:, site.receptors["name"] == allowed.limited_by].any(axis=1).mean(),
                        "any": over.any(axis=1).mean(),
                    }


def measure(case: Quarry, limit: str, seeds: Sequence[int] = SEEDS) -> dict[str, float]:
    """Shares of blasts, and of charge. The law is scaled until some house exceeds as often as it does under `auto`."""
    means = pd.DataFrame(trials(case, limit, seeds)).groupby(["model", "factor"]).mean()
    auto, law = means.loc["auto"].iloc[0], means.loc["law"]
    law_alike = np.interp(auto["any"], law["any"], law["log_charge"], left=np.nan, right=np.nan)
    return {
        "Over the binding limit": auto["binding"],
        "Over at any house": auto["any"],
        "The law's, at any house": float(np.interp(0, np.log(_FACTORS), law["any"])),
        "More charge at the same risk": float(np.expm1(auto["log_charge"] - law_alike)),
    }


def main() -> None:
    print(f"Per cent, on {len(SEEDS)} simulated quarries of 100 readings and 14 houses, planned at 95 %")
    table = pd.DataFrame({title: measure(*case) for title, case in CASES.items()}).T
    print((100 * table).round(1).to_string())
