"""Probe 1: a subject's score against the original labels, on any version of the clips."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from howsaid import metrics
from howsaid.audit.predictions import Said, said_about, table_of
from howsaid.errors import InputError
from howsaid.resampling import LEVEL, Bootstrap

CONDITIONS = ("original", "resynthesised", "wordless")
_SHUFFLES = 500


def score_conditions(
    predictions: pl.DataFrame,
    clips: pl.DataFrame,
    subjects: list[str],
    foreign: list[str],
    seed: int,
) -> pl.DataFrame:
    """`foreign` subjects were not trained in this study, so their scale is checked."""
    for said in said_about(predictions, "original", foreign):
        _require_same_scale(said, clips)
    rows = [
        {"subject": subject, "condition": condition, **row}
        for subject in subjects
        for condition in CONDITIONS
        for said in said_about(predictions, condition, [subject])
        for row in score(said, clips, seed)
    ]
    return score_table(rows, "condition")


def score_test_set(
    name: str, clips: pl.DataFrame, predicted: pl.DataFrame, protocol: str, seed: int
) -> dict[str, pl.DataFrame]:
    """A trained regressor's scores, and its predictions beside the truth."""
    said = Said(name, predicted.columns, False, None, predicted.to_numpy())
    scores = score_table([{"subject": name, **row} for row in score(said, clips, seed)])
    known = [column for column in ("file", "start", "end", "speaker") if column in clips]
    pairs = (
        clips.select(*known, output=pl.lit(output), truth=output, prediction=predicted[output])
        for output in predicted.columns
    )
    return {
        "scores": scores.with_columns(protocol=pl.lit(protocol)),
        "predictions": pl.concat(pairs),
    }


def score_table(rows: list[dict[str, Any]], *keys: str) -> pl.DataFrame:
    text = " ".join(["subject output", *keys, "metric interval_over"])
    return table_of(rows, text, "score low high floor correlation", counts="clips")


def score(said: Said, clips: pl.DataFrame, seed: int) -> Iterator[dict[str, Any]]:
    """CCC for each output, or UA. `floor` is what shuffled labels stay under 95 times in 100."""
    truth, rng = said.truth(clips), np.random.default_rng(seed)
    for index, output in enumerate([said.target] if said.categorical else said.outputs):
        labelled = np.flatnonzero(np.isfinite(truth[:, index]))
        if len(labelled) < 3:
            continue
        bootstrap = Bootstrap.over_speakers(clips[labelled], seed, allowed=output != "speaker")
        row: dict[str, Any] = {"output": output, "interval_over": bootstrap.name}
        row["clips"] = len(labelled)
        if said.categorical:
            y, given = truth[labelled].argmax(1), said.values[labelled].argmax(1)
            row["metric"], measure = "UA", metrics.ua
            value, low, high = bootstrap.estimate(metrics.hits(y, given == y), metrics.ua_of_hits)
        else:
            y, given = truth[labelled, index], said.values[labelled, index]
            row["metric"], measure = "CCC", metrics.ccc
            terms = metrics.moments(y, given)
            value, low, high = bootstrap.estimate(terms, metrics.ccc_of_moments)
            row["correlation"] = float(metrics.correlation_of_moments(terms.sum(0)))
        floor = np.quantile([measure(rng.permutation(y), given) for _ in range(_SHUFFLES)], LEVEL)
        yield row | {"score": value, "low": low, "high": high, "floor": floor}


def _require_same_scale(said: Said, clips: pl.DataFrame) -> None:
    """CCC and UA would be low for a reason that has nothing to do with the model."""
    truth = said.truth(clips)
    if said.categorical:
        if said.target in clips.columns and np.isnan(truth).all():
            raise InputError(
                f"No {said.target} label is one of {said.subject}'s classes "
                f"({', '.join(said.outputs)}). Rename the corpus's labels with map."
            )
        return
    for output, labels, values in zip(said.outputs, truth.T, said.values.T, strict=True):
        labels = labels[np.isfinite(labels)]
        if (
            len(labels)
            and _on_unit_scale(labels) != _on_unit_scale(values)
            and (not labels.min() <= values.mean() <= labels.max() or labels.min() < -0.25)
        ):
            raise InputError(
                f"{said.subject} predicts {output} from {values.min():.2g} to {values.max():.2g}, "
                f"but the labels run from {labels.min():g} to {labels.max():g}. Put both on one "
                f"scale; ranges: {{{output}: [LOW, HIGH]}} scales the corpus's to 0..1."
            )


def _on_unit_scale(values: np.ndarray) -> bool:
    return bool(values.min() > -0.25 and values.max() < 1.25)
