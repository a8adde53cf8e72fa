"""The clip sets that an audit makes."""

from collections.abc import Mapping
from itertools import product
from pathlib import Path

import polars as pl

from howsaid.clips import SOURCE_KEY
from howsaid.config.audits import Checklist
from howsaid.hub import Pin
from howsaid.speech.prosody import Tone
from howsaid.speech.synthesis import speak
from howsaid.speech.wordless import wordless_set
from howsaid.store import Workplace
from howsaid.text.suite import load_suite

# The low and the high level of each cue.
CUES = {"pitch": (-3.0, 3.0), "range": (0.6, 1.6), "rate": (0.85, 1.2), "effort": (-3.0, 3.0)}


def resynthesised(
    clips: pl.DataFrame, texts: pl.Series, voices: Mapping[str, Pin], folder: Path, place: Workplace
) -> pl.DataFrame:
    """The scored clips' words in one neutral voice."""
    (voice,) = voices
    orders = texts.filter(clips["scored"]).to_frame("text").with_columns(voice=pl.lit(voice))
    return _derived(clips).with_columns(*speak(orders, voices, folder, place))


def wordless(clips: pl.DataFrame, folder: Path, place: Workplace) -> pl.DataFrame:
    return wordless_set(_derived(clips), folder, place)


def checklist(
    suite: Checklist, voices: Mapping[str, Pin], folder: Path, place: Workplace
) -> pl.DataFrame:
    """The suite in every voice."""
    return speak(_in_every(voices, load_suite(suite)), voices, folder, place)


def grid(
    suite: Checklist, count: int, voices: Mapping[str, Pin], folder: Path, place: Workplace
) -> pl.DataFrame:
    """Sentences of each polarity in every voice and every tone."""
    in_context = load_suite(suite.model_copy(update={"sentences": 1})).filter(test="context")
    sentences = in_context.filter(pl.col("rank") < count).select(
        "polarity", "word", "text", sentence="text"
    )
    orders = _in_every(voices, sentences).join(tones(), how="cross", maintain_order="left_right")
    return speak(orders, voices, folder, place)


def tones() -> pl.DataFrame:
    """Half of the 16 combinations, in which any two cues still vary independently.

    `tone_label` is the sentiment that a tone is conventionally heard as: high and wide is
    positive, low and narrow is negative.
    """
    rows = []
    for levels in product((0, 1), repeat=len(CUES)):
        if sum(levels) % 2 == 0:
            tone = Tone(**{cue: CUES[cue][level] for cue, level in zip(CUES, levels, strict=True)})
            name = " ".join(f"{cue}{'-+'[level]}" for cue, level in zip(CUES, levels, strict=True))
            label = ("negative", None, "positive")[levels[0] + levels[1]]
            rows.append({"tone": name, "tone_label": label, **tone._asdict()})
    return pl.DataFrame(rows)


def _derived(clips: pl.DataFrame) -> pl.DataFrame:
    return clips.filter("scored").with_columns(pl.col("audio_key").alias(SOURCE_KEY))


def _in_every(voices: Mapping[str, Pin], table: pl.DataFrame) -> pl.DataFrame:
    speakers = pl.DataFrame({"voice": list(voices), "speaker": list(voices)})
    return table.join(speakers, how="cross", maintain_order="left_right")
