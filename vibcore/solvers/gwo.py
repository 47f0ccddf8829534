"""The grey wolf optimiser (Mirjalili, Mirjalili and Lewis 2014), as Eqs. 19 to 25 of the GWO-ELM paper give it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from vibcore.arrays import Floats
from vibcore.errors import InputError

LEADERS = 3


@dataclass(frozen=True, eq=False)
class Hunt:
    best: Floats
    fitness: float
    history: Floats
    """The best fitness so far: of the first, random pack, and then after each iteration."""


def minimise(
    fitness: Callable[[Floats], Floats],
    dimensions: int,
    *,
    wolves: int = 30,
    iterations: int = 100,
    bounds: tuple[float, float] = (-1.0, 1.0),
    seed: int = 0,
    dtype: type[np.floating] = np.float64,
) -> Hunt:
    """Search a box for the position of least fitness.

    `fitness` scores the whole pack at once, [wolves, dimensions] to [wolves]; NaN counts as worst. Each wolf X moves
    to the mean of L − A·|C·L − X| over the three best positions L found so far, with C uniform on [0, 2] and A
    uniform on [−a, a], where a falls from 2 to 0.

    >>> hunt = minimise(lambda pack: ((pack - 0.5) ** 2).sum(axis=1), 2)
    >>> hunt.best.round(2).tolist()
    [0.5, 0.5]
    """
    if wolves < LEADERS or iterations < 0:
        raise InputError(f"A hunt needs at least {LEADERS} wolves, and 0 or more iterations.")
    random = np.random.default_rng(seed)
    # The leaders head the array, so that one stable sort ranks them against the pack.
    positions = np.zeros((LEADERS + wolves, dimensions), dtype)
    scores = np.full(LEADERS + wolves, np.inf)
    leaders, pack = positions[:LEADERS], positions[LEADERS:]
    pack[:] = random.uniform(*bounds, pack.shape)
    leaders[:] = pack[:LEADERS]
    history = np.empty(iterations + 1)
    for step in range(iterations + 1):
        scores[LEADERS:] = fitness(pack)
        best = scores.argsort(kind="stable")[:LEADERS]
        leaders[:], scores[:LEADERS] = positions[best], scores[best]
        history[step] = scores[0]
        if step < iterations:
            _encircle(pack, leaders, 2 * (1 - step / iterations), random)
            pack.clip(*bounds, out=pack)
    return Hunt(leaders[0].astype(float), float(scores[0]), history)


def _encircle(pack: Floats, leaders: Floats, reach: float, random: np.random.Generator) -> None:
    """Eqs. 23 to 25, in place."""
    # Drawing the coefficients is most of a move's cost, so each takes 16 random bits, not 64.
    count = 2 * LEADERS * pack.size
    bits = random.bit_generator.random_raw(count // 4 + 1).view(np.int16)[:count]
    stride, distance = bits.astype(pack.dtype).reshape(2, LEADERS, *pack.shape)
    distance += 2**15
    distance *= leaders[:, None] / 2**15
    distance -= pack
    np.abs(distance, out=distance)
    distance *= stride
    np.add.reduce(distance, out=pack)
    pack *= -reach / 2**15 / LEADERS
    pack += np.add.reduce(leaders) / LEADERS
