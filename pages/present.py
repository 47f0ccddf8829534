"""Present: a large map for a meeting. It edits nothing, and its address restores what it shows."""

from typing import Any

import streamlit as st

from pages.parts import draft, link
from pages.parts.answer import answer_for, show_notes
from pages.parts.cached import fitted_model
from pages.parts.field_map import drawing_legend, field_drawing, scene_layers, scene_legend, steady_view
from pages.parts.map import show_map
from pages.parts.past_shot import KEY, past_shot, past_shots
from pages.parts.relief import PITCH, in_relief
from pages.parts.state import current_site
from pages.parts.text import plain
from pages.parts.verdicts import show_headline, show_sentence, verdict_table
from vibcore.errors import InputError
from vibcore.readings.positions import check_near
from vibcore.report.field_layers import percent
from vibcore.sources import BLAST

PLANNED = "Planned"

site = current_site()
model = fitted_model(site)
try:
    if linked := link.from_link(st.query_params.to_dict()):
        for shot in linked:
            check_near(site, shot.longitude, shot.latitude)
        if any(shot.source is not model.source for shot in linked):
            raise InputError(f"This link is not of a {model.source.name}, so it belongs to another site.")
        draft.plan(linked)
except InputError as error:
    # Another scenario in its place could be taken for the one that was sent.
    st.error(plain(error))
    st.button("Show the site's own scenario", on_click=link.forget)
    st.stop()
if not (shots := draft.planned_shots(site)):
    st.info(f"There is no map to present yet: the {model.source.name} needs a position. Give it one, and save a plan.")
    st.stop()
if not linked:
    st.query_params.update(link.to_link(shots))

top, noun = st.container(gap="xsmall"), "house" if model.source is BLAST else "receptor"
with st.container(key="meeting", horizontal=True, vertical_alignment="center", gap="large"):
    when, hidden = PLANNED, dict[str, Any](label_visibility="collapsed", bind="query-params")
    if past := past_shots(site):
        when = st.select_slider("Time", [*past, PLANNED], PLANNED, plain, key="when", **hidden)
    titles = {"bound": f"At most ({percent(site.settings.confidence)})", "median": "Most likely"}
    layer = st.segmented_control(
        "Map shows", titles, default="bound", required=True, format_func=titles.__getitem__, key="layer", **hidden
    )
    solid = st.toggle("3D", key="relief", bind="query-params")

view, verdicts = steady_view(model, site, shots), None
if when == PLANNED:
    verdicts = answer_for(model, site, shots).verdicts
    drawing = field_drawing(model, site, shots, layer, view)
    layers, key_html = scene_layers(drawing, site, shots, verdicts), scene_legend(drawing, site, shots, verdicts)
    with top:
        show_headline(verdicts, site, noun)
        sizes = [site.units.text(each, max(shot.size(each) for shot in shots)) for each in model.source.columns]
        about = f"{sizes[0]} per delay" if model.source is BLAST else f"pieces of up to {sizes[0]}, from {sizes[1]}"
        st.caption(f"Forecast for the planned {model.source.name}: {about}. Drag the slider for what was measured.")
else:
    fired = past_shot(site, when)
    drawing = field_drawing(model, site, (fired.shot,), layer, view)
    layers = scene_layers(drawing, site, [fired.shot], None) + fired.layers()
    key_html = drawing_legend(drawing, site, KEY | {"receptor": "Not monitored"})
    with top:
        show_sentence(fired.sentence, fired.marker)
        st.caption("The labelled levels were measured. The colours between them are today's estimate for that shot.")
with top:
    show_notes(model)
layers = in_relief(drawing, layers) if solid else layers
show_map(site, layers, "present", bounds=view, height=None, width=1380, key_html=key_html, pitch=PITCH * solid)
if verdicts is not None and len(verdicts):
    verdict_table(verdicts, site, noun)
