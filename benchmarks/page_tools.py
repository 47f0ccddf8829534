"""What the page benchmarks share: a stopwatch inside the browser."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median
from typing import Any

from playwright.sync_api import Browser, Page

from data.simulate import CENTRE
from tests.browser import driver

# A map has repainted when a new field has gone to the graphics card and the frame that shows it has been rendered.
_STOPWATCH = """
window.painted = [];
for (const kind of ["keydown", "pointerup"]) addEventListener(kind, () => { window.acted = Date.now(); }, true);
const calls = WebGL2RenderingContext.prototype;
const watch = (name, before) => {
    const call = calls[name];
    calls[name] = function (...given) { before(this, given); return call.apply(this, given); };
};
for (const name of ["texImage2D", "texSubImage2D"]) watch(name, (gl, given) => {
    if (given.some((image) => image instanceof ImageBitmap && image.height === 640)) gl.fresh = true;
});
for (const name of ["drawElements", "drawElementsInstanced"]) watch(name, (gl) => {
    if (!gl.fresh || gl.getParameter(gl.DRAW_FRAMEBUFFER_BINDING)) return;
    gl.fresh = false;
    queueMicrotask(() => {
        gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
        painted.push(Date.now());
    });
});
"""


@contextmanager
def timed_tab(browser: Browser) -> Iterator[Page]:
    page = driver.local_page(browser)
    page.add_init_script(_STOPWATCH)
    try:
        yield page
    finally:
        page.context.close()


def painted_at(page: Page, count: int = 1) -> float:
    """When the map was painted for this time, in seconds on the clock."""
    page.wait_for_function(f"painted.length >= {count}", polling=50, timeout=120_000)
    return page.evaluate(f"painted[{count - 1}]") / 1000


def repaint_s(page: Page, act: Callable[[Page, int], Any], times: int) -> float:
    """The median time from a key or a click until the map has repainted. The first is not counted."""
    taken = []
    for turn in range(times + 1):
        page.locator('[data-test-script-state="notRunning"]').wait_for()
        time.sleep(0.5)
        count = page.evaluate("painted.length")
        act(page, turn)
        taken.append(painted_at(page, count + 1) - page.evaluate("acted") / 1000)
    return median(taken[1:])


def change_charge(page: Page, turn: int) -> None:
    driver.enter(page, "Charge per delay", 21 + turn)


def type_position(page: Page, turn: int) -> None:
    driver.enter(page, "Longitude", round(CENTRE[0] + 1e-4 * turn, 6))


def click_map(page: Page, turn: int) -> None:
    driver.click_map(page, 0.42 + 0.035 * turn, 0.48)  # Clear of the last one's marker.
