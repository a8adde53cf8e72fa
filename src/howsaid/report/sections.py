"""What the report shows of each task, model and audit."""

import base64
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import polars as pl

from howsaid.files import read_json
from howsaid.report import players
from howsaid.report.paper_tables import paper_tables
from howsaid.report.results import FIGURE_LIST, Results, Tables, read_tables
from howsaid.report.selection import main_systems

_MOST_UNFOLDED = 3  # Of one kind. With more, each section's evidence starts folded.
_SCORES = ("system", "ua", "ua_low", "ua_high", "wa", "gain", "p_adjusted", "calibration_error")
_TRUST = ("coverage", "set_size", "answered", "answered_error")


class _Content(NamedTuple):
    lead: Tables  # By title. These are shown at once.
    details: Tables  # These unfold.
    listen: str = ""
    examples: tuple[players.Example, ...] = ()


class Section(NamedTuple):
    scope: str
    title: str
    folded: bool
    figures: list[tuple[str, str]]  # A caption, and PNG in base64.
    content: _Content


def sections(results: Results) -> list[Section]:
    return [_section(results, scope) for scope in results.tables]


def _section(results: Results, scope: str) -> Section:
    kind, _, name = scope.partition("/")
    tables, paths = results.loaded[scope], results.clips.get(scope, [])
    audible = results.study.report.audio and all(Path(path).is_file() for path in paths)
    content = _CONTENTS[kind](
        tables | paper_tables(kind, tables), read_tables(paths) if audible else {}
    )
    folder = Path("results/figures", scope)
    figures = [
        (
            (folder / f"{figure}.txt").read_text(encoding="utf-8").strip(),
            base64.b64encode((folder / f"{figure}.png").read_bytes()).decode(),
        )
        for figure in read_json(folder / FIGURE_LIST)
    ]
    title = f"{kind[:-1].capitalize()} {name}" if name else "All tasks"
    return Section(scope, title, len(results.of(kind)) > _MOST_UNFOLDED, figures, content)


def _summary(tables: Tables, _clip_sets: Tables) -> _Content:
    members = "Single members and the final system, in percent (the ensemble paper's Table 1)"
    rules = "Every rule over every subset, UA / WA (its Table 2)"
    return _Content(_titled(tables, table1=members), _titled(tables, table2=rules))


def _task(tables: Tables, clip_sets: Tables) -> _Content:
    scores = tables["scores"]
    shown = tables | {
        "scores": main_systems(scores).select(*_SCORES, "protocol"),
        "trust": scores.filter(kind="final").select(*_TRUST, "protocol"),
        "groups": tables["groups"].filter(system="final").drop("system"),
        "choices": tables["choices"].filter(~pl.col("system").str.contains("/")),
    }
    lead = _titled(
        shown,
        scores="Scores. Gain is in UA over the best member. An oracle uses the test labels: it is "
        "a bound, not a result",
        trust="The final system's prediction sets, and its answers where it does not abstain",
    )
    details = _titled(
        shown,
        groups="The final system by speaker, gender and fold",
        choices="What the inner folds chose",
        undefined="Clips with undefined features",
    )
    errors = tuple(
        example
        for clips in clip_sets.values()
        for example in players.confident_errors(tables["predictions"], clips)
    )
    return _Content(lead, details, "The final system's most confident errors", errors)


def _model(tables: Tables, _clip_sets: Tables) -> _Content:
    return _Content(
        {"Test scores": tables["scores"].drop("subject")}, {"Learning curve": tables["curve"]}
    )


def _audit(tables: Tables, clip_sets: Tables) -> _Content:
    shown = dict(tables)
    if "verdict" in tables:
        shown["verdict"] = tables["verdict"].select("verdict", "evidence")
    if "contrasts" in tables:
        shown["contrasts"] = tables["contrasts"].filter("flagged").drop("flagged")
    lead = _titled(shown, table1="Scores on the original, re-synthesised and wordless clips")
    details = _titled(
        shown,
        verdict="Verdicts and their evidence",
        contrasts="CheckList effects that are flagged",
        erasure="Erasure: effects and scores",
        conflict="Uncertainty where words and tone conflict",
        negation="Correlation of the negation count with labels and errors",
    )
    return _Content(lead, details, "What the subjects heard", tuple(players.versions(clip_sets)))


def _titled(tables: Mapping[str, pl.DataFrame], **titles: str) -> Tables:
    """The named tables that are there and have rows, by title."""
    return {title: tables[name] for name, title in titles.items() if len(tables.get(name, ()))}


_CONTENTS = {"summary": _summary, "tasks": _task, "models": _model, "audits": _audit}
