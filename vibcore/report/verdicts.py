"""A forecast's verdicts in a reader's words and order, for the pages and the report."""

import numpy as np
import pandas as pd

from vibcore.assessment import CANNOT_ASSESS, COMPLIES, MAY_EXCEED

SIGNS = {MAY_EXCEED: "▲ May exceed", CANNOT_ASSESS: "◆ Cannot assess", COMPLIES: "✓ Complies"}


def gravest(verdicts: pd.DataFrame) -> str:
    """Empty with no receptors."""
    return next((verdict for verdict in SIGNS if (verdicts["verdict"] == verdict).any()), "")


def chance_text(chance: float) -> str:
    """
    >>> [chance_text(chance) for chance in (0.0001, 0.052, 0.284, 0.999, float("nan"))]
    ['under 0.1 %', '5.2 %', '28 %', 'over 99 %', 'unknown']
    """
    if not 0.001 <= chance <= 0.99:
        return "under 0.1 %" if chance < 0.5 else "over 99 %" if chance > 0.5 else "unknown"
    return f"{100 * chance:.{int(chance < 0.1)}f} %"


def worst_first(verdicts: pd.DataFrame) -> pd.DataFrame:
    return verdicts.iloc[
        np.lexsort((-verdicts["usage"], pd.Index(list(SIGNS)).get_indexer(pd.Index(verdicts["verdict"]))))
    ]
