"""`vibcore fill`: the table with its gaps filled and marked."""

import argparse
import sys

from vibcore.cli.inputs import add_input_arguments, open_input, print_table
from vibcore.papers.fill import fill
from vibcore.papers.fill_wording import RULES, fill_notes, fill_summary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument("--seed", type=int, default=0)


def run(arguments: argparse.Namespace) -> None:
    found = fill(open_input(arguments).readings, arguments.seed)
    summary = fill_summary(found.table)
    print(
        f"Filled: {summary}.\n{RULES}" if summary else "Nothing was filled.",
        *fill_notes(found),
        sep="\n",
        file=sys.stderr,
    )
    print_table(found.table)
