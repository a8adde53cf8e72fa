"""howsaid from Python."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import polars as pl
from joblib import cpu_count

from howsaid.arrays import Array
from howsaid.classify.fusion import fuse
from howsaid.config.data import Precision
from howsaid.corpora.loose import loose_clips
from howsaid.errors import InputError, choices
from howsaid.features.extract import Features
from howsaid.files import PathLike, read_table
from howsaid.formats import RESULTS_FORMAT, read_versioned
from howsaid.hub import fetch_model
from howsaid.store import Workplace
from howsaid.subjects.subject import Subject

__all__ = ["InputError", "embed", "fuse", "load_results", "predict"]

Audio = PathLike | Sequence[PathLike]


def predict(
    model: PathLike, audio: Audio, *, store: PathLike | None = None, cores: int | None = None
) -> pl.DataFrame:
    """Run a saved task, model or repaired subject on files, folders or tables of audio.

    Returns a row for each clip, in the order given. With `store`, features are kept and reused.
    """
    subject = Subject(model)
    with _workplace(store, cores) as place:
        clips = loose_clips(_listed(audio), place)
        names = ["file", *(edge for edge in ("start", "end") if clips[edge].count())]
        return clips.select(names).hstack(subject.answers(clips, place))


def embed(
    model: str,
    audio: Audio,
    *,
    precision: Precision = "fast",
    store: PathLike | None = None,
    cores: int | None = None,
) -> dict[str, Array]:
    """Every layer of an encoder, pooled over time: `mean_0`, ..., `mean_out`, and `sd_0` and so on.

    Each array has a row for each clip, in the order given.
    """
    if precision not in get_args(Precision):
        raise InputError(
            f"There is no precision {precision!r}. {choices(precision, list(get_args(Precision)))}"
        )
    spec = {
        "kind": "encoder",
        "model": fetch_model(str(model)),
        "precision": precision,
        "depth": None,
    }
    with _workplace(store, cores) as place:
        features = Features(spec, loose_clips(_listed(audio), place), place)
        features.fill()
        return {name: features.block(name) for name in features.columns()}


def load_results(folder: PathLike = "results") -> dict[str, pl.DataFrame]:
    """A run's result tables by their place, such as `tasks/emotion/scores`."""
    root = Path(folder)
    if (root / "check.json").is_file():
        read_versioned(root / "check.json", RESULTS_FORMAT)
    patterns = ("summary/*", "tasks/*/*", "models/*/*", "audits/*/*")
    paths = sorted(path for pattern in patterns for path in root.glob(f"{pattern}.parquet"))
    if not paths:
        raise InputError(f"{folder} holds no results.")
    return {path.relative_to(root).with_suffix("").as_posix(): read_table(path) for path in paths}


def _listed(audio: Audio) -> list[Path]:
    return [Path(audio)] if isinstance(audio, str | os.PathLike) else [Path(path) for path in audio]


@contextmanager
def _workplace(store: PathLike | None, cores: int | None) -> Iterator[Workplace]:
    with TemporaryDirectory(prefix="howsaid-") as scratch:
        yield Workplace(Path(store or scratch), cores or cpu_count())
