"""Who is tested when. Splits look at speakers and sound, never at labels or row order.

A split adds two columns. `fold` is the fold that tests a clip, or null for one that only trains;
fold n trains on all other clips. `group` is shared by clips that must stay on one side.
"""

import hashlib
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from howsaid.config.data import Split
from howsaid.errors import InputError, choices, some
from howsaid.tables import ORIGIN, require_columns

DEFAULT_FOLDS, DEFAULT_TEST, DEFAULT_DEV = 5, 0.2, 0.15
PARTS = ("train", "dev", "test")
_TRAIN = {"train", "training"}
_DEV = {"dev", "devel", "development", "val", "valid", "validation"}
_TEST = {"test", "testing"}


def shuffled(names: Iterable[str], seed: int) -> list[str]:
    """A seeded order in which a name's rank against another depends on no third name."""
    return sorted(set(names), key=lambda name: hashlib.sha256(f"{seed}:{name}".encode()).digest())


def sample(clips: pl.DataFrame, most: int | None, seed: int) -> pl.DataFrame:
    """At most `most` sounds, chosen by content."""
    return clips.filter(pl.col("audio_key").is_in(shuffled(clips["audio_key"], seed)[:most]))


def linked(clips: pl.DataFrame, *columns: str) -> pl.Series:
    """Name the groups of clips tied by the same sound, or by a value in one of `columns`.

    Two segments are the same sound if they share more than half of the shorter one.
    """
    indexed = clips.with_row_index("index")
    edges = [_overlapping(indexed)]
    for column in ("audio_key", *columns):
        pairs = indexed.drop_nulls(column).select("index", first=pl.first("index").over(column))
        edges.append(pairs.to_numpy().astype(int))
    left, right = np.concatenate(edges).T
    graph = coo_array((np.ones(len(left)), (left, right)), shape=(len(clips),) * 2)
    component = pl.Series(connected_components(graph, directed=False)[1])
    # A speaker's name keeps a group's place in the order when clips are added.
    name = pl.coalesce(pl.col(column).min().over("component") for column in (*columns, "audio_key"))
    return clips.with_columns(component=component).select(group=name).to_series()


def assign_folds(clips: pl.DataFrame, split: Split, seed: int, *, holdout: bool) -> pl.DataFrame:
    """Add `fold` and `group`. With `holdout`, the default is one test set, not cross-validation."""
    if split.column:
        clips = _by_column(clips, split.column, split.test)
    else:
        unit = None if split.by == "clip" else split.by
        if unit:
            _require_values(clips, unit, "; or use split: {by: clip}, which lets voices leak")
        test = split.test or (DEFAULT_TEST if holdout else None)
        named = [test] if isinstance(test, list) else split.folds
        if unit and isinstance(named, list):
            clips = clips.with_columns(fold=_by_name(clips[unit], named))
        else:
            share = test if isinstance(test, float) else None
            count = split.folds if isinstance(split.folds, int) else None
            if split.by == "corpus" and not count:
                count = clips["corpus"].n_unique()
            clips = clips.with_columns(fold=_dealt(clips, unit, share, count, seed))
    if clips["fold"].drop_nulls().is_empty() or clips["fold"].n_unique() < 2:
        raise InputError("the split leaves no clips to train on, or none to test on")
    if not split.allow_overlap and (leaks := overlap(clips)):
        raise InputError(
            f"{len(leaks)} sounds are in both training and test, which inflates every score: "
            f"{some(leaks)}. Take them out of one side, or set allow_overlap: true in the split"
        )
    by_speaker = speakers_apart(clips) and clips["speaker"].n_unique() > 1
    return clips.with_columns(linked(clips, *["speaker"] * by_speaker))


def assign_parts(clips: pl.DataFrame, split: Split, seed: int) -> pl.DataFrame:
    """One test set, and a dev set taken from the rest. Also adds `part`, one of `PARTS`."""
    clips = assign_folds(clips, split, seed, holdout=True)
    if clips["fold"].drop_nulls().n_unique() > 1:
        raise InputError("a model has one test set; name its values in split: {test: [...]}")
    training = pl.col("fold").is_null()
    if isinstance(split.dev, list):
        require_columns(clips, ["speaker"], "split: the corpus")
        dev = pl.lit(_by_name(clips["speaker"], [split.dev])).is_not_null()
    elif split.column and not split.dev and _role(clips[split.column]).is_in(_DEV).any():
        dev = pl.lit(_role(clips[split.column]).is_in(_DEV))
    else:
        groups = clips["group"] if clips.filter(training)["group"].n_unique() > 2 else linked(clips)
        order = shuffled(groups.filter(clips["fold"].is_null()), seed + 1)
        count = max(1, round(len(order) * (split.dev or DEFAULT_DEV)))
        dev = pl.lit(groups.is_in(order[:count]))
    part = pl.when(~training).then(pl.lit("test")).when(dev).then(pl.lit("dev"))
    return clips.with_columns(part=part.otherwise(pl.lit("train")))


