"""What the planned blast does at the receptors, and how much may be fired there."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from html import escape

import numpy as np
import pandas as pd
import streamlit as st

from pages.parts import draft
from pages.parts.text import plain
from vibcore.assessment import assess
from vibcore.models import Forecast, Model
from vibcore.planning import Allowance, chance_of_any, largest_size, stand_off
from vibcore.planning.allowance import rounded_down
from vibcore.report.field_layers import percent
from vibcore.report.verdicts import chance_text
from vibcore.scenario import Shot, forecast_receptors
from vibcore.site import Site


@dataclass(frozen=True, eq=False)
class Answer:
    """Each part is worked out when it is first shown, so that the map never waits for the others."""

    model: Model
    site: Site
    shots: tuple[Shot, ...]

    @cached_property
    def forecast(self) -> Forecast:
        return forecast_receptors(self.model, self.site, self.shots)

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        return assess(self.forecast, self.site)

    @cached_property
    def allowance(self) -> Allowance | None:
        return largest_size(self.forecast, self.site, self.shots)

    @cached_property
    def chance_of_any(self) -> float:
        return chance_of_any(self.forecast, self.site)

    @cached_property
    def stand_off_m(self) -> float:
        return stand_off(self.model, self.site, self.shots[0])


answer_for = lru_cache(maxsize=8)(Answer)


def show_notes(model: Model) -> None:
    if model.notes:
        st.html(f'<p class="note">{escape(" ".join(model.notes))}</p>')


def fact(title: str, value: str, why: str = "", big: bool = False) -> str:
    kind = "fact big" if big else "fact"
    return f'<div class="{kind}"><span>{escape(title)}</span><b>{escape(value)}</b><small>{escape(why)}</small></div>'


def stand_off_text(site: Site, distance_m: float) -> str:
    if np.isinf(distance_m):
        return f"over {site.units.text('distance_m', 30e3)}"
    return f"{np.ceil(site.units.shown('distance_m', distance_m)):,.0f} {site.units.symbol('distance_m')}"


def show_answer(answer: Answer) -> None:
    site, units = answer.site, answer.site.units
    beyond = fact("Stand-off", stand_off_text(site, answer.stand_off_m), "Beyond it, the site's limit holds.")
    if not (allowance := answer.allowance):
        st.html(beyond)
        return
    why = f"Limited by {'airblast at ' * allowance.airblast}{allowance.limited_by}"
    if allowance.limited_by is None:
        why = "The readings say too little of larger ones"
    why += f", at {percent(site.settings.confidence)} confidence."
    with st.container(key="answer", border=True, gap="xsmall"):
        st.html(fact("Largest charge per delay", allowance.text(units) if allowance.size else "None", why, big=True))
        if allowance.size and not answer.shots[0].holes:
            charge_kg = units.stored("charge_kg", rounded_down(units.shown("charge_kg", allowance.size), 3))
            words = plain(f"Use {allowance.text(units)}")
            st.button(words, type="primary", width="stretch", on_click=draft.set_charge, args=[charge_kg], key="use")
    planned = f"With {units.text('charge_kg', answer.shots[0].size())} per delay, as planned."
    st.html(fact("Chance that any house exceeds", chance_text(answer.chance_of_any), planned) + beyond)
