"""Hertz's impact, the empirical equations, the paper's analysis and toppling, against values worked out elsewhere."""

from dataclasses import astuple, replace

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

from data.simulate_falls import FallTests
from vibcore.demolition.analysis import density, measurements, pearson_table
from vibcore.demolition.equations import EQUATIONS, equation_table, fit_equation, from_collapse_formula
from vibcore.demolition.hertz import GROUNDS, PIECES, Material, impact
from vibcore.demolition.toppling import Tower, as_one_piece, fall_of
from vibcore.errors import InputError
from vibcore.geometry import bearing, offsets
from vibcore.units import Units

G = 9.81
CONCRETE = Material(30e9, 0.2)
KNOWN = {
    "Eq. 1": ({"K": 5, "β": 0.8}, lambda m, h, r: 5 * ((m * G * h) ** (1 / 3) / r) ** 0.8),
    "Eq. 2": ({"K": 0.9, "β": 0.7}, lambda m, h, r: 0.9 * (m * (2 * G * h) ** 0.5 / r) ** 0.7),
    "Eq. 3": ({"K": 0.6, "α": 0.4, "λ": 0.9}, lambda m, h, r: 0.6 * m**0.9 * (2 * G * h) ** 0.5 * np.exp(-0.4 * r)),
    "Eq. 4": ({"K": 500, "β": -0.25}, lambda m, h, r: 500 / r * (2 * m * G * h / r**3) ** -0.25),
    "Eq. 1 for f": ({"K": 90, "β": -0.5}, lambda m, h, r: 90 * ((m * G * h) ** (1 / 3) / r) ** -0.5),
}


def true_values(name, table):
    return KNOWN[name][1](*table[["mass_kg", "drop_height_m", "distance_m"]].to_numpy().T)


def test_the_hertz_check_point():
    assert impact(2.4, 2, CONCRETE, CONCRETE, radius_m=0.062).force_n == pytest.approx(134.4e3, abs=50)
    assert impact(2.4, 2, PIECES["Concrete"], GROUNDS["Concrete"]).radius_m == pytest.approx(0.062, abs=1e-4)


@pytest.mark.parametrize("ground", GROUNDS)
def test_an_impact_obeys_newton_and_its_pressure_adds_up_to_its_force(ground):
    hit = impact(500, 3, PIECES["Steel"], GROUNDS[ground])

    def motion(_, state):
        return state[1], -hit.force_n * max(state[0] / hit.compression_m, 0) ** 1.5 / 500

    path = integrate.solve_ivp(motion, (0, hit.duration_s), (0, (2 * G * 3) ** 0.5), max_step=hit.duration_s / 400)
    assert path.y[0].max() == pytest.approx(hit.compression_m, rel=1e-3)
    assert abs(path.y[0, -1]) < 1e-3 * hit.compression_m
    force = integrate.quad(lambda at: 2 * np.pi * at * hit.pressure_pa(at), 0, hit.contact_radius_m)[0]
    assert force == pytest.approx(hit.force_n)
    # Hertz's own form of the contact radius.
    modulus = 1 / sum((1 - each.poisson**2) / each.modulus_pa for each in (PIECES["Steel"], GROUNDS[ground]))
    assert hit.contact_radius_m**3 == pytest.approx(3 * hit.force_n * hit.radius_m / (4 * modulus))


@pytest.mark.parametrize(
    "bad",
    [
        lambda: impact(0, 2, CONCRETE, CONCRETE),
        lambda: impact(2, np.nan, CONCRETE, CONCRETE),
        lambda: Material(30e9, 0.6),
        lambda: Tower(0, 0, 1e6, 50, bearing=400),
        lambda: Tower(0, 0, 1e6, 50, 0, segments=31),
        lambda: Tower(0, 0, -1, 50, 0),
        lambda: from_collapse_formula(3, 0, 10),
    ],
)
def test_impossible_values_are_refused(bad):
    with pytest.raises(InputError):
        bad()


@pytest.mark.parametrize("name", EQUATIONS)
def test_each_equation_recovers_known_constants(name):
    table = FallTests().readings(2000)
    exact = fit_equation(EQUATIONS[name], table, true_values(name, table))
    assert exact.constants == pytest.approx(KNOWN[name][0])
    assert exact.r_squared == pytest.approx(1)
    values = true_values(name, table) * np.random.default_rng(0).lognormal(0, 0.2, len(table))
    noisy = fit_equation(EQUATIONS[name], table, values)
    assert noisy.constants == pytest.approx(KNOWN[name][0], rel=0.05)
    assert noisy.ln_rmse == pytest.approx(0.2, abs=0.01)
    assert noisy.r_squared == pytest.approx(1 - np.mean((values - noisy.predict(table)) ** 2) / values.var())


def test_constants_that_the_readings_cannot_tell_apart_are_merged():
    table = FallTests().readings().assign(mass_kg=3.0)
    fit = fit_equation(EQUATIONS["Eq. 3"], table, true_values("Eq. 3", table))
    assert fit.constants == pytest.approx({"K": 0.6 * 3**0.9, "α": 0.4})
    # Each mass at a distance of its own.
    table = table.assign(mass_kg=np.tile([2, 6], 46), distance_m=np.tile([1, 4], 46))
    assert list(fit_equation(EQUATIONS["Eq. 3"], table, true_values("Eq. 3", table)).constants) == ["K", "α"]


