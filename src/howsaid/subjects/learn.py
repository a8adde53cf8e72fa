"""Training a task or a model from the store, and saving it as a subject."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from howsaid.classify.task import run_task
from howsaid.classify.views import Source
from howsaid.config.subjects import Model, Task
from howsaid.features.blocks import cached
from howsaid.features.extract import Features, Spec
from howsaid.normalise import without_speaker_means
from howsaid.store import Workplace
from howsaid.subjects.card import Card, write_card
from howsaid.subjects.subject import Subject


def learn_task(
    task: Task,
    clips: pl.DataFrame,
    specs: Mapping[str, Spec],
    folder: Path,
    seed: int,
    place: Workplace,
) -> dict[str, pl.DataFrame]:
    features = {name: Features(spec, clips, place) for name, spec in specs.items()}
    sources, undefined = {}, []
    for name, feature in features.items():
        blocks = without_speaker_means(feature.block, clips) if task.normalise else feature.block
        sources[name] = Source(
            feature.spec["kind"], feature.columns(), cached(blocks, shared_by=len(specs))
        )
        if feature.spec["kind"] != "encoder":
            nulls = feature.table().select(pl.sum_horizontal(pl.all().is_null())).to_series()
            undefined.append(
                clips.select("file", feature=pl.lit(name), undefined=nulls).filter(nulls > 0)
            )
    outcome = run_task(task, clips, sources, seed=seed, cores=place.cores)
    outcome.classifier.save(folder / "model")
    card = Card(
        kind="classifier",
        features={name: feature.spec for name, feature in features.items()},
        outputs=outcome.classifier.classes,
        categorical=True,
        target=task.target,
        normalise=task.normalise,
    )
    write_card(card, folder, clips)
    none = pl.DataFrame(schema={"file": pl.String, "feature": pl.String, "undefined": pl.UInt32})
    return {
        "predictions": outcome.predictions,
        "choices": outcome.choices,
        "layers": outcome.layers,
        "undefined": pl.concat([none, *undefined]),
    }


def learn_model(
    model: Model, clips: pl.DataFrame, spec: Spec, folder: Path, seed: int, place: Workplace
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The learning curve, and what the saved model says about the test clips."""
    from howsaid.regress.train import train_regressor

    trained = train_regressor(model, clips, spec, folder / "encoders" / "tuned", seed, place)
    trained.head.save(folder / "model")
    write_card(
        Card(kind="head", features={"encoder": trained.spec}, outputs=model.targets), folder, clips
    )
    return trained.curve, Subject(folder).answers(clips.filter(part="test"), place)
