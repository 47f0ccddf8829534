"""Buildings, pipes and outlines: a sheet's shapes, in degrees."""

import numpy as np
import pandas as pd
import shapely

from vibcore.arrays import Floats, texts
from vibcore.errors import InputError
from vibcore.files import grids
from vibcore.files.convert import Conversion


def place_receptors(conversion: Conversion) -> None:
    """Gives each receptor that has a shape a position on it, and keeps the shape unless it is a point."""
    table, shapes = conversion.table, _shapes(conversion)
    if shapes is None:
        return
    anchors = shapely.point_on_surface(shapes)
    for column, along in (("longitude", shapely.get_x), ("latitude", shapely.get_y)):
        table[column] = pd.Series(along(anchors), table.index).fillna(table.get(column, np.nan))
    if (extended := shapely.get_type_id(shapes) > shapely.GeometryType.POINT).any():
        table["geometry"] = np.where(extended, shapes, np.array(None))


def outlines(conversion: Conversion) -> pd.DataFrame:
    """Areas, from polygons, from lines that close, or from points in order round each named outline."""
    table, shapes = conversion.table, _shapes(conversion)
    if shapes is None and "longitude" in table:
        shapes = shapely.points(table[["longitude", "latitude"]].to_numpy())
        if table["longitude"].isna().any():
            raise InputError(f"{conversion.sheet.at(table['longitude'].isna().idxmax())}: a corner has no position.")
    parts = pd.DataFrame({"name": texts(table, "name"), "shape": shapes})
    size = shapely.get_dimensions(parts["shape"])
    areas = list(parts[size == 2].itertuples(index=False))
    lines = parts["shape"][size == 1].to_numpy()
    closed = list(shapely.polygonize([shapely.union_all(lines)]).geoms) if len(lines) else []
    if (
        len(lines) == 1 and not closed and shapely.get_num_coordinates(lines[0]) > 2
    ):  # Drawn round, but not snapped shut.
        closed = [shapely.Polygon(shapely.get_coordinates(lines[0]))]
    areas += [("", area) for area in closed]
    if not areas:
        corners = parts[size == 0]
        if corners["name"].value_counts().min() < 3:  # The names are those of the corners.
            corners = corners.assign(name="")
        groups = corners.groupby("name", sort=False)["shape"]
        areas = [(name, shapely.Polygon(shapely.get_coordinates(it))) for name, it in groups if len(it) > 2]
    areas = [(name, shapely.make_valid(area, method="structure", keep_collapsed=False)) for name, area in areas]
    rows = [(name or conversion.kind.capitalize(), conversion.kind, area) for name, area in areas if not area.is_empty]
    if not rows:
        raise InputError(f"{conversion.sheet.name} holds no closed outline. Draw it as a polygon, or list its corners.")
    return pd.DataFrame(rows, columns=["name", "kind", "geometry"])


def _shapes(conversion: Conversion) -> np.ndarray | None:
    sheet, table = conversion.sheet, conversion.table
    written = table.pop("geometry") if "geometry" in table else None
    if sheet.shapes is not None:
        shapes = sheet.shapes.to_numpy()
    elif written is not None:
        plain = written.where(
            (written != "") & ~written.str.upper().str.contains("COLLECTION")
        )  # GEOS dies on deep nests.
        shapes = shapely.from_wkt(plain.to_numpy(dtype=object, na_value=None), on_invalid="ignore")
        for row in written.index[(written != "") & shapely.is_missing(shapes)]:
            conversion.unreadable[row].append("its shape is not a WKT point, line or polygon")
    else:
        return None
    shapes = shapely.force_2d(np.where(shapely.is_empty(shapes), None, shapes))
    rows = np.repeat(table.index, shapely.get_num_coordinates(shapes))
    grid = grids.declared_grid(sheet.name, sheet.crs)

    def in_degrees(points: Floats) -> Floats:
        if not np.isfinite(points).all():
            raise InputError(f"{sheet.name} has a shape with a blank corner. Export it again.")
        *place, conversion.grid = grids.to_degrees(
            sheet.name, rows, points[:, 0], points[:, 1], conversion.choices, grid
        )
        return np.column_stack(place)

    return shapely.transform(shapes, in_degrees)
