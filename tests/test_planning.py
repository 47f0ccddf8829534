"""The largest charge under every model, its map, hole lists, and the commands that print them."""

import io
import json
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from pyproj import Geod

import vibcore
from data.simulate import CENTRE, Quarry
from vibcore.assessment import assess
from vibcore.geometry import moved, offsets
from vibcore.models import MODELS
from vibcore.planning import against_readings, charge_map, largest_size, make_plan, monitor_next
from vibcore.readings import check_readings
from vibcore.scenario import Shot, forecast_receptors
from vibcore.site import Settings, Site
from vibcore.sources import window_charges

QUARRY = Quarry(seed=521)
READINGS = QUARRY.readings(100)
SHOT = Shot(*CENTRE, charge_kg=27)
AXES = ["longitude", "latitude"]


@cache
def fitted(name="auto"):
    return vibcore.fit(READINGS, name)


def site_of(houses, limit="permit:2.5"):
    return Site(readings=READINGS, receptors=QUARRY.houses(houses), settings=Settings(limit=limit))


def allowance(model, site, shot):
    return largest_size(forecast_receptors(model, site, [shot]), site, [shot])


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("limit", ["permit:2.5", "din4150-3:sensitive"])
def test_the_largest_charge_fed_back_is_just_under_the_limit_at_the_named_house(name, limit):
    site = site_of(15, limit)
    allowed = allowance(fitted(name), site, SHOT)
    verdicts = assess(forecast_receptors(fitted(name), site, [replace(SHOT, charge_kg=allowed.size)]), site)
    named = verdicts.set_index("name").loc[allowed.limited_by]
    assert set(verdicts["verdict"]) == {"complies"}
    assert 0.99 * named["limit_mm_s"] < named["bound_mm_s"] <= named["limit_mm_s"]


