"""Charts of the papers' experiments."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from vibcore.papers.scoring import Exhibit
from vibcore.report.style import GREY, SERIES, chart

_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x")
_MOST_MARKED = 20


def exhibit_charts(exhibit: Exhibit) -> dict[str, go.Figure]:
    """One chart per heading, with one scale and one colour for each series, so that they compare by eye."""
    if not exhibit.points:
        return {}
    kind, across, up = exhibit.chart
    names = pd.concat(exhibit.points.values())["series"].unique()
    figures = {
        heading: chart(across, up, height=340).update_layout(showlegend=len(names) > 1) for heading in exhibit.points
    }
    for heading, points in exhibit.points.items():
        for name, colour, symbol in zip(names, SERIES, _SYMBOLS, strict=False):
            if len(own := points[points["series"] == name]):
                figures[heading].add_trace(_trace(kind, own, colour, symbol).update(name=name, yhoverformat=".3g"))
    if len(figures) > 1:
        _share_scale(list(figures.values()), kind)
    return figures


def _trace(kind: str, points: pd.DataFrame, colour: str, symbol: str) -> Any:
    """Whiskers are one standard deviation over the repeats."""
    marker = {"color": colour, "symbol": symbol, "size": 8}
    if kind == "scatter":
        return go.Scatter(x=points["across"], y=points["up"], mode="markers", marker=marker, opacity=0.8)
    each = points.groupby("across", sort=False)["up"].agg(["mean", "std", "min", "max"]).fillna(0)
    whiskers = {"array": each["std"], "thickness": 1, "width": 3}
    if kind == "spans":
        return go.Bar(x=each.index, base=each["min"], y=each["max"] - each["min"], marker_color=colour)
    if kind == "bars":
        return go.Bar(x=each.index, y=each["mean"], error_y=whiskers, marker_color=colour)
    if len(each) > _MOST_MARKED:
        return go.Scatter(x=each.index, y=each["mean"], mode="lines", line_color=colour)
    return go.Scatter(x=each.index, y=each["mean"], error_y=whiskers, marker=marker)


def _share_scale(figures: list[go.Figure], kind: str) -> None:
    traces = [trace for figure in figures for trace in figure.data]
    if kind == "scatter":
        top = 1.05 * max(max(*trace.x, *trace.y) for trace in traces)
    else:
        top = 1.05 * max(max(trace.y + trace.error_y.array) for trace in traces)
    for figure in figures:
        figure.update_yaxes(range=[0, top])
        if kind == "scatter":
            figure.add_shape(type="line", x0=0, y0=0, x1=top, y1=top, line={"color": GREY, "dash": "dot", "width": 1})
            figure.update_xaxes(range=[0, top])
        else:
            figure.update_xaxes(tickvals=traces[0].x)
