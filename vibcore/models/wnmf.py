"""WNMF adapted to forecasting.

A row of the matrix says where a reading was taken (nearness to a few spots, direction sectors, its station) and what
the law left over, as a positive and a negative part. A new row has those two cells unmeasured, and the factorisation
fills them.
"""

from collections.abc import Sequence

import numpy as np

from vibcore.arrays import Floats
from vibcore.models import places
from vibcore.models.correction import Correction, Learner, left_over, station_flags
from vibcore.models.regression import Regression
from vibcore.models.survey import Paths
from vibcore.solvers.wnmf import factorise_each

_STARTS, _ITERATIONS = 6, 15
"""The starts are shared among the ranks in the running, and each rank's are averaged."""
_RIDGE, _FOLD_IN_RIDGE = 0.4, 0.1
_MOST_SPOTS = 32
_TURNS = np.linspace(0, 2 * np.pi, 8, endpoint=False)
_SECTORS = np.array([np.sin(_TURNS), np.cos(_TURNS)])


def _learn(law: Regression, ranks: Sequence[int], seed: int) -> list[Correction]:
    measured, left = law.sample.paths, left_over(law)
    width = 0.65 * law.sample.survey.reach_m
    spots, flags = places.spread_out(measured.place / width, _MOST_SPOTS, spacing=0.5), station_flags(measured)

    def describe(paths: Paths) -> Floats:
        gaps = places.squared_gaps(np.nan_to_num(paths.place / width, nan=1e6), spots)
        facing = np.exp(4 * (paths.heading @ _SECTORS - 1)) * paths.heading.any(axis=1, keepdims=True)
        return np.hstack([np.exp(-np.minimum(gaps, 60) / 2), 0.7 * facing, (0.45 if len(spots) else 1) * flags(paths)])

    # In this unit the residual's two cells weigh about as much as the rest of the row.
    unit = law.posterior.scales[-1] / 0.6
    matrix = np.column_stack([describe(measured), np.maximum(left, 0) / unit, np.maximum(-left, 0) / unit])
    trust, starts = law.posterior.trust[:, None], np.repeat(ranks, _STARTS // len(ranks)).tolist()
    # Folding a row in by ridge regression on V is linear, so a whole map costs one product.
    fills = []
    for _, v in factorise_each(matrix, trust, starts, ridge=_RIDGE, iterations=_ITERATIONS, seed=seed):
        given, wanted = v[:, :-2], (v[:, -2] - v[:, -1]) * unit
        fills.append(given.T @ np.linalg.solve(given @ given.T + _FOLD_IN_RIDGE * np.eye(len(v)), wanted))

    def correction(fill: Floats) -> Correction:
        return lambda paths: np.clip(describe(paths) @ fill, float(left.min(initial=0)), float(left.max(initial=0)))

    return [correction(fill) for fill in np.reshape(fills, (len(ranks), -1, len(fills[0]))).mean(axis=1)]


WNMF = Learner("rank", (8, 12, 16), _learn)
