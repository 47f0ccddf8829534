from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

import vibcore
from vibcore.compliance import audit_record, judge, measured_record
from vibcore.compliance.complaint import blasts_on, facts, look_up
from vibcore.compliance.wording import finding_table, headline, ledger_table, place_table, reading_table, summary
from vibcore.geometry import moved
from vibcore.limits import get_limit
from vibcore.readings import check_readings
from vibcore.report.compliance_charts import history_chart, limit_charts
from vibcore.site import Settings, Site

DIN, VECTOR, VERTICAL = "din4150-3:dwelling", "permit:5:pvs", "permit:5:vertical"
NO_FREQUENCY = "No frequency: judged at 4 Hz"
OVERLOAD = "Beyond the instrument's range"
TRIGGER_TOO_HIGH = "Did not trigger, but the trigger level does not rule out an exceedance"
LARGEST_BOUNDED = "The largest component was not measured, only bounded"
VECTOR_BOUNDED = "The vector sum was not measured, only bounded"
VERTICAL_BOUNDED = "The vertical component was not measured, only bounded"


def axes(*peaks):
    names = ("radial", "transverse", "vertical")
    return {
        column: value
        for name, (ppv, hertz) in zip(names, peaks, strict=True)
        for column, value in ((f"ppv_{name}_mm_s", ppv), (f"frequency_{name}_hz", hertz))
    }


def readings_of(*rows):
    return check_readings(pd.DataFrame([{"charge_kg": 50, "distance_m": 300, "ppv_mm_s": None} | row for row in rows]))


def at(east_m, end="station"):
    longitude, latitude = moved(10.0, 50.0, east_m, 0)
    return {f"{end}_longitude".lstrip("_"): longitude, f"{end}_latitude".lstrip("_"): latitude}


