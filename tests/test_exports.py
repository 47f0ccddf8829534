import io
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pyogrio
import pytest
import rasterio
import shapely

import vibcore
from tests.reports import NAMES, PIT, awkward_site
from vibcore.files.site_file import write_site
from vibcore.geometry import moved, offsets

SHOT = f"--at={PIT[0]},{PIT[1]}", "--charge", 50
HOUSES = awkward_site().receptors[["longitude", "latitude"]].to_numpy()


@pytest.fixture
def export(run_command, tmp_path):
    def export(ending, *options, site=None, **settings):
        write_site(site or awkward_site(**settings), tmp_path / "site.gpkg")
        run_command("report", tmp_path / "site.gpkg", *options, "-o", tmp_path / f"out.{ending}")
        return tmp_path / f"out.{ending}"

    return export


def forecast(positions):
    points = pd.DataFrame(positions, columns=["station_longitude", "station_latitude"])
    points = points.assign(blast_longitude=PIT[0], blast_latitude=PIT[1], charge_kg=50)
    return vibcore.fit(awkward_site().readings, "law").predict(points).to_frame()


def layer(path, name):
    if path.suffix == ".geojson":
        return pyogrio.read_dataframe(path).query("layer == @name")
    return pyogrio.read_dataframe(path, layer=name).rename(columns={"Name": "name"})


def test_the_geotiff_holds_the_forecast_at_each_place(export):
    with rasterio.open(export("tif", *SHOT, units="us", simulated=True)) as image:
        cells = [image.xy(*image.index(*house)) for house in HOUSES]
        found = np.array(list(image.sample(HOUSES)))
        assert (image.crs.to_epsg(), image.units[0], image.tags()["simulated"]) == (4326, "in/s", "true")
        assert image.descriptions[:2] == ("95 % bound", "Median")
    assert 25.4 * found[:, :2] == pytest.approx(forecast(cells)[["ppv_p95_mm_s", "ppv_mm_s"]].to_numpy(), rel=1e-4)


@pytest.mark.parametrize("ending", ["gpkg", "geojson", "kml"])
def test_lines_and_receptors_read_back_in_their_places(export, ending):
    path = export(ending, *SHOT, simulated=True)
    houses = layer(path, "receptors")
    assert (list(houses["name"]), houses.crs.to_epsg()) == (NAMES, 4326)
    assert shapely.get_coordinates(houses.geometry) == pytest.approx(HOUSES, abs=1e-7)
    assert list(houses["verdict"]) == ["may exceed", *["complies"] * 5]
    assert list(houses["bound_mm_s"].astype(float)) == pytest.approx(forecast(HOUSES)["ppv_p95_mm_s"], rel=1e-3)
    limit, contour = layer(path, "limit_lines"), layer(path, "contours").query("name == '2 mm/s'")
    for lines, level in ((limit, 5), (contour, 2)):
        bounds = forecast(shapely.get_coordinates(lines.geometry))["ppv_p95_mm_s"]
        assert (bounds.min(), bounds.max()) == pytest.approx((level, level), rel=0.01)
        assert set(lines["simulated"].astype(str)) == {"True"}


@pytest.mark.parametrize("ending", ["gpkg", "geojson", "kml"])
def test_a_building_keeps_its_shape_and_a_field_names_its_unit(export, ending):
    site, ring = awkward_site(units="us"), shapely.Point(HOUSES[1]).buffer(2e-4) - shapely.Point(HOUSES[1]).buffer(1e-4)
    shapes = [None, ring, shapely.MultiLineString([HOUSES[2:4], HOUSES[3:5]]), None, None, None]
    site = replace(site, receptors=site.receptors.assign(geometry=shapes))
    houses = layer(export(ending, *SHOT, site=site), "receptors")
    assert shapely.equals_exact(houses.geometry[1:3].to_numpy(), shapes[1:3], 1e-7).all()
    assert float(houses["distance_ft"].iloc[0]) == pytest.approx(120 / 0.3048)
    assert float(houses["limit_in_s"].iloc[0]) == pytest.approx(5 / 25.4, abs=1e-4)


@pytest.mark.parametrize(
    ("options", "mappings", "pit", "grid"),
    [
        ([], {}, (465403, 5247151), "UTM zone 32N (EPSG:32632)"),
        (["--crs", "EPSG:2056"], {}, (2683303, 1247925), "EPSG:2056"),
        ([], {"houses": {"crs": "2056"}}, (2683303, 1247925), "EPSG:2056"),
        ([], {"a": {"control_points": [[0, 0, *PIT], [100, 0, *map(float, moved(*PIT, 0, 100))]]}}, (0, 0), "local"),
    ],
    ids=["UTM", "asked for", "the site's own", "local"],
)
def test_a_dxf_is_drawn_in_the_users_grid_and_names_it(export, options, mappings, pit, grid):
    drawing = pyogrio.read_dataframe(export("dxf", *SHOT, *options, mappings=mappings, simulated=True))
    source, house = (drawing.geometry[drawing["Layer"] == name].iloc[0] for name in ("SOURCES", "RECEPTORS_MAY_EXCEED"))
    assert (source.x, source.y) == pytest.approx(pit, abs=1.5)
    east, north = offsets(*PIT, *HOUSES[0])
    step = (north, -east) if grid == "local" else (east, north)
    assert (house.x - source.x, house.y - source.y) == pytest.approx(step, abs=2)
    assert list(drawing["Text"][drawing["Layer"].str.fullmatch("RECEPTORS.*TEXT")]) == NAMES
    [title] = drawing["Text"][drawing["Layer"] == "TITLE"]
    assert (title.startswith("SIMULATED"), grid in title) == (True, True)
    assert {"CONTOURS", "LIMIT_LINES", "OUTLINES"} <= set(drawing["Layer"])


def test_a_spreadsheet_keeps_text_as_text_and_numbers_as_numbers(export):
    sheet = openpyxl.load_workbook(export("xlsx", *SHOT, simulated=True))["Receptors"]
    columns = {cells[0].value: cells[1:] for cells in sheet.columns}
    assert [(cell.value, cell.data_type) for cell in columns["Receptor"]] == [(name, "s") for name in NAMES]
    bounds = [cell.value for cell in columns["95 % bound (mm/s)"]]
    assert bounds == pytest.approx(forecast(HOUSES)["ppv_p95_mm_s"], rel=1e-3)
    assert {cell.value for cell in columns["Data"]} == {"simulated"}


def test_a_periods_tables_hold_every_reading_and_no_formula(export):
    sheets = pd.read_excel(export("xlsx"), sheet_name=None)
    assert list(sheets["Excluded rows"]["Excluded because"]) == ["<u>lorry</u> passing"]
    table = pd.read_csv(io.BytesIO(export("csv").read_bytes()))
    assert list(table["Place"][:2]) == [NAMES[0], "'=1+1"]
    for found in (table, sheets["Vibration readings"]):
        assert sorted(found["At most (mm/s)"]) == pytest.approx(sorted(awkward_site().readings["ppv_mm_s"]))
        assert set(found["Verdict"]) == {"exceeds", "complies", "not monitored"}
