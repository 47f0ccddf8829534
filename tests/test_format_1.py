"""Site files that version 0.1.0 wrote open whole, with the same verdicts. See fixtures/format-1/README.md."""

import json
import shutil
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from tests.snapshot_files import serialize_plan, serialize_workbook
from vibcore.compliance import audit_record, measured_record
from vibcore.demolition.toppling import Tower, fall_of
from vibcore.files import uploads
from vibcore.files.site_file import read_saved, read_site, write_site
from vibcore.planning import against_readings, plan_shots
from vibcore.readings.edit import edit_readings
from vibcore.scenario import opening_shots

FIXTURE_DIRECTORY = Path(__file__).parent / "fixtures" / "format-1"
PAGE_DIRECTORY = Path(__file__).parents[1] / "pages"
SITE_NAMES = ["metric-quarry", "us-quarry", "bare-table", "toppled-tower", "no-readings"]

# By the `Notes` column: the verdict that docs/compliance.md prescribes, and whether the row is fitted.
READING_CASES = {
    "metric-quarry": {
        "below range": ("complies", True),
        "no trigger, level known": ("complies", True),
        "above range": ("exceeds", True),
        "two axes": ("cannot assess", True),
        "two axes and vector sum": ("complies", True),
        "two axes and stated PPV": ("complies", True),
        "stated PPV below an axis": ("complies", True),
        "vector sum below an axis": ("complies", True),
        "allowed by its frequency": ("complies", True),
        "one in ten": ("exceeds", True),
        "airblast over": ("complies", True),
        "edited": ("complies", True),
        "user excluded, over": ("cannot assess", False),
        "user excluded, under": ("not monitored", False),
        "no logged blast": ("exceeds", False),
        "second event": ("complies", False),
        "two blasts fit": ("complies", False),
    },
    "us-quarry": {
        "imputed PPV": ("not monitored", False),
        "imputed frequency": ("complies", True),
        "imputed charge, over": ("exceeds", False),
        "distance disagrees": ("complies", True),
        "very low": ("complies", True),
        "very high": ("complies", True),
        "accepted": ("complies", True),
        "edited distance": ("complies", True),
        "typed in": ("complies", True),
        "repeated": ("complies", True),
        "no PPV": ("not monitored", False),
        "unreadable": ("not monitored", False),
        "zero PPV": ("not monitored", False),
        "no trigger, level unknown": ("cannot assess", False),
        "no charge, over": ("exceeds", False),
        "zero distance, over": ("exceeds", False),
        "too far": ("complies", False),
        "swapped": ("cannot assess", False),
        "extra cell": ("not monitored", False),
    },
    "bare-table": {
        "on the limit": ("complies", True),
        "over at 4 Hz": ("exceeds", True),
        "near field": ("exceeds", True),
    },
}
RECEPTOR_VERDICTS = {
    "metric-quarry": {
        "Mill": "complies",  # One exceedance, under a rule of 9 in 10.
        "Old Farm": "cannot assess",
        "School": "cannot assess",
        "Chapel": "exceeds",
        "Mühlenweg 3": "complies",
        "=Annex": "not monitored",
        "Lodge": "exceeds",
        "Barn": "not monitored",
        "Gas main": "not monitored",
    },
    "us-quarry": {"Farmhouse": "complies", "Church": "exceeds", "Trailer": "cannot assess", "Store": "cannot assess"},
    "bare-table": {"Porch": "exceeds", "Unsurveyed": "not monitored", "Unnamed monitor": "exceeds"},
}


@pytest.fixture
def copy_site(tmp_path):
    """`copy_site(name)` returns the path of a copy, so that a migration never changes the fixture."""
    return lambda name: Path(shutil.copy(FIXTURE_DIRECTORY / f"{name}.gpkg", tmp_path))


def serialize_site(site):
    """Return everything that a site holds as JSON values, without rounding."""
    contents = {"settings": asdict(site.settings), "limits": site.limits, "plans": site.plans, "elevation": None}
    for name in ("readings", "blasts", "receptors", "outlines"):
        table = getattr(site, name)
        rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
        contents[name] = {"columns": list(table), "data": rows}
    if site.elevation:
        heights_m = np.where(np.isnan(site.elevation.heights_m), None, site.elevation.heights_m)
        contents["elevation"] = {"bounds": site.elevation.grid.bounds, "heights_m": heights_m.tolist()}
    return json.loads(json.dumps(contents, default=str))


def read_recorded_contents(name):
    return json.loads((FIXTURE_DIRECTORY / f"{name}.json").read_text())


def get_reading(site, note):
    return site.readings[site.readings["Notes"] == note].iloc[0]


def assert_measured_verdicts(site, name):
    record = measured_record(site)
    cases = record.judged.join(record.readings["Notes"], on="row").query("Notes != ''")
    actual = [
        (case.Notes, (case.verdict, get_reading(site, case.Notes)["excluded"] == "")) for case in cases.itertuples()
    ]
    assert sorted(actual) == sorted(READING_CASES[name].items())
    assert record.places.set_index("name")["verdict"].to_dict() == RECEPTOR_VERDICTS[name]


