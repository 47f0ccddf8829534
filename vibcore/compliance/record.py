"""A site's measured record for a period: every blast, every reading's verdict, and a verdict per place."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from vibcore.arrays import Flags, Integers, texts
from vibcore.compliance.judge import CANNOT_ASSESS, COMPLIES, EXCEEDS, NOT_MONITORED, gravity, judge, largest_component
from vibcore.compliance.ledger import Ledger
from vibcore.compliance.places import link_places, station_names
from vibcore.limits import get_limit
from vibcore.readings import blast_keys, judgeable
from vibcore.readings.audit import REPEATED
from vibcore.readings.columns import OF_BLAST
from vibcore.site import Site

_DECIDING = ("blast_name", "time", "axis", "frequency_hz", "low", "high", "allowed", "usage")


@dataclass(frozen=True, eq=False)
class Record:
    site: Site
    airblast: bool
    blasts: pd.DataFrame
    """The period's blasts in order, logged or measured: `blast_name`, `time`, size, position, `monitored`."""
    readings: pd.DataFrame
    """The period's readings, with `blast` (a label in `blasts`), `blast_name` and `monitor` added."""
    judged: pd.DataFrame
    """`judge`'s columns for each of those readings (`row`) at each `post` that it speaks for."""
    places: pd.DataFrame
    """Receptors, then other monitors: `verdict`, a count of blasts under each verdict, and the worst blast's peak."""
    ledgers: dict[int, Ledger]
    """By post, for monitored places whose limit has a share rule."""

    def ledger(self, place: int) -> Ledger | None:
        return self.ledgers.get(self.places["post"][place])

    def judged_at(self, place: int) -> pd.DataFrame:
        return self.judged[self.judged["post"] == self.places["post"][place]]


def measured_record(site: Site, start: date | None = None, end: date | None = None, airblast: bool = False) -> Record:
    """Judges vibration, or else airblast, from `start` to `end` inclusive. Undated blasts belong to every period.

    A place exceeds if any blast there did, or if its share rule was broken. It complies only in the blasts that were
    measured there: the others are counted as not monitored.
    """
    first, last = (None if day is None else np.datetime64(day, "D") for day in (start, end))
    readings = site.readings[texts(site.readings, "excluded") != REPEATED].reset_index(drop=True)
    blasts, keys = _list_blasts(readings, site.blasts)
    readings = readings.assign(blast=keys, monitor=station_names(readings))
    readings = readings.assign(**{name: blasts[name].to_numpy()[keys] for name in ("blast_name", "time")})
    places, pairs = link_places(site, readings, airblast)

    history = _judge_pairs(readings, pairs[_within(readings, None, last)[pairs["row"]]])
    blasts = blasts[_within(blasts, first, last)]
    judged = history[_within(history, first, last)]
    # With no date anywhere, any day will do: the ledger then takes the whole record as one window.
    latest = blasts["time"].max()
    as_of = last if last is not None else np.datetime64(0, "D") if pd.isna(latest) else np.datetime64(latest, "D")
    ledgers = _open_ledgers(one_per_blast(history), as_of)
    places = _place_verdicts(places, judged, len(blasts))
    by_rule = places["post"].map({post: ledger.verdict_since(first) for post, ledger in ledgers.items()})
    places["verdict"] = places["verdict"].mask(by_rule.notna(), by_rule)
    return Record(site, airblast, blasts, readings[_within(readings, first, last)], judged, places, ledgers)


def _within(table: pd.DataFrame, first: np.datetime64 | None, last: np.datetime64 | None) -> Flags:
    days = table["time"].to_numpy().astype("datetime64[D]")
    never = np.datetime64("NaT", "D")
    return ~((days < (never if first is None else first)) | (days > (never if last is None else last)))


