"""`--sdm conda`: the jobs run in the environment that envs/ describes."""

import shutil
import subprocess

import polars as pl
import pytest
from sounds import write_corpus
from terminal import ROOT, howsaid, write_study


def test_new_pins_make_a_new_environment():
    pins = (ROOT / "envs/requirements.txt").read_bytes()
    checksum = subprocess.run("cksum", input=pins, capture_output=True, check=True).stdout.decode()
    assert f"# requirements: {checksum}" in (ROOT / "envs/howsaid.yaml").read_text()


def test_a_study_runs_in_the_conda_environment(tmp_path, tiny_encoder):
    if not shutil.which("conda"):
        pytest.skip("needs conda on PATH")
    study = {
        "corpora": {"c": {"path": str(write_corpus(tmp_path, speakers=4, takes=3))}},
        "features": {"tiny": {"kind": "encoder", "model": str(tiny_encoder)}},
        "tasks": {"t": {"corpus": "c", "target": "emotion", "features": "tiny"}},
    }
    study["tasks"]["t"]["split"] = {"folds": 2}
    write_study(tmp_path, study)
    done = howsaid("run", "--sdm", "conda", cwd=tmp_path)
    assert "Activating conda environment" in done.stdout + done.stderr
    assert "howsaid 0." in (tmp_path / "results/report/index.html").read_text()
    assert len(pl.read_parquet(tmp_path / "results/tasks/t/predictions.parquet")) == 2 * 24
    shutil.rmtree(tmp_path / ".snakemake/conda")
