"""The Demolition page's Hertz calculator: what the ground, or a cushion on it, does to the force of an impact."""

from dataclasses import replace
from typing import Any

import streamlit as st

from pages.parts.demolition_form import mass_unit
from pages.parts.verdicts import show_sentence
from vibcore.demolition.hertz import GROUNDS, PIECES, Material, impact
from vibcore.demolition.wording import impact_text
from vibcore.report.demolition_charts import force_chart, impact_units, pressure_chart, stress_unit
from vibcore.scenario import typical_shot
from vibcore.site import Site
from vibcore.units import figure

_OWN = "Your own"
_KEPT: dict[str, Any] = {"format": "%g", "persist_state": "session"}


def impact_tab(site: Site) -> None:
    units, usual, (symbol, kilograms) = site.units, typical_shot(site, 0, 0), mass_unit(site)
    stress, top = stress_unit(units), st.container()
    panel, stage = st.container(key="desk").columns([1, 3], gap="medium")
    with panel:
        start = float(f"{usual.size() / kilograms:.3g}")
        mass = st.number_input(f"Mass ({symbol})", 1e-6, 1e9, start, 1.0, key=f"hertz-{symbol}", **_KEPT)
        label, start = units.label("height_m", "Drop height"), round(units.shown("height_m", usual.drop_height_m), 2)
        height = st.number_input(label, 0.001, 2000.0, max(start, 0.01), 1.0, key=label, **_KEPT)
        piece = _material("Falling piece", PIECES, "Concrete", stress)[1]
        name, ground = _material("Lands on", GROUNDS, "Sand cushion", stress)
        label, why = units.label("radius_m", "Radius at the contact"), "That of a solid sphere"
        radius = st.number_input(label, 1e-4, 1e3, None, 0.1, placeholder=why, key=label, **_KEPT)
    fall = mass * kilograms, units.stored("height_m", height)
    impacts = {
        title: impact(*fall, piece, material, radius and units.stored("radius_m", radius))
        for title, material in (GROUNDS | {name: ground}).items()
    }
    chosen, scales = impacts[name], impact_units(impacts[name], units)
    with top:
        show_sentence(impact_text(name, chosen, impacts["Concrete"]), "source")
    with stage:
        figures = {
            "Peak force": (chosen.force_n, scales["force"]),
            "Compression": (chosen.compression_m, scales["length"]),
            "Contact radius": (chosen.contact_radius_m, scales["length"]),
            "Peak pressure": (chosen.peak_pressure_pa, scales["stress"]),
            "Contact lasts": (chosen.duration_s, ("ms", 1e-3)),
        }
        with st.container(horizontal=True, gap="large"):
            for title, (value, (unit, size)) in figures.items():
                st.metric(f"{title} ({unit})", figure(value / size), width="content")
        left, right = st.columns(2)
        left.plotly_chart(force_chart(impacts, name, units), theme=None)
        right.plotly_chart(pressure_chart(chosen, units), theme=None)
        st.caption(
            "Hertz's elastic theory, with typical moduli. Real pieces and ground crush, which lowers the force, and a "
            "cushion must be several times deeper than its compression. Vibration falls by less than force does, so "
            "the forecast credits a cushion only where your readings show its effect."
        )


def _material(label: str, presets: dict[str, Material], usual: str, stress: tuple[str, float]) -> tuple[str, Material]:
    names, start = [*presets, _OWN], presets[usual]
    if (name := st.selectbox(label, names, names.index(usual), key=label, persist_state="session")) != _OWN:
        return name, presets[name]
    with st.container(horizontal=True, wrap=False):
        shown, key = float(f"{start.modulus_pa / stress[1]:.3g}"), f"{label} {stress[0]}"
        modulus = st.number_input(f"Modulus ({stress[0]})", 1e-4, 1e7, shown, 1.0, key=key, **_KEPT)
        poisson = st.number_input("Poisson ratio", 0.0, 0.5, start.poisson, 0.05, key=f"{label} ratio", **_KEPT)
    return name, replace(start, modulus_pa=modulus * stress[1], poisson=poisson)
