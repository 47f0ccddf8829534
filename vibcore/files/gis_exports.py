"""Grids as GeoTIFF, and layers of shapes as GeoJSON, GeoPackage, KML and DXF."""

import json
import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
import pandas as pd
import shapely

from vibcore.arrays import Floats
from vibcore.errors import InputError
from vibcore.files.choices import Choices
from vibcore.files.grids import epsg_grid, fit_local_grid
from vibcore.geometry import Grid, offsets

Layers = Mapping[str, pd.DataFrame]
"""Tables with a `name`, a `colour` such as #c4161c, and a shapely `geometry` in WGS 84 degrees."""

_UNPRINTABLE = r"[\x00-\x1f\ufffe\uffff]"
# CAD programs read these as formatting, and GDAL does not escape them. They pass through it as private letters.
_CAD_ESCAPES = {"{": ("\ue000", rb"\{"), "}": ("\ue001", rb"\}"), "%%": ("\ue002", rb"\U+0025\U+0025")}


@dataclass(frozen=True)
class DrawingGrid:
    """The flat grid of a CAD drawing, which the file itself cannot name."""

    name: str
    place: Callable[[Floats, Floats], tuple[Floats, Floats]]
    crs: Any = None


def drawing_grid(choices: Choices, longitude: float, latitude: float) -> DrawingGrid:
    """The local or projected grid that the choices name; else the UTM zone of this place."""
    from pyproj import Transformer

    if choices.control_points:
        local = fit_local_grid(choices)

        def place(longitudes: Floats, latitudes: Floats) -> tuple[Floats, Floats]:
            east, north = offsets(*local.origin, longitudes, latitudes)
            points = local.centre + (east + 1j * north) / local.factor
            return points.real, points.imag

        return DrawingGrid(f"the site's local grid ({choices.grid_unit})", place)
    crs = epsg_grid(choices.crs or 4326)
    if crs.is_geographic:
        crs = epsg_grid((32601 if latitude >= 0 else 32701) + int((longitude + 180) % 360 // 6))
    return DrawingGrid(
        f"{crs.name} (EPSG:{crs.to_epsg()})", Transformer.from_crs(4326, crs, always_xy=True).transform, crs
    )


def geotiff(grid: Grid, bands: Mapping[str, tuple[Floats, str]], tags: Mapping[str, object]) -> bytes:
    """`bands` gives each name its values, whose row 0 is south, and their unit."""
    from rasterio import Affine, MemoryFile

    west, south, east, north = grid.bounds
    cells = Affine((east - west) / grid.columns, 0, west, 0, (south - north) / grid.rows, north)
    shape = {"width": grid.columns, "height": grid.rows, "count": len(bands), "dtype": "float32", "nodata": np.nan}
    with MemoryFile() as file:
        with file.open(driver="GTiff", crs="EPSG:4326", transform=cells, compress="deflate", **shape) as image:
            image.write(np.array([values[::-1] for values, _ in bands.values()], dtype="float32"))
            image.descriptions, image.units = tuple(bands), tuple(unit for _, unit in bands.values())
            image.update_tags(**tags)
        return file.read()


def geopackage(layers: Layers) -> bytes:
    return _written("GPKG", layers)


def geojson(layers: Layers, title: str) -> bytes:
    """One collection, in which each feature names its `layer`."""
    features = [
        {"type": "Feature", "properties": {"layer": layer} | facts, "geometry": shapely.geometry.mapping(shape)}
        for layer, table in layers.items()
        for facts, shape in _features(table)
    ]
    return json.dumps(
        {"type": "FeatureCollection", "description": title, "features": features}, ensure_ascii=False
    ).encode()


def kml(layers: Layers, title: str) -> bytes:
    """A folder for each layer. Nothing goes into a description, which Google Earth would run as a web page."""
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    _add(document := _add(root, "Document"), "name", title)
    for layer, table in layers.items():
        _add(folder := _add(document, "Folder"), "name", layer)
        for facts, shape in _features(table):
            _add(mark := _add(folder, "Placemark"), "name", facts.pop("name"))
            style, colour = _add(mark, "Style"), "ff" + bytes.fromhex(facts.pop("colour")[1:])[::-1].hex()
            _add(_add(style, "IconStyle"), "color", colour)
            _add(line := _add(style, "LineStyle"), "color", colour)
            _add(line, "width", 2)
            _add(_add(style, "PolyStyle"), "fill", 0)
            data = _add(mark, "ExtendedData")
            for name, value in facts.items():
                _add(SubElement(data, "Data", name=name), "value", value)
            parts = shapely.get_parts(shapely.get_parts(shape))
            holder = _add(mark, "MultiGeometry") if len(parts) > 1 else mark
            for part in parts:
                _add_shape(holder, part)
    return tostring(root, "utf-8", xml_declaration=True)


def _add(parent: Element, tag: str, text: object = None) -> Element:
    child = SubElement(parent, tag)
    child.text = None if text is None else re.sub(_UNPRINTABLE, " ", str(text))
    return child


def _add_shape(parent: Element, shape: shapely.Geometry) -> None:
    element = _add(parent, shape.geom_type)
    if isinstance(shape, shapely.Polygon):
        for place, ring in enumerate(shapely.get_rings(shape)):
            _add_shape(_add(element, "innerBoundaryIs" if place else "outerBoundaryIs"), ring)
    else:
        _add(element, "coordinates", " ".join(f"{x},{y}" for x, y in shapely.get_coordinates(shape).tolist()))


def _features(table: pd.DataFrame) -> Iterator[tuple[dict[str, Any], shapely.Geometry]]:
    """Each row's values as JSON has them, less the blank ones, and its shape to the centimetre."""
    rows = json.loads(table.drop(columns="geometry").to_json(orient="records"))
    shapes = shapely.transform(table["geometry"].to_numpy(), lambda points: points.round(7))
    for row, shape in zip(rows, shapes, strict=True):
        yield {name: value for name, value in row.items() if value is not None}, shape


def dxf(layers: Layers, title: str, grid: DrawingGrid) -> bytes:
    """Each shape as lines on its layer, and its name as text on a layer beside it."""
    table = pd.concat([table.assign(layer=name) for name, table in layers.items()], ignore_index=True)
    shapes = shapely.transform(table["geometry"].to_numpy(), lambda points: np.column_stack(grid.place(*points.T)))
    west, south, east, north = shapely.total_bounds(shapes)
    if not np.isfinite([west, south, east, north]).all():
        raise InputError(f"The site lies outside {grid.name}. Choose another grid.")
    height = max(east - west, north - south, 100) / 250
    edges = np.where(shapely.get_dimensions(shapes) == 2, shapely.boundary(shapes), shapes)
    names = table["layer"].str.upper()
    if "verdict" in table:
        names += ("_" + table["verdict"].str.upper().str.replace(" ", "_")).fillna("")

    def label(words: str, colour: str) -> str:
        words = re.sub(_UNPRINTABLE, " ", words).replace("\\", "\\\\").replace('"', '\\"')
        for code, (stand_in, _) in _CAD_ESCAPES.items():
            words = words.replace(code, stand_in)
        return f'LABEL(t:"{words}",s:{height:.3g}g,p:1,c:{colour})'

    rows = [
        *zip(names, "PEN(c:" + table["colour"] + ")", edges, strict=True),
        *zip(
            names + "_TEXT",
            map(label, table["name"], table["colour"], strict=True),
            shapely.point_on_surface(shapes),
            strict=True,
        ),
        ("TITLE", label(f"{title}. Grid: {grid.name}", "#7b8794"), shapely.Point(west, north + 2 * height)),
    ]
    content = _written("DXF", {"entities": pd.DataFrame(rows, columns=["Layer", "OGR_STYLE", "geometry"])}, grid.crs)
    for stand_in, escaped in _CAD_ESCAPES.values():
        content = content.replace(rf"\U+{ord(stand_in):04x}".encode(), escaped)
    return content


def _written(driver: str, layers: Layers, crs: Any = 4326) -> bytes:
    from geopandas import GeoDataFrame
    from pyogrio import write_dataframe

    with TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'crs' was not provided")  # A local grid has none.
        path = Path(folder) / f"export.{driver.lower()}"
        for name, table in layers.items():
            write_dataframe(GeoDataFrame(table, crs=crs), path, name, driver, promote_to_multi=False)
        return path.read_bytes()
