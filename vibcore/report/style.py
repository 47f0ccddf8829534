"""One look for every chart, in colours that stay apart for colour-blind readers (Okabe and Ito's)."""

from html import escape

import numpy as np
import plotly.graph_objects as go

from vibcore.arrays import Floats

INK, GREY, GRID = "#1f2933", "#7b8794", "#e4e7eb"
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"
SERIES = (BLUE, ORANGE, GREEN, PURPLE, SKY, RED)


def plain(text: object) -> str:
    """A user's text, made safe for Plotly, which reads tags in labels and tooltips."""
    return escape(str(text), quote=False)


def chart(across: str, up: str, *, log_across: bool = False, log_up: bool = False, height: int = 380) -> go.Figure:
    """An empty chart with titled axes. Titles carry their units."""

    def axis(title: str, log: bool) -> dict[str, object]:
        scale = {"type": "log", "minorloglabels": "complete", "exponentformat": "none"} if log else {}
        return {"title": {"text": title}, "gridcolor": GRID, "zeroline": False, "automargin": True, **scale}

    return go.Figure(
        layout={
            "template": "none",
            "height": height,
            "colorway": SERIES,
            "font": {"color": INK, "size": 13},
            "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
            "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.01, "x": 0},
            "xaxis": axis(across, log_across),
            "yaxis": axis(up, log_up),
        }
    )


def round_ticks(values: Floats) -> dict[str, object]:
    """For a logarithmic axis that holds these values: 1, 2, 5, 10 and so on, or finer over a short range."""
    values = values[values > 0]
    steps = (1, 2, 5) if values.max(initial=0) > 10 * values.min(initial=np.inf) else (1, 1.5, 2, 3, 4, 5, 7)
    return {"tickvals": [step * 10.0**power for power in range(-4, 5) for step in steps], "tickformat": ",~g"}


def round_axes(drawn: go.Figure) -> go.Figure:
    """The finished chart, with `round_ticks` on each logarithmic axis."""
    for letter in "xy":
        if (axis := drawn.layout[f"{letter}axis"]).type == "log":
            axis.update(round_ticks(np.concatenate([[], *(trace[letter] for trace in drawn.data)])))
    return drawn
