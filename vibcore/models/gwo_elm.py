"""GWO-ELM adapted to forecasting.

A network of sine neurons learns the law's ln residual from position, direction, distance and rise. Its output weights
are a ridge regression, and the wolves hunt the hidden layer with the least leave-one-out error, in closed form.
"""

from collections.abc import Callable, Sequence

import numpy as np

from vibcore.arrays import Floats
from vibcore.models.correction import Correction, Learner, left_over, station_flags
from vibcore.models.regression import Regression
from vibcore.models.survey import Paths
from vibcore.solvers.gwo import minimise

_HUNTS, _WOLVES, _ITERATIONS = 3, 8, 6
"""A few short hunts, averaged: a long one fits the leave-one-out error's own noise."""
_RIDGE_PER_NEURON = 0.125
_MOST_ROWS_HUNTED = 300


def _learn(law: Regression, sizes: Sequence[int], seed: int) -> list[Correction]:
    describe, left, root = _describer(law), left_over(law), np.sqrt(law.posterior.trust)
    inputs = describe(law.sample.paths)
    hunted = np.random.default_rng(seed).permutation(len(left))[:_MOST_ROWS_HUNTED]
    few_inputs, few_root, few_left = inputs[:, hunted], root[hunted], (left * root)[hunted]

    def network(hidden: int) -> Correction:
        ridge = _RIDGE_PER_NEURON * hidden * np.eye(hidden)

        def left_out_error(pack: Floats) -> Floats:
            layers = np.sin(pack.reshape(len(pack), hidden, -1).astype(np.float32) @ few_inputs) * few_root
            hat = np.linalg.inv(layers @ layers.swapaxes(1, 2) + ridge) @ layers
            misses = few_left - np.vecmat(hat @ few_left, layers)
            return np.square(misses / (1 - np.einsum("whr,whr->wr", hat, layers))).mean(axis=1)

        hunts = [
            minimise(
                left_out_error, hidden * len(inputs), wolves=_WOLVES, iterations=_ITERATIONS, bounds=(-1, 1), seed=each
            )
            for each in range(seed * _HUNTS, (seed + 1) * _HUNTS)
        ]
        inward = np.array([hunt.best.reshape(hidden, -1) for hunt in hunts], dtype=np.float32)
        layers = np.sin(inward @ inputs) * root
        outward = np.linalg.solve(layers @ layers.swapaxes(1, 2) + ridge, (layers @ (left * root))[..., None])
        inward, outward = inward.reshape(-1, len(inputs)), outward.ravel() / _HUNTS
        return lambda paths: np.clip(outward @ np.sin(inward @ describe(paths)), left.min(), left.max())

    return [network(hidden) for hidden in sizes]


def _describer(law: Regression) -> Callable[[Paths], Floats]:
    """Paths as inputs, [inputs, rows], in units over which the ground may change. Station names stand in for places."""
    survey, measured = law.sample.survey, law.sample.paths
    flags = station_flags(measured[: 0 if np.isfinite(measured.place).any() else None])

    def raw(paths: Paths) -> Floats:
        distance = np.clip(paths.log_distance, survey.lowest[-1], survey.highest[-1])
        return np.column_stack([paths.place, paths.heading, distance, paths.rise_m, flags(paths)])

    table = np.ma.masked_invalid(raw(measured))
    middle, spread = table.mean(axis=0).filled(0), table.std(axis=0).filled(0)
    unit = np.full(len(middle), 0.5)
    unit[:6] = survey.reach_m, survey.reach_m, 1, 1, 5 * spread[4], 10 * spread[5]
    used = spread > 1e-9

    def describe(paths: Paths) -> Floats:
        scores = np.nan_to_num((raw(paths) - middle)[:, used] / unit[used])
        return np.vstack([scores.T, np.full(len(paths), 2.0)]).astype(np.float32)

    return describe


GWO_ELM = Learner("hidden neurons", (8, 16, 32), _learn)
