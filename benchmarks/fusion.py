"""The ensemble paper's RAVDESS rows, and the tuned recipe on RAVDESS and EmoDB."""

from pathlib import Path

import numpy as np
import polars as pl
from common import Bench, shipped, show

from howsaid.arrays import ALL
from howsaid.classify.scores import score_task
from howsaid.classify.task import run_task
from howsaid.classify.views import Source
from howsaid.config.load import parse_study
from howsaid.dag.flow import Flow
from howsaid.features.blocks import cached
from howsaid.features.extract import Features
from howsaid.files import read_json
from howsaid.report.selection import main_systems

SHOWN = ["system", "ua", "ua_low", "ua_high", "p_adjusted", "calibration_error", "coverage"]


def paper_rows(bench: Bench) -> None:
    """On the authors' lists, and with the test clips taken out of the training list."""
    study = shipped("ensembles-paper")
    lists = pl.read_csv(bench.data / "ravdess_paper_split.csv")
    clips = bench.clips("ravdess_paper_split.csv")
    leaked = pl.col("audio_key").is_in(clips.filter(split="test")["audio_key"].to_list())
    clean = clips.filter(~leaked | (pl.col("split") == "test")).select(lists.columns)
    clean.write_csv(bench.folder("paper") / "clean.csv")
    study["corpora"]["clean"] = {"path": "clean.csv", "audio_root": "data"}
    for task in ("speaker", "gender"):
        study["tasks"][f"{task}-clean"] = study["tasks"][task] | {
            "corpus": "clean",
            "split": {"column": "split"},
        }
    results = bench.run(
        "paper", study | {"only": ["speaker", "gender", "speaker-clean", "gender-clean"]}
    )
    scores = pl.read_parquet(results / "summary/scores.parquet")
    scores = scores.with_columns(pl.col("system").str.split("/").list.last(), 100 * pl.col("wa"))
    show("Accuracy, recipe: paper", scores.pivot("system", index="task", values="wa"))


def stress(bench: Bench, name: str, study: dict, results: Path) -> None:
    """The task again with a member of pure noise; then with its labels shuffled."""
    flow, rng = Flow(parse_study(study)), np.random.default_rng(0)
    task, clips = flow.study.tasks["emotion"], pl.read_parquet(results / "splits/emotion.parquet")
    sources = {}
    for feature in task.features:
        spec = flow.spec(feature)
        if "model" in spec:
            spec["model"] = read_json(results.parent / spec["model"])
        stored = Features(spec, clips, bench.place)
        sources[feature] = Source(spec["kind"], stored.columns(), cached(stored.block))
    noise = {ALL: rng.standard_normal((len(clips), 88), np.float32)}
    noisy = task.model_copy(update={"features": [*task.features, "noise"]})
    shuffled = clips.with_columns(pl.col(task.target).shuffle(0))
    for title, run in {
        "a member of noise": (
            noisy,
            clips,
            sources | {"noise": Source("opensmile", [], noise.__getitem__)},
        ),
        "shuffled labels": (task, shuffled, sources),
    }.items():
        predictions = run_task(*run, seed=0, cores=bench.place.cores).predictions
        scores = score_task(predictions, protocol="", by_speaker=True, seed=0)["scores"]
        show(f"{name} with {title}", main_systems(scores).select(SHOWN))
        honest = scores.filter(pl.col("kind") != "oracle")["ua"]
        print(f"UA of all {len(honest)} systems: {honest.min():.3f} to {honest.max():.3f}")


def main(bench: Bench) -> None:
    paper_rows(bench)
    for name in ("emodb", "ravdess"):
        study = shipped(name) | {"audits": {}}
        results = bench.run(name, study)
        for task in study["tasks"]:
            scores = main_systems(pl.read_parquet(results / f"tasks/{task}/scores.parquet"))
            show(f"{name}: {task}", scores.select(*SHOWN, "set_size", "answered", "answered_error"))
        stress(bench, name, study, results)


if __name__ == "__main__":
    main(Bench.from_arguments(__doc__))
