"""The Accuracy page's scores: the summary, each model's errors, the site law and the model's make-up."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from pages.parts.cached import computed, readings_key
from pages.parts.text import plain
from pages.parts.verdicts import show_sentence
from vibcore.assessment import CANNOT_ASSESS, COMPLIES
from vibcore.models import MODELS, Model
from vibcore.report.accuracy import bound_holds, score_table, trust_summary
from vibcore.report.accuracy_charts import agreement_chart, attenuation_chart, law_text
from vibcore.report.model_account import model_facts
from vibcore.site import Site
from vibcore.sources import BLAST
from vibcore.validation import SPLITS, Validation, validate

_QUESTIONS = {
    "blasts": "Each shot is forecast from other shots alone. This is the next one, at your usual monitors.",
    "stations": "Each station is forecast from other stations alone. This is a house that was never monitored.",
    "dates": "Each shot is forecast from earlier ones alone, as it would have been on the day.",
}


def _validated(site: Site, models: Sequence[str], splits: Sequence[str], doing: str) -> Validation:
    constants = site.settings.constants
    return computed(
        ("validation", tuple(models), tuple(splits), readings_key(site)),
        lambda progress: validate(site.readings, models, splits, constants=constants, progress=progress),
        doing,
    )


def _own(model: Model, site: Site) -> Validation:
    return _validated(site, [model.name], list(SPLITS), "Testing the forecast on readings left out")


def show_trust(model: Model, site: Site) -> None:
    scores = _own(model, site).scores
    if not (sentences := trust_summary(scores, model.name, "charge" if model.source is BLAST else "mass")):
        show_sentence("The forecast cannot be tested yet: that needs measured readings of two shots.", CANNOT_ASSESS)
        return
    first = scores[scores["model"] == model.name].iloc[0]
    show_sentence(sentences[0], COMPLIES if bound_holds(first) else CANNOT_ASSESS)
    st.markdown(plain(" ".join(sentences[1:])))


def scores_tab(model: Model, site: Site) -> None:
    own = _own(model, site)
    if not (splits := list(own.scores["split"].unique())):
        st.info("Load the readings of another shot, so that one can be left out and forecast.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        split = st.segmented_control(
            "Test",
            splits,
            default=splits[0],
            required=True,
            format_func=SPLITS.__getitem__,
            label_visibility="collapsed",
        )
        st.caption(_QUESTIONS[split])
    left, right = st.container(key="pair").columns([5, 6], gap="medium")
    forecasts = own.forecasts[(own.forecasts["split"] == split) & (own.forecasts["model"] == model.name)]
    left.plotly_chart(agreement_chart(forecasts, site.units, site.simulated), theme=None)
    with right:
        others = _validated(site, [name for name in MODELS if name != model.name], [split], "Testing the other models")
        scores = pd.concat([own.scores, others.scores]).drop_duplicates(["split", "model"])
        table = score_table(scores, split, "Charge" if model.source is BLAST else "Mass")
        st.dataframe(table.iloc[:, :4], hide_index=True)
        st.caption(
            "A sound bound holds about 95 % of the time. The last column compares the models at equal risk, with "
            "each bound moved until it held for exactly 95 % of these readings."
        )
        with st.expander("Statistics"):
            st.dataframe(table.iloc[:, [0, 4, 5]], hide_index=True)


def law_tab(model: Model, site: Site) -> None:
    st.markdown(f"**{plain(law_text(model, site.units))}.**")
    st.plotly_chart(attenuation_chart(model, site.units, site.simulated), theme=None)
    st.caption(
        "The prediction bound is the level that the next shot stays under 95 % of the time, by the law alone. "
        "The 2σ line is the fixed offset that many regulators use: it does not widen where readings are few."
    )


def make_up_tab(model: Model, site: Site) -> None:
    for title, words in model_facts(model, site.units).items():
        left, right = st.columns([1, 4], gap="small")
        left.markdown(f"**{plain(title)}**")
        right.markdown(plain(words))
