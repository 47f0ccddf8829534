import datetime
import json
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyogrio
import pytest
import shapely

from vibcore.errors import InputError
from vibcore.files.site_file import ChangedElsewhereError, read_saved, read_site, site_bytes, write_site
from vibcore.files.stored_cells import checksum
from vibcore.geometry import ElevationModel, Grid
from vibcore.site import Settings, Site

NAMES = ["<b>Lee</b>", "=1+1", "三倉鼻", "007", "NA", "", " two\nlines\0 ", "'; DROP TABLE readings; --"]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@pytest.fixture
def site():
    times = pd.Series(pd.date_range("2026-03-01 10:00:00.123", periods=8, freq="37h")).where(np.arange(8) != 2)
    readings = pd.DataFrame(
        {
            "station": NAMES,
            "ppv_mm_s": [0.1 + 0.2, np.nan, np.inf, -0.0, 1e-300, 3.0, 123.456, 2**60],
            "station_longitude": [8.5417] * 7 + [np.nan],
            "station_latitude": 47.3769,
            "time": times,
            "day": times.astype("datetime64[s]"),
            "exact": times + pd.Timedelta(1, "ns"),
            "zoned": times.dt.tz_localize("Europe/Zurich"),
            "lasted": times - times[0],
            "simulated": [True, False] * 4,
            "checked": pd.array([True, None] * 4, dtype="boolean"),
            "holes": pd.array([2**62 + 1, None] * 4, dtype="Int64"),
            "fid": np.arange(8, dtype="int16"),
            "geom": np.linspace(0, 1, 8, dtype="float32"),
            "Note": pd.array(["a", None] * 4, dtype="string"),
            "note": pd.Series(["007", None] * 4, dtype=object),
            'odd "name"': pd.Categorical(["soil", "rock"] * 4),
            2026: [1, "1", 1.5, None, datetime.date(2026, 1, 2), datetime.time(3, 4), times[0], True],
            "": pd.Series([None] * 8, dtype="str"),
        }
    )
    shapes = [None, shapely.Point(8.54, 47.37).buffer(1e-4), shapely.LineString([(8.5, 47.3, 1 / 3), (8.6, 1e-9, 2)])]
    heights = np.array([[1.5, np.nan, 3], [4, 5, 6.1]], dtype="float32")
    return Site(
        readings=readings,
        blasts=readings[["time", "holes"]].iloc[:0],
        receptors=pd.DataFrame({"name": NAMES[:3], "longitude": 8.55, "latitude": 47.38, "geometry": shapes}),
        outlines=pd.DataFrame({"name": ["Pit"], "kind": "pit", "geometry": [shapely.box(8.5, 47.3, 8.6, 47.4)]}),
        limits=("permit:6", "permit:5:9of10:max10"),
        plans=({"name": "=1+1", "forecast": [{"ppv_mm_s": 0.1 + 0.2, "limit": None}]},),
        elevation=ElevationModel(Grid((8.5, 47.3, 8.6, 47.4), 2, 3), heights),
        settings=Settings(name="三倉鼻", units="us", constants=(1140.0, 1.6), mappings={"a|b": {"a": ["x", 1]}}),
    )


@pytest.fixture
def path(site, tmp_path):
    write_site(site, tmp_path / "a #1?.gpkg")
    return tmp_path / "a #1?.gpkg"


def assert_same(found, wanted):
    for part in fields(Site):
        one, other = getattr(found, part.name), getattr(wanted, part.name)
        if isinstance(other, pd.DataFrame):
            pd.testing.assert_frame_equal(one, other, check_exact=True, check_column_type=False)
        elif isinstance(other, ElevationModel):
            assert one.grid == other.grid
            np.testing.assert_array_equal(one.heights_m, other.heights_m, strict=True)
        else:
            assert one == other


