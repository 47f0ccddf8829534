"""What the Compliance page asks for: a period, the site's limits, a place."""

from dataclasses import replace
from datetime import date
from functools import lru_cache
from typing import Literal

import pandas as pd
import streamlit as st

from pages.parts.limit_picker import pick_limit
from pages.parts.state import save_site
from vibcore.compliance import Record, measured_record
from vibcore.site import Site

record_of = lru_cache(maxsize=8)(measured_record)


def pick_day(label: str, default: date, key: str, bare: bool = False) -> date | None:
    """Any day at all: left alone, Streamlit offers only the ten years around the default."""
    earliest, latest = min(default, date(1900, 1, 1)), max(default, date(2200, 1, 1))
    key = f"{key}-{default}"  # New readings move the default, and must not fall outside a period left from before.
    return st.date_input(
        label,
        default,
        earliest,
        latest,
        key,
        format="YYYY-MM-DD",
        label_visibility="collapsed" if bare else "visible",
        width=130,
        persist_state="page",
    )


def choose_period(whole: Record) -> tuple[date | None, date | None]:
    """The whole record at first; no dates if the record has none."""
    times = whole.blasts["time"].dropna()
    if times.empty:
        return None, None
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content"):
        start = pick_day("From", times.min().date(), "period-from", bare=True)
        st.text("to")
        return start, pick_day("To", times.max().date(), "period-to", bare=True)


def choose_limits(site: Site) -> None:
    st.caption("The site's limits apply wherever a receptor has none of its own.")
    settings = replace(
        site.settings,
        limit=pick_limit(site, "Vibration limit", site.settings.limit, "compliance-limit"),
        airblast_limit=pick_limit(site, "Airblast limit", site.settings.airblast_limit, "compliance-air", True),
    )
    if settings != site.settings:
        save_site(replace(site, settings=settings), "Changed the site's limit")
        st.rerun()


def pick_one(
    label: str, names: pd.Series, key: str, placeholder: str | None = None, width: int | Literal["stretch"] = 300
) -> int | None:
    """The index label of the chosen name. With a placeholder, nothing need be chosen."""
    nth = names.groupby(names).cumcount() + 1
    labels = names.mask(nth > 1, names + " (" + nth.astype(str) + ")")
    options = dict(zip(labels, names.index, strict=True))
    chosen = st.selectbox(
        label, options, None if placeholder else 0, placeholder=placeholder, key=key, width=width, persist_state="page"
    )
    return None if chosen is None else int(options[chosen])
