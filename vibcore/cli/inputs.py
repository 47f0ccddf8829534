"""What the commands share: the options that say how to read a file, and the printing of a table."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd

from vibcore.errors import InputError
from vibcore.files.choices import Choices
from vibcore.files.exports import table_csv
from vibcore.files.headers import SYSTEMS
from vibcore.files.imports import Imported, add_to_site, file_type, import_elevation, import_path, import_table
from vibcore.files.sizes import file_bytes
from vibcore.files.tables import require_complete, without_bookkeeping
from vibcore.readings.audit import too_thin
from vibcore.readings.merge import not_monitored, problems, would_mix
from vibcore.site import Settings, Site


def add_input_arguments(parser: argparse.ArgumentParser, optional: bool = False) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?" if optional else None, help="readings (CSV, xlsx) or a site")
    more = parser.add_argument_group("more files").add_argument
    more("--blasts", metavar="FILE", help="a blast log, joined to the readings by name or time")
    more("--receptors", metavar="FILE", help="houses and other receptors, as a table or a GIS file")
    more("--pit", metavar="FILE", help="the pit's outline")
    more("--boundary", metavar="FILE", help="the site's boundary")
    more("--elevation", metavar="FILE", help="a GeoTIFF elevation model")
    how = parser.add_argument_group("how to read them").add_argument
    how("--crs", metavar="EPSG", help="the grid of eastings and northings, such as EPSG:32633")
    how(
        "--control-points",
        metavar="FILE",
        help="a local grid's marks: local_easting, local_northing, longitude, latitude",
    )
    how("--grid-unit", choices=["m", "ft"], default="m", help="the local grid's unit (default: m)")
    how("--encoding", default="utf-8", help="of text files (default: utf-8)")
    how("--sheet", action="append", default=[], metavar="NAME", help="a worksheet or layer to read; may be repeated")
    how("--dates", choices=["dmy", "mdy", "ymd"], help="the order in dates such as 01/02/2026")
    how("--decimal", choices=["point", "comma"], help="the decimal mark in numbers such as 1,250")
    how("--units", choices=list(SYSTEMS), help="for headers that state no unit: mm/s, m and kg, or in/s, ft and lb")
    how("--unit", action="append", default=[], type=_pair, metavar="NAME=UNIT", help="a header's or a quantity's unit")
    how("--column", action="append", default=[], type=_pair, metavar="HEADER=COLUMN", help="what a header stands for")


def input_choices(arguments: argparse.Namespace) -> Choices:
    choices = Choices(
        crs=arguments.crs,
        grid_unit=arguments.grid_unit,
        encoding=arguments.encoding,
        sheets=arguments.sheet,
        dates=arguments.dates,
        decimal={"point": ".", "comma": ","}.get(arguments.decimal),
        units=SYSTEMS.get(arguments.units, {}) | dict(arguments.unit),
        columns=dict(arguments.column),
    )
    if arguments.control_points:
        marks = import_table(arguments.control_points, choices, "control")
        choices = replace(choices, control_points=marks.to_numpy().tolist())
    return choices


def open_input(arguments: argparse.Namespace, show_mapping: bool = False) -> Site:
    """The site that the files make up. What was left out, assumed or found suspicious goes to standard error."""
    choices, path = input_choices(arguments), Path(arguments.file)
    is_site = file_type(path.name) == "gpkg"
    if is_site:
        from vibcore.files.site_file import read_site

        site, imported = read_site(path), []
    else:
        site, imported = Site(settings=Settings(name=path.stem)), import_path(path, choices, "readings")
    for kind in ("blasts", "receptors", "pit", "boundary"):
        if getattr(arguments, kind):
            imported += import_path(getattr(arguments, kind), choices, kind)
    if is_site and any(it.kind == "blasts" and would_mix(site, it.content) for it in imported):
        raise InputError(f"{path.name} and its blast log cannot be joined: one is simulated and the other is not.")
    site, merges = add_to_site(site, imported)
    if arguments.elevation:
        name, data = Path(arguments.elevation).name, file_bytes(arguments.elevation)
        imported.append(import_elevation(name, data, choices, site))
        site, _ = add_to_site(site, imported[-1:])
    lines = [line for it in imported for line in (*(mapping_lines(it) if show_mapping else ()), *it.notes)]
    lines += [f"{it.name}: {it.grid}." for it in imported if choices.control_points and it.grid and not show_mapping]
    lines += [f"{it.name}: {merge.repeated} rows were there already." for it, merge in merges if merge.repeated]
    if not is_site:
        require_complete(path.name, site.readings)
    if show_mapping or not is_site:
        lines += problems(site.readings)
        lines += [f"{path.name}: {cause}" for cause in [too_thin(site.readings)] if cause]
        lines += [f"Blast {name}: not monitored." for name in not_monitored(site).get("blast_id", ())]
    print(*lines, sep="\n", end="\n" if lines else "", file=sys.stderr)
    return site


def print_table(frame: pd.DataFrame) -> None:
    """As CSV, in which no text can be taken for a formula."""
    sys.stdout.write(table_csv(without_bookkeeping(frame)).decode("utf-8-sig").replace("\r\n", "\n"))


def mapping_lines(imported: Imported) -> list[str]:
    renamed = [
        f'  "{header}" is {column}' + (f", in {unit}" if unit else "")
        for header, column, unit in imported.columns
        if header != column
    ]
    grid = [f"  positions: {imported.grid}"] if imported.grid not in ("", "WGS 84") else []
    return [f"{imported.name}:", *renamed, *grid] if renamed or grid else []


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f'"{text}" needs an equals sign')
    return name.strip(), value.strip()
