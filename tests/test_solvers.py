import numpy as np
import pytest
from scipy.optimize import nnls
from sklearn.decomposition import NMF

from vibcore.errors import InputError
from vibcore.solvers import completion, fit_elm, fit_gwo_elm
from vibcore.solvers.completion import race
from vibcore.solvers.elm import ACTIVATIONS
from vibcore.solvers.gwo import minimise
from vibcore.solvers.influence import best_network, fit_networks
from vibcore.solvers.wnmf import factorise_each, fold_in, loss, multiplicative


def low_rank(seed, rank, noise=0.0):
    random = np.random.default_rng(seed)
    matrix = random.uniform(0.1, 1, (100, rank)) @ random.uniform(0.1, 1, (rank, 9))
    weights = np.ones(matrix.shape)
    weights[random.permutation(100)[:30], random.integers(9, size=30)] = 0
    return matrix * random.lognormal(0, noise, matrix.shape), weights


def test_one_update_is_the_papers_equations():
    matrix, weights = low_rank(0, 3, noise=0.2)
    [(u, v)] = multiplicative(matrix, weights, [3], iterations=0)
    u = u * ((weights * matrix) @ v.T) / ((weights * (u @ v)) @ v.T)
    v = v * (u.T @ (weights * matrix)) / (u.T @ (weights * (u @ v)))
    [ours] = multiplicative(matrix, weights, [3], iterations=1)
    assert ours[0] == pytest.approx(u) and ours[1] == pytest.approx(v)


@pytest.mark.parametrize("seed", range(5))
def test_the_updates_never_raise_the_masked_loss(seed):
    random = np.random.default_rng(seed)
    matrix = random.lognormal(size=(20, 9)) * 10 ** random.uniform(-2, 2, 9) * (random.random((20, 9)) > 0.1)
    weights = (random.random(matrix.shape) > 0.3) * 1.0
    factors, losses = (), []
    for _ in range(150):
        factors = multiplicative(matrix, weights, range(1, 9), iterations=1, seed=seed, start=factors)
        losses.append([loss(matrix, weights, *each) for each in factors])
    assert (np.diff(losses, axis=0) <= 1e-12 * np.array(losses[0])).all()
    assert (np.array(losses[-1]) < losses[0]).all()


@pytest.mark.parametrize("seed", range(6))
def test_hidden_cells_of_a_low_rank_matrix_come_back_within_one_percent(seed):
    rank = 2 + seed % 3
    matrix, weights = low_rank(seed, rank)
    [(u, v)] = multiplicative(np.where(weights, matrix, np.nan), weights, [rank], iterations=10_000, seed=seed)
    assert (u @ v)[weights == 0] == pytest.approx(matrix[weights == 0], rel=0.01)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("solver", ["cd", "mu"])
@pytest.mark.parametrize("rank", [2, 4, 6])
def test_with_nothing_masked_the_loss_is_no_worse_than_scikit_learns(rank, solver):
    matrix, weights = low_rank(rank, 5, noise=0.1)[0], np.ones((100, 9))
    theirs = NMF(rank, solver=solver, random_state=0).fit(matrix).reconstruction_err_ ** 2
    assert loss(matrix, weights, *multiplicative(matrix, weights, [rank], iterations=5000)[0]) <= theirs
    assert loss(matrix, weights, *factorise_each(matrix, weights, [rank], warm_up=100)[0]) <= theirs


def test_the_fast_solver_gets_as_low_as_the_updates():
    ratios = []  # Either may stop in a local minimum, so it is the usual case that counts.
    for seed in range(4):
        matrix, weights = low_rank(seed, 6, noise=0.3)
        fast = factorise_each(matrix, weights, range(1, 9), iterations=10, warm_up=100)
        assert min(factor.min() for factors in fast for factor in factors) >= 0
        pairs = zip(fast, multiplicative(matrix, weights, range(1, 9)), strict=True)
        ratios += [loss(matrix, weights, *ours) / loss(matrix, weights, *plain) for ours, plain in pairs]
    assert np.median(ratios) <= 1.001 and max(ratios) < 1.15


def test_folding_in_is_non_negative_least_squares_row_by_row():
    random = np.random.default_rng(0)
    rows, v, weights = random.random((40, 9)), random.random((5, 9)), (random.random((40, 9)) > 0.15) * 1.0
    expected = [nnls(v.T[known > 0], row[known > 0])[0] for row, known in zip(rows, weights, strict=True)]
    assert fold_in(rows, weights, v) == pytest.approx(np.array(expected), abs=1e-6)


def test_the_race_does_half_the_work_of_trying_every_rank_and_has_the_same_winner(monkeypatch):
    matrix, work = low_rank(2, 4, noise=0.02)[0], []
    matrix[:10, 0] = np.nan
    rank, every = race(matrix, 0, every_rank=True)

    def counted(matrix, weights, ranks, iterations, **options):
        work.append(len(ranks) * iterations)
        return multiplicative(matrix, weights, ranks, iterations=iterations, **options)

    monkeypatch.setattr(completion, "multiplicative", counted)
    winner, factors = race(matrix, 0)
    assert winner == rank >= 4 and sum(work) == 8 * 1000 / 2
    assert factors[rank][1] == pytest.approx(every[rank][1])


