"""What each kind of table needs, and how its converted cells become that table."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from vibcore.arrays import numbers, texts
from vibcore.errors import InputError
from vibcore.files import sizes
from vibcore.files.choices import Question
from vibcore.files.convert import Conversion
from vibcore.files.headers import BARE_CHARGE_RANK, meanings
from vibcore.readings.check import audited, in_order, missing_columns, typed
from vibcore.readings.columns import PEAKS
from vibcore.readings.keys import unique
from vibcore.readings.merge import MAX_READINGS, MAX_RECEPTORS

_OVERLONG = "it has more cells than the header, so its values may have slipped"
_POSITION = ("longitude", "latitude", "easting", "northing")
_USUAL_K_MM_S = (250, 5000)
"""K in PPV = K · (distance / √charge)^−1.6 at nearly every site. It vouches for a unit that a header leaves out."""


def needs_other_tables(readings: pd.DataFrame) -> bool:
    return bool(missing_columns(readings.dropna(axis="columns", how="all")))


def _lacks(conversion: Conversion, what: str, *columns: str) -> Question:
    headers = ", ".join(f'"{header}"' for header in list(conversion.sheet.cells)[:30])
    remedy = f'Its headers are {headers}. Say what one holds with --column, as in --column "HEADER={columns[0]}".'
    return Question(f"{conversion.sheet.name} has no column for {what}.", "columns", remedy, columns)


def _require(conversion: Conversion, table: pd.DataFrame) -> None:
    if missing := missing_columns(table):
        raise _lacks(conversion, "; nor for ".join(missing.values()), *missing)


def _refuse_bad_rows(conversion: Conversion, bad: pd.Series, what: str) -> None:
    """For tables in which a row cannot simply be left out."""
    sheet = conversion.sheet
    for row in sorted([*conversion.unreadable, *sheet.overlong, *bad.index[bad][:1]])[:1]:
        cause = _OVERLONG if row in sheet.overlong else "; ".join(conversion.unreadable.get(row, [f"it needs {what}"]))
        raise InputError(f"{sheet.at(row)}: {cause}. Mend that row.")


def _note_bad_cells(conversion: Conversion) -> None:
    sheet = conversion.sheet
    conversion.notes += [f"{sheet.at(row)}: {'; '.join(it)}." for row, it in sorted(conversion.unreadable.items())]
    conversion.unreadable.clear()
    _refuse_bad_rows(conversion, pd.Series(dtype=bool), "")


def _check_charge(conversion: Conversion) -> None:
    header, headers = conversion.headers.get("charge_kg", ""), conversion.headers
    bare = meanings(header)[0].get("charge_kg") == BARE_CHARGE_RANK and header not in (
        "charge_kg",
        *conversion.choices.columns,
    )
    if bare and "hole_count" in headers and "total_charge_kg" not in headers:
        cause = f'{conversion.sheet.name}: "{header}", beside a hole count, may be per delay, per hole or the total.'
        raise Question(cause, "columns", f'If it is per delay, add --column "{header}=charge_kg".', ["charge_kg"])
    if "total_charge_kg" in headers and not {"charge_kg", "mass_kg"} & set(headers):
        raise _lacks(conversion, "charge per delay; a total charge cannot stand in for it", "charge_kg")


def _readings(conversion: Conversion) -> pd.DataFrame:
    sheet, table = conversion.sheet, conversion.table
    sizes.check_count(sheet.name, len(table), MAX_READINGS, "readings")
    _check_charge(conversion)
    if not {"ppv_mm_s", *PEAKS} & set(table) and "pvs_mm_s" in table:
        raise _lacks(conversion, "PPV. The vector sum is never lower, and may be taken as the PPV", "ppv_mm_s")
    can_be_joined = {"time", "blast_id"} & set(table) and {"station", "station_longitude", "distance_m"} & set(table)
    _require(conversion, table.assign(charge_kg=0, distance_m=0) if can_be_joined else table)
    for column in {"charge_kg", "distance_m", "ppv_mm_s"} & set(table):
        failed = [row for row in conversion.unreadable if np.isnan(table.at[row, column])]
        if table[column].isna().all() and len(failed) == len(table):
            _refuse_bad_rows(conversion, pd.Series(dtype=bool), "")
    said = {row: "; ".join(words) for row, words in conversion.unreadable.items()}
    table["warning"] = [said.get(row, old) for row, old in zip(table.index, texts(table, "warning"), strict=True)]
    table["excluded"] = np.where(table.index.isin(sheet.overlong), _OVERLONG, texts(table, "excluded"))
    table["origin"] = [sheet.at(row) for row in table.index]
    try:
        readings = audited(table.join(conversion.own))
    except InputError as error:
        raise InputError(f"{sheet.name}: {error}") from error
    _check_assumed_units(conversion, readings[readings["excluded"] == ""])
    return readings


def _check_assumed_units(conversion: Conversion, used: pd.DataFrame) -> None:
    """Metric headers do not tell mm/s from cm/s, nor dB from Pa, so the figures must bear the assumption out."""
    constant = used["ppv_mm_s"] * (used["distance_m"] / np.sqrt(numbers(used, "charge_kg"))) ** 1.6
    doubtful = []
    if not _USUAL_K_MM_S[0] < constant.median() < _USUAL_K_MM_S[1]:
        doubtful = [c for c in conversion.assumed if c in ("ppv_mm_s", *PEAKS, "charge_kg", "mass_kg", "distance_m")]
    if "airblast_db" in conversion.assumed and not 80 < conversion.table["airblast_db"].median() < 150:
        doubtful.append("airblast_db")
    if doubtful:
        raise conversion.unit_question(doubtful)


def _points(conversion: Conversion) -> pd.DataFrame:
    table = typed(conversion.table)
    _check_charge(conversion)
    _require(conversion, table.assign(ppv_mm_s=0))
    sized = (numbers(table, "charge_kg") > 0) | (
        (numbers(table, "mass_kg") > 0) & (numbers(table, "drop_height_m") > 0)
    )
    distance = numbers(table, "distance_m")
    placed = np.isnan(distance) & np.isfinite(numbers(table, "blast_longitude") + numbers(table, "station_longitude"))
    bad = pd.Series(~(sized & (placed | (distance > 0))), table.index)
    _refuse_bad_rows(
        conversion, bad, "a charge (or mass and drop height) and a distance (or both positions) above zero"
    )
    return in_order(table.join(conversion.own))


def _blasts(conversion: Conversion) -> pd.DataFrame:
    table = conversion.table
    _check_charge(conversion)
    if not {"time", "blast_id"} & set(table):
        raise _lacks(conversion, "the blast's date and time, or its name", "time", "blast_id")
    if "charge_kg" not in table and not {"mass_kg", "drop_height_m"} <= set(table):
        raise _lacks(conversion, "charge per delay", "charge_kg")
    _note_bad_cells(conversion)
    return typed(table).join(conversion.own)


def _holes(conversion: Conversion) -> pd.DataFrame:
    needed = {"longitude": "position", "latitude": "position", "hole_charge_kg": "charge", "time_ms": "firing time"}
    for column, words in needed.items():
        if column not in conversion.table:
            raise _lacks(conversion, f"each hole's {words}", *(_POSITION if words == "position" else [column]))
    holes = conversion.table[list(needed)].rename(columns={"hole_charge_kg": "charge_kg"})
    bad = holes.isna().any(axis="columns") | (holes["charge_kg"] <= 0)
    _refuse_bad_rows(conversion, bad, "a position, a charge above zero and a firing time")
    return holes


def _control(conversion: Conversion) -> pd.DataFrame:
    points = conversion.table.reindex(columns=["local_easting", "local_northing", "longitude", "latitude"])
    if points.isna().all().any():
        raise _lacks(
            conversion, "local_easting and local_northing, with longitude and latitude (or a known grid's)", *points
        )
    _refuse_bad_rows(conversion, points.isna().any(axis="columns"), "all four coordinates")
    return points


def _receptors(conversion: Conversion) -> pd.DataFrame:
    from vibcore.files.shapes import place_receptors
    from vibcore.limits import get_limit, permit_id

    sheet, table = conversion.sheet, conversion.table
    sizes.check_count(sheet.name, len(table), MAX_RECEPTORS, "receptors")
    place_receptors(conversion)
    if "longitude" not in table or table["longitude"].isna().all():
        raise _lacks(conversion, "the position: longitude and latitude, or easting and northing", *_POSITION)
    names = np.where(texts(table, "name") != "", texts(table, "name"), texts(table, "station"))
    stem = sheet.part or Path(sheet.file).stem
    table["name"] = unique(str(name) or f"{stem} {row}" for row, name in zip(table.index, names, strict=True))
    if "limit_mm_s" in table:
        levels = table.pop("limit_mm_s")
        _refuse_bad_rows(conversion, levels <= 0, "a limit above zero")
        table["limit"] = [
            permit_id(level) if level > 0 else it for level, it in zip(levels, texts(table, "limit"), strict=True)
        ]
    for column in {"limit", "airblast_limit"} & set(table):
        for row, limit in table[column][table[column] != ""].drop_duplicates().items():
            try:
                if get_limit(limit).airblast != (column == "airblast_limit"):
                    raise InputError("Limits on airblast and on ground vibration each have a column of their own.")
            except InputError as error:
                raise InputError(f"{sheet.at(row, conversion.headers.get(column, column))}: {error}") from error
    _note_bad_cells(conversion)
    conversion.notes += [
        f'{sheet.at(row)}: "{name}" has no position, and cannot be assessed until it is given one.'
        for row, name in table["name"][table["longitude"].isna()].items()
    ]
    first = ["name", "longitude", "latitude"]
    return table[[*first, *table.columns.drop(first)]].join(conversion.own)


def _outlines(conversion: Conversion) -> pd.DataFrame:
    from vibcore.files.shapes import outlines

    return outlines(conversion)


BUILDERS: dict[str, Callable[[Conversion], pd.DataFrame]] = {
    "readings": _readings,
    "points": _points,
    "blasts": _blasts,
    "holes": _holes,
    "control": _control,
    "receptors": _receptors,
    "pit": _outlines,
    "boundary": _outlines,
}
