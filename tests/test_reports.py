import io
import json
import re
import shlex
import zipfile
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import vibcore
from tests.reports import NAMES, PIT, awkward_site, charts, words
from vibcore.files.site_file import read_site, write_site
from vibcore.files.sites import example_path
from vibcore.geometry import moved
from vibcore.report.document import MOST_ROWS
from vibcore.report.evidence import data_hash, with_its_data
from vibcore.report.plan_report import plan_report
from vibcore.report.planned import Planned
from vibcore.report.report_map import ReportMap
from vibcore.scenario import Shot
from vibcore.site import Site
from vibcore.units import figure

AT = f"--at={PIT[0]},{PIT[1]}"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_site(awkward_site(), "site.gpkg")


@pytest.fixture
def report(command):
    def report(*options):
        code, out, errors = command("report", *options, "-o", "report.html")
        assert (code, out) == (0, "report.html\n"), errors
        return Path("report.html").read_text(encoding="utf-8")

    return report


@pytest.fixture
def recomputes(command):
    def recomputes(page):
        program, *options = shlex.split(re.search(r"vibcore report .* -o recomputed\.html", words(page))[0])
        code, _, errors = command(*options)
        assert (program, code) == ("vibcore", 0), errors
        return Path("recomputed.html").read_text(encoding="utf-8") == page

    return recomputes


def in_order(text, *parts):
    return re.search(".*".join(map(re.escape, parts)), text)


def test_a_planned_blasts_report_leads_with_the_plans_own_answer(report, command):
    plan = json.loads(command("plan", "site.gpkg", AT, "--charge", 50, "--json")[1])
    scores = json.loads(command("validate", "site.gpkg", "--model", "law", "--json")[1])
    site, text = read_site("site.gpkg"), words(report("site.gpkg", AT, "--charge", 50))
    law, worst = vibcore.fit(site.readings, "law").site_law, plan["receptors"][0]
    assert in_order(
        text,
        f"May exceed {plan['headline']}",
        f"Largest charge per delay {int(10 * plan['max_charge_kg']) / 10:g} kg limited by {NAMES[0]}",
        "Limit line",
        f"{NAMES[0]} ▲ May exceed 120 {figure(worst['median_mm_s'])} {figure(worst['bound_mm_s'])} 5",
        "Forecast against the limits",
        "Permit: 5 mm/s",
        "31 readings of 8 blasts, 2026-03-02 to 2026-03-09",
        "Charge per delay 30 to 60 kg; Distance 120 to 400 m",
        f"PPV = {figure(law.k)} × SD^−{law.b:.2f}",
        f"{scores[0]['ln_rmse']:.3f}",
        "Row 6 <i>1 =1+1 300",
        "<u>lorry</u> passing",
        data_hash(site),
        f"Vibcore {vibcore.__version__}",
    )
    assert "imulated" not in text


def test_a_periods_report_holds_that_period_alone(report):
    text = words(report("site.gpkg", "--from", "2026-03-04", "--to", "2026-03-05", "--limit", "din4150-3:dwelling"))
    loudest = read_site("site.gpkg").readings["ppv_mm_s"][8:16].max()
    assert in_order(text, "From 2026-03-04 to 2026-03-05", "Exceeds", f"{figure(loudest)} mm/s against 5 mm/s")
    assert in_order(text, "Blasts in the period 2", "007 ○ not monitored", "DIN 4150-3 (1999", "The model", "lorry")
    assert set(re.findall(r"2026-03-\d\d(?= 12:30)", text)) == {"2026-03-04", "2026-03-05"}


def test_what_was_not_measured_is_no_pass(report):
    assert "Complies where measured" in words(report("site.gpkg", "--limit", "permit:50"))
    assert "Not monitored Nothing in this period" in words(report("site.gpkg", "--from", "2030-01-01"))


@pytest.mark.parametrize("options", [[], ["--planned"]], ids=["period", "plan"])
def test_users_text_is_never_markup_and_simulated_data_says_so(report, options):
    site = awkward_site(simulated=True)
    write_site(replace(site, readings=site.readings.assign(edited=["<b>PPV</b> was 9", *[""] * 31])), "site.gpkg")
    page = report("site.gpkg", *options)
    assert all(name in words(page) for name in (*NAMES, site.settings.name, "<b>PPV</b> was 9"))
    assert not any(markup in page for markup in ("<b>Lee", "<u>lorry", "<i>North", "<i>1", "<b>PPV<"))
    assert "Simulated data. These readings were made by a computer" in words(page)
    assert '@top-center { content: "SIMULATED DATA' in page


def test_us_units_reach_every_figure(report):
    page = report("site.gpkg", "--planned", "--charge", 45.359237, "--show", "us")
    assert "Planned charge 100 lb" in words(page)
    assert not re.search(r"mm/s|\bkg\b|\d m\b", words(page))
    limit = next(trace for trace in charts(page)[0]["data"] if trace["name"] == "Limit")
    assert (charts(page)[0]["layout"]["xaxis"]["title"]["text"], limit["mode"]) == ("Distance (ft)", "lines")


@pytest.mark.parametrize(
    "options",
    [
        ["--from", "2026-03-04", "--show", "us"],
        ["--planned", "--confidence", 0.99, "--constants", "900,1.5"],
        ["--charge", 1 / 3, "--model", "terrain", "--seed", 3, "--limit", "permit:6:95%:6months:max12"],
    ],
    ids=["period", "plan", "blend"],
)
def test_the_stated_command_gives_the_same_report_after_the_settings_change(report, recomputes, options):
    page = report("site.gpkg", *options)
    site = awkward_site(limit="permit:1", model="terrain", units="us", confidence=0.9)
    write_site(replace(site, plans=({"name": "later"},)), "site.gpkg")
    assert recomputes(page)


