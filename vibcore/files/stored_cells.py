"""A table's columns as SQLite values and back, exactly, whatever their type."""

import datetime
import hashlib
import json
import re
from typing import Any

import numpy as np
import pandas as pd
import shapely

# A stored type name reaches pandas only if it matches: "S999999999" would claim a gigabyte a cell.
_FIELD_TYPES = {
    r"[Ff]loat(32|64)": "REAL",
    r"(U?Int|u?int)(8|16|32)|[Ii]nt64": "INTEGER",
    r"bool(ean)?": "BOOLEAN",
    r"datetime64\[(s|ms|us|ns)\]": "DATETIME",
    r"str(ing)?|text|shape|object|category|[Uu][Ii]nt64|(datetime|timedelta)64\[\w+(, [\w/+:-]+)?\]": "TEXT",
    r"bytes": "BLOB",
}
_PLAIN_TEXT = ("str", "string", "text")
_TAGGED: dict[str, Any] = {
    "datetime": pd.Timestamp,
    "date": datetime.date.fromisoformat,
    "time": datetime.time.fromisoformat,
    "duration": pd.Timedelta,
    "missing": {"<NA>": pd.NA, "NaT": pd.NaT}.__getitem__,
}


def field_type(kind: str) -> str:
    """The GeoPackage type that holds a kind of column; empty if there is none."""
    return next((field for pattern, field in _FIELD_TYPES.items() if re.fullmatch(pattern, kind)), "")


def kind_of(column: pd.Series) -> str:
    """The column's pandas type, or for a column of objects what it holds: text, bytes, shape or a mixture."""
    kind = str(column.dtype)
    if kind != "object" and field_type(kind):
        return kind
    held = {type(cell) for cell in column if cell is not None}
    if any(issubclass(holder, shapely.Geometry) for holder in held):
        return "shape"
    return "text" if held <= {str} else "bytes" if held == {bytes} else "object"


def to_cells(column: pd.Series, kind: str) -> list[Any]:
    if kind == "shape":
        return shapely.to_geojson(column.to_numpy(dtype=object, na_value=None)).tolist()
    if field_type(kind) == "DATETIME":
        times = column.to_numpy()
        rounded = times.astype("datetime64[ms]")  # The GeoPackage's own form, wherever it loses nothing.
        times = rounded if np.array_equal(rounded, times, equal_nan=True) else times
        return np.where(column.isna(), np.array(None), np.datetime_as_string(times)).tolist()
    if field_type(kind) == "TEXT" and kind not in _PLAIN_TEXT:
        return [json.dumps(cell, default=_tagged, ensure_ascii=False) for cell in column]
    if field_type(kind) == "BOOLEAN":
        column = column.astype("Int8")
    return column.to_numpy(dtype=object, na_value=None).tolist()


def from_cells(cells: list[Any], kind: str) -> pd.Series:
    if kind == "shape":
        for cell in filter(None, cells):
            json.loads(cell)  # Refuses deep nesting, which would crash GEOS and the server with it.
        return pd.Series(shapely.from_geojson(np.array(cells, dtype=object)), dtype=object)
    if field_type(kind) == "DATETIME":
        return pd.Series(np.array(cells, dtype=kind))
    if field_type(kind) == "TEXT" and kind not in _PLAIN_TEXT:
        cells = [json.loads(cell, object_hook=_untagged) for cell in cells]
    return pd.Series(cells, dtype=object if kind in ("text", "bytes") else kind)


def checksum(name: object, kind: str, cells: list[Any]) -> str:
    """SQLite notices broken pages but not a changed digit, so each column carries its own hash."""
    if field_type(kind) == "REAL":
        content = (np.array(cells, dtype="<f8") + 0.0).tobytes()  # SQLite drops the sign of −0.
    elif field_type(kind) == "BLOB":
        content = b"|".join(cell or b"" for cell in cells)
    else:
        content = json.dumps(cells).encode()
    return hashlib.sha256(json.dumps([name, kind]).encode() + content).hexdigest()[:16]


def _tagged(cell: Any) -> Any:
    if cell is pd.NA or cell is pd.NaT:
        return {"$missing": str(cell)}
    if isinstance(cell, datetime.timedelta):
        return {"$duration": pd.Timedelta(cell).isoformat()}
    for tag in ("datetime", "date", "time"):
        if isinstance(cell, getattr(datetime, tag)):
            return {f"${tag}": cell.isoformat()}
    if isinstance(cell, np.generic | np.ndarray):
        return cell.tolist()
    raise TypeError(f"a site file cannot hold a {type(cell).__name__}")


def _untagged(mapping: dict[str, Any]) -> Any:
    if len(mapping) == 1:
        [(key, value)] = mapping.items()
        if key.startswith("$") and key[1:] in _TAGGED:
            return _TAGGED[key[1:]](value)
    return mapping
