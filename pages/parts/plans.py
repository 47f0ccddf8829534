"""Saved plans: keep one, open it again, compare two, and set one against what was then measured."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import pandas as pd
import streamlit as st

from pages.parts import draft
from pages.parts.compliance_controls import record_of
from pages.parts.state import save_site
from pages.parts.text import plain
from pages.parts.verdicts import show_table
from vibcore.demolition.toppling import overall_size
from vibcore.models import MODELS, Model
from vibcore.planning import against_readings, compare_plans, make_plan, plan_shots
from vibcore.planning.saved import Plan
from vibcore.readings.keys import unique
from vibcore.report.verdicts import SIGNS
from vibcore.scenario import Shot, as_plain
from vibcore.site import Site

_NOW = "As it is on the map now"


def plans_tab(
    model: Model, site: Site, shots: Sequence[Shot], on_open: Callable[[tuple[Shot, ...]], None] = draft.plan
) -> None:
    with st.form("save plan", border=False, clear_on_submit=True):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        usual = f"Plan {len(site.plans) + 1}"
        name = row.text_input(f"Save this {model.source.name} as", placeholder=usual, max_chars=80, width=320).strip()
        if row.form_submit_button("Save plan", icon=":material/bookmark_add:"):
            [name] = unique([name or usual], [_NOW, *(plan["name"] for plan in site.plans)])
            settings = replace(site.settings, scenario=site.settings.scenario | {"shots": as_plain(shots)})
            with_it = (*site.plans, make_plan(model, site, shots, name))
            save_site(replace(site, plans=with_it, settings=settings), f"save {name}")
            st.rerun()
    if not site.plans:
        st.caption("A plan keeps the forecast as it stands today, to compare with another and with what is measured.")
        return
    plans = {plan["name"]: plan for plan in reversed(site.plans)}
    _list(list(plans.values()), site)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        plan = plans[st.selectbox("Plan", plans, width=320)]
        st.button("Open on the map", icon=":material/map:", on_click=on_open, args=[plan_shots(plan)])
        if st.button("Delete", icon=":material/delete:", help="The site's menu can undo this."):
            kept = tuple(other for other in site.plans if other is not plan)
            save_site(replace(site, plans=kept), f"delete {plan['name']}")
            st.rerun()
    left, right = st.columns(2, gap="medium")
    with left:
        others = [*(name for name in plans if name != plan["name"]), _NOW]
        if other := st.selectbox("Compare it with", others, None, placeholder="Another plan"):
            _compare(plan, plans.get(other) or make_plan(model, site, shots, "Now"), site)
    with right:
        _against_readings(plan, site)


def _list(plans: list[Plan], site: Site) -> None:
    table = pd.DataFrame(plans)
    for column in plan_shots(plans[0])[0].source.columns:
        table[column] = [
            overall_size(plan_shots(plan), column) if column in plan["shots"][0] else float("nan") for plan in plans
        ]
    table = table.assign(saved=table["saved"].str.replace("T", " "), model=table["model"].map(MODELS))
    headings = {
        "name": "Plan",
        "saved": "Saved",
        "charge_kg": "Charge",
        "mass_kg": "Mass",
        "max_charge_kg": "Largest charge",
        "headline": "Forecast as it stood",
        "model": "Model",
    }
    show_table(table.astype(dict.fromkeys(table.filter(like="_kg"), float)), site, headings)


def _compare(first: Plan, second: Plan, site: Site) -> None:
    table = compare_plans(first, second).sort_values("second_bound_mm_s", ascending=False)
    st.caption(plain(f"A is {first['name']}, and B is {second['name']}."))
    headings = {"name": "Receptor"}
    for side, letter in (("first", "A"), ("second", "B")):
        table[f"{side}_verdict"] = table[f"{side}_verdict"].map(SIGNS)
        headings |= {f"{side}_verdict": letter, f"{side}_bound_mm_s": f"{letter} bound"}
    change = st.column_config.NumberColumn(format="%+.0f %%")
    show_table(table.assign(change=100 * table["change"]), site, headings | {"change": "Change"}, change=change)


def _against_readings(plan: Plan, site: Site) -> None:
    record, source = record_of(site, None, None, False), plan_shots(plan)[0].source
    fired = record.blasts[record.blasts["monitored"]].iloc[::-1]
    dates = fired["time"].dt.strftime(", %Y-%m-%d").fillna("")
    labels = dict(zip(unique(fired["blast_name"] + dates), fired.index, strict=True))
    hint = f"The {source.name} as it was fired" if labels else "Load its readings first"
    if not (chosen := st.selectbox("Set it against the readings of", labels, None, placeholder=hint)):
        return
    blast, size = record.blasts.loc[labels[chosen]], source.columns[0]
    table = against_readings(plan, record.readings[record.readings["blast"] == labels[chosen]])
    if table.empty:
        st.info("None of its readings was taken at one of the plan's receptors.")
        return
    planned = site.units.text(size, overall_size(plan_shots(plan), size))
    over = int((table["outcome"] == "over the bound").sum())
    words = f"{over} of {len(table)} readings came over the forecast bound. Planned: {planned}."
    early = " It was fired before this plan was saved." if blast["time"] < pd.Timestamp(plan["saved"][:10]) else ""
    st.caption(plain(f"{words} Fired: {site.units.text(size, blast.get(size, float('nan')))}.{early}"))
    headings = {"name": "Receptor", "median_mm_s": "Median", "bound_mm_s": "Bound", "measured_mm_s": "Measured"}
    show_table(table, site, headings | {"outcome": "Outcome"})
