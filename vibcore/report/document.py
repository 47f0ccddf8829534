"""What every report shares: its frame, its tables and charts, and its account of the model and the data."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from string import ascii_lowercase
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from vibcore import __version__
from vibcore.compliance.wording import counted
from vibcore.limits import Limit
from vibcore.models import Model
from vibcore.readings.columns import HEADINGS
from vibcore.report import evidence
from vibcore.report.accuracy import trust_summary
from vibcore.report.accuracy_charts import attenuation_chart
from vibcore.report.model_account import accuracy_table, edited_rows, excluded_rows, left_out_scores, model_facts
from vibcore.report.report_map import WIDTH
from vibcore.site import Site
from vibcore.sources import BLAST
from vibcore.units import Units, figure

MOST_ROWS = 500
"""A printed table stops here, and says so."""


_FIGURES = r"(under |over |at least )?[-+]?\d[\d.,]*( to [\d.,]+)?( ?(%|mm/s|in/s|dB))?|unknown|"
_NAMES = ("Receptor", "Place", "Blast", "Worst blast", "Station", "Monitor")


@dataclass(frozen=True)
class Table:
    headings: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    notes: dict[str, str]
    """What each letter in the column of notes stands for."""
    left_out: int


def printed(frame: pd.DataFrame, most: int = MOST_ROWS) -> Table:
    """The first rows as text, less the columns that say nothing."""

    def text(cell: Any, heading: str) -> str:
        if not isinstance(cell, float):
            return "" if pd.isna(cell) else str(cell)
        return "" if pd.isna(cell) else f"{cell:.1f}" if heading.endswith("(dB)") else figure(cell)

    columns = {str(name): [text(cell, str(name)) for cell in cells] for name, cells in frame.head(most).items()}
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    notes = list(dict.fromkeys(filter(None, columns.get("Note", ()))))
    letters = dict(zip(notes, ascii_lowercase, strict=False)) if len(notes) <= len(ascii_lowercase) else {}
    if letters:
        columns["Note"] = [letters.get(note, "") for note in columns["Note"]]
    return Table(
        list(columns),
        [name not in _NAMES and all(re.fullmatch(_FIGURES, cell) for cell in cells) for name, cells in columns.items()],
        [list(row) for row in zip(*columns.values(), strict=True)],
        {letter: note for note, letter in letters.items()},
        max(len(frame) - most, 0),
    )


def drawn(chart: go.Figure, height: int, width: int = WIDTH) -> dict[str, Any]:
    """A chart at its printed size, without its tooltips, and without WebGL, which does not print."""
    traces = [trace.to_plotly_json() | {"type": "scatter", "text": None} for trace in chart.data]
    still = go.Figure(traces, chart.layout).update_layout(width=width, height=height, font_size=10)
    still.update_xaxes(title_font_size=10.5, title_standoff=6).update_yaxes(title_font_size=10.5, title_standoff=6)
    return {"json": still.to_json(), "width": width, "height": height}


def side_by_side(charts: dict[str, go.Figure], height: int) -> list[tuple[str, dict[str, Any]]]:
    """Captioned charts in pairs. Of an odd number, the first has the whole width."""
    widths = [WIDTH] * (len(charts) % 2) + [WIDTH // 2 - 5] * len(charts)
    return [
        (caption, drawn(chart, height, width)) for (caption, chart), width in zip(charts.items(), widths, strict=False)
    ]


def limit_rows(limits: Iterable[Limit], units: Units) -> list[dict[str, str]]:
    return [
        {
            "title": each.label(units),
            "rule": each.rule(units),
            "source": each.citation(),
            "note": each.note,
            "id": each.id,
        }
        for each in limits
    ]


def model_section(model: Model, site: Site) -> dict[str, Any]:
    scores = left_out_scores(model)
    return {
        "facts": model_facts(model, site.units),
        "notes": model.notes,
        "scores": printed(accuracy_table(scores)),
        "trust": trust_summary(scores, model.name, "charge" if model.source is BLAST else "mass"),
        "chart": drawn(attenuation_chart(model, site.units, site.simulated), 280),
    }


@cache
def _templates() -> Environment:
    return Environment(
        loader=PackageLoader("vibcore.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def render(
    template: str, site: Site, inputs: Sequence[str], subject: Sequence[str], seed: int, **content: Any
) -> bytes:
    """One HTML file that loads nothing. `inputs` and `subject` are words of the command that recomputes it."""
    hashed, excluded = evidence.data_hash(site), excluded_rows(site)
    parts = {
        "reading": site.readings,
        "logged blast": site.blasts,
        "receptor": site.receptors,
        "outline": site.outlines,
    }
    page = _templates().get_template(template)
    return page.render(
        site=site,
        issued=date.today(),
        version=__version__,
        hash=hashed,
        short_hash=hashed[: evidence.SHORT_HASH],
        hashed=[counted(len(rows), noun) for noun, rows in parts.items() if len(rows)]
        + ["an elevation model"] * (site.elevation is not None),
        command=evidence.command(site, hashed, inputs, subject, seed),
        excluded=printed(excluded),
        edited=printed(edited_rows(site)),
        reasons=excluded[HEADINGS["excluded"]].value_counts().to_dict() if len(excluded) else {},
        plotly=get_plotlyjs(),
        **content,
    ).encode()