@pytest.mark.parametrize("name", SITE_NAMES)
def test_site_opens_whole_and_reading_does_not_change_the_file(name, copy_site):
    path = copy_site(name)
    assert serialize_site(read_site(path)) == read_recorded_contents(name)
    assert path.read_bytes() == (FIXTURE_DIRECTORY / path.name).read_bytes()


@pytest.mark.parametrize("name", SITE_NAMES)
def test_saving_one_setting_keeps_everything_else(name, copy_site):
    saved = read_saved(path := copy_site(name))
    write_site(replace(saved.site, settings=replace(saved.site.settings, name="Renamed")), path, saved)
    expected = read_recorded_contents(name)
    expected["settings"]["name"] = "Renamed"
    assert serialize_site(read_site(path)) == expected


@pytest.mark.parametrize("name", READING_CASES)
def test_measured_verdicts_are_unchanged(name, copy_site):
    assert_measured_verdicts(read_site(copy_site(name)), name)


@pytest.mark.parametrize("name", READING_CASES)
def test_verdicts_and_flags_survive_the_audit_after_a_new_reading(name, copy_site):
    saved = read_saved(path := copy_site(name))
    stored_readings = saved.site.readings
    new_reading = {"station": stored_readings["station"].iloc[-1], "charge_kg": 50, "distance_m": 400, "ppv_mm_s": 1}
    write_site(edit_readings(saved.site, {}, [new_reading]), path, saved)
    site = read_site(path)
    assert_measured_verdicts(site, name)
    flag_columns = ["censored", "filled", "excluded", "warning"]
    assert site.readings[flag_columns][:-1].to_dict("records") == stored_readings[flag_columns].to_dict("records")


@pytest.mark.parametrize(
    ("name", "note", "correction", "expected_reason"),
    [
        ("us-quarry", "zero PPV", {"ppv_mm_s": 6.0}, ""),
        ("us-quarry", "no PPV", {"ppv_mm_s": 6.0}, ""),
        ("us-quarry", "swapped", {"ppv_mm_s": 2.032, "distance_m": 548.64}, ""),
        ("us-quarry", "imputed charge, over", {"charge_kg": 100.0}, ""),
        ("metric-quarry", "user excluded, over", {"ppv_radial_mm_s": 1.0}, "Lorry passing"),
    ],
)
def test_correction_lifts_an_audit_exclusion_but_not_the_users(name, note, correction, expected_reason, copy_site):
    site = read_site(copy_site(name))
    corrected_site = edit_readings(site, {get_reading(site, note).name: correction})
    assert get_reading(corrected_site, note)["excluded"] == expected_reason


def test_airblast_verdicts_and_ledgers_are_unchanged(copy_site):
    site = read_site(copy_site("metric-quarry"))
    receptors = measured_record(site, airblast=True).places.set_index("name")
    assert receptors.index[receptors["verdict"] == "exceeds"].tolist() == ["Mill"]
    assert receptors.loc[["Mill", "School"], "limit"].tolist() == ["permit:120db", "permit:115db"]
    record = measured_record(site)
    mill_ledger, lodge_ledger = record.ledger(0), record.ledger(6)
    assert (mill_ledger.standing, mill_ledger.left, lodge_ledger.standing) == ("complies", 0, "exceeds")


@pytest.mark.parametrize(
    ("name", "title", "finding_count"),
    [
        ("metric-quarry", "Excluded readings over the limit", 1),
        ("metric-quarry", "Lapsed calibration", 5),
        ("us-quarry", "Excluded readings over the limit", 1),
        ("us-quarry", "Distances that disagree with positions", 1),
    ],
)
def test_record_audit_finds_the_stored_cases(name, title, finding_count, copy_site):
    checks = {check.title: check for check in audit_record(measured_record(read_site(copy_site(name))))}
    assert len(checks[title].findings) == finding_count


def test_edits_imputations_and_exclusions_keep_their_history(copy_site):
    metric_site, us_site = (read_site(copy_site(name)) for name in ("metric-quarry", "us-quarry"))
    assert get_reading(metric_site, "edited")[["ppv_mm_s", "edited"]].tolist() == [0.91, "ppv_mm_s was 9.1"]
    assert get_reading(metric_site, "below range")[["ppv_mm_s", "censored"]].tolist() == [0.5, "below"]
    assert get_reading(metric_site, "above range")[["ppv_mm_s", "censored"]].tolist() == [6.35, "above"]
    assert get_reading(metric_site, "user excluded, over")["excluded"] == "Lorry passing"
    assert get_reading(us_site, "imputed PPV")["filled"] == "ppv_mm_s"
    assert get_reading(us_site, "accepted")[["accepted", "warning"]].tolist() == [True, ""]


