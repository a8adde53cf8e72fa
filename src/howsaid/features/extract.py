"""Running any extractor over any clip set, through the store.

An extractor is a module whose `make(**settings)` returns a function from clips' samples to rows.
A spec is a plain dict: the extractor's `kind` and its settings, with a `model` given as a pin.
"""

import json
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from filelock import FileLock
from numpy.typing import NDArray

from howsaid.arrays import ALL
from howsaid.audio import Samples
from howsaid.clips import Clip, clips_of, in_reading_order
from howsaid.errors import InputError
from howsaid.features.kinds import KINDS
from howsaid.files import read_json, write_json
from howsaid.fingerprint import source_digest
from howsaid.parallel import batched, spread
from howsaid.store import Row, Shelf, Workplace

Spec = dict[str, Any]
Describe = Callable[[list[Samples]], list[Row]]

_CPU_BATCH_SECONDS, _GPU_BATCH_SECONDS = 20, 600
_TURNS = 4


def settle_precision(spec: Spec, store: Path) -> Spec:
    """Replace `fast` and `exact` by a number format.

    The first job to need `fast` decides by its hardware and records that in the store, so that one
    precision holds for all of a feature's rows, whatever nodes compute them.
    """
    if spec.get("precision") == "exact":
        return spec | {"precision": "float32"}
    if spec.get("precision") != "fast":
        return spec
    record = store / "precision.json"
    store.mkdir(parents=True, exist_ok=True)
    with FileLock(record.with_suffix(".lock")):
        if not record.exists():
            from howsaid.nets.arithmetic import fast_precision

            write_json({"fast": fast_precision()}, record)
    return spec | {"precision": read_json(record)["fast"]}


class Features:
    """One extractor's rows for one clip set, in the set's order. Computed when first needed."""

    def __init__(self, spec: Spec, table: pl.DataFrame, place: Workplace) -> None:
        self.spec = settle_precision(spec, place.store)
        self._kind, self._cores = KINDS[spec["kind"]], place.cores
        self._clips = {clip.key: clip for clip in clips_of(table)}
        self._keys = table["audio_key"].to_list()
        identity = self.spec | {
            "source": source_digest(self._kind.module),
            "engines": {engine: version(engine) for engine in self._kind.engines},
        }
        if "model" in spec:
            identity["model"] = spec["model"]["digest"]
        self._shelf = Shelf(place.store, spec["kind"], identity, self._compute)

    def fill(self) -> None:
        self._shelf.fill(self._keys)

    def table(self) -> pl.DataFrame:
        return pl.DataFrame(self._shelf.read(self._keys)).drop("key")

    def columns(self) -> list[str]:
        return self._shelf.read(self._keys[:1]).column_names[1:]

    def block(self, name: str) -> NDArray[np.float32]:
        """One pooled layer, read alone, or `ALL` single numbers with NaN where undefined."""
        if name == ALL:
            return self.table().cast(pl.Float32).to_numpy(order="c")
        column: pa.ChunkedArray = self._shelf.read(self._keys, [name])[name]
        return column.combine_chunks().flatten().to_numpy().reshape(len(self._keys), -1)

    def _compute(self, keys: list[str]) -> Iterator[tuple[str, Row]]:
        settings = {name: value for name, value in self.spec.items() if name != "kind"}
        if "model" in settings:
            settings["model"] = _folder_of(settings["model"])
        clips = in_reading_order([self._clips[key] for key in keys])
        seconds, workers = _CPU_BATCH_SECONDS, self._cores
        if self._kind.network:
            import torch

            if torch.cuda.is_available():
                seconds, workers = _GPU_BATCH_SECONDS, min(2, workers)
            settings["batch_seconds"] = seconds
        # A few clips are cut finer, or one worker would finish long after the others.
        share = sum(clip.seconds for clip in clips) / (_TURNS * workers)
        batches = batched(clips, lambda clip: clip.seconds, min(seconds, max(seconds / 4, share)))
        if self._kind.network:
            # A batch for each core is faster than all cores on each product.
            torch.set_num_threads(max(1, self._cores // min(workers, len(batches))))
            work = partial(_rows, import_module(self._kind.module).make(**settings))
        else:
            work = partial(_rows_in_worker, self._kind.module, json.dumps(settings))
        for rows in spread(work, batches, workers=workers, threads=self._kind.network):
            yield from rows


def _folder_of(pin: dict[str, str]) -> str:
    if not Path(pin["path"]).exists():
        raise InputError(
            f"{pin['name']} is no longer in {pin['path']}. Delete results/downloads and run again."
        )
    return pin["path"]


def _rows(describe: Describe, batch: list[Clip]) -> list[tuple[str, Row]]:
    rows = describe([clip.samples() for clip in batch])
    return [(clip.key, row) for clip, row in zip(batch, rows, strict=True)]


def _rows_in_worker(module: str, settings: str, batch: list[Clip]) -> list[tuple[str, Row]]:
    return _rows(_made_once(module, settings), batch)


@cache
def _made_once(module: str, settings: str) -> Describe:
    return import_module(module).make(**json.loads(settings))
