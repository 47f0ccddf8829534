"""Each part of a site as a table, and back. What comes back is checked, since anyone may have written the file."""

from dataclasses import asdict
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd

from vibcore.geometry import ElevationModel, Grid
from vibcore.site import Settings

POSITIONS = {
    "readings": "station_",
    "blasts": "blast_",
    "receptors": "",
    "outlines": "",
    "limits": None,
    "plans": None,
    "elevation": None,
    "settings": None,
}
"""Every field of `Site`, with what stands before "longitude" and "latitude" in the columns that a GIS draws."""

_EDGES = ["west", "south", "east", "north"]


def to_table(part: str, value: Any) -> pd.DataFrame:
    if part == "settings":
        values = asdict(value)
        return pd.DataFrame({"name": list(values), "value": pd.Series(list(values.values()), dtype=object)})
    if part in ("limits", "plans"):
        return pd.DataFrame({part.removesuffix("s"): pd.Series(list(value), dtype=object)})
    if part == "elevation":
        if value is None:
            return pd.DataFrame()
        cell = "<f4" if value.heights_m.dtype == np.float32 else "<f8"
        heights = {"rows": value.grid.rows, "cell": cell, "heights_m": value.heights_m.astype(cell).tobytes()}
        return pd.DataFrame([dict(zip(_EDGES, value.grid.bounds, strict=True)) | heights])
    return value


def from_table(part: str, table: pd.DataFrame) -> Any:
    """Raises ValueError, KeyError or TypeError for a table that `to_table` could not have made."""
    if part == "settings":
        return _settings(dict(zip(table["name"], table["value"], strict=True)))
    if part in ("limits", "plans"):
        values = tuple(table[part.removesuffix("s")])
        if not all(isinstance(value, str if part == "limits" else dict) for value in values):
            raise ValueError(f"its {part} cannot be read")
        return values
    if part == "elevation":
        return _elevation(table.iloc[0]) if len(table) else None
    return table


def _settings(values: dict[str, Any]) -> Settings:
    hints = get_type_hints(Settings)
    values = {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}
    for name, value in values.items():
        if name not in hints or not _fits(value, hints[name]):
            raise ValueError(f"its setting {name} cannot be read")
    settings = Settings(**values)
    if not 0.5 <= settings.confidence < 1 or settings.units not in ("metric", "us"):
        raise ValueError("its confidence or its units are impossible")
    return settings


def _fits(value: Any, hint: Any) -> bool:
    origin, members = get_origin(hint), get_args(hint)
    if origin is tuple:
        if isinstance(value, tuple) and members[-1] is ...:
            members = members[:1] * len(value)
        return isinstance(value, tuple) and len(value) == len(members) and all(map(_fits, value, members, strict=True))
    if members and origin is not dict:
        return any(_fits(value, member) for member in members)
    return isinstance(value, int | float if hint is float else origin or hint)


def _elevation(row: pd.Series) -> ElevationModel:
    cell = {name: np.dtype(name) for name in ("<f4", "<f8")}[row["cell"]]
    heights = np.frombuffer(row["heights_m"], cell).reshape(row["rows"], -1)
    west, south, east, north = (float(row[edge]) for edge in _EDGES)
    if not (west < east and south < north and heights.size):
        raise ValueError("its elevation model covers no ground")
    return ElevationModel(Grid((west, south, east, north), *heights.shape), heights)
