"""The menus above a forecast's map. What they change belongs to the site, and is saved at once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import streamlit as st

from pages.parts.basemaps import BASEMAPS
from pages.parts.compliance_controls import choose_limits
from pages.parts.state import save_site
from pages.parts.text import plain
from vibcore.errors import InputError
from vibcore.models import MODELS, PUBLISHED
from vibcore.report.accuracy_charts import scaled_unit
from vibcore.scenario import Shot
from vibcore.site import Site
from vibcore.sources import source_of


def menu(label: str, icon: str, body: Callable[[], object], inside: int = 360, **look: Any) -> None:
    """A popover, `inside` pixels wide, whose body runs only while it is open."""
    popover = st.popover(label, icon=f":material/{icon}:", key=f"menu {icon}", on_change="rerun", **look)
    if popover.open:
        with popover, st.container(width=inside), errors_in_place():
            body()


@contextmanager
def errors_in_place() -> Iterator[None]:
    """Bad input is reported where it was typed, and the rest of the page is still drawn."""
    try:
        yield
    except InputError as error:
        st.error(plain(error))


def _change(site: Site, what: str, **values: Any) -> None:
    if (settings := replace(site.settings, **values)) != site.settings:
        save_site(replace(site, settings=settings), what)
        st.rerun()


def load_menu(**look: Any) -> None:
    def load() -> None:
        from pages.parts.quick_load import quick_load

        quick_load()

    menu("Load", "upload", load, **look)


def report_menu(site: Site, shots: Sequence[Shot], **look: Any) -> None:
    def offer() -> None:
        from pages.parts.downloads import plan_downloads

        plan_downloads(site, shots)

    menu("Report", "download", offer, **look)


def limit_menu(site: Site) -> None:
    menu("Limit", "rule", lambda: _limits(site), 440)


def model_menu(site: Site, compare: bool = False) -> None:
    """With `compare`, it also offers a second model, which `compared_model` then gives."""
    menu("Model", "function", lambda: _models(site, compare))


def map_menu(site: Site) -> None:
    menu("Map", "map", lambda: _basemaps(site))


def _limits(site: Site) -> None:
    choose_limits(site)
    now, why = round(100 * site.settings.confidence, 6), "How sure each verdict and the largest charge must be."
    chosen = st.number_input("Confidence (%)", 50.0, 99.9, now, step=1.0, format="%g", help=why)
    if chosen != now:
        _change(site, "change the confidence", confidence=round(chosen / 100, 8))


def _models(site: Site, compare: bool) -> None:
    titles = MODELS | PUBLISHED
    names = list(dict.fromkeys([*MODELS, site.settings.model]))
    why = "The Accuracy page scores each of them on blasts that it has not seen."
    chosen = st.selectbox("Verdicts rest on", names, names.index(site.settings.model), titles.__getitem__, help=why)
    _change(site, "change the model", model=chosen)
    if compare:
        st.selectbox(
            "Side by side with",
            [name for name in titles if name != chosen],
            None,
            titles.__getitem__,
            key="compared model",
            placeholder="No other model",
            help="The papers' models as published can be drawn here, but never decide a verdict.",
            persist_state="page",
        )
    with st.expander("Your own site constants", expanded=not len(site.readings)):
        _constants(site)


def compared_model(site: Site) -> str | None:
    return name if (name := st.session_state.get("compared model")) != site.settings.model else None


def _constants(site: Site) -> None:
    units, source, saved = site.units, source_of(site.readings), site.settings.constants
    unit, factor = scaled_unit(source, source.root, units)
    law = f"PPV = K × SD^−b, in {units.symbol('ppv_mm_s')}, with the scaled distance SD in {unit}."
    st.caption(f"{law} Give the median line. It stands in for the published law until readings outweigh it.")
    with st.form("constants", border=False):
        left, right = st.columns(2)
        shown = saved and float(f"{units.shown('ppv_mm_s', saved[0]) * factor ** saved[1]:.6g}")
        k = left.number_input("K", value=shown, format="%g", step=10.0)
        b = right.number_input("b", value=saved and float(saved[1]), format="%g", step=0.1)
        with st.container(horizontal=True):
            use, clear = st.form_submit_button("Use these"), st.form_submit_button("Clear", disabled=not saved)
    if clear:
        _change(site, "clear the site constants", constants=None)
    if use:
        if not (k and b and k > 0 and 0 < b <= 5):
            raise InputError("Give K above 0, and b from 0 to 5 without its minus sign, such as 1.6.")
        _change(site, "set the site constants", constants=(units.stored("ppv_mm_s", k) / factor**b, b))


def _basemaps(site: Site) -> None:
    settings = site.settings
    names = list(BASEMAPS)
    chosen = st.radio("Background", names, names.index(settings.basemap), BASEMAPS.__getitem__, horizontal=True)
    _change(site, "change the background map", basemap=chosen)
    if chosen != "own":
        st.caption("Background tiles are the only thing fetched from outside. None fetches nothing.")
        return
    with st.form("tiles", border=False):
        example = "https://tiles.example.com/{z}/{x}/{y}.png"
        address = st.text_input("XYZ address", settings.tile_url, max_chars=2000, placeholder=example).strip()
        credit = st.text_input("Credit to show", settings.tile_credit, max_chars=200)
        if not st.form_submit_button("Use these tiles"):
            return
    if not address.startswith(("http://", "https://")) or not all(f"{{{part}}}" in address for part in "zxy"):
        raise InputError(f"A tile address starts with http and holds {{z}}, {{x}} and {{y}}, as in {example}")
    _change(site, "change the background map", tile_url=address, tile_credit=credit)
