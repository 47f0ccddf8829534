"""Background maps that need no key. Their tiles are the dashboard's only outside requests."""

import base64
import json
from html import escape

from vibcore.site import Settings

BASEMAPS = {"streets": "Streets", "satellite": "Satellite", "own": "My own", "none": "None"}
# Address, deepest zoom and credit. docs/sharing.md gives each provider's terms.
_PROVIDERS = {
    "streets": (
        "https://tile.openstreetmap.org/{z}/{x}/{y}.png",
        19,
        '© <a href="https://www.openstreetmap.org/copyright" target="_blank">OpenStreetMap</a> contributors',
    ),
    "satellite": (
        "https://tiles.maps.eox.at/wmts/1.0.0/s2cloudless_3857/default/g/{z}/{y}/{x}.jpg",
        14,
        '<a href="https://cloudless.eox.at" target="_blank">Sentinel-2 cloudless</a> by EOX IT Services GmbH '
        "(contains modified Copernicus Sentinel data 2016), CC BY 4.0",
    ),
}


def map_style(settings: Settings) -> str:
    """The style as a data URL, which is the one form of a style of our own that Streamlit takes."""
    own = {"own": (settings.tile_url, 20, escape(settings.tile_credit))} if settings.tile_url else {}
    sources, layers = {}, [{"id": "paper", "type": "background", "paint": {"background-color": "#eef1f3"}}]
    if provider := (_PROVIDERS | own).get(settings.basemap):
        address, zoom, credit = provider
        sources["tiles"] = {"type": "raster", "tiles": [address], "tileSize": 256, "maxzoom": zoom}
        sources["tiles"]["attribution"] = credit
        muted = {"raster-saturation": -0.7} if settings.basemap == "streets" else {}
        layers.append({"id": "tiles", "type": "raster", "source": "tiles", "paint": muted})
    style = json.dumps({"version": 8, "sources": sources, "layers": layers})
    return f"data:application/json;base64,{base64.b64encode(style.encode()).decode()}"
