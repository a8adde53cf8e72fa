"""What was said in a clip set, and how far the recogniser is from the corpus's own text."""

from pathlib import Path

import jiwer
import polars as pl

from howsaid.features.extract import Features
from howsaid.files import read_json
from howsaid.hub import Pin
from howsaid.spelling import bare_words
from howsaid.store import Workplace


def recognise(clips: pl.DataFrame, recogniser: Pin, precision: str, place: Workplace) -> pl.Series:
    if clips.is_empty():
        return pl.Series("recognised", [], pl.String)
    whisper = read_json(Path(recogniser["path"]) / "config.json").get("model_type") == "whisper"
    spec = {"kind": "whisper"} if whisper else {"kind": "ctc", "precision": precision}
    return Features(spec | {"model": recogniser}, clips, place).table()["text"].alias("recognised")


def transcribe(
    clips: pl.DataFrame, recogniser: Pin, precision: str, place: Workplace
) -> pl.DataFrame:
    """Recognise the clips marked `recognise`. The word error rate is sum(errors) / sum(words)."""
    wanted = clips.filter("recognise")
    heard = dict(
        zip(wanted["audio_key"], recognise(wanted, recogniser, precision, place), strict=True)
    )
    table = clips.select(
        "file",
        "audio_key",
        "text",
        recognised=pl.col("audio_key").replace_strict(heard, default=None, return_dtype=pl.String),
    )
    counts = [word_errors(*pair) for pair in table.select("text", "recognised").iter_rows()]
    return table.hstack(pl.DataFrame(counts, {"errors": pl.Int64, "words": pl.Int64}, orient="row"))


def word_errors(reference: str | None, recognised: str | None) -> tuple[int | None, int | None]:
    """Edits, and words in the reference. Case and punctuation do not count.

    >>> word_errors("It was good, for me.", "IT WAS GOOD FOUR")
    (2, 5)
    """
    if reference is None or recognised is None or not bare_words(reference):
        return None, None
    edits = jiwer.process_words(bare_words(reference), bare_words(recognised))
    errors = edits.substitutions + edits.deletions + edits.insertions
    return errors, len(edits.references[0])


def text_of(transcripts: pl.DataFrame, source: str) -> pl.Series:
    columns = ["text", "recognised"] if source == "corpus" else ["recognised"]
    return transcripts.select(text=pl.coalesce(*columns, pl.lit(""))).to_series()
