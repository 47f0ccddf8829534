"""The lines of a waveform export: some preamble, then columns of samples."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from vibcore.arrays import Floats
from vibcore.errors import InputError
from vibcore.files.sizes import check_bytes, decoded

MAX_LINES = 2_000_000
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")


@dataclass(frozen=True)
class Samples:
    name: str
    preamble: list[str]
    headings: list[str]
    """Each column's heading, or its number from 1 if it has none."""
    rows: list[list[str]]
    line_numbers: list[int]
    footer: list[str]

    def heading(self, wanted: str) -> str:
        """The heading that the user means by a heading in any case, or by a column's number."""
        choices = {str(number): heading for number, heading in enumerate(self.headings, 1)}
        choices |= {heading.casefold(): heading for heading in self.headings}
        if wanted.casefold() not in choices:
            raise InputError(f'{self.name} has no column "{wanted}". Choose from: {", ".join(self.headings)}.')
        return choices[wanted.casefold()]

    def column(self, wanted: str) -> Floats:
        place = self.headings.index(self.heading(wanted))
        cells = [row[place] if len(row) == len(self.headings) else "" for row in self.rows]
        values = np.array([float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else np.nan for cell in cells])
        if len(bad := np.flatnonzero(~(np.abs(values) < 1e30))):
            raise InputError(
                f"{self.name}, row {self.line_numbers[bad[0]]}, column {self.headings[place]}: no number in "
                f'"{" ".join(self.rows[bad[0]])[:60]}". A trace can have no gap: export the record again.'
            )
        return values


def read_samples(name: str, data: bytes, encoding: str = "utf-8") -> Samples:
    """The samples are the run of lines that have numbers in the same places as most of the file's last lines."""
    check_bytes(name, len(data))
    text = decoded(name, data, encoding)
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise InputError(f"{name} has more than {MAX_LINES:,} lines. Export the event alone.")
    # Vibracord ends its lines with LF, then CR.
    lines = {number: line for number, line in enumerate(re.split(r"\r\n|\n\r|\n|\r", text), 1) if line.strip(" \t,;")}
    texts, line_numbers = list(lines.values()), list(lines)
    ending = [line for line in texts[-50:] if re.match(r'[\s"]*[-+.\d]', line)] or texts[-50:] or [""]
    separator = next((mark for mark in "\t;," if mark in ending[len(ending) // 2].strip()), " ")
    try:
        rows = [_cells(line, separator) for line in texts]
    except csv.Error as error:
        raise InputError(f"{name} is not a text export of a waveform ({error}).") from error
    usual = Counter(shape for row in rows[-50:] if "number" in (shape := _shape(row))).most_common(1)
    if not usual:
        raise InputError(f"{name} holds no columns of samples. Export the full waveform as text or CSV.")
    first = next(place for place, row in enumerate(rows) if _shape(row) == usual[0][0])
    end = next(place for place in range(len(rows), 0, -1) if _shape(rows[place - 1]) == usual[0][0])
    if end - first < 3:
        raise InputError(f"{name} holds too few samples. Export the full waveform as text or CSV.")
    width = len(rows[first])
    named = [row for row in rows[max(first - 2, 0) : first] if len(row) == width == len(set(row))]
    named = [row for row in named if "number" not in _shape(row)]
    headings = named[0] if named else [str(number + 1) for number in range(width)]
    return Samples(name, texts[:first], headings, rows[first:end], line_numbers[first:end], texts[end:])


def _cells(line: str, separator: str) -> list[str]:
    line = line.rstrip(f" {separator}")
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True)) if '"' in line else None
    return [cell.strip() for cell in cells or line.split(separator.strip(" ") or None)]


def _shape(row: list[str]) -> tuple[str, ...]:
    return tuple("number" if _NUMBER.fullmatch(cell) else "time" if cell[:1].isdigit() else "word" for cell in row)
