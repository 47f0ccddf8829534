"""Receptors, outlines and elevations from GIS files, none of which may make us read another file or an address."""

import json
import socket
import sqlite3
from contextlib import closing

import geopandas
import numpy as np
import pandas as pd
import pytest
import rasterio
import shapely
from pyproj import CRS, Transformer
from pytest import approx

from tests.files import text, workbook, written, zipped
from vibcore.errors import InputError
from vibcore.files import sizes, uploads
from vibcore.files.choices import Choices
from vibcore.files.imports import add_to_site, import_elevation, import_path
from vibcore.files.tables import read_receptors
from vibcore.readings.merge import add_readings, with_elevation
from vibcore.scenario import path_table
from vibcore.site import Site

UTM, EAST, NORTH = "EPSG:32633", 500_000, 5_500_000
to_degrees = Transformer.from_crs(UTM, 4326, always_xy=True).transform
NAMES = ["三倉鼻", "<b>Lee</b>", "007"]
SHAPES = [
    shapely.Point(EAST, NORTH + 300),
    shapely.box(EAST + 200, NORTH - 50, EAST + 260, NORTH + 50),
    shapely.LineString([(EAST - 900, NORTH - 120), (EAST + 500, NORTH - 120)]),
]
PIT = shapely.box(EAST - 50, NORTH - 50, EAST + 50, NORTH + 50)
HOUSES = geopandas.GeoDataFrame({"name": NAMES}, geometry=SHAPES, crs=UTM)


def dxf(*entities, blocks=""):
    start = f"  0\r\nSECTION\r\n  2\r\nHEADER\r\n0\nENDSEC\n0\nSECTION\n2\nBLOCKS\n{blocks}0\nENDSEC\n"
    return start + "0\nSECTION\n2\nENTITIES\n" + "".join(entities) + "0\nENDSEC\n0\nEOF\n"


def drawn(layer, shape):
    corners = "".join(f"10\n{x}\n20\n{y}\n" for x, y in shapely.get_coordinates(shape))
    if shape.geom_type == "Point":
        return f"0\nPOINT\n8\n{layer}\n{corners}"
    return f"0\nLWPOLYLINE\n8\n{layer}\n90\n{shapely.get_num_coordinates(shape)}\n70\n0\n{corners}"


def label(words, shape):
    spot = shape.representative_point()
    return f"0\nTEXT\n8\nLabels\n10\n{spot.x + 2}\n20\n{spot.y}\n40\n2\n1\n{words}\n"


def shapefile(folder, frame):
    frame.to_file(folder / "houses.shp", encoding="utf-8")
    return {f"survey/{path.name}": path.read_bytes() for path in folder.glob("houses.*")}


def houses_file(folder, form):
    path = folder / f"houses.{form}"
    if form == "dxf":
        roads = drawn("Roads", shapely.LineString([(EAST, NORTH + 800), (EAST + 9, NORTH + 900), (EAST, NORTH + 990)]))
        houses = [drawn("房屋", shape) + label(name, shape) for name, shape in zip(NAMES, SHAPES, strict=True)]
        path.write_text(dxf(*houses, roads, drawn("PIT", PIT)), encoding="utf-8", newline="")
    elif form == "csv":
        path.write_text(HOUSES.to_csv(index=False), encoding="utf-8")
    elif form == "xlsx":
        path.write_bytes(workbook(Houses=[["Name", "WKT"], *[[n, s.wkt] for n, s in zip(NAMES, SHAPES, strict=True)]]))
    elif form == "kmz":
        path.write_bytes(zipped({"doc.kml": houses_file(folder, "kml").read_bytes()}))
    elif form == "zip":  # A Shapefile holds one type of shape.
        (folder / "parts").mkdir()
        for at in range(3):
            HOUSES[at : at + 1].to_file(folder / "parts" / f"houses{at}.shp", encoding="utf-8")
        path.write_bytes(zipped({f"gis/{it.name}": it.read_bytes() for it in sorted((folder / "parts").iterdir())}))
    else:
        HOUSES.to_file(path, driver={"kml": "KML", "gpkg": "GPKG", "geojson": "GeoJSON"}[form])
    return path


