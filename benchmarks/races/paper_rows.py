"""The ensemble paper's RAVDESS rows from nothing, whole processes, beside Nkululeko."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import polars as pl
from common import HOWSAID, Bench, shipped
from costs import Cost, compared, of_command

from howsaid.files import write_json

PEER = "nkululeko==1.14.1"
RULES = ("mean", "max", "uncertainty", "uncertainty_weighted", "confidence_weighted")
_EXPERIMENT = """\
[EXP]
root = ./
name = {target}-{feature}
[DATA]
databases = ['train', 'test']
train = ./train.csv
train.type = csv
train.split_strategy = train
test = ./test.csv
test.type = csv
test.split_strategy = test
target = {target}
labels = {labels}
[FEATS]
type = ['{feature}']
scale = standard
[MODEL]
type = svm
n_jobs = {cores}
"""
# In one process, which is kinder to the peer than 80 runs of its command.
_SWEEP = """\
import sys
from nkululeko.ensemble import ensemble_predictions
for threshold in range(11, 91):
    ensemble_predictions(sys.argv[1:], "uncertainty", threshold / 100, None, False)
"""


def nkululeko(bench: Bench) -> Iterator[dict]:
    peer = _peer_costs(bench)
    everything = peer["speaker"].then(peer["gender"]).then(peer["sweeps"])
    for work, tasks, theirs in (
        ("RAVDESS speaker rows", ["speaker"], peer["speaker"]),
        ("With gender and the threshold sweep", ["speaker", "gender"], everything),
    ):
        shutil.rmtree(bench.work / "cold", ignore_errors=True)
        folder = bench.folder("cold")
        write_json(shipped("ensembles-paper") | {"only": tasks}, folder / "study.yaml")
        ours = of_command([HOWSAID, "run", "--quiet", "rules"], folder)
        scores = pl.read_parquet(folder / f"results/tasks/{tasks[-1]}/scores.parquet")
        accuracy = scores.filter(system="os+praat/uw")["wa"].item()
        agreement = f"{tasks[-1]} by uw: {accuracy:.1%} and {peer[tasks[-1]].result:.1%}"
        yield compared(work, ours, theirs, agreement)


def _peer_costs(bench: Bench) -> dict[str, Cost]:
    folder, python = bench.folder("nkululeko"), _installed(bench.work / "nkululeko-env")
    lists = pl.read_csv(bench.data / "ravdess_paper_split.csv")
    lists = lists.with_columns(file=f"{bench.data}/" + pl.col("file"))
    for side in ("train", "test"):
        lists.filter(split=side).drop("split").write_csv(folder / f"{side}.csv")
    costs = {"sweeps": Cost(0, 0)}
    for target in ("speaker", "gender"):
        cost, files = Cost(0, 0), []
        for feature in ("os", "praat"):
            shutil.rmtree(folder / f"{target}-{feature}", ignore_errors=True)
            files.append(folder / f"{target}-{feature}.ini")
            labels, cores = sorted(set(lists[target])), bench.place.cores
            files[-1].write_text(
                _EXPERIMENT.format(target=target, feature=feature, labels=labels, cores=cores)
            )
            cost = cost.then(of_command([python, "-m", "nkululeko.nkululeko", files[-1]], folder))
        for rule in RULES:
            options = ["--method", rule, "--outfile", f"{target}-{rule}.csv"]
            command = [python, "-m", "nkululeko.ensemble", *files, *options]
            cost = cost.then(of_command(command, folder))
        fused = pl.read_csv(folder / f"{target}-uncertainty_weighted.csv")
        costs[target] = cost._replace(result=(fused["truth"] == fused["predicted"]).mean())
        costs["sweeps"] = costs["sweeps"].then(of_command([python, "-c", _SWEEP, *files], folder))
    return costs


def _installed(environment: Path) -> Path:
    python = environment / "bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", PEER], check=True)
    return python
