"""Members weighted, and their spread calibrated, by their errors on readings that they did not see.

Both are done twice: for places with a station (blasts are left out) and for places without (stations are left out).
"""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd

from vibcore.arrays import Flags, Floats, Progress
from vibcore.models.correction import Corrected, familiarity
from vibcore.models.folds import group_folds
from vibcore.models.gwo_elm import GWO_ELM
from vibcore.models.law import fit_free_law, fit_law
from vibcore.models.regression import Regression
from vibcore.models.response import Member, Response, Trend
from vibcore.models.samples import Sample
from vibcore.models.survey import Paths
from vibcore.models.terrain import fit_terrain
from vibcore.models.weighing import calibration, stacked, standard_scores
from vibcore.models.wnmf import WNMF

LEARNERS = {"wnmf": WNMF, "gwo-elm": GWO_ELM}
_FOLDS = 5
_ENOUGH_LEFT_OUT = 600
_FEWEST_TO_LEARN = 6
_WILD = 3.0
"""No left-out reading counts as missed by more standard deviations than this."""
_CLEARLY = 2.0
"""In standard errors."""

Sizes = dict[str, tuple[int, ...]]
"""The ranks or hidden sizes still in the running, by learner."""


@dataclass(frozen=True)
class Recipe:
    weights: dict[str, tuple[float, float]]
    """Each member's weight before any evidence, unmonitored and monitored. The first member shapes the spread."""
    designed: bool = False


