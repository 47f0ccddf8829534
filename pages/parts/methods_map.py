"""A published model's field beside the deciding model's, on the Methods page."""

from dataclasses import replace

import streamlit as st

from pages.parts.cached import fitted_model
from pages.parts.draft import planned_shots
from pages.parts.field_map import field_drawing, field_map, steady_view
from pages.parts.settings import errors_in_place
from vibcore.models import MODELS, PUBLISHED
from vibcore.report.field_layers import layer_titles
from vibcore.site import Site


def map_tab(site: Site) -> None:
    if not (shots := planned_shots(site)):
        st.info("The map needs a position. Load readings with coordinates, or place a blast on the Forecast page.")
        return
    deciding = fitted_model(site)
    titles = layer_titles(deciding, site)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Published model", list(PUBLISHED), format_func=PUBLISHED.__getitem__, width=240)
        # Only the ELMs predict frequency.
        layers = ["median", "bound", *["frequency"] * ("frequency" in titles and name != "wnmf-paper")]
        layer = st.segmented_control(
            "Map shows", layers, default="median", required=True, format_func=titles.__getitem__
        )
    view = steady_view(deciding, site, shots, "methods-view")
    sides = {
        name: f"**{PUBLISHED[name]}**, for comparison",
        deciding.name: f"**{MODELS[deciding.name]}**, which decides",
    }
    for column, (own, heading) in zip(st.columns(2), sides.items(), strict=True):
        with column, errors_in_place():
            st.markdown(heading)
            model = fitted_model(site, own)
            drawing = replace(field_drawing(model, site, shots, layer, view), limit_lines=[])
            key = f"methods-{'deciding' if model.decides else 'published'}"
            field_map(model, site, shots, None, layer, key, view=view, drawing=drawing, height=540, width=500)
