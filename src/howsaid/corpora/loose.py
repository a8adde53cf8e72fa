"""A clip set from whatever was named on a command line: files, folders and tables."""

from itertools import groupby
from pathlib import Path

import polars as pl

from howsaid.config.data import Corpus
from howsaid.corpora.layouts import audio_files
from howsaid.corpora.manifest import read_manifest
from howsaid.corpora.scan import scan
from howsaid.errors import InputError
from howsaid.store import Workplace
from howsaid.tables import ORIGIN, TABLE_SUFFIXES


def loose_clips(paths: list[Path], place: Workplace) -> pl.DataFrame:
    """In the order given. Every bad clip is named before any is used."""
    if not paths:
        raise InputError("No audio was given.")
    parts = []
    for is_table, run in groupby(paths, lambda path: path.suffix.lower() in TABLE_SUFFIXES):
        if is_table:
            for table, problems in (read_manifest(Corpus(path=str(path))) for path in run):
                if problems:
                    raise InputError(*problems)
                parts.append(table)
        else:
            files = [str(file) for path in run for file in _files(path)]
            edges = dict.fromkeys(("start", "end"), pl.lit(None, pl.Float64))
            table = pl.DataFrame({"file": files, "audio_path": files, ORIGIN: "audio"})
            parts.append(table.with_columns(**edges))
    clips, bad = scan(pl.concat(parts, how="diagonal").with_row_index("audio_order"), place)
    if bad:
        raise InputError(*bad)
    return clips.sort("audio_order")


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if not (found := audio_files(path)):
        raise InputError(f"{path} holds no audio.")
    return [path / file for file in found]
