"""One monitor's record of one event, and the reading that it gives."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from vibcore import signals
from vibcore.arrays import Floats
from vibcore.readings.check import in_order
from vibcore.readings.columns import AXES


@dataclass(frozen=True, eq=False)
class Waveform:
    name: str
    rate_hz: float
    velocities_mm_s: dict[str, Floats]
    """By axis: radial, transverse, vertical. A logger may have recorded only some."""
    pressure_pa: Floats | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    """What the file's header says, in the readings' columns."""
    warnings: tuple[str, ...] = ()
    cut_off: bool = False
    """Whether the ground moved faster than the samples show."""

    def reading(self) -> dict[str, Any]:
        """Each axis's peak with its zero-crossing and FFT frequency, the vector sum and airblast."""
        row = dict(self.facts)
        for axis, trace in self.velocities_mm_s.items():
            row[f"ppv_{axis}_mm_s"] = _rounded(signals.peak(trace))
            row[f"frequency_{axis}_hz"] = _rounded(signals.zero_crossing_frequency(trace, self.rate_hz))
            row[f"fft_{axis}_hz"] = _rounded(signals.dominant_frequency(trace, self.rate_hz))
        loudest = max(self.velocities_mm_s, key=lambda axis: row[f"ppv_{axis}_mm_s"])
        row |= {"ppv_mm_s": row[f"ppv_{loudest}_mm_s"], "frequency_hz": row[f"frequency_{loudest}_hz"]}
        warnings = list(self.warnings)
        if absent := [axis for axis in AXES if axis not in self.velocities_mm_s]:
            warnings.append(f"no {' or '.join(absent)} trace, so the largest component may be higher")
        else:
            row["pvs_mm_s"] = _rounded(signals.peak_vector_sum(list(self.velocities_mm_s.values())))
        if self.pressure_pa is not None:
            row["airblast_db"] = round(signals.decibels(signals.peak(self.pressure_pa)), 1)
        return row | {"censored": "above" if self.cut_off else "", "warning": "; ".join(warnings), "origin": self.name}


def waveform_readings(waveforms: Iterable[Waveform]) -> pd.DataFrame:
    """A row for each record, in the readings' columns. Charge and distance are for the blast log to supply."""
    return in_order(pd.DataFrame([waveform.reading() for waveform in waveforms]))


def _rounded(value: float) -> float:
    return float(f"{value:.5g}")
