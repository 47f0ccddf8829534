"""The gaps in a record that an inspector would find."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from vibcore.arrays import Flags, numbers, texts
from vibcore.compliance.record import Record
from vibcore.geometry import offsets
from vibcore.readings import distances
from vibcore.readings.audit import DISAGREES
from vibcore.readings.measured import measured

CALIBRATION_MONTHS = 12
FAR_FROM_RECEPTOR_M = 100.0


@dataclass(frozen=True, eq=False)
class Check:
    title: str
    findings: pd.DataFrame
    """A row each, with `blast_name`, `time`, and `monitor` and `detail` where they apply."""
    checked: int
    total: int
    needs: str = ""
    """What the rows that could not be checked lack."""

    @property
    def summary(self) -> str:
        """Such as "2 found; 40 of 100 not checked (no calibration date)"."""
        if not self.checked:
            return f"not checked ({self.needs if self.total else 'nothing to check'})"
        found = f"{len(self.findings):,} found" if len(self.findings) else "none found"
        rest = self.total - self.checked
        return f"{found}; {rest:,} of {self.total:,} not checked ({self.needs})" if rest else found


def audit_record(record: Record) -> list[Check]:
    """Every check, whether it found anything or not."""
    checks = (_excluded_exceedances, _unmonitored, _calibration, _distances, _far_monitors, _undated)
    return [check(record) for check in checks]


def _check(title: str, rows: pd.DataFrame, found: Flags, detail: list[str], checked: Flags, needs: str = "") -> Check:
    findings = rows[found].filter(["blast_name", "time", "monitor"]).reset_index(drop=True)
    return Check(title, findings.assign(detail=detail) if detail else findings, int(checked.sum()), len(rows), needs)


def _excluded_exceedances(record: Record) -> Check:
    rows = record.judged.sort_values("excluded_over", ascending=False, kind="stable").drop_duplicates("row")
    found = rows["excluded_over"].to_numpy()
    detail = [
        f"{record.site.units.text('airblast_db' if record.airblast else 'ppv_mm_s', level)}. {note}"
        for level, note in zip(rows["low"][found], rows["note"][found], strict=True)
    ]
    return _check("Excluded readings over the limit", rows, found, detail, np.ones(len(rows), bool))


def _unmonitored(record: Record) -> Check:
    found = ~record.blasts["monitored"].to_numpy()
    had_some = record.blasts.index[found].isin(record.readings["blast"])
    detail = np.where(had_some, "Only excluded, filled or blank readings", "No reading").tolist()
    # Without a log, a blast that nobody measured leaves no trace.
    checked = found | (len(record.site.blasts) > 0)
    return _check("Blasts with no reading", record.blasts, found, detail, checked, "no blast log")


def _calibration(record: Record) -> Check:
    readings = record.readings
    calibrated = pd.to_datetime(readings.reindex(columns=["calibration_date"])["calibration_date"]).dt.normalize()
    day = readings["time"].dt.normalize()
    late = (day - (calibrated + pd.DateOffset(months=CALIBRATION_MONTHS))).dt.days
    found = (late > 0).to_numpy()
    detail = [
        f"Calibrated {when:%Y-%m-%d}: {days:,.0f} day{'s' * (days != 1)} overdue"
        for when, days in zip(calibrated[found], late[found], strict=True)
    ]
    # A certificate from after the blast says nothing of the instrument on that day.
    checked = (calibrated <= day).to_numpy()
    return _check("Lapsed calibration", readings, found, detail, checked, "no calibration date before the blast")


def _distances(record: Record) -> Check:
    readings, units = record.readings, record.site.units
    stated, slant = measured(readings, "distance_m"), distances(readings)[1]
    found = np.char.find(texts(readings, "warning"), DISAGREES) >= 0
    detail = [
        f"Stated {units.text('distance_m', said)}; the positions give {units.text('distance_m', true)}"
        for said, true in zip(stated[found], slant[found], strict=True)
    ]
    checked = np.isfinite(stated + slant)
    return _check("Distances that disagree with positions", readings, found, detail, checked, "no positions")


def _far_monitors(record: Record) -> Check:
    # A monitor on a pipe may rightly be far from the pipe's middle.
    receptors = record.places[record.places["receptor"] & record.places["geometry"].isna()].drop_duplicates("post")
    rows = record.judged.merge(receptors[["post", "name", "longitude", "latitude"]])
    monitors = record.readings.loc[rows["row"]]
    position = (numbers(monitors, f"station_{part}") for part in ("longitude", "latitude"))
    apart = np.hypot(*offsets(numbers(rows, "longitude"), numbers(rows, "latitude"), *position))
    found = apart > FAR_FROM_RECEPTOR_M
    detail = [
        f"{record.site.units.text('distance_m', metres)} from {name}"
        for metres, name in zip(apart[found], rows["name"][found], strict=True)
    ]
    return _check("Monitors far from their receptor", rows, found, detail, np.isfinite(apart), "no positions")


def _undated(record: Record) -> Check:
    blasts = record.blasts
    return _check("Blasts with no date", blasts, blasts["time"].isna().to_numpy(), [], np.ones(len(blasts), bool))
