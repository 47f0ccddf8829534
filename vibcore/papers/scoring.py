"""Trials as tables of means and spreads, with each protocol's side apart."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from vibcore.papers.protocol import EMPIRICAL, HONEST, PAPER, picks
from vibcore.units import Units, figure


@dataclass(frozen=True, eq=False)
class Exhibit:
    """Tables and charts are keyed by their headings, and stand side by side."""

    title: str
    caption: str
    tables: dict[str, pd.DataFrame]
    quotation: str = ""
    """What the paper printed for its own data."""
    points: dict[str, pd.DataFrame] = field(default_factory=dict)
    """A row per repeat and point, with the columns series, across and up."""
    chart: tuple[str, str, str] = ("lines", "", "")
    """Its kind (lines, bars, spans or scatter) and the titles of its axes."""
    finding: str = ""
    """The answer in one sentence, on the exhibits that are read first."""


def in_units(trials: pd.DataFrame, column: str, units: Units) -> pd.DataFrame:
    valued = trials.filter(regex="(rmse|least|greatest|measured|predicted|history)$")
    return trials.assign(**{name: units.shown(column, valued[name]) for name in valued.columns})


def finding(trials: pd.DataFrame, case: str, method: str, unit: str) -> str:
    """A difference counts only if a paired t-test over the repeats shows it at the 5 % level."""
    errors = dict(picks(trials))[HONEST].pivot(index="repeat", columns="case", values="rmse")
    gain, (own, usual) = errors[EMPIRICAL] - errors[case], errors[[case, EMPIRICAL]].mean()
    clear = abs(gain.mean()) > stdtrit(len(gain) - 1, 0.975) * gain.sem()
    figures = f"misses by {figure(own)} {unit}, against {figure(usual)}"
    if not clear:
        return (
            f"Scored honestly, {method} as published {figures} for the usual formula. "
            "With this many repeats, the difference could be chance."
        )
    verdict = "beats" if gain.mean() > 0 else "does worse than"
    return f"Scored honestly, {method} as published {verdict} the usual formula here: it {figures}."


def signed(value: float) -> str:
    return figure(value).replace("-", "−")


def spread(values: pd.Series) -> str:
    """The mean over repeats, and their standard deviation.

    >>> spread(pd.Series([1.0, 2.0])), spread(pd.Series([-0.25]))
    ('1.5 ± 0.71', '−0.25')
    """
    deviation = values.std()
    return signed(values.mean()) + (f" ± {figure(float(f'{deviation:.2g}'))}" if np.isfinite(deviation) else "")


def sides(trials: pd.DataFrame, random_rows: str = PAPER, by_blast: str = HONEST) -> list[tuple[str, pd.DataFrame]]:
    return [(random_rows, trials[trials["hindsight"]]), (by_blast, trials[~trials["hindsight"]])]


def by_protocol(trials: pd.DataFrame, corner: str) -> pd.DataFrame:
    columns = {heading: picked.groupby("case", sort=False)["rmse"].agg(spread) for heading, picked in picks(trials)}
    return pd.DataFrame(columns).rename_axis(corner)


def sweep(
    title: str,
    caption: str,
    quotation: str,
    trials: pd.DataFrame,
    option: str,
    up: str,
    scores: dict[str, str] | None = None,
) -> Exhibit:
    """Every setting's score, then the picked one's. Columns are the cases or, for a single case, these `scores`."""

    def long(rows: pd.DataFrame, headings: dict[str, str] | None) -> pd.DataFrame:
        rows = rows.assign(across=rows["option"].astype(int))
        if headings is None:
            return rows.assign(series=rows["case"], up=rows["rmse"])
        return pd.concat(rows.assign(series=words, up=rows[name]) for name, words in headings.items())

    picked, tables, points = dict(picks(trials)), {}, {}
    drawn = scores and ({name: words for name, words in scores.items() if name.endswith("rmse")} or {"rmse": "Test"})
    for heading, part in sides(trials):
        table = long(part, scores).groupby(["across", "series"], sort=False)["up"].agg(spread).unstack(sort=False)
        table = table.rename(index=str)
        table.loc["Picked"] = long(picked[heading], scores).groupby("series")["up"].agg(spread)
        tables[heading] = table.rename_axis(index=option, columns=None)
        points[heading] = long(part, drawn or None)[["series", "across", "up"]]
    return Exhibit(title, caption, tables, quotation, points, ("lines", option, up))
