"""What jobs ask of a machine, and how a large audit is cut up."""

import re
from collections import Counter

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sounds import clip_set, write_corpus
from terminal import ROOT, howsaid, write_study

from howsaid.audit.sets import resynthesised, wordless
from howsaid.clips import shard_of
from howsaid.config.load import read_yaml
from howsaid.fingerprint import digest
from howsaid.speech.transcripts import transcribe


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    """Each job of the demo's study on 48 clips in shards of 12, with a checkpoint added."""
    folder, study = tmp_path_factory.mktemp("resources"), read_yaml(ROOT / "config.yaml")
    study["corpora"]["demo"] = {"path": str(write_corpus(folder))}
    study["models"]["public"] = {"checkpoint": "owner/model"}
    study["audits"]["words"]["clips"] = 20
    write_study(folder, study | {"shard_size": 12})
    said = howsaid("run", "--dry-run", "--cores", 7, cwd=folder).stdout
    return re.findall(r"^(?:local)?rule (\w+):\n((?:    .*\n)+)", said, re.MULTILINE)


def test_the_slurm_profile_sends_just_the_gpu_rules_to_the_gpu_partition(jobs):
    profile = read_yaml(ROOT / "profiles/slurm/config.yaml")
    assert {rule for rule, job in jobs if "gpu=1" in job} == set(profile["set-resources"])


def test_on_a_workstation_a_gpu_job_runs_alone(jobs):
    assert {"threads: 7" in job for _, job in jobs if "gpu=1" in job} == {True}


def test_an_audit_is_sharded_by_the_clips_that_each_stage_takes(jobs):
    counts = Counter(rule for rule, _ in jobs)
    assert (counts["embed"], counts["transcribe_shard"], counts["embed_shard"]) == (4, 4, 2 * 4)
    assert (counts["resynthesise_shard"], counts["remove_words_shard"]) == (2, 2)


@given(st.sets(st.integers(), min_size=1), st.sampled_from([1, 2, 8]))
def test_shards_share_out_the_clips_and_a_new_clip_disturbs_one(numbers, count):
    clips = pl.DataFrame({"audio_key": [digest(number) for number in numbers]})
    before, after = (
        [set(shard_of(table, shard, count)["audio_key"]) for shard in range(1, count + 1)]
        for table in (clips[1:], clips)
    )
    assert sorted(key for shard in after for key in shard) == sorted(clips["audio_key"])
    assert sum(old != new for old, new in zip(before, after, strict=True)) == 1


def test_a_shard_may_be_empty(tmp_path, place):
    clips = clip_set(write_corpus(tmp_path, speakers=1, takes=1), place)
    clips = clips.with_columns(text=pl.lit("so"), scored=True, recognise=True).clear()
    voices = {"voice": {"digest": "", "path": ""}}
    assert transcribe(clips, {}, "exact", place).is_empty()
    assert wordless(clips, tmp_path, place).is_empty()
    assert resynthesised(clips, clips["text"], voices, tmp_path, place).is_empty()
