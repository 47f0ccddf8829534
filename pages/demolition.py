"""Demolition: how hard a collapse will shake each receptor, and the fall records that the forecast rests on."""

import streamlit as st

from pages.parts.demolition_impact import impact_tab
from pages.parts.demolition_plan import plan_tab
from pages.parts.demolition_records import analysis_tab, offer_sites, records_tab
from pages.parts.settings import errors_in_place
from pages.parts.state import current_site
from pages.parts.tabs import open_tabs
from vibcore.sources import COLLAPSE, source_of

site = current_site()
if source_of(site.readings) is not COLLAPSE:
    offer_sites(site)
    st.stop()

parts = {"Plan the collapse": plan_tab, "Records": records_tab, "Analysis": analysis_tab, "Impact force": impact_tab}
for tab, draw in open_tabs(parts, "demolition-tab"):
    with tab, errors_in_place():
        draw(site)
