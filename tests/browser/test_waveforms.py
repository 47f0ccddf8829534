import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driver import settle
from tests.test_waveforms import VERTICAL, instantel_text, logger_csv
from vibcore.demolition.job import new_site
from vibcore.files.site_file import read_site, write_site
from vibcore.geometry import moved
from vibcore.site import Site


def drop(page, **files):
    uploader = page.get_by_test_id("stFileUploader").filter(has_text="full-waveform").locator("input")
    uploader.set_input_files(
        [{"name": f"{n}.csv", "mimeType": "text/csv", "buffer": t.encode()} for n, t in files.items()]
    )


def test_a_seismographs_files_become_readings_joined_to_the_blast_log(page, serve, tmp_path):
    log = pd.DataFrame({"blast_id": ["B1"], "time": pd.Timestamp("2026-06-10 13:58"), "charge_kg": 40.0})
    mill = dict(zip(("longitude", "latitude"), moved(10, 50, 300, 0), strict=True))
    houses = pd.DataFrame([{"name": "Mill, east wall"} | mill])
    write_site(
        Site(blasts=log.assign(blast_longitude=10.0, blast_latitude=50.0), receptors=houses),
        path := tmp_path / "a.gpkg",
    )
    page.goto(serve(path) + "data")
    page.get_by_role("tab", name="Waveforms").click()
    clipped = instantel_text(vertical=(2 * VERTICAL).clip(-6, 6)).replace("Mill, east wall", "Lodge")
    drop(page, lodge=clipped, mill=instantel_text(), notes="Sunny, no wind")
    expect(page.get_by_text("notes.csv holds no columns of samples")).to_be_visible()
    expect(page.get_by_text("Clipped (vertical): the true peak is higher.", exact=True)).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    page.get_by_role("button", name="Add 2 readings").click()
    expect(page.get_by_text("Added 2 readings")).to_be_visible()
    readings = read_site(path).readings.set_index("station")
    row = readings.loc["Mill, east wall"]
    assert list(row[["ppv_mm_s", "charge_kg", "distance_m", "airblast_db"]]) == pytest.approx([4.5, 40, 300, 134], 1e-3)
    assert (row["excluded"], readings["censored"]["Lodge"]) == ("", "above")


def test_a_loggers_volts_become_a_fall_test(page, serve, tmp_path):
    write_site(new_site(units="us"), path := tmp_path / "a.gpkg")
    page.goto(serve(path) + "data")
    page.get_by_role("tab", name="Waveforms").click()
    drop(page, cube=logger_csv(factor=2))
    for label, words in {"Vertical column": "z", "Unit, once calibrated": "mm/s"}.items():
        page.get_by_role("combobox", name=label).click()
        page.get_by_role("option", name=words, exact=True).click()
        settle(page)
    for label, words in {"Samples a second": "2048", "Calibration factor": "2"}.items():
        page.get_by_role("spinbutton", name=label).fill(words)
        page.keyboard.press("Enter")
        settle(page)
    expect(page.get_by_test_id("stMetricValue")).to_have_text("0.177 in/s")
    page.get_by_test_id("data-grid-canvas").click(position={"x": 20, "y": 52}, force=True)
    for steps, words in ((4, "10"), (1, "20"), (1, "30")):
        for _ in range(steps):
            page.keyboard.press("ArrowRight", delay=100)
        page.keyboard.press("Enter")
        page.locator(".gdg-input").fill(words)
        page.keyboard.press("Enter", delay=100)
        settle(page)
    page.get_by_role("button", name="Add 1 reading").click()
    expect(page.get_by_text("Added 1 reading")).to_be_visible()
    row = read_site(path).readings.iloc[0]
    found = row[["ppv_mm_s", "mass_kg", "drop_height_m", "distance_m"]]
    assert (list(found), row["excluded"]) == (pytest.approx([4.5, 4.536, 6.096, 9.144], rel=2e-3), "")
