"""The 36 of Praat's 39 features that one clip determines.

The other three (two principal components and pF) depend on other clips, so the classifier fits
them on its training data. What a clip leaves undefined is NaN.
"""

import warnings
from collections.abc import Callable
from itertools import pairwise

import numpy as np
import parselmouth
from parselmouth.praat import call

from howsaid.audio import RATE, Samples, windows

WINDOW_SECONDS = 60
_JITTERS = {
    "local": "local",
    "absolute": "local, absolute",
    "rap": "rap",
    "ppq5": "ppq5",
    "ddp": "ddp",
}
_SHIMMERS = {"local": "local", "db": "local_dB"} | {k: k for k in ("apq3", "apq5", "apq11", "dda")}
_TOTALS = ("duration", "syllables", "pauses", "phonation_time")
_SOUND_SPEED = 35_000  # cm/s


def make(pitch_range: list[float]) -> Callable[[list[Samples]], list[dict[str, float]]]:
    return lambda clips: [describe(clip, *pitch_range) for clip in clips]


def describe(clip: Samples, floor: float, ceiling: float) -> dict[str, float]:
    """Measure a clip. Over the windows of a long one, counts add up and the rest is averaged."""
    measured = [_measure(window, floor, ceiling) for window in windows(clip, WINDOW_SECONDS)]
    row = {}
    for name in measured[0]:
        defined = [window[name] for window in measured if np.isfinite(window[name])]
        merge = np.sum if name in _TOTALS else np.mean
        row[name] = float(merge(defined)) if defined else np.nan
    return row | _vocal_tract(row) | _rates(row)


def _measure(samples: Samples, floor: float, ceiling: float) -> dict[str, float]:
    sound = parselmouth.Sound(samples.astype(float), RATE)
    pitch = sound.to_pitch(pitch_floor=floor, pitch_ceiling=ceiling)
    pulses = call([sound, pitch], "To PointProcess (cc)")
    harmonicity = sound.to_harmonicity_cc(0.01, floor, 0.1, 1.0)
    periods = (0, 0, 0.0001, 0.02, 1.3)
    row = {
        "duration": sound.duration,
        "f0_mean": call(pitch, "Get mean", 0, 0, "Hertz"),
        "f0_sd": call(pitch, "Get standard deviation", 0, 0, "Hertz"),
        "hnr": call(harmonicity, "Get mean", 0, 0),
    }
    for name, kind in _JITTERS.items():
        row[f"jitter_{name}"] = call(pulses, f"Get jitter ({kind})", *periods)
    for name, kind in _SHIMMERS.items():
        row[f"shimmer_{name}"] = call([sound, pulses], f"Get shimmer ({kind})", *periods, 1.6)
    return row | _formants(sound, pulses) | _syllables(sound)


def _formants(sound: parselmouth.Sound, pulses: parselmouth.Data) -> dict[str, float]:
    """F1 to F4 at the glottal pulses, interpolated as Praat's "Get value at time" does."""
    row = {f"f{n}_{statistic}": np.nan for statistic in ("mean", "median") for n in range(1, 5)}
    if not call(pulses, "Get number of points"):
        return row
    formant = sound.to_formant_burg(0.0025, 5, 5000, 0.025, 50)
    position = (call(pulses, "To Matrix").values[0] - formant.x1) / formant.dx
    nearest = np.floor(position + 0.5).astype(int)
    other = nearest + np.where(position >= nearest, 1, -1)
    for n in range(1, 5):
        track = np.pad(call(formant, "To Matrix", n).values[0], 1)  # 0 marks the undefined.
        near, far = (track.take(frame + 1, mode="clip") for frame in (nearest, other))
        values = np.where(far > 0, near + np.abs(position - nearest) * (far - near), near)[near > 0]
        if len(values):
            row[f"f{n}_mean"], row[f"f{n}_median"] = values.mean(), np.median(values)
    return row


def _syllables(sound: parselmouth.Sound) -> dict[str, float]:
    """De Jong and Wempe (2009): a nucleus is a loud, voiced peak of intensity before a 2 dB dip."""
    row = dict.fromkeys(("syllables", "pauses", "phonation_time"), np.nan)
    if sound.duration <= 6.4 / 50 or np.ptp(sound.values) == 0:  # Praat's window for 50 Hz.
        return row
    intensity = sound.to_intensity(50)
    level, times = intensity.values[0], intensity.xs()
    threshold = max(call(intensity, "Get quantile", 0, 0, 0.99) - 25, level.min())
    below_peak = threshold - call(intensity, "Get maximum", 0, 0, "Parabolic")
    if below_peak >= 0:
        return row
    with warnings.catch_warnings(action="ignore", category=parselmouth.PraatWarning):  # If flat.
        grid = call(intensity, "To TextGrid (silences)", below_peak, 0.3, 0.1, "silent", "sounding")
    sounding = [
        [call(grid, f"Get {edge} time of interval", 1, n) for edge in ("start", "end")]
        for n in range(1, call(grid, "Get number of intervals", 1) + 1)
        if call(grid, "Get label of interval", 1, n) == "sounding"
    ]
    inner = level[1:-1]
    peaks = 1 + np.flatnonzero((inner > level[:-2]) & (inner >= level[2:]) & (inner > threshold))
    pitch = sound.to_pitch_ac(0.02, 30, 4, False, 0.03, 0.25, 0.01, 0.35, 0.25, 450)
    nuclei = [
        peak
        for peak, following in pairwise([*peaks, len(level)])
        if level[peak] - level[peak:following].min() > 2
        and any(start <= times[peak] <= end for start, end in sounding)
        and np.isfinite(pitch.get_value_at_time(times[peak]))
    ]
    return {
        "syllables": len(nuclei),
        "pauses": max(0, len(sounding) - 1),
        "phonation_time": sum(end - start for start, end in sounding),
    }


def _vocal_tract(row: dict[str, float]) -> dict[str, float]:
    formants = np.array([row[f"f{n}_median"] for n in range(1, 5)])
    order = np.arange(1, 5)
    spacing = ((order - 0.5) * formants).sum() / 21
    return {
        "formant_dispersion": (formants[3] - formants[0]) / 3,
        "formant_mean": formants.mean(),
        "formant_geometric_mean": formants.prod() ** 0.25,
        "tract_length_fitch": ((2 * order - 1) * _SOUND_SPEED / (4 * formants)).mean(),
        "delta_f": spacing,
        "tract_length_delta_f": _SOUND_SPEED / (2 * spacing),
    }


def _rates(row: dict[str, float]) -> dict[str, float]:
    syllables, phonation = row["syllables"], row["phonation_time"]
    return {
        "rate_duration": row["duration"],  # The published set counts duration twice.
        "speech_rate": syllables / row["duration"],
        "articulation_rate": syllables / phonation if phonation else np.nan,
        "syllable_duration": phonation / syllables if syllables else np.nan,
    }
