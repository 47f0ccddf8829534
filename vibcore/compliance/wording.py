"""A record in sentences and tables, worded once for the page and the report. All text is plain, not markup."""

import numpy as np
import pandas as pd

from vibcore.compliance.audit import Check
from vibcore.compliance.judge import CANNOT_ASSESS, COMPLIES, EXCEEDS, NOT_MONITORED, gravity
from vibcore.compliance.ledger import Ledger
from vibcore.compliance.record import Record
from vibcore.limits import UNKNOWN_FREQUENCY_HZ, get_limit
from vibcore.units import Units, figure

SIGNS = {EXCEEDS: "▲", CANNOT_ASSESS: "◆", COMPLIES: "✓", NOT_MONITORED: "○"}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def headline(record: Record) -> tuple[str, str]:
    """`summary` as one text."""
    verdict, sentences = summary(record)
    return verdict, " ".join(sentences)


def summary(record: Record, other: Record | None = None) -> tuple[str, list[str]]:
    """The gravest verdict, and the sentences that sum up the period.

    `other` is the airblast record beside a vibration one, or the reverse. A failure there is told, and bars a pass.
    """
    verdict, sentences = _summary(record)
    if other and _summary(other)[0] == EXCEEDS:
        sentences.append(f"{'Airblast' if other.airblast else 'Ground vibration'} exceeded its limit in this period.")
        verdict = verdict if verdict == NOT_MONITORED else EXCEEDS
    return verdict, sentences


def _summary(record: Record) -> tuple[str, list[str]]:
    places, unmonitored = record.places, int((~record.blasts["monitored"]).sum())
    watched = places[places["verdict"] != NOT_MONITORED]
    what = "airblast limit" if record.airblast else "vibration limit"
    if watched.empty:
        return NOT_MONITORED, [
            f"Nothing in this period was measured against {'an' if record.airblast else 'a'} {what}."
        ]
    at_receptors = bool(watched["receptor"].any())
    main = watched[watched["receptor"]] if at_receptors else watched
    noun = "monitored receptor" if at_receptors else "monitoring point"
    failed, unsure = main[main["verdict"] == EXCEEDS], int((main["verdict"] == CANNOT_ASSESS).sum())
    if len(failed):
        worst, units = failed.sort_values("usage", ascending=False).iloc[0], record.site.units
        level = level_texts(units, _quantity(record), worst.to_frame().T)[0]
        allowed = units.text(_quantity(record), worst["allowed"])
        sentences = [f"{len(failed):,} of {counted(len(main), noun)} exceeded the {what}."]
        if pd.notna(worst["usage"]):
            sentences.append(
                f"The worst is {worst['name']}: {level} against {allowed}, in blast {worst['blast_name']}."
            )
        sentences += [f"Another {unsure:,} cannot be assessed."] * bool(unsure)
    elif unsure:
        sentences = [f"{unsure:,} of {counted(len(main), noun)} cannot be assessed."]
    else:
        sentences = [f"{len(main):,} of {counted(len(main), noun)} kept the {what} in the blasts measured there."]
        sentences += ["Some blasts were over it, as a share rule allows."] * bool(main[EXCEEDS].any())

    elsewhere = int((watched["verdict"].drop(main.index) == EXCEEDS).sum())
    excluded = record.judged["row"][record.judged["excluded_over"]].nunique()
    blind = record.judged["row"][record.judged["no_frequency"]].nunique()
    caveats = {
        f"Over the site's limit, away from any receptor: {counted(elsewhere, 'monitor')}.": elsewhere,
        f"Excluded, but over the limit: {counted(excluded, 'reading')}.": excluded,
        f"Judged at {UNKNOWN_FREQUENCY_HZ:g} Hz, for want of a frequency: {counted(blind, 'reading')}.": blind,
    }
    bare = int((places["receptor"] & (places["verdict"] == NOT_MONITORED) & (places["limit"] != "")).sum())
    gaps = [counted(count, noun) for count, noun in ((bare, "receptor"), (unmonitored, "blast")) if count]
    sentences += [words for words, count in caveats.items() if count]
    sentences += [f"Not monitored: {' and '.join(gaps)}."] * bool(gaps)
    verdict = EXCEEDS if len(failed) else CANNOT_ASSESS if unsure or elsewhere or excluded else COMPLIES
    return verdict, sentences


def level_texts(units: Units, quantity: str, rows: pd.DataFrame) -> list[str]:
    """Each row's level from `low` to `high`, such as "4.2 mm/s", "under 0.5 mm/s" or "3 to 5.2 mm/s"."""

    def words(low: float, high: float) -> str:
        if np.isnan(low):
            return ""
        if np.isinf(high):
            return f"at least {units.text(quantity, low)}" if low else "unknown"
        start = "" if low == high else f"{figure(units.shown(quantity, low))} to " if low else "under "
        return start + units.text(quantity, high)

    return [words(low, high) for low, high in zip(rows["low"], rows["high"], strict=True)]


