"""The 3D view: a field's bands as terraces, which climb towards the source."""

import copy

import numpy as np
import pydeck as pdk
from contourpy import FillType, contour_generator

from pages.parts.layers import Layers, line_layer
from vibcore.arrays import Floats
from vibcore.report.field_extent import across_m
from vibcore.report.field_layers import Drawing

PITCH = 50
_STEPS_ACROSS = 110
"""A terrace is as high as this share of the drawn ground's diagonal."""


def in_relief(drawing: Drawing, layers: Layers) -> Layers:
    """The terraces, and the layers with each point and line raised to the terrace that it stands on."""
    grid, levels = drawing.grid, drawing.bands.levels
    step_m = across_m(grid.bounds) / _STEPS_ACROSS

    def raised(points: Floats) -> list[list[float]]:
        rows = np.abs(points[:, 1:] - grid.latitudes).argmin(axis=1)
        columns = np.abs(points[:, :1] - grid.longitudes).argmin(axis=1)
        steps = np.searchsorted(levels, drawing.values[rows, columns], side="right")
        return np.column_stack([points, (steps * step_m).round(1)]).tolist()

    surface = contour_generator(grid.longitudes, grid.latitudes, drawing.values, fill_type=FillType.OuterOffset)
    edges, terraces = [-np.inf, *levels, np.inf], []
    for step, colour in enumerate(drawing.bands.colours):
        for points, starts in zip(*surface.filled(edges[step], edges[step + 1]), strict=True):
            rings = [ring.round(6).tolist() for ring in np.split(np.asarray(points), np.asarray(starts)[1:-1])]
            terraces.append({"rings": rings, "height": step * step_m, "colour": [*colour[:3], 240 * bool(colour[3])]})
    solid = {"get_polygon": "rings", "get_elevation": "height", "get_fill_color": "colour", "extruded": True}
    stack = [
        pdk.Layer(
            "SolidPolygonLayer",
            terraces,
            id="terraces",
            material={"ambient": 0.62, "specularColor": [0, 0, 0]},
            **solid,
        )
    ]
    for flat in line_layer("hatch", _hatching(drawing), [110, 118, 128, 110]) + layers:
        if flat.id in ("field", "contours") or not flat.data:
            continue
        layer = copy.copy(flat)
        if layer.type == "PathLayer":
            lines = [np.array(line) for line in flat.data]
            layer.data = [raised(line) for line in lines]
            if layer.id == "limit":  # It often runs along a terrace's edge, and must not saw up and down it.
                layer.data = [[[*at[:2], max(each[2] for each in line)] for at in line] for line in layer.data]
        else:
            places = raised(np.array([row["at"] for row in flat.data]))
            layer.data = [row | {"at": at} for row, at in zip(flat.data, places, strict=True)]
        stack.append(layer)
    return stack


def _hatching(drawing: Drawing) -> list[Floats]:
    """Strokes along every second diagonal of the grid, where the ground is outside the data."""
    places = np.column_stack(drawing.grid.centres())
    cells, strokes = np.arange(len(places)).reshape(drawing.hatched.shape), []
    for diagonal in (cells.diagonal(offset) for offset in range(-len(cells) + 1, len(cells), 2)):
        steps = np.flatnonzero(drawing.hatched.ravel()[diagonal])
        strokes += [places[diagonal[run]] for run in np.split(steps, np.flatnonzero(np.diff(steps) > 1) + 1)]
    return [stroke for stroke in strokes if len(stroke) > 1]
