"""The open site's name and menu, at the right of the navigation bar."""

import streamlit as st

from pages.parts.site_menu import site_menu, site_notices
from pages.parts.state import current_site, forget_widgets
from pages.parts.text import plain
from pages.parts.window import measure_window


def header(editable: bool) -> None:
    forget_widgets()
    site = current_site()
    with st.container(key="site", horizontal=True, vertical_alignment="center", width="content", wrap=False):
        measure_window()
        if site.simulated:
            st.badge("Simulated", color="violet", help="Made by a computer, not measured.")
        if not editable:
            st.markdown(plain(site.settings.name), width="content")
            return
        menu = st.popover(plain(site.settings.name), icon=":material/folder_open:", key="site_menu", on_change="rerun")
        if menu.open:
            with menu, st.container(width=340):
                site_menu()
    with st.empty():  # A notice must not move what follows it.
        site_notices()
