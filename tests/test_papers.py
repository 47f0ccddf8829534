import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import vibcore
from data.simulate import Quarry
from data.simulate_falls import FallTests
from vibcore.assessment import CANNOT_ASSESS, assess
from vibcore.errors import InputError
from vibcore.models import PUBLISHED, Model
from vibcore.models.published import parameters
from vibcore.papers import gwo_elm_paper, wnmf_paper
from vibcore.papers.exhibits import gwo_elm_exhibits, wnmf_exhibits
from vibcore.papers.inverse import answers, opening_question
from vibcore.papers.protocol import BLIND, HONEST, PAPER, picks, split, trial_table
from vibcore.planning import largest_size
from vibcore.readings import check_readings
from vibcore.report.paper_charts import exhibit_charts
from vibcore.scenario import forecast_receptors, opening_shots
from vibcore.site import Site
from vibcore.solvers.completion import Scale, race
from vibcore.sources import BLAST
from vibcore.units import Units

PAPERS = [(wnmf_paper, wnmf_exhibits), (gwo_elm_paper, gwo_elm_exhibits)]


@pytest.fixture(scope="module")
def site():
    quarry = Quarry(seed=2, charges_kg=(15, 60))
    house = quarry.monitors.head(1).rename(columns=lambda name: name.removeprefix("station_")).assign(name="Mill")
    return Site(check_readings(quarry.readings(60)), receptors=house)


@pytest.fixture(scope="module")
def trials(site):
    return {paper: paper.run(site.readings, repeats=2) for paper, _ in PAPERS}


@pytest.mark.parametrize("name", PUBLISHED)
@pytest.mark.parametrize("seed", range(3))
def test_forecast_from_twenty_rows_is_clipped_far_outside_the_data(name, seed):
    readings, random = Quarry(seed, "heavy-tails").readings(20), np.random.default_rng(seed)
    far = pd.DataFrame(10 ** random.uniform(0, 4, (200, 2)), columns=["charge_kg", "distance_m"])
    points = pd.concat([Quarry(seed).later(50, monitored=False), far], ignore_index=True)
    forecast = vibcore.fit(readings, name, seed).predict(points).to_frame()[["ppv_mm_s", "ppv_p95_mm_s"]]
    assert ((forecast > 0) & (forecast <= 10 * readings["ppv_mm_s"].max())).all(axis=None)


@pytest.mark.parametrize("name", PUBLISHED)
def test_unclipped_fit_on_twenty_rows_follows_the_true_median_and_does_not_diverge(name):
    correlations = []
    for seed in range(10):
        quarry = Quarry(seed, "heavy-tails")
        readings, points = quarry.readings(20), quarry.later(50, monitored=False)
        model = vibcore.fit(readings, name, seed)
        training_data, predict_unclipped, _ = model.learned("ppv_mm_s")
        paths = model.predict(points).paths
        features = parameters(model.source, paths, paths.log_size)
        predicted = predict_unclipped(np.column_stack([features[column] for column in training_data.columns]))
        assert np.abs(predicted).max() <= 10 * readings["ppv_mm_s"].max(), f"seed={seed}"
        correlations.append(stats.spearmanr(predicted, quarry.log_median(points)).statistic)
    # The mean is significantly above 0, the rank correlation of a model that learns nothing.
    assert stats.ttest_1samp(correlations, 0, alternative="greater").pvalue < 0.01


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_published_model_learns_but_decides_nothing(site, name):
    quarry = Quarry(seed=0, ground="uniform", distances_m=(150, 600))
    model, later = vibcore.fit(quarry.readings(100), name), quarry.later(100, monitored=True)
    predicted = model.predict(later).to_frame()["ppv_mm_s"]
    assert np.corrcoef(predicted, later["ppv_mm_s"])[0, 1] > 0.6
    assert model.predict(later[7:8]).to_frame()["ppv_mm_s"].item() == pytest.approx(predicted[7])
    forecast = forecast_receptors(model, site, opening_shots(site))
    assert assess(forecast, site)["verdict"].tolist() == [CANNOT_ASSESS]
    assert largest_size(forecast, site, opening_shots(site)) is None


def test_the_matrix_has_the_papers_nine_columns(site):
    model = Model("law", site.readings)
    matrix, rows = wnmf_paper.matrix_of(model).matrix, model.readings
    rise = (rows["blast_elevation_m"] - rows["station_elevation_m"]).abs()
    ends = rows[["blast_latitude", "blast_longitude", "station_latitude", "station_longitude"]]
    expected = np.column_stack([rows[["ppv_mm_s", "charge_kg", "distance_m"]], rise, ends])
    assert np.delete(matrix, 4, axis=1) == pytest.approx(expected, rel=1e-3, abs=1e-9)
    assert ((matrix[:, 4] < 180) == (rows["station_longitude"] > rows["blast_longitude"])).all()


