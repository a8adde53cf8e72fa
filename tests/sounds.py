"""Made-up corpora whose labels can be heard."""

from pathlib import Path

import numpy as np
import polars as pl
import soundfile

from howsaid.config.data import Corpus
from howsaid.corpora.manifest import read_manifest
from howsaid.corpora.scan import scan


def vowel(f0=150.0, seconds=0.5, *, rate=16000, swing=0.0, tilt=1.0, seed=0):
    """A buzz with a smooth start and end, whose pitch swings by this share."""
    t = np.arange(round(seconds * rate)) / rate
    phase = 2 * np.pi * f0 * (t - swing * np.cos(2 * np.pi * 4 * t) / (2 * np.pi * 4))
    wave = sum(np.sin(k * phase) / k**tilt for k in range(1, int(3400 / f0)))
    wave = 0.15 * wave * np.sin(np.pi * t / seconds) ** 0.5
    noise = np.random.default_rng(seed).normal(0, 1e-3, len(t)) if seed else 0
    return (wave + noise).astype(np.float32)


def write_corpus(folder, *, speakers=6, takes=4, classes=("calm", "lively"), seconds=0.4):
    """Write audio and clips.csv. The class sets the swing and the tilt, the speaker the pitch."""
    folder, rows = Path(folder), []
    (folder / "audio").mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(0)
    for speaker in range(speakers):
        for number, label in enumerate(classes):
            for take in range(takes):
                file, level = f"audio/{speaker}_{number}_{take}.wav", number + rng.normal(0, 0.35)
                wave = vowel(
                    110 + 15 * speaker + rng.uniform(0, 8),
                    seconds * rng.uniform(0.8, 1.2),
                    swing=0.08 + 0.05 * level,
                    tilt=1.6 - 0.3 * level,
                    seed=len(rows) + 1,
                )
                soundfile.write(folder / file, wave, 16000)
                rows.append(
                    {"file": file, "speaker": f"{speaker + 1:02}", "emotion": label}
                    | {"arousal": round(0.3 + 0.3 * level, 3)}
                )
    pl.DataFrame(rows).write_csv(folder / "clips.csv")
    return folder / "clips.csv"


def clip_set(table, place, **settings):
    return scan(read_manifest(Corpus(path=str(table), **settings)).table, place).clips


def paper_clips(speakers, takes, classes):
    """A clip set with no audio behind it, for code that reads tables alone."""
    rows = [
        {"speaker": f"{s:02}", "label": f"c{c}", "file": f"{s}_{c}_{t}.wav"}
        for s in range(speakers)
        for c in range(classes)
        for t in range(takes)
    ]
    nothing = pl.lit(None, pl.Float64)
    return pl.DataFrame(rows).with_columns(
        audio_key="file",
        audio_path="file",
        table_row="file",
        audio_seconds=1.0,
        start=nothing,
        end=nothing,
    )
