"""The Forecast page in Chromium, against a bare Streamlit page that swaps a ready bitmap and its contours."""

import json
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

import pandas as pd
from playwright.sync_api import Browser

from benchmarks import page_tools as tools
from benchmarks.sites import scratch
from pages.parts.basemaps import map_style
from pages.parts.map import camera_for
from tests.browser import driver
from vibcore import fit
from vibcore.files.site_file import read_site
from vibcore.files.sites import example_path
from vibcore.report.field_extent import opening_view
from vibcore.report.field_image import field_png
from vibcore.report.field_layers import draw_field
from vibcore.scenario import opening_shots

ROUNDS, REPAINTS = 3, 5
_LOCAL = ["--server.address=127.0.0.1", "--server.port=0", "--server.headless=true", "--browser.gatherUsageStats=false"]
_LEAN = ["--server.fileWatcherType=none", "--runner.postScriptGC=false", "--runner.magicEnabled=false"]


def bare_command(folder: Path) -> list[object]:
    """The bare page is given the example's own pictures, background and camera."""
    site = read_site(example_path("quarry"))
    model, [shot] = fit(site.readings), opening_shots(site)
    view = opening_view(model, site, [shot])
    drawings = [draw_field(model, site, [replace(shot, charge_kg=kg)], "bound", view) for kg in (20, 25, 30)]
    frames = [
        (field_png(it.values, it.bands, it.hatched), [line.round(6).tolist() for at in it.contours for line in at])
        for it in drawings
    ]
    made = {"frames": frames, "bounds": drawings[0].grid.bounds, "style": map_style(site.settings)}
    (folder / "ready.json").write_text(json.dumps(made | {"camera": vars(camera_for(view, 1000, 640))}))
    script = Path(__file__).with_name("page_bare.py")
    return [sys.executable, "-m", "streamlit", "run", script, *_LOCAL, *_LEAN, "--", folder / "ready.json"]


def one_round(browser: Browser, command: Sequence[object], folder: Path, bare: bool) -> dict[str, float]:
    with tools.timed_tab(browser) as page:
        started = time.time()
        with driver.server(command, folder / "sites", folder / "log") as url:
            page.goto(url, wait_until="commit")
            taken = {"Start, until the map is drawn": tools.painted_at(page) - started}
            time.sleep(2)
            acts = {
                "Change the charge": tools.change_charge,
                "Move the blast, by typing": tools.change_charge if bare else tools.type_position,
                "Move the blast, by a click": tools.click_map,
            }
            return taken | {work: tools.repaint_s(page, act, REPAINTS) for work, act in acts.items()}


def main(rounds: int = ROUNDS) -> None:
    with scratch() as folder, driver.chromium() as browser:
        commands: dict[str, Sequence[object]] = {"Vibcore (s)": driver.SERVE, "Bare page (s)": bare_command(folder)}
        runs: dict[str, list[dict[str, float]]] = {name: [] for name in commands}
        for _ in range(rounds):
            for name, command in commands.items():
                runs[name].append(one_round(browser, command, folder, command is not driver.SERVE))
    table = pd.DataFrame({name: pd.DataFrame(taken).apply(median) for name, taken in runs.items()})
    print(f"The example quarry at 1440 × 900: medians of {rounds} starts, each with {REPAINTS} repaints of each kind")
    print(table.assign(Ratio=table.iloc[:, 0] / table.iloc[:, 1], Target="at most 1.5").round(2).to_string())
