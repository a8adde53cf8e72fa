"""The clips that a task or a model learns from: labelled, split and checked."""

from collections.abc import Mapping

import polars as pl

from howsaid.config.subjects import Model, Task
from howsaid.corpora.manifest import refuse_near_twins
from howsaid.errors import InputError, collecting, some
from howsaid.limits import MOST_CLASSES
from howsaid.normalise import require_batches
from howsaid.splits import PARTS, assign_folds, assign_parts, overlap, speakers_apart
from howsaid.tables import numbers, require_columns

FEWEST_FOR_CCC = 3


def targets_of(learner: Task | Model) -> list[str]:
    return [learner.target] if isinstance(learner, Task) else learner.targets


def prepare(learner: Task | Model, corpora: Mapping[str, pl.DataFrame], seed: int) -> pl.DataFrame:
    """Rows that lack a label are left out."""
    targets = targets_of(learner)
    clips = _joined(learner.corpus or [], corpora, targets)
    problems: list[str] = []
    if "speaker" in clips:
        with collecting(problems):
            refuse_near_twins(clips, "speaker")
    for target in targets:
        with collecting(problems):
            if isinstance(learner, Model):
                clips = clips.with_columns(numbers(clips, target))
            elif target != "speaker":
                refuse_near_twins(clips, target)
    if problems:
        raise InputError(*problems)
    if isinstance(learner, Task):
        clips = clips.with_columns(pl.col(learner.target).cast(pl.String))
    clips = clips.drop_nulls(targets)
    if clips.is_empty():
        raise InputError(f"no clip has a label for {' and '.join(targets)}")
    if isinstance(learner, Task):
        return _for_task(clips, learner, seed)
    return _for_model(clips, learner, seed)


def protocol_of(learner: Task | Model, clips: pl.DataFrame) -> str:
    """What a score means. It stands beside the score wherever that is shown."""
    parts = ["unseen speakers" if speakers_apart(clips) else "speakers not held out"]
    parts += ["test audio also in training"] * bool(overlap(clips))
    parts += ["speaker-normalised"] * (isinstance(learner, Task) and bool(learner.normalise))
    return ", ".join(parts)


def _joined(
    names: list[str], corpora: Mapping[str, pl.DataFrame], targets: list[str]
) -> pl.DataFrame:
    parts = []
    for name in names:
        require_columns(corpora[name], targets, f"corpus {name}")
        part = corpora[name]
        if len(names) > 1 or "corpus" not in part:
            part = part.with_columns(corpus=pl.lit(name))
        if len(names) > 1 and "speaker" in part:  # Two corpora's speaker 01 are two people.
            part = part.with_columns(speaker=f"{name}/" + pl.col("speaker"))
        parts.append(part)
    return pl.concat(parts, how="diagonal_relaxed").sort("audio_key", maintain_order=True)


def _for_task(clips: pl.DataFrame, task: Task, seed: int) -> pl.DataFrame:
    classes = clips[task.target].unique().sort().to_list()
    if not 2 <= len(classes) <= MOST_CLASSES:
        raise InputError(
            f"a task takes 2 to {MOST_CLASSES} classes, and {task.target} has {len(classes)}: "
            f"{some(classes)}. Ratings belong under models"
        )
    if task.target == "speaker" and task.split.by == "speaker" and not task.split.column:
        raise InputError("speakers cannot be told apart unseen; use split: {by: clip}")
    if task.normalise:
        require_batches(clips)
    clips = assign_folds(clips, task.split, seed, holdout=False)
    problems = []
    for fold in clips["fold"].drop_nulls().unique().sort():
        training = clips.filter(pl.col("fold").ne_missing(fold))
        counts = dict(training.group_by(task.target).agg(pl.n_unique("audio_key")).iter_rows())
        problems += [
            f"fold {fold} trains on {counts.get(name, 0)} clips of class {name!r}, and needs 2 "
            "or more; merge the class with map, or leave it out with keep"
            for name in classes
            if counts.get(name, 0) < 2
        ]
    if problems:
        raise InputError(*problems)
    return clips


def _for_model(clips: pl.DataFrame, model: Model, seed: int) -> pl.DataFrame:
    clips = assign_parts(clips, model.split, seed)
    for name in PARTS:
        side = clips.filter(part=name)
        for target in model.targets:
            if len(side) < FEWEST_FOR_CCC or side[target].n_unique() < 2:
                raise InputError(
                    f"the {len(side)} {name} clips are too few or too alike in {target}"
                )
    return clips
