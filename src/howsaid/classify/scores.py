"""A task's tables, from its predictions alone."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from howsaid import metrics
from howsaid.arrays import Array
from howsaid.resampling import LEVEL, Bootstrap, holm
from howsaid.systems import FINAL, ORACLE_RULE, PAPER_RULES, parts_of

CEILING_RULE = "any-oracle"  # Right where any member is right.
_CURVE_POINTS = 100


class _Answers(NamedTuple):
    """One system's answers, in the order of clips that all systems share."""

    table: pl.DataFrame
    truth: Array
    probabilities: Array
    right: Array


def kind_of(system: str) -> str:
    rule = parts_of(system)[1]
    if rule in (ORACLE_RULE, CEILING_RULE):
        return "oracle"
    return "fusion" if rule else FINAL if system == FINAL else "member"


def score_task(
    predictions: pl.DataFrame, *, protocol: str, by_speaker: bool, seed: int
) -> dict[str, pl.DataFrame]:
    """`protocol` names anything that sets these scores apart, and is repeated beside each."""
    columns = [name for name in predictions.columns if name.startswith("p_")]
    index = {name[2:]: position for position, name in enumerate(columns)}
    systems = {}
    for (system,), rows in predictions.partition_by("system", as_dict=True).items():
        table = rows.sort("audio_key", "file", "start", "end", "truth")
        truth = table["truth"].replace_strict(index).to_numpy()
        right = (table["truth"] == table["prediction"]).to_numpy()
        systems[system] = _Answers(table, truth, table.select(columns).to_numpy(), right)
    shown = {name: a for name, a in systems.items() if kind_of(name) in (FINAL, "member")}
    bootstrap = Bootstrap.over_speakers(systems[FINAL].table, seed, allowed=by_speaker)
    tables = {
        "scores": _scores(systems, bootstrap),
        "groups": pl.DataFrame(list(_groups(shown)), schema=_GROUP_SCHEMA),
        "reliability": pl.concat(_reliability(name, a) for name, a in shown.items()),
        "risk_coverage": pl.concat(_risk_coverage(name, a) for name, a in shown.items()),
    }
    return {
        name: table.fill_nan(None).with_columns(protocol=pl.lit(protocol))
        for name, table in tables.items()
    }


def count_wins(scores: pl.DataFrame) -> pl.DataFrame:
    """How often each rule's UA or WA is above that of its task's best single member."""
    long = scores.unpivot(["ua", "wa"], index=["task", "system", "kind"])
    best = pl.col("value").filter(pl.col("kind") == "member").max().over("task", "variable")
    fused = long.with_columns(win=pl.col("value") > best + 1e-12).filter(kind="fusion")
    rule = pl.col("system").str.split("/").list.last().alias("rule")
    wins = fused.group_by(rule).agg(wins=pl.sum("win"), comparisons=pl.len())
    order = {name: rank for rank, name in enumerate(PAPER_RULES)}
    return wins.sort(pl.col("rule").replace_strict(order, default=len(order)), "rule")


