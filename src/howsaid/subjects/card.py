"""A saved subject is a folder. This is the part of it that can be read without running it.

subject.json            the card
model.json|safetensors  a head, or a task's classifier
clips.parquet           `audio_key` and `fold` of the clips that it was trained or tested on
erasers.json|...        for a repaired subject: what is removed from its features
encoders/               any encoder that is not on the hub
"""

import shutil
from pathlib import Path
from typing import Any, Literal

import polars as pl
from pydantic import BaseModel

from howsaid.files import PathLike, read_table, write_json, write_table
from howsaid.formats import SUBJECT_FORMAT, read_versioned
from howsaid.hub import Pin, model_files

CARD = "subject.json"


class Card(BaseModel):
    format: int = SUBJECT_FORMAT
    kind: Literal["head", "classifier"]
    features: dict[str, dict[str, Any]]
    outputs: list[str]
    categorical: bool = False  # The outputs are the probabilities of classes.
    target: str | None = None  # The label column that the classes belong to.
    normalise: Literal["speaker"] | None = None


def find_subject(path: PathLike) -> Path | None:
    """The subject in a folder, or in the `model` folder of a task's or a model's results."""
    folder = Path(path).expanduser()
    return next((found for found in (folder, folder / "model") if (found / CARD).is_file()), None)


def read_card(folder: Path) -> Card:
    return Card.model_validate(read_versioned(folder / CARD, SUBJECT_FORMAT))


def write_card(card: Card, folder: Path, clips: pl.DataFrame | None = None) -> None:
    """Write the card, and bring into the folder the encoders that no hub revision stands for."""
    features = {
        name: spec | {"model": _embedded(spec["model"], folder)} if "model" in spec else spec
        for name, spec in card.features.items()
    }
    write_json(card.model_copy(update={"features": features}).model_dump(), folder / CARD)
    if clips is not None:
        write_table(clips.select("audio_key", "fold"), folder / "clips.parquet")


def known_clips(folder: Path) -> pl.DataFrame:
    path, schema = folder / "clips.parquet", {"audio_key": pl.String, "fold": pl.Int32}
    return read_table(path) if path.is_file() else pl.DataFrame(schema=schema)


def _embedded(pin: Pin, folder: Path) -> Pin:
    if pin["revision"]:
        return pin
    source, inside = Path(pin["path"]), folder / "encoders" / pin["digest"][:16]
    if source.resolve().is_relative_to(folder.resolve()):
        inside = source
    else:
        inside.mkdir(parents=True, exist_ok=True)
        for file in model_files(source):
            shutil.copyfile(file, inside / file.name)
    return pin | {"path": inside.resolve().relative_to(folder.resolve()).as_posix()}
