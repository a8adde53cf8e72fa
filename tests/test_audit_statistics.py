import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats
from sounds import paper_clips

from howsaid.arrays import codes
from howsaid.audit import checklist, sets
from howsaid.audit.accuracy import score_conditions
from howsaid.audit.conflict import conflict
from howsaid.audit.layer_scores import negation_correlations
from howsaid.audit.plan import own_grid, plan_clips
from howsaid.audit.predictions import Said
from howsaid.audit.reliance import reliance
from howsaid.audit.verdict import broken_bounds, verdicts
from howsaid.config.audits import Bound, Checklist, Grid
from howsaid.config.load import parse_study
from howsaid.corpora.prepare import prepare
from howsaid.errors import InputError
from howsaid.text.suite import load_suite

VOICES = pl.DataFrame({"voice": ["a", "b"], "speaker": ["a", "b"]})
SUITE = load_suite(Checklist(words=8)).join(VOICES, how="cross")
GRID = (
    SUITE.filter(test="context", turn=0)
    .with_columns(sentence="text", audio_key="text")
    .join(sets.tones(), how="cross")
)
SENTIMENT = {"negative": -1.0, "neutral": 0.0, "positive": 1.0}


def said(values, clipset, subject="s", classes=None):
    values = np.asarray(values, float).reshape(len(values), -1)
    return Said(
        subject, classes or ["valence"], bool(classes), "label" if classes else None, values
    ).table(clipset)


def sentiment(table, column="polarity"):
    return table[column].replace_strict(SENTIMENT, default=0).to_numpy()


def random_subject(rng):
    """Each word has its own quirk, as in a real model, but sentiment plays no part."""
    return rng.normal(size=24)[codes(SUITE["word"])] + rng.normal(0, 0.3, len(SUITE))


def test_a_random_subject_is_flagged_at_the_stated_rate_and_a_test_by_clip_would_be_fooled(
    monkeypatch,
):
    monkeypatch.setattr(checklist, "_means", lambda *_: [])
    runs = [
        checklist.analyse(
            said(random_subject(np.random.default_rng(seed)), "checklist"), SUITE, ["s"], 0.05, 0
        )[1]
        for seed in range(200)
    ]
    assert np.mean([run["flagged"].any() for run in runs]) <= 0.05
    assert np.mean([run["p_by_clip"].min() < 0.05 / len(run) for run in runs]) > 0.3


def test_planted_effects_are_flagged_with_scipys_numbers():
    values = (
        0.1 * random_subject(np.random.default_rng(0))
        + sentiment(SUITE)
        - 0.5 * (SUITE["test"] == "negated").to_numpy()
    )
    means, contrasts = checklist.analyse(said(values, "checklist"), SUITE, ["s"], 0.05, 0)
    flagged = contrasts.filter("flagged")["contrast"]
    assert len(flagged) == 9
    assert not flagged.str.contains("intensified|reduced").any()
    words = (
        SUITE.with_columns(value=values)
        .filter(test="context")
        .group_by("polarity", "word")
        .agg(pl.mean("value"))
    )
    positive, negative = (words.filter(polarity=p)["value"] for p in ("positive", "negative"))
    effect = contrasts.filter(contrast=checklist.WORD_EFFECT).row(0, named=True)
    expected = stats.ttest_ind(positive, negative, equal_var=False).pvalue
    assert effect["p"] == pytest.approx(expected, rel=1e-9, abs=0)  # The default abs dwarfs this p.
    assert effect["voices_agreeing"] == 2
    assert means.filter(test="context", polarity="positive")["mean"][0] == pytest.approx(
        positive.mean()
    )


def test_nothing_follows_the_order_in_which_polars_happens_to_join(monkeypatch):
    predictions = said(random_subject(np.random.default_rng(0)), "checklist")
    monkeypatch.setattr(sets, "speak", lambda orders, *_: orders)

    def tables():
        grid = sets.grid(Checklist(words=4), 2, dict.fromkeys("ab"), None, None)
        return grid, *checklist.analyse(predictions, SUITE, ["s"], 0.05, 0)

    def careless(table, other, **options):
        joined = join(table, other, **options)
        return joined if "maintain_order" in options else joined.select(pl.all().shuffle(1))

    expected, join = tables(), pl.DataFrame.join
    monkeypatch.setattr(pl.DataFrame, "join", careless)
    for found, table in zip(tables(), expected, strict=True):
        assert_frame_equal(found, table, check_exact=True)


@pytest.mark.parametrize(
    ("share", "finding"),
    [(0, "tone"), (0.25, "tone"), (0.5, "both"), (0.75, "words"), (1, "words")],
)
def test_known_mixes_of_words_and_tone_are_recovered(share, finding):
    values = np.sqrt(share) * stats.zscore(sentiment(GRID)) + np.sqrt(1 - share) * stats.zscore(
        GRID["pitch"]
    )
    table = reliance(said(values + 5 * (GRID["voice"] == "a").to_numpy(), "grid"), GRID, ["s"], 0)
    assert table.select("words", "tone", "interaction").row(0) == pytest.approx(
        (share, 1 - share, 0), abs=1e-9
    )
    assert verdicts({"reliance": table}, ["s"])["finding"][0] == finding
    broken = list(broken_bounds([Bound(subject="s", output="valence", max_words=0.6)], table))
    assert len(broken) == (share > 0.6)


