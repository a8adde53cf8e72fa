"""Which rows of a large table a reader sees first."""

import polars as pl

from howsaid.report.results import Tables
from howsaid.systems import ALL_CLASSES

_OUTPUTS_SHOWN = 3


def main_systems(scores: pl.DataFrame) -> pl.DataFrame:
    """`final`, the members, and what is made of all members together."""
    members = "+".join(scores.filter(kind="member")["system"])
    return scores.filter(
        ~pl.col("system").str.contains("/") | pl.col("system").str.starts_with(f"{members}/")
    )


def overall(table: pl.DataFrame) -> pl.DataFrame:
    """For a classifier, the row for all classes in place of one for each."""
    whole = pl.col("output") == ALL_CLASSES
    return table.filter(whole | ~whole.any().over("subject"))


def telling(table: pl.DataFrame, tables: Tables) -> pl.DataFrame:
    """Of a subject with many outputs, the two that differ most between polarities."""
    means = next(tables[name] for name in ("checklist", "grid", "erasure") if name in tables)
    if "polarity" in means:
        by_polarity = means.group_by("subject", "output", "polarity").agg(pl.mean("mean"))
        moved = by_polarity.group_by("subject", "output").agg(size=pl.max("mean") - pl.min("mean"))
    else:
        effects = means.filter(measure="effect").group_by("subject", "output")
        moved = effects.agg(size=pl.col("value").abs().max())
    rank = pl.col("size").rank("ordinal", descending=True).over("subject")
    kept = moved.sort("subject", "output").filter(
        (pl.len().over("subject") <= _OUTPUTS_SHOWN) | (rank <= 2)
    )
    return table.join(kept, on=["subject", "output"], how="semi", maintain_order="left")
