"""Running a task: train on each fold, and predict its test clips with every system."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from howsaid.arrays import Array, codes, rows_of
from howsaid.classify.classifier import Classifier, answer_table
from howsaid.classify.ensemble import Ensemble
from howsaid.classify.fusion import best_threshold, fuse
from howsaid.classify.inner import inner_folds
from howsaid.classify.recipes import SEARCH_CLIPS, Trained, train_paper, train_tuned
from howsaid.classify.views import Source
from howsaid.config.subjects import Task
from howsaid.parallel import spread
from howsaid.splits import linked
from howsaid.systems import FINAL, ORACLE_RULE, fusions, parts_of

_DESCRIBED = ("file", "start", "end", "corpus", "speaker", "gender", "audio_key", "fold")
_BYTES_FOR_FITS = 5e9


class Outcome(NamedTuple):
    classifier: Classifier
    predictions: pl.DataFrame
    choices: pl.DataFrame  # What each fold's inner folds chose.
    layers: pl.DataFrame  # Each layer's score on the inner folds.


class _Side(NamedTuple):
    fold: int | None
    rows: Array
    inner: Array
    inner_by: str


def run_task(
    task: Task, clips: pl.DataFrame, sources: Mapping[str, Source], *, seed: int, cores: int
) -> Outcome:
    classes, y = sorted(set(clips[task.target])), codes(clips[task.target])
    sides = list(_training_sides(task, clips, y, seed))

    def train(job: tuple[_Side, str]) -> Trained:
        side, name = job
        source = sources[name]._replace(blocks=rows_of(sources[name].blocks, side.rows))
        given = source, y[side.rows], len(classes), side.inner
        if task.recipe == "paper":
            return train_paper(*given, smote=task.smote, seed=seed)
        return train_tuned(*given, seed=seed)

    jobs = [(side, name) for side in sides for name in task.features]
    workers = min(cores, _fits_at_once(max(len(side.rows) for side in sides)))
    ensembles = []
    choices: list[dict[str, Any]] = []
    layers: list[tuple[int, str, int, float]] = []
    with threadpool_limits(cores // workers):
        fits = spread(train, jobs, workers=workers, threads=True)
        for side in tqdm(sides, "training", unit="fold", delay=5):
            trained = {name: next(fits) for name in task.features}
            ensemble = Ensemble.fit(
                {name: result.member for name, result in trained.items()},
                {name: result.held_out for name, result in trained.items()},
                y[side.rows],
                side.inner,
                recipe=task.recipe,
                error_rate=task.error_rate,
            )
            ensembles.append(ensemble)
            choices += _choices(side, ensemble, trained)
            layers += _layers(side, trained)
        next(fits, None)  # Lets the pool finish.
    classifier = Classifier(classes=classes, ensembles=ensembles)
    layer_schema = {"fold": pl.Int32, "feature": pl.String, "layer": pl.Int32, "ua": pl.Float64}
    return Outcome(
        classifier,
        _predictions(task, clips, sources, classifier, y),
        pl.DataFrame(choices, infer_schema_length=None).cast({"fold": pl.Int32}),
        pl.DataFrame(layers, schema=layer_schema, orient="row"),
    )


def _fits_at_once(clips: int) -> int:
    """A fit holds a few Gram matrices, and all layers of a large encoder for the search."""
    return max(1, int(_BYTES_FOR_FITS / (20 * clips**2 + 400_000 * min(clips, SEARCH_CLIPS))))


def _training_sides(task: Task, clips: pl.DataFrame, y: Array, seed: int) -> Iterator[_Side]:
    """Inner folds are grouped as the outer ones are, or as nearly as the training data allows."""
    groupings = {"clip": codes(linked(clips))}
    if not np.array_equal(codes(clips["group"]), groupings["clip"]):
        groupings = {"speaker": codes(clips["group"])} | groupings
    if task.split.by == "corpus":
        groupings = {"corpus": codes(clips["corpus"])} | groupings
    folds = clips["fold"].drop_nulls().unique().sort().to_list()
    for fold in folds if len(folds) == 1 else [*folds, None]:
        rows = np.flatnonzero(clips["fold"].ne_missing(-1 if fold is None else fold))
        own = {name: groups[rows] for name, groups in groupings.items()}
        yield _Side(fold, rows, *inner_folds(y[rows], own, seed))


def _predictions(
    task: Task, clips: pl.DataFrame, sources: Mapping[str, Source], classifier: Classifier, y: Array
) -> pl.DataFrame:
    tested = np.flatnonzero(clips["fold"].is_not_null())
    test = clips[tested].select(*(c for c in _DESCRIBED if c in clips), truth=task.target)
    systems = [FINAL, *task.features, *fusions(task.features, task.recipe)]
    blocks = {name: rows_of(source.blocks, tested) for name, source in sources.items()}
    found = classifier.probabilities(systems, blocks, test["fold"])
    answers = {s: classifier.answers(s, values, test["fold"]) for s, values in found.items()}
    for members in (names for names, rule in map(parts_of, systems) if rule == "ut"):
        stacked = np.stack([found[name] for name in members])
        fused = fuse(stacked, "ut", threshold=best_threshold(stacked, y[tested]))
        answers[f"{'+'.join(members)}/{ORACLE_RULE}"] = answer_table(fused, classifier.classes)
    tables = (
        test.select(pl.lit(system).alias("system"), pl.all(), *answer).sort("file", "start", "end")
        for system, answer in answers.items()
    )
    return pl.concat(tables, how="diagonal")


def _choices(
    side: _Side, ensemble: Ensemble, trained: Mapping[str, Trained]
) -> Iterator[dict[str, Any]]:
    common = {"fold": side.fold, "inner_folds_by": side.inner_by}
    on_landmarks = any(result.on_landmarks for result in trained.values())
    solver = "landmarks" if on_landmarks else "Gram matrix"
    yield common | {"system": FINAL, "choice": ensemble.final, "solver": solver}
    for name, (member, _, candidates, _) in trained.items():
        kernel, loss, cost, balanced = member.setting
        parts = [kernel, f"{loss} loss", f"C {cost:g}", *["balanced"] * balanced]
        for layers, poolings, *_ in candidates[:1]:
            parts.insert(0, f"{' and '.join(poolings)} of layers {layers[0]} to {layers[-1]}")
        yield common | {"system": name, "choice": ", ".join(parts)}
    for system, numbers in ensemble.parameters.items():
        if numbers:
            yield common | {"system": system, "choice": ", ".join(f"{n:.2f}" for n in numbers)}


def _layers(side: _Side, trained: Mapping[str, Trained]) -> Iterator[tuple[int, str, int, float]]:
    for name, result in trained.items():
        for layers, poolings, _, score in sorted(result.candidates):
            if side.fold is not None and len(layers) == len(poolings) == 1:
                yield side.fold, name, int(layers[0]), score