def test_the_network_finds_the_parameter_that_matters():
    x = np.random.default_rng(0).random((200, 4))
    validation = np.arange(200) < 20
    network = best_network(fit_networks(np.column_stack([np.cos(6 * x[:, 2]), x]), ~validation, validation, 0))
    assert network.influence.argmax() == 2


def test_the_pack_stays_in_its_box_keeps_its_best_and_spends_its_budget():
    seen = []

    def fitness(pack):
        seen.append(pack.copy())
        return np.where(pack[:, 0] < 0, np.nan, ((pack - 3) ** 2).sum(axis=1))

    hunt = minimise(fitness, 4, wolves=12, iterations=40, bounds=(-1, 2), seed=1)
    assert np.shape(seen) == (41, 12, 4) and np.min(seen) >= -1 and np.max(seen) <= 2
    assert (np.diff(hunt.history) <= 0).all() and hunt.best == pytest.approx([2] * 4)


def test_a_move_has_the_mean_and_spread_that_equations_19_to_25_give():
    seen = []
    minimise(
        lambda pack: seen.append(pack[:, 0].copy()) or np.arange(len(pack)),
        1,
        wolves=50_000,
        iterations=1,
        bounds=(-1, 1),
        seed=4,
    )
    (before, after), random = seen, np.random.default_rng(0)
    leaders = before[:3, None]
    a, c = 2 * 2 * random.random((3, 50_000)) - 2, 2 * random.random((3, 50_000))
    expected = (leaders - a * np.abs(c * leaders - before)).mean(axis=0).clip(-1, 1)
    shares = [0.1, 0.25, 0.5, 0.75, 0.9]
    assert np.quantile(after, shares) == pytest.approx(np.quantile(expected, shares), abs=0.015)


@pytest.fixture
def falls():
    x = np.random.default_rng(0).uniform([2, 1.5, 0.4], [6.5, 2.77, 5], (92, 3))
    return x, 0.5 * (np.cbrt(9.81 * x[:, 0] * x[:, 1]) / x[:, 2]) ** 0.825


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_the_hunt_lowers_the_training_error_and_reports_it_truly(falls, activation):
    x, y = falls
    elm = fit_gwo_elm(x, y, hidden=8, activation=activation)
    error = np.sqrt(np.mean((elm.predict(x) - y) ** 2))
    assert error == pytest.approx(elm.history[-1], rel=0.01) and error < 0.9 * elm.history[0]


def test_output_weights_are_the_least_squares_ones(falls):
    x, y = falls
    elm = fit_elm(x, y, hidden=6)
    inputs = np.column_stack([2 * (x - x.min(axis=0)) / np.ptp(x, axis=0) - 1, np.ones(92)])
    layer = 1 / (1 + np.exp(-inputs @ elm.input_weights.T))
    assert elm.output_weights == pytest.approx(np.linalg.lstsq(layer, y)[0], rel=1e-6)


def test_wolves_beat_chance_and_a_seed_fixes_the_result(falls):
    x, y = falls
    hunted = fit_gwo_elm(x, y, seed=3).predict(x)
    assert np.std(hunted - y) < np.std(fit_elm(x, y, seed=3).predict(x) - y) / 3
    assert (hunted == fit_gwo_elm(x.tolist(), y.tolist(), seed=3).predict(x)).all()


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("x", [np.ones((30, 2)), np.arange(30) % 2, np.arange(3), np.arange(3000) % 3])
def test_alike_neurons_stay_solvable(x, activation):
    y = np.full(len(x), 7.0)
    assert fit_gwo_elm(x, y, iterations=5, activation=activation).predict(x) == pytest.approx(y, rel=1e-3)


@pytest.mark.parametrize(
    ("x", "y", "options", "words"),
    [
        ([[1], [2]], [1], {}, "one row for each"),
        ([[1], [np.nan]], [1, 2], {}, "finite"),
        ([[1], [2]], [1, 2], {"wolves": 2}, "3 wolves"),
        ([[1], [2]], [1, 2], {"activation": "step"}, "sigmoid"),
    ],
)
def test_bad_arrays_are_named(x, y, options, words):
    with pytest.raises(InputError, match=words):
        fit_gwo_elm(x, y, **options)


@pytest.mark.parametrize("shape", [(30, 1), (1, 7)])
def test_one_weight_for_each_row_or_column_gives_what_the_full_weights_give(shape):
    random = np.random.default_rng(0)
    matrix, weights = random.random((30, 7)), random.random(shape)
    short, full = (
        factorise_each(matrix, each, [2, 4], ridge=0.1, iterations=10) for each in (weights, weights + 0 * matrix)
    )
    for (u, v), (full_u, full_v) in zip(short, full, strict=True):
        assert u @ v == pytest.approx(full_u @ full_v)
