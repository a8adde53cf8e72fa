"""Audio that howsaid makes. The store keeps it as FLAC bytes; a clip set gets it as files."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import polars as pl

from howsaid import audio
from howsaid.clips import AUDIO_SCHEMA
from howsaid.parallel import spread
from howsaid.store import Row, Shelf, Workplace

Order = TypeVar("Order")
_BATCH, _READ_AT_ONCE = 16, 2000


def make_audio(
    name: str,
    identity: Row,
    render: Callable[[Order], audio.Samples],
    orders: Mapping[str, Order],
    keys: Sequence[str],
    folder: Path,
    place: Workplace,
) -> pl.DataFrame:
    """The audio columns for each of `keys`. What is missing is rendered as `orders` lists it."""

    def compute(missing: list[str]) -> Iterator[tuple[str, Row]]:
        lacking = set(missing)
        todo = [(key, order) for key, order in orders.items() if key in lacking]
        batches = [todo[start : start + _BATCH] for start in range(0, len(todo), _BATCH)]
        for rows in spread(partial(_rendered, render), batches, workers=place.cores):
            yield from rows

    shelf = Shelf(place.store, name, identity, compute)
    shelf.fill(keys)
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for start in range(0, len(keys), _READ_AT_ONCE):
        for row in shelf.read(keys[start : start + _READ_AT_ONCE]).to_pylist():
            path = folder / f"{row['audio_key']}.flac"
            path.write_bytes(row["flac"])
            rows.append((row["audio_key"], str(path), row["audio_seconds"], None, None, None))
    return pl.DataFrame(rows, AUDIO_SCHEMA, orient="row")


def _rendered(
    render: Callable[[Order], audio.Samples], batch: list[tuple[str, Order]]
) -> list[tuple[str, Row]]:
    rows = []
    for key, order in batch:
        flac, samples = audio.to_flac(render(order))
        seconds = len(samples) / audio.RATE
        rows.append(
            (key, {"audio_key": audio.content_key(samples), "audio_seconds": seconds, "flac": flac})
        )
    return rows
