"""Writing a scope's figures (PNG, PDF, data and caption) and its tables (CSV, LaTeX)."""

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
from howsaid.report.results import FIGURE_LIST, Results, Tables, read_tables
from howsaid.report.style import apply_style
from howsaid.spreadsheet import write_csv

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
    names = []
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
        write_csv(drawn.data, folder / f"{name}.csv")
        caption = " ".join((inspect.getdoc(painter) or "").split())
        (folder / f"{name}.txt").write_text(f"{caption}\n", encoding="utf-8")
        names.append(name)
    write_json(names, folder / FIGURE_LIST)
    _export(tables | paper_tables(section, tables), _emptied(Path("results/tables", scope)))


def _draw_listed(tables: dict[str, list[str]], synthetic: bool, scope: str) -> None:
    draw_scope(scope, tables[scope], synthetic=synthetic)


def _export(tables: Tables, folder: Path) -> None:
    for name, table in tables.items():
        write_csv(table, folder / f"{name}.csv")
        if 0 < len(table) <= _MOST_LATEX_ROWS and name != "predictions":
            (folder / f"{name}.tex").write_text(_latex(table), encoding="utf-8")


def _latex(table: pl.DataFrame) -> str:
    styled = (
        table.to_pandas().style.hide(axis="index").format(precision=3, na_rep="", escape="latex")
    )
    return styled.format_index(escape="latex", axis="columns").to_latex(hrules=True)


def _emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder
