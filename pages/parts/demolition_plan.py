"""The planned collapse on the map: each receptor's verdict, and what may be changed to keep them all inside."""

from dataclasses import replace
from functools import lru_cache
from html import escape
from typing import Any, cast

import numpy as np
import pandas as pd
import streamlit as st

from pages.parts import demolition_form as form
from pages.parts import draft
from pages.parts.answer import Answer, answer_for, fact
from pages.parts.cached import computed, fitted_model
from pages.parts.field_map import field_map, pick_layer
from pages.parts.layers import shape_layer, site_layers
from pages.parts.map import show_map
from pages.parts.settings import errors_in_place, limit_menu, load_menu, map_menu, menu, model_menu, report_menu
from pages.parts.tabs import open_tabs
from pages.parts.text import plain
from pages.parts.verdicts import chance_text, show_headline, show_sentence, verdict_table
from vibcore.demolition.job import in_the_way
from vibcore.demolition.options import by_bearing, largest_fall
from vibcore.demolition.toppling import Fall, Tower, fall_of
from vibcore.demolition.wording import CHECKED, COMBINING, option_text, scale_text, struck_text, unfounded
from vibcore.report.demolition_charts import bearing_chart
from vibcore.report.field_extent import site_bounds
from vibcore.report.field_image import rgb
from vibcore.report.style import INK
from vibcore.scenario import forecast_at
from vibcore.site import Site
from vibcore.sources import COLLAPSE

_MAP_HEIGHT = 550
_largest_fall = lru_cache(maxsize=16)(largest_fall)


def plan_tab(site: Site) -> None:
    model, shots = fitted_model(site), draft.planned_shots(site)
    top = st.container(gap="xsmall")
    panel, stage = st.container(key="desk").columns([1, 3], gap="medium")
    if not shots:
        with top:
            first = "Click the map where it will fall" if site_bounds(site) else "Load the buildings round the site"
            show_sentence(f"{first}, or type the structure's position.", "source")
        with panel:
            form.position_inputs(None)
            load_menu(width="stretch")
        with stage:
            show_map(site, site_layers(site), "collapse", height=_MAP_HEIGHT, on_click=form.map_clicked)
        return
    answer, fall = answer_for(model, site, shots), fall_of(shots)
    # The leap is the same at every place, and must be stated with no receptors too.
    anywhere = forecast_at(
        model, site, shots, pd.DataFrame([{"longitude": shots[0].longitude, "latitude": shots[0].latitude}])
    )
    with top:
        show_headline(answer.verdicts, site, "receptor")
        struck = struck_text(in_the_way(site, fall)) if isinstance(fall, Tower) else ""
        notes = model.notes if len(model.readings) else ()
        st.html(f'<p class="note">{escape(" ".join([struck, scale_text(model, anywhere), *notes]))}</p>')
    with panel, st.container(gap="xsmall"):
        form.fall_inputs(site, fall)
        options = st.container()
        with st.container(horizontal=True, wrap=False):
            load_menu(width="stretch")
            report_menu(site, shots, width="stretch")
    with stage:
        _map(answer, fall, rough=unfounded(anywhere))
    with options:
        _options(answer, fall)
    _tabs(answer, fall, rough=unfounded(anywhere))


def _map(answer: Answer, fall: Fall, rough: bool) -> None:
    """A `rough` forecast has a median worth drawing, and no bound, chance or limit line."""
    model, site, shots = answer.model, answer.site, answer.shots
    with st.container(key="tools", horizontal=True, vertical_alignment="center", gap="xsmall"):
        if rough:
            st.badge("Rough guide only: no limit line can be drawn", icon=":material/warning:", color="orange")
        layer = "median" if rough else pick_layer(model, site, "collapse-layer")
        st.space("stretch")
        if not len(model.readings):
            menu(
                "Site constants", "edit", lambda: form.formula_constants(site), type="primary" if rough else "secondary"
            )
        limit_menu(site)
        model_menu(site)
        map_menu(site)
    strip = shape_layer("strip", [fall.strip()] if isinstance(fall, Tower) else [], rgb(INK), 2)
    look: dict[str, Any] = {"extra": strip, "on_click": form.map_clicked, "height": _MAP_HEIGHT}
    field_map(model, site, shots, answer.verdicts, layer, "collapse", **look)


def _options(answer: Answer, fall: Fall) -> None:
    if answer.model.screening or not len(answer.verdicts):
        return
    with st.container(key="answer", border=True, gap="xsmall"):
        for column in COLLAPSE.columns:
            if option := _largest_fall(answer.model, answer.site, fall, column):
                title, size, why = option_text(option, fall, answer.site.units)
                with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
                    st.html(fact(title, size, why))
                    if option.fall and option.fall != fall:
                        st.button("Use", key=f"use-{column}", on_click=form.plan, args=[option.fall])


def _tabs(answer: Answer, fall: Fall, rough: bool) -> None:
    from pages.parts.plans import plans_tab

    site = answer.site
    parts = {
        "Receptors": lambda: _receptors(answer),
        "Direction of fall": lambda: _directions(answer, cast(Tower, fall)),
        "Pieces": lambda: form.pieces_editor(site, fall),
        "Saved plans": lambda: plans_tab(answer.model, site, answer.shots),
    }
    if rough or not (isinstance(fall, Tower) and len(answer.verdicts)):
        del parts["Direction of fall"]
    for tab, draw in open_tabs(parts, "collapse-tab"):
        with tab, errors_in_place():
            draw()
    st.caption(f"{COMBINING} {CHECKED}")


def _receptors(answer: Answer) -> None:
    if not len(answer.verdicts):
        st.info(
            "Load buildings as a table of name, latitude and longitude, and pipes or tunnels as lines in a GIS file."
        )
        return
    if not (answer.model.screening or np.isnan(answer.chance_of_any)):
        st.caption(f"The chance that any receptor exceeds its limit is {chance_text(answer.chance_of_any)}.")
    verdict_table(answer.verdicts, answer.site, "receptor")


def _directions(answer: Answer, tower: Tower) -> None:
    question = answer.model, answer.site, replace(tower, bearing=0)
    table = computed(("bearings", *question), lambda progress: by_bearing(*question, progress), "Trying each bearing")
    left, right = st.columns([2, 1], vertical_alignment="center")
    left.plotly_chart(bearing_chart(table, tower.bearing), theme=None)
    right.caption("Each bar is the most exposed receptor's bound as a share of its limit, for a fall that way.")
    if (clear := table[table["clear"]]).empty:
        right.write("No direction keeps every receptor inside its limit. Lower or lighten the structure first.")
        return
    best = clear.iloc[int(clear["usage"].argmin())]
    right.write(
        plain(f"The most room is towards {best['bearing']}°, with {best['name']} at {best['usage']:.0%} of its limit.")
    )
    turned = replace(tower, bearing=float(best["bearing"]))
    right.button(f"Fell it towards {best['bearing']}°", type="primary", on_click=form.plan, args=[turned])
