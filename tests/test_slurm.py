"""A small study on a real one-node cluster whose jobs have no network."""

import os
import re
import shutil
import subprocess

import pytest
from polars.testing import assert_frame_equal
from sounds import write_corpus
from terminal import HOWSAID, howsaid, write_study

from howsaid import load_results

# Cancels the first job that runs; the retry must finish it.
SCRIPT = f"""
(until job=$(squeue -h -t R -o %i | head -1); [ -n "$job" ]; do sleep 0.3; done; scancel "$job") &
"{HOWSAID}" run --profile profiles/slurm --cores 2 --latency-wait 2 \\
    --slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2
status=$?
squeue -h -t all -O 'Comment:80,Partition,tres-per-job,State' > jobs.txt
exit $status
"""


def test_a_study_on_slurm_equals_a_local_run(shared, tmp_path):
    if not shutil.which("slurmctld") or os.geteuid():
        pytest.skip("needs root and SLURM's daemons")
    table = write_corpus(tmp_path, speakers=4, takes=3)
    task = {"corpus": "c", "target": "emotion", "features": ["praat", "hub"], "recipe": "paper"}
    study = {
        "corpora": {"c": {"path": str(table)}},
        "features": {
            "praat": {"kind": "praat"},
            "hub": {"kind": "encoder", "model": "openai/whisper-tiny"},
        },
        "tasks": {"t": task | {"split": {"folds": 2}}},
        "models": {"m": {"encoder": "hub", "corpus": "c", "targets": "arousal"}},
    }
    local, cluster = tmp_path / "local", tmp_path / "cluster"
    for folder in (local, cluster):
        folder.mkdir()
        write_study(folder, study | {"shard_size": 12 if folder == cluster else 100})
    howsaid("run", "--cores", 1, cwd=local)
    howsaid("run", "--until", "download", cwd=cluster)  # Here even the login node is offline.
    done = subprocess.run(
        [shared / "tools/with-slurm", "bash", "-c", SCRIPT],
        cwd=cluster,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    jobs = [line.split() for line in (cluster / "jobs.txt").read_text().splitlines()]
    assert [job[3] for job in jobs].count("CANCELLED") == 1
    asked = {
        (re.match(r"rule_(.+?)_wildcards", job[0])[1], job[1], "gpu" in job[2]) for job in jobs
    }
    assert asked == {
        ("embed", "gpu", True),
        ("train", "gpu", True),
        ("extract", "cpu", False),
        ("classify", "cpu", False),
        ("score_task", "cpu", False),
    }
    here, there = (load_results(folder / "results") for folder in (local, cluster))
    assert here.keys() == there.keys()
    for name, table in here.items():
        assert_frame_equal(there[name], table, abs_tol=1e-3)
    assert (cluster / "results/report/index.html").is_file()
