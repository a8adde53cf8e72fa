"""Speaking a table of sentences, which makes it a clip set."""

from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import numpy as np
import polars as pl

from howsaid.audio import RATE, Samples
from howsaid.fingerprint import digest, source_digest
from howsaid.hub import Pin
from howsaid.speech import espnet, piper
from howsaid.speech.made import make_audio
from howsaid.speech.prosody import Tone, with_tone
from howsaid.spelling import as_sentence, bare_words
from howsaid.store import Workplace

_ESPNET = "espnet:"
_LEAST_SAMPLES = RATE // 4


class _Order(NamedTuple):
    voice: str
    path: str
    text: str
    tone: Tone


def fetch_voice(voice: str) -> Pin:
    return _engine(voice).fetch(voice.removeprefix(_ESPNET))


def speak(
    table: pl.DataFrame, voices: Mapping[str, Pin], folder: Path, place: Workplace
) -> pl.DataFrame:
    """Add audio to a table of `voice`, `text` and any fields of `Tone`. No words give silence."""
    engines = {
        voice: [pin["digest"], version(_engine(voice).ENGINE)] for voice, pin in voices.items()
    }
    orders, keys = {}, []
    for row in table.iter_rows(named=True):
        tone = Tone(**{field: float(row[field]) for field in Tone._fields if field in row})
        order = _Order(
            row["voice"], voices[row["voice"]]["path"], as_sentence(row["text"] or ""), tone
        )
        keys.append(digest(engines[order.voice], order.text, tone))
        orders[keys[-1]] = order
    by_sentence = dict(sorted(orders.items(), key=lambda item: item[1]))
    identity = {"source": source_digest(__name__), "praat": version("praat-parselmouth")}
    return table.with_columns(
        *make_audio("speech", identity, _render, by_sentence, keys, folder, place)
    )


def _engine(voice: str) -> ModuleType:
    return espnet if voice.startswith(_ESPNET) else piper


def _render(order: _Order) -> Samples:
    return with_tone(_plain(order.voice, order.path, order.text), order.tone)


@lru_cache(maxsize=1)  # The tones of one sentence come in a row.
def _plain(voice: str, path: str, text: str) -> Samples:
    samples = _loaded(voice, path)(text) if bare_words(text) else np.zeros(0, np.float32)
    return np.pad(samples, (0, max(0, _LEAST_SAMPLES - len(samples))))


@cache
def _loaded(voice: str, path: str) -> Callable[[str], Samples]:
    return _engine(voice).load(path)
