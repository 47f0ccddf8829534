"""The public columns, in order, with the words that a reader sees for each."""

AXES = ("radial", "transverse", "vertical")
PEAKS = [f"ppv_{axis}_mm_s" for axis in AXES]
FREQUENCIES = [f"frequency_{axis}_hz" for axis in AXES]

HEADINGS = {
    "blast_id": "Blast",
    "time": "Time",
    "station": "Station",
    "charge_kg": "Charge per delay",
    "mass_kg": "Falling mass",
    "drop_height_m": "Drop height",
    "distance_m": "Distance",
    "ppv_mm_s": "PPV",
    "frequency_hz": "Frequency",
    "blast_longitude": "Blast longitude",
    "blast_latitude": "Blast latitude",
    "blast_elevation_m": "Blast elevation",
    "station_longitude": "Station longitude",
    "station_latitude": "Station latitude",
    "station_elevation_m": "Station elevation",
    "ppv_radial_mm_s": "Radial PPV",
    "frequency_radial_hz": "Radial frequency",
    "ppv_transverse_mm_s": "Transverse PPV",
    "frequency_transverse_hz": "Transverse frequency",
    "ppv_vertical_mm_s": "Vertical PPV",
    "frequency_vertical_hz": "Vertical frequency",
    "pvs_mm_s": "Vector sum",
    "airblast_db": "Airblast",
    "trigger_mm_s": "Trigger level",
    "censored": "Below or above range",
    "burden_m": "Burden",
    "spacing_m": "Spacing",
    "hole_count": "Holes",
    "hole_depth_m": "Hole depth",
    "hole_diameter_mm": "Hole diameter",
    "stemming_m": "Stemming",
    "total_charge_kg": "Total charge",
    "powder_factor_kg_m3": "Powder factor",
    "surface": "Surface",
    "calibration_date": "Calibration date",
    "simulated": "Simulated",
    "filled": "Filled columns",
    "excluded": "Excluded because",
    "warning": "Warning",
}
TEXTS = (
    "blast_id",
    "station",
    "censored",
    "surface",
    "filled",
    "excluded",
    "warning",
    "origin",
    "fingerprint",
    "edited",
)
TIMES = ("time", "calibration_date")
NUMBERS = tuple(column for column in HEADINGS if column not in (*TEXTS, *TIMES, "simulated"))

DESIGN = NUMBERS[NUMBERS.index("burden_m") :]
OF_BLAST = ("charge_kg", "mass_kg", "drop_height_m", "blast_longitude", "blast_latitude", "blast_elevation_m", *DESIGN)
"""What a blast log knows, beside each blast's name and time."""
MEASURED = ("ppv_mm_s", "frequency_hz", *PEAKS, *FREQUENCIES, "pvs_mm_s", "airblast_db", "trigger_mm_s", "censored")
BOOKKEEPING = ("origin", "fingerprint", "accepted", "edited", "filled", "excluded", "warning")
"""Said about a row: its file and row, a hash of it as imported, whether the user overruled the audit, and any edits."""