@pytest.mark.parametrize("form", ["csv", "xlsx", "geojson", "gpkg", "zip", "kml", "kmz", "dxf"])
def test_receptors_keep_their_names_and_are_met_at_their_nearest_point(tmp_path, form, command):
    path, grid = houses_file(tmp_path, form), UTM if form in ("csv", "xlsx", "dxf") else None
    houses = read_receptors(path, grid)
    assert houses["name"].tolist() == NAMES
    blast = pd.DataFrame([to_degrees(EAST, NORTH)] * 3, columns=["longitude", "latitude"])
    paths = add_readings(Site(), path_table(Site(), blast, houses).assign(charge_kg=50, ppv_mm_s=1)).site.readings
    assert paths["distance_m"].tolist() == approx(np.array([300, 200, 120]) / 0.9996, abs=0.05)

    code, out, _ = command("read", path, "--kind=receptors", *([f"--crs={grid}"] if grid else []))
    assert (code, [line.split(",")[0] for line in out.splitlines()[1:]]) == (0, NAMES)
    parts = uploads.open_parts(path.name, path.read_bytes(), Site())
    parts[0].answer(crs=grid)
    uploads.work_out(parts, Site())
    site = uploads.preview(Site(), uploads.imported(parts)).site
    assert site.receptors["name"].tolist() == NAMES
    assert site.outlines["kind"].tolist() == ["pit"] * (form == "dxf")
    again = uploads.preview(site, uploads.imported(parts))
    assert [(merge.added, merge.corrected) for _, merge in again.merges] == [(0, 0)] * len(again.merges)


def test_a_drawing_has_no_grid_of_its_own(tmp_path):
    with pytest.raises(InputError, match="which grid"):
        read_receptors(houses_file(tmp_path, "dxf"))


def test_a_block_in_a_drawing_is_a_point(tmp_path):
    block = f"0\nBLOCK\n8\n0\n2\nHOUSE\n{drawn('0', shapely.box(-3, -3, 3, 3))}0\nENDBLK\n"
    content = dxf(f"0\nINSERT\n8\nHouses\n2\nHOUSE\n10\n{EAST}\n20\n{NORTH}\n", blocks=block)
    houses = read_receptors(written(tmp_path, "a.dxf", content), UTM)
    assert houses[["longitude", "latitude"]].to_numpy().tolist() == [approx(to_degrees(EAST, NORTH), abs=1e-7)]


def test_houses_in_a_plain_table(tmp_path):
    rows = [["Mill", "39°59′10″N", 140.08, 6], ["Mill", 39.99, 140.09, ""], ["Shed", "", "", ""]]
    houses = read_receptors(written(tmp_path, "a.csv", text(["House", "Lat", "Long", "Limit (mm/s)"], rows)))
    assert houses[["name", "limit"]].to_numpy().tolist() == [["Mill", "permit:6"], ["Mill (2)", ""], ["Shed", ""]]
    assert houses["latitude"].tolist() == approx([39.98611, 39.99, np.nan], nan_ok=True)
    with pytest.raises(InputError, match=r'row 2, column "limit".*Did you mean din4150-3:dwelling'):
        read_receptors(written(tmp_path, "b.csv", "name,longitude,latitude,limit\nMill,1,2,din4150-3:dweling\n"))


def test_a_shapefile_that_states_no_encoding(tmp_path):
    members = shapefile(tmp_path, HOUSES[:1])
    del members["survey/houses.cpg"]
    assert read_receptors(written(tmp_path, "a.zip", zipped(members)))["name"][0] == "三倉鼻"
    members["survey/houses.dbf"] = members["survey/houses.dbf"].replace(
        "三倉鼻".encode(), "三倉鼻   ".encode("gb18030")
    )
    path = written(tmp_path, "b.zip", zipped(members))
    with pytest.raises(InputError, match="--encoding"):
        read_receptors(path)
    assert read_receptors(path, encoding="gb18030")["name"][0] == "三倉鼻"


@pytest.mark.parametrize("form", ["corners", "strokes", "among houses"])
def test_the_pit_outline(tmp_path, form):
    corners = shapely.get_coordinates(PIT).tolist()
    if form == "corners":
        path = written(tmp_path, "a.csv", text(["Easting", "Northing"], corners[:-1]))
    elif form == "strokes":
        lines = [drawn("0", shapely.LineString(corners[at : at + 2])) for at in (0, 2, 1, 3)]
        path = written(tmp_path, "a.dxf", dxf(*lines))
    else:
        path = tmp_path / "a.kml"
        geopandas.GeoDataFrame({"name": [*NAMES, "Pit"]}, geometry=[*SHAPES, PIT], crs=UTM).to_file(path, driver="KML")
        assert read_receptors(path)["name"].tolist() == NAMES
    [pit] = add_to_site(Site(), import_path(path, Choices(UTM), "pit"))[0].outlines["geometry"]
    assert pit.hausdorff_distance(shapely.Polygon([to_degrees(*it) for it in corners])) < 1e-6


