"""What may be changed to keep every receptor inside its limit: the mass, the height or the direction of the fall."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from vibcore.arrays import Floats, Progress
from vibcore.assessment import COMPLIES, MAY_EXCEED, assess, last_under
from vibcore.demolition.job import in_the_way, resized
from vibcore.demolition.toppling import TALLEST_M, Fall, Tower, pieces_of
from vibcore.models import Model
from vibcore.planning import Allowance, largest_size, make_plan
from vibcore.planning.allowance import rounded_down
from vibcore.scenario import forecast_receptors
from vibcore.site import Site

BEARINGS = np.arange(0, 360, 10)
_LOWEST_M = 1.0
_LEAST_SHARE = 1e-3


@dataclass(frozen=True)
class Option:
    allowance: Allowance
    """Of a whole tower, or of the greatest of several pieces."""
    fall: Fall | None
    """The collapse at that size; None where no size can be vouched for."""


def _verdicts(model: Model, site: Site, fall: Fall) -> pd.DataFrame:
    return assess(forecast_receptors(model, site, pieces_of(fall)), site)


def largest_fall(model: Model, site: Site, fall: Fall, column: str) -> Option | None:
    """The greatest "mass_kg" or "drop_height_m". None with no receptors, or from an unverified model.

    A tower is made lighter all over, but lower by taking down its top, which also lightens it and shortens its reach.
    """
    if model.screening or not len(site.receptors):
        return None
    if isinstance(fall, Tower) and column != "mass_kg":
        return _tallest(model, site, fall)
    pieces = pieces_of(fall)
    if (found := largest_size(forecast_receptors(model, site, pieces), site, pieces, column)) is None:
        return None
    # A 3 kg chimney is no answer to a question about one of 3,000 t.
    if found.size <= (0 if found.limited_by else _LEAST_SHARE * max(piece.size(column) for piece in pieces)):
        return Option(replace(found, size=0.0), None)
    if isinstance(fall, Tower):
        mass_kg = rounded_down(fall.mass_kg * found.size / max(piece.size() for piece in pieces), 3)
        return Option(replace(found, size=mass_kg), replace(fall, mass_kg=mass_kg))
    size = rounded_down(found.size, 3)
    return Option(replace(found, size=size), resized(pieces, column, size))


def tower_plan(model: Model, site: Site, tower: Tower) -> dict[str, Any]:
    """`make_plan` with its sizes for the whole structure. `lowered_mass_kg` is what is left at the greatest height."""
    lighter, lower = (largest_fall(model, site, tower, column) for column in ("mass_kg", "drop_height_m"))
    return make_plan(model, site, tower.pieces()) | {
        "max_mass_kg": lighter and lighter.allowance.size,
        "max_drop_height_m": lower and lower.allowance.size,
        "lowered_mass_kg": rounded_down(lower.fall.mass_kg, 4) if lower and isinstance(lower.fall, Tower) else None,
    }


def _tallest(model: Model, site: Site, tower: Tower) -> Option:
    """No taller than it stands."""

    def failing(height_m: float) -> pd.DataFrame:
        verdicts = _verdicts(model, site, tower.lowered_to(height_m))
        return verdicts[verdicts["verdict"] != COMPLIES]

    def excess(heights_m: Floats) -> Floats:
        return np.array([len(failing(float(heights_m[0])))], dtype=float)

    if failing(tower.height_m).empty:
        return Option(Allowance("drop_height_m", tower.height_m, None), tower)
    found = last_under(excess, np.array([_LOWEST_M]), np.array([tower.height_m]), within=tower.height_m / TALLEST_M)
    height_m = rounded_down(float(found[0]), 3)
    if len(failing(height_m)):
        height_m = 0.0
    over = failing(min(max(height_m, _LOWEST_M) + tower.height_m / 100, tower.height_m))
    over = over[over["verdict"] == MAY_EXCEED]
    limited_by = str(over["name"][over["usage"].idxmax()]) if len(over) else None
    return Option(Allowance("drop_height_m", height_m, limited_by), tower.lowered_to(height_m) if height_m else None)


def by_bearing(model: Model, site: Site, tower: Tower, progress: Progress | None = None) -> pd.DataFrame:
    """For a fall along each `bearing`, the `name` and `usage` of the most exposed receptor.

    It is `clear` where every receptor complies and none is in the way.
    """
    rows = []
    for bearing in BEARINGS.tolist():
        turned = replace(tower, bearing=bearing)
        verdicts, struck = _verdicts(model, site, turned), in_the_way(site, turned)
        worst = verdicts.iloc[int(verdicts["usage"].fillna(0).argmax())]
        clear = bool((verdicts["verdict"] == COMPLIES).all()) and not struck
        rows.append((bearing, clear, worst["name"], worst["usage"], struck[0] if struck else ""))
        if progress:
            progress(len(rows) / len(BEARINGS))
    return pd.DataFrame(rows, columns=["bearing", "clear", "name", "usage", "in_the_way"])
