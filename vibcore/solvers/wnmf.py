"""Weighted non-negative matrix factorisation: A ≈ UV with U, V ≥ 0, minimising Σ W∘(A − UV)².

Weights are non-negative reals. A cell of weight 0 is unmeasured, and what it holds (NaN, say) is never read.
"""

from collections.abc import Sequence

import numpy as np

from vibcore.arrays import Flags, Floats, Integers

Factors = tuple[Floats, Floats]
"""U [rows, rank] and V [rank, columns]."""

_TINY = 1e-12


def loss(matrix: Floats, weights: Floats, u: Floats, v: Floats) -> float:
    """The masked loss, Eq. 4 of the WNMF paper."""
    return float((weights * (_measured(matrix, weights) - u @ v) ** 2).sum())


def factorise_each(
    matrix: Floats,
    weights: Floats,
    ranks: Sequence[int],
    *,
    ridge: float = 0.0,
    iterations: int = 100,
    warm_up: int = 0,
    seed: int = 0,
) -> list[Factors]:
    """One factorisation per rank, all in one batch. Repeat a rank for several random starts.

    It minimises the masked loss + ridge·(‖U‖² + ‖V‖²).
    `matrix` and `weights` may also be stacks, with one layer per rank. The method is coordinate descent (HALS) with
    momentum, which is dropped whenever the loss rises (Ang and Gillis 2019). A narrow matrix with few gaps converges
    far sooner after about 100 `warm_up` steps, and then needs only a few iterations.

    >>> [(u, v)] = factorise_each(np.outer([1.0, 2, 3], [1, 10]), np.array([[1, 1], [1, 1], [1, 0]]), [1])
    >>> round(float((u @ v)[2, 1]), 3)
    30.0
    """
    given = np.atleast_2d(weights).astype(float)
    matrix, weights = _prepared(matrix, weights)
    weighted = weights * matrix
    by_row = [np.ascontiguousarray(array.mT) for array in (given, weighted)]
    u, v = _start(matrix, weights, ranks, seed)
    if warm_up:
        u, v = _warm_up(matrix, weights, u, v, ridge, warm_up)
    fitted, u_ahead, v_ahead = u, u, v
    momentum, last = np.full((len(ranks), 1, 1), 0.5), np.inf
    for _ in range(iterations):
        u_next = _descend(*_normal_equations(v_ahead, *by_row), u_ahead, ridge)
        u_ahead = np.maximum(u_next + momentum * (u_next - u), 0)
        gram, moment = _normal_equations(u_ahead, given, weighted)
        v_next = _descend(gram, moment, v_ahead, ridge)
        u, v_ahead, v = u_next, np.maximum(v_next + momentum * (v_next - v), 0), v_next
        # The loss less a constant, from the small normal equations and not the whole matrix.
        now = (v * (np.einsum("bkln,bln->bkn", gram, v) + ridge * v - 2 * moment)).sum(axis=(1, 2), keepdims=True)
        if ridge:
            now += ridge * np.einsum("bkm,bkm->b", u_ahead, u_ahead)[:, None, None]
        rose, last = now > last, now
        momentum = np.where(rose, momentum / 1.5, np.minimum(momentum * 1.05, 0.98))
        fitted = u_ahead
        if rose.any():
            u_ahead, v_ahead = np.where(rose, u, u_ahead), np.where(rose, v, v_ahead)
    return _unstacked(fitted, v, ranks)


def multiplicative(
    matrix: Floats,
    weights: Floats | Flags,
    ranks: Sequence[int],
    *,
    iterations: int = 1000,
    seed: int = 0,
    start: Sequence[Factors] = (),
) -> list[Factors]:
    """As `factorise_each`, by the WNMF paper's own updates (Eqs. 6 and 7), which never raise the loss.

    U ← U ∘ ((W∘A)Vᵀ) / ((W∘UV)Vᵀ), then V ← V ∘ (Uᵀ(W∘A)) / (Uᵀ(W∘UV)). `start` carries on from an earlier result.
    """
    matrix, weights = _prepared(matrix, weights)
    u, v = _start(matrix, weights, ranks, seed)
    for layer, (own_u, own_v) in enumerate(start):
        u[layer, : len(own_v)], v[layer, : len(own_v)] = own_u.T, own_v
    weights, weighted = np.ascontiguousarray(weights.mT), np.ascontiguousarray((weights * matrix).mT)
    for step in range(iterations):
        u *= (v @ weighted) / (v @ (weights * (v.mT @ u)) + _TINY**2)
        v *= (u @ weighted.mT) / (u @ (weights * (v.mT @ u)).mT + _TINY**2)
        if step % 50 == 49:  # Entries on their way to 0 would turn subnormal, which is slow.
            u[u < 1e-100], v[v < 1e-100] = 0, 0
    return _unstacked(u, v, ranks)


