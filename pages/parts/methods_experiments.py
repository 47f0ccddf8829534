"""The Methods page's two sets of experiments: their controls, a run that can be stopped, and the results."""

from collections.abc import Callable, Hashable, Iterable

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.parts.cached import readings_key
from pages.parts.downloads import table_downloads
from pages.parts.text import plain
from vibcore.arrays import Progress, texts
from vibcore.papers import gwo_elm_paper, quotations, wnmf_paper
from vibcore.papers.exhibits import gwo_elm_exhibits, wnmf_exhibits
from vibcore.papers.protocol import MOST_REPEATS, PROTOCOLS, REPEATS, trial_table
from vibcore.papers.scoring import Exhibit
from vibcore.report.paper_charts import exhibit_charts
from vibcore.site import Site
from vibcore.solvers.elm import ACTIVATIONS

_WNMF = """**Weighted non-negative matrix factorisation** treats a forecast as a blank in your table of readings.
It finds the few patterns that the rows share, and fills the blank from them.
The experiments hide ten of your PPVs at a time, and compare what comes back with what was measured."""
_GWO_ELM = """**An extreme learning machine** is a small neural network, here tuned by a **grey wolf** search.
It predicts PPV and frequency from the distance and the charge, or the mass and height.
The experiments train it on four fifths of your readings, and test it on the rest."""


def wnmf_tab(site: Site) -> None:
    _introduce(_WNMF, quotations.WNMF_CITATION)
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        repeats = _repeats("wnmf")
    key = readings_key(site), repeats
    trials = _run("wnmf", key, lambda progress: wnmf_paper.run(site.readings, repeats, progress=progress), controls)
    if trials is not None:
        _downloads(controls, site, trials, "wnmf trials")
        _show("wnmf", wnmf_exhibits(trials, site.units))


def gwo_elm_tab(site: Site) -> None:
    _introduce(_GWO_ELM, quotations.GWO_ELM_CITATION)
    controls, surfaces = st.container(horizontal=True, vertical_alignment="bottom"), texts(site.readings, "surface")
    with controls:
        repeats = _repeats("gwo-elm")
        activation = st.selectbox("Activation", list(ACTIVATIONS), width=130, key="activation", persist_state="page")
        surface, vertical = "", False
        if len(names := sorted(set(surfaces) - {""})) > 1:
            surface = st.selectbox("Surface", ["", *names], format_func=lambda name: name or "All", width=160)
        if gwo_elm_paper.VERTICAL[0] in site.readings:
            vertical = st.selectbox("Direction", ("Largest", "Vertical"), width=130) == "Vertical"

    def work(progress: Progress) -> pd.DataFrame:
        return gwo_elm_paper.run(
            site.readings, repeats, progress=progress, activation=activation, vertical=vertical, surface=surface
        )

    trials = _run("gwo-elm", (readings_key(site), repeats, activation, surface, vertical), work, controls)
    if trials is not None:
        if trials["experiment"].nunique() == 1:
            st.caption("Frequency is left out: too few readings have one.")
        _downloads(controls, site, trials, "gwo-elm trials")
        _show("gwo-elm", gwo_elm_exhibits(trials, site.units))


def _introduce(method: str, citation: str) -> None:
    st.markdown(method, width=960)
    st.caption(citation)


def _downloads(controls: DeltaGenerator, site: Site, trials: pd.DataFrame, what: str) -> None:
    with controls.popover("Every trial", icon=":material/download:"):
        st.caption("A row for each setting tried, in metric units.")
        table_downloads(site, trial_table(trials), what)


def _repeats(paper: str) -> int:
    meaning = "Each repeat hides other readings. Results are the mean ± the standard deviation over repeats."
    return st.number_input(
        "Repeats", 1, MOST_REPEATS, REPEATS, key=f"{paper}-repeats", help=meaning, width=130, persist_state="page"
    )


def _run(
    paper: str, key: Hashable, work: Callable[[Progress], pd.DataFrame], controls: DeltaGenerator
) -> pd.DataFrame | None:
    """The work runs in the page's own script, so any click ends it at its next report of progress."""
    results, running = st.session_state.setdefault("experiments", {}), f"{paper}-running"
    stopped = st.session_state.pop(running, False)
    if (paper, key) in results:
        return results[paper, key]
    if not controls.button("Run the experiments", type="primary", icon=":material/play_arrow:", key=f"{paper}-run"):
        st.info(
            "Stopped. Run the experiments to start again."
            if stopped
            else "Run the experiments to see whether this method beats the usual formula on this site."
        )
        return None
    controls.button("Stop", icon=":material/stop:", key=f"{paper}-stop")
    bar = st.empty()

    def progress(share: float) -> None:
        st.session_state[running] = True
        bar.progress(share, f"Running: {share:.0%}")

    trials = work(progress)
    for earlier in [name for name in results if name[0] == paper][:-3]:
        del results[earlier]
    results[paper, key] = trials
    st.rerun()


def _show(paper: str, exhibits: Iterable[Exhibit]) -> None:
    """The findings first, and each of the paper's tables and figures one click away."""
    exhibits = list(exhibits)
    for exhibit in (exhibit for exhibit in exhibits if exhibit.finding):
        with st.container(border=True):
            st.markdown(f"**{plain(exhibit.finding)}**")
            _draw(exhibit, paper)
    st.caption("  \n".join(f"**{name}**: {meaning}." for name, meaning in PROTOCOLS.items()))
    for exhibit in (exhibit for exhibit in exhibits if not exhibit.finding):
        key = f"{paper}-{exhibit.title}"
        if (section := st.expander(exhibit.title, key=key, on_change="rerun")).open:
            with section:
                _draw(exhibit, key)


def _draw(exhibit: Exhibit, key: str) -> None:
    st.caption(exhibit.caption)
    charts, columns = exhibit_charts(exhibit), st.columns(len(exhibit.tables), gap="medium")
    for column, (heading, table) in zip(columns, exhibit.tables.items(), strict=True):
        if heading:
            column.markdown(f"**{heading}**")
        if heading in charts:
            column.plotly_chart(charts[heading], theme=None, key=f"{key}-{heading}")
        column.table(table.reset_index().astype(str), hide_index=True, border="horizontal")
    if exhibit.quotation:
        st.caption(f"*{quotations.PREFACE}* {plain(exhibit.quotation)}")
