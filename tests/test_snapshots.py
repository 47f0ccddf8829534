"""The commands' results on the simulated examples. A refactoring must leave every snapshot unchanged."""

import json
import shlex
from pathlib import Path

import pytest

from tests.files import written
from tests.snapshot_files import serialize_csv, serialize_plan, serialize_workbook

# gwo-elm-paper is omitted: its search amplifies rounding, so its result depends on the processor.
MODEL_NAMES = ["auto", "law", "law-cube-root", "terrain", "wnmf", "gwo-elm", "wnmf-paper", "elm"]
EXAMPLE_NAMES = ["quarry", "chimney", "fall-tests"]
# Rows: a monitored station, an unmonitored location, a distance alone, then points outside the training range.
POINTS = {
    "quarry": """charge_kg,distance_m,station,blast_longitude,blast_latitude,station_longitude,station_latitude
25,,Mill House,140.0797,39.9864,140.076629,39.9870556
25,,,140.0797,39.9864,140.0830,39.9845
30,400,,,,,
25,300,Mill House,,,,
120,,,140.0797,39.9864,140.0830,39.9845
25,,,140.0797,39.9864,140.1000,39.9864
""",
    "chimney": """mass_kg,drop_height_m,distance_m,station
1500000,40,150,1 Canal Street
1500000,40,150,
20000000,60,300,
""",
    "fall-tests": """mass_kg,drop_height_m,distance_m,surface
4,2,2,concrete
4,2,2,sand
3000000,50,150,concrete
""",
}
HOLES = """longitude,latitude,charge_kg,time_ms
140.07970,39.98640,12,0
140.07974,39.98640,12,25
140.07970,39.98637,10,30
140.07974,39.98637,12,67
"""
PLANS = {
    "quarry": "quarry.gpkg",
    "quarry-moved": "quarry.gpkg --at=140.0805,39.9860 --charge 15 --confidence 0.99",
    "quarry-holes": "quarry.gpkg --holes {holes_path}",
    "quarry-out-of-domain": "quarry.gpkg --charge 400",
    "quarry-law": "quarry.gpkg --model law",
    "quarry-tables": "quarry-readings.csv --receptors quarry-houses.csv --limit permit:5:pvs "
    "--airblast-limit permit:120db --at=140.0797,39.9864 --charge 25",
    "chimney": "chimney.gpkg",
    "chimney-turned": "chimney.gpkg --topple 140 --mass 1900000",
    "chimney-piece": "chimney.gpkg --at=114.452,30.648 --mass 50000 --height 20",
    "fall-tests": "fall-tests.gpkg",
}
PERIODS = {
    "quarry": "quarry.gpkg",
    "quarry-third-quarter-us": "quarry.gpkg --from 2026-07-01 --to 2026-09-30 --show us",
    "chimney": "chimney.gpkg",
    "fall-tests": "fall-tests.gpkg",
}


@pytest.fixture(autouse=True)
def example_directory(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[1] / "data")


@pytest.mark.parametrize("model_name", MODEL_NAMES)
@pytest.mark.parametrize("example_name", EXAMPLE_NAMES)
def test_predict_matches_snapshot(example_name, model_name, run_command, assert_snapshot, tmp_path):
    points_path = written(tmp_path, "points.csv", POINTS[example_name])
    stdout = run_command("predict", f"{example_name}.gpkg", "--at", points_path, "--model", model_name)
    assert_snapshot(f"predict/{example_name}-{model_name}", serialize_csv(stdout))


@pytest.mark.parametrize("case", PLANS)
def test_plan_matches_snapshot(case, run_command, assert_snapshot, tmp_path):
    holes_path = written(tmp_path, "holes.csv", HOLES)
    arguments = [argument.format(holes_path=holes_path) for argument in shlex.split(PLANS[case])]
    assert_snapshot(f"plan/{case}", serialize_plan(run_command("plan", *arguments, "--json")))


@pytest.mark.parametrize("example_name", EXAMPLE_NAMES)
def test_validate_matches_snapshot(example_name, run_command, assert_snapshot):
    assert_snapshot(f"validate/{example_name}", json.loads(run_command("validate", f"{example_name}.gpkg", "--json")))


@pytest.mark.parametrize("case", PERIODS)
def test_period_tables_match_snapshot(case, run_command, assert_snapshot, tmp_path):
    run_command("report", *shlex.split(PERIODS[case]), "-o", tmp_path / "record.xlsx")
    assert_snapshot(f"period/{case}", serialize_workbook(tmp_path / "record.xlsx"))
