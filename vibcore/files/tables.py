"""Files of readings and of receptors as DataFrames. Keywords are the fields of `Choices`."""

from pathlib import Path
from typing import Any

import pandas as pd

from vibcore.errors import InputError
from vibcore.files.choices import Choices
from vibcore.files.imports import add_to_site, import_path, import_table
from vibcore.readings.check import missing_columns
from vibcore.site import Site


def read_table(path: str | Path, crs: str | None = None, **choices: Any) -> pd.DataFrame:
    """The checked readings of a CSV or xlsx file, metric and in degrees. `excluded` and `warning` give its faults."""
    site, _ = add_to_site(Site(), import_path(path, Choices(crs, **choices), "readings"))
    require_complete(Path(path).name, site.readings)
    return without_bookkeeping(site.readings)


def read_receptors(path: str | Path, crs: str | None = None, **choices: Any) -> pd.DataFrame:
    """Receptors from a table or a GIS file: name, longitude, latitude, and a `geometry` for a building or a pipe."""
    return import_table(path, Choices(crs, **choices), "receptors")


def require_complete(name: str, readings: pd.DataFrame) -> None:
    stated = readings.drop(columns="distance_m") if readings["distance_m"].isna().all() else readings
    if missing := missing_columns(stated):
        remedy = "Name a column with --column, or give the blast log with --blasts and the stations with --receptors."
        raise InputError(f"{name} has no column for {'; nor for '.join(missing.values())}. {remedy}")


def without_bookkeeping(readings: pd.DataFrame) -> pd.DataFrame:
    return readings.drop(columns=["origin", "fingerprint"], errors="ignore")
