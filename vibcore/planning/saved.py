"""Plans as they stood when saved: plain JSON values, compared with each other and with what was then measured."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from vibcore import __version__
from vibcore.arrays import numbers, texts
from vibcore.assessment import assess, headline
from vibcore.compliance.judge import peaks
from vibcore.compliance.places import link_places
from vibcore.models import Model
from vibcore.planning.allowance import chance_of_any, largest_size
from vibcore.readings import judgeable
from vibcore.scenario import Shot, as_plain, forecast_receptors
from vibcore.site import Site

Plan = dict[str, Any]
_FORESEEN = ("name", "verdict", "median_mm_s", "bound_mm_s", "limit_mm_s")


def make_plan(model: Model, site: Site, shots: Sequence[Shot], name: str = "") -> Plan:
    """The shots with their whole answer. `max_charge_kg` is `max_mass_kg` and `max_drop_height_m` for a collapse."""
    forecast = forecast_receptors(model, site, shots)
    verdicts = assess(forecast, site).assign(station=texts(site.receptors, "station"))
    plan: Plan = {"name": name, "saved": datetime.now().isoformat(timespec="minutes")} if name else {}
    for column in reversed(model.source.columns):
        allowance = largest_size(forecast, site, shots, column)
        plan[f"max_{column}"] = allowance and allowance.size
        plan["limited_by"] = allowance and allowance.limited_by
        plan["limited_by_airblast"] = bool(allowance and allowance.airblast)
    risk = chance_of_any(forecast, site)
    return plan | {
        "headline": headline(verdicts, site, "receptor"),
        "chance_of_any": None if np.isnan(risk) or forecast.screening else risk,
        "confidence": site.settings.confidence,
        "model": model.name,
        "readings": len(model.readings),
        "simulated": site.simulated,
        "notes": list(model.notes),
        "version": __version__,
        "shots": as_plain(shots),
        "receptors": json.loads(verdicts.to_json(orient="records")),
    }


def plan_shots(plan: Plan) -> tuple[Shot, ...]:
    return tuple(Shot(**values) for values in plan["shots"])


def compare_plans(first: Plan, second: Plan) -> pd.DataFrame:
    """A row per receptor, with verdict and bound under `first_` and `second_`, and the bound's relative `change`."""

    def side(plan: Plan, prefix: str) -> pd.DataFrame:
        table = pd.DataFrame(plan["receptors"], columns=["name", "verdict", "bound_mm_s"]).astype({"bound_mm_s": float})
        return table.set_index(["name", table.groupby("name").cumcount()]).add_prefix(prefix)

    both = pd.concat([side(first, "first_"), side(second, "second_")], axis=1).droplevel(1).reset_index()
    return both.assign(change=both["second_bound_mm_s"] / both["first_bound_mm_s"] - 1)


def against_readings(plan: Plan, readings: pd.DataFrame) -> pd.DataFrame:
    """The readings of the blast as fired, each beside the plan's forecast for the receptor where it was taken.

    `measured_mm_s` is of the quantity that was forecast, or the most that it can have been.
    """
    foreseen = pd.DataFrame(plan["receptors"], columns=[*_FORESEEN, "longitude", "latitude", "station", "quantity"])
    readings = readings[judgeable(readings)]
    places, pairs = link_places(Site(receptors=foreseen), readings, airblast=False)
    pairs = places[places["receptor"]].reset_index().merge(pairs, on="post")
    table, taken = foreseen.iloc[pairs["index"]].reset_index(drop=True), readings.iloc[pairs["row"]]
    low, high = np.full((2, len(table)), np.nan)
    for quantity, rows in table.groupby("quantity").indices.items():
        found = peaks(taken.iloc[rows], quantity)
        low[rows], high[rows] = np.fmax.reduce(found.low), np.fmax.reduce(found.high)
    bound = numbers(table, "bound_mm_s")
    outcome = np.select([low > bound, high <= bound], ["over the bound", "under the bound"], "cannot tell")
    return table[list(_FORESEEN)].assign(measured_mm_s=np.where(np.isinf(high), low, high), outcome=outcome)
