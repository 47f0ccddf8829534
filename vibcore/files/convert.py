"""A sheet's cells as public columns: metric, in degrees, with every cell that could not be read reported."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from vibcore.files import cells, grids
from vibcore.files.choices import Choices, Question
from vibcore.files.headers import SYSTEMS, UNITS, quantity_of, unit_named
from vibcore.files.mapping import COLUMNS, Mapping
from vibcore.files.sheets import Sheet
from vibcore.readings.columns import BOOKKEEPING, DESIGN, PEAKS
from vibcore.readings.keys import unique

_NO_TRIGGER = r"(?i)(no|not|non|did ?not|didn't|below|under)[ -]?trig(ger(ed)?|\.)?( level)?|n/?t|<\s*trig\w*|bdl"
_REFERENCE_PA = 20e-6


class Conversion:
    """`table` has the sheet's row numbers. `unreadable` and `notes` say what happened on the way."""

    def __init__(self, sheet: Sheet, mapping: Mapping, choices: Choices) -> None:
        self.sheet, self.choices, self.kind, self.headers = sheet, choices, mapping.kind, dict(mapping.headers)
        self.units = dict(mapping.units)
        self.assumed: list[str] = []
        """Columns with no unit of their own, taken in the system that the file's other headers use."""
        self.grid = ""
        self.notes = list(sheet.notes)
        self.unreadable: dict[int, list[str]] = defaultdict(list)
        self.table = pd.DataFrame(index=sheet.cells.index)
        numeric = [c for c in self.headers if quantity_of(c) or c.endswith(("easting", "northing", "_count"))]
        read = cells.read_numbers(sheet, [self.headers[column] for column in numeric], choices.decimal)
        self._numbers = {column: read[self.headers[column]] for column in numeric}
        for column in numeric:
            self.table[column] = self._numbers[column]["value"]
        for owner in ("blast_", "station_", ""):
            self._position(owner)
        self._settle_units()
        for column in self._numbers:
            self._number(column)
        self._times()
        for column, header in self.headers.items():
            if column not in self.table and column != "date":
                self.table[column] = sheet.cells[header]
        self._censor()
        on_grid = [column for column in self.table if column.endswith(("easting", "northing"))]
        self.table = self.table.drop(columns=[column for column in on_grid if not column.startswith("local_")])
        own = [header for header in sheet.cells if header not in self.headers.values()]
        reserved = (*COLUMNS[mapping.kind], *self.table, *BOOKKEEPING)
        self.own = sheet.cells[own].set_axis(unique(own, reserved), axis="columns")
        """The user's other columns, as text, under names that no public column has."""

    def _report(self, column: str, failed: pd.Series, what: str) -> None:
        header = self.headers[column]
        text = self.sheet.cells[header]
        text = text[failed & ~cells.blank(text)]
        if column in DESIGN and len(text):
            rows = ", ".join(map(str, text.index[:5])) + (f" and {len(text) - 5} more" if len(text) > 5 else "")
            where = self.sheet.at(rows, header)
            self.notes.append(f'{where}: not {what} ("{text.iloc[0][:40]}"), so left blank.')
            return
        for row, cell in text.items():
            self.unreadable[row].append(f'"{cell[:40]}" in column "{header}" is not {what}')

    def _position(self, owner: str) -> None:
        longitude, latitude, easting, northing = (owner + it for it in ("longitude", "latitude", "easting", "northing"))
        sheet, rows, choices = self.sheet, self.table.index, self.choices
        if {longitude, latitude} <= set(self.headers):
            for column, hemispheres in ((longitude, "EW"), (latitude, "NS")):
                text = sheet.cells[self.headers[column]]
                angles = {cell: cells.degrees(cell, hemispheres) for cell in text.unique()}
                self.table[column] = sheet.exact[self.headers[column]].fillna(text.map(angles).astype(float))
                self._report(column, self.table[column].isna(), f"a {column.removeprefix(owner)}")
            pair = self._pair(longitude, latitude)
            if not (np.abs(pair) > 360).any():
                grids.check_degrees(sheet.name, rows, *pair)
                if not (choices.crs and grids.epsg_grid(choices.crs).is_geographic):
                    self.table[longitude], self.table[latitude], self.grid = *pair, self.grid or "WGS 84"
                    return
                choices = replace(choices, control_points=())
            elif not (choices.crs or choices.control_points):
                grids.check_degrees(sheet.name, rows, *pair)
        elif {easting, northing} <= set(self.headers):
            pair = self._pair(easting, northing)
        else:
            if half := {longitude, latitude, easting, northing} & set(self.headers):
                self.notes.append(f'{sheet.name}: "{self.headers[min(half)]}" is half a position, and is not used.')
                for column in half:
                    del self.headers[column]
                    self._numbers.pop(column, None)
            return
        place = grids.to_degrees(sheet.name, rows, pair[0], pair[1], choices, unit=self.units.get(easting, ""))
        self.table[longitude], self.table[latitude], self.grid = place

    def _pair(self, east: str, north: str) -> np.ndarray:
        pair = self.table[[east, north]].to_numpy(dtype=float).T
        no_fix = (pair == 0).all(axis=0) & (not self.choices.control_points)  # What a GPS writes before it has one.
        return np.where(no_fix | np.isnan(pair).any(axis=0), np.nan, pair)

    def _settle_units(self) -> None:
        for column, part in self._numbers.items():
            in_cells = part["unit"][part["value"].notna()]
            if not self.units[column] and len(in_cells) and (in_cells != "").all():
                self.units[column] = unit_named(in_cells.iloc[0])
        stated = {self.units[column] for column in self._numbers}
        if self.choices.crs and self.grid not in ("", "WGS 84") and not self.choices.control_points:
            stated.add({"metre": "m"}.get(grids.epsg_grid(self.choices.crs).axis_info[0].unit_name, ""))
        systems = [system for system in SYSTEMS.values() if stated & (set(system.values()) - {"dB"})]
        usual = {"frequency": "Hz"} | (systems[0] if len(systems) == 1 else {})
        unknown = []
        for column, part in list(self._numbers.items()):
            quantity, unit = quantity_of(column), self.units[column]
            if not quantity or unit in UNITS[quantity]:
                continue
            if part["value"].isna().all() or (not unit and quantity in usual):
                self.units[column] = usual.get(quantity) or next(iter(UNITS[quantity]))
                self.assumed += [column] if quantity != "frequency" and part["value"].notna().any() else []
            elif column in DESIGN:  # No verdict rests on these, so they are not worth a question.
                self.notes.append(
                    f'{self.sheet.name}: "{self.headers.pop(column)}" has no known unit, and is not used.'
                )
                del self._numbers[column], self.table[column]
            else:
                unknown.append(column)
        if unknown:
            raise self.unit_question(unknown)

    def unit_question(self, columns: list[str]) -> Question:
        quantities = list(dict.fromkeys(map(quantity_of, columns)))
        named = ", ".join(f'"{self.headers[column]}"' for column in columns)
        wrong = next((column for column in columns if self.units[column] and column not in self.assumed), "")
        cause = f"{self.sheet.name} does not say in which unit it gives {named}."
        if wrong:
            cause = f"{self.sheet.name}: {self.units[wrong]} is no unit of {quantity_of(wrong)}. Check {named}."
        options = " ".join(f"--unit {quantity}={next(iter(UNITS[quantity]))}" for quantity in quantities)
        return Question(cause, "units", f"Name the unit, as in {options}.", quantities)

    def _number(self, column: str) -> None:
        part, quantity = self._numbers[column], quantity_of(column)
        value = part["value"]
        if quantity:
            unit = part["unit"].map(
                {text: unit_named(text) if text else self.units[column] for text in part["unit"].unique()}
            )
            value = value * unit.map(UNITS[quantity]).astype(float)
            if quantity == "airblast":
                value = value.where(unit == "dB", 20 * np.log10(value.where(value > 0) / _REFERENCE_PA))
            value = value.round(9)
        if quantity not in ("velocity", "frequency", "airblast"):
            value = value.where(part["sign"] == "")
        self.table[column] = value
        text = self.sheet.cells[self.headers[column]]
        self._report(column, value.isna() & ~text.str.fullmatch(_NO_TRIGGER), "a number")

    def _censor(self) -> None:
        """A reading is censored if its largest component is. One that did not trigger lies below the trigger level."""
        peaks = [column for column in ("ppv_mm_s", *PEAKS) if column in self._numbers]
        if not peaks:
            return
        values = self.table[peaks].abs().fillna(-1).to_numpy()
        signs = np.array([self._numbers[column]["sign"] for column in peaks]).T
        silent = self.sheet.cells[[self.headers[column] for column in peaks]].apply(
            lambda c: c.str.fullmatch(_NO_TRIGGER)
        )
        silent = silent.any(axis="columns").to_numpy() & (values.max(axis=1) < 0)
        below = silent | ~((values == values.max(axis=1, keepdims=True)) & (signs != "<")).any(axis=1)
        stated = self.table.get("censored", "")
        self.table["censored"] = np.where((signs == ">").any(axis=1), "above", np.where(below, "below", stated))
        if silent.any() and "trigger_mm_s" in self.table:
            self.table.loc[silent, "ppv_mm_s"] = self.table["trigger_mm_s"][silent]

    def _times(self) -> None:
        read = {
            column: cells.read_times(self.sheet, self.headers[column], self.choices.dates)
            for column in ("date", "time", "calibration_date")
            if column in self.headers
        }
        if "calibration_date" in read:
            self.table["calibration_date"] = day = read.pop("calibration_date")[0]
            self._report("calibration_date", day.isna(), "a date")
        if not read:
            return
        (day, clock), (other_day, other_clock) = read.get("date", read.get("time")), read.get("time", read.get("date"))  # type: ignore[misc]
        day, clock = day.fillna(other_day), other_clock.fillna(clock)
        if day.isna().all():
            for column in read:
                if (self.sheet.cells[header := self.headers.pop(column)] != "").any():
                    self.notes.append(f'{self.sheet.name}: "{header}" holds no date that can be read, and is not used.')
            return
        self.table["time"] = day + clock.fillna(pd.Timedelta(0))
        for column, (its_day, its_clock) in read.items():
            self._report(column, day.isna() | (its_day.isna() & its_clock.isna()), f"a {column}")
