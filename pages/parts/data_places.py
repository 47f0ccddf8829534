"""Receptors and their limits; the pit, the boundary and the ground."""

from dataclasses import replace

import numpy as np
import streamlit as st

from pages.parts import layers
from pages.parts.data_save import KINDS, counted
from pages.parts.data_tables import edited, save, save_button, site_map
from pages.parts.limit_picker import pick_limit
from pages.parts.settings import limit_menu, menu
from pages.parts.state import current_tab
from pages.parts.text import plain
from vibcore.arrays import texts
from vibcore.geometry import bounds_around
from vibcore.limits import all_limits, get_limit
from vibcore.readings import edit, merge
from vibcore.site import Site

_CLICKED = "new receptor"
_SITE_LIMIT = "The site's limit"


def receptors_tab(site: Site) -> None:
    left, right = st.columns([2, 3], gap="medium")
    clicked = st.session_state.get(_CLICKED)
    with left:
        extra = layers.dot_layer("new", [clicked[0]], [clicked[1]], [230, 159, 0], radius=8) if clicked else []
        site_map(
            site,
            "receptors",
            extra,
            height=460,
            on_click=lambda *position: st.session_state.update({_CLICKED: position}),
            fine=bounds_around([clicked[0]], [clicked[1]], 80) if clicked else None,
        )
    with right:
        if clicked:
            _new_receptor(site, *clicked)
        else:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown("Click the map to place a receptor.", width="stretch")
                limit_menu(site)
                menu("Set for many", "checklist", lambda: _limit_for_many(site), 460, disabled=site.receptors.empty)
        _receptor_table(site)


def _new_receptor(site: Site, longitude: float, latitude: float) -> None:
    with st.form("new receptor form"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Name of the new receptor", max_chars=80)
            add, cancel = st.form_submit_button("Add", type="primary"), st.form_submit_button("Cancel")
        st.caption(f"Latitude {latitude:.6f}, longitude {longitude:.6f}. Zoom in and click again to place it exactly.")
    if add or cancel:
        del st.session_state[_CLICKED]
        if add:
            row = {"name": name, "longitude": longitude, "latitude": latitude}
            save(lambda: edit.edit_receptors(site, {}, [row]), "add a receptor")
        else:
            st.rerun()


def _limit_for_many(site: Site) -> None:
    names = texts(site.receptors, "name").tolist()
    chosen = set(st.multiselect("Receptors", names, placeholder="All of them") or names)
    limit = pick_limit(site, "Limit", site.settings.limit, "data many limit")
    if st.button(f"Set it for {counted(len(chosen), 'receptor')}", type="primary"):
        changes = {
            row: {"limit": limit} for row, name in zip(site.receptors.index, names, strict=True) if name in chosen
        }
        save(lambda: edit.edit_receptors(site, changes), "set receptors' limits")


def _receptor_table(site: Site) -> None:
    houses = site.receptors
    own = {it for column in ("limit", "airblast_limit") for it in texts(houses, column).tolist() if it}
    known = {it: get_limit(it) for it in (*site.limits, *(limit.id for limit in all_limits()), *sorted(own))}
    options = {}
    for column, airblast in (("limit", False), ("airblast_limit", True)):
        labels = {"": _SITE_LIMIT}
        for name, limit in known.items():
            if limit.airblast == airblast:
                words = limit.label(site.units)
                labels[name] = f"{words} ({name})" if words in labels.values() else words
        options[column] = labels
    headings = {"name": "Name", "limit": "Vibration limit", "longitude": "Longitude", "latitude": "Latitude"}
    headings |= {"elevation_m": "Elevation", "station": "Monitor here", "airblast_limit": "Airblast limit"}
    edits = edited(site, houses, headings, "receptor table", options=options, height=350)
    hint = f"The site's limit is {get_limit(site.settings.limit).label(site.units)}. Double-click a cell to change it."
    if save_button(edits, "save receptors", plain(hint)):
        save(lambda: edit.edit_receptors(site, edits.changes, edits.added, edits.removed), "edit receptors")


def ground_tab(site: Site) -> None:
    left, right = st.columns([2, 3], gap="medium")
    with left:
        site_map(site, "ground", height=460)
    with right:
        st.markdown("**Pit and boundary**")
        if site.outlines.empty:
            st.caption(
                "None yet. Drop a DXF, KML, GeoJSON, GeoPackage or zipped Shapefile above, or a list of corners."
            )
        for row, name, kind in site.outlines[["name", "kind"]].head(50).itertuples():
            if _removable(f"{KINDS[kind]}: {name}", f"outline {row}"):
                rest = site.outlines.drop(index=row).reset_index(drop=True)
                save(lambda rest=rest: replace(site, outlines=rest), f"remove {name}")  # type: ignore[misc]
        st.markdown("**Elevation model**")
        if not site.elevation:
            st.caption("Optional. Drop a GeoTIFF above, and it gives a height to every point that states none.")
            return
        heights = site.elevation.heights_m
        low, high = (site.units.text("elevation_m", float(it)) for it in (np.nanmin(heights), np.nanmax(heights)))
        if _removable(f"Ground from {low} to {high}", "elevation"):
            save(lambda: merge.with_elevation(site, None), "remove the elevation model")


def _removable(words: str, key: str) -> bool:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(plain(words), width="content")
        return st.button(
            "Remove", key=f"{key} {current_tab().saved.revision}", type="tertiary", icon=":material/delete:"
        )
