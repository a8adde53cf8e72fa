"""What users wait for on RAVDESS, as whole commands."""

import shutil
from collections.abc import Iterator

import polars as pl
from common import HOWSAID, W2V2, Bench, shipped
from costs import median, of_command

from howsaid.files import write_json

MODEL = "results/tasks/emotion"


def pipeline(bench: Bench) -> Iterator[dict]:
    """With the features that `howsaid init` proposes, from an empty store."""
    shutil.rmtree(bench.work / "pipeline", ignore_errors=True)
    folder, study = bench.folder("pipeline"), shipped("ravdess")
    task = study["tasks"]["emotion"] | {"features": ["egemaps", "praat", "whisper"]}
    study |= {"corpora": {"ravdess": {"path": "clips.csv"}}, "tasks": {"emotion": task}}
    write_json(study | {"only": ["emotion"]}, folder / "study.yaml")
    clips = bench.clips("ravdess", layout="ravdess").select("speaker", "emotion", file="audio_path")
    clips.head(-(len(clips) // 100)).write_csv(folder / "clips.csv")
    clips.head(1000).write_csv(folder / "thousand.csv")

    def timed(work: str, *arguments: object, runs: int = 1) -> dict:
        quiet = ["--quiet", "rules"] * (arguments[0] == "run")
        cost = median([of_command([HOWSAID, *arguments, *quiet], folder) for _ in range(runs)])
        return {"work": work, "seconds": cost.seconds, "GB": cost.gigabytes, "runs": runs}

    yield timed("check, cold", "check", "study.yaml")
    yield timed("check, again", "check", "study.yaml", runs=3)
    yield timed("Download and list the clips", "run", "--until", "download", "split")
    yield timed("Features, cold", "run", "--until", "extract", "embed")
    yield timed("The tuned recipe, 7 fits of 3 members", "run", "--until", "classify")
    yield timed("Scores, figures and report", "run")
    yield timed("An empty run", "run", runs=3)
    yield timed("Redraw", "run", "figures", runs=3)
    yield timed("predict, one file", "predict", MODEL, clips["file"][-1], runs=3)
    yield timed("predict, 1000 files", "predict", MODEL, "thousand.csv")
    stored = "--store", "results/store"
    yield timed("predict, 1000 stored files", "predict", MODEL, "thousand.csv", *stored, runs=3)
    clips.write_csv(folder / "clips.csv")
    yield timed("Features, 1% more clips", "run", "--until", "extract", "embed")


def precision(bench: Bench) -> Iterator[dict]:
    """UA from features in bfloat16 beside float32. Not timed: the rounding may be emulated."""
    study = shipped("ravdess")
    features = {name: W2V2 | {"precision": name} for name in ("exact", "bfloat16")}
    task = study["tasks"]["emotion"] | {"features": list(features)}
    study |= {"features": features, "tasks": {"emotion": task}, "audits": {}}
    results = bench.run("precision", study, f"{MODEL}/scores.parquet")
    scores = pl.read_parquet(results / "tasks/emotion/scores.parquet").filter(kind="member")
    answers = pl.read_parquet(results / "tasks/emotion/predictions.parquet")
    exact, rounded = (answers.filter(system=name)["prediction"] for name in features)
    yield dict(scores.select("system", "ua").rows()) | {"same label": (exact == rounded).mean()}