def _scores(systems: Mapping[str, _Answers], bootstrap: Bootstrap) -> pl.DataFrame:
    truth = systems[FINAL].truth
    members = [name for name in systems if kind_of(name) == "member"]
    weights = metrics.balanced_weights(truth) / len(truth)
    best = max(members, key=lambda name: weights @ systems[name].right)
    baseline = metrics.hits(truth, systems[best].right)
    right = {name: answers.right for name, answers in systems.items()}
    if len(members) > 1:
        right[f"{'+'.join(members)}/{CEILING_RULE}"] = np.any([right[m] for m in members], axis=0)
    rows = []
    for name, hit in right.items():
        terms = metrics.hits(truth, hit)
        ua, low, high = bootstrap.estimate(terms, metrics.ua_of_hits)
        if hit.all():  # Every resample is perfect too; this is the exact binomial bound.
            low = ((1 - LEVEL) / 2) ** (1 / len(hit))
        row = {"system": name, "kind": kind_of(name), "ua": ua, "wa": hit.mean()}
        row |= {"ua_low": low, "ua_high": high, "interval_over": bootstrap.name, "clips": len(hit)}
        if name in systems:
            row |= _calibration(systems[name])
        if row["kind"] in (FINAL, "fusion"):
            terms[:, 0] -= baseline[:, 0]
            gain, low, high = bootstrap.estimate(terms, metrics.ua_of_hits)
            p = bootstrap.sign_test(weights * (hit.astype(float) - systems[best].right))
            row |= {"best_member": best, "gain": gain, "gain_low": low, "gain_high": high, "p": p}
        rows.append(row | (_trust(systems[FINAL].table) if name == FINAL else {}))
    # `final` is one comparison, fixed beforehand. The fusions are a family.
    fusions = [row for row in rows if row["kind"] == "fusion"]
    for row, adjusted in zip(fusions, holm(np.array([row["p"] for row in fusions])), strict=True):
        row["p_adjusted"] = adjusted
    rows[0]["p_adjusted"] = rows[0]["p"]
    return pl.DataFrame(
        rows, infer_schema_length=None, schema_overrides={"answered_error": pl.Float64}
    )


def _calibration(answers: _Answers) -> dict[str, float]:
    doubt = answers.table["uncertainty"].to_numpy()
    return {
        "log_loss": metrics.log_loss(answers.truth, answers.probabilities),
        "calibration_error": metrics.calibration_error(answers.right, answers.probabilities.max(1)),
        "cohens_d": metrics.cohens_d(doubt[~answers.right], doubt[answers.right]),
    }


def _trust(table: pl.DataFrame) -> dict[str, Any]:
    return table.select(
        coverage=pl.col("prediction_set").list.contains(pl.col("truth")).mean(),
        set_size=pl.col("prediction_set").list.len().mean(),
        answered=1 - pl.mean("abstain"),
        answered_error=(pl.col("truth") != pl.col("prediction")).filter(~pl.col("abstain")).mean(),
    ).row(0, named=True)


_GROUP_SCHEMA = {
    **dict.fromkeys(("system", "by", "group"), pl.String),
    "clips": pl.Int64,
    **dict.fromkeys(("ua", "wa", "coverage", "set_size", "answered", "answered_error"), pl.Float64),
}


def _groups(systems: Mapping[str, _Answers]) -> Iterator[dict[str, Any]]:
    for name, (table, truth, probabilities, right) in systems.items():
        for by in (column for column in ("speaker", "gender", "corpus", "fold") if column in table):
            for group, rows in (
                table.with_row_index().group_by(by).agg("index").drop_nulls().sort(by).rows()
            ):
                yield {
                    "system": name,
                    "by": by,
                    "group": str(group),
                    "clips": len(rows),
                    "ua": metrics.ua(truth[rows], probabilities[rows].argmax(1)),
                    "wa": right[rows].mean(),
                    **(_trust(table[rows]) if name == FINAL else {}),
                }


def _reliability(name: str, answers: _Answers) -> pl.DataFrame:
    clips, confidence, accuracy = metrics.reliability(answers.right, answers.probabilities.max(1))
    return pl.DataFrame(
        {"system": name, "confidence": confidence, "accuracy": accuracy, "clips": clips}
    )


def _risk_coverage(name: str, answers: _Answers) -> pl.DataFrame:
    """The error among the most confident answers, as more and more are given."""
    wrong = ~answers.right[np.argsort(-answers.probabilities.max(1), kind="stable")]
    given = np.unique(np.ceil(np.linspace(0, len(wrong), _CURVE_POINTS + 1)[1:]).astype(int))
    risk = np.cumsum(wrong)[given - 1] / given
    return pl.DataFrame({"system": name, "answered": given / len(wrong), "risk": risk})
