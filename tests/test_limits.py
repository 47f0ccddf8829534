import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from vibcore.errors import InputError
from vibcore.limits import QUANTITIES, Share, all_limits, get_limit, permit_id, receptor_limits
from vibcore.site import Settings, Site
from vibcore.units import KG_PER_POUND, M_PER_FOOT, Units

# Hertz to mm/s: worked values, and both sides of every step.
CHECK_POINTS = {
    "usbm-ri8507:drywall": {2: 9.58, 3: 14.36, 8: 19.05, 12: 19.05, 30: 38.30, 40: 50.80, 200: 50.8},
    "usbm-ri8507:plaster": {0.5: 2.39, 2: 9.58, 3: 12.70, 8: 12.70, 12: 15.32, 30: 38.30, 40: 50.80},
    "30cfr816:figure1": {2: 9.58, 8: 19.05, 20: 33.87, 30: 50.80},
    "din4150-3:dwelling": {0.5: 5, 5: 5, 18: 7, 30: 10, 75: 17.5},
    "din4150-3:commercial": {5: 20, 30: 30, 75: 45},
    "din4150-3:sensitive": {5: 3, 30: 5.5, 150: 10},
    "bs7385-2:residential": {2: 7.54, 3.99: 15, 4: 15, 10: 17.73, 25: 32, 60: 50},
    "bs7385-2:framed": {4: 50, 10: 50},
    "gb6722:civil": {10: 15, 10.1: 20, 50: 20, 50.1: 25},
    "gb6722:civil-upper": {10: 20, 10.1: 25, 50: 25},
    "gb6722:adobe": {8: 1.5},
    "gb6722:adobe-upper": {8: 4.5},
    "gb6722:industrial": {60: 42},
    "gb6722:industrial-upper": {60: 50},
    "gb6722:monument": {30: 2},
    "gb6722:monument-upper": {30: 3},
    "dgms:house": {7.9: 5, 8: 10, 25: 10, 25.1: 15},
    "dgms:industrial": {5: 10, 10: 20, 30: 25},
    "dgms:historic": {5: 2, 10: 5, 30: 10},
    "dgms:own-house": {5: 10, 10: 15, 30: 20},
    "dgms:own-industrial": {5: 15, 10: 25, 30: 50},
    "nbr9653:building": {2: 7.54, 4: 15, 8.4: 17, 25: 32, 50: 50},
    "sn640312a:occasional": {10: 15, 29.9: 15, 30: 20, 45: 20, 60: 20, 80: 30},
    "sn640312a:frequent": {10: 6, 45: 8, 80: 12},
    "sn640312a:permanent": {10: 2, 45: 4, 80: 6},
    "france1994:building": {1: 2, 3: 6, 20: 10, 60: 20, 80: 26.67, 120: 26.67},
    "np2074:ordinary": {10: 3, 10.1: 6, 40: 6, 40.1: 12},
    "np2074:sensitive": {5: 1.5, 20: 3, 50: 6},
    "np2074:reinforced": {5: 6, 20: 12, 50: 40},
    "permit:5@10/15@50": {2: 5, 30: 10, 90: 15},
    "permit:12.7@40/50.8@40": {39: 12.7, 40: 12.7, 40.1: 50.8},
    "permit:9@20/4@20": {19.9: 9, 20: 4},
}
FLAT = {
    "din4150-3:pipe-steel": 100,
    "din4150-3:pipe-concrete": 80,
    "din4150-3:pipe-plastic": 50,
    "as2187.2:sensitive-short": 10,
    "as2187.2:occupied": 25,
    "as2187.2:unoccupied": 100,
    "as2187.2:airblast-occupied": 125,
    "as2187.2:airblast-damage": 133,
    "30cfr816:airblast": 133,
    "30cfr816:airblast-0.1hz": 134,
    "30cfr816:airblast-6hz": 129,
    "nbr9653:airblast": 134,
    "permit:6": 6,
}
SHARED = {
    "as2187.2:sensitive": (5, Share(95, months=12, ceiling=10)),
    "as2187.2:airblast-sensitive": (115, Share(95, months=12, ceiling=120)),
    "as2187.2:airblast-sensitive-short": (120, Share(95, months=12, ceiling=125)),
    "anzec:residential": (5, Share(95, months=12, ceiling=10)),
    "anzec:airblast": (115, Share(95, months=12, ceiling=120)),
    "anzec:queensland": (5, Share(90, blasts=10, ceiling=10)),
    "anzec:airblast-queensland": (115, Share(90, blasts=10, ceiling=120)),
}
# As the standard prints them, in cm/s.
GB_RANGES = {
    "adobe": "0.15-0.45 0.45-0.9 0.9-1.5",
    "civil": "1.5-2.0 2.0-2.5 2.5-3.0",
    "industrial": "2.5-3.5 3.5-4.5 4.2-5.0",
    "monument": "0.1-0.2 0.2-0.3 0.3-0.5",
    "control-room": "0.5-0.6 0.6-0.7 0.7-0.9",
    "hydraulic-tunnel": "7-8 8-10 10-15",
    "traffic-tunnel": "10-12 12-15 15-20",
    "mine-roadway": "15-18 18-25 20-30",
    "rock-slope": "5-9 8-12 10-15",
    "concrete-3d": "1.5-2.0 2.0-2.5 2.5-3.0",
    "concrete-7d": "3.0-4.0 4.0-5.0 5.0-7.0",
    "concrete-28d": "7.0-8.0 8.0-10.0 10.0-12.0",
}


