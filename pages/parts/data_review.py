"""How the dropped files were understood: correct it, see it on the map, and confirm."""

import pandas as pd
import streamlit as st

from pages.parts.data_questions import ask, choose
from pages.parts.data_save import KINDS, Waiting, counted, save_preview, summary
from pages.parts.data_tables import site_map
from pages.parts.state import current_site
from pages.parts.text import plain
from vibcore.errors import InputError
from vibcore.files import uploads
from vibcore.files.choices import Question
from vibcore.files.headers import UNITS, quantity_of, title_of
from vibcore.files.imports import Imported
from vibcore.files.mapping import COLUMNS, map_columns
from vibcore.files.uploads import Part, Preview
from vibcore.readings.columns import HEADINGS
from vibcore.readings.merge import not_monitored
from vibcore.readings.positions import positions
from vibcore.site import Site
from vibcore.sources import source_of

_OWN = "(keep as a note)"
_MOST_NOTES = 30


def review(files: Waiting) -> None:
    site = current_site()
    uploads.work_out(files.parts, site)
    left, right = st.columns(2, gap="medium")
    with left:
        for part in list(files.parts):
            with st.container(border=True):
                _card(part, files.parts)
    with right:
        _outcome(site, files)


def _card(part: Part, parts: list[Part]) -> None:
    ready = isinstance(part.result, Imported)
    with st.container(horizontal=True, vertical_alignment="center"):
        sign = ":green[:material/check_circle:]" if ready else ":orange[:material/pending:]"
        st.markdown(f"{sign if part.wanted else ':gray[:material/block:]'} **{plain(part.name)}**", width="stretch")
        if part.sheet:
            kinds = {kind: words for kind, words in KINDS.items() if kind != "elevation"} | {"": "Leave out"}
            if part.sheet.shapes is not None:
                kinds = {kind: kinds[kind] for kind in ("receptors", "pit", "boundary", "")}
            with st.container(width=230):
                choose(part, "Holds", kinds, part.choices.kind, lambda it: part.answer(kind=it or ""), labelled=False)
        elif st.button("Remove", key=f"{id(part)} remove", type="tertiary"):
            parts.remove(part)
            st.rerun()
    if not part.wanted:
        return
    if isinstance(part.result, Imported):
        st.caption(plain(_facts(part, part.result)))
    ask(part, parts, list(part.asked))
    if part.sheet and len(part.sheet.cells.columns):
        open_question = isinstance(part.result, Question) and part.result.topic == "columns"
        with st.expander("How each column is read", expanded=open_question or (ready and len(parts) == 1)):
            _column_table(part)
            stated = part.result.grid if isinstance(part.result, Imported) else ""
            used = {"crs": stated and stated != "WGS 84" and not part.sheet.crs, "dates": part.choices.dates}
            used["decimal"] = part.choices.decimal
            ask(part, parts, [topic for topic in used if used[topic] and topic not in part.asked], with_problem=False)
    if isinstance(part.result, Imported) and (notes := part.result.notes):
        with st.expander(counted(len(notes), "note"), expanded=part.result.assumed and len(notes) < 3):
            st.text("\n".join(note.removeprefix(part.name).lstrip(":, ") for note in notes[:_MOST_NOTES]))
            if len(notes) > _MOST_NOTES:
                st.caption(f"And {len(notes) - _MOST_NOTES:,} more.")


def _facts(part: Part, result: Imported) -> str:
    facts = [counted(len(part.sheet.cells), "row")] if part.sheet else []
    facts += [f"positions in {'degrees' if result.grid == 'WGS 84' else result.grid}"] if result.grid else []
    facts += ["read as it was last time"] if part.remembered else []
    return " · ".join(facts)


