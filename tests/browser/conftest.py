"""A real server and a real browser, both kept on loopback."""

import os
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.browser import driver

expect.set_options(timeout=driver.PATIENCE_MS)


@pytest.fixture(scope="session")
def browser():
    if not driver.CHROMIUM:
        reason = "no Chromium or Chrome on the PATH"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    with driver.chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A tab of 1440 × 900. Its requests beyond loopback are aborted, and listed in `page.foreign`."""
    page = driver.local_page(browser)
    yield page
    page.context.close()


@pytest.fixture
def serve(data_folder, tmp_path):
    """`serve(*words)` starts `vibcore serve` and gives its address. A traceback in its log fails the test."""
    log = tmp_path / "server.log"
    with ExitStack() as servers:
        yield lambda *words: servers.enter_context(driver.server([*driver.SERVE, *words], data_folder, log))
    assert not log.exists() or "Traceback" not in log.read_text(), log.read_text()
