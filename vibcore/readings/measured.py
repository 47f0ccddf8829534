"""What counts as measured: never a filled value, and at a place only if the monitor stood on that spot."""

import re

import numpy as np
import pandas as pd

from vibcore.arrays import Flags, Floats, numbers, texts

SAME_SPOT_M = 10.0
"""With no name to go by: about the error of a hand-held GPS, or from a house's middle to its wall."""


def filled(readings: pd.DataFrame, *columns: str) -> Flags:
    """The rows in which any of these columns was filled in.

    >>> filled(pd.DataFrame({"filled": ["total_charge_kg", "ppv_mm_s charge_kg", ""]}), "charge_kg").tolist()
    [False, True, False]
    """
    rows, said = pd.factorize(texts(readings, "filled"))
    return np.array([any(re.search(rf"\b{column}\b", words) for column in columns) for words in said], bool)[rows]


def measured(readings: pd.DataFrame, column: str) -> Floats:
    """The column, with NaN for every filled value."""
    return np.where(filled(readings, column), np.nan, numbers(readings, column))


def unmarked(marks: pd.Series, rows: Flags | pd.Series, column: str) -> pd.Series:
    """The `filled` column, once these rows have been given a real value in `column`."""
    return marks.mask(rows, marks.str.replace(rf"\b{column}\b ?", "", regex=True).str.strip())
