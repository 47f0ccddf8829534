"""The Data page's gap filling: what would be filled, with a range for each, and the buttons that keep or remove it."""

from dataclasses import replace

import streamlit as st

from pages.parts.cached import computed, readings_key
from pages.parts.state import save_site
from vibcore.arrays import texts
from vibcore.papers.fill import fill, without_fills
from vibcore.papers.fill_wording import RULES, fill_notes, fill_summary, fill_table
from vibcore.site import Site


def fill_gaps(site: Site) -> None:
    if site.readings.empty:
        st.info("Load readings first. A missing charge, distance, PPV or frequency can then be estimated here.")
        return
    found = computed(
        ("fill", readings_key(site)), lambda step: fill(site.readings, progress=step), "Estimating the gaps"
    )
    table, has_fills = fill_table(found.table, site.units), (texts(site.readings, "filled") != "").any()
    kept = table.equals(fill_table(site.readings, site.units))
    if table.empty and not found.left:
        st.success("No gaps to fill: no reading lacks a value that the others have.")
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(table):
            st.markdown(f"**{'Filled' if kept else 'Can be filled'}:** {fill_summary(found.table)}.", width="content")
        if len(table) and not kept:
            label = "Fill them afresh" if has_fills else "Fill these gaps"
            if st.button(label, type="primary", icon=":material/format_color_fill:"):
                save_site(replace(site, readings=found.table), "filling the gaps")
                st.rerun()
        if has_fills and st.button("Remove the filled values", icon=":material/ink_eraser:"):
            save_site(replace(site, readings=without_fills(site.readings)), "removing the filled values")
            st.rerun()
    for note in fill_notes(found):
        st.warning(note)
    if len(table):
        st.caption(RULES)
        figures = dict.fromkeys(table.select_dtypes(float), st.column_config.NumberColumn(format="%.4g"))
        st.dataframe(table, hide_index=True, column_config=figures, width=960)