@pytest.mark.parametrize(
    ("limit", "reading", "verdict", "note"),
    [
        (DIN, axes((12, 60), (6, 8), (1, 30)), "exceeds", ""),
        (DIN, axes((12, 60), (6, 30), (1, 8)), "complies", ""),
        (DIN, axes((12, 60), (6, None), (1, 8)), "exceeds", NO_FREQUENCY),
        (DIN, axes((12, None), (6, None), (1, None)) | {"frequency_hz": 60}, "complies", ""),
        (DIN, axes((2, 60), (None, None), (1, 8)), "cannot assess", "An axis was not measured"),
        (DIN, axes((2, 60), (None, None), (1, 8)) | {"pvs_mm_s": 3}, "complies", LARGEST_BOUNDED),
        (DIN, axes((9, 60), (None, None), (1, 8)) | {"pvs_mm_s": 11}, "cannot assess", LARGEST_BOUNDED),
        (DIN, {"ppv_mm_s": 3, "ppv_vertical_mm_s": 3}, "complies", NO_FREQUENCY),
        (DIN, {"ppv_mm_s": 5}, "complies", NO_FREQUENCY),
        (DIN, {"ppv_mm_s": 5.01}, "exceeds", NO_FREQUENCY),
        (DIN, {"ppv_mm_s": 9, "charge_kg": None}, "exceeds", NO_FREQUENCY),
        (DIN, {"ppv_mm_s": 9, "frequency_hz": 60, "filled": "frequency_hz"}, "exceeds", NO_FREQUENCY),
        (DIN, {"ppv_mm_s": 1, "filled": "ppv_mm_s"}, "not monitored", "No measured value"),
        (DIN, {"ppv_mm_s": 9, "filled": "ppv_mm_s"}, "not monitored", "No measured value"),
        (DIN, {"ppv_mm_s": 1, "excluded": "loose spike"}, "not monitored", "Excluded: loose spike"),
        (DIN, {"ppv_mm_s": 9, "excluded": "lorry"}, "cannot assess", "Over the limit, but excluded: lorry"),
        (DIN, {"ppv_mm_s": 0.5, "censored": "below"}, "complies", "Did not trigger"),
        (DIN, {"ppv_mm_s": 6, "censored": "below", "frequency_hz": 60}, "cannot assess", TRIGGER_TOO_HIGH),
        (DIN, {"censored": "below"}, "cannot assess", "Did not trigger, and the trigger level is not known"),
        (DIN, {"ppv_mm_s": 254, "censored": "above"}, "exceeds", OVERLOAD),
        ("din4150-3:pipe-steel", {"ppv_mm_s": 31.75, "censored": "above"}, "cannot assess", OVERLOAD),
        (DIN, {"pvs_mm_s": 5}, "complies", LARGEST_BOUNDED),
        (DIN, {"pvs_mm_s": 8}, "cannot assess", LARGEST_BOUNDED),
        (DIN, {"pvs_mm_s": 9}, "exceeds", LARGEST_BOUNDED),
        (VECTOR, {"ppv_mm_s": 2.88}, "complies", VECTOR_BOUNDED),
        (VECTOR, {"ppv_mm_s": 2.9}, "cannot assess", VECTOR_BOUNDED),
        (VECTOR, {"ppv_mm_s": 5.1}, "exceeds", VECTOR_BOUNDED),
        (VECTOR, {"ppv_mm_s": 4, "pvs_mm_s": 4.9}, "complies", ""),
        (VECTOR, {"ppv_mm_s": 4, "pvs_mm_s": 4.9, "filled": "pvs_mm_s"}, "cannot assess", VECTOR_BOUNDED),
        (VECTOR, {"ppv_mm_s": 6, "pvs_mm_s": 4}, "exceeds", ""),
        (VECTOR, axes((4, 9), (2, 9), (2, 9)), "complies", VECTOR_BOUNDED),
        (VECTOR, axes((4, 9), (3, 9), (2, 9)), "cannot assess", VECTOR_BOUNDED),
        (VECTOR, {"ppv_mm_s": 3, "censored": "below"}, "cannot assess", TRIGGER_TOO_HIGH),
        (VERTICAL, {"ppv_mm_s": 5}, "complies", VERTICAL_BOUNDED),
        (VERTICAL, {"ppv_mm_s": 50}, "cannot assess", VERTICAL_BOUNDED),
        (VERTICAL, axes((50, 9), (2, 9), (4, 9)), "complies", ""),
        (VERTICAL, {"ppv_vertical_mm_s": 6}, "exceeds", ""),
        (
            "bs7385-2:framed",
            {"ppv_mm_s": 1, "frequency_hz": 3},
            "cannot assess",
            "The standard gives no value under 4 Hz",
        ),
        ("bs7385-2:framed", axes((60, 9), (1, 3), (1, 9)), "exceeds", ""),
        ("30cfr816:distance", {"ppv_mm_s": 28, "distance_m": 90}, "complies", ""),
        ("30cfr816:distance", {"ppv_mm_s": 28, "distance_m": 95}, "exceeds", ""),
        (
            "30cfr816:distance",
            {"ppv_mm_s": 20, "distance_m": None},
            "exceeds",
            "No distance: judged at the lowest step",
        ),
        ("permit:7.62", {"ppv_mm_s": np.nextafter(7.62, 8)}, "complies", ""),
        ("permit:120db", {"ppv_mm_s": 0.5, "censored": "below", "airblast_db": 121}, "exceeds", ""),
        ("permit:120db", {"ppv_mm_s": 9, "airblast_db": 120}, "complies", ""),
        ("permit:120db", {"ppv_mm_s": 0.5, "censored": "below"}, "not monitored", "No measured value"),
    ],
)
def test_a_reading_is_judged_only_as_far_as_it_is_known(limit, reading, verdict, note):
    judged = judge(readings_of(reading), get_limit(limit)).iloc[0]
    assert (judged["verdict"], judged["note"]) == (verdict, note)


def test_the_deciding_peak_need_not_be_the_largest():
    judged = judge(readings_of(axes((12, 60), (6, 8), (1, 30))), get_limit(DIN)).iloc[0]
    assert judged[["axis", "high", "frequency_hz", "allowed", "usage"]].tolist() == ["transverse", 6, 8, 5, 1.2]


