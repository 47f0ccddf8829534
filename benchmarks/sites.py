"""Fresh simulated sites of the sizes that the speed benchmarks use."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from data.simulate import Quarry
from vibcore.files.site_file import write_site
from vibcore.readings import check_readings
from vibcore.site import Settings, Site

SIZES = tuple((readings, receptors) for readings in (100, 1000, 10_000) for receptors in (20, 5000))


@contextmanager
def scratch() -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        yield Path(folder)


def simulated_site(readings: int, receptors: int) -> Site:
    quarry = Quarry(seed=readings, stations=25 if readings <= 100 else 60)
    settings = Settings(name="Benchmark", simulated=True, limit="din4150-3:sensitive")
    return Site(
        readings=check_readings(quarry.readings(readings)), receptors=quarry.houses(receptors), settings=settings
    )


def site_file(folder: Path, readings: int, receptors: int) -> Path:
    write_site(simulated_site(readings, receptors), path := folder / f"{readings}-{receptors}.gpkg")
    return path
