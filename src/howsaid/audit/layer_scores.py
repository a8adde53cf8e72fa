"""Probe 3's tables: RMSE and R², the ratio between subjects, and the negation correlations."""

from itertools import combinations

import numpy as np
import polars as pl

from howsaid import metrics
from howsaid.audit.predictions import said_about, table_of
from howsaid.resampling import Bootstrap

_CELL = ["layer", "family", "feature", "probe"]


def layer_scores(errors: pl.DataFrame) -> pl.DataFrame:
    """`selectivity` is a probe's R² less its control's."""
    squared = (
        pl.col("errors").list.eval(pl.element().cast(pl.Float64).fill_nan(None) ** 2).list.mean()
    )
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
            estimate = bootstrap.estimate(
                terms, lambda s: 100 * np.sqrt(metrics.ratio(s[..., 0], s[..., 1]))
            )
            rows.append(
                row
                | {"baseline": baseline, "interval_over": bootstrap.name}
                | dict(zip(("ratio", "low", "high"), estimate, strict=True))
            )
    table = table_of(
        rows, "subject baseline family feature probe interval_over", "layer ratio low high"
    )
    return table.cast({"layer": pl.Int32})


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
