"""Speaker normalisation. It uses no labels, but needs a batch of each speaker's clips."""

import numpy as np
import polars as pl

from howsaid.arrays import Array, Blocks, codes
from howsaid.errors import InputError, some
from howsaid.limits import FEWEST_CLIPS_TO_NORMALISE


def require_batches(clips: pl.DataFrame) -> None:
    if "speaker" not in clips or clips["speaker"].null_count():
        raise InputError("speaker normalisation needs a table with a speaker for every clip")
    few = clips.filter(pl.len().over("speaker") < FEWEST_CLIPS_TO_NORMALISE)["speaker"]
    if len(few):
        raise InputError(
            f"speaker normalisation needs {FEWEST_CLIPS_TO_NORMALISE} or more clips of each "
            f"speaker, in a typical mix of classes; too few of {some(sorted(set(few)))}"
        )


def without_speaker_means(blocks: Blocks, clips: pl.DataFrame) -> Blocks:
    require_batches(clips)
    speakers = codes(clips["speaker"])

    def centred(name: str) -> Array:
        values = blocks(name).copy()
        for speaker in range(speakers.max() + 1):
            own = values[speakers == speaker]
            defined = np.maximum(1, np.isfinite(own).sum(0))
            values[speakers == speaker] -= np.nansum(own, axis=0) / defined
        return values

    return centred
