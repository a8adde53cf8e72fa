import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.stats import binomtest
from sklearn.metrics import balanced_accuracy_score
from sounds import paper_clips

from howsaid.arrays import ALL, codes
from howsaid.classify.inner import inner_folds
from howsaid.classify.scores import count_wins, score_task
from howsaid.classify.task import run_task
from howsaid.classify.views import Source
from howsaid.config.subjects import Task
from howsaid.corpora.prepare import prepare
from howsaid.normalise import without_speaker_means

HOLDOUT = {"by": "speaker", "test": ["00", "01", "02", "03"]}


def world(takes=6, speakers=12):
    """Two informative features, noise, and an encoder whose layer 2 alone knows the class."""
    clips, rng = paper_clips(speakers, takes, 3), np.random.default_rng(0)
    y, speaker = codes(clips["label"]), codes(clips["speaker"])

    def block(signal, voices=0.3):
        values = signal * np.eye(8)[y] + voices * rng.normal(size=(speakers, 8))[speaker]
        return (values + rng.normal(size=values.shape)).astype(np.float32)

    layers = {
        f"{p}_{n}": block(2 * (n == 2 and p == "mean"))
        for p in ("mean", "sd")
        for n in (0, 1, 2, 3, "out")
    }
    numbers = {"a": block(1.6), "b": block(1.6), "noise": block(0), "voiced": block(2, voices=4)}
    return clips, {"deep": layers} | {name: {ALL: values} for name, values in numbers.items()}


def run(clips, blocks, features, *, cores=1, **settings):
    task = Task(corpus="c", target="label", features=features, **settings)
    split = prepare(task, {"c": clips.with_row_index("row")}, 0)
    sources = {}
    for name in features:
        read = lambda block, name=name: blocks[name][block][split["row"]]  # noqa: E731
        read = without_speaker_means(read, split) if task.normalise else read
        sources[name] = Source(
            "encoder" if name == "deep" else "opensmile", list(blocks[name]), read
        )
    outcome = run_task(task, split, sources, seed=0, cores=cores)
    scores = score_task(outcome.predictions, protocol="", by_speaker=True, seed=0)["scores"]
    return outcome, scores, dict(scores.select("system", "ua").iter_rows())


@pytest.mark.parametrize(
    "split", [{"by": "speaker", "folds": 3}, {"by": "clip", "folds": 3}, HOLDOUT]
)
def test_every_kind_of_split_fuses_and_the_label_is_the_argmax(split):
    outcome, scores, ua = run(*world(), ["a", "b"], recipe="paper", split=split)
    table = outcome.predictions
    best = table.select("p_c0", "p_c1", "p_c2").to_numpy().argmax(1)
    assert table["prediction"].to_list() == [f"c{k}" for k in best]
    for (system,), rows in table.group_by("system"):
        assert ua[system] == pytest.approx(
            balanced_accuracy_score(rows["truth"], rows["prediction"])
        )
    assert ua["a+b/any-oracle"] > ua["a+b/mean"] > max(ua["a"], ua["b"]) > 0.55
    assert ua["a+b/ut-oracle"] >= ua["a+b/ut"]
    assert count_wins(scores.with_columns(task=pl.lit("t"))).row(0) == ("mean", 2, 2)


def test_the_tuned_recipe_finds_the_layer_and_ignores_noise():
    outcome, scores, ua = run(*world(10), ["deep", "noise"], split={"folds": 3})
    assert (
        outcome.choices.filter(system="deep")["choice"]
        .str.starts_with("mean of layers 2 to 2")
        .all()
    )
    assert ua["deep"] > 0.75
    assert min(ua["final"], ua["deep+noise/stack"]) > ua["deep"] - 0.01
    assert scores["coverage"][0] == pytest.approx(0.9, abs=0.04)
    assert scores["interval_over"][0] == "speakers"


@pytest.mark.parametrize("settings", [{"recipe": "tuned"}, {"recipe": "paper", "smote": True}])
def test_test_labels_change_no_prediction_but_the_oracles(settings):
    clips, blocks = world()
    clips = clips.with_columns(
        label=pl.when(pl.col("file").str.ends_with("2_0.wav")).then(pl.lit("c0")).otherwise("label")
    )
    tested = pl.col("speaker").is_in(HOLDOUT["test"])
    changed = clips.with_columns(
        label=pl.when(tested).then(pl.col("label").shuffle(1)).otherwise("label")
    )
    before, after = (
        run(c, blocks, ["a", "deep"], split=HOLDOUT, **settings)[0].predictions
        for c in (clips, changed)
    )
    assert not before["truth"].equals(after["truth"])
    honest = ~pl.col("system").str.contains("oracle")
    assert_frame_equal(*(t.filter(honest).drop("truth") for t in (before, after)), check_exact=True)


def test_one_test_clip_changes_no_other_test_clips_prediction():
    clips, blocks = world()
    before = run(clips, blocks, ["a", "b"], split=HOLDOUT)[0].predictions
    blocks["a"][ALL][0] += 1000
    after = run(clips, blocks, ["a", "b"], split=HOLDOUT)[0].predictions
    others = (pl.col("file") != clips["file"][0]) & ~pl.col("system").str.contains("oracle")
    assert_frame_equal(before.filter(others), after.filter(others))


def test_with_shuffled_labels_every_system_is_at_chance():
    clips, blocks = world(20)
    _, scores, _ = run(
        clips.with_columns(pl.col("label").shuffle(0)), blocks, ["a", "deep"], split={"folds": 3}
    )
    assert scores.filter(pl.col("kind") != "oracle")["ua"].to_numpy() == pytest.approx(
        1 / 3, abs=0.055
    )


def test_speaker_normalisation_removes_the_voice():
    plain, normalised = (
        run(*world(), ["voiced"], split=HOLDOUT, normalise=n)[2] for n in (None, "speaker")
    )
    assert normalised["final"] > 0.75 > plain["final"]


def test_row_order_and_cores_change_nothing():
    clips, blocks = world()
    first = run(clips, blocks, ["a", "b"], split={"folds": 2})[0].predictions
    reversed_blocks = {name: {ALL: blocks[name][ALL][::-1]} for name in "ab"}
    assert_frame_equal(
        first,
        run(clips.reverse(), reversed_blocks, ["a", "b"], split={"folds": 2}, cores=2)[
            0
        ].predictions,
    )


def test_inner_folds_keep_speakers_whole_unless_that_loses_a_class():
    speakers = np.repeat(np.arange(10), 6)
    groupings = {"speaker": speakers, "clip": np.arange(60)}
    folds, name = inner_folds(speakers % 2, groupings, 0)
    assert (name, len(set(zip(speakers, folds, strict=True)))) == ("speaker", 10)
    assert inner_folds((speakers == 0).astype(int), groupings, 0)[1] == "clip"


def test_a_perfect_score_still_has_an_interval():
    clips, _ = world()
    blocks = {"clear": {ALL: np.eye(3, dtype=np.float32)[codes(clips["label"])]}}
    scores = run(clips, blocks, ["clear"], split=HOLDOUT)[1]
    assert scores["ua_low"][0] == pytest.approx(binomtest(72, 72).proportion_ci().low)
