"""A small site with awkward names, and a report's content."""

import html
import json
import re

import numpy as np
import pandas as pd
import shapely

from vibcore.geometry import moved
from vibcore.readings import check_readings
from vibcore.site import Settings, Site

PIT = 8.5417, 47.3769
NAMES = ["<b>Lee</b></script>", "=1+1", '{*Mill*} [a](b) "50%%c" \\P', "三倉鼻", "007", "W" * 70]
DISTANCES_M = np.array([120, 300, 350, 400, 450, 500])


def awkward_site(**settings):
    """PPV = 1000 · SD^−1.6 with little scatter. The first house is the nearest, and lies to the north-east."""
    turns = np.radians([30, 90, 150, 210, 270, 330])
    longitudes, latitudes = moved(*PIT, DISTANCES_M * np.sin(turns), DISTANCES_M * np.cos(turns))
    houses = pd.DataFrame({"name": NAMES, "longitude": longitudes, "latitude": latitudes})
    blasts = pd.DataFrame({"charge_kg": np.linspace(30, 60, 8), "time": pd.date_range("2026-03-02 12:30", periods=8)})
    blasts = blasts.assign(blast_id=[f"<i>{n}" for n in range(8)], blast_longitude=PIT[0], blast_latitude=PIT[1])
    stations = houses[:4].add_prefix("station_").rename(columns={"station_name": "station"})
    readings = blasts.merge(stations.assign(distance_m=DISTANCES_M[:4]), how="cross")
    noise = np.random.default_rng(0).lognormal(0, 0.1, len(readings))
    ppv = 1000 * (readings["distance_m"] / np.sqrt(readings["charge_kg"])) ** -1.6 * noise
    readings = readings.assign(ppv_mm_s=ppv.round(3), frequency_hz=(8 * noise).round(1), excluded="")
    readings.loc[5, "excluded"] = "<u>lorry</u> passing"
    return Site(
        check_readings(readings),
        receptors=houses,
        outlines=pd.DataFrame({"name": ["Pit"], "kind": "pit", "geometry": [shapely.Point(PIT).buffer(3e-4)]}),
        settings=Settings(**{"name": "</title><i>North", "model": "law", "limit": "permit:5"} | settings),
    )


def words(page):
    """What a reader sees."""
    page = re.sub(r"(?s)<(script|style)>.*?</\1>|</?span>", "", page)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


def charts(page):
    return [json.loads(html.unescape(figure)) for figure in re.findall(r'data-figure="([^"]*)"', page)]
