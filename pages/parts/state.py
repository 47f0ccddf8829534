"""The site that this browser tab has open. The address names it, so that a refresh comes back to it."""

from dataclasses import dataclass, replace
from pathlib import Path

import streamlit as st

from pages.parts.gate import shared
from vibcore.errors import InputError
from vibcore.files.history import history
from vibcore.files.site_file import Saved
from vibcore.files.sites import EXAMPLES, add_site, example_path, is_example, named, opening_path, own_sites
from vibcore.site import Site


@dataclass
class Tab:
    path: Path
    saved: Saved
    """The site as this tab last saw it. Its forms were drawn from this, so it may save over nothing else."""
    address: str
    notice: str = ""
    just_opened: bool = False


def known_sites() -> dict[str, Path]:
    """Every site that a browser may ask for, by its name in the address. No path is ever taken from a browser."""
    examples = {f"example.{name}": example_path(name) for name in EXAMPLES if example_path(name).exists()}
    sites = {path.name: path for path in own_sites()} | examples
    return {"": opening_path()} | {address: path for address, path in sites.items() if path != opening_path()}


def current_tab() -> Tab:
    if shared():
        return Tab(opening_path(), history(opening_path()).latest(), "")
    if "tab" not in st.session_state:
        st.session_state["tab"] = _asked_for(st.query_params.get("site", ""))
    tab: Tab = st.session_state["tab"]
    if st.query_params.get("site", "") != tab.address:  # Going to another page empties the address.
        st.query_params["site"] = tab.address
    return tab


def current_site() -> Site:
    """The same object until the site changes."""
    return current_tab().saved.site


def save_site(site: Site, what: str) -> None:
    """Saves at once. `what` names the change for the Undo button. An example is first copied to the data folder."""
    tab = _editable_tab()
    if is_example(tab.path):
        example = tab.saved.site
        copy = _tab(add_site(named(example, f"{example.settings.name} (my copy)")))
        if site.settings.name == example.settings.name:
            site = named(site, copy.saved.site.settings.name)
        copy.notice = "The example stays as it is. Your changes are saved in a copy."
        tab = st.session_state["tab"] = copy
    tab.saved = history(tab.path).save(site, what, tab.saved)
    current_tab()


def create_site(site: Site) -> None:
    """Saves a site as a new file, and opens it."""
    _editable_tab()
    open_site(add_site(site))


def open_site(path: Path) -> None:
    """Opens a site as it now stands, and forgets what was typed or picked for the one before."""
    _editable_tab()
    tab = replace(_tab(path.resolve()), just_opened=True)
    st.session_state.clear()
    st.query_params.clear()
    st.session_state["tab"] = tab
    current_tab()


def forget_widgets() -> None:
    """Draws nothing for one run after a site is opened.

    A browser keeps the value of every widget that stays on the page, and would save it into the newly opened site.
    """
    tab = current_tab()

    @st.fragment(run_every=0.1)
    def come_back() -> None:
        if not tab.just_opened:
            st.rerun()

    if tab.just_opened:
        come_back()
        tab.just_opened = False
        st.stop()


def undo() -> None:
    tab = _editable_tab()
    history(tab.path).undo(tab.saved)
    open_site(tab.path)


def _editable_tab() -> Tab:
    if shared():
        raise InputError("This view is read-only.")
    return current_tab()


def _tab(path: Path) -> Tab:
    address = next((address for address, known in known_sites().items() if known == path), "")
    return Tab(path, history(path).latest(), address)


def _asked_for(address: str) -> Tab:
    try:
        if path := known_sites().get(address):
            return _tab(path)
        problem = f"There is no site {address} on this computer."
    except InputError as error:
        problem = str(error)
    tab = _tab(opening_path())
    tab.notice = f"{problem} {tab.saved.site.settings.name} is shown instead."
    return tab