def _column_table(part: Part) -> None:
    """A row for each of the file's columns, whose meaning and unit can be changed."""
    assert part.sheet
    mapping, cells = map_columns(part.sheet, part.choices), part.sheet.cells
    read = [(header, column, mapping.units[column]) for column, header in mapping.headers.items()]
    understood = {
        header: rest for header, *rest in (part.result.columns if isinstance(part.result, Imported) else read)
    }
    headers = sorted(cells, key=lambda header: header not in understood)
    meanings = {title_of(column): column for column in COLUMNS[mapping.kind]} | {_OWN: ""}
    table = pd.DataFrame(
        [
            (
                header,
                "; ".join(cells[header].head(2).str.removesuffix(" 00:00:00")),
                title_of(column) if column else _OWN,
                unit or None,
            )
            for header in headers
            for column, unit in [understood.get(header, ("", ""))]
        ],
        columns=["Your column", "First values", "Read as", "Unit"],
    )
    quantities = dict.fromkeys(filter(None, map(quantity_of, meanings.values())))
    key = f"{id(part)} columns {part.choices}"

    def changed() -> None:
        columns, units = dict(part.choices.columns), dict(part.choices.units)
        for row, change in st.session_state[key]["edited_rows"].items():
            if "Read as" in change:
                column = meanings.get(change["Read as"], "")
                columns = {header: it for header, it in columns.items() if it != column or not it}
                columns[headers[int(row)]] = column
            if "Unit" in change:
                units[headers[int(row)]] = change["Unit"] or ""
        part.answer(columns=columns, units=units)

    st.data_editor(
        table,
        column_config={
            "First values": st.column_config.TextColumn(width=130),
            "Read as": st.column_config.SelectboxColumn(options=list(meanings), required=True),
            "Unit": st.column_config.SelectboxColumn(
                options=list({unit: None for quantity in quantities for unit in UNITS[quantity]}), width=70
            ),
        },
        disabled=["Your column", "First values"],
        hide_index=True,
        height=min(35 * len(table) + 38, 320),
        placeholder="",
        key=key,
        on_change=changed,
    )
    st.caption("Double-click a meaning or a unit to change it.")


def _outcome(site: Site, files: Waiting) -> None:
    tables = uploads.imported(files.parts)
    unsettled = sum(part.wanted for part in files.parts) - len(tables)
    head, preview = st.container(), None
    with st.container(horizontal=True, vertical_alignment="center"):
        buttons = st.container(horizontal=True, width="content")
        as_new = None
        if tables and not uploads.must_be_new(site, tables) and (len(site.readings) or len(site.receptors)):
            guess = uploads.seems_new(site, tables)
            reason = "These lie far from the open site, or are of another kind of source." if guess else None
            as_new = st.toggle("Start a new site with these", guess, help=reason)
    with head:
        if unsettled or not tables:
            st.markdown("#### Nearly there" if any(part.asked for part in files.parts) else "#### Nothing is added yet")
            st.markdown("Settle each file marked :orange[:material/pending:], or leave it out. The site is unchanged.")
        else:
            try:
                preview = files.preview(site, as_new)
                _describe(site, preview)
            except InputError as error:
                st.error(plain(error))
    if buttons.button("Confirm and add", type="primary", disabled=not preview, icon=":material/check:") and preview:
        save_preview(preview, files.parts)
        files.parts.clear()
        st.rerun()
    if buttons.button("Cancel"):
        files.parts.clear()
        st.rerun()
    if preview and len(positions(preview.site)):
        site_map(preview.site, "preview")
    elif preview:
        st.caption("With no positions there is no map: the forecast will be by distance. As read:")
        core = ("blast_id", "station", *source_of(preview.site.readings).columns, "distance_m", "ppv_mm_s")
        shown = site.units.table(preview.site.readings.tail(500), {it: HEADINGS[it] for it in (*core, "excluded")})
        st.dataframe(shown.round(3), hide_index=True, placeholder="")


def _describe(site: Site, preview: Preview) -> None:
    where = f"a new site, {preview.site.settings.name}" if preview.is_new else site.settings.name
    st.markdown("#### Ready to add")
    sentences = [f"To {where}: {summary(preview.merges)}"]
    if preview.is_new and site.simulated:
        sentences.append("The simulated example is kept apart.")
    readings = preview.site.readings
    if added := sum(merge.added for it, merge in preview.merges if it.kind == "readings"):
        reasons = readings["excluded"].tail(added)
        if len(reasons := reasons[reasons != ""].value_counts()):
            listed = "; ".join(f"{reason} ({count:,})" for reason, count in reasons.head(4).items())
            sentences.append(f"{counted(reasons.sum(), 'row')} will be kept but not fitted: {listed}.")
    if any(it.kind == "blasts" for it, _ in preview.merges) and (silent := len(not_monitored(preview.site))):
        sentences.append(f"Not monitored: {counted(silent, 'blast')}.")
    st.markdown(plain(" ".join(sentences)))
    if preview.doubt:
        st.warning(plain(preview.doubt))
