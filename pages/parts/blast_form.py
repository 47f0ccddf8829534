"""Where the planned blast is and what it fires: typed, or as a list of holes."""

from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

from pages.parts import draft
from pages.parts.settings import menu
from pages.parts.text import plain
from vibcore.errors import InputError
from vibcore.readings.positions import check_near
from vibcore.scenario import Shot
from vibcore.site import Site

CHARGES_KG = (0.001, 100_000.0)


def _tied_number(label: str, key: str, value: float | None, changed: Callable[[float], object], **look: Any) -> None:
    """Shows `value`, whether that came from this box, a click on the map or a saved plan."""

    def typed() -> None:
        try:
            if st.session_state[key] is not None:
                changed(st.session_state[key])
        except InputError as error:
            st.toast(plain(error), icon=":material/error:", duration="long")

    if value is not None and st.session_state.get(key) != value:
        st.session_state[key] = value
    st.number_input(label, value=None if value is None else "min", key=key, on_change=typed, **look)


def charge_input(site: Site, charge_kg: float, changed: Callable[[float], object], disabled: bool = False) -> None:
    units = site.units
    shown = float(f"{units.shown('charge_kg', charge_kg):.6g}")

    def typed(value: float) -> None:
        if not CHARGES_KG[0] <= (stored := units.stored("charge_kg", value)) <= CHARGES_KG[1]:
            least, most = (units.text("charge_kg", end) for end in CHARGES_KG)
            raise InputError(f"Give a charge from {least} to {most}.")
        changed(stored)

    step = 10.0 ** max(np.floor(np.log10(shown) - 1.0001), -1)
    look = {"step": float(step), "format": "%g", "disabled": disabled}
    _tied_number(units.label("charge_kg", "Charge per delay"), "charge", shown, typed, **look)


def position_inputs(site: Site, shot: Shot | None) -> None:
    def typed(_: float) -> None:
        longitude, latitude = st.session_state["longitude"], st.session_state["latitude"]
        if longitude is not None and latitude is not None:
            _place(site, longitude, latitude)

    with st.container(horizontal=True, key="position", wrap=False, gap="xsmall"):
        for axis in ("latitude", "longitude"):
            look = {"format": "%.6f", "step": 0.0001, "disabled": bool(shot and shot.holes)}
            _tied_number(axis.capitalize(), axis, getattr(shot, axis, None), typed, **look)


def _place(site: Site, longitude: float, latitude: float) -> None:
    check_near(site, longitude, latitude)
    draft.move_to(longitude, latitude)


def other_ways(site: Site, shot: Shot | None) -> None:
    if shot and shot.holes:
        words = f"Remove the {len(shot.holes)} holes"
        st.button(words, icon=":material/close:", type="tertiary", on_click=draft.set_charge, args=[shot.charge_kg])
        return
    st.caption("Or click the map to place the blast.")
    with st.container(horizontal=True):
        menu("Grid position", "grid_4x4", lambda: _grid_position(site), type="tertiary")
        menu("Hole list", "scatter_plot", lambda: _hole_list(site), type="tertiary")


def _grid_position(site: Site) -> None:
    from vibcore.files.choices import Choices, Question
    from vibcore.files.grids import to_degrees

    with st.form("grid position", border=False):
        columns = st.columns(2)
        typed = [
            column.number_input(axis, value=None, format="%.1f")
            for column, axis in zip(columns, ("Easting", "Northing"), strict=True)
        ]
        code = st.text_input("Grid", placeholder="Its EPSG code, such as 32633", key="grid", persist_state="session")
        if not st.form_submit_button("Place the blast"):
            return
    if None in typed:
        raise InputError("Give both the easting and the northing.")
    try:
        easting, northing = np.array(typed)[:, None]
        longitude, latitude, _ = to_degrees("The position", [1], easting, northing, Choices(crs=code))
    except Question as question:
        raise InputError(question.cause.replace(", row 1", "")) from None
    _place(site, float(longitude[0]), float(latitude[0]))
    st.rerun()


def _hole_list(site: Site) -> None:
    from pages.parts.quick_load import upload_holes

    st.caption("A row for each hole or deck, with its position, its charge and its firing time in ms.")
    if (holes := upload_holes(site, "holes")) is not None:
        shot = Shot.from_holes(holes)
        check_near(site, shot.longitude, shot.latitude)
        draft.plan([shot])
        st.rerun()
