"""Loading files without leaving the map."""

from contextlib import suppress

import pandas as pd
import streamlit as st

from pages.parts.data_questions import ask
from pages.parts.data_save import save_preview, take_files, waiting
from pages.parts.state import current_site
from pages.parts.text import plain
from vibcore.errors import InputError
from vibcore.files import uploads
from vibcore.files.imports import Imported
from vibcore.site import Site


def quick_load() -> None:
    """Saves files that are clear at once. Anything else goes to the Data page, and the site stays as it was."""
    parts = take_files("Readings, houses or the pit outline", "quick")
    st.caption("CSV, Excel or GIS files, as you keep them.")
    if not parts:
        return
    site = current_site()
    if not uploads.needs_confirming(parts):
        with suppress(InputError):  # The Data page says what is wrong.
            preview = uploads.preview(site, uploads.imported(parts))
            if not preview.doubt and (site.simulated or not preview.is_new):
                save_preview(preview, parts)
                st.rerun()
    waiting().parts += parts
    st.switch_page("pages/data.py")


def upload_holes(site: Site, key: str) -> pd.DataFrame | None:
    """A hole list, once it is understood: longitude, latitude, charge_kg and time_ms. It is given once."""
    if dropped := take_files("Hole list: position, charge and firing time of each hole", key):
        part = next((part for part in dropped if part.choices.kind == "holes"), dropped[0])
        if part.sheet:
            part.answer(kind="holes")
        st.session_state[key] = [part]
    parts = st.session_state.get(key)
    if not parts:
        return None
    uploads.work_out(parts, site)
    part = parts[0]
    ask(part, parts, list(part.asked))
    if not isinstance(part.result, Imported) or part.result.kind != "holes":
        return None
    if not part.sure or part.result.assumed:
        st.caption(plain(" ".join([*part.result.notes[:3], f"Positions: {part.result.grid}."])))
        if not st.button("Use these holes", type="primary", key=f"{key} confirm"):
            return None
    del st.session_state[key]
    return part.result.content
