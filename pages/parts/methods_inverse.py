"""The Methods page's inverse uses of WNMF, beside the planner's answers."""

from dataclasses import replace

import streamlit as st

from pages.parts.cached import computed, fitted_model, readings_key
from vibcore.arrays import texts
from vibcore.papers.inverse import answers, opening_question
from vibcore.readings.columns import HEADINGS
from vibcore.report.inverse_wording import inverse_advice, inverse_table
from vibcore.scenario import opening_shots
from vibcore.site import Site


def inverse_tab(site: Site) -> None:
    st.caption("WNMF can be run backwards, to give the charge that causes a PPV, or how far that PPV reaches.")
    model = fitted_model(site)
    shot, distance_m, ppv_mm_s = opening_question(site)
    names = texts(site.receptors, "name").tolist() if opening_shots(site) else []

    def ask(column: str, stored: float) -> float:
        label, shown = site.units.label(column, HEADINGS[column]), float(f"{site.units.shown(column, stored):.3g}")
        value = st.number_input(label, shown / 1e3, shown * 1e3, shown, float(f"{shown / 10:.1g}"), "%g", width=180)
        return site.units.stored(column, value)

    with st.container(horizontal=True):
        ppv_mm_s = ask("ppv_mm_s", ppv_mm_s)
        shot = replace(shot, **{column: ask(column, shot.size(column)) for column in model.source.columns})  # type: ignore[arg-type]
        row = -1
        if len(names):
            rows = [*range(len(names)), -1]
            row = st.selectbox("At", rows, format_func=lambda row: names[row] if row >= 0 else "A distance", width=240)
        where = ask("distance_m", distance_m) if row < 0 else site.receptors.iloc[[row]]

    key = "inverse", site, readings_key(site), shot, ppv_mm_s, where if row < 0 else ("receptor", row)
    found = computed(key, lambda _: answers(model, site, shot, where, ppv_mm_s), "Completing the matrix")
    st.container(width=900).table(inverse_table(found, site))
    st.warning(inverse_advice(found, site), width=900)
