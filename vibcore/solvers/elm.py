"""The extreme learning machine (Eqs. 14 to 18 of the GWO-ELM paper), plain or with its hidden layer hunted by GWO."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from vibcore.arrays import Floats
from vibcore.errors import InputError
from vibcore.solvers.gwo import minimise

ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "sigmoid": lambda z: 0.5 + 0.5 * np.tanh(0.5 * z),  # The logistic function, in a form that cannot overflow.
    "tanh": np.tanh,
    "sine": np.sin,
    "radial": lambda z: np.exp(-z * z),
    "relu": lambda z: np.maximum(z, 0),
}
HUNT_BOUND = 16.0
"""The paper gives no search box. With inputs on [−1, 1], this one lets a neuron be anything from a ramp to a step."""


@dataclass(frozen=True, eq=False)
class Elm:
    centre: Floats
    half_range: Floats
    input_weights: Floats
    """[hidden, inputs + 1], with the bias last."""
    output_weights: Floats
    activation: str
    history: Floats
    """The training RMSE of the pack's best wolf, iteration by iteration. Empty for a plain ELM."""

    def predict(self, x: ArrayLike) -> Floats:
        inputs = _design(_table(x), self.centre, self.half_range)
        return self.output_weights @ ACTIVATIONS[self.activation](self.input_weights @ inputs)


def fit_elm(x: ArrayLike, y: ArrayLike, hidden: int = 16, seed: int = 0, *, activation: str = "sigmoid") -> Elm:
    """Random input weights and biases on [−1, 1], and Moore–Penrose output weights β = H⁺y."""
    x, y = _checked(x, y, hidden, activation)
    weights = np.random.default_rng(seed).uniform(-1, 1, (hidden, x.shape[1] + 1))
    return _solved(x, y, weights, activation, np.empty(0))


def fit_gwo_elm(
    x: ArrayLike,
    y: ArrayLike,
    hidden: int = 16,
    wolves: int = 30,
    iterations: int = 100,
    seed: int = 0,
    *,
    activation: str = "sigmoid",
) -> Elm:
    """An ELM whose input weights and biases are chosen by grey wolves for the least training error.

    `x` is [rows, inputs] in any units, and `y` is [rows].

    >>> x = np.linspace(0, 3, 40)[:, None]
    >>> fit_gwo_elm(x, np.sin(x[:, 0]), hidden=6).predict([[1.0]]).round(2).tolist()
    [0.84]
    """
    x, y = _checked(x, y, hidden, activation)
    inputs = _design(x, *_scaling(x)).astype(np.float32)
    size = np.abs(y).max() or 1.0
    layers = np.empty((wolves, hidden + 1, len(y)))
    layers[:, hidden] = y / size
    # Keeps alike neurons solvable, and stops the pack from fitting single precision's rounding.
    jitter = 1e-13 * np.eye(hidden + 1)

    def training_error(pack: Floats) -> Floats:
        sums = pack.reshape(wolves * hidden, -1) @ inputs
        layers[:, :hidden] = ACTIVATIONS[activation](sums).reshape(wolves, hidden, -1)
        gram = layers @ layers.mT
        # The last pivot of [H y]ᵀ[H y] is the least-squares residual, so no output weights are needed yet.
        return np.linalg.cholesky(gram + jitter * (gram + len(y)))[:, hidden, hidden]

    bounds = (-HUNT_BOUND, HUNT_BOUND)
    dimensions = hidden * len(inputs)
    hunt = minimise(
        training_error, dimensions, wolves=wolves, iterations=iterations, bounds=bounds, seed=seed, dtype=np.float32
    )
    return _solved(x, y, hunt.best.reshape(hidden, -1), activation, hunt.history * size / np.sqrt(len(y)))


def _solved(x: Floats, y: Floats, weights: Floats, activation: str, history: Floats) -> Elm:
    centre, half_range = _scaling(x)
    layer = ACTIVATIONS[activation](weights @ _design(x, centre, half_range))
    return Elm(centre, half_range, weights, np.linalg.pinv(layer.T, rtol=1e-10) @ y, activation, history)


def _scaling(x: Floats) -> tuple[Floats, Floats]:
    """An input that never varied teaches nothing, so an infinite range silences it."""
    low, high = x.min(axis=0), x.max(axis=0)
    return (low + high) / 2, np.where(high > low, (high - low) / 2, np.inf)


def _design(x: Floats, centre: Floats, half_range: Floats) -> Floats:
    """Inputs scaled to [−1, 1] over a row of ones: [inputs + 1, rows]."""
    if x.shape[1] != len(centre):
        raise InputError(f"x has {x.shape[1]} columns, but the model was fitted on {len(centre)}.")
    return np.vstack([((x - centre) / half_range).T, np.ones(len(x))])


def _table(x: ArrayLike) -> Floats:
    x = np.asarray(x, dtype=float)
    return x[:, None] if x.ndim == 1 else x


def _checked(x: ArrayLike, y: ArrayLike, hidden: int, activation: str) -> tuple[Floats, Floats]:
    x, y = _table(x), np.ravel(np.asarray(y, dtype=float))
    if x.ndim != 2 or len(x) != len(y) or not x.size:
        raise InputError(f"x must have one row for each of y's values, but its shape is {x.shape} and y has {len(y)}.")
    if not (np.isfinite(x).all() and np.isfinite(y).all()):
        raise InputError("x and y must hold finite numbers. Leave out the rows that have gaps.")
    if hidden < 1 or activation not in ACTIVATIONS:
        raise InputError(f"Give at least one hidden neuron, and an activation out of {', '.join(ACTIVATIONS)}.")
    return x, y