def test_the_honest_split_keeps_test_blasts_out_of_training(site):
    data = wnmf_paper.matrix_of(Model("law", site.readings))
    for seed in range(20):
        rows, test = split(data, 10, True, seed)
        assert test.sum() == 10 and not set(rows.blasts[test]) & set(rows.blasts[~test])


@pytest.mark.parametrize(("paper", "options"), [(wnmf_paper, {}), (gwo_elm_paper, {"activation": "sigmoid"})])
def test_honest_picks_do_not_see_the_answers(site, paper, options):
    rows, test = split(wnmf_paper.matrix_of(Model("law", site.readings)), 10, True, 0)

    def tried():
        table = pd.DataFrame(paper._trial(rows, test, False, 0, BLAST, **options))
        return table[["case", "option", "blind"]], table["least"]

    choices, errors = tried()
    rows.y[test] += 100
    same_choices, other_errors = tried()
    pd.testing.assert_frame_equal(choices, same_choices)
    assert other_errors.to_numpy() == pytest.approx(errors + 100)


def test_the_automatic_rank_is_within_a_tenth_of_the_best_fixed_rank(field_data):
    data = wnmf_paper.matrix_of(Model("law", vibcore.read_table(field_data / "brazil-iron-mine.csv")))
    errors, automatic = [], []
    for seed in range(100):  # A few loud readings rule the RMSE, so a mean over fewer seeds swings by a tenth.
        rows, test = split(data, 10, seed % 2 == 0, seed)
        matrix = np.column_stack([np.where(test, np.nan, rows.y), rows.x])
        scale = Scale.of(matrix, np.array([2, 11, 11, 2, 6, 2, 2, 2, 11]))
        rank, factors = race(scale.normalised(matrix), seed, every_rank=True)
        predicted = np.array([scale.restored(u @ v[:, 0]).clip(0) for u, v in factors.values()])
        errors.append(np.sqrt(np.mean((predicted - rows.y)[:, test] ** 2, axis=1)))
        automatic.append(errors[-1][rank - 1])
    assert np.mean(automatic) <= 1.1 * np.mean(errors, axis=0).min()


def test_hindsight_flatters_and_every_protocol_picks_one_setting(trials):
    table = trials[wnmf_paper].query("experiment == 'normalisation'")
    picked = {name: rows.set_index(["case", "repeat"])["rmse"].sort_index() for name, rows in picks(table)}
    assert [len(picked[name]) for name in (PAPER, BLIND, HONEST)] == [4 * 2] * 3
    assert (picked[PAPER] <= picked[BLIND]).all() and (picked[PAPER] < picked[BLIND]).any()
    assert set(table["option"].dropna()) == set(range(1, 9))


def test_gwo_elm_tests_on_a_fifth_and_its_three_scores_agree(trials):
    table = trials[gwo_elm_paper].query("hindsight")
    assert set(table["experiment"]) == {"ppv_mm_s", "frequency_hz"} and set(table["test"].map(sum)) == {12}
    total = np.sqrt(0.8 * table["training_rmse"] ** 2 + 0.2 * table["rmse"] ** 2)
    assert table["total_rmse"].to_numpy() == pytest.approx(total)


@pytest.mark.parametrize(("paper", "exhibits"), PAPERS)
def test_exhibits_follow_the_readers_units(trials, paper, exhibits):
    metric, us = (list(exhibits(trials[paper], Units(system))) for system in ("metric", "us"))
    first = [float(each[0].tables[""].iloc[0, 0].split()[0]) for each in (metric, us)]
    assert first[0] / first[1] == pytest.approx(25.4, rel=0.01)
    for exhibit in us:
        charts = [chart.to_json() for chart in exhibit_charts(exhibit).values()]
        own_words = [exhibit.caption, exhibit.finding, *map(str, exhibit.tables.values()), *charts]
        assert not any("mm/s" in words or "mm\\u002fs" in words for words in own_words)


