"""Options shared by the commands that fit a model."""

import argparse
import sys
from dataclasses import replace

from vibcore.cli.inputs import input_choices
from vibcore.errors import InputError
from vibcore.files.imports import import_table
from vibcore.limits import get_limit
from vibcore.models import MODELS, PUBLISHED, Model, fit
from vibcore.readings.positions import check_near
from vibcore.scenario import Shot, opening_shots, typical_shot
from vibcore.site import Site
from vibcore.sources import BLAST, COLLAPSE, source_of


def pair(text: str) -> tuple[float, float]:
    """Two numbers with a comma between them."""
    first, second = map(float, text.split(","))
    return first, second


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", choices=MODELS | PUBLISHED, help="the site's own choice by default, else auto")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--constants", type=pair, metavar="K,B", help="your own law, PPV = K · scaled distance^-B in mm/s"
    )


def fit_site(site: Site, arguments: argparse.Namespace) -> Model:
    """Fits the chosen model, and says on standard error what a reader must know of it."""
    name, constants = arguments.model or site.settings.model, arguments.constants or site.settings.constants
    model = fit(site.readings, name, arguments.seed, constants)
    for note in model.notes:
        print(note, file=sys.stderr)
    return model


def add_shot_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--at", type=pair, metavar="LON,LAT", help="in degrees; the site's planned or last blast by default"
    )
    parser.add_argument("--charge", type=float, metavar="KG", help="per delay")
    parser.add_argument("--holes", metavar="FILE", help="positions, charges and firing times, for --at and --charge")
    parser.add_argument("--mass", type=float, metavar="KG", help="of a falling piece, or of a whole tower")
    parser.add_argument("--height", type=float, metavar="M", help="that the piece falls, or that the tower stands")
    parser.add_argument("--topple", type=float, metavar="BEARING", help="fell a tower of that mass and height this way")
    parser.add_argument("--limit", metavar="ID", help="for receptors that name none")
    parser.add_argument("--airblast-limit", metavar="ID", help="likewise")
    parser.add_argument("--confidence", type=float, help="of the bound, from 0.5 to 0.999; 0.95 by default")


def with_chosen_limits(site: Site, arguments: argparse.Namespace) -> Site:
    if arguments.confidence is not None and not 0.5 <= arguments.confidence <= 0.999:
        raise InputError(f"--confidence {arguments.confidence:g} is not from 0.5 to 0.999. For 95 %, give 0.95.")
    for name in filter(None, (arguments.limit, arguments.airblast_limit)):
        get_limit(name)  # Refused even where every receptor has its own.
    given = {name: getattr(arguments, name) for name in ("limit", "airblast_limit", "confidence")}
    return replace(site, settings=replace(site.settings, **{name: value for name, value in given.items() if value}))


def chosen_shots(site: Site, arguments: argparse.Namespace) -> tuple[Shot, ...]:
    """The site's own scenario, with whatever the options change."""
    shots = _changed_shots(site, arguments)
    for shot in shots:
        check_near(site, shot.longitude, shot.latitude)
    return shots


def _changed_shots(site: Site, arguments: argparse.Namespace) -> tuple[Shot, ...]:
    source, shots = source_of(site.readings), opening_shots(site)
    options = {BLAST: ("charge", "holes"), COLLAPSE: ("mass", "height", "topple")}
    for kind, names in options.items():
        if kind is not source and (given := [name for name in names if getattr(arguments, name) is not None]):
            raise InputError(f"--{given[0]} is for a {kind.name}, but these readings are of a {source.name}.")
    if source is COLLAPSE:
        from vibcore.demolition.job import changed_pieces

        return changed_pieces(site, arguments.at, arguments.mass, arguments.height, arguments.topple)
    if arguments.holes:
        if arguments.charge is not None or arguments.at:
            raise InputError("--holes gives the position and the charge itself, so leave out --at and --charge.")
        return (Shot.from_holes(import_table(arguments.holes, input_choices(arguments), "holes")),)
    if not (arguments.at or shots):
        raise InputError("The site holds no position for the blast: give --at=LON,LAT.")
    shot = shots[0] if shots else typical_shot(site, *arguments.at)
    if arguments.at:
        shot = replace(shot, longitude=arguments.at[0], latitude=arguments.at[1], elevation_m=None, holes=())
    return (shot if arguments.charge is None else replace(shot, charge_kg=arguments.charge, holes=()),)
