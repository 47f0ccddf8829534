"""Both papers' experiments on the real iron mine, the automatic rank, the guard on wild forecasts, and gap filling."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import vibcore
from benchmarks.accuracy import FIELD_DATA
from data.simulate import GROUNDS, Quarry
from vibcore.models import PUBLISHED
from vibcore.papers import gwo_elm_paper, wnmf_paper
from vibcore.papers.exhibits import gwo_elm_exhibits, wnmf_exhibits
from vibcore.papers.fill import fill, range_columns
from vibcore.papers.protocol import EMPIRICAL, rank_errors
from vibcore.readings import blast_keys, check_readings
from vibcore.units import Units

REPEATS, WILD_RUNS = 40, 1000
FILES = {"Brazil": "brazil-iron-mine.csv", "Swiss tunnel": "swiss-tunnel.csv", "India": "india-mine-as-kept.csv"}


def rank_costs(site: str, trials: pd.DataFrame) -> Iterator[dict[str, Any]]:
    ranked = trials[(trials["experiment"] == "normalisation") & (trials["case"] != EMPIRICAL)]
    for hindsight, hidden in ((True, "random readings"), (False, "whole blasts")):
        errors = rank_errors(ranked[ranked["hindsight"] == hindsight])
        costs = {
            f"{case}: {rival}": f"{100 * (own['automatic'] / own[rival] - 1):+.0f} %"
            for case, own in errors.iterrows()
            for rival in ("fixed", "hindsight")
        }
        yield {"Site": site, "Hidden": hidden, **costs}


def wild_forecasts(brazil: pd.DataFrame | None) -> Iterator[dict[str, Any]]:
    """Each run fits 20 rows and forecasts 50 others, as they are and with charge and distance up to ten times off."""
    for turn, name in enumerate(PUBLISHED):
        seeds = range(turn, WILD_RUNS, len(PUBLISHED))
        least, greatest, wild = np.inf, 0.0, 0
        for seed in seeds:
            table = brazil if seed % 2 and brazil is not None else Quarry(seed, GROUNDS[seed // 6 % 6]).readings(70)
            table, random = table.sample(70, random_state=seed), np.random.default_rng(seed)
            far = table[20:][["charge_kg", "distance_m"]] * 10 ** random.uniform(-1, 1, (50, 2))
            forecast = vibcore.fit(table[:20], name, seed).predict(pd.concat([table[20:], far], ignore_index=True))
            shares = np.append(forecast.ppv.bound(0.95), forecast.ppv.median) / table["ppv_mm_s"][:20].max()
            least, greatest = min(least, shares.min()), max(greatest, shares.max())
            wild += not ((shares > 0) & (shares <= 10)).all()
        yield {"Model": name, "Runs": len(seeds), "Wild": wild, "Least ÷ largest reading": least, "Greatest": greatest}


def fill_scores(site: str, readings: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """A tenth of a column is blanked at a time. Whatever would give a value away by arithmetic is left out."""
    columns = ["charge_kg", "distance_m", "ppv_mm_s", "frequency_hz"]
    table = readings[readings["excluded"] == ""].filter(["blast_id", "station", "airblast_db", *columns])
    shuffled = np.random.default_rng(0).permutation(len(table))
    for column in (column for column in columns if column in table):
        fold, parts = (blast_keys(table) if column == "charge_kg" else shuffled) % 10, []
        for hidden in ((fold == number) & table[column].notna() for number in range(10)):
            filled = fill(table.assign(**{column: table[column].mask(hidden)})).table[hidden]
            truth, (low, high) = table.loc[hidden, column], range_columns(column)
            errors = {"WNMF": filled[column] / truth, "Median": table.loc[~hidden, column].median() / truth}
            parts.append(np.log(pd.DataFrame(errors)).pow(2).assign(inside=truth.between(filled[low], filled[high])))
        means = pd.concat(parts).dropna().mean()
        errors = {name: means[name] ** 0.5 for name in ("WNMF", "Median")}
        yield {"Site": site, "Column": column, **errors, "Inside the range": means["inside"]}


def _print(title: str, table: pd.DataFrame) -> None:
    print(title, table.to_string(index=False, float_format="{:.3g}".format), "", sep="\n", flush=True)


def main() -> None:
    sites = {
        name: vibcore.read_table(FIELD_DATA / file) for name, file in FILES.items() if (FIELD_DATA / file).exists()
    }
    if missing := FILES.keys() - sites.keys():
        print(f"Skipped {', '.join(sorted(missing))}: set VIBCORE_FIELD_DATA to the folder of real measurements.\n")
    sites["Simulated quarry"] = Quarry(seed=0).readings(100)
    with threadpool_limits(1):
        trials = {name: wnmf_paper.run(sites[name], REPEATS) for name in sites if name != "India"}
        if "Brazil" in sites:
            hunts = gwo_elm_paper.run(sites["Brazil"], REPEATS)
            for exhibit in (*wnmf_exhibits(trials["Brazil"], Units()), *gwo_elm_exhibits(hunts, Units())):
                for heading, table in exhibit.tables.items():
                    _print(
                        f"Brazil, {REPEATS} repeats. {exhibit.title}. {heading}{exhibit.finding}", table.reset_index()
                    )
        costs = [row for name, own in trials.items() for row in rank_costs(name, own)]
        _print(
            "The automatic rank's RMSE over that of the best fixed rank, and of hindsight's pick", pd.DataFrame(costs)
        )
        fills = [row for name, own in sites.items() for row in fill_scores(name, check_readings(own))]
        _print("Gap filling: RMSE of ln value, beside the column's median", pd.DataFrame(fills))
        _print("Forecasts from 20 rows: median and 95 % bound", pd.DataFrame(wild_forecasts(sites.get("Brazil"))))