def geotiff(heights=None, crs=UTM, corner=(EAST - 1000, NORTH + 1000), tags=None, **options):
    """Ground that rises 1 in 10 to the east and 1 in 20 to the north, from 100 m at the blast."""
    if heights is None:
        along = np.arange(200) * 10 - 995.0
        heights = 100 + along / 10 - along[:, None] / 20
    transform = rasterio.Affine(10, 0, corner[0], 0, -10, corner[1])
    shape = {"height": heights.shape[0], "width": heights.shape[1], "count": 1, "dtype": "float32"}
    with rasterio.MemoryFile() as file:
        with file.open(driver="GTiff", crs=crs, transform=transform, **shape, **options) as image:
            image.write(heights, 1)
            image.update_tags(ns="OVERVIEWS", **(tags or {}))
        return file.read()


def one_reading(**more):
    position = [*to_degrees(EAST, NORTH), *to_degrees(EAST + 400, NORTH + 300)]
    columns = ["blast_longitude", "blast_latitude", "station_longitude", "station_latitude"]
    return pd.DataFrame([position], columns=columns).assign(charge_kg=50, ppv_mm_s=2, **more)


def test_an_elevation_model_gives_heights_and_slant_distances(tmp_path, command):
    readings = written(tmp_path, "log.csv", one_reading().to_csv(index=False))
    out = command("read", readings, "--elevation", written(tmp_path, "dem.tif", geotiff()))[1]
    row = pd.read_csv(written(tmp_path, "out.csv", out)).iloc[0]
    assert [row["blast_elevation_m"], row["station_elevation_m"]] == approx([100, 155], abs=0.05)
    assert row["distance_m"] == approx(np.hypot(500.2, 55), abs=0.1)

    parts = uploads.open_parts("dem.tif", geotiff(), Site()) + uploads.open_parts(
        "log.csv", readings.read_bytes(), Site()
    )
    uploads.work_out(parts, Site())
    site = uploads.preview(Site(), uploads.imported(parts)).site
    assert site.elevation.at(*to_degrees(EAST - 600, NORTH + 100)) == approx(45, abs=0.05)
    bare = with_elevation(site, None).readings.iloc[0]
    assert np.isnan(bare["station_elevation_m"])
    assert bare["distance_m"] == approx(500.2, abs=0.1)


def test_elevation_models_that_would_mislead_are_refused():
    def load(data, choices=None, **more):
        site = add_readings(Site(), one_reading(**more)).site
        return add_to_site(site, [import_elevation("dem.tif", data, choices or Choices(), site)])[0]

    with pytest.raises(InputError, match="about 1000 m from"):
        load(geotiff(), blast_elevation_m=1100)
    with pytest.raises(InputError, match="does not cover"):
        load(geotiff(corner=(EAST + 50_000, NORTH)))
    with pytest.raises(InputError, match="no heights"):
        load(geotiff(np.full((200, 200), 0.0), nodata=0))
    with pytest.raises(InputError, match="which grid"):
        load(geotiff(crs=None))
    in_feet = geotiff(np.full((9, 9), 100.0), "EPSG:2263", (984250, 200000))
    with pytest.raises(InputError, match="elevation=ft"):
        import_elevation("dem.tif", in_feet, Choices(), Site())
    model = import_elevation("dem.tif", in_feet, Choices(units={"elevation": "ft"}), Site()).content
    assert np.nanmax(model.heights_m) == approx(30.48)


def test_sizes_are_checked_before_unpacking(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="more than 20,000"):
        read_receptors(written(tmp_path, "a.csv", text(["name", "longitude", "latitude"], [["a", 1, 2]] * 20_001)))
    monkeypatch.setattr(sizes, "MAX_BYTES", 50_000)
    for name, member in (("a.kmz", "doc.kml"), ("a.zip", "a.shp")):
        with pytest.raises(InputError, match="once unzipped"):
            read_receptors(written(tmp_path, name, zipped({member: bytes(60_000)})))
    with pytest.raises(InputError, match="once unpacked"):
        import_elevation("dem.tif", geotiff(np.zeros((200, 200)), compress="deflate"), Choices(), Site())


