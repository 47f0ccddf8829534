from datetime import date

import numpy as np
import pandas as pd
import pytest

from vibcore.compliance import measured_record
from vibcore.compliance.wording import ledger_notes
from vibcore.readings import check_readings
from vibcore.site import Settings, Site

SIX_MONTHS, NINE_OF_TEN = "permit:6:95%:6months:max12", "permit:6:9of10:max12"


def record_of(levels, limit, every="3D", start=None, end=None, **columns):
    table = pd.DataFrame({"ppv_mm_s": levels, "charge_kg": 50, "distance_m": 300, "station": "Mill", **columns})
    if every:
        table["time"] = pd.date_range("2026-01-01 12:00", periods=len(table), freq=every)
    readings = check_readings(table.assign(blast_id=range(len(table))))
    return measured_record(Site(readings, settings=Settings(limit=limit)), start, end)


@pytest.mark.parametrize("every", ["3D", None])
@pytest.mark.parametrize(
    ("limit", "loud", "verdict", "left"),
    [
        (SIX_MONTHS, [], "complies", 2),
        (SIX_MONTHS, [7, 7], "complies", 0),
        (SIX_MONTHS, [7, 7, 7], "exceeds", 0),
        (SIX_MONTHS, [12], "complies", 1),
        (SIX_MONTHS, [12.5], "exceeds", 0),
        *[
            (limit, loud, verdict, 0)
            for limit in ("as2187.2:sensitive", "anzec:residential")
            for loud, verdict in (([6, 6], "complies"), ([6, 6, 6], "exceeds"), ([10.5], "exceeds"))
        ],
    ],
)
def test_forty_blasts_under_a_95_percent_rule(limit, loud, verdict, left, every):
    levels = loud + [1] * (40 - len(loud))
    for ordered in (levels, levels[::-1]):
        record = record_of(ordered, limit, every, pvs_mm_s=ordered)
        ledger = record.ledger(0)
        assert (ledger.standing, record.places["verdict"][0], ledger.left, ledger.counted) == (
            verdict,
            verdict,
            left,
            40,
        )


@pytest.mark.parametrize(("between", "verdict"), [(8, "exceeds"), (9, "complies")])
def test_nine_of_any_ten_looks_at_every_run(between, verdict):
    record = record_of([1] * 5 + [7] + [1] * between + [7] + [1] * 12, NINE_OF_TEN)
    assert (record.places["verdict"][0], record.ledger(0).standing, record.ledger(0).left) == (verdict, "complies", 1)


def test_a_window_reaches_back_before_the_period_and_old_blasts_leave_it():
    levels = [1] * 30 + [7, 7] + [1] * 40  # Weekly: the loud ones fall on 30 July and 6 August.
    autumn = record_of(levels, SIX_MONTHS, "7D", date(2026, 10, 1), date(2026, 10, 31))
    assert (autumn.places["verdict"][0], autumn.places["exceeds"][0]) == ("exceeds", 0)
    standings = [record_of(levels, SIX_MONTHS, "7D", end=date(2027, 1, day)).ledger(0).standing for day in (29, 30)]
    assert standings == ["exceeds", "complies"]
    assert record_of(levels, SIX_MONTHS, "7D").places["verdict"][0] == "exceeds"
    assert record_of(levels, SIX_MONTHS, "7D", date(2027, 2, 1)).places["verdict"][0] == "complies"


def test_non_triggers_count_as_within_and_the_ledger_says_so():
    ledger = record_of([7] + [1] * 9 + [0.5] * 10, SIX_MONTHS, censored=[""] * 10 + ["below"] * 10).ledger(0)
    assert ledger.standing == "complies"
    assert "10 did. Without them, 1 of 10 blasts would be over" in ledger_notes(ledger)


@pytest.mark.parametrize("doubt", [{"excluded": "lorry"}, {"censored": "below"}])
def test_a_blast_in_doubt_uses_the_allowance_and_blocks_a_pass(doubt):
    columns = {name: [value] + [""] * 19 for name, value in doubt.items()}
    alone, second = (record_of([7, level] + [1] * 18, SIX_MONTHS, **columns).ledger(0) for level in (1, 7))
    assert (alone.standing, alone.left, second.standing) == ("complies", 0, "cannot assess")
    assert record_of([13] + [1] * 19, SIX_MONTHS, **columns).ledger(0).standing == "cannot assess"


def test_filled_excluded_and_undated_readings_do_not_pad_the_count():
    levels, last = [7] + [1] * 19, np.arange(20) == 19
    times = pd.Series(pd.date_range("2026-01-01", periods=20)).mask(last)
    for columns in ({"filled": np.where(last, "ppv_mm_s", "")}, {"excluded": np.where(last, "x", "")}, {"time": times}):
        ledger = record_of(levels, SIX_MONTHS, None, **columns).ledger(0)
        assert (ledger.counted, ledger.standing) == (19, "exceeds")


def test_the_chance_of_a_breach_grows_with_level_blasts_ahead_and_allowance_used():
    quiet = np.exp(np.random.default_rng(0).normal(np.log(2.5), 0.35, 40)).clip(max=5.9)

    def chance(levels, ahead=10):
        return record_of(levels, NINE_OF_TEN).ledger(0).chance_of_breach(ahead)

    assert chance(quiet / 10) < 0.001 < chance(quiet) < chance(quiet, 50)
    assert chance([*quiet, 7]) > 2 * chance([*quiet[:25], 7, *quiet[25:]])
    assert np.isnan(chance([1]))


@pytest.mark.parametrize("limit", [SIX_MONTHS, NINE_OF_TEN])
def test_the_chance_of_a_breach_matches_how_often_one_follows(limit):
    random, places, past, ahead = np.random.default_rng(1), 300, 30, 10
    levels = np.exp(random.normal(np.log(random.uniform(1.5, 4, (places, 1))), 0.45, (places, past + ahead)))
    days = pd.date_range("2025-01-01", periods=past + ahead, freq="7D")
    table = pd.DataFrame(
        {"ppv_mm_s": levels.ravel(), "time": np.tile(days, places), "charge_kg": 50, "distance_m": 300}
    )
    table = table.assign(station=np.repeat(np.arange(places) + 1000, past + ahead), blast_id=table["time"].astype(str))
    site = Site(check_readings(table), settings=Settings(limit=limit))
    before, after = measured_record(site, end=days[past - 1].date()), measured_record(site, days[past].date())
    sound = [place for place in range(places) if before.ledger(place).standing == "complies"]
    chances = np.array([before.ledger(place).chance_of_breach(ahead) for place in sound])
    broken = (after.places["verdict"][sound] == "exceeds").to_numpy()
    assert chances.mean() == pytest.approx(broken.mean(), abs=0.08)
    assert chances[broken].mean() > 1.5 * chances[~broken].mean()
