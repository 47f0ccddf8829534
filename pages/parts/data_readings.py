"""The readings and the blast log: look them over, mend them, and deal with what the audit found."""

import numpy as np
import pandas as pd
import streamlit as st

from pages.parts.data_save import counted
from pages.parts.data_tables import edited, save, save_button
from pages.parts.downloads import table_downloads
from pages.parts.settings import menu
from pages.parts.state import current_tab
from pages.parts.text import plain
from vibcore.arrays import texts
from vibcore.files.tables import without_bookkeeping
from vibcore.readings import edit
from vibcore.readings.audit import SWAPPED, too_thin
from vibcore.readings.columns import HEADINGS, OF_BLAST
from vibcore.readings.join import with_bearings
from vibcore.readings.merge import not_monitored
from vibcore.site import Site
from vibcore.sources import source_of

_MOST_ROWS = 2000
_WORKED_OUT = {"bearing_deg": "Bearing (°)", "elevation_difference_m": "Height above blast"}
_HIDDEN = ("simulated", "filled", "excluded", "warning")


def flagged(readings: pd.DataFrame) -> pd.DataFrame:
    return readings[(texts(readings, "excluded") != "") | (texts(readings, "warning") != "")]


def readings_tab(site: Site) -> None:
    readings = site.readings
    if cause := too_thin(readings):
        st.warning(plain(cause))
    table = readings
    if len(readings):
        with st.container(horizontal=True, vertical_alignment="center"):
            sought = st.text_input(
                "Find",
                placeholder="Find a blast, station or date",
                label_visibility="collapsed",
                icon=":material/search:",
                width=280,
            )
            table = _found(readings, sought.strip())
            menu("Exclude", "block", lambda: _exclude_some(site, table), inside=440)
            menu("Files", "description", lambda: _files(site))
            menu("Download", "download", lambda: table_downloads(site, without_bookkeeping(readings), "readings"), 200)
    if len(table) > _MOST_ROWS:
        st.caption(f"The last {_MOST_ROWS:,} of {len(table):,} are shown. Search to find the others.")
    table = with_bearings(table.tail(_MOST_ROWS))
    table = table.assign(state=_states(table))
    usual = ("blast_id", "station", *source_of(readings).columns, "distance_m", "ppv_mm_s", "frequency_hz")
    headings = {"state": "Status"} | {
        column: words
        for column, words in (HEADINGS | _WORKED_OUT | {"origin": "From", "edited": "Edited"}).items()
        if column in usual
        or (column == "time" and not len(readings))
        or (column not in _HIDDEN and (texts(table, column) != "").any())
    }
    edits = edited(site, table, headings, "readings", rows="add", fixed=["state", "origin", "edited", *_WORKED_OUT])
    if save_button(
        edits, "save readings", "Double-click a value to change it. Type in the last line to add a reading."
    ):
        save(lambda: edit.edit_readings(site, edits.changes, edits.added), "edit readings")


def _states(table: pd.DataFrame) -> np.ndarray:
    filled = [
        f"Filled: {', '.join(HEADINGS.get(it, it) for it in marks.split())}" if marks else ""
        for marks in texts(table, "filled")
    ]
    conditions = [texts(table, column) != "" for column in ("filled", "excluded", "warning")]
    return np.select(conditions, [np.array(filled, dtype=str), "Not fitted", "Check"], "Used")


def _found(readings: pd.DataFrame, sought: str) -> pd.DataFrame:
    if not sought:
        return readings
    searched = readings[readings.columns.intersection(["blast_id", "station", "time", "origin"])].astype("str")
    return readings[searched.apply(lambda cells: cells.str.contains(sought, case=False, regex=False)).any(axis=1)]


def _exclude_some(site: Site, table: pd.DataFrame) -> None:
    table = table.tail(_MOST_ROWS)
    facts = zip(table.index, texts(table, "blast_id"), texts(table, "station"), table["ppv_mm_s"], strict=True)
    names = {
        row: " · ".join(
            filter(None, [f"No. {row + 1}", blast and f"blast {blast}", station, site.units.text("ppv_mm_s", ppv)])
        )
        for row, blast, station, ppv in facts
    }
    with st.form(f"exclude {current_tab().saved.revision}", border=False):
        rows = st.multiselect(
            "Readings", list(names), format_func=names.__getitem__, placeholder="Choose, or type to search"
        )
        reason = st.text_input("Reason", placeholder="Geophone was loose", max_chars=200)
        st.caption("An excluded reading stays in the record with its reason, and is neither fitted nor judged.")
        if st.form_submit_button("Exclude these") and rows:
            save(lambda: edit.exclude(site, rows, reason), f"exclude {counted(len(rows), 'reading')}")


