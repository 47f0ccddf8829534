"""The way in for every file: open it into sheets, understand each as one kind of table, and add those to a site."""

import lzma
import sqlite3
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from vibcore.arrays import numbers
from vibcore.errors import InputError
from vibcore.files import kinds, sizes
from vibcore.files.choices import Choices, Question
from vibcore.files.convert import Conversion
from vibcore.files.mapping import kind_of, map_columns, names_receptors
from vibcore.files.sheets import Sheet, csv_sheets, xlsx_sheets
from vibcore.readings import merge
from vibcore.readings.measured import filled
from vibcore.site import Settings, Site
from vibcore.sources import COLLAPSE, source_of

TABLE_TYPES = ("csv", "tsv", "txt", "xlsx", "xlsm")
SHAPE_TYPES = ("geojson", "json", "gpkg", "zip", "kml", "kmz", "dxf")
RASTER_TYPES = ("tif", "tiff")


def _plan_holes(site: Site, holes: pd.DataFrame) -> merge.Merge:
    from vibcore.scenario import Shot, as_plain

    settings = replace(site.settings, scenario={"shots": as_plain([Shot.from_holes(holes)])})
    return merge.Merge(replace(site, settings=settings), len(holes), 0)


# In the order in which they are added: a reading needs its blast and its station's place.
_ADD: dict[str, Callable[[Site, Any], merge.Merge]] = {
    "blasts": merge.add_blasts,
    "readings": merge.add_readings,
    "receptors": merge.add_receptors,
    "pit": merge.add_outlines,
    "boundary": merge.add_outlines,
    "elevation": merge.add_elevation,
    "holes": _plan_holes,
}


@dataclass(frozen=True, eq=False)
class Imported:
    name: str
    kind: str
    content: Any
    """A table in the public columns, or an `ElevationModel`."""
    notes: list[str] = field(default_factory=list)
    columns: Sequence[tuple[str, str, str]] = ()
    """Header, public column and unit."""
    grid: str = ""
    assumed: bool = False
    """Whether a column that states no unit was read in the unit of the others."""


def file_type(name: str) -> str:
    return Path(name).suffix.lower().removeprefix(".")


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    """Parsers of zip, XML, SQLite and GIS formats each fail in their own way on a damaged file."""
    try:
        yield
    except InputError:
        raise
    except (
        *(ValueError, LookupError, TypeError, AttributeError, OSError, EOFError, SyntaxError, RuntimeError),
        *(ArithmeticError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, sqlite3.Error),
    ) as error:
        raise InputError(f"{name} is damaged, locked or not a {file_type(name)} file. Export it again.") from error


def open_sheets(name: str, data: bytes, choices: Choices) -> list[Sheet]:
    """Every table in a file, by the ending of its name. One with any other ending is taken as delimited text."""
    sizes.check_bytes(name, len(data))
    ending = file_type(name)
    if ending in ("xls", "ods", "dwg", "shp", "pdf"):
        instead = {"dwg": "DXF", "shp": "a zip of the .shp, .shx, .dbf and .prj files"}.get(ending, "xlsx or CSV")
        raise InputError(f"{name}: {ending} files are not read. Save it as {instead}.")
    with refusing_damage(name):
        if ending in SHAPE_TYPES:
            from vibcore.files.layers import open_layers

            sheets = open_layers(name, data, choices)
        else:
            sheets = (xlsx_sheets if ending in ("xlsx", "xlsm") else csv_sheets)(name, data, choices)
    if not any(len(sheet.cells) for sheet in sheets):
        raise InputError(f"{name} has no rows of data.")
    return [sheet for sheet in sheets if len(sheet.cells)]


def understand(sheet: Sheet, choices: Choices) -> Imported:
    """Raises `Question` where the sheet is ambiguous."""
    mapping = map_columns(sheet, choices)
    mapping = replace(mapping, kind=mapping.kind or "readings")
    conversion = Conversion(sheet, mapping, choices)
    table = kinds.BUILDERS[mapping.kind](conversion)
    assumed = [f'"{conversion.headers[column]}" in {conversion.units[column]}' for column in conversion.assumed]
    notes = conversion.notes
    if assumed:
        notes = [f"{sheet.name}: with no unit stated, read like the rest: {', '.join(assumed)}.", *notes]
    columns = [(header, column, conversion.units[column]) for column, header in conversion.headers.items()]
    return Imported(sheet.name, mapping.kind, table, notes, columns, conversion.grid, bool(assumed))


