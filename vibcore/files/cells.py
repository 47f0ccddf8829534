"""Numbers, angles and times from cells as people type them."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from vibcore.files.choices import Question
from vibcore.files.sheets import Sheet

_BLANK = r"(?i)|n\.?/?a\.?|#n/a|nil|nan|null|none|n\.?d\.?|[-–—*?]+"
_NUMBER = r"^(?P<sign>[<>≤≥]?)=?\s*(?P<digits>[-+]?[.,]?\d(?:[\d.,' ]*\d)?\.?(?:[eE][-+]?\d+)?)\s*(?P<unit>[^\d]*)$"
_WRITTEN = {
    ".": r"[-+]?(\d*|[1-9]\d{0,2}([,' ]\d{2,3})*[,' ]\d{3})(\.\d*)?([eE][-+]?\d+)?",
    ",": r"[-+]?(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d*)?([eE][-+]?\d+)?",
}
_PART = r"(\d+(?:[.,]\d+)?)"
_ANGLE = re.compile(
    rf"""([NSEW]?)\s*([-+]?){_PART}(?:\s*[°ºo˚d:\s]\s*(?:{_PART}(?:\s*[′'’´m:\s]\s*(?:{_PART}\s*[″"”′'’´]*)?)?)?)?\s*([NSEW]?)""",
)
_CLOCK = re.compile(
    r"(?:^|[\sT])(\d{1,2})(?:[:h](\d\d)(?::(\d\d(?:[.,]\d+)?))?|\.(\d\d)(?=\s*[ap]))\s*(?:([ap])\.?m\.?)?"
    r"\s*(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?$",
    re.I,
)
_DAY_NUMBER = re.compile(r"[3-6]\d{4}([.,]\d+)?")
"""A spreadsheet's date that has lost its format, from 1982 to 2091."""
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def blank(cells: pd.Series) -> pd.Series:
    """Cells that say "no value". For numbers and times only: NA is a fair name for a station."""
    return cells.str.fullmatch(_BLANK)


def read_numbers(sheet: Sheet, headers: Iterable[str], decimal: str | None) -> dict[str, pd.DataFrame]:
    """For each column, its cells' `value` (NaN if not a number), `sign` ("<", ">" or "") and trailing `unit` text.

    The decimal mark is the one that the column's clear cells use, or else the file's. If none is clear, 1,250 is asked.
    """
    parts, votes = {}, {}
    for header in headers:
        text = sheet.cells[header].where(sheet.exact[header].isna(), "")
        part = pd.DataFrame({"sign": "", "digits": text, "unit": ""})
        odd = ~text.str.fullmatch(r"-?[0-9]+([.,][0-9]+)?|")
        tidied = text[odd].str.normalize("NFKC").str.replace("−", "-").str.replace("’", "'")
        part.loc[odd] = tidied.str.extract(_NUMBER).fillna("")
        fits = {mark: part["digits"].str.fullmatch(pattern) for mark, pattern in _WRITTEN.items()}
        parts[header] = part, fits
        votes[header] = int((fits["."] & ~fits[","]).sum()) - int((fits[","] & ~fits["."]).sum())
    columns = {}
    for header, (part, fits) in parts.items():
        digits, vote = part["digits"], votes[header] or sum(votes.values())
        either = digits[fits["."] & fits[","] & digits.str.contains("," if sheet.commas else "[.,]")]
        if not decimal and not vote and len(either):
            where = sheet.at(either.index[0], header)
            raise Question(f'{where}: the mark in "{either.iloc[0]}" may be a decimal or a thousands mark.', "decimal")
        mark = decimal or ("," if vote < 0 else ".")
        plain = digits.str.replace("[,' ]" if mark == "." else "[.' ]", "", regex=True).str.replace(",", ".")
        value = sheet.exact[header].fillna(pd.to_numeric(plain.where(fits[mark]), errors="coerce"))
        sign = part["sign"].replace({"≤": "<", "≥": ">"})
        columns[header] = part.assign(value=value.where(np.isfinite(value)), sign=sign)
    return columns


def degrees(text: str, hemispheres: str) -> float:
    """Decimal degrees, or NaN. `hemispheres` is "NS" or "EW", the positive one first.

    >>> [round(degrees(text, "NS"), 5) for text in ("39°59′10″N", "-26:45:30", "S 0,5")]
    [39.98611, -26.75833, -0.5]
    """
    match = _ANGLE.fullmatch(text.replace("−", "-"))
    if not match:
        return np.nan
    before, sign, *parts, after = match.groups()
    whole, minutes, seconds = (float((part or "0").replace(",", ".")) for part in parts)
    if minutes >= 60 or seconds >= 60 or (before + after) not in ("", *hemispheres):
        return np.nan
    if sign == "-" and before + after == hemispheres[0]:
        return np.nan
    return (whole + minutes / 60 + seconds / 3600) * (-1 if sign == "-" or before + after == hemispheres[1] else 1)


def read_times(sheet: Sheet, header: str, order: str | None) -> tuple[pd.Series, pd.Series]:
    """A column's dates and its times of day, each NaT where a cell has none. A time zone is dropped."""
    cells = sheet.cells[header]
    split = {text: _split(text) for text in cells.unique()}
    dates = {date for date, _ in split.values()}
    readings = {it: {date: _date(date, it) for date in dates} for it in ([order] if order else ["dmy", "mdy"])}
    days, *others = readings.values()
    if others and others[0] != days:
        # One order must read every date that the other does, and more.
        first, second = ({date for date, day in it.items() if day} for it in readings.values())
        if not (first > second or second > first):
            row = next(row for row, text in cells.items() if days[split[text][0]] != others[0][split[text][0]])
            raise Question(f'{sheet.at(row, header)}: "{cells[row]}" may have the day or the month first.', "dates")
        days = days if first > second else others[0]
    return (
        pd.Series([days[split[text][0]] for text in cells], cells.index, dtype="datetime64[us]"),
        pd.Series([split[text][1] for text in cells], cells.index, dtype="timedelta64[us]"),
    )


def _split(text: str) -> tuple[str, timedelta | None]:
    if _DAY_NUMBER.fullmatch(text):
        day, seconds = divmod(round(float(text.replace(",", ".")) * 86400), 86400)
        return f"{datetime(1899, 12, 30) + timedelta(day):%Y-%m-%d}", timedelta(seconds=seconds) if seconds else None
    clock = _CLOCK.search(text)
    if not clock:
        return text, None
    hour, minute = int(clock[1]), int(clock[2] or clock[4])
    second = float((clock[3] or "0").replace(",", "."))
    if clock[5] and hour <= 12:
        hour = hour % 12 + 12 * (clock[5].lower() == "p")
    if hour > 23 or minute > 59 or second >= 61:
        return text, None
    return text[: clock.start()], timedelta(hours=hour, minutes=minute, seconds=second)


def _date(text: str, order: str) -> datetime | None:
    figures = re.findall(r"\d+", re.sub(r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3", text))
    month = next((at for at, name in enumerate(_MONTHS, 1) if name in text.lower()), 0)
    if len(figures) != 3 - bool(month):
        return None
    if len(figures[0]) == 4 or order == "ymd":
        order = "yd" if month else "ymd"
    elif month:
        order = "dy"
    part = {"m": month} | dict(zip(order, map(int, figures), strict=True))
    year = part["y"] if part["y"] > 99 else part["y"] + (2000 if part["y"] < 69 else 1900)
    try:
        return datetime(year, part["m"], part["d"]) if 1900 < year < 2200 else None
    except ValueError, OverflowError:
        return None
