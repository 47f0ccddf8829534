"""The questions that a dropped file can raise, each with the control that answers it."""

from collections.abc import Callable, Mapping, Sequence
from math import nan
from typing import Any

import pandas as pd
import streamlit as st

from pages.parts.state import current_site
from pages.parts.text import plain
from vibcore.errors import InputError
from vibcore.files import grids, imports, uploads
from vibcore.files.choices import Choices, Question
from vibcore.files.headers import UNITS, title_of
from vibcore.files.mapping import map_columns
from vibcore.files.uploads import Part

_ENCODINGS = {
    "cp1252": "Western European (Windows)",
    "utf-16": "Unicode text (UTF-16)",
    "cp1250": "Central European (Windows)",
    "cp1251": "Cyrillic (Windows)",
    "cp1254": "Turkish (Windows)",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
}
_DATES = {"dmy": "Day first (31/01/2026)", "mdy": "Month first (01/31/2026)", "ymd": "Year first (26/01/31)"}
_DECIMALS = {".": "A point (12.5)", ",": "A comma (12,5)"}
_QUANTITIES = {"velocity": "PPV", "length": "distances", "mass": "charges and masses", "delay": "firing times"}
_MARKS = ["Local easting", "Local northing", "Longitude", "Latitude"]


def ask(part: Part, parts: list[Part], topics: Sequence[str], with_problem: bool = True) -> None:
    """Says what stops this part from being read, and draws the controls for these topics."""
    if with_problem and isinstance(part.result, Question):
        st.warning(plain(part.result.cause), icon=":material/help:")
    elif with_problem and isinstance(part.result, InputError):
        st.error(plain(part.result))
    for topic in topics:
        if topic == "crs":
            _grid(part)
        elif topic == "dates":
            choose(part, "Dates are written", _DATES, part.choices.dates, lambda it: part.answer(dates=it))
        elif topic == "decimal":
            choose(part, "The decimal mark is", _DECIMALS, part.choices.decimal, lambda it: part.answer(decimal=it))
        elif topic == "units":
            _units(part)
        elif topic == "columns":
            _columns(part)
        elif topic == "encoding":
            _encoding(part, parts)


def choose(
    part: Part,
    label: str,
    options: Mapping[Any, str],
    current: Any,
    answer: Callable[[Any], None],
    labelled: bool = True,
) -> None:
    """A list that shows the part's present answer. Its key holds that answer, so it never shows a stale one."""
    key = f"{id(part)} {label} {current}"
    index = list(options).index(current) if current in options else None
    st.selectbox(
        label,
        list(options),
        index,
        options.__getitem__,
        key=key,
        on_change=lambda: answer(st.session_state[key]),
        placeholder="Choose, or type to search",
        filter_mode="contains",
        label_visibility="visible" if labelled else "collapsed",
    )


def _encoding(part: Part, parts: list[Part]) -> None:
    def reopen(encoding: str) -> None:
        at = parts.index(part)
        parts[at : at + 1] = uploads.open_parts(part.file, part.data, current_site(), encoding)

    choose(part, "It was saved as", _ENCODINGS, part.choices.encoding, reopen)


def _units(part: Part) -> None:
    for quantity in part.asked["units"]:

        def answer(unit: str, quantity: str = quantity) -> None:
            part.answer(units={**part.choices.units, quantity: unit or ""})

        units = {unit: unit for unit in UNITS.get(quantity, ("m", "ft"))}
        choose(part, f"Unit of {_QUANTITIES.get(quantity, quantity)}", units, part.choices.units.get(quantity), answer)


def _columns(part: Part) -> None:
    if not part.sheet:
        return
    headers, said = {header: header for header in part.sheet.cells}, part.choices.columns
    found = map_columns(part.sheet, part.choices).headers
    for column in part.asked["columns"]:
        if column in found and column not in said.values() and not _is_open(part, column):
            continue

        def answer(header: str | None, column: str = column) -> None:
            others = {name: meaning for name, meaning in said.items() if meaning != column}
            part.answer(columns=others | ({header: column} if header else {}))

        current = next((header for header, meaning in said.items() if meaning == column), None)
        choose(part, f"{title_of(column)} is in the column", headers, current, answer)


def _is_open(part: Part, column: str) -> bool:
    return isinstance(part.result, Question) and column in part.result.about


def _grid(part: Part) -> None:
    choices = part.choices
    above = st.container()
    local = part.sheet and st.toggle("It is a local mine grid", bool(choices.control_points), key=f"{id(part)} local")
    if not local:
        if choices.control_points:
            part.answer(control_points=())
            st.rerun()
        with above:
            choose(part, "Grid of the positions", grids.known_grids(), choices.crs, lambda it: part.answer(crs=it))
        return
    st.caption("Give two or more survey marks in both grids. A third shows whether they agree.")
    marks = pd.DataFrame(list(choices.control_points) or [[nan] * 4] * 2, columns=_MARKS, dtype=float)
    with st.form(f"{id(part)} marks {choices.control_points}", border=False):
        columns = dict.fromkeys(_MARKS, st.column_config.NumberColumn(format="%.11g", step=1e-7))
        marks = st.data_editor(marks, column_config=columns, num_rows="dynamic", hide_index=True, placeholder="")
        file = st.file_uploader(
            "Or load them from a file", imports.TABLE_TYPES, help="See the control points template."
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            unit = st.segmented_control("The grid is in", ("m", "ft"), default=choices.grid_unit, required=True)
            if not st.form_submit_button("Use these marks"):
                return
    try:
        if file:
            sheet = imports.open_sheets(file.name, file.getvalue(), choices)[0]
            marks = imports.understand(sheet, Choices(crs=choices.crs, kind="control")).content
    except InputError as error:
        st.error(plain(error))
        return
    part.answer(crs=None, control_points=marks.dropna(how="all").to_numpy().tolist(), grid_unit=unit)
    st.rerun()
