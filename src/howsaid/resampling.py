"""Intervals and tests that respect groups: clips of one speaker are not independent."""

from collections.abc import Callable

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from howsaid.arrays import Array, codes

DRAWS = 2000
LEVEL = 0.95
FEWEST_SPEAKERS = 8
# Clips are pooled into this many random blocks at most, which bounds the cost and keeps the spread.
_MOST_UNITS = 4000


class Bootstrap:
    """Draws of whole units, the same for every statistic, so that comparisons are paired."""

    def __init__(self, units: Array | pl.Series, seed: int, name: str = "") -> None:
        self.name, self._rng = name, np.random.default_rng(seed)
        numbers = codes(units)
        numbers = self._rng.permutation(numbers.max() + 1)[numbers] % _MOST_UNITS
        count = numbers.max() + 1
        self._members = csr_array((np.ones(len(numbers)), (numbers, np.arange(len(numbers)))))
        self._draws = self._rng.multinomial(count, np.full(count, 1 / count), DRAWS).astype(float)
        self._signs = self._rng.choice([-1.0, 1.0], (DRAWS, count))

    @classmethod
    def over_speakers(cls, clips: pl.DataFrame, seed: int, *, allowed: bool = True) -> "Bootstrap":
        """Over speakers where there are enough of them, else over clips. `name` says which."""
        known = allowed and "speaker" in clips
        if known and clips["speaker"].drop_nulls().n_unique() >= FEWEST_SPEAKERS:
            return cls(clips["speaker"].fill_null(clips["audio_key"]), seed, "speakers")
        return cls(clips["audio_key"], seed, "clips")

    def estimate(
        self, terms: Array, statistic: Callable[[Array], Array]
    ) -> tuple[float, float, float]:
        """`statistic` of the sum of per-clip `terms`, and its percentile interval."""
        sums = self._members @ terms.reshape(len(terms), -1)
        drawn = statistic((self._draws @ sums).reshape(DRAWS, *terms.shape[1:]))
        return float(statistic(sums.sum(0).reshape(terms.shape[1:]))), *interval(drawn)

    def mean(self, values: Array) -> tuple[float, float, float]:
        terms = np.stack([values, np.ones(len(values))], axis=1)
        return self.estimate(terms, lambda sums: sums[..., 0] / sums[..., 1])

    def sign_test(self, differences: Array) -> float:
        """Two-sided p that per-clip paired differences sum to 0, by flipping whole units' signs."""
        sums = self._members @ differences
        extreme = np.abs(self._signs @ sums) >= abs(sums.sum()) - 1e-12
        return float((1 + extreme.sum()) / (1 + DRAWS))


def interval(drawn: Array) -> tuple[float, float]:
    defined = drawn[np.isfinite(drawn)]
    if not len(defined):
        return np.nan, np.nan
    low, high = np.quantile(defined, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    return float(low), float(high)


def holm(p_values: Array) -> Array:
    """Adjust a family of p values so that the chance of any false finding is bounded.

    >>> holm(np.array([0.01, 0.04, 0.03])).round(2).tolist()
    [0.03, 0.06, 0.06]
    """
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
