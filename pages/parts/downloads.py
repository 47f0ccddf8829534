"""Buttons for reports and exports. Nothing is computed until one is clicked."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

from pages.parts.cached import fitted_model
from pages.parts.text import plain
from vibcore.errors import InputError
from vibcore.files.choices import Choices
from vibcore.files.gis_exports import drawing_grid
from vibcore.files.sites import file_stem
from vibcore.report.evidence import with_its_data
from vibcore.report.outputs import GIS_FORMATS, TABLE_FORMATS, period_output, plan_output, table_output, usual_grid
from vibcore.site import Site

if TYPE_CHECKING:
    from vibcore.scenario import Shot

_WIDTH = 400


def plan_downloads(site: Site, shots: Sequence[Shot], name: str = "") -> None:
    """The report, GIS files and receptor table of a planned blast or collapse, under the site's settings."""
    from vibcore.report.planned import Planned

    if not shots:
        st.caption("Place the shot on the map first.")
        return
    planned = Planned(fitted_model(site), site, tuple(shots), name)
    stem, make = _stem(site, name or f"planned {shots[0].source.name}"), partial(plan_output, planned)
    with st.container(width=_WIDTH):
        _report(stem, partial(make, "html"), lambda: planned.with_scenario)
        st.caption("For a GIS or CAD: the field as GeoTIFF; contours, limit lines and receptors in the others")
        row = st.container(horizontal=True, gap="xsmall")
        grid = _drawing_grid(site, shots[0])
        with row:
            for ending, label in GIS_FORMATS.items():
                _button(label, stem, ending, partial(make, ending, (), grid), disabled=ending == "dxf" and not grid)
        _tables("Every receptor's verdict", stem, make)


def period_downloads(site: Site, start: date | None, end: date | None) -> None:
    """The report and tables of the measured record."""
    from vibcore.report.period_report import Period

    def report() -> bytes:
        model = None
        with suppress(InputError):  # Readings that lack a charge can still be judged.
            model = fitted_model(site, doing="")
        return period_output(period, "html", model)

    if start and end and start > end:
        st.caption("The period ends before it starts.")
        return
    period, stem = Period(site, start, end), _stem(site, f"compliance {start or ''} {end or ''}")
    with st.container(width=_WIDTH):
        _report(stem, report, lambda: replace(site, settings=replace(site.settings, scenario={})))
        _tables("Every reading's verdict", stem, partial(period_output, period))


def table_downloads(site: Site, frame: pd.DataFrame, what: str) -> None:
    _tables("", _stem(site, what), partial(table_output, site, {what.capitalize(): frame}))


def _stem(site: Site, what: str) -> str:
    return f"{'simulated-' * site.simulated}{file_stem(site.settings.name)}-{file_stem(what)}"


def _button(label: str, stem: str, ending: str, make: Callable[[], bytes], **look: object) -> None:
    name = f"{stem}.{ending}"
    st.download_button(label, make, name, on_click="ignore", key=f"download {name}", **look)  # type: ignore[arg-type]


def _report(stem: str, report: Callable[[], bytes], site: Callable[[], Site]) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        _button("Report", stem, "html", report, type="primary", icon=":material/description:", width="stretch")
        _button(
            "Report with its data",
            stem,
            "zip",
            lambda: with_its_data(site(), f"{stem}.html", report()),
            icon=":material/folder_zip:",
            width="stretch",
        )
    st.caption("It takes a few seconds, opens offline and prints to PDF. With its data, a regulator can recompute it.")


def _tables(caption: str, stem: str, make: Callable[[str], bytes]) -> None:
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        if caption:
            st.caption(caption)
        for ending, label in TABLE_FORMATS.items():
            _button(label, stem, ending, partial(make, ending), icon=":material/table:")


def _drawing_grid(site: Site, shot: Shot) -> Choices | None:
    """None while the code that was typed is no grid."""
    typed = st.text_input("Grid of the DXF", placeholder="Another EPSG code", key="dxf-grid", persist_state="page")
    choices = Choices(crs=typed) if typed.strip() else usual_grid(site)
    try:
        st.caption(plain(drawing_grid(choices, shot.longitude, shot.latitude).name))
    except InputError as error:
        st.error(plain(getattr(error, "cause", error)))
        return None
    return choices
