"""From a manifest to a clip set: decode each clip once, key it by content, and find its twins."""

import re
from collections.abc import Iterator
from importlib.metadata import version
from itertools import groupby
from typing import NamedTuple

import polars as pl

from howsaid import audio
from howsaid.errors import InputError
from howsaid.files import stamp
from howsaid.fingerprint import digest, source_digest
from howsaid.limits import SHORTEST_CLIP_SECONDS
from howsaid.parallel import spread
from howsaid.store import Row, Shelf, Workplace
from howsaid.tables import ORIGIN


class _Source(NamedTuple):
    path: str
    stamp: str
    start: float | None
    end: float | None


class Scanned(NamedTuple):
    """The good clips, in an order that their table's order does not affect, and the bad ones."""

    clips: pl.DataFrame
    bad: list[str]


def scan(manifest: pl.DataFrame, place: Workplace) -> Scanned:
    rows = manifest.select("file", "audio_path", "start", "end").rows()
    found = [_source(*row) for row in rows]
    keys = [digest(source) for source in found]
    sources = {key: s for key, s in zip(keys, found, strict=True) if isinstance(s, _Source)}
    faults = {key: s for key, s in zip(keys, found, strict=True) if isinstance(s, str)}

    def decode(batch: list[str]) -> list[tuple[str, Row]]:
        measured = []
        for key in batch:
            try:
                measured.append((key, _measure(sources[key])))
            except InputError as error:  # Not stored: the next run tries the file again.
                faults[key] = str(error)
        return measured

    def compute(missing: list[str]) -> Iterator[tuple[str, Row]]:
        ordered = sorted(missing, key=lambda key: sources[key].path)
        recordings = [list(run) for _, run in groupby(ordered, lambda key: sources[key].path)]
        for measured in spread(decode, recordings, workers=place.cores, threads=True):
            yield from measured

    identity = {"source": source_digest(__name__), "av": version("av"), "soxr": version("soxr")}
    shelf = Shelf(place.store, "audio", identity, compute)
    shelf.fill(list(sources))
    bad = [
        f"{origin}: {file + ': ' if file else ''}{faults[key]}"
        for key, origin, file in zip(keys, manifest[ORIGIN], manifest["file"], strict=True)
        if key in faults
    ]
    good = [key for key in keys if key not in faults]
    if not good:
        raise InputError(*bad)
    clips = manifest.filter(pl.Series([key not in faults for key in keys])).with_columns(
        *pl.DataFrame(shelf.read(good)).drop("key"),
        audio_stamp=pl.Series([sources[key].stamp for key in good]),
    )
    labels = sorted(set(clips.columns) - {ORIGIN, "audio_stamp", "audio_path"})
    return Scanned(clips.sort(*dict.fromkeys(["audio_key", "file", *labels])), bad)


def _source(file: str | None, path: str, start: float | None, end: float | None) -> _Source | str:
    """What identifies a clip cheaply, or why there is none."""
    if file is None:
        return "names no file"
    if (start or 0) < 0 or (end is not None and end <= (start or 0)):
        return f"the segment from {start} to {end} s is empty or starts before the recording"
    try:
        return _Source(path, stamp(path), start, end)
    except (OSError, ValueError) as error:
        if re.match(r"[A-Za-z]:/", file):
            return "is on a Windows drive; write paths from the table's folder or from audio_root"
        return (
            f"no such file (looked for {path})"
            if isinstance(error, FileNotFoundError)
            else str(error)
        )


def _measure(source: _Source) -> Row:
    samples = audio.read(source.path, source.start, source.end)
    seconds = len(samples) / audio.RATE
    if seconds < SHORTEST_CLIP_SECONDS:
        raise InputError(f"too short: {seconds:.3f} s, and the least is {SHORTEST_CLIP_SECONDS} s")
    return {"audio_key": audio.content_key(samples), "audio_seconds": seconds}
