"""The blast or collapse that this tab is trying out. It is saved only as a plan."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import streamlit as st

from pages.parts.state import current_site
from vibcore.scenario import Shot, opening_shots, typical_shot
from vibcore.site import Site
from vibcore.sources import source_of

_opening_shots = lru_cache(maxsize=8)(opening_shots)


def planned_shots(site: Site) -> tuple[Shot, ...]:
    """Empty until there is a position."""
    shots = st.session_state.get("planned shots")
    return shots if shots and shots[0].source is source_of(site.readings) else _opening_shots(site)


def plan(shots: Sequence[Shot]) -> None:
    st.session_state["planned shots"] = tuple(shots)


def move_to(longitude: float, latitude: float) -> None:
    site = current_site()
    shot = (planned_shots(site) or [typical_shot(site, longitude, latitude)])[0]
    plan([replace(shot, longitude=longitude, latitude=latitude, elevation_m=None, holes=())])


def set_charge(charge_kg: float) -> None:
    plan([replace(planned_shots(current_site())[0], charge_kg=charge_kg, holes=())])
