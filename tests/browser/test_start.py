"""However the dashboard is started, it answers this machine alone, and any page can be the first one asked for."""

import os
import socket
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from starlette.requests import HTTPConnection as Request

from pages.parts.gate import admits
from tests.browser import driver

ROOT = Path(__file__).parents[2]
STARTS = {
    "vibcore": driver.SERVE,
    "streamlit": [sys.executable, "-m", "streamlit", "run", ROOT / "app.py", "--server.port=0"],
}


def listeners(port):
    """The addresses on which this machine listens at a port."""
    rows = [line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()[1:]]
    found = [row[1].split(":")[0] for row in rows if row[3] == "0A" and int(row[1].split(":")[1], 16) == port]
    return [socket.inet_ntoa(bytes.fromhex(address)[::-1]) if len(address) == 8 else address for address in found]


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's table of sockets")
@pytest.mark.parametrize("start", STARTS)
def test_only_this_machine_is_served_from_any_folder(start, data_folder, tmp_path):
    with driver.server(STARTS[start], data_folder, tmp_path / "log", cwd=tmp_path) as url:
        port = urlsplit(url).port
        assert listeners(port) == ["127.0.0.1"]
        assert driver.status(url) == 200
        assert driver.status(url, headers={"Host": f"localhost:{port}"}) == 200
        assert driver.status(url, headers={"Host": "rebound.invalid"}) == 403
        stream = f"ws://127.0.0.1:{port}/_stcore/stream"
        assert driver.socket_status(stream, origin=url.rstrip("/")) == 101
        assert driver.socket_status(stream, origin="http://127.0.0.1:1") == 403


@pytest.mark.parametrize(("client", "admitted"), [("127.0.0.1", True), ("::1", True), ("192.0.2.7", False)])
def test_another_machine_is_refused_even_if_the_address_is_overridden(client, admitted):
    scope = {"type": "http", "path": "/", "client": (client, 50000), "headers": [(b"host", b"localhost:8501")]}
    assert admits(Request(scope)) is admitted


def test_an_address_is_refused_unless_the_server_is_read_only(command):
    code, _, error = command("serve", "--address=127.0.0.1")
    assert code == 2
    assert "needs --share" in error


def test_every_page_opens_by_its_link_on_a_fresh_server(page, data_folder, tmp_path):
    installed = os.environ.get("VIBCORE_INSTALLED")  # CI names the installed command here.
    start = [installed, "--port=0", "--no-browser"] if installed else STARTS["streamlit"]
    names = sorted(script.stem for script in (ROOT / "pages").glob("*.py") if script.stem != "forecast")
    with driver.server(start, data_folder, tmp_path / "log", cwd=tmp_path) as url:
        for name in [*names, ""]:
            page.goto(url + name)
            expect(page).to_have_title(f"{name.title() or 'Forecast'} · Vibcore")
            driver.settle(page)
            expect(page.locator(".st-key-site")).to_contain_text("Simulated")
        expect(page.locator(".headline")).to_contain_text("may exceed")
        expect(page.get_by_test_id("stApp")).to_have_css("color", "rgb(31, 41, 51)")
    assert "Traceback" not in (tmp_path / "log").read_text()
    assert {urlsplit(address).hostname for address in page.foreign} <= {"tile.openstreetmap.org"}
