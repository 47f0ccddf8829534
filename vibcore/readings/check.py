"""From any table in the public columns to the checked one."""

import numpy as np
import pandas as pd

from vibcore.arrays import Flags, Floats, numbers, texts
from vibcore.errors import InputError
from vibcore.geometry import offsets
from vibcore.readings.audit import audit
from vibcore.readings.columns import FREQUENCIES, HEADINGS, NUMBERS, PEAKS, TEXTS, TIMES

_POSITIONS = ("blast_longitude", "blast_latitude", "station_longitude", "station_latitude")
FEW_AXES = "PPV is the larger of fewer than three axes"
_UNDER_AXIS = "the stated PPV was below one of its components, so the largest component is taken"


def check_readings(frame: pd.DataFrame) -> pd.DataFrame:
    """The same rows, typed, with PPV, frequency and distance derived where blank, and `excluded` and `warning` set.

    >>> frame = pd.DataFrame({"charge_kg": [50, 50], "distance_m": [300, 0], "ppv_mm_s": [2.5, 3.1]})
    >>> check_readings(frame)["excluded"].tolist()
    ['', 'no distance above zero']
    """
    if len(frame) and (missing := missing_columns(frame)):
        raise InputError(f"The readings have no column for {'; nor for '.join(missing.values())}.")
    return audited(frame)


def missing_columns(frame: pd.DataFrame) -> dict[str, str]:
    """What a table lacks in order to be fitted: the usual column, and the need in words."""
    has = set(frame.columns)
    missing = {}
    if not has & {"ppv_mm_s", *PEAKS}:
        missing["ppv_mm_s"] = "PPV (ppv_mm_s, or its three components)"
    if "charge_kg" not in has and not {"mass_kg", "drop_height_m"} <= has:
        missing["charge_kg"] = "charge per delay (charge_kg), or falling mass and drop height (mass_kg, drop_height_m)"
    if "distance_m" not in has and not set(_POSITIONS) <= has:
        missing["distance_m"] = "distance (distance_m), or the positions of both blast and station"
    return missing


def audited(frame: pd.DataFrame) -> pd.DataFrame:
    """`check_readings` for a table that may still wait for its blast log, and so lack whole columns."""
    table = typed(frame)
    for column in ("censored", "filled", "excluded", "warning"):
        if column not in table:
            table[column] = pd.Series("", table.index, dtype="str")
    table["censored"] = table["censored"].str.lower()
    if len(odd := table["censored"][~table["censored"].isin(["", "below", "above"])]):
        raise InputError(f'Column censored holds "{odd.iloc[0]}": write below or above, or leave it empty.')
    _derive_peak(table)
    horizontal, slant = distances(table)
    stated = numbers(table, "distance_m")
    table["distance_m"] = np.where(np.isnan(stated), slant.round(3), stated)
    excluded, warning = audit(table, horizontal, slant)
    table["excluded"], table["warning"] = pd.array(excluded, dtype="str"), pd.array(warning, dtype="str")
    return in_order(table)


def distances(table: pd.DataFrame) -> tuple[Floats, Floats]:
    """Metres from blast to station: horizontal, and slant where both elevations are known (else horizontal again)."""
    horizontal = np.hypot(*offsets(*(numbers(table, column) for column in _POSITIONS)))
    rise = numbers(table, "station_elevation_m") - numbers(table, "blast_elevation_m")
    return horizontal, np.hypot(horizontal, np.nan_to_num(rise))


def in_order(table: pd.DataFrame) -> pd.DataFrame:
    """The public columns in their usual order, then the user's own."""
    return table[[*(name for name in HEADINGS if name in table), *(name for name in table if name not in HEADINGS)]]


def typed(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy with each public column in its type: float, text ("" if blank), time without a zone, or bool."""
    columns = {}
    for name, cells in frame.items():
        if name in NUMBERS:
            cells = pd.to_numeric(cells, errors="coerce").astype(float)
            cells = cells.where(np.isfinite(cells))
            reach = 90 if name.endswith("latitude") else 360 if name.endswith("longitude") else np.inf
            if len(beyond := cells[cells.abs() > reach]):
                raise InputError(f"Column {name} holds {beyond.iloc[0]:g}, which is not a position in degrees.")
        elif name in TEXTS:
            # A column of whole numbers with a blank in it arrives as floats, and blast 7 is not "7.0".
            cells = cells.convert_dtypes() if cells.dtype.kind == "f" else cells
            cells = cells.astype("str").fillna("")
        elif name in TIMES:
            cells = _times(cells)
        elif name in ("simulated", "accepted") and cells.dtype != bool:
            cells = cells.astype("str").str.lower().isin(["true", "1", "1.0", "yes"])
        columns[name] = cells
    return pd.DataFrame(columns, index=frame.index)


def warn(table: pd.DataFrame, rows: Flags, words: str) -> None:
    """Adds to these rows' warnings, in place."""
    if rows.any():
        table.loc[rows, "warning"] = (table["warning"][rows] + "; " + words).str.removeprefix("; ")


def without_derived(readings: pd.DataFrame, changed: pd.DataFrame) -> pd.DataFrame:
    """`changed`, with those values blank that `readings` had derived, so that the next check derives them afresh."""
    sources = readings.drop(columns=["ppv_mm_s", "frequency_hz"], errors="ignore").assign(censored="", warning="")
    _derive_peak(sources)
    sources["distance_m"] = distances(readings)[1].round(3)
    changed = changed.copy()
    for column in {"ppv_mm_s", "frequency_hz", "distance_m"} & set(readings):
        before = numbers(readings, column)
        changed.loc[(before == numbers(sources, column)) & (before == numbers(changed, column)), column] = np.nan
    changed["warning"] = changed["warning"].str.replace(f"(; )?{FEW_AXES}", "", regex=True).str.removeprefix("; ")
    return changed


def _times(cells: pd.Series) -> pd.Series:
    try:
        return pd.to_datetime(cells, format="ISO8601").dt.tz_localize(None).astype("datetime64[us]")
    except ValueError as error:
        raise InputError(f"Column {cells.name} must hold times such as 2026-06-10 13:58, on one clock.") from error


def _derive_peak(table: pd.DataFrame) -> None:
    """PPV is the largest component, and the frequency is that component's."""
    stated = numbers(table, "ppv_mm_s")
    peaks = np.abs([numbers(table, column) for column in PEAKS])
    largest = np.fmax.reduce(peaks)
    under = (stated < 0.98 * largest - 0.01) & (texts(table, "censored") == "")
    table["ppv_mm_s"] = np.where(np.isnan(stated) | under, largest, stated)
    warn(table, under, _UNDER_AXIS)
    warn(table, np.isnan(stated) & (largest > 0) & np.isnan(peaks).any(axis=0), FEW_AXES)
    if any(column in table for column in ("frequency_hz", *FREQUENCIES)):
        loudest = np.argmax(np.nan_to_num(peaks), axis=0)
        of_loudest = np.choose(loudest, [numbers(table, column) for column in FREQUENCIES])
        frequency = numbers(table, "frequency_hz")
        frequency = np.where(np.isnan(frequency) & (largest > 0), of_loudest, frequency)
        table["frequency_hz"] = np.where(frequency > 0, frequency, np.nan)
