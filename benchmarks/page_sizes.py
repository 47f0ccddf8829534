"""Every page in Chromium, on small and large simulated sites."""

import time
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from playwright.sync_api import Browser

from benchmarks import page_tools as tools
from benchmarks.sites import SIZES, scratch, site_file
from tests.browser import driver

PAGES = ("Data", "Accuracy", "Compliance", "Demolition", "Methods", "Present")


def one_site(browser: Browser, folder: Path, site: Path) -> dict[str, float]:
    with tools.timed_tab(browser) as page:
        page.set_default_timeout(600_000)
        started = time.time()
        with driver.server([*driver.SERVE, site], folder / "sites", folder / "log") as url:
            page.goto(url, wait_until="commit")
            taken = {"Forecast: start, fit and map": tools.painted_at(page) - started}
            taken["  change the charge"] = tools.repaint_s(page, tools.change_charge, 3)
            taken["  move the blast"] = tools.repaint_s(page, tools.type_position, 3)
            allowed = page.get_by_role("radio", name="Allowed charge")
            count, started = page.evaluate("painted.length"), time.time()
            allowed.click()
            taken["  allowed-charge map"] = tools.painted_at(page, count + 1) - started
            for name in PAGES:
                started = time.time()
                page.get_by_test_id("stTopNavLink").filter(has_text=name).click()
                page.wait_for_function(f"document.title.startsWith('{name}')")
                driver.settle(page, after_ms=0)
                taken[f"{name}: first opening"] = time.time() - started
    return taken


def main(sizes: Sequence[tuple[int, int]] = SIZES) -> None:
    with scratch() as folder, driver.chromium() as browser:
        taken = {size: one_site(browser, folder, site_file(folder, *size)) for size in sizes}
    print("Seconds in Chromium at 1440 × 900, on simulated quarries")
    print(pd.DataFrame(taken).rename_axis(columns=["Readings", "Receptors"]).round(2).to_string())
