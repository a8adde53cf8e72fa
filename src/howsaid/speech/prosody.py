"""Controlled changes to how a sentence is said."""

from typing import NamedTuple

import numpy as np
import parselmouth
from parselmouth.praat import call, run

from howsaid.audio import RATE, Samples, resample

_PITCH_FLOOR, _PITCH_CEILING = 60, 500
_FARTHEST, _LOWEST = 2 ** (5 / 12), 63
_LEVEL = 0.05  # Root mean square at no added effort.


class Tone(NamedTuple):
    pitch: float = 0.0  # Semitones added to the median.
    range: float = 1.0  # Factor on the distance from the median.
    rate: float = 1.0
    effort: float = 0.0  # dB for each octave from 0.5 to 4 kHz; the level moves twice as much.
    formants: float = 1.0  # Factor on the formants: another voice.


def with_tone(samples: Samples, tone: Tone) -> Samples:
    """Repeatable. The default tone only sets the level."""
    if not samples.any():
        return samples
    shaped = samples.astype(float)
    if tone._replace(effort=0) != Tone():
        shaped = _overlap_add(shaped, tone)
    if tone.effort:
        size = 1 << len(shaped).bit_length()
        octaves = np.log2(np.clip(np.fft.rfftfreq(size, 1 / RATE), 500, 4000) / 500)
        tilted = np.fft.rfft(shaped, size) * 10 ** (tone.effort * octaves / 20)
        shaped = np.fft.irfft(tilted, size)[: len(shaped)]
    gain = _LEVEL * 10 ** (2 * tone.effort / 20) / np.sqrt(np.mean(shaped**2))
    return (shaped * gain).astype(np.float32)


def _overlap_add(samples: np.ndarray, tone: Tone) -> np.ndarray:
    sound = parselmouth.Sound(samples, RATE)
    pitch = sound.to_pitch(pitch_floor=_PITCH_FLOOR, pitch_ceiling=_PITCH_CEILING)
    median = call(pitch, "Get quantile", 0, 0, 0.5, "Hertz")
    if not np.isfinite(median):
        return samples
    # Scaled in semitones here: Praat would scale in Hertz, and could push a low voice below 0.
    # Creak and tracking errors lie far from the median, and must not be widened further.
    scaled = f"{median} * min({_FARTHEST}, max(1 / {_FARTHEST}, self / {median})) ^ {tone.range}"
    manipulation = call([sound, pitch], "To Manipulation")
    contour = call(pitch, "Down to PitchTier")
    shift = 2 ** (tone.pitch / 12) / tone.formants
    call(contour, "Formula", f"max({_LOWEST}, {shift} * {scaled})")
    call([manipulation, contour], "Replace pitch tier")
    stretch = call("Create DurationTier", "rate", 0, sound.duration)
    call(stretch, "Add point", 0, tone.formants / tone.rate)
    call([manipulation, stretch], "Replace duration tier")
    run("random_initializeWithSeedUnsafelyButPredictably(1)")  # Unvoiced parts are cut at random.
    changed = call(manipulation, "Get resynthesis (overlap-add)").values[0]
    # Played faster, all frequencies rise; pitch and duration were set to make up for that.
    return resample(changed, RATE * tone.formants).astype(float)
