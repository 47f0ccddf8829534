"""One past blast or fall in the presentation view: what was measured, over what the model estimates."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from pages.parts.compliance_controls import record_of
from pages.parts.layers import Layers, label_layer, marker_layer
from vibcore import compliance
from vibcore.arrays import numbers
from vibcore.assessment import CANNOT_ASSESS, COMPLIES, MAY_EXCEED
from vibcore.compliance.record import one_per_blast
from vibcore.compliance.wording import counted, level_texts
from vibcore.readings.keys import unique
from vibcore.scenario import Shot
from vibcore.site import Site
from vibcore.sources import source_of

_MARKERS = {compliance.EXCEEDS: MAY_EXCEED, compliance.CANNOT_ASSESS: CANNOT_ASSESS, compliance.COMPLIES: COMPLIES}
KEY = {MAY_EXCEED: "Measured over", CANNOT_ASSESS: "Cannot assess", COMPLIES: "Measured inside"}


@dataclass(frozen=True, eq=False)
class PastShot:
    shot: Shot
    sentence: str
    marker: str
    measured: pd.DataFrame
    """A row per place that was monitored, highest share of its limit last."""

    def layers(self) -> Layers:
        rows = self.measured
        at, words = (rows["longitude"], rows["latitude"]), rows["name"].str.slice(0, 30) + ": " + rows["level"]
        tips = rows["name"] + "\nMeasured " + rows["level"] + "\n" + rows["marker"].map(KEY)
        return marker_layer("measured", *at, rows["marker"], tips, 26) + label_layer("measures", *at, words, below=21)


@lru_cache(maxsize=4)
def past_shots(site: Site) -> dict[str, int]:
    """Those with a position and a size, oldest first: each one's label and its place in the record."""
    blasts = record_of(site, None, None, False).blasts
    position = numbers(blasts, "blast_longitude") + numbers(blasts, "blast_latitude")
    blasts = blasts[np.isfinite(position) & (source_of(site.readings).sizes(blasts) > 0).all(axis=1)]
    dates = blasts["time"].dt.strftime("%Y-%m-%d, ").fillna("")
    return dict(zip(unique(dates + blasts["blast_name"], ["Planned"]), blasts.index, strict=True))


def past_shot(site: Site, label: str) -> PastShot:
    record, source, units = record_of(site, None, None, False), source_of(site.readings), site.units
    blast = record.blasts.loc[number := past_shots(site)[label]]
    sizes: dict[str, Any] = {column: float(blast[column]) for column in source.columns}
    shot = Shot(float(blast["blast_longitude"]), float(blast["blast_latitude"]), **sizes)
    rows = one_per_blast(record.judged[record.judged["blast"] == number])
    rows = rows[rows["verdict"].isin(list(_MARKERS))].sort_values("usage", na_position="first")
    rows = rows.merge(record.places[["post", "name", "longitude", "latitude"]], on="post")
    level = pd.Series(level_texts(units, "ppv_mm_s", rows), rows.index, dtype="str")
    rows = rows.assign(level=level, marker=rows["verdict"].map(_MARKERS))
    opening = f"{label}, {' × '.join(units.text(*size) for size in sizes.items())}"
    if rows.empty:
        return PastShot(shot, f"{opening}: not monitored.", CANNOT_ASSESS, rows)
    marker = next(kind for kind in KEY if (rows["marker"] == kind).any())
    alike = rows[rows["marker"] == marker]
    worst, of_all = alike.iloc[-1], f"{len(alike)} of {counted(len(rows), 'monitored place')}"
    finding = {
        MAY_EXCEED: f"over the limit at {of_all}; the worst was",
        CANNOT_ASSESS: f"cannot be assessed at {of_all}, such as",
        COMPLIES: f"inside the limit at {of_all}; the closest was",
    }[marker]
    figures = f"{worst['name']}, at {worst['level']} against {units.text('ppv_mm_s', worst['allowed'])}"
    return PastShot(shot, f"{opening}: {finding} {figures}.", marker, rows)
