"""Probe 3: how well each layer's time mean predicts each feature.

`ridge` and `network` are the probes. `control` is ridge on the same values dealt at random to the
sentences, which no layer can know. `duration` sees the clip's length alone.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from tqdm import tqdm

from howsaid.arrays import Array, codes, layers_among
from howsaid.audit.targets import PREFIXES
from howsaid.classify.views import Scaler
from howsaid.config.audits import Layers
from howsaid.features.extract import Features, Spec
from howsaid.ridge import fit_ridge
from howsaid.splits import PARTS
from howsaid.store import Workplace
from howsaid.subjects.subject import Subject

ERROR_SCHEMA: dict[str, Any] = {
    "subject": pl.String,
    "layer": pl.Int32,
    "family": pl.String,
    "feature": pl.String,
    "probe": pl.String,
    "variance": pl.Float64,
    "errors": pl.List(pl.Float32),
}


def encoders_of(source: str, folder: str) -> dict[str, Spec]:
    """The encoders in a saved subject, named as the tables name them."""
    subject = Subject(folder)
    return {
        source if subject.card.kind == "head" else f"{source}/{name}": spec
        for name, spec in subject.specs.items()
        if spec["kind"] == "encoder"
    }


def probe_encoders(
    encoders: dict[str, Spec], targets: pl.DataFrame, settings: Layers, seed: int, place: Workplace
) -> pl.DataFrame:
    tables = [
        probe_errors(
            name, Features(spec, targets, place), targets, settings, seed=seed, cores=place.cores
        )
        for name, spec in encoders.items()
    ]
    return pl.concat([pl.DataFrame(schema=ERROR_SCHEMA), *tables])


def probe_errors(
    subject: str,
    features: Features,
    targets: pl.DataFrame,
    settings: Layers,
    *,
    seed: int,
    cores: int,
) -> pl.DataFrame:
    """Each probe's error on each test clip. A feature that does not vary has none."""
    names = [name for name in targets.columns if name.startswith(PREFIXES)]
    sides = [np.flatnonzero(targets["part"] == part) for part in PARTS]
    values = targets.select(names).to_numpy()
    varies = np.array([all(_varies(column[side]) for side in sides[::2]) for column in values.T])
    scored = [name for name, usable in zip(names, varies, strict=True) if usable]
    values = values[:, varies]
    spread = np.nanstd(values[sides[0]], axis=0)
    y = (values - np.nanmean(values[sides[0]], axis=0)) / spread
    control = _dealt_at_random(y, targets, seed)
    seconds = targets["audio_seconds"].to_numpy()
    by_duration = _ridge(np.column_stack([seconds, np.log(seconds)]), y, sides)

    def probes(x: Array) -> Iterator[tuple[str, Array, Array]]:
        real, controlled = np.hsplit(_ridge(x, np.hstack([y, control]), sides), 2)
        if "ridge" in settings.probes:
            yield "ridge", y, real
        if "network" in settings.probes:
            from howsaid.audit.network import network_predictions

            scaler = Scaler.fit(x[sides[0]])
            parts = [scaler(x[side]) for side in sides], [y[side] for side in sides]
            found = network_predictions(*parts, epochs=settings.epochs, seed=seed, cores=cores)
            yield "network", y, found
        yield "control", control, controlled
        yield "duration", y, by_duration

    tables = []
    for layer in tqdm(layers_among(features.columns()), "probes", unit="layer", delay=5):
        rows = []
        for probe, truth, predicted in probes(features.block(f"mean_{layer}")):
            errors = dict(zip(scored, ((truth[sides[2]] - predicted) * spread).T, strict=True))
            variances = dict(
                zip(scored, np.nanvar(truth[sides[2]], axis=0) * spread**2, strict=True)
            )
            for name in names:
                listed = errors[name].tolist() if name in errors else None
                rows.append(
                    (subject, layer, *name.split("_", 1), probe, variances.get(name), listed)
                )
        tables.append(pl.DataFrame(rows, ERROR_SCHEMA, orient="row"))
    return pl.concat(tables)


def _varies(column: Array) -> bool:
    defined = column[np.isfinite(column)]
    return len(defined) > 1 and np.ptp(defined) > 1e-9 * np.abs(defined).max()


def _ridge(x: Array, y: Array, sides: list[Array]) -> Array:
    train, dev, test = sides
    x = Scaler.fit(x[train])(x)
    weights, intercepts = fit_ridge(x[train], y[train], x[dev], y[dev])
    return x[test] @ weights + intercepts


def _dealt_at_random(y: Array, targets: pl.DataFrame, seed: int) -> Array:
    """Hewitt and Liang's control task: one arbitrary value for each sentence, drawn on its side."""
    rng, control = np.random.default_rng(seed), np.empty_like(y)
    sentences = codes(targets["sentence" if "sentence" in targets else "audio_key"])
    for part in PARTS:
        rows = np.flatnonzero(targets["part"] == part)
        control[rows] = y[rng.permutation(rows)[codes(sentences[rows])]]
    return control
