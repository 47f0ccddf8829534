"""`vibcore limit`: one limit's value, number first, or the list of them all."""

import argparse
import math

from vibcore.errors import InputError
from vibcore.limits import QUANTITIES, UNKNOWN_FREQUENCY_HZ, Limit, all_limits, get_limit
from vibcore.units import Units


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="such as din4150-3:dwelling or permit:6")
    parser.add_argument("--frequency", type=float, metavar="HZ", help="the dominant frequency (default: 4 Hz)")
    parser.add_argument("--distance", type=float, metavar="M", help="metres from the blast, for limits that use it")


def run(arguments: argparse.Namespace) -> None:
    for option in ("frequency", "distance"):
        value = getattr(arguments, option)
        if value is not None and not 0 < value < math.inf:
            raise InputError(f"--{option} is {value:g}. Give a number above zero, or leave the option out.")
        if value is not None and arguments.id is None:
            raise InputError(f"--{option} needs a limit, as in: vibcore limit din4150-3:dwelling --{option} {value:g}")
    if arguments.id is None:
        print_list()
    else:
        print_limit(get_limit(arguments.id), arguments.frequency, arguments.distance)


def print_list() -> None:
    width = max(len(limit.id) for limit in all_limits())
    for limit in all_limits():
        print(f"{limit.id:{width}}  {limit.title}; {QUANTITIES[limit.quantity]}; {limit.rule(Units())}")
    print(f"{'permit:6':{width}}  Your own limit, here a flat 6 mm/s on the largest component")


def print_limit(limit: Limit, frequency_hz: float | None, distance_m: float | None) -> None:
    units, value = Units(), float(limit.at(frequency_hz, distance_m))
    if math.isnan(value):
        raise InputError(f"{frequency_hz:g} Hz is not covered: {limit.id} gives no value under {limit.lowest_hz:g} Hz.")
    where = ""
    if limit.by_distance:
        where = f" at {distance_m:g} m" if distance_m else " (the lowest step, since no --distance was given)"
    elif limit.corners_hz:
        where = (
            f" at {frequency_hz:g} Hz" if frequency_hz else f" at {UNKNOWN_FREQUENCY_HZ:g} Hz (no --frequency given)"
        )
    print(f"{value:.5g} {units.symbol(limit.quantity)}{where}")
    print(limit.title)
    if limit.share:
        print(limit.rule(units))
    if limit.scaled_distances and distance_m:
        charge = units.text("charge_kg", limit.unmonitored_charge_kg(distance_m))
        print(f"Without monitoring, the scaled-distance rule allows {charge} per delay.")
    print(f"{limit.citation()} {limit.note}".rstrip())
