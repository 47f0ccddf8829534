"""Which rows cannot be fitted, and which are merely suspicious. A reading is never excluded for being loud."""

import numpy as np
import pandas as pd

from vibcore.arrays import Flags, Floats, numbers, texts
from vibcore.readings.columns import BOOKKEEPING, PEAKS
from vibcore.readings.measured import filled

NO_LEVEL = "no trigger, and the trigger level is not known"
NO_PPV = "no PPV"
NO_SIZE = "no charge per delay (or mass and drop height) above zero"
NO_DISTANCE = "no distance above zero"
TOO_FAR = "blast and station are over 50 km apart"
FILLED = "its charge, distance or PPV is filled in, not measured"
NOT_POSITIVE = "PPV is zero or negative"
SWAPPED = "distance and PPV look swapped"
REPEATED = "repeats an earlier row"
INCOMPLETE = (NO_LEVEL, NO_PPV, NO_SIZE, NO_DISTANCE, TOO_FAR, FILLED)

MAYBE_SWAPPED = "distance and PPV may be swapped"
LOUD = "PPV is over ten times what this site usually gives"
QUIET = "PPV is under a tenth of what this site usually gives"
DISAGREES = "the stated distance disagrees with the positions"
LOW_SUM = "the vector sum is below one of its components"
_WARNINGS = (MAYBE_SWAPPED, LOUD, QUIET, DISAGREES, LOW_SUM)

_SLOPE = 1.6
_LOW_K_MM_S = 350.0
"""Stands in for the site's constant in a table too short to give one. Low, so that fewer rows look too quiet."""


def judgeable(readings: pd.DataFrame) -> Flags:
    """Rows whose measured values count against a limit: those in use, and those that only lack something to be fitted.

    A loud reading at a house is an exceedance even if nobody wrote down the charge.
    """
    return np.isin(texts(readings, "excluded"), ("", *INCOMPLETE))


def too_thin(readings: pd.DataFrame) -> str:
    """Why these readings cannot show how vibration dies away at this site, if they cannot."""
    used = readings[texts(readings, "excluded") == ""]
    if len(readings) and not len(used):
        return f"None of the readings can be fitted. The commonest reason: {readings['excluded'].mode().iloc[0]}."
    remedy = "so a forecast would rest on typical constants, not on this site's. Add readings at other distances."
    if 0 < len(used) < 3:
        return f"Only {'one reading' if len(used) == 1 else 'two readings'} can be fitted, {remedy}"
    if len(used) and used["distance_m"].max() < 1.01 * used["distance_m"].min():
        return f"All the readings are at one distance, {remedy}"
    return ""


def audit(readings: pd.DataFrame, horizontal_m: Floats, slant_m: Floats) -> tuple[list[str], list[str]]:
    """Each row's reason for exclusion, and its warnings. What the user or a look at the whole file said stays."""
    ppv, distance, charge = (numbers(readings, column) for column in ("ppv_mm_s", "distance_m", "charge_kg"))
    falls = (numbers(readings, "mass_kg") > 0) & (numbers(readings, "drop_height_m") > 0)
    open_to_doubt = numbers(readings, "accepted") != 1
    said = texts(readings, "excluded")
    with np.errstate(all="ignore"):
        swapped, maybe_swapped, excess = _against_the_site(charge, distance, ppv)
    reasons = {
        SWAPPED: swapped & open_to_doubt,
        NOT_POSITIVE: ppv <= 0,
        REPEATED: readings.drop(columns=list(BOOKKEEPING), errors="ignore").duplicated().to_numpy() & open_to_doubt,
        FILLED: filled(readings, "ppv_mm_s", "distance_m", "charge_kg", "mass_kg", "drop_height_m"),
        NO_LEVEL: np.isnan(ppv) & (texts(readings, "censored") == "below"),
        NO_PPV: np.isnan(ppv),
        NO_SIZE: ~((charge > 0) | falls),
        NO_DISTANCE: ~(distance > 0),
        TOO_FAR: distance > 50_000,
    }
    found = np.array([*reasons, ""], dtype=object)[np.argmax([*reasons.values(), np.ones(len(ppv), bool)], axis=0)]
    excluded = np.where(np.isin(said, ("", NOT_POSITIVE, *INCOMPLETE)), found, said)

    margin = np.maximum(0.1 * distance, 5)
    largest = np.fmax.reduce([ppv, *(numbers(readings, column) for column in PEAKS)])
    doubted = (excluded == "") & open_to_doubt
    doubts = {
        MAYBE_SWAPPED: maybe_swapped & doubted,
        LOUD: (excess > 10) & doubted & (texts(readings, "censored") != "below"),
        QUIET: (excess < 0.1) & doubted,
        DISAGREES: (distance > 0) & ((distance < horizontal_m - margin) | (distance > slant_m + margin)),
        # Instruments round each figure on its own.
        LOW_SUM: numbers(readings, "pvs_mm_s") < 0.98 * largest - 0.01,
    }
    warnings = readings["warning"].tolist()
    for row in np.flatnonzero(np.any([*doubts.values(), texts(readings, "warning") != ""], axis=0)):
        kept = [words for words in warnings[row].split("; ") if words and words not in _WARNINGS]
        warnings[row] = "; ".join(kept + [words for words, rows in doubts.items() if rows[row]])
    return excluded.tolist(), warnings


def _against_the_site(charge: Floats, distance: Floats, ppv: Floats) -> tuple[Flags, Flags, Floats]:
    """Blast rows that are swapped, those that may be, and each PPV as a multiple of the site's usual one.

    A row may be swapped if it is far closer than the others and would be ordinary the other way round. It is swapped
    if, as written, it is also far too quiet for so short a distance, or lies in a run of rows that mostly are.
    """
    as_written = ppv * (distance / np.sqrt(charge)) ** _SLOPE
    turned = distance * (ppv / np.sqrt(charge)) ** _SLOPE
    ordinary = (ppv > 0) & (ppv < distance) & (charge > 0)
    known = ordinary.sum() >= 3
    usual = np.median(as_written[ordinary]) if known else _LOW_K_MM_S
    near = np.quantile(distance[ordinary], 0.05) / 2 if known else np.inf
    # A swap between feet and in/s leaves `turned` 14 times too high.
    maybe = (ppv > 3 * distance) & (distance < near) & (turned > usual / 20) & (turned < 20 * 14 * usual)
    better_turned = known & (as_written * turned < usual**2)
    certain = maybe & (as_written < usual / np.where(better_turned, 4, 10))
    in_run = maybe | (np.isnan(distance) & (ppv > near))
    run = np.cumsum(~in_run & np.isfinite(ppv))
    sure, size = np.bincount(run, weights=certain)[run], np.bincount(run, weights=maybe)[run]
    swapped = certain | (in_run & (sure >= 3) & (2 * sure > size))
    return swapped, maybe & better_turned, as_written / usual if known else np.full(len(ppv), np.nan)
