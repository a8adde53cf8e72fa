"""The report: one HTML file that needs no network."""

import io
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined
from ruamel.yaml import YAML

from howsaid import __version__
from howsaid.files import atomic, read_json
from howsaid.report.cautions import cautions
from howsaid.report.findings import findings
from howsaid.report.results import Results
from howsaid.report.sections import sections

FOLDER = Path("results/report")
_LIBRARIES = (
    "snakemake", "torch", "transformers", "scikit-learn", "opensmile", "praat-parselmouth",
    "piper-tts", "spacy",
)  # fmt: skip
_MOST_ROWS = 200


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
        sections=sections(results),
        sides=pl.DataFrame(sides, infer_schema_length=None),
        skipped=results.check["skipped"],
        most_rows=_MOST_ROWS,
        **_provenance(results),
    )
    with atomic(FOLDER / "index.html") as partial:
        partial.write_text(page, encoding="utf-8")
    lines = [*found, *(f"Note: {caution}" for caution in weakening)]
    (FOLDER / "findings.txt").write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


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
        "versions": {"howsaid": __version__} | {name: version(name) for name in _LIBRARIES},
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
