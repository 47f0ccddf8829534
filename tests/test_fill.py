import io

import numpy as np
import pandas as pd
import pytest

import vibcore
from data.simulate import Quarry
from data.simulate_falls import FallTests
from vibcore.papers.fill import fill, range_columns, without_fills
from vibcore.papers.fill_wording import fill_table
from vibcore.readings import check_readings
from vibcore.readings.measured import filled
from vibcore.units import Units

COLUMNS = ["charge_kg", "distance_m", "ppv_mm_s", "frequency_hz"]


def quarry(count=200, seed=0):
    """Without positions, which would give every distance away."""
    return Quarry(seed, charges_kg=(10, 80)).readings(count)[["blast_id", "station", *COLUMNS]]


@pytest.fixture
def gappy():
    table = quarry()
    table[COLUMNS] = table[COLUMNS].mask(np.random.default_rng(0).random((200, 4)) < 0.1)
    return table


def test_every_gap_is_filled_and_marked_and_no_measured_cell_changes(gappy):
    before, table = gappy.copy(), fill(gappy).table
    pd.testing.assert_frame_equal(gappy, before)
    for column in COLUMNS:
        gap, (low, high) = gappy[column].isna(), range_columns(column)
        assert table[column][~gap].equals(gappy[column][~gap])
        assert (filled(table, column) == gap).all() and (table[low].notna() == gap).all()
        assert (table[column].between(table[low], table[high]) & (table[low] > 0))[gap].all()


@pytest.mark.parametrize("column", ["charge_kg", "distance_m", "ppv_mm_s"])
def test_fills_beat_the_median_and_their_ranges_hold_nine_in_ten(column):
    errors, medians, inside = [], [], []
    for seed in range(8):
        truth = quarry(seed=seed)
        hidden = np.arange(200) // 4 % 4 == 0 if column == "charge_kg" else np.arange(200) % 7 == 0
        table = fill(truth.assign(**{column: truth[column].mask(hidden)})).table
        errors.append(np.log(table[column] / truth[column])[hidden])
        medians.append(np.log(truth[column].median() / truth[column])[hidden])
        inside.append(truth[column].between(*(table[end] for end in range_columns(column)))[hidden])
    assert np.sqrt(np.mean(np.square(errors))) < 0.7 * np.sqrt(np.mean(np.square(medians)))
    assert 0.83 <= np.mean(inside) <= 0.96


def test_ranges_hold_in_a_long_log_with_no_blast_names():
    truth = Quarry(1, per_blast=1, charges_kg=(10, 80)).readings(1200)[COLUMNS]
    hidden = np.arange(1200) % 6 == 0
    table = fill(truth.assign(charge_kg=truth["charge_kg"].mask(hidden))).table
    assert 0.83 <= truth["charge_kg"].between(table["charge_low_kg"], table["charge_high_kg"])[hidden].mean() <= 0.96


def test_a_missing_charge_is_its_own_blasts():
    truth = quarry()
    row = fill(truth.assign(charge_kg=truth["charge_kg"].mask(truth.index == 5))).table.loc[5]
    assert row["charge_low_kg"] == row["charge_kg"] == row["charge_high_kg"] == truth.loc[4, "charge_kg"]


def test_a_fall_gets_its_mass_and_no_charge():
    truth = FallTests(0).readings()
    table = fill(truth.assign(mass_kg=truth["mass_kg"].mask(truth.index == 3))).table
    assert table["filled"][table["filled"] != ""].to_dict() == {3: "mass_kg"}
    assert table.loc[3, "mass_kg"] == pytest.approx(truth.loc[3, "mass_kg"], rel=0.6)


@pytest.mark.parametrize("model", ["law", "terrain", "elm"])
def test_a_filled_value_is_never_fitted(gappy, model):
    points = quarry(8, seed=1)[["charge_kg", "distance_m"]]
    before, after = (vibcore.fit(table, model).predict(points).to_frame() for table in (gappy, fill(gappy).table))
    pd.testing.assert_frame_equal(before, after)


def test_filling_twice_changes_nothing_and_fills_can_be_removed(gappy):
    once = fill(gappy).table
    pd.testing.assert_frame_equal(fill(once).table, once)
    pd.testing.assert_frame_equal(without_fills(once), check_readings(gappy))


def test_the_order_of_rows_changes_no_fill(gappy):
    shuffled = fill(gappy.sample(frac=1, random_state=0)).table.sort_index()
    pd.testing.assert_frame_equal(shuffled, fill(gappy).table, rtol=2e-3)


def test_a_monitor_that_did_not_trigger_has_nothing_to_fill():
    table = quarry(40).assign(censored="")
    table.loc[0, ["ppv_mm_s", "frequency_hz", "censored"]] = np.nan, np.nan, "below"
    assert (fill(table).table["filled"] == "").all()


def test_too_few_values_leave_the_gap_open_and_say_so(command, tmp_path):
    path = tmp_path / "few.csv"
    path.write_text("charge_kg,distance_m,ppv_mm_s\n20,100,5\n25,200,2\n30,300,\n")
    code, out, errors = command("fill", path)
    assert code == 0 and np.isnan(pd.read_csv(io.StringIO(out))["ppv_mm_s"][2])
    assert "PPV: 1 left blank" in errors and "Nothing was filled" in errors


def test_the_command_gives_pythons_numbers_and_its_output_reads_back_as_filled(gappy, command, tmp_path):
    gappy.to_csv(path := tmp_path / "gaps.csv", index=False)
    code, out, errors = command("fill", path)
    assert code == 0 and f"PPV in {gappy['ppv_mm_s'].isna().sum()} rows" in errors
    path.write_text(out, encoding="utf-8")
    again, expected = vibcore.read_table(path), fill(gappy).table
    pd.testing.assert_frame_equal(again[[*COLUMNS, "filled", "excluded"]], expected[[*COLUMNS, "filled", "excluded"]])
    pd.testing.assert_frame_equal(fill_table(again, Units()), fill_table(expected, Units()))


def test_the_list_of_fills_is_in_the_readers_units():
    truth = quarry(40)
    table = fill(truth.assign(ppv_mm_s=truth["ppv_mm_s"].mask(truth.index == 6))).table
    [row] = fill_table(table, Units("us")).to_dict("records")
    assert (row["Row"], row["Missing"]) == (7, "PPV (in/s)")
    assert row["High"] == pytest.approx(table.loc[6, "ppv_high_mm_s"] / 25.4)
