"""The grid: an output's variance within a voice, split into words, tone and their interaction."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from howsaid.arrays import Array, codes
from howsaid.audit.predictions import Said, said_about, table_of
from howsaid.metrics import ratio
from howsaid.resampling import FEWEST_SPEAKERS, interval
from howsaid.systems import ALL_CLASSES

SHARES = ("words", "tone", "interaction", "sentiment")
_DRAWS = 500


def reliance(
    predictions: pl.DataFrame, grid: pl.DataFrame, subjects: list[str], seed: int
) -> pl.DataFrame:
    """`sentiment` is the part of `words` that polarity explains; `sd` is of all the variance."""
    rows = [
        row for said in said_about(predictions, "grid", subjects) for row in _rows(said, grid, seed)
    ]
    bounds = " ".join(f"{share}_low {share}_high" for share in SHARES)
    return table_of(rows, "subject output interval_over", f"{' '.join(SHARES)} sd {bounds}")


def variances(cells: Array, polarity: Array) -> Array:
    """(share, output) from cell means shaped (voice, sentence, tone, output)."""
    cells = cells - cells.mean((1, 2), keepdims=True)
    words, tone = cells.mean(2, keepdims=True), cells.mean(1, keepdims=True)
    alike = polarity[:, None] == polarity
    sentiment = np.einsum("st,vtxo->vsxo", alike / alike.sum(1, keepdims=True), words)
    return np.array(
        [np.square(e).mean((0, 1, 2)) for e in (words, tone, cells - words - tone, sentiment)]
    )


def _rows(said: Said, grid: pl.DataFrame, seed: int) -> Iterator[dict[str, Any]]:
    place = tuple(codes(grid[column]) for column in ("speaker", "sentence", "tone"))
    shape = tuple(axis.max() + 1 for axis in place)
    polarity = np.zeros(shape[1], int)
    polarity[place[1]] = codes(grid["polarity"])
    cell = np.ravel_multi_index(place, shape)

    def cell_means(rows: Array) -> Array:
        sums = np.stack([np.bincount(cell[rows], values) for values in said.values[rows].T], axis=1)
        return (sums / np.bincount(cell[rows])[:, None]).reshape(*shape, -1)

    def split(cells: Array) -> Array:
        parts = variances(cells, polarity)
        return np.column_stack([parts, parts.sum(1)]) if said.categorical else parts

    cells, rng = cell_means(np.arange(len(grid))), np.random.default_rng(seed)
    if np.bincount(polarity).min() > 1:
        over, draws = "sentences", (cells[:, _within(polarity, rng)] for _ in range(_DRAWS))
    elif shape[0] >= FEWEST_SPEAKERS or np.bincount(cell).min() < 2:
        picks = rng.integers(shape[0], size=(_DRAWS * (shape[0] > 1), shape[0]))
        over, draws = "speakers", (cells[speakers] for speakers in picks)
    else:
        over, draws = "clips", (cell_means(_within(cell, rng)) for _ in range(_DRAWS))
    parts = split(cells)
    drawn = np.array([_shares(split(draw)) for draw in draws]).reshape(-1, *parts.shape)
    for index, output in enumerate(said.outputs + [ALL_CLASSES] * said.categorical):
        row = {"subject": said.subject, "output": output, "interval_over": over}
        numbers = {"sd": np.sqrt(parts[:3, index].sum())}
        for position, share in enumerate(SHARES):
            numbers[share] = _shares(parts)[position, index]
            numbers[f"{share}_low"], numbers[f"{share}_high"] = interval(drawn[:, position, index])
        yield row | numbers


def _shares(parts: Array) -> Array:
    total = parts[:3].sum(0)
    return ratio(parts, np.where(total > 1e-18, total, 0))


def _within(strata: Array, rng: np.random.Generator) -> Array:
    """For each position, a random one of the same stratum."""
    counts = np.bincount(strata)
    return np.argsort(strata, kind="stable")[
        (np.cumsum(counts) - counts)[strata] + rng.integers(counts[strata])
    ]


def grid_means(predictions: pl.DataFrame, grid: pl.DataFrame, subjects: list[str]) -> pl.DataFrame:
    """The mean prediction for each polarity in each tone."""
    cells = grid.select("polarity", "tone").with_row_index("clip").cast({"clip": pl.Int64})
    own = predictions.filter(pl.col("subject").is_in(subjects), clipset="grid")
    keys = ["subject", "output", "polarity", "tone"]
    joined = own.join(cells, on="clip", maintain_order="left")
    return joined.group_by(keys, maintain_order=True).agg(mean=pl.mean("value"))
