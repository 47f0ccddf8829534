"""What a collapse forecast may claim: inside its readings, beyond them, and with none."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import vibcore
from benchmarks.demolition import accuracy, held_beyond
from data.example_demolition import CENTRE, CHIMNEY, example_chimney, example_fall_tests
from data.simulate_falls import FallTests
from vibcore.assessment import CANNOT_ASSESS, COMPLIES, MAY_EXCEED, assess
from vibcore.demolition.equations import from_collapse_formula
from vibcore.demolition.job import new_site
from vibcore.demolition.wording import scale_text
from vibcore.geometry import moved
from vibcore.models import MODELS
from vibcore.planning import make_plan
from vibcore.scenario import Shot, forecast_receptors

SITE = example_chimney()
READINGS = {
    "collapses": SITE.readings,
    "one collapse": SITE.readings[:6],
    "cubes": example_fall_tests().readings,
    "heavier is quieter": FallTests().readings().pipe(lambda table: table.assign(mass_kg=13 / table["mass_kg"])),
    "none": new_site().readings,
    "constants": new_site().readings,
}
OWN = from_collapse_formula(3.0, -1.6, 10)


@cache
def fitted(readings, name="auto"):
    return vibcore.fit(READINGS[readings], name, constants=OWN if readings == "constants" else None)


def house(distance_m, limit="gb6722:civil"):
    longitude, latitude = moved(*CENTRE, 0, distance_m)
    receptors = pd.DataFrame({"name": ["House"], "longitude": longitude, "latitude": latitude, "limit": limit})
    return replace(new_site(), receptors=receptors)


def verdict(model, site, mass_kg, height_m):
    shots = [Shot(*CENTRE, mass_kg=mass_kg, drop_height_m=height_m)]
    return assess(forecast_receptors(model, site, shots), site).iloc[0]


def test_auto_beats_eq_1_where_mass_matters_more_and_matches_it_where_it_is_true():
    for truth, most in (("impulse", 0.70), ("energy", 1.05)):
        score = accuracy(FallTests(truth=truth), range(12), ["auto"]).loc["auto"]
        assert score["of_equation"] <= most
        assert 0.93 <= score["held"] <= 0.98


def test_the_bound_holds_for_as_heavy_a_piece_as_may_still_pass():
    assert min(held_beyond(FallTests(truth="impulse"), range(4), leaps=(3, 10))) >= 0.93


@pytest.mark.parametrize("name", ["auto", "terrain", "wnmf", "gwo-elm"])
def test_mass_and_height_each_get_their_own_exponent(name):
    model = vibcore.fit(FallTests(truth="impulse").readings(400), name)
    points = pd.DataFrame({"mass_kg": [3, 4.5, 3], "drop_height_m": [1.7, 1.7, 2.55], "distance_m": 2})
    start, *others = model.predict(points).ppv.mean
    assert (np.array(others) - start) / np.log(1.5) == pytest.approx([1, 0.5], abs=0.12)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("readings", READINGS)
def test_more_mass_or_height_never_lowers_the_forecast(readings, name):
    sizes = np.meshgrid(np.geomspace(0.1, 1e9, 50), np.geomspace(0.01, 500, 30), [2, 100, 1000], indexing="ij")
    points = dict(zip(("mass_kg", "drop_height_m", "distance_m"), map(np.ravel, sizes), strict=True))
    ppv = fitted(readings, name).predict(pd.DataFrame(points)).ppv
    for values in (ppv.median, ppv.bound()):
        for axis in (0, 1):
            assert np.diff(np.log(values).reshape(sizes[0].shape), axis=axis).min() >= -1e-9


@pytest.mark.parametrize("readings", ["collapses", "cubes", "constants"])
@pytest.mark.parametrize("column", ["mass_kg", "drop_height_m"])
def test_nor_does_it_for_a_tower(readings, column):
    forecast = forecast_receptors(fitted(readings), SITE, CHIMNEY.pieces())
    estimates = [forecast.scaled(factor, column).ppv for factor in np.geomspace(1e-4, 4, 80)]
    assert np.diff([each.mean for each in estimates], axis=0).min() >= 0
    assert np.diff([each.bound() for each in estimates], axis=0).min() >= 0


def test_far_beyond_the_data_the_median_follows_energy_and_the_bound_widens():
    model, masses = fitted("cubes"), 6.5 * 10.0 ** np.arange(7)
    ppv = model.predict(pd.DataFrame({"mass_kg": masses, "drop_height_m": 2.7, "distance_m": 3})).ppv
    assert (np.diff(ppv.bound() / ppv.median) > 0).all()
    assert np.diff(ppv.mean)[2:] / np.log(10) == pytest.approx(0.825 / 3, abs=0.05)


@pytest.mark.parametrize("name", MODELS)
def test_cubes_cannot_vouch_for_a_chimney_however_far_the_house(name):
    model, site = fitted("cubes", name), house(20_000, "permit:5000")
    plan = make_plan(model, site, CHIMNEY.pieces())
    [row] = plan["receptors"]
    assert (row["verdict"], row["chance"], plan["chance_of_any"]) == (CANNOT_ASSESS, None, None)
    leap = 3e6 * 120 * 4 / 9 / (READINGS["cubes"]["mass_kg"] * READINGS["cubes"]["drop_height_m"]).max()
    assert f"{leap / 1e6:.1f} million times" in row["note"]
    assert f"{leap / 1e6:.1f} million times" in scale_text(model, forecast_receptors(model, site, CHIMNEY.pieces()))
    assert verdict(model, house(4, "permit:100"), 5, 2)["verdict"] == COMPLIES


def test_cutting_a_structure_finer_hides_neither_its_shaking_nor_its_leap():
    for readings, mass_kg, height_m in (("collapses", 6e7, 40), ("collapses", 1e6, 20), ("cubes", 60, 2)):
        model, site = fitted(readings), house(150)
        whole, cut = (
            forecast_receptors(model, site, [Shot(*CENTRE, mass_kg=mass_kg / count, drop_height_m=height_m)] * count)
            for count in (1, 30)
        )
        assert cut.leap == pytest.approx(whole.leap)
        assert cut.ppv.spread == pytest.approx(whole.ppv.spread)
        assert cut.ppv.mean >= whole.ppv.mean - 1e-6


def test_the_number_of_segments_hardly_matters():
    few, many = (
        forecast_receptors(fitted("collapses"), SITE, replace(CHIMNEY, segments=count).pieces()) for count in (10, 30)
    )
    assert few.ppv.bound() == pytest.approx(many.ppv.bound(), rel=0.06)


def test_impacts_add_only_when_close_in_time():
    model, site, piece = fitted("collapses"), house(150), Shot(*CENTRE, mass_kg=8e5, drop_height_m=20)

    def bound(*times):
        return forecast_receptors(model, site, [replace(piece, time_s=time) for time in times]).ppv.bound()[0]

    assert bound(0, 1.5) == pytest.approx(bound(0))
    assert 1.4 * bound(0) < bound(0, 0.9) < 2.1 * bound(0)
    assert bound(0, 0.9, 5) == pytest.approx(bound(0, 0.9))
    assert bound(0, 0.9, 1.8) == pytest.approx(bound(0, 0, 0))


def test_the_lowest_band_applies_unless_frequency_was_measured_at_a_like_scale():
    assert verdict(fitted("cubes"), house(3), 5, 2)["limit_mm_s"] > 24
    beyond = verdict(fitted("cubes"), house(3), 30, 2.7)
    assert (beyond["frequency_hz"] > 20, beyond["limit_mm_s"]) == (True, pytest.approx(15, rel=1e-3))
    assert "4 Hz" in beyond["note"]
    # Collapses with no frequency do not make the cubes' frequencies fit for one.
    mixed = pd.concat([READINGS["cubes"], SITE.readings.filter(regex="^(?!frequency)")], ignore_index=True)
    assert verdict(vibcore.fit(mixed), house(100), 2e6, 30)["limit_mm_s"] == pytest.approx(15, rel=1e-3)


def test_the_screening_formula_meets_its_check_points_and_never_passes():
    model = fitted("none")
    near, further, far = (verdict(model, house(distance_m), 3e6, 60) for distance_m in (50, 100, 20_000))
    assert (near["median_mm_s"], further["median_mm_s"]) == pytest.approx((40.8, 12.9), abs=0.06)
    assert (near["verdict"], further["verdict"], far["verdict"]) == (MAY_EXCEED, CANNOT_ASSESS, CANNOT_ASSESS)
    assert "unverified" in far["note"]
    assert make_plan(model, SITE, CHIMNEY.pieces())["max_mass_kg"] is None


def test_own_constants_set_the_median_and_can_pass():
    model = vibcore.fit(new_site().readings, constants=from_collapse_formula(4.09, -1.8, 10))
    assert verdict(model, house(100), 3e6, 60)["median_mm_s"] == pytest.approx(14.4, abs=0.06)
    assert verdict(model, house(300), 3e6, 60)["verdict"] == COMPLIES


def test_a_cushion_counts_where_the_readings_show_its_effect():
    points = pd.DataFrame({"mass_kg": 4, "drop_height_m": 2, "distance_m": 2, "surface": ["concrete", "sand cushion"]})
    hard, soft = fitted("cubes").predict(points).ppv.median
    assert soft / hard == pytest.approx(0.4, abs=0.06)
    hard, soft = vibcore.fit(FallTests().readings()).predict(points).ppv.median
    assert soft == hard
