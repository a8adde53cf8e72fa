"""Corpora whose labels are in files beside the audio. Ratings are scaled to 0..1."""

import re
from pathlib import Path

import polars as pl

from howsaid.corpora.layouts import Labels, audio_files, by_stem, listing
from howsaid.errors import InputError
from howsaid.tables import ORIGIN, numbers, read_user_table, require_columns

_TURN = re.compile(r"^\[[^\]]+\]\t(\S+)\t(\w+)\t\[([\d.]+), ([\d.]+), ([\d.]+)\]", re.MULTILINE)
_SAID = re.compile(r"^(\S+) \[[^\]]+\]: (.*)$", re.MULTILINE)


def emns(folder: Path) -> pl.DataFrame:
    source = _only(folder, "metadata.csv")
    table = read_user_table(source, "audio_recording")
    require_columns(table, ["emotion", "utterance"], source)
    files = audio_files(folder)
    files = [file for file in files if "cleaned_webm" in file.parts] or files
    return table.select(
        _located(table["audio_recording"], by_stem(files, folder)),
        pl.col("emotion").str.to_lowercase(),
        pl.col("^status$"),
        ORIGIN,
        text="utterance",
        speaker=pl.lit("1"),
    )


def iemocap(folder: Path) -> pl.DataFrame:
    turns = by_stem([f for f in audio_files(folder) if "sentences" in f.parts], folder)
    rows: dict[Path, Labels] = {}
    for evaluation in sorted(folder.rglob("dialog/EmoEvaluation/Ses*.txt")):
        transcript = evaluation.parents[1] / "transcriptions" / evaluation.name
        said = dict(_SAID.findall(_text(transcript))) if transcript.is_file() else {}
        for name, emotion, *ratings in _TURN.findall(_text(evaluation)):
            session, letter = str(int(name[3:5])), name.rpartition("_")[2][0]
            # A few ratings lie half a point off the scale of 1 to 5.
            scaled = (str((float(rating) - 1) / 4) for rating in ratings)
            rows[turns.get(name, Path(f"{name}.wav"))] = {
                "speaker": session + letter,
                "session": session,
                "gender": "female" if letter == "F" else "male",
                "emotion": emotion,
                "text": said.get(name, "").strip() or None,
                **dict(zip(("valence", "arousal", "dominance"), scaled, strict=True)),
            }
    return listing(folder, rows, "Session1/sentences/wav, with Session1/dialog/EmoEvaluation")


def msp_podcast(folder: Path) -> pl.DataFrame:
    source = _only(folder, "labels_con[cs]ensus.csv")
    table = read_user_table(source, "filename")
    ratings = {"arousal": "emoact", "valence": "emoval", "dominance": "emodom"}
    require_columns(table, [*ratings.values(), "emoclass", "spkrid", "gender", "split_set"], source)

    def known(column: str) -> pl.Expr:
        return pl.when(pl.col(column).str.to_lowercase() != "unknown").then(column)

    return table.select(
        _located(table["filename"], by_stem(audio_files(folder), folder)),
        ORIGIN,
        speaker=known("spkrid"),
        gender=known("gender").str.to_lowercase(),
        emotion="emoclass",
        split="split_set",
        **{name: (numbers(table, column) - 1) / 6 for name, column in ratings.items()},
    )


def _located(names: pl.Series, files: dict[str, Path]) -> pl.Series:
    """Find each named clip. One that is not there keeps its name, and is reported as missing."""
    found = [name and files.get(Path(name).stem, Path(name)).as_posix() for name in names]
    return pl.Series("file", found, pl.String)


def _only(folder: Path, pattern: str) -> Path:
    found = sorted(folder.rglob(pattern))
    if len(found) != 1:
        raise InputError(f"{folder} must hold one {pattern}, but holds {len(found)}")
    return found[0]


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