@pytest.mark.parametrize("limit", [DIN, "dgms:house", "permit:5@10/15@50:vertical"])
def test_hiding_a_measured_level_never_turns_a_verdict_round(limit):
    random = np.random.default_rng(0)
    levels = random.lognormal(1.5, 0.7, (3, 500))
    vector = random.uniform(levels.max(axis=0), np.linalg.norm(levels, axis=0))
    full = pd.DataFrame(axes(*((level, None) for level in levels)) | {"frequency_hz": random.uniform(2, 60, 500)})
    full = full.assign(pvs_mm_s=vector, ppv_mm_s=levels.max(axis=0), charge_kg=50, distance_m=300)
    columns = full.filter(like="mm_s").columns
    hidden = full.assign(**{name: full[name].mask(random.random(500) < 0.5) for name in columns})
    truth, verdicts = (judge(check_readings(table), get_limit(limit))["verdict"] for table in (full, hidden))
    decided = verdicts.isin(["complies", "exceeds"])
    assert decided.sum() > 200 and set(truth) == {"complies", "exceeds"}
    assert (verdicts[decided] == truth[decided]).all()


@pytest.fixture
def site():
    """Four weekly blasts, of which the last was not monitored, and five houses in a row."""
    log = pd.DataFrame({"blast_id": list("1234"), "time": pd.date_range("2026-03-02 12:30", periods=4, freq="7D")})
    log = log.assign(charge_kg=50.0, **at(0, "blast"))
    rows = [
        {"blast_id": "1", "station": "M1", "ppv_mm_s": 3, **at(300), "calibration_date": "2025-03-02"},
        {"blast_id": "2", "station": "M1", "ppv_mm_s": 7, **at(300), "calibration_date": "2025-03-02"},
        {"blast_id": "3", "station": "M1", "ppv_mm_s": 4, **at(300), "distance_m": 450},
        {"blast_id": "1", "station": "", "ppv_mm_s": 2, **at(404)},
        {"blast_id": "1", "station": "Chapel", "ppv_mm_s": 1, **at(500)},
        {"blast_id": "2", "station": "Chapel", "ppv_mm_s": 8, **at(500), "excluded": "lorry"},
        {"blast_id": "1", "station": "Pit edge", "ppv_mm_s": 40, **at(60)},
    ]
    houses = [
        {"name": "<b>Mill</b>", "station": "M1", **at(300, "")},
        {"name": "Works", "station": "M1", "limit": "din4150-3:commercial", **at(150, "")},
        {"name": "Farm", **at(400, "")},
        {"name": "Chapel", **at(500, "")},
        {"name": "Lodge", **at(350, "")},
    ]
    return Site(check_readings(pd.DataFrame(rows).merge(log)), log, pd.DataFrame(houses))


def verdicts(record):
    return dict(zip(record.places["name"], record.places["verdict"], strict=True))


def test_each_receptor_gets_a_verdict_from_its_own_monitor_and_limit(site):
    record = measured_record(site)
    assert verdicts(record) == {
        "<b>Mill</b>": "exceeds",
        "Works": "complies",
        "Farm": "complies",
        "Chapel": "cannot assess",
        "Lodge": "not monitored",
        "Pit edge": "exceeds",
    }
    assert record.places["not monitored"].tolist() == [1, 1, 3, 2, 4, 3]
    assert headline(record) == (
        "exceeds",
        "1 of 4 monitored receptors exceeded the vibration limit. "
        "The worst is <b>Mill</b>: 7 mm/s against 5 mm/s, in blast 2. Another 1 cannot be assessed. "
        "Over the site's limit, away from any receptor: 1 monitor. Excluded, but over the limit: 1 reading. "
        "Judged at 4 Hz, for want of a frequency: 6 readings. Not monitored: 1 receptor and 1 blast.",
    )


def test_a_period_holds_both_of_its_end_days_and_a_blast_with_no_reading_is_no_pass(site):
    assert verdicts(measured_record(site, date(2026, 3, 9), date(2026, 3, 9)))["<b>Mill</b>"] == "exceeds"
    assert headline(measured_record(site, date(2026, 3, 10)))[0] == "complies"
    last = measured_record(site, date(2026, 3, 17))
    assert set(last.places["verdict"]) == {headline(last)[0]} == {"not monitored"}


def test_row_order_changes_no_verdict(site):
    shuffled = replace(site, readings=site.readings.sample(frac=1, random_state=1), blasts=site.blasts[::-1])
    pd.testing.assert_frame_equal(place_table(measured_record(shuffled)), place_table(measured_record(site)))


def test_a_reading_in_use_decides_a_blast_but_an_excluded_exceedance_still_shows():
    rows = [{"blast_id": "1", "station": "M", "ppv_mm_s": 2}, {"blast_id": "1", "station": "M", "ppv_mm_s": 9}]
    record = measured_record(Site(readings_of(rows[0], rows[1] | {"excluded": "door slam"})))
    assert verdicts(record) == {"M": "complies"}
    assert headline(record)[0] == "cannot assess" and "Excluded, but over the limit: 1" in headline(record)[1]


