"""The charts of a planned blast: its timing, and its forecast by distance."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from vibcore.report.field_layers import percent
from vibcore.report.style import BLUE, INK, ORANGE, RED, chart, round_axes
from vibcore.scenario import Shot
from vibcore.site import Site
from vibcore.sources import DELAY_WINDOW_MS, window_charges
from vibcore.units import Units


def overlapping(times_ms: np.ndarray) -> np.ndarray:
    """Which holes fire under 8 ms before or after another.

    >>> overlapping(np.array([0, 25, 30, 50, 58])).tolist()
    [False, True, True, False, False]
    """
    ones = np.ones(len(times_ms))
    return (window_charges(times_ms, ones) > 1) | (window_charges(-times_ms, ones) > 1)


def timing_chart(shot: Shot, units: Units, largest_kg: float | None = None) -> go.Figure:
    """Each hole's own charge, and the charge that fires in the 8 ms which it opens."""
    charges, times = np.array(shot.holes)[:, 2:].T
    drawn = chart("Firing time (ms)", units.label("charge_kg", "Charge"))
    own, within = (units.shown("charge_kg", each) for each in (charges, window_charges(times, charges)))
    shared, numbers = overlapping(times), np.arange(1, len(times) + 1).astype(str)
    tip = "Hole %{text}<br>%{y:.4~g} at %{x} ms<extra></extra>"
    opens = within > own * (1 + 1e-9)
    bars = {"width": DELAY_WINDOW_MS, "offset": 0, "marker_color": ORANGE, "opacity": 0.45}
    drawn.add_bar(x=times[opens], y=within[opens], name="Charge within 8 ms", hoverinfo="x+y", **bars)
    kinds = (("Hole on its own", ~shared, "circle", BLUE), ("Hole that overlaps another", shared, "diamond", RED))
    for name, rows, symbol, colour in kinds:
        points = {"x": times[rows], "y": own[rows], "text": numbers[rows], "hovertemplate": tip}
        drawn.add_scatter(mode="markers", name=name, marker={"symbol": symbol, "color": colour, "size": 9}, **points)
    if largest_kg:
        level, span = units.shown("charge_kg", largest_kg), [times.min(), times.max() + DELAY_WINDOW_MS]
        line = {"color": INK, "dash": "dash"}
        drawn.add_scatter(x=span, y=[level, level], mode="lines", name="Largest allowed", line=line)
    return drawn.update_yaxes(rangemode="tozero")


def distance_chart(line: pd.DataFrame, chosen: pd.Series, site: Site) -> go.Figure:
    """From `planning.by_distance`'s rows, with the chosen one marked."""
    units, bound = site.units, f"{percent(site.settings.confidence)} bound"
    titles = units.label("distance_m", "Distance"), units.label("ppv_mm_s", "PPV")
    drawn = chart(*titles, log_across=True, log_up=True, height=440)
    along = units.shown("distance_m", line["distance_m"])
    pens = {"median_mm_s": ("Median", INK, "solid"), "bound_mm_s": (bound, BLUE, "solid")}
    for column, (name, colour, dash) in (pens | {"limit_mm_s": ("Limit", RED, "dash")}).items():
        pen = {"line": {"color": colour, "dash": dash}, "hovertemplate": "%{x:.3~r}, %{y:.3~r}"}
        drawn.add_scatter(x=along, y=units.shown(column, line[column]), mode="lines", name=name, **pen)
    at = {name: [units.shown(column, chosen[column])] for name, column in (("x", "distance_m"), ("y", "bound_mm_s"))}
    drawn.add_scatter(mode="markers", name=f"At {chosen['name']}", marker={"color": BLUE, "size": 12}, **at)
    return round_axes(drawn)
