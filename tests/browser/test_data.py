import pandas as pd
import pytest
from playwright.sync_api import expect

import vibcore
from tests.browser.driver import choose, settle
from tests.files import ROWS, text, written
from vibcore.files.site_file import read_site, write_site
from vibcore.readings.merge import add_readings
from vibcore.site import Settings, Site


def drop(page, *paths):
    settle(page)
    page.locator("input[type=file]").first.set_input_files(paths)


def edit_cell(page, across, row, words):
    """Tables are drawn on a canvas, in rows of 35 pixels."""
    page.get_by_test_id("data-grid-canvas").first.dblclick(position={"x": across, "y": 35 * row + 52}, force=True)
    page.locator("#portal input, #portal textarea").first.fill(words)
    page.wait_for_timeout(200)
    page.keyboard.press("Enter")
    settle(page)


def test_the_brazilian_mine_as_kept_from_upload_to_map(page, serve, field_data, data_folder):
    kept = field_data / "brazil-iron-mine-as-kept.xlsx"
    page.goto(serve())
    settle(page)
    page.get_by_role("button", name="Load").first.click()
    expect(page.get_by_text("as you keep them")).to_be_visible()
    drop(page, kept)
    expect(page.get_by_text("does not say in which grid")).to_be_visible()
    choose(page, "Grid of the positions", "EPSG:31983")
    choose(page, "Unit of frequency", "Hz")
    expect(page.get_by_test_id("stDeckGlJsonChart")).to_be_visible()
    assert not list(data_folder.glob("*.gpkg"))
    page.get_by_role("button", name="Confirm and add").click()
    expect(page.get_by_text("158 readings, 158 in use")).to_be_visible()

    drop(page, kept)
    expect(page.get_by_text("nothing new. Already in the site: 158 rows")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="See the forecast").click()
    expect(page.get_by_role("spinbutton", name="Charge per delay")).to_be_visible()
    expect(page.get_by_test_id("stDeckGlJsonChart")).to_be_visible()
    expect(page.get_by_text("Simulated")).to_have_count(0)

    [saved] = data_folder.glob("*.gpkg")
    clean = vibcore.read_table(field_data / "brazil-iron-mine.csv")
    points = clean.filter(regex="itude|elevation|charge")
    one, other = (vibcore.fit(table).predict(points).to_frame() for table in (read_site(saved).readings, clean))
    pd.testing.assert_frame_equal(one, other, rtol=1e-6)


def test_clear_files_load_on_the_forecast_page_into_a_site_of_their_own(page, serve, tmp_path, data_folder):
    houses = written(tmp_path, "houses.csv", "Name,Lon,Lat\n*Mill*,10.004,50\n")
    page.goto(serve())
    settle(page)
    page.get_by_role("button", name="Load").first.click()
    expect(page.get_by_text("as you keep them")).to_be_visible()
    drop(page, written(tmp_path, "north.csv", text()), houses)
    expect(page.get_by_text("Started a new site, north, with 4 readings and 1 receptor.")).to_be_visible()
    site = read_site(data_folder / "north.gpkg")
    assert (site.simulated, len(site.readings), site.receptors["name"].tolist()) == (False, 4, ["*Mill*"])


def test_a_reading_is_edited_in_us_units_and_a_receptor_placed_on_the_map(page, serve, tmp_path):
    readings = pd.DataFrame(ROWS, columns=["charge_kg", "distance_m", "ppv_mm_s"])
    houses = pd.DataFrame({"name": ["West", "East"], "longitude": [10, 10.01], "latitude": [50, 50.006]})
    path = tmp_path / "quarry.gpkg"
    write_site(add_readings(Site(receptors=houses, settings=Settings(units="us")), readings).site, path)
    page.goto(serve(path) + "data")
    settle(page)
    width = page.get_by_test_id("data-grid-canvas").first.bounding_box()["width"]
    edit_cell(page, 0.93 * width, 1, "12.5")
    page.get_by_role("button", name="Save changes").click()
    expect(page.get_by_role("button", name="Save changes")).to_be_disabled()
    assert read_site(path).readings["frequency_hz"][1] == 12.5
    edit_cell(page, 0.5 * width, 0, "1000")
    page.get_by_role("button", name="Save changes").click()
    expect(page.get_by_role("button", name="Save changes")).to_be_disabled()
    assert read_site(path).readings.iloc[0][["distance_m", "edited"]].tolist() == [304.8, "distance_m was 300.0"]

    page.get_by_role("tab", name="Receptors").click()
    settle(page)

    def placing():
        page.get_by_test_id("stDeckGlJsonChart").first.click()
        page.wait_for_timeout(2500)
        return page.get_by_role("textbox", name="Name of the new receptor").count()

    assert any(placing() for _ in range(8))  # The map takes clicks only once it has drawn.
    page.get_by_role("textbox", name="Name of the new receptor").fill("=1+1")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_text("3 receptors")).to_be_visible()
    placed = read_site(path).receptors.iloc[2]
    assert placed["name"] == "=1+1"
    assert [placed["longitude"], placed["latitude"]] == pytest.approx([10.005, 50.003], abs=3e-4)
