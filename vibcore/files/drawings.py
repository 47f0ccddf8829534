"""DXF drawings: each layer's shapes, named by the text written on or beside them."""

import re
from collections.abc import Iterator

import numpy as np
import shapely

from vibcore.errors import InputError
from vibcore.files import sizes
from vibcore.files.choices import Choices
from vibcore.files.layers import Layer, through_gdal

_START = re.compile(r"\s*(?:999\r?\n.*\n\s*)*0\r?\nSECTION\r?\n")
_ESCAPED = re.compile(r"[^\n\r -~]|[<\"`]")
"""With no < or quotation mark left, GDAL cannot take the file for XML or JSON. It also garbles text beyond ASCII."""
_LABEL_REACH = 15
"""In the drawing's metres or feet."""


def dxf_layers(name: str, data: bytes, choices: Choices) -> Iterator[Layer]:
    from pyogrio import set_gdal_config_options

    if data.startswith(b"AutoCAD Binary DXF"):
        raise InputError(f"{name} is a binary DXF. Save it as an ASCII DXF.")
    text = sizes.decoded(name, data, choices.encoding)
    if not (start := _START.match(text)):
        raise InputError(f"{name} is not a DXF drawing. Export it again.")
    text = "0\nSECTION\n" + _ESCAPED.sub(lambda found: f"`{ord(found[0])}`", text[start.end() :].replace("\t", " "))
    # A block is a symbol that stands at a point. Drawn out, blocks within blocks can multiply without end.
    set_gdal_config_options({"DXF_INLINE_BLOCKS": False})
    layers: dict[str, list[shapely.Geometry]] = {}
    labels: list[tuple[str, str, shapely.Geometry]] = []
    for attributes, shape in through_gdal(name, {"dxf": text.encode("ascii")}, layer="entities"):
        if shape is None or attributes.get("PaperSpace") == 1 or "Dimension" in (attributes["SubClasses"] or ""):
            continue
        layer = _unescaped(attributes["Layer"] or "0")
        if attributes["Text"] and shape.geom_type == "Point" and not attributes.get("BlockName"):
            labels.append((layer, _unescaped(attributes["Text"]), shape))
        else:
            layers.setdefault(layer, []).append(shape)
    places = shapely.STRtree([place for *_, place in labels])
    for layer, drawn in layers.items():
        shapes = _closed(np.array(drawn))
        nearest = dict(places.query_nearest(shapes, max_distance=_LABEL_REACH, all_matches=False).T.tolist())
        names = [{"name": labels[nearest[at]][1] if at in nearest else ""} for at in range(len(shapes))]
        yield Layer(layer, zip(names, shapes, strict=True), None)
    for layer in dict.fromkeys(layer for layer, *_ in labels if layer not in layers):
        yield Layer(layer, [({"name": words}, place) for on, words, place in labels if on == layer], None)


def _closed(shapes: np.ndarray) -> list[shapely.Geometry]:
    """Separate strokes joined end to end, and every line that closes as an area."""
    strokes = (shapely.get_type_id(shapes) == shapely.GeometryType.LINESTRING) & (shapely.get_num_points(shapes) == 2)
    joined = shapely.get_parts(shapely.line_merge(shapely.MultiLineString(list(shapes[strokes]))))
    return [
        shapely.Polygon(shape.coords) if shape.is_closed and shapely.get_num_points(shape) > 3 else shape
        for shape in (*shapes[~strokes], *joined)
    ]


def _unescaped(text: str) -> str:
    return re.sub(r"`(\d+)`|\\U\+([0-9A-Fa-f]{4})", lambda it: chr(int(it[1]) if it[1] else int(it[2], 16)), text)
