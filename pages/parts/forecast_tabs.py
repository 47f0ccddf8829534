"""What lies under the Forecast page's map."""

import streamlit as st

from pages.parts.answer import Answer
from pages.parts.settings import errors_in_place
from pages.parts.tabs import open_tabs
from pages.parts.verdicts import verdict_table


def forecast_tabs(answer: Answer) -> None:
    tabs = {"Houses": _houses, "Timing": _timing, "Saved plans": _plans}
    if not answer.shots[0].holes:
        del tabs["Timing"]
    for tab, draw in open_tabs(tabs, "forecast-tab"):
        with tab, errors_in_place():
            draw(answer)


def _houses(answer: Answer) -> None:
    if len(answer.verdicts):
        verdict_table(answer.verdicts, answer.site)
    else:
        st.info("Load a table of houses, with name, latitude and longitude, and each gets its own verdict here.")


def _timing(answer: Answer) -> None:
    from vibcore.report.planning_charts import timing_chart

    [shot], units = answer.shots, answer.site.units
    total, most = (units.text("charge_kg", kg) for kg in (sum(hole[2] for hole in shot.holes), shot.size()))
    st.caption(f"{len(shot.holes)} holes, {total} in all. The most in any 8 ms, {most}, is the charge per delay.")
    st.plotly_chart(timing_chart(shot, units, answer.allowance.size if answer.allowance else None), theme=None)


def _plans(answer: Answer) -> None:
    from pages.parts.plans import plans_tab

    plans_tab(answer.model, answer.site, answer.shots)
