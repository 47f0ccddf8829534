"""Splits that leak nothing, scores worked out by hand, and the words that sum them up."""

import json

import numpy as np
import pandas as pd
import pytest

import vibcore
from data.simulate import Quarry
from vibcore.ground import station_factors
from vibcore.report.accuracy import trust_summary
from vibcore.validation import folds, score, validate

READINGS = Quarry(seed=511).readings(100)


@pytest.mark.parametrize(("split", "column"), [("blasts", "blast_id"), ("stations", "station")])
def test_each_group_is_left_out_whole_and_once(split, column):
    model = vibcore.fit(READINGS, "law")
    splits, names = list(folds(model, split)), model.readings[column]
    assert np.sum([unseen for _, unseen in splits], axis=0).tolist() == [1] * 100
    assert not any(set(names[seen]) & set(names[unseen]) for seen, unseen in splits)


def test_in_date_order_nothing_later_is_seen():
    model = vibcore.fit(READINGS, "law")
    splits, times = list(folds(model, "dates")), model.readings["time"]
    assert len(splits) == 5
    assert all(times[seen].max() < times[unseen].min() for seen, unseen in splits)


def test_a_left_out_blast_cannot_move_its_own_forecast():
    ours = READINGS["blast_id"] == "B007"
    louder = READINGS.assign(ppv_mm_s=READINGS["ppv_mm_s"] * np.where(ours, 2, 1))
    forecasts = []
    for table in (READINGS, louder):
        found = validate(table, ["auto"], ["blasts"]).forecasts
        forecasts.append(found[found["measured_mm_s"].isin(table["ppv_mm_s"][ours])]["ppv_p95_mm_s"].to_numpy())
    assert len(forecasts[0]) == 8
    np.testing.assert_allclose(*forecasts)


def test_scores_of_a_small_table():
    rows = {"split": "blasts", "measured_mm_s": [2, 2, 1, 9], "censored": ["", "", "below", "above"]}
    law = pd.DataFrame(rows | {"model": "law", "ppv_mm_s": [1, 4, 1, 9], "ppv_p95_mm_s": [1.5, 6, 0.5, 20]})
    better = law.assign(model="auto", ppv_mm_s=[2**0.5, 8**0.5, 1, 9], ppv_p95_mm_s=[3, 4, 2, 20])
    scores = score(pd.concat([law, better]), 0.8).set_index("model")
    assert scores["typical_miss"].tolist() == pytest.approx([1, 2**0.5 - 1])
    assert scores["coverage"].tolist() == [0.5, 0.75]
    assert scores["of_law"].tolist() == pytest.approx([1, 0.5])


@pytest.mark.parametrize(
    ("ground", "words"), [("uneven", "% more charge than the law"), ("uniform", "Nothing beats the plain site law")]
)
def test_the_summary_says_whether_the_law_is_beaten(ground, words):
    scores = validate(Quarry(seed=511, ground=ground).readings(100), ["auto"], ["blasts"]).scores
    assert words in " ".join(trust_summary(scores, "auto"))


def test_the_loudest_station_is_listed_first_with_its_factor():
    readings = Quarry(seed=512, ground="uniform", stations=12).readings(160)
    loud = readings.assign(ppv_mm_s=readings["ppv_mm_s"] * np.where(readings["station"] == "M05", 2.5, 1))
    first = station_factors(vibcore.fit(loud), vibcore.fit(loud, "law")).iloc[0]
    assert (first["name"], first["factor"]) == ("M05", pytest.approx(2.3, rel=0.2))


def test_the_command_prints_the_librarys_scores(run_command, tmp_path):
    READINGS.to_csv(path := tmp_path / "readings.csv", index=False)
    printed = run_command("validate", path, "--model", "terrain", "--json")
    found, expected = pd.DataFrame(json.loads(printed)), validate(READINGS, ["terrain"]).scores
    assert found["simulated"].all()
    pd.testing.assert_frame_equal(found[expected.columns], expected, check_dtype=False)


def test_one_blast_cannot_be_scored(command, tmp_path):
    READINGS.head(4).drop(columns=["station", "station_longitude", "station_latitude"]).to_csv(tmp_path / "a.csv")
    code, _, said = command("validate", tmp_path / "a.csv")
    assert code == 2
    assert "at least two blasts" in said


def test_on_the_real_mine_auto_beats_the_law_on_blasts_left_out(field_data):
    scores = validate(vibcore.read_table(field_data / "brazil-iron-mine.csv"), ["auto"], ["blasts"]).scores
    assert scores["of_law"].iloc[1] < 0.7
    assert scores["coverage"].iloc[1] > 0.9
