"""WNMF's inverse answers beside the planner's, as a table and a sentence."""

import numpy as np
import pandas as pd

from vibcore.papers.fill import COVERAGE
from vibcore.papers.inverse import Answers
from vibcore.planning.allowance import rounded_down
from vibcore.report.field_layers import percent
from vibcore.report.verdicts import chance_text
from vibcore.site import Site
from vibcore.units import figure


def inverse_table(found: Answers, site: Site) -> pd.DataFrame:
    units, column = site.units, found.size_column

    def text(column: str, stored: float) -> str:
        return units.text(column, stored) if 0 < stored < np.inf else "beyond the data"

    def ranged(column: str, values: list[float]) -> str:
        low, high = (figure(units.shown(column, end)) for end in values[1:])
        return f"{text(column, values[0])} ({low} to {high})"

    safe = rounded_down(units.shown(column, found.planner_size), 3)
    level, noun = units.text("ppv_mm_s", found.ppv_mm_s), "Charge" if column == "charge_kg" else "Mass"
    rows = {
        f"{noun} that gives {level} at {text('distance_m', found.distance_m)}": (
            text(column, found.wnmf_size),
            ranged(column, found.filled_size),
            f"{figure(safe)} {units.symbol(column)}" if safe else "beyond the data",
        ),
        f"Reach of {level} from {text(column, found.size)}": (
            text("distance_m", found.wnmf_reach_m),
            ranged("distance_m", found.filled_reach_m),
            text("distance_m", found.planner_reach_m),
        ),
    }
    headings = ["WNMF as published", f"WNMF gap filling ({percent(COVERAGE)} range)", "Planner"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=headings).rename_axis("Question")


def inverse_advice(found: Answers, site: Site) -> str:
    size = site.units.text(found.size_column, found.wnmf_size)
    return (
        f"Plan by the planner's figures, which hold {percent(site.settings.confidence)} of the time; its reach covers "
        f"every direction. WNMF's are guesses with no margin: at {size}, "
        f"the chance of exceeding this PPV is {chance_text(found.chance_at_wnmf_size)}."
    )
