"""Accuracy: how far the forecast can be trusted, on readings that it had not seen."""

import streamlit as st

from pages.parts.accuracy_ground import ground_tab, monitor_tab
from pages.parts.accuracy_scores import law_tab, make_up_tab, scores_tab, show_trust
from pages.parts.answer import show_notes
from pages.parts.cached import fitted_model
from pages.parts.state import current_site
from pages.parts.tabs import open_tabs

site = current_site()
model = fitted_model(site)
if not len(model.readings):
    st.info("There is nothing to score yet. Load readings, and this page tests the forecast against them.")
    show_notes(model)
    st.page_link("pages/data.py", label="Load data", icon=":material/upload:")
    st.stop()

show_trust(model, site)
show_notes(model)
tabs = {
    "Forecast against measured": scores_tab,
    "Site law": law_tab,
    "Loud and quiet ground": ground_tab,
    "Where to monitor next": monitor_tab,
    "Inside the model": make_up_tab,
}
for tab, draw in open_tabs(tabs, "accuracy-tab"):
    with tab:
        draw(model, site)
