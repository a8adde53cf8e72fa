"""The one table that every subject writes: `subject`, `clipset`, `clip`, `output`, `value`.

`clip` is the row in the clip set. For a classifier, each class is an output whose value is its
probability, `categorical` is true, and `target` names the label column.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from howsaid.arrays import Array
from howsaid.corpora.manifest import refuse_near_twins
from howsaid.spelling import column_name
from howsaid.subjects.card import Card
from howsaid.tables import numbers


class Said(NamedTuple):
    """What one subject said about one clip set."""

    subject: str
    outputs: list[str]
    categorical: bool
    target: str | None
    values: Array  # (clip, output)

    @classmethod
    def by(cls, subject: str, card: Card, values: Array) -> "Said":
        return cls(subject, card.outputs, card.categorical, card.target, values)

    def table(self, clipset: str) -> pl.DataFrame:
        clips, outputs = self.values.shape
        return pl.DataFrame(
            {
                "subject": self.subject,
                "clipset": clipset,
                "clip": np.repeat(np.arange(clips), outputs),
                "output": self.outputs * clips,
                "value": self.values.ravel().astype(float),
                "categorical": self.categorical,
                "target": pl.Series([self.target] * (clips * outputs), dtype=pl.String),
            }
        )

    def truth(self, clips: pl.DataFrame) -> Array:
        """Labels shaped like `values`: one-hot for classes, and NaN where there is none."""
        truth = np.full(self.values.shape, np.nan)
        if not self.categorical:
            for index, output in enumerate(self.outputs):
                if output in clips:
                    truth[:, index] = numbers(clips, output).to_numpy()
        elif self.target in clips.columns:
            refuse_near_twins(clips, str(self.target))
            index_of = {column_name(name): index for index, name in enumerate(self.outputs)}
            for row, label in enumerate(clips[str(self.target)].cast(pl.String)):
                if label is not None and column_name(label) in index_of:
                    truth[row] = np.arange(len(self.outputs)) == index_of[column_name(label)]
        return truth


def said_about(predictions: pl.DataFrame, clipset: str, subjects: list[str]) -> Iterator[Said]:
    for subject in subjects:
        rows = predictions.filter(clipset=clipset, subject=subject)
        if len(rows):
            outputs = rows["output"].unique(maintain_order=True).to_list()
            values = rows["value"].to_numpy().reshape(-1, len(outputs))
            yield Said(subject, outputs, rows["categorical"][0], rows["target"][0], values)


def table_of(
    rows: list[dict], text: str, numeric: str = "", *, counts: str = "", flags: str = ""
) -> pl.DataFrame:
    """A result table with these columns, named by spaces, even when it has no rows."""
    kinds = (text, pl.String), (numeric, pl.Float64), (counts, pl.Int32), (flags, pl.Boolean)
    schema = {name: dtype for names, dtype in kinds for name in names.split()}
    return pl.DataFrame(rows, schema=schema).fill_nan(None)