def place_table(record: Record) -> pd.DataFrame:
    """A row per receptor and other monitor, gravest first. The index is the place's number."""
    places, units = record.places, record.site.units
    places = places[places["limit"] != ""]
    places = places.iloc[np.lexsort((-places["usage"], gravity(places), ~places["receptor"]))]
    labels = {name: get_limit(name).label(units) for name in places["limit"].unique()}
    table = pd.DataFrame(
        {
            "Place": places["name"],
            "Kind": np.where(places["receptor"], "Receptor", "Monitor only"),
            "Verdict": _signed(places["verdict"]),
            "Blasts within": places[COMPLIES],
            "Over": places[EXCEEDS],
            "In doubt": places[CANNOT_ASSESS],
            "Not monitored": places[NOT_MONITORED],
            "Worst blast": places["blast_name"].fillna(""),
            **_peak_columns(record, places),
            "Judged by": places["limit"].map(labels),
        }
    )
    return table if places["receptor"].nunique() > 1 else table.drop(columns="Kind")


def reading_table(record: Record, judged: pd.DataFrame) -> pd.DataFrame:
    """These rows of `record.judged`, each with the peak that decides it."""
    names = record.places.groupby("post")["name"].agg(["first", "size"])
    post_names = names["first"].mask(
        names["size"] > 1, names["first"] + " and " + (names["size"] - 1).astype(str) + " more"
    )
    axis = {} if record.airblast else {"Axis": judged["axis"]}
    table = pd.DataFrame(
        {
            **_when(judged),
            "Place": judged["post"].map(post_names),
            "Verdict": _signed(judged["verdict"]),
            **axis,
            **_peak_columns(record, judged),
            "Note": judged["note"],
        }
    )
    return table.reset_index(drop=True)


def finding_table(check: Check) -> pd.DataFrame:
    rest = check.findings.filter(["monitor", "detail"]).rename(columns=str.capitalize)
    return pd.DataFrame(_when(check.findings)).join(rest)


def ledger_table(record: Record) -> pd.DataFrame:
    """The standing now of every monitored place with a share rule, gravest first. The index is the place's number."""
    headings = ["verdict", "Blasts counted", "Over", "In doubt", "Exceedances left", "Rule"]
    rows = [
        (
            each.standing,
            each.counted,
            each.over[each.window].sum(),
            each.doubt[each.window].sum(),
            each.left,
            each.limit.rule(record.site.units),
        )
        for each in record.ledgers.values()
    ]
    standings = pd.DataFrame(rows, list(record.ledgers), headings)
    table = record.places[["name", "post", "receptor"]].join(standings, "post", "inner")
    table = table.iloc[np.lexsort((-table["Blasts counted"], -table["Over"], gravity(table), ~table["receptor"]))]
    table = table.assign(verdict=_signed(table["verdict"])).drop(columns=["post", "receptor"])
    return table.rename(columns={"name": "Place", "verdict": "Standing"})


def ledger_notes(ledger: Ledger) -> str:
    """Which blasts the standing counts, and how non-triggers enter."""
    window, share = ledger.window, ledger.share
    if not ledger.dated:
        span = "The record has no dates, so its blasts are taken as listed" + ", in one window" * bool(share.months)
    elif share.months:
        span = f"The window is the {counted(share.months, 'month')} to {ledger.as_of}"
    else:
        span = f"The window is the last {share.blasts} measured blasts to {ledger.as_of}"
    words = f"{span}. A non-trigger counts as a blast within the limit, if its trigger level is within it"
    if quiet := int(ledger.non_trigger[window].sum()):
        over = int(ledger.over[window].sum())
        words += f": {quiet:,} did. Without them, {over:,} of {counted(ledger.counted - quiet, 'blast')} would be over"
    return f"{words}. Blasts not monitored here are not counted, and blasts in doubt use up the allowance."


def _quantity(record: Record) -> str:
    return "airblast_db" if record.airblast else "ppv_mm_s"


def _signed(verdicts: pd.Series) -> pd.Series:
    return verdicts.map({verdict: f"{sign} {verdict}" for verdict, sign in SIGNS.items()})


def _when(rows: pd.DataFrame) -> dict[str, pd.Series]:
    times = rows["time"].dt.strftime("%Y-%m-%d %H:%M").str.removesuffix(" 00:00").fillna("")
    return {"Blast": rows["blast_name"], **({"Time": times} if rows["time"].notna().any() else {})}


def _peak_columns(record: Record, rows: pd.DataFrame) -> dict[str, object]:
    units, quantity = record.site.units, _quantity(record)
    columns: dict[str, object] = {"Level": level_texts(units, quantity, rows)}
    if rows["frequency_hz"].notna().any():
        columns["Frequency (Hz)"] = rows["frequency_hz"].round(1)
    columns[units.label(quantity, "Limit")] = units.shown(quantity, rows["allowed"]).round(2 + (units.system == "us"))
    if not record.airblast:
        columns["Of limit (%)"] = np.ceil((100 * rows["usage"]).round(6))  # Up, so that no exceedance reads 100.
    return columns
