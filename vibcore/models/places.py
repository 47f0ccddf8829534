"""Geometry on a site's own plane, in metres: nearest neighbours, and a few points that stand for many."""

import numpy as np

from vibcore.arrays import Floats, Integers

_BLOCK = 4096


def known(points: Floats) -> Floats:
    """The distinct points that have no blank coordinate."""
    return np.unique(points[np.isfinite(points).all(axis=1)], axis=0)


def squared_gaps(points: Floats, others: Floats) -> Floats:
    """From each point to each other one, in single precision, which is ample for a smooth map and twice as fast."""
    points, others = points.astype(np.float32), others.astype(np.float32)
    total = np.square(points[:, :1] - others[:, 0])
    for axis in range(1, points.shape[1]):
        total += np.square(points[:, axis : axis + 1] - others[:, axis])
    return total


def nearest(points: Floats, others: Floats) -> tuple[Floats, Integers]:
    """The gap to the nearest other point, and its index. The gap is NaN where either is unknown."""
    gaps, which = np.full(len(points), np.nan), np.zeros(len(points), dtype=int)
    for start in range(0, len(points) if len(others) else 0, _BLOCK):
        block = slice(start, start + _BLOCK)
        squares = squared_gaps(points[block], others)
        which[block] = squares.argmin(axis=1)
        gaps[block] = np.sqrt(squares[np.arange(len(squares)), which[block]])
    return gaps, which


def spread_out(points: Floats, most: int, spacing: float = 0.0) -> Floats:
    """Up to `most` of the points, each the farthest from those before it and more than `spacing` away."""
    points = known(points)
    chosen: list[int] = []
    gaps = np.full(len(points), np.inf)
    while len(chosen) < min(most, len(points)) and gaps.max() > spacing:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.linalg.norm(points - points[chosen[-1]], axis=1))
    return points[chosen]


def interpolate(points: Floats, surveyed: Floats) -> Floats:
    """Inverse-distance heights from rows of (east, north, height)."""
    heights = np.empty(len(points))
    for start in range(0, len(points), _BLOCK):
        weights = np.square(1 / (squared_gaps(points[start : start + _BLOCK], surveyed[:, :2]) + 1))
        heights[start : start + _BLOCK] = weights @ surveyed[:, 2] / weights.sum(axis=1, dtype=float)
    return heights
