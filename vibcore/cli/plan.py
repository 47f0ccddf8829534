"""`vibcore plan`: the largest charge, the receptor that limits it, and a verdict for each."""

import argparse
import json

import pandas as pd

from vibcore.cli.forecasting import add_model_arguments, add_shot_arguments, chosen_shots, fit_site, with_chosen_limits
from vibcore.cli.inputs import add_input_arguments, open_input
from vibcore.demolition.options import tower_plan
from vibcore.demolition.toppling import Tower, fall_of, overall_size
from vibcore.errors import InputError
from vibcore.planning import make_plan
from vibcore.units import figure

_SHOWN = ["name", "verdict", "distance_m", "median_mm_s", "bound_mm_s", "limit_mm_s", "chance", "note"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_model_arguments(parser)
    add_shot_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print the whole plan as JSON")


def run(arguments: argparse.Namespace) -> None:
    site = with_chosen_limits(open_input(arguments), arguments)
    if not len(site.receptors):
        raise InputError(f"{arguments.file} holds no receptors: give --receptors FILE.")
    shots = chosen_shots(site, arguments)
    model, columns = fit_site(site, arguments), shots[0].source.columns
    plan = tower_plan(model, site, fall) if isinstance(fall := fall_of(shots), Tower) else make_plan(model, site, shots)
    if arguments.json:
        print(json.dumps(plan, indent=2, ensure_ascii=False))
        return
    answers = (*(f"max_{column}" for column in columns), "lowered_mass_kg", "limited_by")
    lines = {name: plan[name] for name in answers if name in plan}
    lines |= {column: overall_size(shots, column) for column in columns}
    lines["chance_of_any"] = plan["chance_of_any"] and round(plan["chance_of_any"], 3)
    for name, value in lines.items():
        print(f"{name}: {'none' if value is None else value}")
    print(f"\n{'Simulated data. ' * site.simulated}{plan['headline']}\n")
    print(
        pd.DataFrame(plan["receptors"])[_SHOWN]
        .round({"chance": 3})
        .to_string(index=False, float_format=figure, na_rep="–")
    )
