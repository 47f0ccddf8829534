"""The presentation view, and the read-only server that shares it. Both stay on loopback here."""

import re
import shutil
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from data.simulate import Quarry
from tests.browser import driver
from tests.browser.visitor import visit
from vibcore.files.site_file import read_site, write_site
from vibcore.files.sites import example_path

SHARE = ("--share", "--address=127.0.0.1")
OTHER_PAGES = ("forecast", "data", "accuracy", "compliance", "demolition", "methods")


@pytest.fixture
def site_file(tmp_path):
    return shutil.copy(example_path("quarry"), tmp_path / "site.gpkg")


def test_a_link_restores_the_scenario_and_the_slider_shows_what_was_measured(page, serve):
    page.goto(serve())
    driver.enter(page, "Charge per delay", 61)
    expect(page.locator(".st-key-desk")).to_contain_text("With 61 kg")
    planned = page.locator(".headline").inner_text()
    page.get_by_test_id("stTopNavLink").filter(has_text="Present").click()
    expect(page).to_have_url(re.compile("kg=61"))
    page.reload()
    expect(page.locator(".headline")).to_have_text(planned)
    driver.wait_for_limit_line(page)

    readings = read_site(example_path("quarry")).readings
    last = readings[readings["time"] == readings["time"].max()]
    page.get_by_role("slider").press("ArrowLeft")
    expect(page.locator(".headline")).to_contain_text(f"{last['blast_id'].iloc[0]}, {last['charge_kg'].iloc[0]} kg")
    measured = page.locator(".headline").inner_text()
    assert any(f"{row.station}, at {row.ppv_mm_s:.3g} mm/s" in measured for row in last.itertuples())
    page.get_by_text("3D", exact=True).click()
    expect(page).to_have_url(re.compile("relief=true"))
    page.reload()
    expect(page.locator(".headline")).to_have_text(measured)
    driver.wait_for_limit_line(page)


def test_without_the_link_nothing_is_given(page, serve, tmp_path):
    village = replace(read_site(example_path("quarry")), receptors=Quarry().houses(200))  # So many travel as a file.
    write_site(village, site_file := tmp_path / "village.gpkg")
    link, fetched = serve(site_file, *SHARE), set()
    page.on("request", lambda request: fetched.add(request.url))
    page.goto(link.rstrip("/"))
    expect(page.locator(".headline")).to_contain_text("may exceed")
    driver.wait_for_limit_line(page)
    secret, port = urlsplit(link).path.strip("/"), urlsplit(link).port
    paths = {url.removeprefix(link) for url in fetched if url.startswith(link)}
    media = [path for path in paths if path.startswith("media/")]
    assert len(secret) >= 32
    assert {driver.status(link + path) for path in media} == {200}
    for start in ("", f"{secret[:-1]}/", f"{secret}x/"):
        root = f"127.0.0.1:{port}/{start}"
        asked = [*sorted(paths)[:20], *media, *OTHER_PAGES, "present", "_stcore/health", "_stcore/metrics"]
        assert {driver.status(f"http://{root}{path}") for path in asked} == {403}
        assert driver.socket_status(f"ws://{root}_stcore/stream") == 403


def test_with_the_link_only_that_view_is_given_and_nothing_changes(serve, site_file, data_folder):
    before, link = site_file.read_bytes(), serve(site_file, *SHARE)
    with visit(link) as tab:
        for name in (*OTHER_PAGES, ""):
            tab.run(name, query="site=example.chimney")
            assert tab.pages == ["Present"]
            assert any("of 14 houses" in each.body for each in tab.all("html"))
            kinds = {element.WhichOneof("type") for element in tab.elements}
            assert not kinds & {"button", "download_button", "file_uploader", "text_input", "number_input"}
        assert "from anything" in tab.run(query="at=8,47&kg=30").all("alert")[0].body
    assert {driver.status(f"{link}_stcore/upload_file/a/b", method) for method in ("PUT", "POST", "DELETE")} == {403}
    assert site_file.read_bytes() == before
    assert not list(data_folder.glob("*"))


def test_each_start_has_its_own_link(serve):
    assert urlsplit(serve(*SHARE)).path != urlsplit(serve(*SHARE)).path
