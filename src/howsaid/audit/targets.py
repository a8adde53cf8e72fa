"""Probe 3's targets: twenty features for each clip, and the side of the split that it is on."""

import polars as pl

from howsaid.config.data import Split
from howsaid.features.extract import Features
from howsaid.spelling import bare_words
from howsaid.splits import PARTS, assign_parts, linked, shuffled
from howsaid.store import Workplace

FEWEST_SENTENCES, FEWEST_ON_A_SIDE = 20, 4
PREFIXES = ("linguistic_", "acoustic_")
_TURNS = ("train", "test", "train", "dev", "train")


def probe_targets(
    clips: pl.DataFrame, linguistic: pl.DataFrame | None, seed: int, place: Workplace
) -> pl.DataFrame:
    """Split by speaker, with no sentence on two sides.

    A corpus of a few fixed sentences cannot be split so. Its linguistic features are left out, as
    they are where `linguistic` is not given.
    """
    if linguistic is not None:
        clips = clips.hstack(
            linguistic.select(pl.col("text").alias("said"), pl.selectors.starts_with("linguistic_"))
        )
    clips = _by_speaker(clips.filter("probed"), seed)
    if linguistic is not None:
        own = clips.select(pl.coalesce("text", "said")).to_series()
        clips = clips.with_columns(sentence=pl.Series([bare_words(text) for text in own]))
        apart = _sentences_apart(clips, seed)
        enough = all(len(apart.filter(part=part)) >= FEWEST_ON_A_SIDE for part in PARTS)
        if enough and clips["sentence"].n_unique() >= FEWEST_SENTENCES:
            clips = apart
        else:
            clips = clips.drop("sentence", pl.selectors.starts_with("linguistic_"))
    else:
        clips = clips.drop("sentence", strict=False)
    acoustic = Features({"kind": "acoustic"}, clips, place).table().cast(pl.Float64)
    return clips.hstack(acoustic.select(pl.all().name.prefix("acoustic_")))


def _by_speaker(clips: pl.DataFrame, seed: int) -> pl.DataFrame:
    known = "speaker" in clips and not clips["speaker"].null_count()
    split = Split(
        by="speaker" if known and linked(clips, "speaker").n_unique() > 3 else "clip", test=0.25
    )
    return assign_parts(clips, split, seed)


def _sentences_apart(clips: pl.DataFrame, seed: int) -> pl.DataFrame:
    """Give each sentence to one of the sides that it is on, and drop its other clips."""
    sides = dict(clips.group_by("sentence").agg(pl.col("part").unique()).iter_rows())
    home = {}
    for rank, sentence in enumerate(shuffled(sides, seed)):
        options = [part for part in _TURNS if part in sides[sentence]]
        home[sentence] = options[rank % len(options)]
    return clips.filter(pl.col("sentence").replace_strict(home) == pl.col("part"))
