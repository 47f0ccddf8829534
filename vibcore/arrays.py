"""Array types, and a table's columns as arrays."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Progress = Callable[[float], object]
"""Called with the share of a long job that is done, from 0 to 1. It may raise to stop the job."""


def numbers(table: pd.DataFrame, column: str) -> Floats:
    """The column as floats: NaN where a cell is blank or the column is absent."""
    if column not in table:
        return np.full(len(table), np.nan)
    return table[column].to_numpy(dtype=float, na_value=np.nan)


def texts(table: pd.DataFrame, column: str) -> NDArray[np.str_]:
    """The column as text: empty where a cell is blank or the column is absent."""
    if column not in table:
        return np.full(len(table), "")
    return table[column].astype("string").to_numpy(dtype=object, na_value="").astype(str)
