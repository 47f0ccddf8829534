"""The charts of falls: kernel densities, the fitted equations, Hertz's impact and the choice of bearing."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from vibcore.arrays import numbers
from vibcore.demolition.analysis import COLUMNS, LARGEST, density, pearson
from vibcore.demolition.equations import EQUATIONS, FEWEST_READINGS, fit_equation, scaled_energy
from vibcore.demolition.hertz import Impact
from vibcore.readings.columns import HEADINGS
from vibcore.report.style import BLUE, GREEN, GREY, GRID, INK, RED, SERIES, chart, plain, round_axes
from vibcore.units import M_PER_FOOT, Units, figure

_MOST_POINTS = 1500
_N_PER_KIP, _PA_PER_KSI = 4448.2216, 6894757.3
_FULLEST_USAGE = 2.0


def stress_unit(units: Units) -> tuple[str, float]:
    return ("ksi", _PA_PER_KSI) if units.system == "us" else ("MPa", 1e6)


def impact_units(impact: Impact, units: Units) -> dict[str, tuple[str, float]]:
    """The symbol of each unit that suits an impact of this size, and its size in SI."""
    large = impact.radius_m > 0.5
    if units.system == "us":
        force, length = ("kip", _N_PER_KIP), ("ft", M_PER_FOOT) if large else ("in", M_PER_FOOT / 12)
    else:
        force, length = (("MN", 1e6), ("m", 1.0)) if large else (("kN", 1e3), ("mm", 1e-3))
    return {"force": force, "length": length, "stress": stress_unit(units)}


def _points(across: np.ndarray, up: np.ndarray, colour: str, simulated: bool, **more: object) -> go.Scatter:
    step = 1 + len(up) // _MOST_POINTS
    marker = {"color": colour, "size": 5, "opacity": 0.7, "symbol": "diamond" if simulated else "circle"}
    tip = "%{x:.3g}, %{y:.3g}<extra></extra>"
    return go.Scatter(x=across[::step], y=up[::step], mode="markers", marker=marker, hovertemplate=tip, **more)


def density_chart(part: pd.DataFrame, factor: str, units: Units, simulated: bool) -> go.Figure:
    """The paper's Figures 5 and 6, for `measurements` of one measure and axis."""
    column = COLUMNS[part["measure"].iloc[0]][LARGEST]
    across, up = units.shown(factor, numbers(part, factor)), units.shown(column, numbers(part, "value"))
    drawn = chart(units.label(factor, HEADINGS[factor]), units.label(column, HEADINGS[column]), height=270)
    if cloud := density(across, up):
        shades = {"colorscale": [[0, "rgba(255,255,255,0)"], [1, "rgba(0,114,178,0.75)"]], "showscale": False}
        grid = {"x": cloud.across, "y": cloud.up, "z": cloud.values / cloud.values.max()}
        drawn.add_contour(**grid, **shades, ncontours=10, line={"width": 0}, hoverinfo="skip")
        drawn.update_xaxes(range=[max(cloud.across[0], 0), cloud.across[-1]])
        drawn.update_yaxes(range=[0, cloud.up[-1]])
    title = f"Pearson r = {pearson(across, up):+.2f}".replace("-", "−") if cloud else "Too little variation for r"
    drawn.add_trace(_points(across, up, INK, simulated))
    return drawn.update_layout(title={"text": title, "font": {"size": 14}}, showlegend=False)


def equation_chart(found: pd.DataFrame, measure: str, units: Units, simulated: bool) -> go.Figure:
    """The paper's Figures 3 and 4: each axis's `measurements` against scaled energy, with the fitted power of it."""
    column, equation = COLUMNS[measure][LARGEST], EQUATIONS["Eq. 1" if measure == "ppv" else "Eq. 1 for f"]
    unit = "∛(lb·ft²/s²)/ft" if units.system == "us" else "∛J/m"
    drawn = chart(f"∛(MgH)/R ({unit})", units.label(column, HEADINGS[column]), log_across=True, log_up=True, height=330)
    parts = dict(iter(found[found["measure"] == measure].groupby("axis", sort=False)))
    if len(parts) > 1:
        del parts[LARGEST]  # Its points are those of the axes again.
    for (axis, part), colour in zip(parts.items(), SERIES, strict=False):
        across, values, named = scaled_energy(part, units), numbers(part, "value"), {"legendgroup": axis}
        drawn.add_trace(
            _points(across, units.shown(column, values), colour, simulated, name=str(axis).title(), **named)
        )
        if len(part) >= FEWEST_READINGS:
            ends = [across.argmin(), across.argmax()]
            line = units.shown(column, fit_equation(equation, part, values).predict(part.iloc[ends]))
            drawn.add_scatter(x=across[ends], y=line, mode="lines", line={"color": colour}, showlegend=False, **named)
    return round_axes(drawn)


