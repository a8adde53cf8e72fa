"""`howsaid init`: a commented study, from what a table or a folder really holds."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import get_args

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined

from howsaid.config.data import Corpus, Layout, Split
from howsaid.config.study import Study
from howsaid.corpora.manifest import read_manifest
from howsaid.errors import InputError, some
from howsaid.files import write_json
from howsaid.limits import MOST_CLASSES
from howsaid.tables import ORIGIN, TABLE_SUFFIXES, numbers

STUDY, SCHEMA = "study.yaml", "study.schema.json"
_NOT_LABELS = {"file", "start", "end", "speaker", "text", "sentence", "split", "audio_path", ORIGIN}
_LIKELY = ("emotion", "label", "class")
_DIMENSIONS = ("arousal", "valence", "dominance")
_FEWEST_RATINGS = 12
_EXAMPLE = pl.DataFrame({ORIGIN: "example", "speaker": ["a", "b"], "emotion": ["happy", "sad"]})


def write_starter(folder: Path, source: Path | None) -> Path:
    """Write the study and its schema into `folder`. With no `source`, look in `folder` itself."""
    if (folder / STUDY).exists():
        raise InputError(f"{folder / STUDY} exists already, and nothing is ever overwritten.")
    found = _recognise(source or folder) if source or folder.is_dir() else None
    if source and not found:
        raise InputError(
            f"{source} is not a table with a `file` column, a known layout, or a folder for each "
            "class. docs/corpora.md lists what howsaid reads."
        )
    corpus, table = found or (Corpus(path=str(folder / "clips.csv")), _EXAMPLE)
    labels = [name for name in table.columns if name not in _NOT_LABELS and name[:1] != "_"]
    ratings = [name for name in labels if _is_rating(table, name)]
    classes = {
        name: sorted(set(table[name].drop_nulls()))
        for name in sorted(labels, key=lambda name: name not in _LIKELY)
        if name not in ratings and 2 <= table[name].drop_nulls().n_unique() <= MOST_CLASSES
    }
    environment = Environment(
        loader=PackageLoader("howsaid.config", "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "quoted": lambda value: json.dumps(value, ensure_ascii=False),
        "some": some,
    }
    text = environment.get_template("starter.yaml.jinja").render(
        path=os.path.relpath(Path(str(corpus.path)).resolve(), folder.resolve()),
        corpus=corpus,
        clips=len(table) if found else None,
        classes=classes,
        ratings=[name for name in ratings if name in _DIMENSIONS] or ratings,
        split=_split(table),
        schema=SCHEMA,
    )
    write_json(Study.model_json_schema(), folder / SCHEMA)
    (folder / STUDY).write_text(text, encoding="utf-8")
    return folder / STUDY


def _recognise(source: Path) -> tuple[Corpus, pl.DataFrame] | None:
    if source.is_file():
        corpus = Corpus(path=str(source))
        return corpus, read_manifest(corpus).table
    named = [layout for layout in get_args(Layout) if layout not in ("table", "folders", "demo")]
    tables = sorted(file for file in source.glob("*") if file.suffix.lower() in TABLE_SUFFIXES)
    candidates = [Corpus(path=str(source), layout=layout) for layout in named]
    candidates += [Corpus(path=str(file)) for file in tables]
    for corpus in [*candidates, Corpus(path=str(source), layout="folders")]:
        with suppress(InputError):
            return corpus, read_manifest(corpus).table
    return None


def _is_rating(table: pl.DataFrame, name: str) -> bool:
    try:
        return numbers(table, name).n_unique() >= _FEWEST_RATINGS or name in _DIMENSIONS
    except InputError:
        return False


def _split(table: pl.DataFrame) -> Split:
    if "split" in table:
        return Split(column="split")
    return Split(by="speaker" if "speaker" in table and table["speaker"].n_unique() > 1 else "clip")
