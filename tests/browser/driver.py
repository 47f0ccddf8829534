"""Starts the dashboard and drives it in Chromium, for tests and benchmarks."""

import io
import os
import re
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from vibcore.report.field_image import rgb
from vibcore.report.markers import LIMIT_RED

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
SERVE = [sys.executable, "-m", "vibcore", "serve", "--port=0", "--no-browser"]
PATIENCE_MS = 60_000


@contextmanager
def server(command, data_folder, log, cwd=None, started=lambda process_id: None):
    """Runs the command while the block lasts, and gives the address that it prints. It ends with a slash."""
    environment = os.environ | {"VIBCORE_HOME": str(data_folder), "PYTHONUNBUFFERED": "1"}
    with log.open("a") as errors:
        words = [str(word) for word in command]
        process = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=errors, text=True, env=environment, cwd=cwd)
    with process:
        try:
            started(process.pid)
            address = next((found[0] for line in process.stdout if (found := re.search(r"http://\S+", line))), None)
            assert address, log.read_text()
            yield address.rstrip("/") + "/"
        finally:
            process.kill()


def status(url, method="GET", headers=None):
    address = urlsplit(url)
    with closing(HTTPConnection("127.0.0.1", address.port, timeout=60)) as connection:
        connection.request(method, address.path, headers=headers or {})
        return connection.getresponse().status


def socket_status(url, origin=None):
    try:
        with connect(url, origin=origin, proxy=None, open_timeout=60) as stream:
            return stream.response.status_code
    except InvalidStatus as refusal:
        return refusal.response.status_code


@contextmanager
def chromium():
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM, args=offline) as browser:
        yield browser


def local_page(browser, width=1440, height=900):
    context = browser.new_context(viewport={"width": width, "height": height})
    context.set_default_timeout(PATIENCE_MS)
    page = context.new_page()
    page.foreign = []

    def refuse(route):
        page.foreign.append(route.request.url)
        route.abort()

    context.route(re.compile(r"^(?!http://127\.0\.0\.1[:/]|data:|blob:)"), refuse)
    return page


def settle(page, after_ms=300):
    """Waits until the page's script has run and its elements are drawn."""
    page.wait_for_timeout(after_ms)
    page.locator(".st-key-site").wait_for(state="attached")
    page.locator('[data-test-script-state="notRunning"]').wait_for()
    page.wait_for_function("!document.querySelector('[data-testid=stSkeleton]')")


def choose(page, label, option):
    """Picks from a select box, by the start of the option's words."""
    box = page.get_by_role("combobox", name=label)
    box.scroll_into_view_if_needed()
    page.wait_for_timeout(200)  # A scroll closes the list.
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()
    settle(page)


def enter(page, label, value):
    """Types into a number box."""
    box = page.get_by_role("spinbutton", name=label)
    box.fill(str(value))
    box.press("Enter")


def click_map(page, across, down):
    """Clicks the first map, at shares of its width and height."""
    box = page.get_by_test_id("stDeckGlJsonChart").first.bounding_box()
    spot = box["x"] + across * box["width"], box["y"] + down * box["height"]
    # As a hand does, hover first. The first pick compiles shaders, which would stretch a click into a long press.
    page.mouse.move(*spot)
    page.wait_for_timeout(500)
    page.evaluate("new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
    page.mouse.click(*spot)


def wait_for_limit_line(page):
    """Until the map shows a long stroke of the line's red, round warm bands of the field."""
    for _ in range(60):
        image = Image.open(io.BytesIO(page.get_by_test_id("stDeckGlJsonChart").first.screenshot())).convert("RGB")
        pixels = np.array(image, int)
        red, warm = (pixels == rgb(LIMIT_RED)).all(axis=2), pixels[..., 0] - pixels[..., 2] > 60
        if red.sum() > 600 and warm.sum() > 10 * red.sum():
            return
        page.wait_for_timeout(500)
    raise AssertionError(f"{red.sum()} pixels of limit line, and {warm.sum()} of field")
