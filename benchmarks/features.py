"""Each feature from Python and as a command, on small and large simulated sites."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd

import vibcore
from benchmarks.sites import SIZES, scratch, simulated_site
from vibcore.files.samples import read_samples
from vibcore.files.site_file import read_site, write_site
from vibcore.files.waveforms import Setup, read_waveform
from vibcore.papers.fill import fill
from vibcore.planning import make_plan
from vibcore.report.outputs import period_output, plan_output
from vibcore.report.period_report import Period
from vibcore.report.planned import Planned
from vibcore.scenario import opening_shots
from vibcore.validation import validate
from vibcore.waveform import waveform_readings

_LOGGER = Setup({"radial": "2", "transverse": "3", "vertical": "4"}, rate_hz=1024, unit="mm/s")


def _seconds(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def _logger_file(path: Path) -> Path:
    """Eight seconds of three axes, at 1,024 samples a second."""
    time = np.arange(8192) / 1024
    pulse = np.sin(2 * np.pi * 20 * time) * np.exp(-((time - 2) ** 2) * 4)
    axes = {"Time (s)": time, "Radial (mm/s)": 3 * pulse, "Transverse (mm/s)": pulse, "Vertical (mm/s)": 2 * pulse}
    pd.DataFrame(axes).to_csv(path, index=False)
    return path


def one_site(folder: Path, readings: int, receptors: int) -> Iterator[tuple[tuple[str, str], float]]:
    """In Python the model is fitted once, for every quantity. Each command starts, reads and fits for itself."""
    site, stored = simulated_site(readings, receptors), folder / "site.gpkg"
    table, points, logger = folder / "readings.csv", folder / "points.csv", _logger_file(folder / "logger.csv")
    gaps = site.readings.assign(ppv_mm_s=site.readings["ppv_mm_s"].mask(site.readings.index % 10 == 0))
    targets = site.receptors.drop(columns="name").add_prefix("station_").assign(charge_kg=27)
    targets = targets.assign(**site.readings.filter(like="blast_l").iloc[0])
    gaps.to_csv(table, index=False)
    targets.to_csv(points, index=False)
    yield ("save the site", "Python"), _seconds(lambda: write_site(site, stored))
    yield ("open the site", "Python"), _seconds(lambda: read_site(stored))

    start = perf_counter()
    model, shots = vibcore.fit(site.readings), opening_shots(site)
    model.predict(targets.head(1)).to_frame(also=model.quantities)
    yield ("fit", "Python"), perf_counter() - start
    features: dict[str, tuple[Callable[[], object], list[object]]] = {
        "read": (lambda: vibcore.read_table(table), ["read", table]),
        "predict": (lambda: model.predict(targets).to_frame(), ["predict", stored, "--at", points]),
        "plan": (lambda: make_plan(model, site, shots), ["plan", stored]),
        "fill": (lambda: fill(gaps), ["fill", table]),
        "validate": (lambda: validate(site.readings), ["validate", stored]),
        "blast report": (
            lambda: plan_output(Planned(model, site, shots), "html"),
            ["report", stored, "--planned", "-o", folder / "plan.html"],
        ),
        "period report": (
            lambda: period_output(Period(site, None, None), "html", model),
            ["report", stored, "-o", folder / "period.html"],
        ),
        "GeoTIFF": (
            lambda: plan_output(Planned(model, site, shots), "tif"),
            ["report", stored, "-o", folder / "field.tif"],
        ),
        "waveform": (
            lambda: waveform_readings([read_waveform(read_samples(logger.name, logger.read_bytes()), _LOGGER)]),
            ["waveform", logger, "--rate=1024", "--unit=mm/s", "--radial=2", "--transverse=3", "--vertical=4"],
        ),
    }
    for name, (call, words) in features.items():
        yield (name, "Python"), _seconds(call)
        start = perf_counter()
        subprocess.run([sys.executable, "-m", "vibcore", *map(str, words)], check=True, capture_output=True)
        yield (name, "command"), perf_counter() - start


def main() -> None:
    taken = {}
    for size in SIZES:
        with scratch() as folder:
            taken[size] = dict(one_site(folder, *size))
    print("Seconds, on simulated quarries")
    print(pd.DataFrame(taken).rename_axis(columns=["Readings", "Receptors"]).round(2).to_string())
