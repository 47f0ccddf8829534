"""A Bayesian linear mixed model: value = columns · weights + the blast's luck + noise.

Columns come in groups that share a prior scale, and the scales maximise the marginal likelihood under log-normal
priors. Each blast's luck is integrated out in closed form, so a pass costs rows × columns². Censored rows enter by
expectation propagation; wild rows and outsize weights are given more variance.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.special import log_ndtr

from vibcore.arrays import Flags, Floats, Integers

_OUTSIZE = 2.5
"""The standard score past which a heavy column's prior gives way."""
_SETTLED = 0.004


@dataclass(frozen=True, eq=False)
class Rows:
    """Those of one blast must be adjacent."""

    columns: Floats
    value: Floats
    side: Integers
    blast: Integers
    nearness: Floats
    """Each row's multiple of the near-field noise."""


@dataclass(frozen=True, eq=False)
class Priors:
    group: Integers
    """Of each column."""
    scales: Floats
    """Of each group, then of the near-field noise, the blast's luck and the common noise."""
    doubt: Floats
    """The covariance of the scales' logarithms. A row of zeros fixes that scale."""
    heavy: Flags
    """Columns whose weight may lie far out, as a loud house's does."""
    wild: float
    """The standard score past which a row loses weight."""


@dataclass(frozen=True, eq=False)
class Posterior:
    weights: Floats
    covariance: Floats
    scales: Floats
    freedom: Floats
    """The degrees of freedom behind each scale."""
    residual: Floats
    """What the columns and the blast's luck leave of each row, censored rows at their expectation."""
    trust: Floats
    """From 1 for an ordinary row towards 0 for a wild or deeply censored one."""


def censored_moments(edge: Floats, side: Integers) -> tuple[Floats, Floats]:
    """The mean and variance of a standard normal that is known to lie on one side of an edge."""
    inward = np.clip(-side * edge, -30, 6)
    hazard = np.exp(-(inward**2) / 2 - np.log(2 * np.pi) / 2 - log_ndtr(inward))
    return side * hazard, np.clip(1 - hazard * (hazard + inward), 1e-4, 1 - 1e-8)


def solve(rows: Rows, priors: Priors, start: Floats | None = None, passes: int = 40) -> Posterior:
    """`start` holds scales to begin from."""
    scales, value = priors.scales if start is None else start, rows.value
    if not len(value):
        return Posterior(
            np.zeros(len(priors.group)), np.diag(scales[priors.group] ** 2), scales, 0 * scales, *[value] * 2
        )
    stand_in, slack, stretch = value, np.zeros(len(value)), np.ones(len(priors.group))
    for turn in range(passes):
        noise = scales[-1] ** 2 + (scales[-3] * rows.nearness) ** 2
        usual, precision = scales[priors.group] ** 2, 1 / (noise + slack)
        fit = _Gaussian(rows, stand_in, precision, usual * stretch, luck=scales[-2] ** 2)

        # A scale is right when the signal that it finds equals the degrees of freedom that it uses.
        found, spent = fit.accounts(priors.group, scales)
        curvature = priors.doubt * np.abs(found + spent) + np.eye(len(scales))
        step = np.linalg.solve(curvature, priors.doubt @ (found - spent) - np.log(scales / priors.scales))

        # Each row as the others predict it. Loud stations get the first passes to claim their readings.
        expected, spread = stand_in - fit.score / fit.sharpness, np.sqrt(np.maximum(1 / fit.sharpness - slack, noise))
        aim, wanted_slack = _stand_ins(rows, expected, spread, priors.wild if turn >= 2 else np.inf)
        wanted = 1 / (noise + wanted_slack)
        restretch = np.where(priors.heavy, np.minimum(fit.stretch_for(usual), 400), 1) / stretch

        moves = np.abs(wanted - precision)
        changes = np.abs(step).max(), moves.sum() / precision.sum(), (moves * noise).max() / 4
        if turn == passes - 1 or (turn >= 2 and max(*changes, np.abs(np.log(restretch)).max() / 10) < _SETTLED):
            break
        # Half steps, since all rows move at once.
        stand_in = (precision * stand_in + wanted * aim) / (precision + wanted)
        slack = np.maximum(2 / (precision + wanted) - noise, 0)
        stretch = stretch * np.sqrt(restretch)
        scales = np.maximum(scales * np.exp(np.clip(step, -1, 1)), np.minimum(priors.scales, 1e-3))
    return Posterior(fit.weights, fit.covariance, scales, spent, fit.residual, scales[-1] ** 2 * precision)


