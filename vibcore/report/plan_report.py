"""The report for a planned blast or collapse."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from vibcore.assessment import CANNOT_ASSESS, COMPLIES, MAY_EXCEED, frequency_known, headline
from vibcore.compliance.wording import counted
from vibcore.demolition.job import in_the_way
from vibcore.demolition.options import largest_fall
from vibcore.demolition.toppling import Tower, fall_of
from vibcore.demolition.wording import (
    CHECKED,
    COMBINING,
    fall_text,
    mass_text,
    option_text,
    scale_text,
    struck_text,
    times_text,
)
from vibcore.limits import UNKNOWN_FREQUENCY_HZ, Limit
from vibcore.planning import chance_of_any, largest_size
from vibcore.readings.columns import HEADINGS
from vibcore.report.compliance_charts import draw_limit, level_title
from vibcore.report.document import limit_rows, model_section, printed, render, side_by_side
from vibcore.report.evidence import spelt_out
from vibcore.report.field_extent import shot_points
from vibcore.report.field_layers import draw_field, percent
from vibcore.report.planned import Planned
from vibcore.report.report_map import ReportMap, position_text
from vibcore.report.style import GREEN, GREY, RED, chart, round_ticks
from vibcore.report.verdicts import SIGNS, chance_text, gravest, worst_first
from vibcore.sources import BLAST, DELAY_WINDOW_MS

_MARKS = {COMPLIES: (GREEN, "circle"), CANNOT_ASSESS: (GREY, "diamond"), MAY_EXCEED: (RED, "triangle-up")}
_MOST_CHARTED, _MOST_CHARTS = 100, 8
Figure = tuple[str, str, str]
"""Label, value and remark of a figure under the verdict."""


def plan_report(planned: Planned, inputs: Sequence[str] = ()) -> bytes:
    """`inputs` are the command-line words that name its data, if it came from files."""
    site, model, verdicts = planned.site, planned.model, planned.verdicts
    codes = {limit.id: f"L{number}" for number, limit in enumerate(planned.limits, 1)}
    charted = [limit for limit in planned.limits if (verdicts["limit"] == limit.id).any()][:_MOST_CHARTS]
    charts = {f"{codes[limit.id]} · {limit.label(site.units)}": forecast_chart(planned, limit) for limit in charted}
    return render(
        "plan.html",
        site,
        inputs,
        spelt_out(planned.shots) or ["--planned"],
        model.seed,
        title=f"Vibration forecast for a planned {model.source.name}",
        subtitle=planned.name,
        source=model.source.name,
        verdict=gravest(verdicts),
        sentence=headline(verdicts, site, "receptor") if len(verdicts) else "The site holds no receptors to judge.",
        cautions=_cautions(planned),
        figures=_figures(planned),
        confidence=percent(site.settings.confidence),
        risk=percent(1 - site.settings.confidence),
        map=_map(planned),
        receptors=printed(_receptors(planned, codes)),
        charts=side_by_side(charts, 220),
        limits=zip(codes.values(), limit_rows(planned.limits, site.units), strict=True),
        shots=printed(_shots(planned)),
        holes=printed(_holes(planned)),
        window_ms=DELAY_WINDOW_MS,
        combining=COMBINING,
        fall=model.source is not BLAST and fall_text(fall_of(planned.shots), site.units),
        model=model_section(model, site),
    )


def _cautions(planned: Planned) -> list[str]:
    model, leap = planned.model, float(planned.probe.leap.max())
    cautions = list(model.notes)
    if isinstance(fall := fall_of(planned.shots), Tower) and (struck := in_the_way(planned.site, fall)):
        cautions.insert(0, struck_text(struck))
    if model.source is not BLAST:
        cautions += [scale_text(model, planned.probe)] * bool(len(model.readings)) + [CHECKED]
    elif leap > 1.1:
        cautions.append(f"This blast has {times_text(leap)} the greatest charge per delay that was measured.")
    if len(model.readings) and not planned.unfounded and (outside := int(planned.verdicts["extrapolated"].sum())):
        cautions.append(f"At {counted(outside, 'receptor')} the forecast is outside the data, and its bound is wider.")
    return cautions


def _figures(planned: Planned) -> list[Figure]:
    site, shots, forecast = planned.site, planned.shots, planned.forecast
    if planned.model.source is BLAST:
        figures = [("Planned charge", site.units.text("charge_kg", shots[0].size()), "per delay")]
        if allowance := largest_size(forecast, site, shots):
            binding = f"limited by {'airblast at ' * allowance.airblast}{allowance.limited_by}"
            why = "the readings cannot vouch for more" if allowance.limited_by is None else binding
            figures.append(("Largest charge per delay", allowance.text(site.units) if allowance.size else "None", why))
    else:
        figures = _fall_figures(planned)
    if len(forecast) and not (planned.unfounded or (planned.verdicts["verdict"] == CANNOT_ASSESS).any()):
        risk = chance_text(chance_of_any(forecast, site))
        figures.append(("Chance of any exceedance", risk, f"over {counted(len(forecast), 'receptor')} together"))
    return figures


def _fall_figures(planned: Planned) -> list[Figure]:
    site, shots, fall = planned.site, planned.shots, fall_of(planned.shots)
    tower = isinstance(fall, Tower)
    height_m = fall.height_m if isinstance(fall, Tower) else max(shot.size("drop_height_m") for shot in shots)
    height = site.units.text("height_m", height_m)
    mass = mass_text(sum(shot.size() for shot in shots), site.units)
    figures = [
        ("Planned fall", mass, f"toppled, {height} tall" if tower else f"{counted(len(shots), 'piece')}, from {height}")
    ]
    for column in () if planned.unfounded else planned.model.source.columns:
        if option := largest_fall(planned.model, site, fall, column):
            figures.append(option_text(option, fall, site.units))
    return figures


def _map(planned: Planned) -> ReportMap:
    site, shots = planned.site, planned.shots
    plan, drawing = ReportMap(site, planned.view), draw_field(planned.model, site, shots, "bound", planned.view)
    words = "Limit line of L1, for a place with no readings of its own"
    plan.add_field(replace(drawing, limit_lines=[] if planned.unfounded else drawing.limit_lines, limit_words=words))
    plan.add_site(site.readings, site.readings, "Past shot")
    plan.add_receptors(worst_first(planned.verdicts), {verdict: verdict for verdict in SIGNS})
    places = shot_points(shots)
    plan.add_marks("source", places, f"This {shots[0].source.name}", 24 if len(places) == 1 else 11)
    plan.add_levels(drawing)
    return plan


def _receptors(planned: Planned, codes: dict[str, str]) -> pd.DataFrame:
    rows, table = worst_first(planned.verdicts), planned.table()
    judged_by = rows["limit"].map(codes)
    if "airblast_limit" in rows:
        judged_by = judged_by.astype("str") + (", " + rows["airblast_limit"].map(codes).astype("str")).fillna("")
    words = {
        "Verdict": rows["verdict"].map(SIGNS),
        "Of limit (%)": table["Of limit (%)"].round(),
        "Chance over (%)": rows["chance"].map(chance_text, na_action="ignore").astype("str").str.removesuffix(" %"),
        "Judged by": judged_by,
    }
    table = table.assign(**words).drop(
        columns=["Judged on", "Longitude", "Latitude", "Airblast limit (dB)"], errors="ignore"
    )
    return table.rename(columns=lambda name: "Airblast bound (dB)" if name.startswith("Airblast") else name)


def _shots(planned: Planned) -> pd.DataFrame:
    shots, columns = planned.shots, planned.model.source.columns
    table = pd.DataFrame([vars(shot) for shot in shots]).astype({"elevation_m": float, "time_s": float})
    table = table.astype(dict.fromkeys(columns, float))
    table["place"] = [position_text(shot.longitude, shot.latitude) for shot in shots]
    table["number"] = table.index + 1
    headings = {"place": "Position (WGS 84)", "elevation_m": "Elevation"}
    headings |= {column: HEADINGS[column] for column in (*columns, "surface")}
    several = {"number": "Piece", **headings, "time_s": "Lands at (s)"}
    return planned.site.units.table(table, several if len(shots) > 1 else headings)


def _holes(planned: Planned) -> pd.DataFrame:
    holes = [hole for shot in planned.shots for hole in shot.holes]
    rows = [(number, position_text(*hole[:2]), hole[2], f"{hole[3]:g}") for number, hole in enumerate(holes, 1)]
    headings = {"number": "Hole", "place": "Position (WGS 84)", "charge_kg": "Charge", "time": "Fired at (ms)"}
    return planned.site.units.table(pd.DataFrame(rows, columns=list(headings)).astype({"charge_kg": float}), headings)


def forecast_chart(planned: Planned, limit: Limit) -> go.Figure:
    """The limit's curve, and each receptor that it judges: a mark at its bound, with a tail down to its median."""
    units, forecast = planned.site.units, planned.forecast
    rows = worst_first(planned.verdicts[planned.verdicts["limit"] == limit.id]).head(_MOST_CHARTED)
    across = "frequency_hz" if limit.corners_hz else "distance_m"
    places = np.repeat(rows[across].to_numpy()[None], 3, axis=0)
    if limit.corners_hz:
        if frequency := forecast.estimate("frequency_hz"):
            places = frequency[rows.index].bound(np.array([[0.05], [0.5], [0.95]]))
        places = np.where(frequency_known(forecast)[rows.index], places, UNKNOWN_FREQUENCY_HZ)
    drawing = chart(units.label(across, HEADINGS[across]), level_title(limit, units), log_across=True, log_up=True)
    median, bound = (units.shown(column, rows[column].to_numpy()) for column in ("median_mm_s", "bound_mm_s"))
    for verdict, (colour, symbol) in _MARKS.items():
        if (own := (rows["verdict"] == verdict).to_numpy()).any():
            low, middle, high = units.shown(across, places[:, own])
            tail = {"symmetric": False, "color": colour, "thickness": 1, "width": 0}
            drawing.add_scatter(
                x=middle,
                y=bound[own],
                error_x=tail | {"array": high - middle, "arrayminus": middle - low},
                error_y=tail | {"array": 0 * middle, "arrayminus": (bound - median)[own]},
                name=verdict.capitalize(),
                mode="markers",
                marker={"color": colour, "symbol": symbol, "size": 8},
            )
    span = np.append(places, [1.2, 85] if limit.corners_hz else [])
    draw_limit(drawing, limit, units, not limit.corners_hz, span.min() / 1.2, span.max() * 1.2)
    levels = np.concatenate([median, *(trace.y for trace in drawing.data)])
    return drawing.update_layout(xaxis=round_ticks(units.shown(across, span)), yaxis=round_ticks(levels))
