"""What waveform files do not say for themselves: a logger's channels and calibration, and what was fired where."""

from dataclasses import replace
from math import inf

import pandas as pd
import streamlit as st

from vibcore.arrays import texts
from vibcore.files.waveforms import ACCELERATIONS, MAX_RATE_HZ, MIN_RATE_HZ, VELOCITIES, Setup
from vibcore.readings.check import typed
from vibcore.readings.columns import AXES, HEADINGS
from vibcore.site import Site
from vibcore.sources import COLLAPSE, Source


def ask_setup(headings: dict[str, list[str]]) -> dict[str, Setup | None]:
    """A setup for each maker, from its first file's headings. None for a logger that is not yet described."""
    setups: dict[str, Setup | None] = dict.fromkeys(headings, Setup())
    if "" in headings:
        with st.container(border=True):
            setups[""] = _logger(headings[""])
    with st.expander("Filter and channels" if "Vibracord" in headings else "Filter"):
        band_hz = _band()
        if "Vibracord" in headings:
            st.caption("Vibracord's channels 1 to 3 are taken as vertical, radial and transverse, unless chosen here.")
            setups["Vibracord"] = Setup(_columns(AXES, headings["Vibracord"], "Vibracord"))
    return {name: setup and replace(setup, band_hz=band_hz) for name, setup in setups.items()}


def _columns(channels: tuple[str, ...], headings: list[str], key: str) -> dict[str, str]:
    chosen = {
        channel: place.selectbox(
            f"{channel.capitalize()} column", headings, None, key=f"{key}-{channel}", placeholder="None"
        )
        for channel, place in zip(channels, st.columns(4), strict=False)
    }
    return {channel: heading for channel, heading in chosen.items() if heading}


def _logger(headings: list[str]) -> Setup | None:
    st.markdown("**A logger's file does not say what it holds.** Describe it once for all such files.")
    columns = _columns((*AXES, "air"), headings, "logger")
    first, second, third, fourth = st.columns(4)
    rate_hz = first.number_input("Samples a second", float(MIN_RATE_HZ), float(MAX_RATE_HZ), None, format="%g")
    factor = second.number_input(
        "Calibration factor", value=1.0, format="%g", help="What one volt stands for. 1 if the file holds no volts."
    )
    unit = third.selectbox(
        "Unit, once calibrated",
        [*ACCELERATIONS, *VELOCITIES],
        None,
        format_func=lambda unit: unit.replace("2", "²"),
        help="Acceleration is integrated to velocity.",
    )
    full_scale = fourth.number_input(
        "Full scale (volts)",
        1e-9,
        None,
        None,
        format="%g",
        placeholder="If known",
        help="A trace that reaches it is clipped.",
    )
    air_factor = first.number_input("Microphone factor (Pa a volt)", value=1.0, format="%g") if "air" in columns else 1
    if not (columns.keys() & set(AXES) and rate_hz and unit):
        st.info("Choose at least one axis's column, the samples a second and the unit.")
        return None
    return Setup(columns, rate_hz, unit, factor, air_factor, full_scale or inf)


def _band() -> tuple[float, float] | None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        low = st.number_input("Keep from (Hz)", 0.1, None, 2.0, 1.0, format="%g", width=150)
        high = st.number_input("Up to (Hz)", 0.1, None, 250.0, 10.0, format="%g", width=150)
        filtering = st.toggle(
            "Apply the band-pass filter", help="Offset and drift are taken off a logger's traces anyway."
        )
    return (low, high) if filtering else None


def ask_the_rest(site: Site, source: Source, readings: pd.DataFrame) -> pd.DataFrame:
    """The readings, with whatever the user types in beside them."""
    units = site.units
    asked = ["station", "blast_id", "time", *source.columns, "distance_m", *["surface"] * (source is COLLAPSE)]
    table = typed(readings.reindex(columns=readings.columns.union(asked, sort=False)))
    table["time"] = pd.to_datetime(table["time"])
    found = {"origin": "File", "ppv_mm_s": "PPV", "frequency_hz": "Frequency", "warning": "Warning"}
    words = {"origin": "File"} | {column: HEADINGS[column] for column in asked} | found
    words["blast_id"] = "Test" if source is COLLAPSE else "Blast"
    label = {column: units.label(column, heading) for column, heading in words.items()}
    known = len(site.blasts) and (texts(site.receptors, "name") != "").any()
    st.caption(
        "Name each file's station. The blast log then supplies the rest by time, or you can type it in."
        if known
        else "Type in what the files do not say. Or name the stations only, and load the blast log and receptors later."
    )
    edited = st.data_editor(
        units.table(table, words),
        disabled=[label[column] for column in found],
        column_config={
            label["time"]: st.column_config.DatetimeColumn(format="YYYY-MM-DD HH:mm:ss"),
            **{label[column]: st.column_config.NumberColumn(format="%.3g") for column in ("ppv_mm_s", "frequency_hz")},
        },
        hide_index=True,
        placeholder="",
        # What was typed must outlive a change of filter, and must not slide onto another file.
        key=f"waveform-table {units.system} {list(table['origin'])}",
    )
    given = {column: edited[label[column]] for column in asked}
    given |= {column: units.stored(column, given[column]) for column in asked if units.symbol(column)}
    return typed(table.assign(**given))