def test_constants_in_us_units_give_inches_a_second_from_pounds_and_feet():
    table = FallTests().readings()
    fit = fit_equation(EQUATIONS["Eq. 3"], table, true_values("Eq. 3", table), Units("us"))
    k, alpha, power = fit.constants.values()
    by_hand = k * 10**power * (2 * 32.185 * 6) ** 0.5 * np.exp(-alpha * 5)
    assert 25.4 * by_hand == pytest.approx(KNOWN["Eq. 3"][1](4.5359, 1.8288, 1.524), rel=1e-4)
    assert fit.predict(table) == pytest.approx(true_values("Eq. 3", table))


def test_each_surface_and_axis_is_analysed_apart():
    readings = FallTests(cushioned=0.5).readings()
    found, sand = measurements(readings), readings[readings["surface"] == "sand cushion"]
    row = pearson_table(found).set_index(["surface", "measure", "axis"]).loc["sand cushion", "frequency", "radial"]
    assert row["mass_kg"] == pytest.approx(stats.pearsonr(sand["mass_kg"], sand["frequency_radial_hz"])[0])
    table = equation_table(found).set_index(["surface", "equation", "axis"])
    assert len(table) == 2 * len(EQUATIONS) * 4
    scaled = np.log(np.cbrt(sand["mass_kg"] * G * sand["drop_height_m"]) / sand["distance_m"])
    line = stats.linregress(scaled, np.log(sand["ppv_transverse_mm_s"]))
    row = table.loc["sand cushion", "Eq. 1", "transverse"]
    assert (row["K"], row["β"]) == pytest.approx((np.exp(line.intercept), line.slope))


def test_only_measurements_are_analysed():
    readings = FallTests().readings(8)[["mass_kg", "drop_height_m", "distance_m", "ppv_mm_s"]]
    readings = readings.assign(drop_height_m=2.0, censored=["below"] + [""] * 7, filled=[""] * 7 + ["ppv_mm_s"])
    found = measurements(readings)
    assert found["value"].tolist() == readings["ppv_mm_s"][1:7].tolist()
    assert pearson_table(found)[["mass_kg", "drop_height_m"]].isna().to_numpy().tolist() == [[False, True]]
    assert equation_table(found[:3]).empty


def test_the_kernel_density_has_scipys_margins():
    across, up = np.random.default_rng(0).lognormal(0, 0.4, (2, 90))
    cloud = density(across, up)
    margin = np.trapezoid(cloud.values, cloud.up, axis=0)
    assert margin == pytest.approx(stats.gaussian_kde(across, 90 ** (-1 / 6))(cloud.across), abs=1e-3)
    assert density(np.full(90, 2.0), up) is None


@pytest.mark.parametrize(("taper", "centre"), [(1, 1 / 2), (0.5, 4 / 9), (1e-9, 1 / 3), (2, 5 / 9)])
def test_segments_keep_the_towers_mass_and_energy_and_land_along_it(taper, centre):
    tower = Tower(151, -33, 3e6, 120, bearing=250, segments=7, taper=taper)
    pieces = pd.DataFrame(map(vars, tower.pieces()))
    assert pieces["mass_kg"].sum() == pytest.approx(3e6)
    assert pieces["mass_kg"] @ pieces["drop_height_m"] == pytest.approx(3e6 * 120 * centre)
    assert as_one_piece(tower).drop_height_m == pytest.approx(120 * centre)
    steps = offsets(151, -33, pieces["longitude"].to_numpy(), pieces["latitude"].to_numpy())
    assert np.hypot(*steps) == pytest.approx(pieces["drop_height_m"].to_numpy())
    assert bearing(*steps) == pytest.approx(250)


def test_a_lowered_tower_is_the_lower_part_of_the_whole():
    tower = Tower(0, 0, 3e6, 120, 60, segments=10)
    stump = replace(tower.lowered_to(60), segments=5)
    assert [each.mass_kg for each in stump.pieces()] == pytest.approx([each.mass_kg for each in tower.pieces()[:5]])


def test_a_tower_is_recognised_from_its_pieces_and_only_from_them():
    random = np.random.default_rng(0)
    for _ in range(200):
        place = random.uniform([-179, -75], [179, 75]).round(6).tolist()
        sizes = np.round(random.uniform([1, 1, 0, 0.05], [2e7, 400, 359, 3]), 2).tolist()
        tower = Tower(*place, *sizes[:3], int(random.integers(2, 31)), sizes[3], "sand")
        assert astuple(found := fall_of(tower.pieces()))[:-1] == pytest.approx(astuple(tower)[:-1], rel=1e-8, abs=0.011)
        assert found.surface == "sand"
    first, *rest = tower.pieces()
    for change in ({"time_s": 2}, {"mass_kg": 5}, {"latitude": first.latitude + 1e-4}):
        assert fall_of(pieces := (*rest, replace(first, **change))) == pieces
        assert fall_of(pieces := (replace(first, **change), *rest)) == pieces
    assert fall_of((first, first)) == (first, first)
