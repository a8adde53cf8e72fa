"""A finished run, as the report reads it."""

from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import BaseModel

from howsaid.config.study import Study
from howsaid.errors import InputError
from howsaid.files import read_table
from howsaid.formats import RESULTS_FORMAT, read_versioned

Tables = dict[str, pl.DataFrame]
FIGURE_LIST = "figures.json"  # In each scope's folder: its figures' names, in the order shown.


def read_tables(paths: list[str]) -> Tables:
    if missing := [path for path in paths if not Path(path).is_file()]:
        raise InputError(f"{missing[0]} is not there yet. Run the study first.")
    return {Path(path).stem: read_table(path) for path in paths}


class Results(BaseModel):
    """`tables` and `clips` list files by scope: `summary`, `tasks/NAME` and so on."""

    study: Study
    tables: dict[str, list[str]]
    clips: dict[str, list[str]]
    downloads: list[str]

    @cached_property
    def loaded(self) -> dict[str, Tables]:
        return {scope: read_tables(paths) for scope, paths in self.tables.items()}

    @cached_property
    def check(self) -> dict[str, Any]:
        return read_versioned(Path("results/check.json"), RESULTS_FORMAT)

    def of(self, section: str) -> dict[str, Tables]:
        """The tables of each task, model or audit."""
        parts = ((scope.partition("/"), tables) for scope, tables in self.loaded.items())
        return {name: tables for (kind, _, name), tables in parts if kind == section}
