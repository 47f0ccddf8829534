"""Ways of leaving readings out. Readings of one blast share its luck, so no split is by row."""

from collections.abc import Iterator

import numpy as np

from vibcore.arrays import Flags, Integers


def group_folds(groups: Integers, count: int, seed: int) -> Iterator[Flags]:
    """The rows to leave out, fold by fold, with each group whole. Rows of group −1 are never left out."""
    names, member = np.unique(groups[groups >= 0], return_inverse=True)
    if len(names) < 2:
        return
    fold = np.full(len(groups), -1)
    fold[groups >= 0] = (np.random.default_rng(seed).permutation(len(names)) % count)[member]
    for number in range(min(count, len(names))):
        yield fold == number