def test_the_stated_command_names_every_table_and_answer_but_no_folder(report, recomputes, tmp_path):
    site = awkward_site()
    readings = site.readings.rename(columns={"charge_kg": "Q q"})
    readings.to_csv("it's mine.csv", index=False, encoding="utf-16")
    site.receptors.to_csv("houses.csv", index=False, encoding="utf-16")
    holes = pd.DataFrame({"longitude": PIT[0], "latitude": PIT[1], "charge_kg": 20, "time_ms": [0, 5, 30]})
    holes.to_csv("holes.csv", index=False, encoding="utf-16")
    answers = ["--encoding", "utf-16", "--column", "Q q=charge_kg", "--units", "metric", "--model", "law"]
    page = report(tmp_path / "it's mine.csv", "--receptors", tmp_path / "houses.csv", "--holes", "holes.csv", *answers)
    assert in_order(words(page), "Planned charge 40 kg", "Appendix: the holes")
    assert tmp_path.name not in page
    assert recomputes(page)


@pytest.mark.parametrize("holes", [(), ((*PIT, 20.0, 0.0), (PIT[0] + 1e-4, PIT[1], 25.0, 17.0))], ids=["shot", "holes"])
def test_a_report_with_its_data_recomputes_and_gives_nothing_else_away(recomputes, holes):
    site = replace(awkward_site(tile_url="tiles/{z}/{x}/{y}?key=secret"), plans=({"name": "secret"},))
    planned = Planned(vibcore.fit(site.readings, "law"), site, (Shot(*PIT, 25.0, holes=holes),))
    archive = zipfile.ZipFile(io.BytesIO(with_its_data(planned.with_scenario, "a.html", plan_report(planned))))
    archive.extractall()
    assert b"secret" not in archive.read(archive.namelist()[1])
    assert recomputes(archive.read("a.html").decode())


def test_changed_data_is_noticed(command):
    site = awkward_site()
    quieter = replace(site, readings=site.readings.assign(ppv_mm_s=site.readings["ppv_mm_s"].clip(upper=10)))
    moved_house = replace(site, receptors=site.receptors.assign(latitude=site.receptors["latitude"] + 1e-7))
    assert len({data_hash(each) for each in (site, read_site("site.gpkg"), quieter, moved_house)}) == 3
    code, _, errors = command("report", "site.gpkg", "--data-hash", data_hash(quieter)[:16], "-o", "a.html")
    assert (code, "not the data" in errors, Path("a.html").exists()) == (2, True, False)


def test_a_collapse_is_reported_by_the_same_code(report, recomputes):
    write_site(read_site(example_path("chimney")), "chimney.gpkg")
    page = report("chimney.gpkg", "--topple", 200, "--model", "law")
    assert in_order(words(page), "planned collapse", "simulated data only", "Heaviest structure", "towards 200°")
    assert recomputes(page)


def test_a_collapse_beyond_its_data_shows_no_result(report):
    text = words(report(example_path("fall-tests"), "--mass", 3e6, "--height", 60, "--model", "law"))
    assert "Cannot assess Cannot assess" in text
    assert not re.search("Limit line|Heaviest|Chance (of any|over)|Complies", text)


def test_readings_that_fit_no_model_and_an_empty_site_still_get_a_report(report):
    site = awkward_site()
    write_site(replace(site, readings=site.readings.assign(charge_kg=float("nan"))), "site.gpkg")
    assert in_order(words(report("site.gpkg")), "Exceeds", "No model can be fitted")
    write_site(Site(), "site.gpkg")
    assert in_order(words(report("site.gpkg")), "Not monitored", "There is no map", "No readings yet")
    assert in_order(words(report("site.gpkg", AT, "--charge", 50)), "No verdict", "No readings yet")


def test_a_long_table_keeps_its_worst_rows_and_says_what_it_left(report):
    site = awkward_site()
    far = pd.concat([site.receptors[-1:]] * MOST_ROWS + [site.receptors[:1]], ignore_index=True)
    write_site(replace(site, receptors=far), "site.gpkg")
    assert in_order(words(report("site.gpkg", "--planned")), f"{NAMES[0]} ▲ May exceed", "1 more rows are not printed")


def test_the_map_is_true_to_its_scale_bar():
    plan = ReportMap(Site(), (*moved(*PIT, -500, -100), *moved(*PIT, 500, 100)))
    middle, east, north = plan.pixels([PIT, moved(*PIT, 200, 0), moved(*PIT, 0, 200)])
    assert plan.scale_bar == (pytest.approx(136, abs=0.2), "200 m")
    assert [*middle, *(east - middle), *(north - middle)] == pytest.approx([340, 210, 136, 0, 0, -136], abs=0.2)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["-o", "site.gpkg"], "would be overwritten"),
        (["-o", "other.gpkg"], "would be overwritten"),
        (["--receptors", "houses.csv", "-o", "houses.csv"], "would be overwritten"),
        (["-o", "a.pdf"], "print the .html"),
        (["-o", "nowhere/a.html"], "no folder"),
        (["--from", "2026-03-05", "--to", "2026-03-04", "-o", "a.html"], "before it starts"),
        (["--from", "2026-03-05", "--charge", 5, "-o", "a.html"], "no planned shot"),
    ],
)
def test_a_bad_request_changes_no_file(command, options, said):
    write_site(Site(), "other.gpkg")
    awkward_site().receptors.to_csv("houses.csv", index=False)
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    code, _, errors = command("report", "site.gpkg", *options)
    assert (code, said in errors) == (2, True), errors
    assert {path: path.read_bytes() for path in Path().glob("*.*")} == before
