"""The per-clip store: rows by key, in parquet parts that are only ever added.

A shelf holds the rows of one producer with one fingerprint. Parts appear atomically, so jobs may
share a shelf and a killed job keeps what it had flushed. A part that fails its checksums is set
aside and its rows are computed again.
"""

import logging
import sys
import time
import uuid
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from tqdm import tqdm

from howsaid.errors import InputError
from howsaid.files import PathLike, atomic, write_json
from howsaid.fingerprint import digest

FORMAT = 1
FLUSH_SECONDS = 20
FLUSH_BYTES = 128 << 20

Row = dict[str, Any]
Compute = Callable[[list[str]], Iterable[tuple[str, Row]]]

log = logging.getLogger(__name__)


class Workplace(NamedTuple):
    """Where a job keeps rows, and how many cores it may use."""

    store: Path
    cores: int


class Shelf:
    """Rows that `compute` yields, as (key, row), for the keys that it is asked for."""

    def __init__(self, store: PathLike, name: str, identity: Row, compute: Compute) -> None:
        self.name = name
        self.folder = Path(store) / f"v{FORMAT}" / f"{name}-{digest(identity)[:16]}"
        self._identity = identity
        self._compute = compute
        self._places: dict[str, tuple[Path, int]] = {}
        self._indexed: set[Path] = set()

    def fill(self, keys: Sequence[str]) -> None:
        """Compute and store the rows that the shelf lacks."""
        if all(key in self._places for key in keys):
            return
        self._index()
        missing = [key for key in dict.fromkeys(keys) if key not in self._places]
        log.info("%s: computing %d of %d rows", self.name, len(missing), len(set(keys)))
        if missing:
            write_json(self._identity, self.folder / "identity.json")
            rows = self._compute(missing)
            self._append(tqdm(rows, self.name, len(missing), unit="clip", delay=5, mininterval=5))
            self._index()

    def read(self, keys: Sequence[str], columns: list[str] | None = None) -> pa.Table:
        """Return one row for each key, in the keys' order, computing what is missing."""
        for _ in range(2):
            self.fill(keys)
            table = self._gather(keys, columns)
            if table is not None:
                return table
        raise InputError(f"Rows written to {self.folder} cannot be read back. Check that disk.")

    def _index(self) -> None:
        for part in sorted(set(self.folder.glob("*.parquet")) - self._indexed):
            table = self._open(part, ["key"])
            if table is not None:
                self._indexed.add(part)
                for position, key in enumerate(table["key"].to_pylist()):
                    self._places.setdefault(key, (part, position))

    def _gather(self, keys: Sequence[str], columns: list[str] | None) -> pa.Table | None:
        if any(key not in self._places for key in keys):
            return None
        wanted: dict[Path, list[int]] = {}
        for index, key in enumerate(keys):
            wanted.setdefault(self._places[key][0], []).append(index)
        pieces = []
        for part, indices in wanted.items():
            table = self._open(part, columns)
            if table is not None:
                pieces.append(table.take([self._places[keys[index]][1] for index in indices]))
        if len(pieces) < len(wanted):
            self._places, self._indexed = {}, set()
            return None
        order = np.argsort(np.concatenate(list(wanted.values())))
        return pa.concat_tables(pieces, promote_options="permissive").take(order)

    def _open(self, part: Path, columns: list[str] | None) -> pa.Table | None:
        try:
            with pq.ParquetFile(part, page_checksum_verification=True) as file:
                return file.read(columns, use_threads=False)
        except FileNotFoundError:
            return None
        except (pa.ArrowInvalid, OSError) as error:
            if getattr(error, "errno", None):  # The system refused; the part may be sound.
                raise
            log.warning("%s is damaged (%s); its rows will be computed again", part, error)
            part.replace(part.with_suffix(".damaged"))
            return None

    def _append(self, rows: Iterable[tuple[str, Row]]) -> None:
        pending: list[Row] = []
        size, flushed = 0, time.monotonic()
        try:
            for key, row in rows:
                pending.append({"key": key, **row})
                size += sum(
                    getattr(value, "nbytes", sys.getsizeof(value)) for value in row.values()
                )
                if size > FLUSH_BYTES or time.monotonic() - flushed > FLUSH_SECONDS:
                    full, pending = pending, []
                    self._flush(full)
                    size, flushed = 0, time.monotonic()
        finally:
            if pending:
                self._flush(pending)

    def _flush(self, rows: list[Row]) -> None:
        table = pa.table({name: _column([row[name] for row in rows]) for name in rows[0]})
        with atomic(self.folder / f"{time.time_ns()}-{uuid.uuid4().hex[:8]}.parquet") as partial:
            pq.write_table(
                table, partial, compression="none", use_dictionary=False, write_page_checksum=True
            )


def _column(values: list[Any]) -> pa.Array:
    if isinstance(values[0], np.ndarray):
        return pa.FixedSizeListArray.from_arrays(np.concatenate(values), len(values[0]))
    return pa.array(values, from_pandas=True)  # NaN, an undefined feature, is stored as null.
