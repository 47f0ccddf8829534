"""Identities that every deciding model keeps, and what each should learn from a simulated quarry."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import vibcore
from benchmarks.accuracy import censoring_shift
from data.simulate import Quarry
from vibcore.models import MODELS

QUARRY = Quarry(seed=501)
READINGS = QUARRY.readings(100)
MEASURED = ["ppv_mm_s", "frequency_hz", "airblast_db"]
AT_STATIONS, AT_NEW_PLACES = (QUARRY.later(60, monitored=each).drop(columns=MEASURED) for each in (True, False))
POINTS = pd.concat([AT_STATIONS, AT_NEW_PLACES], ignore_index=True)
POSITIONS = [column for column in READINGS if column.endswith(("_longitude", "_latitude", "_elevation_m"))]
every_model = pytest.mark.parametrize("name", MODELS)


@cache
def fitted(name):
    return vibcore.fit(READINGS, name)


def miss(model, points, truth):
    return np.sqrt(np.mean((model.predict(points).ppv.mean - truth) ** 2))


@every_model
def test_a_forecast_has_the_public_columns_and_a_row_for_each_point(name):
    table = fitted(name).predict(POINTS).to_frame()
    assert list(table) == ["ppv_mm_s", "ppv_p95_mm_s", "frequency_hz", "extrapolated"]
    assert len(table) == len(POINTS)
    assert (table["ppv_p95_mm_s"] > table["ppv_mm_s"]).all()
    assert table["frequency_hz"].between(8, 50).all()


@every_model
def test_median_and_bound_rise_with_the_charge_inside_the_data_and_far_outside(name):
    forecasts = [fitted(name).predict(POINTS.assign(charge_kg=kg)).ppv for kg in np.geomspace(0.05, 5e4, 25)]
    assert (np.diff([each.median for each in forecasts], axis=0) > 0).all()
    assert (np.diff([each.bound() for each in forecasts], axis=0) > 0).all()


@every_model
def test_the_order_of_the_readings_changes_nothing(name):
    shuffled = vibcore.fit(READINGS.sample(frac=1, random_state=1), name)
    pd.testing.assert_frame_equal(shuffled.predict(POINTS).to_frame(), fitted(name).predict(POINTS).to_frame())


@every_model
def test_a_points_forecast_does_not_depend_on_which_others_are_asked_for(name):
    together = fitted(name).predict(POINTS).ppv.bound()
    alone = [fitted(name).predict(POINTS.iloc[[row]]).ppv.bound()[0] for row in (0, 7, 70, 119)]
    np.testing.assert_allclose(alone, together[[0, 7, 70, 119]], rtol=1e-4)


@every_model
@pytest.mark.parametrize("change", [{"charge_kg": 200}, {"charge_kg": 3}, {"station_latitude": 40.02}])
def test_outside_the_data_the_bound_widens_and_is_marked(name, change):
    point = AT_NEW_PLACES.drop(columns="distance_m").assign(charge_kg=27).iloc[[1]]
    inside, outside = (fitted(name).predict(each) for each in (point, point.assign(**change)))
    assert (inside.extrapolated[0], outside.extrapolated[0]) == (False, True)
    assert outside.ppv.spread[0] > inside.ppv.spread[0]


@every_model
@pytest.mark.parametrize("count", [0, 1, 2, 3, 7])
def test_there_is_no_least_number_of_readings(name, count):
    model = vibcore.fit(READINGS.head(count), name)
    estimate = model.predict(POINTS).ppv
    assert np.isfinite(estimate.bound()).all()
    assert np.mean(np.log(estimate.bound()) > QUARRY.log_median(POINTS)) > 0.9
    assert ("No readings yet" if count == 0 else f"Only {count} reading") in model.notes[0]


@pytest.mark.parametrize(("name", "root"), [("law", 1 / 2), ("law-cube-root", 1 / 3)])
def test_the_law_is_least_squares_with_students_prediction_bound(name, root):
    readings = Quarry(seed=502, ground="uniform", distances_m=(150, 900)).readings(30)
    points = pd.DataFrame({"charge_kg": 27, "distance_m": [300.0, 700.0]})
    seen, asked = (np.log(each["distance_m"] / each["charge_kg"] ** root).to_numpy() for each in (readings, points))
    line = stats.linregress(seen, value := np.log(readings["ppv_mm_s"].to_numpy()))
    sigma = np.sqrt(np.sum((value - line.intercept - line.slope * seen) ** 2) / 28)
    spread = sigma * np.sqrt(1 + 1 / 30 + (asked - seen.mean()) ** 2 / np.sum((seen - seen.mean()) ** 2))
    model = vibcore.fit(readings, name)
    assert (model.site_law.k, model.site_law.b) == pytest.approx((np.exp(line.intercept), -line.slope), rel=1e-4)
    bound = np.exp(line.intercept + line.slope * asked + stats.t.ppf(0.95, 28) * spread)
    np.testing.assert_allclose(model.predict(points).ppv.bound(), bound, rtol=3e-3)


def test_the_users_own_constants_stand_until_readings_outweigh_them():
    point = pd.DataFrame({"charge_kg": [25], "distance_m": [350]})
    own, truth = 3000 * 70**-1.5, QUARRY.k * 70**-QUARRY.b
    uniform = Quarry(seed=503, ground="uniform").readings(60)
    levels = [vibcore.fit(uniform.head(count), constants=(3000, 1.5)).predict(point).ppv for count in (0, 1, 60)]
    assert levels[0].median[0] == pytest.approx(own)
    assert truth < levels[1].median[0] < own
    assert levels[2].median[0] == pytest.approx(truth, rel=0.15)
    assert levels[2].spread[0] < 0.6 * levels[0].spread[0]


@pytest.mark.parametrize("name", ["auto", "terrain", "wnmf", "gwo-elm"])
@pytest.mark.parametrize("points", [AT_STATIONS, AT_NEW_PLACES], ids=["stations", "new places"])
def test_uneven_ground_is_learned(name, points):
    truth = QUARRY.log_median(points)
    assert miss(fitted(name), points, truth) < 0.75 * miss(fitted("law"), points, truth)


@pytest.mark.parametrize("dropped", [POSITIONS, ["station"]], ids=["names alone", "positions alone"])
def test_stations_are_learned_from_whatever_tells_them_apart(dropped):
    readings, points = READINGS.drop(columns=dropped), AT_STATIONS.drop(columns=dropped)
    truth, model = QUARRY.log_median(AT_STATIONS), vibcore.fit(readings, "terrain")
    assert model.predict(points).monitored.mean() > 0.9
    assert miss(model, points, truth) < 0.6 * miss(vibcore.fit(readings, "law"), points, truth)


@every_model
def test_one_wild_reading_does_not_bend_the_map(name):
    wild = READINGS.assign(ppv_mm_s=READINGS["ppv_mm_s"].mask(READINGS.index == 40, lambda ppv: 30 * ppv))
    shift = vibcore.fit(wild, name).predict(POINTS).ppv.mean - fitted(name).predict(POINTS).ppv.mean
    assert np.abs(shift).mean() < 0.04
    assert np.abs(shift).max() < 0.2


@pytest.mark.parametrize("name", ["auto", "terrain"])
def test_a_loud_house_is_not_explained_away(name):
    readings = Quarry(seed=504, ground="uniform").readings(100)
    counts = readings["station"].value_counts()
    house = readings["station"] == counts.index[counts == 4][0]
    loud = readings.assign(ppv_mm_s=readings["ppv_mm_s"] * np.where(house, 4, 1))
    estimate = vibcore.fit(loud, name).predict(loud[house]).ppv
    assert np.mean(np.log(loud["ppv_mm_s"][house]) - estimate.mean) < 0.25
    assert (estimate.bound() > loud["ppv_mm_s"][house]).sum() >= 3


def test_non_triggers_leave_the_forecast_where_dropping_them_would_raise_it():
    quarry = Quarry(seed=505, ground="uniform")
    readings, points = quarry.readings(200), quarry.later(60, monitored=True)
    loudest = readings[readings["ppv_mm_s"] >= readings["ppv_mm_s"].quantile(0.4)]
    dropped = vibcore.fit(loudest).predict(points).ppv.mean - vibcore.fit(readings).predict(points).ppv.mean
    assert abs(censoring_shift(readings, points).mean()) < 0.04 < 0.1 < dropped.mean()


def test_overloads_count_for_more_than_the_top_of_the_range():
    top = READINGS["ppv_mm_s"].quantile(0.7)
    clipped = READINGS.assign(ppv_mm_s=READINGS["ppv_mm_s"].clip(upper=top))
    marked = clipped.assign(censored=np.where(READINGS["ppv_mm_s"] > top, "above", ""))
    whole, known, unknown = (vibcore.fit(each).predict(POINTS).ppv.mean.mean() for each in (READINGS, marked, clipped))
    assert abs(known - whole) < 0.04 < whole - unknown


@pytest.mark.parametrize("exponent", [0, 1.2])
def test_a_design_column_is_used_only_where_it_helps(exponent):
    burden = pd.Series(np.random.default_rng(0).uniform(2, 4.5, 25).repeat(4))
    model = vibcore.fit(READINGS.assign(burden_m=burden, ppv_mm_s=READINGS["ppv_mm_s"] * (burden / 3) ** exponent))
    tight, wide = (model.predict(POINTS.assign(burden_m=each)).ppv.mean for each in (2.5, 4))
    assert model.uses_design == bool(exponent)
    assert np.mean(wide - tight) == pytest.approx(exponent * np.log(4 / 2.5), abs=0.2)


def test_a_site_that_has_grown_louder_is_forecast_as_it_is_now():
    quarry = Quarry(seed=506, ground="uniform")
    readings, points = quarry.readings(200), quarry.later(60, monitored=True)
    louder = readings.assign(ppv_mm_s=readings["ppv_mm_s"] * np.exp(np.linspace(-0.8, 0, 200)))
    now, ever = (miss(vibcore.fit(louder, name), points, quarry.log_median(points)) for name in ("auto", "law"))
    assert now < 0.6 * ever


@pytest.mark.parametrize("name", ["auto", "terrain"])
@pytest.mark.parametrize("quantity", ["frequency_hz", "airblast_db"])
def test_frequency_and_airblast_are_forecast_with_bounds_that_hold(name, quantity):
    under = []
    for quarry in map(Quarry, range(501, 511)):
        later = quarry.later(200, monitored=True)
        estimate = vibcore.fit(quarry.readings(100), name).predict(later).estimate(quantity)
        under.append([np.mean(later[quantity] < level) for level in (estimate.median, estimate.bound())])
    assert np.mean(under, axis=0).tolist() == [pytest.approx(0.5, abs=0.1), pytest.approx(0.955, abs=0.03)]


def test_the_blends_weights_are_shares():
    blend = fitted("auto").fitted()
    assert blend.names == ["terrain", "law", "wnmf", "gwo-elm"]
    assert blend.weights.min() >= 0
    np.testing.assert_allclose(blend.weights.sum(axis=1), 1)


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        ({"distance_m": [300]}, "column charge_kg"),
        ({"charge_kg": [20, -1], "distance_m": 300}, "Point 2, column charge_kg"),
        ({"charge_kg": [20]}, "or the positions"),
    ],
)
def test_a_point_that_cannot_be_forecast_is_named(points, cause):
    with pytest.raises(vibcore.InputError, match=cause):
        fitted("law").predict(pd.DataFrame(points))


def test_a_stations_name_matches_whatever_its_case_and_spacing():
    named = READINGS.drop(columns=POSITIONS).assign(station=READINGS["station"].str.replace("M", "Mill "))
    typed = named.assign(station=named["station"].mask(named.index % 2 == 0, named["station"].str.upper()))
    points = named.drop(columns=MEASURED)
    expected = vibcore.fit(named, "terrain").predict(points)
    found = vibcore.fit(typed, "terrain").predict(points.assign(station=points["station"].str.replace(" ", "\xa0 ")))
    assert found.monitored.all()
    np.testing.assert_allclose(found.ppv.bound(), expected.ppv.bound(), rtol=1e-6)
