"""Joining a log to an event list, loading twice, remembering answers, and the user's own edits."""

import io

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from pytest import approx

from tests.files import HEADER, ROWS, text, workbook, written
from vibcore.errors import InputError
from vibcore.files import uploads
from vibcore.files.blanks import TEMPLATES, template
from vibcore.files.choices import Choices
from vibcore.files.imports import open_sheets, understand
from vibcore.files.site_file import read_site, write_site
from vibcore.files.sites import example_path
from vibcore.readings import edit
from vibcore.readings.audit import NO_SIZE, SWAPPED
from vibcore.readings.merge import not_monitored
from vibcore.site import Site
from vibcore.units import Units

LOG = """Shot,Date,Time,MIC (kg),Longitude,Latitude,Elevation (m)
A,2026-03-02,12:00,50,0,53,100
B,2026-03-03,12:00,60,0,53,100
C,2026-03-04,12:00,70,0,53,100
D,2026-03-04,12:01,80,0,53,100
"""
EVENTS = """Event time,Monitor,PPV (mm/s)
2026-03-02 12:00:40,Mill,4.5
2026-03-02 12:00:55,Mill,0.6
2026-03-02 16:30:00,Mill,0.7
2026-03-04 12:00:40,Mill,5.5
"""
HOUSES = "Name,Longitude,Latitude,Elevation (m)\nMill,0.003728,53,130\n"


def parts_of(site, files, **answers):
    parts = []
    for name, content in files.items():
        data = content if isinstance(content, bytes) else content.encode()
        parts += uploads.open_parts(name if "." in name else f"{name}.csv", data, site, answers.get("encoding", ""))
    for part in parts if answers else []:
        part.answer(**answers)
    uploads.work_out(parts, site)
    return parts


def load(site, answers=None, **files):
    parts = parts_of(site, files, **(answers or {}))
    assert len(uploads.imported(parts)) == len(parts), [part.result for part in parts]
    return uploads.remembering(uploads.preview(site, uploads.imported(parts)).site, parts)


@pytest.fixture
def joined():
    return load(Site(), log=LOG, events=EVENTS, houses=HOUSES)


@pytest.mark.parametrize("order", ["log events houses", "events houses log", "events log houses", "houses log events"])
def test_a_log_and_an_event_list_are_joined_in_any_order(order):
    site = Site()
    for name in order.split():
        site = load(site, **{name: {"log": LOG, "events": EVENTS, "houses": HOUSES}[name]})
    first = site.readings.iloc[0]
    assert (first["blast_id"], first["charge_kg"], first["excluded"]) == ("A", 50, "")
    assert first["distance_m"] == approx(np.hypot(250.3, 30), abs=0.1)
    assert site.readings["excluded"][1:].tolist() == [NO_SIZE] * 3
    assert [words[:15] for words in site.readings["warning"]] == [
        "",
        "a louder event ",
        "no logged blast",
        "2 logged blasts",
    ]
    assert not_monitored(site)["blast_id"].tolist() == ["B", "C", "D"]


def test_the_join_on_the_command_line(command, tmp_path):
    events, log, houses = (written(tmp_path, f"{at}.csv", it) for at, it in enumerate((EVENTS, LOG, HOUSES)))
    _, out, said = command("read", events, "--blasts", log, "--receptors", houses)
    first = pd.read_csv(io.StringIO(out)).iloc[0]
    assert first[["charge_kg", "bearing_deg", "elevation_difference_m"]].tolist() == [50, 90, 30]
    assert "Blast B: not monitored." in said
    assert "row 5: not fitted" in said
    code, _, said = command("read", events)
    assert code == 2
    assert "--blasts" in said


def test_one_workbook_may_hold_all_three(command, tmp_path):
    sheets = {
        name: [line.split(",") for line in it.splitlines()]
        for name, it in zip("ABC", (LOG, EVENTS, HOUSES), strict=True)
    }
    out = command("read", written(tmp_path, "site.xlsx", workbook(**sheets)))[1]
    assert pd.read_csv(io.StringIO(out))["distance_m"][0] == approx(252.1, abs=0.1)


def test_loading_again_adds_only_what_is_new(joined, tmp_path):
    write_site(load(joined, plain=text()), tmp_path / "site.gpkg")
    site = read_site(tmp_path / "site.gpkg")
    parts = parts_of(site, {"log": LOG, "events": EVENTS, "houses": HOUSES, "renamed": text(rows=ROWS[::-1])})
    assert [(it.added, it.corrected) for _, it in uploads.preview(site, uploads.imported(parts)).merges] == [(0, 0)] * 4
    assert len(load(site, longer=text(rows=[*ROWS, [10, 90, 4]])).readings) == len(site.readings) + 1