@pytest.mark.parametrize("houses", [10, 600])
def test_each_cell_of_the_charge_map_is_the_planners_answer_there(houses):
    site, shares = site_of(houses), []
    allowed = charge_map(fitted(), site, progress=shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1
    for row, column in [(0, 0), (29, 0), (29, 29), *np.random.default_rng(0).integers(30, size=(12, 2))]:
        there = allowance(fitted(), site, Shot(allowed.grid.longitudes[column], allowed.grid.latitudes[row], 27))
        assert allowed.charge_kg[row, column] == pytest.approx(there.size, rel=3e-3)


@pytest.mark.parametrize(
    ("times_ms", "most_kg"), [([0, 6, 9, 12], 150), ([0, 7.6], 100), ([0, 8], 50), ([8.2, 0.2], 50), ([5, 5], 100)]
)
def test_the_8_ms_window_slides(times_ms, most_kg):
    assert window_charges(times_ms, [50] * len(times_ms)).max() == most_kg


def test_distances_are_from_the_nearest_hole():
    holes = pd.DataFrame(np.column_stack(moved(*CENTRE, np.array([-40, 0, 40]), np.zeros(3))), columns=AXES)
    houses = pd.DataFrame(np.column_stack(moved(*CENTRE, np.array([-340, 290]), np.zeros(2))), columns=AXES)
    shot = Shot.from_holes(holes.assign(charge_kg=[10, 12, 9], time_ms=[0, 5, 25]))
    level = vibcore.fit(READINGS[["charge_kg", "distance_m", "ppv_mm_s"]], "law")
    forecast = forecast_receptors(level, Site(receptors=houses.assign(name=["West", "East"])), [shot])
    assert shot.charge_kg == 22
    np.testing.assert_allclose(forecast.distance_m, [300, 250], atol=0.05)


@pytest.mark.parametrize("latitude", [-70, -20, 0, 53, 78])
def test_distances_and_bearings_are_the_geodesics_even_across_the_date_line(latitude):
    turns = np.arange(0, 360, 30.0)
    there = Geod(ellps="WGS84").fwd(*np.broadcast_arrays(179.99, latitude, turns, 5000.0))[:2]
    east, north = offsets(179.99, latitude, *there)
    np.testing.assert_allclose(np.hypot(east, north), 5000, atol=0.05)
    np.testing.assert_allclose(np.hypot(*offsets(*there, *moved(179.99, latitude, east, north))), 0, atol=0.01)


def test_the_next_monitor_goes_to_a_house_near_its_limit_whose_ground_is_unknown():
    watched = QUARRY.monitors.iloc[:8].rename(columns=lambda name: name.removeprefix("station_"))
    watched = watched.rename(columns={"station": "name"}).assign(limit="permit:50")
    far, other = QUARRY.houses(2).assign(name=["Roomy", "Tight"], limit=["permit:50", "permit:2"]).to_dict("records")
    site = Site(readings=READINGS, receptors=pd.concat([watched, pd.DataFrame([far, other])], ignore_index=True))
    best = monitor_next(fitted(), site, [SHOT])
    assert best["name"].iloc[0] == "Tight"
    assert best["name"].is_unique
    assert 0 < best["narrowing"].iloc[0] < 0.4


def test_a_fired_plan_is_set_against_the_forecast_as_it_stood():
    watched = QUARRY.monitors.iloc[:2]
    houses = watched.rename(columns=lambda name: name.removeprefix("station_")).assign(name=["Mill", "Farm"])
    plan = json.loads(json.dumps(make_plan(fitted(), Site(readings=READINGS, receptors=houses), [SHOT], "Bench 4")))
    bounds = np.array([row["bound_mm_s"] for row in plan["receptors"]])
    fired = check_readings(watched.assign(charge_kg=27, distance_m=300, ppv_mm_s=bounds * [1.1, 0.9]))
    table = against_readings(plan, fired)
    assert table[["name", "outcome"]].to_numpy().tolist() == [["Mill", "over the bound"], ["Farm", "under the bound"]]
    np.testing.assert_allclose(table["bound_mm_s"], bounds)


@pytest.fixture
def files(tmp_path):
    READINGS.to_csv(tmp_path / "readings.csv", index=False)
    QUARRY.houses(15).assign(limit="permit:2.5").to_csv(tmp_path / "houses.csv", index=False)
    return tmp_path / "readings.csv", tmp_path / "houses.csv"


def test_the_plan_command_prints_the_librarys_answer(run_command, files):
    printed = run_command("plan", files[0], "--receptors", files[1], f"--at={CENTRE[0]},{CENTRE[1]}", "--json")
    plan, allowed = json.loads(printed), allowance(fitted(), site_of(15), SHOT)
    assert (plan["max_charge_kg"], plan["limited_by"]) == (pytest.approx(allowed.size, rel=1e-3), allowed.limited_by)
    assert [row["name"] for row in plan["receptors"]] == QUARRY.houses(15)["name"].tolist()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--charge=-5"], "charge_kg above 0"),
        (["--confidence=95"], "give 0.95"),
        (["--mass=5"], "is for a collapse"),
        (["--limit=din4150"], "din4150"),
        ([f"--at={CENTRE[1]},{CENTRE[0]}"], "latitude"),
        ([f"--at=-{CENTRE[0]},{CENTRE[1]}"], "from anything on this site"),
    ],
)
def test_the_plan_command_names_what_is_wrong(command, files, words, cause):
    code, printed, said = command("plan", files[0], "--receptors", files[1], "--model=law", *words)
    assert (code, printed) == (2, "")
    assert cause in said


def test_the_predict_command_prints_the_librarys_forecast(run_command, files, tmp_path):
    points = QUARRY.later(8, monitored=True).drop(columns=["ppv_mm_s", "frequency_hz", "airblast_db"])
    points.to_csv(tmp_path / "points.csv", index=False)
    printed = run_command("predict", files[0], "--at", tmp_path / "points.csv")
    expected = fitted().predict(points).to_frame()
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(printed))[expected.columns], expected, rtol=1e-3)


def test_a_limit_on_the_vertical_axis_shows_that_axiss_frequency():
    readings = READINGS.assign(ppv_vertical_mm_s=READINGS["ppv_mm_s"] / 2, frequency_vertical_hz=60.0)
    houses = QUARRY.houses(2).assign(limit=["permit:5@10/15@50:vertical", "permit:5@10/15@50"])
    site = Site(readings=readings, receptors=houses)
    shown = assess(forecast_receptors(vibcore.fit(readings, "law"), site, [SHOT]), site)["frequency_hz"]
    assert shown.tolist() == pytest.approx([60, 21], rel=0.2)
