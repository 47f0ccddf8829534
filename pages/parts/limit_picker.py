"""Choose a published limit, or enter the one in your permit."""

import math
from dataclasses import dataclass, replace

import pandas as pd
import streamlit as st

from pages.parts.state import current_site, save_site
from pages.parts.text import plain
from vibcore.errors import InputError
from vibcore.limits import QUANTITIES, Share, all_limits, get_limit, permit_id
from vibcore.limits.permit import AIRBLAST_RANGE_DB, LONGEST_MONTHS, LONGEST_RUN
from vibcore.site import Site
from vibcore.units import Units

_NEW = "new permit"
_EVERY, _MONTHS, _RUN = "Every blast", "A share of blasts over some months", "So many of any run of blasts"


@dataclass
class _Shown:
    given: str
    chosen: str
    version: int = 0

    def show(self, name: str) -> None:
        """Through a new widget: one inside a closed popover never learns of a value set in the session's state."""
        self.chosen, self.version = name, self.version + 1


def pick_limit(site: Site, label: str, current: str, key: str, airblast: bool = False) -> str:
    """The chosen limit's id: empty for no airblast limit, and `current` while a permit is being entered."""
    current = current and get_limit(current).id
    units, shown = site.units, st.session_state.setdefault(key, _Shown(current, current))
    if current not in (shown.given, shown.chosen):  # Something else changed the limit, such as another page.
        shown.show(current)
    own = [name for name in (*site.limits, current, shown.chosen) if name not in ("", _NEW)]
    limits = [*map(get_limit, own), *all_limits()]
    labels = {"": "None"} if airblast or not current else {}
    labels[_NEW] = "Enter your own permit limit…"
    for limit in limits:
        if limit.airblast == airblast and limit.id not in labels:
            # The browser answers with a label, so two permits must never share one.
            words = limit.label(units)
            labels[limit.id] = f"{words} ({limit.id})" if words in labels.values() else words

    options = list(labels)
    chosen = st.selectbox(label, options, options.index(shown.chosen), labels.__getitem__, key=f"{key}-{shown.version}")
    shown.given, shown.chosen = current, chosen
    if chosen == _NEW:
        _permit_form(units, key, airblast)
        return current
    if chosen:
        limit = get_limit(chosen)
        st.caption(plain(f"{limit.rule(units)}. {limit.citation()}"), help=plain(f"{limit.note} Id: {limit.id}"))
    return chosen


def _permit_form(units: Units, key: str, airblast: bool) -> None:
    with st.container(border=True):
        quantity = "airblast_db"
        if not airblast:
            choices = [column for column in QUANTITIES if column != quantity]
            quantity = st.selectbox("Judged on the", choices, format_func=QUANTITIES.__getitem__, key=f"{key}-quantity")
        level: float | list[tuple[float, float]] | None
        if not airblast and st.toggle("Depends on frequency", key=f"{key}-curved"):
            level = _curve(units, key)
        else:
            level = _level(units, quantity, "Limit", f"{key}-level")
        share = _share(units, quantity, key)
        if not st.button("Use this limit", key=f"{key}-use", type="primary"):
            return
        try:
            if level is None:
                raise InputError("Enter the limit first: one level, or two whole rows of a curve or more.")
            name, site = get_limit(permit_id(level, quantity, share)).id, current_site()
            if name not in site.limits:
                save_site(replace(site, limits=(*site.limits, name)), "Added a permit limit")
        except InputError as error:
            st.error(plain(error))
            return
    st.session_state[key].show(name)
    st.rerun()


def _level(units: Units, quantity: str, words: str, key: str, placeholder: str = "") -> float | None:
    lowest, highest = AIRBLAST_RANGE_DB if quantity == "airblast_db" else (0.001, None)
    label = units.label(quantity, words)
    shown = st.number_input(label, lowest, highest, None, step=0.5, format="%g", placeholder=placeholder, key=key)
    return None if shown is None else units.stored(quantity, shown)


def _curve(units: Units, key: str) -> list[tuple[float, float]] | None:
    columns = {"Frequency (Hz)": 0.0, units.label("ppv_mm_s", "Limit"): 0.001}
    rows = st.data_editor(
        pd.DataFrame(math.nan, index=range(3), columns=list(columns)),
        column_config={name: st.column_config.NumberColumn(min_value=lowest) for name, lowest in columns.items()},
        num_rows="dynamic",
        hide_index=True,
        placeholder="",
        key=f"{key}-points",
    ).dropna(how="all")
    st.caption("Two points or more, joined by straight lines. Give a frequency twice for a step.")
    if len(rows) < 2 or rows.isna().to_numpy().any():
        return None
    points = [(float(hertz), units.stored("ppv_mm_s", float(shown))) for hertz, shown in rows.to_numpy()]
    return sorted(points, key=lambda point: point[0])


def _share(units: Units, quantity: str, key: str) -> Share | None:
    kind = st.selectbox("Must be kept by", (_EVERY, _MONTHS, _RUN), key=f"{key}-rule")
    if kind == _EVERY:
        return None
    left, right = st.columns(2)
    if kind == _MONTHS:
        percent = left.number_input("Share (%)", 1.0, 99.9, 95.0, step=1.0, format="%g", key=f"{key}-percent")
        share = Share(percent, months=right.number_input("Months", 1, LONGEST_MONTHS, 6, key=f"{key}-months"))
    else:
        within = left.number_input("Blasts", 1, LONGEST_RUN - 1, 9, key=f"{key}-within")
        blasts = right.number_input("Of any", 2, LONGEST_RUN, 10, key=f"{key}-blasts")
        share = Share(100 * within / blasts, blasts=blasts)
    ceiling = _level(units, quantity, "None over", f"{key}-ceiling", "No ceiling")
    return replace(share, ceiling=ceiling or math.inf)
