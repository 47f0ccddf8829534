"""The two simulated demolition sites. Every building, pipe and reading in them is invented."""

from dataclasses import replace

import numpy as np
import pandas as pd
import shapely

from data.simulate_falls import FallTests, collapses
from vibcore.demolition.job import new_site, with_fall
from vibcore.demolition.toppling import Tower
from vibcore.geometry import moved
from vibcore.readings import check_readings, distances
from vibcore.site import Site

CENTRE = (114.4520, 30.6480)
CHIMNEY = Tower(*CENTRE, mass_kg=3e6, height_m=120.0, bearing=60.0)
# Name, metres east and north of the chimney, own limit, and whether a seismograph stands there.
BUILDINGS = (
    ("1 Canal Street", 150, 135, "", True),
    ("3 Canal Street", 195, 150, "", False),
    ("5 Canal Street", 240, 160, "", False),
    ("Kiln Road Flats", 50, 175, "", True),
    ("Primary School", -70, 190, "", True),
    ("2 West Lane", -150, 95, "", False),
    ("4 West Lane", -160, 25, "", True),
    ("Health Centre", -150, -110, "", False),
    ("Warehouse", -35, -125, "gb6722:industrial", True),
    ("Riverside Flats", 185, -200, "", False),
    ("Ferry House", 270, -110, "", True),
    ("Substation", 340, 70, "gb6722:control-room", False),
)
BURIED = (
    ("Gas main", "din4150-3:pipe-steel", ((-200, 125), (-20, 118), (120, 112), (320, 100))),
    ("Metro tunnel", "gb6722:traffic-tunnel", ((-95, -230), (-70, -60), (-62, 60), (-100, 230))),
)
OTHER_STATIONS = ((-45, 10), (60, 85), (175, -30))
# What has already come down at the works: where it landed, tonnes, and the fall of its centre of mass in metres.
EARLIER = (
    ("Coal bunker", 20, -45, 420, 9),
    ("Water tower", 95, -70, 260, 28),
    ("East silo", 120, 10, 900, 17),
    ("West silo", 70, 20, 1100, 17),
    ("Conveyor tower", 10, 55, 550, 22),
    ("Boiler house", 45, -30, 3400, 21),
    ("Cooling tower", 130, -45, 2600, 33),
    ("Twin chimney", 35, 30, 3100, 55),
)
FENCE = ((-50, -95), (150, -150), (215, -60), (205, 85), (-45, 100))


def _degrees(points: object) -> np.ndarray:
    return np.column_stack(moved(*CENTRE, *np.array(points, dtype=float).T)).round(7)


def _neighbourhood(name: str, readings: pd.DataFrame) -> Site:
    lines = [shapely.LineString(_degrees(points)) for _, _, points in BURIED]
    rows = [
        (name, *_degrees([place])[0], limit, name * monitored, None) for name, *place, limit, monitored in BUILDINGS
    ]
    rows += [(name, *line.coords[1], limit, "", line) for (name, limit, _), line in zip(BURIED, lines, strict=True)]
    site = new_site(name)
    site = replace(
        site,
        readings=check_readings(readings),
        receptors=pd.DataFrame(rows, columns=["name", "longitude", "latitude", "limit", "station", "geometry"]),
        outlines=pd.DataFrame({"name": ["Works"], "kind": "boundary", "geometry": shapely.Polygon(_degrees(FENCE))}),
        settings=replace(site.settings, simulated=True),
    )
    return with_fall(site, CHIMNEY)


def example_chimney() -> Site:
    """A 3,000 t chimney, with records of the eight structures that were felled before it."""
    random = np.random.default_rng(0)
    places = {name: (east, north) for name, east, north, _, monitored in BUILDINGS if monitored}
    places |= {f"Point {number}": place for number, place in enumerate(OTHER_STATIONS, 1)}
    stations = pd.DataFrame(_degrees(list(places.values())), columns=["station_longitude", "station_latitude"])
    earlier = pd.DataFrame(EARLIER, columns=["blast_id", "east", "north", "mass_kg", "drop_height_m"])
    earlier[["blast_longitude", "blast_latitude"]] = _degrees(
        np.column_stack([earlier.pop("east"), earlier.pop("north")])
    )
    earlier = earlier.assign(
        mass_kg=1e3 * earlier["mass_kg"], time=pd.date_range("2026-03-03 10:30", periods=len(earlier), freq="14D")
    )
    table = earlier.merge(stations.assign(station=list(places)), how="cross")
    table = table[pd.Series(random.random(len(table))).groupby(table["blast_id"]).rank() <= 6].reset_index(drop=True)
    return _neighbourhood("Example chimney", collapses(table.assign(distance_m=distances(table)[0].round(1)), random))


def example_fall_tests() -> Site:
    """The same chimney with nothing but 92 dropped blocks to go by, which cannot carry a verdict on it."""
    return _neighbourhood("Example fall tests", FallTests(cushioned=1 / 3).readings())
