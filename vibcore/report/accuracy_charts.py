"""The attenuation chart, and measured against forecast."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from vibcore.arrays import Floats, numbers, texts
from vibcore.models import Model
from vibcore.report.style import BLUE, GREY, INK, ORANGE, RED, chart, plain, round_axes
from vibcore.sources import BLAST, Source
from vibcore.units import KG_PER_POUND, Units, figure

_MARKS = {"": "circle", "below": "triangle-down-open", "above": "triangle-up-open"}
_WORDS = {"below": "Did not trigger (under this)", "above": "Overloaded (over this)"}
_MOST_DRAWN_AS_SVG = 2000
_MOST_BARS = 24


def _scaled_unit(model: Model, units: Units) -> tuple[str, float]:
    return scaled_unit(model.source, model.site_law.root, units)


def scaled_unit(source: Source, root: float, units: Units) -> tuple[str, float]:
    """The unit of scaled distance, and the factor that converts to it."""
    per_metre = units.shown("distance_m", 1.0)
    sign = "√" if root == 1 / 2 else "∛"
    if source is not BLAST:
        return f"{units.symbol('distance_m')}/{sign}J", per_metre
    per_charge = KG_PER_POUND**root if units.system == "us" else 1.0
    return f"{units.symbol('distance_m')}/{sign}{units.symbol('charge_kg')}", per_metre * per_charge


def law_constants(model: Model, units: Units) -> tuple[float, float]:
    """K and b for PPV and scaled distance in the reader's units."""
    law = model.site_law
    return units.shown("ppv_mm_s", law.k) * _scaled_unit(model, units)[1] ** law.b, law.b


def law_text(model: Model, units: Units) -> str:
    k, b = law_constants(model, units)
    return f"PPV = {figure(k)} × SD^−{b:.2f}, in {units.symbol('ppv_mm_s')}, with SD in {_scaled_unit(model, units)[0]}"


def _add_readings(
    drawn: go.Figure, across: Floats, up: Floats, table: pd.DataFrame, name: str, simulated: bool
) -> None:
    censored, stations = texts(table, "censored"), np.array([plain(each) for each in texts(table, "station")], str)
    trace = go.Scatter if len(table) <= _MOST_DRAWN_AS_SVG else go.Scattergl
    for side, symbol in _MARKS.items():
        if (rows := censored == side).any():
            marker = {
                "symbol": "diamond" if simulated and not side else symbol,
                "color": BLUE,
                "size": 7,
                "opacity": 0.65,
            }
            drawn.add_trace(
                trace(
                    x=across[rows],
                    y=up[rows],
                    text=stations[rows],
                    mode="markers",
                    marker=marker,
                    name=_WORDS.get(side, f"Simulated {name.lower()}" if simulated else name),
                    hovertemplate="%{text}<br>%{x:.3~r}, %{y:.3~r}<extra></extra>",
                )
            )


def _add_line(drawn: go.Figure, across: Floats, up: Floats, name: str, colour: str, dash: str = "solid") -> None:
    line = {"color": colour, "dash": dash, "width": 2}
    drawn.add_scatter(x=across, y=up, mode="lines", name=name, line=line, hovertemplate="%{y:.3~r}")


def attenuation_chart(model: Model, units: Units, simulated: bool = False) -> go.Figure:
    """PPV against scaled distance, with the site law, its 95 % prediction bound and the fixed 2σ line."""
    law, (unit, factor), survey = model.site_law, _scaled_unit(model, units), model.survey
    drawn = chart(
        f"Scaled distance, SD ({unit})", units.label("ppv_mm_s", "PPV"), log_across=True, log_up=True, height=440
    )
    scaled = model.source.scaled_distance(model.readings, law.root)
    measured = units.shown("ppv_mm_s", numbers(model.readings, "ppv_mm_s"))
    _add_readings(drawn, scaled * factor, measured, model.readings, "Readings", simulated)

    sizes = dict(zip(model.source.columns, np.exp(survey.middle[:-1]), strict=True))
    per_metre = model.source.scaled_distance(pd.DataFrame({"distance_m": [1.0], **sizes}), law.root)[0]
    lower, upper = (scaled.min() / 1.3, scaled.max() * 1.3) if len(scaled) else (30 * per_metre, 2000 * per_metre)
    along = np.geomspace(float(lower), float(upper), 40)
    paths = survey.paths(pd.DataFrame({"distance_m": along / per_metre, **sizes}))
    estimate = model.law.respond(paths)(paths.log_size)
    k, b = law_constants(model, units)
    median = units.shown("ppv_mm_s", estimate.median)
    _add_line(drawn, along * factor, median, f"Site law: K = {figure(k)}, b = {b:.2f}", INK)
    _add_line(drawn, along * factor, units.shown("ppv_mm_s", estimate.bound()), "95 % prediction bound", RED)
    if len(scaled) > 2:
        _add_line(
            drawn,
            along * factor,
            median * np.exp(2 * law.sigma),
            f"2σ line: K = {figure(k * np.exp(2 * law.sigma))}",
            ORANGE,
            "dash",
        )
    return round_axes(drawn)


def agreement_chart(forecasts: pd.DataFrame, units: Units, simulated: bool = False) -> go.Figure:
    """Left-out readings against their forecasts: one split and model of `Validation.forecasts`."""
    titles = units.label("ppv_mm_s", "Forecast PPV"), units.label("ppv_mm_s", "Measured PPV")
    drawn = chart(*titles, log_across=True, log_up=True, height=440)
    forecast, measured, bound = (
        units.shown("ppv_mm_s", numbers(forecasts, column)) for column in ("ppv_mm_s", "measured_mm_s", "ppv_p95_mm_s")
    )
    _add_readings(drawn, forecast, measured, forecasts, "Readings", simulated)
    over = (measured > bound) & (texts(forecasts, "censored") != "below")
    ring = {"symbol": "circle-open", "color": RED, "size": 13, "line": {"width": 2}}
    drawn.add_scatter(
        x=forecast[over], y=measured[over], mode="markers", marker=ring, name="Over its 95 % bound", hoverinfo="skip"
    )
    ends = np.array([min(forecast.min(), measured.min()), max(forecast.max(), measured.max())])
    _add_line(drawn, ends, ends, "Perfect forecast", GREY, "dot")
    return round_axes(drawn)


def station_chart(stations: pd.DataFrame) -> go.Figure:
    """The loudest and the quietest of `ground.station_factors`."""
    if len(stations) > _MOST_BARS:
        stations = pd.concat([stations.head(_MOST_BARS // 2), stations.tail(_MOST_BARS // 2)])
    excess, places = 100 * (stations["factor"] - 1), np.arange(len(stations))
    names = [plain(name or "unnamed") for name in stations["name"]]
    drawn = chart("PPV over or under the site law (%)", "", height=110 + 19 * len(stations))
    colours = np.where(excess > 0, RED, BLUE)
    drawn.add_bar(x=excess, y=places, orientation="h", marker_color=colours, hovertemplate="%{x:+.0f} %<extra></extra>")
    return drawn.update_yaxes(tickvals=places, ticktext=names, range=[len(stations) - 0.5, -0.5], showgrid=False)
