"""What the Data page's tabs share: the site on a map, and a table that is edited in the site's units."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd
import streamlit as st

from pages.parts import layers, state
from pages.parts.map import legend, show_map
from pages.parts.text import plain
from vibcore.errors import InputError
from vibcore.readings.columns import TEXTS, TIMES
from vibcore.site import Site

_TEXTS = (*TEXTS, "name", "limit", "airblast_limit", "state")


def site_map(site: Site, key: str, extra: Sequence[Any] = (), **options: Any) -> None:
    drawn = layers.site_layers(site)
    if "blast_longitude" in (log := site.blasts):
        drawn += layers.marker_layer(
            "logged", log["blast_longitude"], log["blast_latitude"], "past blast", "Blast " + log["blast_id"], 22
        )
    present = {layer.id for layer in drawn if layer.data}
    words = {"past blast": "Blast", "monitor": "Monitor", "receptor": "Receptor"}
    shown = {"past blast": {"past blast", "logged"}, "monitor": {"monitor"}, "receptor": {"receptors"}}
    markers = {kind: words[kind] for kind in words if present & shown[kind]}
    show_map(site, [*drawn, *extra], key, width=420, key_html=legend(markers=markers) if markers else "", **options)


def save(change: Callable[[], Site], what: str) -> None:
    """Saves the changed site and draws the page again; or says why not, and keeps what was typed."""
    try:
        state.save_site(change(), what)
    except InputError as error:
        st.error(plain(error))
        return
    st.rerun()


@dataclass
class Edits:
    """In stored units, by the table's row labels."""

    changes: dict[int, dict[str, Any]]
    added: list[dict[str, Any]]
    removed: list[int]

    def __bool__(self) -> bool:
        return bool(self.changes or self.added or self.removed)


def edited(
    site: Site,
    table: pd.DataFrame,
    headings: Mapping[str, str],
    key: str,
    *,
    rows: Literal["dynamic", "add"] = "dynamic",
    fixed: Sequence[str] = (),
    options: Mapping[str, Mapping[str, str]] | None = None,
    height: int = 420,
) -> Edits:
    """Shows these columns for editing. `options` has, for a column that is chosen from a list, each value's words."""
    units, options = site.units, options or {}
    shown, config = pd.DataFrame(index=table.index), dict[str, Any]()
    for column, words in headings.items():
        label, cells = units.label(column, words), table.get(column, pd.Series(None, table.index, dtype=object))
        if column in options:
            shown[column] = cells.astype("str").fillna("").map(lambda it, known=options[column]: known.get(it, it))
            config[column] = st.column_config.SelectboxColumn(label, options=list(options[column].values()), width=230)
        elif column in _TEXTS:
            shown[column], config[column] = cells.astype("str"), st.column_config.TextColumn(label)
        elif column in TIMES:
            shown[column] = cells.astype("datetime64[us]")
            dated = column != "time" or (
                shown[column].notna().any() and shown[column].dropna().dt.normalize().equals(shown[column].dropna())
            )
            config[column] = st.column_config.DatetimeColumn(label, format="YYYY-MM-DD" + " HH:mm" * (not dated))
        else:
            places = (
                7
                if column.endswith("itude")
                else 4
                if column.endswith("_mm_s")
                else 3
                if units.system == "metric"
                else 1
            )
            shown[column] = units.shown(column, cells.astype(float)).round(places)
            config[column] = st.column_config.NumberColumn(label, format="%.10g", step=10.0**-places)
    # Edits belong to the rows that they were typed on, so other rows or a changed site start afresh.
    key = f"{key} {state.current_tab().saved.revision} {hash(tuple(table.index))}"
    st.data_editor(
        shown.reset_index(drop=True),
        column_config=config,
        num_rows=rows,
        disabled=fixed,
        hide_index=True,
        placeholder="",
        height=min(height, 35 * (len(shown) + 2) + 3),
        key=key,
    )

    def stored(cells: Mapping[str, Any]) -> dict[str, Any]:
        values = {column: value for column, value in cells.items() if column in headings}
        for column, value in values.items():
            if column in options:
                values[column] = next((it for it, words in options[column].items() if words == value), "")
            elif isinstance(value, int | float):
                values[column] = round(units.stored(column, value), 9)
        return values

    typed: Any = st.session_state[key]
    return Edits(
        {table.index[int(row)]: stored(cells) for row, cells in typed["edited_rows"].items()},
        [stored(cells) for cells in typed["added_rows"] if any(value is not None for value in cells.values())],
        [table.index[row] for row in typed["deleted_rows"]],
    )


def save_button(edits: Edits, key: str, hint: str) -> bool:
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.button("Save changes", type="primary" if edits else "secondary", disabled=not edits, key=key)
        st.caption("Not saved yet." if edits else hint)
    return pressed
