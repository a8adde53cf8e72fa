"""Writing files so that a killed job or a full disk never leaves half of one."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

PathLike = str | Path
FAILURES = Path("results/logs/failures.txt")  # Why the jobs of the last run failed.


def stamp(path: PathLike) -> str:
    """Size and times: a cheap sign that a file has been edited or replaced."""
    status = os.stat(path)
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` once the block has finished."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_table(table: pl.DataFrame, path: PathLike) -> None:
    with atomic(path) as partial:
        table.write_parquet(partial)


def read_table(path: PathLike) -> pl.DataFrame:
    return pl.read_parquet(path, glob=False)


def write_json(content: object, path: PathLike) -> None:
    with atomic(path) as partial:
        partial.write_text(json.dumps(content, indent=1), encoding="utf-8")


def read_json(path: PathLike) -> Any:
    return json.loads(Path(path).read_text(encoding="utf-8"))
