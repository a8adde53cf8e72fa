"""What a study found, and what weakens it, in plain sentences made from the numbers."""

from collections.abc import Iterator

import polars as pl

from howsaid.config.audits import Audit
from howsaid.errors import some
from howsaid.report.results import Results, Tables
from howsaid.report.selection import overall
from howsaid.resampling import FEWEST_SPEAKERS

_LEVEL = 0.05


def findings(results: Results) -> Iterator[str]:
    for name, tables in results.of("tasks").items():
        yield f"Task {name}: {_task(tables['scores'])}"
    for name, tables in results.of("models").items():
        scores = tables["scores"]
        listed = (
            f"{row['output']} {row['score']:.2f} ({row['low']:.2f} to {row['high']:.2f})"
            for row in scores.iter_rows(named=True)
        )
        yield f"Model {name}: CCC is {', '.join(listed)}; {scores['protocol'][0]}."
    for tables in results.of("audits").values():
        if "verdict" in tables:
            yield from overall(tables["verdict"])["verdict"]


def cautions(results: Results) -> Iterator[str]:
    if results.study.synthetic:
        yield (
            "The demo corpus is synthetic speech with a planted answer: it says nothing about "
            "people."
        )
    if skipped := results.check["skipped"]:
        yield f"{len(skipped)} bad clips were skipped. They are listed under Data."
    for name, notes in results.check["notes"].items():
        yield from (f"{name}: {note}" for note in notes)
    learners = results.of("tasks") | results.of("models")
    identifying = [name for name, task in results.study.tasks.items() if task.target == "speaker"]
    over = {name: tables["scores"]["interval_over"][0] for name, tables in learners.items()}
    if few := [name for name in over if over[name] == "clips" and name not in identifying]:
        yield (
            f"{some(few)}: intervals are over clips, since fewer than {FEWEST_SPEAKERS} test "
            "speakers "
            "can be resampled. They are too narrow for new speakers."
        )
    for name, tables in results.of("tasks").items():
        for feature, clips in (
            tables["undefined"].group_by("feature").len().sort("feature").iter_rows()
        ):
            yield (
                f"{name}: {clips} clips leave some {feature} values undefined; training medians "
                "stand in."
            )
        if (tables["choices"]["solver"] != "libsvm").any():
            yield (
                f"{name}: too many clips for a Gram matrix, so least squares on landmarks stands "
                "in for the SVM."
            )
    for name, tables in results.of("audits").items():
        yield from (
            f"{name}: {note}"
            for note in _audit_cautions(results, results.study.audits[name], tables)
        )


def _task(scores: pl.DataFrame) -> str:
    final = scores.filter(kind="final").row(0, named=True)
    sentence = (
        f"the final system reaches a UA of {final['ua']:.1%} ({final['ua_low']:.1%} to "
        f"{final['ua_high']:.1%}; {final['protocol']})."
    )
    if len(scores.filter(kind="member")) == 1:
        return sentence
    gap = f"{abs(100 * final['gain']):.1f} points {'under' if final['gain'] < 0 else 'above'}"
    real = "more than chance would give" if final["p"] <= _LEVEL else "which chance could give"
    p = "p < 0.001" if final["p"] < 0.001 else f"p = {final['p']:.3f}"
    return f"{sentence} That is {gap} the best member, {final['best_member']}, {real} ({p})."


def _audit_cautions(results: Results, audit: Audit, tables: Tables) -> Iterator[str]:
    study = results.study
    if {"checklist", "resynthesis", "erasure"} & set(audit.probes) or (
        "grid" in tables and not audit.grid.corpus
    ):
        yield (
            "The word probes use synthetic speech, which a model may hear differently from people."
        )
    trained_on = (study.learners[s].corpus or [] for s in audit.sources if s in study.learners)
    corpora = {audit.corpus, *(name for names in trained_on for name in names)}
    if foreign := sorted(name for name in corpora if name and not study.corpora[name].english):
        yield (
            f"Word probes need English, and {some(foreign)} is not. Such a corpus is not "
            "re-synthesised or "
            "parsed, and CheckList and the grid show only how a subject takes English words."
        )
    if normalised := [s for s in audit.sources if s in study.tasks and study.tasks[s].normalise]:
        yield (
            f"Every figure for {some(normalised)} is speaker-normalised; on synthetic speech, "
            "each voice is a speaker."
        )
    if "resynthesis" in tables and (
        unscored := [s for s in study.reported(audit) if s not in tables["resynthesis"]["subject"]]
    ):
        yield (
            f"The corpus has no labels for the outputs of {some(unscored)}. Name them under the "
            "corpus's columns, or set the model's target."
        )
    if "grid" in tables and not audit.grid.corpus:
        yield (
            "The grid varied pitch level, pitch range, rate and vocal effort. The shares hold "
            "for those cues."
        )
    if "transcripts" in tables:
        errors, words = tables["transcripts"].select("errors", "words").sum().row(0)
        if words:
            yield f"The recogniser's word error rate is {errors / words:.1%}."
        if empty := (tables["transcripts"]["recognised"] == "").sum():
            yield f"No words were recognised in {empty} clips."
    if "layers" in tables:
        layers = tables["layers"]
        if len(layers) and "transcripts" in tables and "linguistic" not in layers["family"]:
            yield (
                "The corpus has too few different sentences, so linguistic probes would mean "
                "nothing and were left out."
            )
        if flat := sorted(set(layers.filter(status="does not vary")["feature"])):
            yield f"These features do not vary, and are not scored: {some(flat, 20)}."
    for probe in ("layers", "erasure"):
        covered = (
            {s.partition("/")[0] for s in tables[probe]["subject"]} if probe in tables else set()
        )
        sources = [s for s in audit.sources if probe == "layers" or s not in study.features]
        if probe in audit.probes and (left := [s for s in sources if s not in covered]):
            yield (
                f"The {probe} probe leaves out {some(left)}, whose embeddings howsaid cannot reach."
            )
