"""`vibcore report`: a report, a GIS export or a table, for a planned blast or collapse or for a period."""

import argparse
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

from vibcore.cli.forecasting import add_model_arguments, add_shot_arguments, chosen_shots, fit_site, with_chosen_limits
from vibcore.cli.inputs import add_input_arguments, input_choices, open_input
from vibcore.errors import InputError
from vibcore.files.site_file import holds_a_site
from vibcore.report.evidence import data_hash, spelt_out
from vibcore.report.outputs import GIS_FORMATS, TABLE_FORMATS, period_output, plan_output
from vibcore.site import Site

_ENDINGS = ("html", *GIS_FORMATS, *TABLE_FORMATS)
_FILES = ("file", "blasts", "receptors", "pit", "boundary", "elevation", "control_points", "holes")
_SETTINGS = ("limit", "airblast_limit", "confidence")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With a position, a size or --planned it is of that shot; otherwise of the measured record."
    formats = ", ".join(f".{ending}" for ending in _ENDINGS)
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="OUT", help=f"ending in {formats}")
    parser.add_argument("--planned", action="store_true", help="the blast or collapse that the site has planned")
    day = {"type": date.fromisoformat, "metavar": "YYYY-MM-DD"}
    parser.add_argument("--from", dest="start", help="the period's first day", **day)  # type: ignore[arg-type]
    parser.add_argument("--to", dest="end", help="its last day", **day)  # type: ignore[arg-type]
    parser.add_argument("--show", choices=["metric", "us"], help="the units written; the site's own by default")
    parser.add_argument("--data-hash", metavar="HASH", help="stop unless the data's hash starts with this")
    add_shot_arguments(parser)
    add_model_arguments(parser)
    add_input_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    ending = _ending(arguments)
    shot_words = _restated(arguments, add_shot_arguments)
    planned = arguments.planned or shot_words or ending in GIS_FORMATS
    if planned and (arguments.start or arguments.end):
        raise InputError("--from and --to are for the measured record, as .html, .xlsx or .csv, with no planned shot.")
    site = _site(arguments)
    inputs = [f"./{name}" if (name := Path(arguments.file).name).startswith("-") else name]
    inputs += _restated(arguments, lambda parser: add_input_arguments(parser, optional=True))
    if planned:
        from vibcore.report.planned import Planned

        shots = chosen_shots(site, arguments)
        grid = input_choices(arguments) if arguments.crs or arguments.control_points else None
        inputs += [] if spelt_out(shots) else shot_words
        content = plan_output(Planned(fit_site(site, arguments), site, shots), ending, inputs, grid)
    else:
        from vibcore.report.period_report import Period

        period, model = Period(site, arguments.start, arguments.end), None
        if ending == "html":
            with suppress(InputError):  # Readings that lack a charge can still be judged.
                model = fit_site(site, arguments)
        content = period_output(period, ending, model, inputs)
    arguments.output.write_bytes(content)
    print(arguments.output)


def _ending(arguments: argparse.Namespace) -> str:
    """Refuses an output that cannot or must not be written, before any work is done."""
    output: Path = arguments.output
    ending = output.suffix.lower().removeprefix(".")
    if (ending := {"tiff": "tif", "htm": "html"}.get(ending, ending)) not in _ENDINGS:
        advice = " For a PDF, print the .html from a browser." * (ending == "pdf")
        raise InputError(f"{output.name} must end in one of .{', .'.join(_ENDINGS)}.{advice}")
    if not output.parent.is_dir():
        raise InputError(f"There is no folder {output.parent} to write {output.name} in.")
    given = [Path(path) for name in _FILES if (path := getattr(arguments, name))]
    if output.exists() and (holds_a_site(output) or any(path.exists() and output.samefile(path) for path in given)):
        raise InputError(f"{output} holds your data, and would be overwritten. Choose another name after -o.")
    return ending


def _site(arguments: argparse.Namespace) -> Site:
    site = with_chosen_limits(open_input(arguments), arguments)
    if arguments.data_hash and not (found := data_hash(site)).startswith(arguments.data_hash.lower()):
        raise InputError(
            f"This is not the data of that report: its hash starts {found[:16]}, not {arguments.data_hash}. "
            "Ask for the files that the report was made from, or leave out --data-hash."
        )
    given = {"units": arguments.show, "model": arguments.model, "constants": arguments.constants}
    return replace(site, settings=replace(site.settings, **{name: value for name, value in given.items() if value}))


def _restated(arguments: argparse.Namespace, add: Callable[[argparse.ArgumentParser], None]) -> list[str]:
    """Those of a group's options that were given, as words again. Files lose their folders, which are private."""
    add(parser := argparse.ArgumentParser())
    words = []
    for name, default in vars(parser.parse_args([])).items():
        if name not in ("file", *_SETTINGS) and (given := getattr(arguments, name)) != default:
            for value in given if isinstance(given, list) else [given]:
                if isinstance(value, tuple):
                    value = ("=" if isinstance(value[0], str) else ",").join(map(str, value))
                option = f"--{name.replace('_', '-')}"
                words.append(option if value is True else f"{option}={Path(value).name if name in _FILES else value}")
    return words
