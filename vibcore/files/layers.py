"""GIS files as sheets with shapes.

GDAL picks its driver by a file's content, and several drivers follow paths and addresses. So GeoJSON, KML and
GeoPackage are read without it, and it is handed only what cannot be anything but a Shapefile or a drawing.
"""

import json
import re
import sqlite3
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import shapely

from vibcore.errors import InputError
from vibcore.files import sizes
from vibcore.files.choices import Choices, Question
from vibcore.files.mapping import outline_kind
from vibcore.files.sheets import Sheet, as_sheet
from vibcore.readings.keys import unique

DEGREES = "EPSG:4326"
_SHAPEFILE_MARK = (9994).to_bytes(4) + bytes(20)
_ENVELOPE_BYTES = (0, 32, 48, 48, 64)

Feature = tuple[dict[str, Any], Any]
"""Attributes, and a shapely shape or None."""


class Layer(NamedTuple):
    name: str
    features: Iterable[Feature]
    crs: str | None


def open_layers(name: str, data: bytes, choices: Choices) -> list[Sheet]:
    """A sheet for each layer. Shapes named as the pit or the boundary are taken out into sheets of their own."""
    from vibcore.files.drawings import dxf_layers

    readers = {".gpkg": _geopackage, ".zip": _shapefiles, ".kml": _kml, ".kmz": _kmz, ".dxf": dxf_layers}
    parts, count = [], 0
    try:
        for layer in readers.get(Path(name).suffix.lower(), _geojson)(name, data, choices):
            groups: dict[str, list[tuple[int, Feature]]] = {}
            for number, feature in enumerate(islice(layer.features, sizes.MAX_SHAPES + 1), 1):
                groups.setdefault(_outline(*feature), []).append((number, feature))
                count += 1
            sizes.check_count(name, count, sizes.MAX_SHAPES, "shapes")
            parts += [(kind or layer.name, rows, layer.crs, bool(kind)) for kind, rows in groups.items()]
            sizes.check_count(name, len(parts), sizes.MAX_COLUMNS, "layers")
    except shapely.errors.ShapelyError as error:
        raise InputError(f"{name} has a shape that is broken. Repair it, and export the file again.") from error
    titles = unique(title or Path(name).stem for title, *_ in parts)
    return [
        _sheet(name, title if len(parts) > 1 or named or outline_kind(title) else "", rows, crs)
        for title, (_, rows, crs, named) in zip(titles, parts, strict=True)
    ]


def _outline(attributes: dict[str, Any], shape: Any) -> str:
    names = [value for key, value in attributes.items() if key.lower() in ("name", "kind", "type", "layer")]
    kinds = [outline_kind(name) for name in names if isinstance(name, str)]
    return max(kinds, default="") if any(kinds) and shapely.get_dimensions(shape) > 0 else ""


def _sheet(file: str, part: str, features: list[tuple[int, Feature]], crs: str | None) -> Sheet:
    headers = list({key: None for _, (attributes, _) in features for key in attributes})
    sizes.check_count(file, len(headers), sizes.MAX_COLUMNS, "columns")
    rows = [(number, [attributes.get(key) for key in headers]) for number, (attributes, _) in features]
    shapes = pd.Series([shape for _, (_, shape) in features], [number for number, _ in features], dtype=object)
    return as_sheet(file, part, headers, rows, shapes=shapes, crs=crs, commas=True)


def _geojson(name: str, data: bytes, choices: Choices) -> Iterator[Layer]:
    document = json.loads(sizes.decoded(name, data, choices.encoding))
    features = document.get("features", [document if "geometry" in document else {"geometry": document}])
    sizes.check_count(name, len(features), sizes.MAX_SHAPES, "shapes")
    shapes = [shapely.geometry.shape(it["geometry"]) if it.get("geometry") else None for it in features]
    if declared := document.get("crs"):  # Older files name a grid, or link to one. A link is not followed.
        words = str(declared.get("properties", {}).get("name", ""))
        code = re.search(r"(?i)EPSG\D.*?(\d{4,6})$", words)
        crs = code[1] if code else DEGREES if words.endswith("CRS84") else None
    else:
        crs = None if (np.abs(shapely.get_coordinates(shapes)) > 360).any() else DEGREES
    attributes = [feature.get("properties") or {} for feature in features]
    yield Layer(str(document.get("name", "")), zip(attributes, shapes, strict=True), crs)


def _kmz(name: str, data: bytes, choices: Choices) -> Iterator[Layer]:
    archive = sizes.open_zip(name, data)
    for member in archive.namelist():
        if member.lower().endswith(".kml") and not member.startswith("__MACOSX"):
            yield from _kml(name, archive.read(member), choices)


def _kml(name: str, data: bytes, _choices: Choices) -> Iterator[Layer]:
    class WithoutEntities(ElementTree.TreeBuilder):
        def doctype(self, *_: object) -> None:
            raise InputError(f"{name} has a DOCTYPE, which can refer to other files. Export it again as plain KML.")

    root = ElementTree.fromstring(data, ElementTree.XMLParser(target=WithoutEntities()))
    if root.find(".//{*}Placemark") is None and root.find(".//{*}NetworkLink") is not None:
        raise InputError(f"{name} only links to other files, and links are not followed. Save the places themselves.")
    for folder in root.iter():
        if marks := folder.findall("{*}Placemark"):
            yield Layer(folder.findtext("{*}name", "").strip(), map(_placemark, marks), DEGREES)


