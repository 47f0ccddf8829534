"""Blank tables to fill in, headed so that they are understood with no question."""

import pandas as pd

from vibcore.files.exports import table_xlsx
from vibcore.readings.columns import HEADINGS
from vibcore.units import Units

_BLAST = ("blast_longitude", "blast_latitude", "blast_elevation_m")
_STATION = ("station_longitude", "station_latitude", "station_elevation_m")
_MEASURED = ("distance_m", "ppv_mm_s", "frequency_hz")
TEMPLATES = {
    "Readings": ("blast_id", "time", "station", "charge_kg", *_MEASURED, "airblast_db", *_BLAST, *_STATION),
    "Blast log": ("blast_id", "time", "charge_kg", *_BLAST, "total_charge_kg", "hole_count"),
    "Receptors": ("Name", "Longitude", "Latitude", "elevation_m", "Limit id", "station"),
    "Fall tests": ("Test", "station", "mass_kg", "drop_height_m", "surface", *_MEASURED),
    "Holes": ("Longitude", "Latitude", "hole_charge_kg", "Firing time (ms)"),
    "Control points": ("Local easting", "Local northing", "Longitude", "Latitude"),
}
_HEADINGS = HEADINGS | {"elevation_m": "Elevation", "hole_charge_kg": "Hole charge"}


def template(name: str, units: Units) -> bytes:
    """An xlsx file with the headers alone."""
    return table_xlsx(pd.DataFrame(columns=[units.label(it, _HEADINGS.get(it, it)) for it in TEMPLATES[name]]))
