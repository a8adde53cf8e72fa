"""Training a regressor as the probing paper does: mean pooling, a linear head, CCC loss."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import torch
from filelock import FileLock
from torch import Tensor

from howsaid.arrays import Array
from howsaid.clips import clips_of
from howsaid.config.subjects import Model, Training
from howsaid.features.extract import Features, Spec
from howsaid.fingerprint import digest, source_digest
from howsaid.hub import fetch_model
from howsaid.nets.arithmetic import best_device
from howsaid.nets.encoder import Encoder
from howsaid.regress.bodies import FrozenBody, TunedBody
from howsaid.regress.head import Dense, Head
from howsaid.regress.loop import optimise
from howsaid.ridge import fit_ridge
from howsaid.store import Workplace

POOLED = "mean_out"


class Regressor(NamedTuple):
    spec: Spec  # Of the encoder that the head reads: the given one, or the fine-tuned one.
    head: Head
    curve: pl.DataFrame


def train_regressor(
    model: Model, clips: pl.DataFrame, spec: Spec, encoder_folder: Path, seed: int, place: Workplace
) -> Regressor:
    """Train on the `train` part and choose on `dev`. The test part is dropped here, unseen."""
    clips = clips.filter(pl.col("part") != "test")
    features = Features(spec, clips, place)
    spec = features.spec
    train, dev = (np.flatnonzero(clips["part"] == part) for part in ("train", "dev"))
    labels = clips.select(model.targets).to_numpy()
    low, span = labels[train].min(0), np.ptp(labels[train], axis=0)
    truth = (labels - low) / span
    content = clips.select("audio_key", "part", *model.targets).rows()
    settings = model.model_dump(include={"train", *Training.model_fields})
    identity = digest(
        spec | {"model": spec["model"]["digest"]}, settings, content, seed, source_digest(__name__)
    )
    folder = place.store / "training" / identity
    folder.mkdir(parents=True, exist_ok=True)

    body: FrozenBody | TunedBody
    if model.train == "head":
        body = FrozenBody(features.block(POOLED))
        width = features.block(POOLED).shape[1]
    else:
        encoder = Encoder(
            Path(spec["model"]["path"]),
            precision=spec["precision"],
            depth=spec["depth"],
            trained=model.blocks or 10**6,
        )
        body = TunedBody(encoder, clips_of(clips), folder, model.crop_seconds, model.step_seconds)
        width = len(encoder.weights["encoder.layer_norm.weight"])
    if model.head_init == "ridge":
        start = _ridge_start(features.block(POOLED), truth, train, dev)
    else:
        start = _random_start(width, len(model.targets), seed)
    torch.set_num_threads(place.cores)
    centre, gain, weight, bias = (_tensor(values) for values in start)
    head = {"head.weight": weight.requires_grad_(), "head.bias": bias.requires_grad_()}

    def forward(rows: list[int], training: bool) -> Tensor:
        return (body.pooled(rows, training=training) - centre) * gain @ weight + bias

    with FileLock(folder / "lock"):
        sides, saved = (train.tolist(), dev.tolist()), folder / "state.pt"
        curve = optimise(
            forward, body.steps, body.parameters | head, _tensor(truth), sides, model, seed, saved
        )
        if isinstance(body, TunedBody):
            body.discard_frames()
            encoder.save(encoder_folder)
            spec = spec | {"model": fetch_model(str(encoder_folder)), "depth": None}
    slope = (gain * weight).detach().cpu().double().numpy()
    offset = bias.detach().cpu().double().numpy() - start[0] @ slope
    dense = Dense(weight=(slope * span).T, bias=offset * span + low)
    return Regressor(spec, Head(mix={POOLED: 1}, layers=[dense]), _curve(curve, model.targets))


def _ridge_start(x: Array, truth: Array, train: Array, dev: Array) -> list[Array]:
    """A few hundred steps of Adam at 1e-4 cannot fit a head, which is all a small corpus gives."""
    centre = x[train].mean(0)
    gain = np.asarray(1 / (np.sqrt(x[train].var(0).mean()) or 1))
    scaled = (x - centre) * gain
    return [centre, gain, *fit_ridge(scaled[train], truth[train], scaled[dev], truth[dev])]


def _random_start(width: int, outputs: int, seed: int) -> list[Array]:
    """As `torch.nn.Linear` starts."""
    values = np.random.default_rng(seed).uniform(-1, 1, (width + 1, outputs)) / np.sqrt(width)
    return [np.zeros(width), np.ones(()), values[:-1], values[-1]]


def _tensor(values: Array) -> Tensor:
    return torch.tensor(values, dtype=torch.float32, device=best_device()).contiguous()


def _curve(epochs: list[dict], targets: list[str]) -> pl.DataFrame:
    best = np.argmax([np.mean(epoch["dev"]) for epoch in epochs])
    return pl.DataFrame(
        {
            "epoch": n + 1,
            "output": target,
            "train_loss": epoch["loss"],
            "dev_ccc": score,
            "kept": bool(n == best),
        }
        for n, epoch in enumerate(epochs)
        for target, score in zip(targets, epoch["dev"], strict=True)
    )