def _list_blasts(readings: pd.DataFrame, log: pd.DataFrame) -> tuple[pd.DataFrame, Integers]:
    """The blasts of the log and the readings, by time and then as listed, and each reading's place in that list."""
    wanted = ["blast_id", "time", *OF_BLAST, "ppv_mm_s", "distance_m"]
    both = pd.concat([table.filter(wanted) for table in (log, readings)], ignore_index=True)
    both = both.reindex(columns=both.columns.union(["blast_id", "time"], sort=False))
    both = both.assign(time=pd.to_datetime(both["time"]), blast_id=texts(both, "blast_id"))
    keys = pd.factorize(blast_keys(both))[0]
    blasts = both.drop(columns=["ppv_mm_s", "distance_m"], errors="ignore").groupby(keys).first()
    blasts = blasts.sort_values("time", kind="stable")
    keys = np.argsort(blasts.index.to_numpy())[keys[len(log) :]]
    blasts = blasts.reset_index(drop=True)
    numbered = "no. " + pd.Series(blasts.index + 1, dtype="str")
    blasts["blast_name"] = blasts["blast_id"].astype("str").mask(blasts["blast_id"] == "", numbered)
    any_level = judgeable(readings) & (
        np.isfinite(largest_component(readings)[0]) | (texts(readings, "censored") == "below")
    )
    return blasts.assign(monitored=blasts.index.isin(keys[any_level])), keys


def _judge_pairs(readings: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    pairs = pairs[pairs["limit"] != ""].reset_index(drop=True)
    pairs = pairs.join(readings[["blast", "blast_name", "time", "monitor"]], on="row")
    groups = list(pairs.groupby("limit")) or [("permit:1", pairs)]  # An empty record still has its columns.
    judged = [judge(readings.iloc[rows["row"]].set_axis(rows.index), get_limit(str(name))) for name, rows in groups]
    return pairs.join(pd.concat(judged)).sort_values(["blast", "post", "row"], ignore_index=True)


def _worst_first(judged: pd.DataFrame) -> pd.DataFrame:
    """A reading in use outranks an excluded one; then the graver verdict leads, and then the higher level."""
    unusable = judged["excluded"] | (judged["verdict"] == NOT_MONITORED)
    order = np.lexsort(
        (-judged["usage"], ~judged["maybe_over_ceiling"], ~judged["over_ceiling"], gravity(judged), unusable)
    )
    return judged.iloc[order]


def one_per_blast(judged: pd.DataFrame) -> pd.DataFrame:
    """The reading that decides each blast at each post."""
    return _worst_first(judged).drop_duplicates(["post", "blast"]).sort_values(["post", "blast"])


def _open_ledgers(blasts: pd.DataFrame, as_of: np.datetime64) -> dict[int, Ledger]:
    columns = {str(name): column.to_numpy() for name, column in blasts.items()}
    ledgers = {}
    for post, first, count in zip(*np.unique(columns["post"], return_index=True, return_counts=True), strict=True):
        limit, rows = get_limit(columns["limit"][first]), slice(first, first + count)
        if limit.share and (columns["verdict"][rows] != NOT_MONITORED).any():
            own = {name: column[rows] for name, column in columns.items()}
            ledgers[int(post)] = Ledger.of(limit, limit.share, own, as_of)
    return ledgers


def _place_verdicts(places: pd.DataFrame, judged: pd.DataFrame, blast_count: int) -> pd.DataFrame:
    blasts, post, size = one_per_blast(judged), places["post"].to_numpy(), len(places)
    known = (EXCEEDS, CANNOT_ASSESS, COMPLIES)
    counts = {name: np.bincount(blasts["post"][blasts["verdict"] == name], minlength=size)[post] for name in known}
    worst = _worst_first(blasts[blasts["verdict"] != NOT_MONITORED].query("not excluded")).drop_duplicates("post")
    return places.join(worst.set_index("post")[list(_DECIDING)], on="post").assign(
        **counts,
        **{NOT_MONITORED: blast_count - sum(counts.values())},
        excluded_over=np.bincount(judged["post"][judged["excluded_over"]], minlength=size)[post],
        verdict=np.select([count > 0 for count in counts.values()], known, NOT_MONITORED),
    )
