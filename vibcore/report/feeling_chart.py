"""One blast's level at a house, on a scale of how it feels."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from vibcore.compliance.complaint import FEELINGS, MEASURED
from vibcore.report.style import INK, chart, round_ticks
from vibcore.units import Units

_SCALE_MM_S = (0.07, 60.0)
_SHADES = ("#f7f9fa", "#fdf3dc", "#fbe3b4", "#f8c98f", "#f2a97c")


def feeling_chart(blast: pd.Series, units: Units) -> go.Figure:
    """From a row of `look_up`. A measured level is a solid mark, an estimate an open one, and a range a bar."""
    levels = blast[["low", "ppv_mm_s", "high"]].to_numpy(dtype=float)
    known = levels[np.isfinite(levels) & (levels > 0)]
    start, end = known.min(initial=2 * _SCALE_MM_S[0]) / 2, 2 * known.max(initial=_SCALE_MM_S[1] / 2)
    low, middle, high = units.shown("ppv_mm_s", np.clip(levels, start, end))
    edges = units.shown("ppv_mm_s", np.array([start, *list(FEELINGS)[1:], end]))

    figure = chart(units.label("ppv_mm_s", "Peak particle velocity"), "", log_across=True, height=160)
    for (label, _), shade, left, right in zip(FEELINGS.values(), _SHADES, edges[:-1], edges[1:], strict=True):
        figure.add_shape(x0=left, x1=right, y0=0, y1=1, fillcolor=shade, opacity=1, line_width=0, layer="below")
        words = label.replace(" ", "<br>", 1)
        figure.add_annotation(x=np.log10(left * right) / 2, y=0.72, text=words, showarrow=False, font_size=12)
    figure.add_scatter(x=[low, high], y=[0.25, 0.25], mode="lines", line={"color": INK, "width": 3})
    marker = {"size": 14, "color": INK if blast["basis"] == MEASURED else "white", "line": {"color": INK, "width": 2}}
    figure.add_scatter(x=[low if low == high else middle], y=[0.25], mode="markers", marker=marker)
    figure.update_xaxes(
        range=np.log10(edges[[0, -1]]), showgrid=False, title={"font_size": 13, "standoff": 8}, **round_ticks(edges)
    )
    return figure.update_yaxes(range=[0, 1], visible=False).update_layout(showlegend=False, margin_t=0)
