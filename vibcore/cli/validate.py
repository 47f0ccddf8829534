"""`vibcore validate`: each model's error and coverage on readings left out."""

import argparse
import json

from vibcore.cli.inputs import add_input_arguments, open_input
from vibcore.errors import InputError
from vibcore.models import MODELS, PUBLISHED
from vibcore.report.accuracy import score_table, trust_summary
from vibcore.validation import SPLITS, validate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument(
        "--model", action="append", choices=MODELS | PUBLISHED, help="only this one and the law; may be repeated"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true", help="print a list of scores, one for each split and model")


def run(arguments: argparse.Namespace) -> None:
    site, models = open_input(arguments), arguments.model or list(MODELS)
    scores = validate(site.readings, models, seed=arguments.seed, constants=site.settings.constants).scores
    if scores.empty:
        raise InputError(
            f"{arguments.file}: scoring needs readings of at least two blasts, so that one can be left out."
        )
    if arguments.json:
        print(json.dumps(json.loads(scores.assign(simulated=site.simulated).to_json(orient="records")), indent=2))
        return
    if site.simulated:
        print("Simulated data.\n")
    for split in scores["split"].unique():
        print(f"{SPLITS[split]}\n{score_table(scores, split).to_string(index=False)}\n")
    print(*trust_summary(scores, models[0]), sep="\n")
