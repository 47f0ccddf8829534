"""Writes the simulated example sites. Run it as `python -m data.make_examples`."""

from pathlib import Path

from data.example_demolition import example_chimney, example_fall_tests
from data.example_quarry import example_quarry
from vibcore.files.exports import table_csv
from vibcore.files.site_file import site_bytes

FOLDER = Path(__file__).parent


def main() -> None:
    quarry = example_quarry()
    (FOLDER / "quarry.gpkg").write_bytes(site_bytes(quarry))
    readings = quarry.readings.drop(columns=["censored", "filled", "excluded", "warning"])
    houses = quarry.receptors.assign(limit=quarry.receptors["limit"].replace("", quarry.settings.limit), simulated=True)
    (FOLDER / "quarry-readings.csv").write_bytes(table_csv(readings))
    (FOLDER / "quarry-houses.csv").write_bytes(table_csv(houses))
    for name, site in (("chimney", example_chimney()), ("fall-tests", example_fall_tests())):
        (FOLDER / f"{name}.gpkg").write_bytes(site_bytes(site))
        readings = site.readings.drop(columns=["censored", "filled", "excluded", "warning"])
        (FOLDER / f"{name}-readings.csv").write_bytes(table_csv(readings))


if __name__ == "__main__":
    main()
