"""Having one model, task or returned table speak about all of an audit's clip sets."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from howsaid.audit.predictions import Said
from howsaid.classify.classifier import Classifier
from howsaid.clips import stacked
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
    """For the conflict table, a classifier also gives its members and each rule over all."""
    systems = systems_of(subjects, source)
    if isinstance(subject.model, Classifier):
        for system in subject.model.ensembles[0].parameters:
            if len(parts_of(system)[0]) in (1, len(subject.specs)):
                systems[f"{source}/{system}"] = system
    tables = []
    for spec in subject.specs.values():
        Features(spec, stacked(clip_sets.values()), place).fill()
    for name, clips in clip_sets.items():
        found = subject.outputs(clips, subject.blocks(clips, place), list(systems.values()))
        for label, system in systems.items():
            tables.append(Said.by(label, subject.card, found[system]).table(name))
    return pl.concat(tables)


def returned_sets(
    path: Path, source: str, target: str | None, clip_sets: Mapping[str, pl.DataFrame]
) -> pl.DataFrame:
    outputs, categorical, values = read_back(path, clip_sets)
    return pl.concat(
        Said(source, outputs, categorical, target, values[name]).table(name) for name in clip_sets
    )
