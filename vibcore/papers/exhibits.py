"""An experiment's trials as tables to read and points to draw, in the reader's units."""

from collections.abc import Iterator

import pandas as pd

from vibcore.papers import quotations
from vibcore.papers.protocol import EMPIRICAL, HONEST, PAPER, picks, rank_errors
from vibcore.papers.scoring import Exhibit, by_protocol, finding, in_units, sides, signed, spread, sweep
from vibcore.readings.columns import HEADINGS
from vibcore.units import Units, figure

_WORDS = HEADINGS | {"rise_m": "Elevation difference", "direction": "Direction"}
_PARTS = {"training_": "Training", "": "Test", "total_": "Total"}


def wnmf_exhibits(trials: pd.DataFrame, units: Units) -> Iterator[Exhibit]:
    trials, rmse = in_units(trials, "ppv_mm_s", units), units.label("ppv_mm_s", "RMSE")
    network, by_norm, by_volume = (
        trials[trials["experiment"] == name] for name in ("network", "normalisation", "volume")
    )
    ranked = by_norm[by_norm["case"] != EMPIRICAL]
    yield Exhibit(
        "Error on hidden readings",
        f"{rmse} of PPV: lower is better. Nor-ANN, the paper's method, stretches each column by its influence; "
        "Nor-1-11 stretches all alike, and Nor-None none. The empirical equation is the usual scaled-distance formula.",
        {"": by_protocol(by_norm, "Method")},
        quotations.NORMALISATION,
        finding=finding(by_norm, "Nor-ANN", "WNMF", units.symbol("ppv_mm_s")),
    )
    influence = {
        heading: pd.DataFrame(list(picked["influence"])).rename(columns=_WORDS) * 100
        for heading, picked in picks(network)
        if heading in (PAPER, HONEST)
    }
    points = pd.concat(
        shares.melt(var_name="across", value_name="up").assign(series=name) for name, shares in influence.items()
    )
    absent = (
        "" if influence[PAPER].shape[1] >= 8 else " Positions or elevations are missing, so the matrix is narrower."
    )
    yield Exhibit(
        "Influence of each parameter (Figure 9)",
        "Its share (%) of the network's absolute input weights. The top four get wider ranges in Nor-ANN." + absent,
        {"": pd.DataFrame({name: shares.apply(spread) for name, shares in influence.items()}).rename_axis("Parameter")},
        quotations.INFLUENCE,
        {"": points},
        ("bars", "Parameter", "Influence (%)"),
    )
    network = network.assign(mse=network["rmse"] ** 2)
    headings = {"mse": f"MSE ({units.symbol('ppv_mm_s')})²", "r2": "R²"}
    caption = "The network's error on the hidden readings."
    yield sweep("Network size (Table 3)", caption, quotations.NETWORK, network, "Hidden neurons", rmse, headings)
    caption = f"{rmse} of PPV at every rank."
    yield sweep("Rank by normalisation (Table 4)", caption, quotations.RANK, ranked, "Rank", rmse)
    yield Exhibit(
        "Choosing the rank blind",
        f"{rmse} of PPV. The automatic rank wins a race on the training rows, which only two ranks finish.",
        {heading: _rank_cost(part) for heading, part in sides(ranked, "Random readings", "Whole blasts")},
        quotations.OPEN_PROBLEM,
    )
    yield _error_ranges(pd.concat([ranked, by_volume]), units)
    if len(by_volume):
        caption = f"{rmse} of PPV with fewer rows, by Nor-ANN. The hidden readings count among them."
        yield sweep("Data volume (Table 6)", caption, quotations.VOLUME, by_volume, "Rank", rmse)


