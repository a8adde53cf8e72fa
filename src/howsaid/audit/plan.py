"""Which of a corpus's clips an audit uses, and for what.

`scored`      held out from every subject: these are re-synthesised, made wordless and scored
`probed`      their layers are probed
`background`  an eraser leaves their mean where it was
`recognise`   a recognised transcript is needed
"""

from collections.abc import Mapping

import polars as pl

from howsaid.config.audits import Audit, Grid
from howsaid.config.study import Study
from howsaid.corpora.manifest import refuse_near_twins
from howsaid.errors import InputError, collecting
from howsaid.splits import linked, sample, shuffled
from howsaid.subjects.card import find_subject, known_clips
from howsaid.tables import require_columns
from howsaid.text.suite import load_suite

FEWEST_SCORED, FEWEST_PROBED, MOST_BACKGROUND = 10, 30, 100


def plan_clips(
    audit: Audit, study: Study, corpus: pl.DataFrame, splits: Mapping[str, pl.DataFrame]
) -> pl.DataFrame:
    clips = corpus.unique("audio_key", keep="first", maintain_order=True)
    if "text" not in clips:
        clips = clips.with_columns(text=pl.lit(None, pl.String))
    if "speaker" in clips:
        refuse_near_twins(clips, "speaker")
    probes, key = set(audit.probes), pl.col("audio_key")
    scored = probed = background = clips.clear()
    if study.reported(audit) and probes & {"resynthesis", "layers", "erasure"}:
        held_out = _held_out(audit, study, clips, splits)
        scored = sample(held_out, audit.clips, study.seed)
        if len(scored) < FEWEST_SCORED:
            raise InputError(
                f"only {len(scored)} clips of {audit.corpus} were held out from all the subjects, "
                f"and {FEWEST_SCORED} are needed. Give the subjects one split, or audit them apart"
            )
        if "erasure" in probes:
            background = sample(
                _background(clips, held_out, study.seed), MOST_BACKGROUND, study.seed
            )
    if "layers" in probes:
        probed = sample(clips, audit.layers.clips, study.seed)
        if len(probed) < FEWEST_PROBED:
            raise InputError(
                f"layer probes need {FEWEST_PROBED} clips, and there are {len(probed)}"
            )
    roles = {"scored": scored, "probed": probed, "background": background}
    clips = clips.with_columns(
        **{role: key.is_in(own["audio_key"].to_list()) for role, own in roles.items()}
    ).filter(pl.any_horizontal(*roles))
    unread = pl.col("text").is_null() | (audit.layers.text == "recognised")
    recognise = pl.col("scored") & ("resynthesis" in probes)
    recognise |= (pl.col("scored") | pl.col("probed")) & unread & ("layers" in probes)
    return clips.with_columns(recognise=recognise & study.corpora[str(audit.corpus)].english)


def check_audit(
    audit: Audit,
    study: Study,
    corpora: Mapping[str, pl.DataFrame],
    splits: Mapping[str, pl.DataFrame],
) -> None:
    """Corpora and splits that could not be read are absent; their problems are listed already."""
    problems: list[str] = []
    if {"checklist", "erasure", "grid"} & set(audit.probes):
        with collecting(problems):
            load_suite(audit.checklist)
    learners = [source for source in audit.sources if source in study.learners]
    if audit.corpus and audit.corpus in corpora and set(learners) <= set(splits):
        with collecting(problems):
            plan_clips(audit, study, corpora[audit.corpus], splits)
    if audit.grid.corpus and audit.grid.corpus in corpora:
        with collecting(problems, "grid: "):
            own_grid(corpora[audit.grid.corpus], audit.grid)
    for name in set(audit.sources) & set(study.models):
        target = study.models[name].target
        if target and audit.corpus and audit.corpus in corpora:
            with collecting(problems):
                require_columns(corpora[audit.corpus], [target], f"corpus {audit.corpus}")
    if problems:
        raise InputError(*problems)


def own_grid(corpus: pl.DataFrame, settings: Grid) -> pl.DataFrame:
    """A user's recordings in the grid's columns. Every speaker must have every combination."""
    text, tone = settings.text_label, settings.tone_label
    require_columns(corpus, [text, tone], f"corpus {settings.corpus}")
    for column in (text, tone):
        refuse_near_twins(corpus, column)
    grid = corpus.drop_nulls([text, tone]).with_columns(
        sentence=text,
        polarity=text,
        tone=tone,
        tone_label=tone,
        speaker=pl.col("speaker").fill_null("unknown") if "speaker" in corpus else pl.lit("all"),
    )
    levels = [
        grid.select(column).unique().sort(column) for column in ("speaker", "sentence", "tone")
    ]
    if min(len(levels[1]), len(levels[2])) < 2:
        raise InputError(f"{text} and {tone} need two or more values each")
    cells = levels[0].join(levels[1], how="cross").join(levels[2], how="cross")
    if len(empty := cells.join(grid, on=cells.columns, how="anti").sort(cells.columns)):
        raise InputError(
            *(
                f"speaker {who} has no clip with {text} {said!r} and {tone} {how!r}"
                for who, said, how in empty.iter_rows()
            )
        )
    return grid


def _held_out(
    audit: Audit, study: Study, clips: pl.DataFrame, splits: Mapping[str, pl.DataFrame]
) -> pl.DataFrame:
    for source in audit.sources:
        checkpoint = study.models[source].checkpoint if source in study.models else None
        saved = find_subject(checkpoint) if checkpoint else None
        known = known_clips(saved) if saved else splits.get(source)
        if known is None:
            continue
        clips = clips.join(
            known.filter(pl.col("fold").is_null()),
            on="audio_key",
            how="anti",
            maintain_order="left",
        )
        if source in splits and audit.corpus in (study.learners[source].corpus or []):
            clips = clips.join(known, on="audio_key", how="semi", maintain_order="left")
    return clips


def _background(clips: pl.DataFrame, held_out: pl.DataFrame, seed: int) -> pl.DataFrame:
    """The training clips; or, where all are held out, a third of the speakers."""
    spare = clips.join(held_out, on="audio_key", how="anti")
    if len(spare) >= FEWEST_PROBED:
        return spare
    several = "speaker" in clips and clips["speaker"].n_unique() >= 3
    groups = linked(clips, *["speaker"] * several)
    order = shuffled(groups, seed)
    return clips.filter(groups.is_in(order[: len(order) // 3]))
