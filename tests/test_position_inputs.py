"""Positions in degrees, on national grids and on local ones land in the right place, or are refused."""

import numpy as np
import pytest
from pytest import approx

from tests.files import PLACES, text, written
from vibcore.errors import InputError

GRID = [*PLACES[:2], "X_blast", "Y_blast", "X_seism", "Y_seism"]


def test_degrees_minutes_and_seconds(read):
    rows = [[50, 3, "0°59′59″ W", north, "-1", north] for north in ("39°59′10″N", "-26:45:30", "0 30 0 S")]
    table = read(text(PLACES, rows))
    assert table["blast_latitude"].tolist() == approx([39.98611, -26.75833, -0.5], abs=1e-5)
    assert table["blast_longitude"][0] == approx(-0.99972, abs=1e-5)


@pytest.mark.parametrize(
    ("header", "position", "choices", "cause"),
    [
        (PLACES, [39.99, 140.08], {}, "look swapped"),
        (GRID, [140.08, 39.99], {"crs": "EPSG:32654"}, "holds degrees"),
        (GRID, [665775, 7774221], {}, "which grid.*--crs"),
        (PLACES, [665775, 7774221], {}, "not in degrees"),
        (GRID, [7774221, 665775], {"crs": "EPSG:31983"}, "lies outside"),
        (GRID, [665775, 7774221], {"crs": "+proj=utm +init=/etc/x:1"}, "not the EPSG code"),
    ],
)
def test_impossible_positions_are_refused(read, header, position, choices, cause):
    with pytest.raises(InputError, match=cause):
        read(text(header, [[50, 3, *position, *position]]), **choices)


@pytest.mark.parametrize(
    ("crs", "blast", "east", "place", "metres"),
    [
        ("EPSG:2056", (2683303, 1247925), 100, (8.5417, 47.3769), 100),
        ("EPSG:31467", (3500000, 5540000), 100, (8.99896, 49.99634), 100),  # It declares northing first.
        ("EPSG:3857", (0, 6982998), 415, (0, 53), 250),
        ("EPSG:2263", (984250, 200000), 1000, (-74, 40.71563), 304.8),  # In US survey feet.
    ],
)
def test_grids_give_true_positions_and_ground_distances(read, crs, blast, east, place, metres):
    row = read(text(GRID, [[50, 3, *blast, blast[0] + east, blast[1]]]), crs=crs).iloc[0]
    assert (row["blast_longitude"], row["blast_latitude"]) == approx(place, abs=5e-5)
    assert row["distance_m"] == approx(metres, rel=2e-3)


def local_marks(unit_m=1.0):
    """A grid whose north lies 30° east of true north, from the geodesic."""
    from pyproj import Geod

    def mark(east, north):
        along = 30 + np.degrees(np.arctan2(east, north)), np.hypot(east, north) * unit_m
        return [1000 + east, 5000 + north, *Geod(ellps="WGS84").fwd(117, -31, *along)[:2]]

    return [mark(0, 0), mark(800, 0), mark(100, 900)], mark(300, 400)


@pytest.mark.parametrize(("unit", "unit_m"), [("m", 1), ("ft", 0.3048)])
def test_a_rotated_local_grid(read, unit, unit_m):
    marks, house = local_marks(unit_m)
    row = read(text(GRID, [[50, 3, 1000, 5000, *house[:2]]]), control_points=marks, grid_unit=unit).iloc[0]
    assert [row["station_longitude"], row["station_latitude"]] == approx(house[2:], abs=1e-6)
    assert row["distance_m"] == approx(500 * unit_m, abs=0.1)


def test_a_local_grid_of_the_wrong_scale_is_refused(read):
    with pytest.raises(InputError, match=r"scale of 1\.00[56]"):
        read(text(GRID, [[50, 3, 1000, 5000, 1300, 5400]]), control_points=local_marks(1.006)[0])


def test_a_local_grids_residuals_are_shown(command, tmp_path):
    marks = local_marks()[0]
    marks[2][0] += 1.5
    files = text(GRID, [[50, 3, 1000, 5000, 1300, 5400]]), text(["Mine E", "Mine N", "Lon", "Lat"], marks)
    _, _, said = command(
        "read", written(tmp_path, "a.csv", files[0]), "--control-points", written(tmp_path, "b.csv", files[1])
    )
    residuals = [float(it) for it in said.partition("residuals ")[2].partition(" m")[0].split(",")]
    assert len(residuals) == 3
    assert 0.3 < max(residuals) < 1.5
