"""The WNMF paper's small neural network, whose input weights say how much each parameter matters."""

import warnings
from dataclasses import dataclass

import numpy as np

from vibcore.arrays import Flags, Floats
from vibcore.solvers.completion import Scale, with_means

NETWORK_SIZES = (2, 4, 6, 8, 10, 12, 14)
_ROUNDS, _STEPS_A_ROUND, _PATIENCE = 12, 10, 2


@dataclass(frozen=True, eq=False)
class Network:
    hidden: int
    validation_error: float
    predicted: Floats
    """Column 0, for every row."""
    influence: Floats
    """The sum of each parameter's absolute input weights (Figure 9)."""


def fit_networks(matrix: Floats, training: Flags, validation: Flags, seed: int) -> list[Network]:
    """A network of each size that predicts column 0 from the rest, stopped where its validation error was least."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    scale = Scale.of(matrix[training | validation], np.full(matrix.shape[1], 3.0))
    scaled = with_means(scale.normalised(matrix)) - 2
    x, y = scaled[:, 1:], scaled[:, 0]
    networks = []
    for hidden in NETWORK_SIZES:
        net = MLPRegressor(
            hidden_layer_sizes=(hidden,),
            activation="tanh",
            solver="lbfgs",
            max_iter=_STEPS_A_ROUND,
            warm_start=True,
            random_state=seed % 2**32,
        )
        rounds: list[Network] = []
        while len(rounds) < _ROUNDS and _best(rounds) >= len(rounds) - _PATIENCE:
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Each round stops short.
                predicted = net.fit(x[training], y[training]).predict(x)
            error = float(np.mean((predicted - y)[validation] ** 2))
            influence = np.abs(net.coefs_[0]).sum(axis=1) * (scale.span[1:] > 0)
            rounds.append(Network(hidden, error, scale.restored(predicted + 2), influence))
        networks.append(rounds[_best(rounds)])
    return networks


def best_network(networks: list[Network]) -> Network:
    return networks[_best(networks)]


def _best(networks: list[Network]) -> int:
    return int(np.argmin([network.validation_error for network in networks] or [0]))
