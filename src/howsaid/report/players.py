"""A few clips to listen to, inside the page."""

import base64
from typing import NamedTuple

import polars as pl

from howsaid import audio
from howsaid.clips import Clip, clips_of
from howsaid.errors import InputError
from howsaid.report.results import Tables
from howsaid.systems import FINAL

_EXAMPLES, _SECONDS = 3, 10


class Example(NamedTuple):
    title: str
    sounds: dict[str, str]  # A label, and FLAC in base64.


def confident_errors(predictions: pl.DataFrame, clips: pl.DataFrame) -> list[Example]:
    wrong = predictions.filter(pl.col("truth") != pl.col("prediction"), system=FINAL)
    return [
        Example(
            f"{row['file']}: labelled {row['truth']}, heard as {row['prediction']} "
            f"({row['p_' + row['prediction']]:.0%})",
            _sounds({"original": clips_of(clips.filter(audio_key=row["audio_key"]))[0]}),
        )
        for row in wrong.sort("uncertainty", "file").head(_EXAMPLES).iter_rows(named=True)
    ]


def versions(clip_sets: Tables) -> list[Example]:
    """The same clips as they are, re-synthesised and wordless."""
    sets = {
        name: clips_of(clip_sets[name].head(_EXAMPLES))
        for name in ("original", "resynthesised", "wordless")
        if name in clip_sets
    }
    if len(sets) < 2:
        return []
    titles = clip_sets["original"].head(_EXAMPLES).select(pl.coalesce("text", "file")).to_series()
    return [
        Example(title, _sounds({name: clips[row] for name, clips in sets.items()}))
        for row, title in enumerate(titles)
    ]


def _sounds(clips: dict[str, Clip]) -> dict[str, str]:
    sounds = {}
    for label, clip in clips.items():
        try:
            samples = audio.read(clip.path, clip.start, clip.end)[: _SECONDS * audio.RATE]
        except InputError:  # The results were copied without the corpus.
            continue
        sounds[label] = base64.b64encode(audio.to_flac(samples)[0]).decode()
    return sounds
