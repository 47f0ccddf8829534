"""CSV and xlsx files as cells of text under their headers, with nothing interpreted yet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import pandas as pd

from vibcore.errors import InputError
from vibcore.files import sizes
from vibcore.files.choices import Choices
from vibcore.files.headers import meanings, unit_named
from vibcore.readings.keys import unique
from vibcore.readings.merge import MAX_READINGS

Row = tuple[int, Sequence[Any]]
_TITLE_ROWS = 50
_SUMMARY = re.compile(r"(grand |sub-?)?(totals?|sum|average|avg|mean|median|maximum|minimum|合计|平均)\W*", re.I)


@dataclass(frozen=True, eq=False)
class Sheet:
    """A CSV file, a worksheet or a GIS layer. Its tables are indexed by row number in the file."""

    file: str
    part: str
    """The worksheet's or layer's name, where the file has several."""
    cells: pd.DataFrame
    exact: pd.DataFrame
    """The cells that the file itself holds as numbers, which no decimal mark can make ambiguous."""
    notes: list[str] = field(default_factory=list)
    overlong: list[int] = field(default_factory=list)
    """Rows with more cells than the header, whose values may have slipped sideways."""
    commas: bool = False
    shapes: pd.Series | None = None
    crs: str | None = None
    """The grid that the file declares, as an EPSG code or WKT."""

    @property
    def name(self) -> str:
        return f"{self.file} [{self.part}]" if self.part else self.file

    def at(self, row: Any, header: str = "") -> str:
        return f"{self.name}, row {row}" + (f', column "{header}"' if header else "")


def csv_sheets(name: str, data: bytes, choices: Choices) -> list[Sheet]:
    text = sizes.decoded(name, data, choices.encoding)

    def fit(delimiter: str) -> tuple[int, int]:
        lines = islice(filter(str.strip, text[:50_000].splitlines()), _TITLE_ROWS)
        return max((_header_score(row, choices) for row in csv.reader(lines, delimiter=delimiter)), default=(0, 0))

    delimiter = max(",;\t|", key=fit)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    read = 0

    def rows() -> Iterator[Row]:
        nonlocal read
        for row in reader:
            read += 1
            yield read, row

    try:
        return _sheet(name, "", _filled(name, rows()), choices, delimiter)
    except csv.Error as error:
        raise InputError(f"{name}, row {read + 1}: a quotation mark is not closed properly. Mend that row.") from error


def xlsx_sheets(name: str, data: bytes, choices: Choices) -> list[Sheet]:
    from openpyxl import load_workbook
    from openpyxl.utils import range_boundaries

    archive = sizes.open_zip(name, data)
    book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    sheets = []
    for page in book.worksheets:
        page.reset_dimensions()  # Some programs write a wrong size, which would cut rows off.
        rows = dict(_filled(name, enumerate(page.values, 1)))
        # A cell merged down several rows (a blast's charge, say) belongs to each. Read-only sheets hide their merges.
        for area in re.findall(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"', archive.read(page._worksheet_path)):
            left, top, _, bottom = range_boundaries(area.decode())
            for number in range(top + 1, min(bottom, top + 1000) + 1):
                if number in rows and len(rows.get(top, ())) >= left:
                    row = [*rows[number], *[None] * (left - len(rows[number]))]
                    rows[number] = [*row[: left - 1], rows[top][left - 1], *row[left:]]
        sheets += _sheet(name, page.title if len(book.worksheets) > 1 else "", list(rows.items()), choices)
    return sheets


def as_sheet(file: str, part: str, headers: Sequence[str], rows: Sequence[Row], **more: Any) -> Sheet:
    """Cells of any type as a sheet. Blank and repeated headers are named, since every column is kept."""
    names = unique([header or f"column {number}" for number, header in enumerate(headers, 1)])
    width = len(names)
    raw = pd.DataFrame(
        [[*row[:width], *[None] * (width - len(row))] for _, row in rows],
        index=[number for number, _ in rows],
        columns=names,
        dtype=object,
    )
    cells, exact = pd.DataFrame(index=raw.index), pd.DataFrame(index=raw.index)
    for header, (name, column) in zip(headers, raw.items(), strict=True):
        text = column.astype("str").fillna("").str.strip()
        if header or (text != "").any():
            # The apostrophe that keeps a spreadsheet from running a name as a formula is no part of the name.
            cells[name] = text.str.replace(r"^'([=+\-@])", r"\1", regex=True)
            exact[name] = column.where(column.map(type).isin([int, float])).astype(float)
    return Sheet(file, part, cells, exact, **more)


def _text(cell: Any) -> str:
    return "" if cell is None else " ".join(str(cell).split())


def _filled(name: str, rows: Iterable[Row]) -> list[Row]:
    """The rows that hold anything, read no further than the limit."""
    kept = []
    for number, row in rows:
        if any(cell is not None and str(cell).strip() for cell in row):
            kept.append((number, row[: sizes.MAX_COLUMNS]))
            sizes.check_count(name, len(kept) - _TITLE_ROWS, MAX_READINGS, "rows")
            if any(row[sizes.MAX_COLUMNS :]):
                sizes.check_count(name, len(row), sizes.MAX_COLUMNS, "columns")
    return kept


def _header_score(row: Sequence[Any], choices: Choices) -> tuple[int, int]:
    words = {
        text
        for cell in row[: sizes.MAX_COLUMNS]
        if isinstance(cell, str) and re.search(r"[^\W\d_]", text := _text(cell))
    }
    known = sum(word in choices.columns or (len(word) < 60 and bool(meanings(word)[0])) for word in words)
    return known if len(words) > 1 else 0, len(words)


def _sheet(file: str, part: str, rows: list[Row], choices: Choices, delimiter: str = "") -> list[Sheet]:
    if not rows:
        return []
    # A header's words name columns; a row of data may spell one or two of them by chance.
    scores = [_header_score(row, choices) for _, row in rows[:_TITLE_ROWS]]
    start = max(range(len(scores)), key=lambda at: (scores[at][0] if scores[at][0] > 1 else 0, scores[at][1] > 1, -at))
    if scores[start][0] < 2:
        widths = [sum(_text(cell) != "" for cell in row) for _, row in rows[:_TITLE_ROWS]]
        start = next(at for at, width in enumerate(widths) if 2 * width > max(widths))
    written, body = [_text(cell) for cell in rows[start][1]], rows[start + 1 :]
    headers = written.copy()
    under = [_text(cell) for cell in body[0][1]] if body else []
    if any(map(unit_named, under)) and not any(re.match(r"[-+<>]?[.,]?\d", cell) for cell in under):
        body = body[1:]
        for at, unit in enumerate(under[: len(headers)]):
            if unit.strip("-–()[]") and unit != headers[at]:
                headers[at] += f" {unit}" if unit[0] in "([" else f" ({unit})"
    name, notes, data = f"{file} [{part}]" if part else file, [], []
    for number, row in body:
        first = _text(next(cell for cell in row if _text(cell)))
        repeats = first in written and [_text(cell) for cell in row] == written
        if (
            repeats
            or _SUMMARY.fullmatch(first)
            or (len(first) > 12 and sum(bool(_text(c)) for c in row) == 1 < len(written))
        ):
            notes.append(f'{name}, row {number}: left out as a heading, total or remark ("{first[:60]}").')
        else:
            data.append((number, row))
    overlong = [number for number, row in data if delimiter and any(map(str.strip, row[len(headers) :]))]
    if not delimiter:
        headers += [""] * (max((len(row) for _, row in data), default=0) - len(headers))
    return [as_sheet(file, part, headers, data, notes=notes, overlong=overlong, commas=delimiter == ",")]
