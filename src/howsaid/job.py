"""What every workflow script gets, and how it fails."""

import logging
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from howsaid.clips import shard_of
from howsaid.errors import InputError, plain_cause
from howsaid.files import FAILURES, read_json, read_table, write_table
from howsaid.hub import Pin
from howsaid.store import Workplace


class Job:
    """A rule's named files, and the one dict of settings that it was given."""

    def __init__(self, snakemake: Any) -> None:
        self.input, self.output = snakemake.input, snakemake.output
        self.wildcards = snakemake.wildcards
        self.settings: dict[str, Any] = snakemake.params.settings
        self.seed: int = self.settings.get("seed", 0)
        self.place = Workplace(Path(self.settings.get("store", "")).expanduser(), snakemake.threads)

    def read(self, name: str) -> pl.DataFrame:
        """The named input's table. Several files are stacked."""
        paths = self.input[name]
        return pl.concat(map(self._own_rows, [paths] if isinstance(paths, str) else paths))

    def read_each(self, name: str) -> dict[str, pl.DataFrame]:
        """The named input's tables, by their files' stems."""
        return {Path(path).stem: self._own_rows(path) for path in self.input[name]}

    def write(self, **tables: pl.DataFrame) -> None:
        for name, table in tables.items():
            write_table(table, self.output[name])

    def pins(self, name: str) -> dict[str, Pin]:
        """The downloads that a setting lists."""
        return {key: read_json(path) for key, path in self.settings[name].items()}

    def specs(self) -> dict[str, dict[str, Any]]:
        """The features' specs, each with the pin of its download."""
        return {
            name: spec | {"model": read_json(spec["model"])} if "model" in spec else spec
            for name, spec in self.settings["features"].items()
        }

    def _own_rows(self, path: str) -> pl.DataFrame:
        if not hasattr(self.wildcards, "shard"):
            return read_table(path)
        return shard_of(read_table(path), int(self.wildcards.shard), int(self.wildcards.shards))


def run(main: Callable[[Job], None]) -> None:
    """Run a script. On failure the terminal gets the cause, and the log any traceback."""
    snakemake = main.__globals__["snakemake"]  # Snakemake puts it into the script.
    os.environ["POLARS_MAX_THREADS"] = str(snakemake.threads)  # Snakemake limits only BLAS.
    log = logging.getLogger("howsaid")
    log.setLevel(logging.INFO)
    log.propagate = False
    log.addHandler(logging.FileHandler(snakemake.log[0], "w", encoding="utf-8"))
    try:
        main(Job(snakemake))
    except Exception as error:
        cause = (
            plain_cause(error) or f"{error!r}. This is a fault in howsaid; see {snakemake.log[0]}"
        )
        message = f"{' '.join([snakemake.rule, *snakemake.wildcards])}: {cause}"
        print(message, file=sys.stderr)
        logging.raiseExceptions = False  # The disk may be full.
        log.error(message, exc_info=not isinstance(error, InputError))
        with suppress(OSError), FAILURES.open("a", encoding="utf-8") as failures:
            print(message, file=failures)
        sys.exit(1)