class _Gaussian:
    """The exact posterior for given variances of rows, weights and luck."""

    def __init__(self, rows: Rows, value: Floats, precision: Floats, prior: Floats, luck: float) -> None:
        opens = np.append(True, rows.blast[1:] != rows.blast[:-1])
        firsts, member = np.flatnonzero(opens), np.cumsum(opens) - 1
        pooled = np.add.reduceat(precision, firsts)
        pull = luck / (1 + luck * pooled)
        weighted = rows.columns * precision[:, None]
        weighted -= (pull[:, None] * np.add.reduceat(weighted, firsts))[member] * precision[:, None]
        self.covariance = _inverse(rows.columns.T @ weighted + np.diag(1 / prior))
        self.weights = self.covariance @ (value @ weighted)
        self.residual = value - rows.columns @ self.weights
        self.residual -= (pull * np.add.reduceat(self.residual * precision, firsts))[member]
        self.score = self.residual * precision
        through = weighted @ self.covariance
        explained = pull[member] * precision**2 + np.einsum("ij,ij->i", through, weighted)
        self.sharpness = np.maximum(precision - explained, 1e-9)
        """The precision with which the other rows predict each row."""
        self._prior, self._nearness = prior, rows.nearness
        self._used = 1 - self.covariance.diagonal() / prior
        self._luck_found = np.sum(np.add.reduceat(self.score, firsts) ** 2)
        by_blast = np.einsum("ij,ij->", np.add.reduceat(through, firsts), np.add.reduceat(weighted, firsts))
        self._luck_spent = np.sum(pooled * (1 - pull * pooled)) - by_blast

    def accounts(self, group: Integers, scales: Floats) -> tuple[Floats, Floats]:
        """For each scale, the signal found and the degrees of freedom spent."""

        def account(by_column: Floats, of_luck: float, by_row: Floats) -> Floats:
            scatter = scales[-3:] ** 2 * [by_row @ self._nearness**2, of_luck, by_row.sum()]
            return np.append(np.bincount(group, by_column, len(scales) - 3), scatter)

        found = account(self.weights**2 / self._prior, self._luck_found, self.score**2)
        return found, account(self._used, self._luck_spent, self.sharpness)

    def stretch_for(self, usual: Floats) -> Floats:
        """The factor on its usual prior variance that each weight claims: 1 unless the rows put it far out."""
        used = np.maximum(self._used, 1e-6)
        alone, blur = self.weights / used, self.covariance.diagonal() / used
        outsize = np.maximum(alone**2 / (_OUTSIZE**2 * (usual + blur)), 1)
        return 1 + (1 + blur / usual) * (outsize**2 - 1)


def _stand_ins(rows: Rows, expected: Floats, spread: Floats, wild: float) -> tuple[Floats, Floats]:
    """For each row, the value and the added variance of a plain reading that would tell as much."""
    surprise, censored = (rows.value - expected) / spread, rows.side != 0
    shift, narrowing = censored_moments(surprise, rows.side)
    gone_wild = np.maximum(np.abs(np.where(censored, shift, surprise)) / wild, 1)
    slack = spread**2 * (gone_wild**4 - 1 + np.where(censored, narrowing / (1 - narrowing), 0))
    return np.where(censored, expected + spread * shift / (1 - narrowing), rows.value), slack


def _inverse(matrix: Floats) -> Floats:
    factor, failed = lapack.dpotrf(matrix, lower=True)
    if failed:
        return np.linalg.pinv(matrix, hermitian=True)
    root = lapack.dtrtri(factor, lower=True)[0]
    return root.T @ root
