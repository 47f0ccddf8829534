"""The user's own changes to a site's tables. What a changed reading said before is kept beside it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from vibcore.arrays import numbers, texts
from vibcore.errors import InputError
from vibcore.readings import merge
from vibcore.readings.audit import REPEATED, SWAPPED
from vibcore.readings.check import audited, typed, without_derived
from vibcore.readings.columns import PEAKS
from vibcore.readings.heights import lowered
from vibcore.readings.keys import unique
from vibcore.readings.measured import unmarked
from vibcore.site import Site

Row = Mapping[str, Any]
Changes = Mapping[int, Row]
"""New values in stored units, by row label and column. None blanks a cell."""
TYPED_IN = "typed in"
_UNREADABLE = r'(; )?"[^;]*" in column "[^;]*" is not a \w+'


def edit_readings(site: Site, changes: Changes, added: Sequence[Row] = ()) -> Site:
    if changes:
        before = site.readings
        table = without_derived(before, _changed(site, before, changes))
        rows = table.index.isin(list(changes))
        # The audit looks at a mended row afresh. The user's own reason for excluding one stays.
        table["excluded"] = table["excluded"].mask(rows & table["excluded"].isin([SWAPPED, REPEATED]), "")
        mended = table["warning"].str.replace(_UNREADABLE, "", regex=True).str.removeprefix("; ")
        table["warning"] = table["warning"].mask(rows, mended)
        for row, cells in changes.items():
            for column in cells:
                table.loc[[row], "filled"] = unmarked(table.loc[[row], "filled"], np.array([True]), column)
            if "distance_m" in cells:
                table.loc[row, "distance_m"] = cells["distance_m"]
        site = replace(site, readings=table)
    if added:
        new = pd.DataFrame(added).assign(origin=TYPED_IN, **({"simulated": True} if site.simulated else {}))
        levels = np.array([numbers(typed(new), column) for column in ("ppv_mm_s", *PEAKS)])
        if np.isnan(levels).all(axis=0).any():
            raise InputError("A new reading needs a PPV. Type it, or remove the row.")
        site = replace(site, readings=merge.stacked(site.readings, audited(new), merge.MAX_READINGS, "readings"))
    return merge.settled(site)


def exclude(site: Site, rows: Sequence[int], reason: str) -> Site:
    if not reason.strip():
        raise InputError("Give the reason for excluding, such as a loose geophone. It is kept with the reading.")
    table = site.readings.copy()
    table.loc[list(rows), "excluded"] = reason.strip()
    return merge.settled(replace(site, readings=table))


def accept(site: Site, rows: Sequence[int]) -> Site:
    """Uses these readings as they stand, whatever the audit suspects. One that lacks a value stays out."""
    table = site.readings.assign(accepted=(numbers(site.readings, "accepted") == 1) | site.readings.index.isin(rows))
    table.loc[list(rows), ["excluded", "warning"]] = ""
    return merge.settled(replace(site, readings=table))


def swap_back(site: Site, rows: Sequence[int]) -> Site:
    """Exchanges distance and PPV."""
    readings = site.readings
    values = readings.loc[list(rows), ["ppv_mm_s", "distance_m"]].set_axis(["distance_m", "ppv_mm_s"], axis=1)
    # In feet and in/s each figure has been scaled for the other's column, and would land 83 times too far away.
    if not values["distance_m"].max() < 5 * readings["distance_m"][readings["excluded"] == ""].max():
        raise InputError("Swapped back, these would lie far beyond the other readings. Type their right values in.")
    return edit_readings(site, values.to_dict("index"))


def files_of(readings: pd.DataFrame) -> pd.Series:
    """The file that each reading came from."""
    return pd.Series(texts(readings, "origin"), readings.index, dtype="str").str.replace(r", row \d+$", "", regex=True)


def remove_file(site: Site, name: str) -> Site:
    kept = site.readings[files_of(site.readings) != name].reset_index(drop=True)
    return merge.settled(replace(site, readings=kept))


def edit_blasts(site: Site, changes: Changes, added: Sequence[Row] = (), removed: Sequence[int] = ()) -> Site:
    log = _changed(site, site.blasts, changes).drop(index=list(removed))
    log = merge.stacked(log, typed(pd.DataFrame(added)), merge.MAX_READINGS, "blasts")
    if ((texts(log, "blast_id") == "") & (texts(log, "time") == "")).any():
        raise InputError("A blast needs a name or a time, by which its readings find it.")
    return merge.with_log(site, log)


def edit_receptors(site: Site, changes: Changes, added: Sequence[Row] = (), removed: Sequence[int] = ()) -> Site:
    if any({"longitude", "latitude"} & set(cells) and _has_shape(site, row) for row, cells in changes.items()):
        raise InputError("A building or a pipe is placed by its shape. To move it, remove it and load it again.")
    table = _changed(site, site.receptors, changes).drop(columns="edited", errors="ignore").drop(index=list(removed))
    table = merge.stacked(table, pd.DataFrame(added), merge.MAX_RECEPTORS, "receptors")
    for column in {"name", "limit", "airblast_limit"} & set(table):
        table[column] = pd.array(texts(table, column), dtype="str")
    for column, reach in (("longitude", 180), ("latitude", 90), ("elevation_m", np.inf)):
        if column in table:
            table[column] = numbers(table, column)
            if (table[column].abs() > reach).any():
                raise InputError(f"A {column} lies between −{reach} and {reach} degrees.")
    if len(table):
        table["name"] = unique(name.strip() or "Receptor" for name in texts(table, "name").tolist())
    return merge.with_receptors(site, table)


def _has_shape(site: Site, row: int) -> bool:
    return "geometry" in site.receptors and pd.notna(site.receptors.at[row, "geometry"])


def _changed(site: Site, table: pd.DataFrame, changes: Changes) -> pd.DataFrame:
    """Heights from the elevation model are given back first, since a row may have moved."""
    if not changes:
        return table
    columns = {column for cells in changes.values() for column in cells}
    table = lowered(table, site.elevation).assign(edited=pd.array(texts(table, "edited"), dtype="str"))
    table = table.reindex(columns=[*table, *columns.difference(table)]).astype(dict.fromkeys(columns, object))
    for row, cells in changes.items():
        was = [f"{column} was {'blank' if pd.isna(old := table.at[row, column]) else old}" for column in cells]
        table.at[row, "edited"] = "; ".join(filter(None, [table.at[row, "edited"], *was]))
        for column, value in cells.items():
            table.at[row, column] = value
    return typed(table)
