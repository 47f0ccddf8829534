"""`vibcore methods`: the two papers' experiments on a table, and WNMF's inverse uses."""

import argparse
import json
import sys
from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import pandas as pd

from vibcore.arrays import texts
from vibcore.cli.inputs import add_input_arguments, open_input
from vibcore.errors import InputError
from vibcore.models import fit
from vibcore.papers import gwo_elm_paper, quotations, wnmf_paper
from vibcore.papers.exhibits import gwo_elm_exhibits, wnmf_exhibits
from vibcore.papers.inverse import answers, opening_question
from vibcore.papers.protocol import PROTOCOLS, REPEATS, trial_table
from vibcore.papers.scoring import Exhibit
from vibcore.report.inverse_wording import inverse_advice, inverse_table
from vibcore.site import Site
from vibcore.solvers.elm import ACTIVATIONS
from vibcore.sources import source_of

_SIZES = {"charge": "charge_kg", "mass": "mass_kg", "height": "drop_height_m"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument("--paper", choices=["wnmf", "gwo-elm"], help="only this paper's experiments")
    parser.add_argument("--repeats", type=int, default=REPEATS, help=f"each hides other readings (default: {REPEATS})")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true", help="print every trial's scores, in metric units")
    elm = parser.add_argument_group("GWO-ELM").add_argument
    elm("--activation", choices=ACTIVATIONS, default="sigmoid")
    elm("--vertical", action="store_true", help="predict the vertical axis, as the paper does, and not the largest")
    elm("--surface", default="", help="only the falls on this contact surface")
    inverse = parser.add_argument_group("WNMF's inverse uses, in place of the experiments").add_argument
    inverse("--ppv", type=float, metavar="MM_S", help="find the charge or mass that gives this PPV, and its reach")
    inverse("--distance", type=float, metavar="M", help="where; the readings' median distance by default")
    inverse("--receptor", metavar="NAME", help="where, in place of --distance")
    inverse("--charge", type=float, metavar="KG", help="for the reach; the site's planned or last blast's by default")
    inverse("--mass", type=float, metavar="KG", help="likewise, for a fall")
    inverse("--height", type=float, metavar="M", help="of the fall")


def run(arguments: argparse.Namespace) -> None:
    if arguments.ppv is None and any(
        getattr(arguments, name) is not None for name in (*_SIZES, "distance", "receptor")
    ):
        raise InputError("The inverse uses need a level: give --ppv, in mm/s.")
    site = open_input(arguments)
    results = _experiments(site, arguments) if arguments.ppv is None else _inverse(site, arguments)
    if arguments.json:
        print(json.dumps({"simulated": site.simulated, **results}, indent=2))
    else:
        print(*["Simulated data."] * site.simulated, *results.values(), sep="\n\n")


def _experiments(site: Site, arguments: argparse.Namespace) -> dict[str, Any]:
    elm_options = {name: getattr(arguments, name) for name in ("activation", "vertical", "surface")}
    papers = {
        "wnmf": (partial(wnmf_paper.run), wnmf_exhibits, quotations.WNMF_CITATION),
        "gwo-elm": (partial(gwo_elm_paper.run, **elm_options), gwo_elm_exhibits, quotations.GWO_ELM_CITATION),
    }
    meanings = "\n".join(f"{name}: {meaning}." for name, meaning in PROTOCOLS.items())
    results: dict[str, Any] = {} if arguments.json else {"protocols": meanings}
    for name in [arguments.paper] if arguments.paper else papers:
        work, exhibits, citation = papers[name]
        trials = work(site.readings, arguments.repeats, arguments.seed, partial(_show_progress, name))
        _show_progress(name, None)
        if arguments.json:
            results[name] = json.loads(trial_table(trials).to_json(orient="records"))
        else:
            results[name] = "\n\n".join([f"# {citation}", *_paragraphs(exhibits(trials, site.units))])
    return results


def _show_progress(name: str, share: float | None) -> None:
    if sys.stderr.isatty():
        line = "" if share is None else f"{name}: {share:.0%} (Ctrl+C stops it)"
        print(f"{line:<40}", end="\r", file=sys.stderr, flush=True)


def _paragraphs(exhibits: Iterable[Exhibit]) -> Iterable[str]:
    for exhibit in exhibits:
        yield "\n".join(filter(None, [f"## {exhibit.title}", exhibit.finding, exhibit.caption]))
        for heading, table in exhibit.tables.items():
            yield f"{heading}\n{table.reset_index().to_string(index=False)}".lstrip("\n")
        if exhibit.quotation:
            yield f"> {quotations.PREFACE} {exhibit.quotation}"


def _inverse(site: Site, arguments: argparse.Namespace) -> dict[str, Any]:
    source = source_of(site.readings)
    sizes: dict[str, Any] = {column: getattr(arguments, name) for name, column in _SIZES.items()}
    sizes = {column: value for column, value in sizes.items() if value is not None}
    if foreign := set(sizes) - set(source.columns):
        raise InputError(f"These readings are of a {source.name}, which has no {foreign.pop()}.")
    model = fit(site.readings, site.settings.model, arguments.seed, site.settings.constants)
    shot, distance_m, _ = opening_question(site)
    where: pd.DataFrame | float = distance_m if arguments.distance is None else arguments.distance
    if arguments.receptor is not None:
        where = site.receptors[texts(site.receptors, "name") == arguments.receptor]
        if len(where) != 1 or arguments.distance is not None:
            raise InputError(
                f'Give --distance, or the name of one receptor: {len(where)} are called "{arguments.receptor}".'
            )
    found = answers(model, site, replace(shot, **sizes), where, arguments.ppv, arguments.seed)
    if arguments.json:
        return json.loads(pd.Series(asdict(found)).to_json())
    return {
        "table": inverse_table(found, site).reset_index().to_string(index=False),
        "advice": inverse_advice(found, site),
    }
