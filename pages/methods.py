"""Is this the published method, and is that method any good on this site?"""

import streamlit as st

from pages.parts.methods_experiments import gwo_elm_tab, wnmf_tab
from pages.parts.methods_inverse import inverse_tab
from pages.parts.methods_map import map_tab
from pages.parts.state import current_site
from pages.parts.tabs import open_tabs

site = current_site()
if site.readings.empty:
    st.info("There is nothing to test yet. Load readings, and both papers' experiments can be rerun on them here.")
    st.page_link("pages/data.py", label="Load data", icon=":material/upload:")
    st.stop()

st.markdown(
    f"The two published methods behind Vibcore, rerun on this site's {'simulated ' * site.simulated}readings. "
    "They are here for comparison, and **decide no verdict**."
)
sections = {"WNMF": wnmf_tab, "GWO-ELM": gwo_elm_tab, "Charge and reach": inverse_tab, "On the map": map_tab}
for tab, draw in open_tabs(sections, "methods-tab"):
    with tab:
        draw(site)
