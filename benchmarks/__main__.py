"""Runs the benchmarks: `make bench` for all of them, or `make bench ARGS="solvers page_speed"`."""

import argparse
from importlib import import_module

SPEED = ("solvers", "scaling", "features", "page_speed", "page_sizes", "page_memory")
ACCURACY = ("accuracy", "planning", "demolition", "papers")

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(SPEED + ACCURACY)}")
names = parser.parse_args().names or SPEED + ACCURACY
if unknown := set(names) - {*SPEED, *ACCURACY}:
    parser.error(f"there is no benchmark {', '.join(unknown)}")
for name in names:
    benchmark = import_module(f"benchmarks.{name}")
    print(f"\n# {name}: {benchmark.__doc__}\n", flush=True)
    benchmark.main()