def test_two_monitors_with_the_same_figure_are_two_readings():
    files = {
        f"at{distance}": text(["Time", *HEADER], [["2026-03-02 12:00", 50, distance, "<0.5"]])
        for distance in (700, 900)
    }
    assert load(Site(), **files).readings["distance_m"].tolist() == [700, 900]


def test_a_corrected_file_corrects_the_site(joined):
    site = load(joined, log=LOG.replace(",50,", ",55,"), houses=HOUSES.replace(",53,", ",53.0001,"))
    assert (len(site.blasts), site.readings["charge_kg"][0], site.receptors["latitude"].tolist()) == (4, 55, [53.0001])
    sheet = text(["Blast", "Station", *HEADER], [["B1", "Mill", 50, 300, 2.5]])
    site = load(load(Site(), log=sheet), log=sheet.replace(",50,", ",55,"))
    assert site.readings["charge_kg"].tolist() == [55]
    site = edit.edit_readings(site, {0: {"charge_kg": 60}})
    assert load(site, log=sheet).readings["charge_kg"].tolist() == [60]


def test_answers_are_remembered_for_next_weeks_file(tmp_path):
    def week(day):
        header = ["Date", "Ladung ä", "PPV", "X_blast", "Y_blast", "X_seism", "Y_seism"]
        return text(header, [[f"{day}/02/2026", 100, 0.5, 500000, 5500000, 500300, 5500000]]).encode("cp1252")

    answers = {"crs": "EPSG:32633", "dates": "dmy", "encoding": "cp1252", "columns": {"Ladung ä": "charge_kg"}}
    write_site(load(Site(), answers | {"units": {"mass": "lb", "velocity": "in/s"}}, log=week(1)), tmp_path / "a.gpkg")
    site = read_site(tmp_path / "a.gpkg")
    assert not uploads.needs_confirming(parts_of(site, {"next": week(8)}))
    row = load(site, next=week(8)).readings.iloc[1]
    assert (row["time"], row["ppv_mm_s"], round(row["distance_m"])) == (pd.Timestamp("2026-02-08"), 12.7, 300)
    # Another file is offered the site's grid, but is not read in it unseen.
    houses = parts_of(site, {"houses": "Name,Easting,Northing\nMill,500300,5500000\n"})
    assert uploads.needs_confirming(houses)
    assert houses[0].result.content["longitude"].item() == row["station_longitude"]


def test_measured_data_never_enters_the_simulated_example():
    example = read_site(example_path("quarry"))
    for files in ({"mine": text()}, {"log": LOG}, {"houses": HOUSES}, {"mine": text(), "houses": HOUSES}):
        preview = uploads.preview(example, uploads.imported(parts_of(example, files)), as_new=False)
        site = preview.site
        assert (preview.is_new, site.simulated, site.settings.name) == (True, False, next(iter(files)))
        assert (len(site.readings), len(site.receptors)) == (4 * ("mine" in files), "houses" in files)
    simulated = text([*HEADER, "simulated"], [[*ROWS[0], True]])
    assert load(load(Site(), mine=text()), made=simulated).readings["simulated"].tolist() == [True]
    with pytest.raises(InputError, match="separate sites"):
        load(Site(), mine=text(), made=simulated)


def test_fall_tests_start_a_demolition_site():
    site = load(load(Site(), mine=text()), falls=text(["Mass (t)", "Drop height (m)", *HEADER[1:]], [[2, 10, 20, 8]]))
    assert (site.readings["mass_kg"].tolist(), site.settings.limit) == ([2000], "gb6722:civil")


@pytest.mark.parametrize(("times", "charge"), [([0, 6, 9, 12], 150), ([0, 7.6], 100), ([0, 8], 50)])
def test_a_hole_list_gives_the_charge_per_delay(command, tmp_path, times, charge):
    holes = text(
        ["Hole", "Lon", "Lat", "Charge (kg)", "Delay (ms)"], [[n, n / 1e4, 53, 50, t] for n, t in enumerate(times)]
    )
    assert f"Charge per delay: {charge} kg." in command("read", written(tmp_path, "holes.csv", holes))[2]
    assert load(Site(), holes=holes).settings.scenario["shots"][0]["charge_kg"] == charge


