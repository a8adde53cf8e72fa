"""Speech with its words destroyed: a hum with the clip's pitch, loudness and timing.

The hum has the clip's average spectrum throughout, so no frame says which sound was spoken. Voice
quality that changes within the clip is lost with the words.
"""

from importlib.metadata import version
from pathlib import Path

import numpy as np
import parselmouth
import polars as pl
from scipy import signal

from howsaid.audio import RATE, Samples, windows
from howsaid.clips import Clip, clips_of, in_reading_order
from howsaid.fingerprint import source_digest
from howsaid.speech.made import make_audio
from howsaid.store import Workplace

_TOP_HARMONIC_HZ = 5000
_WINDOW_SECONDS = 60


def wordless_set(clips: pl.DataFrame, folder: Path, place: Workplace) -> pl.DataFrame:
    """The same rows, with the audio replaced."""
    orders = {clip.key: clip for clip in in_reading_order(clips_of(clips))}
    identity = {"source": source_digest(__name__), "praat": version("praat-parselmouth")}
    keys = clips["audio_key"].to_list()
    return clips.with_columns(
        *make_audio("wordless", identity, _render, orders, keys, folder, place)
    )


def without_words(samples: Samples) -> Samples:
    return np.concatenate([_hum(window) for window in windows(samples, _WINDOW_SECONDS)])


def _render(clip: Clip) -> Samples:
    return without_words(clip.samples())


def _hum(samples: Samples) -> Samples:
    if np.ptp(samples) == 0:
        return np.zeros_like(samples)
    speech = samples.astype(float) - samples.mean()
    pitch = parselmouth.Sound(speech, RATE).to_pitch(0.005, 75, 600)
    track, times = pitch.selected_array["frequency"], np.arange(len(speech)) / RATE
    bands, power = signal.welch(speech, RATE, nperseg=64, detrend=False)
    power[0] = power[1]
    colour = signal.firwin2(65, bands, np.sqrt(power / power.max()), fs=RATE)
    source = _flat(
        signal.oaconvolve(np.random.default_rng(0).standard_normal(len(speech)), colour, "same")
    )
    if track.any():
        f0 = np.interp(times, pitch.xs()[track > 0], track[track > 0])
        phase, buzz = 2 * np.pi * np.cumsum(f0) / RATE, np.zeros(len(speech))
        for harmonic in range(1, int(_TOP_HARMONIC_HZ / f0.min()) + 1):
            fade = np.clip((_TOP_HARMONIC_HZ - harmonic * f0) / 500, 0, 1)
            buzz += fade * np.sin(harmonic * phase)
        voiced = np.interp(times, pitch.xs(), track > 0)
        source = voiced * _flat(signal.oaconvolve(buzz, colour, "same")) + (1 - voiced) * source
    return (_flat(source) * _envelope(speech)).astype(np.float32)


def _envelope(wave: np.ndarray) -> np.ndarray:
    window = signal.windows.hann(RATE // 25)
    return np.sqrt(np.maximum(signal.oaconvolve(wave**2, window / window.sum(), "same"), 0))


def _flat(wave: np.ndarray) -> np.ndarray:
    return wave / (_envelope(wave) + 1e-9)
