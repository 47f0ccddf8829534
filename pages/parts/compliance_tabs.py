"""The Compliance page's verdicts, ledger and audit."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from pages.parts.compliance_controls import pick_one
from pages.parts.text import plain
from vibcore.compliance import CANNOT_ASSESS, COMPLIES, EXCEEDS, NOT_MONITORED, Ledger, Record, audit_record
from vibcore.compliance.judge import gravity
from vibcore.compliance.wording import (
    SIGNS,
    counted,
    finding_table,
    ledger_notes,
    ledger_table,
    place_table,
    reading_table,
)
from vibcore.limits import get_limit
from vibcore.report.compliance_charts import history_chart, limit_chart
from vibcore.report.verdicts import chance_text

_ROW_HEIGHT = 33
_COLOURS = {EXCEEDS: "#ffc2bd", CANNOT_ASSESS: "#ffe3a3", COMPLIES: "#c6ecd9"}


def verdict_tab(record: Record) -> None:
    places = place_table(record)
    if places.empty and record.airblast:
        st.info("No airblast limit is set. Choose one under Limits, above.")
    elif places.empty:
        st.info("The blasts have no readings yet. Load them on the Data page.")
    elif record.judged.empty or (record.judged["verdict"] == NOT_MONITORED).all():
        _table(places.filter(["Place", "Verdict", "Judged by"]), 12)
    else:
        grid = st.grid(2, min_column_width=560, gap=("small", "medium"))
        with grid.container():
            _place_list(record, places)
        with grid.container():
            place = _limit_chart(record, places.index)
        _readings(record, place)


def _place_list(record: Record, places: pd.DataFrame) -> None:
    worst = "Level" if record.airblast else "Of limit (%)"
    wanted = ["Place", "Verdict", worst, "Over", "In doubt", "Blasts within", "Not monitored", "Kind"]
    shown = places.filter([name for name in wanted if name != "In doubt" or places[name].any()])
    bar = st.column_config.ProgressColumn(
        "Worst (% of limit)",
        help="Where a level is known only as a range, the top of that range.",
        format="%d",
        min_value=0,
        max_value=100,
        color="gray",
        width=110,
    )
    _table(shown, 14, {"Of limit (%)": bar, "Level": "Worst", "Blasts within": "Within", "Over": "Blasts over"})
    if not record.places["receptor"].any():
        st.caption("No houses are loaded, so each monitoring point is judged against the site's limit.")


def _limit_chart(record: Record, listed: pd.Index) -> int | None:
    """Draws the chosen place's readings, or all under one limit, and gives that place."""
    units, watched = record.site.units, record.places.loc[listed]
    watched = watched[watched["post"].isin(record.judged["post"])]
    with st.container(horizontal=True):
        place = pick_one("Show readings at", watched["name"], "verdict-place", "All places", width=220)
        names = watched["limit"].unique() if place is None else [watched["limit"][place]]
        labels = pd.Series([get_limit(name).label(units) for name in names])
        limit = get_limit(names[pick_one("Judged by", labels, "verdict-limit", width="stretch") or 0])
    judged = record.judged if place is None else record.judged_at(place)
    readings = record.readings.loc[judged["row"][judged["limit"] == limit.id].unique()]
    st.plotly_chart(limit_chart(readings, limit, units), theme=None)
    st.caption(plain(f"{limit.citation()} {limit.note}"))
    return place


def _readings(record: Record, place: int | None) -> None:
    if place is None:
        st.markdown("**Every reading**, exceedances first, each with the peak that decides it")
    else:
        st.markdown(f"**Every reading at {plain(record.places['name'][place])}**")
        st.plotly_chart(history_chart(record, place, height=280), theme=None)
    judged = (record.judged if place is None else record.judged_at(place))[::-1]
    table = reading_table(record, judged.iloc[gravity(judged).argsort(kind="stable")])
    _table(table if table["Note"].any() else table.drop(columns="Note"), 10)


def ledger_tab(record: Record) -> None:
    if not record.ledgers:
        st.info(
            "A ledger follows a rule such as “95 % of blasts over six months” or “9 of any 10”, and no monitored "
            "place has one. Under Limits, above, enter your permit, or choose AS 2187.2 or ANZEC."
        )
        return
    table = ledger_table(record)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        place = pick_one("Place", table["Place"], "ledger-place")
        ahead = st.number_input("Blasts ahead", 1, 200, 10, width=140)
    if place is None or not (ledger := record.ledger(place)):
        return
    st.markdown(f"**The rule here:** {plain(table['Rule'][place])}.")
    _standing(ledger, ahead)
    if ledger.over_ceiling[ledger.window].any():
        st.error("A blast in this window was over the level that no blast may pass.")
    elif record.places["verdict"][place] == EXCEEDS != ledger.standing:
        st.warning("The rule was broken earlier in this period.")
    grid = st.grid(2 if len(table) > 1 else 1, min_column_width=560, gap=("small", "medium"))
    with grid.container():
        st.plotly_chart(history_chart(record, place, height=300), theme=None)
        st.caption(plain(ledger_notes(ledger)))
    if len(table) > 1:
        with grid.container():
            _table(table.drop(columns="Rule"), 9)


def _standing(ledger: Ledger, ahead: int) -> None:
    standing, chance = ledger.standing, ledger.chance_of_breach(ahead)
    over, allowed = ledger.over[ledger.window].sum(), ledger.share.allowed(ledger.counted)
    outlook = "too few blasts" if math.isnan(chance) else chance_text(chance), f"in {ahead} more like the last"
    if standing == EXCEEDS and chance > 0.99:
        outlook = "in breach", "already"
    figures: dict[str, tuple[str | int, str]] = {
        "Standing now": (
            f"{SIGNS[standing]} {standing}",
            f"on {ledger.as_of}" if ledger.dated else "of the whole record",
        ),
        "Blasts over the limit": (f"{over} of {ledger.counted}", "measured here"),
        "Exceedances left": (ledger.left, f"of {allowed:g} allowed in {counted(ledger.counted, 'blast')}"),
        "Chance of a breach": outlook,
    }
    grid = st.grid(4, min_column_width=170)
    for label, (value, remark) in figures.items():
        grid.metric(label, value, delta_description=remark, border=True)


def audit_tab(record: Record) -> None:
    for check in sorted(
        audit_record(record), key=lambda check: (check.findings.empty, check.checked == check.total > 0)
    ):
        clear = check.checked == check.total > 0
        icon = ":green[:material/check_circle:]" if clear else ":gray[:material/help:]"
        icon = ":orange[:material/warning:]" if len(check.findings) else icon
        st.markdown(f"{icon} **{check.title}:** {plain(check.summary)}")
        if len(check.findings):
            _table(finding_table(check), 5)


def _table(table: pd.DataFrame, most_rows: int, columns: Mapping[str, Any] | None = None) -> None:
    options = [f"{sign} {verdict}" for verdict, sign in SIGNS.items()]
    colours = [_COLOURS.get(verdict, "#e4e7eb") for verdict in SIGNS]
    badges = [name for name in ("Verdict", "Standing") if name in table]
    st.dataframe(
        table.assign(**{name: [[words] for words in table[name]] for name in badges}),
        column_config={
            name: st.column_config.MultiselectColumn(options=options, color=colours, width=128) for name in badges
        }
        | dict(columns or {}),
        height="content" if len(table) <= most_rows else int(_ROW_HEIGHT * (most_rows + 1.6)),
        row_height=_ROW_HEIGHT,
        hide_index=True,
        placeholder="",
    )