def test_the_audit_finds_each_kind_of_gap_and_says_what_it_could_not_check(site):
    checks = {check.title: check for check in audit_record(measured_record(site))}
    assert {
        title: finding_table(check).drop(columns="Time", errors="ignore").to_numpy().tolist()
        for title, check in checks.items()
    } == {
        "Excluded readings over the limit": [["2", "Chapel", "8 mm/s. Over the limit, but excluded: lorry"]],
        "Blasts with no reading": [["4", "No reading"]],
        "Lapsed calibration": [["2", "M1", "Calibrated 2025-03-02: 7 days overdue"]],
        "Distances that disagree with positions": [["3", "M1", "Stated 450 m; the positions give 300 m"]],
        "Monitors far from their receptor": [[blast, "M1", "150 m from Works"] for blast in "123"],
        "Blasts with no date": [],
    }
    assert checks["Lapsed calibration"].summary.startswith("1 found; 5 of 7 not checked")


def test_a_complaint_gets_the_measured_level_or_else_an_estimate_with_its_range(site):
    record, model = measured_record(site), vibcore.fit(site.readings, "law")
    blasts = blasts_on(record, date(2026, 3, 9))
    mill = look_up(record, 0, blasts, lambda: pytest.fail("a measured level needs no model")).iloc[0]
    assert mill[["basis", "low", "high", "verdict"]].tolist() == ["measured", 7, 7, "exceeds"]
    assert mill["meaning"].startswith("Strong enough to startle")

    lodge = look_up(record, 4, blasts, lambda: model).iloc[0]
    expected = model.predict(pd.DataFrame([{"charge_kg": 50, **at(0, "blast"), **at(350)}])).to_frame().iloc[0]
    assert (lodge["basis"], lodge["verdict"]) == ("estimated", "not monitored") and lodge["low"] < lodge["ppv_mm_s"]
    assert [lodge["ppv_mm_s"], lodge["high"]] == pytest.approx([expected["ppv_mm_s"], expected["ppv_p95_mm_s"]])

    chapel = look_up(record, 3, blasts, lambda: model).iloc[0]
    assert chapel["basis"] == "estimated" and "Over the limit, but excluded" in chapel["note"]
    assert blasts_on(record, date(2026, 3, 10)).empty


def test_charts_and_tables_are_in_the_sites_units_and_keep_names_as_text():
    readings = readings_of({"blast_id": "<i>7", "station": "<b>M", **axes((12.7, 60), (6.35, 8), (2.54, 30))})
    record = measured_record(Site(readings, settings=Settings(units="us", limit="usbm-ri8507:drywall")))
    traces = {trace.name: trace for trace in limit_charts(record)[0][1].data}
    assert [(traces[name].x[0], traces[name].y[0]) for name in ("Radial", "Transverse")] == [(60, 0.5), (8, 0.25)]
    assert max(traces["Limit"].y) == 2 and traces["Radial"].text[0] == "Blast &lt;i&gt;7 at &lt;b&gt;M"
    assert "&lt;i&gt;7: 0.25 in/s" in history_chart(record, 0).data[0].text[0]
    assert place_table(record)[["Level", "Limit (in/s)"]].iloc[0].tolist() == ["0.25 in/s", 0.75]


def test_a_level_just_over_its_limit_never_reads_as_equal_and_airblast_bars_a_pass():
    settings = Settings(limit="permit:5", airblast_limit="30cfr816:airblast")
    site = Site(readings_of({"blast_id": "1", "ppv_mm_s": 2, "airblast_db": 133.4}), settings=settings)
    ground, air = measured_record(site), measured_record(site, airblast=True)
    assert "133.4 dB against 133 dB" in headline(air)[1]
    assert (summary(ground)[0], summary(ground, air)[0]) == ("complies", "exceeds")
    found = look_up(ground, 0, ground.blasts.index, pytest.fail, air).iloc[0]
    assert (found["verdict"], found["airblast_verdict"]) == ("complies", "exceeds")
    assert facts(found, site.units) == "Charge per delay: 50 kg. Distance: 300 m. Airblast: 133.4 dB."
    just_over = measured_record(Site(readings_of({"ppv_mm_s": 5.004}), settings=settings))
    assert place_table(just_over)["Of limit (%)"].tolist() == [101]


