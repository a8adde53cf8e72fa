"""Fusion under conflict: what members and rules do where the grid's words and tone disagree."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from howsaid.arrays import Array, codes
from howsaid.audit.predictions import said_about, table_of
from howsaid.metrics import ratio, uncertainty
from howsaid.resampling import Bootstrap
from howsaid.systems import FINAL, parts_of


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
    follows = [row for name in said for row in _follows(name, said, clash)]
    return (
        table_of(rises, "subject", "in_agreement in_conflict rise low high"),
        table_of(follows, "subject rule member condition", "share", counts="clips"),
    )


def _follows(name: str, said: dict[str, Array], clash: Array) -> Iterator[dict[str, Any]]:
    """How often a fusion gives each member's answer, on the clips that the members dispute."""
    source, _, system = name.partition("/")
    own = {other.partition("/")[2]: said[other] for other in said if other.startswith(f"{source}/")}
    members = {member: p.argmax(1) for member, p in own.items() if not parts_of(member)[1]}
    if len(members) < 2 or system in members:
        return
    disputed = np.ptp(list(members.values()), axis=0) > 0
    for condition, where in (("agreement", ~clash & disputed), ("conflict", clash & disputed)):
        for member, labels in members.items():
            yield {
                "subject": name,
                "rule": parts_of(system)[1] or FINAL,
                "member": member,
                "condition": condition,
                "share": float(ratio((said[name].argmax(1) == labels)[where].sum(), where.sum())),
                "clips": int(where.sum()),
            }


def _rise(doubt: Array, clash: Array, cells: pl.DataFrame, seed: int) -> dict[str, Any]:
    """The mean, over polarities, of the rise within each: a tone's own effect then cancels."""
    by_sentence = cells["sentence"].n_unique() > cells["polarity"].n_unique()
    bootstrap = Bootstrap(cells["sentence" if by_sentence else "audio_key"], seed)
    labels = np.eye(cells["polarity"].n_unique())[codes(cells["polarity"])]
    member = np.stack([labels * ~clash[:, None], labels * clash[:, None]], axis=1)
    # (clip, sum or count, clash, polarity)
    terms = np.stack([member * doubt[:, None, None], member], axis=1)

    def means(sums: Array) -> Array:
        return ratio(sums[..., 0, :, :], sums[..., 1, :, :]).mean(-1)

    rise, low, high = bootstrap.estimate(terms, lambda sums: np.diff(means(sums))[..., 0])
    agreed, clashed = means(terms.sum(0))
    return {"in_agreement": agreed, "in_conflict": clashed, "rise": rise, "low": low, "high": high}