def _placemark(mark: ElementTree.Element) -> Feature:
    def corners(element: ElementTree.Element) -> list[list[float]]:
        text = re.sub(r"\s*,\s*", ",", element.findtext(".//{*}coordinates", ""))
        return [[float(figure) for figure in corner.split(",")[:2]] for corner in text.split()]

    attributes: dict[str, Any] = {"name": mark.findtext("{*}name", "")}
    attributes |= {it.get("name", ""): it.findtext("{*}value") for it in mark.iterfind(".//{*}Data")}
    attributes |= {it.get("name", ""): it.text for it in mark.iterfind(".//{*}SimpleData")}
    shapes = [
        shapely.Polygon(corners(it.findall("{*}outerBoundaryIs")[0]), [*map(corners, it.findall("{*}innerBoundaryIs"))])
        for it in mark.iterfind(".//{*}Polygon")
    ]
    shapes += [
        shapely.LineString(corners(it)) for it in mark.findall(".//{*}LineString") + mark.findall("{*}LinearRing")
    ]
    # A point beside a shape only carries its label.
    shapes = shapes or [shapely.Point(corners(it)) for it in mark.iterfind(".//{*}Point")]
    return attributes, shapes[0] if len(shapes) == 1 else shapely.GeometryCollection(shapes)


def _geopackage(name: str, data: bytes, _choices: Choices) -> Iterator[Layer]:
    size = 0

    def rows(table: str) -> Iterator[dict[str, Any]]:
        # A view, a virtual table or a computed column could run for ever or reach outside the file.
        nonlocal size
        stored = "SELECT 1 FROM sqlite_master WHERE name = ? COLLATE NOCASE AND type = 'table' AND rootpage > 0"
        computed = "SELECT 1 FROM pragma_table_xinfo(?) WHERE hidden"
        if not database.execute(stored, [table]).fetchone() or database.execute(computed, [table]).fetchone():
            raise InputError(f"{name}: {table} is a view or is computed. Export the layer as a plain table.")
        cursor = database.execute('SELECT * FROM "{}"'.format(table.replace('"', '""')))
        for row in cursor:
            size += 1 + sum(len(cell) for cell in row if isinstance(cell, str | bytes))
            sizes.check_bytes(name, size)
            yield {column[0]: cell for column, cell in zip(cursor.description, row, strict=True)}

    def feature(row: dict[str, Any], column: str) -> Feature:
        blob = next(cell for key, cell in row.items() if key.lower() == column.lower())
        attributes = {key: cell for key, cell in row.items() if key.lower() not in ("fid", column.lower())}
        shape = blob and shapely.from_wkb(blob[8 + _ENVELOPE_BYTES[blob[3] >> 1 & 7] :])
        return {key: cell for key, cell in attributes.items() if not isinstance(cell, bytes)}, shape

    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(data[:18] + b"\1\1" + data[20:])  # QGIS leaves WAL mode on, which memory cannot do.
        database.execute("PRAGMA trusted_schema = OFF")
        grids = {
            it["srs_id"]: f"EPSG:{it['organization_coordsys_id']}"
            if it["organization"].upper() == "EPSG"
            else it["definition"]
            for it in rows("gpkg_spatial_ref_sys")
            if it["srs_id"] > 0 and it["definition"] != "undefined"
        }
        for it in list(rows("gpkg_geometry_columns")):
            features = (feature(row, it["column_name"]) for row in rows(it["table_name"]))
            yield Layer(it["table_name"], features, grids.get(it["srs_id"]))


def _shapefiles(name: str, data: bytes, choices: Choices) -> Iterator[Layer]:
    archive = sizes.open_zip(name, data)
    members = {member.lower(): member for member in archive.namelist() if not member.startswith("__MACOSX")}
    stems = [member.removesuffix(".shp") for member in members if member.endswith(".shp")]
    if not stems:
        raise InputError(f"{name} holds no Shapefile. Unzip it, and load the files in it.")
    for stem in stems:
        endings = [ending for ending in ("shp", "shx", "dbf", "cpg", "prj") if f"{stem}.{ending}" in members]
        parts = {ending: archive.read(members[f"{stem}.{ending}"]) for ending in endings}
        title = PurePosixPath(members[f"{stem}.shp"]).stem
        if "shx" not in parts or not parts["shp"].startswith(_SHAPEFILE_MARK):
            raise InputError(f"{name}: {title} is not a whole Shapefile. Zip its .shp, .shx, .dbf and .prj files.")
        crs = parts.pop("prj", b"").decode("latin-1").strip()
        states_encoding = "cpg" in parts or parts.get("dbf", b"")[29:30] not in (b"", b"\0", b"\x57")
        try:
            features = through_gdal(name, parts, encoding=None if states_encoding else choices.encoding)
        except UnicodeError as error:
            raise Question(f"{name} is not {choices.encoding} text.", "encoding") from error
        yield Layer(title, features, crs if "[" in crs else None)


def through_gdal(name: str, parts: dict[str, bytes], **options: Any) -> list[Feature]:
    """Reads files, given by their endings, alone in a folder under a name of our own. The first is the one opened."""
    from pyogrio import raw

    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        for ending, content in parts.items():
            Path(folder, f"layer.{ending}").write_bytes(content)
        path = Path(folder, f"layer.{next(iter(parts))}")
        about, _, shapes, columns = raw.read(path, force_2d=True, max_features=sizes.MAX_SHAPES + 1, **options)
    sizes.check_count(name, len(shapes), sizes.MAX_SHAPES, "shapes")
    rows = zip(shapely.from_wkb(shapes, on_invalid="fix"), *(column.tolist() for column in columns), strict=True)
    return [(dict(zip(about["fields"], cells, strict=True)), shape) for shape, *cells in rows]
