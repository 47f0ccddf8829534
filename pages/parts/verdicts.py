"""The table that `assessment.assess` gives, as a headline, as a sortable table and as symbols on the map."""

from html import escape
from typing import Literal

import pandas as pd
import streamlit as st

from pages.parts.layers import Layers, label_layer, marker_layer
from vibcore.assessment import headline
from vibcore.limits import get_limit
from vibcore.report.field_layers import percent
from vibcore.report.markers import markers_svg
from vibcore.report.verdicts import SIGNS, chance_text, gravest, worst_first
from vibcore.site import Site

_MOST_NAMED, _WORST_NAMED, _MANY = 25, 3, 200


def show_sentence(sentence: str, marker: str) -> None:
    """A page's headline, after one of `markers.MARKERS`."""
    st.html(f'<p class="headline" role="status"><img alt="" src="{markers_svg(marker)}">{escape(sentence)}</p>')


def show_headline(verdicts: pd.DataFrame, site: Site, noun: str = "house") -> None:
    show_sentence(headline(verdicts, site, noun), gravest(verdicts) or "receptor")


def show_table(table: pd.DataFrame, site: Site, headings: dict[str, str], **shares: object) -> None:
    """The headed columns in the site's units, to three figures. `shares` gives other columns' own configuration."""
    units = site.units
    formats = {"_mm_s": "%.3g", "_kg": "%.4g", "_m": "%.0f", "_hz": "%.0f", "_db": "%.1f"}
    config: dict = {
        units.label(column, words): st.column_config.NumberColumn(format=form)
        for column, words in headings.items()
        for ending, form in formats.items()
        if column.endswith(ending)
    }
    config |= {headings[column]: own for column, own in shares.items()}
    height: Literal["content", 540] = "content" if len(table) <= 15 else 540
    st.dataframe(units.table(table, headings), hide_index=True, column_config=config, placeholder="–", height=height)


def verdict_table(verdicts: pd.DataFrame, site: Site, noun: str = "house") -> None:
    """Worst first. A click on a heading sorts by it."""
    table = worst_first(verdicts).dropna(axis="columns", how="all")
    titles = {name: get_limit(name).label(site.units) for name in table["limit"].unique() if name}
    table = table.assign(verdict=table["verdict"].map(SIGNS), limit=table["limit"].map(titles))
    table = table.assign(**{share: 100 * table[share] for share in ("usage", "chance") if share in table})
    bound = f"{percent(site.settings.confidence)} bound"
    headings = {
        "name": noun.capitalize(),
        "verdict": "Verdict",
        "usage": "Share of limit",
        "bound_mm_s": bound,
        "limit_mm_s": "Limit",
        "median_mm_s": "Median",
        "chance": "Chance over",
        "distance_m": "Distance",
        "frequency_hz": "Frequency",
        "airblast_bound_db": "Airblast",
        "note": "Note",
        "limit": "Judged by",
    }
    if not (table["note"] != "").any():
        del headings["note"]
    usage = f"The {bound} over the limit, for vibration or airblast, whichever is nearer its limit."
    show_table(
        table,
        site,
        headings,
        usage=st.column_config.ProgressColumn(format="%.0f %%", min_value=0, max_value=100, help=usage, color="gray"),
        chance=st.column_config.NumberColumn(format="%.1f %%", help="The chance that the limit is exceeded here."),
    )


def verdict_layers(verdicts: pd.DataFrame, site: Site) -> Layers:
    """Each receptor's symbol, with the worst on top. All are named where they are few."""
    rows, units = worst_first(verdicts).iloc[::-1], site.units
    symbol = units.symbol("ppv_mm_s")
    bound, limit = (units.shown(column, rows[column]) for column in ("bound_mm_s", "limit_mm_s"))
    tips = [
        f"{name}\n{verdict.capitalize()}\nUp to {most:.3g} {symbol}"
        + (f" against {allowed:.3g} {symbol}\nChance of exceeding: {chance_text(chance)}" if allowed > 0 else "")
        + (f"\n{note[:1].upper()}{note[1:]}" if note else "")
        for name, verdict, chance, note, most, allowed in zip(
            *(each.tolist() for each in (rows["name"], rows["verdict"], rows["chance"], rows["note"], bound, limit)),
            strict=True,
        )
    ]
    named = rows if len(rows) <= _MOST_NAMED else rows.tail(_WORST_NAMED)
    size = 26 if len(rows) < _MANY else 14
    return marker_layer("receptors", rows["longitude"], rows["latitude"], rows["verdict"], tips, size) + label_layer(
        "names", named["longitude"], named["latitude"], named["name"].str.slice(0, 30), below=size // 2 + 8
    )
