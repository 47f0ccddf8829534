"""The Forecast page as a quarry manager uses it."""

from contextlib import ExitStack, closing
from dataclasses import replace

import pytest
from playwright.sync_api import expect

import vibcore
from tests.browser import driver
from vibcore.assessment import assess, headline
from vibcore.files.site_file import read_site
from vibcore.files.sites import example_path
from vibcore.scenario import forecast_receptors, opening_shots


def position(page):
    return [float(page.get_by_role("spinbutton", name=axis).input_value()) for axis in ("Longitude", "Latitude")]


def click_to_move(page, across, down):
    before = page.get_by_role("spinbutton", name="Longitude").input_value()
    driver.click_map(page, across, down)
    expect(page.get_by_role("spinbutton", name="Longitude")).not_to_have_value(before)
    driver.settle(page)
    return position(page)


def test_a_real_mine_shows_its_limit_line_and_moving_the_blast_changes_the_verdicts(page, serve, field_data, tmp_path):
    page.goto(serve(field_data / "brazil-iron-mine.csv"))
    expect(page.locator(".headline")).to_contain_text("Add houses")
    driver.wait_for_limit_line(page)
    east, north = click_to_move(page, 0.7, 0.3)
    (tmp_path / "houses.csv").write_text(f"name,latitude,longitude\n<b>Casa *1*</b>,{north + 0.001},{east}\n")
    page.get_by_role("button", name="Load").click()
    page.locator("input[type=file]").set_input_files(tmp_path / "houses.csv")
    expect(page.locator(".headline")).to_contain_text("1 of 1 house may exceed its limit; the worst is <b>Casa *1*</b>")
    page.keyboard.press("Escape")
    driver.wait_for_limit_line(page)
    click_to_move(page, 0.15, 0.85)
    expect(page.locator(".headline")).to_contain_text("The house stays inside its limit")


def test_the_camera_stays_where_it_was_left_and_the_background_can_be_switched_off(page, serve):
    page.goto(url := serve())
    driver.wait_for_limit_line(page)
    unmoved = click_to_move(page, 0.42, 0.45)
    page.mouse.move(1200, 700)
    page.mouse.down()
    page.mouse.move(1050, 700, steps=3)
    page.wait_for_timeout(400)
    page.mouse.up()
    panned = click_to_move(page, 0.42, 0.45)
    assert panned[0] - unmoved[0] > 0.001

    driver.enter(page, "Longitude", unmoved[0])
    driver.enter(page, "Charge per delay", 12)
    page.get_by_role("radio", name="Median").click()
    page.get_by_role("button", name="Map", exact=True).click()
    page.get_by_text("None", exact=True).click()
    expect(page.locator(".st-key-site")).to_contain_text("my copy")
    page.keyboard.press("Escape")
    driver.settle(page)
    assert click_to_move(page, 0.42, 0.45) == pytest.approx(panned, abs=1e-4)

    assert page.foreign
    assert page.url != url
    page.foreign.clear()
    page.reload()
    driver.wait_for_limit_line(page)
    assert page.foreign == []


def test_five_browsers_at_once_each_get_their_own_right_answer(browser, serve):
    url, site = serve(), read_site(example_path("quarry"))
    model, [shot] = vibcore.fit(site.readings), opening_shots(site)
    shots = [replace(shot, charge_kg=14.0 + 7 * turn, longitude=round(140.079 + 5e-4 * turn, 6)) for turn in range(5)]
    expected = [headline(assess(forecast_receptors(model, site, [each]), site), site) for each in shots]
    assert len(set(expected)) == 5
    with ExitStack() as stack:
        pages = [driver.local_page(browser, 700, 500) for _ in shots]
        for page in pages:
            stack.enter_context(closing(page.context))
            page.goto(url, wait_until="commit")
        for label, figure in (("Charge per delay", "charge_kg"), ("Longitude", "longitude")):
            for page, each in zip(pages, shots, strict=True):
                driver.enter(page, label, getattr(each, figure))
        for page, sentence in zip(pages, expected, strict=True):
            expect(page.locator(".headline")).to_have_text(sentence)
