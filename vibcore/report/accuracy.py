"""A validation's scores in a reader's words."""

import pandas as pd

from vibcore.models import MODELS, PUBLISHED

TITLES = MODELS | PUBLISHED
CLEAR_GAIN = 0.97
"""A model beats the law when its error is under this share of the law's."""
_FEW = 30


def score_table(scores: pd.DataFrame, split: str, size: str = "Charge") -> pd.DataFrame:
    """One split's scores as text, best first."""
    scores = scores[scores["split"] == split].sort_values("ln_rmse")
    return pd.DataFrame(
        {
            "Model": scores["model"].map(TITLES),
            "Typical miss": scores["typical_miss"].map("{:.0%}".format),
            "Under the 95 % bound": scores["coverage"].map("{:.1%}".format),
            f"{size} against the law": scores["extra_charge"].map("{:+.0%}".format),
            "ln RMSE": scores["ln_rmse"].map("{:.3f}".format),
            "Error over the law's": scores["of_law"].map("{:.2f}".format),
        }
    ).replace("%", " %", regex=True)


def bound_holds(score: pd.Series) -> bool:
    """Whether a row of scores has no more readings over the bound than chance would explain."""
    return bool(score["coverage"] >= 0.95 - 2 * (0.05 * 0.95 / score["readings"]) ** 0.5)


def trust_summary(scores: pd.DataFrame, model: str, size: str = "charge") -> list[str]:
    """How far to trust the model, in a few sentences, the most important first."""
    own, law = (scores[scores["model"] == name].set_index("split") for name in (model, "law"))
    if own.empty:
        return []
    first = own.index[0]
    main, sentences = own.loc[first], []
    missed = f"On readings it had not seen, the forecast typically missed by {100 * main['typical_miss']:.0f} %"
    if main["of_law"] < CLEAR_GAIN:
        sentences.append(f"{missed}, where the site law missed by {100 * law.loc[first, 'typical_miss']:.0f} %.")
    elif (best := scores.loc[scores["of_law"][scores["split"] == first].idxmin()])["of_law"] < CLEAR_GAIN:
        sentences.append(f"{missed}. {TITLES[best['model']]} did better, at {100 * best['typical_miss']:.0f} %.")
    else:
        sentences.append(f"{missed}. Nothing beats the plain site law on these readings.")
    held = f"The 95 % bound held for {100 * main['coverage']:.0f} % of {main['readings']:,} readings"
    sentences.append(f"{held}." if bound_holds(main) else f"{held}, which is too few: keep a margin.")
    if main["of_law"] < CLEAR_GAIN and main["extra_charge"] >= 0.01:
        sentences.append(
            f"At the same risk it allows about {100 * main['extra_charge']:.0f} % more {size} than the law."
        )
    elif model != "law":
        sentences.append(f"At the same risk it allows no more {size} than the law.")
    if "stations" in own.index and first != "stations":
        new = own.loc["stations"]
        against = "better than" if new["of_law"] < CLEAR_GAIN else "no better than"
        sentences.append(
            f"At a place never monitored, expect a miss of {100 * new['typical_miss']:.0f} %"
            + ("." if model == "law" else f": {against} the law.")
        )
    if main["readings"] < _FEW:
        sentences.append(f"With under {_FEW} readings, these figures are themselves rough.")
    return sentences
