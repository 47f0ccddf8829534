"""Tabs whose content is worked out only while they are open."""

from collections.abc import Mapping

import streamlit as st
from streamlit.delta_generator import DeltaGenerator


def open_tabs[Content](contents: Mapping[str, Content], key: str) -> list[tuple[DeltaGenerator, Content]]:
    """Draws a tab for each title, and gives the open one with its content."""
    tabs = st.tabs(list(contents), key=key, on_change="rerun")
    return [(tab, content) for tab, content in zip(tabs, contents.values(), strict=True) if tab.open]
