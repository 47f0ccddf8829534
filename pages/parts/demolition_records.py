"""The Demolition page's way in, its records of falls, and the collapse paper's analysis of them."""

from functools import lru_cache

import pandas as pd
import streamlit as st

from pages.parts import state
from pages.parts.text import plain
from pages.parts.verdicts import show_sentence, show_table
from vibcore.demolition.analysis import FACTORS, LARGEST, measurements, pearson_table
from vibcore.demolition.equations import CONSTANTS, EQUATIONS, FEWEST_READINGS, equation_table
from vibcore.demolition.job import new_site
from vibcore.files.sites import example_path
from vibcore.papers.quotations import GWO_ELM_CITATION
from vibcore.readings.columns import FREQUENCIES, HEADINGS, PEAKS
from vibcore.report.demolition_charts import density_chart, equation_chart
from vibcore.site import Site
from vibcore.sources import COLLAPSE, GRAVITY_M_S2

_MEASURES = {"ppv": "PPV", "frequency": "Frequency"}
_LISTED = ("blast_id", "station", "surface", *FACTORS, "ppv_mm_s", "frequency_hz", *PEAKS, *FREQUENCIES, "excluded")


def offer_sites(site: Site) -> None:
    show_sentence("Forecast what a falling structure will do to its neighbours.", "source")
    st.caption(f"A collapse needs a site of its own. {plain(site.settings.name)} stays as it is, in the site menu.")
    offers = {
        "Open the example chimney": "A 3,000 t chimney among houses, with eight earlier collapses. Simulated.",
        "Open the example fall tests": "92 dropped blocks, and why they cannot vouch for that chimney. Simulated.",
        "Start a demolition site": "Load your own records, or begin from site constants or a screening formula.",
    }
    for column, (label, words), name in zip(st.columns(3), offers.items(), ("chimney", "fall-tests", ""), strict=True):
        with column.container(border=True, height="stretch", vertical_alignment="distribute"):
            st.write(words)
            if st.button(label, type="primary" if name == "chimney" else "secondary", width="stretch"):
                if name:
                    state.open_site(example_path(name))
                else:
                    state.create_site(new_site(units=site.settings.units))
                st.rerun()


def records_tab(site: Site) -> None:
    from pages.parts.quick_load import quick_load
    from pages.parts.waveforms import waveform_section

    st.caption(
        "Fall tests or earlier collapses, a row for each reading: mass, drop height of the centre of mass, distance "
        "and PPV. Add the three axes, their frequencies and the contact surface if you have them."
    )
    if st.segmented_control("Load", ("Tables", "Waveforms"), default="Tables", required=True) == "Tables":
        quick_load()
    else:
        waveform_section(COLLAPSE)
    if len(readings := site.readings):
        headings = {name: HEADINGS[name] for name in _LISTED if name in readings and (readings[name] != "").any()}
        st.subheader(f"{len(readings):,} {'simulated ' * site.simulated}reading{'s' * (len(readings) > 1)}")
        show_table(readings, site, headings | ({"blast_id": "Fall"} if "blast_id" in headings else {}))
        st.page_link("pages/data.py", label="Check or correct them on the Data page", icon=":material/table:")


@lru_cache(maxsize=2)
def _measurements(site: Site) -> pd.DataFrame:
    return measurements(site.readings)


def analysis_tab(site: Site) -> None:
    found, units = _measurements(site), site.units
    if found.empty:
        st.info("Load fall tests or earlier collapses under Records, to see what drives their PPV and frequency.")
        return
    with st.container(horizontal=True, gap="medium"):
        if len(surfaces := found["surface"].unique().tolist()) > 1:
            surface = st.selectbox("Contact surface", surfaces, format_func=lambda name: name or "Not given", width=220)
            found = found[found["surface"] == surface]
        axes = found["axis"].unique().tolist()
        axis = st.segmented_control("Axis", axes, default=LARGEST, required=True, format_func=str.title)
    st.subheader("What drives the vibration")
    st.caption(
        f"{'Simulated data. ' * site.simulated}Shading is the kernel density of the readings. Pearson's r runs from "
        "−1 to +1, and 0 means no straight-line link. Non-triggers and overloads are left out here."
    )
    for _, part in found[found["axis"] == axis].groupby("measure", sort=False):
        for column, factor in zip(st.columns(len(FACTORS)), FACTORS, strict=True):
            column.plotly_chart(density_chart(part, factor, units, site.simulated), theme=None)
    with st.expander("Pearson coefficients for every axis and surface"):
        table = pearson_table(_measurements(site))
        table = table.assign(measure=table["measure"].map(_MEASURES)).rename(columns=HEADINGS)
        _table(table, {HEADINGS[name]: "%+.2f" for name in FACTORS})
    _equations(found, site)


def _equations(found: pd.DataFrame, site: Site) -> None:
    st.subheader("Empirical equations")
    units, table = site.units, equation_table(found, site.units)
    if table.empty:
        st.info(f"The equations need at least {FEWEST_READINGS} readings on one surface.")
        return
    mass, length, velocity = (units.symbol(name) for name in ("mass_kg", "distance_m", "ppv_mm_s"))
    st.caption(
        f"Least squares in logarithms, with V in {velocity}, f in Hz, M in {mass}, H and R in {length}, and "
        f"g = {units.text('gravity_m', GRAVITY_M_S2)}/s². Constants that these readings cannot tell apart are merged "
        "into K. The equations are for comparison, and decide no verdict. They are numbered as in "
        f"{GWO_ELM_CITATION}"
    )
    for column, measure in zip(st.columns(2), found["measure"].unique(), strict=False):
        column.plotly_chart(equation_chart(found, measure, units, site.simulated), theme=None)
    table.insert(2, "formula", [EQUATIONS[name].formula for name in table["equation"]])
    table = table.drop(columns="surface").rename(columns={"r_squared": "R²", "ln_rmse": "RMSE of ln"})
    _table(table, dict.fromkeys(CONSTANTS, "%.3g") | {"R²": "%.2f", "RMSE of ln": "%.2f"})


def _table(table: pd.DataFrame, formats: dict[str, str]) -> None:
    config = {name: st.column_config.NumberColumn(format=form) for name, form in formats.items()}
    table = table.rename(columns=lambda name: name if name in formats else name.capitalize())
    st.dataframe(table, hide_index=True, column_config=config, placeholder="–", height="content")
