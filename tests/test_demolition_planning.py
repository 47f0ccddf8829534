"""The heaviest, the tallest and the best direction; the shipped examples; and the commands on a demolition site."""

import io
import json
from dataclasses import replace

import pandas as pd
import pytest

import vibcore
from data.example_demolition import CENTRE, CHIMNEY, example_chimney, example_fall_tests
from vibcore.assessment import COMPLIES, MAY_EXCEED, assess
from vibcore.demolition.job import in_the_way, new_site, pieces_from, planned_fall, resized
from vibcore.demolition.options import by_bearing, largest_fall
from vibcore.demolition.toppling import pieces_of
from vibcore.demolition.wording import option_text
from vibcore.errors import InputError
from vibcore.files.site_file import read_site, write_site
from vibcore.files.sites import example_path
from vibcore.scenario import Shot, forecast_receptors
from vibcore.sources import COLLAPSE, source_of

SITE, FILE = example_chimney(), example_path("chimney")
PIECES = (
    Shot(CENTRE[0] + 0.001, CENTRE[1] + 0.0006, mass_kg=2e6, drop_height_m=30),
    Shot(*CENTRE, mass_kg=9e5, drop_height_m=45, time_s=0.5),
)


@pytest.fixture(scope="module")
def model():
    return vibcore.fit(SITE.readings)


def failing(model, fall, site=SITE):
    verdicts = assess(forecast_receptors(model, site, pieces_of(fall)), site)
    return verdicts["name"][verdicts["verdict"] != COMPLIES].tolist()


@pytest.mark.parametrize(("name", "made"), [("chimney", example_chimney), ("fall-tests", example_fall_tests)])
def test_the_shipped_examples_are_the_simulators_and_say_so(name, made):
    shipped = read_site(example_path(name))
    assert shipped.simulated and shipped.readings["simulated"].all()
    assert shipped.readings["ppv_mm_s"].tolist() == made().readings["ppv_mm_s"].tolist()
    assert (planned_fall(shipped), shipped.settings.limit) == (CHIMNEY, "gb6722:civil")


def test_the_fall_tests_lie_in_the_papers_ranges():
    readings = example_fall_tests().readings
    assert len(readings) == 92
    for column, ends in {"mass_kg": (2, 6.5), "drop_height_m": (1.5, 2.77), "distance_m": (0.4, 5)}.items():
        assert readings[column].between(*ends).all()


def test_an_empty_demolition_site_is_still_one_when_reopened(tmp_path):
    write_site(new_site(), tmp_path / "new.gpkg")
    assert source_of(read_site(tmp_path / "new.gpkg").readings) is COLLAPSE


@pytest.mark.parametrize("column", COLLAPSE.columns)
@pytest.mark.parametrize("fall", [CHIMNEY, PIECES])
def test_the_largest_fall_complies_and_a_little_more_does_not(model, fall, column):
    option = largest_fall(model, SITE, fall, column)
    more = 1.02 * option.allowance.size
    if fall is CHIMNEY:
        larger = replace(fall, mass_kg=more) if column == "mass_kg" else fall.lowered_to(more)
    else:
        larger = resized(fall, column, more)
    assert failing(model, option.fall) == []
    assert option.allowance.limited_by in failing(model, larger)


def test_with_room_to_spare_the_readings_set_the_limit(model):
    lax = replace(SITE, receptors=SITE.receptors.assign(limit="permit:5000"))
    heaviest, tallest = (largest_fall(model, lax, CHIMNEY, column) for column in COLLAPSE.columns)
    assert heaviest.allowance.limited_by is None
    assert forecast_receptors(model, lax, heaviest.fall.pieces()).leap[0] == pytest.approx(10, rel=0.01)
    assert failing(model, heaviest.fall, lax) == []
    assert tallest.fall == CHIMNEY


