"""Results laid out as the two papers print them."""

import polars as pl

from howsaid.report.results import Tables


def paper_tables(section: str, tables: Tables) -> Tables:
    if section == "summary":
        return _ensemble_tables(tables["scores"])
    if section == "audits" and len(tables.get("resynthesis", ())):
        scores = tables["resynthesis"].with_columns(
            column=pl.col("output") + " " + pl.col("metric")
        )
        return {"table1": scores.pivot("column", index=["condition", "subject"], values="score")}
    return {}


def _ensemble_tables(scores: pl.DataFrame) -> Tables:
    """Table 1 has the members, Table 2 each rule over each subset, as UA / WA in percent."""
    parts = pl.col("system").str.split("/").list
    ua, wa = ((100 * pl.col(name)).round(1) for name in ("ua", "wa"))
    scores = scores.with_columns(
        cell=pl.format("{} / {}", ua, wa), members=parts.first(), rule=parts.last()
    )
    singles = scores.filter(pl.col("kind").is_in(["member", "final"])).with_columns(
        column=pl.col("system") + " UA / WA"
    )
    tables = {"table1": singles.pivot("column", index=["task", "protocol"], values="cell")}
    if len(fused := scores.filter(kind="fusion")):
        tables["table2"] = fused.pivot("rule", index=["task", "protocol", "members"], values="cell")
    return tables
