"""The heights that a site's elevation model gives its things."""

from dataclasses import replace

import numpy as np
import pandas as pd

from vibcore.arrays import Floats, numbers
from vibcore.errors import InputError
from vibcore.geometry import ElevationModel
from vibcore.readings.positions import OWNERS, position
from vibcore.site import Site

OTHER_DATUM_M = 50


def raised(table: pd.DataFrame, elevation: ElevationModel | None) -> pd.DataFrame:
    """The table with its blank elevations taken from the model."""
    for column, stated, ground in _heights(table, elevation):
        table = table.assign(**{column: np.where(np.isnan(stated), ground, stated)})
    return table


def lowered(table: pd.DataFrame, elevation: ElevationModel | None) -> pd.DataFrame:
    """The table without the elevations that this model gave it."""
    for column, stated, ground in _heights(table, elevation):
        table = table.assign(**{column: np.where(stated == ground, np.nan, stated)})
    return table


def without_elevation(site: Site) -> Site:
    tables = {part: lowered(getattr(site, part), site.elevation) for part in ("readings", "blasts", "receptors")}
    return replace(site, elevation=None, **tables)


def check_datum(elevation: ElevationModel | None, *tables: pd.DataFrame) -> None:
    """Mine levels beside heights above the sea would put houses far above the blast, and so forecast too little."""
    gaps = np.concatenate([[], *(stated - ground for it in tables for _, stated, ground in _heights(it, elevation))])
    gaps = gaps[np.isfinite(gaps)]
    if len(gaps) and np.abs(gaps).min() > OTHER_DATUM_M:
        raise InputError(
            f"The stated elevations lie about {abs(np.median(gaps)):.0f} m from the elevation model's, so the two "
            "differ in datum or unit. Leave out either the model or the elevation columns."
        )


def _heights(table: pd.DataFrame, elevation: ElevationModel | None) -> list[tuple[str, Floats, Floats]]:
    return [
        (f"{owner}elevation_m", numbers(table, f"{owner}elevation_m"), elevation.at(*position(table, owner)).round(2))
        for owner in OWNERS
        if elevation and len(table) and f"{owner}longitude" in table
    ]
