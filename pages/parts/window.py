"""The size of the browser's window, which Streamlit does not tell, so that a map opens fitted to it."""

import streamlit as st

USUAL = (1440, 900)
# A window near the size that the server assumes says nothing, and so costs no second run of the page.
_SCRIPT = """export default ({ data, setTriggerValue }) => {
    const size = [innerWidth, innerHeight];
    if (size.some((side, axis) => Math.abs(side / data[axis] - 1) > 0.06)) setTriggerValue("size", size);
};"""


def window_size() -> tuple[int, int]:
    return st.session_state.get("window size", USUAL)


def measure_window() -> None:
    def measured() -> None:
        if size := st.session_state["window"].size:
            st.session_state["window size"] = tuple(min(max(int(side), 300), 8000) for side in size[:2])

    if "window size" not in st.session_state:
        st.components.v2.component("window", js=_SCRIPT)(key="window", data=USUAL, on_size_change=measured)
