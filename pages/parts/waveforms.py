"""Turns waveform files into readings, for blasts and for fall tests."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from pages.parts.data_save import save_imported
from pages.parts.state import current_site
from pages.parts.text import plain
from pages.parts.waveform_forms import ask_setup, ask_the_rest
from vibcore.errors import InputError
from vibcore.files.choices import Question
from vibcore.files.imports import Imported
from vibcore.files.samples import read_samples
from vibcore.files.waveforms import Setup, maker, read_waveform
from vibcore.limits import get_limit
from vibcore.readings.check import audited
from vibcore.readings.columns import AXES
from vibcore.report.compliance_charts import limit_chart
from vibcore.report.waveform_charts import air_chart, spectrum_chart, trace_chart
from vibcore.site import Site
from vibcore.sources import Source, source_of
from vibcore.waveform import Waveform, waveform_readings


def waveform_section(source: Source | None = None) -> None:
    """`source` is what shook the ground: by default, whatever the site's readings are of."""
    site, batch = current_site(), st.session_state.get("waveform-batch", 0)
    uploads = st.file_uploader(
        "Drop in full-waveform exports, one event a file: Instantel, Vibracord, or any data logger's CSV",
        accept_multiple_files=True,
        key=f"waveform-files-{batch}",
    )
    if not uploads:
        st.caption("Each file becomes a reading: peaks and frequencies by axis, vector sum and airblast.")
        return
    if not (waveforms := _read(uploads)):
        return
    readings = waveform_readings(waveforms)
    readings = ask_the_rest(site, source or source_of(site.readings), readings)
    if st.button(f"Add {len(readings)} reading{'s' * (len(readings) > 1)}", type="primary", icon=":material/add:"):
        st.session_state["waveform-batch"] = batch + 1
        save_imported([Imported("Waveforms", "readings", readings)])
        st.rerun()
    chosen = st.selectbox("Record", range(len(waveforms)), format_func=lambda at: waveforms[at].name, width=420)
    _show(site, waveforms[chosen], readings.iloc[[chosen]])


def _read(uploads: list[UploadedFile]) -> list[Waveform]:
    """The files that can be read. Each of the others says why not."""
    kept = st.session_state.setdefault("waveform-work", {})
    for gone in kept.keys() - {upload.file_id for upload in uploads}:
        del kept[gone]

    def once(upload: UploadedFile, step: str, given: object, work: Callable[[], Any]) -> Any:
        steps = kept.setdefault(upload.file_id, {})
        if step not in steps or steps[step][0] != given:
            try:
                steps[step] = given, work()
            except InputError as error:
                steps[step] = given, error
        return steps[step][1]

    def peek(upload: UploadedFile, encoding: str) -> Any:
        def work() -> tuple[str, list[str]]:
            samples = read_samples(upload.name, upload.getvalue(), encoding)
            return maker(samples), samples.headings

        return once(upload, encoding, None, work)

    def waveform(upload: UploadedFile, encoding: str, setup: Setup) -> Any:
        data = upload.getvalue()
        return once(
            upload, "", (encoding, setup), lambda: read_waveform(read_samples(upload.name, data, encoding), setup)
        )

    unreadable = [upload for upload in uploads if isinstance(peek(upload, "utf-8"), Question)]
    other = (
        st.text_input("Encoding of the files that are not UTF-8", placeholder="such as cp1252", width=320)
        if unreadable
        else ""
    )
    files = [(upload, other if other and upload in unreadable else "utf-8") for upload in uploads]
    found = [peek(*file) for file in files]
    setups = ask_setup(dict(reversed([each for each in found if not isinstance(each, InputError)])))
    waveforms = []
    for file, result in zip(files, found, strict=True):
        if not isinstance(result, InputError):
            result = (setup := setups[result[0]]) and waveform(*file, setup)
        if isinstance(result, InputError):
            st.error(plain(result.cause if isinstance(result, Question) else result))
        elif result:
            waveforms.append(result)
    return waveforms


def _show(site: Site, waveform: Waveform, reading: pd.DataFrame) -> None:
    units, limit, row = site.units, get_limit(site.settings.limit), reading.iloc[0]
    if row["warning"]:
        st.warning(plain(f"{row['warning'][0].upper()}{row['warning'][1:]}."))
    with st.container(horizontal=True):
        for axis in (axis for axis in AXES if axis in waveform.velocities_mm_s):
            crossing, fft = (units.text("frequency_hz", row[f"{kind}_{axis}_hz"]) for kind in ("frequency", "fft"))
            peak = units.text("ppv_mm_s", row[f"ppv_{axis}_mm_s"])
            st.metric(axis.capitalize(), peak, f"{crossing} at the peak, FFT {fft}", "off", delta_arrow="off")
        for column, label in {"pvs_mm_s": "Vector sum", "airblast_db": "Airblast"}.items():
            if pd.notna(row.get(column)):
                st.metric(label, units.text(column, row[column]))
    st.plotly_chart(trace_chart(waveform, units), theme=None)
    if waveform.pressure_pa is not None:
        st.plotly_chart(air_chart(waveform.pressure_pa, waveform.rate_hz), theme=None)
    left, right = st.columns(2)
    left.plotly_chart(spectrum_chart(waveform, units), theme=None)
    marked = audited(reading).assign(blast_name=reading["blast_id"], monitor=waveform.name)
    right.plotly_chart(limit_chart(marked, limit, units, height=340), theme=None)
    right.caption(plain(f"The site's limit: {limit.label(units)}"))
