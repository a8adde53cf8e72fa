"""The recogniser, wordless speech and the grid's prosody, measured on the audio."""

import numpy as np
import parselmouth
import polars as pl
from common import SMALL_AUDIT, W2V2, Bench, show

from howsaid.audio import RATE
from howsaid.audit import sets
from howsaid.clips import Clip, clips_of
from howsaid.config.audits import Checklist
from howsaid.hub import fetch_model
from howsaid.speech.synthesis import fetch_voice, speak
from howsaid.speech.transcripts import transcribe
from howsaid.speech.wordless import wordless_set


def error_rate(bench: Bench, clips: pl.DataFrame, model: str = W2V2["model"]) -> float:
    table = clips.with_columns(recognise=True, file="audio_path")
    counts = transcribe(table, fetch_model(model), "fast", bench.place)
    return counts["errors"].sum() / counts["words"].sum()


def contours(clip: Clip) -> tuple[np.ndarray, np.ndarray]:
    """Praat's pitch in semitones, NaN where unvoiced, and its intensity in dB."""
    sound = parselmouth.Sound(clip.samples().astype(float), RATE)
    hertz = sound.to_pitch(0.01, 60, 600).selected_array["frequency"]
    level = sound.to_intensity(100, 0.01).values[0]
    return 12 * np.log2(np.where(hertz > 0, hertz, np.nan)), np.maximum(level, level.max() - 60)


def correlation(a: np.ndarray, b: np.ndarray) -> float:
    both = np.isfinite(a + b)
    return np.corrcoef(a[both], b[both])[0, 1]


def wordless(bench: Bench) -> None:
    rows = []
    for name, clips in {
        "ljspeech": bench.ljspeech(),
        "speechocean": bench.clips("speechocean/manifest.csv"),
    }.items():
        hummed = wordless_set(clips, bench.folder("speech") / name, bench.place)
        pairs = zip(map(contours, clips_of(clips)), map(contours, clips_of(hummed)), strict=True)
        r = np.array([list(map(correlation, *pair)) for pair in pairs])
        rows.append(
            {
                "corpus": name,
                "WER": error_rate(bench, clips),
                "WER wordless": error_rate(bench, hummed),
            }
            | dict(zip(("mean r pitch", "mean r loudness"), np.nanmean(r, 0), strict=True))
            | dict(zip(("median r pitch", "median r loudness"), np.nanmedian(r, 0), strict=True))
        )
    show("Wordless speech", pl.DataFrame(rows))


def cues(clip: Clip) -> dict[str, float]:
    pitch, power = contours(clip)[0], np.abs(np.fft.rfft(clip.samples())) ** 2
    hertz = np.fft.rfftfreq(len(clip.samples()), 1 / RATE)
    low, median, high = np.nanquantile(pitch, [0.25, 0.5, 0.75])
    return {
        "semitones": median,
        "log2 range": np.log2(high - low),
        "log2 rate": -np.log2(clip.seconds),
        "dB 2-4 kHz over 0-0.5": 10
        * np.log10(power[(hertz > 2000) & (hertz < 4000)].sum() / power[hertz < 500].sum()),
        "dB level": 10 * np.log10(np.mean(clip.samples() ** 2)),
    }


def grid(bench: Bench) -> None:
    voices, folder = {v: fetch_voice(v) for v in SMALL_AUDIT["voices"]}, bench.folder("speech")
    clips = sets.grid(
        Checklist(**SMALL_AUDIT["checklist"]), 3, voices, folder / "grid", bench.place
    )
    measured = pl.DataFrame(map(cues, clips_of(clips)))
    rows = [
        {"cue": cue, "from": low, "to": high}
        | (
            measured.filter(clips[cue] == high).mean() - measured.filter(clips[cue] == low).mean()
        ).row(0, named=True)
        for cue, (low, high) in sets.CUES.items()
    ]
    show("Measured change from each cue's low level to its high one", pl.DataFrame(rows))
    plain = speak(clips.select("text", "voice").unique(), voices, folder / "plain", bench.place)
    print(f"WER: plain {error_rate(bench, plain):.3f}, grid {error_rate(bench, clips):.3f}")


def whisper(bench: Bench) -> None:
    print(
        "whisper-tiny on ljspeech: WER "
        f"{error_rate(bench, bench.ljspeech(), 'openai/whisper-tiny'):.3f}"
    )


if __name__ == "__main__":
    bench = Bench.from_arguments(__doc__)
    for part in bench.chosen(wordless, grid, whisper):
        part(bench)
