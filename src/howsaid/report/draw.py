"""Writing a scope's figures (PNG, PDF, and their data) and its tables (CSV, LaTeX)."""

import inspect
import shutil
import warnings
from functools import partial
from pathlib import Path

import polars as pl

from howsaid.files import write_json
from howsaid.parallel import spread
from howsaid.report import audit_figures, learner_figures
from howsaid.report.paper_tables import paper_tables
from howsaid.report.results import Results, Tables, read_tables
from howsaid.report.style import apply_style
from howsaid.spreadsheet import to_csv

_PAINTERS = {
    "summary": learner_figures.SUMMARY,
    "tasks": learner_figures.TASK,
    "models": learner_figures.MODEL,
    "audits": audit_figures.AUDIT,
}
_MOST_LATEX_ROWS = 300


def draw_all(results: Results, cores: int) -> None:
    draw = partial(_draw_listed, results.tables, results.study.synthetic)
    list(spread(draw, list(results.tables), workers=cores))


def draw_scope(scope: str, paths: list[str], *, synthetic: bool) -> None:
    tables, section = read_tables(paths), scope.partition("/")[0]
    folder = _emptied(Path("results/figures", scope))
    notes = ["The demo corpus is synthetic speech."] * synthetic
    if section in ("tasks", "models"):
        notes.append(f"Protocol: {tables['scores']['protocol'][0]}.")
    apply_style()
    captions = {}
    for painter in _PAINTERS[section]:
        name = painter.__name__
        if section == "audits" and (name not in tables or tables[name].is_empty()):
            continue
        if (drawn := painter(tables)) is None:
            continue
        if notes:
            drawn.figure.supxlabel(" ".join(notes), x=0.01, ha="left", size=6.5, color="#555555")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            drawn.figure.savefig(folder / f"{name}.png", dpi=160)
            drawn.figure.set_layout_engine("none")  # The layout is done; doing it again is slow.
            drawn.figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
        (folder / f"{name}.csv").write_text(to_csv(drawn.data), encoding="utf-8")
        captions[name] = " ".join((inspect.getdoc(painter) or "").split())
    write_json(captions, folder / "captions.json")
    _export(tables | paper_tables(section, tables), _emptied(Path("results/tables", scope)))


def _draw_listed(tables: dict[str, list[str]], synthetic: bool, scope: str) -> None:
    draw_scope(scope, tables[scope], synthetic=synthetic)


def _export(tables: Tables, folder: Path) -> None:
    for name, table in tables.items():
        (folder / f"{name}.csv").write_text(to_csv(table), encoding="utf-8")
        if 0 < len(table) <= _MOST_LATEX_ROWS and name != "predictions":
            latex = _latex(table)
            (folder / f"{name}.tex").write_text(latex, encoding="utf-8")


def _latex(table: pl.DataFrame) -> str:
    styled = (
        table.to_pandas().style.hide(axis="index").format(precision=3, na_rep="", escape="latex")
    )
    return styled.format_index(escape="latex", axis="columns").to_latex(hrules=True)


def _emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder
