"""Fill a table's gaps by WNMF in logs, with a range for each.

The table is factorised with its gaps masked, and each row gets its factors from the cells that it has. The gap's
column is then fitted to those factors again, by a small Bayesian regression with an offset for each blast and each
station, which also gives the range.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular
from scipy.special import stdtrit

from vibcore.arrays import Flags, Floats, Integers, Progress, numbers, texts
from vibcore.errors import InputError
from vibcore.readings import blast_keys, check_readings, judgeable, station_keys
from vibcore.readings.measured import filled, measured
from vibcore.solvers.wnmf import factorise_each, fold_in

SIZES = ("charge_kg", "mass_kg", "drop_height_m")
FILLABLE = (*SIZES, "distance_m", "ppv_mm_s", "frequency_hz")
COVERAGE = 0.9
"""The share of true values that a range is meant to hold."""
FEWEST_KNOWN = 5
_COLUMNS = (*FILLABLE, "pvs_mm_s", "total_charge_kg", "airblast_db")
_GAPS_A_BATCH, _KNOWN_A_BATCH = 150, 400
_VARIANCE_RATIOS = (0.03, 0.3, 1.5, 8.0, 100.0)
_OFFSET = 20.0
"""Added to standard scores, so that neither they nor a row's factors come near zero."""
_RIDGE = 1.0


@dataclass(frozen=True, eq=False)
class Filled:
    table: pd.DataFrame
    """The readings with their gaps filled, `filled` naming each row's, and a low and a high column for each."""
    left: dict[str, int]
    """How many gaps of each column stay open, for want of measured values to learn from."""


def range_columns(column: str) -> tuple[str, str]:
    """
    >>> range_columns("ppv_mm_s"), range_columns("drop_height_m")
    (('ppv_low_mm_s', 'ppv_high_mm_s'), ('drop_height_low_m', 'drop_height_high_m'))
    """
    stem = column.removesuffix("_s").rpartition("_")[0]
    return column.replace(stem, f"{stem}_low"), column.replace(stem, f"{stem}_high")


def without_fills(readings: pd.DataFrame) -> pd.DataFrame:
    """The readings as measured: every filled cell blank again."""
    columns = [column for column in FILLABLE if filled(readings, column).any()]
    table = readings.assign(**{name: measured(readings, name) for name in columns}, filled="")
    ranges = [name for column in FILLABLE for name in range_columns(column)]
    return check_readings(table.drop(columns=ranges, errors="ignore"))


def gaps(readings: pd.DataFrame) -> dict[str, Flags]:
    """The blank cells that should hold a value. A monitor that did not trigger has no PPV or frequency to fill."""
    blank = {column: np.isnan(numbers(readings, column)) for column in FILLABLE}
    fall = ~(blank["mass_kg"] & blank["drop_height_m"])
    triggered = texts(readings, "censored") != "below"
    applies = {"charge_kg": ~fall, "ppv_mm_s": texts(readings, "censored") == "", "frequency_hz": triggered}
    applies |= dict.fromkeys(("mass_kg", "drop_height_m"), blank["charge_kg"])
    trusted = judgeable(readings)
    found = {name: blank[name] & trusted & applies.get(name, True) for name in FILLABLE if not blank[name].all()}
    return {column: rows for column, rows in found.items() if rows.any()}


def fill(readings: pd.DataFrame, seed: int = 0, progress: Progress | None = None) -> Filled:
    """Measured cells never change. Earlier fills are worked out afresh, and never learned from."""
    if seed < 0:
        raise InputError("The seed must be 0 or more.")
    table = without_fills(check_readings(readings))
    wanted, left = gaps(table), {}
    if not wanted:
        return Filled(table, {})
    logs = _logarithms(table)
    groups = np.array([blast_keys(table), station_keys(table)])
    factors = _Factors.of(logs, seed)
    for done, (column, rows) in enumerate(wanted.items()):
        values = np.full((3, len(table)), np.nan)
        for batch, estimate in _estimates(logs, factors, _COLUMNS.index(column), rows, groups):
            values[:, batch] = estimate
            if progress:
                progress((done + np.isfinite(values[0]).sum() / rows.sum()) / len(wanted))
        # Four figures are more than an estimate deserves; one copied from its own blast keeps them all.
        exact = values[1] == values[2]
        values[:, ~exact] = np.vectorize(lambda value: float(f"{value:.4g}"), otypes=[float])(np.exp(values[:, ~exact]))
        values[:, exact] = np.exp(values[:, exact]).round(6)
        if (got := np.isfinite(values[0])).any():
            table[column] = np.where(got, values[0], table[column])
            table[list(range_columns(column))] = values[1:].T
            table["filled"] = table["filled"].mask(got, (table["filled"] + " " + column).str.strip())
        if missed := int((rows & ~got).sum()):
            left[column] = missed
    return Filled(check_readings(table), left)


def _logarithms(table: pd.DataFrame) -> Floats:
    """ln of every value that is a true measurement, and NaN elsewhere."""
    values = np.column_stack([numbers(table, column) for column in _COLUMNS])
    present = (values > 0) & judgeable(table)[:, None]
    present[texts(table, "censored") != ""] &= ~np.isin(_COLUMNS, ("ppv_mm_s", "pvs_mm_s"))
    return np.log(values, out=np.full(values.shape, np.nan), where=present)


