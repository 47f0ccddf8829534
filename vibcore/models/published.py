"""The papers' models as published, on raw values, with rank and size chosen inside the training data."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from vibcore.arrays import Floats, Integers, Progress
from vibcore.errors import InputError
from vibcore.geometry import bearing
from vibcore.models.forecast import Curve, Estimate
from vibcore.models.model import Model
from vibcore.models.samples import log_values
from vibcore.models.survey import Paths
from vibcore.solvers.completion import fit_completion, folds, ranked_tops
from vibcore.solvers.elm import Elm, fit_elm, fit_gwo_elm
from vibcore.solvers.influence import best_network, fit_networks
from vibcore.sources import Source

FEWEST_ROWS = 5
HIDDEN_SIZES = (2, 3, 4, 6, 8, 11, 13, 16, 20)
MOST_ROWS_TO_CHOOSE_ON = 500
POSITIONS = ("blast_latitude", "blast_longitude", "station_latitude", "station_longitude")

Predictor = Callable[[Floats], Floats]
ElmFit = Callable[[Floats, Floats, int], Elm]


def parameters(source: Source, paths: Paths, log_size: Floats) -> dict[str, Floats]:
    """The WNMF paper's eight (Table 2); the first two, or three for a fall, are the ELM's inputs.

    Positions are in metres, which min–max normalisation makes the same as degrees.
    """
    return {
        **dict(zip(source.columns, np.exp(log_size).T, strict=True)),
        "distance_m": np.exp(paths.log_distance),
        "rise_m": np.abs(paths.rise_m),
        "direction": bearing(*(paths.place - paths.origin).T),
        **dict(zip(POSITIONS, (*paths.origin.T[::-1], *paths.place.T[::-1]), strict=True)),
    }


def guarded(predicted: Floats, measured: Floats) -> Floats:
    """Held between half the smallest reading and five times the largest: both methods can go negative or diverge."""
    return np.clip(predicted, np.nanmin(measured) / 2, 5 * np.nanmax(measured))


@dataclass(frozen=True, eq=False)
class Data:
    """Measured values of one quantity, beside the parameters that predict it."""

    x: Floats
    y: Floats
    blasts: Integers
    columns: tuple[str, ...]

    @classmethod
    def of(cls, model: Model, quantity: str, *, positions: bool) -> Data:
        """Neither paper has a use for a non-trigger or an overload, or for a column that is mostly blank."""
        paths, (logs, side) = model.survey.measured, log_values(model.readings, quantity)
        rows = np.isfinite(logs) & (side == 0)
        table = pd.DataFrame(parameters(model.source, paths, paths.log_size))[rows]
        if not positions:
            table = table[[*model.source.columns, "distance_m"]]
        table = table.dropna(axis=1, thresh=(len(table) + 1) // 2)
        return cls(table.to_numpy(), np.exp(logs[rows]), model.blasts[rows], tuple(table.columns))

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: np.ndarray) -> Data:
        return Data(self.x[rows], self.y[rows], self.blasts[rows], self.columns)

    @property
    def matrix(self) -> Floats:
        return np.column_stack([self.y, self.x])

    def sample(self, count: int, seed: int) -> Data:
        return self[np.sort(np.random.default_rng(seed).permutation(len(self))[:count])]

    def left_out(self, learn: Callable[[Data], Predictor]) -> Floats:
        """Each row's prediction from the other two thirds of the blasts."""
        fold, predicted = folds(self.blasts, 3), np.empty(len(self))
        for rows in (fold == number for number in np.unique(fold)):
            predicted[rows] = guarded(learn(self[~rows])(self.x[rows]), self.y[~rows])
        return predicted


def choose_size(data: Data, fit: ElmFit, progress: Progress) -> int:
    """The number of hidden neurons with the least error on blasts left out."""
    errors = []
    for hidden in HIDDEN_SIZES:
        errors.append(np.mean((data.left_out(_elm_learner(fit, hidden)) - data.y) ** 2))
        progress(len(errors) / len(HIDDEN_SIZES))
    return HIDDEN_SIZES[int(np.argmin(errors))]


def _elm_learner(fit: ElmFit, hidden: int) -> Callable[[Data], Predictor]:
    return lambda data: fit(data.x, data.y, hidden).predict


def wnmf_learner(data: Data, seed: int) -> Callable[[Data], Predictor]:
    """Nor-ANN's ranges come from `data`; the rank and the factors from the rows that are then learned."""
    validation = folds(data.blasts, 9) == 0
    tops = ranked_tops(best_network(fit_networks(data.matrix, ~validation, validation, seed)).influence)
    return lambda rows: fit_completion(rows.matrix, tops, seed).predict


class PublishedModel(Model):
    """Neither paper gives a bound, so the spread is that of the model's own errors on blasts left out."""

    decides = False

    def __init__(self, name: str, readings: pd.DataFrame, seed: int) -> None:
        super().__init__(name, readings, seed)
        self._learned: dict[str, tuple[Data, Predictor, float] | None] = {}

    def learned(self, quantity: str, progress: Progress = lambda _: None) -> tuple[Data, Predictor, float] | None:
        """The data, the predictor and its spread in ln; None if there are too few measured values."""
        with self._lock:
            if quantity not in self._learned:
                data = Data.of(self, quantity, positions=self.name == "wnmf-paper")
                self._learned[quantity] = self._learn(data, progress) if len(data) >= FEWEST_ROWS else None
            return self._learned[quantity]

    def _learn(self, data: Data, progress: Progress) -> tuple[Data, Predictor, float]:
        few = data.sample(MOST_ROWS_TO_CHOOSE_ON, self.seed)
        if self.name == "wnmf-paper":
            learn = wnmf_learner(few, self.seed)
        else:
            fit: ElmFit = (
                partial(fit_elm, seed=self.seed) if self.name == "elm" else partial(fit_gwo_elm, seed=self.seed)
            )
            learn = _elm_learner(fit, choose_size(few, fit, progress))
        spread = np.sqrt(np.mean(np.log(few.left_out(learn) / few.y) ** 2))
        return data, learn(data), max(float(spread), 0.01)

    def curve(self, quantity: str, paths: Paths) -> Curve | None:
        """What a paper does not predict comes from the site law."""
        published = quantity == "ppv_mm_s" or (quantity == "frequency_hz" and self.name != "wnmf-paper")
        if not published or (learned := self.learned(quantity)) is None:
            return super().curve(quantity, paths)
        data, predict, spread = learned
        freedom = len(data) - 1

        def curve(log_size: Floats) -> Estimate:
            given = parameters(self.source, paths, log_size)
            median = guarded(predict(np.column_stack([given[column] for column in data.columns])), data.y)
            # Nor may the 95 % bound reach ten times the largest reading.
            widest = np.log(9.99 * data.y.max() / median) / stdtrit(freedom, 0.95)
            return Estimate(np.log(median), np.minimum(spread, widest), freedom)

        return curve

    @cached_property
    def notes(self) -> tuple[str, ...]:
        return ("This is a paper's model as published, shown for comparison. It decides no verdict.",)


def fit_published(name: str, readings: pd.DataFrame, seed: int = 0, progress: Progress | None = None) -> Model:
    model = PublishedModel(name, readings, seed)
    if model.learned("ppv_mm_s", progress or (lambda _: None)) is None:
        raise InputError(f"The model {name} needs {FEWEST_ROWS} measured PPVs or more. Add readings, or choose auto.")
    return model
