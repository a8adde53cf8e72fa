import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sounds import paper_clips

from howsaid.config.data import Split
from howsaid.config.subjects import Task
from howsaid.corpora.prepare import prepare, protocol_of
from howsaid.errors import InputError
from howsaid.splits import assign_folds, assign_parts

CLIPS = paper_clips(8, 3, 2)


def with_twins(*pairs):
    keys = CLIPS["audio_key"].to_list()
    for first, second in pairs:
        keys[second] = keys[first]
    return CLIPS.with_columns(audio_key=pl.Series(keys))


@given(
    st.sampled_from(["speaker", "clip"]),
    st.sampled_from([{"folds": 3}, {"test": 0.3}]),
    st.integers(0, 99),
    st.lists(st.tuples(st.integers(0, 47), st.integers(0, 47)), max_size=3),
)
def test_a_split_that_we_make_never_leaks_and_ignores_row_order(by, size, seed, twins):
    clips, split = with_twins(*twins), Split(by=by, **size)
    table = assign_folds(clips, split, seed, holdout=False)
    assert len(table) == len(clips)
    for column in {"audio_key", "speaker" if by == "speaker" else "file"}:
        assert table.group_by(column).agg(pl.n_unique("fold"))["fold"].max() == 1
    again = assign_folds(clips.sort("audio_key", "file"), split, seed, holdout=False)
    shuffled = assign_folds(
        clips.sample(fraction=1, shuffle=True, seed=seed), split, seed, holdout=False
    )
    assert dict(again.select("file", "fold").rows()) == dict(shuffled.select("file", "fold").rows())


def test_dev_speakers_are_neither_trained_nor_tested_on():
    table = assign_parts(CLIPS, Split(), 0)
    assert dict(table.group_by("part").agg(pl.n_unique("speaker")).rows()) == {
        "train": 5,
        "dev": 1,
        "test": 2,
    }


def test_overlap_in_a_given_split_is_refused_by_name_or_marked():
    clips = with_twins((0, 47)).with_columns(
        split=pl.when(pl.col("speaker") == "07").then(pl.lit("Test")).otherwise(pl.lit("train"))
    )
    with pytest.raises(InputError, match=r"0_0_0\.wav = 7_1_2\.wav.*allow_overlap"):
        assign_folds(clips, Split(column="split"), 0, holdout=False)
    task = Task(
        corpus="c", target="label", features="f", split={"column": "split", "allow_overlap": True}
    )
    assert "test audio also in training" in protocol_of(task, prepare(task, {"c": clips}, 0))


def test_overlapping_segments_are_the_same_sound():
    clips = CLIPS.head(3).with_columns(
        audio_path=pl.lit("long.wav"), start=pl.Series([0.0, 0.9, 1.1])
    )
    assign_folds(
        clips.with_columns(split=pl.Series(["test", "train", "train"])),
        Split(column="split"),
        0,
        holdout=False,
    )
    with pytest.raises(InputError, match="both training and test"):
        assign_folds(
            clips.with_columns(split=pl.Series(["train", "train", "test"])),
            Split(column="split"),
            0,
            holdout=False,
        )


def test_a_column_of_splits():
    values = pl.Series(["Train", "Development", "Test1", "Test2"] * 12)
    clips = CLIPS.with_columns(split=values)
    with pytest.raises(InputError, match=r"test: \[Test1\]"):
        assign_parts(
            clips.with_columns(pl.col("split").replace("Test2", "test")), Split(column="split"), 0
        )
    table = assign_parts(clips, Split(column="split", test=["Test1"]), 0)
    assert dict(table.select("split", "part").unique().rows()) == {
        "Train": "train",
        "Development": "dev",
        "Test1": "test",
    }


def test_a_speaker_that_is_not_there_is_named():
    with pytest.raises(InputError, match=r"no clip has speaker '1'\. Did you mean '01'"):
        assign_folds(CLIPS, Split(test=["1"]), 0, holdout=False)


def test_across_corpora_the_same_id_is_two_speakers():
    other = CLIPS.with_columns(pl.col("audio_key", "audio_path") + "b")
    task = Task(
        corpus=["a", "b"], target="label", features="f", split={"by": "corpus", "test": ["b"]}
    )
    table = prepare(task, {"a": CLIPS, "b": other}, 0)
    assert set(table.drop_nulls("fold")["corpus"]) == {"b"}
    assert table["speaker"].n_unique() == 16


def test_the_papers_ravdess_lists_are_refused(shared, place):
    from sounds import clip_set

    clips = clip_set(shared / "data/ravdess_paper_split.csv", place)
    with pytest.raises(InputError, match="243 sounds are in both"):
        assign_folds(clips, Split(column="split"), 0, holdout=False)
