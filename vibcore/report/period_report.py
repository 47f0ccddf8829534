"""The report for a period, and its tables: what was measured, set against the limits."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from vibcore.compliance import CANNOT_ASSESS, COMPLIES, EXCEEDS, NOT_MONITORED, Record, audit_record, measured_record
from vibcore.compliance.judge import gravity
from vibcore.compliance.record import one_per_blast
from vibcore.compliance.wording import (
    SIGNS,
    finding_table,
    headline,
    ledger_notes,
    ledger_table,
    place_table,
    reading_table,
)
from vibcore.errors import InputError
from vibcore.limits import get_limit
from vibcore.models import Model
from vibcore.readings.columns import HEADINGS
from vibcore.readings.measured import measured
from vibcore.report.compliance_charts import history_chart, limit_charts
from vibcore.report.document import MOST_ROWS, drawn, limit_rows, model_section, printed, render, side_by_side
from vibcore.report.evidence import period_options
from vibcore.report.field_extent import site_bounds
from vibcore.report.model_account import excluded_rows
from vibcore.report.report_map import ReportMap
from vibcore.site import Site
from vibcore.sources import source_of

_MARKERS = {EXCEEDS: "may exceed", CANNOT_ASSESS: CANNOT_ASSESS, COMPLIES: COMPLIES, NOT_MONITORED: "receptor"}
_MOST_CHARTS, _MOST_HISTORIES, _MOST_FINDINGS = 8, 2, 20


@dataclass(frozen=True, eq=False)
class Period:
    site: Site
    start: date | None = None
    end: date | None = None

    def __post_init__(self) -> None:
        if self.start and self.end and self.start > self.end:
            raise InputError(f"The period ends on {self.end}, before it starts on {self.start}.")

    @cached_property
    def records(self) -> dict[str, Record]:
        """Vibration and, where it has a limit, airblast."""
        ground, air = (measured_record(self.site, self.start, self.end, airblast) for airblast in (False, True))
        return {"Vibration": ground} | ({"Airblast": air} if (air.places["limit"] != "").any() else {})

    @property
    def words(self) -> str:
        times = self.records["Vibration"].blasts["time"].dropna()
        first, last = (times.min().date(), times.max().date()) if len(times) else (None, None)
        ends = {"From": self.start or first, "to": self.end or last}
        return (
            " ".join(f"{word} {day}" for word, day in ends.items() if day).capitalize() or "The whole record, undated"
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        """In full, for a spreadsheet. The first holds every reading's verdict."""
        tables = {}
        for kind, record in self.records.items():
            column, levels = "airblast_db" if record.airblast else "ppv_mm_s", record.judged.reset_index(drop=True)
            ends = {
                self.site.units.label(column, words): self.site.units.shown(column, levels[end]).replace(np.inf, np.nan)
                for end, words in (("low", "At least"), ("high", "At most"))
            }
            tables[f"{kind} readings"] = _readings(record, record.judged).assign(**ends)
            tables[f"{kind} by place"] = place_table(record)
            if record.ledgers:
                tables[f"{kind} share rules"] = ledger_table(record)
        found = [finding_table(check).assign(Finding=check.title) for check in audit_record(self.records["Vibration"])]
        tables["Record audit"] = pd.concat(found).set_index("Finding").reset_index()
        tables["Excluded rows"] = excluded_rows(self.site)
        unsigned = {f"{sign} {verdict}": verdict for verdict, sign in SIGNS.items()}
        return {name: table.replace(dict.fromkeys(("Verdict", "Standing"), unsigned)) for name, table in tables.items()}


