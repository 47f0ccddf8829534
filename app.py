"""The dashboard: its pages, its header and the open site. Start it with `vibcore` or `streamlit run app.py`."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from pages.parts import gate, start
from pages.parts.text import plain
from vibcore.errors import InputError

FOLDER = Path(__file__).parent / "pages"
PAGES = ("forecast", "data", "accuracy", "compliance", "demolition", "methods", "present")


def main() -> None:
    st.set_page_config(layout="wide", page_icon=FOLDER / "parts" / "icon.svg")
    st.logo(FOLDER / "parts" / "logo.svg", size="large")
    st.html(FOLDER / "parts" / "style.css")
    # A page that is not registered cannot be run, whatever a browser asks for.
    names = ["present"] if gate.shared() else PAGES
    scripts = [FOLDER / f"{name}.py" for name in names]
    pages = [st.Page(script, title=script.stem.title(), default=script == scripts[0]) for script in scripts]
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · Vibcore")
    start.wait_for_imports()
    from pages.parts.header import header

    header(editable=page.title != "Present")
    page.run()


def show_error(error: Exception) -> bool:
    """Streamlit has already written the traceback to the terminal."""
    if isinstance(error, InputError):
        st.error(plain(error))
    else:
        st.error("Vibcore could not draw this. Your data is unchanged; the terminal that started it has the details.")
    return True


app = st.App(main, lifespan=start.warm_up, middleware=[Middleware(gate.Gate)], on_script_error=show_error)