@pytest.mark.parametrize("name", CHECK_POINTS)
def test_check_points(name):
    hertz, expected = zip(*CHECK_POINTS[name].items(), strict=True)
    assert get_limit(name).at(hertz) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("name", FLAT | SHARED)
def test_flat_limits_and_their_share_rules(name):
    limit, (level, share) = get_limit(name), SHARED.get(name, (FLAT.get(name), None))
    assert (limit.at([1, np.nan, 200]).tolist(), limit.corners_hz, limit.share) == ([level] * 3, (), share)
    assert limit.airblast == ("airblast" in name)


@pytest.mark.parametrize("name", GB_RANGES)
def test_gb_6722_gives_the_lower_end_unless_asked(name):
    lower, upper = 10 * np.array([cell.split("-") for cell in GB_RANGES[name].split()], float).T
    assert get_limit(f"gb6722:{name}").at([10, 50, 51]) == pytest.approx(lower)
    assert get_limit(f"gb6722:{name}-upper").at([10, 50, 51]) == pytest.approx(upper)


def test_every_shipped_limit_is_checked_above():
    checked = {*CHECK_POINTS, *FLAT, *SHARED, "30cfr816:distance"}
    checked |= {f"gb6722:{name}{end}" for name in GB_RANGES for end in ("", "-upper")}
    assert {limit.id for limit in all_limits()} == {name for name in checked if not name.startswith("permit:")}


def test_each_limit_is_cited_and_takes_an_unknown_frequency_as_4_hz():
    for limit in all_limits():
        assert limit.edition in limit.citation() and limit.sourcing and limit.quantity in QUANTITIES
        assert limit.at() == limit.at(np.nan) == limit.at(0) == limit.at(4) > 0
        assert (np.diff(limit.at(np.geomspace(4, 300, 400))) >= 0).all()


def test_the_vector_sum_is_judged_where_the_standard_says_so_or_is_unclear():
    standards = {limit.id.split(":")[0] for limit in all_limits() if limit.quantity == "pvs_mm_s"}
    assert standards == {"anzec", "dgms", "np2074", "sn640312a"}


def test_30_cfr_steps_by_distance_and_takes_the_lowest_without_one():
    limit, feet = get_limit("30cfr816:distance"), np.array([300, 300.5, 1000, 5000, 5000.5, 6000, np.nan])
    assert limit.at(20, feet * M_PER_FOOT).tolist() == [31.75, 25.4, 25.4, 25.4, 19.05, 19.05, 19.05]
    assert limit.at(np.ones((2, 1)), feet).shape == (2, 7) and limit.corners_hz == ()
    pounds = [limit.unmonitored_charge_kg(ft * M_PER_FOOT) / KG_PER_POUND for ft in (300, 301, 1000, 5000, 5001, 6000)]
    assert pounds == pytest.approx([36.0, 29.95, 330.6, 8264, 5920, 8521], rel=2e-4)


def test_a_frequency_that_the_standard_does_not_cover_has_no_limit():
    assert np.isnan(get_limit("bs7385-2:framed").at(3.9))


def test_corners_name_each_bend_or_step_once():
    corners = {name: get_limit(name).corners_hz for name in ("dgms:house", "din4150-3:dwelling", "bs7385-2:framed")}
    assert list(corners.values()) == [(8, 25), (10, 50, 100), (4,)]