class Blend:
    """`weights` and `calibration` have a row for unmonitored places, then one for monitored."""

    def __init__(self, sample: Sample, recipe: Recipe, seed: int, progress: Progress) -> None:
        self.sample, self._seed, self._designed = sample, seed, recipe.designed
        self.names = [name for name in recipe.weights if name not in LEARNERS or len(sample) >= _FEWEST_TO_LEARN]
        self._plain = self._fit_plain(sample, {})
        self.backbone = self._plain[self.names[0]]
        self._stations = np.unique(sample.paths.station[sample.paths.station >= 0])
        prior = np.array([recipe.weights[name] for name in self.names]).T
        self.weights, self.calibration = prior / prior.sum(axis=1, keepdims=True), np.ones(2)
        self.left_out_error = np.nan

        # With many readings one fold already gives enough errors, which keeps a long fit short.
        most = int(np.ceil(_FOLDS * _ENOUGH_LEFT_OUT / max(len(sample), 1)))
        by_blast, by_station = (
            list(islice(group_folds(groups, _FOLDS, seed), most)) for groups in (sample.blast, sample.paths.station)
        )
        sizes = {name: LEARNERS[name].sizes for name in self.names if name in LEARNERS}
        trials: list[pd.DataFrame] = []
        for splits in (by_blast, by_station):
            for rows in splits:
                trials.append(self._leave_out(rows, sizes).assign(by_blast=splits is by_blast))
                progress(len(trials) / (len(by_blast + by_station) + 1))
            sizes = _best_sizes(sizes, trials)
        self.sizes = {name: size for name, (size,) in sizes.items()}
        self._fitted = self._members(self._plain, sizes)
        if trials:
            self._weigh(pd.concat(trials, ignore_index=True))

    def _fit_plain(self, sample: Sample, like: dict[str, Regression]) -> dict[str, Regression]:
        plain = {}
        if "terrain" in self.names:
            plain["terrain"] = fit_terrain(sample, like.get("terrain"), designed=self._designed)
        if "law" in self.names:
            plain["law"] = fit_law(sample)
        if {"free law", *LEARNERS} & set(self.names):
            plain["free law"] = fit_free_law(sample, like.get("free law"))
        return plain

    def _members(self, plain: dict[str, Regression], sizes: Sizes) -> dict[str, Member]:
        members: dict[str, Member] = {}
        for name in self.names:
            if name in LEARNERS:
                corrections = LEARNERS[name].learn(plain["free law"], sizes[name], self._seed)
                for size, correction in zip(sizes[name], corrections, strict=True):
                    members[f"{name} {size}"] = Corrected(plain["free law"], correction)
            else:
                members[name] = plain[name]
        return members

    def _leave_out(self, rows: Flags, sizes: Sizes) -> pd.DataFrame:
        """These rows, with a column for each member's forecast from the other rows."""
        seen, unseen = self.sample[~rows], self.sample[rows]
        plain, paths = self._fit_plain(seen, self._plain), unseen.paths
        monitored = (paths.station >= 0) & np.isin(paths.station, seen.paths.station)
        members = self._members(plain, sizes)
        return pd.DataFrame(
            {
                "value": unseen.value,
                "side": unseen.side,
                "spread": np.sqrt(plain[self.names[0]].respond(paths).doubt.at(seen.survey, paths.log_size)),
                "monitored": monitored,
                # Readings of one blast at known stations repeat each other, as do readings at one new station.
                "group": np.where(monitored | (paths.station < 0), -1 - unseen.blast, paths.station),
                **{key: member.trend(paths).at(seen.survey, paths.log_size) for key, member in members.items()},
            }
        )

    def _weigh(self, trials: pd.DataFrame) -> None:
        misses = np.empty(len(trials))
        for monitored, part in trials.groupby("monitored"):
            regime, means = int(bool(monitored)), part[list(self._fitted)].to_numpy()
            value, side, spread = (part[column].to_numpy() for column in ("value", "side", "spread"))
            worth = min(len(part), len(self.sample), 2 * part["group"].nunique())
            first = means @ self.weights[regime]
            scores = np.clip(standard_scores(value, side, first, spread)[0], -_WILD, _WILD)
            gaps = (means - first[:, None]) / spread[:, None]
            self.weights[regime] = stacked(gaps, scores, self.weights[regime], worth)
            scores, squares = standard_scores(value, side, means @ self.weights[regime], spread)
            self.calibration[regime] = calibration(scores, squares, worth, self.backbone.freedom)
            misses[part.index] = np.minimum(squares, _WILD**2) * spread**2
        if trials["by_blast"].any():
            self.left_out_error = float(np.sqrt(misses[trials["by_blast"]].mean()))

    def respond(self, paths: Paths) -> Response:
        response = self.backbone.respond(paths)
        regime = np.isin(paths.station, self._stations).astype(int)
        level, exponents = np.zeros(len(paths)), np.zeros_like(paths.log_size)
        for member, weight in zip(self._fitted.values(), self.weights[regime].T, strict=True):
            if weight.any():
                trend = response.trend if member is self.backbone else member.trend(paths)
                level += weight * trend.level
                exponents += weight[:, None] * trend.exponents
        # What left-out readings showed holds among the stations. Far from them it may widen the bound, never narrow it.
        factor = self.calibration[regime]
        factor = np.maximum(factor, 1 + (factor - 1) * familiarity(paths))
        return replace(response, trend=Trend(level, exponents), calibration=factor)


def _best_sizes(sizes: Sizes, trials: list[pd.DataFrame]) -> Sizes:
    """Each learner's middle size, unless another clearly has the less error: a near tie must not swing the map."""

    def squares(member: str) -> Floats:
        columns = ("value", "side", member, "spread")
        found = [standard_scores(*(trial[name].to_numpy() for name in columns))[1] for trial in trials]
        return np.minimum(np.concatenate([[], *found]), _WILD**2)

    def best(name: str, tried: tuple[int, ...]) -> int:
        usual = tried[len(tried) // 2]
        gains = {size: squares(f"{name} {usual}") - squares(f"{name} {size}") for size in tried}
        sure = {size: gain.sum() - _CLEARLY * np.linalg.norm(gain) for size, gain in gains.items()}
        return max(sure, key=lambda size: (sure[size], size == usual))

    return {name: (best(name, tried),) for name, tried in sizes.items()}
