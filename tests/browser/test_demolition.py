import pytest
from playwright.sync_api import expect

from tests.browser import driver
from tests.browser.driver import settle


def press(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()
    settle(page)


def enter(page, label, value):
    driver.enter(page, label, value)
    settle(page)


@pytest.fixture
def headline(page, serve):
    page.goto(serve() + "demolition")
    return page.locator(".headline")


def test_from_the_example_chimney_to_a_verdict_and_its_report(page, headline):
    press(page, "Open the example chimney")
    expect(headline).to_contain_text("of 14 receptors may exceed")
    expect(page.locator(".fact").first).to_contain_text("Limited by 1 Canal Street")
    page.locator(".st-key-use-mass_kg button").click()
    expect(headline).to_contain_text("All 14 receptors stay inside their limits")
    mass = page.get_by_role("spinbutton", name="Mass (t)")
    expect(mass).not_to_have_value("3000")
    lighter = float(mass.input_value())
    assert lighter < 3000

    press(page, "Report")
    with page.expect_download() as download:
        page.get_by_test_id("stDownloadButton").first.get_by_role("button").click()
    report = download.value.path().read_text()
    assert f"A structure of {lighter:,.0f} t, 120 m tall" in report and "All 14 receptors stay inside" in report
    page.keyboard.press("Escape")

    enter(page, "Mass (t)", 3000)
    enter(page, "Bearing", 270)
    expect(page.locator(".note")).to_contain_text("Metro tunnel lies in the path of the fall")
    press(page, "Direction of fall", "tab")
    press(page, "Fell it towards")
    expect(headline).to_contain_text("All 14 receptors stay inside their limits")


def test_a_3000_t_chimney_cannot_be_assessed_from_2_kg_cubes(page, headline):
    press(page, "Open the example fall tests")
    expect(headline).to_contain_text("Cannot assess 14 of 14 receptors: 9.5 million times")
    expect(page.get_by_role("spinbutton", name="Mass (t)")).to_have_value("3000")
    expect(page.locator(".legend")).not_to_contain_text("Limit line")
    press(page, "Analysis", "tab")
    expect(page.get_by_text("Pearson r =")).to_have_count(6)
    press(page, "Impact force", "tab")
    expect(headline).to_contain_text("Sand cushion: the peak force is 7.2 % of that on bare concrete")


def test_a_new_site_passes_on_its_own_constants_and_never_on_the_screening_formula(page, headline):
    press(page, "Start a demolition site")
    press(page, "Load")
    houses = {"name": "houses.csv", "mimeType": "text/csv", "buffer": b"Name,Latitude,Longitude\nMill,50.004,10\n"}
    page.locator("input[type=file]").set_input_files(houses)
    expect(headline).to_contain_text("Click the map")
    page.keyboard.press("Escape")
    enter(page, "Latitude", 50)
    enter(page, "Longitude", 10)
    expect(headline).to_contain_text("Cannot assess 1 of 1 receptor: unverified estimate")
    press(page, "Site constants")
    page.get_by_role("spinbutton", name="Kt").fill("3")
    page.get_by_role("spinbutton", name="β").fill("-1.7")
    press(page, "Use these constants")
    expect(headline).to_contain_text("The receptor stays inside its limit")
    expect(page.locator(".note")).to_contain_text("your own site constants")
