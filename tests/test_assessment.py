"""Forecast verdicts and allowances, against blasts drawn from a known truth and limits written out here."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import vibcore
from vibcore.assessment import assess, exposure, headline
from vibcore.field import compute_field
from vibcore.geometry import Grid, bounds_around, moved, offsets
from vibcore.limits import get_limit
from vibcore.planning import chance_of_any, largest_size, stand_off
from vibcore.scenario import Shot, forecast_receptors
from vibcore.site import Settings, Site

DRAWS = 200_000
DIN, VERTICAL_CURVE = "din4150-3:dwelling", "permit:3@10/12@30:vertical"


def din(hertz):
    return np.interp(hertz, [10, 50, 100], [5, 15, 20])


def plaster(hertz):
    turn = 2 * np.pi * hertz
    return 25.4 * np.minimum(np.minimum(turn * 0.030, 2), np.maximum(0.5, turn * 0.008))


def dgms(hertz):
    return np.select([hertz < 8, hertz <= 25], [5, 10], 15)


OVER = {
    "permit:6": lambda blasts: blasts["ppv_mm_s"] > 6,
    DIN: lambda blasts: blasts["ppv_mm_s"] > din(blasts["frequency_hz"]),
    "usbm-ri8507:plaster": lambda blasts: blasts["ppv_mm_s"] > plaster(blasts["frequency_hz"]),
    "dgms:house": lambda blasts: blasts["pvs_mm_s"] > dgms(blasts["frequency_hz"]),
    "permit:6:pvs": lambda blasts: blasts["pvs_mm_s"] > 6,
    "permit:4:vertical": lambda blasts: blasts["ppv_vertical_mm_s"] > 4,
    VERTICAL_CURVE: lambda blasts: (
        blasts["ppv_vertical_mm_s"] > np.interp(blasts["frequency_vertical_hz"], [10, 30], [3, 12])
    ),
    "30cfr816:distance": lambda blasts: blasts["ppv_mm_s"] > 25.4,
}


def fire(charge_kg, distance_m, count=DRAWS, luck=None, hertz=18, seed=1):
    random = np.random.default_rng(seed)
    luck = random.normal(0, 0.2, count) if luck is None else luck
    ppv = 1000 * (distance_m / np.sqrt(charge_kg)) ** -1.6 * np.exp(luck + random.normal(0, 0.3, count))
    pascals = 20e3 * (distance_m / np.cbrt(charge_kg)) ** -1.45 * random.lognormal(0, 0.5, count)
    return {
        "charge_kg": charge_kg,
        "distance_m": distance_m,
        "ppv_mm_s": ppv,
        "frequency_hz": random.lognormal(np.log(hertz), 0.45, count),
        "pvs_mm_s": ppv * random.lognormal(np.log(1.25), 0.06, count),
        "ppv_vertical_mm_s": ppv * random.lognormal(np.log(0.6), 0.1, count),
        "frequency_vertical_hz": random.lognormal(np.log(8), 0.3, count),
        "airblast_db": 20 * np.log10(pascals / 20e-6),
    }


@cache
def fitted(*without, hertz=18, name="law", count=10_000):
    """By default from so many readings that the fit is all but the truth."""
    random, blast = np.random.default_rng(0), np.arange(count) // 4
    charge, luck = random.uniform(10, 400, count)[blast], random.normal(0, 0.2, count)[blast]
    table = pd.DataFrame(fire(charge, random.uniform(80, 600, count), count, luck, hertz, seed=2))
    return vibcore.fit(table.assign(blast_id=blast).drop(columns=list(without)), name)


def plan(model, limits, charge_kg=80.0, distance_m=200.0, **settings):
    """The forecast, site and shots for houses due east of a blast."""
    longitude, latitude = moved(10.0, 50.0, np.full(len(limits), distance_m), np.zeros(len(limits)))
    names = [f"House {number}" for number in range(len(limits))]
    houses = pd.DataFrame({"name": names, "longitude": longitude, "latitude": latitude, "limit": limits})
    site, shots = Site(model.readings, receptors=houses, settings=Settings(**settings)), [Shot(10.0, 50.0, charge_kg)]
    return forecast_receptors(model, site, shots), site, shots


def verdict(*arguments, **options):
    return assess(*plan(*arguments, **options)[:2]).iloc[0]


@pytest.mark.parametrize("hertz", [3, 9, 30])
@pytest.mark.parametrize(("name", "curve"), [(DIN, din), ("usbm-ri8507:plaster", plaster), ("dgms:house", dgms)])
def test_the_chance_is_that_of_drawing_a_level_and_a_frequency(name, curve, hertz):
    forecast, limit = plan(fitted(hertz=hertz), [name], 150.0)[0], get_limit(name)
    level, frequency = (
        np.exp(stats.t.rvs(each.freedom, each.mean[0], each.spread[0], DRAWS, random_state=seed))
        for seed, each in enumerate(map(forecast.estimate, (limit.quantity, "frequency_hz")))
    )
    assert exposure(forecast, limit).chance()[0] == pytest.approx((level > curve(frequency)).mean(), abs=0.004)


@pytest.mark.parametrize("confidence", [0.95, 0.8])
@pytest.mark.parametrize("name", OVER)
def test_the_largest_charge_exceeds_as_often_as_promised_and_meets_the_limit_when_fed_back(name, confidence):
    distance = 120.0 if name.startswith("30cfr") else 200.0
    charge = largest_size(*plan(fitted(), [name], distance_m=distance, confidence=confidence)).size
    assert OVER[name](fire(charge, distance)).mean() == pytest.approx(1 - confidence, rel=0.25)
    at, above = (verdict(fitted(), [name], size, distance, confidence=confidence) for size in (charge, 1.01 * charge))
    assert (at["verdict"], above["verdict"]) == ("complies", "may exceed")
    assert 0.99 < at["bound_mm_s"] / at["limit_mm_s"] <= 1 < above["usage"]


def test_the_verdict_rests_on_the_bound_and_not_the_median():
    house = verdict(fitted(), ["permit:9"])
    assert house["median_mm_s"] < 9 < house["bound_mm_s"] and house["verdict"] == "may exceed"
    assert house["bound_mm_s"] == pytest.approx(np.quantile(fire(80, 200)["ppv_mm_s"], 0.95), rel=0.04)


def test_with_no_frequencies_the_limit_is_that_at_4_hz_and_the_verdict_says_so():
    blind = fitted("frequency_hz", "frequency_vertical_hz")
    for name, level in ((DIN, 5), ("bs7385-2:residential", 15), ("france1994:building", 8)):
        house = verdict(blind, [name])
        assert house["limit_mm_s"] == pytest.approx(level) and "limit at 4 Hz" in house["note"]
    assert "4 Hz" not in verdict(fitted(), [DIN])["note"] + verdict(blind, ["permit:6"])["note"]


def test_an_unmeasured_quantity_takes_the_most_that_the_largest_component_allows():
    model = fitted("pvs_mm_s", "ppv_vertical_mm_s", "frequency_vertical_hz")
    largest, vector, vertical = assess(*plan(model, ["permit:6", "permit:6:pvs", "permit:6:vertical"])[:2])[
        "bound_mm_s"
    ]
    assert (vector, vertical) == pytest.approx((np.sqrt(3) * largest, largest))


def test_airblast_can_bind_and_is_exceeded_as_often_as_promised():
    allowance = largest_size(*plan(fitted(), ["permit:50"], airblast_limit="permit:135db"))
    assert allowance.airblast
    assert (fire(allowance.size, 200)["airblast_db"] > 135).mean() == pytest.approx(0.05, rel=0.25)
    forecast, site, _ = plan(fitted(), ["permit:50"], 2 * allowance.size, airblast_limit="permit:135db")
    assert headline(assess(forecast, site), site).endswith("dB against 135 dB.")


def test_unmeasured_airblast_errs_high_and_the_verdict_says_so():
    house = verdict(fitted("airblast_db"), ["permit:50"], 100.0, 500.0, airblast_limit="permit:120db")
    # AS 2187.2 gives 115 dB here with Ka = 10, and 20 dB more at the top of its range for confined holes.
    assert house["airblast_bound_db"] > 135 and house["verdict"] == "may exceed"
    assert "airblast never measured" in house["note"]
    assert "never measured" not in verdict(fitted(), ["permit:50"], airblast_limit="permit:120db")["note"]


def test_a_frequency_that_the_standard_does_not_cover_is_no_pass_and_hides_no_failure():
    slow, framed = fitted(hertz=5), ["bs7385-2:framed"]
    assert verdict(slow, framed)["verdict"] == "cannot assess" and largest_size(*plan(slow, framed)).size == 0
    assert verdict(fitted(), framed)["verdict"] == "complies"
    for options, ending in (
        ({"distance_m": 80.0, "charge_kg": 400.0}, "mm/s against 50 mm/s."),
        ({"airblast_limit": "permit:120db"}, "dB against 120 dB."),
    ):
        forecast, site, _ = plan(slow, framed, **options)
        sentence = headline(assess(forecast, site), site)
        assert sentence.startswith("1 of 1 house may exceed") and sentence.endswith(ending)


def test_a_charge_far_beyond_the_readings_gets_no_pass_and_no_allowance():
    assert verdict(fitted(), ["permit:500"], 8000.0)["verdict"] == "cannot assess"
    allowance = largest_size(*plan(fitted(), ["permit:5000"]))
    assert allowance.limited_by is None and allowance.size <= 10 * fitted().readings["charge_kg"].max()


def test_a_permit_that_asks_for_99_percent_of_blasts_is_planned_at_99_percent():
    strict = ["permit:6:99%:12months"]
    charge = largest_size(*plan(fitted(), strict)).size
    assert (fire(charge, 200)["ppv_mm_s"] > 6).mean() == pytest.approx(0.01, rel=0.4)
    assert [verdict(fitted(), strict, size)["verdict"] for size in (charge, 1.02 * charge)] == [
        "complies",
        "may exceed",
    ]
    _, site, shots = plan(fitted(), strict, charge, limit=strict[0])
    ring = compute_field(fitted(), site, shots, Grid(bounds_around([10.0], [50.0], 400), 80, 80)).limit_line()[0]
    assert np.hypot(*offsets(10.0, 50.0, *ring.T)) == pytest.approx(200, rel=0.02)
    lenient, flat = (largest_size(*plan(fitted(), [name])).size for name in ("permit:6:9of10", "permit:6"))
    assert lenient == flat


def test_the_chance_that_any_house_exceeds_allows_for_the_luck_that_they_share():
    forecast, site, _ = plan(fitted(name="terrain", count=400), ["permit:11"] * 8)
    level, random = forecast.ppv, np.random.default_rng(0)
    own = np.sqrt(level.spread**2 - level.shared**2) * random.standard_t(level.freedom, (DRAWS, 8))
    over = np.exp(level.mean + own + random.normal(0, level.shared, (DRAWS, 1))) > 11
    assert level.shared == pytest.approx(0.2, abs=0.06)
    assert chance_of_any(forecast, site) == pytest.approx(over.any(axis=1).mean(), abs=0.005)


@pytest.mark.parametrize("name", ["permit:6", DIN, "dgms:house"])
def test_at_the_stand_off_one_blast_in_twenty_exceeds(name):
    _, site, shots = plan(fitted(), [name])
    for shot in (shots[0], 80.0):
        distance = stand_off(fitted(), replace(site, settings=Settings(limit=name)), shot)
        assert OVER[name](fire(80, distance)).mean() == pytest.approx(0.05, rel=0.25)