def edit(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def assert_refused_untouched(path, words):
    before = path.read_bytes()
    with pytest.raises(InputError, match=words):
        read_site(path)
    with pytest.raises(InputError):
        write_site(Site(), path)
    assert path.read_bytes() == before


def test_every_column_type_and_text_comes_back(site, path):
    assert_same(read_site(path), site)


def test_a_version_1_file_opens_whole(site):
    """The fixture holds `site` as format 1 wrote it. Never write it again: add a file for each new format."""
    assert_same(read_site(Path(__file__).parent / "fixtures" / "format-1" / "column-types.gpkg"), site)


def test_an_empty_site_and_a_download_come_back(site, path):
    write_site(Site(), path)
    assert_same(read_site(path), Site())
    assert "三倉鼻".encode() not in path.read_bytes()
    path.write_bytes(site_bytes(site))
    assert_same(read_site(path), site)


@pytest.mark.filterwarnings("error")
def test_gdal_draws_each_layer_in_its_place(site, tmp_path):
    write_site(replace(site, readings=site.readings.drop(columns="exact")), path := tmp_path / "site.gpkg")
    assert {name for name, _ in pyogrio.list_layers(path)} >= {part.name for part in fields(Site)}
    receptors = pyogrio.read_dataframe(path, layer="receptors")
    assert receptors.crs.to_epsg() == 4326
    assert list(receptors["name"]) == NAMES[:3]
    assert list(receptors.geometry[:2]) == [shapely.Point(8.55, 47.38), site.receptors["geometry"][1]]
    readings = pyogrio.read_dataframe(path, layer="readings")
    assert list(readings.geometry[-2:]) == [shapely.Point(8.5417, 47.3769), None]
    assert readings["time"][0] == pd.Timestamp("2026-03-01 10:00:00.123")


def test_a_layer_added_in_a_gis_outlives_a_save(site, tmp_path):
    saved = write_site(site, path := tmp_path / "site.gpkg")
    pyogrio.write_dataframe(pyogrio.read_dataframe(path, layer="outlines"), path, layer="haul_roads")
    changed = replace(site, receptors=site.receptors[:2])
    write_site(changed, path, saved)
    assert_same(read_site(path), changed)
    assert [len(pyogrio.read_dataframe(path, layer=layer)) for layer in ("haul_roads", "receptors")] == [1, 2]


def test_a_gis_cannot_move_a_house_behind_the_forecasts_back(path):
    with pytest.raises(sqlite3.IntegrityError, match="in Vibcore"):
        edit(path, "UPDATE receptors SET geom = NULL")


def test_a_save_over_a_stale_site_is_refused(site, path):
    seen = read_saved(path)
    write_site(replace(seen.site, limits=("permit:1",)), path, seen)
    with pytest.raises(ChangedElsewhereError):
        write_site(replace(seen.site, plans=()), path, seen)
    assert_same(read_site(path), replace(site, limits=("permit:1",)))


def test_a_newer_file_is_refused(path):
    edit(path, "UPDATE vibcore SET format_version = 2")
    assert_refused_untouched(path, "newer Vibcore")


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content[: len(content) // 2],
        lambda content: b"name,ppv_mm_s\n" * 100,
        lambda content: content.replace(b"permit:6", b"permit:9"),
        lambda content: content.replace(np.array(123.456, ">f8").tobytes(), np.array(1.23, ">f8").tobytes()),
    ],
)
def test_a_damaged_file_is_refused(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    assert_refused_untouched(path, "damaged")


def test_no_flipped_byte_gives_a_different_site(site, path):
    content = np.frombuffer(path.read_bytes(), "u1")
    refused = 0
    for place in np.random.default_rng(0).choice(np.flatnonzero(content), 60):
        path.write_bytes(np.where(np.arange(len(content)) == place, content ^ 4, content).tobytes())
        try:
            assert_same(read_site(path), site)
        except InputError:
            refused += 1
    assert refused > 10


def test_another_geopackage_is_refused(site, tmp_path):
    write_site(site, tmp_path / "site.gpkg")
    pyogrio.write_dataframe(pyogrio.read_dataframe(tmp_path / "site.gpkg", layer="outlines"), tmp_path / "pit.gpkg")
    assert_refused_untouched(tmp_path / "pit.gpkg", "not a Vibcore site")


@pytest.mark.parametrize(
    "script",
    [
        "DROP TABLE limits; CREATE VIEW limits AS WITH RECURSIVE n(fid) AS (SELECT 1 UNION SELECT fid + 1 FROM n)"
        ' SELECT fid, 1 AS "limit" FROM n',
        "ALTER TABLE limits ADD COLUMN huge AS (zeroblob(1000000000))",
    ],
)
def test_a_files_own_sql_is_never_run(path, script):
    edit(path, script)
    assert_refused_untouched(path, "damaged")


@pytest.mark.parametrize(
    ("layer", "kind", "cells"),
    [
        ("outlines", "S999999999", ["x"]),
        ("outlines", "shape", ['{"type":"GeometryCollection","geometries":[' * 50_000 + "]}" * 50_000]),
        ("plans", "object", ["7"]),
    ],
    ids=["type", "nesting", "plan"],
)
def test_forged_content_with_right_hashes_is_refused(path, layer, kind, cells):
    contents = json.loads(read_saved(path).revision) | {layer: [["plan", "plan", kind, checksum("plan", kind, cells)]]}
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(f"DROP TABLE {layer}; CREATE TABLE {layer} (fid, plan)")
        database.execute(f"INSERT INTO {layer} VALUES (1, ?)", cells)
        database.execute("UPDATE vibcore SET contents = ?", [json.dumps(contents)])
    assert_refused_untouched(path, "damaged")


def test_what_could_not_be_opened_is_not_saved(site, path):
    with pytest.raises(ValueError, match="confidence"):
        write_site(Site(settings=Settings(confidence="high")), path)
    with pytest.raises(InputError, match="at most 1,000 columns"):
        write_site(Site(readings=pd.DataFrame(np.ones((1, 1001)))), path)
    assert_same(read_site(path), site)


def save_a_big_site(path, mishap):
    """In another process, and too big for SQLite's cache, so that it reaches the file before the commit."""
    script = f"""
import os, resource, signal, sys, numpy, pandas
from vibcore.files import site_file
from vibcore.site import Site
{mishap}
site_file.write_site(Site(readings=pandas.DataFrame(numpy.random.default_rng(0).random((30_000, 20)))), sys.argv[1])
"""
    return subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True, check=False)


@posix_only
def test_a_kill_in_mid_save_leaves_the_last_site(site, path):
    before = path.read_bytes()
    kill = """
to_table = site_file.to_table
site_file.to_table = lambda part, value: os.kill(os.getpid(), 9) if part == "plans" else to_table(part, value)
"""
    assert save_a_big_site(path, kill).returncode == -signal.SIGKILL
    assert path.read_bytes() != before
    assert_same(read_site(path), site)


@posix_only
@pytest.mark.parametrize("room", [1_000, 1_000_000], ids=["for the journal", "for the data"])
def test_a_full_disk_leaves_the_last_site(site, path, room):
    result = save_a_big_site(path, f"resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))")
    assert "could not be saved" in result.stderr
    assert_same(read_site(path), site)