@pytest.mark.parametrize("system", ["metric", "us"])
@pytest.mark.parametrize("name", TEMPLATES)
def test_every_column_of_a_template_is_understood(name, system):
    header = list(next(load_workbook(io.BytesIO(template(name, Units(system)))).active.values))
    row = [{"Time": "2026-03-02 12:00", "Limit id": "permit:6"}.get(it, 10) for it in header]
    [part] = parts_of(Site(), {"filled.xlsx": workbook(Sheet=[header, row])})
    if name == "Control points":
        part.result = understand(open_sheets("a.xlsx", part.data, Choices())[0], Choices(kind="control"))
    assert [it[0] for it in part.result.columns] == header
    assert not part.result.assumed


def test_an_edit_is_recorded_and_what_follows_from_it_is_worked_out_again(joined):
    row = edit.edit_readings(joined, {0: {"station_longitude": 0.007456, "station_elevation_m": None}}).readings.iloc[0]
    assert row["distance_m"] == approx(500.6, abs=0.1)
    assert row["edited"] == "station_longitude was 0.003728; station_elevation_m was 130.0"
    site = edit.edit_blasts(joined, {0: {"charge_kg": 45}}, removed=[3])
    assert site.readings["charge_kg"].tolist() == approx([45, np.nan, np.nan, 70], nan_ok=True)


def test_a_bad_row_can_be_mended_and_a_row_added():
    site = load(Site(), log=text(rows=[*ROWS, [50, 300, "2..5"]]))
    site = edit.edit_readings(site, {4: {"ppv_mm_s": 2.5}}, [{"charge_kg": 9, "distance_m": 90, "ppv_mm_s": 4}])
    assert site.readings[["ppv_mm_s", "excluded", "warning"]][4:].to_numpy().tolist() == [[2.5, "", ""], [4, "", ""]]
    with pytest.raises(InputError, match="needs a PPV"):
        edit.edit_readings(site, {}, [{"charge_kg": 9}])


def test_an_exclusion_keeps_its_reason_until_it_is_lifted():
    site = load(Site(), log=text(rows=[*ROWS, ROWS[0]]))
    with pytest.raises(InputError, match="reason"):
        edit.exclude(site, [1], " ")
    site = load(edit.edit_readings(edit.exclude(site, [1], "Loose geophone"), {1: {"charge_kg": 63}}), log=text())
    assert site.readings["excluded"].tolist() == ["", "Loose geophone", "", "", "repeats an earlier row"]
    assert edit.accept(site, [1, 4]).readings["excluded"].tolist() == [""] * 5
    assert edit.remove_file(load(site, more=text(rows=[[9, 90, 4]])), "log.csv").readings["charge_kg"].tolist() == [9]


def test_swapped_rows_can_be_swapped_back():
    site = load(Site(), log=text(rows=[*ROWS, [55, 350, 2], [50, 3.94, 300]]))
    assert site.readings["excluded"][5] == SWAPPED
    assert edit.swap_back(site, [5]).readings.iloc[5][["distance_m", "ppv_mm_s", "excluded"]].tolist() == [
        300,
        3.94,
        "",
    ]


def test_a_real_value_replaces_a_filled_one(joined):
    filled = joined.readings.assign(charge_kg=joined.readings["charge_kg"].fillna(1), filled=["", "", "charge_kg", ""])
    site = Site(filled, joined.blasts, joined.receptors)
    assert edit.edit_readings(site, {2: {"charge_kg": 9}}).readings["filled"][2] == ""
    row = load(site, log=LOG + "E,2026-03-02,16:30,12,0,53,100\n").readings.iloc[2]
    assert (row["charge_kg"], row["filled"], row["excluded"]) == (12, "", "")


def test_receptors_are_added_changed_and_removed(joined):
    site = edit.edit_receptors(
        joined, {0: {"limit": "permit:4"}}, [{"name": "mill", "longitude": 0.01, "latitude": 53}]
    )
    assert site.receptors[["name", "limit"]].to_numpy().tolist() == [["Mill", "permit:4"], ["mill (2)", ""]]
    assert site.limits == ("permit:4",)
    assert edit.edit_receptors(site, {}, removed=[0, 1]).receptors.empty
    with pytest.raises(InputError, match="latitude"):
        edit.edit_receptors(site, {0: {"latitude": 140}})