def _files(site: Site) -> None:
    counts = edit.files_of(site.readings).value_counts(sort=False)
    name = st.selectbox(
        "Readings came from", counts.index, format_func=lambda it: f"{it or 'This site'} ({counts[it]:,})"
    )
    if st.button(f"Remove its {counted(counts[name], 'reading')}", icon=":material/delete:"):
        save(lambda: edit.remove_file(site, name), f"remove the readings of {name or 'this site'}")


def audit_tab(site: Site) -> None:
    rows = flagged(site.readings)
    if rows.empty:
        st.success("Nothing looks suspicious.") if len(site.readings) else st.info(
            "Load readings to have them checked."
        )
        return
    reasons = (rows["excluded"] + "; " + rows["warning"]).str.strip("; ")
    kinds = reasons.str.partition("; ")[0].str.replace(r'^".*" in column .*', "a cell could not be read", regex=True)
    counts, revision = kinds.value_counts().head(12), current_tab().saved.revision
    left, right = st.columns([1, 3], gap="medium")
    choices = ["", *counts.index]
    kind = left.radio(
        "Show",
        choices,
        format_func=lambda it: plain(
            f"{it[:1].upper()}{it[1:]} ({counts[it]:,})" if it else f"Everything ({len(rows):,})"
        ),
    )
    rows = rows[kinds == kind] if kind else rows
    origin = pd.Series(texts(rows, "origin"), rows.index, dtype="str")
    table = rows.assign(
        row=origin.str.extract(r", row (\d+)$")[0].astype(float).fillna(rows.index.to_series() + 1),
        state=np.where(rows["excluded"] != "", "Not fitted", "Used"),
        reason=reasons,
        file=edit.files_of(rows),
    )
    columns = ("blast_id", "station", *source_of(site.readings).columns, "distance_m", "ppv_mm_s")
    headings = (
        {"row": "Row", "state": "Status", "reason": "Reason"} | {it: HEADINGS[it] for it in columns} | {"file": "File"}
    )
    with right:
        picked: list[int] = st.dataframe(
            site.units.table(table, headings).round(3),
            hide_index=True,
            placeholder="",
            height=min(380, 35 * len(table) + 38),
            on_select="rerun",
            key=f"audit {revision} {kind}",
        ).selection["rows"]
        chosen = rows.iloc[picked] if picked or not kind else rows
        if chosen.empty:
            st.caption("Tick rows, or choose a reason on the left, to act on them. Mend values on the Readings tab.")
        else:
            _audit_actions(site, chosen)


def _audit_actions(site: Site, chosen: pd.DataFrame) -> None:
    rows, many = list(chosen.index), counted(len(chosen), "reading")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if (chosen["excluded"] == SWAPPED).all() and st.button(f"Swap back {many}", type="primary"):
            save(lambda: edit.swap_back(site, rows), f"swap back {many}")
        if st.button(f"Use {many} as written", help="One that lacks a charge, a distance or a PPV stays out."):
            save(lambda: edit.accept(site, rows), f"use {many}")
        reason = st.text_input(
            "Reason", placeholder="Reason for excluding", label_visibility="collapsed", max_chars=200, width=220
        )
        if st.button(f"Exclude {many}"):
            save(lambda: edit.exclude(site, rows, reason), f"exclude {many}")


def blasts_tab(site: Site) -> None:
    log = site.blasts
    if log.empty:
        st.info(
            "If you keep a blast log apart from the monitor's event list, drop both files above. They are joined by "
            "blast name or by time, and a blast with no reading is shown as not monitored."
        )
        return
    silent = not_monitored(site).index
    if len(silent):
        st.warning(f"{counted(len(silent), 'blast')} of {len(log):,} not monitored: no reading fits by name or time.")
    table = log.assign(state=np.where(log.index.isin(silent), "Not monitored", "Monitored")).tail(_MOST_ROWS)
    headings = {"state": "Status"} | {it: HEADINGS[it] for it in ("blast_id", "time", *OF_BLAST) if it in log}
    edits = edited(site, table, headings, "blasts", fixed=["state"])
    if save_button(edits, "save blasts", "A change here also reaches the readings that were joined to that blast."):
        save(lambda: edit.edit_blasts(site, edits.changes, edits.added, edits.removed), "edit the blast log")
