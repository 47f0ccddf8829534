"""The simulated quarry that the dashboard opens on. Every house, reading and height in it is invented."""

import numpy as np
import pandas as pd
import shapely

from data.simulate import CENTRE, Quarry
from vibcore.geometry import ElevationModel, Grid, bearing, bounds_around, moved, offsets
from vibcore.readings import check_readings
from vibcore.readings.columns import FREQUENCIES, OF_BLAST, PEAKS
from vibcore.scenario import Shot, as_plain
from vibcore.site import Settings, Site

PERMIT = "permit:1.2:95%:12months:max2.5"
# Name, metres east and north of the pit's middle, own limit, and whether a seismograph stands there.
HOUSES = (
    ("Mill House", -305, 95, "", True),
    ("1 Quarry Lane", -235, 205, "", True),
    ("3 Quarry Lane", -150, 255, "", False),
    ("Hillside Farm", -20, 300, "", True),
    ("Old Chapel", 150, 330, "gb6722:monument", True),
    ("Village School", 300, 235, "", True),
    ("Orchard Cottage", 290, 90, "", False),
    ("East Gate House", 410, 20, "", True),
    ("Sawmill", 265, -110, "din4150-3:commercial", False),
    ("Brook Cottage", 440, -120, "", False),
    ("Bridge House", -290, -95, "", True),
    ("2 Station Road", -420, -20, "", True),
    ("4 Station Road", -470, 75, "", False),
    ("Lakeside Clinic", -395, 230, "din4150-3:sensitive", True),
)
OTHER_STATIONS = ((-120, 330), (60, 380), (220, 170), (330, -60), (210, -125), (-225, -120), (-370, 140), (-260, 10))
# The WNMF paper's Table 2.
RANGES = {"ppv_mm_s": (0.184, 1.81), "distance_m": (207, 482), "rise_m": (1, 44), "direction": (18.7, 349)}


def _outline(east_m: float, north_m: float) -> shapely.Polygon:
    turn = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    reach = 1 + 0.08 * np.sin(3 * turn + 1) + 0.05 * np.cos(5 * turn)
    corners = moved(*CENTRE, east_m * reach * np.cos(turn), north_m * reach * np.sin(turn))
    return shapely.Polygon(np.column_stack(corners).round(7))


def _readings(
    quarry: Quarry, stations: pd.DataFrame, blasts: pd.DataFrame, random: np.random.Generator
) -> pd.DataFrame:
    table = quarry.fire(blasts.merge(stations, how="cross"), random)
    steps = offsets(*(table[f"{end}_{axis}"] for end in ("blast", "station") for axis in ("longitude", "latitude")))
    checked = table.assign(rise_m=table["blast_elevation_m"] - table["station_elevation_m"], direction=bearing(*steps))
    table = table[np.all([checked[name].between(*ends) for name, ends in RANGES.items()], axis=0)]
    # The nearest house is monitored at nearly every blast, and three seismographs move about.
    turn = random.random(len(table)) - (table["station"] == "Mill House")
    table = table[turn.groupby(table["blast_id"]).rank() <= 4].reset_index(drop=True)

    loudest = np.eye(3, dtype=bool)[random.choice(3, len(table), p=[0.45, 0.2, 0.35])]
    peaks = table[["ppv_mm_s"]].to_numpy() * np.where(loudest, 1, random.uniform(0.5, 0.95, loudest.shape))
    table[PEAKS] = peaks.round(3)
    table[FREQUENCIES] = (
        table[["frequency_hz"]].to_numpy() * np.where(loudest, 1, random.lognormal(0, 0.2, loudest.shape))
    ).round(1)
    table["ppv_mm_s"] = table[PEAKS].max(axis=1)
    together = random.uniform(0.2, 0.7, len(table))
    table["pvs_mm_s"] = (peaks.max(axis=1) * (1 - together) + np.linalg.norm(peaks, axis=1) * together).round(3)
    calibrated = np.where(table["station"] == "Bridge House", "2025-10-01", "2026-01-02")
    return check_readings(table.assign(calibration_date=pd.to_datetime(calibrated)))


def example_quarry() -> Site:
    quarry, random = Quarry(seed=4, pit_m=(105, 50), k=500), np.random.default_rng(4)
    names, east, north, limits, monitored = map(np.array, zip(*HOUSES, strict=True))
    houses = quarry.placed("station", *moved(*CENTRE, east, north)).assign(station=names)
    others = quarry.placed("station", *moved(*CENTRE, *np.array(OTHER_STATIONS).T))
    stations = pd.concat([houses[monitored], others.assign(station=[f"Point {n + 1}" for n in others.index])])
    blasts = quarry.blasts(26, 0, 13.4, random)
    receptors = houses.rename(columns=lambda name: name.removeprefix("station_")).assign(
        name=names, limit=limits, station=np.where(monitored, names, "")
    )
    grid = Grid(bounds_around([CENTRE[0]], [CENTRE[1]], 1500), 100, 100)
    longitude, latitude = (round(float(angle), 6) for angle in moved(*CENTRE, -45, 20))
    planned = Shot(longitude, latitude, charge_kg=30.0)
    return Site(
        readings=_readings(quarry, stations, blasts.drop(index=17), random),
        blasts=blasts[["blast_id", "time", *(column for column in OF_BLAST if column in blasts)]],
        receptors=receptors[["name", "longitude", "latitude", "elevation_m", "limit", "station"]],
        outlines=pd.DataFrame(
            {
                "name": ["Pit", "Site boundary"],
                "kind": ["pit", "boundary"],
                "geometry": [_outline(150, 85), _outline(195, 125)],
            }
        ),
        limits=(PERMIT,),
        elevation=ElevationModel(grid, quarry.elevation_m(*grid.centres()).round(1).reshape(100, 100)),
        settings=Settings(
            name="Example quarry",
            simulated=True,
            limit=PERMIT,
            airblast_limit="as2187.2:airblast-damage",
            scenario={"shots": as_plain([planned])},
        ),
    )
