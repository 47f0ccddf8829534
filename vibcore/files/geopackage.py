"""DataFrames as GeoPackage layers, through SQLite alone: GDAL is slow to load and does not keep types exactly."""

import sqlite3
import struct
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import shapely

from vibcore.arrays import numbers
from vibcore.errors import InputError
from vibcore.files.stored_cells import checksum, field_type, from_cells, kind_of, to_cells

MAX_COLUMNS = 1000
MAX_CELLS = 30_000_000

_SHAPE_HEADER = b"GP\x00\x01" + struct.pack("<i", 4326)
_WGS84 = (
    'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],'
    'UNIT["degree",0.0174532925199433],AXIS["Latitude",NORTH],AXIS["Longitude",EAST],AUTHORITY["EPSG","4326"]]'
)
_SKELETON = f"""
PRAGMA application_id = {int.from_bytes(b"GPKG")};
PRAGMA user_version = 10400;
CREATE TABLE gpkg_spatial_ref_sys (
    srs_name TEXT NOT NULL, srs_id INTEGER NOT NULL PRIMARY KEY, organization TEXT NOT NULL,
    organization_coordsys_id INTEGER NOT NULL, definition TEXT NOT NULL, description TEXT);
INSERT INTO gpkg_spatial_ref_sys VALUES
    ('Undefined Cartesian SRS', -1, 'NONE', -1, 'undefined', NULL),
    ('Undefined geographic SRS', 0, 'NONE', 0, 'undefined', NULL),
    ('WGS 84', 4326, 'EPSG', 4326, '{_WGS84}', NULL);
CREATE TABLE gpkg_contents (
    table_name TEXT NOT NULL PRIMARY KEY, data_type TEXT NOT NULL, identifier TEXT UNIQUE, description TEXT DEFAULT '',
    last_change DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ','now')),
    min_x DOUBLE, min_y DOUBLE, max_x DOUBLE, max_y DOUBLE, srs_id INTEGER REFERENCES gpkg_spatial_ref_sys(srs_id));
CREATE TABLE gpkg_geometry_columns (
    table_name TEXT NOT NULL UNIQUE REFERENCES gpkg_contents(table_name), column_name TEXT NOT NULL,
    geometry_type_name TEXT NOT NULL, srs_id INTEGER NOT NULL REFERENCES gpkg_spatial_ref_sys(srs_id),
    z TINYINT NOT NULL, m TINYINT NOT NULL, PRIMARY KEY (table_name, column_name))
"""


class Column(NamedTuple):
    field: str
    """Its name in SQL, where names that differ only in case would clash."""
    name: Any
    kind: str
    checksum: str


def start_geopackage(database: sqlite3.Connection) -> None:
    for statement in _SKELETON.split(";"):
        database.execute(statement)


def has_table(database: sqlite3.Connection, name: str) -> bool:
    """Whether this is a table of stored values. A view or a computed column could run for ever or fill the memory."""
    stored = "SELECT 1 FROM sqlite_master WHERE name = ? AND type = 'table' AND rootpage > 0"
    computed = "SELECT 1 FROM pragma_table_xinfo(?) WHERE hidden OR dflt_value IS NOT NULL"
    return bool(database.execute(stored, [name]).fetchone()) and not database.execute(computed, [name]).fetchone()


def write_layer(database: sqlite3.Connection, layer: str, table: pd.DataFrame, position: str | None) -> list[Column]:
    """Replaces a layer. `position` is what stands before "longitude" and "latitude", or None for a plain table."""
    _check_size(layer, *table.shape)
    columns, cells = [], []
    for field, (name, values) in zip(_field_names(table), table.items(), strict=True):
        kind = kind_of(values)
        cells.append(to_cells(values, kind))
        columns.append(Column(field, name, kind, checksum(name, kind, cells[-1])))
    fields = [f"{_quoted(column.field)} {field_type(column.kind)}" for column in columns]

    _drop_layer(database, layer)
    database.execute(
        "INSERT INTO gpkg_contents (table_name, data_type, identifier, srs_id) VALUES (?, ?, ?, ?)",
        [layer, "attributes", layer, None] if position is None else [layer, "features", layer, 4326],
    )
    if position is not None:
        shape = "GEOMETRY" if any(column.kind == "shape" for column in columns) else "POINT"
        database.execute("INSERT INTO gpkg_geometry_columns VALUES (?, 'geom', ?, 4326, 0, 0)", [layer, shape])
        fields.append(f"geom {shape}")
        cells.append(_drawn_shapes(table, position, columns))
    database.execute(f"CREATE TABLE {layer} ({', '.join(['fid INTEGER PRIMARY KEY NOT NULL', *fields])})")
    database.executemany(f"INSERT INTO {layer} VALUES (NULL{', ?' * len(cells)})", zip(*cells, strict=True))
    for change in ("INSERT", "UPDATE", "DELETE"):  # A house moved in a GIS would part from its distances.
        database.execute(
            f"CREATE TRIGGER {layer}_no_{change.lower()} BEFORE {change} ON {layer} "
            "BEGIN SELECT RAISE(ABORT, 'Change this layer in Vibcore, or edit a copy and import it'); END"
        )
    return columns


