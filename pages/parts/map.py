"""The map that every page uses: basemap, camera, scale, legend and clicks."""

import copy
import json
from collections.abc import Callable
from functools import lru_cache
from html import escape

import numpy as np
import pydeck as pdk
import streamlit as st
from pydeck.bindings.json_tools import serialize

from pages.parts.basemaps import map_style
from pages.parts.layers import Layers, scale_layer
from pages.parts.window import USUAL, window_size
from vibcore.geometry import Bounds, Grid
from vibcore.report.field_extent import site_bounds, surroundings
from vibcore.report.field_image import Bands
from vibcore.report.markers import markers_svg
from vibcore.site import Site

_LATTICE = 64
_NARROW = 1000
"""In a window no wider than this, style.css gives a forecast's map the whole width."""
_MOST_ROWS_INLINE = 150
_TOOLTIP = {"html": '<div class="tip" data-tip="{tip}">{tip}</div>', "style": {"background": "none", "padding": "10px"}}


class _Deck(pdk.Deck):
    def to_json(self) -> str:
        return serialize(self, compact=True)  # Indented, the lines would be four times the size.


def camera_for(bounds: Bounds, width: int, height: int) -> pdk.ViewState:
    west, south, east, north = bounds
    latitude = (south + north) / 2
    degrees_a_pixel = max((east - west) / width, (north - south) / np.cos(np.radians(latitude)) / height)
    zoom = float(np.log2(360 / 512 / degrees_a_pixel))
    return pdk.ViewState(longitude=(west + east) / 2, latitude=latitude, zoom=round(zoom, 2), bearing=0)


def _hosted(rows: bytes, place: str) -> str:
    """Serves rows as a file named by its content, so that the browser reads them again only when they change."""
    folder = st.get_option("server.baseUrlPath").strip("/")
    return f"/{folder}".rstrip("/") + st.runtime.get_instance().media_file_mgr.add(rows, "application/json", place)


@lru_cache(maxsize=8)
def _lattice(boxes: tuple[Bounds, ...]) -> bytes:
    """Cells that cover each box: longitude and latitude of the middle, then west, south, east and north."""
    cells = []
    for box in boxes:
        middles = np.column_stack(Grid(box, _LATTICE, _LATTICE).centres())
        half = 0.52 * np.subtract(box[2:], box[:2]) / _LATTICE  # They overlap, so that rounding leaves no gap.
        cells += np.hstack([middles, middles - half, middles + half]).round(6).tolist()
    return json.dumps(cells, separators=(",", ":")).encode()


def legend(
    bands: Bands | None = None, markers: dict[str, str] | None = None, keys: dict[str, str] | None = None
) -> str:
    """The HTML of a legend: bands of colour, words for `markers.MARKERS`, and words for "line", "pit" or "hatch"."""
    parts = []
    if bands:
        steps = "".join(f'<i style="background:rgb({r} {g} {b}/{a / 255:.2f})"></i>' for r, g, b, a in bands.colours)
        ticks = "".join(f"<span>{escape(label)}</span>" for label in bands.labels)
        parts.append(
            f'<p><b>{escape(bands.title)}</b></p><div><p class="ramp">{steps}</p><p class="ticks">{ticks}</p></div>'
        )
    parts += [f'<p><i class="{kind}"></i>{escape(words)}</p>' for kind, words in (keys or {}).items()]
    parts += [
        f'<p><img alt="" src="{markers_svg(kind)}">{escape(words)}</p>' for kind, words in (markers or {}).items()
    ]
    return f'<div class="legend">{"".join(parts)}</div>'


def show_map(
    site: Site,
    layers: Layers,
    key: str,
    *,
    bounds: Bounds | None = None,
    height: int | None = 480,
    width: int = 700,
    key_html: str = "",
    on_click: Callable[[float, float], object] | None = None,
    fine: Bounds | None = None,
    pitch: int = 0,
) -> None:
    """Draws the layers over the site's basemap. The camera opens on `bounds` and moves only when they change.

    A `height` of None fills the window. `width` is the map's width in a usual window, in pixels.
    `key_html` is a `legend`. `on_click(longitude, latitude)` is a widget callback: Streamlit tells only which object
    was clicked, so clicks land on an unseen lattice, which is closer inside the box `fine`.
    """
    bounds = bounds or site_bounds(site)
    if bounds is None:
        st.info("Nothing has a position yet. Load readings or receptors with coordinates to see them on a map.")
        return
    # A selection fades the other markers until its layer is gone, so each click renames the layer that took it.
    clicks = st.session_state.setdefault(f"{key}-clicks", {})

    def clicked() -> None:
        for name, [hit] in st.session_state[key].selection["objects"].items():
            name = name.partition("#")[0]
            clicks[name] = clicks.get(name, 0) + 1
            if on_click and name != "receptors":
                on_click(*(hit["at"] if isinstance(hit, dict) else hit[:2]))

    stack = [copy.copy(layer) for layer in layers + scale_layer(bounds, site.units) if layer.data != []]
    if on_click:
        cells = _hosted(_lattice((surroundings(bounds), fine or bounds)), f"{key}-ground")
        corners = "[[this[2], this[3]], [this[4], this[3]], [this[4], this[5]], [this[2], this[5]]]"
        # Polygons are drawn as one mesh. As many circles double a frame's time where there is no graphics card.
        unseen = {"get_polygon": corners, "get_fill_color": [0, 0, 0, 0]}
        stack.insert(0, pdk.Layer("SolidPolygonLayer", cells, id="ground", pickable=True, **unseen))
    for layer in stack:
        if isinstance(layer.data, list) and len(layer.data) > _MOST_ROWS_INLINE:
            layer.data = _hosted(json.dumps(layer.data, separators=(",", ":")).encode(), f"{key}-{layer.id}")
        if pitch and not getattr(layer, "extruded", False):
            layer.parameters = {"depthCompare": "always"}  # Nothing may hide a marker.
        if layer.id in clicks:
            layer.id += f"#{clicks[layer.id]}"
    across, down = window_size()
    width = width * across // USUAL[0] if across > _NARROW else min(width, across - 60)
    camera = camera_for(bounds, width, height or max(390, min(down - 260, across * 3 // 4)))
    camera.pitch = pitch
    flat = {} if pitch else {"parameters": {"depthCompare": "always"}}
    deck = _Deck(stack, initial_view_state=camera, map_style=map_style(site.settings), tooltip=_TOOLTIP, **flat)
    deck.map_provider = None  # With the default, Streamlit would add Carto's key.
    with st.container(key=f"{'map' if height else 'tall-map'}-{key}", gap=None):
        st.pydeck_chart(deck, height=height or "stretch", key=key, on_select=clicked, alt="Map of the site")
        if key_html:
            st.html(key_html)
