"""Everything that can be found wrong with a study before any costly work, found at once."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypedDict

import polars as pl

from howsaid.audit.plan import check_audit
from howsaid.config.study import Study
from howsaid.config.subjects import Model, Task
from howsaid.corpora.manifest import DEMO_TABLE, read_manifest
from howsaid.corpora.prepare import prepare, targets_of
from howsaid.corpora.scan import scan
from howsaid.errors import InputError, collecting, some
from howsaid.formats import RESULTS_FORMAT
from howsaid.splits import PARTS, overlap, speakers_apart
from howsaid.store import Workplace


class Summary(TypedDict):
    """`sides` counts each corpus and each side of each split. `notes` weaken a result."""

    format: int
    sides: list[dict[str, Any]]
    notes: dict[str, list[str]]
    skipped: list[str]


def check_study(study: Study, place: Workplace) -> Summary:
    summary = Summary(format=RESULTS_FORMAT, sides=[], notes={}, skipped=[])
    problems: list[str] = []
    corpora, splits = {}, {}
    for name, corpus in study.corpora.items():
        if corpus.layout == "demo" and not Path(DEMO_TABLE).exists():
            summary["notes"][name] = ["The first run makes this corpus."]
            continue
        with collecting(problems, f"corpora.{name}: "):
            manifest = read_manifest(corpus)
            problems += [f"corpora.{name}: {problem}" for problem in manifest.problems]
            corpora[name], bad = scan(manifest.table, place)
            summary["sides"].append(_counts(name, "corpus", corpora[name]))
            if study.on_bad_clip == "stop":
                problems += [f"corpora.{name}: {clip}" for clip in bad]
            else:
                summary["skipped"] += bad
    for name, learner in study.learners.items():
        if set(learner.corpus or []) <= set(corpora):
            with collecting(problems, f"{'tasks' if name in study.tasks else 'models'}.{name}: "):
                splits[name] = prepare(learner, corpora, study.seed)
                summary["sides"] += _sides(name, learner, splits[name])
                total = sum(len(corpora[corpus]) for corpus in learner.corpus or [])
                summary["notes"][name] = list(_notes(learner, splits[name], total))
    for name, audit in study.audits.items():
        with collecting(problems, f"audits.{name}: "):
            check_audit(audit, study, corpora, splits)
    if problems:
        raise InputError(*problems)
    return summary


def describe(summary: Summary) -> str:
    """The summary as a terminal shows it."""
    lines = [f"{'':<24}{'clips':>8}{'hours':>8}{'speakers':>10}  classes"]
    for side in summary["sides"]:
        classes = some([f"{label} {count}" for label, count in side["classes"].items()], 10)
        lines.append(
            f"{side['name'] + ' ' + side['side']:<24}{side['clips']:>8}{side['hours']:>8.2f}"
            f"{side['speakers'] or '-':>10}  {classes}".rstrip()
        )
    lines += [f"{name}: {note}" for name, notes in summary["notes"].items() for note in notes]
    return "\n".join(lines + [f"skipped {clip}" for clip in summary["skipped"]])


def _counts(name: str, side: str, clips: pl.DataFrame, target: str | None = None) -> dict[str, Any]:
    return {
        "name": name,
        "side": side,
        "clips": len(clips),
        "hours": float(clips["audio_seconds"].sum()) / 3600,
        "speakers": clips["speaker"].drop_nulls().n_unique() if "speaker" in clips else 0,
        "classes": dict(sorted(clips[target].value_counts().rows())) if target else {},
    }


def _sides(name: str, learner: Task | Model, clips: pl.DataFrame) -> list[dict[str, Any]]:
    if isinstance(learner, Model):
        return [_counts(name, part, clips.filter(part=part)) for part in PARTS]
    single = clips["fold"].drop_nulls().n_unique() == 1
    return [
        _counts(
            name,
            "train" if fold is None else "test" if single else f"fold {fold}",
            side,
            learner.target,
        )
        for (fold,), side in clips.sort("fold").partition_by("fold", as_dict=True).items()
    ]


def _notes(learner: Task | Model, clips: pl.DataFrame, total: int) -> Iterator[str]:
    if len(clips) < total:
        yield (
            f"{total - len(clips)} of {total} clips have no label or no place in the split, and "
            "are kept out of training and scoring."
        )
    if leaks := overlap(clips):
        yield f"{len(leaks)} sounds are in both training and test, so every score is too high."
    if "speaker" not in targets_of(learner) and not speakers_apart(clips):
        yield (
            "Test speakers may have been heard in training: the scores do not hold for new voices."
        )
    if isinstance(learner, Task):
        tested = set(clips.drop_nulls("fold")[learner.target])
        if untested := sorted(set(clips[learner.target]) - tested):
            yield f"No test clip is of class {some(untested)}; UA averages over the other classes."
