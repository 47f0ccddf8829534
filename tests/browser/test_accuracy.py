"""The Accuracy page as a regulator reads it."""

from playwright.sync_api import expect

from data.simulate import Quarry
from tests.browser import driver
from vibcore.files.site_file import write_site
from vibcore.readings import check_readings
from vibcore.report.accuracy import trust_summary
from vibcore.site import Site
from vibcore.validation import validate


def test_the_page_gives_the_librarys_scores_and_every_tab_draws(page, serve, tmp_path):
    quarry = Quarry(seed=7, stations=8)
    site = Site(readings=check_readings(quarry.readings(32)), receptors=quarry.houses(6))
    write_site(site, tmp_path / "site.gpkg")
    page.goto(serve(tmp_path / "site.gpkg") + "accuracy")
    expect(page.locator(".headline")).to_have_text(trust_summary(validate(site.readings, ["auto"]).scores, "auto")[0])
    tabs = {
        "Forecast against measured": "Over its 95 % bound",
        "Site law": "2σ line: K =",
        "Loud and quiet ground": "PPV over or under the site law (%)",
        "Where to monitor next": "Expected after 5 recorded shots",
        "Inside the model": "At a monitored place",
    }
    for tab, words in tabs.items():
        page.get_by_role("tab", name=tab).click()
        expect(page.get_by_text(words).first).to_be_visible()
        driver.settle(page)