def read_layer(database: sqlite3.Connection, layer: str, columns: list[Column]) -> pd.DataFrame:
    """The table as it was written. Raises ValueError if it has changed since."""
    if not has_table(database, layer):
        raise ValueError(f"its {layer} are missing")
    _check_size(layer, database.execute(f"SELECT count(*) FROM {layer}").fetchone()[0], len(columns))
    if len({column.field.lower() for column in columns}) < len(columns):
        raise ValueError(f"its {layer} list a column twice")
    fields = ", ".join(["fid", *(f"{layer}.{_quoted(column.field)}" for column in columns)])
    rows = database.execute(f"SELECT {fields} FROM {layer} ORDER BY fid").fetchall()
    grid = np.array(rows, dtype=object).reshape(len(rows), len(columns) + 1)
    values = {}
    for place, column in enumerate(columns, start=1):
        cells = grid[:, place].tolist()
        if not field_type(column.kind) or checksum(column.name, column.kind, cells) != column.checksum:
            raise ValueError(f"column {column.name} of its {layer} is not as it was saved")
        values[place] = from_cells(cells, column.kind)
    return pd.DataFrame(values).set_axis([column.name for column in columns], axis=1) if values else pd.DataFrame()


def _check_size(layer: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * max(columns, 1) > MAX_CELLS:
        raise InputError(
            f"The site's {layer} have {rows:,} rows of {columns:,} columns, and a site holds at most {MAX_COLUMNS:,} "
            f"columns and {MAX_CELLS:,} cells a table. Remove the columns that you do not need."
        )


def _drop_layer(database: sqlite3.Connection, layer: str) -> None:
    """Also drops the index and the row count that a GIS may have added, which would go stale."""
    database.execute(f"DROP TABLE IF EXISTS {layer}")
    database.execute(f"DROP TABLE IF EXISTS rtree_{layer}_geom")
    for register in ("gpkg_extensions", "gpkg_ogr_contents", "gpkg_geometry_columns", "gpkg_contents"):
        if database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [register]).fetchone():
            database.execute(f"DELETE FROM {register} WHERE table_name = ?", [layer])


def _field_names(table: pd.DataFrame) -> list[str]:
    taken = {"", "fid", "geom"}
    fields = []
    for name in table.columns:
        field = str(name).replace("\0", "")
        while field.lower() in taken or field == "geometry":  # GIS libraries keep that name for the drawn shape.
            field += "_"
        taken.add(field.lower())
        fields.append(field)
    return fields


def _quoted(field: str) -> str:
    return '"' + field.replace('"', '""') + '"'


def _drawn_shapes(table: pd.DataFrame, position: str, columns: list[Column]) -> list[bytes | None]:
    """What a GIS draws for each row: its own shape, or else its position."""
    places = np.column_stack([numbers(table, position + axis) for axis in ("longitude", "latitude")])
    shapes = [
        struct.pack("<BIdd", 1, 1, *place) if known else None
        for place, known in zip(places.tolist(), np.isfinite(places.sum(axis=1)), strict=True)
    ]
    for column in columns:
        if column.kind == "shape":
            flat = shapely.force_2d(table[column.name].to_numpy(dtype=object, na_value=None))
            shapes = [own or point for own, point in zip(shapely.to_wkb(flat), shapes, strict=True)]
    return [shape and _SHAPE_HEADER + shape for shape in shapes]
