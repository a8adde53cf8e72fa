"""What weakens a study's results, in plain sentences."""

from collections.abc import Iterator

import polars as pl

from howsaid.config.audits import Audit
from howsaid.config.study import Study
from howsaid.errors import some
from howsaid.report.results import Results, Tables
from howsaid.resampling import FEWEST_SPEAKERS


def cautions(results: Results) -> Iterator[str]:
    """A note that holds for several tasks, models or audits is given once."""
    if results.study.synthetic:
        yield "The demo corpus is synthetic, with a planted answer: it says nothing about people."
    if skipped := results.check["skipped"]:
        yield f"{len(skipped)} bad clips were skipped. They are listed under Data."
    concerned: dict[str, list[str]] = {}
    for name, notes in _notes(results):
        for note in notes:
            concerned.setdefault(note, []).append(name)
    yield from (f"{', '.join(names)}: {note}" for note, names in concerned.items())


def _notes(results: Results) -> Iterator[tuple[str, Iterator[str]]]:
    study = results.study
    yield from results.check["notes"].items()
    for name, tables in (results.of("tasks") | results.of("models")).items():
        if name not in study.tasks or study.tasks[name].target != "speaker":
            yield name, _of_intervals(tables["scores"])
    for name, tables in results.of("tasks").items():
        yield name, _of_task(tables)
    for name, tables in results.of("audits").items():
        yield name, _of_speech(study, study.audits[name], tables)
        yield name, _of_subjects(study, study.audits[name], tables)
        yield name, _of_texts(tables)


def _of_intervals(scores: pl.DataFrame) -> Iterator[str]:
    if scores["interval_over"][0] == "clips":
        yield (
            f"Intervals are over clips, since fewer than {FEWEST_SPEAKERS} test speakers can be "
            "resampled. They are too narrow for new speakers."
        )


def _of_task(tables: Tables) -> Iterator[str]:
    for feature, clips in tables["undefined"].group_by("feature").len().sort("feature").iter_rows():
        subject = "1 clip leaves" if clips == 1 else f"{clips} clips leave"
        yield f"{subject} some {feature} values undefined; training medians stand in."
    if "landmarks" in tables["choices"]["solver"]:
        yield "Too many clips for a Gram matrix: least squares on landmarks stands in for the SVM."


def _of_speech(study: Study, audit: Audit, tables: Tables) -> Iterator[str]:
    spoken_grid = "grid" in tables and not audit.grid.corpus
    if spoken_grid or {"checklist", "resynthesis", "erasure"} & set(audit.probes):
        yield "The word probes use synthetic speech, which a model may hear unlike people's."
    if spoken_grid:
        yield (
            "The grid varied pitch level, pitch range, rate and effort. Its shares hold for those."
        )
    trained_on = (study.learners[s].corpus or [] for s in audit.sources if s in study.learners)
    corpora = {audit.corpus, *(name for names in trained_on for name in names)}
    if foreign := sorted(name for name in corpora if name and not study.corpora[name].english):
        yield (
            f"Word probes need English, and {some(foreign)} is not. Such a corpus is not "
            "re-synthesised or parsed, and CheckList and the grid show only how a subject takes "
            "English words."
        )


def _of_subjects(study: Study, audit: Audit, tables: Tables) -> Iterator[str]:
    if normalised := [s for s in audit.sources if s in study.tasks and study.tasks[s].normalise]:
        yield (
            f"Every figure for {some(normalised)} is speaker-normalised; on synthetic speech, "
            "each voice is a speaker."
        )
    if "resynthesis" in tables:
        scored = set(tables["resynthesis"]["subject"])
        if unscored := [subject for subject in study.reported(audit) if subject not in scored]:
            yield (
                f"The corpus has no labels for the outputs of {some(unscored)}. Name them under "
                "the corpus's columns, or set the model's target."
            )
    for probe in (probe for probe in ("layers", "erasure") if probe in audit.probes):
        subjects = tables[probe]["subject"].unique().to_list() if probe in tables else []
        covered = {subject.partition("/")[0] for subject in subjects}
        sources = [s for s in audit.sources if probe == "layers" or s not in study.features]
        if left := [source for source in sources if source not in covered]:
            yield f"The {probe} probe leaves out {some(left)}, whose embeddings are out of reach."


def _of_texts(tables: Tables) -> Iterator[str]:
    if "transcripts" in tables:
        errors, words = tables["transcripts"].select("errors", "words").sum().row(0)
        if words:
            yield f"The recogniser's word error rate is {errors / words:.1%}."
        if empty := (tables["transcripts"]["recognised"] == "").sum():
            yield f"No words were recognised in {empty} of the clips."
    if len(layers := tables.get("layers", pl.DataFrame())):
        if "transcripts" in tables and "linguistic" not in layers["family"]:
            yield (
                "The corpus has too few different sentences, so linguistic probes would mean "
                "nothing and were left out."
            )
        if flat := sorted(set(layers.filter(status="does not vary")["feature"])):
            yield f"These features do not vary, and are not scored: {some(flat, 20)}."
