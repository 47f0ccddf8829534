"""`vibcore read`: the table as understood."""

import argparse
import sys
from pathlib import Path

import pandas as pd

from vibcore.cli.inputs import add_input_arguments, input_choices, mapping_lines, open_input, print_table
from vibcore.files.imports import SHAPE_TYPES, file_type, import_path, open_sheets
from vibcore.files.mapping import kind_of
from vibcore.files.sizes import file_bytes
from vibcore.readings.join import with_bearings
from vibcore.sources import window_charges

KINDS = ("readings", "blasts", "receptors", "pit", "boundary", "holes")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument("--kind", choices=KINDS, help="what FILE holds; readings, unless it plainly holds places")


def run(arguments: argparse.Namespace) -> None:
    kind = arguments.kind or _plain_kind(arguments)
    if kind == "readings":
        readings = open_input(arguments, show_mapping=True).readings
        print_table(with_bearings(readings) if arguments.blasts else readings)
        return
    imported = import_path(arguments.file, input_choices(arguments), kind)
    for line in (line for it in imported for line in (*mapping_lines(it), *it.notes)):
        print(line, file=sys.stderr)
    table = pd.concat([it.content for it in imported], ignore_index=True)
    if kind == "holes":
        table["charge_in_8_ms_kg"] = window_charges(table["time_ms"], table["charge_kg"])
        print(f"Charge per delay: {table['charge_in_8_ms_kg'].max():g} kg.", file=sys.stderr)
    print_table(table)


def _plain_kind(arguments: argparse.Namespace) -> str:
    """A table with a charge but no PPV counts as readings, so that the missing column is named."""
    path = Path(arguments.file)
    if file_type(path.name) == "gpkg" or (file_type(path.name) not in SHAPE_TYPES and not _small(path)):
        return "readings"
    choices = input_choices(arguments)
    kinds = {kind_of(sheet, choices) for sheet in open_sheets(path.name, file_bytes(path), choices)}
    if kinds & {"readings", "blasts"}:
        return "readings"
    return next((kind for kind in KINDS if kind in kinds), "readings")


def _small(path: Path) -> bool:
    """Looking first means reading twice, which a pipe does not allow and a long log makes slow."""
    return path.is_file() and path.stat().st_size < 500_000