def test_cubes_give_no_size_for_a_chimney():
    site = example_fall_tests()
    model = vibcore.fit(site.readings, "law")
    for column in COLLAPSE.columns:
        assert option_text(largest_fall(model, site, CHIMNEY, column), CHIMNEY, site.units)[1] == "Unknown"


def test_a_clear_bearing_complies_and_falls_on_nothing(model):
    table = by_bearing(model, SITE, CHIMNEY).set_index("bearing")
    assert table["clear"].any() and not table["clear"][CHIMNEY.bearing]
    for bearing in table.index[table["clear"]]:
        assert failing(model, replace(CHIMNEY, bearing=bearing)) == []
    assert table["in_the_way"][[0, 60, 270]].tolist() == ["Gas main", "", "Metro tunnel"]
    assert "Warehouse" in in_the_way(SITE, replace(CHIMNEY, bearing=196))


def test_a_pipe_is_judged_at_its_nearest_point_by_its_own_limit(model):
    north = replace(CHIMNEY, bearing=10)
    main = assess(forecast_receptors(model, SITE, north.pieces()), SITE).set_index("name").loc["Gas main"]
    assert (main["verdict"], main["limit_mm_s"]) == (MAY_EXCEED, pytest.approx(100))
    assert main["distance_m"] < 6


def test_typed_pieces_are_checked():
    rows = pd.DataFrame({"mass_kg": [5, None, 7], "drop_height_m": [2, None, 3], "latitude": [1, None, 1]})
    with pytest.raises(InputError, match="Piece 1 needs"):
        pieces_from(rows)
    rows["longitude"] = [2, None, 2]
    assert [(each.mass_kg, each.time_s) for each in pieces_from(rows)] == [(5, 0), (7, 0)]
    with pytest.raises(InputError, match="1 to 30 pieces"):
        pieces_from(pd.concat([rows] * 16))


def plan(run_command, *words):
    return json.loads(run_command("plan", *words, "--json"))


def test_the_plan_command_gives_a_whole_towers_sizes_as_the_page_does_and_they_comply(run_command, model):
    first = plan(run_command, FILE)
    for column in ("mass_kg", "drop_height_m"):
        assert first[f"max_{column}"] == largest_fall(model, SITE, CHIMNEY, column).allowance.size
    lower = plan(run_command, FILE, "--height", first["max_drop_height_m"], "--mass", first["lowered_mass_kg"])
    assert {row["verdict"] for row in lower["receptors"]} == {COMPLIES}
    again = plan(run_command, FILE, "--mass", first["max_mass_kg"])
    assert len(again["shots"]) == CHIMNEY.segments
    assert {row["verdict"] for row in again["receptors"]} == {COMPLIES}
    assert max(row["usage"] for row in again["receptors"]) == pytest.approx(1, abs=0.005)


def test_the_plan_command_topples_a_tower(run_command, model):
    turned = plan(run_command, FILE, "--topple", 140)
    verdicts = assess(forecast_receptors(model, SITE, replace(CHIMNEY, bearing=140).pieces()), SITE)
    assert [row["bound_mm_s"] for row in turned["receptors"]] == pytest.approx(verdicts["bound_mm_s"].tolist())


def test_predict_validate_and_report_take_falls(command, tmp_path):
    table, points = FILE.with_name("fall-tests-readings.csv"), tmp_path / "points.csv"
    points.write_text("Mass (t),Drop height (m),Distance (m)\n0.004,2,2\n3000,60,100\n")
    forecast = pd.read_csv(io.StringIO(command("predict", table, "--at", points, "--model", "law")[1]))
    assert forecast["extrapolated"].tolist() == [False, True]
    scores = pd.DataFrame(json.loads(command("validate", table, "--model", "terrain", "--json")[1]))
    assert scores.set_index("model")["of_law"]["terrain"] < 0.7
    assert command("report", example_path("fall-tests"), "--planned", "-o", tmp_path / "report.html")[0] == 0
    report = (tmp_path / "report.html").read_text()
    assert all(words in report for words in ("Cannot assess", "million times", "simulated data only", "toppled"))
