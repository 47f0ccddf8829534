"""Load files as they are kept, see how they were understood, and look after the site's tables."""

from functools import partial

import streamlit as st

from pages.parts.data_places import ground_tab, receptors_tab
from pages.parts.data_readings import audit_tab, blasts_tab, flagged, readings_tab
from pages.parts.data_review import review
from pages.parts.data_save import counted, take_files, waiting
from pages.parts.state import current_site
from pages.parts.tabs import open_tabs
from vibcore.arrays import texts
from vibcore.files.blanks import TEMPLATES, template
from vibcore.sources import COLLAPSE, source_of

site, files = current_site(), waiting()
with st.container(horizontal=True, vertical_alignment="bottom", key="data-drop"):
    label = "Drop your files here as you keep them: readings, blast log, houses, pit outline, elevation model"
    dropped = take_files("Add more files" if files.parts else label, "data")
    with st.popover("Templates", icon=":material/table:"):
        st.caption("Your own sheets will do. These are for starting afresh.")
        for name in TEMPLATES:
            file = f"{name.lower().replace(' ', '-')}.xlsx"
            st.download_button(
                name,
                partial(template, name, site.units),
                file,
                type="tertiary",
                icon=":material/download:",
                on_click="ignore",
            )
if dropped:
    files.parts += dropped
    st.rerun()
if files.parts:
    review(files)
    st.stop()

readings = site.readings
with st.container(horizontal=True, vertical_alignment="center"):
    if len(readings) or len(site.receptors):
        used = int((texts(readings, "excluded") == "").sum())
        held = f"**{counted(len(readings), 'simulated reading' if site.simulated else 'reading')}**, {used:,} in use"
        st.markdown(f"{held} · **{counted(len(site.receptors), 'receptor')}**", width="content")
        if doubtful := len(flagged(readings)):
            st.badge(f"{doubtful:,} to check", color="orange")
        if site.simulated:
            st.caption("Your own readings will start a site of their own.", width="content")
        elif site.receptors.empty:
            st.caption("Next: drop a file of houses, or place them on the Receptors tab.", width="content")
        st.space("stretch")
        page = "demolition" if source_of(readings) is COLLAPSE else "forecast"
        if st.button("See the forecast", type="primary", icon=":material/arrow_forward:", icon_position="right"):
            st.switch_page(f"pages/{page}.py")
    else:
        st.info(
            "Start with your monitoring sheet. It needs the charge per delay, the PPV, and a distance or positions."
        )


def waveforms_tab(_: object) -> None:
    from pages.parts.waveforms import waveform_section

    waveform_section()


def fill_tab(_: object) -> None:
    from pages.parts.fill import fill_gaps

    fill_gaps(site)


sections = {
    "Readings": readings_tab,
    "To check": audit_tab,
    "Blast log": blasts_tab,
    "Receptors": receptors_tab,
    "Pit and ground": ground_tab,
    "Waveforms": waveforms_tab,
    "Fill gaps": fill_tab,
}
for tab, draw in open_tabs(sections, "data-tab"):
    with tab:
        draw(site)