def test_a_crowded_chart_draws_fewer_marks_but_hides_no_lone_exceedance():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"ppv_mm_s": random.uniform(3, 4.999, 9000), "frequency_hz": random.lognormal(3, 0.4, 9000)})
    table.loc[0] = 5.001, 20
    site = Site(check_readings(table.assign(charge_kg=50, distance_m=300)), settings=Settings(limit="permit:5"))
    marks = limit_charts(measured_record(site))[0][1].data[0]
    assert len(marks.y) < 2500 and max(marks.y) == 5.001


def test_readings_with_no_frequency_are_charted_by_distance_under_the_limit_at_4_hz():
    record = measured_record(Site(readings_of({"ppv_mm_s": 2}, {"ppv_mm_s": 6, "distance_m": 100})))
    traces = {trace.name: trace for trace in limit_charts(record)[0][1].data}
    assert list(traces["Over the limit"].x) == [100] and set(traces["Limit at 4 Hz"].y) == {5}


def test_real_tables_without_receptors_are_judged_by_monitoring_point(field_data):
    swiss = pd.read_csv(field_data / "swiss-tunnel.csv")
    record = measured_record(Site(check_readings(swiss)))
    over = swiss[swiss["ppv_mm_s"] > 5].groupby("station")["blast_id"].nunique()
    assert record.places.set_index("name")["exceeds"][over.index].tolist() == over.tolist()
    by_vector_sum = measured_record(replace(record.site, settings=Settings(limit="sn640312a:frequent")))
    assert "Judged at 4 Hz, for want of a frequency: 232 readings" in headline(by_vector_sum)[1]
    unmeasured = record.blasts.index.difference(record.judged_at(1)["blast"])[:1]
    assert look_up(record, 1, unmeasured, pytest.fail)["basis"].tolist() == ["unknown"]

    brazil = pd.read_csv(field_data / "brazil-iron-mine.csv")
    record = measured_record(Site(check_readings(brazil)))
    failing = [
        brazil[f"ppv_{axis}_mm_s"] > np.interp(brazil[f"frequency_{axis}_hz"].fillna(4), [10, 50, 100], [5, 15, 20])
        for axis in ("radial", "transverse", "vertical")
    ]
    assert set(record.judged["row"][record.judged["verdict"] == "exceeds"]) == set(np.flatnonzero(np.any(failing, 0)))


@pytest.mark.parametrize("airblast", [False, True])
def test_sites_with_little_or_no_data_are_not_monitored(site, airblast):
    settings = Settings(limit="anzec:residential", airblast_limit="anzec:airblast")
    for bare in (Site(), Site(receptors=site.receptors), Site(blasts=site.blasts, receptors=site.receptors)):
        record = measured_record(replace(bare, settings=settings), airblast=airblast)
        assert headline(record)[0] == "not monitored" and set(record.places["verdict"]) <= {"not monitored"}
        assert len(place_table(record)) == len(bare.receptors)
        assert reading_table(record, record.judged).empty and ledger_table(record).empty and not limit_charts(record)
        assert sum(len(check.findings) for check in audit_record(record)) == len(bare.blasts)


def test_collapse_records_are_judged_like_blasts():
    falls = pd.DataFrame({"mass_kg": [9e4, 2e5], "drop_height_m": 20, "distance_m": 60, "ppv_mm_s": [9, 17]})
    record = measured_record(Site(check_readings(falls), settings=Settings(limit="gb6722:civil")))
    assert record.judged["verdict"].tolist() == ["complies", "exceeds"]


def test_a_receptor_takes_its_stations_readings_whatever_their_case_and_spacing():
    stations = {"MILL HOUSE": 9, "Mill\xa0house": 1, "Gate": 1, "gate": 1}
    readings = readings_of(*({"blast_id": name, "station": name, "ppv_mm_s": ppv} for name, ppv in stations.items()))
    site = Site(readings=readings, receptors=pd.DataFrame([{"name": "Mill House", **at(300, "")}]))
    places = measured_record(site).places
    assert places[["name", "verdict"]].to_numpy().tolist() == [["Mill House", "exceeds"], ["Gate", "complies"]]
