"""What lies under the head in training. Neither body computes again what is frozen."""

import hashlib
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from howsaid.arrays import Array
from howsaid.audio import RATE, Samples
from howsaid.clips import Clip, in_reading_order
from howsaid.files import atomic, read_json, write_json
from howsaid.nets.arithmetic import best_device
from howsaid.nets.encoder import Encoder
from howsaid.parallel import batched


class FrozenBody:
    """The stored embeddings of whole clips."""

    def __init__(self, embeddings: Array) -> None:
        self._embeddings = torch.tensor(embeddings, device=best_device())
        self.parameters: dict[str, Tensor] = {}

    def steps(self, rows: list[int]) -> list[list[int]]:
        return [rows]

    def pooled(self, rows: list[int], *, training: bool) -> Tensor:
        return self._embeddings[rows]


class TunedBody:
    """The trained blocks, over frames that the frozen part made once and left in `folder`."""

    def __init__(
        self,
        encoder: Encoder,
        clips: list[Clip],
        folder: Path,
        crop_seconds: float,
        step_seconds: float,
    ) -> None:
        self._encoder, self._clips, self._folder = encoder, clips, folder
        self._crop, self._step_seconds = crop_seconds, step_seconds
        self._frames: Array | None = None
        self._places: dict[str, list[int]] = {}
        self.parameters = encoder.parameters

    def steps(self, rows: list[int]) -> list[list[int]]:
        """Cut a batch into the parts that go through the network at once.

        All but the last are run twice, so the last is a full one.
        """
        parts = batched(rows[::-1], lambda row: self._seconds(self._clips[row]), self._step_seconds)
        return [part[::-1] for part in reversed(parts)]

    def pooled(self, rows: list[int], *, training: bool) -> Tensor:
        encoder, frames = self._encoder, self._cached_frames()
        clips = [frames[slice(*self._places[self._clips[row].key])] for row in rows]
        lengths = [len(clip) for clip in clips]
        hidden = torch.from_numpy(np.concatenate(clips)).to(encoder.device)
        blocks = range(encoder.frozen, encoder.depth)
        hidden = encoder.run(hidden, lengths, blocks, dropout=encoder.shape.dropout * training)
        return torch.stack([clip.mean(0) for clip in encoder.output(hidden).split(lengths)])

    def discard_frames(self) -> None:
        self._frames = None
        for name in ("frames.json", "frames.f32"):
            (self._folder / name).unlink(missing_ok=True)

    def _seconds(self, clip: Clip) -> float:
        return min(clip.seconds, self._crop)

    def _cached_frames(self) -> Array:
        index, data = self._folder / "frames.json", self._folder / "frames.f32"
        if self._frames is None:
            if not index.exists():
                write_json(self._write_frames(data), index)
            self._places = read_json(index)
            count = max(stop for _, stop in self._places.values())
            self._frames = np.memmap(data, np.float32, "r").reshape(count, -1)
        return self._frames

    def _write_frames(self, path: Path) -> dict[str, list[int]]:
        places, written, encoder = {}, 0, self._encoder
        batches = batched(in_reading_order(self._clips), self._seconds, self._step_seconds)
        with atomic(path) as partial, partial.open("wb") as file, torch.no_grad():
            for batch in tqdm(batches, "frozen layers", unit="batch", delay=5, mininterval=5):
                hidden, lengths = encoder.frames([self._cropped(clip) for clip in batch])
                file.write(
                    encoder.run(hidden, lengths, range(encoder.frozen)).cpu().numpy().tobytes()
                )
                for clip, length in zip(batch, lengths, strict=True):
                    places[clip.key] = [written, written := written + length]
        return places

    def _cropped(self, clip: Clip) -> Samples:
        """A stretch that the clip's content picks, the same in every epoch."""
        samples, most = clip.samples(), round(self._crop * RATE)
        pick = int.from_bytes(hashlib.sha256(clip.key.encode()).digest()[:4])
        start = pick % (max(0, len(samples) - most) + 1)
        return samples[start : start + most]
