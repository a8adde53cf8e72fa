"""The mean and standard deviation over time of every layer of an encoder, in one pass."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from howsaid.audio import Samples
from howsaid.nets.encoder import Encoder
from howsaid.nets.running import by_window

# For one window: its count of frames, and (layer, mean or variance, width).
_Moments = tuple[int, NDArray[np.float32]]


def make(
    model: str, precision: str, depth: int | None, batch_seconds: float
) -> Callable[[list[Samples]], list[dict[str, Samples]]]:
    """Rows have `mean_0` to `mean_<depth>` and `mean_out`, and the same for `sd`."""
    encoder = Encoder(Path(model), precision=precision, depth=depth)
    names = [*map(str, range(encoder.depth + 1)), "out"]

    def moments(batch: list[Samples]) -> list[_Moments]:
        hidden, lengths = encoder.frames(batch)
        pooled = []
        for layer in encoder.layers(hidden, lengths, range(encoder.depth)):
            pooled.append(_pool(layer, lengths))
        pooled.append(_pool(encoder.output(layer), lengths))
        return list(zip(lengths, torch.stack(pooled, dim=1).cpu().numpy(), strict=True))

    def describe(clips: list[Samples]) -> list[dict[str, Samples]]:
        return [_merge(pieces, names) for pieces in by_window(moments, clips, batch_seconds)]

    return describe


def _pool(layer: torch.Tensor, lengths: list[int]) -> torch.Tensor:
    pooled = []
    for clip in layer.split(lengths):
        mean = clip.mean(0)
        pooled.append(torch.stack([mean, (clip - mean).square_().mean(0)]))
    return torch.stack(pooled)


def _merge(pieces: list[_Moments], names: list[str]) -> dict[str, Samples]:
    frames = [count for count, _ in pieces]
    means, variances = np.moveaxis(np.array([moments for _, moments in pieces]), 2, 0)
    mean = np.average(means, axis=0, weights=frames)
    sd = np.sqrt(np.average(variances + (means - mean) ** 2, axis=0, weights=frames))
    return {
        f"{pooling}_{name}": values.astype(np.float32)
        for pooling, layers in (("mean", mean), ("sd", sd))
        for name, values in zip(names, layers, strict=True)
    }
