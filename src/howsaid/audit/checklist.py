"""Probe 2: predictions on the spoken suite. The word is the unit, since its sentences are alike."""

import warnings
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy import stats

from howsaid.audit.predictions import said_about, table_of
from howsaid.resampling import LEVEL, Bootstrap, holm
from howsaid.text.suite import POLARITIES, TESTS

Group = tuple[str, str]  # A test and a polarity.


class Contrast(NamedTuple):
    name: str
    first: Group
    second: Group


WORD_EFFECT = "context: positive - negative"
_PAIRS = [("positive", "negative"), ("positive", "neutral"), ("neutral", "negative")]
CONTRASTS = [
    *(Contrast(f"{t}: {a} - {b}", (t, a), (t, b)) for t in ("alone", "context") for a, b in _PAIRS),
    *(
        Contrast(f"{polarity}: {test} - context", (test, polarity), ("context", polarity))
        for test in ("negated", "intensified", "reduced")
        for polarity in POLARITIES
    ),
]


def analyse(
    predictions: pl.DataFrame,
    suite: pl.DataFrame,
    subjects: list[str],
    error_rate: float,
    seed: int,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each group's mean, and the contrasts, corrected together over all of a subject's outputs."""
    means, contrasts = [], []
    for said in said_about(predictions, "checklist", subjects):
        family = []
        for output, values in zip(said.outputs, said.values.T, strict=True):
            table = suite.select("test", "polarity", "word", "voice", value=pl.Series(values))
            groups = table.partition_by("test", "polarity", as_dict=True)
            labels = {"subject": said.subject, "output": output}
            means += [labels | row for row in _means(groups, seed)]
            family += [labels | row for row in _contrasts(groups)]
        for row, adjusted in zip(family, holm(np.array([row["p"] for row in family])), strict=True):
            contrasts.append(
                row | {"p_adjusted": adjusted, "flagged": bool(adjusted <= error_rate)}
            )
    return (
        table_of(
            means,
            "subject output test polarity",
            "mean low high spread_low spread_high",
            counts="words clips",
        ),
        table_of(
            contrasts,
            "subject output contrast",
            "difference low high p p_adjusted p_by_clip",
            counts="voices voices_agreeing",
            flags="flagged",
        ),
    )


def _by(column: str, group: pl.DataFrame) -> pl.DataFrame:
    return group.group_by(column).agg(pl.mean("value")).sort(column)


def _means(groups: dict[Any, pl.DataFrame], seed: int) -> Iterator[dict[str, Any]]:
    """`low` and `high` bound the mean; the spread is the paper's, 5% to 95% of the predictions."""
    for test, polarity in product(TESTS, POLARITIES):
        if (group := groups.get((test, polarity))) is None:
            continue
        words = _by("word", group)
        mean, low, high = Bootstrap(words["word"], seed).mean(words["value"].to_numpy())
        spread_low, spread_high = np.quantile(group["value"], [0.05, 0.95])
        yield {
            "test": test,
            "polarity": polarity,
            "mean": mean,
            "low": low,
            "high": high,
            "spread_low": spread_low,
            "spread_high": spread_high,
            "words": len(words),
            "clips": len(group),
        }


def _contrasts(groups: dict[Any, pl.DataFrame]) -> Iterator[dict[str, Any]]:
    for name, first, second in CONTRASTS:
        if first not in groups or second not in groups:
            continue
        a, b = _by("word", groups[first]), _by("word", groups[second])
        paired = first[1] == second[1]
        if paired:
            both = a.join(b, on="word", maintain_order="left")
            a, b = both.select("value"), both.select(value="value_right")
        if min(len(a), len(b)) < 2:
            continue
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Equal values.
            samples = a["value"].to_numpy(), b["value"].to_numpy()
            test = (
                stats.ttest_rel(*samples) if paired else stats.ttest_ind(*samples, equal_var=False)
            )
            low, high = test.confidence_interval(LEVEL)
            by_clip = stats.ttest_ind(groups[first]["value"], groups[second]["value"])
        difference = samples[0].mean() - samples[1].mean()
        by_voice = _by("voice", groups[first])["value"] - _by("voice", groups[second])["value"]
        yield {
            "contrast": name,
            "difference": difference,
            "low": low,
            "high": high,
            "p": test.pvalue if np.isfinite(test.pvalue) and abs(difference) > 1e-9 else 1.0,
            "p_by_clip": by_clip.pvalue,
            "voices": len(by_voice),
            "voices_agreeing": (by_voice * difference > 0).sum(),
        }
