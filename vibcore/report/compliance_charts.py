"""Measured blasts against their limits."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from vibcore.arrays import Flags, Floats, numbers, texts
from vibcore.compliance import CANNOT_ASSESS, COMPLIES, EXCEEDS, Record
from vibcore.compliance.judge import is_over, peaks
from vibcore.compliance.wording import level_texts
from vibcore.limits import QUANTITIES, UNKNOWN_FREQUENCY_HZ, Limit, get_limit
from vibcore.readings import judgeable
from vibcore.report.style import BLUE, GREEN, GREY, INK, PURPLE, RED, chart, plain, round_ticks
from vibcore.units import Units

AXIS_MARKS = {"radial": (BLUE, "circle"), "transverse": (GREEN, "square"), "vertical": (PURPLE, "diamond")}
_VERDICTS = {
    COMPLIES: ("Within", GREEN, "circle"),
    CANNOT_ASSESS: ("In doubt", GREY, "diamond"),
    EXCEEDS: ("Over", RED, "triangle-up"),
}
_MOST_MARKS, _MOST_RINGS = 2000, 40
_CELLS = 50


def limit_chart(readings: pd.DataFrame, limit: Limit, units: Units, height: int = 420) -> go.Figure:
    """The limit's chart with a mark for each axis of each reading: over frequency or, failing that, distance.

    `readings` are rows of `Record.readings`. Open marks are bounds, or have no frequency and stand at 4 Hz. A ring
    marks each peak over the limit, if there are few. In a long record, marks that would hide each other are drawn once.
    """
    quantity, found = limit.quantity, peaks(readings, limit.quantity)
    distance = numbers(readings, "distance_m")
    no_frequencies = not np.isfinite(found.frequency_hz).any() and bool((distance > 0).any())
    by_distance = limit.by_distance or limit.airblast or no_frequencies
    across = "distance_m" if by_distance else "frequency_hz"
    figure = chart(
        units.label(across, "Distance" if by_distance else "Frequency"),
        level_title(limit, units),
        log_across=True,
        log_up=not limit.airblast,
        height=height,
    )
    places = np.broadcast_to(distance, found.low.shape) if by_distance else found.frequency_hz
    unknown = np.isnan(places) & (not by_distance)
    places = np.where(unknown, UNKNOWN_FREQUENCY_HZ, places)
    levels = np.where(np.isinf(found.high), found.low, found.high)
    drawn = (levels > 0) & (places > 0)
    names = np.broadcast_to("Blast " + readings["blast_name"] + " at " + readings["monitor"], levels.shape)
    used, exact = judgeable(readings), found.low == found.high
    over = used & is_over(found.low, limit.at(found.frequency_hz, distance))
    crowded = drawn.sum() > _MOST_MARKS

    def add(rows: Flags, name: str, colour: str, symbol: str, size: int = 7) -> None:
        if (rows := rows & drawn).any():
            if crowded:
                rows[rows] = _visible(places[rows], levels[rows], over[rows])
            tip = f"%{{text}}<br>%{{y:.3~r}} {units.symbol(quantity)} at %{{x:.3~r}} {units.symbol(across)}"
            marks = {"x": units.shown(across, places[rows]), "y": units.shown(quantity, levels[rows])}
            marker = {"color": colour, "symbol": symbol, "size": size - 2 * int(crowded), "opacity": 0.8}
            text = [plain(words) for words in names[rows]]
            figure.add_scatter(**marks, text=text, name=name, mode="markers", marker=marker, hovertemplate=tip)

    quiet = (texts(readings, "censored") == "below") & ~exact
    for index, axis in enumerate(found.axes):
        own = (np.arange(len(found.axes)) == index)[:, None]
        add(own & used & exact & ~unknown, axis.capitalize(), *AXIS_MARKS.get(axis, (INK, "circle")))
    add(used & exact & unknown, "No frequency (drawn at 4 Hz)", INK, "circle-open")
    add(used & quiet, "Did not trigger", GREY, "triangle-down-open")
    add(
        used & ~exact & ~quiet & np.isfinite(found.high),
        f"The most that the {QUANTITIES[quantity]} can be",
        GREY,
        "square-open",
    )
    add(used & ~quiet & np.isinf(found.high), "At least this", INK, "triangle-up-open")
    add(np.broadcast_to(~used, drawn.shape), "Excluded", GREY, "x-thin-open")
    add(over & (over.sum() <= _MOST_RINGS), "Over the limit", RED, "circle-open", 15)

    span = np.append(places[drawn], [] if by_distance and drawn.any() else [50, 2000] if by_distance else [1.2, 85])
    draw_limit(figure, limit, units, by_distance, span.min() / 1.2, span.max() * 1.2)
    if by_distance and limit.corners_hz:
        figure.update_traces(name=f"Limit at {UNKNOWN_FREQUENCY_HZ:g} Hz", selector={"name": "Limit"})
    if not limit.airblast:
        figure.update_yaxes(round_ticks(np.concatenate([trace.y for trace in figure.data])))
    return figure.update_xaxes(round_ticks(units.shown(across, span)))


def _visible(places: Floats, levels: Floats, over: Flags) -> Flags:
    """The highest mark in each small cell of the chart, on each side of the limit."""
    cells = [pd.cut(np.log(values), _CELLS, labels=False) for values in (places, levels)]
    return np.isin(np.arange(len(levels)), pd.Series(levels).groupby([*cells, over]).idxmax())


def level_title(limit: Limit, units: Units) -> str:
    words = "Peak particle velocity" if limit.quantity == "ppv_mm_s" else QUANTITIES[limit.quantity].capitalize()
    return units.label(limit.quantity, words)


def draw_limit(figure: go.Figure, limit: Limit, units: Units, by_distance: bool, start: float, end: float) -> None:
    """Adds the limit's line from `start` to `end`, in metres or else hertz."""
    bends = [place for place, _ in limit.points if start < place < end and limit.by_distance == by_distance]
    line = np.sort(np.append(np.geomspace(start, end, 150), bends))
    if by_distance:
        _add_limit(figure, limit, units, units.shown("distance_m", line), limit.at(distance_m=line))
    else:
        _add_limit(figure, limit, units, line, limit.at(line))


