"""What falls, and where: a tower toppled along a bearing, or separate pieces."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from pages.parts import draft
from pages.parts.blast_form import _tied_number as tied_number
from pages.parts.settings import menu
from pages.parts.state import current_site, save_site
from pages.parts.text import plain
from vibcore.arrays import numbers, texts
from vibcore.demolition.equations import from_collapse_formula
from vibcore.demolition.job import PIECE_COLUMNS, pieces_from
from vibcore.demolition.toppling import MOST_PIECES, Fall, Tower, as_one_piece, fall_of, pieces_of, tower_like
from vibcore.demolition.wording import heavy_unit
from vibcore.errors import InputError
from vibcore.geometry import bearing, offsets
from vibcore.readings.positions import check_near
from vibcore.scenario import Shot, typical_shot
from vibcore.site import Site

_TOWER, _PIECES = "Toppled tower", "Falling pieces"
_AIM, _MOVE = "Aims the fall", "Moves the base"


def planned() -> Fall:
    return fall_of(draft.planned_shots(current_site()))


def plan(fall: Fall) -> None:
    draft.plan(pieces_of(fall))


def mass_unit(site: Site) -> tuple[str, float]:
    """Small units where only small pieces were measured."""
    if 0 < np.nanmax(numbers(site.readings, "mass_kg"), initial=0) < 1000:
        return site.units.symbol("mass_kg"), site.units.stored("mass_kg", 1.0)
    return heavy_unit(site.units)


def _chosen(pieces: tuple[Shot, ...]) -> int:
    return min(st.session_state.get("chosen piece", 0), len(pieces) - 1)


def _change(**values: Any) -> None:
    """Changes the tower, or the chosen piece."""
    if isinstance(fall := planned(), Tower):
        plan(replace(fall, **values))
    else:
        plan(tuple(replace(each, **values) if at == _chosen(fall) else each for at, each in enumerate(fall)))


def _place(longitude: float, latitude: float) -> None:
    check_near(site := current_site(), longitude, latitude)
    if planned():
        _change(longitude=longitude, latitude=latitude)
    else:
        plan((typical_shot(site, longitude, latitude),))


def map_clicked(longitude: float, latitude: float) -> None:
    if isinstance(fall := planned(), Tower) and st.session_state.get("click does", _AIM) == _AIM:
        _change(bearing=round(float(bearing(*offsets(fall.longitude, fall.latitude, longitude, latitude)))))
    else:
        _place(longitude, latitude)


def _number(label: str, name: str, value: float, size: float = 1.0, **look: Any) -> None:
    def typed(shown: float) -> None:
        _change(**{name: shown * size})

    tied_number(label, f"fall {label}", float(f"{value / size:.6g}"), typed, format="%g", **look)


def _row(name: str) -> Any:
    return st.container(horizontal=True, wrap=False, key=f"position-{name}", gap="xsmall")


def position_inputs(place: Tower | Shot | None) -> None:
    def typed(_: float) -> None:
        if None not in (position := [st.session_state[f"fall {axis}"] for axis in ("longitude", "latitude")]):
            _place(*position)

    with st.container(horizontal=True, wrap=False, key="position", gap="xsmall"):
        for axis in ("latitude", "longitude"):
            value = getattr(place, axis, None)
            tied_number(axis.capitalize(), f"fall {axis}", value, typed, format="%.6f", step=0.0001)


def _tied_choice(
    widget: Callable[..., object], label: str, options: list, value: object, changed: Callable, **look: Any
) -> None:
    st.session_state[key := f"fall {label}"] = value
    widget(label, options, key=key, on_change=lambda: changed(st.session_state[key]), **look)


def _switch(kind: str) -> None:
    """What was set aside comes back, so that a look at the other kind loses nothing."""
    fall, aside = planned(), st.session_state.get("fall set aside")
    if isinstance(fall, Tower) != (kind == _TOWER):
        st.session_state["fall set aside"] = fall
        if aside and isinstance(aside, Tower) == (kind == _TOWER):
            plan(aside)
        else:
            plan((as_one_piece(fall),) if isinstance(fall, Tower) else tower_like(fall))


def fall_inputs(site: Site, fall: Fall) -> None:
    look = {"required": True, "label_visibility": "collapsed", "width": "stretch"}
    kind = _TOWER if isinstance(fall, Tower) else _PIECES
    _tied_choice(st.segmented_control, "What falls", [_TOWER, _PIECES], kind, _switch, **look)
    if isinstance(fall, Tower):
        _tower_inputs(site, fall)
    else:
        _piece_inputs(site, fall)


def _tower_inputs(site: Site, tower: Tower) -> None:
    units, (symbol, kilograms) = site.units, heavy_unit(site.units)
    with _row("sizes"):
        _number(f"Mass ({symbol})", "mass_kg", tower.mass_kg, kilograms)
        _number(units.label("height_m", "Height"), "height_m", tower.height_m, units.stored("height_m", 1.0))
        _number("Bearing (°)", "bearing", tower.bearing)
    position_inputs(tower)

    def shape() -> None:
        cut = list(range(2, MOST_PIECES + 1))
        _tied_choice(st.select_slider, "Segments", cut, tower.segments, lambda count: _change(segments=count))
        why = "A metre at the top weighs this share of a metre at the base: 100 for an even tower."
        _number("Top against base (%)", "taper", tower.taper, 0.01, step=5.0, help=why)
        _surface_input(site, tower.surface)

    with st.container(horizontal=True, wrap=False, vertical_alignment="bottom"):
        st.selectbox("A click on the map", (_AIM, _MOVE), key="click does", persist_state="session")
        menu("Shape", "tune", shape, 300)


def _piece_inputs(site: Site, pieces: tuple[Shot, ...]) -> None:
    units, (symbol, kilograms), at = site.units, mass_unit(site), _chosen(pieces)

    def choose(place: int) -> None:
        st.session_state["chosen piece"] = place

    def add() -> None:
        plan((*pieces, pieces[at]))
        choose(len(pieces))

    with st.container(horizontal=True, wrap=False, vertical_alignment="bottom", gap="xsmall"):
        names = {place: f"Piece {place + 1} of {len(pieces)}" for place in range(len(pieces))}
        _tied_choice(st.selectbox, "A click on the map moves", list(names), at, choose, format_func=names.get)
        st.button(":material/add:", help="Add a piece", on_click=add, disabled=len(pieces) >= MOST_PIECES, key="add")
        rest = pieces[:at] + pieces[at + 1 :]
        st.button(":material/delete:", help="Remove this piece", on_click=plan, args=[rest], disabled=not rest)
    with _row("sizes"):
        _number(f"Mass ({symbol})", "mass_kg", pieces[at].size(), kilograms)
        metres = units.stored("height_m", 1.0)
        _number(units.label("height_m", "Drop"), "drop_height_m", pieces[at].size("drop_height_m"), metres)
        _number("Lands at (s)", "time_s", pieces[at].time_s)
    position_inputs(pieces[at])
    _surface_input(site, pieces[at].surface)


def _surfaces(site: Site) -> list[str]:
    return [name for name in np.unique(texts(site.readings, "surface")).tolist() if name]


def _surface_input(site: Site, surface: str) -> None:
    if len(names := _surfaces(site)) > 1:
        names, look = list(dict.fromkeys(["", *names, surface])), {"format_func": lambda name: name or "Not known"}
        _tied_choice(st.selectbox, "Lands on", names, surface, lambda name: _change(surface=name), **look)


def pieces_editor(site: Site, fall: Fall) -> None:
    """Every piece at once, to type or to paste."""
    units, pieces = site.units, pieces_of(fall)
    symbol, kilograms = heavy_unit(units) if isinstance(fall, Tower) else mass_unit(site)
    sizes = pd.Series([kilograms, units.stored("height_m", 1.0), 1, 1, 1], PIECE_COLUMNS)
    titles = f"Mass ({symbol})", units.label("height_m", "Drop height"), "Latitude", "Longitude", "Lands at (s)"
    config: dict[str, Any] = {
        name: st.column_config.NumberColumn(title, format="%.6f" if name.endswith("itude") else "%.6g")
        for name, title in zip(PIECE_COLUMNS, titles, strict=True)
    }
    config["surface"] = (
        st.column_config.SelectboxColumn("Lands on", options=_surfaces(site)) if _surfaces(site) else None
    )
    table = pd.DataFrame(map(asdict, pieces))
    table = (table[list(PIECE_COLUMNS)] / sizes).assign(surface=table["surface"])
    with st.form("pieces", border=False):
        edited = st.data_editor(
            table,
            column_config=config,
            num_rows="dynamic",
            hide_index=True,
            placeholder="",
            key=f"pieces {hash(pieces)}",
        )
        if not st.form_submit_button("Use these pieces"):
            return
    typed = pieces_from(edited.assign(**edited[list(PIECE_COLUMNS)].astype(float) * sizes))
    for piece in typed:
        check_near(site, piece.longitude, piece.latitude)
    plan(typed)
    st.rerun()


def formula_constants(site: Site) -> None:
    st.caption(
        plain("V = Kt·(R/∛(MgH/σ))^β, with V in cm/s, M in tonnes, H and R in m, and σ in MPa.")
        + " Verdicts will rest on these, so give only constants that were measured on ground like yours."
    )
    with st.form("formula constants", border=False):
        with _row("constants"):
            kt = st.number_input("Kt", value=None, format="%g")
            beta = st.number_input("β", value=None, format="%g")
            strength = st.number_input("σ (MPa)", value=10.0, format="%g")
        if not st.form_submit_button("Use these constants"):
            return
    if kt is None or beta is None:
        raise InputError("Give both Kt and β.")
    settings = replace(site.settings, constants=from_collapse_formula(kt, beta, strength))
    save_site(replace(site, settings=settings), "set the site constants")
    st.rerun()