def test_an_interaction_and_a_constant_are_not_taken_for_words_or_tone():
    both = pl.concat(
        [
            said(sentiment(GRID) * GRID["pitch"].to_numpy(), "grid"),
            said(np.full(len(GRID), 0.3), "grid", "flat"),
        ]
    )
    table = reliance(both, GRID, ["s", "flat"], 0)
    assert table["interaction"].to_list() == [pytest.approx(1), None]
    assert verdicts({"reliance": table}, ["s", "flat"])["finding"].to_list() == [
        "unclear",
        "constant",
    ]


def test_own_recordings_can_be_the_grid():
    clips = paper_clips(3, 4, 2).with_columns(
        text_label="label", tone_label=pl.Series(["c0", "c1"] * 12)
    )
    grid = own_grid(clips, Grid(corpus="c"))
    table = reliance(
        said(codes(grid["text_label"]) + 2 * codes(grid["tone_label"]), "grid"), grid, ["s"], 0
    )
    assert table.select("words", "tone").row(0) == pytest.approx((0.2, 0.8))
    with pytest.raises(InputError, match="speaker 00 has no clip with text_label 'c0'"):
        own_grid(clips[4:], Grid(corpus="c"))


def test_under_conflict_a_rule_follows_the_surer_member_and_the_mean_grows_unsure():
    def member(leaning, sureness):
        return np.column_stack([0.5 - sureness * leaning, 0.5 + sureness * leaning])

    words, tone = member(sentiment(GRID), 0.45), member(sentiment(GRID, "tone_label"), 0.2)
    systems = {"t/text": words, "t/voice": tone, "t/text+voice/mean": (words + tone) / 2}
    rises, follows = conflict(
        pl.concat(said(p, "grid", name, ["sad", "happy"]) for name, p in systems.items()), GRID, 0
    )
    expected = stats.entropy([0.625, 0.375], base=2) - stats.entropy([0.825, 0.175], base=2)
    assert rises["rise"].to_list() == pytest.approx([0, 0, expected])
    assert dict(follows.filter(condition="conflict").select("member", "share").rows()) == {
        "text": 1,
        "voice": 0,
    }


def test_scores_by_condition_their_floor_and_a_foreign_scale():
    rng = np.random.default_rng(0)
    clips = paper_clips(10, 10, 2).with_columns(valence=rng.random(200))
    truth = clips["valence"].to_numpy()
    predictions = pl.concat([said(truth, "original"), said(rng.permutation(truth), "wordless")])
    table = score_conditions(predictions, clips, ["s"], ["s"], 0)
    assert table["score"][0] == pytest.approx(1)
    assert table["low"][1] < 0 < table["high"][1]
    assert table["floor"][0] == pytest.approx(stats.norm.ppf(0.95) / np.sqrt(200), abs=0.02)
    with pytest.raises(InputError, match="ranges"):
        score_conditions(predictions, clips.with_columns(valence=1 + 6 * truth), ["s"], ["s"], 0)


def test_negation_correlations_are_pearsons():
    rng = np.random.default_rng(0)
    negations, truth = rng.integers(0, 3, 200), rng.random(200)
    values = truth - 0.2 * negations + rng.normal(0, 0.1, 200)
    clips = paper_clips(10, 10, 2).with_columns(valence=truth)
    table = negation_correlations(said(values, "original"), clips, pl.Series(negations), ["s"], 0)
    assert table["r"].to_list() == pytest.approx(
        [stats.pearsonr(negations, v).statistic for v in (truth, truth - values)]
    )


def test_an_audit_scores_only_clips_that_no_subject_trained_on():
    clips = paper_clips(8, 6, 2).with_columns(valence=np.arange(96))
    model = {"encoder": "e", "corpus": "c", "targets": "valence"}
    study = parse_study(
        {
            "corpora": {"c": {"path": "c.csv"}},
            "features": {"e": {"kind": "encoder", "model": "m"}},
            "models": {
                "a": model | {"split": {"test": ["00", "01"]}},
                "b": model | {"split": {"test": ["01", "02"]}},
            },
            "audits": {
                "w": {"corpus": "c", "subjects": ["a", "b"], "probes": ["resynthesis", "erasure"]}
            },
        }
    )
    splits = {name: prepare(learner, {"c": clips}, 0) for name, learner in study.models.items()}
    planned = plan_clips(study.audits["w"], study, clips, splits)
    assert set(planned.filter("scored")["speaker"]) == {"01"}
    assert "01" not in planned.filter("background")["speaker"]
