"""What a sheet holds, which public column each of its headers stands for, and in which unit."""

import re
from dataclasses import dataclass

from vibcore.errors import InputError
from vibcore.files.choices import Choices
from vibcore.files.headers import UNITS, meanings, quantity_of, unit_named
from vibcore.files.sheets import Sheet
from vibcore.readings.columns import HEADINGS, MEASURED, OF_BLAST, PEAKS

PLACE = ("longitude", "latitude", "easting", "northing", "elevation_m")
_ON_GRID = ("blast_easting", "blast_northing", "station_easting", "station_northing")
_OUTLINE = ("name", *PLACE[:4], "geometry")
COLUMNS = {
    "readings": (*HEADINGS, "date", *_ON_GRID),
    "points": (*(column for column in HEADINGS if column not in MEASURED), "date", *_ON_GRID),
    "blasts": ("blast_id", "time", "date", *OF_BLAST, *_ON_GRID[:2], "simulated"),
    "receptors": ("name", *PLACE, "limit", "limit_mm_s", "airblast_limit", "station", "geometry"),
    "pit": _OUTLINE,
    "boundary": _OUTLINE,
    "holes": (*PLACE, "hole_charge_kg", "time_ms"),
    "control": ("local_easting", "local_northing", *PLACE[:4]),
}
"""The columns that each kind of table may have."""
_OUTLINES = {
    "pit": r"(the|quarry|mine|open)?(pit|quarry|excavation)(outline|limits?|edge|crest|boundary)?\d*",
    "boundary": r"(the|site|lease|property|permit)?(boundary|lease)(line|outline)?\d*",
}


@dataclass(frozen=True)
class Mapping:
    kind: str
    """A key of `COLUMNS`, or "" for a sheet that looks like none of them."""
    headers: dict[str, str]
    """The header that stands for each public column."""
    units: dict[str, str]
    """By public column: the unit that the user or the header gives, even a wrong one; else ""."""


def outline_kind(name: str) -> str:
    """Whether a file, a layer or a shape is named as the "pit" or the "boundary"; else ""."""
    words = re.sub(r"\.\w+$|[\W_]", "", name.lower())
    return next((kind for kind, pattern in _OUTLINES.items() if re.fullmatch(pattern, words)), "")


def names_receptors(name: str) -> bool:
    return bool(re.search(r"(?i)hous|home|build|bldg|dwell|resid|recept|receiver|structure|pipe|房|建筑", name))


def map_columns(sheet: Sheet, choices: Choices) -> Mapping:
    kind = choices.kind if choices.kind is not None else kind_of(sheet, choices)
    allowed = COLUMNS[kind or "readings"]
    headers = _match(sheet, choices, (*allowed, *PLACE) if "blast_id" in allowed else allowed)
    if "blast_id" in allowed:
        _give_positions_an_owner(headers, kind)
    units = {}
    for column, header in headers.items():
        quantity, unit = quantity_of(column), meanings(header)[1]
        if quantity and unit not in UNITS[quantity]:
            unit = choices.units.get(quantity, unit)
        unit = choices.units.get(header, unit)
        units[column] = unit_named(unit) or unit
    return Mapping(kind, headers, units)


def kind_of(sheet: Sheet, choices: Choices) -> str:
    everything = {column for kind in ("readings", "receptors") for column in COLUMNS[kind]}
    has = set(_match(sheet, choices, tuple(everything)))
    if sheet.shapes is None and has & {"ppv_mm_s", "pvs_mm_s", *PEAKS}:
        return "readings"
    holes = _match(sheet, choices, COLUMNS["holes"])
    timed = "time_ms" in holes and sheet.cells[holes["time_ms"]].str.fullmatch(r"[\d.,]*( ?ms)?").all()
    if sheet.shapes is None and timed and "hole_charge_kg" in holes and "date" not in has:
        return "holes"
    if sheet.shapes is None and has & {"charge_kg", "total_charge_kg", "mass_kg", "distance_m"}:
        return "blasts" if has & {"blast_id", "time", "date"} and "distance_m" not in has else "readings"
    if sheet.shapes is not None or has & {"latitude", "northing", "station_latitude", "station_northing", "geometry"}:
        return outline_kind(sheet.part or sheet.file) or "receptors"
    return ""


def _match(sheet: Sheet, choices: Choices, allowed: tuple[str, ...]) -> dict[str, str]:
    """Each column goes to the header that fits it best. The user's word comes first, then a public name."""
    known = {column for columns in COLUMNS.values() for column in columns}
    if unknown := set(choices.columns.values()) - known - {""}:
        raise InputError(f'There is no column "{min(unknown)}". Choose from {", ".join(allowed)}.')
    has_latitude = any("latitude" in meanings(header)[0] for header in sheet.cells)
    offers = []
    for at, header in enumerate(sheet.cells):
        columns, unit = meanings(header)
        if header in choices.columns or header in allowed:
            offers.append((False, -1 - (header in choices.columns), at, choices.columns.get(header, header), header))
            continue
        if "longitude" in columns and has_latitude and unit not in UNITS["velocity"]:  # Not the longitudinal axis.
            columns = {"longitude": columns["longitude"]}
        if "name" in allowed and "blast_id" not in allowed:  # A list of monitoring points is a list of receptors.
            columns = {re.sub("^station_", "", column): rank for column, rank in columns.items()}
        fitting = [
            (unit_named(unit) != "" and unit not in UNITS.get(quantity_of(column), ()), rank, at, column, header)
            for column, rank in columns.items()
            if column in allowed
        ]
        # A single letter is a column's name only with that column's unit beside it, or as an axis of a grid.
        letter = re.match(r"[a-zA-Z]\b(?![ _]?[a-zA-Z]{3})", header) and header[0].lower() not in "xyzen"
        offers += sorted(offer for offer in fitting if not (letter and (offer[0] or not unit)))[:1]
    headers: dict[str, str] = {}
    for misfit, _, _, column, header in sorted(offers):
        if column in allowed and column not in headers and not (misfit and column in ("time", "date", "blast_id")):
            headers[column] = header
    order = list(sheet.cells)
    return dict(sorted(headers.items(), key=lambda item: order.index(item[1])))


def _give_positions_an_owner(headers: dict[str, str], kind: str) -> None:
    """A bare "Latitude" is the blast's in a blast log, and elsewhere belongs to whichever has no position yet."""
    placed = {owner for owner in ("blast", "station") if {f"{owner}_latitude", f"{owner}_northing"} & set(headers)}
    is_event_list = not {"charge_kg", "mass_kg"} & set(headers)
    owner = ""
    if kind == "blasts" or placed == {"station"}:
        owner = "blast"
    elif placed == {"blast"} or is_event_list:
        owner = "station"
    for part in PLACE:
        if (header := headers.pop(part, None)) and owner:
            headers.setdefault(f"{owner}_{part}", header)
