"""Files that wait to be confirmed, and saving what was loaded."""

from dataclasses import dataclass, field
from uuid import uuid4

import streamlit as st

from pages.parts import state
from vibcore.errors import InputError
from vibcore.files import uploads
from vibcore.files.imports import Imported
from vibcore.files.uploads import Part, Preview
from vibcore.readings.merge import Merge
from vibcore.site import Site

KINDS = {
    "readings": "Readings",
    "blasts": "Blast log",
    "receptors": "Houses and other receptors",
    "pit": "Pit outline",
    "boundary": "Site boundary",
    "holes": "Holes of the next blast",
    "elevation": "Elevation model",
}
_NOUNS = {"readings": "reading", "blasts": "logged blast", "receptors": "receptor", "holes": "hole"}


@dataclass
class Waiting:
    parts: list[Part] = field(default_factory=list)
    _previews: dict[tuple[object, ...], Preview] = field(default_factory=dict)

    def preview(self, site: Site, as_new: bool | None = None) -> Preview:
        tables = uploads.imported(self.parts)
        if (key := (site, as_new, *tables)) not in self._previews:
            self._previews = {key: uploads.preview(site, tables, as_new)}
        return self._previews[key]


def waiting() -> Waiting:
    return st.session_state.setdefault("waiting files", Waiting())


def take_files(label: str, key: str) -> list[Part]:
    """An uploader that hands its files over once, and is empty again on the next run."""
    from vibcore.files.waveforms import is_waveform

    name = st.session_state.setdefault(f"{key} uploader", uuid4().hex)
    # Every type is let in, so that an .xls or a lone .shp gets advice and not a bare refusal.
    dropped = st.file_uploader(label, accept_multiple_files=True, key=name)
    if not dropped:
        return []
    del st.session_state[f"{key} uploader"]
    site, parts = state.current_site(), []
    with st.spinner("Reading…"):
        for file in dropped:
            if is_waveform(file.name, data := file.getvalue()):
                error = InputError(f"{file.name} is a seismograph's waveform. Load it on the Waveforms tab.")
                parts.append(Part(file.name, b"", result=error))
            else:
                parts += uploads.open_parts(file.name, data, site)
        uploads.work_out(parts, site)
    return parts


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def summary(merges: list[tuple[Imported, Merge]]) -> str:
    """What is added, in a sentence or two."""
    added: dict[str, int] = {}
    for it, merge in merges:
        if merge.added:
            added[it.kind] = added.get(it.kind, 0) + merge.added
    words = [counted(n, _NOUNS[kind]) if kind in _NOUNS else f"the {KINDS[kind].lower()}" for kind, n in added.items()]
    listed = " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]])) or "nothing new"
    repeated, corrected = (sum(getattr(merge, name) for _, merge in merges) for name in ("repeated", "corrected"))
    again = f" Already in the site: {counted(repeated, 'row')}" if repeated else ""
    again += f", {corrected:,} of them with corrections" if corrected else ""
    return f"{listed}.{again}{'.' * bool(again)}"


def save_preview(preview: Preview, parts: list[Part]) -> None:
    site = uploads.remembering(preview.site, parts)
    if preview.is_new:
        state.create_site(site)
    else:
        state.save_site(site, f"load {preview.merges[0][0].name}")
    start = f"Started a new site, {state.current_site().settings.name}, with" if preview.is_new else "Added"
    tab = state.current_tab()
    tab.notice = f"{start} {summary(preview.merges)} {tab.notice}".strip()


def save_imported(tables: list[Imported]) -> None:
    """Adds tables to the open site, or starts a new one rather than mix measured and simulated readings."""
    save_preview(uploads.preview(state.current_site(), tables, as_new=False), [])
