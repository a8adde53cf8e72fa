"""Auditing a model that howsaid cannot load: audio goes out, and predictions come back."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import soundfile

from howsaid.arrays import Array
from howsaid.audio import RATE, fit_range
from howsaid.clips import clips_of, in_reading_order
from howsaid.errors import InputError, some
from howsaid.spreadsheet import write_csv
from howsaid.tables import ORIGIN, numbers, read_user_table


class Returned(NamedTuple):
    outputs: list[str]
    categorical: bool
    values: dict[str, Array]  # (clip, output) for each clip set.


def export(clip_sets: Mapping[str, pl.DataFrame], folder: Path) -> None:
    """Write each sound once as 16 kHz WAV, named by content, and a table that lists them."""
    (folder / "audio").mkdir(parents=True, exist_ok=True)
    for clips in clip_sets.values():
        for clip in in_reading_order(clips_of(clips)):
            soundfile.write(folder / "audio" / f"{clip.key}.wav", fit_range(clip.samples()), RATE)
    listed = pl.concat(
        clips.select(file="audio/" + pl.col("audio_key") + ".wav", clipset=pl.lit(name))
        for name, clips in clip_sets.items()
    )
    write_csv(listed.unique("file", keep="first", maintain_order=True), folder / "clips.csv")


def read_back(path: Path, clip_sets: Mapping[str, pl.DataFrame]) -> Returned:
    """Read `file` and a column for each output, or `p_<class>` columns. Rows are joined by name."""
    if not path.exists():
        raise InputError(
            f"{path} is not there yet. `howsaid run export` writes the audio to run your model on."
        )
    table = read_user_table(path, "file")
    columns = [name for name in table.columns if name not in ("file", "clipset", ORIGIN)]
    classes = [name for name in columns if name.startswith("p_")]
    if not columns:
        raise InputError(f"{path} needs a column for each output beside file")
    values = np.column_stack([numbers(table, name).to_numpy() for name in classes or columns])
    problems = [
        f"{origin}: a value is missing" for origin in table.filter(np.isnan(values).any(1))[ORIGIN]
    ]
    if classes:
        odd = (np.abs(values.sum(1) - 1) > 0.02) | (values < 0).any(1)
        problems += [
            f"{origin}: these are not probabilities that sum to 1"
            for origin in table.filter(odd)[ORIGIN]
        ]
    row_of: dict[str, int] = {}
    for row, (file, origin) in enumerate(table.select("file", ORIGIN).iter_rows()):
        earlier = row_of.setdefault(Path((file or "").replace("\\", "/")).stem, row)
        if not np.array_equal(values[earlier], values[row], equal_nan=True):
            problems.append(f"{origin}: {file} is listed twice, with different values")
    keys = {key for clips in clip_sets.values() for key in clips["audio_key"]}
    if missing := sorted(f"{key}.wav" for key in keys - set(row_of)):
        problems.append(
            f"{path} lacks {len(missing)} exported clips ({some(missing, 3)}); run the target "
            "`export` again"
        )
    if problems:
        raise InputError(*problems)
    if classes:
        values /= values.sum(1, keepdims=True)
    return Returned(
        [name[2:] for name in classes] or columns,
        bool(classes),
        {
            name: values[[row_of[key] for key in clips["audio_key"]]]
            for name, clips in clip_sets.items()
        },
    )
