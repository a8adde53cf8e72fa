"""Erasure: remove sentiment or negation from a subject's features with LEACE, and run it again.

The eraser is fitted on half of the suite's sentences, and its effect is measured on the others.
It is centred on unscored clips of the corpus, so that the difference between synthetic and real
speech does not shift every prediction.
"""

import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from howsaid.arrays import Array, Blocks
from howsaid.audit.accuracy import score
from howsaid.audit.predictions import Said, table_of
from howsaid.errors import InputError
from howsaid.metrics import ratio
from howsaid.resampling import Bootstrap
from howsaid.store import Workplace
from howsaid.subjects.erasers import Eraser, Erasers
from howsaid.subjects.subject import Subject

Step = dict[str, dict[str, Eraser]]


def erase(
    subject: Subject,
    systems: Mapping[str, str],
    concepts: list[str],
    suite: pl.DataFrame,
    corpus: pl.DataFrame | None,
    folder: Path,
    seed: int,
    place: Workplace,
) -> pl.DataFrame:
    """Save a repaired subject for each concept under `folder`, and tabulate what changed."""
    folder.mkdir(parents=True, exist_ok=True)
    rows: list[dict[str, Any]] = []
    if any(spec["kind"] == "logits" for spec in subject.specs.values()):
        return erasure_table(rows)  # It has no embedding that we can reach.
    sets = {"suite": suite}
    if corpus is not None:
        sets |= {
            "background": corpus.filter("background"),
            "scored": corpus.filter("scored", ~pl.col("background")),
        }
    blocks = {name: subject.blocks(clips, place) for name, clips in sets.items() if len(clips)}
    fitting = ((suite["turn"] + suite["rank"]) % 2 == 0).to_numpy()

    def measures(concept: str, erasers: Erasers) -> Iterator[dict[str, Any]]:
        found = {
            name: subject.outputs(sets[name], blocks[name], list(systems.values()), erasers)
            for name in blocks.keys() - {"background"}
        }
        for name, system in systems.items():
            said = {key: Said.by(name, subject.card, found[key][system]) for key in found}
            for row in _effects(said["suite"], suite, ~fitting, concept, seed):
                yield {"subject": name} | row
            for row in score(said["scored"], sets["scored"], seed) if "scored" in said else ():
                yield {"subject": name, "measure": row["metric"], "value": row["score"]} | row

    for concept in concepts:
        leace, random = _fit(subject, _labels(suite, concept, fitting), blocks, seed)
        for method, steps in {"none": [], "leace": [leace], "random": [random]}.items():
            erasers = Erasers(steps=[*subject.erasers.steps, *steps])
            labels = {"concept": concept, "method": method}
            rows += [labels | row for row in measures(concept, erasers)]
            if method == "leace":
                shutil.copytree(subject.folder, folder / concept)
                erasers.save(folder / concept / "erasers")
    return erasure_table(rows)


def erasure_table(rows: list[dict[str, Any]]) -> pl.DataFrame:
    """`measure` is `effect`, `CCC` or `UA`; `change` is against the subject as it was."""
    table = table_of(rows, "subject concept method output measure", "value low high")
    before = pl.col("value").filter(pl.col("method") == "none").first()
    return table.with_columns(
        change=pl.col("value") - before.over("subject", "concept", "output", "measure")
    )


def fit_erasers(
    x: Array, concept: Array, corpus: Array, rng: np.random.Generator
) -> tuple[Eraser, Eraser]:
    """LEACE on `x`, and an eraser of as many random directions; both to be used on `corpus`.

    A column can hardly vary in synthetic speech and vary widely in a corpus. That excess joins the
    covariance, or the eraser would read such a column and swamp the others with it.
    """
    import torch
    from concept_erasure import LeaceFitter

    centred = np.nan_to_num(x - _mean(x))
    own, centre = centred.var(0), _mean(corpus)
    variance = np.maximum(own, np.nan_to_num(corpus - centre).var(0))
    spread = np.sqrt(np.where(variance > 0, variance, 1))
    fitter = LeaceFitter.fit(
        torch.from_numpy(centred / spread),
        torch.from_numpy(concept.astype(float)),
        constrain_cov_trace=False,
        svd_tol=1e-6,
    )
    fitter.sigma_xx_ += torch.from_numpy(np.diag(len(x) * (variance - own) / spread**2))
    directions = np.linalg.qr(rng.standard_normal(fitter.eraser.proj_left.shape))[0]

    def in_own_units(read: Array, write: Array) -> Eraser:
        return Eraser(centre=centre, read=read / spread[:, None], write=write.T * spread)

    leace = in_own_units(fitter.eraser.proj_right.numpy().T, fitter.eraser.proj_left.numpy())
    return leace, in_own_units(directions, directions)


def _mean(x: Array) -> Array:
    return np.nansum(x, axis=0, dtype=float) / np.maximum(1, np.isfinite(x).sum(0))


def _labels(suite: pl.DataFrame, concept: str, fitting: Array) -> Array:
    """(clip, direction), with NaN for the clips that the fit may not use."""
    test, polarity = suite["test"].to_numpy(), suite["polarity"].to_numpy()
    if concept == "negation":
        if "negated" not in test:
            raise InputError("Negation cannot be erased: the suite has no negated sentences.")
        usable, columns = np.isin(test, ["context", "negated"]), [test == "negated"]
    else:
        usable, columns = test != "negated", [polarity == "negative", polarity == "positive"]
    return np.where((usable & fitting)[:, None], np.column_stack(columns), np.nan)


def _fit(
    subject: Subject, labels: Array, blocks: Mapping[str, Mapping[str, Blocks]], seed: int
) -> tuple[Step, Step]:
    """For each block that the subject reads: LEACE, and as many random directions."""
    rng, known = np.random.default_rng(seed), np.isfinite(labels[:, 0])
    leace: Step = {}
    random: Step = {}
    for feature, names in subject.blocks_in_use().items():
        leace[feature], random[feature] = {}, {}
        for name in names:
            x = subject.erasers.over(feature, blocks["suite"][feature])(name)[known]
            corpus = x
            if "background" in blocks:
                corpus = subject.erasers.over(feature, blocks["background"][feature])(name)
            leace[feature][name], random[feature][name] = fit_erasers(x, labels[known], corpus, rng)
    return leace, random


def _effects(
    said: Said, suite: pl.DataFrame, unseen: Array, concept: str, seed: int
) -> Iterator[dict[str, Any]]:
    """Positive less negative in context, or negated less plain; the interval is over words."""
    context, test, polarity = suite["test"] == "context", suite["test"], suite["polarity"]
    if concept == "negation":
        sides = [test == "negated", context]
    else:
        sides = [context & (polarity == "positive"), context & (polarity == "negative")]
    member = np.column_stack(sides) * unseen[:, None]
    rows = member.any(1)
    bootstrap = Bootstrap(suite["word"].filter(rows), seed)
    for output, values in zip(said.outputs, said.values.T, strict=True):
        terms = np.stack([member * values[:, None], member], axis=1)[rows]
        value, low, high = bootstrap.estimate(terms, _difference_of_means)
        yield {"output": output, "measure": "effect", "value": value, "low": low, "high": high}


def _difference_of_means(sums: Array) -> Array:
    means = ratio(sums[..., 0, :], sums[..., 1, :])
    return means[..., 0] - means[..., 1]
