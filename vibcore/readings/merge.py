"""Adding readings, a blast log, receptors and outlines to a site. Adding the same thing twice adds nothing."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from vibcore.arrays import numbers, texts
from vibcore.errors import InputError
from vibcore.geometry import ElevationModel, offsets
from vibcore.readings.check import audited, in_order, typed, without_derived
from vibcore.readings.columns import MEASURED, NUMBERS, OF_BLAST
from vibcore.readings.heights import check_datum, raised, without_elevation
from vibcore.readings.join import join_blasts, matches, place_stations, unjoined
from vibcore.readings.keys import DAY_S, SAME_PLACE_M, seconds, spoken, unique
from vibcore.readings.measured import unmarked
from vibcore.site import Settings, Site

MAX_READINGS = 100_000
MAX_RECEPTORS = 20_000


@dataclass(frozen=True)
class Merge:
    site: Site
    added: int
    repeated: int
    """Rows that the site had already."""
    corrected: int = 0
    """Those of them for which the file has newer values."""


def emptied(site: Site) -> Site:
    """A new site that is shown as this one is."""
    return Site(
        settings=Settings(
            units=site.settings.units,
            basemap=site.settings.basemap,
            tile_url=site.settings.tile_url,
            tile_credit=site.settings.tile_credit,
        )
    )


def would_mix(site: Site, table: pd.DataFrame) -> bool:
    """Whether adding these readings or blasts would put measured and simulated rows into one site."""
    simulated = bool((numbers(table, "simulated") == 1).any())
    return simulated != site.simulated and (site.simulated or len(site.readings) > 0)


def add_readings(site: Site, frame: pd.DataFrame) -> Merge:
    """Adds rows in the public columns, joined to the site's blast log. Rows that `would_mix` start an empty site."""
    new = audited(frame).reset_index(drop=True)
    site = emptied(site) if would_mix(site, new) else site
    check_datum(site.elevation, new)
    new["fingerprint"] = _fingerprints(new)
    old, new, corrected = _sorted_out(site.readings, new)
    if corrected:
        old = without_derived(site.readings, old)
    if len(new) or corrected:
        site = settled(replace(site, readings=stacked(old, new, MAX_READINGS, "readings")))
    return Merge(site, len(new), len(frame) - len(new), corrected)


def add_blasts(site: Site, log: pd.DataFrame) -> Merge:
    new = typed(log).reset_index(drop=True)
    site = emptied(site) if would_mix(site, new) else site
    check_datum(site.elevation, new)
    new = new.drop_duplicates(new.columns.intersection(["blast_id", "time", *OF_BLAST]))
    old, new, corrected = _sorted_out(site.blasts, new.assign(fingerprint=_fingerprints(new)))
    if len(new) or corrected:
        site = with_log(site, stacked(old, new, MAX_READINGS, "blasts"))
    return Merge(site, len(new), len(log) - len(new), corrected)


def with_log(site: Site, log: pd.DataFrame) -> Site:
    """The site with another blast log, and its readings joined afresh. A blast with no name is called by its time."""
    names = texts(log, "blast_id")
    if "time" in log:
        times = log["time"].dt.strftime("%Y-%m-%d %H:%M").str.removesuffix(" 00:00").fillna("")
        names = np.where(names != "", names, times)
    log = in_order(log.assign(blast_id=pd.array(names, dtype="str")))
    return settled(replace(site, readings=unjoined(site.readings, site.blasts, log), blasts=log))


def add_receptors(site: Site, receptors: pd.DataFrame) -> Merge:
    """A receptor of a known name and place takes the new file's details. A known name elsewhere is another receptor."""
    old, new = site.receptors.reset_index(drop=True), receptors.reset_index(drop=True)
    check_datum(site.elevation, new)
    known, given = _places(old), _places(new)
    pairs = pd.concat([known.merge(given, on=keys) for keys in (["name"], ["stem", "strip"])])
    pairs["apart"] = np.hypot(*offsets(*pairs[["east_x", "north_x", "east_y", "north_y"]].to_numpy(dtype=float).T))
    pairs = pairs[~(pairs["apart"] > SAME_PLACE_M)].sort_values("apart", kind="stable")
    pairs = pairs.drop_duplicates("at_y").drop_duplicates("at_x")
    details = new.loc[pairs["at_y"]].set_axis(pairs["at_x"].to_numpy()).drop(columns="name")
    old, corrected = _overwritten(old, details)
    new = new.drop(index=pairs["at_y"])
    new["name"] = unique(new["name"], taken=old["name"])
    if len(new) or corrected:
        site = with_receptors(site, stacked(old, new, MAX_RECEPTORS, "receptors"))
    return Merge(site, len(new), len(pairs), corrected)


def with_receptors(site: Site, table: pd.DataFrame) -> Site:
    permits = [it for column in ("limit", "airblast_limit") for it in texts(table, column) if it.startswith("permit:")]
    return settled(replace(site, receptors=table, limits=tuple(dict.fromkeys([*site.limits, *map(str, permits)]))))


def add_outlines(site: Site, outlines: pd.DataFrame) -> Merge:
    known = {(kind, shape.wkb) for kind, shape in zip(site.outlines["kind"], site.outlines["geometry"], strict=True)}
    new = outlines.loc[[(kind, shape.wkb) not in known for kind, shape in outlines[["kind", "geometry"]].to_numpy()]]
    table = stacked(site.outlines, new, MAX_RECEPTORS, "outlines")
    return Merge(replace(site, outlines=table), len(new), len(outlines) - len(new))


