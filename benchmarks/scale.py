"""The pipeline at MSP-Podcast's size, on made-up features of a large encoder. Needs 25 GB of
disk.
"""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import soundfile
from common import HOWSAID, Bench, show
from costs import of_command

from howsaid.features.extract import Features, Spec
from howsaid.files import write_json
from howsaid.hub import fetch_model
from howsaid.store import Row, Workplace

LAYERS, WIDTH, CLASSES, SPEAKERS = 25, 1024, 8, 1000
STUDY: dict[str, Any] = {
    "corpora": {"big": {"path": "clips.csv", "language": "zxx"}},
    "features": {
        "large": {"kind": "encoder", "model": "encoder", "precision": "exact"},
        "egemaps": {"kind": "opensmile"},
    },
    "tasks": {
        "holdout": {
            "corpus": "big",
            "target": "emotion",
            "features": ["large", "egemaps"],
            "split": {"test": 0.2},
        },
        "folds": {"corpus": "big", "target": "emotion", "features": ["egemaps"]},
    },
    "audits": {"layers": {"corpus": "big", "subjects": ["large"], "probes": ["layers"]}},
}
STAGES = {
    "check, cold": ["check", "study.yaml"],
    "Build the DAG": ["run", "--dry-run"],
    "List and split the clips": ["run", "--until", "download", "split", "plan_audit"],
    "Store look-ups, every shard": ["run", "--until", "extract", "embed"],
    "SVMs, encoder and eGeMAPS, one test set": ["run", "results/tasks/holdout/choices.parquet"],
    "SVMs, eGeMAPS, five folds": ["run", "results/tasks/folds/choices.parquet"],
    "Bootstrap": ["run", "--until", "score_task"],
    "Ridge probes of every layer": ["run", "--until", "score_layers"],
    "Figures and report": ["run"],
    "An empty run": ["run"],
}


class MadeUp(Features):
    """Noise, and a trace of the class that is strongest in the middle layers."""

    def __init__(self, spec: Spec, clips: pl.DataFrame, place: Workplace) -> None:
        super().__init__(spec, clips, place)
        self._labels = dict(clips.sort("file").select("audio_key", "emotion").rows())

    def _compute(self, keys: list[str]) -> Iterator[tuple[str, Row]]:
        rng, kind = np.random.default_rng(0), self.spec["kind"]
        if kind == "encoder":
            layers = [*map(str, range(LAYERS)), "out"]
            names = [f"{pooling}_{layer}" for pooling in ("mean", "sd") for layer in layers]
            strength = np.tile(0.02 * np.hanning(len(layers)), 2)[:, None]
            traces = (rng.standard_normal((CLASSES, 1, WIDTH)) * strength).astype(np.float32)
        else:
            names = [f"value{n}" for n in range(88 if kind == "opensmile" else 20)]
            traces = 0.15 * rng.standard_normal((CLASSES, len(names)))
        for key, label in self._labels.items():
            values = rng.standard_normal(traces.shape[1:], np.float32) + traces[int(label)]
            yield key, dict(zip(names, values, strict=True))


def ten_thousand(bench: Bench) -> Iterator[dict]:
    return _stages(bench, 10_000)


def hundred_thousand(bench: Bench) -> Iterator[dict]:
    return _stages(bench, 100_000)


def _stages(bench: Bench, count: int) -> Iterator[dict]:
    shutil.rmtree(bench.work / f"scale-{count}", ignore_errors=True)
    folder = bench.folder(f"scale-{count}")
    _write_study(folder, count)
    for work, arguments in STAGES.items():
        cost = of_command([HOWSAID, *arguments, *["--quiet", "all"] * ("run" in arguments)], folder)
        yield {"work": work, "seconds": cost.seconds, "GB": cost.gigabytes}
        if arguments[0] == "check":
            _fill_store(bench, folder)


def _write_study(folder: Path, count: int) -> None:
    """Every clip is a file of its own. The encoder is never loaded, so it has no weights."""
    rng, files = np.random.default_rng(0), [f"audio/{n // 1000}/{n}.wav" for n in range(count)]
    for file in files:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(folder / file, rng.uniform(-0.1, 0.1, 1700), 16_000)
    shares = 1 / np.arange(1, CLASSES + 1)
    labels = {
        "speaker": rng.integers(SPEAKERS, size=count),
        "emotion": rng.choice(CLASSES, count, p=shares / shares.sum()),
    }
    pl.DataFrame({"file": files, **labels}).write_csv(folder / "clips.csv")
    write_json({}, folder / "encoder/config.json")
    (folder / "encoder/model.safetensors").touch()
    write_json(STUDY, folder / "study.yaml")


def _fill_store(bench: Bench, folder: Path) -> None:
    place = bench.place._replace(store=folder / "results/store")
    clips = bench.clips(str(folder / "clips.csv"))
    pin = fetch_model(str(folder / "encoder"))
    encoder = {"kind": "encoder", "model": pin, "precision": "exact", "depth": None}
    for spec in (encoder, {"kind": "opensmile"}, {"kind": "acoustic"}):
        MadeUp(spec, clips, place).fill()


if __name__ == "__main__":
    bench = Bench.from_arguments(__doc__)
    for part in bench.chosen(ten_thousand, hundred_thousand):
        show(part.__name__, pl.DataFrame(list(part(bench))))
