"""A corpus's rows, with labels as the study wants them. No audio is opened here."""

import os
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

import polars as pl

from howsaid.config.data import Corpus
from howsaid.corpora import annotated, layouts
from howsaid.errors import InputError, choices, collecting
from howsaid.tables import ORIGIN, numbers, read_user_table, require_columns

DEMO_TABLE = "results/demo/clips.csv"
_LAYOUTS = {
    "folders": layouts.folders,
    "ravdess": layouts.ravdess,
    "emodb": layouts.emodb,
    "turev": layouts.turev,
    "polish": layouts.polish,
    "kbes": layouts.kbes,
    "vivae": layouts.vivae,
    "jnv": layouts.jnv,
    "emns": annotated.emns,
    "iemocap": annotated.iemocap,
    "msp-podcast": annotated.msp_podcast,
}


class Manifest(NamedTuple):
    """The rows, with `audio_path`, `start` and `end`; and the problems that did not stop us."""

    table: pl.DataFrame
    problems: list[str]


def read_manifest(corpus: Corpus) -> Manifest:
    table = _rows(corpus)
    problems: list[str] = []
    for column, renamed in corpus.map.items():
        with collecting(problems, "map: "):
            require_columns(table, [column], "the corpus")
            table = table.with_columns(pl.col(column).cast(pl.String).replace(renamed))
    for column, labels in corpus.keep.items():
        with collecting(problems, "keep: "):
            table = _kept(table, column, labels)
    for column, ends in corpus.ranges.items():
        with collecting(problems):
            table = table.with_columns(_scaled(table, column, *ends))
    with collecting(problems):
        _refuse_repeated_rows(table)
    try:
        table = table.with_columns(
            numbers(table, edge, times=True)
            if edge in table
            else pl.lit(None, pl.Float64).alias(edge)
            for edge in ("start", "end")
        )
    except InputError as error:
        raise InputError(*problems, *error.problems) from None
    if table["start"].count():
        open_start = table.filter(pl.col("start").is_null(), pl.col("end").is_not_null())
        problems += [
            f"{origin}: the segment has an end but no start" for origin in open_start[ORIGIN]
        ]
    return Manifest(table, problems)


def refuse_near_twins(table: pl.DataFrame, column: str, among: list[str] | None = None) -> None:
    """Refuse labels or ids that differ only by case, spaces, a full stop or leading zeros."""
    spellings: dict[str, dict[str, str]] = {}
    for label, origin in table.select(pl.col(column).cast(pl.String), ORIGIN).drop_nulls().rows():
        bare = unicodedata.normalize("NFKC", label).casefold().replace(" ", "").rstrip(".")
        bare = re.sub(r"^0+(?=\d+(\.0+)?$)", "", bare)
        spellings.setdefault(re.sub(r"^(\d+)\.0+$", r"\1", bare), {}).setdefault(label, origin)
    problems = []
    for twins in spellings.values():
        if len(twins) > 1 and (among is None or set(among) & set(twins)):
            (first, here), (second, there) = list(twins.items())[:2]
            problems.append(
                f"{column} is {first!r} in {here} and {second!r} in {there}. Spell them alike, "
                f"or tell the corpus what they are: map: {{{column}: {{{second!r}: {first!r}}}}}"
            )
    if problems:
        raise InputError(*problems)


def _rows(corpus: Corpus) -> pl.DataFrame:
    if corpus.layout in _LAYOUTS:
        folder = Path(str(corpus.path)).expanduser()
        return _located(_renamed(_LAYOUTS[corpus.layout](folder), corpus, folder), folder)
    if not isinstance(corpus.path, dict):
        return _table(Path(corpus.path or DEMO_TABLE).expanduser(), corpus)
    parts = [
        _table(Path(path).expanduser(), corpus).with_columns(split=pl.lit(split))
        for split, path in corpus.path.items()
    ]
    return pl.concat(parts, how="diagonal")


def _table(path: Path, corpus: Corpus) -> pl.DataFrame:
    anchor = corpus.columns.get("file", "file")
    table = read_user_table(path, anchor, encoding=corpus.encoding, sheet=corpus.sheet)
    root = Path(corpus.audio_root).expanduser() if corpus.audio_root else path.parent
    return _located(_renamed(table, corpus, path), root)


def _renamed(table: pl.DataFrame, corpus: Corpus, source: Path) -> pl.DataFrame:
    require_columns(table, corpus.columns.values(), source)
    return table.with_columns(pl.col(theirs).alias(ours) for ours, theirs in corpus.columns.items())


def _located(table: pl.DataFrame, root: Path) -> pl.DataFrame:
    table = table.with_columns(pl.col("file").str.replace_all("\\", "/", literal=True))
    paths = [
        file and _on_disk(os.path.join(root, os.path.expanduser(file))) for file in table["file"]
    ]
    return table.with_columns(audio_path=pl.Series(paths, dtype=pl.String))


def _on_disk(path: str) -> str:
    """macOS and other systems spell an accent in different ways."""
    if path.isascii():
        return path
    spellings = (path, unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path))
    return next(filter(os.path.exists, spellings), path)


def _kept(table: pl.DataFrame, column: str, labels: list[str]) -> pl.DataFrame:
    require_columns(table, [column], "the corpus")
    refuse_near_twins(table, column, labels)
    values = table[column].cast(pl.String)
    present = values.drop_nulls().unique().sort().to_list()
    if empty := [label for label in labels if label not in present]:
        raise InputError(*(f"no clip has {column} {e!r}. {choices(e, present)}" for e in empty))
    return table.filter(values.is_in(labels))


def _scaled(table: pl.DataFrame, column: str, low: float, high: float) -> pl.Series:
    require_columns(table, [column], "ranges: the corpus")
    values = numbers(table, column)
    outside = table.with_columns(values).filter(~values.is_between(low, high))
    if len(outside):
        raise InputError(
            *(
                f"{origin}: {column} is {value:g}, outside its range of {low:g} to {high:g}"
                for origin, value in outside.select(ORIGIN, column).rows()
            )
        )
    return (values - low) / (high - low)


def _refuse_repeated_rows(table: pl.DataFrame) -> None:
    twins = table.drop_nulls("file").group_by(pl.exclude(ORIGIN), maintain_order=True).agg(ORIGIN)
    repeats = twins.filter(pl.col(ORIGIN).list.len() > 1)[ORIGIN]
    if len(repeats):
        raise InputError(
            *(f"{rows[1]} repeats {rows[0]}, and would count twice" for rows in repeats)
        )
