"""What a neighbour felt: the measured or estimated level of some blasts at one place, in everyday words."""

from collections.abc import Callable
from datetime import date

import numpy as np
import pandas as pd

from vibcore.arrays import numbers
from vibcore.compliance.judge import NOT_MONITORED, largest_component
from vibcore.compliance.places import POSITION
from vibcore.compliance.record import Record, one_per_blast
from vibcore.models import Model
from vibcore.readings.columns import HEADINGS
from vibcore.readings.measured import measured
from vibcore.scenario import path_table
from vibcore.sources import BLAST, COLLAPSE, source_of
from vibcore.units import Units

MEASURED, ESTIMATED, UNKNOWN = "measured", "estimated", "unknown"
RANGE_PERCENT = 90
_SIZES = (*BLAST.columns, *COLLAPSE.columns)

# A rough guide to perception, by PPV in mm/s. The last band starts at USBM RI 8507's level for old plaster.
FEELINGS = {
    0.0: ("Not felt", "too faint for most people to feel"),
    0.3: ("Just noticeable", "just noticeable to someone sitting quietly indoors"),
    1.0: ("Clearly felt", "clearly felt, and may rattle windows or crockery"),
    5.0: ("May startle", "strong enough to startle, and to shake loose objects"),
    12.7: ("Plaster may crack", "very strong, at a level where hairline cracks in plaster become possible"),
}


def feeling(ppv_mm_s: float) -> str:
    """
    >>> feeling(2.4)
    'clearly felt, and may rattle windows or crockery'
    """
    return next(words for start, (_, words) in reversed(FEELINGS.items()) if ppv_mm_s >= start)


def blasts_on(record: Record, day: date) -> pd.Index:
    return record.blasts.index[record.blasts["time"].dt.normalize() == pd.Timestamp(day)]


def look_up(
    record: Record, place: int, blasts: pd.Index, model: Callable[[], Model], air: Record | None = None
) -> pd.DataFrame:
    """A row per blast: its `basis`, the PPV from `low` to `high`, and its `meaning`. `model` is called only if needed.

    A measured level keeps its verdict. An estimate has a median and a 90 % range, and is never a verdict.
    `air` is the site's airblast record, which gives the `airblast_verdict`.
    """
    judged = one_per_blast(record.judged_at(place)).set_index("blast")
    found = record.blasts.loc[blasts].filter(["blast_name", "time", *_SIZES]).join(judged[["verdict", "note"]])
    found = found.assign(
        airblast_verdict=one_per_blast(air.judged_at(place)).set_index("blast")["verdict"] if air else NOT_MONITORED,
        basis=UNKNOWN,
        extrapolated=False,
    ).fillna({"verdict": NOT_MONITORED, "airblast_verdict": NOT_MONITORED, "note": ""})

    usable = judged[judged.index.isin(blasts) & ~judged["excluded"]]
    readings = record.readings.loc[usable["row"]]
    low, high = largest_component(readings)
    levels = {"low": low, "high": high} | {name: measured(readings, name) for name in ("distance_m", "airblast_db")}
    found = found.join(pd.DataFrame(levels, index=usable.index)).assign(ppv_mm_s=np.nan)
    found.loc[found["low"].notna(), "basis"] = MEASURED

    points = _points(record, place, found.index[found["basis"] == UNKNOWN])
    if len(points):
        forecast, tail = model().predict(points), (100 - RANGE_PERCENT) / 200
        estimate = {
            "ppv_mm_s": forecast.ppv.median,
            "low": forecast.ppv.bound(tail),
            "high": forecast.ppv.bound(1 - tail),
            "distance_m": forecast.distance_m,
        }
        for column, values in (estimate | {"basis": ESTIMATED, "extrapolated": forecast.extrapolated}).items():
            found.loc[points.index, column] = values
    return found.assign(meaning=[_meaning(*row) for row in found[["low", "ppv_mm_s", "high"]].to_numpy()])


def facts(blast: pd.Series, units: Units) -> str:
    """What else is known of a row of `look_up`, such as "Charge per delay: 26 kg. Distance: 320 m."."""
    known = blast.filter([*_SIZES, "distance_m", "airblast_db"]).dropna()
    parts = [f"{HEADINGS[str(column)]}: {units.text(str(column), value)}" for column, value in known.items()]
    return " ".join(f"{part}." for part in (*parts, blast["note"]) if part)


def _points(record: Record, place: int, blasts: pd.Index) -> pd.DataFrame:
    """Those of the blasts whose size and position are known, as points to forecast at the place."""
    sources = record.blasts.loc[blasts].rename(columns={f"blast_{part}": part for part in POSITION})
    sized = (source_of(record.blasts).sizes(sources) > 0).all(axis=1)
    where = numbers(record.places, "longitude")[place] + numbers(sources, "longitude") + numbers(sources, "latitude")
    sources = sources[sized & np.isfinite(where)]
    targets = record.places.iloc[np.full(len(sources), place)]
    return path_table(record.site, sources, targets).set_axis(sources.index) if len(sources) else sources


def _meaning(low: float, median: float, high: float) -> str:
    if np.isnan(low):
        return "Not measured here, and an estimate needs the blast's size and both positions."
    if np.isinf(high):
        return f"At the least, {feeling(low)}."
    if np.isnan(median):
        return f"{feeling(high).capitalize()}." if low == high else f"At the most, {feeling(high)}."
    worst = f" At the top of the range, {feeling(high)}." if feeling(high) != feeling(median) else ""
    return f"Probably {feeling(median)}.{worst}"