def _add_limit(
    figure: go.Figure, limit: Limit, units: Units, across: object, allowed: Floats, mode: str = "lines"
) -> None:
    lines = [("Limit", allowed, "solid")]
    if limit.share and np.isfinite(limit.share.ceiling):
        lines.append(("Absolute limit", np.full(len(allowed), limit.share.ceiling), "dash"))
    for name, values, dash in lines:
        style = {"color": RED, "width": 2, "dash": dash}
        marker = {"symbol": "line-ew", "size": 10, "line": {"color": RED, "width": 2}}
        shown = units.shown(limit.quantity, values)
        figure.add_scatter(
            x=across, y=shown, name=name, mode=mode, line=style, marker=marker, hovertemplate="%{y:.4~r}"
        )
    figure.update_layout(showlegend=True, modebar_orientation="v")


def history_chart(record: Record, place: int, height: int = 340) -> go.Figure:
    """One place's blasts in order, each at its deciding peak, with the limit that applied to that peak."""
    rows, units = record.judged_at(place), record.site.units
    limit = get_limit(str(record.places["limit"][place]))
    rows = rows[rows["verdict"].isin(_VERDICTS) & rows["low"].notna()]
    dated = len(rows) > 0 and rows["time"].notna().all()
    across = rows["time"] if dated else rows["blast"] + 1
    figure = chart("Date" if dated else "Blast, in order", level_title(limit, units), height=height)
    levels = units.shown(limit.quantity, rows["high"].mask(np.isinf(rows["high"]), rows["low"]))
    parts = zip(rows["blast_name"], level_texts(units, limit.quantity, rows), rows["note"], strict=True)
    tips = np.array([f"Blast {plain(name)}: {level}<br>{plain(note)}" for name, level, note in parts], object)
    exact = (rows["low"] == rows["high"]) & ~rows["excluded"]
    for verdict, (name, colour, symbol) in _VERDICTS.items():
        for filled in (True, False):
            if (own := ((rows["verdict"] == verdict) & (exact == filled)).to_numpy()).any():
                marker = {"color": colour, "symbol": symbol if filled else f"{symbol}-open", "size": 9}
                marks = {"x": across[own], "y": levels[own], "text": tips[own], "marker": marker}
                words = name if filled or verdict == CANNOT_ASSESS else f"{name} (a bound)"
                figure.add_scatter(**marks, name=words, mode="markers", hovertemplate="%{text}")
    level_line = rows["allowed"].nunique() == 1 and across.nunique() > 1
    _add_limit(figure, limit, units, across, numbers(rows, "allowed"), "lines" if level_line else "markers")
    ledger = record.ledger(place)
    if ledger and dated and ledger.counted and ledger.window.start and ledger.days[ledger.window.start] > across.min():
        opens, closes = str(ledger.days[ledger.window.start]), str(ledger.as_of + np.timedelta64(1, "D"))
        figure.add_vrect(opens, closes, fillcolor=BLUE, opacity=0.07, line_width=0, name="Window now", showlegend=True)
    return figure.update_yaxes(rangemode="normal" if limit.airblast else "tozero")


def limit_charts(record: Record) -> list[tuple[Limit, go.Figure]]:
    """A `limit_chart` for each limit in use, holding the readings that it judges."""
    return [
        (limit, limit_chart(record.readings.loc[rows["row"].unique()], limit, record.site.units))
        for name, rows in record.judged.groupby("limit")
        for limit in [get_limit(str(name))]
    ]