@pytest.mark.parametrize(("paper", "exhibits"), PAPERS)
@pytest.mark.parametrize(
    "table",
    [
        lambda: FallTests(0).readings().head(30),
        lambda: Quarry(0).readings(20).assign(blast_id="B1", time=pd.NaT, charge_kg=25.0),
        lambda: Quarry(0).readings(24)[["charge_kg", "distance_m", "ppv_mm_s"]],
        lambda: Quarry(0).readings(24).assign(station_longitude=lambda rows: rows["station_longitude"][5:]),
    ],
    ids=["falls", "one blast", "three columns", "some unplaced"],
)
def test_the_experiments_run_on_other_tables(paper, exhibits, table):
    own = paper.run(table(), repeats=1)
    assert np.isfinite(own["rmse"]).all()
    for exhibit in exhibits(own, Units()):
        assert all(len(shown) and shown.notna().all(axis=None) for shown in exhibit.tables.values())
        assert exhibit_charts(exhibit).keys() == exhibit.points.keys()


@pytest.mark.parametrize("paper", [wnmf_paper, gwo_elm_paper])
def test_a_run_reports_progress_and_can_be_stopped(site, paper):
    def progress(share):
        if share > 0:
            raise TimeoutError(share)

    with pytest.raises(TimeoutError) as stopped:
        paper.run(site.readings, repeats=100, progress=progress)
    assert stopped.value.args[0] < 0.01


def test_inverse_answers_move_the_right_way_and_the_planners_keep_the_level(site):
    model, (shot, distance_m, ppv) = vibcore.fit(site.readings, "law"), opening_question(site)
    low, high = (answers(model, site, shot, distance_m, level) for level in (ppv, 1.5 * ppv))
    assert high.wnmf_size > low.wnmf_size and high.filled_size[0] > low.filled_size[0]
    assert high.filled_reach_m[0] < low.filled_reach_m[0] < low.planner_reach_m
    assert low.filled_reach_m[1] < distance_m < low.filled_reach_m[2]
    points = pd.DataFrame({"charge_kg": [low.planner_size], "distance_m": [distance_m]})
    assert model.predict(points).to_frame()["ppv_p95_mm_s"].item() == pytest.approx(ppv, rel=0.01)
    assert low.planner_size < low.wnmf_size and low.chance_at_wnmf_size > 0.05


@pytest.fixture
def sheet(site, tmp_path):
    site.readings.to_csv(tmp_path / "readings.csv", index=False)
    return tmp_path / "readings.csv"


def test_the_command_gives_pythons_numbers(command, sheet, trials):
    code, out, _ = command("methods", sheet, "--paper", "wnmf", "--repeats", 2, "--json")
    printed = json.loads(out)
    assert code == 0 and printed["simulated"] is True
    assert [row["rmse"] for row in printed["wnmf"]] == pytest.approx(trial_table(trials[wnmf_paper])["rmse"].tolist())


def test_both_papers_run_on_the_iron_mine(command, field_data):
    code, out, _ = command("methods", field_data / "brazil-iron-mine.csv", "--repeats", 1, "--vertical")
    assert code == 0 and "Simulated" not in out and "nan" not in out.lower().split()
    for words in (
        "Figure 9",
        "Table 3",
        "Table 6",
        "Vertical PPV: hidden neurons (Figure 10)",
        "Figure 12",
        "100 rows",
    ):
        assert words in out


def test_the_command_answers_the_inverse_questions(command, sheet):
    code, out, _ = command("methods", sheet, "--ppv", 1, "--distance", 300, "--charge", 40)
    assert code == 0 and "Charge that gives 1 mm/s at 300 m" in out and "Reach of 1 mm/s from 40 kg" in out


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--repeats", 0], "1 to 100 repeats"),
        (["--seed", -1], "seed of 0 or more"),
        (["--paper", "gwo-elm", "--vertical"], "no vertical PPV"),
        (["--paper", "gwo-elm", "--surface", "sand"], 'surface "sand"'),
        (["--distance", 300], "give --ppv"),
        (["--ppv", 0], "PPV above 0"),
        (["--ppv", 1, "--distance", -5], "distance must be above 0"),
        (["--ppv", 1, "--mass", 5], "has no mass_kg"),
        (["--ppv", 1, "--receptor", "Inn"], '0 are called "Inn"'),
    ],
)
def test_bad_options_are_named(command, sheet, options, words):
    code, out, errors = command("methods", sheet, *options)
    assert (code, out) == (2, "") and words in errors


def test_too_few_readings_are_refused(site):
    with pytest.raises(InputError, match="need 20 measured readings or more, and there are 12"):
        wnmf_paper.run(site.readings.head(12))
    with pytest.raises(InputError, match="needs 5 measured PPVs"):
        vibcore.fit(site.readings.head(3), "elm")
