"""Things to draw on the map. Each builder gives a list of layers, for `show_map` to stack."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pydeck as pdk
import shapely
from numpy.typing import ArrayLike
from pydeck.types import String

from vibcore.arrays import Flags, Floats, numbers, texts
from vibcore.geometry import Bounds, moved, offsets
from vibcore.report import markers
from vibcore.report.field_image import Bands, field_png, rgb, round_levels
from vibcore.report.style import INK
from vibcore.site import Site
from vibcore.units import Units

Layers = list[pdk.Layer]
_SIDE = 2 * markers.SIZE
_ATLAS = markers.markers_svg(*markers.MARKERS, scale=2)
_ICONS = {name: {"x": at * _SIDE, "y": 0, "width": _SIDE, "height": _SIDE} for at, name in enumerate(markers.MARKERS)}


def _points(longitudes: ArrayLike, latitudes: ArrayLike, **columns: Any) -> list[dict[str, Any]]:
    """A row for each point that has a position. A column is a sequence, or one value for all."""
    positions = np.column_stack([longitudes, latitudes]).astype(float).round(6)
    cells = [np.broadcast_to(np.asarray(column, dtype=object), len(positions)) for column in columns.values()]
    rows = zip(np.isfinite(positions).all(axis=1), positions.tolist(), *cells, strict=True)
    # deck.gl would run text that starts with "@@" as an expression.
    return [
        {"at": at}
        | {name: f" {cell}" if str(cell)[:2] == "@@" else cell for name, cell in zip(columns, row, strict=True)}
        for placed, at, *row in rows
        if placed
    ]


def marker_layer(
    name: str, longitudes: ArrayLike, latitudes: ArrayLike, kinds: Any, tips: Any = "", size: int = 24
) -> Layers:
    """Symbols from `markers.MARKERS`, with tooltips in plain text."""
    rows = _points(longitudes, latitudes, kind=kinds, tip=tips)
    atlas = {"icon_atlas": String(_ATLAS), "icon_mapping": _ICONS, "get_icon": "kind", "get_size": size}
    return [pdk.Layer("IconLayer", rows, id=name, get_position="at", pickable=True, **atlas)]


def dot_layer(
    name: str, longitudes: ArrayLike, latitudes: ArrayLike, colours: ArrayLike, tips: Any = "", radius: float = 6
) -> Layers:
    """Round dots in [red, green, blue] colours: one for all, or one each."""
    each = np.broadcast_to(np.asarray(colours)[..., :3], (len(np.atleast_1d(longitudes)), 3))
    rows = _points(longitudes, latitudes, tip=tips, **dict(zip("rgb", each.T.tolist(), strict=True)))
    size = {"get_radius": radius, "radius_units": String("pixels"), "line_width_units": String("pixels")}
    paint = {"get_fill_color": "[r, g, b]", "stroked": True, "get_line_color": rgb(INK), "get_line_width": 0.7}
    return [pdk.Layer("ScatterplotLayer", rows, id=name, get_position="at", pickable=True, **size, **paint)]


def label_layer(
    name: str, longitudes: ArrayLike, latitudes: ArrayLike, labels: Any, colour: str = INK, below: int = 0
) -> Layers:
    """Text on a pale plate, `below` pixels under its position."""
    font = {"font_family": String("sans-serif"), "character_set": String("auto"), "font_settings": {"fontSize": 26}}
    plate = {"background": True, "get_background_color": [255, 255, 255, 205], "background_padding": [3, 1]}
    text = {"get_text": "text", "get_size": 12, "get_color": rgb(colour), "get_pixel_offset": [0, below]}
    rows = _points(longitudes, latitudes, text=labels)
    return [pdk.Layer("TextLayer", rows, id=name, get_position="at", pickable=False, **font, **plate, **text)]


def line_layer(name: str, lines: Iterable[ArrayLike], colour: Sequence[int], width: float = 1) -> Layers:
    """Lines of (longitude, latitude) points, `width` pixels wide."""
    rows = [np.round(np.asarray(line, dtype=float), 6).tolist() for line in lines]
    pen = {"get_color": list(colour), "get_width": width, "width_units": String("pixels"), "joint_rounded": True}
    return [pdk.Layer("PathLayer", rows, id=name, get_path="-", pickable=False, **pen)]


def shape_layer(name: str, shapes: Iterable[Any], colour: Sequence[int], width: float = 1.5) -> Layers:
    """The edges of shapely lines and polygons."""
    parts = shapely.get_parts([shape for shape in shapes if isinstance(shape, shapely.Geometry)])
    lines = [*shapely.get_rings(parts), *parts[shapely.get_dimensions(parts) == 1]]
    return line_layer(name, map(shapely.get_coordinates, lines), colour, width)


def image_layer(
    name: str, bounds: Bounds, values: Floats, bands: Bands, hatched: Flags | None = None, inside: Flags | None = None
) -> Layers:
    """A grid of values, whose row 0 is south, in bands of colour."""
    image = String(field_png(values, bands, hatched, inside))
    return [pdk.Layer("BitmapLayer", id=name, image=image, bounds=list(bounds), pickable=False)]


def scale_layer(bounds: Bounds, units: Units) -> Layers:
    """A scale bar along the box's southern edge. It lies on the ground, so it is true at every zoom."""
    west, south, east, north = bounds
    width = float(units.shown("distance_m", abs(offsets(west, south, east, south)[0])))
    length_m = units.stored("distance_m", round_levels(width / 1000, width / 4, most=9)[-1])
    middle = (west + east) / 2, south + 0.04 * (north - south)
    bar = moved(*middle, length_m * np.array([-0.5, -0.5, 0.5, 0.5]), length_m * np.array([0.03, 0, 0, 0.03]))
    label = label_layer("scale-label", [middle[0]], [middle[1]], units.text("distance_m", length_m), below=-11)
    return line_layer("scale", [np.column_stack(bar)], rgb(INK), 2) + label


@lru_cache(maxsize=4)
def _record_layers(site: Site) -> Layers:
    """Past blasts and monitoring points, each once, with its count of readings and its highest."""
    layers, readings, units = [], site.readings, site.units
    for end, label, kind in (("blast", "blast_id", "past blast"), ("station", "station", "monitor")):
        places = pd.DataFrame({axis: numbers(readings, f"{end}_{axis}") for axis in ("longitude", "latitude")})
        places = places.assign(name=texts(readings, label), ppv=numbers(readings, "ppv_mm_s"))
        found = places.groupby(["longitude", "latitude", "name"])["ppv"].agg(["size", "max"]).reset_index()
        tips = [
            f"{kind.capitalize()} {name}\nReadings: {count}, highest {units.text('ppv_mm_s', highest)}"
            for name, count, highest in zip(found["name"], found["size"], found["max"], strict=True)
        ]
        layers += marker_layer(kind, found["longitude"], found["latitude"], kind, tips, 22 if len(found) < 200 else 12)
    return layers


def site_layers(site: Site, receptors: bool = True) -> Layers:
    """What stands on the site: outlines, past blasts, monitoring points and, unless left out, plain receptors."""
    houses = site.receptors
    layers = shape_layer("outlines", [*site.outlines["geometry"], *houses.get("geometry", [])], [*rgb(INK), 220])
    layers += _record_layers(site)
    if receptors:
        layers += marker_layer("receptors", houses["longitude"], houses["latitude"], "receptor", texts(houses, "name"))
    return layers
