"""A neighbour rings: which blasts were fired that day, and what did they do at the house?"""

import pandas as pd
import streamlit as st

from pages.parts.cached import fitted_model
from pages.parts.compliance_controls import pick_day, pick_one, record_of
from pages.parts.text import plain
from vibcore.compliance import CANNOT_ASSESS, COMPLIES, EXCEEDS, NOT_MONITORED, Record
from vibcore.compliance.complaint import ESTIMATED, MEASURED, RANGE_PERCENT, UNKNOWN, blasts_on, facts, look_up
from vibcore.compliance.wording import SIGNS, counted, level_texts
from vibcore.limits import get_limit
from vibcore.report.feeling_chart import feeling_chart

_MOST_CARDS = 12
_BADGES = {EXCEEDS: "red", CANNOT_ASSESS: "orange", COMPLIES: "green"}


def complaint_tab(record: Record) -> None:
    if record.places.empty:
        st.info("Load the houses on the Data page, and you can look up any day's blasts at each.")
        return
    with st.container(horizontal=True):
        place = pick_one("House", _lately_monitored_first(record), "complaint-place") or 0
        blasts = _choose_blasts(record)
    if 0 < (undated := int(record.blasts["time"].isna().sum())) < len(record.blasts):
        st.caption(f"Not searched, for want of a date: {counted(undated, 'blast')}.")
    if blasts.empty:
        return
    air = record_of(record.site, None, None, True)
    found = look_up(record, place, blasts, lambda: fitted_model(record.site), air)
    if len(found) > _MOST_CARDS:
        st.caption(f"The {_MOST_CARDS} strongest of that day's {len(found):,} blasts.")
        found = found.sort_values("high", ascending=False).head(_MOST_CARDS)
    for (_, blast), level in zip(found.iterrows(), level_texts(record.site.units, "ppv_mm_s", found), strict=True):
        with st.container(border=True):
            _card(record, blast, level)
    limit = get_limit(str(record.places["limit"][place]))
    rule = f"The limit here: {limit.rule(record.site.units)}. {limit.citation()}"
    st.caption(plain(f"{rule} The everyday words are a rough guide, not a standard."))


def _lately_monitored_first(record: Record) -> pd.Series:
    """So that the tab opens on a reading, which needs no model to be fitted."""
    latest = record.places["post"].map(record.judged.groupby("post")["blast"].max())
    order = record.places.assign(latest=latest == latest.max())
    return order.sort_values(["receptor", "latest"], ascending=False, kind="stable")["name"]


def _choose_blasts(record: Record) -> pd.Index:
    times = record.blasts["time"].dropna()
    if times.empty:
        return pd.Index([pick_one("Blast (the record has no dates)", record.blasts["blast_name"][::-1], "complaint")])
    day = pick_day("Date", times.max().date(), "complaint-day") or times.max().date()
    if (blasts := blasts_on(record, day)).empty:
        nearest = times[(times - pd.Timestamp(day)).abs().idxmin()]
        st.info(f"No blast is on record for {day}. The nearest was on {nearest:%Y-%m-%d}.")
    return blasts


def _card(record: Record, blast: pd.Series, level: str) -> None:
    units = record.site.units
    clock = "" if pd.isna(blast["time"]) else f" at {blast['time']:%H:%M}".removesuffix(" at 00:00")
    basis = {
        MEASURED: ":violet-badge[Simulated reading]" if record.site.simulated else ":blue-badge[Measured]",
        ESTIMATED: ":gray-badge[Estimated, not measured]",
        UNKNOWN: ":gray-badge[Not monitored]",
    }
    badges = [basis[blast["basis"]], *[":orange-badge[Outside the data: less certain]"] * bool(blast["extrapolated"])]
    for what, verdict in (("Vibration", blast["verdict"]), ("Airblast", blast["airblast_verdict"])):
        if verdict != NOT_MONITORED:
            badges.append(f":{_BADGES[verdict]}-badge[{SIGNS[verdict]} {what}: {verdict}]")
    name = plain(f"Blast {blast['blast_name']}{clock}")
    grid = st.grid(2, min_column_width=480, vertical_alignment="center")
    with grid.container(gap="xsmall"):
        st.markdown(f"**{name}** &nbsp; {' '.join(badges)}")
        if blast["basis"] == ESTIMATED:
            level = f"About {units.text('ppv_mm_s', blast['ppv_mm_s'])} ({RANGE_PERCENT} % range: {level})"
        if level:
            st.subheader(plain(level), anchor=False)
        st.markdown(plain(blast["meaning"]))
        st.caption(plain(facts(blast, units)))
    if blast["basis"] != UNKNOWN:
        grid.plotly_chart(
            feeling_chart(blast, units), theme=None, key=f"feeling-{blast.name}", config={"staticPlot": True}
        )