def test_us_site_stores_metric_values_and_reports_in_us_units(copy_site, run_command):
    path = copy_site("us-quarry")
    assert get_reading(read_site(path), "edited distance")["distance_m"] == pytest.approx(1800 * 0.3048)
    assert get_reading(read_site(path), "no charge, over")["ppv_mm_s"] == pytest.approx(1.2 * 25.4)
    assert json.loads(run_command("plan", path, "--json"))["headline"].endswith("against 1 in/s.")


def test_planned_blast_keeps_its_holes(copy_site):
    [shot] = opening_shots(read_site(copy_site("metric-quarry")))
    _, _, charges_kg, times_ms = zip(*shot.holes, strict=True)
    assert charges_kg == (20, 25, 25, 25, 25, 25, 25, 25)
    assert times_ms == (0, 25, 50, 75, 46, 67, 92, 117)
    assert shot.charge_kg == 50  # The holes at 46 and 50 ms share one 8 ms window.


def test_toppled_tower_is_recovered_from_its_stored_segments(copy_site):
    site = read_site(copy_site("toppled-tower"))
    expected = Tower(114.452, 30.648, mass_kg=2.4e6, height_m=110, bearing=140, segments=8, taper=0.6)
    pieces_plan, tower_plan = site.plans
    assert fall_of(opening_shots(site)) == fall_of(plan_shots(tower_plan)) == expected
    pieces = fall_of(plan_shots(pieces_plan))
    assert [(piece.mass_kg, piece.drop_height_m, piece.time_s) for piece in pieces] == [(40e3, 20, 0), (25e3, 12, 2.5)]


def test_saved_plan_is_compared_with_readings(copy_site):
    site = read_site(copy_site("metric-quarry"))
    comparison = against_readings(site.plans[0], site.readings.query("blast_id == 'B04'")).set_index("name")
    assert comparison.loc["Mill", ["measured_mm_s", "outcome"]].tolist() == [3.4, "over the bound"]


@pytest.mark.parametrize(
    ("name", "file_name"),
    [
        ("metric-quarry", "events.csv"),
        ("metric-quarry", "blast-log.csv"),
        ("metric-quarry", "houses.csv"),
        ("metric-quarry", "holes.csv"),
        ("us-quarry", "shots-spring.csv"),
        ("us-quarry", "shots-summer.csv"),
    ],
)
def test_reimport_uses_the_remembered_mapping_and_adds_no_row(name, file_name, copy_site):
    site = read_site(copy_site(name))
    parts = uploads.open_parts(file_name, (FIXTURE_DIRECTORY / "inputs" / file_name).read_bytes(), site)
    uploads.work_out(parts, site)
    assert [part.remembered for part in parts] == [True]
    assert not uploads.needs_confirming(parts)
    merged_site = uploads.preview(site, uploads.imported(parts)).site
    for table_name in ("readings", "blasts", "receptors"):
        assert len(getattr(merged_site, table_name)) == len(getattr(site, table_name))
    assert_measured_verdicts(merged_site, name)


@pytest.mark.parametrize(
    ("name", "exceeding_names"),
    [("metric-quarry", ["=Annex"]), ("us-quarry", []), ("toppled-tower", []), ("no-readings", ["Depot"])],
)
def test_stored_scenario_gives_its_forecast_verdicts(name, exceeding_names, copy_site, run_command, assert_snapshot):
    plan = serialize_plan(run_command("plan", copy_site(name), "--json"))
    verdicts = {row["name"]: row["verdict"] for row in plan["receptors"] if row["verdict"] != "complies"}
    assert verdicts == dict.fromkeys(exceeding_names, "may exceed")
    assert_snapshot(f"plan/format-1-{name}", plan)


@pytest.mark.parametrize("name", [*READING_CASES, "toppled-tower"])
def test_period_tables_match_snapshot(name, copy_site, run_command, assert_snapshot, tmp_path):
    run_command("report", copy_site(name), "-o", tmp_path / "record.xlsx")
    assert_snapshot(f"period/format-1-{name}", serialize_workbook(tmp_path / "record.xlsx"))


@pytest.mark.parametrize(
    ("name", "page_name", "tab_key", "plan_names"),
    [
        ("metric-quarry", "forecast", "forecast-tab", ["Bench 2 *holes*", "North face"]),
        ("us-quarry", "forecast", "forecast-tab", ["Plan 1"]),
        ("toppled-tower", "demolition", "collapse-tab", ["South-east", "Two pieces"]),
        ("no-readings", "demolition", "collapse-tab", ["Roof, then wall"]),
    ],
)
def test_dashboard_lists_the_saved_plans(name, page_name, tab_key, plan_names, copy_site, monkeypatch):
    monkeypatch.setenv("VIBCORE_OPEN", str(copy_site(name)))
    page = AppTest.from_file(str(PAGE_DIRECTORY / f"{page_name}.py"), default_timeout=120)
    page.session_state[tab_key] = "Saved plans"
    assert not page.run().exception
    assert page.dataframe[-1].value["Plan"].tolist() == plan_names
