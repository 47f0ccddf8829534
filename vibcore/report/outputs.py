"""Everything that can leave the product, by its file's ending. The pages and the command both come through here."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from vibcore.files.choices import Choices
from vibcore.files.exports import table_csv, table_xlsx
from vibcore.site import Site

if TYPE_CHECKING:
    from vibcore.models import Model
    from vibcore.report.period_report import Period
    from vibcore.report.planned import Planned

TABLE_FORMATS = {"xlsx": "Excel", "csv": "CSV"}
GIS_FORMATS = {"tif": "GeoTIFF", "gpkg": "GeoPackage", "geojson": "GeoJSON", "kml": "KML", "dxf": "DXF"}


def table_output(site: Site, tables: dict[str, pd.DataFrame], ending: str) -> bytes:
    """A sheet for each table, or the first as CSV. On a simulated site every row says so."""
    if site.simulated:
        tables = {name: table.assign(Data="simulated") for name, table in tables.items()}
    return table_xlsx(tables) if ending == "xlsx" else table_csv(next(iter(tables.values())))


def plan_output(planned: Planned, ending: str, inputs: Sequence[str] = (), grid: Choices | None = None) -> bytes:
    """`inputs` are as for `plan_report`. A DXF is drawn in `grid`, or else in the grid of the site's own files."""
    if ending in TABLE_FORMATS:
        return table_output(planned.site, {"Receptors": planned.table()}, ending)
    if ending == "html":
        from vibcore.report.plan_report import plan_report

        return plan_report(planned, inputs)
    from vibcore.files import gis_exports
    from vibcore.report.plan_exports import export_title, field_geotiff, plan_layers

    if ending == "tif":
        return field_geotiff(planned)
    layers, title, shot = plan_layers(planned), export_title(planned), planned.shots[0]
    if ending == "dxf":
        return gis_exports.dxf(
            layers, title, gis_exports.drawing_grid(grid or usual_grid(planned.site), shot.longitude, shot.latitude)
        )
    if ending == "gpkg":
        return gis_exports.geopackage(layers)
    return {"geojson": gis_exports.geojson, "kml": gis_exports.kml}[ending](layers, title)


def period_output(period: Period, ending: str, model: Model | None = None, inputs: Sequence[str] = ()) -> bytes:
    from vibcore.report.period_report import period_report

    return (
        period_report(period, model, inputs) if ending == "html" else table_output(period.site, period.tables(), ending)
    )


def usual_grid(site: Site) -> Choices:
    """The grid that the site's last file came in."""
    for answers in reversed(site.settings.mappings.values()):
        if answers.get("crs") or answers.get("control_points"):
            return Choices(answers.get("crs"), answers.get("control_points", ()), answers.get("grid_unit", "m"))
    return Choices()
