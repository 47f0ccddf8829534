"""The Forecast page's map: one model's field, the allowed charge over the pit, or two models side by side."""

import streamlit as st

from pages.parts import draft
from pages.parts.answer import Answer, answer_for
from pages.parts.cached import computed, fitted_model
from pages.parts.field_map import field_map, steady_view
from pages.parts.settings import compared_model, errors_in_place
from pages.parts.text import plain
from vibcore.assessment import MAY_EXCEED
from vibcore.models import MODELS, PUBLISHED
from vibcore.planning import charge_map
from vibcore.report.field_layers import draw_charge_map

CHARGE_LAYER = "charge"


def forecast_maps(answer: Answer, layer: str) -> None:
    site, other = answer.site, compared_model(answer.site)
    columns = st.container(key="pair" if other else "single").columns(2 if other else 1)
    with columns[0], errors_in_place():
        _one_map(answer, answer, layer, "forecast", paired=bool(other))
    if other:
        with columns[1], errors_in_place():
            _one_map(answer_for(fitted_model(site, other), site, answer.shots), answer, layer, "compared", paired=True)


def _one_map(answer: Answer, deciding: Answer, layer: str, key: str, paired: bool) -> None:
    model, site, shots = answer.model, answer.site, answer.shots
    view, drawing, above = steady_view(deciding.model, site, shots), None, st.container(gap=None, key=f"above-{key}")
    if paired:
        above.markdown(f"**{(MODELS | PUBLISHED)[model.name]}** {plain(_summary(answer))}")
    if layer == CHARGE_LAYER:
        with above, errors_in_place():
            if not model.decides:
                st.info("A paper's model as published sets no charge.")
                return
            allowed = computed(
                ("charge map", model, site),
                lambda progress: charge_map(model, site, progress=progress),
                "Trying the pit",
            )
            drawing = draw_charge_map(allowed, site, view)
        layer = "bound"
    field_map(
        model,
        site,
        shots,
        answer.verdicts if model.decides else None,
        layer,
        key,
        view=view,
        drawing=drawing,
        on_click=None if shots[0].holes else draft.move_to,
        width=500 if paired else 1000,
    )


def _summary(answer: Answer) -> str:
    if not answer.model.decides:
        return "is for comparison only, and decides no verdict."
    if not answer.allowance:
        return ""
    failing = int((answer.verdicts["verdict"] == MAY_EXCEED).sum())
    return f"has {failing:,} that may exceed, and allows {answer.allowance.text(answer.site.units)}."