def add_elevation(site: Site, elevation: ElevationModel) -> Merge:
    old = site.elevation
    if old and old.grid == elevation.grid and np.array_equal(old.heights_m, elevation.heights_m, equal_nan=True):
        return Merge(site, 0, 1)
    bare = without_elevation(site)
    check_datum(elevation, bare.readings, bare.blasts, bare.receptors)
    return Merge(with_elevation(site, elevation), 1, 0)


def with_elevation(site: Site, elevation: ElevationModel | None) -> Site:
    bare = without_elevation(site)
    readings = without_derived(site.readings, bare.readings) if len(site.readings) else site.readings
    return settled(replace(bare, readings=readings, elevation=elevation))


def settled(site: Site) -> Site:
    """The site with everything worked out that its parts say about each other: joins, elevations, distances, audit."""
    receptors, blasts = raised(site.receptors, site.elevation), raised(site.blasts, site.elevation)
    readings = site.readings
    if len(readings):
        before = audited(readings)
        readings = raised(place_stations(join_blasts(before, blasts), receptors), site.elevation)
        if not readings.equals(before):
            readings = audited(without_derived(before, readings))
    return replace(site, readings=readings, blasts=blasts, receptors=receptors)


def problems(readings: pd.DataFrame) -> list[str]:
    """A line for each row that is not fitted or is suspicious."""
    origin, excluded, warning = (texts(readings, column) for column in ("origin", "excluded", "warning"))
    return [
        f"{origin[row] or f'Row {row + 1}'}: {f'not fitted: {excluded[row]}' if excluded[row] else 'used'}"
        + (f"; {warning[row]}." if warning[row] else ".")
        for row in np.flatnonzero((excluded != "") | (warning != ""))
    ]


def not_monitored(site: Site) -> pd.DataFrame:
    """The logged blasts that have no reading."""
    if site.blasts.empty or site.readings.empty:
        return site.blasts
    count, first = matches(site.readings, site.blasts)
    return site.blasts[~np.isin(np.arange(len(site.blasts)), first[count == 1])]


def _places(receptors: pd.DataFrame) -> pd.DataFrame:
    """A repeated name is numbered on the way in, so it is known again by its stem and a strip of latitude."""
    name, north = pd.Series(texts(receptors, "name"), dtype="str"), numbers(receptors, "latitude")
    places = pd.DataFrame(
        {"name": name, "at": receptors.index, "east": numbers(receptors, "longitude"), "north": north}
    )
    return places.assign(stem=name.str.replace(r" \(\d+\)$", "", regex=True), strip=north.round(4))


def _sorted_out(old: pd.DataFrame, new: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, int]:
    """The old rows with the file's corrections, the rows that are new, and the count of corrected ones.

    A row is known as it was imported, so an edit or a join does not let its original in again, nor undo the edit.
    """
    if old.empty:
        return old, new, 0
    rows = pd.Series(np.tile(old.index, 2), [*texts(old, "fingerprint"), *_fingerprints(old)])
    at = new["fingerprint"].map(rows[~rows.index.duplicated()])
    again = new[at.notna()].set_axis(at.dropna().astype(int).to_numpy())
    again = again[~again.index.duplicated() & again.index.isin(old.index[texts(old, "edited") == ""])]
    old, corrected = _overwritten(old, again[again.columns.intersection(NUMBERS)])
    return old, new[at.isna()], corrected


def _overwritten(old: pd.DataFrame, details: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """The table with each value that `details` states, by row label, and how many rows that changed."""
    old, changed = old.copy(), pd.Series(False, old.index)
    for column, given in details.reindex(old.index).items():
        before = old[column] if column in old else given.where(pd.Series(False, old.index))
        differs = given.notna() & (given != "") & (given != before)
        if differs.any():
            old[column], changed = given.where(differs, before), changed | differs
            if "filled" in old:
                old["filled"] = unmarked(old["filled"], differs, str(column))
    return old, int(changed.sum())


def _fingerprints(table: pd.DataFrame) -> list[str]:
    """A hash of what identifies each row or, where nothing does, of all that it says."""
    when, name, station = seconds(table), texts(table, "blast_id"), spoken(texts(table, "station"))
    clocked = when % DAY_S > 0
    if "ppv_mm_s" in table:
        identified = (station != "") & (clocked | (name != ""))
    else:
        identified = clocked | (np.isfinite(when) & (name != ""))
    parts = {"time": when, "station": station, "ppv_mm_s": numbers(table, "ppv_mm_s").round(4)}
    parts["blast_id"] = np.where(clocked & identified & ("ppv_mm_s" in table), "", name)
    for column in (*OF_BLAST, "distance_m", "station_longitude", *MEASURED[1:-2]):
        parts[column] = np.where(identified, np.nan, numbers(table, column).round(4))
    hashes = pd.util.hash_pandas_object(pd.DataFrame(parts).fillna(-1.0), index=False)
    repeats = hashes.groupby(hashes).cumcount()
    return [f"{code:016x}-{repeat}" for code, repeat in zip(hashes.tolist(), repeats.tolist(), strict=True)]


def stacked(old: pd.DataFrame, new: pd.DataFrame, limit: int, what: str) -> pd.DataFrame:
    if len(old) + len(new) > limit:
        raise InputError(f"A site holds at most {limit:,} {what}. Start a new site for these.")
    spelling = {str(name).casefold(): name for name in old}  # A site file cannot hold both "Notes" and "notes".
    new = new.rename(columns=lambda name: spelling.get(str(name).casefold(), name))
    table = pd.concat([old, new], ignore_index=True) if len(old) else new.reset_index(drop=True)
    return typed(table.fillna(dict.fromkeys(table.select_dtypes("str", exclude=object), "")))
