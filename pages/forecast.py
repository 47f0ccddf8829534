"""Forecast: how hard the planned blast will shake each house, and how much may be fired."""

import streamlit as st

from pages.parts import draft
from pages.parts.answer import answer_for, show_answer, show_notes
from pages.parts.blast_form import charge_input, other_ways, position_inputs
from pages.parts.cached import fitted_model
from pages.parts.field_map import field_map, pick_layer
from pages.parts.forecast_maps import CHARGE_LAYER, forecast_maps
from pages.parts.forecast_tabs import forecast_tabs
from pages.parts.layers import site_layers
from pages.parts.map import show_map
from pages.parts.settings import limit_menu, load_menu, map_menu, model_menu, report_menu
from pages.parts.state import current_site
from pages.parts.verdicts import show_headline, show_sentence
from vibcore.errors import InputError
from vibcore.report.field_extent import site_bounds
from vibcore.sources import BLAST

site = current_site()
try:
    model = fitted_model(site)
except InputError:
    st.page_link("pages/data.py", label="See the readings on the Data page", icon=":material/table:")
    raise
shots = draft.planned_shots(site)

if model.source is not BLAST:
    verdicts = answer_for(model, site, shots).verdicts if shots else None
    if verdicts is not None:
        show_headline(verdicts, site, "receptor")
    st.page_link(
        "pages/demolition.py", label="Plan this collapse on the Demolition page", icon=":material/arrow_forward:"
    )
    show_notes(model)
    if shots:
        field_map(model, site, shots, verdicts, "bound", "forecast")
    st.stop()

if not shots and site_bounds(site) is None:
    from pages.parts.by_distance import forecast_by_distance

    forecast_by_distance(model, site)
    st.stop()

top = st.container(gap="xsmall")
panel, stage = st.container(key="desk").columns([1, 3], gap="medium")

if not shots:
    with top:
        show_sentence("Click the map where the blast will be, or type its position.", "source")
        show_notes(model)
    with panel:
        position_inputs(site, None)
        other_ways(site, None)
    with stage:
        show_map(site, site_layers(site), "forecast", height=None, width=900, on_click=draft.move_to)
    st.stop()

answer = answer_for(model, site, shots)
with top:
    show_headline(answer.verdicts, site)
    show_notes(model)
with stage:
    with st.container(key="tools", horizontal=True, vertical_alignment="center", gap="xsmall"):
        layer = pick_layer(model, site, "layer", {CHARGE_LAYER: "Allowed charge"} if len(site.receptors) else None)
        st.space("stretch")
        limit_menu(site)
        model_menu(site, compare=True)
        map_menu(site)
    forecast_maps(answer, layer)
with panel, st.container():
    charge_input(site, shots[0].size(), draft.set_charge, disabled=bool(shots[0].holes))
    with st.container(gap="xxsmall"):
        position_inputs(site, shots[0])
        other_ways(site, shots[0])
with panel, st.container():
    show_answer(answer)
    with st.container(horizontal=True, wrap=False):
        load_menu(width="stretch")
        report_menu(site, shots, width="stretch")
forecast_tabs(answer)
