"""IntelELM and mealpy, the peers of `benchmarks.solvers`."""

import os
from collections.abc import Callable

# mealpy has no option to hide its progress bar, whose cost would count against it. tqdm reads this on import.
os.environ["TQDM_DISABLE"] = "1"

from intelelm import MhaElmRegressor
from mealpy import GWO, FloatVar

from vibcore.arrays import Floats


def minimize_with_mealpy(
    objective: Callable[[Floats], Floats], dimension_count: int, bound: float, wolves: int, iterations: int, seed: int
) -> float:
    """Return the minimum that the original GWO finds with each coordinate in [-bound, bound]."""
    bounds = FloatVar(lb=[-bound] * dimension_count, ub=[bound] * dimension_count)
    problem = {"obj_func": objective, "bounds": bounds, "minmax": "min", "log_to": None}
    return GWO.OriginalGWO(epoch=iterations, pop_size=wolves).solve(problem, seed=seed).target.fitness


def build_intelelm(hidden: int, wolves: int, iterations: int, seed: int) -> MhaElmRegressor:
    """Return IntelELM's GWO-ELM, not yet fitted."""
    settings = {"epoch": iterations, "pop_size": wolves}
    return MhaElmRegressor((hidden,), "sigmoid", "RMSE", optim="OriginalGWO", optim_params=settings, seed=seed)
