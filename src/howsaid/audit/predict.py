"""Having one model, task or returned table speak about all of an audit's clip sets."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from howsaid.audit.predictions import Said
from howsaid.classify.classifier import Classifier
from howsaid.clips import AUDIO_COLUMNS
from howsaid.features.extract import Features
from howsaid.store import Workplace
from howsaid.subjects.external import read_back
from howsaid.subjects.subject import Subject
from howsaid.systems import FINAL, parts_of


def systems_of(subjects: list[str], source: str) -> dict[str, str]:
    """The subjects that `source` gives, each with its system."""
    named = (subject.partition("/") for subject in subjects)
    return {"".join(parts): parts[2] or FINAL for parts in named if parts[0] == source}


def predict_sets(
    subject: Subject,
    source: str,
    subjects: list[str],
    clip_sets: Mapping[str, pl.DataFrame],
    place: Workplace,
) -> pl.DataFrame:
    """A classifier also gives its members and every rule over all of them, for the conflict
    table.
    """
    systems = systems_of(subjects, source)
    if isinstance(subject.model, Classifier):
        for system in subject.model.ensembles[0].parameters:
            if len(parts_of(system)[0]) in (1, len(subject.specs)):
                systems[f"{source}/{system}"] = system
    card, tables = subject.card, []
    for spec in subject.specs.values():  # All sets at once, so that each model is loaded once.
        audio = pl.concat([clips.select(AUDIO_COLUMNS) for clips in clip_sets.values()])
        Features(spec, audio, place).fill()
    for name, clips in clip_sets.items():
        found = subject.outputs(clips, subject.blocks(clips, place), list(systems.values()))
        for label, system in systems.items():
            tables.append(
                Said(label, card.outputs, card.categorical, card.target, found[system]).table(name)
            )
    return pl.concat(tables)


def returned_sets(
    path: Path, source: str, target: str | None, clip_sets: Mapping[str, pl.DataFrame]
) -> pl.DataFrame:
    outputs, categorical, values = read_back(path, clip_sets)
    return pl.concat(
        Said(source, outputs, categorical, target, values[name]).table(name) for name in clip_sets
    )
