"""The floor for the map's speed: a Streamlit page that only swaps between ready bitmaps and their contours."""

import json
import sys
from pathlib import Path
from typing import Any

import pydeck as pdk
import streamlit as st
from pydeck.bindings.json_tools import serialize
from pydeck.types import String


class Compact(pdk.Deck):
    def to_json(self) -> str:
        return serialize(self, compact=True)


@st.cache_resource
def ready() -> dict[str, Any]:
    return json.loads(Path(sys.argv[1]).read_text())


def swap() -> None:
    st.session_state["swaps"] = st.session_state.get("swaps", 0) + 1


if __name__ == "__main__":
    st.set_page_config(layout="wide")
    st.number_input("Charge per delay", on_change=swap)
    swaps, made = st.session_state.get("swaps", 0), ready()
    image, lines = made["frames"][swaps % len(made["frames"])]
    layers = [
        pdk.Layer("BitmapLayer", id="field", image=String(image), bounds=made["bounds"], pickable=True),
        pdk.Layer("PathLayer", lines, id="contours", get_path="-", get_width=1, width_units=String("pixels")),
    ]
    deck = Compact(layers, initial_view_state=pdk.ViewState(**made["camera"]), map_style=made["style"])
    deck.map_provider = None
    st.pydeck_chart(deck, width=1045, height=654, key="map", on_select=swap)