def force_chart(impacts: dict[str, Impact], chosen: str, units: Units) -> go.Figure:
    """The same piece on each ground."""
    symbol, size = impact_units(impacts[chosen], units)["force"]
    forces = [each.force_n / size for each in impacts.values()]
    drawn = chart(f"Peak force ({symbol})", "", height=340)
    colours = [BLUE if name == chosen else "#b8c2cc" for name in impacts]
    labels = {"text": [figure(force) for force in forces], "textposition": "outside", "hoverinfo": "skip"}
    drawn.add_bar(x=forces, y=list(impacts), orientation="h", marker={"color": colours}, **labels)
    return drawn.update_xaxes(range=[0, 1.2 * max(forces)], exponentformat="none").update_yaxes(autorange="reversed")


def pressure_chart(impact: Impact, units: Units) -> go.Figure:
    """Eq. 5, across the contact."""
    (length, metres), (stress, pascals) = (impact_units(impact, units)[name] for name in ("length", "stress"))
    places = impact.contact_radius_m * np.cos(np.linspace(np.pi, 0, 61))
    drawn = chart(f"From the centre of the contact ({length})", f"Contact pressure ({stress})", height=340)
    tip = f"%{{y:.3g}} {stress}<extra></extra>"
    return drawn.add_scatter(
        x=places / metres, y=impact.pressure_pa(places) / pascals, fill="tozeroy", hovertemplate=tip
    )


def bearing_chart(table: pd.DataFrame, bearing: float) -> go.Figure:
    """The most exposed receptor's share of its limit, for each row of `options.by_bearing`."""
    drawn, struck = chart("", "", height=440), table["in_the_way"] != ""
    kinds = {
        "All comply": (table["clear"], GREEN, ""),
        "Not all comply": (~table["clear"] & ~struck, RED, "/"),
        "Falls on a receptor": (struck, GREY, "x"),
    }
    for name, (rows, colour, shape) in kinds.items():
        part = table[rows]
        tips = [
            f"{row.bearing}°: {plain(row.in_the_way)} is in the way"
            if row.in_the_way
            else f"{row.bearing}°: {plain(row.name)} at {row.usage:.0%} of its limit"
            for row in part.itertuples()
        ]
        look = {"marker": {"color": colour, "pattern": {"shape": shape}, "opacity": 0.8}, "width": 360 / len(table) - 1}
        lengths = 100 * part["usage"].clip(upper=_FULLEST_USAGE)
        drawn.add_barpolar(r=lengths, theta=part["bearing"], name=name, hovertext=tips, hoverinfo="text", **look)
    lines = {"mode": "lines", "hoverinfo": "skip"}
    drawn.add_scatterpolar(r=[100] * 73, theta=np.arange(73) * 5, name="Limit", line={"color": INK}, **lines)
    pen = {"color": BLUE, "width": 4}
    drawn.add_scatterpolar(r=[0, 100 * _FULLEST_USAGE], theta=[bearing] * 2, name="As planned", line=pen, **lines)
    return drawn.update_layout(
        polar={
            "angularaxis": {"direction": "clockwise", "rotation": 90, "dtick": 30, "gridcolor": GRID},
            "radialaxis": {
                "range": [0, 100 * _FULLEST_USAGE],
                "showticklabels": False,
                "dtick": 100,
                "gridcolor": GRID,
            },
        },
        legend={"orientation": "v", "x": 1.05, "y": 1, "yanchor": "top"},
        margin={"b": 30, "l": 40},
    )