def gwo_elm_exhibits(trials: pd.DataFrame, units: Units) -> Iterator[Exhibit]:
    for column in trials["experiment"].unique():
        own, words = in_units(trials[trials["experiment"] == column], column, units), HEADINGS[column]
        rmse, hunted = units.label(column, "RMSE"), own[own["case"] == "GWO-ELM"]
        table, chart, printed, size = quotations.ELM_PPV if column.startswith("ppv") else quotations.ELM_FREQUENCY
        picked = {heading: rows for heading, rows in picks(own) if heading in (PAPER, HONEST)}
        caption = (
            f"{rmse} on the test fifth of the readings: lower is better. The empirical equation is the usual formula."
        )
        yield Exhibit(
            f"{words}: error on test readings",
            caption,
            {"": by_protocol(own, "Model")},
            finding=finding(own, "GWO-ELM", "GWO-ELM", units.symbol(column)),
        )
        yield Exhibit(
            f"{words}: R² and RMSE ({table})",
            "On the training rows, the test rows and both. The chart shows the first repeat's test rows.",
            {heading: _criteria(rows, rmse) for heading, rows in picked.items()},
            printed,
            {heading: _test_points(rows) for heading, rows in picked.items()},
            ("scatter", units.label(column, "Measured"), units.label(column, "Predicted")),
        )
        headings = {"training_rmse": "Training", "rmse": "Test"}
        yield sweep(
            f"{words}: hidden neurons ({chart})", f"{rmse} of GWO-ELM.", size, hunted, "Hidden neurons", rmse, headings
        )
        hunts = {heading: pd.DataFrame(list(rows["history"].dropna())) for heading, rows in picked.items()}
        points = pd.concat(
            hunt.melt(var_name="across", value_name="up").assign(series=name) for name, hunt in hunts.items()
        )
        yield Exhibit(
            f"{words}: the pack's convergence",
            f"Training {rmse} of the best of 30 wolves, at the size picked.",
            {
                "": pd.DataFrame({name: hunt.apply(spread)[::25] for name, hunt in hunts.items()}).rename_axis(
                    "Iteration"
                )
            },
            points={"": points},
            chart=("lines", "Iteration", f"Training {rmse}"),
        )


def _error_ranges(trials: pd.DataFrame, units: Units) -> Exhibit:
    ends = {name: rows.groupby("case")[["least", "greatest"]].mean() for name, rows in picks(trials)}
    ends = {name: own.reindex(trials["case"].unique()).dropna() for name, own in ends.items()}
    table = pd.concat({name: own.map(signed).agg(" to ".join, axis=1) for name, own in ends.items()}, axis=1)
    points = pd.concat(ends, names=["series", "across"]).stack().rename("up").reset_index()
    return Exhibit(
        "Error ranges (Table 5)",
        f"The least and greatest of measured − predicted PPV, in {units.symbol('ppv_mm_s')}, averaged over repeats.",
        {"": table.fillna("–").rename_axis("Case")},
        quotations.RANGES,
        {"": points},
        ("spans", "Case", units.label("ppv_mm_s", "Measured − predicted")),
    )


def _rank_cost(trials: pd.DataFrame) -> pd.DataFrame:
    columns = {}
    for case, (hindsight, fixed, automatic) in rank_errors(trials).iterrows():
        columns[case] = {
            "Picked with hindsight": figure(hindsight),
            "Best fixed rank": figure(fixed),
            "Automatic rank": figure(automatic),
            "Cost against hindsight": _excess(automatic, hindsight),
            "Cost against best fixed": _excess(automatic, fixed),
        }
    return pd.DataFrame(columns).rename_axis("Rank")


def _excess(error: float, least: float) -> str:
    return f"{100 * (error / least - 1):+.0f} %".replace("-", "−") if least else "–"


def _criteria(picked: pd.DataFrame, rmse: str) -> pd.DataFrame:
    rows = {
        f"{words} {title}": picked.groupby("case", sort=False)[part + name].agg(spread)
        for name, title in (("r2", "R²"), ("rmse", rmse))
        for part, words in _PARTS.items()
    }
    return pd.DataFrame(rows).T.rename_axis(index="Score", columns=None)


def _test_points(picked: pd.DataFrame) -> pd.DataFrame:
    return pd.concat(
        pd.DataFrame({"series": row["case"], "across": row["measured"], "up": row["predicted"]})[row["test"]]
        for _, row in picked[picked["repeat"] == 0].iterrows()
    )
