"""Fusion under conflict: what members and rules do where the grid's words and tone disagree."""

from typing import Any

import numpy as np
import polars as pl

from howsaid.audit.predictions import said_about, table_of
from howsaid.metrics import ratio, uncertainty
from howsaid.resampling import Bootstrap
from howsaid.systems import parts_of


def conflict(
    predictions: pl.DataFrame, grid: pl.DataFrame, seed: int
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each classifier's rise in uncertainty, and which member each fusion follows.

    Only labels that both words and tone carry count, so each occurs in agreement and in conflict.
    """
    shared = list(set(grid["polarity"]) & set(grid["tone_label"].drop_nulls()))
    counts = (grid["polarity"].is_in(shared) & grid["tone_label"].is_in(shared)).fill_null(False)
    rows = np.flatnonzero(counts) if len(shared) > 1 else np.zeros(0, int)
    cells = grid[rows]
    clash = (cells["polarity"] != cells["tone_label"]).to_numpy()
    subjects = predictions.filter("categorical")["subject"].unique(maintain_order=True).to_list()
    said = {
        s.subject: s.values[rows] for s in said_about(predictions, "grid", subjects) if len(rows)
    }
    rises = [
        {"subject": name} | _rise(uncertainty(values), clash, cells, seed)
        for name, values in said.items()
    ]
    follows = []
    for name, values in said.items():
        source, _, system = name.partition("/")
        members = {
            other: said[other].argmax(1)
            for other in said
            if other.startswith(f"{source}/") and not parts_of(other.partition("/")[2])[1]
        }
        if len(members) < 2 or name in members:
            continue
        disputed = np.ptp(list(members.values()), axis=0) > 0
        for condition, where in (("agreement", ~clash & disputed), ("conflict", clash & disputed)):
            for member, labels in members.items():
                share = (values.argmax(1) == labels)[where].mean() if where.any() else np.nan
                follows.append(
                    {
                        "subject": name,
                        "rule": parts_of(system)[1] or "final",
                        "member": member.partition("/")[2],
                    }
                    | {"condition": condition, "share": share, "clips": where.sum()}
                )
    return (
        table_of(rises, "subject", "in_agreement in_conflict rise low high"),
        table_of(follows, "subject rule member condition", "share clips").cast({"clips": pl.Int64}),
    )


def _rise(doubt: np.ndarray, clash: np.ndarray, cells: pl.DataFrame, seed: int) -> dict[str, Any]:
    """The mean, over polarities, of the rise within each: a tone's own effect then cancels."""
    units = (
        cells["sentence"]
        if cells["sentence"].n_unique() > cells["polarity"].n_unique()
        else cells["audio_key"]
    )
    labels = np.array(
        [(cells["polarity"] == p).to_numpy() for p in sorted(set(cells["polarity"]))]
    ).T
    member = np.stack([labels * ~clash[:, None], labels * clash[:, None]], axis=1).astype(float)
    terms = np.stack(
        [member * doubt[:, None, None], member], axis=1
    )  # (clip, sum or count, clash, polarity)

    def means(sums: np.ndarray) -> np.ndarray:
        return ratio(sums[..., 0, :, :], sums[..., 1, :, :]).mean(-1)

    rise, low, high = Bootstrap(units, seed).estimate(
        terms, lambda sums: np.diff(means(sums))[..., 0]
    )
    agreed, clashed = means(terms.sum(0))
    return {"in_agreement": agreed, "in_conflict": clashed, "rise": rise, "low": low, "high": high}