def import_elevation(name: str, data: bytes, choices: Choices, site: Site) -> Imported:
    from vibcore.files.elevation import read_elevation

    sizes.check_bytes(name, len(data))
    with refusing_damage(name):
        model, grid = read_elevation(name, data, choices, site)
    return Imported(name, "elevation", model, grid=grid)


def likely_kinds(sheets: Sequence[Sheet], choices: Choices) -> dict[Sheet, str]:
    """What each of a file's sheets seems to hold. Where some layers are named as houses, the others are not houses."""
    found = {sheet: kind_of(sheet, choices) for sheet in sheets}
    drawn = [sheet for sheet in sheets if found[sheet] == "receptors" and sheet.shapes is not None]
    if any(names_receptors(sheet.part) for sheet in drawn):
        found |= {sheet: "" for sheet in drawn if not names_receptors(sheet.part)}
    return found


def import_path(path: str | Path, choices: Choices, kind: str) -> list[Imported]:
    """A file's tables of this kind. With readings come a workbook's blast log and receptors, which complete them."""
    sheets = open_sheets(Path(path).name, sizes.file_bytes(path), choices)
    if len(sheets) == 1:
        return [understand(sheets[0], replace(choices, kind=kind))]
    found = likely_kinds(sheets, choices)
    fitting = [sheet for sheet in sheets if found[sheet] == kind or (kind == "points" and found[sheet] == "readings")]
    wanted = [sheet for sheet in sheets if sheet.part in choices.sheets] or fitting
    # A drawing has roads and contours beside its houses, and a workbook forecasts beside its measurements.
    plain = len(wanted) == 1 or (
        wanted and all(names_receptors(it.part) or kind in ("pit", "boundary") for it in wanted)
    )
    if not plain and not any(sheet.part in choices.sheets for sheet in sheets):
        names = ", ".join(f'"{sheet.part}"' for sheet in fitting or sheets)
        raise Question(f"{sheets[0].file} has {names}, and does not say which hold the {kind}.", "sheets")
    imported = [understand(sheet, replace(choices, kind=kind)) for sheet in wanted]
    incomplete = kind == "readings" and any(kinds.needs_other_tables(it.content) for it in imported)
    for sheet in sheets:
        if sheet not in wanted and incomplete and found[sheet] in ("blasts", "receptors"):
            imported.append(understand(sheet, replace(choices, kind=found[sheet])))
        elif sheet not in wanted:
            imported[0].notes.append(f"{sheet.name} is not read as {kind}.")
    return imported


def import_table(path: str | Path, choices: Choices, kind: str) -> pd.DataFrame:
    return pd.concat([it.content for it in import_path(path, choices, kind)], ignore_index=True)


def add_to_site(site: Site, imported: Sequence[Imported]) -> tuple[Site, list[tuple[Imported, merge.Merge]]]:
    """The site with all of these in it, and what each added."""
    merges, is_first = [], site.readings.empty and not site.settings.scenario and site.receptors.empty
    tables = [it for it in imported if it.kind == "readings"]
    if len({bool((numbers(it.content, "simulated") == 1).any()) for it in tables}) > 1:
        raise InputError("Some of these readings are simulated and some are measured. Load them into separate sites.")
    if (
        any(it.kind in ("blasts", "receptors") for it in imported)
        and filled(site.readings, "charge_kg", "distance_m").any()
    ):
        from vibcore.papers.fill import without_fills

        site = replace(site, readings=without_fills(site.readings))  # A real value may now be known.
    for it in sorted(imported, key=lambda it: list(_ADD).index(it.kind)):
        merges.append((it, _ADD[it.kind](site, it.content)))
        site = merges[-1][1].site
    if site.settings.limit == Settings.limit and is_first and source_of(site.readings) is COLLAPSE:
        from vibcore.demolition.job import DEFAULT_LIMIT

        site = replace(site, settings=replace(site.settings, limit=DEFAULT_LIMIT))
    return site, merges
