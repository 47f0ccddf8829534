"""The `vibcore` command. Each subcommand is a module here, with `add_arguments(parser)` and `run(arguments)`."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from vibcore import __version__
from vibcore.errors import InputError

COMMANDS = {
    "serve": "open the dashboard (the default)",
    "read": "print a table as it was understood",
    "predict": "forecast at a table of points",
    "fill": "fill a table's gaps by WNMF, and mark them",
    "validate": "score each model on blasts left out",
    "limit": "look up a limit, or list them all",
    "waveform": "turn waveform files into readings",
    "plan": "find the largest charge that keeps every receptor inside its limit",
    "report": "write a report or a GIS export",
    "methods": "rerun the two papers' experiments",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words.insert(0, "serve")
    parser = argparse.ArgumentParser(prog="vibcore", description="Forecast ground vibration from blasts and collapses.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose)
        if name == words[0]:  # Only the chosen command's libraries are imported.
            module = import_module(f"vibcore.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args(words)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # With PYTHONUTF8=0, the locale may not encode every name.
    try:
        arguments.run(arguments)
    except BrokenPipeError:
        return 0
    except (InputError, OSError) as error:
        print(f"vibcore: {error}", file=sys.stderr)
        return 2
    return 0
