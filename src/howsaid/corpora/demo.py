"""The demo corpus, with its answer planted: the words set valence, the prosody sets arousal.

The emotion is their quadrant. No test sentence and no test voice occurs in training. A voice is a
Piper voice with its formants and pitch moved.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl

from howsaid.config.audits import Checklist
from howsaid.files import atomic
from howsaid.hub import Pin
from howsaid.speech.prosody import Tone
from howsaid.speech.synthesis import speak
from howsaid.store import Workplace
from howsaid.text.suite import load_suite

WORDS = 4  # Of each polarity: the first that the CheckList suite and the grid use.
_FRAMES = {
    "train": [
        "The food was {}.", "My day is {}.", "It sounds {}.", "What {} news.", "They look {}.",
        "Such {} weather.", "I feel {} now.", "Her plan is {}.", "We had {} luck.",
        "He seems {} today.", "Your song is {}.", "Those are {} shoes.", "It all went {}.",
        "Some {} people came.",
    ],
    "dev": ["Our trip was {}.", "She has {} ideas."],
    "test": [
        "The film is {}.", "I find it {}.", "These are {} times.", "His work was {}.",
        "Life feels {}.",
    ],
}  # fmt: skip
# For each Piper voice: the factor on its formants, and the semitones on its pitch.
_VARIANTS = {
    "train": [(1.0, 0.0), (0.92, -1.0), (1.09, 1.0)],
    "dev": [(1.03, -0.5)],
    "test": [(0.95, 0.5), (1.06, -0.7)],
}
_EMOTIONS = {
    (True, True): "happy",
    (True, False): "calm",
    (False, True): "angry",
    (False, False): "sad",
}


def plant(voices: list[str], seed: int) -> pl.DataFrame:
    """What each clip says, in which voice and tone, and its labels.

    Each sentence is spoken twice, equally far above and below the middle of arousal, so the words
    say nothing about it.
    """
    rng, rows = np.random.default_rng(seed), []
    words = load_suite(Checklist(words=WORDS)).filter(pl.col("polarity") != "neutral", test="alone")
    for split, frames in _FRAMES.items():
        speakers = [(voice, *variant) for voice in voices for variant in _VARIANTS[split]]
        sentences = [
            (frame.format(word), polarity == "positive")
            for number, frame in enumerate(frames)
            for word, polarity, rank in words.select("word", "polarity", "rank").iter_rows()
            if (number + rank) % WORDS  # Each frame leaves out one word of each polarity.
        ]
        turns = rng.permutation(len(sentences)) % len(speakers)
        for (text, positive), turn in zip(sentences, turns, strict=True):
            (voice, formants, pitch), size = speakers[turn], rng.uniform(0.25, 1)
            for level in (size, -size):
                cues = level + rng.normal(0, 0.15, 4)
                labels = {
                    "valence": round((0.8 if positive else 0.2) + rng.normal(0, 0.04), 3),
                    "arousal": round(0.5 + 0.4 * level, 3),
                    "emotion": _EMOTIONS[positive, level > 0],
                }
                tone = Tone(
                    pitch + 3 * cues[0], 1.6 ** cues[1], 1.2 ** cues[2], 3 * cues[3], formants
                )
                said = {"speaker": f"{split}-{turn + 1}", "split": split, "text": text}
                rows.append(said | labels | {"voice": voice} | tone._asdict())
    return pl.DataFrame(rows)


def write_demo(
    table: Path, folder: Path, voices: Mapping[str, Pin], seed: int, place: Workplace
) -> None:
    clips = speak(plant(list(voices), seed), voices, folder, place)
    files = [Path(path).relative_to(table.parent).as_posix() for path in clips["audio_path"]]
    labels = clips.select("speaker", "split", "text", "valence", "arousal", "emotion")
    with atomic(table) as partial:
        labels.insert_column(0, pl.Series("file", files)).write_csv(partial)
