"""The server's memory over 500 changes of charge and position, none of them repeated. Linux only."""

import re
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.sites import scratch
from data.simulate import CENTRE
from tests.browser import driver
from tests.browser.visitor import visit

INTERACTIONS, EVERY = 500, 100


def resident_mib(process_id: int) -> float:
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{process_id}/status").read_text())[0]) / 1024


def main() -> None:
    if sys.platform != "linux":
        print("Skipped: the server's memory is read from Linux's /proc.")
        return
    random, started = np.random.default_rng(0), list[int]()
    with (
        scratch() as folder,
        driver.server(driver.SERVE, folder / "sites", folder / "log", started=started.append) as url,
        visit(url) as tab,
    ):
        tab.run()
        print(f"The example quarry\nInteractions  Server (MiB)  Each (ms)\n{0:12}{resident_mib(started[0]):14.0f}")
        for done in range(EVERY, INTERACTIONS + 1, EVERY):
            clock = time.perf_counter()
            for _ in range(EVERY // 2):
                tab.run(numbers={"charge": random.uniform(10, 40)})
                tab.run(numbers={"longitude": CENTRE[0] + random.uniform(-1e-3, 1e-3)})
            print(f"{done:12}{resident_mib(started[0]):14.0f}{(time.perf_counter() - clock) * 1000 / EVERY:11.0f}")
