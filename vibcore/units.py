"""Metric inside, metric or US for everything shown. A column's unit is the end of its name."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

MM_PER_INCH = 25.4
M_PER_FOOT = 0.3048
KG_PER_POUND = 0.45359237

_METRIC = {"_mm_s": "mm/s", "_kg": "kg", "_m": "m", "_hz": "Hz", "_db": "dB"}
_US = {"_mm_s": ("in/s", MM_PER_INCH), "_kg": ("lb", KG_PER_POUND), "_m": ("ft", M_PER_FOOT)}


def figure(value: float) -> str:
    """Three significant figures, and never an exponent.

    >>> [figure(value) for value in (0.012345, 5.0, 12.34, 12345.6, float("nan"))]
    ['0.0123', '5', '12.3', '12,346', '–']
    """
    if value != value:
        return "–"
    if abs(value) >= 100:
        return f"{value:,.0f}"
    return f"{float(f'{value:.3g}'):.10f}".rstrip("0").rstrip(".")


@dataclass(frozen=True)
class Units:
    """Converts between stored and shown values.

    >>> Units("us").text("ppv_mm_s", 12.7), Units().text("charge_kg", 26.04)
    ('0.5 in/s', '26 kg')
    """

    system: str = "metric"

    def _unit(self, column: str) -> tuple[str, float]:
        ending = next((ending for ending in _METRIC if column.endswith(ending)), "")
        if self.system == "us" and ending in _US:
            return _US[ending]
        return _METRIC.get(ending, ""), 1.0

    def symbol(self, column: str) -> str:
        return self._unit(column)[0]

    def shown(self, column: str, stored: Any) -> Any:
        return stored / self._unit(column)[1]

    def stored(self, column: str, shown: Any) -> Any:
        return shown * self._unit(column)[1]

    def text(self, column: str, stored: float) -> str:
        if column.endswith("_db") and stored == stored:  # 133.4 dB is over a limit of 133.
            return f"{round(stored, 1):g} dB"
        return f"{figure(self.shown(column, stored))} {self.symbol(column)}".rstrip()

    def label(self, column: str, words: str) -> str:
        """A heading or an axis title, such as "Distance (m)"."""
        return f"{words} ({symbol})" if (symbol := self.symbol(column)) else words

    def table(self, table: pd.DataFrame, headings: dict[str, str]) -> pd.DataFrame:
        """Those of the headed columns that the table has, converted and titled for a reader."""
        shown = table[[column for column in headings if column in table]]
        shown = shown.assign(**{name: self.shown(name, shown[name]) for name in shown.columns if self.symbol(name)})
        return shown.rename(columns={column: self.label(column, words) for column, words in headings.items()})
