"""The report: one HTML file that needs no network."""

import base64
import io
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined
from ruamel.yaml import YAML

from howsaid.files import atomic, read_json
from howsaid.report import players
from howsaid.report.findings import cautions, findings
from howsaid.report.paper_tables import paper_tables
from howsaid.report.results import Results, Tables, read_tables
from howsaid.report.selection import main_systems

FOLDER = Path("results/report")
_LIBRARIES = (
    "howsaid", "snakemake", "torch", "transformers", "scikit-learn", "opensmile",
    "praat-parselmouth", "piper-tts", "spacy",
)  # fmt: skip
_MOST_ROWS = 200


class Section(NamedTuple):
    scope: str
    title: str
    lead: dict[str, pl.DataFrame]  # Tables that are shown at once.
    figures: list[tuple[str, str]]  # A caption, and PNG in base64.
    details: dict[str, pl.DataFrame]  # Tables that unfold.
    listen: str
    examples: list[players.Example]


def write_report(results: Results) -> None:
    environment = Environment(
        loader=PackageLoader("howsaid.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["cell"] = _cell
    found, weakening = list(findings(results)), list(cautions(results))
    sides = [side | {"classes": len(side["classes"]) or None} for side in results.check["sides"]]
    page = environment.get_template("index.html").render(
        study=results.study,
        findings=found,
        cautions=weakening,
        sections=[_section(results, scope, tables) for scope, tables in results.loaded.items()],
        sides=pl.DataFrame(sides, infer_schema_length=None),
        skipped=results.check["skipped"],
        most_rows=_MOST_ROWS,
        **_provenance(results),
    )
    with atomic(FOLDER / "index.html") as partial:
        partial.write_text(page, encoding="utf-8")
    lines = [*found, *(f"Note: {caution}" for caution in weakening)]
    (FOLDER / "findings.txt").write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def _section(results: Results, scope: str, tables: Tables) -> Section:
    kind, _, name = scope.partition("/")
    paper, listen, examples = paper_tables(kind, tables), "", []
    heard = results.study.report.audio and all(
        Path(path).is_file() for path in results.clips.get(scope, [])
    )
    if kind == "summary":
        lead = {
            "Single members and the final system, in percent (the ensemble paper's Table 1)": paper[
                "table1"
            ]
        }
        details = {"Every rule over every subset, UA / WA (its Table 2)": paper.get("table2")}
    elif kind == "tasks":
        lead, details = _task_tables(tables)
        if heard:
            listen = "The final system's most confident errors"
            examples = players.confident_errors(
                tables["predictions"], read_tables(results.clips[scope])[name]
            )
    elif kind == "models":
        lead, details = (
            {"Test scores": tables["scores"].drop("subject")},
            {"Learning curve": tables["curve"]},
        )
    else:
        lead, details = _audit_tables(tables, paper)
        if heard:
            listen, examples = (
                "What the subjects heard",
                players.versions(read_tables(results.clips[scope])),
            )
    folder = Path("results/figures", scope)
    figures = [
        (caption, base64.b64encode((folder / f"{figure}.png").read_bytes()).decode())
        for figure, caption in read_json(folder / "captions.json").items()
    ]
    title = f"{kind[:-1].capitalize()} {name}" if name else "All tasks"
    return Section(scope, title, _filled(lead), figures, _filled(details), listen, examples)


def _filled(tables: dict[str, Any]) -> dict[str, pl.DataFrame]:
    return {title: table for title, table in tables.items() if table is not None and len(table)}


def _task_tables(tables: Tables) -> tuple[dict[str, Any], dict[str, Any]]:
    scores, groups = tables["scores"], tables["groups"]
    shown = [
        "system",
        "ua",
        "ua_low",
        "ua_high",
        "wa",
        "gain",
        "p_adjusted",
        "calibration_error",
        "protocol",
    ]
    trust = ["coverage", "set_size", "answered", "answered_error"]
    lead = {
        (
            "Scores. Gain is in UA over the best member. An oracle uses the test labels: it is a "
            "bound, not a result"
        ): main_systems(scores).select(shown),
        (
            "The final system's prediction sets, and its answers where it does not abstain"
        ): scores.filter(kind="final").select(*trust, "protocol"),
    }
    details = {
        "The final system by speaker, gender and fold": groups.filter(system="final").drop(
            "system"
        ),
        "What the inner folds chose": tables["choices"].filter(~pl.col("system").str.contains("/")),
        "Clips with undefined features": tables["undefined"],
    }
    return lead, details


def _audit_tables(tables: Tables, paper: Tables) -> tuple[dict[str, Any], dict[str, Any]]:
    verdicts, contrasts = tables.get("verdict"), tables.get("contrasts")
    lead = {"Scores on the original, re-synthesised and wordless clips": paper.get("table1")}
    details = {
        "Verdicts and their evidence": None
        if verdicts is None
        else verdicts.select("verdict", "evidence"),
        "CheckList effects that are flagged": None
        if contrasts is None
        else contrasts.filter("flagged").drop("flagged"),
        "Erasure: effects and scores": tables.get("erasure"),
        "Uncertainty where words and tone conflict": tables.get("conflict"),
        "Correlation of the negation count with labels and errors": tables.get("negation"),
    }
    return lead, details


def _provenance(results: Results) -> dict[str, Any]:
    pins = [read_json(path) for path in results.downloads if Path(path).is_file()]
    used = {
        spec["precision"]
        for scope in results.tables
        if (card := Path("results", scope, "model", "subject.json")).is_file()
        for spec in read_json(card)["features"].values()
        if "precision" in spec
    }
    text = io.StringIO()
    YAML().dump(results.study.model_dump(mode="json", exclude_defaults=True), text)
    return {
        "versions": {name: version(name) for name in _LIBRARIES},
        "pins": pl.DataFrame(
            [{key: pin[key] for key in ("name", "revision", "digest")} for pin in pins]
        ),
        "precisions": sorted(used),
        "study_text": text.getvalue(),
    }


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.1e}" if 0 < abs(value) < 5e-4 else f"{value:.3f}"
    return "" if value is None else str(value)
