"""The scaled-distance law in logarithms, with any further terms, as one mixed model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from vibcore.arrays import Flags, Floats
from vibcore.models import mixed
from vibcore.models.response import Doubt, Response, Trend
from vibcore.models.samples import Sample
from vibcore.models.survey import Paths

_LEAST_SLOPE, _LEAST_EXPONENT = 0.3, 0.1
_MOST_NEARNESS = 15.0
_BLOCK = 2048


@dataclass(frozen=True, eq=False)
class Term:
    """Columns that share one learned scale. A row's squares sum to at most 1; the rest is what they cannot know."""

    name: str
    columns: Callable[[Paths], Floats | Flags]
    scale: float
    doubt: float = 1.0
    kinship: float = 0.0
    """A further doubt that terms share: ground that is uneven in one way tends to be so in others."""
    heavy: bool = False
    bounded: bool = True


@dataclass(frozen=True)
class Scatter:
    """Prior standard deviations in ln, between blasts and within one, and how freely the data may move them."""

    between: float = 0.15
    within: float = 0.25
    near: float = 0.0
    """Added at the middle distance, and growing as 1 / distance: close by, a source is no longer a point."""
    between_doubt: float = 0.6
    within_doubt: float = 0.5
    freedom: float = 6.0
    """What that belief is worth, in readings."""
    wild: float = 3.0


