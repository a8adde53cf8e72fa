"""Corpora whose labels are in their files' names. Each layout is a function: folder to table."""

import os
import re
from collections.abc import Callable
from pathlib import Path

import polars as pl

from howsaid.errors import InputError
from howsaid.spelling import tidy
from howsaid.tables import ORIGIN

SUFFIXES = {
    ".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".webm", ".m4a", ".aac", ".aif", ".aiff",
    ".au", ".caf", ".sph",
}  # fmt: skip
Labels = dict[str, str | None]


def audio_files(folder: Path) -> list[Path]:
    """All audio under a folder, relative to it. Hidden files, as macOS leaves, do not count."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    found, visited = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        visited.add(os.path.realpath(parent))
        folders[:] = [
            name
            for name in sorted(folders)
            if name[0] != "." and os.path.realpath(os.path.join(parent, name)) not in visited
        ]
        within = Path(parent).relative_to(folder)
        found += [within / n for n in names if n[0] != "." and Path(n).suffix.lower() in SUFFIXES]
    return sorted(found)


def listing(folder: Path, rows: dict[Path, Labels], expected: str) -> pl.DataFrame:
    if not rows:
        raise InputError(f"{folder} holds no audio laid out like {expected}")
    table = [{"file": f.as_posix(), **row, ORIGIN: str(folder)} for f, row in rows.items()]
    return pl.DataFrame(table, schema=dict.fromkeys(table[0], pl.String))


def by_stem(files: list[Path], folder: Path) -> dict[str, Path]:
    """Index a corpus whose names are unique, and refuse a folder that holds it twice."""
    index: dict[str, Path] = {}
    for file in files:
        if index.setdefault(file.stem, file) != file:
            raise InputError(
                f"{folder} holds the same clip twice, as {index[file.stem]} and {file}; "
                "give the path of one copy"
            )
    return index


def _by_name(
    folder: Path, pattern: str, example: str, labels: Callable[..., Labels], within: str = ""
) -> pl.DataFrame:
    """Label the files whose path matches. Only those under `within` count, if it is there."""
    files = audio_files(folder)
    files = [file for file in files if within in file.parts] or files
    ending = re.compile(f".*/{pattern}")
    matches = {
        f: ending.fullmatch((folder / f).with_suffix("").absolute().as_posix()) for f in files
    }
    rows = {file: labels(*match.groups()) for file, match in matches.items() if match}
    if "/" not in pattern.replace("[^/]", ""):
        by_stem(list(rows), folder)
    return listing(folder, rows, example)


def folders(folder: Path) -> pl.DataFrame:
    """A folder for each class, which becomes the column `label`."""
    files = audio_files(folder)
    rows: dict[Path, Labels] = {
        f: {"label": tidy(f.parts[0]) if f.parent.name else None} for f in files
    }
    return listing(folder, rows, "CLASS/clip.wav")


def ravdess(folder: Path) -> pl.DataFrame:
    emotions = ["neutral", "calm", "happy", "sad", "angry", "fearful", "disgust", "surprised"]
    statements = ["Kids are talking by the door.", "Dogs are sitting by the door."]

    def labels(emotion: str, intensity: str, statement: str, actor: str) -> Labels:
        return {
            "speaker": actor,
            "gender": "male" if int(actor) % 2 else "female",
            "emotion": emotions[int(emotion) - 1],
            "intensity": "normal" if intensity == "1" else "strong",
            "text": statements[int(statement) - 1],
        }

    pattern = r"03-01-0([1-8])-0([12])-0([12])-\d\d-(\d\d)"
    return _by_name(folder, pattern, "Actor_01/03-01-06-01-02-01-01.wav", labels)


def emodb(folder: Path) -> pl.DataFrame:
    names = ["anger", "boredom", "disgust", "fear", "happiness", "sadness", "neutral"]
    emotions = dict(zip("WLEAFTN", names, strict=True))

    def labels(speaker: str, sentence: str, emotion: str) -> Labels:
        return {
            "speaker": speaker,
            "gender": "male" if speaker in ("03", "10", "11", "12", "15") else "female",
            "emotion": emotions[emotion],
            "sentence": sentence,
        }

    return _by_name(folder, r"(\d\d)([ab]\d\d)([WLEAFTN])\w", "wav/03a01Fa.wav", labels, "wav")


def turev(folder: Path) -> pl.DataFrame:
    return _by_name(
        folder,
        r"(Angry|Calm|Happy|Sad)/(\d+)_[^/]+?_([^/]+)",
        "Sound Source/Angry/1157_kz_acik.wav",
        lambda emotion, speaker, word: {
            "speaker": speaker,
            "emotion": emotion.lower(),
            "text": word,
        },
        "Sound Source",
    )


def polish(folder: Path) -> pl.DataFrame:
    emotions = {"a": "anger", "s": "fear", "n": "neutral"}
    return _by_name(
        folder,
        r"(m\d)\.([asn])_([^/]+)_[^/]+",
        "m1.a_word_1.wav",
        lambda speaker, emotion, word: {
            "speaker": speaker,
            "emotion": emotions[emotion],
            "text": word,
        },
    )


def kbes(folder: Path) -> pl.DataFrame:
    emotions = ["neutral", "happy", "sad", "angry", "disgust"]

    def labels(emotion: str, intensity: str, gender: str) -> Labels:
        return {
            "emotion": emotions[int(emotion) - 1],
            "intensity": intensity,
            "gender": "male" if int(gender) else "female",
        }

    return _by_name(folder, r"0?([1-5])-(\d+)-(\d+)-\d+", "1-0-0-001.wav", labels)


def vivae(folder: Path) -> pl.DataFrame:
    return _by_name(
        folder,
        r"(S\d\d)_([a-z]+)_([a-z]+)_\d+",
        "full_set/S01_anger_low_01.wav",
        lambda speaker, emotion, level: {
            "speaker": speaker,
            "emotion": emotion,
            "intensity": level,
        },
        "full_set",
    )


def jnv(folder: Path) -> pl.DataFrame:
    def labels(speaker: str, emotion: str) -> Labels:
        gender = "female" if speaker[0] == "F" else "male"
        return {"speaker": speaker, "gender": gender, "emotion": emotion}

    return _by_name(folder, r"([FM]\d)_([a-z]+)_\d+_[RF]", "F1/F1_angry_00_R.wav", labels)
