"""A report's account of the model: its constants, the range of its data, its accuracy and the rows that it left out."""

from functools import lru_cache

import numpy as np
import pandas as pd

from vibcore.arrays import numbers, texts
from vibcore.compliance.wording import counted
from vibcore.models import Model
from vibcore.models.blend import Blend
from vibcore.readings import judgeable
from vibcore.readings.columns import HEADINGS
from vibcore.report.accuracy import TITLES, score_table
from vibcore.report.accuracy_charts import law_text
from vibcore.site import Site
from vibcore.sources import BLAST
from vibcore.units import Units, figure
from vibcore.validation import SPLITS, validate


def model_facts(model: Model, units: Units) -> dict[str, str]:
    readings, facts = model.readings, {"Model": f"{TITLES[model.name]} ({model.name})"}
    if len(readings):
        shots = counted(len(set(model.blasts)), "blast" if model.source is BLAST else "fall")
        facts["Fitted to"] = f"{counted(len(readings), 'reading')} of {shots}"
        if "time" in readings and readings["time"].notna().any():
            facts["Fitted to"] += f", {readings['time'].min():%Y-%m-%d} to {readings['time'].max():%Y-%m-%d}"
        facts["Range of the data"] = "; ".join(
            f"{HEADINGS[name]} {figure(units.shown(name, min(values)))} to {units.text(name, max(values))}"
            for name in (*model.source.columns, "distance_m", "ppv_mm_s", "frequency_hz")
            if (values := pd.Series(numbers(readings, name)).dropna().tolist())
        )
        if isinstance(blend := model.fitted(), Blend):
            facts |= _blend_facts(blend, model)
    law = f"{law_text(model, units)}; standard deviation of ln PPV {model.site_law.sigma:.3f}"
    facts["Site law" if model.name.startswith("law") else "Site law, to compare"] = law
    if model.constants:
        facts["Constants entered"] = "K = {:g} mm/s and b = {:g}, in metric units".format(*model.constants)
    return facts


def _blend_facts(blend: Blend, model: Model) -> dict[str, str]:
    trend, titles = blend.backbone, [TITLES.get(name, name.capitalize()) for name in blend.names]
    powers = [
        f"{HEADINGS[column].lower()} to the power {exponent:.2f}"
        for column, exponent in zip(model.source.columns, trend.exponents, strict=True)
    ]
    between, within = trend.posterior.scales[-2:]
    facts = {
        f"Constants ({titles[0]})": f"PPV grows as {' and '.join(powers)}, and falls as distance to the power "
        f"{trend.b:.2f}. The standard deviation of ln PPV is {between:.3f} between shots and {within:.3f} within one."
    }
    places = (
        {"At a monitored place": 1, "Elsewhere": 0} if (model.survey.measured.station >= 0).any() else {"Members": 0}
    )
    for label, row in places.items():
        weights = (
            f"{title} {100 * it:.0f} %" for title, it in zip(titles, blend.weights[row], strict=True) if it > 0.005
        )
        facts[label] = f"{', '.join(weights)}; spread × {blend.calibration[row]:.2f}, as set by readings left out"
    return facts


@lru_cache(maxsize=4)
def left_out_scores(model: Model) -> pd.DataFrame:
    """Kept, since it takes most of a report's time and holds for every plan."""
    return validate(model.readings, [model.name], ("blasts", "stations"), model.seed, model.constants).scores


def accuracy_table(scores: pd.DataFrame) -> pd.DataFrame:
    tests = {SPLITS[split]: score_table(scores, split) for split in scores["split"].unique()}
    table = pd.concat(tests, names=["Test"]).reset_index("Test") if tests else pd.DataFrame()
    return table.filter(regex="^(?!Charge|Error over)")


def excluded_rows(site: Site) -> pd.DataFrame:
    """The readings that no model is fitted to, with the reason. Those that are not judged either come first."""
    judged = np.where(judgeable(site.readings), "yes", "no")
    table = _rows_with(site, "excluded", HEADINGS["excluded"])
    return table.assign(**{"Still judged": judged[table.index]}).sort_values("Still judged", kind="stable")


def edited_rows(site: Site) -> pd.DataFrame:
    return _rows_with(site, "edited", "Change")


def _rows_with(site: Site, column: str, heading: str) -> pd.DataFrame:
    readings = site.readings.reset_index(drop=True)
    origin, numbered = texts(readings, "origin"), "Row " + pd.Series(readings.index + 1, dtype="str")
    readings = readings.assign(origin=numbered.mask(origin != "", origin))[texts(readings, column) != ""]
    headings = {name: HEADINGS[name] for name in ("blast_id", "station", "distance_m", "ppv_mm_s")}
    return site.units.table(readings, {"origin": "Row", **headings, column: heading})
