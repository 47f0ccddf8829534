"""`vibcore predict`: the forecast at a table of points."""

import argparse
from pathlib import Path

from vibcore.cli.forecasting import add_model_arguments, fit_site
from vibcore.cli.inputs import add_input_arguments, input_choices, open_input, print_table
from vibcore.errors import InputError
from vibcore.files.imports import import_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_model_arguments(parser)
    parser.add_argument("--at", required=True, metavar="POINTS", help="the readings' columns, less the measured ones")


def run(arguments: argparse.Namespace) -> None:
    site, points = open_input(arguments), import_table(arguments.at, input_choices(arguments), "points")
    model = fit_site(site, arguments)
    try:
        forecast = model.predict(points)
    except InputError as error:
        raise InputError(f"{Path(arguments.at).name}: {error}") from None
    table = forecast.to_frame(also=model.quantities)
    print_table(table.assign(simulated=True) if site.simulated else table)