@pytest.fixture
def address(monkeypatch):
    """A loopback listener of our own, to which nothing may connect."""
    monkeypatch.setenv("GDAL_HTTP_TIMEOUT", "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/x"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def pointer(source):
    layer = f"<SrcDataSource>{source}</SrcDataSource><SrcLayer>houses</SrcLayer>"
    return f'<OGRVRTDataSource><OGRVRTLayer name="entities">{layer}</OGRVRTLayer></OGRVRTDataSource>'


@pytest.mark.parametrize("ending", ["geojson", "gpkg", "kml", "kmz", "zip", "dxf"])
def test_a_file_that_points_elsewhere_is_refused(tmp_path, address, ending):
    other = houses_file(tmp_path, "geojson")
    assert (
        len(geopandas.read_file(written(tmp_path, "control.dxf", pointer(other)))) == 3
    )  # GDAL alone would follow it.
    for content in (pointer(other), pointer(f"/vsicurl/{address}")):
        members = {"doc.kml": content, "a.shp": content, "a.shx": content}
        with pytest.raises(InputError):
            read_receptors(
                written(tmp_path, f"a.{ending}", zipped(members) if ending in ("kmz", "zip") else content), UTM
            )


def test_a_pointer_inside_a_drawing_is_only_text(tmp_path, address):
    for source in (houses_file(tmp_path, "geojson"), f"/vsicurl/{address}"):
        content = dxf(drawn("0", SHAPES[0])).replace("  2\r\n", f"999\n{pointer(source)}\n2\n")
        assert len(read_receptors(written(tmp_path, "a.dxf", content), UTM)) == 1


def test_links_are_not_followed(tmp_path, address):
    linked = {"type": "Point", "coordinates": [EAST, NORTH], "crs": {"type": "link", "properties": {"href": address}}}
    mark = "<Placemark><name>&x;</name><Point><coordinates>1,2</coordinates></Point></Placemark>"
    grid = CRS("+proj=utm +zone=33 +ellps=bessel +nadgrids=/nowhere/x.gsb").to_wkt()
    files = {
        "which grid": ("a.geojson", json.dumps(linked)),
        "links are not followed": (
            "a.kml",
            f"<kml><NetworkLink><Link><href>{address}</href></Link></NetworkLink></kml>",
        ),
        "DOCTYPE": ("b.kml", f'<!DOCTYPE kml [<!ENTITY x SYSTEM "{address}">]><kml>{mark}</kml>'),
        "refers to another file": ("a.zip", zipped(shapefile(tmp_path, HOUSES[:1]) | {"survey/houses.prj": grid})),
    }
    for cause, file in files.items():
        with pytest.raises(InputError, match=cause):
            read_receptors(written(tmp_path, *file))


def test_a_geopackages_view_is_not_run(tmp_path):
    path = houses_file(tmp_path, "gpkg")
    with closing(sqlite3.connect(path)) as database:
        database.executescript("PRAGMA journal_mode = WAL")
    assert len(read_receptors(path)) == 3
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            "CREATE VIEW v AS SELECT * FROM houses; UPDATE gpkg_geometry_columns SET table_name = 'v'"
        )
    with pytest.raises(InputError, match="is a view"):
        read_receptors(path)


def test_an_elevation_model_opens_nothing_else(tmp_path, address):
    for source in (written(tmp_path, "other.tif", geotiff(np.zeros((100, 100)))), f"/vsicurl/{address}"):
        band = f"<VRTRasterBand><SimpleSource><SourceFilename>{source}</SourceFilename></SimpleSource></VRTRasterBand>"
        with pytest.raises(InputError, match="not a tif file"):
            import_elevation(
                "a.tif", f'<VRTDataset rasterXSize="9" rasterYSize="9">{band}</VRTDataset>'.encode(), Choices(), Site()
            )
        model = import_elevation("a.tif", geotiff(tags={"OVERVIEW_FILE": str(source)}), Choices(), Site()).content
        assert model.at(*to_degrees(EAST, NORTH)) == approx(100, abs=0.05)


@pytest.mark.parametrize("form", ["xlsx", "geojson", "gpkg", "zip", "kml", "kmz", "dxf"])
def test_a_damaged_file_gets_a_message(tmp_path, form):
    whole, random, refused = houses_file(tmp_path, form).read_bytes(), np.random.default_rng(0), 0
    for cut in random.integers(1, len(whole), 12):
        for content in (whole[:cut], whole[:cut] + random.bytes(4) + whole[cut + 4 :]):
            try:
                read_receptors(written(tmp_path, f"damaged.{form}", content), UTM)
            except InputError:
                refused += 1
    assert refused >= 10