class Regression:
    """ln value = ln K − b · ln scaled distance + each size's own exponent + terms + the blast's luck + noise."""

    def __init__(
        self, sample: Sample, scatter: Scatter, terms: Sequence[Term] = (), like: Regression | None = None
    ) -> None:
        """`like` is a fit to much the same readings, whose scales spare most of the passes."""
        self.sample, self.scatter, self.terms = sample, scatter, terms
        belief, survey = sample.belief, sample.survey
        sizes = len(survey.source.columns)
        self._fixed = 2 + sizes
        self._log_scaled = survey.middle[-1] - belief.root * (survey.middle[:-1].sum() + np.log(survey.source.factor))
        believed = np.array([np.log(belief.k) - belief.b * self._log_scaled, belief.b, *[0.0] * sizes])
        # How the law's columns change with each ln size.
        self._per_size = np.vstack([np.zeros(sizes), np.full(sizes, belief.root), np.eye(sizes)])
        blocks = self._blocks(sample.paths)
        blocks[0] = blocks[0] + (sample.paths.log_size - survey.middle[:-1]) @ self._per_size.T
        widths = [1, 1, sizes, *(block.shape[1] for block in blocks[1:])]
        learned = [*(term.scale for term in terms), max(scatter.near, 1e-9), scatter.between, scatter.within]
        doubts = [
            0,
            0,
            0,
            *(term.doubt for term in terms),
            bool(scatter.near),
            scatter.between_doubt,
            scatter.within_doubt,
        ]
        kinship = [0, 0, 0, *(term.kinship for term in terms), 0, 0, 0]
        priors = mixed.Priors(
            group=np.repeat(np.arange(len(widths)), widths),
            scales=np.append(
                [belief.level_doubt, belief.slope_doubt, belief.exponent_doubt], np.multiply(learned, belief.scatter)
            ),
            doubt=np.diag(np.square(doubts)) + np.outer(kinship, kinship),
            heavy=np.repeat([True, True, belief.exponent_doubt > 0.01, *(term.heavy for term in terms)], widths),
            wild=scatter.wild,
        )
        left = sample.value - blocks[0] @ believed
        start, passes = (like.posterior.scales, 8 if sample.side.any() else 5) if like else (None, 40)
        rows = mixed.Rows(np.hstack(blocks), left, sample.side, sample.blast, self._nearness(sample.paths))
        self.posterior: mixed.Posterior = mixed.solve(rows, priors, start, passes)
        self.weights = self.posterior.weights.copy()
        self.weights[: self._fixed] += believed
        if belief.rising and len(sample):
            self._hold_rising()

    def _nearness(self, paths: Paths) -> Floats:
        survey = self.sample.survey
        return np.minimum(np.exp(survey.middle[-1] - np.maximum(paths.log_distance, survey.lowest[-1])), _MOST_NEARNESS)

    def _hold_rising(self) -> None:
        """Conditions the weights on a floor for the slope, and for each exponent, that the data would go under."""
        rules = np.zeros((1 + self._per_size.shape[1], len(self.weights)))
        rules[0, 1], rules[1:, : self._fixed] = 1, self._per_size.T
        floors = np.array([_LEAST_SLOPE, *[_LEAST_EXPONENT] * (len(rules) - 1)])
        held, free = np.zeros(len(rules), dtype=bool), self.weights
        while (broken := (rules @ self.weights < floors) & ~held).any():
            held |= broken
            pulls = self.posterior.covariance @ rules[held].T
            self.weights = free + pulls @ np.linalg.lstsq(rules[held] @ pulls, floors[held] - rules[held] @ free)[0]

    def _blocks(self, paths: Paths) -> list[Floats | Flags]:
        """The columns, for a source of the middle size."""
        law = np.zeros((len(paths), self._fixed))
        law[:, 0], law[:, 1] = 1, self.sample.survey.middle[-1] - paths.log_distance
        return [law, *(term.columns(paths) for term in self.terms)]

    @property
    def b(self) -> float:
        return float(self.weights[1])

    @property
    def k(self) -> float:
        return float(np.exp(self.weights[0] + self.b * self._log_scaled))

    @property
    def exponents(self) -> Floats:
        return self.weights[: self._fixed] @ self._per_size

    @property
    def freedom(self) -> float:
        """Of the whole scatter, by Satterthwaite's rule: many readings of few blasts say little of their luck."""
        variances = self.posterior.scales[-2:] ** 2
        each = np.maximum(self.posterior.freedom[-2:] + self.scatter.freedom * np.array([1 / 3, 1]), 1)
        return round(float(min(variances.sum() ** 2 / np.sum(variances**2 / each), each[-1], 200)), 1)

    def trend(self, paths: Paths) -> Trend:
        return Trend(np.hstack(self._blocks(paths)) @ self.weights, self.exponents[None])

    def columns(self, paths: Paths) -> tuple[Floats, Floats]:
        """The columns for a source of the middle size, and the variance of the ground that they leave out."""
        blocks, unknown = self._blocks(paths), np.zeros(len(paths))
        for term, block, scale in zip(self.terms, blocks[1:], self.posterior.scales[3:-3], strict=True):
            if term.bounded:
                unknown += scale**2 * np.maximum(1 - np.einsum("ij,ij->i", block, block), 0)
        return np.hstack(blocks), unknown

    def respond(self, paths: Paths) -> Response:
        covariance, (near, between, within) = self.posterior.covariance, self.posterior.scales[-3:]
        by_size = covariance[:, : self._fixed] @ self._per_size
        level, variance = np.empty(len(paths)), np.empty(len(paths))
        cross = np.empty((len(paths), by_size.shape[1]))
        for start in range(0, len(paths), _BLOCK):
            rows = slice(start, start + _BLOCK)
            columns, unknown = self.columns(paths[rows])
            level[rows], cross[rows] = columns @ self.weights, columns @ by_size
            variance[rows] = np.einsum("ij,ij->i", columns @ covariance, columns) + unknown
        # The data's own level is known better than the intercept, which trades against the other terms.
        level_variance = (between**2 + within**2) / len(self.sample) if len(self.sample) else covariance[0, 0]
        doubt = Doubt(
            middle=variance + between**2 + within**2 + (near * self._nearness(paths)) ** 2,
            cross=cross,
            exponents=self._per_size.T @ by_size[: self._fixed],
            freedom=self.freedom,
            shared=float(np.sqrt(between**2 + level_variance)),
        )
        belief, trend = self.sample.belief, Trend(level, self.exponents[None])
        scaling = self.b * belief.root if belief.rising else 0.0
        return Response(self.sample.survey, paths, trend, doubt, scaling, restraint=min(belief.scatter, 1))