@dataclass(frozen=True, eq=False)
class _Factors:
    matrix: Floats
    v: Floats

    @classmethod
    def of(cls, logs: Floats, seed: int) -> _Factors:
        frame = pd.DataFrame(logs)
        matrix = np.maximum(((frame - frame.mean()) / (frame.std(ddof=0) + 1e-9)).to_numpy() + _OFFSET, 0)
        sample = matrix[np.random.default_rng(seed).permutation(len(matrix))[:2000]]
        rank = max(1, int(frame.count().gt(0).sum()))
        [(_, v)] = factorise_each(
            sample, np.isfinite(sample), [rank], ridge=0.05, iterations=20, warm_up=100, seed=seed
        )
        return cls(matrix, v)

    def of_rows(self, rows: Integers, given: Flags) -> Floats:
        """Their rows of U, from the `given` columns alone, on the scale of standard scores."""
        return fold_in(self.matrix[rows], given * 1.0, self.v, _RIDGE) * np.linalg.norm(self.v, axis=1)


def _estimates(
    logs: Floats, factors: _Factors, column: int, wanted: Flags, groups: Integers
) -> Iterator[tuple[Integers, Floats]]:
    """Batches of rows, each with ln of its value, low and high."""
    target, present, blast = logs[:, column], np.isfinite(logs), groups[0]
    of_blast = pd.Series(target).groupby(blast)
    shared = _COLUMNS[column] in SIZES and (of_blast.nunique() > 1).sum() <= 0.02 * (of_blast.count() > 1).sum()
    if shared:  # One charge a blast: a row that lacks it takes its blast's, and only whole blasts are estimated.
        copied = wanted & (of_blast.transform("nunique") == 1).to_numpy()
        yield np.flatnonzero(copied), of_blast.transform("first").to_numpy()[copied]
        wanted = wanted & ~copied
    rows = np.flatnonzero(wanted & present.any(axis=1))
    given = present[rows]
    if shared:
        given = pd.DataFrame(given).groupby(blast[rows]).transform("all").to_numpy()
    patterns, pattern_of = np.unique(given, axis=0, return_inverse=True)
    for number, pattern in enumerate(patterns):
        columns, known = _comparable(present, column, pattern)
        alike = rows[pattern_of == number]
        if len(np.unique(blast[known]) if shared else known) < FEWEST_KNOWN:
            continue
        alike = alike[np.argsort(blast[alike], kind="stable")]
        for batch in [alike] if shared else np.array_split(alike, -(-len(alike) // _GAPS_A_BATCH)):
            both = np.append(known if shared else _nearest(known, batch, groups), batch)
            frame = pd.DataFrame(factors.of_rows(both, columns)).assign(target=target[both])
            if shared:
                yield batch, _by_blast(frame, blast[both], len(batch))
            else:
                yield batch, _regress(frame.to_numpy(), groups[:, both], len(batch))


def _comparable(present: Flags, column: int, pattern: Flags) -> tuple[Flags, Integers]:
    """The columns to predict from and the rows to learn on. A column that would cost most of the rows is let go."""
    columns, known = np.zeros_like(pattern), present[:, column]
    for other in np.flatnonzero(pattern):
        if (known & present[:, other]).sum() >= min(30, max(FEWEST_KNOWN, known.sum() / 2)):
            columns[other], known = True, known & present[:, other]
    return columns, np.flatnonzero(known)


def _nearest(known: Integers, batch: Integers, groups: Integers) -> Integers:
    """Of a long table's rows, those that say most about a batch: its blasts' own, then its stations'."""
    same_blast, same_station = (np.isin(group[known], group[batch]) for group in groups)
    chance = np.random.default_rng(0).random(len(known))
    return known[np.argsort(-(2.0 * same_blast + same_station + chance))[:_KNOWN_A_BATCH]]


def _by_blast(frame: pd.DataFrame, blast: Integers, unknown: int) -> Floats:
    learned = frame[:-unknown].groupby(blast[:-unknown]).mean()
    learned = learned.sample(min(len(learned), _KNOWN_A_BATCH), random_state=0)
    asked = frame[-unknown:].groupby(blast[-unknown:]).mean()
    estimates = _regress(np.vstack([learned, asked]), np.empty((0, 0), dtype=int), len(asked))
    return estimates[:, asked.index.get_indexer(pd.Index(blast[-unknown:]))]


def _regress(rows: Floats, groups: Integers, unknown: int) -> Floats:
    """The last column's median and range in the last `unknown` rows, from the other columns and an offset per group.

    Each offset's variance is a multiple of the noise's. The multiples are averaged over, by their likelihood.
    """
    count = len(rows) - unknown
    x, y = rows[:, :-1] - rows[:count, :-1].mean(axis=0), rows[:count, -1] - rows[:count, -1].mean()
    fixed = 1e4 + 30 * x @ x.T + np.eye(len(rows))
    same = [(group[:, None] == group) & (group >= 0) for group in groups]
    evidence, means, variances = [], [], []
    for ratios in product(_VARIANCE_RATIOS, repeat=len(same)):
        kernel = fixed + sum(ratio * pairs for ratio, pairs in zip(ratios, same, strict=True))
        root = np.linalg.cholesky(kernel[:count, :count])
        solved = solve_triangular(root, np.column_stack([y, kernel[:count, count:]]), lower=True, check_finite=False)
        noise = max(solved[:, 0] @ solved[:, 0] / (count - 1), 1e-8)
        evidence.append(-np.log(root.diagonal()).sum() - (count - 1) / 2 * np.log(noise))
        means.append(solved[:, 0] @ solved[:, 1:])
        variances.append(noise * (kernel.diagonal()[count:] - (solved[:, 1:] ** 2).sum(axis=0)))
    weights = np.exp(evidence - np.max(evidence))
    mean = np.average(means, axis=0, weights=weights)
    variance = np.average(variances + (means - mean) ** 2, axis=0, weights=weights)
    reach = stdtrit(count - 1, (1 + COVERAGE) / 2) * np.sqrt(variance)
    return rows[:count, -1].mean() + np.array([mean, mean - reach, mean + reach])