def period_report(period: Period, model: Model | None, inputs: Sequence[str] = ()) -> bytes:
    """No verdict in it rests on the model, so there need be none. `inputs` are as for `plan_report`."""
    site, ground = period.site, period.records["Vibration"]
    said = {kind: headline(record) for kind, record in period.records.items()}
    # Airblast that nobody measured is said, but does not outweigh what was measured.
    verdicts = [verdict for verdict, _ in said.values()]
    verdict = next((grave for grave in (EXCEEDS, CANNOT_ASSESS) if grave in verdicts), verdicts[0])
    ids = dict.fromkeys(name for record in period.records.values() for name in record.places["limit"] if name)
    codes = {name: f"L{number}" for number, name in enumerate(ids, 1)}
    over = one_per_blast(ground.judged).query("verdict == @EXCEEDS")["blast"].nunique()
    return render(
        "period.html",
        site,
        inputs,
        period_options(period.start, period.end),
        model.seed if model else 0,
        title="Vibration compliance report",
        subtitle=period.words,
        verdict=verdict,
        proviso=" where measured" * bool(verdict == COMPLIES and ground.places[NOT_MONITORED].any()),
        sentences={kind: words for kind, (_, words) in said.items()},
        figures=[
            (
                "Blasts in the period",
                f"{len(ground.blasts):,}",
                "logged or measured" if len(site.blasts) else "no blast log to check against",
            ),
            ("Blasts monitored", f"{ground.blasts['monitored'].sum():,}", f"with {len(ground.readings):,} readings"),
            ("Blasts over a vibration limit", f"{over:,}", "at any monitor"),
        ],
        map=_map(ground),
        records={kind: _section(record, codes) for kind, record in period.records.items()},
        checks=[(check, printed(finding_table(check), _MOST_FINDINGS)) for check in audit_record(ground)],
        limits=zip(codes.values(), limit_rows(map(get_limit, codes), site.units), strict=True),
        model=model and model_section(model, site),
    )


def _map(record: Record) -> ReportMap | None:
    if not (view := site_bounds(record.site)):
        return None
    plan, places = ReportMap(record.site, view), record.places.loc[place_table(record).index]
    plan.add_site(record.readings[:0], record.blasts, "Blast in the period")
    plan.add_receptors(places[places["receptor"] | (places["verdict"] != NOT_MONITORED)], _MARKERS)
    return plan


def _section(record: Record, codes: dict[str, str]) -> dict[str, Any]:
    places, units = place_table(record), record.site.units
    places["Judged by"] = record.places["limit"].map(codes)
    judged = record.judged[record.judged["verdict"] != NOT_MONITORED]
    if len(judged) > MOST_ROWS:
        judged = judged.iloc[np.lexsort((-judged["usage"], gravity(judged)))]
    charts = {
        f"{codes[limit.id]} · {limit.label(units)}": chart for limit, chart in limit_charts(record) if len(judged)
    }
    ledgers = ledger_table(record) if record.ledgers else pd.DataFrame()
    if others := "Kind" in places:
        places["Place"] += np.where(places.pop("Kind") == "Monitor only", " †", "")
    return {
        "places": printed(places),
        "others": others,
        "charts": side_by_side(dict(sorted(charts.items())[:_MOST_CHARTS]), 250),
        "ledgers": printed(ledgers.assign(Rule=record.places["limit"].map(codes)) if len(ledgers) else ledgers),
        "histories": [
            (record.places["name"][place], drawn(history_chart(record, place), 210), ledger_notes(ledger))
            for place in ledgers.index[:_MOST_HISTORIES]
            if (ledger := record.ledger(place))
        ],
        "readings": printed(_readings(record, judged).rename(columns=lambda name: name.replace(" per delay", ""))),
    }


def _readings(record: Record, judged: pd.DataFrame) -> pd.DataFrame:
    """Each verdict, with what was fired and how far away."""
    table, readings = reading_table(record, judged), record.readings.loc[judged["row"]]
    columns = [column for column in (*source_of(readings).columns, "distance_m") if column in readings]
    fired = pd.DataFrame({column: measured(readings, column) for column in columns})
    fired = record.site.units.table(fired, {column: HEADINGS[column] for column in columns})
    before = list(table).index("Verdict")
    return pd.concat([table.iloc[:, :before], fired, table.iloc[:, before:]], axis=1)
