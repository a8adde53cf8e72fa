"""What a change makes Snakemake do again. The tests follow one another in one folder."""

import os
import shutil
import subprocess
import sys
from collections import Counter

import polars as pl
import pytest
import soundfile
from polars.testing import assert_frame_equal
from sounds import vowel, write_corpus
from terminal import ROOT, rules_run, stored_rows, write_study


class Project:
    """A study, and a copy of howsaid that the tests may edit."""

    def __init__(self, folder, encoder):
        self.code, self.study = folder / "howsaid", folder / "study"
        for name in ("src", "rules", "workflow", "profiles", "envs"):
            shutil.copytree(ROOT / name, self.code / name)
        shutil.copy(ROOT / "Snakefile", self.code)
        write_corpus(self.study / "corpus", speakers=4, takes=3)
        shutil.copytree(encoder, self.study / "encoder")
        task = {
            "corpus": "c",
            "target": "emotion",
            "features": ["praat", "tiny"],
            "recipe": "paper",
        }
        write_study(
            self.study,
            {
                "corpora": {"c": {"path": "corpus/clips.csv"}},
                "features": {
                    "praat": {"kind": "praat"},
                    "tiny": {"kind": "encoder", "model": "encoder"},
                },
                "tasks": {"t": task | {"split": {"folds": 2}}},
            },
        )

    def run(self, *targets, status=0):
        """The rules that ran, and the rows that they computed."""
        before = stored_rows(self.study / "results/store")
        command = [
            sys.executable,
            "-m",
            "snakemake",
            *targets,
            "--cores",
            "1",
            "--directory",
            self.study,
        ]
        self.last = subprocess.run(
            [*command, "--configfile", self.study / "study.yaml"],
            cwd=self.code,
            env=os.environ | {"PYTHONPATH": str(self.code / "src")},
            capture_output=True,
            text=True,
        )
        assert self.last.returncode == status, self.last.stderr
        computed = stored_rows(self.study / "results/store") - before
        return set(rules_run(self.last)) - {"all"}, computed - Counter(audio=10**6)

    def edit(self, path, old, new):
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))

    def predictions(self):
        return pl.read_parquet(self.study / PREDICTIONS).filter(system="final")


PREDICTIONS = "results/tasks/t/predictions.parquet"


@pytest.fixture(scope="module")
def project(tmp_path_factory, tiny_encoder):
    project = Project(tmp_path_factory.mktemp("reruns"), tiny_encoder)
    assert project.run()[1] == {"praat": 24, "encoder": 24}
    return project


def test_a_second_run_does_nothing(project):
    assert project.run() == (set(), {})
    assert "Nothing to be done" in project.last.stdout + project.last.stderr


def test_editing_plot_code_redraws_figures_only(project):
    figure = project.study / "results/figures/tasks/t/confusion.png"
    before = figure.read_bytes()
    project.edit(project.code / "src/howsaid/report/learner_figures.py", '"Blues"', '"Greens"')
    assert project.run() == ({"draw", "write_report"}, {})
    assert figure.read_bytes() != before


def test_the_figures_target_needs_the_tables_alone(project):
    shutil.rmtree(project.study / "results/figures")
    assert project.run("figures") == ({"figures"}, {})
    assert (project.study / "results/figures/tasks/t/confusion.pdf").is_file()


def test_adding_a_clip_and_replacing_one_computes_those_alone(project):
    table = project.study / "corpus/clips.csv"
    soundfile.write(table.with_name("new.wav"), vowel(seed=99), 16000)
    table.write_text(table.read_text() + "new.wav,01,calm,0\n")
    assert project.run()[1] == {"praat": 1, "encoder": 1}
    assert len(project.predictions()) == 25
    soundfile.write(table.with_name("new.wav"), vowel(seed=98), 16000)
    assert project.run(PREDICTIONS)[1] == {"praat": 1, "encoder": 1}


def test_correcting_a_label_extracts_nothing(project):
    project.edit(project.study / "corpus/clips.csv", "0_0_0.wav,01,calm", "0_0_0.wav,01,lively")
    assert project.run(PREDICTIONS)[1] == {}
    assert project.predictions().filter(file="audio/0_0_0.wav")["truth"].to_list() == ["lively"]


def test_editing_an_extractor_recomputes_its_features_alone(project):
    project.edit(project.code / "src/howsaid/features/praat.py", "35_000", "34_000")
    rules, computed = project.run(PREDICTIONS)
    assert (rules, set(computed)) == ({"extract", "classify"}, {"praat"})
    assert computed["praat"] == len(project.predictions())


def test_a_moved_study_with_a_truncated_part_recomputes_that_part_alone(project):
    before, moved = project.predictions(), project.study.with_name("elsewhere")
    shutil.copytree(project.study, moved, copy_function=shutil.copyfile)
    shutil.rmtree(project.study)
    project.study = moved
    part = min(moved.glob("results/store/v1/encoder-*/*.parquet"))
    lost = set(pl.read_parquet(part)["key"]) & set(before["audio_key"])
    part.write_bytes(part.read_bytes()[:1000])
    assert project.run(PREDICTIONS)[1] == {"encoder": len(lost)}
    assert_frame_equal(project.predictions(), before)


def test_bad_input_stops_the_run_before_any_costly_job(project):
    table = project.study / "corpus/clips.csv"
    table.write_text(table.read_text() + "gone.wav,01,calm,0\n")
    rules, _ = project.run(status=1)
    assert not rules
    assert "gone.wav: no such file" in project.last.stderr
    assert 'File "' not in project.last.stderr + project.last.stdout
