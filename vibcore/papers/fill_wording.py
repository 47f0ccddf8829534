"""Filled gaps in words and as a table, for the page and the command."""

import numpy as np
import pandas as pd

from vibcore.arrays import texts
from vibcore.papers.fill import COVERAGE, FEWEST_KNOWN, FILLABLE, Filled, range_columns
from vibcore.readings.columns import HEADINGS
from vibcore.readings.measured import filled
from vibcore.units import Units

RULES = (
    f"Estimates, not measurements. Low to high is meant to hold {COVERAGE * 100:.0f} % of true values. "
    "Filled values stay marked, and are never fitted or judged against a limit."
)


def fill_summary(readings: pd.DataFrame) -> str:
    counts = {HEADINGS[column]: int(filled(readings, column).sum()) for column in FILLABLE}
    return ", ".join(f"{words} in {count:,} row{'s' * (count > 1)}" for words, count in counts.items() if count)


def fill_notes(found: Filled) -> list[str]:
    return [
        f"{HEADINGS[column]}: {count:,} left blank. A fill needs {FEWEST_KNOWN} measured values to learn from "
        "(of as many blasts, for a charge), and a measured value in its own row."
        for column, count in found.left.items()
    ]


def fill_table(readings: pd.DataFrame, units: Units) -> pd.DataFrame:
    """A row per filled cell."""
    named = {HEADINGS[name]: texts(readings, name) for name in ("blast_id", "station") if name in readings}
    rows, parts = pd.DataFrame({"Row": np.arange(len(readings)) + 1, **named}), []
    for column in FILLABLE:
        sources = zip(("Estimate", "Low", "High"), (column, *range_columns(column)), strict=True)
        # In a file that was read back, the ranges are text like any other extra column.
        cells = pd.DataFrame({heading: readings.get(name, np.nan) for heading, name in sources}, readings.index)
        values = units.shown(column, cells.apply(pd.to_numeric, errors="coerce").reset_index(drop=True))
        parts.append(rows.assign(Missing=units.label(column, HEADINGS[column]), **values)[filled(readings, column)])
    return pd.concat(parts).sort_values("Row", kind="stable", ignore_index=True)
