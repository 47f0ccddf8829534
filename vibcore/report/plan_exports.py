"""A planned blast or collapse for a GIS: its field as a grid, and its lines and places as layers."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import shapely

from vibcore import __version__
from vibcore.arrays import Floats
from vibcore.assessment import CANNOT_ASSESS, COMPLIES, MAY_EXCEED
from vibcore.field import LAYERS, Field, compute_field, contours
from vibcore.files.gis_exports import geotiff
from vibcore.geometry import Grid
from vibcore.report.field_extent import limit_lines, surroundings
from vibcore.report.field_layers import layer_bands, layer_titles, percent
from vibcore.report.markers import LIMIT_RED
from vibcore.report.planned import Planned
from vibcore.report.style import GREEN, GREY, ORANGE
from vibcore.units import Units

_CELLS = 256
_COLOURS = {COMPLIES: GREEN, MAY_EXCEED: LIMIT_RED, CANNOT_ASSESS: GREY}


def _field(planned: Planned) -> Field:
    return compute_field(planned.model, planned.site, planned.shots, Grid(surroundings(planned.view), _CELLS, _CELLS))


def export_title(planned: Planned) -> str:
    site, name = planned.site, planned.name or f"planned {planned.model.source.name}"
    return "SIMULATED DATA. " * site.simulated + f"{site.settings.name}: {name}" + ", a rough guide" * planned.unfounded


def field_geotiff(planned: Planned) -> bytes:
    """A band for each of the map's layers, the bound first, and one that is 1 outside the data."""
    site, field, bands = planned.site, _field(planned), {}
    for layer, title in layer_titles(planned.model, site).items():
        if not (layer == "chance" and planned.unfounded) and (values := field.values(layer)) is not None:
            bands[title] = site.units.shown(LAYERS[layer], values), site.units.symbol(LAYERS[layer])
    tags = {
        "TIFFTAG_IMAGEDESCRIPTION": export_title(planned),
        "TIFFTAG_SOFTWARE": f"Vibcore {__version__}",
        "simulated": str(site.simulated).lower(),
        "limit": field.limit.id,
        "model": planned.model.name,
    }
    return geotiff(field.grid, bands | {"Outside the data": (field.extrapolated.astype(float), "")}, tags)


def plan_layers(planned: Planned) -> dict[str, pd.DataFrame]:
    """Those that hold anything, in the site's units."""
    site, field, units = planned.site, _field(planned), planned.site.units
    bound, of_bound = field.values("bound"), f"{percent(site.settings.confidence)} bound"
    assert bound is not None  # Every model forecasts PPV.
    receptors = planned.verdicts.assign(geometry=shapely.points(planned.verdicts[["longitude", "latitude"]]))
    if "geometry" in site.receptors:
        receptors["geometry"] = site.receptors["geometry"].reset_index(drop=True).combine_first(receptors["geometry"])
    sizes = planned.model.source.columns
    layers = {
        "contours": _lines(
            (
                {"name": units.text("ppv_mm_s", level), "of": of_bound, "ppv_mm_s": level},
                ORANGE,
                contours(field.grid, np.log(bound), np.log(level)),
            )
            for level in layer_bands(site, "bound").levels
        ),
        "limit_lines": _lines(
            (
                {"name": limit.label(units), "limit": limit.id},
                LIMIT_RED,
                limit_lines(planned.model, site, planned.shots, field.grid.bounds, limit),
            )
            for limit in ([] if planned.unfounded else planned.limits)
        ),
        "edge_of_data": _lines(
            [({"name": "Edge of the data"}, GREY, contours(field.grid, field.extrapolated.astype(float), 0.5))]
        ),
        "receptors": receptors.assign(colour=receptors["verdict"].map(_COLOURS)),
        "sources": pd.DataFrame(
            {"name": f"{shot.source.name.capitalize()}{f' {number}' * (len(planned.shots) > 1)}"}
            | {column: shot.size(column) for column in sizes}
            | {
                "colour": GREY,
                "geometry": shapely.MultiPoint([hole[:2] for hole in shot.holes])
                if shot.holes
                else shapely.Point(shot.longitude, shot.latitude),
            }
            for number, shot in enumerate(planned.shots, 1)
        ),
        "outlines": site.outlines[["name", "kind", "geometry"]].assign(colour=GREY),
    }
    return {
        name: _in_units(table, units).assign(simulated=site.simulated) for name, table in layers.items() if len(table)
    }


def _lines(kinds: Iterable[tuple[dict[str, Any], str, list[Floats]]]) -> pd.DataFrame:
    """A row for each line, from groups of attributes, colour and lines."""
    rows = [
        facts | {"colour": colour, "geometry": shapely.LineString(line)}
        for facts, colour, lines in kinds
        for line in lines
    ]
    return pd.DataFrame(rows)


def _in_units(table: pd.DataFrame, units: Units) -> pd.DataFrame:
    """A field's name ends in its unit: bound_mm_s, or bound_in_s."""

    def ending(column: str, units: Units) -> str:
        return units.symbol(column).replace("/", "_").lower()

    measured = [column for column in table.columns if units.symbol(column)]
    table = table.assign(**{column: units.shown(column, table[column]).round(4) for column in measured})
    return table.rename(
        columns={name: name.removesuffix(ending(name, Units())) + ending(name, units) for name in measured}
    )
