import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import choose, settle
from vibcore.files.site_file import read_site, write_site
from vibcore.readings import check_readings
from vibcore.site import Settings, Site


def test_a_permit_entered_on_the_page_changes_the_verdict_and_opens_a_ledger(page, serve, tmp_path):
    readings = pd.DataFrame({"ppv_mm_s": [2] * 11 + [7], "time": pd.date_range("2026-03-02 12:30", periods=12)})
    readings = readings.assign(station="M1", charge_kg=50, blast_longitude=10.0, blast_latitude=50.0)
    readings = readings.assign(station_longitude=10.004, station_latitude=50.0)
    houses = pd.DataFrame({"name": ["*Mill*", "Lodge"], "longitude": [10.004, 10.005], "latitude": 50.0})
    path = tmp_path / "quarry.gpkg"
    write_site(Site(check_readings(readings), receptors=houses, settings=Settings(model="law")), path)

    page.goto(serve(path) + "compliance")
    expect(page.get_by_text("The worst is *Mill*: 7 mm/s against 5 mm/s")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Limits").click()
    expect(page.get_by_role("combobox", name="Vibration limit")).to_have_value("DIN 4150-3: dwellings")
    choose(page, "Vibration limit", "own permit")
    choose(page, "Must be kept by", "So many")
    page.get_by_role("spinbutton", name="Limit (mm/s)").fill("6")
    page.get_by_role("button", name="Use this limit").click()
    expect(page.get_by_text("Some blasts were over it, as a share rule allows")).to_be_visible()
    assert read_site(path).settings.limit == "permit:6:9of10"

    page.keyboard.press("Escape")
    page.get_by_role("tab", name="Ledger").click()
    expect(page.get_by_test_id("stMetric").filter(has_text="Blasts over the limit")).to_contain_text("1 of 10")
    page.get_by_role("tab", name="Complaint").click()
    expect(page.get_by_role("heading", name="7 mm/s")).to_be_visible()
    choose(page, "House", "Lodge")
    expect(page.get_by_text("Estimated, not measured")).to_be_visible()
    page.get_by_role("tab", name="Record audit").click()
    expect(page.get_by_text("not checked (no calibration date before the blast)")).to_be_visible()

    page.get_by_role("button", name="Report").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    assert len(pd.read_csv(download.value.path())) == len(readings)