def overlap(clips: pl.DataFrame) -> list[str]:
    """A file's name for each sound that some fold both trains and tests on."""
    sounds = clips.group_by(linked(clips)).agg(pl.col("fold").n_unique(), pl.col("file").unique())
    return sorted(" = ".join(sorted(f)) for f in sounds.filter(pl.col("fold") > 1)["file"])


def speakers_apart(clips: pl.DataFrame) -> bool:
    """Whether speakers are known, and no fold tests one that it trained on."""
    if "speaker" not in clips or clips.drop_nulls("fold")["speaker"].null_count():
        return False
    sides = clips.drop_nulls("speaker").group_by("speaker").agg(pl.col("fold").n_unique())
    return bool((sides["fold"] == 1).all())


def _overlapping(indexed: pl.DataFrame) -> NDArray[np.int_]:
    segments = indexed.filter(pl.len().over("audio_path") > 1).select(
        "audio_path", pl.col("start").fill_null(0), "audio_seconds", "index"
    )
    pairs = []
    for recording in segments.sort("start").partition_by("audio_path", include_key=False):
        open_ones: list[tuple[float, float, int]] = []
        for start, seconds, index in recording.iter_rows():
            open_ones = [segment for segment in open_ones if segment[0] > start]
            for end, length, other in open_ones:
                if min(end, start + seconds) - start > min(length, seconds) / 2:
                    pairs.append((index, other))
            open_ones.append((start + seconds, seconds, index))
    return np.array(pairs, dtype=int).reshape(-1, 2)


def _dealt(
    clips: pl.DataFrame, unit: str | None, share: float | None, count: int | None, seed: int
) -> pl.Series:
    """Deal groups to folds like cards. Clips are dealt speaker by speaker, to spread each one."""
    groups = linked(clips, *[unit] if unit else [])
    order = shuffled(groups, seed)
    if not unit and "speaker" in clips:
        speaker = dict(clips.group_by(groups).agg(pl.col("speaker").fill_null("").min()).rows())
        order.sort(key=speaker.__getitem__)
    if len(order) < (count or 2):
        raise InputError(
            f"{count or 2} sides need as many {unit or 'clip'} groups with no audio in common, "
            f"and there are {len(order)}"
        )
    if share is None:
        folds = {group: rank % (count or DEFAULT_FOLDS) for rank, group in enumerate(order)}
    else:
        tested = min(max(1, round(share * len(order))), len(order) - 1)
        folds = {order[int((n + 0.5) * len(order) / tested)]: 0 for n in range(tested)}
    return groups.replace_strict(folds, default=None, return_dtype=pl.Int32)


def _by_name(values: pl.Series, folds: Sequence[list[str]]) -> pl.Series:
    present = values.drop_nulls().unique().sort().to_list()
    names = [name for fold in folds for name in fold]
    problems = [
        f"no clip has {values.name} {n!r}. {choices(n, present)}" for n in names if n not in present
    ]
    problems += [
        f"{values.name} {n!r} is in two folds" for n in sorted(set(names)) if names.count(n) > 1
    ]
    if problems:
        raise InputError(*problems)
    fold_of = {name: number for number, fold in enumerate(folds) for name in fold}
    return values.replace_strict(fold_of, default=None, return_dtype=pl.Int32)


def _by_column(clips: pl.DataFrame, column: str, test: float | list[str] | None) -> pl.DataFrame:
    _require_values(clips, column)
    role = _role(clips[column])
    trains = role.is_in(_TRAIN | _DEV)
    if isinstance(test, list):
        clips = clips.with_columns(fold=_by_name(role, [[name.lower() for name in test]]))
        # Beside values that say train, the others (a second test set, say) are left out.
        return clips.filter(trains | pl.col("fold").is_not_null()) if trains.any() else clips
    if not role.is_in(_TRAIN | _DEV | _TEST).any():
        return clips.with_columns(fold=_by_name(role, [[name] for name in role.unique().sort()]))
    if len(strays := clips.filter(~trains & ~role.is_in(_TEST)).unique(column).sort(column)):
        raise InputError(
            *(
                f"{origin}: {column} is {value!r}, not train, dev or test; to test on it, set "
                f"split: {{column: {column}, test: [{value}]}}"
                for origin, value in strays.select(ORIGIN, column).rows()
            )
        )
    return clips.with_columns(fold=pl.when(role.is_in(_TEST)).then(pl.lit(0, pl.Int32)))


def _role(values: pl.Series) -> pl.Series:
    return values.cast(pl.String).str.to_lowercase()


def _require_values(clips: pl.DataFrame, column: str, advice: str = "") -> None:
    if column not in clips:
        try:
            require_columns(clips, [column], "the corpus")
        except InputError as error:
            raise InputError(f"{error}. Name it under columns{advice}") from None
    if len(blank := clips.filter(pl.col(column).is_null())):
        raise InputError(
            *(f"{origin}: no {column}, which the split needs" for origin in blank[ORIGIN])
        )
