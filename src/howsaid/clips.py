"""A clip set is a table with one row a clip. These columns tie a row to its sound.

`audio_key`      digest of the samples; the store's key
`audio_path`     where to read it, with `start` and `end` for a segment
`audio_seconds`  its length
`audio_stamp`    the file's size and time when the key was taken; null for audio that we made
"""

from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

from howsaid import audio
from howsaid.errors import InputError
from howsaid.files import stamp


class Clip(NamedTuple):
    key: str
    path: str
    seconds: float
    stamp: str | None
    start: float | None
    end: float | None

    def samples(self) -> audio.Samples:
        """Read the sound, and refuse one that is no longer what the key stands for."""
        try:
            samples = audio.read(self.path, self.start, self.end)
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from None
        if self.stamp not in (None, stamp(self.path)):
            raise InputError(f"{self.path} changed during the run. Run the same command again.")
        return samples


AUDIO_SCHEMA = pl.Schema(
    {
        "audio_key": pl.String,
        "audio_path": pl.String,
        "audio_seconds": pl.Float64,
        "audio_stamp": pl.String,
        "start": pl.Float64,
        "end": pl.Float64,
    }
)
SOURCE_KEY = "source_key"  # In a clip set made from another: the clip that a row was made from.


def clips_of(table: pl.DataFrame) -> list[Clip]:
    return [Clip(*row) for row in table.select(*AUDIO_SCHEMA).iter_rows()]


def stacked(clip_sets: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """The sounds of several clip sets as one, so that a model is loaded once for all."""
    return pl.concat([AUDIO_SCHEMA.to_frame(), *(c.select(*AUDIO_SCHEMA) for c in clip_sets)])


def in_reading_order(clips: list[Clip]) -> list[Clip]:
    """Put the segments of a recording together, so that it is decoded once."""
    return sorted(clips, key=lambda clip: (clip.path, clip.start or 0))


def shard_of(table: pl.DataFrame, shard: int, shards: int) -> pl.DataFrame:
    """Shard 1 to `shards`, by content: a new clip joins one shard and moves no other clip."""
    return table.filter(
        pl.col("audio_key").str.head(8).str.to_integer(base=16) % shards == shard - 1
    )
