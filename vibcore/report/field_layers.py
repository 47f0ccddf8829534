"""One layer of a forecast as something to draw: bands, labelled contours and the limit line."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from vibcore.arrays import Flags, Floats, numbers
from vibcore.demolition.wording import unfounded
from vibcore.errors import InputError
from vibcore.field import LAYERS, compute_field, contours
from vibcore.geometry import Bounds, Grid, offsets
from vibcore.limits import get_limit
from vibcore.models import Model
from vibcore.planning import ChargeMap
from vibcore.readings.positions import positions
from vibcore.report.field_extent import CELLS, across_m, holds, limit_lines, surroundings
from vibcore.report.field_image import CALM, COOL, HEAT, Bands, mixed, round_levels
from vibcore.scenario import Shot
from vibcore.site import Site
from vibcore.sources import BLAST
from vibcore.units import figure

_AIRBLAST_DB = (105, 110, 115, 120, 125, 130, 135)
_MOST_MARKS_AVOIDED = 150


@dataclass(frozen=True, eq=False)
class Drawing:
    """`values` and `hatched` are [row, column] arrays with row 0 in the south. Lines are rows of positions."""

    grid: Grid
    values: Floats
    bands: Bands
    hatched: Flags
    contours: list[list[Floats]] = field(default_factory=list)
    """The lines of each of the bands' levels."""
    labels: list[tuple[float, float, str]] = field(default_factory=list)
    limit_lines: list[Floats] = field(default_factory=list)
    limit_words: str = ""
    inside: Flags | None = None
    """The cells to paint, if not all."""


def percent(share: float) -> str:
    """
    >>> percent(0.95), percent(0.975)
    ('95 %', '97.5 %')
    """
    return f"{figure(100 * share)} %"


def layer_titles(model: Model, site: Site) -> dict[str, str]:
    """The layers that this model can draw."""
    titles = {
        "bound": f"{percent(site.settings.confidence)} bound",
        "median": "Median",
        "chance": "Chance of exceeding",
    }
    if "frequency_hz" in model.quantities:
        titles["frequency"] = "Frequency"
    if "airblast_db" in model.quantities or (model.source is BLAST and site.settings.airblast_limit):
        titles["airblast"] = "Airblast"
    return titles


def layer_bands(site: Site, layer: str) -> Bands:
    """Set by the site alone, so that a colour keeps its meaning from one charge, place or model to the next.

    PPV is pale under the site's limit, taken at 4 Hz, and warm over it.
    """
    units, confidence, column = site.units, site.settings.confidence, LAYERS[layer]
    if layer == "chance":
        shares = tuple(sorted({0.01, 0.05, round(1 - confidence, 6), 0.2, 0.5, 0.8}))
        return Bands("Chance of exceeding (%)", shares, tuple(figure(100 * each) for each in shares), clear_below=True)
    if layer == "airblast":
        return Bands.of(column, f"Airblast, {percent(confidence)} bound", _AIRBLAST_DB, units)
    measured = numbers(site.readings, column)
    measured = measured[measured > 0]
    if layer == "frequency":
        low, high = np.percentile(measured, [5, 95]) if len(measured) else (4, 60)
        return Bands.of(column, "Dominant frequency", round_levels(low / 1.2, high * 1.5), units, COOL)
    limit = float(get_limit(site.settings.limit).at())
    low = max(min([limit / 6, *np.sort(measured)[len(measured) // 4 :][:1]]), limit / 60)
    low, limit = units.shown(column, low), units.shown(column, limit)
    under, over = round_levels(low, limit / 1.3, most=4), round_levels(1.3 * limit, 11 * limit, most=3)
    ramp = (*mixed(CALM, len(under) + 1), *mixed(HEAT[2:], len(over) + 1))
    words = "PPV, median" if layer == "median" else f"PPV, {percent(confidence)} bound"
    return Bands.of(column, words, (*under, limit, *over), units, ramp)


def draw_field(model: Model, site: Site, shots: Sequence[Shot], layer: str, view: Bounds) -> Drawing:
    """The picture covers the `surroundings` of the view, and its labels lie inside the view where they can."""
    grid, bands = Grid(surroundings(view), CELLS, CELLS), layer_bands(site, layer)
    whole = compute_field(model, site, shots, grid)
    if (values := whole.values(layer)) is None:
        raise InputError(f"The readings hold nothing to draw the {layer} from.")
    lines = [contours(grid, values, level) for level in bands.levels]
    unit = "%" if layer == "chance" else site.units.symbol(LAYERS[layer])
    edge, words = [], ""
    limit_id = site.settings.airblast_limit if layer == "airblast" else site.settings.limit
    if limit_id and not unfounded(whole.forecast):
        limit = get_limit(limit_id)
        edge = limit_lines(model, site, shots, grid.bounds, limit)
        flat = len(limit.points) == 1
        words = f"Limit line, {site.units.text(limit.quantity, float(limit.at()))}" if flat else "Limit line"
    labels = _labels(bands, unit, lines, view, positions(site))
    return Drawing(grid, values, bands, whole.extrapolated, lines, labels, edge, words)


def draw_charge_map(allowed: ChargeMap, site: Site, view: Bounds) -> Drawing:
    shown = site.units.shown("charge_kg", allowed.charge_kg[allowed.in_pit if allowed.in_pit.any() else ...])
    levels = round_levels(max(shown.min(), shown.max() / 100), shown.max())
    bands = Bands.of("charge_kg", "Largest charge per delay", levels, site.units, COOL)
    pit = np.ma.masked_where(~allowed.in_pit, allowed.charge_kg)
    lines = [contours(allowed.grid, pit, level) for level in bands.levels]
    labels = _labels(bands, site.units.symbol("charge_kg"), lines, view, positions(site))
    return Drawing(allowed.grid, allowed.charge_kg, bands, allowed.extrapolated, lines, labels, inside=allowed.in_pit)


def _labels(
    bands: Bands, unit: str, levels: list[list[Floats]], view: Bounds, marks: Floats
) -> list[tuple[float, float, str]]:
    """One label a level, at the point of its line that is clearest of the marks and of the other labels."""
    taken, placed, room_m = marks[:: 1 + len(marks) // _MOST_MARKS_AVOIDED], [], across_m(view) / 30
    middle = np.mean(view[::2]), np.mean(view[1::2])
    inner = tuple(0.82 * np.array(view) + 0.18 * np.tile(middle, 2))
    for label, lines in zip(bands.labels, levels, strict=True):
        if not lines:
            continue
        line = max(lines, key=len)
        if np.hypot(*offsets(*line.min(axis=0), *line.max(axis=0))) < 2 * room_m:
            continue  # The label would hide the ring.
        line = line[:: 1 + len(line) // 60]
        gaps = np.hypot(*offsets(line[:, :1], line[:, 1:], *taken.T)).min(axis=1, initial=2 * room_m)
        # Among clear points one bearing is preferred, so that the labels line up.
        east, north = offsets(*middle, *line.T)
        lean = (east - 0.7 * north) / np.hypot(east, north).clip(1)
        best = line[np.argmax(gaps / room_m + 0.3 * lean + 9 * holds(inner, line))]
        placed.append((float(best[0]), float(best[1]), f"{label} {unit}"))
        taken = np.vstack([taken, best])
    return placed
