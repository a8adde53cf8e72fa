"""Probe 3's tables: RMSE and R², the ratio between subjects, and the negation correlations."""

from itertools import combinations

import numpy as np
import polars as pl

from howsaid import metrics
from howsaid.arrays import Array
from howsaid.audit.predictions import said_about, table_of
from howsaid.resampling import Bootstrap

_CELL = ["layer", "family", "feature", "probe"]


def layer_scores(errors: pl.DataFrame) -> pl.DataFrame:
    """`selectivity` is a probe's R² less its control's."""
    square = pl.element().cast(pl.Float64).fill_nan(None) ** 2
    squared = pl.col("errors").list.eval(square).list.mean()
    scores = errors.select(
        "subject",
        *_CELL,
        rmse=squared.sqrt(),
        r2=pl.when(pl.col("variance") > 0).then(1 - squared / pl.col("variance")),
        status=pl.when(pl.col("errors").is_null())
        .then(pl.lit("does not vary"))
        .otherwise(pl.lit("scored")),
    )
    control = (
        pl.col("r2")
        .filter(pl.col("probe") == "control")
        .first()
        .over("subject", "layer", "feature")
    )
    return scores.with_columns(
        selectivity=pl.when(pl.col("probe").is_in(["ridge", "network"])).then(
            pl.col("r2") - control
        )
    )


def rmse_ratios(errors: pl.DataFrame, test: pl.DataFrame, seed: int) -> pl.DataFrame:
    """100 RMSE(subject) / RMSE(baseline), for each subject against each listed after it."""
    errors = errors.filter(pl.col("probe").is_in(["ridge", "network"])).drop_nulls("errors")
    bootstrap, rows = Bootstrap.over_speakers(test, seed), []
    for subject, baseline in combinations(errors["subject"].unique(maintain_order=True), 2):
        both = errors.filter(subject=subject).join(
            errors.filter(subject=baseline), on=_CELL, maintain_order="left"
        )
        for row in both.iter_rows(named=True):
            terms = np.nan_to_num(np.array([row["errors"], row["errors_right"]], float).T ** 2)
            ratio, low, high = bootstrap.estimate(terms, _percent_of_rmse)
            named = {"baseline": baseline, "interval_over": bootstrap.name}
            cell = {key: row[key] for key in ("subject", *_CELL)}
            rows.append(cell | named | {"ratio": ratio, "low": low, "high": high})
    text = "subject baseline family feature probe interval_over"
    return table_of(rows, text, "ratio low high", counts="layer")


def _percent_of_rmse(sums: Array) -> Array:
    return 100 * np.sqrt(metrics.ratio(sums[..., 0], sums[..., 1]))


def negation_correlations(
    predictions: pl.DataFrame,
    clips: pl.DataFrame,
    negations: pl.Series,
    subjects: list[str],
    seed: int,
) -> pl.DataFrame:
    """Pearson's r of the negation count with the label, and with the error (truth - prediction)."""
    rows = []
    for said in said_about(predictions, "original", subjects):
        for output, truth, values in zip(
            said.outputs, said.truth(clips).T, said.values.T, strict=True
        ):
            known = np.flatnonzero(np.isfinite(truth))
            if len(known) < 3:
                continue
            bootstrap = Bootstrap.over_speakers(clips[known], seed)
            for against, other in (("label", truth), ("error", truth - values)):
                terms = metrics.moments(negations.to_numpy()[known], other[known])
                r, low, high = bootstrap.estimate(terms, metrics.correlation_of_moments)
                rows.append(
                    {"subject": said.subject, "output": output, "against": against}
                    | {"r": r, "low": low, "high": high}
                )
    return table_of(rows, "subject output against", "r low high")
