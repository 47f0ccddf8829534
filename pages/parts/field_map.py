"""A forecast on the map: its field, limit line, sources and verdicts. The same for a blast and for a collapse."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
import streamlit as st

from pages.parts.layers import Layers, dot_layer, image_layer, label_layer, line_layer, marker_layer, site_layers
from pages.parts.map import legend, show_map
from pages.parts.verdicts import verdict_layers
from vibcore.geometry import Bounds
from vibcore.models import Model
from vibcore.report.field_extent import holds, opening_view, shot_points, site_bounds, surroundings, working_area
from vibcore.report.field_image import rgb
from vibcore.report.field_layers import Drawing, draw_field, layer_titles
from vibcore.report.markers import LIMIT_RED
from vibcore.report.style import INK
from vibcore.report.verdicts import SIGNS
from vibcore.scenario import Shot
from vibcore.site import Site

field_drawing = lru_cache(maxsize=8)(draw_field)


def pick_layer(model: Model, site: Site, key: str, more: dict[str, str] | None = None) -> str:
    """The switch between the bound, the median and the other layers."""
    titles = layer_titles(model, site) | (more or {})
    chosen = st.segmented_control(
        "Map shows",
        titles,
        default="bound",
        required=True,
        format_func=titles.__getitem__,
        key=key,
        label_visibility="collapsed",
    )
    return chosen if chosen in titles else "bound"


def steady_view(model: Model, site: Site, shots: Sequence[Shot], key: str = "view") -> Bounds:
    """Where the camera opens. It is kept until the site's extent changes or a shot leaves the drawn ground."""
    extent, view = st.session_state.get(key, (None, None))
    if not view or extent != site_bounds(site) or not holds(surroundings(view), shot_points(shots)).all():
        view = opening_view(model, site, shots)
        st.session_state[key] = site_bounds(site), view
    return view


def drawing_layers(drawing: Drawing) -> Layers:
    layers = image_layer("field", drawing.grid.bounds, drawing.values, drawing.bands, drawing.hatched, drawing.inside)
    layers += line_layer("contours", [line for level in drawing.contours for line in level], [*rgb(INK), 110])
    return layers + line_layer("limit", drawing.limit_lines, rgb(LIMIT_RED), 3)


def source_layers(shots: Sequence[Shot], site: Site) -> Layers:
    """A star for each shot, and a dot for each hole."""
    holes = np.array([hole for shot in shots for hole in shot.holes]).reshape(-1, 4)
    text = site.units.text
    tips = [f"Hole {row}\n{text('charge_kg', kg)} at {ms:g} ms" for row, (kg, ms) in enumerate(holes[:, 2:], 1)]
    sizes = [
        f"{shot.source.name.capitalize()}\n" + ", ".join(text(each, shot.size(each)) for each in shot.source.columns)
        for shot in shots
    ]
    stars = [shot.longitude for shot in shots], [shot.latitude for shot in shots]
    layers = marker_layer("source", *stars, "source", sizes, 32 if len(shots) == 1 and not len(holes) else 18)
    return layers + dot_layer("holes", holes[:, 0], holes[:, 1], [255, 255, 255], tips, radius=2.5)


def drawing_legend(drawing: Drawing, site: Site, markers: dict[str, str]) -> str:
    keys = {"line": drawing.limit_words} if drawing.limit_lines else {}
    if drawing.hatched.any():
        keys["hatch"] = "Outside the data"
    if "station_longitude" in site.readings and site.readings["station_longitude"].notna().any():
        markers = markers | {"monitor": "Monitor", "past blast": "Past shot"}
    return legend(drawing.bands, markers, keys)


def scene_layers(drawing: Drawing, site: Site, shots: Sequence[Shot], verdicts: pd.DataFrame | None) -> Layers:
    """Everything on a forecast's map, from the ground up."""
    layers = drawing_layers(drawing) + site_layers(site, receptors=verdicts is None)
    if drawing.labels:
        longitudes, latitudes, levels = zip(*drawing.labels, strict=True)
        layers += label_layer("levels", longitudes, latitudes, levels, colour="#6b2477")
    return layers + ([] if verdicts is None else verdict_layers(verdicts, site)) + source_layers(shots, site)


def scene_legend(drawing: Drawing, site: Site, shots: Sequence[Shot], verdicts: pd.DataFrame | None) -> str:
    found = set() if verdicts is None else set(verdicts["verdict"].unique())
    markers = {verdict: verdict.capitalize() for verdict in SIGNS if verdict in found}
    return drawing_legend(drawing, site, markers | {"source": f"This {shots[0].source.name}"})


def field_map(
    model: Model,
    site: Site,
    shots: Sequence[Shot],
    verdicts: pd.DataFrame | None,
    layer: str,
    key: str,
    *,
    view: Bounds | None = None,
    drawing: Drawing | None = None,
    extra: Layers | None = None,
    on_click: Callable[[float, float], object] | None = None,
    height: int | None = None,
    width: int = 1000,
) -> None:
    """Draws one of `field.LAYERS`, or a ready `drawing`. With no verdicts the receptors are plain."""
    view = view or steady_view(model, site, shots, f"{key}-view")
    drawing = drawing or field_drawing(model, site, tuple(shots), layer, view)
    show_map(
        site,
        scene_layers(drawing, site, shots, verdicts) + (extra or []),
        key,
        bounds=view,
        height=height,
        width=width,
        key_html=scene_legend(drawing, site, shots, verdicts),
        on_click=on_click,
        fine=working_area(site),
    )