def fold_in(rows: Floats, weights: Floats, v: Floats, ridge: float = 0.0) -> Floats:
    """U for new rows with V held fixed. Each row's answer is exact, so it does not depend on the other rows.

    `weights` is one row for all, or a row each. The method is block principal pivoting (Kim and Park 2011).

    >>> fold_in(np.array([[2.0, np.nan]]), np.array([1, 0]), np.array([[1.0, 10]])).round(6).tolist()
    [[2.0]]
    """
    rank, identity = len(v), np.eye(len(v))
    moment = (weights * _measured(rows, weights)) @ v.T
    gram = (np.atleast_2d(weights) @ (v[:, None] * v).reshape(rank * rank, -1).T).reshape(-1, rank, rank)
    gram = gram * (1 + 1e-10 * identity) + (ridge + _TINY) * identity
    gram = np.broadcast_to(gram, (len(rows), rank, rank))
    u, free = np.zeros_like(moment), np.ones(moment.shape, bool)
    open_rows: Integers = np.arange(len(rows))
    for attempt in range(50 * rank):
        system = np.where(free[:, None] & free[..., None], gram, identity)
        u[open_rows] = trial = np.linalg.solve(system, (moment * free)[..., None])[..., 0]
        wrong = np.where(free, trial < 0, np.matvec(gram, trial) < moment * (1 - 1e-12))
        if attempt >= 5:  # Swapping one variable at a time cannot cycle.
            wrong &= wrong.cumsum(axis=1) == 1
        unsolved = wrong.any(axis=1)
        if not unsolved.any():
            break
        open_rows, gram, moment = open_rows[unsolved], gram[unsolved], moment[unsolved]
        free = (free ^ wrong)[unsolved]
    return np.maximum(u, 0)


def _measured(matrix: Floats, weights: Floats | Flags) -> Floats:
    return np.where(weights > 0, matrix, 0.0)


def _prepared(matrix: Floats, weights: Floats | Flags) -> tuple[Floats, Floats]:
    matrix = _measured(matrix, weights)
    return matrix, np.broadcast_to(weights, matrix.shape).astype(float)


def _unstacked(u: Floats, v: Floats, ranks: Sequence[int]) -> list[Factors]:
    return [(u[layer, :rank].T, v[layer, :rank]) for layer, rank in enumerate(ranks)]


def _start(matrix: Floats, weights: Floats, ranks: Sequence[int], seed: int) -> Factors:
    """Random Uᵀ and V, stacked, whose product has the columns' means. Components past a layer's rank stay 0."""
    random = np.random.default_rng(seed)
    rows, columns = matrix.shape[-2:]
    used = (np.arange(max(ranks)) < np.array(ranks)[:, None])[..., None]
    u, v = (random.random((len(ranks), max(ranks), size)) * used for size in (rows, columns))
    means = (weights * matrix).sum(axis=-2, keepdims=True) / (weights.sum(axis=-2, keepdims=True) + _TINY)
    return u, v * means / (u.mean(axis=2)[:, None] @ v)


def _warm_up(matrix: Floats, weights: Floats, u: Floats, v: Floats, ridge: float, steps: int) -> Factors:
    """Alternating directions (Xu, Yin, Wen and Zhang 2012): cheap steps that alike components do not slow down."""
    balance = np.sqrt((np.linalg.norm(v, axis=2) + _TINY) / (np.linalg.norm(u, axis=2) + _TINY))[..., None]
    u, v = u * balance, v / balance
    heaviest = weights.max() + _TINY
    kept, guessed = weights / heaviest * matrix, 1 - weights / heaviest
    whole, free_v, owed_u, owed_v = kept + guessed * (u.mT @ v), v, np.zeros_like(u), np.zeros_like(v)
    pull = 0.015 * np.linalg.norm(whole, axis=(1, 2), keepdims=True) + _TINY
    diagonal = (pull + ridge / heaviest) * np.eye(u.shape[1])
    for _ in range(steps):
        free_u = np.linalg.inv(free_v @ free_v.mT + diagonal) @ (free_v @ whole.mT + pull * (u - owed_u))
        free_v = np.linalg.inv(free_u @ free_u.mT + diagonal) @ (free_u @ whole + pull * (v - owed_v))
        whole = kept + guessed * (free_u.mT @ free_v)
        owed_u, owed_v = owed_u + free_u, owed_v + free_v
        u, v = np.maximum(owed_u, 0), np.maximum(owed_v, 0)
        owed_u, owed_v = owed_u - u, owed_v - v
    return u, v


def _normal_equations(fixed: Floats, weights: Floats, weighted: Floats) -> tuple[Floats, Floats]:
    """For each column of the matrix, its Gram matrix [batch, rank, rank, column] and moment [batch, rank, column]."""
    batch, rank, _ = fixed.shape
    # With one weight for each row, as in a forecast, all the Gram matrices are multiples of one.
    if weights.shape[-1] == 1:
        return ((fixed * weights.mT) @ fixed.mT)[..., None], fixed @ weighted
    if weights.shape[-2] == 1:
        return (fixed @ fixed.mT)[..., None] * weights[..., None, :], fixed @ weighted
    products = (fixed[:, None] * fixed[:, :, None]).reshape(batch, rank * rank, -1)
    return (products @ weights).reshape(batch, rank, rank, -1), fixed @ weighted


def _descend(gram: Floats, moment: Floats, start: Floats, ridge: float) -> Floats:
    """One sweep of exact coordinate steps."""
    factor = start.copy()
    curvature = np.einsum("bkkn->bkn", gram)
    # The tiny pull towards the start leaves an idle component as it was, so that it can come back.
    curvature = curvature + _TINY
    offset, scale = moment + curvature * factor, 1 / (curvature + ridge)
    for k in range(factor.shape[1]):
        step = offset[:, k] - np.einsum("bln,bln->bn", gram[:, k], factor)
        step *= scale[:, k]
        np.maximum(step, 0, out=factor[:, k])
    return factor
