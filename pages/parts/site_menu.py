"""The menu of the open site: undo, units, name and download, and the ways to another site."""

from dataclasses import replace

import streamlit as st

from pages.parts import state
from pages.parts.gate import shared
from pages.parts.text import plain
from vibcore.errors import InputError
from vibcore.files.history import history
from vibcore.files.site_file import site_bytes
from vibcore.files.sites import file_stem, is_example, named, receive_site, site_title
from vibcore.site import Settings, Site

UNITS = {"metric": "Metric", "us": "US"}


def site_notices() -> None:
    """Tells a tab that its site has changed elsewhere, or is not the one that it asked for."""
    tab = state.current_tab()
    if tab.notice:
        st.toast(plain(tab.notice), icon=":material/info:", duration="long")
        tab.notice = ""
    try:
        if history(tab.path).latest().revision != tab.saved.revision:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.warning("This site has been changed in another tab. Load the latest before you change it here.")
                st.button("Load the latest", type="primary", on_click=state.open_site, args=[tab.path])
    except InputError as error:
        st.error(f"{plain(error)} What you see is still whole: download it from the site's menu to keep it.")


def site_menu() -> None:
    if shared():
        return
    this, other = st.tabs(["This site", "Other sites"])
    try:
        with this:
            _this_site()
        with other:
            _other_sites()
    except InputError as error:
        st.error(plain(error))


def _this_site() -> None:
    tab = state.current_tab()
    site = tab.saved.site
    changes = history(tab.path).changes
    undo = f"Undo: {plain(changes[-1].what)}" if changes else "Nothing to undo"
    if st.button(undo, icon=":material/undo:", disabled=not changes, width="stretch"):
        state.undo()
        st.rerun()
    name = st.text_input("Name", site.settings.name, max_chars=80).strip()
    units = st.segmented_control(
        "Units", list(UNITS), default=site.settings.units, format_func=UNITS.__getitem__, required=True
    )
    st.download_button(
        "Download the site file",
        lambda: site_bytes(site),
        f"{file_stem(site.settings.name)}.gpkg",
        "application/geopackage+sqlite3",
        icon=":material/download:",
        on_click="ignore",
        width="stretch",
    )
    example = "An example. Your first change makes a copy."
    st.caption(example if is_example(tab.path) else f"Every change is saved at once, in {plain(tab.path)}")
    if name and name != site.settings.name.strip():
        state.save_site(named(site, name), "rename the site")
        st.rerun()
    if units != site.settings.units:
        state.save_site(replace(site, settings=replace(site.settings, units=units)), f"{UNITS[units]} units")
        st.rerun()


def _other_sites() -> None:
    tab = state.current_tab()
    others = [path for path in state.known_sites().values() if path != tab.path]
    with st.container(gap=None, height=220 if len(others) > 6 else "content", border=False):
        for place, path in enumerate(others):
            icon = ":material/science:" if is_example(path) else ":material/location_on:"
            if st.button(plain(site_title(path)), key=f"open {path.name} {place}", icon=icon, type="tertiary"):
                state.open_site(path)
                st.rerun()
    with st.form("new site", border=False):
        name = st.text_input("New site", placeholder="Its name", max_chars=80).strip() or Settings.name
        units = tab.saved.site.settings.units
        with st.container(horizontal=True):
            if st.form_submit_button("Create a quarry", width="stretch"):
                state.create_site(Site(settings=Settings(name=name, units=units)))
                st.switch_page("pages/data.py")
            if st.form_submit_button("Create a demolition", width="stretch"):
                from vibcore.demolition.job import new_site

                state.create_site(new_site(name, units))
                st.switch_page("pages/demolition.py")
    if upload := st.file_uploader("Reopen a site file", type="gpkg", key=f"reopen {tab.address}"):
        state.open_site(receive_site(upload.name, upload.getvalue()))
        st.rerun()
