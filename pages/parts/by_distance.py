"""The Forecast page of a site with no positions: by distance alone."""

from functools import partial

import numpy as np
import streamlit as st

from pages.parts.answer import fact, show_notes, stand_off_text
from pages.parts.blast_form import charge_input, position_inputs
from pages.parts.settings import limit_menu, load_menu, model_menu
from pages.parts.verdicts import show_sentence, show_table
from vibcore.arrays import texts
from vibcore.assessment import CANNOT_ASSESS, COMPLIES, MAY_EXCEED
from vibcore.models import Model
from vibcore.planning import Allowance, stand_off
from vibcore.planning.by_distance import by_distance
from vibcore.report.accuracy_charts import attenuation_chart
from vibcore.report.field_image import round_levels
from vibcore.report.field_layers import percent
from vibcore.report.planning_charts import distance_chart
from vibcore.report.verdicts import SIGNS
from vibcore.scenario import typical_shot
from vibcore.site import Site

_ENDINGS = {COMPLIES: "stays inside the limit", MAY_EXCEED: "may exceed the limit", CANNOT_ASSESS: "cannot be assessed"}


def forecast_by_distance(model: Model, site: Site) -> None:
    units, top, measured = site.units, st.container(gap="xsmall"), model.readings.get("distance_m")
    panel, charts = st.container(key="desk").columns([1, 3], gap="medium")
    usual_m = float(measured.median()) if len(model.readings) else 300.0
    with panel:
        charge_kg = st.session_state.get("bare charge") or typical_shot(site, 0, 0).size()
        charge_input(site, charge_kg, partial(st.session_state.__setitem__, "bare charge"))
        usual = float(f"{units.shown('distance_m', usual_m):.2g}")
        typed = st.number_input(units.label("distance_m", "Distance"), 0.1, 1e5, usual, 10.0, "%g")
        stations = sorted(set(texts(model.readings, "station")) - {""})
        station = st.selectbox("At", stations, None, placeholder="A place never monitored") if stations else None
        distance_m = units.stored("distance_m", typed)
        rows = partial(by_distance, model, site, charge_kg, station=station or "")
        here, reach_m = rows([distance_m]).iloc[0], stand_off(model, site, charge_kg)
        largest = Allowance("charge_kg", here["max_charge_kg"], None).text(units)
        why = f"At {here['name']}, at {percent(site.settings.confidence)} confidence."
        st.container(key="answer", border=True).html(fact("Largest charge per delay", largest, why, big=True))
        st.html(fact("Stand-off", stand_off_text(site, reach_m), "Beyond it, the site's limit holds."))
        st.caption("For a map, load readings or houses with coordinates, or type where the blast is.")
        position_inputs(site, None)

    with top:
        kind = "airblast_{}_db" if here.get("airblast_decides") else "{}_mm_s"
        bound, limit = (units.text(column, here[column]) for column in (kind.format("bound"), kind.format("limit")))
        sentence = f"{units.text('charge_kg', charge_kg)} per delay at {here['name']} {_ENDINGS[here['verdict']]}"
        figures = f"up to {bound} against {limit}" if here["verdict"] != CANNOT_ASSESS else ""
        note = f" ({here['note']})" if figures and here["note"] else here["note"]
        show_sentence(f"{sentence}: {figures}{note}.", here["verdict"])
        show_notes(model)

    with charts:
        with st.container(horizontal=True, vertical_alignment="center"):
            names = ["By distance", "Attenuation"]
            shown = st.segmented_control("Chart", names, default=names[0], required=True, label_visibility="collapsed")
            st.space("stretch")
            limit_menu(site)
            model_menu(site)
            load_menu()
        near_m, far_m = min(usual_m, distance_m) / 5, max(usual_m, distance_m) * 5
        if shown == "Attenuation":
            st.plotly_chart(attenuation_chart(model, units, site.simulated), theme=None)
        else:
            st.plotly_chart(distance_chart(rows(np.geomspace(near_m, far_m, 60)), here, site), theme=None)
        steps = round_levels(units.shown("distance_m", near_m), units.shown("distance_m", far_m), most=10)
        table = rows([units.stored("distance_m", step) for step in steps])
        headings = {
            "distance_m": "Distance",
            "verdict": "Verdict",
            "bound_mm_s": f"{percent(site.settings.confidence)} bound",
            "limit_mm_s": "Limit",
            "median_mm_s": "Median",
            "max_charge_kg": "Largest charge",
            "note": "Note",
        }
        show_table(table.assign(verdict=table["verdict"].map(SIGNS)), site, headings)