@pytest.mark.parametrize(
    ("level", "quantity", "share"),
    [
        (0.75 * 25.4, "ppv_vertical_mm_s", None),
        (100, "pvs_mm_s", Share(97.5, months=1)),
        (115, "airblast_db", Share(100 * 2 / 3, blasts=3, ceiling=120)),
        ([(4, 5), (40, 12.5)], "ppv_mm_s", Share(95, months=6, ceiling=20)),
    ],
)
def test_a_permit_id_holds_the_whole_permit(level, quantity, share):
    limit = get_limit(permit_id(level, quantity, share).upper())
    assert (limit.quantity, limit.share, "," in limit.id) == (quantity, share, False)
    assert limit.at(40) == pytest.approx(level[-1][1] if isinstance(level, list) else level)


def test_a_limit_is_never_rounded_up_in_words():
    assert get_limit("30cfr816:distance").rule(Units()) == "19.05 mm/s to 31.75 mm/s by distance"


def test_a_permit_is_shown_in_the_readers_units():
    label = get_limit("permit:12.7:9of10:max25.4").label(Units("us"))
    assert label == "Permit: 0.5 in/s for 9 of any 10 blasts in a row, none over 1 in/s"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("din4150-3:dweling", "Did you mean din4150-3:dwelling"),
        ("bs7385-2", "bs7385-2:residential or bs7385-2:framed"),
        *[(f"permit:{rest}", "write it like") for rest in ("", "-1", "nan", "inf", "6,5", "6:max12", "5@10")],
        ("permit:0", "above zero"),
        ("permit:" + "9" * 400, "above zero"),
        ("permit:9@50/5@10", "rising frequency"),
        ("permit:1@5/2@5/3@5", "twice for a step"),
        ("permit:6:95%:6months:max5", "at least the limit"),
        ("permit:6:101%:6months", "between 0 and 100"),
        ("permit:6:10of9", "fewer blasts"),
        ("permit:6db", "from 60 to 194 dB"),
    ],
)
def test_a_bad_id_names_its_cause(name, cause):
    with pytest.raises(InputError, match=cause):
        get_limit(name)


def test_receptors_take_their_own_limits_and_else_the_sites():
    receptors = pd.DataFrame(
        {
            "name": ["Mill", "Farm", "Gas main"],
            "limit": [None, " Permit:6 ", "din4150-3:pipe-steel"],
            "airblast_limit": ["", "permit:115db", ""],
        }
    )
    site = Site(receptors=receptors, settings=Settings(airblast_limit="permit:120db"))

    def ids(site, airblast):
        return [limit and limit.id for limit in receptor_limits(site, airblast)]

    assert ids(site, False) == ["din4150-3:dwelling", "permit:6", "din4150-3:pipe-steel"]
    assert ids(site, True) == ["permit:120db", "permit:115db", None]
    assert ids(replace(site, settings=Settings()), True) == [None, "permit:115db", None]
    with pytest.raises(InputError, match=r"Receptor 'Mill', column limit: .* not a vibration limit"):
        receptor_limits(replace(site, receptors=receptors.assign(limit="permit:120db")))


@pytest.mark.parametrize(
    ("words", "start"),
    [
        ("din4150-3:dwelling --frequency 30", "10 mm/s at 30 Hz\n"),
        ("usbm-ri8507:drywall --frequency 8", "19.05 mm/s"),
        ("din4150-3:dwelling", "5 mm/s at 4 Hz (no --frequency given)"),
        ("30cfr816:distance --distance 304.8", "25.4 mm/s at 304.8 m"),
        ("30cfr816:airblast", "133 dB\n"),
    ],
)
def test_the_command_prints_the_number_first(command, words, start):
    code, output, _ = command("limit", *words.split())
    assert (code, output[: len(start)]) == (0, start)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("iso4866:any", "no limit 'iso4866:any'"),
        ("permit:6 --frequency nan", "above zero"),
        ("permit:6 --frequency -3", "above zero"),
        ("--frequency 5", "needs a limit"),
        ("bs7385-2:framed --frequency 2", "not covered"),
    ],
)
def test_the_command_refuses_bad_input(command, words, cause):
    code, output, error = command("limit", *words.split())
    assert (code, output) == (2, "") and cause in error


def test_the_command_lists_every_limit_without_loading_pandas():
    script = "import sys; from vibcore.cli import main; main(['limit']); assert 'pandas' not in sys.modules"
    listed = subprocess.run([sys.executable, "-X", "utf8", "-c", script], capture_output=True, check=True).stdout
    assert [line.split()[0] for line in listed.decode().splitlines()[:-1]] == [limit.id for limit in all_limits()]
