"""Did the blasts keep their limits, and can the record show it?"""

import streamlit as st

from pages.parts.compliance_complaint import complaint_tab
from pages.parts.compliance_controls import choose_limits, choose_period, record_of
from pages.parts.compliance_tabs import audit_tab, ledger_tab, verdict_tab
from pages.parts.downloads import period_downloads
from pages.parts.settings import menu
from pages.parts.state import current_site
from pages.parts.tabs import open_tabs
from pages.parts.text import plain
from vibcore.compliance import CANNOT_ASSESS, COMPLIES, EXCEEDS, NOT_MONITORED
from vibcore.compliance.wording import summary

site = current_site()
whole = record_of(site, None, None, False)
if whole.blasts.empty:
    st.info("There is nothing to judge yet. Load readings or a blast log, and each blast gets a verdict here.")
    st.page_link("pages/data.py", label="Load data", icon=":material/upload:")
    st.stop()

with st.container(horizontal=True, vertical_alignment="center"):
    kinds = ("Vibration", "Airblast")
    kind = st.segmented_control("Judge", kinds, default=kinds[0], required=True, label_visibility="collapsed")
    start, end = choose_period(whole)
    if start and end and start > end:
        st.warning("The period ends before it starts. Change one of its dates.")
        st.stop()
    st.space("stretch")
    menu("Limits", "rule", lambda: choose_limits(site), 440)
    menu("Report", "download", lambda: period_downloads(site, start, end))

record, other = (record_of(site, start, end, (kind == each)) for each in reversed(kinds))
verdict, (title, *details) = summary(record, other)
all_clear = verdict == COMPLIES and not record.places[NOT_MONITORED].any()
banner = {EXCEEDS: st.error, CANNOT_ASSESS: st.warning}.get(verdict, st.success if all_clear else st.info)
banner(f"**{plain(title)}** {plain(' '.join(details))}")

tabs = {
    "Verdicts": lambda: verdict_tab(record),
    "Ledger": lambda: ledger_tab(record),
    "Complaint look-up": lambda: complaint_tab(whole),
    "Record audit": lambda: audit_tab(record),
}
for tab, draw in open_tabs(tabs, "compliance-tab"):
    with tab:
        draw()
