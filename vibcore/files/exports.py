"""Tables as CSV and xlsx, in which users' text stays text."""

import io
import re
from collections.abc import Mapping
from datetime import datetime
from math import inf
from typing import Any

import pandas as pd

_FORMULA_START = r"^(?=\s*[=+\-@]|[\t\r])(?![+-]?[\d.]*$)"
_XML_ESCAPED = r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)"


def table_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs. CSV cannot say "this is text", so a formula gets an apostrophe first.

    >>> table_csv(pd.DataFrame({"name": ["=1+1", "-", "Mill"], "up_m": [-2, 0, 1]})).decode("utf-8-sig").split()
    ['name,up_m', "'=1+1,-2", '-,0', 'Mill,1']
    """

    def defused(cell: object) -> object:
        return re.sub(_FORMULA_START, "'", cell) if isinstance(cell, str) else cell

    safe = frame.rename(columns=defused)
    for place, kind in enumerate(safe.dtypes):
        if kind.kind == "O":
            safe.isetitem(place, safe.iloc[:, place].astype(object).map(defused))
    return safe.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def table_xlsx(tables: pd.DataFrame | Mapping[str, pd.DataFrame]) -> bytes:
    """A sheet for each table, with every text in a text cell, exactly as it is."""
    from openpyxl import Workbook

    book, content = Workbook(write_only=True), io.BytesIO()
    for title, frame in ({"Vibcore": tables} if isinstance(tables, pd.DataFrame) else tables).items():
        _fill(book.create_sheet(re.sub(r"\W", " ", title)[:31]), frame)
    book.save(content)
    return content.getvalue()


def _fill(sheet: Any, frame: pd.DataFrame) -> None:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    sheet.freeze_panes = "A2"
    for place, (name, kind) in enumerate(frame.dtypes.items(), start=1):
        sheet.column_dimensions[get_column_letter(place)].width = max(len(str(name)) + 2, 20 * (kind.kind in "OM"))

    def cell(value: object) -> object:
        if value is None or (isinstance(value, int | float | datetime) and value not in (inf, -inf)):
            return value
        text = WriteOnlyCell(sheet, re.sub(_XML_ESCAPED, lambda found: f"_x{ord(found[0]):04X}_", str(value)))
        text.data_type = "s"
        if str(value).startswith(("=", "+", "-", "@")):
            text.quotePrefix = True  # Stays text when the cell is edited, too.
        return text

    for row in [frame.columns, *frame.astype(object).where(frame.notna(), None).to_numpy()]:
        sheet.append([cell(value) for value in row])
