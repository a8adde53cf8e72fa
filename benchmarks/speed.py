"""Ours beside the usual library call, on the same cores and input. Run it on an idle machine."""

import shutil
import statistics
import time
import warnings
from collections.abc import Callable

import numpy as np
import polars as pl
import torch
import transformers
from common import W2V2, Bench, show
from sklearn.linear_model import RidgeCV
from sklearn.svm import SVC

from howsaid.classify.inner import stratified_folds
from howsaid.classify.probability import fit_platt
from howsaid.classify.svm import Kernel, Setting
from howsaid.clips import clips_of
from howsaid.features.extract import Features
from howsaid.hub import fetch_model
from howsaid.nets.arithmetic import fast_precision
from howsaid.ridge import fit_ridge

REPEATS = 3


def race(
    work: str, ours: Callable[[], object], peer: Callable[[], object], repeats: int = REPEATS
) -> dict:
    """Median seconds, taking turns."""
    seconds: dict[str, list[float]] = {"ours": [], "peer": []}
    for _ in range(repeats):
        for name, run in (("ours", ours), ("peer", peer)):
            began = time.perf_counter()
            run()
            seconds[name].append(time.perf_counter() - began)
    medians = {name: statistics.median(values) for name, values in seconds.items()}
    return {"work": work, **medians, "ratio": medians["peer"] / medians["ours"], "repeats": repeats}


def encoder(bench: Bench, name: str, count: int) -> dict:
    """Every layer, from the files. Our time includes loading the model and writing the store."""
    clips, pin = bench.clips("ravdess", layout="ravdess").head(count), fetch_model(name)
    model = transformers.AutoModel.from_pretrained(name, dtype=torch.float32)
    model = model.encoder if "whisper" in name else model
    extractor = transformers.AutoFeatureExtractor.from_pretrained(name)
    place = bench.place._replace(store=bench.work / "cold-store")

    def ours() -> None:
        shutil.rmtree(place.store, ignore_errors=True)
        Features(
            {"kind": "encoder", "model": pin, "precision": "fast", "depth": None}, clips, place
        ).fill()

    def peer() -> None:
        torch.set_num_threads(place.cores)
        with torch.inference_mode():
            for clip in clips_of(clips):
                inputs = extractor(clip.samples(), sampling_rate=16000, return_tensors="pt")
                [
                    layer.mean(1)
                    for layer in model(**inputs, output_hidden_states=True).hidden_states
                ]

    return race(
        f"{name}, {count} clips, {fast_precision()}",
        ours,
        peer,
        REPEATS if "whisper" not in name else 1,
    )


def svm(_: Bench) -> dict:
    rng = np.random.default_rng(0)
    y = rng.integers(8, size=3000)
    x = (rng.normal(size=(3000, 1024)) + 0.1 * rng.normal(size=(8, 1024))[y]).astype(np.float32)
    setting = Setting("rbf", "hinge", 1, balanced=False)

    def ours() -> None:
        kernel = Kernel(x, y, 8, "rbf")
        fit_platt(kernel.held_out(stratified_folds(y, 0), setting), y, 8)
        kernel.fit(setting)

    with warnings.catch_warnings(action="ignore"):
        return race(
            "SVM with probabilities, 3000 x 1024", ours, lambda: SVC(probability=True).fit(x, y), 1
        )


def ridge(_: Bench) -> dict:
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(1200, 768)), rng.normal(size=(1200, 20))
    return race(
        "Ridge probes, one layer x 20 features, 1000 x 768",
        lambda: fit_ridge(x[:1000], y[:1000], x[1000:], y[1000:]),
        lambda: [RidgeCV(np.logspace(-1, 6, 15)).fit(x[:1000], target) for target in y[:1000].T],
    )


def wav2vec2(bench: Bench) -> dict:
    return encoder(bench, W2V2["model"], 20)


def whisper(bench: Bench) -> dict:
    return encoder(bench, "openai/whisper-small", 10)


if __name__ == "__main__":
    bench = Bench.from_arguments(__doc__)
    show(
        "Seconds", pl.DataFrame(part(bench) for part in bench.chosen(wav2vec2, whisper, svm, ridge))
    )
